// The driver that runs the phases of one chunk on a CPU.
#pragma once

#include <trispike/detail/backend/host_threads.hpp>

#include "chunk_work.hpp"
#include "host/grouped_chain.hpp"
#include "measured_runs.hpp"

namespace trispike::detail::wide {

/// A CPU's work on one item. It is compiled apart, where no GPU's compiler sees its SIMD vectors.
template <class N>
struct HostKernels {
  static int pack_lanes();
  static bool packs_round_alike();
  static void run(const Stage<N>& stage, Phase phase, Index item, Alone worker);
};

/// The calling thread itself runs a level that has one worker.
template <class Exec, class N>
struct HostLauncher : ChunkWork<N> {
  const Exec& exec;

  void run(Phase phase, int level, Round round) const {
    const Stage<N> stage = this->stage(level, round);
    if (is_for_systems(phase)) {
      for (Index slot = 0; slot < this->layout.shape.lines; ++slot) work_on_system(stage, phase, slot);
      return;
    }
    if (phase == Phase::measure && has_one_run()) return measure_run(stage);
    run_items(stage, phase);
  }

  /// A short ring in a ragged batch may be padded, and so does not count.
  bool has_one_run() const {
    const ChunkShape& shape = this->layout.shape;
    return shape.lanes == 1 && shape.holders == 1 && this->layout.levels[0].runs == 1 &&
           !(shape.is_ring && shape.is_ragged);
  }

  /// A run is eliminated row by row, but lanes and threads can share the rows of its residual.
  void measure_run(const Stage<N>& stage) const {
    const ChunkShape& shape = stage.shape();
    if constexpr (RealNumber<N>) {
      using Groups = GroupedChain<PlainOf<N>>;
      if (Groups::measures(shape.stairs))
        return share_items(shape.workers, shape.workers, [&](Index share, Index /*worker*/) {
          Groups::measure(stage, share, shape.workers);
        });
    }
    // The runs of a pack must be equally long, and the norms of a correction depend on where runs end.
    if (!shape.is_ragged && stage.round.task != Task::refine && HostKernels<N>::packs_round_alike()) {
      if (const auto cut = with_measured_runs(this->layout, HostKernels<N>::pack_lanes(), this->chunk.work))
        return run_items({this->problem, *cut, this->chunk, 0, stage.round}, Phase::measure);
    }
    run_items(stage, Phase::measure);
  }

  void run_items(const Stage<N>& stage, Phase phase) const {
    share_items(stage.layout.items(stage.level()), stage.level().workers, [&](Index item, Index worker) {
      if (phase != Phase::reduce || !have_all_given_up(stage, item))
        HostKernels<N>::run(stage, phase, item, {worker});
    });
  }

  template <class Work>
  void share_items(Index items, Index workers, const Work& work) const {
    static const std::string label = "trispike::solve_wide";
    if (workers > 1) return parallel_for_shares(label, exec, items, static_cast<int>(workers), work);
    for (Index item = 0; item < items; ++item) work(item, 0);
  }

  bool may_have_work(Phase phase, Round round) const {
    const Stage<N> stage = this->stage(0, round);
    for (Index slot = 0; slot < this->chunk.live; ++slot) {
      if (has_work(stage, phase, slot)) return true;
    }
    return false;
  }

  /// Once one run has shown that the diagonal way is hopeless, the tips of the others are of no use.
  bool have_all_given_up(const Stage<N>& stage, Index item) const {
    const auto [first, count] = stage.runs_of(item);
    for (Index run = first; run < first + count; ++run) {
      const Index slot = std::min(run % this->layout.shape.lines, this->chunk.live - 1);
      if (!has_given_up(this->problem.method, peek(&stage.findings(slot)))) return false;
    }
    return true;
  }
};

}  // namespace trispike::detail::wide
