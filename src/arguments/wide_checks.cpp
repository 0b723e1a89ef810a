#include <trispike/detail/arguments/wide_checks.hpp>

#include "refusals.hpp"

namespace trispike::detail {
namespace {

/// A WideArray as overlap.hpp takes it.
struct Placed {
  const void* data;
  int element_bytes, rank;
  std::array<Index, WideArray::max_rank> extent, stride;

  explicit Placed(const WideArray& array)
      : data(array.data),
        element_bytes(array.element_bytes),
        rank(array.rank),
        extent(std::to_array(array.extent)),
        stride(std::to_array(array.stride)) {}
};

const char* name_of(const WideOperands& matrix, int part) {
  constexpr std::array diagonals{"dll", "dl", "d", "du", "duu"}, blocks{"", "L", "D", "U", ""};
  return matrix.kind == WideKind::bands ? "bands" : matrix.has_blocks() ? blocks[part] : diagonals[part];
}

DiagonalOperand diagonal_of(const WideArray& array) {
  return {operand_of_array(array), array.kind, {array.real, array.imaginary}};
}

/// The shift and the bounds, which are checked as those of a tridiagonal matrix are.
MatrixOperands without_parts(const WideOperands& matrix) {
  return {{},
          {},
          {},
          diagonal_of(matrix.shift),
          bounds_of(matrix),
          matrix.traits & ~(Trait::Symmetric | Trait::Hermitian),
          matrix.pin};
}

/// An array with the extents of the x that the shape is for.
Operand vector_for(const Shape& shape) {
  Operand x{nullptr, 0, shape.rank, shape.extent};
  if (shape.block > 0) x.extent[x.rank++] = shape.block;
  return x;
}

void check_parts(const CallNames& names, const WideOperands& matrix, const WideArray& x, int axis) {
  const WideFault fault = find_fault(matrix, x, axis);
  const auto refuse_part = [&](const auto&... words) {
    refuse(names, name_of(matrix, fault.part), " has extents ", extents(matrix.parts[fault.part]), ", but ",
           words...);
  };
  switch (fault.what) {
    case WideFault::none:
      return;
    case WideFault::half_width:
      refuse(names, "below is ", matrix.below, " and above is ", matrix.above, "; each must be from 0 to ",
             max_half_width);
    case WideFault::band_count:
      if ((matrix.traits & Trait::Symmetric) != 0)
        return refuse_part("the half-width is ", matrix.below, "; its first extent must be that plus 1");
      return refuse_part("below is ", matrix.below, " and above is ", matrix.above,
                         "; its first extent must be their sum plus 1");
    case WideFault::block_size:
      refuse(names, names.output, " has extents ", extents(x),
             "; the last is the size of a block, and must be from 1 to ", max_block);
    case WideFault::block_shape:
      return refuse_part(names.output, " has ", extents(x), "; its last two must each be the last of those");
    case WideFault::rank:
      return refuse_part(names.output, " has ", extents(x), "; their ranks do not match");
    case WideFault::rows:
      return refuse_part(names.output, " has ", x.extent[axis], " rows along axis ", axis);
    case WideFault::systems:
      return refuse_part(names.output, " has ", extents(x),
                         "; along each axis of systems it needs as many, or 1");
  }
}

}  // namespace

WideArray wide_array_of(const Operand& array) {
  WideArray result{array.data, array.element_bytes, array.rank};
  std::ranges::copy(array.extent, result.extent);
  std::ranges::copy(array.stride, result.stride);
  return result;
}

Operand operand_of_array(const WideArray& array) {
  Operand result{array.data, array.element_bytes, array.rank};
  std::copy_n(array.extent, max_rank, result.extent.begin());
  std::copy_n(array.stride, max_rank, result.stride.begin());
  return result;
}

Operand lines_of(const Shape& shape, const Operand& x) {
  return operand_of_array(wide_array_of(x).over_axes(0, shape.rank));
}

Shape checked_shape(const CallNames& names, const WideOperands& matrix, const Operand& x,
                    const Options& options) {
  const WideArray whole = wide_array_of(x);
  if (matrix.has_blocks() && options.axis == x.rank - 1)
    refuse(names, "options.axis is ", options.axis, ", but that axis of ", names.output,
           " has the components of a block");
  Shape shape =
      checked_shape(names, without_parts(matrix), operand_of_array(matrix.lines_of_vector(whole)), options);
  check_parts(names, matrix, whole, options.axis);

  shape.is_wide = true;
  shape.half_width = std::max(matrix.half_width(), 1);
  shape.block = matrix.has_blocks() ? static_cast<int>(x.extent[x.rank - 1]) : 0;
  return shape;
}

void check_matrix(const CallNames& names, const WideOperands& matrix, const Shape& shape) {
  check_matrix(names, without_parts(matrix), shape);
  if (matrix.has_blocks() != (shape.block > 0))
    refuse(names, matrix.has_blocks() ? "A has blocks, but the plan was made for a matrix without"
                                      : "A has no blocks, but the plan was made for blocks");
  check_parts(names, matrix, wide_array_of(vector_for(shape)), shape.options.axis);
  if (matrix.half_width() > shape.half_width)
    refuse(names, "A has ", matrix.half_width(), " diagonals on one side, but the plan was made for at most ",
           shape.half_width);
  for (int part = 0; !shape.empty() && part <= 2 * WideOperands::centre; ++part)
    check_has_memory(names, name_of(matrix, part), Placed(matrix.parts[part]));
}

void check_vectors(const CallNames& names, const Shape& shape, const Operand& f, const Operand& x) {
  check_vector_extents(names, vector_for(shape), f, x);
  if (!shape.empty()) check_vector_memory(names, f, x);
}

void check_solve(const CallNames& names, const Shape& shape, const WideOperands& matrix, const Operand& f,
                 const Operand& x) {
  check_matrix(names, matrix, shape);
  check_vectors(names, shape, f, x);
  const Placed output(wide_array_of(x));
  for (int part = 0; part <= 2 * WideOperands::centre; ++part)
    check_apart(names, output, name_of(matrix, part), Placed(matrix.parts[part]));
  check_apart(names, output, "shift", Placed(matrix.shift));
  check_apart(names, output, "begins", Placed(matrix.bounds.begins));
  check_apart(names, output, name_of_ends(bounds_of(matrix)), Placed(matrix.bounds.ends));
}

Operand checked_column(const CallNames& names, const WideOperands& matrix, int element_bytes) {
  const WideArray& centre = matrix.parts[WideOperands::centre];
  if (matrix.has_blocks())
    return checked_extents(names, {centre.extent[0], centre.extent[centre.rank - 1]}, element_bytes);
  MatrixOperands main;
  main.d = diagonal_of(matrix.lines_of_part(WideOperands::centre));
  return checked_column(names, main, element_bytes);
}

void check_device_widths(const Shape& shape) {
  const CallNames names{"trispike"};
  if (shape.half_width > max_device_half_width)
    refuse(names, "A has ", shape.half_width, " diagonals on one side, but a GPU takes at most ",
           max_device_half_width, "; a host execution space takes any number");
  if (shape.block > max_device_block)
    refuse(names, "A has blocks of ", shape.block, ", but a GPU takes at most ", max_device_block,
           "; a host execution space takes larger ones");
}

MatrixOperands as_tridiagonal(const WideOperands& bands) {
  const WideArray& all = bands.parts[WideOperands::centre];
  const auto diagonal = [&](Index distance) -> DiagonalOperand {
    if (distance < -bands.below || distance > bands.above) return {{}, SourceKind::constant};
    WideArray own = bands.lines_of_part(WideOperands::centre);
    own.data =
        static_cast<const char*>(all.data) + (bands.below + distance) * all.stride[0] * all.element_bytes;
    own.kind = all.kind;
    return diagonal_of(own);
  };
  MatrixOperands matrix = without_parts(bands);
  matrix.dl = diagonal(-1);
  matrix.d = diagonal(0);
  matrix.du = diagonal(1);
  return matrix;
}

}  // namespace trispike::detail
