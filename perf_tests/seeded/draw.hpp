// The cases that a seed stands for.
#pragma once

#include <vector>

#include "case.hpp"

namespace perf::seeded {

/// The result depends on the seed alone: not on the machine, the compiler or what the library was built with.
std::vector<Case> draw_cases(std::uint64_t seed);

}  // namespace perf::seeded
