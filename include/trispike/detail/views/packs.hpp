// Views whose elements are the user's SIMD packs. In-kernel calls treat each lane as a column.
#pragma once

#include <trispike/detail/views/matrix_types.hpp>
#include <trispike/detail/views/type_checks.hpp>

namespace trispike::detail {

/// An array of scalars that is indexed with [], such as Kokkos::Experimental::simd.
template <class T>
concept UserPack = !is_number<T> && is_scalar<std::remove_cvref_t<decltype(std::declval<const T&>()[0])>>;

template <class T>
struct LaneTraits {
  using Scalar = T;
  static constexpr int lanes = 1;
};

template <UserPack T>
struct LaneTraits<T> {
  using Scalar = std::remove_cvref_t<decltype(std::declval<const T&>()[0])>;

  /// A pack may be padded to its alignment, so its own count is trusted before its size.
  static constexpr int lanes = [] {
    if constexpr (requires { std::integral_constant<int, T::size()>{}; }) {
      return static_cast<int>(T::size());
    } else if constexpr (requires { std::integral_constant<int, T::n>{}; }) {
      return static_cast<int>(T::n);
    } else {
      return static_cast<int>(sizeof(T) / sizeof(Scalar));
    }
  }();
};

/// The scalar type and the number of lanes of a View's elements, or of a number.
template <class Given>
using LaneOf = typename LaneTraits<ScalarOf<Given>>::Scalar;
template <class Given>
inline constexpr int lanes_of = LaneTraits<ScalarOf<Given>>::lanes;

template <class Given>
struct Unpack {
  using Type = Given;
};

template <class View>
requires Kokkos::is_view_v<View> && UserPack<ScalarOf<View>>
struct Unpack<View> {
  using Lane =
      std::conditional_t<std::is_const_v<typename View::value_type>, const LaneOf<View>, LaneOf<View>>;
  using Type =
      Kokkos::View<typename WithRank<Lane, View::rank>::Type, Kokkos::LayoutStride, Kokkos::AnonymousSpace>;
};

/// A type that stands for a View of packs in the checks that are written for Views of scalars.
template <class Given>
using Unpacked = typename Unpack<Given>::Type;

template <class DL, class D, class DU, unsigned Traits, class AnyBounds, class Shift>
struct Unpack<Tridiagonal<DL, D, DU, Traits, AnyBounds, Shift>> {
  using Type = Tridiagonal<Unpacked<DL>, Unpacked<D>, Unpacked<DU>, Traits, AnyBounds, Unpacked<Shift>>;
};

}  // namespace trispike::detail
