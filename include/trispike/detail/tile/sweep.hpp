// The engine: from a tile's partitions up its merge tree, and down again.
#pragma once

#include <trispike/detail/tile/tree.hpp>

namespace trispike::detail {

enum class Pass {
  Whole,   ///< Each line is a whole system: solve it.
  Reduce,  ///< Hand each line's tip to the level above.
  Finish   ///< Take each line's ends from the level above, and solve it.
};

/// One attempt at a tile with one kind of elimination.
///
/// `Leaves` reduces a lane to a tip and expands its ends again: rows of the matrix, or tips of the
/// level below. `Outlet` connects the lines to the level above and to the statuses. All lines are
/// computed, but only those that the leaves own (the guard held; or it failed and this is the rescue)
/// have any effect. So what becomes of a line never depends on its neighbours in the tile.
template <class Crew, class Leaves, class Outlet>
class Sweep {
  using V = typename Leaves::Number;
  using Merge = typename Leaves::Merge;
  using State = typename Leaves::State;
  using Scratch = typename Leaves::Scratch;
  using Line = typename Scratch::Line;
  using Mask = MaskOf<V>;
  using Flags = FlagsOf<V>;
  static constexpr bool many_columns = Leaves::many_columns;
  static constexpr bool recalls = Leaves::recalls;

 public:
  TRISPIKE_INLINE Sweep(const Crew& crew, const Scratch& scratch, Leaves& leaves, const Outlet& outlet)
      : crew_(crew),
        lines_(scratch.lines),
        tree_{scratch, crew.shape, outlet.factors()},
        leaves_(leaves),
        outlet_(outlet) {
    if constexpr (Crew::alone && Crew::holds) held_.place(crew);
  }

  TRISPIKE_INLINE void run() {
    bool factored = false, stores = false;
    if constexpr (many_columns) held_.forget();  // Or its registers are kept from the kernel's start.
    do {
      const bool first_column = !factored;
      // The next f streams into the matrix's place, which the first column still needs.
      if (!first_column) leaves_.prefetch_column();
      // A second round, with f in a larger unit, is for lines near overflow.
      for (bool shrink = false;; shrink = true) {
        if (recalls || (many_columns && factored)) {
          replay(shrink);
        } else if constexpr (!recalls) {
          if (!reduce(shrink)) return;
        }
        factored = true;
        connect_roots(shrink);
        const bool again =
            any_line([&](const Flags& flags) { return has(flags, Flag::Shrunk) && !Mask(shrink); });
        if (!again) break;
      }
      if (first_column) {
        if (keep_factors()) return;
        leaves_.prefetch_column();
        const bool owns_any =
            !Merge::guarded || recalls || any_line([](const Flags& /*flags*/) { return Mask(true); });
        if (!owns_any) return;
        stores = outlet_.pass() != Pass::Reduce || find_heads();
      }
      if (stores) expand();
    } while (leaves_.next_column());
  }

 private:
  /// Whether some line that these leaves own passes the test. A barrier.
  template <class Test>
  TRISPIKE_INLINE bool any_line(const Test& test) const {
    return crew_.any(crew_.shape.lines, [&](int line) {
      const Flags flags = lines_[line].flags;
      return any(Leaves::owns(flags) && test(flags));
    });
  }

  TRISPIKE_INLINE Mask shrunk(Lane lane, bool shrink) const {
    return shrink ? has(lines_[lane.line].flags, Flag::Shrunk) : Mask(false);
  }

  /// Gives up, and says so, if rows that are not dominant fail the guard before the tree, and no other line
  /// needs it.
  TRISPIKE_INLINE bool reduce(bool shrink) {
    Mask unstable(false);
    held_.forget();
    crew_.each_lane(crew_.shape.parts, [&](Lane lane) TRISPIKE_INLINE_LAMBDA {
      if constexpr (Merge::guarded && Crew::alone) {
        if (crew_.shape.lines == 1 && all(unstable)) return;
      }
      State& state = held_[crew_.shape.index(lane)];
      typename Merge::Tip tip;
      const Flags flags = leaves_.reduce(lane, shrunk(lane, shrink), state, tip);
      tree_.set_leaf(lane, tip, flags);
      unstable = unstable || (has(flags, Flag::Unstable) && has(flags, Flag::NotDominant));
    });
    if constexpr (Merge::guarded) {
      if (crew_.vote(crew_.shape.lines == 1 && all(unstable))) {
        crew_.each(1, [&](int line) { lines_[line].flags = Flags(Flag::Unstable | Flag::NotDominant); });
        return false;
      }
    } else {
      crew_.barrier();
    }
    tree_.template merge<many_columns>(crew_, leaves_.is_periodic(), leaves_.guard);
    return true;
  }

  TRISPIKE_INLINE void replay([[maybe_unused]] bool shrink) {
    if constexpr (many_columns || recalls) {
      if constexpr (recalls) held_.forget();
      crew_.each_lane(crew_.shape.parts, [&](Lane lane) TRISPIKE_INLINE_LAMBDA {
        State& state = held_[crew_.shape.index(lane)];
        RhsPair<V> rhs;
        const Flags flags = leaves_.replay(lane, shrunk(lane, shrink), state, rhs);
        tree_.set_leaf(lane, rhs, flags);
      });
      crew_.barrier();
      tree_.replay(crew_);
    }
  }

  /// Tells whether the tile's one line was only to be factored. A rescue overwrites what this keeps;
  /// rotations that only judge a pivot overwrite the flags.
  TRISPIKE_INLINE bool keep_factors() {
    if constexpr (many_columns && std::is_same_v<Mask, bool>) {
      static_assert(sizeof(State) <= 12 * Leaves::rows * sizeof(V));
      const KeptFactors& factors = outlet_.factors();
      if (!factors.exist()) return false;
      crew_.each_lane(crew_.shape.parts, [&](Lane lane) TRISPIKE_INLINE_LAMBDA {
        factors.keep(KeptFactors::of_flags, lane.part, lines_[0].flags & Flag::OfMatrix);
        if (!Leaves::owns(lines_[0].flags)) return;
        tree_.keep(lane.part);
        factors.keep(KeptFactors::of_state, lane.part, held_[lane.part]);
      });
      return true;
    } else {
      return false;
    }
  }

  TRISPIKE_INLINE void connect_roots(bool shrink) const {
    crew_.each(crew_.shape.lines, [&](int line) {
      const Flags kept = lines_[line].flags & Flags(shrink ? ~0U : unsigned{Flag::OfMatrix});
      Flags flags = joined(joined(kept, tree_.root_flags(line)), outlet_.inherited(line));
      const auto root = tree_.root(line);
      decltype(Line::ends) ends{};
      if (outlet_.pass() == Pass::Finish) {
        outlet_.take_ends(line, ends);
      } else {
        const bool whole = outlet_.pass() == Pass::Whole;
        if (whole) flags = flags | Merge::close(root, leaves_.is_periodic(), ends, leaves_.guard);
        // Dominant rows pass the guard unless rounding has taken over a pivot.
        if constexpr (Merge::guarded)
          flags =
              flags | flag_if(has(flags, Flag::Unstable) && !has(flags, Flag::NotDominant), Flag::SmallPivot);
        const Mask owned = Leaves::owns(flags);
        if (whole) {
          outlet_.give_status(line, owned, flags);
        } else {
          outlet_.give_tip(line, owned, Merge::general(root), flags);
        }
        if constexpr (Leaves::judges_doubtful_pivots) {
          const Mask doubtful = has(flags, Flag::DoubtfulPivot) && !owned;
          if (rarely(any(doubtful))) outlet_.report(line, only_if(doubtful, verdict_on(root, flags)), true);
        }
      }
      lines_[line].ends = ends;
      lines_[line].flags = flags;
    });
  }

  /// What rotations make of a line whose spikes are bounded. If its own block is singular, so is its system.
  TRISPIKE_INLINE Flags verdict_on(const typename Merge::Tip& root, const Flags& flags) const {
    Ends<V> unused;
    return (flags | Merge::close(root, false, unused, leaves_.guard)) &
           Flags(Flag::SmallPivot | Flag::ZeroPivot);
  }

  /// Truncated SPIKE. If a line's spikes fall below rounding within their heads, its x is g but for
  /// those heads, whatever its neighbours turn out to be; so the first pass can store g and the heads,
  /// and the rows need not be read again. Cutting off the spike w changes A x only in the two rows at
  /// the cut and in the next tile's first row, so those three entries of w are the whole proof.
  /// Tells whether some line may pass. All right-hand sides share the heads of the first.
  TRISPIKE_INLINE bool find_heads() {
    if constexpr (Leaves::has_heads && Crew::holds) {
      const int head_parts = afresh(outlet_.head_rows()) / Leaves::rows, parts = crew_.shape.parts;
      const auto gone = [](const V& spike) { return magnitude(spike) <= RealOf<V>(Limits<V>::eps / 8); };
      const auto stays_in_tile = [&](int line) {
        const auto root = tree_.root(line);
        return gone(root.last.before) && gone(root.first.after);
      };
      bool hopeful = false;
      for (int line = 0; head_parts > 0 && line < crew_.shape.lines; ++line)
        hopeful |= any(stays_in_tile(line));
      if (!hopeful) return false;

      crew_.each_lane(parts, [&](Lane lane) {
        const bool tail = lane.part >= parts - head_parts;
        if (lane.part >= head_parts && !tail) return;
        const V zero = constant<V>(0);
        const Ends<V> unit{constant<V>(tail ? 0 : 1), zero, zero, constant<V>(tail ? 1 : 0)};
        const Ends<V> ends = tree_.template ends_of<false>(lane, unit);
        const auto spike = held_[crew_.shape.index(lane)].partition.template expand<false>(ends);
        outlet_.give_head(lane.line, Leaves::owns(lines_[lane.line].flags),
                          tail ? lane.part - parts + 2 * head_parts : lane.part, spike);
        if (lane.part == (tail ? parts - head_parts : head_parts - 1)) {
          lines_[lane.line].decayed[tail] = gone(tail ? spike.at[0] : spike.at[Leaves::rows - 1]) &&
                                            gone(tail ? ends.before : ends.after) && stays_in_tile(lane.line);
        }
      });
      crew_.barrier();
      hopeful = false;
      for (int line = afresh(0); line < crew_.shape.lines; ++line)
        hopeful |= any(lines_[line].decayed[0] && lines_[line].decayed[1]);
      return hopeful;
    } else {
      return false;
    }
  }

  TRISPIKE_INLINE void expand() {
    crew_.each_lane(crew_.shape.parts, [&](Lane lane) TRISPIKE_INLINE_LAMBDA {
      const Line& line = lines_[lane.line];
      const Flags flags = line.flags;
      Mask wanted = Leaves::owns(flags) && !has(flags, Flag::Finished);
      if (outlet_.pass() == Pass::Reduce) {
        wanted = wanted && !has(flags, Flag::Shrunk) && line.decayed[0] && line.decayed[1];
        if (lane.part == 0) outlet_.mark_finished(lane.line, wanted);
      }
      const auto ends = tree_.ends_of(lane, line.ends);
      const int index = crew_.shape.index(lane);
      if constexpr (!Crew::holds) {
        typename Merge::Tip tip;
        if (!held_.holds(index)) leaves_.reduce(lane, has(flags, Flag::Shrunk), held_[index], tip);
      }
      const State& state = held_[index];
      const Flags faults = only_if(wanted, leaves_.expand(lane, wanted, flags, state, ends));
      if (rarely(any(has(faults, ~0U)))) outlet_.report(lane.line, faults);
    });
    leaves_.flush();
  }

  const Crew& crew_;
  Line* lines_;
  Tree<Merge, V, recalls, Scratch> tree_;
  Leaves& leaves_;
  const Outlet& outlet_;
  typename Crew::template Held<State> held_;
};

}  // namespace trispike::detail
