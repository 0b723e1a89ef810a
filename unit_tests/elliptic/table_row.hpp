// One line of a reference table.
#pragma once

#include <array>

namespace elliptic_test {

/// value + correction, which resolves errors of a fraction of an eps.
struct Exact {
  double value;
  double correction;
};

using Arguments = std::array<double, 4>;

struct Row {
  Arguments arguments;
  Exact results[2];
};

}  // namespace elliptic_test
