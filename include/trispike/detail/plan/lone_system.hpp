// Chooses a CPU's short cut for a call that has one plain system. Whatever no short cut solves, bad arguments
// included, is left untouched for the checks and the engines.
#pragma once

#include <trispike/detail/arguments/wide_operands.hpp>
#include <trispike/detail/core/config.hpp>
#include <trispike/detail/plan/lone_chain.hpp>
#include <trispike/detail/wide/lone_band.hpp>

#include <memory>
#include <optional>
#include <span>

namespace trispike::detail {

template <class Exec, class Scalar>
inline constexpr bool has_lone_bands = has_wide&& runs_on_host<Exec>&& RealNumber<Scalar>;

/// The memory that the short cut needs for any band of a plan.
template <class Exec, class Scalar>
std::size_t lone_band_bytes([[maybe_unused]] const Shape& shape) {
  if constexpr (has_lone_bands<Exec, Scalar>) {
    if (shape.is_wide && shape.block == 0 && shape.half_width > 1 && shape.systems() == 1)
      return wide::LoneBand<Scalar>{shape.rows(), shape.half_width, shape.half_width}.bytes();
  }
  return 0;
}

/// The matrix, if it is one stored band without forms that suits x and shares no memory with it.
template <class Scalar>
std::optional<wide::LoneBand<Scalar>> lone_band_of(const WideOperands& A, const Operand& x, int axis) {
  const WideArray& bands = A.parts[WideOperands::centre];
  if (A.kind != WideKind::bands || (A.traits & ~Trait::Transposed) != 0 ||
      A.shift.kind != SourceKind::absent || A.is_ragged() || bands.kind != SourceKind::stored ||
      bands.data == nullptr || (bands.rank != 2 && bands.rank != x.rank + 1) ||
      std::min(A.below, A.above) < 0 || std::max(A.below, A.above) > max_half_width ||
      bands.extent[0] != A.stored_bands())
    return std::nullopt;
  const int row_axis = bands.rank == 2 ? 1 : axis + 1;
  const Index rows = x.extent[axis], of_band = bands.stride[0], of_row = bands.stride[row_axis];
  for (int own = 1; own < bands.rank; ++own) {
    if (bands.extent[own] != (own == row_axis ? rows : 1)) return std::nullopt;
  }
  const auto* const start = static_cast<const Scalar*>(bands.data);
  if (!LoneLine{x.data, rows}.is_apart_from(start, (bands.extent[0] - 1) * of_band + (rows - 1) * of_row + 1))
    return std::nullopt;
  wide::LoneBand<Scalar> band{rows,
                              static_cast<int>(A.below),
                              static_cast<int>(A.above),
                              start + A.below * of_band,
                              of_row - of_band,
                              of_band};
  if ((A.traits & Trait::Transposed) != 0) {
    std::swap(band.below, band.above);
    std::swap(band.row_stride, band.column_stride);
  }
  return band;
}

/// Solves in a buffer on the stack or, if that is too small, on the heap. It is out of line, so that the
/// stack buffer is released before an engine takes over.
template <class Scalar>
[[gnu::noinline]] bool solves_once(const wide::LoneBand<Scalar>& band, std::size_t bytes, const Scalar* f,
                                   Scalar* x) {
  constexpr std::size_t stack_bytes = 32768;
  alignas(HostScratch::alignment) char on_stack[stack_bytes];
  if (bytes <= stack_bytes) return band.solve(f, x, on_stack);
  constexpr std::align_val_t alignment{HostScratch::alignment};
  const auto release = [](void* block) { operator delete(block, alignment); };
  const std::unique_ptr<void, decltype(release)> on_heap(operator new(bytes, alignment));
  return band.solve(f, x, static_cast<char*>(on_heap.get()));
}

/// What a plan allows a short cut, which may not allocate.
struct PlannedRoom {
  int half_width;
  std::span<char> memory;
};

template <class Exec, class Scalar>
bool solves_as_lone_band(const WideOperands& A, const Operand& f, const Operand& x, int axis,
                         const PlannedRoom* planned) {
  const LoneColumn column = lone_column_of(f, x, axis, line_along);
  if (!column.is_valid<Scalar>() || column.x.rows < 2) return false;
  const auto band = lone_band_of<Scalar>(A, x, axis);
  if (!band || (planned != nullptr && A.half_width() > planned->half_width)) return false;
  const auto* const input = static_cast<const Scalar*>(f.data);
  auto* const output = static_cast<Scalar*>(const_cast<void*>(x.data));
  // A plan gives such narrow bands to the tridiagonal engine.
  if (A.half_width() <= 1) {
    const auto& [rows, below, above, first, row_stride, column_stride] = *band;
    return below == 1 && above == 1 &&
           LoneChain<Scalar>{
               rows,  first + row_stride, first, first + column_stride, row_stride + column_stride, input,
               output}
               .solve();
  }
  if constexpr (has_lone_bands<Exec, Scalar>) {
    const std::size_t bytes = band->bytes();
    if (bytes > 0 && planned == nullptr) return solves_once(*band, bytes, input, output);
    if (bytes > 0 && bytes <= planned->memory.size())
      return band->solve(input, output, planned->memory.data());
  }
  return false;
}

/// Returns whether this call has been solved. Its arguments need not have been checked.
template <class Exec, class Scalar, class Operands, class Rhs>
bool solves_lone_system([[maybe_unused]] const Operands& A, [[maybe_unused]] const Rhs& f,
                        [[maybe_unused]] const Operand& x, [[maybe_unused]] const Options& options,
                        [[maybe_unused]] const PlannedRoom* planned = nullptr) {
  if constexpr (!runs_on_host<Exec> || !std::is_same_v<Rhs, Operand>) {
    return false;
  } else if constexpr (std::is_same_v<Operands, WideOperands>) {
    return allows_short_cut(options) && solves_as_lone_band<Exec, Scalar>(A, f, x, options.axis, planned);
  } else {
    return allows_short_cut(options) && solves_as_lone_chain<Scalar>(A, f, x, options.axis);
  }
}

}  // namespace trispike::detail
