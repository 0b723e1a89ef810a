// The test matrices: the literature's set, LAPACK's types, and those that break partitioned solvers.
#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <string>

#include "system.hpp"

namespace gallery {

struct Row {
  double a, b, c;
};

/// What a family's formula may depend on.
struct Draw {
  long n;
  Kind kind;
  std::mt19937_64& random;

  /// Uniform on (-1, 1)
  double u() const { return static_cast<double>(random() >> 11) * 0x1p-52 - 1; }
  /// An extreme scale, or the nearest that single precision can stand.
  double extreme(double scale) const { return kind.single ? (scale < 1 ? 1e-30 : 1e30) : scale; }
};

using Rows = std::vector<Row>;

enum Trait : unsigned {
  plain = 0,
  dominant = 1,         ///< By rows, strictly: the forward error is small too
  weakly_dominant = 2,  ///< By rows: the unpivoted calls must cope
  singular = 4,         ///< For every n > 0: must be reported
};

struct Family {
  std::string name;
  unsigned traits;
  std::function<Rows(const Draw&)> rows;
};

const std::vector<Family>& families();
const Family& family(const std::string& name);
Family constant_family(Row row);

/// A system with a random solution. A complex one is the real matrix between two diagonal matrices of
/// random phases, which keeps its conditioning and that of every block.
System make_system(const Family& family, long n, Kind kind, std::uint64_t seed = 1);

/// Makes f from x, in higher precision.
void set_solution(System& system, Vector x, Kind kind);
Vector random_vector(long n, Kind kind, std::uint64_t seed);

}  // namespace gallery
