// Unpivoted solves that work in the diagonals themselves: Thomas for a thread, cyclic reduction for a team.
#pragma once

#include <trispike/detail/backend/callers.hpp>
#include <trispike/detail/tridiagonal/in_kernel/host_columns.hpp>
#include <trispike/detail/tridiagonal/in_kernel/operands.hpp>
#include <trispike/detail/tridiagonal/partition/thomas.hpp>

namespace trispike::detail {

/// Scalar may be a strict number. x has packs of this many lanes.
template <class Scalar, int Lanes>
class Overwriting {
  using R = RealOf<Scalar>;

 public:
  template <class Matrix, class X>
  TRISPIKE_INLINE Overwriting(const Matrix& matrix, const X& x, const Columns& asked)
      : x_(table_of<Scalar, Lanes>(x, asked.axis)),
        a_(table_of<Scalar, Lanes>(matrix.dl, asked.axis)),
        b_(table_of<Scalar, Lanes>(matrix.d, asked.axis)),
        c_(table_of<Scalar, Lanes>(matrix.du, asked.axis)),
        columns_(static_cast<int>(used_columns(x_, asked))),
        statuses_(asked.statuses) {
    if (a_.rows < x_.rows && x_.rows > 1) a_.data -= a_.row_stride;
    const bool distinct =
        x_.rows < 2 || (matrix.dl.data() != matrix.du.data() && matrix.dl.data() != matrix.d.data() &&
                        matrix.du.data() != matrix.d.data());
    valid_ = matrix_suits_x(matrix, x_, X::rank, asked.axis) && distinct && a_.width == b_.width &&
             c_.width == b_.width && (b_.is_shared() || b_.width == x_.width) && columns_ >= 0 &&
             x_.rows * x_.width * Lanes < (Index{1} << 31);
    sharers_ = b_.is_shared() ? Kokkos::max(columns_, 1) : b_.lane_stride == 0 ? Lanes : 1;
  }

  /// A CPU takes many columns at once where it can. Otherwise a thread runs Thomas's algorithm, and a team
  /// cyclic reduction.
  template <class Caller>
  TRISPIKE_INLINE Status solve(const Caller& caller) const {
    if (!valid_) return Status::InvalidArgument;
    if (rows() == 0 || columns_ == 0) return report_empty(caller, columns_, statuses_);
    if constexpr (!is_strict<Scalar>) {
      KOKKOS_IF_ON_HOST((return solve_on_host(caller);))
      KOKKOS_IF_ON_DEVICE((return solve_all(caller);))
    } else {
      return solve_all(caller);
    }
  }

 private:
  TRISPIKE_INLINE Status solve_all(LoneThread /*caller*/) const { return thomas(0, columns_); }
  template <class Member>
  TRISPIKE_INLINE Status solve_all(const WholeTeam<Member>& caller) const {
    return cyclic_reduction(caller);
  }

  template <class Caller>
  TRISPIKE_INLINE Status solve_on_host(const Caller& caller) const {
    const auto input = [](const Table<Scalar, Lanes>& table) {
      const Strided<Scalar> array = table.strided();
      return Strided<const Scalar>{array.data, array.row, {array.axis[0], array.axis[1], 0}};
    };
    const auto finish = [&](Index first, Index count) {
      return caller.once([&] {
        const auto from = static_cast<int>(first);
        // A matrix that only some columns share must not be destroyed while the others may need it.
        if (sharers_ == 1 || count == columns_) return thomas(from, from + static_cast<int>(count));
        return noted(from, is_finite_column(from) ? Status::Overflow : Status::NonFiniteInput);
      });
    };
    if (sharers_ > 1 && !b_.is_shared()) return finish(0, columns_);
    return attempt_on_host<Lanes>(caller,
                                  Arrays<Scalar>{input(a_), input(b_), input(c_), input(x_), x_.strided()},
                                  x_.rows, columns_, statuses_, finish);
  }

  /// The Thomas algorithm, for the columns from `first` up to `end`. Its forward sweep leaves
  /// x[i] + c[i] x[i+1] = y[i]. The factors are no larger than the matrix, and so the solve is stable, while
  /// |a[i] c[i-1]| stays within twice the diagonal.
  ///
  /// The same steps on the moduli, with a right-hand side of ones, leave a bound on the condition number in
  /// b.
  TRISPIKE_INLINE Status thomas(int first, int end) const {
    Status worst = Status::Ok;
    for (int j = first; statuses_ != nullptr && j < end; ++j) statuses_[j] = Status::Ok;
    for (int matrix = first; matrix < end; matrix += sharers_) {
      const int last = Kokkos::min(matrix + sharers_, end);
      Status of_matrix = Status::Ok;
      Scalar upper(0);
      R condition(0);
      for (int i = 0; i < rows(); ++i) {
        const UnitRow row = unit_row(i, matrix);
        const ThomasRow<Scalar> factors(row.a, Scalar(1), row.c, upper);
        const bool bounded = magnitude(times(row.a, upper)) <= R(3);
        of_matrix = Kokkos::max(of_matrix, Kokkos::max(row.status, status_of_pivot(factors.pivot, bounded)));
        const Scalar inverse = factors.inverse;
        upper = factors.upper;
        if (i + 1 < rows()) c_(i, matrix) = upper;
        condition = mul_add(moderate_modulus(row.a), condition, R(1)) * moderate_modulus(inverse);
        b_(i, matrix) = condition;
        for (int j = matrix; j < last; ++j) {
          if (!is_finite(x_(i, j))) worst = Kokkos::max(worst, noted(j, Status::NonFiniteInput));
          const Scalar f = row.divide(x_(i, j));
          x_(i, j) = times(inverse, i == 0 ? f : mul_add(-row.a, x_(i - 1, j), f));
        }
      }
      for (int i = rows() - 1; i >= 0; --i) {
        if (i + 1 < rows())
          condition = mul_add(moderate_modulus(c_(i, matrix)), condition, real_part(b_(i, matrix)));
        of_matrix = Kokkos::max(of_matrix, status_of_condition(condition));
        for (int j = matrix; j < last; ++j) {
          if (i + 1 < rows()) x_(i, j) = mul_add(-c_(i, matrix), x_(i + 1, j), x_(i, j));
          if (!is_finite(x_(i, j))) worst = Kokkos::max(worst, noted(j, Status::Overflow));
        }
      }
      for (int j = matrix; of_matrix != Status::Ok && j < last; ++j)
        worst = Kokkos::max(worst, noted(j, of_matrix));
    }
    return worst;
  }

  /// Cyclic reduction. Rows keep a unit diagonal, so b is free for other data: see set_row(). The round with
  /// stride s removes x[i-s] and x[i+s] from rows i = 2s-1, 4s-1, ..; it is stable while all rows stay
  /// dominant.
  template <class Member>
  TRISPIKE_INLINE Status cyclic_reduction(const WholeTeam<Member>& caller) const {
    const auto group = caller.group({});
    if (statuses_ != nullptr) group.for_each(columns_, [&](int j) { statuses_[j] = Status::Ok; });
    group.barrier();
    if (rows() * columns_ > caller.workers()) {
      prefetch_columns(group, x_, columns_);
      if (sharers_ == 1) prefetch_columns(group, b_, columns_);
    }
    Status worst = Status::Ok;
    const auto note = [&](int j, Status status) { worst = Kokkos::max(worst, noted(j, status)); };

    update_rows(
        caller, 0, 1, [&](int i, int j) { return unit_row(i, j); },
        [&](const UnitRow& row, int i, int j) {
          const Scalar f = x_(i, j);
          if (!is_finite(f)) note(j, Status::NonFiniteInput);
          x_(i, j) = row.divide(f);
        },
        [&](const UnitRow& row, int i, int j) {
          set_row(i, j, row.a, row.c, R(1),
                  Kokkos::max(row.status, status_of_pivot(Scalar(1), is_dominant(row.a, row.c))));
        });
    int stride = 1;
    for (; 2 * stride <= rows(); stride *= 2) {
      update_rows(
          caller, 2 * stride - 1, 2 * stride, [&](int i, int j) { return reduced_row(i, j, stride); },
          [&](const ReducedRow& row, int i, int j) {
            const Scalar f = mul_add(-row.a, x_(i - stride, j), x_(i, j));
            x_(i, j) = times(row.inverse, i + stride < rows() ? mul_add(-row.c, x_(i + stride, j), f) : f);
          },
          [&](const ReducedRow& row, int i, int j) { store_reduced(row, i, j, stride); });
    }
    for (; stride > 0; stride /= 2) {
      const auto row_of = [&](int i, int j) {
        return SolvedRow{i >= stride ? a_(i, j) : Scalar(0), i + stride < rows() ? c_(i, j) : Scalar(0),
                         status_of_row(i, j)};
      };
      for_each_entry(caller, stride - 1, 2 * stride, columns_, row_of,
                     [&](const SolvedRow& row, int i, int j) {
                       Scalar x = x_(i, j);
                       if (i >= stride) x = mul_add(-row.a, x_(i - stride, j), x);
                       if (i + stride < rows()) x = mul_add(-row.c, x_(i + stride, j), x);
                       x_(i, j) = x;
                       note(j, Kokkos::max(row.status, is_finite(x) ? Status::Ok : Status::Overflow));
                     });
    }
    return caller.worst_of(worst);
  }

  /// A row's entries on the two unknowns that a round removes from it, and its pivot after that.
  struct ReducedRow {
    Scalar a, c, pivot, inverse;
  };
  /// A row when its neighbours are known.
  struct SolvedRow {
    Scalar a, c;
    Status status;
  };

  TRISPIKE_INLINE ReducedRow reduced_row(int i, int j, int stride) const {
    const bool inside = i + stride < rows();
    const Scalar a = a_(i, j), c = inside ? c_(i, j) : Scalar(0);
    const Scalar pivot =
        mul_add(-c, inside ? a_(i + stride, j) : Scalar(0), mul_add(-a, c_(i - stride, j), Scalar(1)));
    return {a, c, pivot, reciprocal(pivot)};
  }

  TRISPIKE_INLINE void store_reduced(const ReducedRow& row, int i, int j, int stride) const {
    const int below = i - stride, above = i + stride;
    const Scalar low = below > 0 ? times(row.inverse, times(-row.a, a_(below, j))) : Scalar(0);
    const Scalar high = above + 1 < rows() ? times(row.inverse, times(-row.c, c_(above, j))) : Scalar(0);
    const R own = real_part(b_(i, j)), of_above = above < rows() ? real_part(b_(above, j)) : R(0);
    const R condition = mul_add(moderate_modulus(row.c), magnitude(of_above),
                                mul_add(moderate_modulus(row.a), magnitude(real_part(b_(below, j))), own));
    set_row(i, j, low, high, condition * moderate_modulus(row.inverse),
            Kokkos::max(failure_in(own), status_of_pivot(row.pivot, is_dominant(low, high))));
  }

  /// Raises a column's own status, if the caller wants those.
  TRISPIKE_INLINE Status noted(int column, Status status) const {
    if (status != Status::Ok && statuses_ != nullptr)
      Kokkos::atomic_max(reinterpret_cast<int*>(statuses_ + column), static_cast<int>(status));
    return status;
  }

  /// A row divided by its diagonal entry. The division is a product with two powers of two and a moderate
  /// number, so it works at any scale.
  struct UnitRow {
    Scalar a, c;
    R lift, scale;
    Scalar inverse;
    Status status;

    TRISPIKE_INLINE Scalar divide(const Scalar& value) const {
      return times(times(R(4), inverse), times(scale * R(0.25), times(lift, value)));
    }
  };

  TRISPIKE_INLINE int rows() const { return static_cast<int>(x_.rows); }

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

  TRISPIKE_INLINE static bool is_finite(const Scalar& value) {
    return !saw_nonfinite(check_finite(value, R(0)));
  }

  TRISPIKE_INLINE bool is_finite_column(int column) const {
    bool finite = true;
    for (int i = 0; i < rows(); ++i) finite = finite && is_finite(x_(i, column));
    return finite;
  }

  /// Stores a reduced row. If the row has failed, b holds its status, negated. Otherwise the row is a linear
  /// combination of the original rows, and b holds the 1-norm of the weights, which is large if the matrix is
  /// ill-conditioned.
  TRISPIKE_INLINE void set_row(int i, int matrix, const Scalar& a, const Scalar& c, R condition,
                               Status status) const {
    if (i > 0) a_(i, matrix) = a;
    if (i + 1 < rows()) c_(i, matrix) = c;
    b_(i, matrix) = Scalar(status == Status::Ok ? condition : -R(static_cast<int>(status)));
  }

  TRISPIKE_INLINE static Status failure_in(R b) {
    return b < 0 ? static_cast<Status>(static_cast<int>(-Kokkos::bit_cast<PlainOf<R>>(b))) : Status::Ok;
  }

  TRISPIKE_INLINE Status status_of_row(int i, int matrix) const {
    const R b = real_part(b_(i, matrix));
    return b < 0 ? failure_in(b) : status_of_condition(b);
  }

  /// Calls use(row_of(i, j), i, j) for rows i = first, first + step, .. and j < width; then a barrier. A
  /// thread keeps to one row, so that it calls row_of() only once for a matrix that all columns share.
  template <class Caller, class RowOf, class Use>
  TRISPIKE_INLINE void for_each_entry(const Caller& caller, int first, int step, int width,
                                      const RowOf& row_of, const Use& use) const {
    const auto log2 = [](unsigned n) {
      return static_cast<int>(Kokkos::Experimental::bit_width_builtin(n)) - 1;
    };
    const int count = (rows() - first + step - 1) >> log2(step);
    const bool is_shared = b_.is_shared();
    // The threads of a row are a power of two: enough to keep the team busy, and no more than its columns
    // need.
    const int to_fill = log2(caller.workers()) - log2(Kokkos::max(2 * count - 1, 1));
    const int shift =
        Kokkos::min(log2(2U * width - 1),
                    Kokkos::max(to_fill, log2(is_shared ? threads_of_a_shared_row : threads_of_own_rows)));
    const auto group = caller.group({});
    group.for_each(count << shift, [&](int task) {
      const int i = first + (task >> shift) * step, first_column = task & ((1 << shift) - 1);
      decltype(row_of(0, 0)) row{};
      TRISPIKE_NO_UNROLL
      for (int j = first_column; j < width; j += 1 << shift) {
        // Otherwise the compiler keeps a pointer in registers for every entry that the loop reads.
        const int same_i = prevent_hoisting(i), same_j = prevent_hoisting(j);
        if (j == first_column || !is_shared) row = row_of(same_i, same_j);
        use(row, same_i, same_j);
      }
    });
    group.barrier();
  }

  /// Rewrites those rows of x and of the matrix. A matrix that several columns share is rewritten only when
  /// all of them have read it.
  template <class Caller, class RowOf, class OfX, class OfMatrix>
  TRISPIKE_INLINE void update_rows(const Caller& caller, int first, int step, const RowOf& row_of,
                                   const OfX& update_x, const OfMatrix& update_matrix) const {
    for_each_entry(caller, first, step, columns_, row_of, [&](const auto& row, int i, int j) {
      update_x(row, i, j);
      if (sharers_ == 1) update_matrix(row, i, j);
    });
    if (sharers_ == 1) return;
    for_each_entry(
        caller, first, step, b_.is_shared() ? 1 : (columns_ - 1) / Lanes + 1,
        [&](int i, int matrix) { return row_of(i, matrix * sharers_); },
        [&](const auto& row, int i, int matrix) { update_matrix(row, i, matrix * sharers_); });
  }

  Table<Scalar, Lanes> x_, a_, b_, c_;
  int columns_;
  int sharers_;  ///< The number of neighbouring columns that have one matrix
  Status* statuses_;
  bool valid_;
};

}  // namespace trispike::detail
