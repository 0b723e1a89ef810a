// A solve in one call.
#pragma once

#include <trispike/plan.hpp>

namespace trispike {

/// Solves A x = f for every system, and waits for the result. To solve repeatedly, keep a Plan.
template <class ExecSpace, class Matrix, class F, class X>
requires(!std::is_same_v<X, Options>) [[nodiscard]] Report
    solve(const ExecSpace& exec, const Matrix& A, const F& f, const X& x, const Options& options = {}) {
  if constexpr (detail::solvable_on<ExecSpace, void, Matrix, F, X>()) {
    using Scalar = detail::ScalarOf<X>;
    constexpr detail::CallNames names{"trispike::solve"};
    const detail::PlanState<ExecSpace, Scalar> plan(
        exec, detail::checked_shape(names, detail::operands_of<Scalar>(A), detail::operand_of(x), options),
        detail::Statuses::kept_private);
    plan.solve(names, exec, A, detail::operand_of(f), detail::operand_of(x));
    return plan.report(exec);
  } else {
    return {};
  }
}

/// The same in place: x holds f.
template <class ExecSpace, class Matrix, class X>
[[nodiscard]] Report solve(const ExecSpace& exec, const Matrix& A, const X& x, const Options& options = {}) {
  return solve(exec, A, x, x, options);
}

}  // namespace trispike
