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

/// What the targets below do, and what they found.
struct FirstStage {
  /// B has these diagonals, of which the first is an array. If that is the only one, it differs between
  /// systems. The call's f is u.
  static inline int below = 0, above = 0;
  static inline bool is_ring = false, has_last_array = false;
  /// The systems that the last first stage solved, or -1 if it declined
  static inline long solved = 0;
};

/// The H100's kernels after a replay, after a fused product, and with a product that was stored first.
struct FirstStageTargets {
  Target replayed, fused, stored;
};
template <class Scalar>
FirstStageTargets first_stage_targets_of();

}  // namespace support
