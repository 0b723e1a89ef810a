// What joins a tile's lines to the rest of the solve: the level above, and the statuses.
#pragma once

#include <trispike/detail/algebra/probed_merge.hpp>
#include <trispike/detail/algebra/rows.hpp>
#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/core/tile_index.hpp>
#include <trispike/detail/general/record.hpp>
#include <trispike/detail/general/redo_list.hpp>

namespace trispike::detail {

/// The records of one level.
template <class Scalar>
struct Level {
  Record<Scalar>* records = nullptr;
  int tiles = 0;
  int tile_rows = 0;  ///< Only for the lowest level

  TRISPIKE_INLINE Index index(LineId run) const { return run.system * tiles + run.tile; }
  TRISPIKE_INLINE Record<Scalar>& operator[](LineId run) const { return records[index(run)]; }
};

TRISPIKE_INLINE void raise_status(Status* status, Status worse) {
  Kokkos::atomic_max(reinterpret_cast<int*>(status), static_cast<int>(worse));
}

template <class Scalar>
class TileOutput {
 public:
  /// Kept in scratch for each line.
  struct Link {
    Record<Scalar>* record;
    Status* status;  ///< Null for an unused line
    int rows;        ///< The system's rows in this tile
    bool empty, invalid;
  };

  TRISPIKE_INLINE TileOutput(Pass pass, const Level<Scalar>& level, const Systems& systems, Link* links,
                             const RedoList& redo = {})
      : pass_(pass), level_(level), systems_(systems), links_(links), redo_(redo) {}

  /// Connects a line to its record and its status, and returns the length of its system. A line that is not
  /// `live`, or that the lean stage has taken, is marked as unused, and has length 0.
  TRISPIKE_INLINE Index link(int line, bool live, LineId run) const {
    if (!live || !redo_.has_rows(run)) {
      links_[line].status = nullptr;
      return 0;
    }
    const Index number = systems_.number(run.system);
    const Index length = systems_.length(number);
    links_[line] = {nullptr, systems_.status + number, 0, length == 0, length < 0};
    if (pass_ != Pass::Whole) {
      const Index rows = length - Index{run.tile} * level_.tile_rows;
      links_[line].record = &level_[run];
      links_[line].rows = static_cast<int>(Kokkos::clamp(rows, Index{0}, Index{level_.tile_rows}));
    }
    return length;
  }

  TRISPIKE_INLINE bool live(int line) const { return links_[line].status != nullptr; }
  TRISPIKE_INLINE Pass pass() const { return pass_; }

  /// What the first pass, and the levels above, found out about the line.
  TRISPIKE_INLINE unsigned first_pass_flags(int line) const {
    return pass_ == Pass::Finish && live(line) ? record(line).flags : 0U;
  }

  TRISPIKE_INLINE void load_ends(int line, Ends<Scalar>& ends) const {
    ends = live(line) ? record(line).ends() : Ends<Scalar>{};
  }
  TRISPIKE_INLINE void load_ends(int line, ProbedEnds<Scalar>& ends) const {
    ends = live(line) ? ProbedEnds<Scalar>{record(line).ends(), record(line).probe_ends()}
                      : ProbedEnds<Scalar>{};
  }

  TRISPIKE_INLINE void store_tip(int line, bool owned, const Tip<Scalar>& tip, unsigned flags) const {
    if (!owned || !live(line)) return;
    Record<Scalar>& own = record(line);
    own.tip = tip;
    own.flags = flags;
    own.rows = static_cast<std::int16_t>(links_[line].rows);
  }
  TRISPIKE_INLINE void store_tip(int line, bool owned, const WithProbe<Tip<Scalar>, Scalar>& tip,
                                 unsigned flags) const {
    if (owned && live(line)) record(line) = {tip.base, tip.probe, flags, -1};
  }

  TRISPIKE_INLINE void store_status(int line, bool owned, unsigned flags) const {
    if (!owned || !live(line)) return;
    const Link& link = links_[line];
    *link.status = link.invalid ? Status::InvalidArgument : link.empty ? Status::Ok : status_of(flags);
  }

  /// Adds failure flags to a tip, or to a status, that is already stored.
  TRISPIKE_INLINE void add_faults(int line, unsigned faults) const {
    if (faults == 0 || !live(line)) return;
    if (pass_ == Pass::Reduce) {
      Kokkos::atomic_or(&record(line).flags, faults);
    } else {
      raise_status(links_[line].status, worst_status(faults));
    }
  }

 private:
  TRISPIKE_INLINE Record<Scalar>& record(int line) const { return *assume_global(links_[line].record); }

  Pass pass_;
  const Level<Scalar>& level_;
  const Systems& systems_;
  Link* links_;
  RedoList redo_;
};

}  // namespace trispike::detail
