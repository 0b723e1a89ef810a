#include "evaluate.hpp"

#include <trispike/elliptic.hpp>

namespace elliptic_test {

/// nvcc 13 leaves undefined the elements that a returned list in braces omits.
template <class Real>
KOKKOS_FUNCTION Kokkos::Array<Real, 4> padded(Real a, Real b = 0, Real c = 0, Real d = 0) {
  return {a, b, c, d};
}

template <class Real>
KOKKOS_FUNCTION Kokkos::Array<Real, 4> call(Call which, const double* arguments) {
  using namespace trispike;
  Real x[6];
  for (int i = 0; i < 6; ++i) x[i] = static_cast<Real>(arguments[i]);
  switch (which) {
    case Call::Separate:
      return padded<Real>(comp_ellint_1(x[0]), comp_ellint_2(x[0]));
    case Call::Together:
      return padded<Real>(comp_ellint_12(x[0]).K, comp_ellint_12(x[0]).E);
    case Call::SeparateKc:
      return padded<Real>(comp_ellint_1_kc(x[0]), comp_ellint_2_kc(x[0]));
    case Call::TogetherKc:
      return padded<Real>(comp_ellint_12_kc(x[0]).K, comp_ellint_12_kc(x[0]).E);
    case Call::Pi:
      return padded<Real>(comp_ellint_3(x[0], x[1]));
    case Call::PiKc:
      return padded<Real>(comp_ellint_3_kc(x[0], x[1]));
    case Call::Cel:
      return padded<Real>(cel(x[0], x[1], x[2], x[3]));
    case Call::Parameter:
      return padded<Real>(comp_ellint_1_m(x[0]), comp_ellint_2_m(x[0]));
    case Call::Derivative:
      return padded<Real>(comp_ellint_1_derivative(x[0]), comp_ellint_2_derivative(x[0]));
    case Call::IncompleteF:
      return padded<Real>(ellint_1(x[0], x[1]));
    case Call::IncompleteE:
      return padded<Real>(0, ellint_2(x[0], x[1]));
    case Call::IncompletePi:
      return padded<Real>(ellint_3(x[0], x[1], x[2]));
    case Call::IncompleteOfM:
      return padded<Real>(ellint_1_m(x[0], x[1]), ellint_2_m(x[0], x[1]));
    case Call::IncompletePiOfM:
      return padded<Real>(ellint_3_m(x[0], x[1], x[2]));
    case Call::RF:
      return padded<Real>(ellint_rf(x[0], x[1], x[2]));
    case Call::RD:
      return padded<Real>(ellint_rd(x[0], x[1], x[2]));
    case Call::RJ:
      return padded<Real>(ellint_rj(x[0], x[1], x[2], x[3]));
    case Call::RC:
      return padded<Real>(ellint_rc(x[0], x[1]));
    case Call::Flux:
      return padded<Real>(current_loop_flux(x[0], x[1], x[2], x[3]),
                          current_loop_vector_potential(x[0], x[1], x[2], x[3]));
    case Call::Inductance:
      return padded<Real>(coaxial_loops_inductance(x[0], x[1], x[2]));
    case Call::Force:
      return padded<Real>(coaxial_loops_force(x[0], x[1], x[2], x[3], x[4]));
    case Call::Gradient: {
      const auto gradient = current_loop_field_gradient(x[0], x[1], x[2], x[3]);
      return padded<Real>(gradient.radial_dr, gradient.radial_dz, gradient.axial_dr, gradient.axial_dz);
    }
    case Call::Solenoid: {
      const auto field = solenoid_field(x[0], x[1], x[2], x[3], x[4]);
      return padded<Real>(field.radial, field.axial);
    }
    case Call::ThickCoil: {
      const auto field = thick_coil_field(x[0], x[1], x[2], x[3], x[4], x[5]);
      return padded<Real>(field.radial, field.axial);
    }
    case Call::LoopInductance:
      return padded<Real>(current_loop_inductance(x[0], x[1]));
    case Call::SolenoidInductance:
      return padded<Real>(solenoid_inductance(x[0], x[1], x[2]));
    case Call::ThickCoilInductance:
      return padded<Real>(thick_coil_inductance(x[0], x[1], x[2], x[3]));
    default:
      const auto field = current_loop_field(x[0], x[1], x[2], x[3]);
      return padded<Real>(field.radial, field.axial);
  }
}

template <class Real>
Results call_on_host(Call which, const Arguments& arguments) {
  const auto results = call<Real>(which, arguments.data());
  return {results[0], results[1], results[2], results[3]};
}

template <class Real>
std::vector<Results> call_in_kernel(Call which, const std::vector<Arguments>& arguments) {
  const Kokkos::View<double* [6], Kokkos::LayoutRight> x("arguments", arguments.size());
  const Kokkos::View<Real* [4]> y("results", arguments.size());
  const auto host_x = Kokkos::create_mirror_view(x);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    std::copy(arguments[i].begin(), arguments[i].end(), &host_x(i, 0));
  Kokkos::deep_copy(x, host_x);
  Kokkos::parallel_for(
      arguments.size(), KOKKOS_LAMBDA(int i) {
        const auto results = call<Real>(which, &x(i, 0));
        for (int j = 0; j < 4; ++j) y(i, j) = results[j];
      });
  const auto host_y = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), y);
  std::vector<Results> results(arguments.size());
  for (std::size_t i = 0; i < results.size(); ++i)
    results[i] = {host_y(i, 0), host_y(i, 1), host_y(i, 2), host_y(i, 3)};
  return results;
}

template Results call_on_host<float>(Call, const Arguments&);
template Results call_on_host<double>(Call, const Arguments&);
template std::vector<Results> call_in_kernel<float>(Call, const std::vector<Arguments>&);
template std::vector<Results> call_in_kernel<double>(Call, const std::vector<Arguments>&);

}  // namespace elliptic_test
