#include "fiber_solver.hpp"

#include <gallery/built_scalars.hpp>
#include <wide/dissection_kernels.hpp>
#include <wide/solver.hpp>

#include "fiber_gpu.hpp"

namespace wide_test {

template <class N>
Trace solve_on_fibers(const wide::Problem<N>& problem, const wide::Settings& settings, Lean lean,
                      const wide::RankShare* ranks) {
  using Solver = wide::Solver<Gpu, N, true>;
  const wide::MatrixShape matrix = wide::shape_of(problem, ranks);
  const auto memory = [](std::size_t bytes) {
    const auto nan = std::bit_cast<double>(~0ULL);
    return std::vector<Kokkos::complex<double>>((bytes + 15) / 16, {nan, nan});
  };
  auto work = memory(wide::most_workspace_bytes(matrix.stairs.symmetric(), matrix.steps, settings,
                                                matrix.holders, Solver::machine()));
  auto kept = memory(lean == Lean::with_kept_factors ? Solver::kept_bytes(matrix, settings) : 0);
  const std::span<char> workspace(reinterpret_cast<char*>(work.data()), 16 * work.size());
  char* const factors = kept.empty() ? nullptr : reinterpret_cast<char*>(kept.data());
  if (factors != nullptr) Solver::factor(Gpu(), problem, settings, workspace, factors);
  auto* const outcomes = reinterpret_cast<detail::Outcome*>(workspace.data());
  if (lean == Lean::none) {
    Solver::solve_in_rounds(Gpu(), problem, settings, workspace, ranks);
  } else if (lean != Lean::only_dissection) {
    Solver::solve(Gpu(), problem, settings, workspace, factors, ranks);
  } else if (const wide::Dissection way = wide::dissection_of(matrix, settings, Solver::machine())) {
    wide::dissect(Gpu(), problem, way, workspace.subspan(wide::outcome_bytes(settings)), outcomes);
  }

  const long count = problem.systems.count();
  Trace trace{count - std::count(outcomes, outcomes + count, detail::Outcome::solved)};
  trace.workspace_bytes = workspace.size();
  const bool has_outcomes = outcomes[0] <= detail::Outcome::hopeless;
  const wide::Layout layout =
      wide::make_schedule(wide::Task::solve, matrix, settings, Solver::machine(), has_outcomes).layout;
  const char* const queues = workspace.data() + wide::outcome_bytes(settings) + layout.queue;
  if (layout.shape.merges) trace.agenda = reinterpret_cast<const wide::Queues*>(queues)->agenda;
  return trace;
}

template Trace solve_on_fibers(const wide::Problem<detail::Strict<double>>&, const wide::Settings&, Lean,
                               const wide::RankShare*);
#if TRISPIKE_HAS_FLOAT
template Trace solve_on_fibers(const wide::Problem<detail::Strict<float>>&, const wide::Settings&, Lean,
                               const wide::RankShare*);
#endif
#if TRISPIKE_HAS_COMPLEX_DOUBLE
template Trace solve_on_fibers(const wide::Problem<detail::StrictComplex<double>>&, const wide::Settings&,
                               Lean, const wide::RankShare*);
#endif

}  // namespace wide_test
