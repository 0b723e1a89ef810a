// The driver that runs the phases of one chunk from the host.
#pragma once

#include <trispike/detail/backend/parallel_loops.hpp>
#include <trispike/detail/wide/engine.hpp>
#include <trispike/detail/wide/phases.hpp>

namespace trispike::detail::wide {

/// The pentadiagonal matrix has kernels of its own.
using Pentadiagonal = FixedStairs<2, 1>;

/// A CPU's work on one item. It is compiled apart, where no GPU's compiler sees its SIMD vectors.
template <class N>
struct HostKernels {
  static int pack_lanes();
  static bool packs_round_alike();
  static void run(const Stage<N>& stage, Phase phase, Index item);
};

/// The status by which a kernel for whole systems leaves a system to the phases.
inline constexpr Status unfinished = Status::NeedsPivoting;

/// Some phases in turn, on one stage. There can be several only if each system is one item of them all.
template <class N>
struct Phases {
  static constexpr int phase_bits = 4;
  static_assert(static_cast<int>(Phase::conclude) < 1 << phase_bits);

  Stage<N> stage;
  bool only_unfinished = false;
  std::uint64_t phases = 0;
  int count = 0;
  bool is_pentadiagonal = true;

  void add(Phase phase) {
    phases |= static_cast<std::uint64_t>(phase) << phase_bits * count++;
    is_pentadiagonal = is_pentadiagonal && may_run_with<Pentadiagonal>(stage, phase);
  }
};

template <class N, class AnyStairs>
struct PhasesKernel : Phases<N> {
  KOKKOS_FUNCTION void operator()(Index item) const {
    constexpr int bits = Phases<N>::phase_bits;
    const Stage<N>& own = this->stage;
    if (this->only_unfinished && own.systems.status[own.systems.number(own.chunk.first + item)] != unfinished)
      return;
    TRISPIKE_NO_UNROLL
    for (int turn = 0; turn < this->count; ++turn) {
      const auto phase = static_cast<Phase>((this->phases >> bits * turn) % (1U << bits));
      is_of_attempt(phase) ? run_attempt<OneRun<N>, AnyStairs>(own, phase, item)
                           : run_checks<AnyStairs>(own, phase, item);
    }
  }
};

template <class Exec, class N>
void launch_phases(const std::string& label, const Exec& exec, Index items, const Phases<N>& phases) {
  phases.is_pentadiagonal ? for_each_item(label, exec, items, PhasesKernel<N, Pentadiagonal>{phases})
                          : for_each_item(label, exec, items, PhasesKernel<N, Stairs>{phases});
}

template <class Exec, class N>
struct Launcher {
  const Exec& exec;
  int threads;  ///< Of a CPU. With 0, the calling thread works alone.
  const Problem<N>& problem;
  const Layout& layout;
  Chunk chunk;
  const RankShare* ranks;

  void run(Phase phase, int level, int round) const {
    static const std::string label = "trispike::solve_wide";
    const Stage<N> stage(problem, layout, chunk, level, !is_of_attempt(phase), round);
    const Index items = items_of(phase, layout, level);
    if constexpr (runs_on_host<Exec>) {
      const auto work = [&](Index item, Index /*share*/) { HostKernels<N>::run(stage, phase, item); };
      if (threads > 0) return parallel_for_shares(label, exec, items, threads, work);
      for (Index item = 0; item < items; ++item) work(item, 0);
    } else {
      Phases<N> phases{stage};
      phases.add(phase);
      launch_phases(label, exec, items, phases);
    }
  }

  /// A GPU is not asked, since that would wait for it.
  bool may_need_residuals() const {
    if (!runs_on_host<Exec>) return true;
    const Stage<N> stage(problem, layout, chunk, 0, false, 0);
    for (Index slot = 0; slot < chunk.live; ++slot) {
      if (stage.needs_residual(slot)) return true;
    }
    return false;
  }

  void share(Shared what, int level) const {
    if (ranks == nullptr) return;
    const Stage<N> stage(problem, layout, chunk, level, false, 0);
    const Level& own = stage.level;
    const Index lines = layout.shape.lines, all = lines * ranks->holders;
    const auto join = [&]<class T>(Joining how, T* items, Index count) {
      ranks->join(how, {reinterpret_cast<char*>(items), count * sizeof(T)});
    };
    switch (what) {
      case Shared::tips:
        return join(Joining::gather, stage.tip(own, 0, 0), all * own.tip_words());
      case Shared::rhs:
        return join(Joining::gather, stage.rhs(own, 0, 0), all * own.stairs.rows);
      case Shared::rotated_tips:
        return join(Joining::gather, stage.rotated_tip(own, 0, 0), all * own.rotated_tip_words());
      case Shared::edges:
        return join(Joining::gather, stage.edges, all * 2 * own.stairs.reach);
      case Shared::matrix_flags:
        return join(Joining::any_bits, stage.matrix_flags, lines);
      case Shared::flags:
        return join(Joining::any_bits, stage.flags, lines);
      case Shared::norms:
        return join(Joining::largest, stage.norms, lines);
    }
  }
};

}  // namespace trispike::detail::wide
