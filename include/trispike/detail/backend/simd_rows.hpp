// Moves a partition of each of a pack's lines between memory and the pack's lanes.
#pragma once

#include <trispike/detail/backend/simd_pack.hpp>
#include <trispike/detail/core/entries.hpp>

#include <algorithm>
#include <utility>

namespace trispike::detail {

/// Exchanges the odd blocks of `Block` lanes in a with the even ones in b.
template <int Block, class R, std::size_t... PartitionId>
TRISPIKE_HOST_INLINE void swap_blocks(Pack<R>& a, Pack<R>& b, std::index_sequence<PartitionId...> /*lanes*/) {
  constexpr int width = pack_width<R>;
#ifdef __clang__
  const Pack<R> even = __builtin_shufflevector(
      a.lanes, b.lanes, (PartitionId & Block ? width + PartitionId - Block : PartitionId)...);
  b = __builtin_shufflevector(a.lanes, b.lanes,
                              (PartitionId & Block ? width + PartitionId : PartitionId + Block)...);
#else
  using Bits = typename Pack<R>::Bits;
  const Bits evens{
      static_cast<BitsOf<R>>(PartitionId & Block ? width + PartitionId - Block : PartitionId)...};
  const Pack<R> even = __builtin_shuffle(a.lanes, b.lanes, evens);
  b = __builtin_shuffle(a.lanes, b.lanes, evens + Block);
#endif
  a = even;
}

template <int Block = 1, class R>
TRISPIKE_HOST_INLINE void transpose(Pack<R>* square) {
  if constexpr (Block < pack_width<R>) {
    TRISPIKE_UNROLL
    for (int i = 0; i < pack_width<R>; ++i) {
      if ((i & Block) == 0)
        swap_blocks<Block>(square[i], square[i | Block], std::make_index_sequence<pack_width<R>>{});
    }
    transpose<2 * Block>(square);
  }
}

template <class R>
TRISPIKE_HOST_INLINE Pack<R> load_pack(const R* memory) {
  return typename Pack<R>::Vector(*reinterpret_cast<const typename VectorOf<R>::InMemory*>(memory));
}

/// The lanes in [from, to) of a vector in memory; the rest is not touched.
template <class R>
TRISPIKE_HOST_INLINE Pack<R> load_pack(const R* memory, int from, int to) {
  from = std::clamp(from, 0, pack_width<R>);
  to = std::clamp(to, from, pack_width<R>);
#ifdef __AVX512F__
  using Vector = typename Pack<R>::Vector;
  if constexpr (sizeof(R) == 8) {
    return Vector(_mm512_maskz_loadu_pd((1U << to) - (1U << from), memory));
  } else {
    return Vector(_mm512_maskz_loadu_ps((1U << to) - (1U << from), memory));
  }
#else
  if (to - from == pack_width<R>) return load_pack(memory);
  Pack<R> pack(0);
  for (int lane = from; lane < to; ++lane) pack.lanes[lane] = memory[lane];
  return pack;
#endif
}

template <class R>
TRISPIKE_HOST_INLINE void store_pack(R* memory, Pack<R> pack, int count) {
  if (count >= pack_width<R>) {
    *reinterpret_cast<typename VectorOf<R>::InMemory*>(memory) = pack.lanes;
  } else {
    for (int lane = 0; lane < count; ++lane) memory[lane] = pack.lanes[lane];
  }
}

/// One array's rows in each lane of a pack: where they start, and which of them may be touched.
template <class T>
struct LaneRows {
  using Scalar = std::remove_const_t<T>;
  using R = RealOf<Scalar>;
  using V = PackOf<Scalar>;
  using Word = std::conditional_t<std::is_const_v<T>, const R, R>;
  static constexpr int width = pack_width<R>;
  static constexpr int parts = sizeof(Scalar) / sizeof(R);

  T* origin[width];
  int from[width], to[width];
  Index stride;
  int common_from, common_to;  ///< The rows that every lane has
  bool adjacent;               ///< Whether the lanes are neighbours in memory, with the same rows
  bool packed;                 ///< Whether the lanes' rows follow one another in memory

  void summarise(int tile_rows) {
    const Index spread = origin[width - 1] - origin[0];
    packed = stride == 1 && spread > 0 && spread <= (width - 1) * tile_rows;
    common_from = *std::max_element(from, from + width);
    common_to = *std::min_element(to, to + width);
    adjacent = true;
    for (int lane = 0; lane < width; ++lane) {
      adjacent = adjacent && origin[lane] == origin[0] + lane && from[lane] == from[0] && to[lane] == to[0];
    }
  }

  /// Rows that may not be touched read as zero.
  template <int M>
  TRISPIKE_HOST_INLINE void read(int row, V (&out)[M]) const {
    const bool whole = row >= common_from && row + M <= common_to;
    if (whole && stride == 1) {
      read_squares<M>(out, [&](int lane, int word) { return load_pack(words_of_lane(lane, row) + word); });
    } else if (whole && parts == 1 && adjacent) {
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k) out[k] = read_across(row + k);
    } else {
      // A copy, so that `out` has no address and can stay in registers.
      V some[M];
      read_with_care(row, some);
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k) out[k] = some[k];
    }
  }

  template <int M>
  TRISPIKE_HOST_INLINE void write(int row, PackMask<R> wanted, const V (&in)[M]) const {
    const bool whole = row + M <= common_to && all(wanted);
    if (whole && stride == 1) {
      write_squares<M>(in, [&](int lane, int word, Pack<R> pack) {
        store_pack(words_of_lane(lane, row) + word, pack, width);
      });
    } else if (whole && parts == 1 && adjacent) {
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k)
        store_pack(words_of_lane(0, row + k), *reinterpret_cast<const Pack<R>*>(&in[k]), width);
    } else {
      V some[M];
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k) some[k] = in[k];
      write_with_care(row, wanted, some);
    }
  }

  /// Asks for a partition's rows `ahead` elements further on. A pack reads more short streams at once
  /// than a CPU's own prefetcher follows.
  template <int M>
  TRISPIKE_HOST_INLINE void prefetch(int row, Index ahead) const {
    if (stride == 1) {
      for (int lane = 0; lane < width; ++lane) {
        for (int k = 0; k < M; k += line)
          __builtin_prefetch(origin[lane] + (row + k + ahead), for_write, into_level_2);
      }
    } else if (adjacent) {
      for (int k = 0; k < M; ++k) {
        for (int lane = 0; lane < width; lane += line) {
          __builtin_prefetch(origin[0] + ((row + k) * stride + lane + ahead), for_write, into_level_2);
        }
      }
    }
  }

  /// As many rows of packed lanes, but in the order of memory, which that serves fastest.
  template <int M>
  TRISPIKE_HOST_INLINE void prefetch_block(int row, Index ahead) const {
    const T* first = origin[0] + (row * width + ahead);
    TRISPIKE_UNROLL
    for (int k = 0; k < M * width; k += line) __builtin_prefetch(first + k, for_write, into_level_2);
  }

 private:
  static constexpr int for_write = std::is_const_v<T> ? 0 : 1, into_level_2 = 2, line = 64 / sizeof(T);

  TRISPIKE_HOST_INLINE Word* words_of_lane(int lane, int row) const {
    return reinterpret_cast<Word*>(origin[lane] + row * stride);
  }

  template <int M>
  [[gnu::noinline]] void read_with_care(int row, V (&out)[M]) const {
    if (stride == 1) {
      read_squares<M>(out, [&](int lane, int word) {
        return load_pack(words_of_lane(lane, row) + word, (from[lane] - row) * parts - word,
                         (to[lane] - row) * parts - word);
      });
    } else if (adjacent) {
      for (int k = 0; k < M; ++k)
        out[k] = row + k >= from[0] && row + k < to[0] ? read_across(row + k) : constant<V>(0);
    } else {
      for (int lane = 0; lane < width; ++lane) {
        for (int k = 0; k < M; ++k) {
          const bool present = row + k >= from[lane] && row + k < to[lane];
          set_lane<R>(out[k], lane, present ? load_entry(origin[lane] + (row + k) * stride) : Scalar(0));
        }
      }
    }
  }

  template <int M>
  [[gnu::noinline]] void write_with_care(int row, PackMask<R> wanted, const V (&in)[M]) const {
    if (stride == 1) {
      write_squares<M>(in, [&](int lane, int word, Pack<R> pack) {
        if (wanted[lane]) store_pack(words_of_lane(lane, row) + word, pack, (to[lane] - row) * parts - word);
      });
    } else if (parts == 1 && adjacent && all(wanted)) {
      for (int k = 0; k < std::min(M, to[0] - row); ++k)
        std::memcpy(words_of_lane(0, row + k), &in[k], vector_bytes);
    } else {
      for (int lane = 0; lane < width; ++lane) {
        const int count = wanted[lane] ? std::min(M, to[lane] - row) : 0;
        for (int k = 0; k < count; ++k)
          store_entry(origin[lane] + (row + k) * stride, get_lane<Scalar, R>(in[k], lane));
      }
    }
  }

  template <int M, class Store>
  TRISPIKE_HOST_INLINE static void write_squares(const V (&in)[M], const Store& store) {
    const auto* words = reinterpret_cast<const Pack<R>*>(in);
    TRISPIKE_UNROLL
    for (int word = 0; word < M * parts; word += width) {
      Pack<R> square[width];
      TRISPIKE_UNROLL
      for (int i = 0; i < width; ++i) square[i] = words[word + i];
      transpose(square);
      TRISPIKE_UNROLL
      for (int lane = 0; lane < width; ++lane) store(lane, word, square[lane]);
    }
  }

  template <int M, class Load>
  TRISPIKE_HOST_INLINE static void read_squares(V (&out)[M], const Load& load) {
    static_assert(M * parts % width == 0);
    auto* words = reinterpret_cast<Pack<R>*>(out);
    TRISPIKE_UNROLL
    for (int word = 0; word < M * parts; word += width) {
      Pack<R> square[width];
      TRISPIKE_UNROLL
      for (int lane = 0; lane < width; ++lane) square[lane] = load(lane, word);
      transpose(square);
      TRISPIKE_UNROLL
      for (int i = 0; i < width; ++i) words[word + i] = square[i];
    }
  }

  TRISPIKE_HOST_INLINE V read_across(int row) const {
    if constexpr (parts == 1) {
      return load_pack(words_of_lane(0, row));
    } else {
      V value;
      for (int lane = 0; lane < width; ++lane)
        set_lane<R>(value, lane, load_entry(origin[0] + (row * stride + lane)));
      return value;
    }
  }
};

}  // namespace trispike::detail
