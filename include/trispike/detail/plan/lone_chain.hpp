// A CPU's short cut for one small tridiagonal system of plain arrays, whose arithmetic takes less time than
// the checks and the dispatch of a batch. It gives the bits of the CPU's engine. Whatever it does not solve,
// bad arguments included, it leaves untouched for that engine.
#pragma once

#include <trispike/detail/arguments/lone_lines.hpp>
#include <trispike/detail/backend/host_threads.hpp>

namespace trispike::detail {

inline bool allows_short_cut(const Options& options) {
  return options.method == Method::DiagonalPivoting && !options.reproducible && may_skip_launch();
}

/// Whether it is the default subset, which needs no check.
inline bool takes_all(const Subset& subset) {
  return subset.first == 0 && subset.step == 1 && subset.axis == Subset{}.axis;
}

template <class Scalar>
struct LoneChain {
  /// Its factors are on the stack.
  static constexpr int most_rows = 1024;

  Index rows;
  const Scalar *below, *diagonal, *above;  ///< below[0] is in row 1.
  Index stride;                            ///< The stride of the three diagonals
  const Scalar* f;
  Scalar* x;

  /// Returns whether it has stored x. The library has compiled this.
  bool solve() const;
};

/// Returns whether these lines have been solved. They need not have been checked.
template <class Scalar>
bool solves_as_lone_chain(const LoneLines& lines) {
  const auto start = [](const LoneLine& line) { return static_cast<const Scalar*>(line.data); };
  const LoneLine& x = lines.column.x;
  const auto is_apart = [&](const LoneLine& line) { return x.is_apart_from(start(line), line.rows); };
  const Index off = lines.dl.rows;
  return x.rows >= 2 && lines.column.is_valid<Scalar>() && lines.d.rows == x.rows &&
         (off == x.rows || off == x.rows - 1) && lines.du.rows == off && is_apart(lines.dl) &&
         is_apart(lines.d) && is_apart(lines.du) &&
         LoneChain<Scalar>{x.rows,
                           start(lines.dl) + (off - (x.rows - 1)),
                           start(lines.d),
                           start(lines.du),
                           1,
                           start(lines.column.f),
                           const_cast<Scalar*>(start(x))}
             .solve();
}

/// Returns whether the call with these operands has been solved. They need not have been checked.
template <class Scalar>
bool solves_as_lone_chain(const MatrixOperands& A, const Operand& f, const Operand& x, int axis) {
  const auto is_stored = [](const DiagonalOperand& diagonal) { return diagonal.kind == SourceKind::stored; };
  return A.traits == 0 && A.shift.kind == SourceKind::absent && !A.is_ragged() && is_stored(A.dl) &&
         is_stored(A.d) && is_stored(A.du) &&
         solves_as_lone_chain<Scalar>(lone_lines_of<Operand>(A.dl, A.d, A.du, f, x, axis, line_along));
}

}  // namespace trispike::detail
