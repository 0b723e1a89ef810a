// The eliminations that the kernels offer, and which one a user's method and matrix get.
#pragma once

#include <trispike/detail/core/compiler.hpp>
#include <trispike/options.hpp>

namespace trispike::detail {

enum class Elimination {
  // These have a guard. All but the last fall back on rotations.
  diagonal_pivoting,
  cyclic_reduction,
  monotone,
  // These need none.
  givens,
  diffusion
};

TRISPIKE_INLINE constexpr Elimination elimination_for(Method method, bool is_diffusion_form) {
  return is_diffusion_form            ? Elimination::diffusion
         : method == Method::Givens   ? Elimination::givens
         : method == Method::SpikeCR  ? Elimination::cyclic_reduction
         : method == Method::Monotone ? Elimination::monotone
                                      : Elimination::diagonal_pivoting;
}

TRISPIKE_INLINE constexpr bool has_guard(Elimination elimination) {
  return elimination < Elimination::givens;
}

/// Whether rotations take the rows that fail the guard.
TRISPIKE_INLINE constexpr bool has_fallback(Elimination elimination) {
  return elimination < Elimination::monotone;
}

/// Which eliminations a kernel is compiled with. nvcc does not inline a general form's kernel that has them
/// all, and then every thread copies its arguments to local memory.
enum class EliminationSet { all, pivoting, diffusion };

}  // namespace trispike::detail
