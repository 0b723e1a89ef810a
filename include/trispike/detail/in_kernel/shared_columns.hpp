// A GPU team's first attempt at columns that share a dominant matrix: Thomas's algorithm from both ends at
// once. Each column has two threads. All threads compute the same factors in step, which costs no more time
// than factoring once.
#pragma once

#include <trispike/detail/algebra/thomas.hpp>
#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/form/problem.hpp>
#include <trispike/detail/views/table.hpp>

namespace trispike::detail {

/// x may be f, so nothing can be undone. The input is therefore judged first, and what passes cannot fail.
template <class Scalar, int Lanes, class Group>
struct SharedColumns {
  const Group& group;
  const Arrays<Scalar>& arrays;
  int rows;
  Scalar* uppers;  ///< Scratch for a number a row

  /// Whether every row is dominant by a margin, and far from overflow and underflow. Then the elimination is
  /// stable, and the condition number is at most 2 / margin. This is a barrier.
  TRISPIKE_INLINE bool matrix_passes() const {
    constexpr R margin = sizeof(R) == 8 ? 0x1p-20 : 0x1p-10,
                least = Limits<R>::negligible / (margin * margin);
    return !group.any(rows, [&](int i) {
      const R diagonal = moderate_modulus(entry(arrays.b, i));
      const R others = (i > 0 ? moderate_modulus(entry(arrays.a, i)) : 0) +
                       (i + 1 < rows ? moderate_modulus(entry(arrays.c, i)) : 0);
      return !(others <= (1 - margin) * diagonal && diagonal >= least && diagonal <= 1 / least);
    });
  }

  /// Whether f is so far from overflow in these columns that x is too. This is a barrier.
  TRISPIKE_INLINE bool columns_pass(Index first, int count) const {
    // Neighbouring threads read neighbouring columns, and each has several rows in flight.
    const int pieces = (rows - 1) / rows_at_once + 1;
    return !group.any(pieces * count, [&](int task) {
      const int piece = task / count;
      const Scalar* const f = column(arrays.f, first + (task - piece * count));
      R size = 0;
      TRISPIKE_UNROLL
      for (int k = 0; k < rows_at_once; ++k)
        size += magnitude(load_entry(f + Kokkos::min(piece * rows_at_once + k, rows - 1) * arrays.f.row));
      return !(size <= 1 / Limits<R>::negligible);
    });
  }

  /// Solves `count` columns that have passed, from `first` on. It ends with a barrier.
  TRISPIKE_INLINE void solve(Index first, int count) const {
    const auto for_each_half = [&](const auto& function) TRISPIKE_INLINE_LAMBDA {
      group.for_each(2 * count, [&](int task) TRISPIKE_INLINE_LAMBDA {
        const bool from_end = task >= count;
        const int own = task - (from_end ? count : 0);
        function(from_end ? Half{rows - 1, -1, rows - rows / 2} : Half{0, 1, rows / 2}, first + own,
                 own == 0);
      });
      group.barrier();
    };
    for_each_half([&](Half half, Index j, bool is_first)
                      TRISPIKE_INLINE_LAMBDA { sweep_inward(half, j, is_first); });
    group.for_each(count, [&](int own) { join_halves(first + own); });
    group.barrier();
    for_each_half([&](Half half, Index j, bool /*is_first*/)
                      TRISPIKE_INLINE_LAMBDA { sweep_outward(half, j); });
  }

 private:
  using R = RealOf<Scalar>;
  static constexpr int rows_at_once = sizeof(Scalar) < 16 ? 8 : 4;

  /// The rows start, start + step, .., from an end of the system to its middle.
  struct Half {
    int start, step, count;

    /// Rows beyond the half repeat its last, so that a thread can read ahead.
    TRISPIKE_INLINE int row(int k) const { return start + Kokkos::clamp(k, 0, count - 1) * step; }
  };

  TRISPIKE_INLINE static Scalar entry(const Strided<const Scalar>& array, int i) {
    return load_entry(array.data + i * array.row);
  }
  template <class T>
  TRISPIKE_INLINE static T* column(const Strided<T>& array, Index j) {
    return array.at(column_coordinates<Lanes>(j).index, 0);
  }

  /// Leaves x[i] + uppers[i] x[the next row inward] = y[i], with y in x.
  TRISPIKE_INLINE void sweep_inward(Half half, Index j, bool keeps_uppers) const {
    const Strided<const Scalar> outer = half.step > 0 ? arrays.a : arrays.c,
                                inner = half.step > 0 ? arrays.c : arrays.a;
    const Scalar* const f = column(arrays.f, j);
    const StridedRows<Scalar> x{column(arrays.x, j), arrays.x.row};
    constexpr int at_once = rows_at_once / 2;
    Scalar upper(0), y(0);
    for (int done = 0; done < half.count; done += at_once) {
      Scalar a[at_once], b[at_once], c[at_once], rhs[at_once];
      TRISPIKE_UNROLL
      for (int k = 0; k < at_once; ++k) {
        const int i = half.row(done + k);
        a[k] = i != half.start ? entry(outer, i) : Scalar(0);
        b[k] = entry(arrays.b, i);
        c[k] = entry(inner, i);
        rhs[k] = load_entry(f + i * arrays.f.row);
      }
      TRISPIKE_UNROLL
      for (int k = 0; k < at_once; ++k) {
        const ThomasRow<Scalar> row(a[k], b[k], c[k], upper);
        R unused(0);
        forward_step(row.inverse, row.lower, rhs[k], y, unused);
        upper = row.upper;
        if (done + k >= half.count) continue;
        x.set(half.row(done + k), y);
        if (keeps_uppers) uppers[half.row(done + k)] = upper;
      }
    }
  }

  TRISPIKE_INLINE void join_halves(Index j) const {
    const StridedRows<Scalar> x{column(arrays.x, j), arrays.x.row};
    const int second = rows / 2, first = second - 1;
    const Scalar y = x[second], inverse = reciprocal(mul_add(-uppers[first], uppers[second], Scalar(1)));
    const Scalar solved = times(inverse, mul_add(-uppers[first], y, x[first]));
    x.set(first, solved);
    x.set(second, mul_add(-uppers[second], solved, y));
  }

  TRISPIKE_INLINE void sweep_outward(Half half, Index j) const {
    const StridedRows<Scalar> x{column(arrays.x, j), arrays.x.row};
    Scalar known = x[half.row(half.count - 1)];
    for (int left = half.count - 2; left >= 0; left -= rows_at_once) {
      Scalar y[rows_at_once];
      TRISPIKE_UNROLL
      for (int k = 0; k < rows_at_once; ++k) y[k] = x[half.row(left - k)];
      TRISPIKE_UNROLL
      for (int k = 0; k < rows_at_once; ++k) {
        known = mul_add(-uppers[half.row(left - k)], known, y[k]);
        if (k <= left) x.set(half.row(left - k), known);
      }
    }
  }
};

/// The group solves the columns that pass, and calls finish(first, count) for the others, which returns their
/// worst status. What becomes of a column does not depend on the others, nor on the group.
template <int Lanes, class Group, class Scalar, class Finish>
TRISPIKE_INLINE Status attempt_shared_columns(const Group& group, const Arrays<Scalar>& arrays, Index rows,
                                              Index columns, Scalar* scratch, Status* statuses,
                                              const Finish& finish) {
  const SharedColumns<Scalar, Lanes, Group> shared{group, arrays, static_cast<int>(rows), scratch};
  group.barrier();
  const bool matrix_passes = rows > 1 && rows <= most_rows_of_shared_columns && shared.matrix_passes();
  Status worst = Status::Ok;
  Index step = matrix_passes ? Index{team_call_columns} : columns;
  for (Index first = 0; first < columns;) {
    const Index count = Kokkos::min(step, columns - first);
    if (matrix_passes && shared.columns_pass(first, static_cast<int>(count))) {
      if (statuses != nullptr)
        group.for_each(static_cast<int>(count), [&](int own) { statuses[first + own] = Status::Ok; });
      shared.solve(first, static_cast<int>(count));
    } else if (matrix_passes && count > 1) {
      step = 1;
      continue;
    } else {
      worst = Kokkos::max(worst, finish(first, count));
    }
    first += count;
  }
  return worst;
}

}  // namespace trispike::detail
