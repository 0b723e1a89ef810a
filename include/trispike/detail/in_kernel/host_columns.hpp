// A CPU's first attempt at the columns of an in-kernel call: Thomas's algorithm with the lean stage's
// certificate, on SIMD packs of columns. It works on the stack, and leaves untouched every column that it
// does not solve.
#pragma once

#include <trispike/detail/algebra/diffusion_chain.hpp>
#include <trispike/detail/core/workspace.hpp>
#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/in_kernel/host_rings.hpp>

#include <new>

namespace trispike::detail {

/// The longest columns whose factors and y fit the stack.
template <class Scalar>
inline constexpr Index most_rows_on_host = host_call_bytes / (4 * sizeof(Scalar));

/// Eliminates the rows of chains one after another, and follows them with a Certificate.
template <class V, bool IsDiffusion>
class ChainElimination {
 public:
  // As branches of one function these would copy their result, and GCC calls memcpy for that.
  [[gnu::always_inline]] ThomasRow<V> next(const Row<V>& entries) requires IsDiffusion {
    return diffusion_.next(entries.a, entries.b, entries.c, guard_);
  }
  [[gnu::always_inline]] ThomasRow<V> next(const Row<V>& entries) requires(!IsDiffusion) {
    ThomasRow<V> row(entries.a, entries.b, entries.c, upper_);
    guard_.see(row);
    upper_ = row.upper;
    return row;
  }

  [[gnu::always_inline]] MaskOf<V> holds() {
    if constexpr (IsDiffusion) diffusion_.conclude(guard_);
    return guard_.holds();
  }

 private:
  Certificate<V> guard_;
  V upper_ = constant<V>(0);
  DiffusionChain<V> diffusion_;
};

/// `Widest` is the number that takes several columns at once. The operations on a column are the same in
/// every kind of sweep, and so are the bits of its x.
template <class Scalar, int Lanes, class Widest, class AnyForm, bool IsDiffusion>
class ColumnSweeps {
 public:
  /// The most columns of one attempt, whose result has a bit for each.
  static constexpr int most_columns = 64;

  [[gnu::always_inline]] ColumnSweeps(const Arrays<Scalar>& arrays, const AnyForm& form, Index rows,
                                      Index columns)
      : arrays_(arrays),
        form_(form),
        rows_(static_cast<int>(rows)),
        is_shared_(columns > 1 && !form.varies_outside_arrays()) {
    for (const Strided<const Scalar>* array : {&arrays.a, &arrays.b, &arrays.c})
      is_shared_ = is_shared_ && is_same_in_all_columns(*array);
  }

  /// Solves the columns that are certified, and returns a bit for each of the others. A shared matrix is
  /// factored during the sweep that starts at column 0, whose latency then hides that of the columns.
  [[gnu::noinline]] std::uint64_t attempt(Index first, int count) {
    return is_shared_ ? sweep_all<true>(first, count) : sweep_all<false>(first, count);
  }

  /// Whether all columns share a matrix that failed the certificate. No column is then solved.
  [[gnu::always_inline]] bool refused_all() const { return !shared_matrix_holds_; }

 private:
  struct Factors {
    Scalar inverse, lower, upper;
  };

  /// Several packs at once hide the latency of each row's division, where the stack has room for them.
  template <bool Shared>
  [[gnu::always_inline]] std::uint64_t sweep_all(Index first, int count) {
    constexpr int width = size_ratio<Widest, Scalar>;
    const std::size_t taken = Shared ? HostScratch::rounded(rows_ * sizeof(Factors)) : 0;
    const std::size_t room = sizeof(memory_) - taken, pack_bytes = (Shared ? 1 : 2) * rows_ * sizeof(Widest);
    std::uint64_t failed = 0;
    for (int done = 0, step = 0; done < count && shared_matrix_holds_; done += step) {
      const int left = count - done;
      if constexpr (width > 1 && RealNumber<Scalar>) {
        step = 4 * width;
        if (left >= step && 4 * pack_bytes <= room && are_dense<Shared>(first + done, step)) {
          failed |= sweep<Widest, 4, Shared, true>(first + done, step, memory_ + taken) << done;
          continue;
        }
      }
      if (left > width && 2 * pack_bytes <= room) {
        step = smaller(left, 2 * width);
        failed |= sweep_two_packs<Shared>(first + done, step, memory_ + taken) << done;
      } else if (width > 1 && left > 1 && pack_bytes <= room) {
        step = smaller(left, width);
        failed |= sweep<Widest, 1, Shared>(first + done, step, memory_ + taken) << done;
      } else {
        step = 1;
        failed |= sweep<Scalar, 1, Shared>(first + done, step, memory_ + taken) << done;
      }
    }
    return failed;
  }

  /// Full packs of neighbours are the common case, and their loops need no branch for each load.
  template <bool Shared>
  [[gnu::always_inline]] bool are_dense(Index first, int count) const {
    const auto is_dense = [&](const auto& array) { return are_neighbours<Lanes>(array, first, count); };
    const auto suits = [&](const auto& array) {
      return is_dense(array) || (AnyForm::general && is_same_in_all_columns(array));
    };
    return is_dense(arrays_.f) && is_dense(arrays_.x) &&
           (Shared || (suits(arrays_.a) && suits(arrays_.b) && suits(arrays_.c)));
  }

  template <bool Shared>
  [[gnu::always_inline]] std::uint64_t sweep_two_packs(Index first, int count, char* memory) {
    constexpr int width = size_ratio<Widest, Scalar>;
    if constexpr (width > 1 && RealNumber<Scalar>) {
      if (count == 2 * width && are_dense<Shared>(first, count))
        return sweep<Widest, 2, Shared, true>(first, count, memory);
    }
    return sweep<Widest, 2, Shared>(first, count, memory);
  }

  template <class V, int Packs, bool Shared, bool Whole = false>
  [[gnu::noinline]] std::uint64_t sweep(Index first, int count, char* memory) {
    using Input = ColumnRows<V, Lanes, Scalar, Whole, AnyForm>;
    constexpr int width = Input::width;
    const int rows = rows_;
    auto* const factors = reinterpret_cast<Factors*>(memory_);
    V *const ys = reinterpret_cast<V*>(memory), *const uppers = ys + Packs * rows;
    const auto lanes_in = [&](int pack) { return smaller(width, count - pack * width); };

    Input input[Packs];
    ChainElimination<V, IsDiffusion> chain[Packs];
    V y[Packs];
    RealOf<V> size[Packs];
    TRISPIKE_UNROLL
    for (int p = 0; p < Packs; ++p) {
      input[p] = Input(arrays_, form_, rows, first + p * width, lanes_in(p));
      y[p] = constant<V>(0);
      size[p] = RealOf<V>(0);
    }
    const ColumnRows<Scalar, Lanes, Scalar, false, AnyForm> matrix(arrays_, form_, rows, 0, 1);
    ChainElimination<Scalar, IsDiffusion> shared_chain;
    for (int i = 0; i < rows; ++i) {
      if (Shared && first == 0) {
        const ThomasRow<Scalar> row = shared_chain.next(matrix.row(i));
        new (factors + i) Factors{row.inverse, row.lower, row.upper};
      }
      TRISPIKE_UNROLL
      for (int p = 0; p < Packs; ++p) {
        if constexpr (Shared) {
          forward_step(spread<V>(factors[i].inverse), spread<V>(factors[i].lower), input[p].rhs(i), y[p],
                       size[p]);
        } else {
          const ThomasRow<V> row = chain[p].next(input[p].row(i));
          forward_step(row.inverse, row.lower, input[p].rhs(i), y[p], size[p]);
          uppers[i * Packs + p] = row.upper;
        }
        ys[i * Packs + p] = y[p];
      }
    }
    if (Shared && first == 0) shared_matrix_holds_ = shared_chain.holds();
    if (!shared_matrix_holds_) return 0;

    std::uint64_t failed = 0;
    ColumnMover<V, Lanes, Scalar, Whole> x[Packs];
    TRISPIKE_UNROLL
    for (int p = 0; p < Packs; ++p) {
      const MaskOf<V> holds = chain[p].holds() && size[p] <= RealOf<V>(Limits<V>::max / 4);
      failed |= unset_lanes(holds, lanes_in(p)) << (p * width);
      x[p] = {arrays_.x, first + p * width, lanes_in(p)};
      y[p] = constant<V>(0);
    }
    for (int i = rows - 1; i >= 0; --i) {
      TRISPIKE_UNROLL
      for (int p = 0; p < Packs; ++p) {
        const V factor = Shared ? spread<V>(factors[i].upper) : uppers[i * Packs + p];
        y[p] = mul_add(V(-factor), y[p], ys[i * Packs + p]);
        x[p].store(i, y[p], failed >> (p * width));
      }
    }
    return failed;
  }

  Arrays<Scalar> arrays_;
  const AnyForm& form_;
  int rows_;
  bool is_shared_, shared_matrix_holds_ = true;
  alignas(HostScratch::alignment) char memory_[host_call_bytes + HostScratch::alignment];
};

#ifdef TRISPIKE_PACKS_IN_KERNELS
template <class Scalar>
using WidestInKernels = PackOf<Scalar>;
#else
template <class Scalar>
using WidestInKernels = Scalar;
#endif

/// Calls finish() out of line, so that the code has only one copy of a solver that is rarely needed.
template <class Finish>
[[gnu::noinline]] Status call_apart(const Finish& finish, Index first, Index count) {
  return finish(first, count);
}

/// One thread of the caller makes the attempt. Then all call finish(first, count) for the columns that it
/// left, which returns their worst status. A ring must not have the diffusion form.
template <int Lanes, bool IsDiffusion, bool IsRing, class Caller, class Scalar, class AnyForm, class Finish>
Status attempt_on_host(const Caller& caller, const Arrays<Scalar>& arrays, const AnyForm& form, Index rows,
                       Index columns, Status* statuses, const Finish& finish) {
  using Sweeps =
      std::conditional_t<IsRing, RingSweeps<Scalar, Lanes, WidestInKernels<Scalar>, AnyForm>,
                         ColumnSweeps<Scalar, Lanes, WidestInKernels<Scalar>, AnyForm, IsDiffusion>>;
  if (rows > most_rows_on_host<Scalar>) return call_apart(finish, 0, columns);
  struct Verdict {
    std::uint64_t failed;
    bool refused_all;
  };
  Sweeps sweeps(arrays, form, rows, columns);
  Status worst = Status::Ok;
  for (Index first = 0; first < columns; first += Sweeps::most_columns) {
    const auto count = static_cast<int>(smaller<Index>(columns - first, Sweeps::most_columns));
    const Verdict verdict = caller.once([&] {
      for (int j = 0; statuses != nullptr && j < count; ++j) statuses[first + j] = Status::Ok;
      const std::uint64_t failed = sweeps.attempt(first, count);
      return Verdict{failed, sweeps.refused_all()};
    });
    if (verdict.refused_all) return call_apart(finish, 0, columns);
    for (int j = 0; verdict.failed != 0 && j < count; ++j) {
      if ((verdict.failed >> j & 1) != 0) worst = Kokkos::max(worst, call_apart(finish, first + j, 1));
    }
  }
  return worst;
}

}  // namespace trispike::detail
