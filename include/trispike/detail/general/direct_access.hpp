// Each thread reads and writes its partition's rows in place. That is coalesced where neighbouring systems
// are neighbours in memory, and keeps no rows in scratch.
#pragma once

#include <trispike/detail/form/form.hpp>
#include <trispike/detail/general/concepts.hpp>
#include <trispike/detail/general/scratch.hpp>
#include <trispike/detail/general/tile_output.hpp>

namespace trispike::detail {

template <class Scalar, int M, ThreadGroup Group, MatrixForm AnyForm, class AnyTileIndex = TileIndex>
class DirectAccess {
  struct Line {
    const Scalar *a, *b, *c, *f;
    Scalar* x;
    int rows;  ///< TileIndex::rows_of() its system
    bool opens_system;
    typename AnyForm::Line form;
  };

 public:
  using Number = Scalar;
  static constexpr int rows = M;
  static constexpr bool general = AnyForm::general;

  struct Buffers {
    Line* lines;

    template <class Allocator>
    TRISPIKE_INLINE constexpr Buffers(Allocator& allocator, TileShape shape)
        : lines(allocator.template allocate<Line>(shape.lines)) {}
  };

  TRISPIKE_INLINE DirectAccess(const Group& group, const Problem<Scalar>& problem, const AnyForm& form,
                               const AnyTileIndex& tile_index, const TileOutput<Scalar>& output,
                               const Buffers& buffers)
      : group_(group),
        arrays_(problem.arrays),
        systems_(problem.systems),
        form_(form),
        tile_index_(tile_index),
        output_(output),
        lines_(buffers.lines) {}

  TRISPIKE_INLINE void begin() const {
    group_.for_each(group_.shape.lines, [&](int line) {
      const Index length = output_.link(line, line < tile_index_.live_lines(), tile_index_.run(line));
      const Index begin = takes_begins && length > 0 ? systems_.begin_of(tile_index_.run(line).system) : 0;
      const auto origin = [&](const auto& array)
                              TRISPIKE_INLINE_LAMBDA { return tile_index_.origin(array, line, begin); };
      lines_[line] = {origin(arrays_.a),
                      origin(arrays_.b),
                      origin(arrays_.c),
                      origin(arrays_.f),
                      origin(arrays_.x),
                      tile_index_.rows_of(length),
                      tile_index_.first_row() == 0,
                      tile_index_.describe(form_, systems_, line, length, begin)};
    });
  }
  TRISPIKE_INLINE void await() const {}

  TRISPIKE_INLINE Rows<Scalar, M> matrix(PartitionId id) const {
    const Line& line = lines_[id.line];
    auto a = row_pointer(line.a, arrays_.a, id), b = row_pointer(line.b, arrays_.b, id),
         c = row_pointer(line.c, arrays_.c, id);
    constexpr bool ring = reads_corners<AnyForm>;
    const bool opens = opens_system(id);
    Rows<Scalar, M> matrix;
    matrix.count = count(id);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k, a.advance(), b.advance(), c.advance()) {
      matrix.a[k] =
          form_.a.is_stored() && k < matrix.count && (k > 0 || !opens || ring) ? a.load() : Scalar(0);
      matrix.b[k] = form_.b.is_stored() && k < matrix.count ? b.load() : Scalar(1);
      matrix.c[k] = form_.c.is_stored() && k + (ring ? 0 : 1) < matrix.count ? c.load() : Scalar(0);
    }
    if constexpr (general) form_.fetch(line.form, id.part * M, matrix);
    return matrix;
  }

  TRISPIKE_INLINE Column<Scalar, M> column(PartitionId id) const {
    auto f = row_pointer(lines_[id.line].f, arrays_.f, id);
    const int present = count(id);
    Column<Scalar, M> column;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k, f.advance()) column.at[k] = k < present ? f.load() : Scalar(0);
    return column;
  }

  TRISPIKE_INLINE void put(PartitionId id, bool wanted, const Column<Scalar, M>& x) const {
    auto out = row_pointer(lines_[id.line].x, arrays_.x, id);
    const int stored = wanted ? count(id) : 0;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k, out.advance()) {
      if (k < stored) out.store(x.at[k]);
    }
  }

  TRISPIKE_INLINE void flush() const {}

  TRISPIKE_INLINE const AnyForm& form() const { return form_; }
  TRISPIKE_INLINE const auto& terms(int line) const { return lines_[line].form.terms; }
  TRISPIKE_INLINE int count(PartitionId id) const { return lines_[id.line].rows - id.part * M; }
  TRISPIKE_INLINE bool opens_system(PartitionId id) const {
    return lines_[id.line].opens_system && id.part == 0;
  }

 private:
  /// Only an in-kernel call may have its rows in scratch.
  static constexpr bool may_be_scratch = !std::is_same_v<AnyTileIndex, TileIndex>;
  /// No in-kernel call is ragged.
  static constexpr bool takes_begins = takes_lengths<AnyForm> && std::is_same_v<AnyTileIndex, TileIndex>;

  /// Steps down a partition's rows by one addition each.
  template <class T>
  struct RowPointer {
    T* at;
    Index stride;

    TRISPIKE_INLINE void advance() { at = prevent_hoisting(at + stride); }
    TRISPIKE_INLINE Scalar load() const { return may_be_scratch ? *at : load_global(at); }
    TRISPIKE_INLINE void store(const Scalar& value) const {
      if constexpr (may_be_scratch) {
        *at = value;
      } else {
        store_global(at, value);
      }
    }
  };

  template <class T>
  TRISPIKE_INLINE static RowPointer<T> row_pointer(T* origin, const Strided<T>& array, PartitionId id) {
    const Index stride = prevent_hoisting(array.row);
    return {origin + id.part * M * stride, stride};
  }

  const Group& group_;
  const Arrays<Scalar>& arrays_;
  const Systems& systems_;
  const AnyForm& form_;
  AnyTileIndex tile_index_;
  const TileOutput<Scalar>& output_;
  Line* lines_;
};

}  // namespace trispike::detail
