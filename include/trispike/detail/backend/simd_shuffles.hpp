// Rearranges the lanes of packs, and moves packs to and from memory.
#pragma once

#include <trispike/detail/backend/simd_pack.hpp>

#include <algorithm>
#include <utility>

namespace trispike::detail {

/// The pack whose lane i is i.
template <class R>
TRISPIKE_HOST_INLINE Pack<R> lane_numbers() {
  Pack<R> numbers(0);
  TRISPIKE_UNROLL
  for (int lane = 0; lane < pack_width<R>; ++lane) numbers.lanes[lane] = static_cast<R>(lane);
  return numbers;
}

/// The pack whose lane i is lane choose(i) of a and b, taken as one vector of twice the width.
template <auto choose, class R, std::size_t... Lane>
TRISPIKE_HOST_INLINE Pack<R> shuffle(Pack<R> a, Pack<R> b, std::index_sequence<Lane...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(a.lanes, b.lanes, choose(Lane, sizeof...(Lane))...);
#else
  return __builtin_shuffle(a.lanes, b.lanes, typename Pack<R>::Bits{choose(Lane, sizeof...(Lane))...});
#endif
}

template <auto choose, class R>
TRISPIKE_HOST_INLINE Pack<R> shuffle(Pack<R> a, Pack<R> b) {
  return shuffle<choose>(a, b, std::make_index_sequence<pack_width<R>>{});
}

/// The even blocks of `Block` lanes, or with `Odd` the odd ones, taken from the two packs in turn.
template <int Block, int Odd>
constexpr int alternate_blocks(int lane, int width) {
  return ((lane & Block) != 0 ? width + lane - Block : lane) + Odd * Block;
}

template <int Odd>
constexpr int every_other(int lane, int /*width*/) {
  return 2 * lane + Odd;
}

/// The lanes of the first or second half of the two packs, in turn. This undoes every_other.
template <int Half>
constexpr int alternate_lanes(int lane, int width) {
  return lane % 2 * width + (Half * width + lane) / 2;
}

/// Transposes as many packs as a pack has lanes.
template <int Block = 1, class R>
TRISPIKE_HOST_INLINE void transpose(Pack<R>* square) {
  if constexpr (Block < pack_width<R>) {
    TRISPIKE_UNROLL
    for (int i = 0; i < pack_width<R>; ++i) {
      if ((i & Block) != 0) continue;
      const Pack<R> a = square[i], b = square[i | Block];
      square[i] = shuffle<alternate_blocks<Block, 0>>(a, b);
      square[i | Block] = shuffle<alternate_blocks<Block, 1>>(a, b);
    }
    transpose<2 * Block>(square);
  }
}

/// The indices from `from` up to but not including `to`.
struct IndexRange {
  int from, to;

  TRISPIKE_HOST_INLINE bool contains(int index) const { return index >= from && index < to; }
};

/// Which lanes of a vector in memory may be touched.
template <class R>
class TRISPIKE_BY_WIDTH LaneWindow {
  static constexpr int width = pack_width<R>;
  using Vector = typename Pack<R>::Vector;
  using InMemory = typename VectorOf<R>::InMemory;

 public:
  /// The range may reach beyond the vector on either side.
  TRISPIKE_HOST_INLINE explicit LaneWindow(IndexRange range)
      : range_{std::clamp(range.from, 0, width),
               std::clamp(range.to, std::clamp(range.from, 0, width), width)} {}

  TRISPIKE_HOST_INLINE static LaneWindow whole() { return LaneWindow({0, width}); }
  TRISPIKE_HOST_INLINE bool is_whole() const { return range_.to - range_.from == width; }

  /// The other lanes are zero.
  TRISPIKE_HOST_INLINE Pack<R> load(const R* memory) const {
    if (takes_whole_vector()) return Vector(*reinterpret_cast<const InMemory*>(memory));
#if defined(__AVX512F__)
    if constexpr (sizeof(R) == 8) {
      return Vector(_mm512_maskz_loadu_pd(bits(), memory));
    } else {
      return Vector(_mm512_maskz_loadu_ps(bits(), memory));
    }
#elif defined(__AVX2__)
    const __m256i words = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    constexpr int words_a_lane = sizeof(R) / 4;
    const __m256i mask =
        _mm256_andnot_si256(_mm256_cmpgt_epi32(_mm256_set1_epi32(range_.from * words_a_lane), words),
                            _mm256_cmpgt_epi32(_mm256_set1_epi32(range_.to * words_a_lane), words));
    return (Vector)_mm256_maskload_ps(reinterpret_cast<const float*>(memory), mask);
#else
    Pack<R> pack(0);
    TRISPIKE_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      if (range_.contains(lane)) pack.lanes[lane] = memory[lane];
    }
    return pack;
#endif
  }

  TRISPIKE_HOST_INLINE void store(R* memory, Pack<R> pack) const {
    if (takes_whole_vector()) {
      *reinterpret_cast<InMemory*>(memory) = pack.lanes;
      return;
    }
#if defined(__AVX512F__)
    if constexpr (sizeof(R) == 8) {
      _mm512_mask_storeu_pd(memory, bits(), pack.lanes);
    } else {
      _mm512_mask_storeu_ps(memory, bits(), pack.lanes);
    }
#else
    // AVX2's masked store is very slow on AMD's CPUs.
    TRISPIKE_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      if (range_.contains(lane)) memory[lane] = pack.lanes[lane];
    }
#endif
  }

 private:
  /// AVX-512's masks cost less than a branch, which the lengths of ragged lines would make unpredictable.
  TRISPIKE_HOST_INLINE bool takes_whole_vector() const {
    const bool whole = is_whole();
    return (vector_bytes < 64 || __builtin_constant_p(whole)) && whole;
  }
  TRISPIKE_HOST_INLINE unsigned bits() const { return (1U << range_.to) - (1U << range_.from); }

  IndexRange range_;
};

/// Touches only the lanes that are `wanted`.
template <class R>
TRISPIKE_HOST_INLINE void store_where(PackMask<R> wanted, R* memory, Pack<R> pack) {
#if defined(__AVX512F__)
  const auto bits = (__m512i)wanted.lanes;
  if constexpr (sizeof(R) == 8) {
    _mm512_mask_storeu_pd(memory, _mm512_test_epi64_mask(bits, bits), pack.lanes);
  } else {
    _mm512_mask_storeu_ps(memory, _mm512_test_epi32_mask(bits, bits), pack.lanes);
  }
#else
  R unused;
  TRISPIKE_UNROLL
  for (int lane = 0; lane < pack_width<R>; ++lane)
    *(wanted[lane] ? memory + lane : &unused) = pack.lanes[lane];
#endif
}

}  // namespace trispike::detail
