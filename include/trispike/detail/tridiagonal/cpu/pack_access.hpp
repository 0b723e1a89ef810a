// The rows of a tile whose lines are packs. Each lane of a pack stands for one team of a grid that has
// one line a team: lanes are different systems, or different tiles of one.
#pragma once

#include <trispike/detail/backend/simd_rows.hpp>
#include <trispike/detail/tridiagonal/form/form.hpp>
#include <trispike/detail/tridiagonal/tile/tile_output.hpp>

namespace trispike::detail {

template <class Scalar, int M, bool ManyColumns, int MaxLines>
class PackAccess {
  using R = RealOf<Scalar>;
  static constexpr int width = pack_width<R>;

 public:
  using Number = PackOf<Scalar>;
  static constexpr int rows = M;
  static constexpr bool many_columns = ManyColumns;
  static constexpr bool general = true;

  /// With `resumes`, a system whose status is Ok keeps that and its x.
  PackAccess(const Problem<Scalar>& problem, const Form<Scalar>& form, const Grid& grid, int lines,
             Index first_team, const TileOutput<Scalar>& output, bool resumes = false)
      : problem_(problem),
        form_(form),
        grid_(grid),
        line_count_(lines),
        first_team_(first_team),
        output_(output),
        resumes_(resumes) {}

  void begin() {
    const Arrays<Scalar>& arrays = problem_.arrays;
    for (int index = 0; index < line_count_; ++index) {
      Line& line = lines_[index];
      for (int i = 0; i < width; ++i) {
        const Index team = first_team_ + index * width + i;
        const TileIndex tile_index = tile_index_of(team);
        const Index length =
            output_.link(index * width + i, team < grid_.teams && tile_index.inside(), tile_index.run(0));
        const int count = tile_index.rows_of(length);
        const bool solved = resumes_ && count > 0 && status(tile_index) == Status::Ok;
        if (solved) output_.keep_answer(index * width + i);
        const bool opens_system = tile_index.first_row() == 0;
        line.rows.lanes[i] = static_cast<R>(count);
        line.opens_system.lanes[i] = opens_system ? -1 : 0;
        place(line.a, i, tile_index.origin(arrays.a), arrays.a.row, opens_system ? 1 : 0, count);
        place(line.b, i, tile_index.origin(arrays.b), arrays.b.row, 0, count);
        place(line.c, i, tile_index.origin(arrays.c), arrays.c.row, 0, count - 1);
        place(line.f, i, tile_index.origin(arrays.f), arrays.f.row, 0, count);
        place(line.x, i, tile_index.origin(arrays.x), arrays.x.row, 0, solved ? 0 : count);
        if (column_ == 0 && !plain_)
          describe(line, i, tile_index.describe(form_, problem_.systems, 0, length));
      }
      for (LaneRows<const Scalar>* input : {&line.a, &line.b, &line.c, &line.f})
        input->summarise(grid_.tile_rows);
      line.x.summarise(grid_.tile_rows);
    }
    const TileIndex next = column_ + 1 < grid_.columns ? tile_index_of(first_team_).next()
                                                       : tile_index_of(first_team_ + line_count_ * width);
    to_next_tile_ = next.origin(arrays.f) - lines_[0].f.origin[0];
  }
  void await() const {}

  TRISPIKE_HOST_INLINE Rows<Number, M> matrix(PartitionId id) const {
    const Line& line = lines_[id.line];
    Rows<Number, M> matrix;
    form_.a.is_stored() ? read(line.a, id, matrix.a) : fetch<0>(form_.a, id, matrix.a);
    form_.b.is_stored() ? read(line.b, id, matrix.b) : fetch<1>(form_.b, id, matrix.b);
    form_.c.is_stored() ? read(line.c, id, matrix.c) : fetch<2>(form_.c, id, matrix.c);
    matrix.count = count(id);
    pad(matrix, opens_system(id));
    return matrix;
  }

  TRISPIKE_HOST_INLINE Column<Number, M> column(PartitionId id) const {
    Column<Number, M> column;
    read(lines_[id.line].f, id, column.at);
    if (output_.pass() != Pass::Reduce || output_.head_rows() > 0) {
      const LaneRows<Scalar>& x = lines_[id.line].x;
      x.packed ? x.template prefetch_block<M>(id.part * M, to_next_tile_)
               : x.template prefetch<M>(id.part * M, 0);
    }
    return column;
  }

  TRISPIKE_HOST_INLINE void put(PartitionId id, PackMask<R> wanted, const Column<Number, M>& x) const {
    lines_[id.line].x.write(id.part * M, wanted, x.at);
  }

  void flush() const {}
  void prefetch_column() const {}

  bool next_column() {
    if (!ManyColumns || column_ + 1 == grid_.columns) return false;
    ++column_;
    begin();
    return true;
  }

  void rewind() {
    if (column_ == 0) return;
    column_ = 0;
    begin();
  }

  const Form<Scalar>& form() const { return form_; }
  const LineTerms<Number>& terms(int line) const { return lines_[line].terms; }
  Pack<R> count(PartitionId id) const { return lines_[id.line].rows + Pack<R>(-id.part * M); }
  PackMask<R> opens_system(PartitionId id) const {
    return lines_[id.line].opens_system && PackMask<R>(id.part == 0);
  }

 private:
  struct Line {
    LaneRows<const Scalar> a, b, c, f;
    LaneRows<Scalar> x;
    Pack<R> rows;
    PackMask<R> opens_system;
    LineTerms<Number> terms;
    LineForm<Scalar> forms[width];
  };

  static void describe(Line& line, int lane, const LineForm<Scalar>& form) {
    line.forms[lane] = form;
    set_lane<R>(line.terms.corner_a, lane, form.terms.corner_a);
    set_lane<R>(line.terms.corner_c, lane, form.terms.corner_c);
    set_lane<R>(line.terms.shift, lane, form.terms.shift);
    line.terms.pinned.lanes[lane] = static_cast<R>(form.terms.pinned);
  }

  template <int Which>
  [[gnu::noinline]] void fetch(const Source<Scalar>& source, PartitionId id, Number (&out)[M]) const {
    if (source.kind == SourceKind::constant) {
      Number value;
      for (int i = 0; i < width; ++i) set_lane<R>(value, i, source.constant);
      std::fill_n(out, M, value);
      return;
    }
    for (int i = 0; i < width; ++i) {
      Scalar entries[M] = {};
      form_.template fetch<Which>(lines_[id.line].forms[i], id.part * M, entries);
      for (int k = 0; k < M; ++k) set_lane<R>(out[k], i, entries[k]);
    }
  }

  Status status(const TileIndex& tile_index) const {
    return problem_.systems.status[problem_.systems.number(tile_index.run(0).system)];
  }

  TileIndex tile_index_of(Index team) const {
    return {grid_, static_cast<int>(std::min<Index>(team, grid_.teams - 1)), column_};
  }

  template <class T>
  static void place(LaneRows<T>& array, int lane, T* origin, Index stride, int from, int to) {
    array.origin[lane] = origin;
    array.stride = stride;
    array.from[lane] = from;
    array.to[lane] = to;
  }

  /// Prefetches the thread's next tile if that is one block. Otherwise it prefetches a few partitions ahead,
  /// which near the tile's end is in the next.
  TRISPIKE_HOST_INLINE void read(const LaneRows<const Scalar>& array, PartitionId id,
                                 Number (&out)[M]) const {
    constexpr int distance = 2;
    const int parts = grid_.shape.parts, part = id.part + std::min(distance, parts);
    if (array.packed) {
      array.template prefetch_block<M>(id.part * M, to_next_tile_);
    } else {
      array.template prefetch<M>((part < parts ? part : part - parts) * M, part < parts ? 0 : to_next_tile_);
    }
    array.read(id.part * M, out);
  }

  const Problem<Scalar>& problem_;
  const Form<Scalar>& form_;
  const bool plain_ = form_.is_plain();
  const Grid& grid_;
  int line_count_;
  Index first_team_;
  const TileOutput<Scalar>& output_;
  bool resumes_;
  int column_ = 0;
  Index to_next_tile_ = 0;
  Line lines_[MaxLines];
};

}  // namespace trispike::detail
