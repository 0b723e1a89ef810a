// What a matrix's type says about it.
#pragma once

#include <trispike/detail/core/matrix_kinds.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#define TRISPIKE_OTHER_ARRAYS "; make an unmanaged View of a DynRankView, OffsetView or mdspan"

namespace trispike::detail {

template <class T>
inline constexpr bool is_complex =
    std::is_same_v<T, Kokkos::complex<float>> || std::is_same_v<T, Kokkos::complex<double>>;

template <class T>
inline constexpr bool is_number = std::is_arithmetic_v<T> || is_complex<T>;

/// A View, DynRankView, OffsetView, mdspan or the like. Each can be called with two indices, but
/// is no functor.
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

/// The data type of a View of this rank.
template <class T, int rank>
struct WithRank {
  using Type = typename WithRank<T, rank - 1>::Type*;
};
template <class T>
struct WithRank<T, 0> {
  using Type = T;
};

/// How a diagonal that was given as this type is read.
template <class Scalar, class Given>
inline constexpr SourceKind kind_of = std::is_same_v<Given, None>               ? SourceKind::absent
                                      : is_number<Given>                        ? SourceKind::constant
                                      : Computed<Given>                         ? SourceKind::computed
                                      : std::is_same_v<ScalarOf<Given>, Scalar> ? SourceKind::stored
                                                                                : SourceKind::real;

}  // namespace trispike::detail
