// Where the kernels of a host call are compiled. All are in the library, out of reach of the flags of the
// user's file, except those that call the user's functors on a GPU.
#pragma once

#include <trispike/detail/form/functors.hpp>
#include <trispike/detail/host/threads.hpp>

namespace trispike::detail {

/// What the library's kernels hold.
template <class Exec, class Scalar>
using CompiledFunctors = std::conditional_t<runs_on_host<Exec>, ErasedFunctors<Scalar>, NoFunctors>;

template <class Exec, class Held>
inline constexpr bool needs_own_kernels = !runs_on_host<Exec> && !std::is_same_v<Held, NoFunctors>;

/// The result may point to `functors`.
template <class Exec, class Scalar, class Held>
CompiledFunctors<Exec, Scalar> for_compiled_kernels([[maybe_unused]] const Held& functors) {
  if constexpr (std::is_same_v<Held, NoFunctors>) {
    return {};
  } else if constexpr (std::is_same_v<Held, ErasedFunctors<Scalar>>) {
    return functors;
  } else {
    return ErasedFunctors<Scalar>(&functors);
  }
}

}  // namespace trispike::detail
