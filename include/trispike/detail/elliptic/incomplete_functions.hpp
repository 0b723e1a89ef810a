// The incomplete integrals as `elementwise` sees them. Parameter is OfModulus or OfParameter.
#pragma once

#include <trispike/detail/elliptic/functions.hpp>
#include <trispike/detail/elliptic/incomplete.hpp>

namespace trispike::detail::elliptic {

template <class Parameter>
struct IncompleteFirstKind {
  static constexpr const char* name =
      std::is_same_v<Parameter, OfModulus> ? "trispike::ellint_1" : "trispike::ellint_1_m";
  static constexpr int slots = 2;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(incomplete_first_kind<Real>(Parameter{values[0]}, values[1]));
  }
};

template <class Parameter>
struct IncompleteSecondKind {
  static constexpr const char* name =
      std::is_same_v<Parameter, OfModulus> ? "trispike::ellint_2" : "trispike::ellint_2_m";
  static constexpr int slots = 2;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(incomplete_second_kind<Real>(Parameter{values[0]}, values[1]));
  }
};

template <class Parameter>
struct IncompleteThirdKind {
  static constexpr const char* name =
      std::is_same_v<Parameter, OfModulus> ? "trispike::ellint_3" : "trispike::ellint_3_m";
  static constexpr int slots = 3;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(incomplete_third_kind<Real>(Parameter{values[0]}, values[1], values[2]));
  }
};

}  // namespace trispike::detail::elliptic
