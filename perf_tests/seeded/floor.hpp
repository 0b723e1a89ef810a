// The memory floor of a case: one launch that moves only the bytes that the case has to move.
#pragma once

#include "workload.hpp"

namespace perf::seeded {

/// Halos, entries outside the matrix, rows beyond a ragged length, statuses and workspace do not count.
struct Traffic {
  Index matrix;  ///< The bytes of its stored entries, shifts and lengths; a shared matrix counts once
  Index vector;  ///< The bytes of f, and again of x

  Index total() const { return matrix + 2 * vector; }
};

Traffic traffic_of(const Case& drawn);

/// Enqueues a kernel that reads and writes so many bytes of the case's own arrays, in order. It spoils x.
void enqueue_floor(const Workload& work, const Traffic& traffic);

}  // namespace perf::seeded
