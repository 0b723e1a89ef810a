// A CPU's first attempt at the columns of an in-kernel call: Thomas's algorithm with a guard, on SIMD packs
// of columns. It works on the stack, and leaves untouched every column that it does not solve.
#pragma once

#include <trispike/detail/algebra/certificate.hpp>
#include <trispike/detail/core/workspace.hpp>
#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/form/problem.hpp>
#include <trispike/detail/views/table.hpp>

// A GPU's compiler cannot hold SIMD vectors in a kernel's body, so its host code takes a column at a time.
#if !defined(__CUDACC__) && !defined(__HIPCC__) && !defined(SYCL_LANGUAGE_VERSION)
#include <trispike/detail/backend/simd_shuffles.hpp>
#define TRISPIKE_PACKS_IN_KERNELS
#endif

#include <new>

namespace trispike::detail {

/// Whether the entries of a row in these columns follow one another in memory.
template <int Lanes, class T>
[[gnu::always_inline]] inline bool are_neighbours(const Strided<T>& array, Index first, int count) {
  return array.axis[0] == 1 && (Lanes == 1 || array.axis[1] == Lanes || first % Lanes + count <= Lanes);
}

/// Moves one row of `count` neighbouring columns between an array and a number V. This is for a scalar, and
/// so for one column.
template <class V, int Lanes, class T, bool Whole>
class ColumnMover {
 public:
  static constexpr int width = 1;

  ColumnMover() = default;
  [[gnu::always_inline]] ColumnMover(const Strided<T>& array, Index first, int /*count*/)
      : rows_{array.at(column_coordinates<Lanes>(first).index, 0), array.row} {}

  [[gnu::always_inline]] V load(int row) const { return load_entry(rows_.first + row * rows_.stride); }
  [[gnu::always_inline]] void store(int row, const V& value, std::uint64_t failed) const {
    if ((failed & 1) == 0) rows_.set(row, value);
  }

 private:
  StridedRows<T> rows_;
};

#ifdef TRISPIKE_PACKS_IN_KERNELS
/// The same for a pack. Lanes beyond the columns read as anything. `Whole` says that every lane has a column,
/// and that these are neighbours in memory.
template <class V, int Lanes, class T, bool Whole>
requires(sizeof(V) > sizeof(T)) class ColumnMover<V, Lanes, T, Whole> {
  using Scalar = std::remove_const_t<T>;
  using R = RealOf<Scalar>;

 public:
  static constexpr int width = sizeof(V) / sizeof(T);

  ColumnMover() = default;
  [[gnu::always_inline]] ColumnMover(const Strided<T>& array, Index first, int count)
      : array_(&array),
        origin_(array.at(column_coordinates<Lanes>(first).index, 0)),
        row_(array.row),
        first_(first),
        count_(count),
        is_dense_(are_neighbours<Lanes>(array, first, count)) {}

  [[gnu::always_inline]] V load(int row) const {
    if constexpr (RealNumber<Scalar>) {
      if (Whole || is_dense_) [[likely]]
        return window().load(origin_ + row * row_);
    }
    return gather(*array_, first_, count_, row);
  }

  /// `failed` has a bit for each column that must be left as it is.
  [[gnu::always_inline]] void store(int row, const V& value, std::uint64_t failed) const {
    if constexpr (RealNumber<Scalar>) {
      if ((Whole || is_dense_) && failed == 0) [[likely]]
        return window().store(origin_ + row * row_, value);
    }
    scatter(*array_, first_, count_, row, value, failed);
  }

 private:
  [[gnu::always_inline]] LaneWindow<R> window() const { return LaneWindow<R>({0, Whole ? width : count_}); }

  [[gnu::noinline]] static V gather(const Strided<T>& array, Index first, int count, int row) {
    V value = constant<V>(0);
    TRISPIKE_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      const Coordinates column = column_coordinates<Lanes>(first + smaller(lane, count - 1));
      const Scalar entry = load_entry(array.at(column.index, row));
      if constexpr (RealNumber<Scalar>) {
        value.lanes[lane] = entry;
      } else {
        value.re.lanes[lane] = entry.real();
        value.im.lanes[lane] = entry.imag();
      }
    }
    return value;
  }

  [[gnu::noinline]] static void scatter(const Strided<T>& array, Index first, int count, int row, V value,
                                        std::uint64_t failed) {
    for (int lane = 0; lane < count; ++lane) {
      if ((failed >> lane & 1) == 0)
        store_entry(array.at(column_coordinates<Lanes>(first + lane).index, row),
                    get_lane<Scalar, R>(value, lane));
    }
  }

  const Strided<T>* array_;
  T* origin_;
  Index row_, first_;
  int count_;
  bool is_dense_;
};
#endif

/// `Widest` is the number that takes several columns at once. The operations on a column are the same in
/// every kind of sweep, and so are the bits of its x.
template <class Scalar, int Lanes, class Widest>
class ColumnSweeps {
 public:
  /// The columns of one attempt, which are the bits of its result.
  static constexpr int most_columns = 64;
  static constexpr Index most_rows = host_call_bytes / (4 * sizeof(Scalar));

  [[gnu::always_inline]] ColumnSweeps(const Arrays<Scalar>& arrays, Index rows, Index columns)
      : arrays_(arrays), rows_(static_cast<int>(rows)), is_shared_(columns > 1) {
    for (const Strided<const Scalar>* array : {&arrays.a, &arrays.b, &arrays.c})
      is_shared_ = is_shared_ && array->axis[0] == 0 && array->axis[1] == 0;
  }

  /// Solves the columns that pass the guard, and returns a bit for each of the others. A shared matrix is
  /// factored in the attempt that starts at column 0.
  [[gnu::noinline]] std::uint64_t attempt(Index first, int count) {
    if (is_shared_ && first == 0) factor();
    if (is_shared_ && !shared_matrix_holds_) return ~std::uint64_t{0} >> (most_columns - count);
    return is_shared_ ? sweep_all<true>(first, count) : sweep_all<false>(first, count);
  }

  /// Whether the guard refused a matrix that all columns share.
  [[gnu::always_inline]] bool refused_all() const { return is_shared_ && !shared_matrix_holds_; }

 private:
  struct Factors {
    Scalar inverse, lower, upper;
  };

  void factor() {
    auto* const factors = reinterpret_cast<Factors*>(memory_);
    Certificate<Scalar> guard;
    Scalar upper(0);
    for (int i = 0; i < rows_; ++i) {
      const auto entry = [&](const Strided<const Scalar>& array) {
        return load_entry(array.data + i * array.row);
      };
      const ThomasRow<Scalar> row(i > 0 ? entry(arrays_.a) : Scalar(0), entry(arrays_.b),
                                  i + 1 < rows_ ? entry(arrays_.c) : Scalar(0), upper);
      guard.see(row);
      upper = row.upper;
      new (factors + i) Factors{row.inverse, row.lower, upper};
    }
    shared_matrix_holds_ = guard.holds();
  }

  /// Two packs at once hide the latency of each row's division, where the stack has room for them.
  template <bool Shared>
  [[gnu::always_inline]] std::uint64_t sweep_all(Index first, int count) {
    constexpr int width = size_ratio<Widest, Scalar>;
    const std::size_t taken = Shared ? HostScratch::rounded(rows_ * sizeof(Factors)) : 0;
    const std::size_t room = sizeof(memory_) - taken, pack_bytes = (Shared ? 1 : 2) * rows_ * sizeof(Widest);
    std::uint64_t failed = 0;
    for (int done = 0, step = 0; done < count; done += step) {
      const int left = count - done;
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
  [[gnu::always_inline]] std::uint64_t sweep_two_packs(Index first, int count, char* memory) const {
    constexpr int width = size_ratio<Widest, Scalar>;
    if constexpr (width > 1 && RealNumber<Scalar>) {
      const auto is_dense = [&](const auto& array) { return are_neighbours<Lanes>(array, first, count); };
      if (count == 2 * width && is_dense(arrays_.f) && is_dense(arrays_.x) &&
          (Shared || (is_dense(arrays_.a) && is_dense(arrays_.b) && is_dense(arrays_.c))))
        return sweep<Widest, 2, Shared, true>(first, count, memory);
    }
    return sweep<Widest, 2, Shared>(first, count, memory);
  }

  template <class V, int Packs, bool Shared, bool Whole = false>
  [[gnu::noinline]] std::uint64_t sweep(Index first, int count, char* memory) const {
    using Input = ColumnMover<V, Lanes, const Scalar, Whole>;
    constexpr int width = Input::width;
    const int rows = rows_;
    const auto* const factors = reinterpret_cast<const Factors*>(memory_);
    V *const ys = reinterpret_cast<V*>(memory), *const uppers = ys + Packs * rows;
    const auto lanes_in = [&](int pack) { return smaller(width, count - pack * width); };

    Input a[Packs], b[Packs], c[Packs], f[Packs];
    Certificate<V> guard[Packs];
    V y[Packs], upper[Packs];
    RealOf<V> size[Packs];
    TRISPIKE_UNROLL
    for (int p = 0; p < Packs; ++p) {
      const auto mover = [&](const Strided<const Scalar>& array) {
        return Input(array, first + p * width, lanes_in(p));
      };
      if constexpr (!Shared) a[p] = mover(arrays_.a), b[p] = mover(arrays_.b), c[p] = mover(arrays_.c);
      f[p] = mover(arrays_.f);
      y[p] = upper[p] = constant<V>(0);
      size[p] = RealOf<V>(0);
    }
    for (int i = 0; i < rows; ++i) {
      TRISPIKE_UNROLL
      for (int p = 0; p < Packs; ++p) {
        if constexpr (Shared) {
          forward_step(spread<V>(factors[i].inverse), spread<V>(factors[i].lower), f[p].load(i), y[p],
                       size[p]);
        } else {
          const ThomasRow<V> row(i > 0 ? a[p].load(i) : constant<V>(0), b[p].load(i),
                                 i + 1 < rows ? c[p].load(i) : constant<V>(0), upper[p]);
          guard[p].see(row);
          forward_step(row.inverse, row.lower, f[p].load(i), y[p], size[p]);
          uppers[i * Packs + p] = upper[p] = row.upper;
        }
        ys[i * Packs + p] = y[p];
      }
    }

    std::uint64_t failed = 0;
    ColumnMover<V, Lanes, Scalar, Whole> x[Packs];
    TRISPIKE_UNROLL
    for (int p = 0; p < Packs; ++p) {
      const MaskOf<V> holds = guard[p].holds() && size[p] <= RealOf<V>(Limits<V>::max / 4);
      for (int lane = 0; !all(holds) && lane < lanes_in(p); ++lane)
        failed |= std::uint64_t{!is_set(holds, lane)} << (p * width + lane);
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

  template <class V>
  [[gnu::always_inline]] static V spread(const Scalar& value) {
    if constexpr (ComplexNumber<V>) {
      return {RealOf<V>(value.real()), RealOf<V>(value.imag())};
    } else {
      return V(value);
    }
  }

  template <class Mask>
  [[gnu::always_inline]] static bool is_set(const Mask& mask, [[maybe_unused]] int lane) {
    if constexpr (std::is_same_v<Mask, bool>) {
      return mask;
    } else {
      return mask[lane];
    }
  }

  Arrays<Scalar> arrays_;
  int rows_;
  bool is_shared_, shared_matrix_holds_ = false;
  alignas(HostScratch::alignment) char memory_[host_call_bytes + HostScratch::alignment];
};

#ifdef TRISPIKE_PACKS_IN_KERNELS
template <class Scalar, int Lanes>
using HostColumns = ColumnSweeps<Scalar, Lanes, PackOf<Scalar>>;
#else
template <class Scalar, int Lanes>
using HostColumns = ColumnSweeps<Scalar, Lanes, Scalar>;
#endif

/// This keeps one copy of a solver that is rarely needed.
template <class Finish>
[[gnu::noinline]] Status call_apart(const Finish& finish, Index first, Index count) {
  return finish(first, count);
}

/// One thread of the caller makes the attempt. Then all call finish(first, count) for the columns that it
/// left, which returns their worst status.
template <int Lanes, class Caller, class Scalar, class Finish>
Status attempt_on_host(const Caller& caller, const Arrays<Scalar>& arrays, Index rows, Index columns,
                       Status* statuses, const Finish& finish) {
  using Sweeps = HostColumns<Scalar, Lanes>;
  if (rows > Sweeps::most_rows) return call_apart(finish, 0, columns);
  struct Verdict {
    std::uint64_t failed;
    bool refused_all;
  };
  Sweeps sweeps(arrays, rows, columns);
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
