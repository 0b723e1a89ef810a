// A CPU's first attempt at short systems. A lane of a pack has a whole system to itself, so where no row
// needs a pivot it needs no partitions, spikes or scaling either, and those are most of the work.
#pragma once

#include <trispike/detail/tridiagonal/cpu/pack_output.hpp>
#include <trispike/detail/tridiagonal/cpu/tuning.hpp>

namespace trispike::detail {

/// Which lines an attempt solved. If some, the others have a status that is not Ok.
enum class Solved { none, some, all };

/// Eliminates with the pivots p[k] = b[k] - a[k] upper[k-1], and leaves x[k] + upper[k] x[k+1] = y[k].
///
/// The guard is |a[k]| <= |p[k]| and |c[k]| <= |p[k]|. Then the factors are at most three times the size of
/// their row, so the solve is stable; and the row-scaled condition number is at most 4 n^2, so within a
/// tile's length the matrix is not singular to working precision. x is stored only once all that is known.
template <class Scalar, class Access>
class UnpivotedLines {
  using V = typename Access::Number;
  using R = RealOf<V>;
  using Mask = MaskOf<V>;
  static constexpr int M = Access::rows;

 public:
  /// The partitions of all lines together
  static constexpr int max_partitions = host_tile_rows / M * static_cast<int>(host_row_bytes / sizeof(V));

  static std::size_t scratch_bytes(TileShape shape) { return shape.partitions() * sizeof(Part); }

  UnpivotedLines(Access& access, const PackOutput<Scalar>& output, TileShape shape, char* scratch)
      : access_(access), output_(output), shape_(shape), parts_(reinterpret_cast<Part*>(scratch)) {}

  Solved solve() {
    access_.begin();
    if (!eliminate<true>()) return Solved::none;
    bool all_solved = substitute();
    if constexpr (Access::many_columns) {
      while (access_.next_column()) {
        eliminate<false>();
        all_solved = substitute() && all_solved;
      }
    }
    return all_solved ? Solved::all : Solved::some;
  }

 private:
  /// y[k] = inverse[k] f[k] - lower[k] y[k-1]. Every term is in units of x, so what underflows is negligible.
  struct Lower {
    V inverse[M], lower[M];
  };

  struct Part {
    V upper[M], y[M];
    ForReplay<Lower, Access::many_columns> lower;
  };

  /// What one partition of a line hands to the next.
  struct Line {
    V upper, y;
    R bound;  ///< The sum of |y|, which bounds x. A NaN in a factor ends up here.
    Mask stable;
  };

  /// Gives up, and says so, once the guard has failed for every system.
  template <bool Factors>
  bool eliminate() {
    for (int line = 0; line < shape_.lines; ++line) {
      const Mask stable = Factors ? !is_empty(line) : lines_[line].stable;
      lines_[line] = {constant<V>(0), constant<V>(0), R(0), stable};
    }
    for (int part = 0; part < shape_.parts; ++part) {
      Mask hopeful(false);
      for (int line = 0; line < shape_.lines; ++line) {
        eliminate<Factors>({line, part});
        hopeful = hopeful || lines_[line].stable;
      }
      if (Factors && !any(hopeful)) return false;
    }
    return true;
  }

  template <bool Factors>
  TRISPIKE_HOST_INLINE void eliminate(PartitionId id) {
    Line& line = lines_[id.line];
    Part& part = parts_[shape_.index(id)];
    Lower passing;
    Lower& lower = part.lower.kept_or(passing);
    if constexpr (Factors) factor(id, line, part, lower);
    Column<V, M> f = access_.column(id);
    access_.form().at_pin(f.at, access_.terms(id.line), id.part * M, 0);
    V y = line.y;
    R bound = line.bound;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      part.y[k] = y = mul_add(V(-lower.lower[k]), y, times(lower.inverse[k], f.at[k]));
      bound = bound + magnitude(y);
    }
    line.y = y;
    line.bound = bound;
  }

  TRISPIKE_HOST_INLINE void factor(PartitionId id, Line& line, Part& part, Lower& lower) const {
    Rows<V, M> rows = access_.matrix(id);
    access_.form().complete(rows, access_.terms(id.line), id.part * M, access_.opens_system(id));
    V upper = line.upper;
    R growth(0), least(1), most(1);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      const V pivot = mul_add(V(-rows.a[k]), upper, rows.b[k]);
      lower.inverse[k] = reciprocal(pivot);
      lower.lower[k] = times(lower.inverse[k], rows.a[k]);
      part.upper[k] = upper = times(lower.inverse[k], rows.c[k]);
      growth = larger(growth, larger(square(lower.lower[k]), square(upper)));
      least = smaller(least, magnitude(pivot));
      most = larger(most, magnitude(pivot));
    }
    line.upper = upper;
    // The rows are not scaled, and reciprocal() squares a complex pivot.
    line.stable = line.stable && growth <= R(1 + 8 * Limits<V>::eps) && least >= R(Limits<V>::negligible) &&
                  most <= R(1 / Limits<V>::negligible);
  }

  /// Tells whether that solves every system.
  bool substitute() {
    Mask solved[host_max_lines], left(false);
    V next[host_max_lines];
    for (int line = 0; line < shape_.lines; ++line) {
      solved[line] = lines_[line].stable && lines_[line].bound <= R(Limits<V>::max / 4);
      left = left || !(solved[line] || is_empty(line));
      next[line] = constant<V>(0);
      output_.store_outcome(line, solved[line]);
    }
    for (int index = shape_.parts - 1; index >= 0; --index) {
      for (int line = 0; line < shape_.lines; ++line) {
        const Part& part = parts_[shape_.index({line, index})];
        Column<V, M> x;
        V value = next[line];
        TRISPIKE_UNROLL
        for (int k = M - 1; k >= 0; --k) x.at[k] = value = mul_add(V(-part.upper[k]), value, part.y[k]);
        next[line] = value;
        access_.put({line, index}, solved[line], x);
      }
    }
    return !any(left);
  }

  Mask is_empty(int line) const { return access_.count({line, 0}) <= R(0); }

  Access& access_;
  PackOutput<Scalar> output_;
  TileShape shape_;
  Line lines_[host_max_lines];
  Part* parts_;
};

}  // namespace trispike::detail
