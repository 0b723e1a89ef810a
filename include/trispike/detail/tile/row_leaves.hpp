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
  static constexpr bool general = Access::general;

  struct State {
    ForReplay<RowScales<V, rows>, replayable> scales;
    Partition<V, rows, replayable> partition;
  };

  Access& access;
  bool judges;  ///< False in a second pass, whose statuses are already written
  KeptFactors factors;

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
    FlagsOf<V> flags = scales.scale_matrix(matrix);
    if (judges) flags = flags | row_sum_flag(matrix);
    flags = flags | scales.scale_column(f, shrunk);
    flags = flags | state.partition.reduce(matrix, f, tip);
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
        return flags;
      }
    }
    rhs = replay_partition<true>(lane, state, f);
    return flags;
  }

  /// Stores the lane's unknowns where they are wanted, and tells whether any is not finite.
  TRISPIKE_INLINE MaskOf<V> expand(Lane lane, const MaskOf<V>& wanted, const MaskOf<V>& shrunk,
                                   const State& state, Ends<V> ends) const {
    using R = RealOf<V>;
    if (is_bridged(lane)) Padding::conceal(access.count(lane), ends);
    Column<V, rows> x = unknowns(lane, state, ends);
    clear_pin(lane, x);
    if (any(shrunk)) {
      const R unit = select(shrunk, R(1 / shrink_factor<V>), R(1));
      TRISPIKE_UNROLL
      for (int k = 0; k < rows; ++k) x.at[k] = times(unit, x.at[k]);
    }
    R check(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < rows; ++k) check = taint(x.at[k], check);
    access.put(lane, wanted, x);
    return is_tainted(check);
  }

  TRISPIKE_INLINE void flush() const { access.flush(); }
  TRISPIKE_INLINE void prefetch_column() const { access.prefetch_column(); }
  TRISPIKE_INLINE bool next_column() const { return access.next_column(); }

 private:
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
                                const Outlet& outlet) {
  RowLeaves<Partition, Access> leaves{access, outlet.pass() != Pass::Finish, outlet.factors()};
  Sweep<Crew, RowLeaves<Partition, Access>, Outlet>(crew, scratch, leaves, outlet).run();
}

/// The method's own elimination first, then rotations for the lines whose guard failed. The second
/// pass inherits that verdict, so both take the same path and only the first pays for the attempt.
/// The diffusion form comes as Method::Givens, and its elimination takes the place of rotations.
template <bool Rescue = true, class Crew, class Access, class Outlet>
TRISPIKE_INLINE void solve_tile(const Crew& crew, const ScratchOf<Access>& scratch, Access& access,
                                const Outlet& outlet, Method method) {
  using Flags = FlagsOf<typename Access::Number>;
  const int lines = crew.shape.lines;
  [[maybe_unused]] const auto unstable = [&](int line) {
    return has(scratch.lines[line].flags, Flag::Unstable);
  };

  access.begin();
  crew.each(lines, [&](int line) {
    if constexpr (recalls_factors<Access>) {
      scratch.lines[line].flags = outlet.factors().template recall<unsigned>(KeptFactors::of_flags, 0);
    } else {
      scratch.lines[line].flags = method == Method::Givens ? Flags(Flag::Unstable) : outlet.inherited(line);
    }
  });
  access.await();
  constexpr Eliminations built = FormOf<Access>::eliminations;
  if constexpr (built == Eliminations::diffusion) {
    crew.barrier();
    sweep_rows<Diffusion>(crew, scratch, access, outlet);
  } else {
    if (crew.any(lines, [&](int line) { return !all(unstable(line)); })) {
      if (built == Eliminations::all && method == Method::SpikeCR) {
        if constexpr (built == Eliminations::all) sweep_rows<CyclicReduction>(crew, scratch, access, outlet);
      } else {
        sweep_rows<DiagonalPivoting>(crew, scratch, access, outlet);
      }
      if (!Rescue || recalls_factors<Access> ||
          !crew.any(lines, [&](int line) { return any(unstable(line)); }))
        return;
      access.rewind();
    }
    if constexpr (Access::general && built == Eliminations::all) {
      if (access.form().is_diffusion()) return sweep_rows<Diffusion>(crew, scratch, access, outlet);
    }
    if constexpr (Rescue) sweep_rows<Givens>(crew, scratch, access, outlet);
  }
}

}  // namespace trispike::detail
