// The leaves of the lowest level, each of which is a partition of the matrix's rows.
#pragma once

#include <trispike/detail/algebra/diagonal_pivoting.hpp>
#include <trispike/detail/algebra/solution_checks.hpp>
#include <trispike/detail/form/factored_form.hpp>
#include <trispike/detail/general/concepts.hpp>
#include <trispike/detail/general/kept_factors.hpp>
#include <trispike/detail/general/scratch.hpp>

namespace trispike::detail {

template <class Access>
using FormOf = std::remove_cvref_t<decltype(std::declval<Access>().form())>;
template <class Access>
inline constexpr bool reads_kept_factors = is_factored<FormOf<Access>>;
template <class Access>
inline constexpr bool recomputes_heads = requires {
  requires Access::may_recompute_heads;
};
template <class Access>
using ScratchOf = TileScratch<typename Access::Number, reads_kept_factors<Access>>;

/// `Access` moves entries between memory and a partition, and its form makes rows of them.
template <template <class, int, bool> class Partition, RowAccess Access>
struct RowLeaves {
  using Number = typename Access::Number;
  using V = Number;
  static constexpr int rows = Access::rows;
  static constexpr bool many_columns = Access::many_columns;
  static constexpr bool uses_kept_factors = reads_kept_factors<Access>;
  static constexpr bool replayable = many_columns || uses_kept_factors;
  using Merge = typename Partition<V, rows, replayable>::Merge;
  static_assert(PartitionSolver<Partition<V, rows, replayable>, V, rows>);
  using Padding = PeriodicPadding<Merge, V, rows>;
  using Scratch = ScratchOf<Access>;
  static constexpr bool general = Access::general;
  static constexpr bool has_heads = Merge::guarded;
  static constexpr bool may_recompute_heads =
      recomputes_heads<Access> &&
      std::is_same_v<Partition<V, rows, replayable>, DiagonalPivoting<V, rows, false>>;
  /// Rotations also run for a line that kept SPIKE's x, to tell whether its doubtful pivot is rounding.
  static constexpr bool checks_doubtful_pivots = rotates<Merge> && !uses_kept_factors;

  struct State {
    ForReplay<RowScales<V, rows>, replayable> scales;
    Partition<V, rows, replayable> partition;
  };

  Access& access;
  bool is_first_pass;  ///< False in a second pass, whose statuses are already written
  KeptFactors factors;
  const GuardOf<V>& guard;

  TRISPIKE_INLINE bool has_corners() const { return access.form().has_corners(); }

  TRISPIKE_INLINE static MaskOf<V> owns(const FlagsOf<V>& flags) {
    return Merge::guarded ? !has(flags, Flag::UsesFallback) : has(flags, Flag::UsesFallback);
  }

  TRISPIKE_INLINE FlagsOf<V> reduce(PartitionId id, const MaskOf<V>& scaled_down, State& state,
                                    typename Merge::Tip& tip) const {
    Rows<V, rows> matrix = access.matrix(id);
    Column<V, rows> f = column(id);
    if constexpr (general) {
      access.form().complete(matrix, access.terms(id.line), id.part * rows, access.opens_system(id));
      if (has_periodic_padding(id)) Padding::pad(matrix);
    }
    RowScales<V, rows> temporary;
    RowScales<V, rows>& scales = state.scales.kept_or(temporary);
    FlagsOf<V> flags(0);
    if (serves_monotone && unlikely_branch(guard.is_monotone() && is_first_pass))
      flags = column_sum_flag(matrix, access.opens_system(id) && MaskOf<V>(!has_corners()), has_corners());
    flags = flags | scales.scale_matrix(matrix);
    if (is_first_pass) flags = flags | row_sum_flag(matrix);
    flags = flags | scales.scale_column(f, scaled_down);
    flags = flags | state.partition.reduce(matrix, f, tip, guard);
    flags = flags | sign_flags<true>(state);
    if (has_periodic_padding(id)) Padding::correct_tip(state.partition, access.count(id), tip);
    if constexpr (general) flags = flags | flag_if(CountOf<V>(0) < access.count(id), Flag::RealRows);
    return flags;
  }

  TRISPIKE_INLINE FlagsOf<V> replay(PartitionId id, const MaskOf<V>& scaled_down, State& state,
                                    RhsPair<V>& rhs) const {
    Column<V, rows> f = column(id);
    // The scales and the factors are each loaded just before their use, since the compiler moves no load past
    // the branch between them.
    if constexpr (uses_kept_factors) state.scales = kept_state(id).scales;
    const FlagsOf<V> flags = state.scales.kept.scale_column(f, scaled_down);
    // Most partitions have no 2x2 pivot, and then a quarter of their kept factors need not be read.
    if constexpr (uses_kept_factors && requires { state.partition.has_pairs(); }) {
      if (!kept_state(id).partition.has_pairs()) {
        rhs = replay_partition<false>(id, state, f);
        return flags | sign_flags<false>(state);
      }
    }
    rhs = replay_partition<true>(id, state, f);
    return flags | sign_flags<false>(state);
  }

  /// Stores the partition's unknowns where they are wanted, and returns the flags of any failure that they
  /// show.
  TRISPIKE_INLINE FlagsOf<V> expand(PartitionId id, const MaskOf<V>& wanted, const FlagsOf<V>& flags,
                                    const State& state, Ends<V> ends) const {
    const MaskOf<V> scaled_down = has(flags, Flag::ScaledDown);
    if (has_periodic_padding(id)) Padding::correct_ends(access.count(id), ends);
    Column<V, rows> x = unknowns(id, state, ends);
    clear_pin(id, x);
    FlagsOf<V> faults(0);
    if constexpr (std::is_same_v<MaskOf<V>, bool>) {
      // Whether a right-hand side is reduced or replayed depends on the rest of the batch, and changes only
      // the signs of zeros. Adding zero makes them all positive.
      TRISPIKE_UNROLL
      for (int k = 0; k < rows; ++k) x.at[k] = x.at[k] + constant<V>(0);
    }
    if (unlikely_branch(any(has(flags, Flag::ScaledDown | Flag::LargeSpike)))) {
      if constexpr (serves_monotone) faults = underflow_flag(x, access.count(id), flags);
      const R unit = select(scaled_down, R(1 / scale_down_factor<V>), R(1));
      TRISPIKE_UNROLL
      for (int k = 0; k < rows; ++k) x.at[k] = times(unit, x.at[k]);
    }
    const R size = size_of(x);
    access.put(id, wanted, x);
    // The diffusion form is solved well whatever its condition.
    return faults | (Padding::diffusion ? overflow_flag(size) : size_flags<rows>(size, flags, guard));
  }

  TRISPIKE_INLINE void flush() const { access.flush(); }
  TRISPIKE_INLINE void prefetch_column() const { access.prefetch_column(); }
  TRISPIKE_INLINE bool next_column() const { return access.next_column(); }

 private:
  using R = RealOf<V>;

  static constexpr bool serves_monotone =
      std::is_same_v<decltype(State::partition), DiagonalPivoting<V, rows, replayable>>;

  /// Only Method::Monotone needs these.
  template <bool WithSpikes>
  TRISPIKE_INLINE FlagsOf<V> sign_flags([[maybe_unused]] const State& state) const {
    if constexpr (serves_monotone) {
      if (unlikely_branch(guard.is_monotone() && is_first_pass))
        return state.partition.template sign_flags<WithSpikes>();
    }
    return FlagsOf<V>(0);
  }

  template <bool MayPair>
  TRISPIKE_INLINE RhsPair<V> replay_partition(PartitionId id, State& state, const Column<V, rows>& f) const {
    if constexpr (uses_kept_factors) state.partition = kept_state(id).partition;
    RhsPair<V> rhs;
    if constexpr (MayPair) {
      rhs = state.partition.replay(f);
    } else {
      rhs = state.partition.template replay<false>(f);
    }
    if (has_periodic_padding(id)) Padding::correct_tip(state.partition, access.count(id), rhs);
    return rhs;
  }

  TRISPIKE_INLINE State kept_state(PartitionId id) const {
    return factors.load<State>(KeptFactors::state_section, id.part);
  }

  /// Kept factors are read again here, so that no register holds them while the tree is worked.
  TRISPIKE_INLINE Column<V, rows> unknowns([[maybe_unused]] PartitionId id, const State& state,
                                           const Ends<V>& ends) const {
    if constexpr (uses_kept_factors) {
      auto partition = kept_state(id).partition;
      partition.take_rhs_of(state.partition);
      return partition.expand(ends);
    } else {
      return state.partition.expand(ends);
    }
  }

  TRISPIKE_INLINE bool has_periodic_padding(PartitionId id) const {
    return general && has_corners() && any(access.count(id) < CountOf<V>(rows));
  }

  TRISPIKE_INLINE void clear_pin([[maybe_unused]] PartitionId id,
                                 [[maybe_unused]] Column<V, rows>& values) const {
    if constexpr (general) access.form().at_pin(values.at, access.terms(id.line), id.part * rows, 0);
  }

  TRISPIKE_INLINE Column<V, rows> column(PartitionId id) const {
    Column<V, rows> f = access.column(id);
    clear_pin(id, f);
    return f;
  }
};

}  // namespace trispike::detail
