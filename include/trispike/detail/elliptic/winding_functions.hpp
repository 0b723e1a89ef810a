// A thick coil's field and the self-inductances, as `elementwise` sees them.
#pragma once

#include <trispike/detail/elliptic/functions.hpp>
#include <trispike/detail/elliptic/self_inductance.hpp>
#include <trispike/detail/elliptic/thick_coil.hpp>

namespace trispike::detail::elliptic {

struct FieldOfThickCoil {
  static constexpr const char* name = "trispike::thick_coil_field";
  static constexpr int slots = 6;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    const auto field = winding_field<Real>(values[0], values[1], values[2], values[3], values[4], values[5]);
    values[0] = static_cast<Real>(field.first);
    values[1] = static_cast<Real>(field.second);
  }
};

struct InductanceOfLoop {
  static constexpr const char* name = "trispike::current_loop_inductance";
  static constexpr int slots = 2;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(ring_inductance(values[0], values[1]));
  }
};

struct InductanceOfSolenoid {
  static constexpr const char* name = "trispike::solenoid_inductance";
  static constexpr int slots = 3;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(winding_inductance(values[0], values[0], values[1], values[2]));
  }
};

struct InductanceOfThickCoil {
  static constexpr const char* name = "trispike::thick_coil_inductance";
  static constexpr int slots = 4;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(winding_inductance(values[0], values[1], values[2], values[3]));
  }
};

}  // namespace trispike::detail::elliptic
