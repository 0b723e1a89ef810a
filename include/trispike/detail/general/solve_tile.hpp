// Solves a tile of rows: which eliminations it gets, and in which order.
#pragma once

#include <trispike/detail/algebra/cyclic_reduction.hpp>
#include <trispike/detail/algebra/diffusion.hpp>
#include <trispike/detail/algebra/givens.hpp>
#include <trispike/detail/general/row_leaves.hpp>
#include <trispike/detail/general/tile_solver.hpp>

namespace trispike::detail {

template <template <class, int> class Partition, ThreadGroup Group, RowAccess Access, class Output>
TRISPIKE_INLINE void solve_rows_by(const Group& group, const ScratchOf<Access>& scratch, Access& access,
                                   const Output& output, const GuardOf<typename Access::Number>& guard) {
  RowLeaves<Partition, Access> leaves{access, output.pass() != Pass::Finish, guard};
  attempt_tile(group, scratch, leaves, output);
}

/// Attempts the guarded elimination, and then rotates the lines whose guard failed or that have a doubtful
/// pivot. The second pass inherits that outcome, so both passes take the same path, and only the first pays
/// for a failed attempt. An elimination that needs no guard goes straight to the second step. Without
/// `HasFallback`, that step is not compiled for the pivoting methods.
template <bool HasFallback = true, ThreadGroup Group, RowAccess Access, class Output>
TRISPIKE_INLINE void solve_tile(const Group& group, const ScratchOf<Access>& scratch, Access& access,
                                const Output& output, const GuardOf<typename Access::Number>& guard) {
  using Flags = FlagsOf<typename Access::Number>;
  const int lines = group.shape.lines;
  assert(lines > 0 && group.shape.parts > 0);
  [[maybe_unused]] const auto flagged = [&](int line, unsigned flag) {
    return has(scratch.lines[line].flags, flag);
  };

  access.begin();
  group.for_each(lines, [&](int line) {
    scratch.lines[line].flags = !has_guard(guard.elimination) ? Flags(Flag::UsesFallback | Flag::NotDominant)
                                                              : output.first_pass_flags(line);
  });
  access.await();
  constexpr EliminationSet built = FormOf<Access>::eliminations;
  if constexpr (built == EliminationSet::diffusion) {
    group.barrier();
    solve_rows_by<Diffusion>(group, scratch, access, output, guard);
  } else {
    if (group.any(lines, [&](int line) { return !all(flagged(line, Flag::UsesFallback)); })) {
      if (built == EliminationSet::all && guard.elimination == Elimination::cyclic_reduction) {
        if constexpr (built == EliminationSet::all)
          solve_rows_by<CyclicReduction>(group, scratch, access, output, guard);
      } else {
        solve_rows_by<DiagonalPivoting>(group, scratch, access, output, guard);
      }
      const unsigned fallback_flags =
          output.pass() == Pass::Finish ? unsigned{Flag::UsesFallback} : guard.fallback_flags;
      if (!HasFallback || !group.any(lines, [&](int line) { return any(flagged(line, fallback_flags)); }))
        return;
    }
    if constexpr (Access::general && built == EliminationSet::all) {
      if (access.form().is_diffusion())
        return solve_rows_by<Diffusion>(group, scratch, access, output, guard);
    }
    if constexpr (HasFallback) solve_rows_by<Givens>(group, scratch, access, output, guard);
  }
}

}  // namespace trispike::detail
