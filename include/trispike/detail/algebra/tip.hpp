// A run of rows reduces to a tip: two equations in the four unknowns at its ends.
#pragma once

#include <trispike/detail/core/flags.hpp>

namespace trispike::detail {

/// The unknown before a run of rows, its first, its last and the one after it; or an equation's
/// coefficients on them.
template <class V>
struct Ends {
  V before, first, last, after;
};

/// The right-hand sides of a tip's two equations, or of a seam's.
template <class V>
struct RhsPair {
  V upper, lower;
};

/// The general tip, with all eight coefficients. Every run of rows has one, even if its diagonal
/// block is singular.
template <class V>
struct Tip {
  RhsPair<V> rhs;
  Ends<V> upper, lower;
};

}  // namespace trispike::detail
