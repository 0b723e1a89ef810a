// Solves the systems that a kernel for whole systems has left. A system is one run on each level, so one
// thread takes it through all phases, in one launch that usually finds nothing to do.
#pragma once

#include <trispike/detail/wide/phases.hpp>

#include "systems.hpp"

namespace trispike::detail::wide {

template <class N>
struct UnfinishedKernel {
  Problem<N> problem;
  Layout layout;
  Chunk chunk;
  bool has_factors;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    if (problem.systems.status[problem.systems.number(chunk.first + slot)] != unfinished) return;
    // The driver needs the arguments in memory. Copying them only here keeps that cost from finished systems.
    const UnfinishedKernel copy = *this;
    const Driver driver{copy, slot};
    if (!has_factors) factor_chunk(driver, layout, problem.method);
    solve_chunk(driver, layout, problem.method);
  }

  struct Driver {
    const UnfinishedKernel& kernel;
    Index slot;

    /// This is called in many places, and is too large to copy to each.
    [[gnu::noinline]] KOKKOS_FUNCTION void run(Phase phase, int level, int round) const {
      const Stage<N> stage(kernel.problem, kernel.layout, kernel.chunk, level, !is_of_attempt(phase), round);
      is_of_attempt(phase) ? run_attempt<OneRun<N>, Stairs>(stage, phase, slot)
                           : run_checks(stage, phase, slot);
    }
    TRISPIKE_INLINE static bool may_need_residuals() { return true; }
    TRISPIKE_INLINE static void share(Shared /*what*/, int /*level*/) {}
  };
};

template <class Exec, class N>
void solve_unfinished(const Exec& exec, const Problem<N>& problem, const Layout& layout, const Chunk& chunk,
                      bool has_factors) {
  static const std::string label = "trispike::solve_unfinished";
  for_each_item(label, exec, chunk.live, UnfinishedKernel<N>{problem, layout, chunk, has_factors});
}

}  // namespace trispike::detail::wide
