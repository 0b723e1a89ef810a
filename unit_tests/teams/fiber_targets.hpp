// The targets whose teams have concurrent threads.
#pragma once

#include <support/target.hpp>

namespace support {

/// One for each tuning.
template <class Scalar>
std::vector<Target> fiber_targets_of();

/// The H100's kernels, on rings that they take for a rank's share.
template <class Scalar>
Target share_target_of();

}  // namespace support
