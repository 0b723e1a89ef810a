// The incomplete integrals as `elementwise` sees them.
#pragma once

#include <trispike/detail/elliptic/functions.hpp>
#include <trispike/detail/elliptic/incomplete.hpp>

namespace trispike::detail::elliptic {

struct IncompleteFirstKind {
  static constexpr const char* name = "trispike::ellint_1";
  static constexpr int slots = 2;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(incomplete_first_kind<Real>(values[0], values[1]));
  }
};

struct IncompleteSecondKind {
  static constexpr const char* name = "trispike::ellint_2";
  static constexpr int slots = 2;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(incomplete_second_kind<Real>(values[0], values[1]));
  }
};

struct IncompleteThirdKind {
  static constexpr const char* name = "trispike::ellint_3";
  static constexpr int slots = 3;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(incomplete_third_kind<Real>(values[0], values[1], values[2]));
  }
};

}  // namespace trispike::detail::elliptic
