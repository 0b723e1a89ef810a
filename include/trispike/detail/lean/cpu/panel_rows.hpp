// Moves the rows of a panel between the user's arrays and packs, a block at a time.
#pragma once

#include <trispike/detail/lean/cpu/pack_facts.hpp>
#include <trispike/detail/lean/cpu/panel_array.hpp>

namespace trispike::detail {

template <class Scalar>
class PanelRows {
  using R = RealOf<Scalar>;

 public:
  using V = PackOf<Scalar>;
  static constexpr int M = block_rows_of<Scalar>, width = pack_width<R>;

  using PackFacts = detail::PackFacts<Scalar>;

  /// `facts` has room for the panel's packs. Without `with_matrix`, only f and x are moved, and the lines
  /// must be whole systems of one matrix.
  PanelRows(const HostProblem<Scalar>& problem, const Panel& panel, PackFacts* facts, bool with_matrix = true)
      : problem_(problem),
        panel_(panel),
        facts_(facts),
        columns_(problem.grid.columns),
        a_(lanes_of(problem.arrays.a)),
        b_(lanes_of(problem.arrays.b)),
        c_(lanes_of(problem.arrays.c)),
        f_(lanes_of(problem.arrays.f)),
        x_(lanes_of(problem.arrays.x)),
        with_matrix_(with_matrix),
        has_facts_(with_matrix &&
                   (!problem.form.is_plain() || problem.systems.is_ragged() || problem.grid.tiles() > 1)) {
    for (int pack = 0; has_facts_ && pack < packs(); ++pack) describe(pack);
  }

  const HostProblem<Scalar>& problem() const { return problem_; }
  const Panel& panel() const { return panel_; }
  int tile_rows() const { return problem_.grid.tile_rows; }
  /// The first so many packs have matrices of their own. Any others are further columns of the first.
  int matrix_packs() const { return (panel_.lanes - 1) / width + 1; }
  int packs() const { return matrix_packs() * columns_; }
  int live_lanes(int pack) const { return std::min(width, panel_.lanes - first_lane(pack)); }
  LineId line_of(int pack, int lane) const {
    return problem_.grid.line_of(panel_, first_lane(pack) + lane, columns_ > 1 ? pack : 0);
  }
  const PackFacts& facts(int pack) const { return facts_[pack]; }

  PackMask<R> live(int pack) const { return lane_numbers<R>() < Pack<R>(live_lanes(pack)); }

  /// The fallback needs the facts of every pack that it takes, and its matrix.
  void require_facts() {
    for (int pack = 0; !has_facts_ && pack < packs(); ++pack) describe(pack);
    has_facts_ = with_matrix_ = true;
  }

  /// The entries of a block of M rows, which are those of the identity past a system's end.
  TRISPIKE_HOST_INLINE void read_entries(int pack, int first, Rows<V, M>& rows) const {
    const Form<Scalar>& form = problem_.form;
    const PackFacts& facts = facts_[pack];
    form.a.is_stored() ? read(a_, pack, first, 1, 0, M, rows.a) : fetch<0>(form.a, pack, first, rows.a);
    form.b.is_stored() ? read(b_, pack, first, 0, 0, M, rows.b) : fetch<1>(form.b, pack, first, rows.b);
    form.c.is_stored() ? read(c_, pack, first, 0, 1, M, rows.c) : fetch<2>(form.c, pack, first, rows.c);
    rows.count = facts.row_counts + Pack<R>(-first);
    if (first == 0 || first + M >= facts.least_rows || live_lanes(pack) < width)
      pad(rows, opens_system(pack, first));
  }

  /// The first `count` rows of a block, as the matrix's form makes them. If the pack has facts, so are the
  /// others.
  TRISPIKE_HOST_INLINE void read_rows(int pack, int first, int count, Rows<V, M>& rows) const {
    if (reads_whole_rows_ && first > 0 && is_inside(pack, first)) {
      read_part(0, pack, first, rows.a);
      read_part(1, pack, first, rows.b);
      read_part(2, pack, first, rows.c);
      return complete_inner_rows(pack, first, rows);
    }
    if (has_facts_) {
      read_entries(pack, first, rows);
      if (!is_plain_) problem_.form.complete(rows, facts_[pack].terms, first, opens_system(pack, first));
      return;
    }
    const int left = tile_rows() - first, live = live_lanes(pack);
    a_.block(pack, first).read(SameRows{{first == 0 ? 1 : 0, count}, live}, count, rows.a, next_);
    b_.block(pack, first).read(SameRows{{0, count}, live}, count, rows.b, next_);
    c_.block(pack, first).read(SameRows{{0, std::min(count, left - 1)}, live}, count, rows.c, next_);
  }

  /// The whole blocks among `all` in which no line of these packs begins or ends. If they are too few to
  /// repay InnerBlocks, the range is empty and lies at the end.
  IndexRange inner_rows(PackRange packs, IndexRange all) const {
    int shortest = tile_rows();
    for (int pack = packs.first; has_facts_ && pack < packs.end; ++pack)
      shortest = std::min(shortest, facts_[pack].least_rows);
    const IndexRange inner{std::max(all.from, M), std::min(all.to, shortest - 1) / M * M};
    return reads_whole_rhs_ && columns_ == 1 &&
                   (inner.to - inner.from) * packs.count() >= host_least_inner_blocks * M
               ? inner
               : IndexRange{all.to, all.to};
  }

  /// The entries of a (0), b (1), c (2) or f (3), in a block that holds no end of a line.
  TRISPIKE_HOST_INLINE void read_part(int part, int pack, int first, V (&out)[M]) const {
    if (pack < plain_packs_[part] && array_of(part).block(pack, first).template reads_whole<M>(out, next_))
        [[likely]]
      return;
    read_any_part(part, pack, first, out);
  }

  /// Turns the parts of such a block into its rows.
  TRISPIKE_HOST_INLINE void complete_inner_rows(int pack, int first, Rows<V, M>& rows) const {
    if (!is_plain_) {
      // With a constant count, the compiler drops the form's care for the ends of a system.
      rows.count = Pack<R>(M + 1);
      problem_.form.complete(rows, facts_[pack].terms, first, PackMask<R>(false));
    }
    if (has_facts_) rows.count = facts_[pack].row_counts + Pack<R>(-first);
  }

  /// The same for any pack, whose lanes need not all be live.
  TRISPIKE_HOST_INLINE void complete_inner_block(int pack, int first, Rows<V, M>& rows,
                                                 Column<V, M>& f) const {
    if (!has_facts_) return;
    complete_inner_rows(pack, first, rows);
    if (live_lanes(pack) == width) return;
    pad(rows, PackMask<R>(false));
    pad(f, rows.count);
  }

  /// Like read_rows() for f, which is zero in a pinned row and past a system's end.
  TRISPIKE_HOST_INLINE void read_rhs(int pack, int first, int count, Column<V, M>& f) {
    if (reads_whole_rhs_ && is_inside(pack, first)) {
      if (f_.interleaves(columns_)) return read_column(pack, first, f);
      return read_part(3, pack, first, f.at);
    }
    if (has_facts_) {
      read(f_, pack, first, 0, 0, M, f.at);
      if (live_lanes(pack) < width) pad(f, facts_[pack].row_counts + Pack<R>(-first));
      problem_.form.at_pin(f.at, facts_[pack].terms, first, 0);
      return;
    }
    f_.block(pack, first).read(SameRows{{0, count}, live_lanes(pack)}, count, f.at, next_);
    if (shared_pin_ >= first && shared_pin_ < first + count) f.at[shared_pin_ - first] = constant<V>(0);
  }

  /// A block of x, as far as each system goes. The pack must have facts.
  TRISPIKE_HOST_INLINE void read_x(int pack, int first, Column<V, M>& x) const {
    read(x_.as_const(), pack, first, 0, 0, M, x.at);
  }

  /// Stores the first `count` rows of a block of x, in the lanes that are wanted and as far as their systems
  /// go.
  TRISPIKE_HOST_INLINE void write(int pack, int first, int count, const PackMask<R>& wanted,
                                  const Column<V, M>& x) const {
    if constexpr (RealNumber<Scalar>) {
      if (count == M && pack < plain_packs_[3] && reads_whole_rows_ && all(wanted) &&
          (!has_facts_ || first + M <= facts_[pack].least_rows) &&
          x_.block(pack, first).writes_few(x.at, next_)) [[likely]]
        return;
    }
    write_any(pack, first, count, wanted, x);
  }

  /// Whether the lines are whole systems of a few stored rows, for read_short() and write_short().
  bool are_short() const {
    return with_matrix_ && !has_facts_ && columns_ == 1 &&
           tile_rows() <= (problem_.grid.interleaved ? host_short_interleaved_rows : host_short_rows);
  }

  template <int Count>
  TRISPIKE_HOST_INLINE void read_short(int pack, V (&a)[Count], V (&b)[Count], V (&c)[Count],
                                       V (&f)[Count]) const {
    const Lookahead next{host_lookahead_of_short_lines, 0};
    a_.block(pack, 0).template read_few<1, Count>(live_lanes(pack), a, next);
    b_.block(pack, 0).template read_few<0, Count>(live_lanes(pack), b, next);
    c_.block(pack, 0).template read_few<0, Count - 1>(live_lanes(pack), c, next);
    f_.block(pack, 0).template read_few<0, Count>(live_lanes(pack), f, next);
  }

  template <int Count>
  TRISPIKE_HOST_INLINE void write_short(int pack, const PackMask<R>& wanted, const V (&x)[Count]) const {
    if (all(wanted) && live_lanes(pack) == width &&
        x_.block(pack, 0).writes_few(x, {host_lookahead_of_short_lines, 0}))
      return;
    Column<V, M> blocks[(Count - 1) / M + 1] = {};
    TRISPIKE_UNROLL
    for (int k = 0; k < Count; ++k) blocks[k / M].at[k % M] = x[k];
    write_blocks(pack, wanted, blocks);
  }

  /// Whether write_columns() can store this block.
  bool can_write_columns(int first) const { return x_.interleaves(columns_) && is_inside(0, first); }

  /// Stores a block of x in every lane of every pack. `x` has one for each pack.
  TRISPIKE_HOST_INLINE void write_columns(int first, const Column<V, M>* x) const {
    V entries[M * host_panel_columns];
    for (int column = 0; column < columns_; ++column) {
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k) entries[k * columns_ + column] = x[column].at[k];
    }
    x_.block_of_columns(first).write(SameRows{{0, M * columns_}, width}, M * columns_, entries,
                                     next_of_columns());
  }

  TRISPIKE_HOST_INLINE PackMask<R> opens_system(int pack, int first) const {
    return first == 0 ? facts_[pack].opens_system : PackMask<R>(false);
  }

  /// Aims the prefetches of the moves that follow, for a sweep that takes all packs of a block before the
  /// next block. `direction` is 1 down the rows and -1 up them. A sweep goes on into the next panel.
  TRISPIKE_HOST_INLINE void sweep_at(int pack, int first, int direction) {
    const bool wraps = first_lane(pack) / width + packs_ahead_ >= swept_.end;
    next_ = {(packs_ahead_ - (wraps ? swept_.count() : 0)) * width,
             direction * (blocks_ahead_ + (wraps ? 1 : 0)) * M};
    if (first + next_.rows < 0 || first + next_.rows >= tile_rows())
      next_ = {next_.lanes + panel_.lanes, next_.rows - direction * ((tile_rows() - 1) / M + 1) * M};
  }

  /// The part of the next panel that goes with a block of `count` rows. An array that lies otherwise than f
  /// is left out.
  TRISPIKE_HOST_INLINE NextPanel<sizeof(V)> next_panel(int pack, int first, int count) const {
    const Index place =
        Index{panel_.lanes} * f_.lane_stride + Index{first * matrix_packs() + pack * count} * width;
    const auto part_of = [&](const PanelArray<const Scalar>& array) TRISPIKE_INLINE_LAMBDA {
      return reinterpret_cast<std::uintptr_t>(array.lane_stride == f_.lane_stride ? array.origin
                                                                                  : f_.origin) +
             place * sizeof(Scalar);
    };
    return {{part_of(a_), part_of(b_), part_of(c_), part_of(f_)}, prefetches_next_panel_};
  }

  /// Later sweeps take only these packs.
  void narrow_sweeps(PackRange range) {
    swept_ = range;
    blocks_ahead_ = host_lookahead / range.count();
    packs_ahead_ = host_lookahead % range.count();
  }

  /// Aims the prefetches for a sweep down one pack.
  void sweep_one_pack() {
    next_ = problem_.grid.interleaved ? Lookahead{width, 0} : Lookahead{0, host_lookahead * M};
  }

 private:
  int first_lane(int pack) const { return columns_ > 1 ? 0 : pack * width; }
  int full_packs_if(bool is_stored) const { return is_stored ? panel_.lanes / width * columns_ : 0; }

  TRISPIKE_HOST_INLINE const PanelArray<const Scalar>& array_of(int part) const {
    return part == 0 ? a_ : part == 1 ? b_ : part == 2 ? c_ : f_;
  }

  [[gnu::noinline]] void read_any_part(int part, int pack, int first, V (&out)[M]) const {
    const Form<Scalar>& form = problem_.form;
    if (part == 0 && !form.a.is_stored()) return fetch<0>(form.a, pack, first, out);
    if (part == 1 && !form.b.is_stored()) return fetch<1>(form.b, pack, first, out);
    if (part == 2 && !form.c.is_stored()) return fetch<2>(form.c, pack, first, out);
    array_of(part).block(pack, first).read(SameRows{{0, M}, live_lanes(pack)}, M, out, next_);
  }

  [[gnu::noinline]] void write_any(int pack, int first, int count, const PackMask<R>& wanted,
                                   const Column<V, M>& x) const {
    const LaneRows<Scalar> block = x_.block(pack, first);
    const Index* const begins = has_facts_ ? facts_[pack].begins : RowsByLane<width>::no_begins;
    if (all(wanted || !live(pack)) &&
        (!has_facts_ || (first + count <= facts_[pack].least_rows && !facts_[pack].begins_differ)))
      return block.from(0, begins[0]).write(SameRows{{0, count}, live_lanes(pack)}, count, x.at, next_);
    if constexpr (RealNumber<Scalar>) {
      if (block.lane_stride == 1 && (!has_facts_ || !facts_[pack].begins_differ)) {
        const V rows = has_facts_ ? facts_[pack].row_counts + V(-first) : V(count);
        const V own = select(wanted && live(pack), rows, V(0));
        for (int k = 0; k < count; ++k) store_where(V(k) < own, block.at(0, begins[0] + k), x.at[k]);
        return;
      }
    }
    RowsByLane<width> allowed;
    allowed.begins = begins;
    for (int lane = 0; lane < width; ++lane) {
      const int own = has_facts_ ? std::min(count, facts_[pack].rows[lane] - first) : count;
      allowed.rows[lane] = {0, wanted[lane] && lane < live_lanes(pack) ? own : 0};
    }
    block.write(allowed, count, x.at, next_);
  }

  [[gnu::noinline]] void write_blocks(int pack, PackMask<R> wanted, const Column<V, M>* x) const {
    for (int first = 0; first < tile_rows(); first += M)
      write(pack, first, std::min(M, tile_rows() - first), wanted, x[first / M]);
  }

  TRISPIKE_HOST_INLINE Lookahead next_of_columns() const { return {next_.lanes, next_.rows * columns_}; }

  /// Interleaved columns can be moved by whole vectors only together, so the block is kept for the others.
  TRISPIKE_HOST_INLINE void read_column(int column, int first, Column<V, M>& f) {
    if (first != kept_first_)
      f_.block_of_columns(first).read(SameRows{{0, M * columns_}, width}, M * columns_, kept_f_,
                                      next_of_columns());
    kept_first_ = first;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) f.at[k] = kept_f_[k * columns_ + column];
  }

  /// Whether all lanes of the pack have this whole block, and a row after it.
  TRISPIKE_HOST_INLINE bool is_inside(int pack, int first) const {
    return first_lane(pack) + width <= panel_.lanes &&
           first + M < (has_facts_ ? facts_[pack].least_rows : tile_rows());
  }

  template <class T>
  PanelArray<T> lanes_of(const Strided<T>& array) const {
    const PanelGrid& grid = problem_.grid;
    const Index lane_stride =
        grid.lane_axis == tile_axis ? array.row * grid.first_row(1) : array.axis[grid.lane_axis];
    return {array.at(panel_.system.index, grid.first_row(panel_.tile)),
            columns_ > 1 ? array.axis[0] : width * lane_stride, lane_stride, array.row};
  }

  void describe(int pack) {
    facts_[pack].describe(problem_, live_lanes(pack), [&](int lane) { return line_of(pack, lane); });
  }

  /// Reads a block of an array that lacks so many rows at the start and at the end of a system.
  TRISPIKE_HOST_INLINE void read(const PanelArray<const Scalar>& array, int pack, int first, int lacks_first,
                                 int lacks_last, int count, V* out) const {
    const PackFacts& facts = facts_[pack];
    const auto rows_of = [&](int lane) -> IndexRange {
      return {first == 0 && facts.opens_system[lane] ? lacks_first : 0,
              std::min(count, facts.rows[lane] - lacks_last - first)};
    };
    const LaneRows<const Scalar> block = array.block(pack, first);
    const bool same_start = (first > 0 || problem_.grid.lane_axis != tile_axis) && !facts.begins_differ;
    if (same_start && (first + count < facts.least_rows || facts.least_rows == facts.most_rows))
      return block.from(0, facts.begins[0]).read(SameRows{rows_of(0), live_lanes(pack)}, count, out, next_);
    if (problem_.grid.lane_axis != tile_axis && !facts.begins_differ) {
      // Whole vectors are faster. So this reads all rows that the array has, and drops those past a line's
      // end.
      const Index stored = problem_.systems.rows - facts.begins[0] - problem_.grid.first_row(panel_.tile);
      const IndexRange rows{rows_of(0).from,
                            static_cast<int>(std::min<Index>(count, stored - lacks_last - first))};
      block.from(0, facts.begins[0]).read(SameRows{rows, live_lanes(pack)}, count, out, next_);
      const Pack<R> own = facts.row_counts + Pack<R>(-first - lacks_last);
      for (int k = 0; k < count; ++k) out[k] = select(Pack<R>(k) < own, out[k], constant<V>(0));
      return;
    }
    RowsByLane<width> allowed;
    allowed.begins = facts.begins;
    for (int lane = 0; lane < width; ++lane) allowed.rows[lane] = rows_of(lane);
    block.read(allowed, count, out, next_);
  }

  /// A diagonal that is a constant, a functor or an array of real parts.
  template <int Which>
  [[gnu::noinline]] void fetch(const Source<Scalar>& source, int pack, int first, V (&out)[M]) const {
    if (source.kind == SourceKind::constant) {
      std::fill_n(out, M, broadcast<V>(source.constant));
      return;
    }
    for (int lane = 0; lane < width; ++lane) {
      Scalar entries[M] = {};
      if (lane < live_lanes(pack))
        problem_.form.template fetch<Which>(facts_[pack].forms[lane], first, entries);
      for (int k = 0; k < M; ++k) set_lane<R>(out[k], lane, entries[k]);
    }
  }

  const HostProblem<Scalar>& problem_;
  Panel panel_;
  PackFacts* facts_;
  int columns_;
  PanelArray<const Scalar> a_, b_, c_, f_;
  PanelArray<Scalar> x_;
  bool with_matrix_, has_facts_;
  bool is_plain_ = problem_.form.is_plain();
  /// Whether the blocks inside a pack's lines can be read as they are stored
  bool reads_whole_rows_ = !problem_.systems.has_begins();
  /// For each part, how many packs have it stored in all their lanes
  int plain_packs_[4] = {full_packs_if(problem_.form.a.is_stored()),
                         full_packs_if(problem_.form.b.is_stored()),
                         full_packs_if(problem_.form.c.is_stored()), full_packs_if(true)};
  bool reads_whole_rhs_ = !problem_.systems.has_begins() && !problem_.form.is(Trait::Pinned);
  bool prefetches_next_panel_ =
      f_.row_stride == 1 && f_.lane_stride >= tile_rows() && f_.lane_stride < tile_rows() + M &&
      4 * sizeof(Scalar) * panel_.lanes * tile_rows() <= host_prefetched_panel_bytes;
  Index shared_pin_ = problem_.form.pinned_row(0);
  PackRange swept_{0, matrix_packs()};
  int blocks_ahead_ = columns_ > 1 ? host_lookahead_of_columns : host_lookahead / matrix_packs();
  int packs_ahead_ = host_lookahead % matrix_packs();
  Lookahead next_;
  int kept_first_ = -1;  ///< The row from which read_column() has kept a block of f
  V kept_f_[M * host_panel_columns];
};

}  // namespace trispike::detail
