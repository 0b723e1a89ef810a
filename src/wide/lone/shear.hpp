// Turns the packs that a group of rows has in each diagonal into those that it has in each column, and back.
// Lane l of column c is lane l of diagonal c - l, so no number leaves its lane.
#pragma once

#include <trispike/detail/backend/simd_shuffles.hpp>

namespace trispike::detail::wide::lone {

/// Delays each lane of a sequence of packs: lane l by l places, or with `IsReversed` by width - 1 - l. Zeros
/// come first. Each bit of l has a stage that delays by that bit's value.
template <class R, bool IsReversed, int Bit = 1>
class Shear {
  using V = Pack<R>;

 public:
  TRISPIKE_HOST_INLINE V operator()(const V& next) {
    const V delayed = IsReversed ? shuffle<by_bit>(earlier_[0], next) : shuffle<by_bit>(next, earlier_[0]);
    TRISPIKE_UNROLL
    for (int i = 1; i < Bit; ++i) earlier_[i - 1] = earlier_[i];
    earlier_[Bit - 1] = next;
    return later_stages_(delayed);
  }

 private:
  static constexpr int by_bit(int lane, int width) { return (lane & Bit) != 0 ? width + lane : lane; }

  V earlier_[Bit] = {};
  Shear<R, IsReversed, 2 * Bit> later_stages_;
};

template <class R, bool IsReversed, int Bit>
requires(Bit == pack_width<R>) class Shear<R, IsReversed, Bit> {
 public:
  TRISPIKE_HOST_INLINE Pack<R> operator()(const Pack<R>& next) const { return next; }
};

/// Turns the packs of `count` diagonals into those of count + width - 1 columns.
template <class R>
TRISPIKE_HOST_INLINE void shear_to_columns(Pack<R>* packs, int count) {
  Shear<R, false> shear;
  for (Pack<R>* const end = packs + count; packs != end; ++packs) *packs = shear(*packs);
  TRISPIKE_UNROLL
  for (int c = 0; c < pack_width<R> - 1; ++c) packs[c] = shear(Pack<R>(0));
}

}  // namespace trispike::detail::wide::lone
