// What a team of the lean stage does with the rows of one tile: up from the rows to each line's tip, and down
// from its neighbours to x. In between, the partitions stay on the chip.
#pragma once

#include <trispike/detail/algebra/lean_partition.hpp>
#include <trispike/detail/backend/thread_group.hpp>
#include <trispike/detail/lean/gpu/direct_rows.hpp>
#include <trispike/detail/lean/gpu/lean_route.hpp>
#include <trispike/detail/lean/gpu/staged_rows.hpp>
#include <trispike/detail/lean/gpu/tree.hpp>

namespace trispike::detail {

/// The parts that a lean kernel is built from.
template <class Scalar, int M, bool Staged, class AnyForm, Exchange exchange>
struct LeanParts {
  static constexpr int rows = M;
  static constexpr bool with_flags = exchange == Exchange::tails;  ///< Whether tiles leave Records
  static constexpr bool is_diffusion = AnyForm::eliminations == EliminationSet::diffusion;
  static constexpr unsigned flags_of_every_row = is_diffusion ? Flag::UsesFallback | Flag::NotDominant : 0;
  using V = Scalar;
  using Form = AnyForm;
  using Access = std::conditional_t<Staged, StagedRows<Scalar, M, AnyForm>,
                                    DirectRows<Scalar, M, AnyForm, exchange == Exchange::whole>>;
  using Partition = LeanPartition<Scalar, M, is_diffusion>;
  using Merge = typename Partition::Merge;
  using Tree = LeanTree<Merge, Scalar>;
};

/// Gives a system the status that it has unless the general stage finds another.
template <bool HasLengths>
TRISPIKE_INLINE void store_lean_status(const Systems& systems, Index id) {
  const Coordinates system = systems.coordinates(id);
  systems.status[system.dot(systems.number_stride)] =
      HasLengths && systems.span(system).length < 0 ? Status::InvalidArgument : Status::Ok;
}

/// A staged kernel may keep a part of each partition in scratch while it waits, which frees registers for
/// more teams. Its y takes the place of f, and `Shelved` more numbers go on a shelf. That count is odd, to
/// avoid bank conflicts.
template <class Parts, class Group, int Shelved = 0>
class LeanTile {
  using V = typename Parts::V;
  using R = RealOf<V>;
  using AnyForm = typename Parts::Form;
  using Access = typename Parts::Access;
  static constexpr int M = Parts::rows;
  static constexpr bool takes_begins =
      takes_lengths<AnyForm> && !Access::is_staged;  ///< See suits_staging().

 public:
  const typename Parts::Tree tree;

  TRISPIKE_INLINE LeanTile(const Group& group, const Grid& grid, const Access& access,
                           typename Parts::Tree::Piece* nodes, V* shelf = nullptr)
      : tree{nodes, group.shape, grid.by_lines}, group_(group), grid_(grid), access_(access), shelf_(shelf) {
    if constexpr (Group::is_serial) states_.place(group);
  }

  /// Leaves each line's tip at the root of the tree. With `MayStop`, it returns false instead if a partition
  /// of every line fails.
  template <bool MayStop = false>
  TRISPIKE_INLINE bool reduce(const TileIndex& tile) {
    access_.fetch(group_, tile);
    for_each_thread([&](int thread, PartitionId id, State& state) TRISPIKE_INLINE_LAMBDA {
      Rows<V, M> rows;
      Column<V, M> f;
      read(tile, thread, id, rows, f);
      state.count = rows.count;
      if constexpr (Parts::with_flags) state.flags = flags_of(rows);
      R rhs_size;
      state.tip = access_.form.has_corners() ? state.partition.template reduce<true>(rows, f, rhs_size)
                                             : state.partition.template reduce<false>(rows, f, rhs_size);
      if constexpr (Parts::with_flags) state.flags = prevent_hoisting(state.flags | rhs_size_flag(rhs_size));
      for_each_shelved<0, M>(thread, state, [](V& own, V& shelved) { shelved = own; });
      // Otherwise nvcc moves the sweep past the barrier, and holds all of its input in registers until then.
      prevent_hoisting(high_word(real_part(state.tip.rhs.upper)) |
                       high_word(real_part(state.tip.first.before)));
    });
    // The tree and the shelf take the place of the staged matrix.
    if constexpr (Access::is_staged) group_.barrier();
    bool some_failed = false;
    for_each_thread([&](int thread, PartitionId id, State& state) TRISPIKE_INLINE_LAMBDA {
      for_each_shelved<M, M + Shelved>(thread, state, [](V& own, V& shelved) { shelved = own; });
      if (thread >= tree.shape.partitions()) return;
      tree.set_leaf(id, state.tip);
      some_failed |= !is_certified(state.tip.rhs.upper);
    });
    if constexpr (MayStop) {
      if (unlikely_branch(group_.vote(some_failed)) && all_lines_fail(tile)) return false;
    } else {
      group_.barrier();
    }
    tree.merge(group_);
    return true;
  }

  /// Stores x in the lines whose neighbours are certified. All threads must see the tree and the neighbours.
  /// inspect(line, count, x) sees each partition's unknowns first. `tile` is a TileIndex or a TilePlace.
  template <class Tile, class Inspect>
  TRISPIKE_INLINE void expand([[maybe_unused]] const Tile& tile, V* const& origin,
                              const Neighbours<V>* neighbours, const Inspect& inspect) {
    for_each_thread([&](int thread, PartitionId id, State& state) TRISPIKE_INLINE_LAMBDA {
      if (thread >= tree.shape.partitions()) id = {0, 0};
      const Neighbours<V> of_line = neighbours[id.line];
      const Neighbours<V> of_partition = tree.descend(id, of_line);
      for_each_shelved<0, M + Shelved>(thread, state, [](V& own, V& shelved) { own = shelved; });
      const Column<V, M> x = state.partition.expand(of_partition);
      const int count = is_certified(of_line.before) ? state.count : 0;
      inspect(id.line, count, x);
      V* own_origin = origin;
      if constexpr (takes_begins) {
        // The begin is read again, so that no register holds it while the team waits.
        const Problem<V>& problem = access_.problem;
        if (unlikely_branch(problem.systems.has_begins()) && count > 0)
          own_origin += problem.systems.begin_of(tile.run(id.line).system) * problem.arrays.x.row;
      }
      access_.write(own_origin, thread, id, count, x);
    });
    access_.flush(group_, grid_, origin);
  }

  /// Joins the flags of each line's partitions, in two words that start as zero: one for the bits and one
  /// for the size.
  TRISPIKE_INLINE void gather_flags(unsigned* words) {
    for_each_thread([&](int thread, PartitionId id, State& state) TRISPIKE_INLINE_LAMBDA {
      if (thread < tree.shape.partitions())
        join_in_scratch(words + 2 * id.line, state.flags & ~Flag::RhsSize, state.flags & Flag::RhsSize);
    });
  }

  /// A barrier that tells whether a few rows of each line show that all lines will be refused.
  TRISPIKE_INLINE bool is_hopeless(const TileIndex& tile) const {
    constexpr int few = M < 8 ? M : 8;
    const bool some_hope = group_.any(tile.live_lines(), [&](int line) TRISPIKE_INLINE_LAMBDA {
      Rows<V, few> rows;
      rows.count = tile.rows_of(access_.problem.systems.rows);
      const DirectRows<V, few, AnyForm, false> direct{access_.problem, access_.form, nullptr};
      direct.read_matrix(tile, {line, 0}, 0, rows);
      direct.pad_diagonal(rows);
      return !Parts::Partition::must_fail(rows);
    });
    return !some_hope;
  }

 private:
  struct State {
    typename Parts::Partition partition;
    typename Parts::Merge::Tip tip;
    int count;  ///< See Rows.
    unsigned flags;
  };

  /// Calls function(entry, its place in scratch) for the kept numbers from `First` up to `End`.
  template <int First, int End, class Function>
  TRISPIKE_INLINE void for_each_shelved([[maybe_unused]] int thread, [[maybe_unused]] State& state,
                                        [[maybe_unused]] const Function& function) const {
    if constexpr (Shelved > 0) {
      TRISPIKE_UNROLL
      for (int k = First; k < End; ++k)
        function(state.partition.kept(k),
                 k < M ? access_.scratch[thread * Access::rhs_slot + k] : shelf_[thread * Shelved + (k - M)]);
    }
  }

  /// A barrier that tells whether every line has a partition that failed the certificate.
  TRISPIKE_INLINE bool all_lines_fail(const TileIndex& tile) const {
    if (tree.shape.lines == 1) return true;
    return !group_.any(tile.live_lines(), [&](int line) TRISPIKE_INLINE_LAMBDA {
      for (int part = 0; part < tree.shape.parts; ++part) {
        if (!is_certified(tree.leaf({line, part}).rhs.upper)) return false;
      }
      return true;
    });
  }

  /// Threads beyond the tile's partitions take part too, with no rows. A branch around them would keep the
  /// registers of their states live throughout.
  template <class Function>
  TRISPIKE_INLINE void for_each_thread(const Function& function) {
    const auto call = [&](int thread) TRISPIKE_INLINE_LAMBDA {
      function(thread, Access::partition_of(grid_, thread), states_[thread]);
    };
    if constexpr (Group::is_serial) {
      group_.for_each(group_.shape.partitions(), call);
    } else {
      call(group_.rank());
    }
  }

  /// A partition's rows as the form makes them, padded past the system's end.
  TRISPIKE_INLINE void read(const TileIndex& tile, int thread, PartitionId id, Rows<V, M>& rows,
                            Column<V, M>& f) const {
    const Systems& systems = access_.problem.systems;
    const AnyForm& form = access_.form;
    const bool live = both(id.line < tile.live_lines(), id.part < tree.shape.parts);
    RowSpan span{0, systems.rows};
    if constexpr (takes_lengths<AnyForm>) {
      if (live && systems.is_ragged()) span = systems.span_of(tile.run(id.line).system);
    }
    const Index length = span.length, begin = takes_begins ? span.begin : 0;
    rows.count = (live ? tile.rows_of(length) : 0) - id.part * M;
    access_.read(tile, thread, id, begin, rows, f);
    if constexpr (requires { form.multiplier; })
      form.multiply(form.input_of(access_.problem.arrays.f, tile, id.line, {begin, live ? length : 0}),
                    id.part * M, f);
    if constexpr (requires { form.fill_capacities(rows); }) form.fill_capacities(rows);
    if constexpr (AnyForm::general) {
      const auto line = tile.describe(form, systems, live ? id.line : 0, live ? length : 0, begin);
      form.fetch(line, id.part * M, rows);
      form.complete(rows, line.terms, id.part * M, id.part == 0 && tile.tile() == 0);
      form.at_pin(f.at, line.terms, id.part * M, 0);
      if (form.has_corners() && rows.count < M) PeriodicPadding<typename Parts::Merge::Base, V, M>::pad(rows);
    }
  }

  /// What the levels above the tiles must know of rows that are not scaled; see RowLeaves.
  TRISPIKE_INLINE static unsigned flags_of(const Rows<V, M>& rows) {
    const unsigned real_rows = flag_if(rows.count > 0, Flag::RealRows);
    if constexpr (Parts::is_diffusion) {
      return real_rows | Parts::flags_of_every_row | Flag::NonzeroRowSum;
    } else {
      bool has_sum = false;
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k) {
        const R sum = magnitude(V(rows.a[k] + rows.b[k] + rows.c[k]));
        has_sum |= both(sum > least_row_sum<V> * magnitude(rows.b[k]), k < rows.count);
      }
      return real_rows | flag_if(has_sum, Flag::NonzeroRowSum) |
             flag_if(!is_dominant(rows), Flag::NotDominant);
    }
  }

  const Group& group_;
  const Grid& grid_;
  const Access& access_;
  V* shelf_;
  typename Group::template States<State> states_;
};

}  // namespace trispike::detail
