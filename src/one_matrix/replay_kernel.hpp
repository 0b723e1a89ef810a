// Takes columns of one matrix through the operations of another engine, so that they get that engine's bits.
// Each team factors the matrix for itself, and then takes groups of columns in turn. What the other engine's
// first stage would refuse is left to it, untouched.
#pragma once

#include <trispike/detail/backend/clusters.hpp>
#include <trispike/detail/backend/schedule.hpp>
#include <trispike/detail/core/join_axes.hpp>
#include <trispike/detail/lean/gpu/outcome_log.hpp>

#include <utility>

#include "tile_rows.hpp"

namespace trispike::detail::one_matrix {

/// `Replay` is a LeanReplay, a ModeReplay, a BandReplay or a DissectedReplay. Each of the `Replay::parts` of
/// a column has an outcome of its own.
template <class V, class Replay>
struct ReplayKernel {
  static constexpr int L = team_columns<V>, M = partition_rows<V>, parts = Replay::parts;
  static constexpr int square_bytes = (L + 1) * sizeof(V);
  /// A slot that the replay uses has an odd number of pieces, and so is aligned for them.
  static constexpr int staged_slot_bytes =
      Replay::slot_bytes == 0 ? square_bytes
                              : std::max(Replay::slot_bytes, 16 * ((square_bytes + 15) / 16 | 1));

  Replayed<V> job;
  int rows;
  bool is_staged;
  OutcomeLog log;
  Grid grid;  ///< It has one tile for each group of columns.
  /// The slots of L threads are also the square through which they transpose contiguous columns.
  int slot_bytes = is_staged ? staged_slot_bytes : Replay::slot_bytes;
  ScratchPlan scratch_plan = plan_scratch();

  struct Scratch {
    unsigned* refused;  ///< For each part, a bit for each column
    Piece<char>* slots;
    Replay replay;

    template <class Allocator>
    TRISPIKE_INLINE Scratch(Allocator& allocator, const ReplayKernel& kernel)
        : refused(allocator.template allocate<unsigned>(parts)),
          slots(allocator.template allocate<Piece<char>>(kernel.grid.threads * kernel.slot_bytes / 16)),
          replay(allocator, kernel.rows, kernel.grid.threads, kernel.job.matrix.is_ring) {}
  };

  ScratchPlan plan_scratch() const {
    ScratchPlan planned;
    [[maybe_unused]] const Scratch scratch(planned, *this);
    return planned;
  }

  /// A thread's place in one group of columns. Each use finds its addresses anew, so that no register holds
  /// them in between.
  template <class Group>
  struct Thread {
    const ReplayKernel& kernel;
    const Group& group;
    const Scratch& scratch;
    const MultiplierRows<V>& none;
    int team;
    int line = static_cast<int>(static_cast<unsigned>(group.rank()) % L),
        part = static_cast<int>(static_cast<unsigned>(group.rank()) / L);

    TRISPIKE_INLINE TileRows<V, V, false, Group> rows() const {
      return {group,
              kernel.job.columns,
              none,
              TileIndex(kernel.grid, prevent_hoisting(team)),
              kernel.is_staged,
              line,
              kernel.rows,
              reinterpret_cast<V*>(reinterpret_cast<char*>(scratch.slots) + part * L * kernel.slot_bytes)};
    }
    /// Of the thread that has another partition of this column
    TRISPIKE_INLINE char* slot_of(int other) const {
      return reinterpret_cast<char*>(scratch.slots) + (other * L + line) * kernel.slot_bytes;
    }
    TRISPIKE_INLINE V shift() const {
      const auto own = rows();
      return own.is_live() ? kernel.job.matrix.shift.read(own.tile.coordinates(line), 0) : V(0);
    }
    TRISPIKE_INLINE int pinned_row() const {
      const Index pinned = kernel.job.pinned_system;
      return pinned < 0 || pinned == rows().tile.run(line).system ? kernel.job.pinned_row : -1;
    }
    TRISPIKE_INLINE void refuse(int of_part = 0) const {
      or_in_scratch(scratch.refused + of_part, 1U << line);
    }
  };

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    ScratchPlan::Allocator allocator{scratch_plan, memory};
    const Scratch scratch(allocator, *this);
    const MultiplierRows<V> none{};
    const auto in = [&](int team) TRISPIKE_INLINE_LAMBDA {
      return Thread<Group>{*this, group, scratch, none, team};
    };
    if (group.rank() == 0 && rank == 0) log.open();
    in(rank).rows().prefetch(in(rank).part * M);
    const bool is_certified = scratch.replay.factor(group, job.matrix);
    for_each_team(group, grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      if (is_certified) {
        V values[M];
        if (group.rank() < parts) scratch.refused[group.rank()] = 0;
        in(team).rows().load(in(team).part * M, values);
        in(team).rows().prefetch_shared_sectors(in(team).part * M);
        scratch.replay.solve(group, in(team), values);
        store(in(team), values);
      }
      const Thread<Group> own = in(team);
      if (own.part >= parts || !own.rows().is_live()) return;
      const bool is_solved = is_certified && (scratch.refused[own.part] >> own.line) % 2 == 0;
      log.template note<false>(job.columns.systems,
                               {own.rows().tile.run(own.line).system * parts + own.part, 0},
                               is_solved ? Outcome::solved : Outcome::refused);
    });
  }

 private:
  /// A part that is refused keeps its f, where the other is stored.
  template <class Group>
  TRISPIKE_INLINE static void store(const Thread<Group>& thread, V (&values)[M]) {
    const auto rows = thread.rows();
    const unsigned first = thread.scratch.refused[0], last = thread.scratch.refused[parts - 1];
    if (parts > 1 && unlikely_branch(((first ^ last) >> thread.line) % 2 != 0)) {
      const int kept = static_cast<int>((last >> thread.line) % 2);
      TRISPIKE_UNROLL
      for (int i = 0; i < M; ++i)
        set_component(values[i], kept, component(rows.rhs_of(thread.part * M + i), kept));
    }
    rows.store(thread.part * M, 0, values, rows.low_bits(rows.tile.live_lines()) & ~(first & last));
  }
};

/// Returns false, and launches nothing, if the columns are short, if too few are neighbours, or if a
/// team's scratch is too small.
template <class Replay, class Exec, class V>
bool launch_replay(const Exec& exec, Replayed<V> job) {
  static const std::string label = "trispike::replay_columns";
  constexpr int L = team_columns<V>, M = partition_rows<V>;
  static_assert(rows_with_fixed_bits / M * L <= most_team_threads);
  Columns<V>& columns = job.columns;
  Batch batch = join_axes(columns.systems, {columns.input.axis, columns.x.axis, job.matrix.shift.array.axis});
  const auto rows = static_cast<int>(std::exchange(batch.rows, 1));
  assert(rows <= rows_with_fixed_bits);
  if (rows <= std::max(M, longest_unreplayed_column) || batch.extent[0] < L) return false;
  if (Replay::parts > 1) columns.systems = with_parts(columns.systems);
  const int threads = whole_warps(((rows - 1) / M + 1) * L);
  const bool is_staged = columns.x.axis[0] >= columns.x.row;
  const ReplayKernel<V, Replay> kernel{job,
                                       rows,
                                       is_staged,
                                       {{columns.leftovers.ledger, columns.leftovers.outcomes}, fresh_salt()},
                                       make_grid(batch, {L, threads / L}, M, threads)};
  const DeviceTraits device = device_traits(exec);
  const std::size_t bytes = kernel.scratch_plan.used();
  const int resident = std::clamp(static_cast<int>(device.shared_bytes / (bytes + reserved_team_bytes)), 1,
                                  resident_team_threads / threads);
  const int wave = device.multiprocessors * resident;
  const bool has_waves = !is_staged && job.matrix.reach() == 1;
  const bool splits_sectors =
      columns.x.row * sizeof(V) % sector_bytes != 0 && rows >= least_rows_of_split_waves;
  const int waves = !has_waves                                         ? 1
                    : splits_sectors                                   ? waves_of_split_sectors
                    : kernel.grid.teams >= least_turns_of_waves * wave ? replay_waves
                                                                       : 1;
  const int league = std::min(kernel.grid.teams, waves * wave);
  if constexpr (Clusters<Exec>::most_teams > 0) {
    return bytes <= Clusters<Exec>::team_bytes(exec) &&
           Clusters<Exec>::template launch<most_team_threads, resident_team_threads>(label, exec, kernel,
                                                                                     league, 1);
  } else {
    if (bytes >
        team_scratch_limit(threads, most_team_threads, resident_team_threads / most_team_threads, device))
      return false;
    launch_teams<most_team_threads, resident_team_threads>(label, exec, kernel, league);
    return true;
  }
}

}  // namespace trispike::detail::one_matrix
