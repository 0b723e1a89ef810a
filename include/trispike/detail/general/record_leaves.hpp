// The leaves of the levels above the rows, where a partition is the tips of M tiles of the level below. Like
// rows, tips are merged as in SPIKE while the guard holds, and by rotations once it has failed for them or
// for a tile below.
#pragma once

#include <trispike/detail/algebra/solution_checks.hpp>
#include <trispike/detail/general/tile_output.hpp>
#include <trispike/detail/general/tile_solver.hpp>

namespace trispike::detail {

/// The diffusion form has an accurate pivot however small it is, and so needs no probe.
template <class Merge, class Scalar>
inline constexpr bool takes_probe = !std::is_same_v<Merge, DiffusionMerge<Scalar>>;

template <class Merge, class Scalar>
using RecordScratch = TileScratch<Scalar, takes_probe<Merge, Scalar>>;

template <class Scalar, int M, class Base>
struct RecordLeaves {
  static constexpr bool probed = takes_probe<Base, Scalar>;
  using Number = Scalar;
  using Merge = std::conditional_t<probed, ProbedMerge<Base, Scalar>, Base>;
  using OwnTip = typename Merge::Tip;
  using Scratch = RecordScratch<Base, Scalar>;
  using OwnEnds = decltype(Scratch::Line::ends);
  static constexpr bool checks_doubtful_pivots = false;

  /// Seam k joins tip k + 1 to those before it.
  struct State {
    typename Merge::Seam seams[M - 1];
  };

  const Level<Scalar>& below;
  const TileIndex& tile_index;
  const TileOutput<Scalar>& output;
  bool corners;
  const GuardOf<Scalar>& guard;

  TRISPIKE_INLINE bool has_corners() const { return corners; }
  TRISPIKE_INLINE static bool owns(unsigned flags) {
    return has(flags, Flag::UsesFallback) != Merge::guarded;
  }

  TRISPIKE_INLINE unsigned reduce(PartitionId id, bool scaled_down, State& state, OwnTip& tip) const {
    const int count = count_of(id);
    tip = Merge::transparent();
    if (count <= 0) return 0;
    unsigned flags = 0, own_flags[M];
    OwnTip tips[M];
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      const Record<Scalar>& record = first_of(id)[Kokkos::min(k, count - 1)];
      own_flags[k] = record.flags & ~Flag::Finished;
      tips[k] = tip_of(record, scaled_down);
      flags = joined(flags, own_flags[k]);
      // A tile with bounded spikes need not have noted any sign.
      if constexpr (probed) {
        if (!has(record.flags, Flag::UsesFallback))
          flags |= SpikeMerge<Scalar>::sign_flags(SpikeMerge<Scalar>::from_general(record.tip));
      }
    }
    if (Merge::guarded && has(flags, Flag::UsesFallback)) return flags;
    tip = tips[0];
    TRISPIKE_UNROLL
    for (int k = 1; k < M; ++k) {
      if (k >= count) continue;
      typename Merge::Replay unused;
      if constexpr (rotates<Merge>) {
        if (corners) make_padding_exact(tips[k], own_flags[k]);
      }
      flags |= Merge::merge(OwnTip(tip), tips[k], tip, state.seams[k - 1], unused, guard);
    }
    return flags;
  }

  /// Stores the ends of each tile below, and returns the faults that those ends and the probe's ends show. An
  /// overflow needs no flag here, since it shows again in the rows. If the system must take Round::Rotate,
  /// nothing is stored, so that the records keep their tips.
  TRISPIKE_INLINE unsigned expand(PartitionId id, bool wanted, unsigned flags, const State& state,
                                  OwnEnds ends) const {
    const int count = wanted && !(rotates<Merge> && needs_rotation(flags)) ? count_of(id) : 0;
    unsigned found = 0, faults = 0;
    TRISPIKE_UNROLL
    for (int k = M - 1; k >= 0; --k) {
      if (k >= count) continue;
      Record<Scalar>& record = first_of(id)[k];
      OwnEnds own = ends;
      if (k > 0) {
        Merge::descend(state.seams[k - 1], true, own);
        Merge::descend(state.seams[k - 1], false, ends);
      }
      if constexpr (rotates<Merge>) {
        found |= Merge::size_flag(own.probe.first, guard) | Merge::size_flag(own.probe.last, guard);
        keep_signs(own, flags);
      } else if constexpr (Merge::guarded) {
        if (unlikely_branch(has(flags, Flag::LargeSpike))) {
          const unsigned huge =
              Merge::size_flag(own.probe.before, guard) | Merge::size_flag(own.probe.after, guard);
          faults |= ill_conditioned_if(huge != 0, flags) | underflow_flags(record, own, flags);
        }
        // A GPU's deferred tiles store x only after the shift test. Their x is huge only if a neighbour is.
        if (unlikely_branch(needs_shift_test(flags)) && record.rows > 0)
          faults |= size_flags<2>(size_of(Column<Scalar, 2>{{own.before, own.after}}), flags, guard) &
                    Flag::IllConditioned;
      }
      if constexpr (probed) record.probe_ends() = own.probe;
      record.ends() = own;
      record.flags = joined(record.flags, flags & Flag::OfSystem);
    }
    return faults | flag_if(found != 0, Flag::SmallPivot);
  }

  TRISPIKE_INLINE void flush() const {}

 private:
  TRISPIKE_INLINE int count_of(PartitionId id) const {
    return output.live(id.line) ? tile_index.rows_of(below.tiles) - id.part * M : 0;
  }
  TRISPIKE_INLINE Record<Scalar>* first_of(PartitionId id) const {
    return &below[{tile_index.run(id.line).system, static_cast<int>(tile_index.first_row()) + id.part * M}];
  }

  TRISPIKE_INLINE static OwnTip tip_of(const Record<Scalar>& record, bool scaled_down) {
    typename Base::Tip tip = Base::from_general(record.tip);
    if (scaled_down && !has(record.flags, Flag::ScaledDown)) {
      const RealOf<Scalar> unit = scale_down_factor<Scalar>;
      tip.rhs = {times(unit, tip.rhs.upper), times(unit, tip.rhs.lower)};
    }
    if constexpr (probed) {
      return {tip, record.has_probe() ? record.probe : first_probe(record.tip, record.flags, record.rows)};
    } else {
      return tip;
    }
  }

  /// Only a neighbour that a tile is coupled to counts.
  TRISPIKE_INLINE unsigned underflow_flags(const Record<Scalar>& record, const Ends<Scalar>& ends,
                                           unsigned flags) const {
    if (record.rows == 0) return 0;
    return only_if(magnitude(record.tip.upper.before) > 0, guard.underflow_flags(ends.before, flags)) |
           only_if(magnitude(record.tip.lower.after) > 0, guard.underflow_flags(ends.after, flags));
  }

  /// Dominant rows are rotated only if they are singular to working precision, and are then reported. The
  /// sign of x is then rounding noise. If all terms below had one sign, so has the exact x, and the ends are
  /// given that sign.
  TRISPIKE_INLINE static void keep_signs([[maybe_unused]] Ends<Scalar>& ends,
                                         [[maybe_unused]] unsigned flags) {
    if constexpr (!ComplexNumber<Scalar>) {
      const bool negative = has(flags, Flag::NegativeRhs);
      if (has(flags, Flag::NotDominant | Flag::NegativeSpike) || (negative && has(flags, Flag::PositiveRhs)))
        return;
      const auto kept = [&](const Scalar& end) {
        return with_sign_of(magnitude(end), Scalar(negative ? -1 : 1));
      };
      ends = {kept(ends.before), kept(ends.first), kept(ends.last), kept(ends.after)};
    }
  }
};

/// Solves one tile of records. `Merge` is DiffusionMerge or GivensMerge; in the latter case SpikeMerge is
/// attempted first, and GivensMerge is its fallback.
template <int M, class Merge, class Scalar, class Group>
TRISPIKE_INLINE void solve_records(const Group& group, const RecordScratch<Merge, Scalar>& scratch,
                                   const Level<Scalar>& below, const TileIndex& tile_index,
                                   const TileOutput<Scalar>& output, bool corners,
                                   const GuardOf<Scalar>& guard) {
  const int lines = group.shape.lines;
  const auto attempt = [&](auto leaves)
                           TRISPIKE_INLINE_LAMBDA { attempt_tile(group, scratch, leaves, output); };
  group.for_each(lines, [&](int line) {
    output.link(line, line < tile_index.live_lines(), tile_index.run(line));
    const bool rotates_at_once = !has_guard(guard.elimination) || output.round() == Round::Rotate;
    scratch.lines[line].flags =
        rotates_at_once ? unsigned{Flag::UsesFallback} : output.first_pass_flags(line);
  });
  if constexpr (rotates<Merge>) {
    const auto any_line = [&](bool unstable) {
      return group.any(lines, [&](int line) {
        return output.live(line) && has(scratch.lines[line].flags, Flag::UsesFallback) == unstable;
      });
    };
    if (any_line(false))
      attempt(RecordLeaves<Scalar, M, SpikeMerge<Scalar>>{below, tile_index, output, corners, guard});
    if (!any_line(true)) return;
  } else {
    group.barrier();
  }
  attempt(RecordLeaves<Scalar, M, Merge>{below, tile_index, output, corners, guard});
}

}  // namespace trispike::detail
