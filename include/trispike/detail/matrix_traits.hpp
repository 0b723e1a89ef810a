// What a matrix's type says about it.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

#define TRISPIKE_OTHER_ARRAYS "; make an unmanaged View of a DynRankView, OffsetView or mdspan"

namespace trispike::detail {

/// Stands for a part that a matrix does not have.
struct None {};

struct Trait {
  enum : unsigned {
    Periodic = 1U << 0,
    Symmetric = 1U << 1,  ///< dl is du, and its entry i belongs to row i + 1.
    Hermitian = 1U << 2,  ///< Besides, du is read as its conjugate.
    Diffusion = 1U << 3,  ///< Besides, the off-diagonals are negated, and d is each row's sum.
    Transposed = 1U << 4,
    Conjugated = 1U << 5,
    ShiftConjugated = 1U << 6,
    Pinned = 1U << 7,
    Refused =
        1U << 30,  ///< It stands in for a matrix that did not compile, so that no second message follows.
    Adjoint = Transposed | Conjugated | ShiftConjugated
  };
};

/// The unknown that is held at zero. A negative system stands for all.
struct Pin {
  std::int64_t row = 0, system = -1;

  KOKKOS_FUNCTION bool is_within(std::int64_t rows, std::int64_t systems) const {
    return row >= 0 && row < rows && system >= -1 && system < systems;
  }
};

template <class T>
inline constexpr bool is_complex =
    std::is_same_v<T, Kokkos::complex<float>> || std::is_same_v<T, Kokkos::complex<double>>;

template <class T>
inline constexpr bool is_number = std::is_arithmetic_v<T> || is_complex<T>;

/// A View, DynRankView, OffsetView, mdspan or the like. Each can be called with two indices, but is no
/// functor.
template <class T>
concept ArrayLike = requires(const T& array) {
  array.extent(0);
  array.data();
}
|| requires(const T& array) {
  array.extent(0);
  array.data_handle();
};

template <class T>
concept Computed =
    !Kokkos::is_view_v<T> && !ArrayLike<T> && std::is_invocable_v<const T&, std::int64_t, std::int64_t>;

template <class T>
concept DiagonalSource = Kokkos::is_view_v<T> || is_number<T> || Computed<T>;

/// The type of a diagonal's entries, be it a number, a View or a functor.
template <class T>
struct Entry {
  using Type = T;
};
template <class T>
requires Kokkos::is_view_v<T>
struct Entry<T> {
  using Type = typename T::non_const_value_type;
};
template <Computed T>
struct Entry<T> {
  using Type = std::remove_cvref_t<std::invoke_result_t<const T&, std::int64_t, std::int64_t>>;
};

template <class T>
using ScalarOf = typename Entry<T>::Type;

}  // namespace trispike::detail
