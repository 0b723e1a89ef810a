// Whether strided arrays share an element: whether a sum of bounded multiples of their strides can equal
// the distance between them.
#pragma once

#include <trispike/detail/core/problem.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <tuple>

namespace trispike::detail {

inline Index floor_div(Index n, Index divisor) { return n / divisor - (n % divisor < 0 ? 1 : 0); }

/// The sums of stride * k over some terms, each with its own range of k.
template <std::size_t MaxTerms>
class StrideSums {
 public:
  void add(Index stride, Index low, Index high) {
    if (stride == 0 || (low == 0 && high == 0)) return;
    Term* const end = terms_.data() + count_;
    Term* const place =
        std::find_if(terms_.data(), end, [&](const Term& term) { return term.stride <= stride; });
    if (place != end && place->stride == stride) {
      place->low += low;
      place->high += high;
    } else {
      std::move_backward(place, end, end + 1);
      *place = {stride, low, high};
      ++count_;
    }
  }

  /// Whether `target` is a sum of the terms from `first` on. For the largest stride it tries only those k
  /// that leave a remainder within the range of the other terms, and it stops if their gcd rules the target
  /// out. Subviews of one allocation have nested strides, so at most a few k are tried.
  /// If GCC inlines the recursion, it warns of indices that cannot occur.
  [[gnu::noinline]] bool include(Index target, int first = 0) const {
    if (first == count_) return target == 0;
    const Term& term = terms_[first];
    Index low = 0, high = 0, lattice = 0;
    for (int other = first + 1; other < count_; ++other) {
      low += terms_[other].stride * terms_[other].low;
      high += terms_[other].stride * terms_[other].high;
      lattice = std::gcd(lattice, terms_[other].stride);
    }
    if (target % std::gcd(lattice, term.stride) != 0) return false;
    const Index last = std::min(term.high, floor_div(target - low, term.stride));
    for (Index k = std::max(term.low, -floor_div(high - target, term.stride)); k <= last; ++k) {
      if (include(target - k * term.stride, first + 1)) return true;
    }
    return false;
  }

 private:
  struct Term {
    Index stride, low, high;
  };
  std::array<Term, MaxTerms> terms_{};
  int count_ = 0;
};

/// The number of axes of an Array. The functions below need an Array to have `data`, `element_bytes`, and a
/// std::array each of extents and of strides, which count elements.
template <class Array>
inline constexpr std::size_t axes_of = std::tuple_size_v<decltype(Array::extent)>;

template <class Array>
bool is_empty(const Array& array) {
  return std::count(array.extent.begin(), array.extent.end(), 0) > 0;
}

/// The distance from an array's first byte to just past its last.
template <class Array>
Index span_bytes(const Array& array) {
  Index last = 0;
  for (std::size_t axis = 0; axis < axes_of<Array>; ++axis)
    last += array.stride[axis] * (array.extent[axis] - 1);
  return (last + 1) * array.element_bytes;
}

/// Whether two arrays have an element, or part of one, in common.
template <class Array>
bool share_memory(const Array& one, const Array& other) {
  const auto bytes = static_cast<Index>(reinterpret_cast<std::uintptr_t>(other.data) -
                                        reinterpret_cast<std::uintptr_t>(one.data));
  if (bytes >= span_bytes(one) || -bytes >= span_bytes(other) || is_empty(one) || is_empty(other))
    return false;
  const Index unit = std::gcd(std::gcd(Index{one.element_bytes}, Index{other.element_bytes}), bytes);
  const Index one_size = one.element_bytes / unit, other_size = other.element_bytes / unit;
  StrideSums<2 * axes_of<Array> + 1> sums;
  sums.add(1, 1 - other_size, one_size - 1);
  for (std::size_t axis = 0; axis < axes_of<Array>; ++axis) {
    sums.add(one.stride[axis] * one_size, 0, one.extent[axis] - 1);
    sums.add(other.stride[axis] * other_size, 1 - other.extent[axis], 0);
  }
  return sums.include(bytes / unit);
}

/// Whether each stride steps over all that the smaller ones reach, as in any subview of a dense array.
template <class Array>
bool has_nested_strides(const Array& array) {
  for (std::size_t axis = 0; axis < axes_of<Array>; ++axis) {
    if (array.extent[axis] == 1) continue;
    Index reach = 0;
    for (std::size_t other = 0; other < axes_of<Array>; ++other) {
      if (other != axis && array.stride[other] <= array.stride[axis])
        reach += array.stride[other] * (array.extent[other] - 1);
    }
    if (array.stride[axis] <= reach) return false;
  }
  return true;
}

/// Whether two indices of an array name the same element.
template <class Array>
bool overlaps_itself(const Array& array) {
  if (is_empty(array) || has_nested_strides(array)) return false;
  // Two indices first differ on some axis, and we may name them so that the difference is positive.
  for (std::size_t axis = 0; axis < axes_of<Array>; ++axis) {
    if (array.extent[axis] == 1) continue;
    StrideSums<axes_of<Array>> sums;
    sums.add(array.stride[axis], 1, array.extent[axis] - 1);
    for (std::size_t later = axis + 1; later < axes_of<Array>; ++later) {
      sums.add(array.stride[later], 1 - array.extent[later], array.extent[later] - 1);
    }
    if (sums.include(0)) return true;
  }
  return false;
}

}  // namespace trispike::detail
