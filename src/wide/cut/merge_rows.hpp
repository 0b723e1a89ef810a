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
  int rows = 0;  ///< Of the run. It is 0 if the line has nothing to do.

  TRISPIKE_INLINE void barrier() const { group.barrier(Shape::threads); }
  TRISPIKE_INLINE bool is_lowest() const { return stage.depth == 0; }
  TRISPIKE_INLINE int chunk_rows() const { return 2 * reach; }
  TRISPIKE_INLINE int width() const { return 2 * reach + step_rows; }
  TRISPIKE_INLINE int rhs_word() const { return 4 * reach; }
  TRISPIKE_INLINE int chunks() const { return (rows + chunk_rows() - 1) / chunk_rows(); }
  TRISPIKE_INLINE int rows_of(int chunk) const {
    return Kokkos::clamp(rows - chunk * chunk_rows(), 0, chunk_rows());
  }
  /// The column at which the entries of a chunk's row start.
  TRISPIKE_INLINE int offset_of(int row) const {
    return step_rows == 1 ? row : row < step_rows ? 0 : step_rows;
  }

  /// Takes the run of this item, if the level has it and its system is wanted. Findings may change at any
  /// time, so one lane decides. Rows of the identity bring a short run to the size of a tip.
  TRISPIKE_INLINE void take(Index item, Wanted wanted) {
    barrier();
    if (lane == 0) {
      own.run = find_run(Stage<N>(stage), item, wanted);
      own.findings = 0;
    }
    barrier();
    rows = own.run.span > 0 ? Kokkos::max(own.run.span * step_rows, chunk_rows()) : 0;
  }

  /// An entry of x, or of a vector of the workspace, at a row that is counted from the run's start. It is
  /// null if the system has no such row.
  TRISPIKE_INLINE N* entry(bool of_x, std::size_t in_work, int row) const {
    const Run& run = own.run;
    const int step = step_rows == 1 ? row : (row + step_rows) / step_rows - 1;
    if (run.first_step + step < 0 || run.first_step + step >= run.line.steps) return nullptr;
    if (of_x) return stage.problem.x.at(run.line, run.first_step + step, row - step * step_rows);
    return stage.by_slot(in_work).at(line_of_slot(run.slot), run.first_step + step, row - step * step_rows);
  }
  TRISPIKE_INLINE bool is_pinned(int row) const {
    const Run& run = own.run;
    return run.line.pinned >= 0 && run.first_step + row / step_rows == run.line.pinned;
  }

  /// Notes where this lane's column lies. The right-hand side is f, or the residual.
  TRISPIKE_INLINE void describe(bool of_residual) const {
    if (is_lowest() && rows > 0 && lane <= width())
      own.sources[lane] = source_of(Stage<N>(stage), own.run, lane, of_residual);
  }

  /// Starts this thread's copies of a chunk.
  TRISPIKE_INLINE void fetch(int chunk, typename Shape::StoredRows& staged) const {
    const int count = rows_of(chunk);
    if (count == 0 || lane >= Shape::lanes) return;
    if (!is_lowest()) {
      const int words = rhs_word() + 3;
      const N* const tip = stage.tip(stage.level(), own.run.first_step + chunk, own.run.slot);
      TRISPIKE_NO_UNROLL
      for (int word = lane; word < words; word += Shape::lanes) {
        TRISPIKE_UNROLL_BY_4
        for (int row = 0; row < count; ++row) start_copy(&staged[row][word], tip + row * words + word);
      }
      return;
    }
    if (lane > width()) return;
    const typename Shape::Source source = own.sources[lane];
    const int word = lane < width() ? lane : rhs_word();
    TRISPIKE_UNROLL_BY_4
    for (int row = 0; row < count; ++row) {
      const int step = step_of(chunk, row);
      start_copy_or_clear(&staged[row][word],
                          source.data + step * source.step + (row - offset_of(row)) * source.component,
                          both(step >= source.first, step < source.end));
    }
  }

  /// Fills in the entries of a chunk that no copy brings. The copies must have arrived.
  TRISPIKE_INLINE void complete(int chunk, typename Shape::StoredRows& staged) const {
    const int count = rows_of(chunk);
    if (!is_lowest() || count == 0 || lane > width()) return;
    const int first = own.sources[lane].first, end = own.sources[lane].end;
    if (step_of(chunk, 0) >= first && step_of(chunk, count - 1) < end && own.run.line.pinned < 0) return;
    TRISPIKE_NO_UNROLL
    for (int row = 0; row < count; ++row) {
      const int step = step_of(chunk, row);
      if (step >= first && step < end && own.run.first_step + step != own.run.line.pinned) continue;
      if (lane == width()) {
        staged[row][rhs_word()] = N(0);
      } else {
        staged[row][lane] = read_apart(Stage<N>(stage), own.run, step, row - offset_of(row), lane);
      }
    }
  }

 private:
  TRISPIKE_INLINE int step_of(int chunk, int row) const {
    return step_rows == 1 ? chunk * chunk_rows() + row : 2 * chunk + (row < step_rows ? 0 : 1);
  }

  TRISPIKE_APART static Run find_run(const Stage<N>& stage, Index item, Wanted wanted) {
    if (item < 0 || !stage.is_wanted(wanted, item % stage.shape().lines)) return {};
    return stage.run_at(item);
  }

  TRISPIKE_APART static N read_apart(const Stage<N>& stage, const Run& run, int step, int row, int column) {
    return read_padded_entry(stage.problem.matrix, stage.shape().stairs, run, step, row, column);
  }

  TRISPIKE_APART static typename Shape::Source source_of(const Stage<N>& stage, const Run& run, int column,
                                                         bool of_residual) {
    const Stairs stairs = stage.shape().stairs;
    if (column == stairs.width()) {
      const Vector<N> change = stage.by_slot(stage.layout.change);
      const Vector<const N>& f = stage.problem.f;
      if (of_residual)
        return {change.at(line_of_slot(run.slot), run.first_step, 0), change.array.row, change.component, 0,
                run.steps};
      return {f.at(run.line, run.first_step, 0), f.array.row, f.component, 0, run.steps};
    }
    const Matrix<N>& matrix = stage.problem.matrix;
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
    return {static_cast<const N*>(part.array.data) + offset, part.array.row, part.component,
            static_cast<int>(Kokkos::max(first, Index{0})),
            static_cast<int>(Kokkos::clamp(end, Index{0}, Index{run.steps}))};
  }
};

}  // namespace trispike::detail::wide
