// The solver for one matrix in one scalar type, TRISPIKE_SCALAR. The build compiles this file once for each.
#pragma once

#include "solver.hpp"
#include "spaces.hpp"

namespace trispike::detail::one_matrix {

template <class Exec, class Scalar>
std::size_t Engine<Exec, Scalar>::factor_bytes(Index rows, int reach, bool is_real) {
  return Solver<Exec, Scalar>::factor_bytes(rows, reach, is_real);
}

template <class Exec, class Scalar>
std::size_t Engine<Exec, Scalar>::multiplier_bytes(Index rows) {
  return Solver<Exec, Scalar>::multiplier_bytes(rows);
}

template <class Exec, class Scalar>
std::size_t Engine<Exec, Scalar>::scratch_bytes(Index rows, Index systems, int host_threads) {
  return Solver<Exec, Scalar>::scratch_bytes(rows, systems, host_threads);
}

template <class Exec, class Scalar>
void Engine<Exec, Scalar>::factor(const Exec& exec, std::span<const Stencil<Scalar>> matrices,
                                  const Factors& first) {
  Solver<Exec, Scalar>::factor(exec, matrices, first);
}

template <class Exec, class Scalar>
bool Engine<Exec, Scalar>::are_certified(const Exec& exec, const Factors& factors) {
  if (runs_on_host<Exec> && host_launches_are_synchronous)
    return reinterpret_cast<Findings*>(factors.memory)->is_certified;
  Findings findings{};
  Kokkos::deep_copy(
      exec, Kokkos::View<Findings, Kokkos::HostSpace>(&findings),
      Kokkos::View<const Findings, typename Exec::memory_space>(reinterpret_cast<Findings*>(factors.memory)));
  exec.fence("trispike::factor");
  return findings.is_certified;
}

template <class Exec, class Scalar>
bool Engine<Exec, Scalar>::solve(const Exec& exec, const Factors& factors,
                                 const Multiplier<Scalar>& multiplier, const Columns<Scalar>& columns,
                                 std::span<char> scratch) {
  return Solver<Exec, Scalar>::solve(exec, factors, multiplier, columns, scratch);
}

template <class Exec, class Scalar>
bool Engine<Exec, Scalar>::replay(const Exec& exec, const Replayed<Scalar>& job) {
  return Solver<Exec, Scalar>::replay(exec, job);
}

template <class Exec, class Scalar>
bool Engine<Exec, Scalar>::solve_column(const Factors& factors, const Scalar* f, Scalar* x,
                                        std::span<char> scratch) {
  return Solver<Exec, Scalar>::solve_column(factors, f, x, scratch);
}

#define TRISPIKE_INSTANTIATE(Exec) template struct Engine<Exec, TRISPIKE_SCALAR>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)
// A device compiler's pass cannot hold the SIMD vectors of a CPU's panels.
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
TRISPIKE_FOR_HOST_SPACES(TRISPIKE_INSTANTIATE)
#endif

}  // namespace trispike::detail::one_matrix
