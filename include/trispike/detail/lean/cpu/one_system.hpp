// The rows of one whole system, in plain scalars. A pack would spend most of its time on its empty lanes. The
// operations on each number are the same as in a lane of a pack, and so are the bits of x.
#pragma once

#include <trispike/detail/lean/cpu/panel_array.hpp>
#include <trispike/detail/lean/cpu/panel_rows.hpp>

namespace trispike::detail {

/// A chain whose entries are all stored. With problem(), it offers what EndToEnd and ExchangingChains use of
/// PanelRows, for a panel of one pack of one lane.
template <class Scalar, int BlockRows = block_rows_of<Scalar>>
class StoredChain {
 public:
  using V = Scalar;
  static constexpr int M = BlockRows;

  /// `a` starts at row 1, and the others at row 0.
  struct Arrays {
    StridedRows<const Scalar> a, b, c, f;
    StridedRows<Scalar> x;
  };

  StoredChain(int rows, const Arrays& arrays) : rows_(rows), arrays_(arrays) {}

  int tile_rows() const { return rows_; }
  static constexpr int packs() { return 1; }
  static constexpr int matrix_packs() { return 1; }
  static constexpr bool live(int /*pack*/) { return true; }

  TRISPIKE_HOST_INLINE void read_rows(int /*pack*/, int first, int count, Rows<V, M>& rows) const {
    read_a(first, count, rows);
    read_b(first, count, rows);
    read_c(first, count, rows);
    rows.count = rows_ - first;
  }

  TRISPIKE_HOST_INLINE void read_rhs(int /*pack*/, int first, int count, Column<V, M>& f) const {
    copy(arrays_.f, first, {0, count}, f.at);
  }

  TRISPIKE_HOST_INLINE void write(int /*pack*/, int first, int count, bool /*wanted*/,
                                  const Column<V, M>& x) const {
    for (int k = 0; k < count; ++k) arrays_.x.set(first + k, x.at[k]);
  }

  static NextPanel<0> next_panel(int /*pack*/, int /*first*/, int /*count*/) { return {}; }
  void sweep_at(int /*pack*/, int /*first*/, int /*direction*/) const {}

 protected:
  TRISPIKE_HOST_INLINE void read_a(int first, int count, Rows<V, M>& rows) const {
    copy(arrays_.a, first - 1, {first == 0 ? 1 : 0, count}, rows.a);
  }
  TRISPIKE_HOST_INLINE void read_b(int first, int count, Rows<V, M>& rows) const {
    copy(arrays_.b, first, {0, count}, rows.b);
  }
  TRISPIKE_HOST_INLINE void read_c(int first, int count, Rows<V, M>& rows) const {
    copy(arrays_.c, first, {0, std::min(count, rows_ - first - 1)}, rows.c);
  }

 private:
  TRISPIKE_HOST_INLINE static void copy(const StridedRows<const Scalar>& array, int first, IndexRange rows,
                                        Scalar (&out)[M]) {
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k)
      out[k] = rows.contains(k) ? load_entry(array.first + (first + k) * array.stride) : Scalar(0);
  }

  int rows_;
  Arrays arrays_;
};

/// A system of a batch, in any form.
template <class Scalar>
class OneSystem : public StoredChain<Scalar> {
  using Stored = StoredChain<Scalar>;

 public:
  using Stored::M;

  OneSystem(const HostProblem<Scalar>& problem, const Panel& panel)
      : Stored(problem.grid.tile_rows, arrays_of(problem, panel.system)), problem_(problem) {
    if (is_plain_) return;
    const Systems& systems = problem.systems;
    const Coordinates own = systems.coordinates(problem.grid.line_of(panel, 0).system);
    line_ = problem.form.describe(own, own.dot(systems.number_stride), systems.rows, 0, this->tile_rows());
  }

  const HostProblem<Scalar>& problem() const { return problem_; }

  TRISPIKE_HOST_INLINE void read_rows(int /*pack*/, int first, int count, Rows<Scalar, M>& rows) const {
    const Form<Scalar>& form = problem_.form;
    const int left = this->tile_rows() - first;
    if (form.a.is_stored()) this->read_a(first, count, rows);
    if (form.b.is_stored()) this->read_b(first, count, rows);
    if (form.c.is_stored()) this->read_c(first, count, rows);
    if (!is_plain_) form.fetch(line_, first, rows);
    if (first == 0) rows.a[0] = Scalar(0);
    if (left <= M) rows.c[left - 1] = Scalar(0);
    rows.count = left;
    if (!is_plain_) form.complete(rows, line_.terms, first, first == 0);
  }

  TRISPIKE_HOST_INLINE void read_rhs(int pack, int first, int count, Column<Scalar, M>& f) const {
    Stored::read_rhs(pack, first, count, f);
    if (!is_plain_) problem_.form.at_pin(f.at, line_.terms, first, 0);
  }

 private:
  static typename Stored::Arrays arrays_of(const HostProblem<Scalar>& problem, const Coordinates& system) {
    const auto from = [&]<class T>(const Strided<T>& array, int row) {
      return StridedRows<T>{array.at(system.index, row), array.row};
    };
    const auto& all = problem.arrays;
    return {from(all.a, 1), from(all.b, 0), from(all.c, 0), from(all.f, 0), from(all.x, 0)};
  }

  const HostProblem<Scalar>& problem_;
  bool is_plain_ = problem_.form.is_plain();
  LineForm<Scalar> line_{};
};

}  // namespace trispike::detail
