// Unpivoted solves that work in the diagonals themselves: Thomas for a thread, cyclic reduction for a team.
#pragma once

#include <trispike/detail/tridiagonal/in_kernel/operands.hpp>
#include <trispike/detail/tridiagonal/partition/thomas.hpp>

namespace trispike::detail {

/// Rhs is Scalar, or a SIMD pack of it: constructible from a Scalar, with -, * and [].
template <class Scalar, class Rhs>
class Overwriting {
  using R = RealOf<Scalar>;

 public:
  template <class Matrix, class X>
  TRISPIKE_INLINE Overwriting(const Matrix& matrix, const X& x, int axis) : x_(table_of<Rhs>(x, axis)) {
    a_ = table_of<Scalar>(matrix.dl, axis);
    b_ = table_of<Scalar>(matrix.d, axis);
    c_ = table_of<Scalar>(matrix.du, axis);
    if (a_.rows < x_.rows && x_.rows > 1) a_.data -= a_.row_stride;
    const bool distinct =
        x_.rows < 2 || (matrix.dl.data() != matrix.du.data() && matrix.dl.data() != matrix.d.data() &&
                        matrix.du.data() != matrix.d.data());
    valid_ = matrix_suits_x(matrix, x_, X::rank, axis) && distinct && a_.columns == b_.columns &&
             c_.columns == b_.columns && x_.rows * x_.columns < (Index{1} << 31);
  }

  /// The Thomas algorithm. Its forward sweep leaves x[i] + c[i] x[i+1] = y[i]. The factors are no larger than
  /// the matrix, and so the solve is stable, while |a[i] c[i-1]| stays within twice the diagonal.
  ///
  /// The same steps on the moduli, with a right-hand side of ones, leave a bound on the condition number in
  /// b.
  TRISPIKE_INLINE Status thomas() const {
    if (!valid_) return Status::InvalidArgument;
    Status worst = Status::Ok;
    for (int matrix = 0; matrix < b_.columns && columns() > 0; ++matrix) {
      const int first = shared() ? 0 : matrix, last = shared() ? columns() : matrix + 1;
      Scalar upper(0);
      R condition(0);
      for (int i = 0; i < rows(); ++i) {
        const UnitRow row = unit_row(i, matrix);
        const ThomasRow<Scalar> factors(row.a, Scalar(1), row.c, upper);
        const bool bounded = magnitude(times(row.a, upper)) <= R(3);
        worst = Kokkos::max(worst, Kokkos::max(row.status, status_of_pivot(factors.pivot, bounded)));
        const Scalar inverse = factors.inverse;
        upper = factors.upper;
        if (i + 1 < rows()) c_(i, matrix) = upper;
        condition = mul_add(moderate_modulus(row.a), condition, R(1)) * moderate_modulus(inverse);
        b_(i, matrix) = condition;
        for (int j = first; j < last; ++j) {
          if (!is_finite(x_(i, j))) worst = Status::NonFiniteInput;
          const Rhs f = row.divide(x_(i, j));
          x_(i, j) = (i == 0 ? f : f - Rhs(row.a) * x_(i - 1, j)) * Rhs(inverse);
        }
      }
      for (int i = rows() - 1; i >= 0; --i) {
        if (i + 1 < rows())
          condition = mul_add(moderate_modulus(c_(i, matrix)), condition, real_part(b_(i, matrix)));
        worst = Kokkos::max(worst, status_of_condition(condition));
        for (int j = first; j < last; ++j) {
          if (i + 1 < rows()) x_(i, j) = x_(i, j) - Rhs(c_(i, matrix)) * x_(i + 1, j);
          if (!is_finite(x_(i, j))) worst = Kokkos::max(worst, Status::Overflow);
        }
      }
    }
    return worst;
  }

  /// Cyclic reduction. Rows keep a unit diagonal, so b is free for other data: see set_row(). The round with
  /// stride s removes x[i-s] and x[i+s] from rows i = 2s-1, 4s-1, ..; it is stable while all rows stay
  /// dominant.
  template <class Member>
  TRISPIKE_INLINE Status cyclic_reduction(const Member& team) const {
    if (!valid_) return Status::InvalidArgument;
    if (rows() == 0 || columns() == 0) return Status::Ok;
    team.team_barrier();
    int worst = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(team, rows() * columns()),
        [&](int entry, int& most) {
          if (!is_finite(x_(entry / columns(), entry % columns())))
            most = static_cast<int>(Status::NonFiniteInput);
        },
        Kokkos::Max<int>(worst));
    team.team_barrier();

    update_rows(team, 0, 1, [&](int i, int matrix, int j, bool with_matrix) {
      const UnitRow row = unit_row(i, matrix);
      if (j >= 0) x_(i, j) = row.divide(x_(i, j));
      if (with_matrix)
        set_row(i, matrix, row.a, row.c, R(1),
                Kokkos::max(row.status, status_of_pivot(Scalar(1), is_dominant(row.a, row.c))));
    });
    int stride = 1;
    for (; 2 * stride <= rows(); stride *= 2) {
      update_rows(team, 2 * stride - 1, 2 * stride, [&](int i, int matrix, int j, bool with_matrix) {
        const int below = i - stride, above = i + stride;
        const bool inside = above < rows();
        const Scalar a = a_(i, matrix), c = inside ? c_(i, matrix) : Scalar(0);
        const Scalar pivot =
            mul_add(-c, inside ? a_(above, matrix) : Scalar(0), mul_add(-a, c_(below, matrix), Scalar(1)));
        const Scalar inverse = reciprocal(pivot);
        if (j >= 0) {
          const Rhs f = x_(i, j) - Rhs(a) * x_(below, j);
          x_(i, j) = (inside ? f - Rhs(c) * x_(above, j) : f) * Rhs(inverse);
        }
        if (!with_matrix) return;
        const Scalar low = below > 0 ? times(inverse, times(-a, a_(below, matrix))) : Scalar(0);
        const Scalar high = above + 1 < rows() ? times(inverse, times(-c, c_(above, matrix))) : Scalar(0);
        const R own = real_part(b_(i, matrix)), of_above = inside ? real_part(b_(above, matrix)) : R(0);
        const R condition =
            mul_add(moderate_modulus(c), magnitude(of_above),
                    mul_add(moderate_modulus(a), magnitude(real_part(b_(below, matrix))), own));
        set_row(i, matrix, low, high, condition * moderate_modulus(inverse),
                Kokkos::max(failure_in(own), status_of_pivot(pivot, is_dominant(low, high))));
      });
    }
    for (stride /= 2; stride > 0; stride /= 2) {
      each_row(team, stride - 1, 2 * stride, columns(), [&](int i, int j) {
        const int matrix = shared() ? 0 : j;
        if (i >= stride) x_(i, j) = x_(i, j) - Rhs(a_(i, matrix)) * x_(i - stride, j);
        if (i + stride < rows()) x_(i, j) = x_(i, j) - Rhs(c_(i, matrix)) * x_(i + stride, j);
      });
    }

    int worst_row = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(team, rows() * columns()),
        [&](int entry, int& most) {
          const int i = entry / columns(), j = entry % columns();
          const Status status = Kokkos::max(status_of_row(i, shared() ? 0 : j),
                                            is_finite(x_(i, j)) ? Status::Ok : Status::Overflow);
          most = Kokkos::max(most, static_cast<int>(status));
        },
        Kokkos::Max<int>(worst_row));
    team.team_barrier();
    return static_cast<Status>(Kokkos::max(worst, worst_row));
  }

 private:
  /// A row divided by its diagonal entry. The division is a product with two powers of two and a moderate
  /// number, so it works at any scale.
  struct UnitRow {
    Scalar a, c;
    R lift, scale;
    Scalar inverse;
    Status status;

    template <class T>
    TRISPIKE_INLINE T divide(const T& value) const {
      return value * T(lift) * T(scale * R(0.25)) * T(times(R(4), inverse));
    }
  };

  TRISPIKE_INLINE int rows() const { return static_cast<int>(x_.rows); }
  TRISPIKE_INLINE int columns() const { return static_cast<int>(x_.columns); }
  TRISPIKE_INLINE bool shared() const { return b_.columns == 1; }

  TRISPIKE_INLINE UnitRow unit_row(int i, int matrix) const {
    UnitRow row;
    row.a = i > 0 ? a_(i, matrix) : Scalar(0);
    row.c = i + 1 < rows() ? c_(i, matrix) : Scalar(0);
    const Scalar b = b_(i, matrix);
    row.status = saw_nonfinite(check_finite(row.a, check_finite(b, check_finite(row.c, R(0)))))
                     ? Status::NonFiniteInput
                     : Status::Ok;
    row.lift = exponent_bits(b) == 0 ? 1 / Limits<R>::eps : 1;
    const Scalar lifted = times(row.lift, b);
    row.scale = scale_for(exponent_bits(lifted), R(0));
    row.inverse = reciprocal(times(row.scale, lifted));
    row.a = row.divide(row.a);
    row.c = row.divide(row.c);
    if (!(magnitude(b) > 0)) row.status = Kokkos::max(row.status, Status::NeedsPivoting);
    return row;
  }

  TRISPIKE_INLINE static bool is_dominant(const Scalar& a, const Scalar& c) {
    return magnitude(a) + magnitude(c) <= dominance_limit<Scalar>;
  }

  TRISPIKE_INLINE static Status status_of_pivot(const Scalar& pivot, bool stable) {
    return stable && magnitude(pivot) > 0 ? Status::Ok : Status::NeedsPivoting;
  }

  /// Rounding leaves a singular matrix with a condition number of about 1 / eps, whatever its length.
  TRISPIKE_INLINE static Status status_of_condition(R condition) {
    return condition <= 1 / (16 * Limits<R>::eps) ? Status::Ok : Status::NearlySingular;
  }

  TRISPIKE_INLINE static bool is_finite(const Rhs& value) {
    if constexpr (std::is_same_v<Rhs, Scalar>) {
      return !saw_nonfinite(check_finite(value, R(0)));
    } else {
      R check(0);
      for (std::size_t lane = 0; lane < sizeof(Rhs) / sizeof(Scalar); ++lane)
        check = check_finite(Scalar(value[lane]), check);
      return !saw_nonfinite(check);
    }
  }

  /// Stores a reduced row. If the row has failed, b holds its status, negated. Otherwise the row is a linear
  /// combination of the original rows, and b holds the 1-norm of the weights, which is large if the matrix is
  /// ill-conditioned.
  TRISPIKE_INLINE void set_row(int i, int matrix, const Scalar& a, const Scalar& c, R condition,
                               Status status) const {
    if (i > 0) a_(i, matrix) = a;
    if (i + 1 < rows()) c_(i, matrix) = c;
    b_(i, matrix) = Scalar(status == Status::Ok ? condition : -static_cast<R>(status));
  }

  TRISPIKE_INLINE static Status failure_in(R b) {
    return b < 0 ? static_cast<Status>(static_cast<int>(-b)) : Status::Ok;
  }

  TRISPIKE_INLINE Status status_of_row(int i, int matrix) const {
    const R b = real_part(b_(i, matrix));
    return b < 0 ? failure_in(b) : status_of_condition(b);
  }

  /// Calls function(i, j) for rows i = first, first + step, .. and j < width; then a barrier.
  template <class Member, class Function>
  TRISPIKE_INLINE void each_row(const Member& team, int first, int step, int width,
                                const Function& function) const {
    const int count =
        (rows() - first + step - 1) >> Kokkos::Experimental::countr_zero_builtin(static_cast<unsigned>(step));
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, count * width), [&](int task) {
      const int row = width == 1 ? task : task / width;
      function(first + row * step, task - row * width);
    });
    team.team_barrier();
  }

  /// Calls update(i, matrix, column or -1, whether to rewrite the matrix's row). A matrix that several
  /// columns share is rewritten only when all of them have read it.
  template <class Member, class Update>
  TRISPIKE_INLINE void update_rows(const Member& team, int first, int step, const Update& update) const {
    const bool together = b_.columns == x_.columns;
    each_row(team, first, step, columns(), [&](int i, int j) { update(i, together ? j : 0, j, together); });
    if (!together) each_row(team, first, step, 1, [&](int i, int /*j*/) { update(i, 0, -1, true); });
  }

  Table<Rhs> x_;
  Table<Scalar> a_, b_, c_;
  bool valid_;
};

}  // namespace trispike::detail
