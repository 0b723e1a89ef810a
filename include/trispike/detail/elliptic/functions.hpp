// Each complete integral as `elementwise` sees it: a name, and a rule that turns an array of
// inputs into results.
#pragma once

#include <trispike/detail/elliptic/log_form.hpp>
#include <trispike/detail/elliptic/parameter.hpp>
#include <trispike/detail/elliptic/third_kind.hpp>

namespace trispike::detail::elliptic {

/// The elements that each thread takes. The logarithmic form is bound by memory, the iteration by arithmetic,
/// and the fixed steps of the third kind by both.
inline constexpr int log_form_batch = 4;
inline constexpr int third_kind_batch = 2;
inline constexpr int iteration_batch = 1;

/// Whether the first argument is k or kc.
enum class Given { Modulus, Complement };

template <Given given, class Real>
KOKKOS_FORCEINLINE_FUNCTION LogArgument<Real> log_argument(Real modulus) {
  return given == Given::Modulus ? from_modulus(modulus) : from_complement(modulus);
}

template <Given given>
struct FirstKind {
  static constexpr const char* name =
      given == Given::Modulus ? "trispike::comp_ellint_1" : "trispike::comp_ellint_1_kc";
  static constexpr int slots = 1;
  static constexpr int batch = log_form_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = first_kind(log_argument<given>(values[0]));
  }
};

template <Given given>
struct SecondKind {
  static constexpr const char* name =
      given == Given::Modulus ? "trispike::comp_ellint_2" : "trispike::comp_ellint_2_kc";
  static constexpr int slots = 1;
  static constexpr int batch = log_form_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = second_kind(log_argument<given>(values[0]));
  }
};

template <Given given>
struct FirstAndSecondKind {
  static constexpr const char* name =
      given == Given::Modulus ? "trispike::comp_ellint_12" : "trispike::comp_ellint_12_kc";
  static constexpr int slots = 2;
  static constexpr int batch = log_form_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    const LogArgument<Real> at = log_argument<given>(values[0]);
    values[0] = first_kind(at);
    values[1] = second_kind(at);
  }
};

template <Given given>
struct ThirdKind {
  static constexpr const char* name =
      given == Given::Modulus ? "trispike::comp_ellint_3" : "trispike::comp_ellint_3_kc";
  static constexpr int slots = 2;
  static constexpr int batch = third_kind_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = given == Given::Modulus ? third_kind_of_modulus(values[0], values[1])
                                        : third_kind_of_complement(values[0], values[1]);
  }
};

struct GeneralIntegral {
  static constexpr const char* name = "trispike::cel";
  static constexpr int slots = 4;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = general_integral(values[0], values[1], values[2], values[3]);
  }
};

struct FirstKindOfParameter {
  static constexpr const char* name = "trispike::comp_ellint_1_m";
  static constexpr int slots = 1;
  static constexpr int batch = log_form_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(first_kind_of_parameter(values[0]));
  }
};

struct SecondKindOfParameter {
  static constexpr const char* name = "trispike::comp_ellint_2_m";
  static constexpr int slots = 1;
  static constexpr int batch = log_form_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(second_kind_of_parameter(values[0]));
  }
};

struct BothKindsOfParameter {
  static constexpr const char* name = "trispike::comp_ellint_12_m";
  static constexpr int slots = 2;
  static constexpr int batch = log_form_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    const auto both = kinds_of_parameter(values[0]);
    values[0] = static_cast<Real>(both.first);
    values[1] = static_cast<Real>(both.second);
  }
};

struct FirstKindDerivative {
  static constexpr const char* name = "trispike::comp_ellint_1_derivative";
  static constexpr int slots = 1;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(first_kind_derivative(values[0]));
  }
};

struct SecondKindDerivative {
  static constexpr const char* name = "trispike::comp_ellint_2_derivative";
  static constexpr int slots = 1;
  static constexpr int batch = iteration_batch;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void apply(Real* values) {
    values[0] = static_cast<Real>(second_kind_derivative(values[0]));
  }
};

}  // namespace trispike::detail::elliptic
