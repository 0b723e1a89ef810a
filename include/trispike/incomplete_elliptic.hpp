/// @file
/// C++17's incomplete elliptic integrals, on the host and in kernels.
#pragma once

#include <trispike/detail/elliptic/elementwise.hpp>
#include <trispike/detail/elliptic/incomplete_functions.hpp>

namespace trispike {

/// @defgroup incomplete Incomplete elliptic integrals
/// @ingroup elliptic
/// F, E and Pi for any amplitude.
///
/// The names and the order of the arguments are those of C++17. The rules for
/// @ref scalar_calls "calls on numbers" and @ref elementwise "calls on Views" apply.
/// @{

/// Computes the incomplete integral of the first kind.
/// @param k  The modulus, with |k| <= 1.
/// @param phi  The amplitude in radians, of any size and sign.
/// @return F(k, phi), the integral of `1 / sqrt(1 - k^2 sin^2)` over [0, phi], within 8 eps.
template <class Modulus, class Phi>
KOKKOS_INLINE_FUNCTION auto ellint_1(Modulus k, Phi phi) {
  using Real = detail::elliptic::Promoted<Modulus, Phi>;
  return static_cast<Real>(detail::elliptic::incomplete_first_kind<Real>(k, phi));
}

/// Computes the incomplete integral of the second kind.
/// @param k  The modulus, with |k| <= 1.
/// @param phi  The amplitude in radians, of any size and sign.
/// @return E(k, phi), the integral of `sqrt(1 - k^2 sin^2)` over [0, phi], within 8 eps.
template <class Modulus, class Phi>
KOKKOS_INLINE_FUNCTION auto ellint_2(Modulus k, Phi phi) {
  using Real = detail::elliptic::Promoted<Modulus, Phi>;
  return static_cast<Real>(detail::elliptic::incomplete_second_kind<Real>(k, phi));
}

/// Computes the incomplete integral of the third kind.
/// @param k  The modulus, with |k| <= 1.
/// @param nu  The characteristic. Above 1, the result is NaN once phi reaches the pole at nu sin^2 = 1.
/// @param phi  The amplitude in radians, of any size and sign.
/// @return Pi(k, nu, phi), the integral of `1 / ((1 - nu sin^2) sqrt(1 - k^2 sin^2))` over [0, phi], within 8
///   eps.
template <class Modulus, class Nu, class Phi>
KOKKOS_INLINE_FUNCTION auto ellint_3(Modulus k, Nu nu, Phi phi) {
  using Real = detail::elliptic::Promoted<Modulus, Nu, Phi>;
  return static_cast<Real>(detail::elliptic::incomplete_third_kind<Real>(k, nu, phi));
}

/// Computes the incomplete integral of the first kind in `float`.
/// @param k  The modulus, with |k| <= 1.
/// @param phi  The amplitude in radians, of any size and sign.
/// @return F(k, phi), within 8 eps.
TRISPIKE_FLOAT_FUNCTION ellint_1f(float k, float phi) { return ellint_1<TRISPIKE_FLOAT_ARGUMENT>(k, phi); }

/// Computes the incomplete integral of the second kind in `float`.
/// @param k  The modulus, with |k| <= 1.
/// @param phi  The amplitude in radians, of any size and sign.
/// @return E(k, phi), within 8 eps.
TRISPIKE_FLOAT_FUNCTION ellint_2f(float k, float phi) { return ellint_2<TRISPIKE_FLOAT_ARGUMENT>(k, phi); }

/// Computes the incomplete integral of the third kind in `float`.
/// @param k  The modulus, with |k| <= 1.
/// @param nu  The characteristic. Above 1, the result is NaN once phi reaches the pole at nu sin^2 = 1.
/// @param phi  The amplitude in radians, of any size and sign.
/// @return Pi(k, nu, phi), within 8 eps.
TRISPIKE_FLOAT_FUNCTION ellint_3f(float k, float nu, float phi) {
  return ellint_3<TRISPIKE_FLOAT_ARGUMENT>(k, nu, phi);
}

/// Enqueues `ellint_1` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param k, phi  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Modulus, class Phi, class Result>
void ellint_1(const ExecSpace& exec, const Modulus& k, const Phi& phi, const Result& result) {
  using namespace detail::elliptic;
  elementwise<IncompleteFirstKind>(exec, std::make_tuple(named("k", k), named("phi", phi)),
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
  elementwise<IncompleteSecondKind>(exec, std::make_tuple(named("k", k), named("phi", phi)),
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
  elementwise<IncompleteThirdKind>(exec, std::make_tuple(named("k", k), named("nu", nu), named("phi", phi)),
                                   named("result", result));
}

/// @}

}  // namespace trispike
