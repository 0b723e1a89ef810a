// The loop's and the solenoid's functions as `elementwise` sees them.
#pragma once

#include <trispike/detail/elliptic/functions.hpp>
#include <trispike/detail/elliptic/loop_quantities.hpp>
#include <trispike/detail/elliptic/solenoid.hpp>

namespace trispike::detail::elliptic {

struct FieldOfLoop {
  static constexpr const char* name = "trispike::current_loop_field";
  static constexpr int slots = 4;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    const auto field = loop_field(values[0], values[1], values[2], values[3]);
    values[0] = field.first;
    values[1] = field.second;
  }
};

struct FluxOfLoop {
  static constexpr const char* name = "trispike::current_loop_flux";
  static constexpr int slots = 4;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(loop_flux(values[0], values[1], values[2], values[3]));
  }
};

struct PotentialOfLoop {
  static constexpr const char* name = "trispike::current_loop_vector_potential";
  static constexpr int slots = 4;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(loop_potential(values[0], values[1], values[2], values[3]));
  }
};

struct GradientOfLoop {
  static constexpr const char* name = "trispike::current_loop_field_gradient";
  static constexpr int slots = 4;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    const auto gradient = loop_gradient<Real>(values[0], values[1], values[2], values[3]);
    values[0] = static_cast<Real>(gradient[0]);
    values[1] = static_cast<Real>(gradient[1]);
    values[2] = static_cast<Real>(gradient[1]);
    values[3] = static_cast<Real>(gradient[2]);
  }
};

struct MutualInductance {
  static constexpr const char* name = "trispike::coaxial_loops_inductance";
  static constexpr int slots = 3;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(mutual_inductance(values[0], values[1], values[2]));
  }
};

struct CoaxialForce {
  static constexpr const char* name = "trispike::coaxial_loops_force";
  static constexpr int slots = 5;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(loop_force<Real>(values[0], values[1], values[2], values[3], values[4]));
  }
};

struct FieldOfSolenoid {
  static constexpr const char* name = "trispike::solenoid_field";
  static constexpr int slots = 5;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    const auto field = sheet_field<Real>(values[0], values[1], values[2], values[3], values[4]);
    values[0] = static_cast<Real>(field.first);
    values[1] = static_cast<Real>(field.second);
  }
};

}  // namespace trispike::detail::elliptic
