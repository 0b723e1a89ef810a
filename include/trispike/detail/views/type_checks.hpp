// The checks on Views that the compiler can make. Each failure gives one message.
#pragma once

#include <trispike/detail/core/config.hpp>
#include <trispike/detail/views/erased.hpp>

#define TRISPIKE_NOT_BUILT_MESSAGE \
  "trispike: this library was built without x's scalar type; add it to the CMake option TriSpike_SCALARS"

namespace trispike::detail {

template <class T>
inline constexpr bool is_scalar = std::is_same_v<T, float> || std::is_same_v<T, double> || is_complex<T>;

/// Whether the library has the kernels for this scalar. In-kernel calls are compiled by the user,
/// and need none.
template <class T>
inline constexpr bool is_built = false;
template <>
inline constexpr bool is_built<float> = TRISPIKE_HAS_FLOAT;
template <>
inline constexpr bool is_built<double> = TRISPIKE_HAS_DOUBLE;
template <>
inline constexpr bool is_built<Kokkos::complex<float>> = TRISPIKE_HAS_COMPLEX_FLOAT;
template <>
inline constexpr bool is_built<Kokkos::complex<double>> = TRISPIKE_HAS_COMPLEX_DOUBLE;

// This avoids std::conditional_t, since nvcc repeats that spelling, wrongly, where a user's template later
// names the same plan.
template <class T>
struct ScalarOrDouble {
  using Type = double;
};
template <class T>
requires is_scalar<T>
struct ScalarOrDouble<T> {
  using Type = T;
};

/// The scalar of a plan that is made for this x. If x does not suit, the plan's constructor says so.
template <class X>
using PlannedScalar = typename ScalarOrDouble<ScalarOf<X>>::Type;

template <class X>
struct WithoutConst {
  using Type = X;
};
template <class X>
requires Kokkos::is_view_v<X>
struct WithoutConst<X> {
  using Type = typename X::non_const_type;
};

/// A View's type with entries that are not const.
template <class X>
using Writable = typename WithoutConst<X>::Type;

template <class Exec, class Given>
constexpr bool can_access_one() {
  if constexpr (Kokkos::is_view_v<Given>) {
    return Kokkos::SpaceAccessibility<Exec, typename Given::memory_space>::accessible;
  } else {
    return true;
  }
}

template <class Exec, class... Parts>
inline constexpr bool can_access = (can_access_one<Exec, Parts>() && ...);

template <class Given>
constexpr int rank_of() {
  if constexpr (Kokkos::is_view_v<Given>) {
    return Given::rank;
  } else {
    return 1;
  }
}

template <class Diagonal, class X>
inline constexpr bool rank_suits = rank_of<Diagonal>() == 1 || rank_of<Diagonal>() == rank_of<X>();

/// A View holds the scalar or its real part. Numbers and a functor's results are converted.
template <class Given, class Scalar>
constexpr bool type_suits() {
  using Own = ScalarOf<Given>;
  if constexpr (!Kokkos::is_view_v<Given>) {
    return std::is_same_v<Own, None> || std::is_arithmetic_v<Own> || (is_complex<Own> && is_complex<Scalar>);
  } else if constexpr (is_complex<Scalar>) {
    return std::is_same_v<Own, Scalar> || std::is_same_v<Own, typename Scalar::value_type>;
  } else {
    return std::is_same_v<Own, Scalar>;
  }
}

template <class Matrix, class Scalar>
inline constexpr bool matrix_suits =
    type_suits<typename Matrix::Lower, Scalar>() && type_suits<typename Matrix::Diagonal, Scalar>() &&
    type_suits<typename Matrix::Upper, Scalar>() && type_suits<decltype(Matrix::shift), Scalar>();

template <class Exec, class Matrix>
inline constexpr bool can_access_matrix =
    can_access<Exec, typename Matrix::Lower, typename Matrix::Diagonal, typename Matrix::Upper,
               decltype(Matrix::bounds.begins), decltype(Matrix::bounds.ends), decltype(Matrix::shift)>;

template <class Exec, class Scalar, int line_rank>
struct PartChecks {
  template <class Part>
  using SuitsScalar = std::bool_constant<type_suits<Part, Scalar>()>;
  template <class Part>
  using IsAccessible = std::bool_constant<can_access_one<Exec, Part>()>;
  /// A part has `extra` axes besides those of x's lines, or besides that of the rows alone.
  template <int extra>
  struct WithAxes {
    template <class Part>
    using SuitsRank = std::bool_constant<!Kokkos::is_view_v<Part> || rank_of<Part>() == extra + 1 ||
                                         rank_of<Part>() == extra + line_rank>;
  };
};

template <WideMatrix Matrix, class Scalar>
inline constexpr bool matrix_suits<Matrix, Scalar> =
    decltype(Matrix::parts)::template all<PartChecks<void, Scalar, 0>::template SuitsScalar>&&
    type_suits<decltype(Matrix::shift), Scalar>();

template <class Exec, WideMatrix Matrix>
inline constexpr bool can_access_matrix<Exec, Matrix> =
    decltype(Matrix::parts)::template all<PartChecks<Exec, void, 0>::template IsAccessible>&& can_access<
        Exec, decltype(Matrix::bounds.begins), decltype(Matrix::bounds.ends), decltype(Matrix::shift)>;

/// The axes of x that are those of its rows and systems. With blocks, its last is that of the components.
template <class Matrix, class X>
constexpr int line_rank() {
  if constexpr (WideMatrix<Matrix>) return rank_of<X>() - (Matrix::kind == WideKind::blocks ? 1 : 0);
  return rank_of<X>();
}

template <class Matrix, class X>
constexpr bool ranks_suit() {
  if constexpr (WideMatrix<Matrix>) {
    constexpr int extra = Matrix::kind == WideKind::blocks ? 2 : Matrix::kind == WideKind::bands ? 1 : 0;
    using Checks = typename PartChecks<void, void, line_rank<Matrix, X>()>::template WithAxes<extra>;
    return line_rank<Matrix, X>() > 0 && decltype(Matrix::parts)::template all<Checks::template SuitsRank>;
  } else {
    return rank_suits<typename Matrix::Lower, X> && rank_suits<typename Matrix::Diagonal, X> &&
           rank_suits<typename Matrix::Upper, X>;
  }
}

/// Whether A x = f can be solved for these types. If not, a static_assert has said why, and the caller
/// should compile nothing more.
template <class Scalar, class Matrix, class F, class X>
constexpr bool solvable_types() {
  if constexpr (!requires { typename Matrix::Diagonal; } && !WideMatrix<Matrix>) {
    static_assert(!sizeof(Matrix), "trispike: A must come from trispike::tridiagonal or another matrix form");
  } else if constexpr ((Matrix::traits & Trait::Refused) != 0) {
    // A static_assert has already refused this matrix.
  } else if constexpr (!Kokkos::is_view_v<F> || !Kokkos::is_view_v<X>) {
    static_assert(!sizeof(X), "trispike: f and x must be Kokkos::Views" TRISPIKE_OTHER_ARRAYS);
  } else if constexpr (!is_scalar<ScalarOf<X>>) {
    static_assert(!sizeof(X), "trispike: x must hold float, double or Kokkos::complex of either");
  } else if constexpr (std::is_const_v<typename X::value_type>) {
    static_assert(!sizeof(X), "trispike: x must not be const");
  } else if constexpr (!std::is_void_v<Scalar> && !std::is_same_v<Scalar, ScalarOf<X>>) {
    static_assert(!sizeof(X), "trispike: x must hold the plan's scalar type");
  } else if constexpr (!std::is_same_v<ScalarOf<F>, ScalarOf<X>> || !matrix_suits<Matrix, ScalarOf<X>>) {
    static_assert(!sizeof(X),
                  "trispike: A, f and x must hold the same scalar type, or A that of x's real part");
  } else if constexpr (X::rank < 1 || X::rank > 4 || rank_of<F>() != rank_of<X>()) {
    static_assert(!sizeof(X), "trispike: f and x must have the same rank, from 1 to 4");
  } else if constexpr (!ranks_suit<Matrix, X>()) {
    static_assert(!sizeof(X),
                  "trispike: each diagonal must have rank 1 or the rank of x; bands need rank 2, and blocks "
                  "rank 3, or one more than x");
  } else if constexpr (constexpr int rank = rank_of<decltype(Matrix::shift)>(),
                       lines = line_rank<Matrix, X>();
                       rank != 1 && rank != lines && rank + 1 != lines) {
    static_assert(!sizeof(X), "trispike: a shift must have rank 1, the rank of x, or one less");
  } else {
    return true;
  }
  return false;
}

template <class Matrix, class F, class X>
inline constexpr bool is_solvable = solvable_types<void, Matrix, F, X>();

template <class Matrix>
constexpr bool has_engine() {
  static_assert(has_wide || !WideMatrix<Matrix>,
                "trispike: this library was built without bands and blocks; turn the CMake option "
                "TriSpike_ENABLE_WIDE on");
  return has_wide || !WideMatrix<Matrix>;
}

/// Whether an object can be made for this matrix, with the extents of x in place of x.
template <class Exec, class Scalar, class Matrix>
constexpr bool plannable_on() {
  constexpr bool suits = matrix_suits<Matrix, Scalar> && can_access_matrix<Exec, Matrix>;
  static_assert(suits, "trispike: A must suit the scalar type and the execution space");
  static_assert(is_scalar<Scalar> && is_built<Scalar>, TRISPIKE_NOT_BUILT_MESSAGE);
  return suits && is_built<Scalar> && has_engine<Matrix>();
}

/// Whether is_solvable holds, and the execution space suits the call.
template <class Exec, class Scalar, class Matrix, class F, class X>
constexpr bool solvable_on() {
  if constexpr (!Kokkos::is_execution_space_v<Exec>) {
    static_assert(!sizeof(Exec), "trispike: the first argument must be a Kokkos execution space");
  } else if constexpr (is_erased<X>) {
    return has_engine<Matrix>();
  } else if constexpr (is_product<F>) {
    if constexpr (solvable_on<Exec, Scalar, Matrix, decltype(F::u), X>())
      return solvable_on<Exec, Scalar, decltype(F::B), decltype(F::u), X>();
  } else if constexpr (solvable_types<Scalar, Matrix, F, X>()) {
    constexpr bool accessible = can_access<Exec, F, X> && can_access_matrix<Exec, Matrix>;
    static_assert(accessible, "trispike: the execution space cannot access the memory of A, f or x");
    static_assert(is_built<ScalarOf<X>>, TRISPIKE_NOT_BUILT_MESSAGE);
    return accessible && is_built<ScalarOf<X>> && has_engine<Matrix>();
  }
  return false;
}

}  // namespace trispike::detail
