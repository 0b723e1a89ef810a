// The operations in which the algebra is written. A number is real or complex, and is one value
// or a pack of values from independent systems; so choices are masks and selects, not branches.
#pragma once

#include <trispike/detail/core/real_operations.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace trispike::detail {

template <class V>
concept ComplexNumber = requires(const V& z) {
  z.imag();
};

template <class V>
concept RealNumber = !ComplexNumber<V>;

template <class V>
struct NumberTraits {
  using Real = V;          ///< The type of the real and imaginary parts
  using Precision = V;     ///< float or double
  using Mask = bool;       ///< What a comparison gives
  using Flags = unsigned;  ///< A set of Flag bits
  using Count = int;       ///< A number of rows
};

template <ComplexNumber V>
struct NumberTraits<V> : NumberTraits<typename V::value_type> {};

template <class V>
using RealOf = typename NumberTraits<V>::Real;
template <class V>
using MaskOf = typename NumberTraits<V>::Mask;
template <class V>
using FlagsOf = typename NumberTraits<V>::Flags;
template <class V>
using CountOf = typename NumberTraits<V>::Count;

/// How many objects of type Part fill a Whole, which may be the same type.
template <class Whole, class Part>
inline constexpr int size_ratio = sizeof(Whole) / sizeof(Part);  // NOLINT(bugprone-sizeof-expression)

template <class V>
struct Limits {
  using Precision = typename NumberTraits<V>::Precision;
  static constexpr Precision eps = std::numeric_limits<Precision>::epsilon();
  static constexpr Precision min = std::numeric_limits<Precision>::min();
  static constexpr Precision max = std::numeric_limits<Precision>::max();
  static constexpr Precision infinity = std::numeric_limits<Precision>::infinity();
  static constexpr Precision not_a_number = std::numeric_limits<Precision>::quiet_NaN();
  /// Far below rounding beside a scaled row, yet its square is a normal number.
  static constexpr Precision negligible = sizeof(Precision) == 8 ? Precision(0x1p-500) : Precision(0x1p-60);
};

/// The bound on (|a| + |c|) / |b| within which cyclic reduction is trusted. Dominant rows stay dominant;
/// the slack is for rounding, and for magnitude() of complex numbers.
template <class V>
inline constexpr auto dominance_limit = typename Limits<V>::Precision(ComplexNumber<V> ? 1.5 : 1.125);

TRISPIKE_INLINE bool any(bool mask) { return mask; }
TRISPIKE_INLINE bool all(bool mask) { return mask; }

/// one && other, with both evaluated. nvcc keeps a chain of these in one predicate register, whereas it
/// stores the results of && as bytes.
template <class Mask>
TRISPIKE_INLINE Mask both(const Mask& one, const Mask& other) {
  return one && other;
}
TRISPIKE_INLINE bool both(bool one, bool other) {
  return (static_cast<int>(one) & static_cast<int>(other)) != 0;
}

template <class T>
requires std::is_arithmetic_v<T> TRISPIKE_INLINE T select(bool mask, T yes, T no) { return mask ? yes : no; }

template <std::floating_point R>
TRISPIKE_INLINE R magnitude(R x) {
  return Kokkos::abs(x);
}

template <std::floating_point R>
TRISPIKE_INLINE R with_sign_of(R size, R sign) {
  return Kokkos::copysign(size, sign);
}

/// The word of a floating-point number that holds its sign and exponent.
template <std::floating_point R>
TRISPIKE_INLINE std::uint32_t high_word(R x) {
  if constexpr (sizeof(R) == 8) {
    return static_cast<std::uint32_t>(Kokkos::bit_cast<std::uint64_t>(x) >> 32);
  } else {
    return Kokkos::bit_cast<std::uint32_t>(x);
  }
}

template <std::floating_point R>
TRISPIKE_INLINE R from_high_word(std::uint32_t word) {
  if constexpr (sizeof(R) == 8) {
    return Kokkos::bit_cast<R>(std::uint64_t{word} << 32);
  } else {
    return Kokkos::bit_cast<R>(word);
  }
}

template <class R>
inline constexpr std::uint32_t exponent_mask = sizeof(R) == 8 ? 0x7ff00000U : 0x7f800000U;

/// The high word with all but the exponent cleared.
template <std::floating_point R>
TRISPIKE_INLINE std::uint32_t exponent_bits(R x) {
  return high_word(x) & exponent_mask<R>;
}

TRISPIKE_INLINE std::uint32_t larger(std::uint32_t a, std::uint32_t b) { return a < b ? b : a; }
template <std::floating_point R>
TRISPIKE_INLINE R larger(R a, R b) {
  return a > b ? a : b;
}
template <class T>
requires std::is_arithmetic_v<T> TRISPIKE_INLINE T smaller(T a, T b) { return a < b ? a : b; }

template <class Count>
TRISPIKE_INLINE auto equals(const Count& count, int value) {
  return Count(value) <= count && count <= Count(value);
}

/// The power of two that brings a number with these exponent bits into [2, 4). It is infinite for
/// zero and subnormal numbers, and zero for infinities and NaN.
template <std::floating_point R>
TRISPIKE_INLINE R scale_for(std::uint32_t exponent, R /*type*/) {
  return from_high_word<R>(exponent_mask<R> - exponent);
}

/// A running minimum that starts at 1. Once it has seen a negative number it is negative, but need not be the
/// least. It may ignore NaN.
template <class R>
class Least {
 public:
  TRISPIKE_INLINE void see(const R& x) { least_ = smaller(x, least_); }
  TRISPIKE_INLINE R value() const { return least_; }

 private:
  R least_{1};
};

/// A GPU takes the minimum of integers in one instruction, so only the high words are compared.
template <std::floating_point R>
class Least<R> {
 public:
  TRISPIKE_INLINE void see(R x) { least_ = smaller(static_cast<std::int32_t>(high_word(x)), least_); }
  TRISPIKE_INLINE R value() const { return from_high_word<R>(static_cast<std::uint32_t>(least_)); }

 private:
  std::int32_t least_ = static_cast<std::int32_t>(high_word(R(1)));
};

template <RealNumber R>
TRISPIKE_INLINE R times(const R& a, const R& b) {
  return a * b;
}
template <RealNumber R>
TRISPIKE_INLINE R conjugate(const R& x) {
  return x;
}
template <RealNumber R>
TRISPIKE_INLINE R real_part(const R& x) {
  return x;
}
/// |x|^2 + sum
template <RealNumber R>
TRISPIKE_INLINE R add_square(const R& x, const R& sum) {
  return mul_add(x, x, sum);
}
template <RealNumber R>
TRISPIKE_INLINE R square(const R& x) {
  return x * x;
}
/// Returns x moved away from zero by a negligible amount.
template <RealNumber R>
TRISPIKE_INLINE R nonzero(const R& x) {
  return x + with_sign_of(R(Limits<R>::negligible), x);
}
/// Leaves the sum as it is if x is finite, and makes it NaN otherwise.
template <RealNumber R>
TRISPIKE_INLINE R check_finite(const R& x, const R& sum) {
  return mul_add(x, R(0), sum);
}
/// sum + |x| weight
template <RealNumber R>
TRISPIKE_INLINE R add_magnitude(const R& x, const R& weight, const R& sum) {
  return mul_add(magnitude(x), weight, sum);
}

template <ComplexNumber Z>
TRISPIKE_INLINE Z select(const MaskOf<Z>& mask, const Z& yes, const Z& no) {
  return {select(mask, yes.real(), no.real()), select(mask, yes.imag(), no.imag())};
}
/// |re z| + |im z|. It is within a factor of sqrt 2 of |z|, which is enough to choose pivots and
/// to bound growth.
template <ComplexNumber Z>
TRISPIKE_INLINE RealOf<Z> magnitude(const Z& z) {
  return magnitude(z.real()) + magnitude(z.imag());
}
template <ComplexNumber Z>
TRISPIKE_INLINE auto exponent_bits(const Z& z) {
  return larger(exponent_bits(z.real()), exponent_bits(z.imag()));
}
template <ComplexNumber Z>
TRISPIKE_INLINE Z times(const RealOf<Z>& a, const Z& b) {
  return {a * b.real(), a * b.imag()};
}
template <ComplexNumber Z>
TRISPIKE_INLINE Z times(const Z& a, const Z& b) {
  return {mul_add(-a.imag(), b.imag(), a.real() * b.real()),
          mul_add(a.imag(), b.real(), a.real() * b.imag())};
}
template <ComplexNumber Z>
TRISPIKE_INLINE Z mul_add(const RealOf<Z>& a, const Z& b, const Z& c) {
  return {mul_add(a, b.real(), c.real()), mul_add(a, b.imag(), c.imag())};
}
template <ComplexNumber Z>
TRISPIKE_INLINE Z mul_add(const Z& a, const Z& b, const Z& c) {
  return {mul_add(-a.imag(), b.imag(), mul_add(a.real(), b.real(), c.real())),
          mul_add(a.imag(), b.real(), mul_add(a.real(), b.imag(), c.imag()))};
}
template <ComplexNumber Z>
TRISPIKE_INLINE Z conjugate(const Z& z) {
  return {z.real(), -z.imag()};
}
template <ComplexNumber Z>
TRISPIKE_INLINE RealOf<Z> real_part(const Z& z) {
  return z.real();
}
template <ComplexNumber Z>
TRISPIKE_INLINE RealOf<Z> add_square(const Z& z, const RealOf<Z>& sum) {
  return add_square(z.imag(), add_square(z.real(), sum));
}
template <ComplexNumber Z>
TRISPIKE_INLINE RealOf<Z> square(const Z& z) {
  return add_square(z.imag(), square(z.real()));
}
/// Pivots of scaled rows are moderate, so the square needs no scaling of its own.
template <ComplexNumber Z>
TRISPIKE_INLINE Z reciprocal(const Z& z) {
  return times(reciprocal(square(z)), conjugate(z));
}
template <ComplexNumber Z>
TRISPIKE_INLINE Z nonzero(const Z& z) {
  return {nonzero(z.real()), z.imag()};
}
template <ComplexNumber Z>
TRISPIKE_INLINE RealOf<Z> check_finite(const Z& z, const RealOf<Z>& sum) {
  return check_finite(z.imag(), check_finite(z.real(), sum));
}
template <ComplexNumber Z>
TRISPIKE_INLINE RealOf<Z> add_magnitude(const Z& z, const RealOf<Z>& weight, const RealOf<Z>& sum) {
  return add_magnitude(z.imag(), weight, add_magnitude(z.real(), weight, sum));
}

/// Whether check_finite() has met an infinity or a NaN, given a sum that began as zero.
template <RealNumber R>
TRISPIKE_INLINE MaskOf<R> saw_nonfinite(const R& sum) {
  return !(sum <= R(0));
}

/// A real constant as a V, in every lane.
template <class V>
TRISPIKE_INLINE V constant(typename Limits<V>::Precision value) {
  if constexpr (ComplexNumber<V>) {
    return {RealOf<V>(value), RealOf<V>(0)};
  } else {
    return V(value);
  }
}

template <class V>
TRISPIKE_INLINE V from_real(const RealOf<V>& value) {
  if constexpr (ComplexNumber<V>) {
    return {value, RealOf<V>(0)};
  } else {
    return value;
  }
}

template <class V>
TRISPIKE_INLINE void exchange_if(const MaskOf<V>& mask, V& a, V& b) {
  const V first = select(mask, b, a);
  b = select(mask, a, b);
  a = first;
}

}  // namespace trispike::detail
