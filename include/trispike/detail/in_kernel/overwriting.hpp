// Unpivoted solves that work in the diagonals themselves: Thomas for a thread, cyclic reduction for a team.
#pragma once

#include <trispike/detail/backend/callers.hpp>
#include <trispike/detail/in_kernel/host_columns.hpp>
#include <trispike/detail/in_kernel/tridiagonal_operands.hpp>
#include <trispike/detail/in_kernel/warp_reduction.hpp>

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

  /// A CPU takes many columns at once where it can. Otherwise a thread runs Thomas's algorithm, and a
  /// team cyclic reduction.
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
    return attempt_on_host<Lanes, false, false>(
        caller, Arrays<Scalar>{input(a_), input(b_), input(c_), input(x_), x_.strided()}, PlainForm{},
        x_.rows, columns_, statuses_, finish);
  }

  /// The Thomas algorithm, for the columns from `first` up to `end`. Its forward sweep leaves x[i] + c[i]
  /// x[i+1] = y[i]. While |a[i] c[i-1]| stays within three times the diagonal entry, the factors are within a
  /// small multiple of the matrix, and so the solve is stable.
  ///
  /// The same steps on the moduli, with a right-hand side of ones, leave a bound on the condition
  /// number in b.
  TRISPIKE_INLINE Status thomas(int first, int end) const {
    Status worst = Status::Ok;
    for (int j = first; statuses_ != nullptr && j < end; ++j) statuses_[j] = Status::Ok;
    for (int matrix = first; matrix < end; matrix += sharers_) {
      const int last = Kokkos::min(matrix + sharers_, end);
      Status of_matrix = Status::Ok;
      Scalar upper(0);
      R condition(0);
      for (int i = 0; i < rows(); ++i) {
        const UnitRow<Scalar> row = unit_row(i, matrix);
        const ThomasRow<Scalar> factors(row.a, Scalar(1), row.c, upper);
        const bool bounded = magnitude(times(row.a, upper)) <= R(3);
        of_matrix = Kokkos::max(of_matrix, Kokkos::max(row.status, status_of_pivot(factors.pivot, bounded)));
        const Scalar inverse = factors.inverse;
        upper = factors.upper;
        if (i + 1 < rows()) c_(i, matrix) = upper;
        condition = mul_add(moderate_modulus(row.a), condition, R(1)) * moderate_modulus(inverse);
        b_(i, matrix) = condition;
        for (int j = matrix; j < last; ++j) {
          if (!is_finite_entry(x_(i, j))) worst = Kokkos::max(worst, noted(j, Status::NonFiniteInput));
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
          if (!is_finite_entry(x_(i, j))) worst = Kokkos::max(worst, noted(j, Status::Overflow));
        }
      }
      for (int j = matrix; of_matrix != Status::Ok && j < last; ++j)
        worst = Kokkos::max(worst, noted(j, of_matrix));
    }
    return worst;
  }

  /// The round with stride s removes x[i-s] and x[i+s] from rows i = 2s-1, 4s-1, .. Rows keep a unit
  /// diagonal, so b is free for their marks.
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
    int stride = 1;
    const auto near = [&](int i, int j) { return Near{*this, i, j, stride}; };
    const auto place = [&](int i) { return RowPlace{i, stride, rows()}; };
    const auto store = [&](int i, int j, Status of_row, const Scalar& x) {
      x_(i, j) = x;
      note(j, status_of_unknown(of_row, x));
    };

    update_rows(
        caller, 0, 1, [&](int i, int j) { return unit_row(i, j); },
        [&](const UnitRow<Scalar>& row, int i, int j) {
          const Scalar f = x_(i, j);
          if (!is_finite_entry(f)) note(j, Status::NonFiniteInput);
          x_(i, j) = row.divide(f);
        },
        [&](const UnitRow<Scalar>& row, int i, int j) { set_row(i, j, row.marked()); });
    const int in_warps = rows_for_warps(caller);
    for (; 2 * stride <= rows() && rows() >= stride * (in_warps + 1); stride *= 2) {
      update_rows(
          caller, 2 * stride - 1, 2 * stride,
          [&](int i, int j) { return ReducedRow<Scalar>::of(near(i, j), place(i)); },
          [&](const ReducedRow<Scalar>& row, int i, int j) { x_(i, j) = row.rhs(near(i, j), place(i)); },
          [&](const ReducedRow<Scalar>& row, int i, int j) {
            set_row(i, j, row.marked(near(i, j), place(i)));
          });
    }
#ifdef __CUDA_ARCH__
    if (in_warps > 0) {
      reduce_in_warps(CudaWarp(), caller.workers() / CudaWarp::lanes, stride, store);
      group.barrier();
      stride /= 2;
    }
#endif
    for (; stride > 0; stride /= 2) {
      for_each_entry(
          caller, stride - 1, 2 * stride, columns_,
          [&](int i, int j) { return SolvedRow<Scalar>::of(near(i, j), place(i)); },
          [&](const SolvedRow<Scalar>& row, int i, int j) {
            store(i, j, row.status, row.unknown(near(i, j), place(i)));
          });
    }
    return caller.worst_of(worst);
  }

  /// The number of remaining rows at which warps take over, or 0.
  template <class Caller>
  TRISPIKE_INLINE static int rows_for_warps([[maybe_unused]] const Caller& caller) {
#ifdef __CUDA_ARCH__
    const int warps = caller.workers() / CudaWarp::lanes;
    if (warps > 0) return CudaWarp::lanes;
#endif
    return 0;
  }

  /// The team's whole warps take the columns in turn.
  template <class Warp, class Store>
  TRISPIKE_INLINE void reduce_in_warps(const Warp& warp, int warps, int stride, const Store& store) const {
    TRISPIKE_NO_UNROLL
    for (int column = warps > warp.rank ? warp.rank : columns_; column < columns_; column += warps) {
      const int i = (prevent_hoisting(warp.lane) + 1) * stride - 1, j = prevent_hoisting(column);
      const Near own{*this, i, j, stride};
      MarkedRow<Scalar> row{Scalar(0), Scalar(0), R(0)};
      Scalar x(0);
      if (i < rows()) row = {own.a(0), i + 1 < rows() ? own.c(0) : Scalar(0), own.mark(0)}, x = own.x(0);
      reduce_in_warp(warp, rows(), stride, row, x);
      if (i < rows()) store(prevent_hoisting(i), j, MarkedRow<Scalar>::status_of(row.mark), x);
    }
  }

  /// The rows around row i of column j, in memory.
  struct Near {
    const Overwriting& call;
    int i, j, stride;

    TRISPIKE_INLINE Scalar a(int k) const { return call.a_(i + k * stride, j); }
    TRISPIKE_INLINE Scalar c(int k) const { return call.c_(i + k * stride, j); }
    TRISPIKE_INLINE R mark(int k) const { return real_part(call.b_(i + k * stride, j)); }
    TRISPIKE_INLINE Scalar x(int k) const { return call.x_(i + k * stride, j); }
  };

  /// Raises a column's own status, if the caller has asked for the columns' statuses.
  TRISPIKE_INLINE Status noted(int column, Status status) const {
    if (status != Status::Ok && statuses_ != nullptr)
      Kokkos::atomic_max(reinterpret_cast<int*>(statuses_ + column), static_cast<int>(status));
    return status;
  }

  TRISPIKE_INLINE int rows() const { return static_cast<int>(x_.rows); }

  TRISPIKE_INLINE UnitRow<Scalar> unit_row(int i, int matrix) const {
    return UnitRow<Scalar>::of(i > 0 ? a_(i, matrix) : Scalar(0), b_(i, matrix),
                               i + 1 < rows() ? c_(i, matrix) : Scalar(0));
  }

  TRISPIKE_INLINE bool is_finite_column(int column) const {
    bool finite = true;
    for (int i = 0; i < rows(); ++i) finite = finite && is_finite_entry(x_(i, column));
    return finite;
  }

  TRISPIKE_INLINE void set_row(int i, int matrix, const MarkedRow<Scalar>& row) const {
    if (i > 0) a_(i, matrix) = row.a;
    if (i + 1 < rows()) c_(i, matrix) = row.c;
    b_(i, matrix) = Scalar(row.mark);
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
    // The threads of a row are a power of two: enough to keep the team busy, and no more than
    // its columns need.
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
