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

WideOperands as_checked(WideOperands matrix) {
  matrix.traits = (matrix.traits | Trait::Periodic) & ~Trait::Pinned;
  return matrix;
}

/// Every rank that has rows must hold all the unknowns that its neighbours reach.
void check_share(const CallNames& names, const Shape& shape) {
  if (shape.block == 0 && shape.rows() > 0 && shape.rows() < shape.half_width) {
    throw std::invalid_argument(std::string(names.function) + ": x has " + std::to_string(shape.rows()) +
                                " rows, but a rank needs none, or as many as A has diagonals on one side");
  }
}

/// The terms that differ between the two kinds of matrix are 0 for a tridiagonal one, so that ranks with
/// different kinds still exchange messages of one size.
struct WideTerms {
  Index kind = 0, half_width = 0;
};

WideTerms terms_of(const MatrixOperands& /*matrix*/) { return {}; }
WideTerms terms_of(const WideOperands& matrix) { return {matrix.has_blocks() ? 2 : 1, matrix.half_width()}; }

template <class Operands>
Shape agree_on_shape(Ranks& ranks, const CallNames& names, const Operands& matrix, const Operand& x,
                     bool complex, const Options& options) {
  const WideTerms wide = terms_of(matrix);
  const auto extent = [&](int axis) { return axis == options.axis ? 0 : x.extent[axis]; };
  Shape shape;
  const auto check = [&] {
    shape = checked_shape(names, as_checked(matrix), x, options);
    check_share(names, shape);
    // Bands and blocks exchange six numbers a system in one message.
    if (shape.systems() > std::numeric_limits<int>::max() / (shape.is_wide ? 8 : 1)) {
      throw std::invalid_argument(std::string(names.function) + ": x has " + std::to_string(shape.systems()) +
                                  " systems, and the limit is 2^" + (shape.is_wide ? "28" : "31") + " - 1");
    }
  };
  ranks.agree(names, check,
              {{"the size of x's scalar type", x.element_bytes},
               {"whether x is complex", complex},
               {"x's number of axes", x.rank},
               {"options.axis", options.axis},
               {"whether options.method is Monotone", options.method == Method::Monotone},
               {"whether A has bands (1) or blocks (2)", wide.kind},
               {"A's half-width", wide.half_width},
               {"whether options.method is Givens", wide.kind != 0 && options.method == Method::Givens},
               {"options.reproducible", options.reproducible},
               {"x.extent(0)", extent(0)},
               {"x.extent(1)", extent(1)},
               {"x.extent(2)", extent(2)},
               {"x.extent(3)", extent(3)}});
  return shape;
}

void agree_on_matrix(Ranks& ranks, const CallNames& names, const std::function<void()>& check,
                     unsigned traits, Pin pin, WideTerms wide, const Subset& subset) {
  const auto is = [&](unsigned trait) { return (traits & trait) != 0; };
  ranks.agree(names, check,
              {{"whether A has bands (1) or blocks (2)", wide.kind},
               {"A's half-width", wide.half_width},
               {"whether A is periodic", is(Trait::Periodic)},
               {"whether A is a diffusion matrix", is(Trait::Diffusion)},
               {"whether A is diagonal", is(Trait::Diagonal)},
               {"whether A is symmetric", is(Trait::Symmetric)},
               {"whether A is Hermitian", is(Trait::Hermitian)},
               {"whether A is transposed", is(Trait::Transposed)},
               {"whether A is conjugated", is(Trait::Conjugated)},
               {"whether A is pinned", is(Trait::Pinned)},
               {"the pin's row", pin.row},
               {"the pin's system", pin.system},
               {"subset.first", subset.first},
               {"subset.step", subset.step},
               {"subset.axis", subset.axis}});
}

}  // namespace

Shape agreed_shape(Ranks& ranks, const CallNames& names, const MatrixOperands& matrix, const Operand& x,
                   bool complex, const Options& options) {
  return agree_on_shape(ranks, names, matrix, x, complex, options);
}

Shape agreed_shape(Ranks& ranks, const CallNames& names, const WideOperands& matrix, const Operand& x,
                   bool complex, const Options& options) {
  return agree_on_shape(ranks, names, matrix, x, complex, options);
}

void agree_on_solve(Ranks& ranks, const CallNames& names, const Shape& shape, const MatrixOperands& matrix,
                    const Operand& f, const Operand& x, const Subset& subset) {
  const auto check = [&] {
    check_same_engine(names, false, shape.is_wide);
    check_solve(names, shape, as_checked(matrix), f, x);
    checked_subset(names, shape, subset);
    check_pin(names, matrix, ranks.total_rows(), shape.systems());
  };
  agree_on_matrix(ranks, names, check, matrix.traits, matrix.pin, {}, subset);
}

void agree_on_solve(Ranks& ranks, const CallNames& names, const Shape& shape, const WideOperands& matrix,
                    const Operand& f, const Operand& x, const Subset& subset) {
  const auto check = [&] {
    check_same_engine(names, true, shape.is_wide);
    check_solve(names, shape, as_checked(matrix), f, x);
    checked_subset(names, shape, subset);
    MatrixOperands pinned{};
    pinned.traits = matrix.traits;
    pinned.pin = matrix.pin;
    check_pin(names, pinned, ranks.total_rows(), shape.systems());
  };
  agree_on_matrix(ranks, names, check, matrix.traits, matrix.pin, terms_of(matrix), subset);
}

template <class Operands>
void agree_on_product(Ranks& ranks, const CallNames& names, const Shape& shape, const Operands& B,
                      const Operand& u, const Operand& x, const std::function<bool()>& is_stencil) {
  const CallNames own{names.function, "u", "x", (B.traits & Trait::Diagonal) != 0};
  const auto check = [&] {
    const Shape of_B = checked_shape(own, as_checked(B), x, shape.options);
    check_solve(own, of_B, as_checked(B), u, x);
    check_share(own, of_B);
    if (shape.block > 0 || (B.traits & Trait::Pinned) != 0 || !is_stencil())
      throw std::invalid_argument(
          std::string(names.function) +
          ": a product over ranks needs bands of a half-width up to 4, of Views and numbers; "
          "B cannot be pinned, ragged, Hermitian bands or a diffusion matrix");
  };
  // This exchanges as many terms as a solve does, in case another rank has refused its arguments already.
  agree_on_matrix(ranks, names, check, B.traits, {}, terms_of(B), {});
}
template void agree_on_product(Ranks&, const CallNames&, const Shape&, const MatrixOperands&, const Operand&,
                               const Operand&, const std::function<bool()>&);
template void agree_on_product(Ranks&, const CallNames&, const Shape&, const WideOperands&, const Operand&,
                               const Operand&, const std::function<bool()>&);

void spread_refusal(Ranks& ranks, const CallNames& names, const std::function<void()>& refusal) {
  agree_on_matrix(ranks, names, refusal, 0, {}, {}, {});
}

MatrixOperands with_local_pin(MatrixOperands matrix, Index first_row, Index rows) {
  matrix.pin.row -= first_row;
  if (matrix.pin.row < 0 || matrix.pin.row >= rows) matrix.traits &= ~Trait::Pinned;
  return matrix;
}

}  // namespace trispike::detail
