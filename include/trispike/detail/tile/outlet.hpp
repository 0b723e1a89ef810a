// What joins a tile's lines to the rest of the solve: the level above, and the statuses.
#pragma once

#include <trispike/detail/partition/probed_merge.hpp>
#include <trispike/detail/partition/rows.hpp>
#include <trispike/detail/tile/site.hpp>
#include <trispike/detail/tile/sweep.hpp>

namespace trispike::detail {

/// One line of one tile, in the workspace. On the way down, its ends and the probe's take the place of its
/// tip, and it gains the system's Flag::OfSystem.
template <class Scalar>
struct Record {
  Tip<Scalar> tip;
  RhsPair<Scalar> probe;
  unsigned flags;
  int rows;  ///< Of a tile of the lowest level, which has no probe yet; above that, -1

  TRISPIKE_INLINE bool has_probe() const { return rows < 0; }
  TRISPIKE_INLINE Ends<Scalar>& ends() { return tip.upper; }
  TRISPIKE_INLINE Ends<Scalar>& probe_ends() { return tip.lower; }
};

/// The records of one level, and for the lowest the heads of its spikes.
template <class Scalar>
struct Level {
  Record<Scalar>* records = nullptr;
  /// For each record: the spike from before at the first rows, from after at the last
  Scalar* heads = nullptr;
  int tiles = 0;
  int head_rows = 0;
  int tile_rows = 0;  ///< Only for the lowest level
  KeptFactors
      factors{};  ///< Where a kernel for many columns leaves them, or where a factored form finds them

  TRISPIKE_INLINE Index index(Run run) const { return run.system * tiles + run.tile; }
  TRISPIKE_INLINE Record<Scalar>& operator[](Run run) const { return records[index(run)]; }
};

TRISPIKE_INLINE void raise_status(Status* status, Status worse) {
  Kokkos::atomic_max(reinterpret_cast<int*>(status), static_cast<int>(worse));
}

template <class Scalar>
class Outlet {
 public:
  /// Kept in scratch for each line.
  struct Link {
    Record<Scalar>* record;
    Status* status;  ///< Null for a line that is no system
    int rows;        ///< In this tile
    bool empty, invalid;
    bool has_answer;  ///< See keep_answer()
  };

  TRISPIKE_INLINE Outlet(Pass pass, const Level<Scalar>& level, const Systems& systems, Link* links)
      : pass_(pass), level_(level), systems_(systems), links_(links) {}

  /// Says which run a line is, if any, and gives the length of its system.
  TRISPIKE_INLINE Index link(int line, bool live, Run run) const {
    if (!live) {
      links_[line].status = nullptr;
      return 0;
    }
    const Index number = systems_.number(run.system);
    const Index length = systems_.length(number);
    links_[line] = {nullptr, systems_.status + number, 0, length == 0, length < 0, false};
    if (pass_ != Pass::Whole) {
      const Index rows = length - Index{run.tile} * level_.tile_rows;
      links_[line].record = &level_[run];
      links_[line].rows = static_cast<int>(Kokkos::clamp(rows, Index{0}, Index{level_.tile_rows}));
    }
    return length;
  }

  /// For a whole system that has been solved already, and whose f may be gone. Only what is found about its
  /// matrix can still be reported.
  TRISPIKE_INLINE void keep_answer(int line) const { links_[line].has_answer = true; }

  TRISPIKE_INLINE Pass pass() const { return pass_; }
  TRISPIKE_INLINE int head_rows() const { return level_.head_rows; }
  TRISPIKE_INLINE const KeptFactors& factors() const { return level_.factors; }

  /// What the first pass, and the levels above, found out about the line.
  TRISPIKE_INLINE unsigned inherited(int line) const {
    return pass_ == Pass::Finish && live(line) ? record(line).flags : 0U;
  }

  TRISPIKE_INLINE void take_ends(int line, Ends<Scalar>& ends) const {
    ends = live(line) ? record(line).ends() : Ends<Scalar>{};
  }
  TRISPIKE_INLINE void take_ends(int line, ProbedEnds<Scalar>& ends) const {
    ends = live(line) ? ProbedEnds<Scalar>{record(line).ends(), record(line).probe_ends()}
                      : ProbedEnds<Scalar>{};
  }

  TRISPIKE_INLINE void give_tip(int line, bool owned, const Tip<Scalar>& tip, unsigned flags) const {
    if (!owned || !live(line)) return;
    Record<Scalar>& own = record(line);
    own.tip = tip;
    own.flags = flags;
    own.rows = links_[line].rows;
  }
  TRISPIKE_INLINE void give_tip(int line, bool owned, const WithProbe<Tip<Scalar>, Scalar>& tip,
                                unsigned flags) const {
    if (owned && live(line)) record(line) = {tip.own, tip.probe, flags, -1};
  }

  TRISPIKE_INLINE void give_status(int line, bool owned, unsigned flags) const {
    if (!owned || !live(line)) return;
    const Link& link = links_[line];
    if (link.has_answer) return;
    *link.status = link.invalid ? Status::InvalidArgument : link.empty ? Status::Ok : status_of(flags);
  }

  template <int M>
  TRISPIKE_INLINE void give_head(int line, bool owned, int part, const Column<Scalar, M>& spike) const {
    if (!owned || !live(line)) return;
    Scalar* head = level_.heads + (&record(line) - level_.records) * 2 * level_.head_rows + part * M;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) head[k] = spike.at[k];
  }

  TRISPIKE_INLINE void mark_finished(int line, bool finished) const {
    if (finished && live(line)) Kokkos::atomic_or(&record(line).flags, unsigned{Flag::Finished});
  }

  /// Adds to the flags of a tip, or to a status, that has been given.
  TRISPIKE_INLINE void report(int line, unsigned faults, bool of_matrix = false) const {
    if (faults == 0 || !live(line) || (links_[line].has_answer && !of_matrix)) return;
    if (pass_ == Pass::Reduce) {
      Kokkos::atomic_or(&record(line).flags, faults);
    } else {
      raise_status(links_[line].status, fault_of(faults));
    }
  }

 private:
  TRISPIKE_INLINE bool live(int line) const { return links_[line].status != nullptr; }
  TRISPIKE_INLINE Record<Scalar>& record(int line) const { return *in_global(links_[line].record); }

  Pass pass_;
  const Level<Scalar>& level_;
  const Systems& systems_;
  Link* links_;
};

}  // namespace trispike::detail
