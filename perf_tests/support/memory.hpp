// Whether a benchmark fits in memory. This is settled beforehand, since a host that runs out kills the
// program.
#pragma once

#include <stdexcept>

namespace perf {

/// A benchmark that throws this is skipped.
struct DoesNotFit : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// All the memory of the host or the GPU, unless limit_memory has given less.
double memory_bytes(bool on_host);
void limit_memory(double bytes);
void require_memory(bool on_host, double bytes);

}  // namespace perf
