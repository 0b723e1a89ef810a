// The merge tree over the partitions of a tile.
#pragma once

#include <trispike/detail/partition/bridge.hpp>
#include <trispike/detail/tile/scratch.hpp>

namespace trispike::detail {

/// The round with span s merges the runs that start at partitions 2is and 2is + s. The merged tip takes
/// the left run's node and the seam the right run's, so the tree needs no more room than its leaves,
/// and one barrier a round. Any number of partitions will do. No merge joins two lines.
template <class Merge, class V>
struct Tree {
  using Tip = typename Merge::Tip;
  using Seam = typename Merge::Seam;
  using Replay = typename Merge::Replay;

  const TileScratch<V>& scratch;
  TileShape shape;

  template <class Leaf>
  TRISPIKE_INLINE void set_leaf(Lane lane, const Leaf& leaf, const FlagsOf<V>& flags) const {
    store_words(scratch.node(shape.index(lane)), leaf);
    scratch.flags[shape.index(lane)] = flags;
  }

  template <bool KeepReplays, class Crew>
  TRISPIKE_INLINE void merge(const Crew& crew, [[maybe_unused]] bool periodic) const {
    each_merge(crew, [&](int left, int right, Lane /*right_lane*/) {
      Tip merged, right_tip = load_words<Tip>(scratch.node(right));
      Seam seam;
      Replay replay;
      if constexpr (rotates<Merge>) {
        if (periodic) make_padding_exact(right_tip, scratch.flags[right]);
      }
      const FlagsOf<V> flags =
          Merge::merge(load_words<Tip>(scratch.node(left)), right_tip, merged, seam, replay);
      store_words(scratch.node(left), merged);
      store_words(scratch.node(right), seam);
      if constexpr (KeepReplays) store_words(scratch.replay(right), replay);
      scratch.flags[left] = flags | scratch.flags[left] | scratch.flags[right];
    });
  }

  /// Merges new right-hand sides of the same leaves. They are the first words of tips and of seams.
  template <class Crew, class ReplayOf>
  TRISPIKE_INLINE void replay(const Crew& crew, const ReplayOf& replay_of) const {
    each_merge(crew, [&](int left, int right, Lane right_lane) {
      RhsPair<V> merged, seam;
      replay_of(right_lane)(load_words<RhsPair<V>>(scratch.node(left)),
                            load_words<RhsPair<V>>(scratch.node(right)), merged, seam);
      store_words(scratch.node(left), merged);
      store_words(scratch.node(right), seam);
      scratch.flags[left] = scratch.flags[left] | scratch.flags[right];
    });
  }

  TRISPIKE_INLINE Replay replay_at(Lane lane) const {
    return load_words<Replay>(scratch.replay(shape.index(lane)));
  }
  TRISPIKE_INLINE V* coefficients(Lane lane) const {
    return scratch.node(shape.index(lane)) + words_of<RhsPair<V>, V>;
  }
  TRISPIKE_INLINE Tip root(int line) const { return load_words<Tip>(scratch.node(line)); }
  TRISPIKE_INLINE FlagsOf<V> root_flags(int line) const { return scratch.flags[line]; }

  /// A partition's ends, from its line's. Each lane walks down by itself: that needs no barrier, and
  /// the lanes on the two sides of a seam compute the same bits.
  template <bool WithRhs = true>
  TRISPIKE_INLINE Ends<V> ends_of(Lane lane, Ends<V> ends) const {
    const int parts = afresh(shape.parts);
    for (int span = static_cast<int>(Kokkos::Experimental::bit_floor_builtin(parts - 1U)); span > 0;
         span >>= 1) {
      const int middle = (lane.part & -span) | span;
      if (middle >= parts) continue;
      const V* seam = scratch.node(shape.index({lane.line, middle}));
      if constexpr (Merge::guarded) {
        Merge::template descend<WithRhs>(seam, (lane.part & span) != 0, ends);
      } else {
        Merge::descend(load_words<Seam>(seam), (lane.part & span) != 0, ends);
      }
    }
    return ends;
  }

 private:
  /// At its end, only the first lane of each line is sure to see the result.
  template <class Crew, class Function>
  TRISPIKE_INLINE void each_merge(const Crew& crew, const Function& function) const {
    for (int span = 1, runs = shape.parts; runs > 1; span *= 2, runs = (runs + 1) >> 1) {
      crew.each_lane(runs >> 1, [&](Lane task) {
        const int left = shape.index({task.line, 2 * span * task.part});
        function(left, left + span * shape.lines, Lane{task.line, 2 * span * task.part + span});
      });
      crew.barrier((runs >> 1) * shape.lines);
    }
  }
};

}  // namespace trispike::detail
