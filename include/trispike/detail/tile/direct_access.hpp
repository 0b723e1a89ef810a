// Each lane reads and writes its own rows. That is coalesced where neighbouring systems are
// neighbours in memory, and keeps no rows in scratch.
#pragma once

#include <trispike/detail/form/factored_form.hpp>
#include <trispike/detail/tile/outlet.hpp>

namespace trispike::detail {

template <class Scalar, int M, class Crew, class AnyForm, class SiteType = Site>
class DirectAccess {
  struct Line {
    const Scalar *a, *b, *c, *f;
    Scalar* x;
    int rows;  ///< Site::rows_of() its system
    bool opens_system;
    typename AnyForm::Line form;
  };

 public:
  using Number = Scalar;
  static constexpr int rows = M;
  static constexpr bool many_columns = false;
  static constexpr bool general = AnyForm::general;

  struct Buffers {
    Line* lines;

    template <class AnyCarver>
    TRISPIKE_INLINE Buffers(AnyCarver& carver, TileShape shape, auto& /*scratch*/)
        : lines(carver.template take<Line>(shape.lines)) {}
  };

  TRISPIKE_INLINE DirectAccess(const Crew& crew, const Problem<Scalar>& problem, const AnyForm& form,
                               const SiteType& site, const Outlet<Scalar>& outlet, const Buffers& buffers)
      : crew_(crew),
        arrays_(problem.arrays),
        systems_(problem.systems),
        form_(form),
        site_(site),
        outlet_(outlet),
        lines_(buffers.lines) {}

  TRISPIKE_INLINE void begin() const {
    crew_.each(crew_.shape.lines, [&](int line) {
      const Index length = outlet_.link(line, line < site_.live_lines(), site_.run(line));
      lines_[line] = {site_.origin(arrays_.a, line), site_.origin(arrays_.b, line),
                      site_.origin(arrays_.c, line), site_.origin(arrays_.f, line),
                      site_.origin(arrays_.x, line), site_.rows_of(length),
                      site_.first_row() == 0,        site_.describe(form_, systems_, line, length)};
    });
  }
  TRISPIKE_INLINE void await() const {}

  TRISPIKE_INLINE Rows<Scalar, M> matrix(Lane lane) const {
    const Line& line = lines_[lane.line];
    auto a = walker(line.a, arrays_.a, lane), b = walker(line.b, arrays_.b, lane),
         c = walker(line.c, arrays_.c, lane);
    constexpr bool ring = reads_corners<AnyForm>;
    const bool opens = opens_system(lane);
    Rows<Scalar, M> matrix;
    matrix.count = count(lane);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k, a.advance(), b.advance(), c.advance()) {
      matrix.a[k] =
          form_.a.is_stored() && k < matrix.count && (k > 0 || !opens || ring) ? a.load() : Scalar(0);
      matrix.b[k] = form_.b.is_stored() && k < matrix.count ? b.load() : Scalar(1);
      matrix.c[k] = form_.c.is_stored() && k + (ring ? 0 : 1) < matrix.count ? c.load() : Scalar(0);
    }
    if constexpr (general) form_.fetch(line.form, lane.part * M, matrix);
    return matrix;
  }

  TRISPIKE_INLINE Column<Scalar, M> column(Lane lane) const {
    auto f = walker(lines_[lane.line].f, arrays_.f, lane);
    const int present = count(lane);
    Column<Scalar, M> column;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k, f.advance()) column.at[k] = k < present ? f.load() : Scalar(0);
    return column;
  }

  TRISPIKE_INLINE void put(Lane lane, bool wanted, const Column<Scalar, M>& x) const {
    auto out = walker(lines_[lane.line].x, arrays_.x, lane);
    const int stored = wanted ? count(lane) : 0;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k, out.advance()) {
      if (k < stored) out.store(x.at[k]);
    }
  }

  TRISPIKE_INLINE void flush() const {}
  TRISPIKE_INLINE void prefetch_column() const {}

  TRISPIKE_INLINE bool next_column() const { return false; }
  TRISPIKE_INLINE void rewind() const {}

  TRISPIKE_INLINE const AnyForm& form() const { return form_; }
  TRISPIKE_INLINE const auto& terms(int line) const { return lines_[line].form.terms; }
  TRISPIKE_INLINE int count(Lane lane) const { return lines_[lane.line].rows - lane.part * M; }
  TRISPIKE_INLINE bool opens_system(Lane lane) const {
    return lines_[lane.line].opens_system && lane.part == 0;
  }

 private:
  /// Only an in-kernel call may have its rows in scratch.
  static constexpr bool may_be_scratch = !std::is_same_v<SiteType, Site>;
  /// Rows would push kept factors out of L1.
  static constexpr bool spares_l1 = is_factored<AnyForm>;

  /// Steps down a lane's rows by one addition each.
  template <class T>
  struct Walker {
    T* at;
    Index stride;

    TRISPIKE_INLINE void advance() { at = afresh(at + stride); }
    TRISPIKE_INLINE Scalar load() const { return may_be_scratch ? *at : load_global<spares_l1>(at); }
    TRISPIKE_INLINE void store(const Scalar& value) const {
      if constexpr (may_be_scratch) {
        *at = value;
      } else {
        store_global<spares_l1>(at, value);
      }
    }
  };

  template <class T>
  TRISPIKE_INLINE static Walker<T> walker(T* origin, const Strided<T>& array, Lane lane) {
    const Index stride = afresh(array.row);
    return {origin + lane.part * M * stride, stride};
  }

  const Crew& crew_;
  const Arrays<Scalar>& arrays_;
  const Systems& systems_;
  const AnyForm& form_;
  SiteType site_;
  const Outlet<Scalar>& outlet_;
  Line* lines_;
};

}  // namespace trispike::detail
