// Carlson's symmetric elliptic integrals, on host and device.
//
// A call is evaluated in float if every argument is float, otherwise in double. The scalar forms run on the
// host and in kernels, and never throw. Outside the domain the result is NaN.
#pragma once

#include <trispike/detail/elliptic/carlson_functions.hpp>
#include <trispike/detail/elliptic/elementwise.hpp>

namespace trispike {

/// RF(x, y, z), half the integral of 1 / sqrt((t + x) (t + y) (t + z)) over t > 0, within 8 eps.
/// @param x, y, z  Not negative. If two are 0, the result is infinite.
template <class X, class Y, class Z>
KOKKOS_INLINE_FUNCTION auto ellint_rf(X x, Y y, Z z) {
  using Real = detail::elliptic::Promoted<X, Y, Z>;
  return static_cast<Real>(detail::elliptic::carlson_rf<Real>(x, y, z));
}

/// RD(x, y, z) = RJ(x, y, z, z), within 8 eps.
/// @param x, y, z  Not negative. If z is 0, or x and y both are, the result is infinite.
template <class X, class Y, class Z>
KOKKOS_INLINE_FUNCTION auto ellint_rd(X x, Y y, Z z) {
  using Real = detail::elliptic::Promoted<X, Y, Z>;
  return static_cast<Real>(detail::elliptic::carlson_rd<Real>(x, y, z));
}

/// RJ(x, y, z, p), 3/2 of the integral of 1 / ((t + p) sqrt((t + x) (t + y) (t + z))) over t > 0, within 8
/// eps for p > 0.
/// @param x, y, z  Not negative. If two are 0, the result is infinite.
/// @param p  At 0 the result is infinite. Below 0 it is Cauchy's principal value, which loses digits near its
///        zero, and is NaN if an argument other than 0 is beyond 1e-150 or 1e150 in size.
template <class X, class Y, class Z, class P>
KOKKOS_INLINE_FUNCTION auto ellint_rj(X x, Y y, Z z, P p) {
  using Real = detail::elliptic::Promoted<X, Y, Z, P>;
  return static_cast<Real>(detail::elliptic::carlson_rj<Real>(x, y, z, p));
}

/// RC(x, y) = RF(x, y, y), within 8 eps.
/// @param x  Not negative.
/// @param y  At 0 the result is infinite. Below 0 it is Cauchy's principal value.
template <class X, class Y>
KOKKOS_INLINE_FUNCTION auto ellint_rc(X x, Y y) {
  using Real = detail::elliptic::Promoted<X, Y>;
  return static_cast<Real>(detail::elliptic::carlson_rc(x, y));
}

/// ellint_rf at each element, in one kernel on `exec`, which is not fenced.
/// @param x, y, z  Views with the rank and extents of the result, or numbers.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ, or if contiguous Views overlap in that way.
template <class ExecSpace, class X, class Y, class Z, class Result>
void ellint_rf(const ExecSpace& exec, const X& x, const Y& y, const Z& z, const Result& result) {
  using namespace detail::elliptic;
  elementwise<CarlsonRF>(exec, std::make_tuple(named("x", x), named("y", y), named("z", z)),
                         named("result", result));
}

/// ellint_rd at each element, in one kernel on `exec`, which is not fenced.
/// @param x, y, z  Views with the rank and extents of the result, or numbers.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ, or if contiguous Views overlap in that way.
template <class ExecSpace, class X, class Y, class Z, class Result>
void ellint_rd(const ExecSpace& exec, const X& x, const Y& y, const Z& z, const Result& result) {
  using namespace detail::elliptic;
  elementwise<CarlsonRD>(exec, std::make_tuple(named("x", x), named("y", y), named("z", z)),
                         named("result", result));
}

/// ellint_rj at each element, in one kernel on `exec`, which is not fenced.
/// @param x, y, z, p  Views with the rank and extents of the result, or numbers.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ, or if contiguous Views overlap in that way.
template <class ExecSpace, class X, class Y, class Z, class P, class Result>
void ellint_rj(const ExecSpace& exec, const X& x, const Y& y, const Z& z, const P& p, const Result& result) {
  using namespace detail::elliptic;
  elementwise<CarlsonRJ>(exec, std::make_tuple(named("x", x), named("y", y), named("z", z), named("p", p)),
                         named("result", result));
}

/// ellint_rc at each element, in one kernel on `exec`, which is not fenced.
/// @param x, y  Views with the rank and extents of the result, or numbers.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ, or if contiguous Views overlap in that way.
template <class ExecSpace, class X, class Y, class Result>
void ellint_rc(const ExecSpace& exec, const X& x, const Y& y, const Result& result) {
  using namespace detail::elliptic;
  elementwise<CarlsonRC>(exec, std::make_tuple(named("x", x), named("y", y)), named("result", result));
}

}  // namespace trispike
