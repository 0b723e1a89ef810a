// An execution space on which the host plays a GPU.
#pragma once

#include <support/fiber_launch.hpp>

namespace wide_test {

/// The library finds the function below, and its way to launch teams, by their second argument.
struct Gpu : support::Fibers {};

template <class Body>
void for_each_item(const std::string& /*label*/, const Gpu& /*gpu*/, std::int64_t count, const Body& body) {
  for (std::int64_t item = 0; item < count; ++item) body(support::Fibers::reversed ? count - 1 - item : item);
}

}  // namespace wide_test
