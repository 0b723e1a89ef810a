// The search by which routes and schedules find their limits.
#pragma once

#include <trispike/detail/core/problem.hpp>

namespace trispike::detail::wide {

/// The largest value up to `most` for which a test holds, by bisection. It is taken to hold for `least`.
template <class Test>
Index largest_that(const Test& holds, Index most, Index least = 1) {
  if (holds(most)) return most;
  while (most - least > 1) {
    const Index middle = (least + most) / 2;
    (holds(middle) ? least : most) = middle;
  }
  return least;
}

}  // namespace trispike::detail::wide
