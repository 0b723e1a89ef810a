// Each thread reads and writes its partition's rows in place. Neighbouring threads take neighbouring lines,
// so that is coalesced where systems are interleaved.
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/core/tile_index.hpp>
#include <trispike/detail/form/form.hpp>

namespace trispike::detail {

/// `IsNarrow` is for tiles whose rows may be narrower than a cache line.
template <class Scalar, int M, class AnyForm, bool IsNarrow>
struct DirectRows {
  static constexpr bool is_staged = false;

  const Problem<Scalar>& problem;
  const AnyForm& form;
  Scalar* scratch;

  TRISPIKE_INLINE static constexpr int kept_words(int /*threads*/) { return 0; }
  TRISPIKE_INLINE static constexpr int passing_words(int /*threads*/) { return 0; }

  TRISPIKE_INLINE static PartitionId partition_of(const Grid& grid, int thread) {
    const int line = grid.by_lines.divide_in_place(thread);
    return {line, thread};
  }

  template <class Group>
  TRISPIKE_INLINE void fetch(const Group& /*group*/, const TileIndex& /*tile*/) const {}

  /// Reads the entries that exist, of a partition with `rows.count` rows from its first to its system's end.
  TRISPIKE_INLINE void read(const TileIndex& tile, int /*thread*/, PartitionId id, Index begin,
                            Rows<Scalar, M>& rows, Column<Scalar, M>& f) const {
    read_matrix(tile, id, begin, rows);
    const Scalar* entry = first_of(tile, problem.arrays.f, id, begin);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k, entry = prevent_hoisting(entry + problem.arrays.f.row))
      f.at[k] = k < rows.count ? load_global<IsNarrow>(entry) : Scalar(0);
    pad_diagonal(rows);
  }

  TRISPIKE_INLINE void read_matrix(const TileIndex& tile, PartitionId id, Index begin,
                                   Rows<Scalar, M>& rows) const {
    constexpr bool ring = reads_corners<AnyForm>;
    const Arrays<Scalar>& arrays = problem.arrays;
    const Scalar *a = first_of(tile, arrays.a, id, begin), *b = first_of(tile, arrays.b, id, begin),
                 *c = first_of(tile, arrays.c, id, begin);
    const bool has_first_a = ring || id.part > 0 || tile.tile() > 0;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      rows.a[k] = form.a.is_stored() && k < rows.count && (k > 0 || has_first_a) ? load_global<IsNarrow>(a)
                                                                                 : Scalar(0);
      rows.b[k] = form.b.is_stored() && k < rows.count ? load_global<IsNarrow>(b) : Scalar(0);
      rows.c[k] =
          form.c.is_stored() && k + (ring ? 0 : 1) < rows.count ? load_global<IsNarrow>(c) : Scalar(0);
      a = prevent_hoisting(a + arrays.a.row);
      b = prevent_hoisting(b + arrays.b.row);
      c = prevent_hoisting(c + arrays.c.row);
    }
  }

  /// The branch also makes nvcc start all loads before it waits for the first.
  TRISPIKE_INLINE static void pad_diagonal(Rows<Scalar, M>& rows) {
    if (!unlikely_branch(rows.count < M)) return;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) rows.b[k] = select(k < rows.count, rows.b[k], Scalar(1));
  }

  /// Stores the first `count` unknowns. `origin` is the first row of the tile's first line in x.
  TRISPIKE_INLINE void write(Scalar* origin, int /*thread*/, PartitionId id, int count,
                             const Column<Scalar, M>& x) const {
    Scalar* entry = origin + id.line * problem.arrays.x.axis[0] + id.part * M * problem.arrays.x.row;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k, entry = prevent_hoisting(entry + problem.arrays.x.row)) {
      if (k < count) store_global(entry, x.at[k]);
    }
  }

  template <class Group>
  TRISPIKE_INLINE void flush(const Group& /*group*/, const Grid& /*grid*/, Scalar* /*origin*/) const {}

 private:
  template <class T>
  TRISPIKE_INLINE static T* first_of(const TileIndex& tile, const Strided<T>& array, PartitionId id,
                                     Index begin) {
    return tile.origin(array, id.line, begin) + id.part * M * array.row;
  }
};

}  // namespace trispike::detail
