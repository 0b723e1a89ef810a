// Calls the scalar functions inside a kernel and brings the results to the host.
#pragma once

#include <trispike/elliptic.hpp>

#include <vector>

#include "table_row.hpp"

namespace elliptic_test {

enum class Call { Separate, Together, SeparateKc, TogetherKc, Pi, PiKc, Cel, Loop };

using Results = std::array<double, 2>;

/// Separate and Together give {K, E}; Loop gives {H_r, H_z}; the others leave the second result 0.
template <class Real>
KOKKOS_FUNCTION Kokkos::pair<Real, Real> call(Call which, Real x0, Real x1, Real x2, Real x3) {
  using namespace trispike;
  switch (which) {
    case Call::Separate:
      return {comp_ellint_1(x0), comp_ellint_2(x0)};
    case Call::Together:
      return {comp_ellint_12(x0).K, comp_ellint_12(x0).E};
    case Call::SeparateKc:
      return {comp_ellint_1_kc(x0), comp_ellint_2_kc(x0)};
    case Call::TogetherKc:
      return {comp_ellint_12_kc(x0).K, comp_ellint_12_kc(x0).E};
    case Call::Pi:
      return {comp_ellint_3(x0, x1), 0};
    case Call::PiKc:
      return {comp_ellint_3_kc(x0, x1), 0};
    case Call::Cel:
      return {cel(x0, x1, x2, x3), 0};
    default:
      const auto field = current_loop_field(x0, x1, x2, x3);
      return {field.radial, field.axial};
  }
}

template <class Exec, class Real>
std::vector<Results> evaluate(Call which, const std::vector<Arguments>& arguments) {
  const Kokkos::View<Real* [4], Exec> x("arguments", arguments.size());
  const auto host = Kokkos::create_mirror_view(x);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    for (std::size_t j = 0; j < 4; ++j) host(i, j) = static_cast<Real>(arguments[i][j]);
  }
  Kokkos::deep_copy(x, host);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(0, arguments.size()), KOKKOS_LAMBDA(int i) {
        const auto results = call<Real>(which, x(i, 0), x(i, 1), x(i, 2), x(i, 3));
        x(i, 0) = results.first;
        x(i, 1) = results.second;
      });
  Kokkos::deep_copy(host, x);
  std::vector<Results> results(arguments.size());
  for (std::size_t i = 0; i < results.size(); ++i) results[i] = {host(i, 0), host(i, 1)};
  return results;
}

}  // namespace elliptic_test
