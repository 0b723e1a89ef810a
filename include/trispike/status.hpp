// What became of each system of a solve.
#pragma once

#include <cstdint>

namespace trispike {

/// The outcome for one system. Where several apply, the last in this list is given.
enum class Status : int {
  Ok = 0,          ///< x is finite and meets the backward error bound.
  NearlySingular,  ///< Singular to working precision. x is computed, but may have no correct digit.
  Overflow,        ///< The input is finite and x is not.
  NeedsPivoting,   ///< Method::Monotone, or an unpivoted in-kernel call, cannot solve this system stably.
  Singular,        ///< A pivot is zero.
  NonFiniteInput,  ///< The matrix or f holds a NaN or an infinity.
  InvalidArgument  ///< A size that only the device can see is wrong; x is untouched.
};

constexpr const char* to_string(Status status) {
  switch (status) {
    case Status::Ok:
      return "ok";
    case Status::NearlySingular:
      return "singular to working precision";
    case Status::Overflow:
      return "the solution overflows";
    case Status::NeedsPivoting:
      return "needs pivoting";
    case Status::Singular:
      return "singular";
    case Status::NonFiniteInput:
      return "NaN or infinity in the input";
    case Status::InvalidArgument:
      return "invalid argument";
  }
  return "not a status";
}

/// A summary of the statuses of one solve.
struct [[nodiscard]] Report {
  std::int64_t failed = 0;           ///< How many systems are not Ok.
  std::int64_t first_failed = -1;    ///< The lowest number among them, or -1.
  Status first_status = Status::Ok;  ///< That system's status.

  [[nodiscard]] constexpr bool ok() const { return failed == 0; }
};

}  // namespace trispike
