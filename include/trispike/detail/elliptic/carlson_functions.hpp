// Carlson's integrals as `elementwise` sees them.
#pragma once

#include <trispike/detail/elliptic/carlson.hpp>
#include <trispike/detail/elliptic/functions.hpp>

namespace trispike::detail::elliptic {

struct CarlsonRF {
  static constexpr const char* name = "trispike::ellint_rf";
  static constexpr int slots = 3;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(carlson_rf<Real>(values[0], values[1], values[2]));
  }
};

struct CarlsonRD {
  static constexpr const char* name = "trispike::ellint_rd";
  static constexpr int slots = 3;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(carlson_rd<Real>(values[0], values[1], values[2]));
  }
};

struct CarlsonRJ {
  static constexpr const char* name = "trispike::ellint_rj";
  static constexpr int slots = 4;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(carlson_rj<Real>(values[0], values[1], values[2], values[3]));
  }
};

struct CarlsonRC {
  static constexpr const char* name = "trispike::ellint_rc";
  static constexpr int slots = 2;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(carlson_rc(values[0], values[1]));
  }
};

}  // namespace trispike::detail::elliptic
