// Rows pass through scratch, so that contiguous systems are read and written along their rows, at any
// alignment. Neighbouring threads take neighbouring partitions, and each warp moves its own threads' rows.
#pragma once

#include <trispike/detail/backend/scratch_copies.hpp>
#include <trispike/detail/core/tile_index.hpp>
#include <trispike/detail/form/form.hpp>

namespace trispike::detail {

/// A thread has one slot for f, which x replaces, and one for a, b and c, which is free once it has
/// been read. Their odd sizes keep neighbouring threads on different banks. Offsets within a tile
/// must fit 31 bits.
template <class Scalar, int M, class AnyForm>
struct StagedRows {
  static constexpr bool is_staged = true;
  static constexpr int rhs_slot = M + 1, matrix_slot = 3 * M + 1;

  const Problem<Scalar>& problem;
  const AnyForm& form;
  Scalar* scratch;

  /// kept_words() is the scratch that is in use until flush(). passing_words() follows it, and is
  /// free after read().
  TRISPIKE_INLINE static constexpr int kept_words(int threads) { return threads * rhs_slot; }
  TRISPIKE_INLINE static constexpr int passing_words(int threads) { return threads * matrix_slot; }

  TRISPIKE_INLINE static PartitionId partition_of(const Grid& grid, int thread) {
    const int part = grid.by_parts.divide_in_place(thread);
    return {thread, part};
  }

  template <class Group>
  TRISPIKE_INLINE void fetch(const Group& group, const TileIndex& tile) const {
    const Arrays<Scalar>& arrays = problem.arrays;
    const Scalar *a = prevent_hoisting(tile.origin(arrays.a)), *b = prevent_hoisting(tile.origin(arrays.b));
    const Scalar *c = prevent_hoisting(tile.origin(arrays.c)), *f = prevent_hoisting(tile.origin(arrays.f));
    constexpr bool ring = reads_corners<AnyForm>;
    const int rows = tile.rows_of(problem.systems.rows), live_lines = tile.live_lines();
    const int count = Kokkos::min(rows, tile.grid().tile_rows), c_count = ring ? count : rows - 1;
    const bool has_first_a = ring || tile.tile() > 0;
    Scalar* const matrices = scratch + kept_words(tile.grid().threads);
    const bool contiguous = arrays.a.row == 1 && arrays.b.row == 1 && arrays.c.row == 1 && arrays.f.row == 1;
    for_each_entry(
        group, tile.grid(), contiguous,
        [&](int thread, int later, int k, int line, int row, const auto& at) TRISPIKE_INLINE_LAMBDA {
          Scalar* const matrix = matrices + (thread * matrix_slot + k) + later * matrix_slot;
          const bool live = line < live_lines, exists = both(live, row < count);
          start_copy(matrix, at(a, arrays.a), both(form.a.is_stored() && exists, has_first_a || row > 0));
          start_copy(matrix + M, at(b, arrays.b), form.b.is_stored() && exists);
          start_copy(matrix + 2 * M, at(c, arrays.c), form.c.is_stored() && both(live, row < c_count));
          start_copy(scratch + (thread * rhs_slot + k) + later * rhs_slot, at(f, arrays.f), exists);
        });
    finish_copies();
    warp_barrier(group);
  }

  /// Pads the slots first, so that each row can be read just before its use.
  TRISPIKE_INLINE void read(const TileIndex& tile, int thread, PartitionId id, Index /*begin*/,
                            Rows<Scalar, M>& rows, Column<Scalar, M>& f) const {
    Scalar* const matrix = scratch + kept_words(tile.grid().threads) + thread * matrix_slot;
    constexpr bool ring = reads_corners<AnyForm>;
    if (!ring && id.part == 0 && tile.tile() == 0) matrix[0] = Scalar(0);
    if (unlikely_branch(rows.count <= M)) {
      if (!ring && rows.count > 0) matrix[2 * M + rows.count - 1] = Scalar(0);
      TRISPIKE_NO_UNROLL
      for (int k = Kokkos::max(rows.count, 0); k < M; ++k) {
        matrix[k] = matrix[2 * M + k] = scratch[thread * rhs_slot + k] = Scalar(0);
        matrix[M + k] = Scalar(1);
      }
    }
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      rows.a[k] = matrix[k], rows.b[k] = matrix[M + k], rows.c[k] = matrix[2 * M + k];
      f.at[k] = scratch[thread * rhs_slot + k];
    }
  }

  /// Takes the first `count` unknowns, which flush() stores.
  TRISPIKE_INLINE void write(Scalar* /*origin*/, int thread, PartitionId /*id*/, int count,
                             const Column<Scalar, M>& x) const {
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) scratch[thread * rhs_slot + k] = x.at[k];
    count_in(scratch + thread * rhs_slot) = count;
  }

  template <class Group>
  TRISPIKE_INLINE void flush(const Group& group, const Grid& grid, Scalar* x) const {
    warp_barrier(group);
    const Strided<Scalar>& array = problem.arrays.x;
    for_each_entry(group, grid, array.row == 1,
                   [&](int thread, int later, int k, int /*line*/, int /*row*/, const auto& at)
                       TRISPIKE_INLINE_LAMBDA {
                         Scalar* const slot = scratch + thread * rhs_slot + later * rhs_slot;
                         const Scalar value = slot[k];
                         if (k < count_in(slot)) store_global(at(x, array), value);
                       });
  }

 private:
  TRISPIKE_INLINE static int& count_in(Scalar* slot) { return *reinterpret_cast<int*>(slot + M); }

  template <class Group>
  TRISPIKE_INLINE static void warp_barrier(const Group& group) {
    group.barrier(compiled_traits.warp_threads);
  }

  /// Calls function(thread, later, k, line, row, at) for row k of the partition of
  /// `thread + later`. at(origin, array) is its global address. In one contiguous line, a
  /// thread's addresses differ by constants.
  template <class Group, class Function>
  TRISPIKE_INLINE static void for_each_entry(const Group& group, const Grid& grid, bool contiguous,
                                             const Function& function) {
    if (contiguous && grid.shape.lines == 1) {
      group.template for_each_entry<M>([&](int thread, int later, int k) TRISPIKE_INLINE_LAMBDA {
        const int row = thread * M + k;
        function(thread, later, k, 0, row + later * M,
                 [&](auto* origin, const auto& /*array*/) { return origin + row + later * M; });
      });
      return;
    }
    const auto in_lines = [&](auto unit_steps) TRISPIKE_INLINE_LAMBDA {
      group.template for_each_entry<M>([&](int thread, int later, int k) TRISPIKE_INLINE_LAMBDA {
        const PartitionId id = partition_of(grid, thread + later);
        const int row = id.part * M + k;
        function(thread, later, k, id.line, row, [&](auto* origin, const auto& array) {
          const unsigned step = decltype(unit_steps)::value ? 1U : static_cast<unsigned>(array.row);
          return origin + (id.line * static_cast<unsigned>(array.axis[0]) + row * step);
        });
      });
    };
    contiguous ? in_lines(std::true_type{}) : in_lines(std::false_type{});
  }
};

}  // namespace trispike::detail
