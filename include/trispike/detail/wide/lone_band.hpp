// A CPU's solver for one real band with one right-hand side, as the library has compiled it. Its SIMD
// lanes take neighbouring rows, whereas the wide engine's lanes take systems. It gives the bits of the
// wide engine, and leaves to that engine whatever needs more than the diagonal way or exchanges. This
// header includes no kernel.
#pragma once

#include <trispike/detail/core/problem.hpp>

#include <cstddef>

namespace trispike::detail::wide {

template <class Real>
struct LoneBand {
  Index rows;
  int below, above;
  /// The entry in row i and column j is first[i * row_stride + j * column_stride].
  const Real* first = nullptr;
  Index row_stride = 0, column_stride = 0;

  /// The memory that the other functions need, aligned as HostScratch. It is 0 if the engine is to
  /// take the band.
  std::size_t bytes() const;

  /// Returns whether it has stored x.
  bool solve(const Real* f, Real* x, char* memory) const;

  /// Returns whether it has left factors for solve_kept().
  bool factor(char* memory) const;
  static bool solve_kept(const Real* f, Real* x, char* memory);
};

}  // namespace trispike::detail::wide
