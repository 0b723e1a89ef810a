// The floating-point type in which a call is evaluated, and that type's special values.
#pragma once

#include <trispike/detail/elliptic/fast_math.hpp>

#include <Kokkos_Core.hpp>

#include <limits>
#include <numbers>
#include <type_traits>

namespace trispike::detail::elliptic {

template <class T>
inline constexpr bool is_real = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class T>
inline constexpr bool is_number = is_real<T> || std::is_integral_v<T>;

template <class... Numbers>
struct Promotion : FastMathCheck<sizeof...(Numbers) != 0> {
  static_assert((is_number<Numbers> && ...),
                "trispike: the elliptic integrals and coil fields take float, double or integers");
  using type = std::conditional_t<(std::is_same_v<Numbers, float> && ...), float, double>;
};

/// The rule of <cmath>: float if every argument is float, otherwise double.
template <class... Numbers>
using Promoted = typename Promotion<Numbers...>::type;

// Variables, because device code may not call the functions of std::numeric_limits.
template <class Real>
inline constexpr Real infinity = std::numeric_limits<Real>::infinity();
template <class Real>
inline constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();
template <class Real>
inline constexpr Real smallest_normal = std::numeric_limits<Real>::min();
template <class Real>
inline constexpr Real half_pi = std::numbers::pi_v<Real> / 2;

}  // namespace trispike::detail::elliptic
