// A GPU's solve of A x = B u in one pass, for a tridiagonal A that differs between systems, as the library
// has compiled it.
#pragma once

#include <trispike/detail/core/ledger.hpp>
#include <trispike/detail/core/stencil.hpp>
#include <trispike/detail/form/from_operands.hpp>
#include <trispike/detail/plan/real_parts.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
struct FusedProduct {
  /// The problem has u in place of f. B has no pin or shift, and is shared unless it is diagonal. Each system
  /// gets an outcome, and the bits that it would get from a stored B u; one that is refused gets B u in x.
  /// Returns false, and launches nothing, unless each system fits a tile and fusing is faster.
  static bool enqueue(const Exec& exec, const Problem<Scalar>& problem, const Sources<Scalar>& sources,
                      const Stencil<Scalar>& multiplier, const Leftovers& leftovers);
};

/// Returns whether it has enqueued a FusedProduct. `Rhs` is a ProductCall.
template <class Scalar, class Exec, class Rhs>
bool fuse_product(const Exec& exec, const Indexing& indexing, const MatrixOperands& matrix, const Rhs& rhs,
                  const Operand& x, Status* status, const Leftovers& leftovers) {
  for (const DiagonalOperand* part : {&matrix.dl, &matrix.d, &matrix.du}) {
    if (part->kind == SourceKind::computed) return false;
  }
  const auto multiplier = rhs.fused_in_tiles(indexing);
  if (!multiplier || (has_real_parts<Scalar> && has_real_modes(indexing.shape(), matrix))) return false;
  const Sources<Scalar> sources = make_sources<Scalar>(indexing, matrix);
  const Problem<Scalar> problem = make_problem(indexing, sources, matrix.bounds, rhs.input(), x, status);
  const DefaultFloatModes modes(problem);
  return FusedProduct<Exec, Scalar>::enqueue(exec, problem, sources, *multiplier, leftovers);
}

}  // namespace trispike::detail
