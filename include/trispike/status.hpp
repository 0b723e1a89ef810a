/// @file
/// The outcome of a solve, for each system and in summary.
#pragma once

#include <cstdint>

namespace trispike {

/// @addtogroup solving
/// @{

/// The outcome for one system. If several statuses apply, the one listed last is returned.
enum class Status : int {
  /// The system is solved: x is finite and meets the bound on the backward error.
  Ok = 0,
  /// The matrix is singular to working precision. x is computed, but may have no correct digit.
  NearlySingular,
  /// The input is finite, but x is not.
  Overflow,
  /// Method::Monotone or an unpivoted in-kernel call cannot solve the system stably, or a diffusion() matrix
  /// has a negative G or H. x is unspecified.
  NeedsPivoting,
  /// A pivot is zero. x is computed as if that pivot were tiny, and may not be finite.
  Singular,
  /// The matrix or f holds a NaN or an infinity. x is unspecified.
  NonFiniteInput,
  /// An argument that is checked in a kernel, such as a bound of ragged(), is wrong. x is untouched.
  InvalidArgument
};

/// Describes a status for a message.
/// @param status  Any value, even one that is not an enumerator.
/// @return A short phrase, such as `"needs pivoting"`, in static storage.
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
  std::int64_t failed = 0;           ///< The number of systems whose status is not Status::Ok.
  std::int64_t first_failed = -1;    ///< The lowest number of a failed system, or -1 if none failed.
  Status first_status = Status::Ok;  ///< The status of that system, or Status::Ok if none failed.

  /// Tells whether the whole solve succeeded.
  /// @return True if every system is Status::Ok.
  [[nodiscard]] constexpr bool ok() const { return failed == 0; }
};

/// @}

}  // namespace trispike
