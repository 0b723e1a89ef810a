// The leaves of the lowest level, each of which is a partition of the matrix's rows.
#pragma once

#include <trispike/detail/algebra/diagonal_pivoting.hpp>
#include <trispike/detail/algebra/solution_checks.hpp>
#include <trispike/detail/general/concepts.hpp>
#include <trispike/detail/general/scratch.hpp>

namespace trispike::detail {

template <class Access>
using FormOf = std::remove_cvref_t<decltype(std::declval<Access>().form())>;
template <class Access>
using ScratchOf = TileScratch<typename Access::Number>;

/// Turns a partition's entries into the rows of its form.
template <RowAccess Access>
TRISPIKE_INLINE void complete_rows([[maybe_unused]] const Access& access, [[maybe_unused]] PartitionId id,
                                   [[maybe_unused]] Rows<typename Access::Number, Access::rows>& matrix) {
  if constexpr (Access::general)
    access.form().complete(matrix, access.terms(id.line), id.part * Access::rows, access.opens_system(id));
}

/// `Access` moves entries between memory and a partition, and its form makes rows of them.
template <template <class, int> class Partition, RowAccess Access>
struct RowLeaves {
  using Number = typename Access::Number;
  using V = Number;
  static constexpr int rows = Access::rows;
  using Merge = typename Partition<V, rows>::Merge;
  static_assert(PartitionSolver<Partition<V, rows>, V, rows>);
  using Padding = PeriodicPadding<Merge, V, rows>;
  using Scratch = ScratchOf<Access>;
  static constexpr bool general = Access::general;
  /// Rotations also run for a line that kept SPIKE's x, to tell whether its doubtful pivot is rounding.
  static constexpr bool checks_doubtful_pivots = rotates<Merge>;

  using State = Partition<V, rows>;

  Access& access;
  bool is_first_pass;  ///< False in a second pass, whose statuses are already written
  const GuardOf<V>& guard;

  TRISPIKE_INLINE bool has_corners() const { return access.form().has_corners(); }

  TRISPIKE_INLINE static MaskOf<V> owns(const FlagsOf<V>& flags) {
    return Merge::guarded ? !has(flags, Flag::UsesFallback) : has(flags, Flag::UsesFallback);
  }

  TRISPIKE_INLINE FlagsOf<V> reduce(PartitionId id, const MaskOf<V>& scaled_down, State& state,
                                    typename Merge::Tip& tip) const {
    Rows<V, rows> matrix = access.matrix(id);
    Column<V, rows> f = column(id);
    complete_rows(access, id, matrix);
    if (has_periodic_padding(id)) Padding::pad(matrix);
    RowScales<V, rows> scales;
    FlagsOf<V> flags = scales.scale_matrix(matrix);
    if (is_first_pass) flags = flags | row_sum_flag(matrix);
    flags = flags | scales.scale_column(f, scaled_down);
    flags = flags | state.reduce(matrix, f, tip, guard);
    if (has_periodic_padding(id)) {
      Padding::correct_tip(state, access.count(id), tip);
      // The partition has noted the signs of the padding's last row, and not of the ring's.
      if constexpr (requires { Merge::sign_flags(tip); }) flags = flags | Merge::sign_flags(tip);
    }
    if constexpr (general) flags = flags | flag_if(CountOf<V>(0) < access.count(id), Flag::RealRows);
    return flags;
  }

  /// Stores the partition's unknowns where they are wanted, and returns the flags of any failure
  /// that they show.
  TRISPIKE_INLINE FlagsOf<V> expand(PartitionId id, const MaskOf<V>& wanted, const FlagsOf<V>& flags,
                                    const State& state, Ends<V> ends) const {
    const MaskOf<V> scaled_down = has(flags, Flag::ScaledDown);
    if (has_periodic_padding(id)) Padding::correct_ends(access.count(id), ends);
    Column<V, rows> x = state.expand(ends);
    clear_pin(id, x);
    FlagsOf<V> faults(0);
    if constexpr (std::is_same_v<MaskOf<V>, bool>) {
      // The signs of zeros depend on the tile's shape, and so on the rest of the batch. Adding zero makes
      // them all positive.
      TRISPIKE_UNROLL
      for (int k = 0; k < rows; ++k) x.at[k] = x.at[k] + constant<V>(0);
    }
    if (unlikely_branch(any(has(flags, Flag::ScaledDown | Flag::LargeSpike)))) {
      if constexpr (Merge::guarded) {
        faults = only_if(CountOf<V>(0) < access.count(id), guard.underflow_flags(x.at[0], flags)) |
                 only_if(CountOf<V>(rows) <= access.count(id), guard.underflow_flags(x.at[rows - 1], flags));
      }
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

 private:
  using R = RealOf<V>;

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
