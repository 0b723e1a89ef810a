// The lowest level: a lane is a partition of the matrix's rows.
#pragma once

#include <trispike/detail/form/factored_form.hpp>
#include <trispike/detail/partition/bridge.hpp>
#include <trispike/detail/partition/cyclic_reduction.hpp>
#include <trispike/detail/partition/diagonal_pivoting.hpp>
#include <trispike/detail/partition/diffusion.hpp>
#include <trispike/detail/partition/givens.hpp>
#include <trispike/detail/tile/sweep.hpp>
#include <trispike/options.hpp>

namespace trispike::detail {

template <class Access>
using FormOf = std::remove_cvref_t<decltype(std::declval<Access>().form())>;
template <class Access>
inline constexpr bool recalls_factors = is_factored<FormOf<Access>>;
template <class Access>
using ScratchOf = TileScratch<typename Access::Number, recalls_factors<Access>>;

/// `Access` moves entries between memory and a lane, and its form makes rows of them.
template <template <class, int, bool> class Partition, class Access>
struct RowLeaves {
  using Number = typename Access::Number;
  using V = Number;
  static constexpr int rows = Access::rows;
  static constexpr bool many_columns = Access::many_columns;
  static constexpr bool recalls = recalls_factors<Access>;
  static constexpr bool replayable = many_columns || recalls;
  using Merge = typename Partition<V, rows, replayable>::Merge;
  using Padding = Bridge<Merge, V, rows>;
  using Scratch = ScratchOf<Access>;
  static constexpr bool general = Access::general;
  static constexpr bool has_heads = Merge::guarded && !recalls;
  /// Rotations also run for a line that kept SPIKE's x, to tell whether its doubtful pivot is rounding.
  static constexpr bool judges_doubtful_pivots = rotates<Merge> && !recalls;

  struct State {
    ForReplay<RowScales<V, rows>, replayable> scales;
    Partition<V, rows, replayable> partition;
  };

  Access& access;
  bool judges;  ///< False in a second pass, whose statuses are already written
  KeptFactors factors;
  const GuardOf<V>& guard;

  TRISPIKE_INLINE bool is_periodic() const { return access.form().is_periodic(); }

  TRISPIKE_INLINE static MaskOf<V> owns(const FlagsOf<V>& flags) {
    return Merge::guarded ? !has(flags, Flag::Unstable) : has(flags, Flag::Unstable);
  }

  TRISPIKE_INLINE FlagsOf<V> reduce(Lane lane, const MaskOf<V>& shrunk, State& state,
                                    typename Merge::Tip& tip) const {
    Rows<V, rows> matrix = access.matrix(lane);
    Column<V, rows> f = column(lane);
    if constexpr (general) {
      access.form().complete(matrix, access.terms(lane.line), lane.part * rows, access.opens_system(lane));
      if (is_bridged(lane)) Padding::pad(matrix);
    }
    RowScales<V, rows> passing;
    RowScales<V, rows>& scales = state.scales.or_else(passing);
    FlagsOf<V> flags(0);
    if (serves_monotone && rarely(guard.is_monotone() && judges))
      flags = column_sum_flag(matrix, access.opens_system(lane) && MaskOf<V>(!is_periodic()), is_periodic());
    flags = flags | scales.scale_matrix(matrix);
    if (judges) flags = flags | row_sum_flag(matrix);
    flags = flags | scales.scale_column(f, shrunk);
    flags = flags | state.partition.reduce(matrix, f, tip, guard);
    flags = flags | sign_flags<true>(state);
    if (is_bridged(lane)) Padding::expose(state.partition, access.count(lane), tip);
    if constexpr (general) flags = flags | flag_if(CountOf<V>(0) < access.count(lane), Flag::RealRows);
    return flags;
  }

  TRISPIKE_INLINE FlagsOf<V> replay(Lane lane, const MaskOf<V>& shrunk, State& state, RhsPair<V>& rhs) const {
    Column<V, rows> f = column(lane);
    // Each part is read just before its use: the compiler moves no read past the branch between them.
    if constexpr (recalls) state.scales = recalled(lane).scales;
    const FlagsOf<V> flags = state.scales.kept.scale_column(f, shrunk);
    // Most partitions have no 2x2 pivot, and then a quarter of their kept factors need not be read.
    if constexpr (recalls && requires { state.partition.has_pairs(); }) {
      if (!recalled(lane).partition.has_pairs()) {
        rhs = replay_partition<false>(lane, state, f);
        return flags | sign_flags<false>(state);
      }
    }
    rhs = replay_partition<true>(lane, state, f);
    return flags | sign_flags<false>(state);
  }

  /// Stores the lane's unknowns where they are wanted, and gives the faults that they show.
  TRISPIKE_INLINE FlagsOf<V> expand(Lane lane, const MaskOf<V>& wanted, const FlagsOf<V>& flags,
                                    const State& state, Ends<V> ends) const {
    const MaskOf<V> shrunk = has(flags, Flag::Shrunk);
    if (is_bridged(lane)) Padding::conceal(access.count(lane), ends);
    Column<V, rows> x = unknowns(lane, state, ends);
    clear_pin(lane, x);
    FlagsOf<V> faults(0);
    if constexpr (many_columns && std::is_same_v<MaskOf<V>, bool>) {
      // Whether the first column is replayed depends on the other lines. That changes only the signs of
      // zeros.
      TRISPIKE_UNROLL
      for (int k = 0; k < rows; ++k) x.at[k] = x.at[k] + constant<V>(0);
    }
    if (rarely(any(has(flags, Flag::Shrunk | Flag::LargeSpike)))) {
      faults = underflow_flag(lane, x, flags);
      const R unit = select(shrunk, R(1 / shrink_factor<V>), R(1));
      TRISPIKE_UNROLL
      for (int k = 0; k < rows; ++k) x.at[k] = times(unit, x.at[k]);
    }
    R size(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < rows; ++k) size = add_magnitude(x.at[k], R(size_weight), size);
    access.put(lane, wanted, x);
    return faults | size_flags(size, flags);
  }

  TRISPIKE_INLINE void flush() const { access.flush(); }
  TRISPIKE_INLINE void prefetch_column() const { access.prefetch_column(); }
  TRISPIKE_INLINE bool next_column() const { return access.next_column(); }

 private:
  using R = RealOf<V>;
  using Precision = typename Limits<V>::Precision;

  static constexpr bool serves_monotone =
      std::is_same_v<decltype(State::partition), DiagonalPivoting<V, rows, replayable>>;

  /// Keeps the sum of a partition's |x| finite.
  static constexpr Precision size_weight = 1.0 / 64;

  /// The ratio of x to f is a lower bound on the condition number. Sums over a partition stand for both, so
  /// the limit allows for an x that is spread over it, and for Flag::RhsSize being rounded down. The
  /// diffusion form is solved well whatever its condition.
  TRISPIKE_INLINE FlagsOf<V> size_flags(const R& size, const FlagsOf<V>& flags) const {
    const FlagsOf<V> overflow = flag_if(!(size <= R(Limits<V>::max)), Flag::Overflow);
    if constexpr (Padding::diffusion) return overflow;
    constexpr Precision factor = 5.0 * (rows < 8 ? 8 : rows) * size_weight;
    const R limit = (rhs_size_of(flags, R(0)) + R(Limits<V>::min)) * R(factor * guard.huge_ratio);
    if (!rarely(!all(size < limit))) return FlagsOf<V>(0);
    return overflow | flag_if(size > limit && size_is_evidence(flags), Flag::SmallPivot);
  }

  /// Only Method::Monotone needs these.
  template <bool WithSpikes>
  TRISPIKE_INLINE FlagsOf<V> sign_flags([[maybe_unused]] const State& state) const {
    if constexpr (serves_monotone) {
      if (rarely(guard.is_monotone() && judges)) return state.partition.template sign_flags<WithSpikes>();
    }
    return FlagsOf<V>(0);
  }

  /// An unknown at a seam that underflows has lost digits, which matters if a large spike multiplies it.
  TRISPIKE_INLINE FlagsOf<V> underflow_flag(Lane lane, const Column<V, rows>& x,
                                            const FlagsOf<V>& flags) const {
    if (!serves_monotone) return FlagsOf<V>(0);
    const auto underflows = [&](int k) {
      return magnitude(x.at[k]) < R(4 * Limits<V>::min) && CountOf<V>(k) < access.count(lane);
    };
    return flag_if((underflows(0) || underflows(rows - 1)) && guard.template amplifies_underflow<R>(flags),
                   Flag::NeedsPivoting);
  }

  template <bool MayPair>
  TRISPIKE_INLINE RhsPair<V> replay_partition(Lane lane, State& state, const Column<V, rows>& f) const {
    if constexpr (recalls) state.partition = recalled(lane).partition;
    RhsPair<V> rhs;
    if constexpr (MayPair) {
      rhs = state.partition.replay(f);
    } else {
      rhs = state.partition.template replay<false>(f);
    }
    if (is_bridged(lane)) Padding::expose(state.partition, access.count(lane), rhs);
    return rhs;
  }

  TRISPIKE_INLINE State recalled(Lane lane) const {
    return factors.recall<State>(KeptFactors::of_state, lane.part);
  }

  /// Kept factors are read again here, so that no register holds them while the tree is worked.
  TRISPIKE_INLINE Column<V, rows> unknowns([[maybe_unused]] Lane lane, const State& state,
                                           const Ends<V>& ends) const {
    if constexpr (recalls) {
      auto partition = recalled(lane).partition;
      partition.take_rhs_of(state.partition);
      return partition.expand(ends);
    } else {
      return state.partition.expand(ends);
    }
  }

  TRISPIKE_INLINE bool is_bridged(Lane lane) const {
    return general && is_periodic() && any(access.count(lane) < CountOf<V>(rows));
  }

  TRISPIKE_INLINE void clear_pin([[maybe_unused]] Lane lane, [[maybe_unused]] Column<V, rows>& values) const {
    if constexpr (general) access.form().at_pin(values.at, access.terms(lane.line), lane.part * rows, 0);
  }

  TRISPIKE_INLINE Column<V, rows> column(Lane lane) const {
    Column<V, rows> f = access.column(lane);
    clear_pin(lane, f);
    return f;
  }
};

template <template <class, int, bool> class Partition, class Crew, class Access, class Outlet>
TRISPIKE_INLINE void sweep_rows(const Crew& crew, const ScratchOf<Access>& scratch, Access& access,
                                const Outlet& outlet, const GuardOf<typename Access::Number>& guard) {
  RowLeaves<Partition, Access> leaves{access, outlet.pass() != Pass::Finish, outlet.factors(), guard};
  Sweep<Crew, RowLeaves<Partition, Access>, Outlet>(crew, scratch, leaves, outlet).run();
}

/// The method's own elimination first, then rotations for the lines whose guard failed or that have a
/// doubtful pivot. The second pass inherits that verdict, so both take the same path and only the first pays
/// for the attempt. The diffusion form comes as Method::Givens, and its elimination takes the place of
/// rotations.
template <bool Rescue = true, class Crew, class Access, class Outlet>
TRISPIKE_INLINE void solve_tile(const Crew& crew, const ScratchOf<Access>& scratch, Access& access,
                                const Outlet& outlet, const GuardOf<typename Access::Number>& guard) {
  const Method method = guard.method;
  using Flags = FlagsOf<typename Access::Number>;
  const int lines = crew.shape.lines;
  [[maybe_unused]] const auto flagged = [&](int line, unsigned flag) {
    return has(scratch.lines[line].flags, flag);
  };

  access.begin();
  crew.each(lines, [&](int line) {
    if constexpr (recalls_factors<Access>) {
      scratch.lines[line].flags = outlet.factors().template recall<unsigned>(KeptFactors::of_flags, 0);
    } else {
      scratch.lines[line].flags =
          method == Method::Givens ? Flags(Flag::Unstable | Flag::NotDominant) : outlet.inherited(line);
    }
  });
  access.await();
  constexpr Eliminations built = FormOf<Access>::eliminations;
  if constexpr (built == Eliminations::diffusion) {
    crew.barrier();
    sweep_rows<Diffusion>(crew, scratch, access, outlet, guard);
  } else {
    if (crew.any(lines, [&](int line) { return !all(flagged(line, Flag::Unstable)); })) {
      if (built == Eliminations::all && method == Method::SpikeCR) {
        if constexpr (built == Eliminations::all)
          sweep_rows<CyclicReduction>(crew, scratch, access, outlet, guard);
      } else {
        sweep_rows<DiagonalPivoting>(crew, scratch, access, outlet, guard);
      }
      const unsigned on_rescue = outlet.pass() == Pass::Finish ? unsigned{Flag::Unstable} : guard.on_rescue;
      if (!Rescue || recalls_factors<Access> ||
          !crew.any(lines, [&](int line) { return any(flagged(line, on_rescue)); }))
        return;
      access.rewind();
    }
    if constexpr (Access::general && built == Eliminations::all) {
      if (access.form().is_diffusion()) return sweep_rows<Diffusion>(crew, scratch, access, outlet, guard);
    }
    if constexpr (Rescue) sweep_rows<Givens>(crew, scratch, access, outlet, guard);
  }
}

}  // namespace trispike::detail
