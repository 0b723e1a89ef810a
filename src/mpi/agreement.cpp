#include <trispike/detail/mpi/agreement.hpp>

#include <limits>
#include <stdexcept>
#include <string>

namespace trispike::detail {
namespace {

/// The matrix as a rank's own checks should see it. A rank's share needs off-diagonals of full length, as a
/// ring does. Its pin counts rows of the whole system, and is checked separately.
MatrixOperands as_checked(MatrixOperands matrix) {
  matrix.traits = (matrix.traits | Trait::Periodic) & ~Trait::Pinned;
  return matrix;
}

}  // namespace

Shape agreed_shape(Ranks& ranks, const CallNames& names, const MatrixOperands& matrix, const Operand& x,
                   bool complex, const Options& options) {
  const auto extent = [&](int axis) { return axis == options.axis ? 0 : x.extent[axis]; };
  Shape shape;
  const auto check = [&] {
    shape = checked_shape(names, as_checked(matrix), x, options);
    if (shape.systems() > std::numeric_limits<int>::max()) {
      throw std::invalid_argument(std::string(names.function) + ": x has " + std::to_string(shape.systems()) +
                                  " systems, and the limit is 2^31 - 1");
    }
  };
  ranks.agree(names, check,
              {{"the size of x's scalar type", x.element_bytes},
               {"whether x is complex", complex},
               {"x's number of axes", x.rank},
               {"options.axis", options.axis},
               {"whether options.method is Monotone", options.method == Method::Monotone},
               {"options.reproducible", options.reproducible},
               {"x.extent(0)", extent(0)},
               {"x.extent(1)", extent(1)},
               {"x.extent(2)", extent(2)},
               {"x.extent(3)", extent(3)}});
  return shape;
}

void agree_on_solve(Ranks& ranks, const CallNames& names, const Shape& shape, const MatrixOperands& matrix,
                    const Operand& f, const Operand& x) {
  const auto is = [&](unsigned trait) { return (matrix.traits & trait) != 0; };
  const auto check = [&] {
    check_solve(names, shape, as_checked(matrix), f, x);
    check_pin(names, matrix, ranks.total_rows(), shape.systems());
  };
  ranks.agree(names, check,
              {{"whether A is periodic", is(Trait::Periodic)},
               {"whether A is a diffusion matrix", is(Trait::Diffusion)},
               {"whether A is symmetric", is(Trait::Symmetric)},
               {"whether A is Hermitian", is(Trait::Hermitian)},
               {"whether A is transposed", is(Trait::Transposed)},
               {"whether A is conjugated", is(Trait::Conjugated)},
               {"whether A is pinned", is(Trait::Pinned)},
               {"the pin's row", matrix.pin.row},
               {"the pin's system", matrix.pin.system}});
}

MatrixOperands with_local_pin(MatrixOperands matrix, Index first_row, Index rows) {
  matrix.pin.row -= first_row;
  if (matrix.pin.row < 0 || matrix.pin.row >= rows) matrix.traits &= ~Trait::Pinned;
  return matrix;
}

}  // namespace trispike::detail
