// Complete elliptic integrals on host and device. Needs Kokkos and nothing else of TriSpike.
//
// The conventions are those of C++17: the argument is the modulus k, not m = k^2. The forms named *_kc
// take the complementary modulus kc = sqrt(1 - k^2), which resolves the neighbourhood of k = 1.
// A call is evaluated in float if every argument is float, otherwise in double. Outside the domain
// (NaN, |k| > 1, |kc| > 1, nu > 1) the result is NaN, and where an integral diverges it is infinite.
#pragma once

#include <trispike/current_loop.hpp>
#include <trispike/detail/elliptic/elementwise.hpp>
#include <trispike/detail/elliptic/functions.hpp>

namespace trispike {

/// The integrals of the first and second kind at one modulus.
template <class Real>
struct EllipticKE {
  Real K;
  Real E;
};

/// K(k), the integral of 1 / sqrt(1 - k^2 sin^2) over [0, pi/2], within 2 eps.
template <class T>
KOKKOS_INLINE_FUNCTION auto comp_ellint_1(T k) {
  using namespace detail::elliptic;
  return first_kind(from_modulus<Promoted<T>>(k));
}

/// E(k), the integral of sqrt(1 - k^2 sin^2) over [0, pi/2], within 2 eps.
template <class T>
KOKKOS_INLINE_FUNCTION auto comp_ellint_2(T k) {
  using namespace detail::elliptic;
  return second_kind(from_modulus<Promoted<T>>(k));
}

/// K(k) and E(k), which share a logarithm.
template <class T>
KOKKOS_INLINE_FUNCTION auto comp_ellint_12(T k) {
  using namespace detail::elliptic;
  const auto at = from_modulus<Promoted<T>>(k);
  return EllipticKE<Promoted<T>>{first_kind(at), second_kind(at)};
}

/// Pi(k, nu), the integral of 1 / ((1 - nu sin^2) sqrt(1 - k^2 sin^2)) over [0, pi/2], within 4 eps.
template <class T, class Nu>
KOKKOS_INLINE_FUNCTION auto comp_ellint_3(T k, Nu nu) {
  using namespace detail::elliptic;
  return third_kind_of_modulus<Promoted<T, Nu>>(k, nu);
}

/// comp_ellint_1 in float.
TRISPIKE_FLOAT_FUNCTION comp_ellint_1f(float k) { return comp_ellint_1<TRISPIKE_FLOAT>(k); }
/// comp_ellint_2 in float.
TRISPIKE_FLOAT_FUNCTION comp_ellint_2f(float k) { return comp_ellint_2<TRISPIKE_FLOAT>(k); }
/// comp_ellint_3 in float.
TRISPIKE_FLOAT_FUNCTION comp_ellint_3f(float k, float nu) { return comp_ellint_3<TRISPIKE_FLOAT>(k, nu); }

template <class T>
KOKKOS_INLINE_FUNCTION auto comp_ellint_1_kc(T kc) {
  using namespace detail::elliptic;
  return first_kind(from_complement<Promoted<T>>(kc));
}

template <class T>
KOKKOS_INLINE_FUNCTION auto comp_ellint_2_kc(T kc) {
  using namespace detail::elliptic;
  return second_kind(from_complement<Promoted<T>>(kc));
}

template <class T>
KOKKOS_INLINE_FUNCTION auto comp_ellint_12_kc(T kc) {
  using namespace detail::elliptic;
  const auto at = from_complement<Promoted<T>>(kc);
  return EllipticKE<Promoted<T>>{first_kind(at), second_kind(at)};
}

template <class T, class Nu>
KOKKOS_INLINE_FUNCTION auto comp_ellint_3_kc(T kc, Nu nu) {
  using namespace detail::elliptic;
  return third_kind_of_complement<Promoted<T, Nu>>(kc, nu);
}

/// Bulirsch's integral of (a cos^2 + b sin^2) / ((cos^2 + p sin^2) sqrt(cos^2 + kc^2 sin^2)) over
/// [0, pi/2]; for p < 0, its Cauchy principal value. kc may exceed 1. An infinite argument gives NaN.
/// In double, intermediate values can overflow or underflow if an argument is beyond 1e-75 or 1e75.
template <class Kc, class P, class A, class B>
KOKKOS_INLINE_FUNCTION auto cel(Kc kc, P p, A a, B b) {
  using namespace detail::elliptic;
  return general_integral<Promoted<Kc, P, A, B>>(kc, p, a, b);
}

// The same functions over Views, element by element. Each enqueues one kernel on `exec` and does not
// fence. The Views have equal extents, any rank and any layouts; any input may be a number instead.
// The types of the results take part in the choice of precision. A result may be one of the inputs but
// must not otherwise share an element with another argument. Extents that differ throw
// std::invalid_argument, as does such an overlap between contiguous Views.

template <class ExecSpace, class Modulus, class Result>
void comp_ellint_1(const ExecSpace& exec, const Modulus& k, const Result& result) {
  using namespace detail::elliptic;
  elementwise<FirstKind<Given::Modulus>>(exec, std::make_tuple(named("k", k)), named("result", result));
}

template <class ExecSpace, class Modulus, class Result>
void comp_ellint_2(const ExecSpace& exec, const Modulus& k, const Result& result) {
  using namespace detail::elliptic;
  elementwise<SecondKind<Given::Modulus>>(exec, std::make_tuple(named("k", k)), named("result", result));
}

template <class ExecSpace, class Modulus, class ResultK, class ResultE>
void comp_ellint_12(const ExecSpace& exec, const Modulus& k, const ResultK& K, const ResultE& E) {
  using namespace detail::elliptic;
  elementwise<FirstAndSecondKind<Given::Modulus>>(exec, std::make_tuple(named("k", k)), named("K", K),
                                                  named("E", E));
}

template <class ExecSpace, class Modulus, class Nu, class Result>
void comp_ellint_3(const ExecSpace& exec, const Modulus& k, const Nu& nu, const Result& result) {
  using namespace detail::elliptic;
  elementwise<ThirdKind<Given::Modulus>>(exec, std::make_tuple(named("k", k), named("nu", nu)),
                                         named("result", result));
}

template <class ExecSpace, class Complement, class Result>
void comp_ellint_1_kc(const ExecSpace& exec, const Complement& kc, const Result& result) {
  using namespace detail::elliptic;
  elementwise<FirstKind<Given::Complement>>(exec, std::make_tuple(named("kc", kc)), named("result", result));
}

template <class ExecSpace, class Complement, class Result>
void comp_ellint_2_kc(const ExecSpace& exec, const Complement& kc, const Result& result) {
  using namespace detail::elliptic;
  elementwise<SecondKind<Given::Complement>>(exec, std::make_tuple(named("kc", kc)), named("result", result));
}

template <class ExecSpace, class Complement, class ResultK, class ResultE>
void comp_ellint_12_kc(const ExecSpace& exec, const Complement& kc, const ResultK& K, const ResultE& E) {
  using namespace detail::elliptic;
  elementwise<FirstAndSecondKind<Given::Complement>>(exec, std::make_tuple(named("kc", kc)), named("K", K),
                                                     named("E", E));
}

template <class ExecSpace, class Complement, class Nu, class Result>
void comp_ellint_3_kc(const ExecSpace& exec, const Complement& kc, const Nu& nu, const Result& result) {
  using namespace detail::elliptic;
  elementwise<ThirdKind<Given::Complement>>(exec, std::make_tuple(named("kc", kc), named("nu", nu)),
                                            named("result", result));
}

template <class ExecSpace, class Complement, class P, class A, class B, class Result>
void cel(const ExecSpace& exec, const Complement& kc, const P& p, const A& a, const B& b,
         const Result& result) {
  using namespace detail::elliptic;
  elementwise<GeneralIntegral>(exec,
                               std::make_tuple(named("kc", kc), named("p", p), named("a", a), named("b", b)),
                               named("result", result));
}

}  // namespace trispike
