// One straight segment of a coil, and its field at a point.
//
// Let l lead from the start to the end, u and v from those two to the point, and S = |u| + |v|. With
// D = |u| |v| + u.v, which is (S^2 - l.l) / 2,
//
//   H = I S (l x u) / (4 pi |u| |v| D),   A = I l log(1 + |l| (S + |l|) / D) / (4 pi |l|).
//
// D cancels only beside the wire, where u.v < 0, and there it is |l x u|^2 / (|u| |v| - u.v). So the wire's
// extension and distant points are no special cases.
#pragma once

#include <trispike/detail/elliptic/coil_element.hpp>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// A segment as the kernel keeps it. Its lengths are multiplied by `scale`, which rounds nothing.
template <class Real>
struct alignas(2 * sizeof(Real)) CoilSegment {
  Vector3<Real> start;
  Real scale;  ///< A power of two near 1 / |l|
  Vector3<Real> end;
  Real strength;       ///< The constant factor of H or A; NaN if the segment is not valid
  Vector3<Real> line;  ///< l
  Real length;

  template <CoilQuantity quantity>
  KOKKOS_INLINE_FUNCTION static CoilSegment make(const Vector3<Real>& from, const Vector3<Real>& to,
                                                 Real current) {
    const Vector3<Real> step = difference(to, from);
    const bool empty = largest_component(step) == 0;
    const Real factor = empty ? 1 : unit_scale(step);
    const Vector3<Real> l = scaled(step, factor);
    const Real size = square_root(dot(l, l));
    const Real constant = current * (std::numbers::inv_pi_v<Real> / 4) *
                          (quantity == CoilQuantity::Field ? factor : divide(Real(1), empty ? 1 : size));
    const bool valid = is_finite(size) && is_finite(current);
    return {scaled(from, factor), factor, scaled(to, factor), valid ? constant : not_a_number<Real>, l, size};
  }

  template <CoilQuantity quantity>
  KOKKOS_FORCEINLINE_FUNCTION void add_to(const Vector3<Real>& point, Vector3<Real>& sum) const {
    const Vector3<Real> position = scaled(point, scale);
    Vector3<Real> u = difference(position, start), v = difference(position, end);
    Real u_squared = dot(u, u), shrink = 1;
    if (unlikely_branch(u_squared > distant_square<Real>)) {
      // u and v are measured in units of about the distance instead. l is not, lest it underflow.
      shrink = unit_scale(u);
      u = scaled(u, shrink);
      v = scaled(v, shrink);
      u_squared = dot(u, u);
    }
    const Real v_squared = dot(v, v), inner = dot(u, v);
    // l x u = l x v, and the shorter vector has the smaller rounding error.
    const bool nearer_start = u_squared < v_squared;
    const Vector3<Real> normal = cross(
        line,
        Vector3<Real>{nearer_start ? u[0] : v[0], nearer_start ? u[1] : v[1], nearer_start ? u[2] : v[2]});
    const Real u_length = square_root(u_squared), v_length = square_root(v_squared);
    const Real S = u_length + v_length, product = u_length * v_length;

    // 1 / D as a fraction. Its denominator is 0 on the wire.
    const Real wide = product + Kokkos::abs(inner);
    const Real numerator = inner < 0 ? wide : 1;
    Real denominator = inner < 0 ? dot(normal, normal) : wide;
    if constexpr (quantity == CoilQuantity::Field) denominator *= product;
    if (!(denominator >= smallest_normal<Real>)) denominator = not_a_number<Real>;

    if constexpr (quantity == CoilQuantity::Field) {
      const Real factor = divide(S * numerator, denominator) * (strength * shrink * shrink);
      for (int i = 0; i < 3; ++i) sum[i] += factor * normal[i];
    } else {
      const Real size = length * shrink;
      const Real factor = strength * std::log1p(divide(size * (S + size) * numerator, denominator));
      for (int i = 0; i < 3; ++i) sum[i] += factor * line[i];
    }
  }
};

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
