/// @file
/// Carlson's symmetric elliptic integrals, on the host and in kernels.
#pragma once

#include <trispike/detail/elliptic/carlson_functions.hpp>
#include <trispike/detail/elliptic/elementwise.hpp>

namespace trispike {

/// @defgroup carlson Carlson's symmetric integrals
/// @ingroup elliptic
/// These are the integrals RF, RD, RJ and RC. The rules for @ref scalar_calls "calls on numbers" and
/// @ref elementwise "calls on Views" apply.
/// @{

/// Computes Carlson's integral of the first kind.
/// @param x, y, z  Numbers that are not negative. If two of them are 0, the result is infinite.
/// @return RF(x, y, z), half the integral of `1 / sqrt((t + x) (t + y) (t + z))` over t > 0, within 8 eps.
template <class X, class Y, class Z>
KOKKOS_INLINE_FUNCTION auto ellint_rf(X x, Y y, Z z) {
  using Real = detail::elliptic::Promoted<X, Y, Z>;
  return static_cast<Real>(detail::elliptic::carlson_rf<Real>(x, y, z));
}

/// Computes Carlson's integral of the second kind.
/// @param x, y, z  Numbers that are not negative. If z is 0, or x and y both are, the result is infinite.
/// @return RD(x, y, z), which is RJ(x, y, z, z), within 8 eps.
template <class X, class Y, class Z>
KOKKOS_INLINE_FUNCTION auto ellint_rd(X x, Y y, Z z) {
  using Real = detail::elliptic::Promoted<X, Y, Z>;
  return static_cast<Real>(detail::elliptic::carlson_rd<Real>(x, y, z));
}

/// Computes Carlson's integral of the third kind.
/// @param x, y, z  Numbers that are not negative. If two of them are 0, the result is infinite.
/// @param p  Any number. At 0 the result is infinite. Below 0 it is the Cauchy principal value, which loses
///   digits near its zero, and is NaN if an argument other than 0 is beyond 1e-150 or 1e150 in size.
/// @return RJ(x, y, z, p), 3/2 of the integral of `1 / ((t + p) sqrt((t + x) (t + y) (t + z)))` over t > 0.
///   For p > 0 it is within 8 eps.
template <class X, class Y, class Z, class P>
KOKKOS_INLINE_FUNCTION auto ellint_rj(X x, Y y, Z z, P p) {
  using Real = detail::elliptic::Promoted<X, Y, Z, P>;
  return static_cast<Real>(detail::elliptic::carlson_rj<Real>(x, y, z, p));
}

/// Computes Carlson's degenerate integral.
/// @param x  A number that is not negative.
/// @param y  Any number. At 0 the result is infinite, and below 0 it is the Cauchy principal value.
/// @return RC(x, y), which is RF(x, y, y), within 8 eps.
template <class X, class Y>
KOKKOS_INLINE_FUNCTION auto ellint_rc(X x, Y y) {
  using Real = detail::elliptic::Promoted<X, Y>;
  return static_cast<Real>(detail::elliptic::carlson_rc(x, y));
}

/// Enqueues `ellint_rf` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param x, y, z  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class X, class Y, class Z, class Result>
void ellint_rf(const ExecSpace& exec, const X& x, const Y& y, const Z& z, const Result& result) {
  using namespace detail::elliptic;
  elementwise<CarlsonRF>(exec, std::make_tuple(named("x", x), named("y", y), named("z", z)),
                         named("result", result));
}

/// Enqueues `ellint_rd` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param x, y, z  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class X, class Y, class Z, class Result>
void ellint_rd(const ExecSpace& exec, const X& x, const Y& y, const Z& z, const Result& result) {
  using namespace detail::elliptic;
  elementwise<CarlsonRD>(exec, std::make_tuple(named("x", x), named("y", y), named("z", z)),
                         named("result", result));
}

/// Enqueues `ellint_rj` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param x, y, z, p  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class X, class Y, class Z, class P, class Result>
void ellint_rj(const ExecSpace& exec, const X& x, const Y& y, const Z& z, const P& p, const Result& result) {
  using namespace detail::elliptic;
  elementwise<CarlsonRJ>(exec, std::make_tuple(named("x", x), named("y", y), named("z", z), named("p", p)),
                         named("result", result));
}

/// Enqueues `ellint_rc` at each element of some Views.
/// @param exec  The execution space instance that does the work.
/// @param x, y  The inputs. Each is a number, or a View with the rank and extents of the result.
/// @param result  A View of any rank. It may be an input, but must not otherwise overlap one.
/// @throws std::invalid_argument if extents differ or the Views @ref elementwise "overlap" in another way.
template <class ExecSpace, class X, class Y, class Result>
void ellint_rc(const ExecSpace& exec, const X& x, const Y& y, const Result& result) {
  using namespace detail::elliptic;
  elementwise<CarlsonRC>(exec, std::make_tuple(named("x", x), named("y", y)), named("result", result));
}

/// @}

}  // namespace trispike
