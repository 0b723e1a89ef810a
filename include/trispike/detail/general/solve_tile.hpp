// Solves a tile of rows: which eliminations it gets, and in which order.
#pragma once

#include <trispike/detail/algebra/cyclic_reduction.hpp>
#include <trispike/detail/algebra/diffusion.hpp>
#include <trispike/detail/algebra/givens.hpp>
#include <trispike/detail/general/row_leaves.hpp>
#include <trispike/detail/general/tile_solver.hpp>
#include <trispike/detail/general/wild_rows.hpp>

namespace trispike::detail {

template <template <class, int> class Partition, ThreadGroup Group, RowAccess Access, class Output>
TRISPIKE_INLINE void solve_rows_by(const Group& group, const ScratchOf<Access>& scratch, Access& access,
                                   const Output& output, const GuardOf<typename Access::Number>& guard) {
  RowLeaves<Partition, Access> leaves{access, output.pass() != Pass::Finish, guard};
  attempt_tile(group, scratch, leaves, output);
}

/// Takes the shift test on the tile's rows. It reads no f, and so can follow a solve in place.
template <ThreadGroup Group, RowAccess Access, class Output>
TRISPIKE_INLINE void test_shifted_rows(const Group& group, const ScratchOf<Access>& scratch, Access& access,
                                       const Output& output, const GuardOf<typename Access::Number>& guard) {
  using V = typename Access::Number;
  using Merge = SpikeMerge<V>;
  const MergeTree<Merge, V, ScratchOf<Access>> tree{scratch, group.shape};
  const bool corners = access.form().has_corners();
  group.for_each_partition(group.shape.parts, [&](PartitionId id) TRISPIKE_INLINE_LAMBDA {
    Rows<V, Access::rows> matrix = access.matrix(id);
    complete_rows(access, id, matrix);
    RowScales<V, Access::rows>().scale_matrix(matrix);
    typename Merge::Tip tip;
    const FlagsOf<V> flags = reduce_shifted(matrix, tip);
    tree.set_leaf(id, tip, flags);
  });
  group.barrier();
  tree.merge(group, corners, guard);
  group.for_each(group.shape.lines, [&](int line) {
    const MaskOf<V> suspect = output.is_suspect(line);
    const FlagsOf<V> flags = tree.root_flags(line);
    if (output.pass() == Pass::Whole) {
      Ends<V> unused;
      const MaskOf<V> fails = fails_shift_test(flags | Merge::close(tree.root(line), corners, unused, guard));
      output.add_faults(line, flag_if(suspect && fails, Flag::SmallPivot));
    } else {
      output.store_tip(line, MaskOf<V>(true), Merge::general(tree.root(line)),
                       FlagsOf<V>(Flag::NotDominant) | flag_if(suspect, Flag::IllConditioned) |
                           flag_if(fails_shift_test(flags), Flag::NegativeSpike));
    }
  });
}

/// The parts of a solve that few tiles take. They keep all their state in scratch, so a kernel may call them
/// out of line.
enum class Rare { cyclic_reduction, shift_test };

template <ThreadGroup Group, RowAccess Access, class Output>
TRISPIKE_INLINE void take_rare_part(Rare part, const Group& group, const ScratchOf<Access>& scratch,
                                    Access& access, const Output& output,
                                    const GuardOf<typename Access::Number>& guard) {
  if (part == Rare::shift_test) return test_shifted_rows(group, scratch, access, output, guard);
  if constexpr (FormOf<Access>::eliminations == EliminationSet::all)
    solve_rows_by<CyclicReduction>(group, scratch, access, output, guard);
}

/// Attempts the guarded elimination, and then rotates the lines whose guard failed or that have a doubtful
/// pivot. The second pass inherits that outcome, so both passes take the same path, and only the first pays
/// for a failed attempt. An elimination that needs no guard goes straight to the second step. Without
/// `HasFallback`, that step is not compiled for the pivoting methods.
template <bool HasFallback, ThreadGroup Group, RowAccess Access, class Output, class TakeRare>
TRISPIKE_INLINE void eliminate_or_rotate(const Group& group, const ScratchOf<Access>& scratch, Access& access,
                                         const Output& output, const GuardOf<typename Access::Number>& guard,
                                         const TakeRare& take_rare) {
  constexpr EliminationSet built = FormOf<Access>::eliminations;
  const int lines = group.shape.lines;
  const auto flagged = [&](int line, unsigned flag) { return has(scratch.lines[line].flags, flag); };
  if (group.any(lines,
                [&](int line) { return any(output.live(line) && !flagged(line, Flag::UsesFallback)); })) {
    if (built == EliminationSet::all && guard.elimination == Elimination::cyclic_reduction) {
      take_rare(Rare::cyclic_reduction);
    } else {
      solve_rows_by<DiagonalPivoting>(group, scratch, access, output, guard);
    }
    const unsigned fallback_flags =
        output.pass() == Pass::Finish ? unsigned{Flag::UsesFallback} : guard.fallback_flags;
    if (!HasFallback ||
        !group.any(lines, [&](int line) { return any(output.live(line) && flagged(line, fallback_flags)); }))
      return;
  }
  if constexpr (Access::general && built == EliminationSet::all) {
    if (access.form().is_diffusion()) return solve_rows_by<Diffusion>(group, scratch, access, output, guard);
  }
  if constexpr (HasFallback) solve_rows_by<Givens>(group, scratch, access, output, guard);
}

/// Takes a tile of rows through one step of a solve. A tile of whole systems takes all its rounds at once.
/// `FollowsLean` is for rows that a lean stage has refused, many of which would fail the guard too.
/// take_rare(part) must call take_rare_part(), inline or out of line.
template <bool HasFallback, bool FollowsLean, ThreadGroup Group, RowAccess Access, class Output,
          class TakeRare>
TRISPIKE_INLINE void solve_tile(const Group& group, const ScratchOf<Access>& scratch, Access& access,
                                const Output& output, const GuardOf<typename Access::Number>& guard,
                                const TakeRare& take_rare) {
  using Flags = FlagsOf<typename Access::Number>;
  const int lines = group.shape.lines;
  assert(lines > 0 && group.shape.parts > 0);

  access.begin();
  group.for_each(lines, [&](int line) {
    const bool rotates_at_once = !has_guard(guard.elimination) || output.round() == Round::Rotate;
    scratch.lines[line].flags =
        rotates_at_once ? Flags(Flag::UsesFallback | Flag::NotDominant) : output.first_pass_flags(line);
  });
  access.await();
  if constexpr (FormOf<Access>::eliminations == EliminationSet::diffusion) {
    group.barrier();
    solve_rows_by<Diffusion>(group, scratch, access, output, guard);
  } else {
    const bool only_tests = output.round() == Round::ShiftTest;
    if constexpr (FollowsLean) {
      if (output.round() == Round::First && output.pass() != Pass::Finish && has_guard(guard.elimination) &&
          has_fallback(guard.elimination))
        mark_wild_lines(group, scratch, access);
    }
    if (!only_tests) eliminate_or_rotate<HasFallback>(group, scratch, access, output, guard, take_rare);
    const bool notes_signs = guard.elimination == Elimination::diagonal_pivoting || guard.is_monotone();
    if (!only_tests && !(notes_signs && output.pass() == Pass::Whole)) return;
    group.barrier();
    if (unlikely_branch(only_tests ||
                        group.any(lines, [&](int line) { return any(output.is_suspect(line)); })))
      take_rare(Rare::shift_test);
  }
}

template <bool HasFallback = true, ThreadGroup Group, RowAccess Access, class Output>
TRISPIKE_INLINE void solve_tile(const Group& group, const ScratchOf<Access>& scratch, Access& access,
                                const Output& output, const GuardOf<typename Access::Number>& guard) {
  solve_tile<HasFallback, false>(
      group, scratch, access, output, guard,
      [&](Rare part) TRISPIKE_INLINE_LAMBDA { take_rare_part(part, group, scratch, access, output, guard); });
}

}  // namespace trispike::detail
