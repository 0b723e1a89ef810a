// What the loops, segments and arcs of a coil have in common.
//
// An element is a struct template over Real. Its static make<quantity>() takes the caller's vectors and then
// the caller's numbers, and its add_to<quantity>(point, sum) adds its H or A at a point to a sum.
#pragma once

#include <trispike/detail/elliptic/elementary.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

enum class CoilQuantity { Field, Potential };

template <class Real>
using Vector3 = Kokkos::Array<Real, 3>;

template <class Real, class From>
KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> converted(const Vector3<From>& x) {
  return {static_cast<Real>(x[0]), static_cast<Real>(x[1]), static_cast<Real>(x[2])};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> scaled(const Vector3<Real>& x, Real factor) {
  return {x[0] * factor, x[1] * factor, x[2] * factor};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> difference(const Vector3<Real>& x, const Vector3<Real>& y) {
  return {x[0] - y[0], x[1] - y[1], x[2] - y[2]};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real dot(const Vector3<Real>& x, const Vector3<Real>& y) {
  return x[0] * y[0] + x[1] * y[1] + x[2] * y[2];
}

/// a b - c d, which is 0 if the products are equal. A compiler that fused only one of them would leave the
/// other's rounding error, so where it could, that error is found and taken off (Kahan).
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real difference_of_products(Real a, Real b, Real c, Real d) {
  TRISPIKE_KEEP_ORDER
  if constexpr (has_fused_multiply_add) {
    const Real product = c * d;
    return std::fma(a, b, -product) - std::fma(c, d, -product);
  } else {
    return a * b - c * d;
  }
}

/// x times y, which is exactly 0 for parallel vectors.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> cross(const Vector3<Real>& x, const Vector3<Real>& y) {
  return {difference_of_products(x[1], y[2], x[2], y[1]), difference_of_products(x[2], y[0], x[0], y[2]),
          difference_of_products(x[0], y[1], x[1], y[0])};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real largest_component(const Vector3<Real>& x) {
  return larger(larger(Kokkos::abs(x[0]), Kokkos::abs(x[1])), Kokkos::abs(x[2]));
}

/// The power of two that takes the largest component near 1.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real unit_scale(const Vector3<Real>& x) {
  return unit_scale(largest_component(x));
}

/// Beyond this squared distance, in units of about an element's size, the powers of the distance that its
/// field needs could overflow or lose digits.
template <class Real>
inline constexpr Real distant_square = std::is_same_v<Real, float> ? 0x1p40 : 0x1p200;

/// H or A of one element at one point. `parts` are the arguments of its make().
template <class Element, CoilQuantity quantity, class Real, class... Parts>
KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> evaluate_element(const Vector3<Real>& point,
                                                           const Parts&... parts) {
  Vector3<Real> sum{};
  Element::template make<quantity>(parts...).template add_to<quantity>(point, sum);
  return sum;
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
