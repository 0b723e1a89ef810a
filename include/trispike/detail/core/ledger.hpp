// What one of a GPU's launches tells the next about a whole batch.
#pragma once

#include <trispike/detail/core/compiler.hpp>
#include <trispike/detail/core/outcome.hpp>
#include <trispike/detail/core/postcard.hpp>

namespace trispike::detail {

/// These words pass from launch to launch, and need no initial value.
///
/// Nothing is ever cleared. A signal counts only if it holds the stamp of the current solve, which is the
/// seed plus a random even number from the host. The stamp plus 1 is the next seed, so a replayed graph has
/// new stamps too. A launch never writes the seed or the stamp that its own teams read.
struct alignas(128) Ledger {
  Signal seed, stamp;
  Signal last_refusal, last_deferral;  ///< The stamp of the last solve that had that Outcome
  /// The stamp of the last solve in which a tip of the general stage split before a seam, in which a tile
  /// needed a second pass, and in which one gave up waiting
  Signal last_split, last_unfinished, last_timeout;
  Signal expects_refusals;  ///< A hint that affects only the time
  Signal taken, done;       ///< The tasks of the general stage's queue
};

/// The host's part of a solve's stamp.
Signal fresh_salt();

/// The systems of a batch that the one-matrix engine has left unsolved. An engine that is given Leftovers
/// solves only these systems.
struct Leftovers {
  Outcome* outcomes = nullptr;  ///< On a GPU by the systems' ids, and on a CPU by their numbers
  Ledger* ledger = nullptr;     ///< On a GPU, at the start of the workspace

  explicit operator bool() const { return outcomes != nullptr; }

  /// Whether a GPU's kernel has nothing to do.
  TRISPIKE_INLINE bool are_none() const { return ledger != nullptr && ledger->last_refusal != ledger->stamp; }
};

}  // namespace trispike::detail
