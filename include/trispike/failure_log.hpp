/// @file
/// A log of the failures of many solves, which is read with one wait.
#pragma once

#include <trispike/detail/backend/compiled_kernels.hpp>
#include <trispike/detail/backend/parallel_loops.hpp>
#include <trispike/detail/core/shared_state.hpp>

namespace trispike {

/// @addtogroup solving
/// @{

/// A summary of many solves. `failed` counts the failures of all of them, and the other members of Report
/// describe the first solve that had one.
struct [[nodiscard]] LogReport : Report {
  std::int64_t first_solve = -1;  ///< The number of solves before the first failure, or -1 if none failed.
};

/// Gathers the failures of many solves on the device, so that a time loop need wait only once.
///
/// Copies of a log share its memory, as copies of a View do. All calls must be on one
/// execution space instance.
/// @tparam ExecSpace  The @ref spaces "execution space".
template <class ExecSpace>
class FailureLog {
 public:
  /// The statuses of one solve, as the `status()` of a Plan, a Factorisation or an Analysis gives them.
  using StatusView = Kokkos::View<const Status*, typename ExecSpace::memory_space>;

  /// Allocates a log that holds no solve.
  /// @param exec  The execution space instance that will solve.
  explicit FailureLog(const ExecSpace& exec) : state_(std::in_place, exec) {}

  /// Shares the memory of another log. A move does the same, so no log is ever empty.
  /// @param other  The log to share.
  FailureLog(const FailureLog& other) = default;

  /// Shares another log in place of this one.
  /// @param other  The log to share.
  /// @return This log.
  FailureLog& operator=(const FailureLog& other) = default;

  /// Enqueues one small kernel that adds a solve's failures. It allocates nothing and does not wait.
  /// @param exec  The instance on which that solve was enqueued.
  /// @param statuses  Its statuses. They must stay alive until the work is done, but a later solve on `exec`
  ///   may overwrite them.
  void add(const ExecSpace& exec, const StatusView& statuses) const {
    detail::Reporter<ExecSpace>::add(exec, statuses.data(), statuses.extent(0), state_->solves++,
                                     state_->tally.data());
  }

  /// Waits for the solves that were added, and summarises them. The log keeps them.
  /// @param exec  The instance on which they were added.
  /// @return A summary of every solve since the log was made or cleared.
  LogReport report(const ExecSpace& exec) const {
    const detail::FailureTally tally = detail::Reporter<ExecSpace>::read(exec, state_->tally.data());
    return {tally.report(), tally.failed == 0 ? -1 : tally.first_solve};
  }

  /// Enqueues the emptying of the log.
  /// @param exec  The instance on which they were added.
  void clear(const ExecSpace& exec) const {
    detail::fill_items(exec, state_->tally, {});
    state_->solves = 0;
  }

 private:
  struct State {
    explicit State(const ExecSpace& exec)
        : tally(detail::zeroed_items<detail::FailureTally>("trispike::failures", exec, 1)) {}

    Kokkos::View<detail::FailureTally*, typename ExecSpace::memory_space> tally;
    mutable std::int64_t solves = 0;
  };

  detail::SharedState<State> state_;
};

/// @}

}  // namespace trispike
