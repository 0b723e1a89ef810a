// Whether strided arrays share an element: whether a sum of bounded multiples of their strides can equal
// the distance between them.
#include <trispike/detail/launch/operands.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace trispike::detail {
namespace {

Index floor_div(Index n, Index divisor) { return n / divisor - (n % divisor < 0 ? 1 : 0); }

/// The sums of stride * k over some terms, each with its own range of k.
class Sums {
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

  /// Tries, for the largest stride, only the k that leave the others a sum within their range and on
  /// their lattice. Subviews of one allocation have nested strides, so there are at most a few.
  bool include(Index target, int first = 0) const {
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
  std::array<Term, 2 * max_rank + 1> terms_{};
  int count_ = 0;
};

bool is_empty(const Operand& array) { return std::count(array.extent.begin(), array.extent.end(), 0) > 0; }

/// From its first byte to just past its last
Index span_bytes(const Operand& array) {
  Index last = 0;
  for (int axis = 0; axis < max_rank; ++axis) last += array.stride[axis] * (array.extent[axis] - 1);
  return (last + 1) * array.element_bytes;
}

}  // namespace

bool share_memory(const Operand& one, const Operand& other) {
  if (is_empty(one) || is_empty(other)) return false;
  const auto bytes = static_cast<Index>(reinterpret_cast<std::uintptr_t>(other.data) -
                                        reinterpret_cast<std::uintptr_t>(one.data));
  if (bytes >= span_bytes(one) || -bytes >= span_bytes(other)) return false;
  const Index unit = std::gcd(std::gcd(Index{one.element_bytes}, Index{other.element_bytes}), bytes);
  const Index one_size = one.element_bytes / unit, other_size = other.element_bytes / unit;
  Sums sums;
  sums.add(1, 1 - other_size, one_size - 1);
  for (int axis = 0; axis < max_rank; ++axis) {
    sums.add(one.stride[axis] * one_size, 0, one.extent[axis] - 1);
    sums.add(other.stride[axis] * other_size, 1 - other.extent[axis], 0);
  }
  return sums.include(bytes / unit);
}

bool overlaps_itself(const Operand& array) {
  if (is_empty(array)) return false;
  // Two indices first differ on some axis, and we may name them so that the difference is positive.
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.extent[axis] == 1) continue;
    Sums sums;
    sums.add(array.stride[axis], 1, array.extent[axis] - 1);
    for (int later = axis + 1; later < array.rank; ++later) {
      sums.add(array.stride[later], 1 - array.extent[later], array.extent[later] - 1);
    }
    if (sums.include(0)) return true;
  }
  return false;
}

}  // namespace trispike::detail
