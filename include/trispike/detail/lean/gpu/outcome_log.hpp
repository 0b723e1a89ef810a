// How a team of the lean stage tells the later launches, and the caller, what became of its lines.
#pragma once

#include <trispike/detail/backend/signals.hpp>
#include <trispike/detail/general/redo_list.hpp>
#include <trispike/detail/lean/gpu/lean_tile.hpp>

#include <Kokkos_Core.hpp>

namespace trispike::detail {

struct OutcomeLog {
  RedoList redo;
  Signal salt;  ///< See Ledger.

  TRISPIKE_INLINE Signal stamp() const { return redo.ledger->seed + salt; }

  /// Publishes the solve's stamp, and resets the general stage's queue. One thread of the launch calls this.
  TRISPIKE_INLINE void open() const {
    Ledger& ledger = *redo.ledger;
    ledger.stamp = stamp();
    ledger.taken = ledger.done = 0;
  }

  TRISPIKE_INLINE bool expects_refusals() const { return get_hint(&redo.ledger->expects_refusals) != 0; }
  TRISPIKE_INLINE void expect_refusals() const {
    if (!expects_refusals()) set_hint(&redo.ledger->expects_refusals, 1);
  }

  /// Records an outcome. A system's first tile also stores its status.
  template <bool HasLengths>
  TRISPIKE_INLINE void note(const Systems& systems, LineId run, Outcome outcome) const {
    redo[run] = outcome;
    if (run.tile == 0) store_lean_status<HasLengths>(systems, run.system);
    if (!unlikely_branch(outcome != Outcome::solved)) return;
    Ledger& ledger = *redo.ledger;
    Signal* const last = outcome == Outcome::refused ? &ledger.last_refusal : &ledger.last_deferral;
    if (get_hint(last) == stamp()) return;
    set_hint(last, stamp());
    if (outcome == Outcome::refused) expect_refusals();
  }
};

}  // namespace trispike::detail
