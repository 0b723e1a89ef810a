// A CPU's short cut for one small system of plain, contiguous arrays, whose arithmetic takes less time than
// the checks and the dispatch of a batch. It gives the bits of the CPU's engine. Whatever it does not solve,
// bad arguments included, it leaves untouched for that engine.
#pragma once

#include <trispike/detail/arguments/operands.hpp>
#include <trispike/detail/backend/host_threads.hpp>

namespace trispike::detail {

template <class Scalar>
struct LoneChain {
  /// Its factors are on the stack.
  static constexpr int most_rows = 1024;

  int rows;
  const Scalar *below, *diagonal, *above, *f;  ///< below[0] is in row 1.
  Scalar* x;

  /// Returns whether it has stored x. The library has compiled this.
  bool solve() const;
};

/// The rows of an array that is one contiguous line along this axis, or else zero.
inline Index rows_of_line(const Operand& array, int axis) {
  const bool is_line = array.data != nullptr && array.stride[axis] == 1 && array.size() == array.extent[axis];
  return is_line ? array.extent[axis] : 0;
}

/// Returns whether this call has been solved. Its arguments need not have been checked.
template <class Exec, class Scalar>
bool solves_as_lone_chain(const MatrixOperands& A, const Operand& f, const Operand& x,
                          const Options& options) {
  if constexpr (runs_on_host<Exec>) {
    if (options.axis < 0 || options.axis >= x.rank || f.rank != x.rank) return false;
    const Index rows = rows_of_line(x, options.axis);
    if (rows < 2 || rows > LoneChain<Scalar>::most_rows || rows_of_line(f, options.axis) != rows ||
        A.traits != 0 || A.shift.kind != SourceKind::absent || A.is_ragged() ||
        options.method != Method::DiagonalPivoting || options.reproducible || !may_skip_launch())
      return false;
    const auto start = [](const Operand& array) { return static_cast<const Scalar*>(array.data); };
    const auto is_apart = [&](const Operand& array, Index count) {
      return std::less_equal()(start(array) + count, start(x)) ||
             std::less_equal()(start(x) + rows, start(array));
    };
    const auto rows_of = [&](const DiagonalOperand& diagonal) {
      if (diagonal.kind != SourceKind::stored || (diagonal.rank != 1 && diagonal.rank != x.rank))
        return Index{0};
      const Index count = rows_of_line(diagonal, diagonal.own_axis(options.axis));
      return is_apart(diagonal, count) ? count : 0;
    };
    const Index off = rows_of(A.dl);
    return (off == rows || off == rows - 1) && rows_of(A.du) == off && rows_of(A.d) == rows &&
           (f.data == x.data || is_apart(f, rows)) &&
           LoneChain<Scalar>{static_cast<int>(rows),
                             start(A.dl) + (off - (rows - 1)),
                             start(A.d),
                             start(A.du),
                             start(f),
                             const_cast<Scalar*>(start(x))}
               .solve();
  } else {
    return false;
  }
}

/// Bands, blocks and products take the engines.
template <class Exec, class Scalar>
constexpr bool solves_as_lone_chain(const auto& /*A*/, const auto& /*f*/, const Operand& /*x*/,
                                    const Options& /*options*/) {
  return false;
}

}  // namespace trispike::detail
