// The rows of one whole system, in plain scalars. A pack would spend most of its time on its empty lanes. The
// operations on each number are the same as in a lane of a pack, and so are the bits of x.
#pragma once

#include <trispike/detail/lean/cpu/panel_rows.hpp>

namespace trispike::detail {

/// It offers what EndToEnd uses of PanelRows, for a panel of one pack of one lane.
template <class Scalar>
class OneSystem {
 public:
  using V = Scalar;
  static constexpr int M = block_rows_of<Scalar>;

  OneSystem(const HostProblem<Scalar>& problem, const Panel& panel)
      : problem_(problem), system_(panel.system) {
    if (is_plain_) return;
    const Systems& systems = problem.systems;
    const Coordinates own = systems.coordinates(problem.grid.line_of(panel, 0).system);
    line_ = problem.form.describe(own, own.dot(systems.number_stride), systems.rows, 0, tile_rows());
  }

  const HostProblem<Scalar>& problem() const { return problem_; }
  int tile_rows() const { return problem_.grid.tile_rows; }
  static constexpr int packs() { return 1; }
  static constexpr bool live(int /*pack*/) { return true; }

  TRISPIKE_HOST_INLINE void read_rows(int /*pack*/, int first, int count, Rows<V, M>& rows) const {
    const Form<Scalar>& form = problem_.form;
    const int left = tile_rows() - first;
    if (form.a.is_stored()) copy(problem_.arrays.a, first, {first == 0 ? 1 : 0, count}, rows.a);
    if (form.b.is_stored()) copy(problem_.arrays.b, first, {0, count}, rows.b);
    if (form.c.is_stored()) copy(problem_.arrays.c, first, {0, std::min(count, left - 1)}, rows.c);
    if (!is_plain_) form.fetch(line_, first, rows);
    if (first == 0) rows.a[0] = Scalar(0);
    if (left <= M) rows.c[left - 1] = Scalar(0);
    rows.count = left;
    if (!is_plain_) form.complete(rows, line_.terms, first, first == 0);
  }

  TRISPIKE_HOST_INLINE void read_rhs(int /*pack*/, int first, int count, Column<V, M>& f) const {
    copy(problem_.arrays.f, first, {0, count}, f.at);
    if (!is_plain_) problem_.form.at_pin(f.at, line_.terms, first, 0);
  }

  TRISPIKE_HOST_INLINE void write(int /*pack*/, int first, int count, bool /*wanted*/,
                                  const Column<V, M>& x) const {
    const StridedRows<Scalar> out{problem_.arrays.x.at(system_.index, first), problem_.arrays.x.row};
    for (int k = 0; k < count; ++k) out.set(k, x.at[k]);
  }

  void sweep_at(int /*pack*/, int /*first*/, int /*direction*/) const {}

 private:
  TRISPIKE_HOST_INLINE void copy(const Strided<const Scalar>& array, int first, IndexRange rows,
                                 Scalar (&out)[M]) const {
    const Scalar* const entries = array.at(system_.index, first);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) out[k] = rows.contains(k) ? load_entry(entries + k * array.row) : Scalar(0);
  }

  const HostProblem<Scalar>& problem_;
  Coordinates system_;
  bool is_plain_ = problem_.form.is_plain();
  LineForm<Scalar> line_{};
};

}  // namespace trispike::detail
