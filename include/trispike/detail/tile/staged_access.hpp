// Rows pass through scratch, so that global memory is read and written along them: coalesced where a
// system is contiguous, at any alignment. This is SPIKE's data marshaling, within a team.
#pragma once

#include <trispike/detail/tile/outlet.hpp>

namespace trispike::detail {

/// Each lane has a slot of 4 M + 1 words; the odd size keeps lanes on different banks. x replaces f
/// there. With several right-hand sides the matrix is needed only once: then a's place is a second
/// buffer, which the next f streams into, and the tree keeps its replays in the place of b and c.
///
/// Offsets within a tile must fit 31 bits.
template <class Scalar, int M, bool ManyColumns, class Crew>
class StagedAccess {
  enum Place { of_f = 0, of_a = M, of_b = 2 * M, of_c = 3 * M };
  static constexpr int slot_words =
      (ManyColumns ? Kokkos::max(4 * M, 2 * M + TileScratch<Scalar>::replay_words) : 4 * M) | 1;

  struct Line {
    Scalar* x;
    int rows;  ///< rows_from() the tile's start
    int rows_to_store;
    bool opens_system;
  };

 public:
  using Number = Scalar;
  static constexpr int rows = M;
  static constexpr bool many_columns = ManyColumns;

  struct Buffers {
    Line* lines;
    Scalar* slots;

    template <bool Counting>
    TRISPIKE_INLINE Buffers(BasicCarver<Counting>& carver, TileShape shape, TileScratch<Scalar>& scratch)
        : lines(carver.template take<Line>(shape.lines)),
          slots(carver.template take<Scalar>(shape.lanes() * slot_words)) {
      if constexpr (ManyColumns && !Counting) {
        scratch.replays = slots + of_b;
        scratch.replay_stride = slot_words;
      }
    }
  };

  TRISPIKE_INLINE StagedAccess(const Crew& crew, const Problem<Scalar>& problem, const Route& route,
                               const Outlet<Scalar>& outlet, const Buffers& buffers)
      : crew_(crew),
        problem_(problem),
        route_(route),
        outlet_(outlet),
        lines_(buffers.lines),
        slots_(buffers.slots) {}

  TRISPIKE_INLINE void begin() const {
    const Site site = route_.site();
    const Arrays<Scalar>& arrays = problem_.arrays;
    const Scalar *a = site.origin(arrays.a), *b = site.origin(arrays.b);
    const Scalar *c = site.origin(arrays.c), *f = site.origin(arrays.f);
    const int count = rows_in_arrays(site);
    const int first_a = site.first_row() == 0 ? 1 : 0;
    const bool contiguous = arrays.a.row == 1 && arrays.b.row == 1 && arrays.c.row == 1 && arrays.f.row == 1;
    if (contiguous && first_a == 0 && goes_on(count)) {
      each_entry_of_one_line([&](int row, Scalar* entry) {
        start_copy(entry + of_a, a + row);
        start_copy(entry + of_b, b + row);
        start_copy(entry + of_c, c + row);
        start_copy(entry + of_f, f + row);
      });
    } else {
      each_entry(site.live_lines(), [&](bool live, int line, int row, Scalar* entry) {
        const bool present = live && row < count;
        start_copy(entry + of_a, a + offset(arrays.a, line, row), present && row >= first_a);
        start_copy(entry + of_b, b + offset(arrays.b, line, row), present);
        start_copy(entry + of_c, c + offset(arrays.c, line, row), live && row + 1 < count);
        start_copy(entry + of_f, f + offset(arrays.f, line, row), present);
      });
    }
    describe_lines(site);
  }
  TRISPIKE_INLINE void await() const { finish_copies(); }

  /// Reads the whole slot, whatever it holds past the system's end, and then pads.
  TRISPIKE_INLINE Rows<Scalar, M> matrix(Lane lane) const {
    const Scalar* own = slot(lane);
    Rows<Scalar, M> matrix;
    matrix.count = count(lane);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      matrix.a[k] = own[of_a + k];
      matrix.b[k] = own[of_b + k];
      matrix.c[k] = own[of_c + k];
    }
    pad(matrix, lane.part == 0 && lines_[lane.line].opens_system);
    return matrix;
  }

  TRISPIKE_INLINE Column<Scalar, M> column(Lane lane) const {
    const Scalar* own = slot(lane) + place_of_column(0);
    Column<Scalar, M> column;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) column.at[k] = own[k];
    pad(column, count(lane));
    return column;
  }

  TRISPIKE_INLINE void put(Lane lane, bool wanted, const Column<Scalar, M>& x) const {
    if (lane.part == 0) lines_[lane.line].rows_to_store = wanted ? lines_[lane.line].rows : 0;
    if (!wanted) return;
    Scalar* own = slot(lane) + place_of_column(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) own[k] = x.at[k];
  }

  TRISPIKE_INLINE void flush() const {
    crew_.barrier();
    const Strided<Scalar>& array = problem_.arrays.x;
    Scalar* x = lines_[0].x;
    const int place = place_of_column(0);
    if (array.row == 1 && goes_on(lines_[0].rows_to_store)) {
      each_entry_of_one_line([&](int row, const Scalar* entry) { in_global(x)[row] = entry[place]; });
    } else {
      each_entry(crew_.shape.lines, [&](bool live, int line, int row, const Scalar* entry) {
        if (live && row < lines_[line].rows_to_store) in_global(x)[offset(array, line, row)] = entry[place];
      });
    }
  }

  TRISPIKE_INLINE void prefetch_column() const {
    if constexpr (ManyColumns) {
      const Site next = route_.next();
      if (!next.inside()) return;
      const Strided<const Scalar>& array = problem_.arrays.f;
      const Scalar* f = next.origin(array);
      const int count = rows_in_arrays(next), place = place_of_column(1);
      if (array.row == 1 && goes_on(count)) {
        each_entry_of_one_line([&](int row, Scalar* entry) { start_copy(entry + place, f + row); });
      } else {
        each_entry(next.live_lines(), [&](bool live, int line, int row, Scalar* entry) {
          start_copy(entry + place, f + offset(array, line, row), live && row < count);
        });
      }
    }
  }

  TRISPIKE_INLINE bool next_column() {
    if constexpr (ManyColumns) {
      const Site next = route_.next();
      if (!next.inside()) return false;
      ++route_.column;
      crew_.barrier();
      describe_lines(next);
      await();
      crew_.barrier();
    }
    return ManyColumns;
  }

  /// Back to the first right-hand side. With only one, the rows that the rescue needs are still staged.
  TRISPIKE_INLINE void rewind() {
    if constexpr (ManyColumns) {
      await();
      crew_.barrier();
      route_.column = 0;
      route_.team = afresh(route_.team);
      begin();
      await();
      crew_.barrier();
    }
  }

 private:
  TRISPIKE_INLINE int place_of_column(int ahead) const {
    return ManyColumns && (route_.column + ahead) % 2 != 0 ? of_a : of_f;
  }
  TRISPIKE_INLINE int count(Lane lane) const { return lines_[lane.line].rows - lane.part * M; }
  TRISPIKE_INLINE Scalar* slot(Lane lane) const { return slots_ + crew_.shape.index(lane) * slot_words; }
  TRISPIKE_INLINE int rows_in_arrays(const Site& site) const {
    return rows_from(site.first_row(), problem_.systems.rows, route_.grid.tile_rows);
  }

  /// Whether the tile is one full line, in whole warps, that is not its system's last: most tiles of a
  /// long system. Its entries need no bounds, and their addresses are constants apart.
  TRISPIKE_INLINE bool goes_on(int count) const {
    const Grid& grid = route_.grid;
    return count > grid.tile_rows && grid.shape.parts == grid.threads;
  }

  TRISPIKE_INLINE void describe_lines(const Site& site) const {
    crew_.each(crew_.shape.lines, [&](int line) {
      const Index length = outlet_.link(line, line < site.live_lines(), site.run(line));
      lines_[line] = {site.origin(problem_.arrays.x),
                      rows_from(site.first_row(), length, route_.grid.tile_rows), 0, site.first_row() == 0};
    });
  }

  template <class T>
  TRISPIKE_INLINE static int offset(const Strided<T>& array, int line, int row) {
    return line * static_cast<int>(array.axis[0]) + row * static_cast<int>(array.row);
  }

  // Both visit the tile's entries with neighbouring threads on neighbouring rows.
  template <class Function>
  TRISPIKE_INLINE void each_entry_of_one_line(const Function& function) const {
    crew_.template each_entry<M>(
        [&](int part, int k) { function(part * M + k, slots_ + part * slot_words + k); });
  }
  template <class Function>
  TRISPIKE_INLINE void each_entry(int live_lines, const Function& function) const {
    crew_.template each_entry<M>([&](int line, int k) {
      const int part = route_.grid.by_parts.peel(line);
      function(line < live_lines, line, part * M + k, slot({line, part}) + k);
    });
  }

  const Crew& crew_;
  const Problem<Scalar>& problem_;
  Route route_;
  const Outlet<Scalar>& outlet_;
  Line* lines_;
  Scalar* slots_;
};

}  // namespace trispike::detail
