// The targets whose teams have concurrent threads.
#pragma once

#include <support/target.hpp>

namespace support {

/// One for each tuning.
template <class Scalar>
std::vector<Target> fiber_targets_of();

}  // namespace support
