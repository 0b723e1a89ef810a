// Moves a block of rows between an array and packs, whose lanes are equally spaced lines of that array.
#pragma once

#include <trispike/detail/backend/simd_shuffles.hpp>
#include <trispike/detail/core/entries.hpp>

namespace trispike::detail {

/// The rows of a block that may be touched: the same in each of the first `live` lanes. The other lanes are
/// never written, and read as anything.
struct SameRows {
  IndexRange rows;
  int live;

  TRISPIKE_HOST_INLINE IndexRange operator[](int lane) const { return lane < live ? rows : IndexRange{0, 0}; }
  TRISPIKE_HOST_INLINE static Index begin_of(int /*lane*/) { return 0; }
};

/// The rows of a block that may be touched, with a separate range for each lane.
template <int Width>
struct RowsByLane {
  static constexpr Index no_begins[Width] = {};

  IndexRange rows[Width];
  const Index* begins = no_begins;  ///< How many rows further on each lane's block lies in the array

  TRISPIKE_HOST_INLINE IndexRange operator[](int lane) const { return rows[lane]; }
  TRISPIKE_HOST_INLINE Index begin_of(int lane) const { return begins[lane]; }
};

/// The distance from the block that is being moved to one that will be moved soon.
struct Lookahead {
  int lanes = 0, rows = 0;
};

/// Entry (lane, row) is at origin + lane * lane_stride + row * row_stride.
template <class T>
struct LaneRows {
  using Scalar = std::remove_const_t<T>;
  using R = RealOf<Scalar>;
  using V = PackOf<Scalar>;
  static constexpr int width = pack_width<R>;

  T* origin;
  Index lane_stride, row_stride;

  TRISPIKE_HOST_INLINE T* at(Index lane, Index row) const {
    return origin + (lane * lane_stride + row * row_stride);
  }
  /// The same array, counted from this lane and row.
  TRISPIKE_HOST_INLINE LaneRows from(Index lane, Index row) const {
    return {at(lane, row), lane_stride, row_stride};
  }

  /// Sets the first `count` rows of `out`, which has room for whole squares of packs. Rows that may not be
  /// touched are zero. Each load also prefetches its counterpart in the block `next`, since a pack reads more
  /// short streams at once than a CPU's own prefetcher follows.
  template <class Allowed>
  TRISPIKE_HOST_INLINE void read(const Allowed& allowed, int count, V* out, Lookahead next) const {
    if constexpr (std::is_same_v<Allowed, SameRows>) {
      if (lane_stride == 0 || lane_stride == 1)
        return read_across(origin, lane_stride, row_stride, allowed.rows.from, allowed.rows.to, allowed.live,
                           count, out, bytes_to(next));
    }
    if (row_stride != 1) return gather(allowed, count, out);
    for_each_square(allowed, count, [&](int word, auto window_of) TRISPIKE_INLINE_LAMBDA {
      read_square(words(origin) + word, lane_stride * parts, window_of,
                  reinterpret_cast<Pack<R>*>(out) + word, bytes_to(next));
    });
  }

  /// Like read(), for `Count` rows that may all be touched in every lane, which is most blocks. It makes no
  /// call, and so leaves a sweep its registers. Returns false, and reads nothing, if the layout needs one.
  template <int Count>
  TRISPIKE_HOST_INLINE bool reads_whole([[maybe_unused]] V* out, [[maybe_unused]] Lookahead next) const {
    if constexpr (parts == 1) {
      const Index ahead = bytes_to(next);
      if (lane_stride == 1) {
        TRISPIKE_UNROLL
        for (int k = 0; k < Count; ++k) out[k] = Window::whole().load(prefetched(at(0, k), ahead));
      } else if (lane_stride == 0) {
        TRISPIKE_UNROLL
        for (int k = 0; k < Count; ++k) out[k] = V(load_entry(at(0, k)));
      } else if (row_stride == 1) {
        TRISPIKE_UNROLL
        for (int k = 0; k < Count; k += width)
          load_square(origin + k, lane_stride, WholeWindows{}, out + k, ahead);
      }
      return lane_stride == 0 || lane_stride == 1 || row_stride == 1;
    } else {
      return false;
    }
  }

  template <class Allowed>
  TRISPIKE_HOST_INLINE void write(const Allowed& allowed, int count, const V* in, Lookahead next) const {
    if constexpr (std::is_same_v<Allowed, SameRows>) {
      if (lane_stride == 1)
        return write_across(origin, row_stride, allowed.rows.from, allowed.rows.to, allowed.live, in,
                            bytes_to(next));
    }
    if (row_stride != 1) return scatter(allowed, in);
    for_each_square(allowed, count, [&](int word, auto window_of) TRISPIKE_INLINE_LAMBDA {
      write_square(words(origin) + word, lane_stride * parts, window_of,
                   reinterpret_cast<const Pack<R>*>(in) + word, bytes_to(next));
    });
  }

  /// Like read(), for the rows from `From` up to `To` of real lines that stay in registers.
  template <int From, int To, int Count>
  TRISPIKE_HOST_INLINE void read_few(int live, V (&out)[Count], Lookahead next) const {
    const Index ahead = bytes_to(next);
    if (live == width && lane_stride == 1) {
      TRISPIKE_UNROLL
      for (int k = 0; k < Count; ++k)
        out[k] = k >= From && k < To ? Window::whole().load(prefetched(at(0, k), ahead)) : V(0);
    } else if (live == width && row_stride == 1) {
      TRISPIKE_UNROLL
      for (int first = 0; first < Count; first += width) {
        V square[width];
        load_square(at(0, first), lane_stride, SameWindows{{}, window({From, To}, first)}, square, ahead);
        TRISPIKE_UNROLL
        for (int k = 0; k < width; ++k) {
          if (first + k < Count) out[first + k] = square[k];
        }
      }
    } else {
      V rows[(Count - 1) / width * width + width];
      read_apart({{From, To}, live}, Count, rows, next);
      TRISPIKE_UNROLL
      for (int k = 0; k < Count; ++k) out[k] = rows[k];
    }
  }

  /// Stores such lines in all lanes, if their layout lets it use whole vectors. Returns whether it did.
  template <int Count>
  TRISPIKE_HOST_INLINE bool writes_few(const V (&in)[Count], Lookahead next) const {
    const Index ahead = bytes_to(next);
    if (lane_stride == 1) {
      TRISPIKE_UNROLL
      for (int k = 0; k < Count; ++k) Window::whole().store(prefetched(at(0, k), ahead), in[k]);
      return true;
    }
    if (row_stride != 1) return false;
    TRISPIKE_UNROLL
    for (int first = 0; first < Count; first += width) {
      V square[width];
      TRISPIKE_UNROLL
      for (int k = 0; k < width; ++k) square[k] = in[std::min(first + k, Count - 1)];
      store_square(at(0, first), lane_stride, SameWindows{{}, window({0, Count}, first)}, square, ahead);
    }
    return true;
  }

 private:
  using Word = std::conditional_t<std::is_const_v<T>, const R, R>;
  using Window = LaneWindow<R>;
  /// The real numbers in an entry
  static constexpr int parts = size_ratio<Scalar, R>;

  TRISPIKE_HOST_INLINE Index bytes_to(Lookahead next) const {
    return (next.lanes * lane_stride + next.rows * row_stride) * Index{sizeof(T)};
  }

  /// Asks for the last word of the vector that lies `ahead` bytes on, which need not be valid memory.
  TRISPIKE_HOST_INLINE static Word* prefetched(Word* vector, Index ahead) {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(vector) + ahead + vector_bytes - 1;
    __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(performance-no-int-to-ptr)
    return vector;
  }

  TRISPIKE_HOST_INLINE static Word* words(T* entry) { return reinterpret_cast<Word*>(entry); }
  TRISPIKE_HOST_INLINE static Window window(IndexRange entries, int first_word) {
    return Window({entries.from * parts - first_word, entries.to * parts - first_word});
  }

  /// Calls step(window) with a window that the compiler knows to be whole, if it is.
  template <class Step>
  TRISPIKE_HOST_INLINE static void with_known(const Window& given, const Step& step) {
    given.is_whole() ? step(Window::whole()) : step(given);
  }

  /// The lanes of a row are neighbours in memory, or all share one entry. These two functions take no struct,
  /// since GCC would store its ints singly and load them together, which waits for all earlier stores.
  [[gnu::noinline]] static void read_across(T* first, Index lane_step, Index row_step, int from, int end,
                                            int live, int count, V* out, Index ahead) {
    const SameRows allowed{{from, end}, live};
    const int to = std::clamp(allowed.rows.to, 0, count);
    if (lane_step == 0) {
      for (int k = allowed.rows.from; k < to; ++k) out[k] = broadcast<V>(load_entry(first + k * row_step));
    } else if constexpr (parts == 1) {
      with_known(Window({0, allowed.live}), [&](const Window& lanes) TRISPIKE_INLINE_LAMBDA {
        for (int k = allowed.rows.from; k < to; ++k)
          out[k] = lanes.load(prefetched(first + k * row_step, ahead));
      });
    } else {
      const Window low = window({0, allowed.live}, 0), high = window({0, allowed.live}, width);
      for (int k = allowed.rows.from; k < to; ++k) {
        Word* const row = words(first + k * row_step);
        const Pack<R> a = low.load(prefetched(row, ahead)), b = high.load(prefetched(row + width, ahead));
        out[k] = {shuffle<every_other<0>>(a, b), shuffle<every_other<1>>(a, b)};
      }
    }
    if (allowed.rows.from == 0 && to == count) return;
    for (int k = 0; k < count; ++k) {
      if (!allowed.rows.contains(k)) out[k] = constant<V>(0);
    }
  }

  [[gnu::noinline]] static void write_across(T* first, Index row_step, int from, int end, int live,
                                             const V* in, Index ahead) {
    const SameRows allowed{{from, end}, live};
    if constexpr (parts == 1) {
      with_known(Window({0, allowed.live}), [&](const Window& lanes) TRISPIKE_INLINE_LAMBDA {
        for (int k = allowed.rows.from; k < allowed.rows.to; ++k)
          lanes.store(prefetched(first + k * row_step, ahead), in[k]);
      });
    } else {
      const Window low = window({0, allowed.live}, 0), high = window({0, allowed.live}, width);
      for (int k = allowed.rows.from; k < allowed.rows.to; ++k) {
        Word* const row = words(first + k * row_step);
        low.store(prefetched(row, ahead), shuffle<alternate_lanes<0>>(in[k].real(), in[k].imag()));
        high.store(prefetched(row + width, ahead), shuffle<alternate_lanes<1>>(in[k].real(), in[k].imag()));
      }
    }
  }

  /// The rows of a lane are neighbours in memory, so a vector from each lane makes a square to transpose. The
  /// two parts of complex entries then fall into alternate packs, as a ComplexPack has them.
  template <class Windows>
  [[gnu::noinline]] static void read_square(Word* vector, Index lane_step, Windows window_of, Pack<R>* out,
                                            Index ahead) {
    load_square(vector, lane_step, window_of, out, ahead);
  }
  template <class Windows>
  TRISPIKE_HOST_INLINE static void load_square(Word* vector, Index lane_step, Windows window_of, Pack<R>* out,
                                               Index ahead) {
    Pack<R> square[width];
    TRISPIKE_UNROLL
    for (int lane = 0; lane < width; ++lane)
      square[lane] =
          window_of(lane).load(prefetched(vector + (lane * lane_step + window_of.words_before(lane)), ahead));
    transpose(square);
    TRISPIKE_UNROLL
    for (int i = 0; i < width; ++i) out[i] = square[i];
  }

  template <class Windows>
  [[gnu::noinline]] static void write_square(Word* vector, Index lane_step, Windows window_of,
                                             const Pack<R>* in, Index ahead) {
    store_square(vector, lane_step, window_of, in, ahead);
  }
  template <class Windows>
  TRISPIKE_HOST_INLINE static void store_square(Word* vector, Index lane_step, Windows window_of,
                                                const Pack<R>* in, Index ahead) {
    Pack<R> square[width];
    TRISPIKE_UNROLL
    for (int i = 0; i < width; ++i) square[i] = in[i];
    transpose(square);
    TRISPIKE_UNROLL
    for (int lane = 0; lane < width; ++lane)
      window_of(lane).store(prefetched(vector + (lane * lane_step + window_of.words_before(lane)), ahead),
                            square[lane]);
  }

  // Each of these types gives a lane's window on one vector of its rows, and the words before
  // that lane's begin.
  struct WithoutBegins {
    TRISPIKE_HOST_INLINE static Index words_before(int /*lane*/) { return 0; }
  };
  struct WholeWindows : WithoutBegins {
    TRISPIKE_HOST_INLINE Window operator()(int /*lane*/) const { return Window::whole(); }
  };
  struct SameWindows : WithoutBegins {
    Window same;
    TRISPIKE_HOST_INLINE Window operator()(int /*lane*/) const { return same; }
  };
  template <class Allowed>
  struct OwnWindows {
    const Allowed* allowed;
    int word;
    TRISPIKE_HOST_INLINE Window operator()(int lane) const { return window((*allowed)[lane], word); }
    TRISPIKE_HOST_INLINE Index words_before(int lane) const { return allowed->begin_of(lane) * parts; }
  };

  /// Calls step(word, window_of) for the first word of each square of a block.
  template <class Allowed, class Step>
  TRISPIKE_HOST_INLINE static void for_each_square(const Allowed& allowed, int count, const Step& step) {
    for (int word = 0; word < count * parts; word += width) {
      if constexpr (std::is_same_v<Allowed, SameRows>) {
        if (allowed.live == width) {
          const bool whole = allowed.rows.from * parts <= word && word + width <= allowed.rows.to * parts;
          whole ? step(word, WholeWindows{}) : step(word, SameWindows{{}, window(allowed.rows, word)});
          continue;
        }
      }
      step(word, OwnWindows<Allowed>{&allowed, word});
    }
  }

  [[gnu::noinline]] void read_apart(const SameRows& allowed, int count, V* out, Lookahead next) const {
    read(allowed, count, out, next);
  }

  template <class Allowed>
  [[gnu::noinline]] void gather(const Allowed& allowed, int count, V* out) const {
    for (int lane = 0; lane < width; ++lane) {
      const IndexRange rows = allowed[lane];
      const Index begin = allowed.begin_of(lane);
      for (int k = 0; k < count; ++k)
        set_lane<R>(out[k], lane, rows.contains(k) ? load_entry(at(lane, begin + k)) : Scalar(0));
    }
  }

  template <class Allowed>
  [[gnu::noinline]] void scatter(const Allowed& allowed, const V* in) const {
    for (int lane = 0; lane < width; ++lane) {
      const IndexRange rows = allowed[lane];
      const Index begin = allowed.begin_of(lane);
      for (int k = rows.from; k < rows.to; ++k)
        store_entry(at(lane, begin + k), get_lane<Scalar, R>(in[k], lane));
    }
  }
};

}  // namespace trispike::detail
