// The engine for bands and blocks of one scalar type, TRISPIKE_SCALAR. The build compiles this file
// once for each.
#pragma once

#include "analyst.hpp"
#include "host/strip_product.hpp"
#include "solver.hpp"
#include "spaces.hpp"

namespace trispike::detail::wide {

template <class Exec, class Scalar>
std::size_t Engine<Exec, Scalar>::workspace_bytes(Stairs widest, Index steps, const Settings& settings,
                                                  int holders) {
  return most_workspace_bytes(widest, steps, settings, holders, Solver<Exec, N>::machine());
}

template <class Exec, class Scalar>
std::size_t Engine<Exec, Scalar>::kept_bytes(const MatrixShape& matrix, const Settings& settings) {
  return Solver<Exec, N>::kept_bytes(matrix, settings);
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::factor(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                                  std::span<char> workspace, char* kept) {
  Solver<Exec, N>::factor(exec, problem, settings, workspace, kept);
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::solve(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                                 std::span<char> workspace, char* kept, const RankShare* share) {
  Solver<Exec, N>::solve(exec, problem, settings, workspace, kept, share);
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::multiply(const Exec& exec, const Problem<N>& problem, bool rows_fastest) {
  static const std::string label = "trispike::multiply";
  if constexpr (runs_on_host<Exec>) {
    for_each_row_bundle(label, exec, problem.systems, rows_fastest, StripProductKernel<N>{problem});
  } else {
    const ProductKernel<N> kernel{problem, rows_fastest};
    for_each_item(label, exec, problem.systems.count() * kernel.rows(), kernel);
  }
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::copy(const Exec& exec, const Problem<N>& problem, Stairs stairs, bool rows_fastest,
                                const Strided<N>& rows, Index entry_stride) {
  static const std::string label = "trispike::copy_matrix";
  if constexpr (!runs_on_host<Exec>) {
    if (entry_stride == 1) {
      Systems of_entries = problem.systems;
      of_entries.rows *= Index{stairs.rows} * stairs.width();
      of_entries.bounds = {};
      return for_each_row_range(label, exec, of_entries, true,
                                CopyEntriesKernel<N>{problem.matrix, stairs, rows, problem.systems});
    }
  }
  for_each_row_range(label, exec, problem.systems, rows_fastest,
                     CopyKernel<N>{problem.matrix, stairs, rows, entry_stride});
}

}  // namespace trispike::detail::wide

namespace trispike::detail {

#define TRISPIKE_INSTANTIATE(Exec)                     \
  template struct wide::Engine<Exec, TRISPIKE_SCALAR>; \
  template struct WideAnalyst<Exec, TRISPIKE_SCALAR>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)
TRISPIKE_FOR_HOST_SPACES(TRISPIKE_INSTANTIATE)

}  // namespace trispike::detail
