// The matrix of an in-kernel call, as pointers and strides. Device code cannot throw, so the checks return
// whether the arguments are valid.
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/core/strict.hpp>
#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/form/form.hpp>
#include <trispike/detail/views/table.hpp>

namespace trispike::detail {

template <class Given, class X, int Lanes>
TRISPIKE_INLINE bool diagonal_suits([[maybe_unused]] const Given& given,
                                    [[maybe_unused]] const Table<X, Lanes>& x, [[maybe_unused]] int axis,
                                    [[maybe_unused]] int missing_rows) {
  if constexpr (Kokkos::is_view_v<Given>) {
    const auto diagonal = table_of<const LaneOf<Given>>(given, axis);
    const bool is_x = static_cast<const void*>(diagonal.data) == x.data && diagonal.rows > 0 && x.width > 0;
    return diagonal.rows <= x.rows && diagonal.rows >= x.rows - missing_rows &&
           (diagonal.width == 1 || diagonal.width == x.width) && !is_x;
  } else {
    return true;
  }
}

/// A shift of rank 1 has an entry for each element of a row of x.
template <int Lanes, class Shift>
TRISPIKE_INLINE auto table_of_shift(const Shift& shift, int axis) {
  auto table = table_of<const LaneOf<Shift>, Lanes>(shift, axis);
  if (Shift::rank == 1)
    table = {table.data, 1, table.rows, 0, table.rows > 1 ? table.row_stride : 0, table.lane_stride};
  return table;
}

template <class Matrix, class X, int Lanes>
TRISPIKE_INLINE bool matrix_suits_x(const Matrix& A, const Table<X, Lanes>& x, int x_rank, int axis) {
  constexpr int missing_rows = (Matrix::traits & Trait::Periodic) != 0 ? 0 : 1;
  bool valid = axis >= 0 && axis < x_rank && x.rows <= max_in_kernel_rows &&
               diagonal_suits(A.dl, x, axis, missing_rows) && diagonal_suits(A.d, x, axis, 0) &&
               diagonal_suits(A.du, x, axis, missing_rows);
  if constexpr (Kokkos::is_view_v<decltype(A.shift)>) {
    const auto shift = table_of_shift<Lanes>(A.shift, axis);
    valid = valid && shift.rows == 1 && (shift.width == 1 || shift.width == x.width);
  }
  return valid && ((Matrix::traits & Trait::Pinned) == 0 || x.rows * x.width == 0 ||
                   A.pin.is_within(x.rows, x.width * Lanes));
}

template <class Number, int Lanes, bool IsShift = false, class Given>
TRISPIKE_INLINE Source<Number> source_of([[maybe_unused]] const Given& given, [[maybe_unused]] int axis) {
  Source<Number> source{kind_of<PlainOf<Number>, Unpacked<Given>>};
  if constexpr (Kokkos::is_view_v<Given>) {
    const auto array =
        (IsShift ? table_of_shift<Lanes>(given, axis) : table_of<const LaneOf<Given>, Lanes>(given, axis))
            .strided();
    source.array = {array.data, array.row, {array.axis[0], array.axis[1], 0}};
  } else if constexpr (is_number<Given>) {
    source.constant = static_cast<Number>(given);
  }
  return source;
}

template <class Number, int Lanes, class Matrix>
TRISPIKE_INLINE Sources<Number> sources_of(const Matrix& A, Index rows, int axis) {
  Source<Number> dl = source_of<Number, Lanes>(A.dl, axis);
  if constexpr (Kokkos::is_view_v<typename Matrix::Lower>) {
    if (table_of<const LaneOf<typename Matrix::Lower>>(A.dl, axis).rows < rows && rows > 1) dl.offset = -1;
  }
  return {dl,
          source_of<Number, Lanes>(A.d, axis),
          source_of<Number, Lanes>(A.du, axis),
          source_of<Number, Lanes, true>(A.shift, axis),
          Matrix::traits,
          A.pin};
}

/// Whether a matrix of this type is three stored diagonals, with no shift and no traits other than these.
template <class Scalar, class Matrix, unsigned traits>
constexpr bool has_three_arrays() {
  const auto is_stored = []<class Given>(const Given* /*type*/) {
    return kind_of<Scalar, Unpacked<Given>> == SourceKind::stored;
  };
  return is_stored(static_cast<typename Matrix::Lower*>(nullptr)) &&
         is_stored(static_cast<typename Matrix::Diagonal*>(nullptr)) &&
         is_stored(static_cast<typename Matrix::Upper*>(nullptr)) &&
         std::is_same_v<decltype(Matrix::shift), None> && (Matrix::traits & ~traits) == 0;
}

template <class Scalar, class Matrix, unsigned traits>
inline constexpr bool is_three_arrays = has_three_arrays<Scalar, Matrix, traits>();

/// Starts to fetch the first columns of a table into a GPU's L2. A team that then works on a few of them at a
/// time waits for memory only once.
template <class Group, class T, int Lanes>
TRISPIKE_INLINE void prefetch_columns(const Group& group, const Table<T, Lanes>& table, Index columns) {
  constexpr Index step = 2 * sector_bytes / sizeof(T);
  const Index entries = &table(table.rows - 1, columns - 1) - table.data + 1;
  // A sparse table would fetch mostly what is not wanted, and a large one would evict itself.
  if (!can_prefetch || entries > 2 * table.rows * columns || entries > most_prefetched_entries) return;
  group.for_each(static_cast<int>((entries + step - 1) / step),
                 [&](int piece) { prefetch_global(table.data + piece * step); });
}

/// The fewest lines with which the columns take no more tiles than with `most`.
TRISPIKE_INLINE int balanced_lines(Index columns, int most) {
  if (columns <= most || columns > team_call_columns)
    return static_cast<int>(Kokkos::min(columns, Index{most}));
  const int last = static_cast<int>(columns) - 1;
  return last / (last / most + 1) + 1;
}

/// The arguments of a call, once they have been checked. `Rank` is that of x.
template <class Scalar, class Matrix, int Lanes, int Rank>
struct ColumnCall {
  static constexpr int lanes = Lanes, rank = Rank;

  const Matrix& matrix;
  Table<const Scalar, Lanes> f;
  Table<Scalar, Lanes> x;
  Columns asked;
  char* memory;  ///< The scratch, aligned to 16 bytes
  std::size_t bytes;

  TRISPIKE_INLINE auto general_form() const {
    return Form<Scalar, decltype(functors_of(matrix))>(sources_of<Scalar, Lanes>(matrix, x.rows, asked.axis),
                                                       functors_of(matrix));
  }
  TRISPIKE_INLINE auto form() const {
    if constexpr (is_three_arrays<PlainOf<Scalar>, Matrix, Trait::Symmetric | Trait::Transposed>) {
      return PlainForm{};
    } else {
      return general_form();
    }
  }
  TRISPIKE_INLINE Arrays<Scalar> arrays() const { return general_form().arrays(f.strided(), x.strided()); }

  template <class Group>
  TRISPIKE_INLINE void prefetch(const Group& group, Index columns) const {
    const auto of_diagonal = [&]<class Given>([[maybe_unused]] const Given& given) {
      if constexpr (Kokkos::is_view_v<Given>) {
        const auto table = table_of<const LaneOf<Given>, Lanes>(given, asked.axis);
        if (!table.is_shared() && table.rows > 0) prefetch_columns(group, table, columns);
      }
    };
    of_diagonal(matrix.dl);
    of_diagonal(matrix.d);
    of_diagonal(matrix.du);
    prefetch_columns(group, f, columns);
  }
};

/// The caller's stores before a call, and its loads after it, have the type of x's elements. This keeps the
/// compiler from moving them past a call that reads the same memory as another type.
template <class Number, class X>
TRISPIKE_INLINE void separate_types() {
  if constexpr (!std::is_same_v<Number, ScalarOf<X>>) {
#ifdef __SYCL_DEVICE_ONLY__
    Kokkos::memory_fence();
#else
    asm volatile("" ::: "memory");
#endif
  }
}

}  // namespace trispike::detail
