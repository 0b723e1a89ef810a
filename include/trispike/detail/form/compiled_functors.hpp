// Where the kernels of a host call are compiled. All are in the library, out of reach of the flags of the
// user's file, except those that call the user's functors on a GPU.
#pragma once

#include <trispike/detail/backend/host_threads.hpp>
#include <trispike/detail/form/functors.hpp>

namespace trispike::detail {

/// The holder of functors that the library's own kernels are compiled for.
template <class Exec, class Scalar>
using CompiledFunctors = std::conditional_t<runs_on_host<Exec>, ErasedFunctors<Scalar>, NoFunctors>;

template <class Exec, class AnyFunctors>
inline constexpr bool needs_own_kernels = !runs_on_host<Exec> && !std::is_same_v<AnyFunctors, NoFunctors>;

/// The result may point to `functors`.
template <class Exec, class Scalar, class AnyFunctors>
CompiledFunctors<Exec, Scalar> for_compiled_kernels([[maybe_unused]] const AnyFunctors& functors) {
  if constexpr (std::is_same_v<AnyFunctors, NoFunctors>) {
    return {};
  } else if constexpr (std::is_same_v<AnyFunctors, ErasedFunctors<Scalar>>) {
    return functors;
  } else {
    return ErasedFunctors<Scalar>(&functors);
  }
}

}  // namespace trispike::detail
