/// @file
/// Complete elliptic integrals, on the host and in kernels.
#pragma once

#include <trispike/detail/elliptic/elementwise.hpp>
#include <trispike/detail/elliptic/functions.hpp>

namespace trispike {

/// @defgroup complete Complete elliptic integrals
/// @ingroup elliptic
/// K, E, Pi and Bulirsch's general integral.
///
/// The conventions are those of C++17: the argument is the modulus k, not the parameter m = k^2. The
/// functions with the suffix `_kc` take the complementary modulus, which resolves the neighbourhood of k = 1,
/// and those with `_m` take m. The rules for @ref scalar_calls "calls on numbers" and
/// @ref elementwise "calls on Views" apply.
/// @{

/// The complete integrals of the first and second kind at one modulus.
/// @tparam Real  `float` or `double`.
template <class Real>
struct EllipticKE {
  Real K;  ///< The integral of the first kind.
  Real E;  ///< The integral of the second kind.
};

/// Computes the complete integral of the first kind.
/// @param k  The modulus, with |k| <= 1.
/// @return K(k), the integral of `1 / sqrt(1 - k^2 sin^2)` over [0, pi/2], within 2 eps.
template <class T>
KOKKOS_INLINE_FUNCTION auto comp_ellint_1(T k) {
  using namespace detail::elliptic;
  return first_kind(from_modulus<Promoted<T>>(k));
}

/// Computes the complete integral of the second kind.
/// @param k  The modulus, with |k| <= 1.
/// @return E(k), the integral of `sqrt(1 - k^2 sin^2)` over [0, pi/2], within 2 eps.
template <class T>
KOKKOS_INLINE_FUNCTION auto comp_ellint_2(T k) {
  using namespace detail::elliptic;
  return second_kind(from_modulus<Promoted<T>>(k));
}

/// Computes the complete integrals of the first and second kind together, so that they share a logarithm.
/// @param k  The modulus, with |k| <= 1.
/// @return An EllipticKE, each member within 2 eps.
template <class T>
KOKKOS_INLINE_FUNCTION auto comp_ellint_12(T k) {
  using namespace detail::elliptic;
  const auto at = from_modulus<Promoted<T>>(k);
  return EllipticKE<Promoted<T>>{first_kind(at), second_kind(at)};
}

/// Computes the complete integral of the third kind.
/// @param k  The modulus, with |k| <= 1.
/// @param nu  The characteristic, at most 1.
/// @return Pi(k, nu), the integral of `1 / ((1 - nu sin^2) sqrt(1 - k^2 sin^2))` over [0,
///   pi/2], within 4 eps.
template <class T, class Nu>
KOKKOS_INLINE_FUNCTION auto comp_ellint_3(T k, Nu nu) {
  using namespace detail::elliptic;
  return third_kind_of_modulus<Promoted<T, Nu>>(k, nu);
}

/// Computes the complete integral of the first kind in `float`.
/// @param k  The modulus, with |k| <= 1.
/// @return K(k), within 2 eps.
TRISPIKE_FLOAT_FUNCTION comp_ellint_1f(float k) { return comp_ellint_1<TRISPIKE_FLOAT_ARGUMENT>(k); }

/// Computes the complete integral of the second kind in `float`.
/// @param k  The modulus, with |k| <= 1.
/// @return E(k), within 2 eps.
TRISPIKE_FLOAT_FUNCTION comp_ellint_2f(float k) { return comp_ellint_2<TRISPIKE_FLOAT_ARGUMENT>(k); }

/// Computes the complete integral of the third kind in `float`.
/// @param k  The modulus, with |k| <= 1.
/// @param nu  The characteristic, at most 1.
/// @return Pi(k, nu), within 4 eps.
TRISPIKE_FLOAT_FUNCTION comp_ellint_3f(float k, float nu) {
  return comp_ellint_3<TRISPIKE_FLOAT_ARGUMENT>(k, nu);
}

/// Computes the complete integral of the first kind from the complementary modulus.
/// @param kc  The complementary modulus sqrt(1 - k^2), with |kc| <= 1.
/// @return K, within 2 eps.
template <class T>
KOKKOS_INLINE_FUNCTION auto comp_ellint_1_kc(T kc) {
  using namespace detail::elliptic;
  return first_kind(from_complement<Promoted<T>>(kc));
}

/// Computes the complete integral of the second kind from the complementary modulus.
/// @param kc  The complementary modulus sqrt(1 - k^2), with |kc| <= 1.
/// @return E, within 2 eps.
template <class T>
KOKKOS_INLINE_FUNCTION auto comp_ellint_2_kc(T kc) {
  using namespace detail::elliptic;
  return second_kind(from_complement<Promoted<T>>(kc));
}

/// Computes the complete integrals of the first and second kind from the complementary modulus.
/// @param kc  The complementary modulus sqrt(1 - k^2), with |kc| <= 1.
/// @return An EllipticKE, each member within 2 eps.
template <class T>
KOKKOS_INLINE_FUNCTION auto comp_ellint_12_kc(T kc) {
  using namespace detail::elliptic;
  const auto at = from_complement<Promoted<T>>(kc);
  return EllipticKE<Promoted<T>>{first_kind(at), second_kind(at)};
}

/// Computes the complete integral of the third kind from the complementary modulus.
/// @param kc  The complementary modulus sqrt(1 - k^2), with |kc| <= 1.
/// @param nu  The characteristic, at most 1.
/// @return Pi, within 4 eps.
template <class T, class Nu>
KOKKOS_INLINE_FUNCTION auto comp_ellint_3_kc(T kc, Nu nu) {
  using namespace detail::elliptic;
  return third_kind_of_complement<Promoted<T, Nu>>(kc, nu);
}

/// Computes Bulirsch's general complete integral.
/// @param kc, p, a, b  Any finite numbers. In double, intermediate values can overflow or underflow if one is
///   beyond 1e-75 or 1e75.
/// @return The integral of `(a cos^2 + b sin^2) / ((cos^2 + p sin^2) sqrt(cos^2 + kc^2 sin^2))` over [0,
///   pi/2]. For p < 0 it is the Cauchy principal value.
template <class Kc, class P, class A, class B>
KOKKOS_INLINE_FUNCTION auto cel(Kc kc, P p, A a, B b) {
  using namespace detail::elliptic;
  return general_integral<Promoted<Kc, P, A, B>>(kc, p, a, b);
}

/// Computes the complete integral of the first kind from the parameter.
/// @param m  The parameter k^2, at most 1. It may be negative.
/// @return K, within 4 eps.
template <class Parameter>
KOKKOS_INLINE_FUNCTION auto comp_ellint_1_m(Parameter m) {
  using Real = detail::elliptic::Promoted<Parameter>;
  return static_cast<Real>(detail::elliptic::first_kind_of_parameter(m));
}

/// Computes the complete integral of the second kind from the parameter.
/// @param m  The parameter k^2, at most 1. It may be negative.
/// @return E, within 4 eps.
template <class Parameter>
KOKKOS_INLINE_FUNCTION auto comp_ellint_2_m(Parameter m) {
  using Real = detail::elliptic::Promoted<Parameter>;
  return static_cast<Real>(detail::elliptic::second_kind_of_parameter(m));
}

/// Computes the complete integrals of the first and second kind from the parameter.
/// @param m  The parameter k^2, at most 1. It may be negative.
/// @return An EllipticKE, each member within 4 eps.
template <class Parameter>
KOKKOS_INLINE_FUNCTION auto comp_ellint_12_m(Parameter m) {
  using Real = detail::elliptic::Promoted<Parameter>;
  const auto both = detail::elliptic::kinds_of_parameter(m);
  return EllipticKE<Real>{static_cast<Real>(both.first), static_cast<Real>(both.second)};
}

/// Computes the derivative of the complete integral of the first kind.
/// @param k  The modulus, with |k| <= 1.
/// @return dK/dk, within 4 eps even at small k.
template <class Modulus>
KOKKOS_INLINE_FUNCTION auto comp_ellint_1_derivative(Modulus k) {
  using Real = detail::elliptic::Promoted<Modulus>;
  return static_cast<Real>(detail::elliptic::first_kind_derivative(k));
}

/// Computes the derivative of the complete integral of the second kind.
/// @param k  The modulus, with |k| <= 1.
/// @return dE/dk, within 4 eps even at small k.
template <class Modulus>
KOKKOS_INLINE_FUNCTION auto comp_ellint_2_derivative(Modulus k) {
  using Real = detail::elliptic::Promoted<Modulus>;
  return static_cast<Real>(detail::elliptic::second_kind_derivative(k));
}

/// Enqueues `comp_ellint_1` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param k  The input: a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Modulus, class Result>
void comp_ellint_1(const ExecSpace& exec, const Modulus& k, const Result& result) {
  using namespace detail::elliptic;
  elementwise<FirstKind<Given::Modulus>>(exec, std::make_tuple(named("k", k)), named("result", result));
}

/// Enqueues `comp_ellint_2` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param k  The input: a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Modulus, class Result>
void comp_ellint_2(const ExecSpace& exec, const Modulus& k, const Result& result) {
  using namespace detail::elliptic;
  elementwise<SecondKind<Given::Modulus>>(exec, std::make_tuple(named("k", k)), named("result", result));
}

/// Enqueues `comp_ellint_12` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param k  The input: a number, or a View with the rank and extents of the results.
/// @param K, E  Distinct Views of any one rank. Each may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Modulus, class ResultK, class ResultE>
void comp_ellint_12(const ExecSpace& exec, const Modulus& k, const ResultK& K, const ResultE& E) {
  using namespace detail::elliptic;
  elementwise<FirstAndSecondKind<Given::Modulus>>(exec, std::make_tuple(named("k", k)), named("K", K),
                                                  named("E", E));
}

/// Enqueues `comp_ellint_3` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param k, nu  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Modulus, class Nu, class Result>
void comp_ellint_3(const ExecSpace& exec, const Modulus& k, const Nu& nu, const Result& result) {
  using namespace detail::elliptic;
  elementwise<ThirdKind<Given::Modulus>>(exec, std::make_tuple(named("k", k), named("nu", nu)),
                                         named("result", result));
}

/// Enqueues `comp_ellint_1_kc` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param kc  The input: a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Complement, class Result>
void comp_ellint_1_kc(const ExecSpace& exec, const Complement& kc, const Result& result) {
  using namespace detail::elliptic;
  elementwise<FirstKind<Given::Complement>>(exec, std::make_tuple(named("kc", kc)), named("result", result));
}

/// Enqueues `comp_ellint_2_kc` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param kc  The input: a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Complement, class Result>
void comp_ellint_2_kc(const ExecSpace& exec, const Complement& kc, const Result& result) {
  using namespace detail::elliptic;
  elementwise<SecondKind<Given::Complement>>(exec, std::make_tuple(named("kc", kc)), named("result", result));
}

/// Enqueues `comp_ellint_12_kc` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param kc  The input: a number, or a View with the rank and extents of the results.
/// @param K, E  Distinct Views of any one rank. Each may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Complement, class ResultK, class ResultE>
void comp_ellint_12_kc(const ExecSpace& exec, const Complement& kc, const ResultK& K, const ResultE& E) {
  using namespace detail::elliptic;
  elementwise<FirstAndSecondKind<Given::Complement>>(exec, std::make_tuple(named("kc", kc)), named("K", K),
                                                     named("E", E));
}

/// Enqueues `comp_ellint_3_kc` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param kc, nu  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Complement, class Nu, class Result>
void comp_ellint_3_kc(const ExecSpace& exec, const Complement& kc, const Nu& nu, const Result& result) {
  using namespace detail::elliptic;
  elementwise<ThirdKind<Given::Complement>>(exec, std::make_tuple(named("kc", kc), named("nu", nu)),
                                            named("result", result));
}

/// Enqueues `cel` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param kc, p, a, b  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Complement, class P, class A, class B, class Result>
void cel(const ExecSpace& exec, const Complement& kc, const P& p, const A& a, const B& b,
         const Result& result) {
  using namespace detail::elliptic;
  elementwise<GeneralIntegral>(exec,
                               std::make_tuple(named("kc", kc), named("p", p), named("a", a), named("b", b)),
                               named("result", result));
}

/// Enqueues `comp_ellint_1_m` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param m  The input: a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Parameter, class Result>
void comp_ellint_1_m(const ExecSpace& exec, const Parameter& m, const Result& result) {
  using namespace detail::elliptic;
  elementwise<FirstKindOfParameter>(exec, std::make_tuple(named("m", m)), named("result", result));
}

/// Enqueues `comp_ellint_2_m` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param m  The input: a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Parameter, class Result>
void comp_ellint_2_m(const ExecSpace& exec, const Parameter& m, const Result& result) {
  using namespace detail::elliptic;
  elementwise<SecondKindOfParameter>(exec, std::make_tuple(named("m", m)), named("result", result));
}

/// Enqueues `comp_ellint_12_m` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param m  The input: a number, or a View with the rank and extents of the results.
/// @param K, E  Distinct Views of any one rank. Each may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Parameter, class ResultK, class ResultE>
void comp_ellint_12_m(const ExecSpace& exec, const Parameter& m, const ResultK& K, const ResultE& E) {
  using namespace detail::elliptic;
  elementwise<BothKindsOfParameter>(exec, std::make_tuple(named("m", m)), named("K", K), named("E", E));
}

/// Enqueues `comp_ellint_1_derivative` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param k  The input: a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Modulus, class Result>
void comp_ellint_1_derivative(const ExecSpace& exec, const Modulus& k, const Result& result) {
  using namespace detail::elliptic;
  elementwise<FirstKindDerivative>(exec, std::make_tuple(named("k", k)), named("result", result));
}

/// Enqueues `comp_ellint_2_derivative` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param k  The input: a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class Modulus, class Result>
void comp_ellint_2_derivative(const ExecSpace& exec, const Modulus& k, const Result& result) {
  using namespace detail::elliptic;
  elementwise<SecondKindDerivative>(exec, std::make_tuple(named("k", k)), named("result", result));
}

/// @}

}  // namespace trispike
