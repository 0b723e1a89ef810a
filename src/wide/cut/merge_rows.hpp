// Brings the chunks of a run into scratch: rows of the matrix at the lowest level, and tips above it.
#pragma once

#include <trispike/detail/wide/matrix_rows.hpp>

#include "merge_shape.hpp"

namespace trispike::detail::wide {

/// What one thread knows of its line's run.
template <class Shape, class Group>
struct MergeRows {
  using N = typename Shape::Number;

  const Group& group;
  const Stage<N>& stage;
  typename Shape::LineScratch& own;
  int line;
  int lane;  ///< The threads that fill the team up have Shape::lanes, and only watch.
  int reach = stage.shape().stairs.reach();
  int step_rows = stage.level().stairs.rows;
  /// Whether its tips may be those of ranks with fewer than 2K rows
  bool spans_ranks = stage.depth > 0 && stage.shape().holders > 1;
  int rows = 0;  ///< Of the run. It is 0 if the line has nothing to do.

  TRISPIKE_INLINE void barrier() const { group.barrier(Shape::threads); }
  TRISPIKE_INLINE bool is_working() const {
    return Shape::lines * Shape::lanes == Shape::threads || lane < Shape::lanes;
  }
  TRISPIKE_INLINE bool is_lowest() const { return stage.depth == 0; }
  TRISPIKE_INLINE bool is_factoring() const { return stage.round.task == Task::factor; }
  TRISPIKE_INLINE int chunk_rows() const { return 2 * reach; }
  TRISPIKE_INLINE int width() const { return 2 * reach + step_rows; }
  TRISPIKE_INLINE int tip_row_words() const { return 4 * reach + 3; }
  TRISPIKE_INLINE int chunks() const { return (rows + chunk_rows() - 1) / chunk_rows(); }
  TRISPIKE_INLINE int rows_of(int chunk) const {
    return Kokkos::clamp(rows - chunk * chunk_rows(), 0, chunk_rows());
  }
  /// The column at which the entries of a chunk's row start.
  TRISPIKE_INLINE int offset_of(int row) const {
    return step_rows == 1 ? row : row < step_rows ? 0 : step_rows;
  }
  /// The spikes that are not in use, before those that are.
  TRISPIKE_INLINE int spike_padding() const { return Shape::size / 2 - reach; }

  /// A word of the tip so far. Split rows lie in global memory, where neighbouring lanes must be neighbours.
  TRISPIKE_INLINE N& tip_word(int row, int word) const {
    if constexpr (Shape::is_split) {
      return assume_global(reinterpret_cast<N*>(own.rows))[word * Shape::size + row];
    } else {
      return own.rows[0][row][word];
    }
  }

  TRISPIKE_INLINE const N* tip_of(int chunk) const {
    return own.place.tips + chunk * stage.shape().lines * (chunk_rows() * tip_row_words());
  }

  /// The first spike that a pivot's row can have. Without exchanges, it holds no unknown from before the run.
  TRISPIKE_INLINE int first_pivot_spike() const { return stage.round.way == Way::exchanges ? 0 : reach; }

  /// Takes the run of this item, if the level has it and its system is wanted. Findings may change at any
  /// time, so one lane decides. Rows of the identity bring a short run to the size of a tip.
  TRISPIKE_INLINE void take(Index item, Wanted wanted) {
    barrier();
    if (lane == 0) {
      find_place(item, wanted);
      own.findings = 0;
    }
    barrier();
    rows = own.place.run.span > 0 ? Kokkos::max(own.place.run.span * step_rows, chunk_rows()) : 0;
  }

  /// Notes where this lane's column lies. The right-hand side is f, or the residual. A factoring has none.
  TRISPIKE_INLINE void describe(bool of_residual) const {
    if (!is_lowest() || rows == 0 || lane > width()) return;
    const MergedPlace<N>& place = own.place;
    if (lane < width()) {
      own.sources[lane] = column_of(stage.problem.matrix, stage.shape().stairs, place.run, lane);
      return;
    }
    const RunVector<const N> change{place.change.data, place.change.half, place.change.row};
    own.sources[lane] = {of_residual ? change : in_run(stage.problem.f, place.run.line), 0,
                         is_factoring() ? 0 : place.run.steps * step_rows};
  }

  /// Starts this thread's copies of a chunk.
  TRISPIKE_INLINE void fetch(int chunk, typename Shape::StoredRows& staged) const {
    if constexpr (Shape::is_split) {
      copy_rows(chunk, staged);
    } else if (rows_of(chunk) > 0 && is_working()) {
      is_lowest() ? fetch_rows(chunk, staged) : fetch_tip(chunk, staged);
    }
  }

  /// Fills in the entries of a chunk that no copy brings. The copies must have arrived.
  TRISPIKE_INLINE void complete(int chunk, typename Shape::StoredRows& staged) const {
    const int count = rows_of(chunk), start = chunk * chunk_rows();
    if (!is_lowest() || count == 0 || lane > width()) return;
    const MergedPlace<N>& place = own.place;
    const int first = own.sources[lane].first, end = own.sources[lane].end;
    if (both(both(start >= first, start + count <= end), place.end_pinned == 0)) return;
    TRISPIKE_NO_UNROLL
    for (int row = start; row < start + count; ++row) {
      if (row >= first && row < end && !place.is_pinned(row)) continue;
      if (lane == width()) {
        staged[row - start][Shape::stored_rhs] = N(0);
      } else {
        staged[row - start][lane] =
            read_apart(stage.problem.matrix, stage.shape().stairs, place.run, row, lane);
      }
    }
  }

 private:
  template <class T>
  TRISPIKE_INLINE RunVector<T> in_run(const Vector<T>& vector, const Line& of) const {
    return RunVector<T>::of(vector.at(of, own.place.run.first_step, 0), vector.array.row, vector.component,
                            stage.shape().stairs);
  }

  TRISPIKE_INLINE void find_place(Index item, Wanted wanted) const {
    MergedPlace<N>& place = own.place;
    const Run run = stage.run_at(Kokkos::max(item, Index{0}));
    place.run = run;
    if (item < 0 || !stage.is_wanted(wanted, run.slot)) place.run.span = 0;
    if (stage.level().is_open) place.tip_above = stage.tip_of(run);
    if (!is_lowest()) {
      place.tips = stage.tip(stage.level(), run.first_step, run.slot);
      return;
    }
    const Line of_slot = line_of_slot(run.slot);
    place.change = in_run(stage.by_slot(stage.layout.change), of_slot);
    place.candidate = in_run(stage.by_slot(stage.layout.candidate), of_slot);
    place.unknowns = stores_x_at_once(stage) ? in_run(stage.problem.x, run.line) : place.candidate;
    const auto row_of = [&](Index step) {
      return static_cast<int>(
                 Kokkos::clamp(step - run.first_step, Index{-reach}, Index{run.span + 2 * reach})) *
             step_rows;
    };
    place.first_row = row_of(0), place.end_row = row_of(run.line.steps);
    const bool has_pin = run.line.pinned >= run.first_step && run.line.pinned < run.first_step + run.span;
    place.first_pinned = has_pin ? row_of(run.line.pinned) : 0;
    place.end_pinned = has_pin ? place.first_pinned + step_rows : 0;
    place.unit = unit_of<N>(stage.progress(run.slot));
  }

  TRISPIKE_INLINE void fetch_rows(int chunk, typename Shape::StoredRows& staged) const {
    if (lane > width()) return;
    const int count = rows_of(chunk);
    const typename Shape::Source source = own.sources[lane];
    const int first = source.first - chunk * chunk_rows(),
              end = Kokkos::min(source.end - chunk * chunk_rows(), count);
    const N* from = source.entries.data + 2 * chunk * source.entries.half;
    N* const to = &staged[0][lane < width() ? lane : Shape::stored_rhs];
    TRISPIKE_NO_UNROLL
    for (int row = 0; row < reach; ++row, from += source.entries.row) {
      TRISPIKE_UNROLL
      for (int half = 0; half < 2; ++half) {
        const int own_row = row + half * reach;
        start_copy_or_clear(to + own_row * (Shape::stored_rhs + 3), from + half * source.entries.half,
                            both(own_row >= first, own_row < end));
      }
    }
  }

  TRISPIKE_INLINE void fetch_tip(int chunk, typename Shape::StoredRows& staged) const {
    const int words = tip_row_words();
    const N* const tip = tip_of(chunk);
    TRISPIKE_NO_UNROLL
    for (int word = lane; word < words; word += Shape::lanes) {
      const int to = word < 4 * reach ? word : Shape::stored_rhs + word - 4 * reach;
      const N* from = tip + word;
      TRISPIKE_NO_UNROLL
      for (int row = 0; row < chunk_rows(); row += 2, from += 2 * words)
        start_copy(&staged[row][to], from), start_copy(&staged[row + 1][to], from + words);
    }
  }

  /// With split rows, the parts share the rows of a column, and each thread loads all of its own at once. It
  /// leaves out what complete() fills in. Tips are read where they lie.
  TRISPIKE_INLINE void copy_rows(int chunk, typename Shape::StoredRows& staged) const {
    constexpr int count = (Shape::size - 1) / Shape::parts + 1;
    const int column = group.partition.part % Shape::part_threads,
              part = group.partition.part / Shape::part_threads;
    if (!is_lowest() || column > width() || rows_of(chunk) == 0) return;
    const typename Shape::Source source = own.sources[column];
    const int start = chunk * chunk_rows(), end = Kokkos::min(source.end, start + rows_of(chunk));
    const auto for_rows = [&](const auto& function) TRISPIKE_INLINE_LAMBDA {
      TRISPIKE_UNROLL
      for (int k = 0; k < count; ++k) {
        const int row = start + part * count + k;
        if (both(both(row >= source.first, row < end), !own.place.is_pinned(row))) function(k, row - start);
      }
    };
    N words[count] = {};
    for_rows([&](int k, int row)
                 TRISPIKE_INLINE_LAMBDA { words[k] = load_global(source.entries.at(chunk, row, reach)); });
    N* const to = assume_global(&staged[0][column < width() ? column : Shape::stored_rhs]);
    for_rows([&](int k, int row) TRISPIKE_INLINE_LAMBDA { to[row * (Shape::stored_rhs + 3)] = words[k]; });
  }

  TRISPIKE_APART static N read_apart(const Matrix<N>& matrix, const Stairs& stairs, const Run& run, int row,
                                     int column) {
    return read_padded_entry(matrix, stairs, run, row / stairs.rows, row % stairs.rows, column);
  }

  TRISPIKE_INLINE static typename Shape::Source column_of(const Matrix<N>& matrix, const Stairs& stairs,
                                                          const Run& run, int column) {
    const int diagonal = stairs.rows == 1 ? column - stairs.below : column / stairs.rows - 1;
    if (diagonal < -matrix.below || diagonal > matrix.above) return {};
    const auto& part = matrix.parts[matrix.part_of(diagonal)];
    const bool is_changed = ComplexNumber<N> && (part.is_real || matrix.is_conjugated(diagonal) ||
                                                 (matrix.is_hermitian && diagonal == 0));
    if (part.array.data == nullptr || is_changed || (matrix.is_shifted && diagonal == 0) ||
        matrix.entries_meet(run.line))
      return {};
    const bool by_row = !matrix.is_stored_by_column(diagonal);
    const Index first = by_row && matrix.open_before ? 0 : -diagonal - run.first_step;
    const Index end = by_row && matrix.open_after ? run.steps : run.line.steps - diagonal - run.first_step;
    const Index offset = part.origin + part.array.offset_of(run.line.at) + run.first_step * part.array.row +
                         matrix.offset_of(diagonal, 0) + column % stairs.rows * part.column;
    return {RunVector<const N>::of(static_cast<const N*>(part.array.data) + offset, part.array.row,
                                   part.component, stairs),
            static_cast<int>(Kokkos::max(first, Index{0})) * stairs.rows,
            static_cast<int>(Kokkos::clamp(end, Index{0}, Index{run.steps})) * stairs.rows};
  }
};

}  // namespace trispike::detail::wide
