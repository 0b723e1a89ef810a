// Calls the scalar functions, inside a kernel or directly, and brings the results to the host.
#pragma once

#include <Kokkos_Core.hpp>

#include <vector>

#include "table_row.hpp"

namespace elliptic_test {

/// Separate, Together and Parameter give {K, E}, and Derivative their derivatives. Flux gives the flux and
/// the vector potential. IncompleteE gives its result second, where the table has it; IncompleteOfM gives {F,
/// E}. A call that returns a struct gives its members in order. Unused results are 0.
enum class Call {
  Separate,
  Together,
  SeparateKc,
  TogetherKc,
  Pi,
  PiKc,
  Cel,
  Loop,
  Parameter,
  Derivative,
  IncompleteF,
  IncompleteE,
  IncompletePi,
  IncompleteOfM,
  IncompletePiOfM,
  RF,
  RD,
  RJ,
  RC,
  Flux,
  Gradient,
  Inductance,
  Force,
  Solenoid,
  ThickCoil,
  LoopInductance,
  SolenoidInductance,
  ThickCoilInductance
};

using Results = std::array<double, 4>;

template <class Real>
Results call_on_host(Call which, const Arguments& arguments);

template <class Real>
std::vector<Results> call_in_kernel(Call which, const std::vector<Arguments>& arguments);

/// In a kernel for the default execution space, and directly for another.
template <class Exec, class Real>
std::vector<Results> evaluate(Call which, const std::vector<Arguments>& arguments) {
  if constexpr (std::is_same_v<Exec, Kokkos::DefaultExecutionSpace>) {
    return call_in_kernel<Real>(which, arguments);
  } else {
    std::vector<Results> results(arguments.size());
    for (std::size_t i = 0; i < results.size(); ++i) results[i] = call_on_host<Real>(which, arguments[i]);
    return results;
  }
}

}  // namespace elliptic_test
