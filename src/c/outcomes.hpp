// How the statuses of solves reach the caller.
#pragma once

#include <memory>
#include <span>
#include <trispike/status.hpp>

#include "arrays.hpp"

namespace trispike::detail::c {

using StatusSpan = std::span<const Status>;

/// Reads results from the memory of an execution space instance. All but log() wait for the instance.
class Reader {
 public:
  virtual ~Reader() = default;
  virtual Report summarise(StatusSpan statuses) const = 0;
  virtual void copy_to_host(void* to, const void* from, std::size_t bytes) const = 0;

  /// Enqueues the count of a solve's failures. `solve` grows from call to call.
  virtual void log(StatusSpan statuses, int64_t solve) = 0;
  /// Summarises the solves that were logged, and forgets them.
  virtual trispike_report take_log() = 0;
};

inline trispike_report report_of(const Report& report, int64_t first_solve = 0) {
  return {report.failed, report.ok() ? -1 : first_solve, report.first_failed,
          static_cast<int>(report.first_status)};
}

/// What a call found out.
struct Outcome {
  trispike_report report;
  int64_t systems, solves = 1;

  /// The code to return. If that is a failure, this sets the message, which counts from `first_index`.
  int code(const char* function, int first_index = 0) const {
    if (report.failed != 0) describe(function, first_index);
    return report.first_status;
  }

 private:
  void describe(const char* function, int first_index) const;
};

inline Outcome lone_success() { return {report_of({}), 1}; }

/// These throw unless the array, which may be null, can receive a status or a figure for each system.
void check_statuses(const char* function, const trispike_array* array, int64_t systems);
void check_figures(const char* function, const char* name, const trispike_array* array, int64_t systems);

/// These fill an array that has been checked, unless it is null. The figures are of the type `real`.
void write_statuses(const Reader& reader, StatusSpan statuses, const trispike_array* array);
void write_figures(const Reader& reader, const void* figures, int real, const trispike_array* array);

/// Gathers the failures of all solves between two waits.
///
/// A solve is logged only when another is about to overwrite its statuses. So a caller who waits for each
/// solve pays for no log.
class FailureRecord {
 public:
  /// A graph may replay solves on a GPU, and log them, without a call here.
  explicit FailureRecord(bool may_be_replayed) : may_be_replayed_(may_be_replayed) {}

  void before_solve(Reader& reader, StatusSpan statuses) {
    if (logged_ == solves_) return;
    reader.log(statuses, logged_++);
    has_log_ = true;
  }
  void after_solve() {
    ++solves_;
    has_solved_ = true;
  }
  Outcome wait(const char* function, Reader& reader, StatusSpan statuses);

 private:
  bool may_be_replayed_, has_solved_ = false, has_log_ = false;
  int64_t solves_ = 0, logged_ = 0;  ///< Since the last wait
  int64_t most_logged_ = 0;  ///< The number of a replay's last solve, which must exceed those that it logs
};

}  // namespace trispike::detail::c
