// Rows pass through scratch, so that global memory is read and written along them: coalesced where a
// system is contiguous, at any alignment. This is SPIKE's data marshaling, within a team.
#pragma once

#include <trispike/detail/form/factored_form.hpp>
#include <trispike/detail/tile/outlet.hpp>

namespace trispike::detail {

/// Each lane has a slot of 4 M + 1 words; the odd size keeps lanes on different banks. x replaces f
/// there. With several right-hand sides the matrix is needed only once: then a's place is a second
/// buffer, which the next f streams into, and the tree keeps its replays in the place of b and c. With kept
/// factors, the slot has only f.
///
/// Offsets within a tile must fit 31 bits.
template <class Scalar, int M, bool ManyColumns, class Crew, class AnyForm>
class StagedAccess {
  enum Place { of_f = 0, of_a = M, of_b = 2 * M, of_c = 3 * M };
  static constexpr bool reads_matrix = !is_factored<AnyForm>;
  static constexpr int slot_words =
      Kokkos::max(reads_matrix ? 4 * M : M, ManyColumns ? 2 * M + TileScratch<Scalar>::replay_words : 0) | 1;

  struct Line {
    Scalar* x;
    int rows;  ///< Site::rows_of() its system
    int rows_to_store;
    bool opens_system;
    typename AnyForm::Line form;
  };

 public:
  using Number = Scalar;
  static constexpr int rows = M;
  static constexpr bool many_columns = ManyColumns;
  static constexpr bool general = AnyForm::general;

  struct Buffers {
    Line* lines;
    Scalar* slots;

    template <class AnyCarver>
    TRISPIKE_INLINE Buffers(AnyCarver& carver, TileShape shape, auto& scratch)
        : lines(carver.template take<Line>(shape.lines)),
          slots(carver.template take<Scalar>(shape.lanes() * slot_words)) {
      if constexpr (ManyColumns && std::is_same_v<AnyCarver, ScratchPlan::Follower>) {
        scratch.replays = slots + of_b;
        scratch.replay_stride = slot_words;
      }
    }
  };

  TRISPIKE_INLINE StagedAccess(const Crew& crew, const Problem<Scalar>& problem, const AnyForm& form,
                               const Site& site, const Outlet<Scalar>& outlet, const Buffers& buffers)
      : crew_(crew),
        problem_(problem),
        form_(form),
        site_(site),
        outlet_(outlet),
        lines_(buffers.lines),
        slots_(buffers.slots) {}

  TRISPIKE_INLINE void begin() const {
    const Arrays<Scalar>& arrays = problem_.arrays;
    const Scalar *a = origin(site_, arrays.a), *b = origin(site_, arrays.b);
    const Scalar *c = origin(site_, arrays.c), *f = origin(site_, arrays.f);
    const int count = site_.rows_of(problem_.systems.rows), live_lines = site_.live_lines();
    const int first_a = site_.first_row() == 0 && !reads_corners<AnyForm> ? 1 : 0;
    constexpr int unread_c = reads_corners<AnyForm> ? 0 : 1;
    const bool contiguous =
        arrays.f.row == 1 && (!reads_matrix || (arrays.a.row == 1 && arrays.b.row == 1 && arrays.c.row == 1));
    each_entry(contiguous, first_a == 0 && goes_on(count), live_lines,
               [&](const auto& exists, int /*line*/, int row, Scalar* entry, const auto& at) {
                 if constexpr (reads_matrix) {
                   start_copy(entry + of_a, at(a, arrays.a),
                              form_.a.is_stored() && exists(row < count && row >= first_a));
                   start_copy(entry + of_b, at(b, arrays.b), form_.b.is_stored() && exists(row < count));
                   start_copy(entry + of_c, at(c, arrays.c),
                              form_.c.is_stored() && exists(row + unread_c < count));
                 }
                 start_copy(entry + of_f, at(f, arrays.f), exists(row < count));
               });
    describe_lines();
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
    if constexpr (!reads_corners<AnyForm>) pad(matrix, opens_system(lane));
    if constexpr (general) form_.fetch(lines_[lane.line].form, lane.part * M, matrix);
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
    Scalar* x = in_global(lines_[0].x);
    const int place = place_of_column(0), first_count = lines_[0].rows_to_store;
    each_entry(array.row == 1, goes_on(first_count), crew_.shape.lines,
               [&](const auto& exists, int line, int row, const Scalar* entry, const auto& at) {
                 const int count = line > 0 ? lines_[line].rows_to_store : first_count;
                 store_if(exists(row < count), at(x, array), entry + place);
               });
  }

  TRISPIKE_INLINE void prefetch_column() const {
    if constexpr (ManyColumns) {
      const Site next = site_.next();
      if (!next.inside()) return;
      const Strided<const Scalar>& array = problem_.arrays.f;
      const Scalar* f = origin(next, array);
      const int count = next.rows_of(problem_.systems.rows), place = place_of_column(1);
      each_entry(array.row == 1, goes_on(count), next.live_lines(),
                 [&](const auto& exists, int /*line*/, int row, Scalar* entry, const auto& at) {
                   start_copy(entry + place, at(f, array), exists(row < count));
                 });
    }
  }

  TRISPIKE_INLINE bool next_column() {
    if constexpr (ManyColumns) {
      if (!site_.next().inside()) return false;
      site_.move(1);
      crew_.barrier();
      describe_lines();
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
      site_.move(-site_.column());
      begin();
      await();
      crew_.barrier();
    }
  }

  TRISPIKE_INLINE const AnyForm& form() const { return form_; }
  TRISPIKE_INLINE const auto& terms(int line) const { return lines_[line].form.terms; }
  TRISPIKE_INLINE int count(Lane lane) const { return lines_[lane.line].rows - lane.part * M; }
  TRISPIKE_INLINE bool opens_system(Lane lane) const {
    return lane.part == 0 && lines_[lane.line].opens_system;
  }

 private:
  TRISPIKE_INLINE int place_of_column(int ahead) const {
    return ManyColumns && (site_.column() + ahead) % 2 != 0 ? of_a : of_f;
  }
  TRISPIKE_INLINE Scalar* slot(Lane lane) const { return slots_ + crew_.shape.index(lane) * slot_words; }

  TRISPIKE_INLINE static const Scalar* origin(const Site& site, const Strided<const Scalar>& array) {
    return afresh(site.origin(array));
  }

  TRISPIKE_INLINE void describe_lines() const {
    crew_.each(crew_.shape.lines, [&](int line) {
      const Index length = outlet_.link(line, line < site_.live_lines(), site_.run(line));
      Line& own = lines_[line];
      own.x = site_.origin(problem_.arrays.x);
      own.rows = site_.rows_of(length);
      own.rows_to_store = 0;
      own.opens_system = site_.first_row() == 0;
      if (general && site_.column() == 0) own.form = site_.describe(form_, problem_.systems, line, length);
    });
  }

  /// Visits the tile's entries with neighbouring threads on neighbouring rows, as f(exists, line, row, entry
  /// in scratch, at). exists(test) tells whether the entry is in a live line and passes the test; at(origin,
  /// array) is its address. In one contiguous line, a thread's addresses are constants apart. If that line is
  /// `inner`, as most tiles of a long system are, every test is known to pass.
  template <class Function>
  TRISPIKE_INLINE void each_entry(bool contiguous, bool inner, int live_lines,
                                  const Function& function) const {
    const auto in_one_line = [&](auto whole) TRISPIKE_INLINE_LAMBDA {
      crew_.template each_entry<M>([&](int part, int later, int k) {
        const int row = part * M + k;
        function([&](bool test) { return whole.value || (test && later < crew_.shape.parts - part); }, 0,
                 row + later * M, slots_ + (part * slot_words + k) + later * slot_words,
                 [&](auto* start, const auto& /*array*/) { return start + row + later * M; });
      });
    };
    if (contiguous && inner && crew_.shape.parts == site_.grid().threads) {
      in_one_line(std::true_type{});
    } else if (contiguous && crew_.shape.lines == 1) {
      in_one_line(std::false_type{});
    } else {
      crew_.template each_entry<M>([&](int first, int later, int k) {
        int line = first + later;
        const int part = site_.grid().by_parts.peel(line), row = part * M + k;
        function([&](bool test) { return test && line < live_lines; }, line < live_lines ? line : 0, row,
                 slot({line, part}) + k,
                 [&](auto* start, const auto& array) {
                   return start + (line * static_cast<unsigned>(array.axis[0]) +
                                   row * static_cast<unsigned>(array.row));
                 });
      });
    }
  }

  TRISPIKE_INLINE bool goes_on(int count) const { return count > site_.grid().tile_rows; }

  const Crew& crew_;
  const Problem<Scalar>& problem_;
  const AnyForm& form_;
  Site site_;
  const Outlet<Scalar>& outlet_;
  Line* lines_;
  Scalar* slots_;
};

}  // namespace trispike::detail
