// The parts from which every tridiagonal kernel is put together, and what each must do. The threads that run
// them are a ThreadGroup (backend/thread_group.hpp). V is a scalar, or a SIMD pack of independent ones.
#pragma once

#include <trispike/detail/algebra/probed_merge.hpp>
#include <trispike/detail/algebra/rows.hpp>
#include <trispike/detail/backend/thread_group.hpp>
#include <trispike/detail/reduction/rounds.hpp>

namespace trispike::detail {

/// Joins the tips of two neighbouring runs of rows. Tips and seams are structs of V that begin with
/// their right-hand side.
template <class Merge, class V>
concept TipMerge = requires(typename Merge::Tip tip, typename Merge::Seam seam, typename Merge::Replay replay,
                            RhsPair<V> rhs, ProbedEnds<V> ends, GuardOf<V> guard, bool periodic) {
  // merge(left, right, merged, seam, replay, guard) eliminates the two unknowns where the runs meet. The seam
  // keeps their equations, and the flags tell of the pivots and of the guard.
  { Merge::merge(tip, tip, tip, seam, replay, guard) } -> std::same_as<FlagsOf<V>>;
  // replay(left, right, merged, seam) does the same to another right-hand side.
  replay(rhs, rhs, rhs, rhs);
  // Solves the tip of a whole system for its ends.
  { Merge::close(tip, periodic, ends, guard) } -> std::same_as<FlagsOf<V>>;
  // Narrows the ends of a merged run to those of its left or right half.
  Merge::descend(seam, true, ends);
  // The tip in the one format that a Record holds.
  Merge::general(tip);
  // Whether the merge can fail its guard. One that cannot is the fallback.
  { Merge::guarded } -> std::convertible_to<bool>;
};

/// Eliminates the M rows that one thread holds, and keeps what it needs to find their unknowns later.
template <class Partition, class V, int M>
concept PartitionSolver = TipMerge<typename Partition::Merge, V> &&
    requires(Partition& partition, Rows<V, M> rows, Column<V, M> f, typename Partition::Merge::Tip tip,
             Ends<V> ends, GuardOf<V> guard) {
  // Reduces scaled rows to a tip.
  { partition.reduce(rows, f, tip, guard) } -> std::same_as<FlagsOf<V>>;
  // Gives the unknowns, once the ends are known.
  { partition.expand(ends) } -> std::same_as<Column<V, M>>;
};

/// Tells what a matrix has besides the entries of three arrays.
template <class Form>
concept MatrixForm = requires(const Form& form) {
  // Whether each diagonal is read from its array. The form supplies those that are not.
  { form.a.is_stored() && form.b.is_stored() && form.c.is_stored() } -> std::same_as<bool>;
  // Whether the first row has an a and the last a c. The rows that pad a tile must then pass those couplings
  // through; see PeriodicPadding.
  { form.has_corners() } -> std::same_as<bool>;
  { form.is_diffusion() } -> std::same_as<bool>;
  { Form::eliminations } -> std::convertible_to<EliminationSet>;
  // A general form changes rows, f or x. It fills in a Line for each line of a tile with describe(), and
  // applies that with fetch(), complete() and at_pin(); see Form.
  { Form::general } -> std::convertible_to<bool>;
  typename Form::Line;
};

/// Moves a tile's entries between memory and its partitions. All threads of the group make the calls that
/// name no partition.
template <class Access>
concept RowAccess = requires(Access& access, PartitionId id, MaskOf<typename Access::Number> wanted,
                             Column<typename Access::Number, Access::rows> x) {
  requires MatrixForm<std::remove_cvref_t<decltype(access.form())>>;
  // Starts to read the tile and links its lines to the output; then waits for this thread's reads.
  access.begin();
  access.await();
  // The number of rows from the partition's first to its system's end, which may be negative or exceed the
  // partition; and whether the partition starts its system.
  { access.count(id) } -> std::same_as<CountOf<typename Access::Number>>;
  { access.opens_system(id) } -> std::same_as<MaskOf<typename Access::Number>>;
  // A partition's entries, padded past the system's end. Nothing outside the matrix is read from memory.
  { access.matrix(id) } -> std::same_as<Rows<typename Access::Number, Access::rows>>;
  { access.column(id) } -> std::same_as<decltype(x)>;
  // Takes a partition's unknowns, where they are wanted. They are in memory after flush().
  access.put(id, wanted, x);
  access.flush();
};

/// The leaves of a tile's merge tree: partitions of rows, or the tips of a few tiles of the level below.
template <class Leaves>
concept TileLeaves = TipMerge<typename Leaves::Merge, typename Leaves::Number> &&
    requires(Leaves& leaves, PartitionId id, typename Leaves::State state, typename Leaves::Merge::Tip tip,
             MaskOf<typename Leaves::Number> mask, FlagsOf<typename Leaves::Number> flags,
             typename Leaves::Scratch::Line line) {
  // Reduces a leaf to a tip, with f scaled down where the mask says so, and fills in the leaf's state.
  { leaves.reduce(id, mask, state, tip) } -> std::same_as<decltype(flags)>;
  // Finds the leaf's unknowns from its ends, stores them where the mask says so, and returns the
  // flags of any failure.
  { leaves.expand(id, mask, flags, state, line.ends) } -> std::same_as<decltype(flags)>;
  // Whether a line with these flags is solved by these leaves, and not by those of the other attempt
  // (guarded, or fallback).
  { Leaves::owns(flags) } -> std::same_as<decltype(mask)>;
  { leaves.has_corners() } -> std::same_as<bool>;
  leaves.guard;
  // As in RowAccess.
  leaves.flush();
  { Leaves::checks_doubtful_pivots } -> std::convertible_to<bool>;
};

/// Connects a tile's lines to the level above and to the statuses. A call has no effect where its mask is
/// false, or on an unused line.
template <class Output, class V>
concept LineOutput = requires(const Output& output, int line, MaskOf<V> mask, FlagsOf<V> flags, Tip<V> tip,
                              Ends<V> ends) {
  { output.pass() } -> std::same_as<Pass>;
  { output.round() } -> std::same_as<Round>;
  // Whether the line is in use, and whether its system awaits the shift test.
  { output.live(line) } -> std::same_as<MaskOf<V>>;
  { output.is_suspect(line) } -> std::same_as<MaskOf<V>>;
  // Pass::Whole
  output.store_status(line, mask, flags);
  // Pass::Reduce
  output.store_tip(line, mask, tip, flags);
  // Pass::Finish
  { output.first_pass_flags(line) } -> std::same_as<FlagsOf<V>>;
  output.load_ends(line, ends);
  // Adds failure flags to a status, or to a tip, that is already stored.
  output.add_faults(line, flags);
};

}  // namespace trispike::detail
