// The checks on the arguments of a call over ranks.
#pragma once

#include <trispike/detail/arguments/wide_checks.hpp>
#include <trispike/detail/reduction/ranks.hpp>

namespace trispike::detail {

// Each checks this rank's arguments and compares them with the others', and throws on all ranks or none.
Shape agreed_shape(Ranks& ranks, const CallNames& names, const MatrixOperands& matrix, const Operand& x,
                   bool complex, const Options& options);
void agree_on_solve(Ranks& ranks, const CallNames& names, const Shape& shape, const MatrixOperands& matrix,
                    const Operand& f, const Operand& x, const Subset& subset);

// The same for bands and blocks.
Shape agreed_shape(Ranks& ranks, const CallNames& names, const WideOperands& matrix, const Operand& x,
                   bool complex, const Options& options);
void agree_on_solve(Ranks& ranks, const CallNames& names, const Shape& shape, const WideOperands& matrix,
                    const Operand& f, const Operand& x, const Subset& subset);

/// The checks on a product B u, which come before agree_on_solve(). `is_stencil` is called only once B has
/// passed the other checks.
template <class Operands>
void agree_on_product(Ranks& ranks, const CallNames& names, const Shape& shape, const Operands& B,
                      const Operand& u, const Operand& x, const std::function<bool()>& is_stencil);

/// Takes the place of agree_on_solve() on a rank whose arguments are refused before they become operands.
/// `refusal` throws the reason, which all ranks then throw.
void spread_refusal(Ranks& ranks, const CallNames& names, const std::function<void()>& refusal);

/// Returns the matrix with its pinned row counted from this rank's first row, or unpinned if another rank
/// holds that row.
MatrixOperands with_local_pin(MatrixOperands matrix, Index first_row, Index rows);

}  // namespace trispike::detail
