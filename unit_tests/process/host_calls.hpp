// Every kind of host call on one batch, so that a test can repeat them all in a hostile setting.
#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <memory>
#include <vector>

namespace process {

using Host = Kokkos::DefaultHostExecutionSpace;

class HostCalls {
 public:
  virtual ~HostCalls() = default;
  /// It does no arithmetic and launches no kernel, but through TriSpike.
  virtual void run() = 0;
  /// Whether the last run reported no failure, and gave the answers of an ordinary run: the same bits, or
  /// else the same to rounding.
  virtual testing::AssertionResult agrees(bool bit_for_bit) const = 0;
};

/// Batches of every scalar type that between them take every path of a CPU's solve. Each has been run once
/// and checked against its exact solution. With `tiny`, x is near the least normal number.
std::vector<std::unique_ptr<HostCalls>> every_path(bool tiny);

}  // namespace process
