// Small kernels that the library has compiled for each execution space.
#pragma once

#include <trispike/detail/core/problem.hpp>

namespace trispike::detail {

/// Kokkos 4 calls its allocator at every team launch on an instance, until one has asked for level-1 scratch.
/// reserve() makes that request once, so that later solves allocate nothing. It also prepares the first
/// launch from each file, so that a graph can capture them.
template <class Exec>
struct TeamScratch {
  static void reserve(const Exec& exec);
};

/// The statuses that are not Ok, of one solve or of several.
struct FailureTally {
  static constexpr int status_bits = 3;
  static_assert(static_cast<int>(Status::InvalidArgument) < (1 << status_bits));

  Index failed = 0;
  Index first_solve = INT64_MAX;
  Index first = INT64_MAX;  ///< The least key_of() among the failures of `first_solve`

  TRISPIKE_INLINE static Index key_of(Index number, Status status) {
    return number << status_bits | static_cast<int>(status);
  }
  Report report() const {
    if (failed == 0) return {};
    return {failed, first >> status_bits, static_cast<Status>(first & ((1 << status_bits) - 1))};
  }
};

template <class Exec>
struct Reporter {
  /// Waits for `exec`, and counts the statuses that are not Ok.
  static Report summarise(const Exec& exec, const Status* status, Index systems);

  /// Enqueues the count of summarise(), and adds it to a tally in the memory of `exec`. `solve` must grow
  /// from call to call.
  static void add(const Exec& exec, const Status* status, Index systems, Index solve, FailureTally* tally);
  /// Waits for `exec`, and copies that tally to the host.
  static FailureTally read(const Exec& exec, const FailureTally* tally);
};

}  // namespace trispike::detail
