// Makes the problem of the engine for bands and blocks from a host call's checked operands.
#pragma once

#include <trispike/detail/arguments/indexing.hpp>
#include <trispike/detail/arguments/wide_checks.hpp>
#include <trispike/detail/backend/row_loop.hpp>
#include <trispike/detail/views/operands_of.hpp>
#include <trispike/detail/wide/engine.hpp>
#include <trispike/detail/wide/from_operands.hpp>

namespace trispike::detail {

inline wide::Stairs stairs_of(const Shape& shape) {
  return wide::stairs_of(shape.half_width, shape.half_width, shape.block, shape.rows());
}

/// The problem of a matrix that is already made.
template <class N>
wide::Problem<N> wide_problem(const Indexing& indexing, const wide::Matrix<N>& matrix,
                              const Bounds<Operand>& bounds, const Operand& f, const Operand& x,
                              Status* status) {
  const Shape& shape = indexing.shape();
  const auto address = [&](const WideArray& lines) { return indexing.address(operand_of_array(lines)); };
  wide::Problem<N> problem{matrix, {}, {}, indexing.systems(bounds, status), shape.options.method};
  // The kernels count systems from the first of a subset.
  if (Pin& pin = problem.matrix.pin; pin.system >= 0) {
    pin.system -= indexing.first_number();
    if (pin.system < 0) pin.row = -1;
  }
  if (x.rank == 0) return problem;
  problem.f = wide::vector_of<const N>(wide_array_of(f), shape.block > 0, address);
  problem.x = wide::vector_of<N>(wide_array_of(x), shape.block > 0, address);
  return problem;
}

/// f and x may have rank 0, if they are not needed.
template <class Scalar>
wide::Problem<StrictOf<Scalar>> wide_problem(const Indexing& indexing, const WideOperands& matrix,
                                             const Operand& f, const Operand& x, Status* status) {
  const DefaultFloatModes modes(matrix);
  const Shape& shape = indexing.shape();
  WideArray extents = wide_array_of(Operand{nullptr, 0, shape.rank, shape.extent});
  if (shape.block > 0) extents.extent[extents.rank++] = shape.block;
  const auto made = wide::matrix_of<StrictOf<Scalar>>(
      matrix, extents, shape.options.axis,
      indexing.address(as_one_row(operand_of_array(matrix.shift), shape)),
      [&](const WideArray& lines) { return indexing.address(operand_of_array(lines)); });
  return wide_problem(indexing, modes.computed_here(made), bounds_of(matrix), f, x, status);
}

/// Stores the entries of a functor that are inside the matrix.
template <class Scalar, class Functor>
struct DiagonalEvaluator {
  Functor functor;
  Strided<Scalar> entries;
  int distance;  ///< From the main diagonal; or 0 if every row has an entry

  KOKKOS_FUNCTION void operator()(const RowRange& range) const {
    for (Index i = range.first; i < range.end; i += range.step) {
      if (i + distance >= 0 && i + distance < range.length)
        range.at(entries, i) = static_cast<Scalar>(functor(range.begin + i, range.number));
    }
  }
};

/// Room for the diagonals that functors compute, which the engine reads as arrays.
template <class Exec, class Scalar>
class ComputedDiagonals {
 public:
  /// Allocates, unless there is room for A's functors already.
  template <class Matrix>
  void reserve(const Exec& exec, const Shape& shape, const Matrix& A) {
    std::size_t entries = 0;
    A.parts.for_each([&]<class Part>(int /*index*/, const Part& /*part*/) {
      entries += Computed<Part> ? shape.rows() * shape.systems() : 0;
    });
    if (entries > memory_.size())
      memory_ = decltype(memory_)(
          Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::diagonals"), entries);
  }

  /// Enqueues the evaluation of A's functors, and returns its operands with arrays in their place. The arrays
  /// are laid out as `lines` is. With `every_row`, functors are called for the corners too.
  template <class Matrix>
  WideOperands evaluate(const Exec& exec, const Shape& shape, const Operand& lines, const Matrix& A,
                        bool every_row = false) {
    WideOperands operands = operands_of<Scalar>(A);
    if constexpr (decltype(A.parts)::has_functors) {
      static const std::string label = "trispike::evaluate_diagonal";
      reserve(exec, shape, A);
      Operand array = dense_like({memory_.data(), sizeof(Scalar), shape.rank, shape.extent}, lines);
      const Indexing indexing(shape, array);
      const Systems systems = indexing.systems(bounds_of(operands), nullptr);
      A.parts.for_each([&]<class Part>([[maybe_unused]] int index, [[maybe_unused]] const Part& part) {
        if constexpr (Computed<Part>) {
          const int distance =
              every_row || (Matrix::traits & Trait::Periodic) != 0 ? 0 : index - WideOperands::centre;
          for_each_row_range(
              label, exec, systems, indexing.rows_fastest(),
              DiagonalEvaluator<Scalar, Part>{part, indexing.strided<Scalar>(array), distance});
          operands.parts[index] = wide_array_of(array);
          operands.parts[index].kind = SourceKind::stored;
          array.data = static_cast<const Scalar*>(array.data) + array.size();
        }
      });
    }
    return operands;
  }

  std::size_t bytes() const { return memory_.size() * sizeof(Scalar); }

 private:
  Kokkos::View<Scalar*, typename Exec::memory_space> memory_;
};

}  // namespace trispike::detail
