// Compares the answers of two kernels.
#pragma once

#include <support/batch.hpp>

#include "systems.hpp"

namespace wide_test {

/// The same status, and if that is Ok, the same bits.
inline testing::AssertionResult are_same(const Answer& one, const Answer& other) {
  if (one.status != other.status) return testing::AssertionFailure() << "the statuses differ";
  if (one.status == trispike::Status::Ok && !support::same_bits(one.x, other.x))
    return testing::AssertionFailure() << "the bits differ";
  return testing::AssertionSuccess();
}

}  // namespace wide_test
