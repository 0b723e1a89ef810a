// The arithmetic in which the iteration for Pi and cel runs. In working precision its roundings add up
// to more than 5 eps as k -> 1; with 11 or more spare bits only the last one shows.
#pragma once

#include <trispike/detail/elliptic/double_word.hpp>

#include <limits>
#include <type_traits>

TRISPIKE_PRECISE_BEGIN
namespace trispike::detail::elliptic {

/// The 80-bit type of x86 is twice as fast as DoubleWord there, where a portable build calls a library
/// for each fma. Any other long double is either no wider than double or emulated.
using HostWide = std::conditional_t<std::numeric_limits<long double>::digits == 64, long double, DoubleWord>;

/// function(one), converted to Result, where `one` is 1 in a type wider than Real.
template <class Real, class Result = Real, class Function>
KOKKOS_FORCEINLINE_FUNCTION Result in_wide_arithmetic(Function function) {
  if constexpr (std::is_same_v<Real, float>) {
    return static_cast<Result>(function(1.0));
  } else {
    KOKKOS_IF_ON_HOST((return static_cast<Result>(function(HostWide(1)));))
    KOKKOS_IF_ON_DEVICE((return static_cast<Result>(function(DoubleWord(1)));))
  }
}

template <class Wide>
KOKKOS_FORCEINLINE_FUNCTION Wide twice(Wide x) {
  return x + x;
}

}  // namespace trispike::detail::elliptic
TRISPIKE_PRECISE_END
