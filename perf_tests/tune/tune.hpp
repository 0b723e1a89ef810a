// The sweep of one scalar type's tuning.
#pragma once

#include <cstdint>

namespace tune {

/// The rows of every workload together.
inline constexpr std::int64_t total_rows = 1 << 24;

template <class Scalar>
void sweep();

}  // namespace tune
