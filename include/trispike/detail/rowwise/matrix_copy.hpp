// The copy of a matrix that a Factorisation keeps. A diagonal that the systems share is stored once, and a
// constant is not stored.
#pragma once

#include <trispike/detail/arguments/checks.hpp>
#include <trispike/detail/arguments/indexing.hpp>
#include <trispike/detail/backend/row_loop.hpp>
#include <trispike/detail/core/arithmetic.hpp>
#include <trispike/detail/views/operands_of.hpp>

namespace trispike::detail {

template <class T, class Exec>
void copy_array(const Exec& exec, const Operand& from, const Operand& to) {
  static const std::string label = "trispike::copy_matrix";
  if (to.size() == 0) return;
  Shape shape{to.rank, to.extent, {}};
  for (int axis = 0; axis < to.rank; ++axis) {
    if (to.stride[axis] == 1 && to.extent[axis] > 1) shape.options.axis = axis;
  }
  const Indexing indexing(shape, to);
  const auto in = indexing.strided<const T>(from);
  const auto out = indexing.strided<T>(to);
  for_each_row_range(
      label, exec, indexing.systems({}, nullptr), true, KOKKOS_LAMBDA(const RowRange& range) {
        for (Index i = range.first; i < range.end; i += range.step) range.at(out, i) = range.at(in, i);
      });
}

template <class Exec>
void copy_bounds(const Exec& exec, const Bounds<Operand>& from, const Bounds<Operand>& to) {
  for (const auto bound : {&Bounds<Operand>::begins, &Bounds<Operand>::ends}) {
    if ((from.*bound).element_bytes == 4) copy_array<std::int32_t>(exec, from.*bound, to.*bound);
    if ((from.*bound).element_bytes == 8) copy_array<std::int64_t>(exec, from.*bound, to.*bound);
  }
}

/// Stores a functor's entries. Where a system's first or last entry is unused, it stores zero and does not
/// call the functor.
template <class Scalar, class Exec, class Functor>
void evaluate_diagonal(const Exec& exec, const Shape& shape, const Bounds<Operand>& bounds,
                       const Functor& functor, const Operand& to, bool skip_first, bool skip_last) {
  static const std::string label = "trispike::copy_matrix";
  const Indexing indexing(shape, to);
  const auto out = indexing.strided<Scalar>(to);
  for_each_row_range(
      label, exec, indexing.systems(bounds, nullptr), indexing.rows_fastest(),
      KOKKOS_LAMBDA(const RowRange& range) {
        for (Index i = range.first; i < range.end; i += range.step) {
          const bool unused = (skip_first && i == 0) || (skip_last && i + 1 == range.length);
          range.at(out, i) = unused ? Scalar(0) : static_cast<Scalar>(functor(range.begin + i, range.number));
        }
      });
}

template <class Exec, class Scalar>
class MatrixCopy {
 public:
  MatrixCopy() = default;

  /// Makes room for this matrix, laid out as x is. If x has only extents, each array keeps its own
  /// order of axes.
  MatrixCopy(const Exec& exec, const MatrixOperands& given, const Operand& x) : x_(x) {
    ByteCounter counter;
    lay_out(counter, given);
    memory_ = decltype(memory_)(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::matrix"),
                                counter.used());
  }

  template <class Matrix>
  void assign(const CallNames& names, const Exec& exec, const Shape& shape, const Matrix& A) {
    const MatrixOperands given = operands_of<Scalar>(A);
    check_matrix(names, given, shape);
    ByteCounter counter;
    lay_out(counter, given);
    check_room(names, counter.used(), memory_.size());
    WorkspaceAllocator allocator(memory_.data(), memory_.size());
    operands_ = lay_out(allocator, given);
    if (shape.empty()) return;
    if constexpr (is_erased<Matrix>) copy_operands(exec, given);

    const bool open = (Matrix::traits & Trait::Periodic) == 0;
    const auto copy = [&](const auto& part, const Operand& to, bool skip_first, bool skip_last) {
      using Given = std::remove_cvref_t<decltype(part)>;
      if constexpr (Kokkos::is_view_v<Given>) {
        copy_array<ScalarOf<Given>>(exec, operand_of(part), to);
      } else if constexpr (Computed<Given>) {
        evaluate_diagonal<Scalar>(exec, shape, given.bounds, part, to, skip_first, skip_last);
      }
    };
    if ((Matrix::traits & Trait::Symmetric) == 0) copy(A.dl, operands_.dl, open, false);
    copy(A.d, operands_.d, false, false);
    copy(A.du, operands_.du, false, open);
    copy(A.shift, operands_.shift, false, false);
    copy(A.bounds.begins, operands_.bounds.begins, false, false);
    copy(A.bounds.ends, operands_.bounds.ends, false, false);
  }

  const MatrixOperands& operands() const { return operands_; }
  std::size_t bytes() const { return memory_.size(); }

 private:
  /// Copies the arrays of a matrix whose types are known only at run time.
  void copy_operands(const Exec& exec, const MatrixOperands& given) const {
    const auto copy = [&](const DiagonalOperand& from, const Operand& to) {
      if (from.kind == SourceKind::stored) copy_array<Scalar>(exec, from, to);
      if (from.kind == SourceKind::real) copy_array<RealOf<Scalar>>(exec, from, to);
    };
    if ((given.traits & Trait::Symmetric) == 0) copy(given.dl, operands_.dl);
    copy(given.d, operands_.d);
    copy(given.du, operands_.du);
    copy(given.shift, operands_.shift);
    copy_bounds(exec, given.bounds, operands_.bounds);
  }

  template <class Allocator>
  MatrixOperands lay_out(Allocator& allocator, MatrixOperands matrix) const {
    const auto place = [&](Operand& array) {
      if (array.rank == 0) return;
      array = dense_like(array, array.rank == x_.rank && x_.data != nullptr ? x_ : array);
      array.data = allocator.template allocate<char>(
          (array.size() * array.element_bytes + cache_line_bytes - 1) / cache_line_bytes * cache_line_bytes);
    };
    const auto place_part = [&](DiagonalOperand& part) {
      if (part.kind == SourceKind::computed) part = {x_, SourceKind::stored};
      place(part);
    };
    for (DiagonalOperand* part : {&matrix.d, &matrix.du, &matrix.shift}) place_part(*part);
    place(matrix.bounds.begins);
    place(matrix.bounds.ends);
    if ((matrix.traits & Trait::Symmetric) != 0) {
      matrix.dl = matrix.du;
    } else {
      place_part(matrix.dl);
    }
    return matrix;
  }

  Operand x_;  ///< Only its extents and strides are used; its memory may have been freed
  MatrixOperands operands_;
  Kokkos::View<char*, typename Exec::memory_space> memory_;
};

}  // namespace trispike::detail
