// What joins a tile's lines to the rest of the solve: the level above, and the statuses.
#pragma once

#include <trispike/detail/algebra/probed_merge.hpp>
#include <trispike/detail/algebra/shift_test.hpp>
#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/core/tile_index.hpp>
#include <trispike/detail/general/record.hpp>
#include <trispike/detail/general/redo_list.hpp>
#include <trispike/detail/reduction/raise_needs.hpp>

namespace trispike::detail {

/// The records of one level, as one step of a solve sees them.
template <class Scalar>
struct Level {
  Record<Scalar>* records = nullptr;
  int tiles = 0;
  int tile_rows = 0;  ///< Only for the lowest level
  Round round = Round::First;
  Needs needs{};
  RedoList redo{};
  bool skips_finished = false;  ///< For the second pass over rows, after a SeamExchange

  TRISPIKE_INLINE Index index(LineId run) const { return run.system * tiles + run.tile; }
  TRISPIKE_INLINE Record<Scalar>& operator[](LineId run) const { return records[index(run)]; }

  /// Whether a line takes part in the step. Large spikes show in the record of every tile above them, and the
  /// top level has no record.
  TRISPIKE_INLINE bool takes(LineId run) const {
    if (!redo.has_rows(run)) return false;
    if (round == Round::First) return !skips_finished || !has((*this)[run].flags, Flag::Finished);
    if (!has(needs.of(run.system), Need::of(round))) return false;
    return round != Round::Rotate || records == nullptr || has((*this)[run].flags, Flag::LargeSpike);
  }

  /// Whether any line of a team's tile takes part in the step. This is a barrier, except in a first round
  /// without a lean stage, in which every line takes part.
  template <class Group>
  TRISPIKE_INLINE bool takes_any(const Group& group, const TileIndex& tile_index) const {
    return (round == Round::First && redo.outcomes == nullptr) ||
           group.any(tile_index.live_lines(), [&](int line) { return takes(tile_index.run(line)); });
  }
};

TRISPIKE_INLINE void raise_status(Status* status, Status worse) {
  Kokkos::atomic_max(reinterpret_cast<int*>(status), static_cast<int>(worse));
}

/// What a system needs once it has been proved ill-conditioned; see needs_shift_test().
inline constexpr unsigned needs_of_suspect = Need::ShiftTest | Need::IsSuspect;

/// Whether a system's top level had to rotate, and yet some tile below it has kept large spikes.
TRISPIKE_INLINE bool needs_rotation(unsigned flags) {
  return has(flags, Flag::UsesFallback) && has(flags, Flag::LargeSpike);
}

template <class Scalar>
class TileOutput {
 public:
  /// Kept in scratch for each line.
  struct Link {
    Index index;        ///< The index of the line's record; in Pass::Whole, its system's id
    Status* status;     ///< Null for an unused line
    unsigned needs;     ///< For a system of one tile, which has no word in Needs
    std::int16_t rows;  ///< The system's rows in this tile
    bool empty, invalid;
  };

  TRISPIKE_INLINE TileOutput(Pass pass, const Level<Scalar>& level, const Systems& systems, Link* links)
      : pass_(pass), level_(level), systems_(systems), links_(links) {}

  /// Connects a line to its record and its status, and returns the length of its system. A line that is not
  /// `live`, or takes no part in the step, is marked as unused, and has length 0.
  TRISPIKE_INLINE Index link(int line, bool live, LineId run) const {
    if (!live || !level_.takes(run)) {
      links_[line].status = nullptr;
      return 0;
    }
    const Index number = systems_.number(run.system);
    const Index length = systems_.span_of(run.system).length;
    links_[line] = {run.system, systems_.status + number, 0, 0, length == 0, length < 0};
    if (pass_ != Pass::Whole) {
      const Index rows = length - Index{run.tile} * level_.tile_rows;
      links_[line].index = level_.index(run);
      links_[line].rows = static_cast<std::int16_t>(Kokkos::clamp(rows, Index{0}, Index{level_.tile_rows}));
    }
    return length;
  }

  TRISPIKE_INLINE Pass pass() const { return pass_; }
  TRISPIKE_INLINE Round round() const { return level_.round; }
  TRISPIKE_INLINE bool live(int line) const { return links_[line].status != nullptr; }

  /// Whether the line's system is to be reported if it fails the shift test.
  TRISPIKE_INLINE bool is_suspect(int line) const {
    if (!live(line)) return false;
    return has(has_needs() ? level_.needs.of(system_of(line)) : links_[line].needs, Need::IsSuspect);
  }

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
    own.rows = links_[line].rows;
    // The shift test has no use for a probe.
    if (round() == Round::ShiftTest) own.probe = {0, 0}, own.rows = -1;
  }
  TRISPIKE_INLINE void store_tip(int line, bool owned, const WithProbe<Tip<Scalar>, Scalar>& tip,
                                 unsigned flags) const {
    if (owned && live(line)) record(line) = {tip.base, tip.probe, flags, -1};
  }

  /// Stores a system's status, and the rounds that it still needs. The shift test can only
  /// make a status worse.
  TRISPIKE_INLINE void store_status(int line, bool owned, unsigned flags) const {
    if (!owned || !live(line)) return;
    if (round() == Round::ShiftTest)
      return add_faults(
          line, flag_if(has(flags, Flag::IllConditioned) && fails_shift_test(flags), Flag::SmallPivot));
    Link& link = links_[line];
    *link.status = link.invalid ? Status::InvalidArgument : link.empty ? Status::Ok : status_of(flags);
    const bool suspect = has(flags, Flag::IllConditioned) && needs_shift_test(flags);
    link.needs = needs_rotation(flags) ? Need::Rotate : flag_if(suspect, needs_of_suspect);
    if (has_needs()) set_needs(level_.needs, system_of(line), link.needs);
  }

  /// Adds failure flags to a tip, or to a status, that is already stored. A system without rows has no
  /// faults, whatever its padding shows.
  TRISPIKE_INLINE void add_faults(int line, unsigned faults) const {
    if (faults == 0 || !live(line) || links_[line].empty) return;
    if (pass_ == Pass::Reduce) return Kokkos::atomic_or(&record(line).flags, faults);
    raise_status(links_[line].status, worst_status(faults));
    if (!has(faults, Flag::IllConditioned)) return;
    if (has_needs()) {
      add_needs(level_.needs, system_of(line), needs_of_suspect);
    } else {
      Kokkos::atomic_or(&links_[line].needs, needs_of_suspect);
    }
  }

 protected:
  TRISPIKE_INLINE const Level<Scalar>& level() const { return level_; }
  TRISPIKE_INLINE LineId run_of(int line) const {
    const Index system = system_of(line);
    return {system, static_cast<int>(links_[line].index - system * level_.tiles)};
  }

 private:
  TRISPIKE_INLINE bool has_needs() const { return level_.needs.words != nullptr; }
  TRISPIKE_INLINE Index system_of(int line) const {
    return pass_ == Pass::Whole ? links_[line].index : links_[line].index / level_.tiles;
  }
  TRISPIKE_INLINE Record<Scalar>& record(int line) const {
    return *assume_global(level_.records + links_[line].index);
  }

  Pass pass_;
  const Level<Scalar>& level_;
  const Systems& systems_;
  Link* links_;
};

}  // namespace trispike::detail
