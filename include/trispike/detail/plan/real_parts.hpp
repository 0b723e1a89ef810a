// Fourier modes: one real matrix, a real shift for each system, and a complex f. The real and imaginary parts
// of such a system are two real systems, which take half the arithmetic and registers of a complex one.
#pragma once

#include <trispike/detail/arguments/indexing.hpp>
#include <trispike/detail/views/type_checks.hpp>

#include <bit>
#include <span>

namespace trispike::detail {

/// Whether the library can solve the parts of this scalar.
template <class Scalar>
inline constexpr bool has_real_parts = ComplexNumber<Scalar>&& is_built<RealOf<Scalar>>;

/// Whether a plan of this shape may get such a matrix. A reproducible solve must not depend on which scalars
/// the library has.
inline bool may_have_modes(const Shape& shape) {
  return !shape.options.reproducible && shape.block == 0 && shape.systems() > 1;
}

/// Tests the bits, since a comparison would take a subnormal number for zero if the caller's floating-point
/// modes flush subnormal numbers.
inline bool is_exactly_zero(double number) { return std::bit_cast<std::uint64_t>(number) << 1 == 0; }

/// Whether a batch is solved as real and imaginary parts. The parts round differently from complex numbers,
/// so the answer depends only on the form of the matrix, and not on the layout of x or on a subset. The
/// diagonals must be shared, since a diagonal that each system stores would be read once for each part.
inline bool has_real_modes(const Shape& shape, const MatrixOperands& matrix) {
  if (matrix.shift.kind != SourceKind::real || !may_have_modes(shape)) return false;
  for (const DiagonalOperand* part : {&matrix.dl, &matrix.d, &matrix.du}) {
    const bool is_shared = part->size() == part->extent[part->own_axis(shape.options.axis)];
    const bool is_real_number =
        part->kind == SourceKind::constant && is_exactly_zero(part->constant.imaginary);
    const bool is_real_array = part->kind == SourceKind::real && is_shared;
    if (!is_real_number && !is_real_array) return false;
  }
  // With one shift for all, the batch has one matrix.
  for (int axis = 0; axis < matrix.shift.rank; ++axis) {
    if (matrix.shift.extent[axis] > 1 && matrix.shift.stride[axis] != 0) return true;
  }
  return false;
}

/// The solve of such a batch, as the library has compiled it.
template <class Exec, class Scalar>
struct RealParts {
  static std::size_t workspace_bytes(const Shape& shape, int host_threads);

  /// A system gets the worse status of its parts.
  static void enqueue(const Exec& exec, const Indexing& indexing, const MatrixOperands& matrix,
                      const Operand& f, const Operand& x, Status* status, std::span<char> workspace);
};

}  // namespace trispike::detail
