// The product of a matrix and a vector, for operands whose types have been checked.
#pragma once

#include <trispike/detail/plan/stencil_of.hpp>
#include <trispike/detail/rowwise/multiply.hpp>
#include <trispike/detail/views/type_checks.hpp>

namespace trispike::detail {

template <class Scalar, class Matrix>
class ProductCall {
 public:
  /// Checks the arguments of y = B u.
  ProductCall(const CallNames& names, const Matrix& B, const Operand& u, const Operand& y,
              const Options& options)
      : B_(B),
        matrix_(operands_of<Scalar>(B)),
        u_(u),
        y_(y),
        shape_(checked_shape(names, matrix_, y, options)) {
    check_solve(names, shape_, matrix_, u, y);
  }

  /// Checks a product that is the right-hand side of a solve with this shape and these bounds, which B
  /// then takes too.
  ProductCall(const CallNames& names, const Product<Matrix>& product, const Operand& x, const Shape& solved,
              const Bounds<Operand>& bounds)
      : ProductCall({names.function, "u", "x", is_diagonal(product.B)}, product.B, product.u, x,
                    solved.options) {
    check_product(names, solved, bounds, shape_, bounds_of(matrix_), is_diagonal(product.B));
    if constexpr (WideMatrix<Matrix>) {
      matrix_.bounds = {wide_array_of(bounds.begins), wide_array_of(bounds.ends)};
    } else {
      matrix_.bounds = bounds;
    }
  }

  const Operand& input() const { return u_; }

  /// B, if the one-matrix engine can apply it to the systems of `indexing` with factors of this type.
  std::optional<Stencil<Scalar>> fused_with(const Indexing& indexing, bool has_real_factors) const {
    const auto stencil = stencil_of<Scalar>(indexing, matrix_);
    if (!stencil || (has_real_factors && !stencil->has_real_entries())) return std::nullopt;
    if (shared_stencil_of<Scalar>(shape_, y_, matrix_)) return stencil;
    const auto& own = (*stencil)[0];
    const bool is_one_array =
        stencil->reach() == 0 && !stencil->is_shifted && stencil->pinned_row < 0 && !own.conjugated;
    return is_one_array && own.has_real_entries() == has_real_factors ? stencil : std::nullopt;
  }

  /// B, if FusedProduct can apply it to the systems of `indexing`.
  std::optional<Stencil<Scalar>> fused_in_tiles(const Indexing& indexing) const {
    auto every_row = matrix_;
    every_row.bounds = {};
    const auto stencil = stencil_of<Scalar>(indexing, every_row);
    if (!stencil || stencil->is_shifted || stencil->pinned_row >= 0) return std::nullopt;
    return stencil->reach() == 0 || (stencil->is_shared() && !matrix_.is_ragged()) ? stencil : std::nullopt;
  }

  template <class Exec>
  void enqueue(const Exec& exec, const Subset& subset = {.axis = 0}) const {
    if (shape_.empty()) return;
    const Operand lines = lines_of(shape_, y_);
    const Indexing indexing(shape_, lines, subset);
    if (const auto stencil = stencil_of<Scalar>(indexing, matrix_); stencil && stencil->pinned_row < 0) {
      CompiledProduct<Exec, Scalar>::enqueue(exec, indexing.systems({}, nullptr), indexing.rows_fastest(),
                                             *stencil, indexing.strided<const Scalar>(u_),
                                             indexing.strided<Scalar>(y_));
    } else if constexpr (WideMatrix<Matrix>) {
      ComputedDiagonals<Exec, Scalar> computed;
      WideOperands stored = computed.evaluate(exec, shape_, lines, B_);
      stored.bounds = matrix_.bounds;
      wide::Engine<Exec, Scalar>::multiply(exec, wide_problem<Scalar>(indexing, stored, u_, y_, nullptr),
                                           indexing.rows_fastest());
      if (computed.bytes() > 0) exec.fence("trispike::multiply");
    } else {
      multiply_by_rows(exec, indexing, functors_of(B_));
    }
  }

 private:
  static bool is_diagonal(const Matrix& B) { return (operands_of<Scalar>(B).traits & Trait::Diagonal) != 0; }

  template <class Exec, class AnyFunctors>
  void multiply_by_rows(const Exec& exec, const Indexing& indexing, const AnyFunctors& functors) const {
    const Systems systems = indexing.systems(matrix_.bounds, nullptr);
    const Sources<Scalar> sources = make_sources<Scalar>(indexing, matrix_);
    const auto input = indexing.strided<const Scalar>(u_);
    const auto output = indexing.strided<Scalar>(y_);
    if constexpr (needs_own_kernels<Exec, AnyFunctors>) {
      static_assert(!device_has_fast_math<AnyFunctors>, TRISPIKE_FAST_MATH_MESSAGE);
      multiply_rows(exec, systems, indexing.rows_fastest(), Form<Scalar, AnyFunctors>(sources, functors),
                    input, output);
    } else {
      CompiledProduct<Exec, Scalar>::enqueue(exec, systems, indexing.rows_fastest(),
                                             {sources, for_compiled_kernels<Exec, Scalar>(functors)}, input,
                                             output);
    }
  }

  const Matrix& B_;
  std::conditional_t<WideMatrix<Matrix>, WideOperands, MatrixOperands> matrix_;
  Operand u_, y_;
  Shape shape_;
};

// A solve's right-hand side is an Operand or a Product. The overloads below take either.
// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): the operands outlive the solve

/// The array to check beside x. A product checks its own.
inline const Operand& operand_or(const Operand& f, const Operand& /*x*/) { return f; }
template <class Matrix>
const Operand& operand_or(const Product<Matrix>& /*f*/, const Operand& x) {
  return x;
}

template <class Scalar>
const Operand& checked_rhs(const CallNames& /*names*/, const Operand& f, const auto&... /*of_solve*/) {
  return f;
}
template <class Scalar, class Matrix>
ProductCall<Scalar, Matrix> checked_rhs(const CallNames& names, const Product<Matrix>& f, const Operand& x,
                                        const Shape& shape, const Bounds<Operand>& bounds) {
  return {names, f, x, shape, bounds};
}

/// Returns the array that has the right-hand side. A product goes to x.
const Operand& stored_rhs(const auto& /*exec*/, const Operand& f, const Operand& /*x*/,
                          const Subset& /*subset*/) {
  return f;
}
template <class Scalar, class Matrix>
const Operand& stored_rhs(const auto& exec, const ProductCall<Scalar, Matrix>& f, const Operand& x,
                          const Subset& subset) {
  f.enqueue(exec, subset);
  return x;
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

}  // namespace trispike::detail
