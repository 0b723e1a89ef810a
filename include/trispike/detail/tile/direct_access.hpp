// Each lane reads and writes its own rows. That is coalesced where neighbouring systems are
// neighbours in memory, and keeps no rows in scratch.
#pragma once

#include <trispike/detail/tile/outlet.hpp>

namespace trispike::detail {

template <class Scalar, int M, bool ManyColumns, class Crew, class RouteType = Route>
class DirectAccess {
  struct Line {
    const Scalar *a, *b, *c, *f;
    Scalar* x;
    int rows;  ///< rows_from() the tile's start
    bool opens_system;
  };

 public:
  using Number = Scalar;
  static constexpr int rows = M;
  static constexpr bool many_columns = ManyColumns;

  struct Buffers {
    Line* lines;

    template <bool Counting>
    TRISPIKE_INLINE Buffers(BasicCarver<Counting>& carver, TileShape shape, TileScratch<Scalar>& scratch)
        : lines(carver.template take<Line>(shape.lines)) {
      if constexpr (ManyColumns) {
        scratch.replay_stride = TileScratch<Scalar>::replay_words | 1;
        scratch.replays = carver.template take<Scalar>(shape.lanes() * scratch.replay_stride);
      }
    }
  };

  TRISPIKE_INLINE DirectAccess(const Crew& crew, const Problem<Scalar>& problem, const RouteType& route,
                               const Outlet<Scalar>& outlet, const Buffers& buffers)
      : crew_(crew), arrays_(problem.arrays), route_(route), outlet_(outlet), lines_(buffers.lines) {}

  TRISPIKE_INLINE void begin() const {
    crew_.each(crew_.shape.lines, [&](int line) {
      const auto site = route_.site();
      const Index length = outlet_.link(line, line < site.live_lines(), site.run(line));
      lines_[line] = {
          site.origin(arrays_.a, line), site.origin(arrays_.b, line),
          site.origin(arrays_.c, line), site.origin(arrays_.f, line),
          site.origin(arrays_.x, line), rows_from(site.first_row(), length, crew_.shape.parts * M),
          site.first_row() == 0};
    });
  }
  TRISPIKE_INLINE void await() const {}

  TRISPIKE_INLINE Rows<Scalar, M> matrix(Lane lane) const {
    const Line& line = lines_[lane.line];
    const auto a = cursor(line.a, arrays_.a, lane), b = cursor(line.b, arrays_.b, lane),
               c = cursor(line.c, arrays_.c, lane);
    const bool opens_system = line.opens_system && lane.part == 0;
    Rows<Scalar, M> matrix;
    matrix.count = count(lane);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      matrix.a[k] = k < matrix.count && (k > 0 || !opens_system) ? a[k] : Scalar(0);
      matrix.b[k] = k < matrix.count ? b[k] : Scalar(1);
      matrix.c[k] = k + 1 < matrix.count ? c[k] : Scalar(0);
    }
    return matrix;
  }

  TRISPIKE_INLINE Column<Scalar, M> column(Lane lane) const {
    const auto f = cursor(lines_[lane.line].f, arrays_.f, lane);
    const int present = count(lane);
    Column<Scalar, M> column;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) column.at[k] = k < present ? f[k] : Scalar(0);
    return column;
  }

  TRISPIKE_INLINE void put(Lane lane, bool wanted, const Column<Scalar, M>& x) const {
    const auto out = cursor(lines_[lane.line].x, arrays_.x, lane);
    const int stored = wanted ? count(lane) : 0;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      if (k < stored) out[k] = x.at[k];
    }
  }

  TRISPIKE_INLINE void flush() const {}
  TRISPIKE_INLINE void prefetch_column() const {}

  TRISPIKE_INLINE bool next_column() {
    if constexpr (ManyColumns) {
      if (!route_.next().inside()) return false;
      go_to(route_.column + 1);
    }
    return ManyColumns;
  }

  /// Back to the first right-hand side.
  TRISPIKE_INLINE void rewind() {
    if constexpr (ManyColumns) go_to(0);
  }

 private:
  TRISPIKE_INLINE void go_to(int column) {
    route_.column = column;
    route_.team = afresh(route_.team);
    crew_.barrier();
    begin();
    crew_.barrier();
  }

  TRISPIKE_INLINE int count(Lane lane) const { return lines_[lane.line].rows - lane.part * M; }

  template <class T>
  TRISPIKE_INLINE static Cursor<T> cursor(T* origin, const Strided<T>& array, Lane lane) {
    const Index stride = afresh(array.row);
    return {origin + lane.part * M * stride, stride};
  }

  const Crew& crew_;
  const Arrays<Scalar>& arrays_;
  RouteType route_;
  const Outlet<Scalar>& outlet_;
  Line* lines_;
};

}  // namespace trispike::detail
