// The lean stage of an in-kernel call. The caller's threads take the partitions of a few columns at a time.
#pragma once

#include <trispike/detail/algebra/lean_partition.hpp>
#include <trispike/detail/backend/thread_group.hpp>
#include <trispike/detail/form/form.hpp>
#include <trispike/detail/lean/gpu/tree.hpp>
#include <trispike/detail/views/table.hpp>

namespace trispike::detail {

/// How the columns of a call are cut into tiles of partitions of M rows. Only M affects the bits of x.
template <class Scalar, int M, bool IsDiffusion>
struct LeanColumnTiles {
  using Partition = LeanPartition<Scalar, M, IsDiffusion>;
  using Merge = typename Partition::Merge;
  using Tree = LeanTree<Merge, Scalar>;
  using Piece = typename Tree::Piece;

  static constexpr int rows = M;
  /// A tile's outcome has a bit for each line.
  static constexpr int most_lines = 32;

  TRISPIKE_INLINE static constexpr int parts_of(Index length) {
    return static_cast<int>((Kokkos::clamp(length, Index{1}, Index{max_in_kernel_rows}) - 1) / M + 1);
  }
  TRISPIKE_INLINE static constexpr std::size_t bytes_of(TileShape shape) {
    return Tree::pieces_for(shape) * sizeof(Piece);
  }

  /// The most lines that the scratch holds, and that leave a worker for each partition. But if neighbouring
  /// columns share sectors of memory, a narrow tile is slower than reducing its partitions twice.
  TRISPIKE_INLINE static int widest(int parts, Index columns, bool are_interleaved, int workers,
                                    std::size_t bytes) {
    if (columns == 1 || workers == 1) return 1;
    int lines = Kokkos::clamp(workers / parts, 1, int{most_lines});
    if (are_interleaved && lines * sizeof(Scalar) < sector_bytes) lines = 2 * sector_bytes / sizeof(Scalar);
    lines = static_cast<int>(Kokkos::min(Index{lines}, columns));
    while (lines > 1 && bytes_of({lines, parts}) > bytes) --lines;
    return lines;
  }
};

/// `Tiles` is a LeanColumnTiles. The matrix and f may be in global memory or in scratch.
template <class Scalar, class Tiles, int Lanes, class Group, class AnyForm>
struct LeanColumns {
  const Group& group;
  const Arrays<Scalar>& arrays;
  const AnyForm& form;
  int rows;
  typename Tiles::Piece* nodes;
  Status* statuses;  ///< May be null
  Divisor by_lines = Divisor::of_small(group.shape.lines);

  /// Solves those of `count` columns from `first` on that are certified. It returns a bit for each of the
  /// others, which it leaves untouched. A barrier must come before it, and it ends with one.
  TRISPIKE_INLINE unsigned solve(Index first, int count) const {
    take_tile(first, count);
    const auto is_refused = [&](int line)
                                TRISPIKE_INLINE_LAMBDA { return !is_certified(ends_of(line).before); };
    if (!unlikely_branch(group.any(count, is_refused))) return 0;
    unsigned refused = 0;
    TRISPIKE_NO_UNROLL
    for (int line = 0; line < count; ++line) refused |= (is_refused(line) ? 1U : 0U) << line;
    group.barrier();
    return refused;
  }

 private:
  using Partition = typename Tiles::Partition;
  using Merge = typename Tiles::Merge;
  static constexpr int M = Tiles::rows;

  TRISPIKE_INLINE typename Tiles::Tree tree() const { return {nodes, group.shape, by_lines}; }
  TRISPIKE_INLINE Neighbours<Scalar> ends_of(int line) const {
    return Merge::close(tree().root(line), form.has_corners());
  }

  /// Thread l can then tell from the root of line l whether that line was stored.
  TRISPIKE_INLINE void take_tile(Index first, int count) const {
    const int partitions = group.shape.partitions();
    LastPartitionState<Partition> kept;
    kept.forget();
    group.for_each(partitions, [&](int index) TRISPIKE_INLINE_LAMBDA {
      const PartitionId id = partition_of(index);
      tree().set_leaf(id, reduce(first, count, id, kept[index]));
    });
    group.barrier(partitions);
    tree().merge(group);
    group.barrier(partitions);
    group.for_each(partitions, [&](int index) TRISPIKE_INLINE_LAMBDA {
      const PartitionId id = partition_of(index);
      const Neighbours<Scalar> ends = ends_of(id.line);
      if (id.line >= count || !is_certified(ends.before)) return;
      if (Group::is_serial || unlikely_branch(!kept.holds(index))) reduce(first, count, id, kept[index]);
      store(first + id.line, id.part, kept.state.expand(tree().descend(id, ends)));
    });
  }

  TRISPIKE_INLINE PartitionId partition_of(int index) const {
    const int line = by_lines.divide_in_place(index);
    return {line, index};
  }

  template <class T>
  TRISPIKE_INLINE static StridedRows<T> rows_in(const Strided<T>& array, Index column, int start) {
    return {array.at(column_coordinates<Lanes>(column).index, start), array.row};
  }

  /// Lines beyond the columns repeat the last.
  TRISPIKE_INLINE typename Merge::Tip reduce(Index first, int count, PartitionId id,
                                             Partition& partition) const {
    const Index column = first + Kokkos::min(id.line, count - 1);
    const Coordinates system = column_coordinates<Lanes>(column);
    const int start = id.part * M;
    const auto a = rows_in(arrays.a, column, start), b = rows_in(arrays.b, column, start),
               c = rows_in(arrays.c, column, start), rhs = rows_in(arrays.f, column, start);
    Rows<Scalar, M> own;
    Column<Scalar, M> f;
    own.count = rows - start;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      const bool exists = k == 0 || k < own.count;
      own.a[k] = form.a.is_stored() && exists && (k > 0 || start > 0) ? a[k] : Scalar(0);
      own.b[k] = form.b.is_stored() && exists ? b[k] : Scalar(1);
      own.c[k] = form.c.is_stored() && k + 1 < own.count ? c[k] : Scalar(0);
      f.at[k] = exists ? rhs[k] : Scalar(0);
    }
    RealOf<Scalar> rhs_size;
    if constexpr (AnyForm::general) {
      const auto line = form.describe(system, column, rows, 0, rows);
      form.fetch(line, start, own);
      form.complete(own, line.terms, start, start == 0);
      form.at_pin(f.at, line.terms, start, 0);
      if (form.has_corners()) {
        PeriodicPadding<typename Merge::Base, Scalar, M>::pad(own);
        return partition.template reduce<true>(own, f, rhs_size);
      }
    }
    return partition.template reduce<false>(own, f, rhs_size);
  }

  TRISPIKE_INLINE void store(Index column, int part, const Column<Scalar, M>& x) const {
    const auto out = rows_in(arrays.x, column, part * M);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      if (k == 0 || k < rows - part * M) out.set(k, x.at[k]);
    }
    if (statuses != nullptr && part == 0) statuses[column] = Status::Ok;
  }
};

/// Solves the columns that are certified, and calls finish(first, count) for each run of the others, which
/// returns their worst status.
template <class Lean, class Finish>
TRISPIKE_INLINE Status attempt_lean_columns(const Lean& lean, Index start, Index columns,
                                            const Finish& finish) {
  const int lines = lean.group.shape.lines;
  Status worst = Status::Ok;
  TRISPIKE_NO_UNROLL
  for (Index first = start; first < start + columns; first += lines) {
    unsigned refused =
        lean.solve(first, static_cast<int>(Kokkos::min(Index{lines}, start + columns - first)));
    TRISPIKE_NO_UNROLL
    while (unlikely_branch(refused != 0)) {
      const int skipped = columns == 1 ? 0 : Kokkos::countr_zero(refused),
                count = columns == 1 ? 1 : Kokkos::countr_one(refused >> skipped);
      worst = Kokkos::max(worst, finish(first + skipped, Index{count}));
      // The sum carries through the lowest run of ones, and so clears it.
      refused = columns == 1 ? 0 : refused & (refused + (1U << skipped));
    }
  }
  return worst;
}

}  // namespace trispike::detail
