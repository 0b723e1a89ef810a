// Times one case beside its floor, and checks its answer.
#pragma once

#include <support/case.hpp>

#include "case.hpp"

namespace perf::seeded {

/// The counters are x_floor, bytes (that the floor moves) and error (backward, in eps). The label gives a
/// status that is not Ok, where the matrix may have earned it.
void measure(benchmark::State& state, const Case& drawn);

}  // namespace perf::seeded
