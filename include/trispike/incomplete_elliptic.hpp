/// @file
/// C++17's incomplete elliptic integrals, on the host and in kernels.
#pragma once

#include <trispike/detail/elliptic/elementwise.hpp>
#include <trispike/detail/elliptic/incomplete_functions.hpp>

namespace trispike {

/// @defgroup incomplete Incomplete elliptic integrals
/// @ingroup elliptic
/// F, E and Pi wherever they are real.
///
/// The names and the order of the arguments are those of C++17. The functions with the suffix `_m` take the
/// parameter m = k^2, which may be negative. The rules for @ref scalar_calls "calls on numbers" and
/// @ref elementwise "calls on Views" apply.
///
/// @section turning_point A modulus above 1
/// For m > 1 the integrals are real until phi reaches the turning point, where m sin^2 phi = 1. Since a
/// caller can only round that amplitude, m sin^2 phi may exceed 1 by 4 eps, and the result is then that at
/// the turning point. Beyond it, and for a k or m that is not finite, the result is NaN.
/// @{

/// Computes the incomplete integral of the first kind.
/// @param k  The modulus. Above 1 in size, the result is NaN beyond the @ref turning_point "turning point".
/// @param phi  The amplitude in radians, of any size and sign.
/// @return F(k, phi), the integral of `1 / sqrt(1 - k^2 sin^2)` over [0, phi], within 8 eps.
template <class Modulus, class Phi>
KOKKOS_INLINE_FUNCTION auto ellint_1(Modulus k, Phi phi) {
  using namespace detail::elliptic;
  using Real = Promoted<Modulus, Phi>;
  return static_cast<Real>(incomplete_first_kind<Real>(OfModulus{static_cast<double>(k)}, phi));
}

/// Computes the incomplete integral of the second kind.
/// @param k  The modulus. Above 1 in size, the result is NaN beyond the @ref turning_point "turning point".
/// @param phi  The amplitude in radians, of any size and sign.
/// @return E(k, phi), the integral of `sqrt(1 - k^2 sin^2)` over [0, phi], within 8 eps.
template <class Modulus, class Phi>
KOKKOS_INLINE_FUNCTION auto ellint_2(Modulus k, Phi phi) {
  using namespace detail::elliptic;
  using Real = Promoted<Modulus, Phi>;
  return static_cast<Real>(incomplete_second_kind<Real>(OfModulus{static_cast<double>(k)}, phi));
}

/// Computes the incomplete integral of the third kind.
/// @param k  The modulus. Above 1 in size, the result is NaN beyond the @ref turning_point "turning point".
/// @param nu  The characteristic. Above 1, the result is NaN once phi reaches the pole at nu sin^2 = 1.
/// @param phi  The amplitude in radians, of any size and sign.
/// @return Pi(k, nu, phi), the integral of `1 / ((1 - nu sin^2) sqrt(1 - k^2 sin^2))` over [0,
///   phi], within 8 eps.
template <class Modulus, class Nu, class Phi>
KOKKOS_INLINE_FUNCTION auto ellint_3(Modulus k, Nu nu, Phi phi) {
  using namespace detail::elliptic;
  using Real = Promoted<Modulus, Nu, Phi>;
  return static_cast<Real>(incomplete_third_kind<Real>(OfModulus{static_cast<double>(k)}, nu, phi));
}

/// Computes the incomplete integral of the first kind in `float`.
/// @param k  The modulus. Above 1 in size, the result is NaN beyond the @ref turning_point "turning point".
/// @param phi  The amplitude in radians, of any size and sign.
/// @return F(k, phi), within 8 eps.
TRISPIKE_FLOAT_FUNCTION ellint_1f(float k, float phi) { return ellint_1<TRISPIKE_FLOAT_ARGUMENT>(k, phi); }

/// Computes the incomplete integral of the second kind in `float`.
/// @param k  The modulus. Above 1 in size, the result is NaN beyond the @ref turning_point "turning point".
/// @param phi  The amplitude in radians, of any size and sign.
/// @return E(k, phi), within 8 eps.
TRISPIKE_FLOAT_FUNCTION ellint_2f(float k, float phi) { return ellint_2<TRISPIKE_FLOAT_ARGUMENT>(k, phi); }

/// Computes the incomplete integral of the third kind in `float`.
/// @param k  The modulus. Above 1 in size, the result is NaN beyond the @ref turning_point "turning point".
/// @param nu  The characteristic. Above 1, the result is NaN once phi reaches the pole at nu sin^2 = 1.
/// @param phi  The amplitude in radians, of any size and sign.
/// @return Pi(k, nu, phi), within 8 eps.
TRISPIKE_FLOAT_FUNCTION ellint_3f(float k, float nu, float phi) {
  return ellint_3<TRISPIKE_FLOAT_ARGUMENT>(k, nu, phi);
}

/// Computes the incomplete integral of the first kind from the parameter.
/// @param m  The parameter k^2, of any sign. Above 1, the result is NaN beyond the
///   @ref turning_point "turning point".
/// @param phi  The amplitude in radians, of any size and sign.
/// @return The integral of `1 / sqrt(1 - m sin^2)` over [0, phi], within 8 eps.
template <class Parameter, class Phi>
KOKKOS_INLINE_FUNCTION auto ellint_1_m(Parameter m, Phi phi) {
  using namespace detail::elliptic;
  using Real = Promoted<Parameter, Phi>;
  return static_cast<Real>(incomplete_first_kind<Real>(OfParameter{static_cast<double>(m)}, phi));
}

/// Computes the incomplete integral of the second kind from the parameter.
/// @param m  The parameter k^2, of any sign. Above 1, the result is NaN beyond the
///   @ref turning_point "turning point".
/// @param phi  The amplitude in radians, of any size and sign.
/// @return The integral of `sqrt(1 - m sin^2)` over [0, phi], within 8 eps.
template <class Parameter, class Phi>
KOKKOS_INLINE_FUNCTION auto ellint_2_m(Parameter m, Phi phi) {
  using namespace detail::elliptic;
  using Real = Promoted<Parameter, Phi>;
  return static_cast<Real>(incomplete_second_kind<Real>(OfParameter{static_cast<double>(m)}, phi));
}

/// Computes the incomplete integral of the third kind from the parameter.
/// @param m  The parameter k^2, of any sign. Above 1, the result is NaN beyond the
///   @ref turning_point "turning point".
/// @param nu  The characteristic. Above 1, the result is NaN once phi reaches the pole at nu sin^2 = 1.
/// @param phi  The amplitude in radians, of any size and sign.
/// @return The integral of `1 / ((1 - nu sin^2) sqrt(1 - m sin^2))` over [0, phi], within 8 eps.
template <class Parameter, class Nu, class Phi>
KOKKOS_INLINE_FUNCTION auto ellint_3_m(Parameter m, Nu nu, Phi phi) {
  using namespace detail::elliptic;
  using Real = Promoted<Parameter, Nu, Phi>;
  return static_cast<Real>(incomplete_third_kind<Real>(OfParameter{static_cast<double>(m)}, nu, phi));
}

/// Enqueues `ellint_1` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param k, phi  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Modulus, class Phi, class Result>
void ellint_1(const ExecSpace& exec, const Modulus& k, const Phi& phi, const Result& result) {
  using namespace detail::elliptic;
  elementwise<IncompleteFirstKind<OfModulus>>(exec, std::make_tuple(named("k", k), named("phi", phi)),
                                              named("result", result));
}

/// Enqueues `ellint_2` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param k, phi  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Modulus, class Phi, class Result>
void ellint_2(const ExecSpace& exec, const Modulus& k, const Phi& phi, const Result& result) {
  using namespace detail::elliptic;
  elementwise<IncompleteSecondKind<OfModulus>>(exec, std::make_tuple(named("k", k), named("phi", phi)),
                                               named("result", result));
}

/// Enqueues `ellint_3` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param k, nu, phi  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Modulus, class Nu, class Phi, class Result>
void ellint_3(const ExecSpace& exec, const Modulus& k, const Nu& nu, const Phi& phi, const Result& result) {
  using namespace detail::elliptic;
  elementwise<IncompleteThirdKind<OfModulus>>(
      exec, std::make_tuple(named("k", k), named("nu", nu), named("phi", phi)), named("result", result));
}

/// Enqueues `ellint_1_m` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param m, phi  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Parameter, class Phi, class Result>
void ellint_1_m(const ExecSpace& exec, const Parameter& m, const Phi& phi, const Result& result) {
  using namespace detail::elliptic;
  elementwise<IncompleteFirstKind<OfParameter>>(exec, std::make_tuple(named("m", m), named("phi", phi)),
                                                named("result", result));
}

/// Enqueues `ellint_2_m` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param m, phi  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Parameter, class Phi, class Result>
void ellint_2_m(const ExecSpace& exec, const Parameter& m, const Phi& phi, const Result& result) {
  using namespace detail::elliptic;
  elementwise<IncompleteSecondKind<OfParameter>>(exec, std::make_tuple(named("m", m), named("phi", phi)),
                                                 named("result", result));
}

/// Enqueues `ellint_3_m` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param m, nu, phi  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Parameter, class Nu, class Phi, class Result>
void ellint_3_m(const ExecSpace& exec, const Parameter& m, const Nu& nu, const Phi& phi,
                const Result& result) {
  using namespace detail::elliptic;
  elementwise<IncompleteThirdKind<OfParameter>>(
      exec, std::make_tuple(named("m", m), named("nu", nu), named("phi", phi)), named("result", result));
}

/// @}

}  // namespace trispike
