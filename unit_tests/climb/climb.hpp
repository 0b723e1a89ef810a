// Evolves systems toward the largest backward error among the answers that a solver calls Ok.
#pragma once

#include <iosfwd>

#include "mutator.hpp"

namespace climb {

/// No climb may find more, in eps. The contract allows 30.
inline constexpr double allowed_error = 20;

/// The worst system that a climb has met, and how it was solved.
struct Finding {
  Candidate worst;
  Window window{};
  bool interleaved = false;
};

/// Solves the population, and sets each candidate's error.
void judge(const Solver& solver, gallery::Kind kind, std::vector<Candidate>& population);

/// Climbs from random systems of 2 to 70 rows. A step solves one population. The same seed gives the same
/// climb.
Finding climb_short(const Configuration& configuration, Random& random, int steps);

/// The same for a window across a seam between the tiles of a dominant system of thousands of rows.
Finding climb_at_seam(const Configuration& configuration, Random& random, int steps);

/// Climbs on from an earlier finding. The result is at least as bad.
Finding climb_from(const Finding& start, const Configuration& configuration, Random& random, int steps);

/// Prints the system in hexadecimal.
std::ostream& operator<<(std::ostream& out, const Finding& finding);

}  // namespace climb
