// Takes a run down through its merges and back up. The top level finds its own ends in between; any other
// gets them from the level above.
#pragma once

#include "merge.hpp"
#include "split_merge.hpp"

namespace trispike::detail::wide {

template <class Shape, class Group>
class MergedRun {
  using N = typename Shape::Number;
  using R = RealOf<N>;

 public:
  TRISPIKE_INLINE MergedRun(MergeRows<Shape, Group>& rows, N* triangle, const MergedTriangles& triangles)
      : rows_(rows), stage_(rows.stage), own_(rows.own), triangle_(triangle), triangles_(triangles) {}

  /// A triangle that is kept lasts from the pass that makes the tip to the one that does not.
  TRISPIKE_INLINE void run(bool makes_tip) {
    const bool keeps_triangle = stage_.depth >= triangles_.lowest_kept;
    const bool closes = !stage_.level().is_open;
    if (makes_tip || closes || !keeps_triangle) sweep_down(!makes_tip || keeps_triangle, closes);
    if (has_given_up(stage_.problem.method, own_.findings)) rows_.rows = 0;
    if (makes_tip) {
      store_tip();
    } else {
      if (!closes) take_ends();
      TRISPIKE_NO_UNROLL
      for (int sweep = closes ? 0 : 1; sweep < 2; ++sweep) sweep_up(sweep == 0);
    }
    if (rows_.lane > 0 || own_.place.run.span == 0) return;
    const bool has_written = !makes_tip && rows_.is_lowest() && stores_x_at_once(stage_);
    report_and_note(stage_, own_.place.run.slot, own_.findings | (has_written ? Finding::Written : 0U));
  }

 private:
  TRISPIKE_INLINE int size() const { return rows_.chunk_rows(); }
  /// Whether this lane has a place among the first `count`.
  TRISPIKE_INLINE bool is_among(int count) const { return rows_.rows > 0 && rows_.lane < count; }
  TRISPIKE_INLINE N* triangle_of(int chunk) const {
    return triangle_ + Index{chunk} * MergedTriangles::chunk_words(rows_.reach);
  }
  /// A merge's MergedLower, or null unless factors are kept.
  TRISPIKE_INLINE N* lower_of(int chunk) const {
    return rows_.is_factoring() ? triangle_of(chunk) + triangles_.kept_words : nullptr;
  }
  /// The unknowns of a run are counted from the first that it eliminates.
  TRISPIKE_INLINE Unknown<N>& known(int index) const { return own_.known[index & (Shape::ring - 1)]; }

  /// The unknown of a column of the run's tip.
  TRISPIKE_INLINE Unknown<N>& end(int column) const { return own_.ends[column]; }

  TRISPIKE_INLINE void raise(unsigned findings) {
    if ((findings & ~raised_) != 0) or_in_scratch(&own_.findings, raised_ |= findings);
  }

  TRISPIKE_INLINE void take_ends() const {
    if (!is_among(2 * size())) return;
    const N* const tip = own_.place.tip_above;
    end(rows_.lane) = {tip[rows_.lane], tip[2 * size() + rows_.lane]};
  }

  /// The first chunk has no pivots, so the closing merge takes its place in the triangle. The sweep ends
  /// early if the diagonal way has given up every line.
  TRISPIKE_INLINE void sweep_down(bool keeps_triangle, bool closes) {
    const int chunks = rows_.chunks(), merges = chunks > 0 && closes ? chunks + 1 : chunks;
    rows_.describe(stage_.round.task == Task::refine);
    Shape::is_split ? rows_.barrier() : rows_.fetch(0, own_.rows[1]);
    TRISPIKE_NO_UNROLL
    for (int chunk = 0;; ++chunk) {
      // A copy to global memory passes through registers, which the merge before it has no room for.
      Shape::is_split ? rows_.fetch(chunk, own_.rows[1]) : finish_copies();
      rows_.complete(chunk, own_.rows[1]);
      rows_.barrier();
      if (!rows_.group.vote(chunk < merges && !has_given_up(stage_.problem.method, own_.findings))) break;
      const bool is_closing = chunk == chunks && chunk < merges;
      raise(merge(chunk, is_closing, is_closing ? triangle_ : keeps_triangle ? triangle_of(chunk) : nullptr));
    }
  }

  /// Returns this thread's findings.
  TRISPIKE_INLINE unsigned merge(int chunk, bool closes, N* triangle) const {
    const bool exchanges = stage_.round.way == Way::exchanges;
    if constexpr (Shape::is_split) {
      SplitMerge<Shape, Group> own(rows_, chunk, closes);
      rows_.barrier();
      exchanges ? own.template eliminate<true>() : own.template eliminate<false>();
      return own.finish(triangle);
    } else {
      Merge<Shape, Group> own(rows_, chunk, closes, lower_of(chunk));
      rows_.barrier();
      rows_.fetch(chunk + 1, own_.rows[1]);
      if (chunk > 0)
        exchanges ? own.template eliminate<true>(nullptr)
                  : own.template eliminate<false>(lower_of(closes ? 0 : chunk));
      return own.finish(triangle);
    }
  }

  /// A tip's columns have the unknowns around the start first.
  TRISPIKE_INLINE void store_tip() const {
    const int words = rows_.tip_row_words();
    if (!is_among(Shape::lanes)) return;
    N* const tip = own_.place.tip_above;
    TRISPIKE_NO_UNROLL
    for (int word = rows_.lane; word < words; word += Shape::lanes) {
      const int from = word < size()       ? Shape::size + rows_.spike_padding() + word
                       : word < 2 * size() ? word - size()
                                           : Shape::stored_rhs + word - 2 * size();
      TRISPIKE_UNROLL_BY_4
      for (int row = 0; row < size(); ++row)
        store_global(tip + row * words + word, rows_.tip_word(row, from));
    }
  }

  /// Once the unknowns around the run's start are known, their terms go into each pivot's y.
  TRISPIKE_INLINE void subtract_spikes(int last) const {
    const int row = rows_.lane % Shape::size, reach = rows_.reach;
    rows_.barrier();
    TRISPIKE_NO_UNROLL
    for (int chunk = 1 + rows_.lane / Shape::size; chunk <= last && rows_.is_working(); chunk += 2) {
      if (row >= rows_.rows_of(chunk)) continue;
      N* const words = assume_global(triangle_of(chunk)) + row;
      const N* const spikes = words + (2 * size() + 1) * size();
      Unknown<N> y{words[0], words[size()]};
      // A lane loads all the entries of a half at once.
      TRISPIKE_NO_UNROLL
      for (int first = rows_.first_pivot_spike(); first < size(); first += reach) {
        N entries[Shape::size / 2];
        TRISPIKE_UNROLL
        for (int c = 0; c < Shape::size / 2; ++c)
          entries[c] = c < reach ? N(-spikes[(first + c) * size()]) : N(0);
        TRISPIKE_UNROLL
        for (int c = 0; c < Shape::size / 2; ++c) {
          if (c >= reach) continue;
          const Unknown<N> known = end(first + c);
          y = {mul_add(entries[c], known.x, y.x), mul_add(entries[c], known.probe, y.probe)};
        }
      }
      words[0] = y.x, words[size()] = y.probe;
    }
    rows_.barrier();
  }

  /// Substitutes back through all merges; or, if it `closes`, through the closing one, which gives the ends.
  TRISPIKE_INLINE void sweep_up(bool closes) {
    const int lane = rows_.lane,
              last = rows_.rows == 0 ? -1
                     : closes        ? 0
                                     : rows_.chunks() - 1,
              first = closes ? 0 : 1;
    if (!closes) subtract_spikes(last);
    if (!closes && is_among(size())) known(rows_.rows - size() + lane) = end(size() + lane);
    fetch_triangle(last, first);
    TRISPIKE_NO_UNROLL
    for (int chunk = last;; --chunk) {
      finish_copies();
      if (!rows_.group.vote(chunk >= first)) break;
      fetch_triangle(chunk - 1, first);
      substitute(chunk, chunk < first ? 0 : closes ? size() : rows_.rows_of(chunk));
      if (!closes && chunk >= first) hand_down(chunk);
    }
    if (!closes) return hand_down_ends();
    if (is_among(size())) end(lane) = end(size() + lane) = known(lane - size());
  }

  /// The unknowns in the rows of a chunk's pivots.
  TRISPIKE_INLINE int columns_of(int chunk) const { return size() + (chunk == 0 ? 0 : rows_.rows_of(chunk)); }

  TRISPIKE_INLINE void fetch_triangle(int chunk, int first) const {
    const int row = rows_.lane % Shape::size;
    if (Shape::is_split || chunk < first || rows_.lane >= Shape::lanes || row >= rows_.rows_of(chunk)) return;
    const int half = rows_.lane / Shape::size, last = columns_of(chunk);
    const N* const words = triangle_of(chunk) + row;
    N* const stored = own_.rows[chunk % 2][row];
    start_copy(stored + half, words + half * size());
    const N* from = words + (2 + row + half) * size();
    TRISPIKE_NO_UNROLL
    for (int word = 2 + row + half; word <= last; word += 2, from += 2 * size())
      start_copy(stored + word, from);
  }

  /// A lane takes a pivot's row, and the unknowns are subtracted from the last to the first.
  TRISPIKE_INLINE void substitute(int chunk, int pivots) {
    const int lane = rows_.lane, base = (chunk - 1) * size();
    const bool has_row = lane < pivots;
    Unknown<N> unknown{};
    const auto subtract = [&](int column, const N& entry) TRISPIKE_INLINE_LAMBDA {
      const Unknown<N> later = known(base + column);
      unknown = {mul_add(N(-entry), later.x, unknown.x), mul_add(N(-entry), later.probe, unknown.probe)};
    };
    const auto publish = [&](int column) TRISPIKE_INLINE_LAMBDA {
      if (has_row && lane == column) known(base + column) = unknown;
      rows_.barrier();
    };
    if constexpr (Shape::is_split) {
      // The triangle is not in scratch, so a lane loads many entries at once.
      const N* const row = assume_global(triangle_of(Kokkos::max(chunk, 0))) + lane;
      const int later = has_row ? columns_of(chunk) - pivots : 0;
      N entries[Shape::size];
      if (has_row) unknown = {row[0], row[size()]};
      TRISPIKE_UNROLL
      for (int c = 0; c < Shape::size; ++c) entries[c] = c < later ? row[(1 + pivots + c) * size()] : N(0);
      TRISPIKE_UNROLL
      for (int c = Shape::size - 1; c >= 0; --c) {
        if (c < later) subtract(pivots + c, entries[c]);
      }
      TRISPIKE_UNROLL
      for (int c = 0; c < Shape::size; ++c)
        entries[c] = both(lane < c, c < pivots) ? row[(1 + c) * size()] : N(0);
      TRISPIKE_UNROLL
      for (int column = Shape::size - 1; column >= 0; --column) {
        if (column >= pivots) continue;
        publish(column);
        if (lane < column) subtract(column, entries[column]);
      }
    } else {
      const N* const row = own_.rows[chunk & 1][has_row ? lane : 0];
      if (has_row) {
        unknown = {row[0], row[1]};
        TRISPIKE_UNROLL_BY_4
        for (int column = columns_of(chunk) - 1; column >= pivots; --column)
          subtract(column, row[1 + column]);
      }
      TRISPIKE_NO_UNROLL
      for (int column = size() - 1; column >= 0; --column) {
        publish(column);
        if (lane < column && column < pivots) subtract(column, row[1 + column]);
      }
    }
    if (has_row && !(magnitude(unknown.probe) <= R(doubtful_size<N>))) raise(Finding::Doubt);
  }

  /// Stores the unknowns that a chunk's merge has eliminated. A tip also gets those around its end.
  TRISPIKE_INLINE void hand_down(int chunk) const {
    const int index = (chunk - 1) * size() + rows_.lane;
    if (!rows_.is_lowest()) return hand_to_tip(chunk, known(index));
    if (rows_.lane < rows_.rows_of(chunk)) store(chunk, rows_.lane - rows_.reach, known(index).x);
  }

  TRISPIKE_INLINE void hand_down_ends() const {
    const int lane = rows_.lane, reach = rows_.reach, last = rows_.chunks() - 1;
    if (!is_among(2 * size())) return;
    if (!rows_.is_lowest()) return hand_to_tip(0, lane < size() ? end(lane) : known(lane - size()));
    if (lane < size())
      store(lane < reach ? 0 : last, lane < reach ? lane : rows_.rows_of(last) - size() + lane,
            end(reach + lane).x);
  }

  TRISPIKE_INLINE void hand_to_tip(int step, const Unknown<N>& unknown) const {
    if (rows_.lane >= 2 * size()) return;
    N* const tip = own_.place.tips + step * stage_.shape().lines * (size() * rows_.tip_row_words());
    store_global(tip + rows_.lane, unknown.x);
    store_global(tip + 2 * size() + rows_.lane, unknown.probe);
  }

  TRISPIKE_INLINE void store(int chunk, int within, const N& found) const {
    const MergedPlace<N>& place = own_.place;
    const int row = chunk * size() + within;
    if (!place.has(row) || rows_.is_factoring()) return;
    N* const x = assume_global(place.unknowns.at(chunk, within, rows_.reach));
    N value = place.is_pinned(row) ? N(0) : N(found + N(0));
    if (stage_.round.task == Task::refine) {
      value = as_correction(value);
      store_global(place.change.at(chunk, within, rows_.reach), value);
      value = *x + value;
    }
    store_global(x, value);
  }

  MergeRows<Shape, Group>& rows_;
  const Stage<N>& stage_;
  typename Shape::LineScratch& own_;
  N* triangle_;
  const MergedTriangles& triangles_;
  unsigned raised_ = 0;
};

}  // namespace trispike::detail::wide
