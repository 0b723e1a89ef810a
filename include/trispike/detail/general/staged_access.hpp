// Rows pass through scratch, so that global memory is read and written along them: coalesced where a
// system is contiguous, at any alignment. This is SPIKE's data marshaling, within a team.
#pragma once

#include <trispike/detail/backend/scratch_copies.hpp>
#include <trispike/detail/form/form.hpp>
#include <trispike/detail/general/concepts.hpp>
#include <trispike/detail/general/scratch.hpp>
#include <trispike/detail/general/tile_output.hpp>

namespace trispike::detail {

/// Whether rows are closer in x than systems are, and a tile's offsets fit the staged kernel's 31 bits. That
/// kernel copies the same rows of every line, so it cannot take systems that begin at rows of their own.
template <class Scalar>
bool suits_staging(const Problem<Scalar>& problem, const Batch& batch) {
  if (problem.systems.has_begins()) return false;
  const Arrays<Scalar>& arrays = problem.arrays;
  // A tile has at most 2^12 rows and 2^6 lines, and only one line if its systems are longer than that.
  const auto fits = [&](const auto& array) {
    return array.row < (1 << 17) && (array.axis[0] < (1 << 24) || batch.rows > (1 << 12));
  };
  return (batch.extent[0] == 1 || arrays.x.row <= arrays.x.axis[0]) && fits(arrays.a) && fits(arrays.b) &&
         fits(arrays.c) && fits(arrays.f) && fits(arrays.x);
}

/// Each partition has a slot of 4 M + 1 words in scratch, for f, a, b and c. The odd size keeps neighbouring
/// threads on different banks. x overwrites f in the slot.
///
/// Offsets within a tile must fit 31 bits.
template <class Scalar, int M, ThreadGroup Group, MatrixForm AnyForm>
class StagedAccess {
  enum Offset { f_offset = 0, a_offset = M, b_offset = 2 * M, c_offset = 3 * M };
  static constexpr int slot_words = 4 * M + 1;

  struct Line {
    Scalar* x;
    int rows;  ///< TileIndex::rows_of() its system
    int rows_to_store;
    bool opens_system;
    typename AnyForm::Line form;
  };

 public:
  using Number = Scalar;
  static constexpr int rows = M;
  static constexpr bool general = AnyForm::general;

  struct Buffers {
    Line* lines;
    Scalar* slots;

    template <class Allocator>
    TRISPIKE_INLINE Buffers(Allocator& allocator, TileShape shape)
        : lines(allocator.template allocate<Line>(shape.lines)),
          slots(allocator.template allocate<Scalar>(shape.partitions() * slot_words)) {}
  };

  TRISPIKE_INLINE StagedAccess(const Group& group, const Problem<Scalar>& problem, const AnyForm& form,
                               const TileIndex& tile_index, const TileOutput<Scalar>& output,
                               const Buffers& buffers)
      : group_(group),
        problem_(problem),
        form_(form),
        tile_index_(tile_index),
        output_(output),
        lines_(buffers.lines),
        slots_(buffers.slots) {}

  TRISPIKE_INLINE void begin() const {
    const Arrays<Scalar>& arrays = problem_.arrays;
    const Scalar *a = origin(tile_index_, arrays.a), *b = origin(tile_index_, arrays.b);
    const Scalar *c = origin(tile_index_, arrays.c), *f = origin(tile_index_, arrays.f);
    const int count = tile_index_.rows_of(problem_.systems.rows), live_lines = tile_index_.live_lines();
    const int first_a = tile_index_.first_row() == 0 && !reads_corners<AnyForm> ? 1 : 0;
    constexpr int unread_c = reads_corners<AnyForm> ? 0 : 1;
    const bool contiguous = arrays.f.row == 1 && arrays.a.row == 1 && arrays.b.row == 1 && arrays.c.row == 1;
    for_each_entry(contiguous, first_a == 0 && continues_past_tile(count), live_lines,
                   [&](const auto& exists, int /*line*/, int row, Scalar* entry, const auto& at) {
                     start_copy(entry + a_offset, at(a, arrays.a),
                                form_.a.is_stored() && exists(row < count && row >= first_a));
                     start_copy(entry + b_offset, at(b, arrays.b),
                                form_.b.is_stored() && exists(row < count));
                     start_copy(entry + c_offset, at(c, arrays.c),
                                form_.c.is_stored() && exists(row + unread_c < count));
                     start_copy(entry + f_offset, at(f, arrays.f), exists(row < count));
                   });
    describe_lines();
  }
  TRISPIKE_INLINE void await() const { finish_copies(); }

  /// Reads the whole slot, whatever it holds past the system's end, and then pads.
  TRISPIKE_INLINE Rows<Scalar, M> matrix(PartitionId id) const {
    const Scalar* words = slot(id);
    Rows<Scalar, M> matrix;
    matrix.count = count(id);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      matrix.a[k] = words[a_offset + k];
      matrix.b[k] = words[b_offset + k];
      matrix.c[k] = words[c_offset + k];
    }
    if constexpr (!reads_corners<AnyForm>) pad(matrix, opens_system(id));
    if constexpr (general) form_.fetch(lines_[id.line].form, id.part * M, matrix);
    return matrix;
  }

  TRISPIKE_INLINE Column<Scalar, M> column(PartitionId id) const {
    const Scalar* words = slot(id) + f_offset;
    Column<Scalar, M> column;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) column.at[k] = words[k];
    pad(column, count(id));
    return column;
  }

  TRISPIKE_INLINE void put(PartitionId id, bool wanted, const Column<Scalar, M>& x) const {
    if (id.part == 0) lines_[id.line].rows_to_store = wanted ? lines_[id.line].rows : 0;
    if (!wanted) return;
    Scalar* words = slot(id) + f_offset;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) words[k] = x.at[k];
  }

  TRISPIKE_INLINE void flush() const {
    group_.barrier();
    const Strided<Scalar>& array = problem_.arrays.x;
    Scalar* x = assume_global(lines_[0].x);
    const int first_count = lines_[0].rows_to_store;
    for_each_entry(array.row == 1, continues_past_tile(first_count), group_.shape.lines,
                   [&](const auto& exists, int line, int row, const Scalar* entry, const auto& at) {
                     const int count = line > 0 ? lines_[line].rows_to_store : first_count;
                     store_if(exists(row < count), at(x, array), entry + f_offset);
                   });
  }

  TRISPIKE_INLINE const AnyForm& form() const { return form_; }
  TRISPIKE_INLINE const auto& terms(int line) const { return lines_[line].form.terms; }
  TRISPIKE_INLINE int count(PartitionId id) const { return lines_[id.line].rows - id.part * M; }
  TRISPIKE_INLINE bool opens_system(PartitionId id) const {
    return id.part == 0 && lines_[id.line].opens_system;
  }

 private:
  TRISPIKE_INLINE Scalar* slot(PartitionId id) const { return slots_ + group_.shape.index(id) * slot_words; }

  TRISPIKE_INLINE static const Scalar* origin(const TileIndex& tile_index,
                                              const Strided<const Scalar>& array) {
    return prevent_hoisting(tile_index.origin(array));
  }

  TRISPIKE_INLINE void describe_lines() const {
    group_.for_each(group_.shape.lines, [&](int line) {
      const Index length = output_.link(line, line < tile_index_.live_lines(), tile_index_.run(line));
      Line& entry = lines_[line];
      entry.x = tile_index_.origin(problem_.arrays.x);
      entry.rows = tile_index_.rows_of(length);
      entry.rows_to_store = 0;
      entry.opens_system = tile_index_.first_row() == 0;

      entry.form = tile_index_.describe(form_, problem_.systems, line, length);
    });
  }

  /// Visits the tile's entries with neighbouring threads on neighbouring rows, calling function(exists,
  /// line, row, entry in scratch, at). exists(test) tells whether the entry is in a used line and passes
  /// the test, and at(origin, array) is its global address. If the tile is one contiguous line, a
  /// thread's addresses differ by constants. If that line is also `inner`, touching neither end of its
  /// system, the tests are compiled out.
  template <class Function>
  TRISPIKE_INLINE void for_each_entry(bool contiguous, bool inner, int live_lines,
                                      const Function& function) const {
    const auto in_one_line = [&](auto whole) TRISPIKE_INLINE_LAMBDA {
      group_.template for_each_entry<M>([&](int part, int later, int k) {
        const int row = part * M + k;
        function([&](bool test) { return whole.value || (test && later < group_.shape.parts - part); }, 0,
                 row + later * M, slots_ + (part * slot_words + k) + later * slot_words,
                 [&](auto* start, const auto& /*array*/) { return start + row + later * M; });
      });
    };
    if (contiguous && inner && group_.shape.parts == tile_index_.grid().threads) {
      in_one_line(std::true_type{});
    } else if (contiguous && group_.shape.lines == 1) {
      in_one_line(std::false_type{});
    } else {
      group_.template for_each_entry<M>([&](int first, int later, int k) {
        int line = first + later;
        const int part = tile_index_.grid().by_parts.divide_in_place(line), row = part * M + k;
        function([&](bool test) { return test && line < live_lines; }, line < live_lines ? line : 0, row,
                 slot({line, part}) + k,
                 [&](auto* start, const auto& array) {
                   return start + (line * static_cast<unsigned>(array.axis[0]) +
                                   row * static_cast<unsigned>(array.row));
                 });
      });
    }
  }

  TRISPIKE_INLINE bool continues_past_tile(int count) const { return count > tile_index_.grid().tile_rows; }

  const Group& group_;
  const Problem<Scalar>& problem_;
  const AnyForm& form_;
  TileIndex tile_index_;
  const TileOutput<Scalar>& output_;
  Line* lines_;
  Scalar* slots_;
};

}  // namespace trispike::detail
