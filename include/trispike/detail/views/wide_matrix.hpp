// The type of a banded or block-tridiagonal matrix, and its operands.
#pragma once

#include <trispike/detail/arguments/wide_operands.hpp>
#include <trispike/detail/views/matrix_types.hpp>

namespace trispike::detail {

/// The parts of WideOperands as they were given. Those that a matrix lacks are None.
template <class P0, class P1, class P2, class P3, class P4>
struct WideParts {
  P0 p0;
  P1 p1;
  P2 p2;
  P3 p3;
  P4 p4;

  template <template <class> class Test>
  static constexpr bool all =
      Test<P0>::value&& Test<P1>::value&& Test<P2>::value&& Test<P3>::value&& Test<P4>::value;
  static constexpr bool has_functors =
      Computed<P0> || Computed<P1> || Computed<P2> || Computed<P3> || Computed<P4>;

  /// Calls function(index, part) for each part.
  TRISPIKE_ON_EITHER_SIDE
  template <class Function>
  TRISPIKE_INLINE void for_each(const Function& function) const {
    function(0, p0), function(1, p1), function(2, p2), function(3, p3), function(4, p4);
  }
};

template <WideKind Kind, class Parts, unsigned Traits = 0, class AnyBounds = NoBounds, class Shift = None,
          class Public = Options>
struct Wide {
  static constexpr WideKind kind = Kind;
  static constexpr unsigned traits = Traits;

  Parts parts;
  Index below, above;
  AnyBounds bounds;
  Shift shift;
  Pin pin;
};

template <class Matrix>
concept WideMatrix = requires(const Matrix& A) {
  A.parts.p2;
  Matrix::kind;
};

template <WideKind kind, class P0, class P1, class P2, class P3, class P4>
KOKKOS_FUNCTION auto make_wide(Index below, Index above, const P0& p0, const P1& p1, const P2& p2,
                               const P3& p3, const P4& p4) {
  return Wide<kind, WideParts<P0, P1, P2, P3, P4>>{{p0, p1, p2, p3, p4}, below, above, {}, {}, {}};
}

template <unsigned Traits, WideKind kind, class Parts, unsigned Old, class OldBounds, class OldShift,
          class AnyBounds, class Shift>
KOKKOS_FUNCTION auto remake(const Wide<kind, Parts, Old, OldBounds, OldShift>& A, const AnyBounds& bounds,
                            const Shift& shift) {
  return Wide<kind, Parts, Traits, AnyBounds, Shift>{A.parts, A.below, A.above, bounds, shift, A.pin};
}

template <class Scalar, class Given>
TRISPIKE_INLINE WideArray wide_array_of([[maybe_unused]] const Given& given) {
  WideArray array;
  array.kind = kind_of<Scalar, Given>;
  if constexpr (Kokkos::is_view_v<Given>) {
    array.data = given.data();
    array.element_bytes = sizeof(typename Given::value_type);
    array.rank = static_cast<int>(Given::rank);
    for (int axis = 0; axis < array.rank; ++axis) {
      array.extent[axis] = static_cast<Index>(given.extent(axis));
      array.stride[axis] = static_cast<Index>(given.stride(axis));
    }
  } else if constexpr (is_number<Given>) {
    const Kokkos::complex<double> constant(static_cast<Scalar>(given));
    array.real = constant.real();
    array.imaginary = constant.imag();
  }
  return array;
}

template <class Scalar, WideMatrix Matrix>
TRISPIKE_INLINE WideOperands wide_operands_of(const Matrix& A) {
  WideOperands operands{Matrix::kind,
                        A.below,
                        A.above,
                        {},
                        wide_array_of<Scalar>(A.shift),
                        {wide_array_of<Scalar>(A.bounds.begins), wide_array_of<Scalar>(A.bounds.ends)},
                        Matrix::traits,
                        A.pin};
  A.parts.for_each([&](int index, const auto& part) { operands.parts[index] = wide_array_of<Scalar>(part); });
  return operands;
}

}  // namespace trispike::detail
