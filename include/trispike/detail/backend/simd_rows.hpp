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
};

/// The same with a range for each lane.
template <int Width>
struct RowsByLane {
  IndexRange rows[Width];

  TRISPIKE_HOST_INLINE IndexRange operator[](int lane) const { return rows[lane]; }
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
  /// touched are zero.
  template <class Allowed>
  TRISPIKE_HOST_INLINE void read(const Allowed& allowed, int count, V* out) const {
    if constexpr (std::is_same_v<Allowed, SameRows>) {
      if (lane_stride == 0 || lane_stride == 1)
        return read_across(origin, lane_stride, row_stride, allowed, count, out);
    }
    if (row_stride == 1) return read_along(origin, lane_stride, allowed, count, out);
    gather(allowed, count, out);
  }

  template <class Allowed>
  TRISPIKE_HOST_INLINE void write(const Allowed& allowed, int count, const V* in) const {
    if constexpr (std::is_same_v<Allowed, SameRows>) {
      if (lane_stride == 1) return write_across(origin, row_stride, allowed, in);
    }
    if (row_stride == 1) return write_along(origin, lane_stride, allowed, count, in);
    scatter(allowed, in);
  }

 private:
  using Word = std::conditional_t<std::is_const_v<T>, const R, R>;
  using Window = LaneWindow<R>;
  /// The real numbers in an entry
  static constexpr int parts = sizeof(Scalar) / sizeof(R);

  TRISPIKE_HOST_INLINE static Word* words(T* entry) { return reinterpret_cast<Word*>(entry); }
  TRISPIKE_HOST_INLINE static Window window(IndexRange entries, int first_word) {
    return Window({entries.from * parts - first_word, entries.to * parts - first_word});
  }

  /// Calls step(window) with a window that the compiler knows to be whole, if it is.
  template <class Step>
  TRISPIKE_HOST_INLINE static void with_known(const Window& given, const Step& step) {
    given.is_whole() ? step(Window::whole()) : step(given);
  }

  /// The lanes of a row are neighbours in memory, or all share one entry.
  [[gnu::noinline]] static void read_across(T* first, Index lane_step, Index row_step, SameRows allowed,
                                            int count, V* out) {
    const int to = std::clamp(allowed.rows.to, 0, count);
    if (lane_step == 0) {
      for (int k = allowed.rows.from; k < to; ++k) out[k] = broadcast<V>(load_entry(first + k * row_step));
    } else if constexpr (parts == 1) {
      with_known(Window({0, allowed.live}), [&](const Window& lanes) TRISPIKE_INLINE_LAMBDA {
        for (int k = allowed.rows.from; k < to; ++k) out[k] = lanes.load(first + k * row_step);
      });
    } else {
      const Window low = window({0, allowed.live}, 0), high = window({0, allowed.live}, width);
      for (int k = allowed.rows.from; k < to; ++k) {
        Word* const row = words(first + k * row_step);
        const Pack<R> a = low.load(row), b = high.load(row + width);
        out[k] = {shuffle<every_other<0>>(a, b), shuffle<every_other<1>>(a, b)};
      }
    }
    if (allowed.rows.from == 0 && to == count) return;
    for (int k = 0; k < count; ++k) {
      if (!allowed.rows.contains(k)) out[k] = constant<V>(0);
    }
  }

  [[gnu::noinline]] static void write_across(T* first, Index row_step, SameRows allowed, const V* in) {
    if constexpr (parts == 1) {
      with_known(Window({0, allowed.live}), [&](const Window& lanes) TRISPIKE_INLINE_LAMBDA {
        for (int k = allowed.rows.from; k < allowed.rows.to; ++k) lanes.store(first + k * row_step, in[k]);
      });
    } else {
      const Window low = window({0, allowed.live}, 0), high = window({0, allowed.live}, width);
      for (int k = allowed.rows.from; k < allowed.rows.to; ++k) {
        Word* const row = words(first + k * row_step);
        low.store(row, shuffle<alternate_lanes<0>>(in[k].real(), in[k].imag()));
        high.store(row + width, shuffle<alternate_lanes<1>>(in[k].real(), in[k].imag()));
      }
    }
  }

  /// The rows of a lane are neighbours in memory, so a vector from each lane makes a square to transpose. The
  /// two parts of complex entries then fall into alternate packs, as a ComplexPack has them.
  template <class Allowed>
  [[gnu::noinline]] static void read_along(T* first, Index lane_step, const Allowed& allowed, int count,
                                           V* out) {
    auto* const packs = reinterpret_cast<Pack<R>*>(out);
    for (int word = 0; word < count * parts; word += width) {
      with_windows(allowed, word, [&](const auto& window_of) TRISPIKE_INLINE_LAMBDA {
        Pack<R> square[width];
        TRISPIKE_UNROLL
        for (int lane = 0; lane < width; ++lane)
          square[lane] = window_of(lane).load(words(first + lane * lane_step) + word);
        transpose(square);
        TRISPIKE_UNROLL
        for (int i = 0; i < width; ++i) packs[word + i] = square[i];
      });
    }
  }

  template <class Allowed>
  [[gnu::noinline]] static void write_along(T* first, Index lane_step, const Allowed& allowed, int count,
                                            const V* in) {
    const auto* const packs = reinterpret_cast<const Pack<R>*>(in);
    for (int word = 0; word < count * parts; word += width) {
      with_windows(allowed, word, [&](const auto& window_of) TRISPIKE_INLINE_LAMBDA {
        Pack<R> square[width];
        TRISPIKE_UNROLL
        for (int i = 0; i < width; ++i) square[i] = packs[word + i];
        transpose(square);
        TRISPIKE_UNROLL
        for (int lane = 0; lane < width; ++lane)
          window_of(lane).store(words(first + lane * lane_step) + word, square[lane]);
      });
    }
  }

  /// Calls step(window_of), where window_of(lane) is that lane's window on the vector from this word.
  template <class Allowed, class Step>
  TRISPIKE_HOST_INLINE static void with_windows(const Allowed& allowed, int word, const Step& step) {
    if constexpr (std::is_same_v<Allowed, SameRows>) {
      if (allowed.live == width) {
        return with_known(window(allowed.rows, word), [&](const Window& same) TRISPIKE_INLINE_LAMBDA {
          step([&](int /*lane*/) TRISPIKE_INLINE_LAMBDA { return same; });
        });
      }
    }
    step([&](int lane) TRISPIKE_INLINE_LAMBDA { return window(allowed[lane], word); });
  }

  template <class Allowed>
  [[gnu::noinline]] void gather(const Allowed& allowed, int count, V* out) const {
    for (int lane = 0; lane < width; ++lane) {
      const IndexRange rows = allowed[lane];
      for (int k = 0; k < count; ++k)
        set_lane<R>(out[k], lane, rows.contains(k) ? load_entry(at(lane, k)) : Scalar(0));
    }
  }

  template <class Allowed>
  [[gnu::noinline]] void scatter(const Allowed& allowed, const V* in) const {
    for (int lane = 0; lane < width; ++lane) {
      const IndexRange rows = allowed[lane];
      for (int k = rows.from; k < rows.to; ++k) store_entry(at(lane, k), get_lane<Scalar, R>(in[k], lane));
    }
  }
};

}  // namespace trispike::detail
