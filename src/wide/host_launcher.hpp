// The driver that runs the phases of one chunk on a CPU.
#pragma once

#include <trispike/detail/backend/host_threads.hpp>

#include "chunk_work.hpp"

namespace trispike::detail::wide {

/// A CPU's work on one item. It is compiled apart, where no GPU's compiler sees its SIMD vectors.
template <class N>
struct HostKernels {
  static int pack_lanes();
  static bool packs_round_alike();
  static void run(const Stage<N>& stage, Phase phase, int round, Index item);

  /// Every width costs build time, so complex numbers have fewer.
  static constexpr int widest_panel_band = RealNumber<N> ? 4 : 2;
  /// See BandPanel::solve().
  static unsigned solve_panel(const Stage<N>& stage, char* memory);
};

template <class Exec, class N>
struct HostLauncher : ChunkWork<N> {
  const Exec& exec;
  int threads;  ///< With 0, the calling thread works alone.

  void run(Phase phase, int level, int round) const {
    static const std::string label = "trispike::solve_wide";
    const Stage<N> stage = this->stage(level, !is_of_attempt(phase));
    const Index items = items_of(phase, this->layout, level);
    const auto work = [&](Index item, Index /*share*/) { HostKernels<N>::run(stage, phase, round, item); };
    if (threads > 0) return parallel_for_shares(label, exec, items, threads, work);
    for (Index item = 0; item < items; ++item) work(item, 0);
  }

  bool may_need_residuals() const {
    const Stage<N> stage = this->stage(0);
    for (Index slot = 0; slot < this->chunk.live; ++slot) {
      if (stage.needs_residual(slot)) return true;
    }
    return false;
  }
};

}  // namespace trispike::detail::wide
