// One line of a reference table.
#pragma once

#include <array>

namespace elliptic_test {

/// value + correction, which resolves errors of a fraction of an eps.
struct Exact {
  double value;
  double correction;
};

using Arguments = std::array<double, 6>;

struct Row {
  Arguments arguments;
  Exact results[4];
};

struct PlacedLoopRow {
  std::array<double, 11> arguments;
  Exact results[7];
};

struct ElementRow {
  std::array<double, 14> arguments;
  Exact results[8];
};

}  // namespace elliptic_test
