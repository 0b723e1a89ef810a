// Seeded random numbers. The standard fixes the engine's bits but not its distributions, so these are ours.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>

namespace climb {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// In [0, count)
  long below(long count) { return static_cast<long>(engine_() % static_cast<std::uint64_t>(count)); }
  bool one_in(long count) { return below(count) == 0; }
  double between(double low, double high) {
    return low + (high - low) * 0x1p-53 * static_cast<double>(engine_() >> 11);
  }
  /// 2^t for t in [low, high)
  double power_of_two(double low, double high) { return std::exp2(between(low, high)); }

 private:
  std::mt19937_64 engine_;
};

}  // namespace climb
