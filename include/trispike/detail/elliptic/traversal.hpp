// The ways to walk Views of any rank and layout, element by element.
#pragma once

#include <trispike/detail/elliptic/arguments.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace trispike::detail::elliptic {

template <std::size_t Rank>
using Indices = Kokkos::Array<std::int64_t, Rank>;

/// A View with its axes in the order of traversal, fastest first.
template <class T, std::size_t Rank>
struct Strided {
  T* data;
  Indices<Rank> strides;

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](const Indices<Rank>& at) const {
    std::int64_t offset = 0;
    for (std::size_t axis = 0; axis < Rank; ++axis) offset += at[axis] * strides[axis];
    return data[offset];
  }
};

/// A number that stands for every element.
template <class T>
struct Uniform {
  T value;

  template <class At>
  KOKKOS_FORCEINLINE_FUNCTION T operator[](const At& /*at*/) const {
    return value;
  }
};

/// Dense Views with equal strides, walked as one row.
struct FlatTraversal {
  std::int64_t size;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t locate(std::int64_t position) const { return position; }

  template <class View>
  auto* access(const View& view) const {
    return view.data();
  }
};

/// Any Views, walked in the memory order of one of them.
template <std::size_t Rank>
struct StridedTraversal {
  std::int64_t size;
  Indices<Rank> axes{};
  Indices<Rank> extents{};

  template <class View>
  explicit StridedTraversal(const View& leader) : size(leader.size()) {
    std::iota(axes.data(), axes.data() + Rank, 0);
    std::sort(axes.data(), axes.data() + Rank, [&](auto i, auto j) {
      return std::pair(leader.stride(i), i) < std::pair(leader.stride(j), j);
    });
    for (std::size_t i = 0; i < Rank; ++i) extents[i] = leader.extent(axes[i]);
  }

  KOKKOS_FORCEINLINE_FUNCTION Indices<Rank> locate(std::int64_t position) const {
    Indices<Rank> at{};
    for (std::size_t axis = 0; axis + 1 < Rank; ++axis) {
      at[axis] = position % extents[axis];
      position /= extents[axis];
    }
    at[Rank - 1] = position;
    return at;
  }

  template <class View>
  auto access(const View& view) const {
    Strided<typename View::value_type, Rank> strided{view.data(), {}};
    for (std::size_t i = 0; i < Rank; ++i) strided.strides[i] = view.stride(axes[i]);
    return strided;
  }
};

template <class Traversal, class T>
auto access(const Traversal& traversal, const T& argument) {
  if constexpr (Kokkos::is_view_v<T>) {
    return traversal.access(argument);
  } else {
    return Uniform<T>{argument};
  }
}

template <class A, class B>
bool is_dense_like(const A& argument, const B& leader) {
  if constexpr (Kokkos::is_view_v<A>) {
    return is_dense(argument) && same_strides(argument, leader);
  } else {
    return true;
  }
}

}  // namespace trispike::detail::elliptic
