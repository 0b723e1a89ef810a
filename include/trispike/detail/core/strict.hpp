// Numbers whose every operation rounds alike on every CPU and GPU, whatever the compiler's flags for fused
// multiply-add are. A reproducible solve runs the usual algebra on them. They are laid out as the plain
// numbers are, so they are read from the user's arrays in place.
#pragma once

#include <trispike/detail/core/arithmetic.hpp>

namespace trispike::detail {

/// a b, rounded before any sum sees it.
template <std::floating_point R>
TRISPIKE_INLINE R unfused_product(R a, R b) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(R) == 8) {
    return __dmul_rn(a, b);
  } else {
    return __fmul_rn(a, b);
  }
#elif defined(__SYCL_DEVICE_ONLY__)
#pragma clang fp contract(off)
  return a * b;
#else
  R product = a * b;
#if defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(product));
#elif defined(__x86_64__)
  asm("" : "+x"(product));
#else
  asm("" : "+g"(product));
#endif
  return product;
#endif
}

template <std::floating_point R>
struct Strict {
  R value;

  Strict() = default;
  template <class T>
  requires std::is_arithmetic_v<T> TRISPIKE_INLINE constexpr Strict(T number)
      : value(static_cast<R>(number)) {}

  TRISPIKE_INLINE friend Strict operator+(Strict a, Strict b) { return a.value + b.value; }
  TRISPIKE_INLINE friend Strict operator-(Strict a, Strict b) { return a.value - b.value; }
  TRISPIKE_INLINE friend Strict operator*(Strict a, Strict b) { return unfused_product(a.value, b.value); }
  TRISPIKE_INLINE friend Strict operator/(Strict a, Strict b) { return a.value / b.value; }
  TRISPIKE_INLINE friend Strict operator-(Strict a) { return -a.value; }
  TRISPIKE_INLINE friend bool operator<(Strict a, Strict b) { return a.value < b.value; }
  TRISPIKE_INLINE friend bool operator<=(Strict a, Strict b) { return a.value <= b.value; }
  TRISPIKE_INLINE friend bool operator>(Strict a, Strict b) { return a.value > b.value; }
  TRISPIKE_INLINE friend bool operator>=(Strict a, Strict b) { return a.value >= b.value; }

  TRISPIKE_INLINE friend Strict mul_add(Strict a, Strict b, Strict c) {
    return Kokkos::fma(a.value, b.value, c.value);
  }
  TRISPIKE_INLINE friend Strict reciprocal(Strict x) { return R(1) / x.value; }
  TRISPIKE_INLINE friend Strict square_root(Strict x) { return Kokkos::sqrt(x.value); }
  /// Halving the exponent gives a guess within 4%; two Newton steps square the error twice.
  TRISPIKE_INLINE friend Strict rough_rsqrt(Strict x) {
    Strict root = from_high_word<R>((sizeof(R) == 8 ? 0x5fe6eb50U : 0x5f375a86U) - (high_word(x.value) >> 1));
    const Strict half = x * Strict(-0.5);
    for (int step = 0; step < 2; ++step) root = root * mul_add(half * root, root, Strict(1.5));
    return root;
  }

  TRISPIKE_INLINE friend Strict select(bool mask, Strict yes, Strict no) { return mask ? yes : no; }
  TRISPIKE_INLINE friend Strict larger(Strict a, Strict b) { return a > b ? a : b; }
  TRISPIKE_INLINE friend Strict smaller(Strict a, Strict b) { return a < b ? a : b; }
  TRISPIKE_INLINE friend Strict magnitude(Strict x) { return Kokkos::abs(x.value); }
  TRISPIKE_INLINE friend Strict with_sign_of(Strict size, Strict sign) {
    return Kokkos::copysign(size.value, sign.value);
  }
  TRISPIKE_INLINE friend std::uint32_t exponent_bits(Strict x) {
    return high_word(x.value) & exponent_mask<R>;
  }
  TRISPIKE_INLINE friend Strict scale_for(std::uint32_t exponent, Strict /*type*/) {
    return from_high_word<R>(exponent_mask<R> - exponent);
  }
};

template <class R>
struct NumberTraits<Strict<R>> : NumberTraits<R> {
  using Real = Strict<R>;
};

template <class R>
class alignas(Kokkos::complex<R>) StrictComplex {
 public:
  using value_type = Strict<R>;

  StrictComplex() = default;
  TRISPIKE_INLINE constexpr StrictComplex(Strict<R> re, Strict<R> im = 0) : re_(re), im_(im) {}
  template <class T>
  requires std::is_arithmetic_v<T> TRISPIKE_INLINE constexpr StrictComplex(T re) : re_(re), im_(0) {}
  template <class T>
  TRISPIKE_INLINE explicit StrictComplex(const Kokkos::complex<T>& z) : re_(z.real()), im_(z.imag()) {}

  TRISPIKE_INLINE Strict<R> real() const { return re_; }
  TRISPIKE_INLINE Strict<R> imag() const { return im_; }

  TRISPIKE_INLINE friend StrictComplex operator+(const StrictComplex& a, const StrictComplex& b) {
    return {a.re_ + b.re_, a.im_ + b.im_};
  }
  TRISPIKE_INLINE friend StrictComplex operator-(const StrictComplex& a) { return {-a.re_, -a.im_}; }

 private:
  Strict<R> re_, im_;
};

/// The strict and the plain number that correspond to a number of either kind.
template <class V>
using StrictOf = std::conditional_t<ComplexNumber<V>, StrictComplex<typename Limits<V>::Precision>,
                                    Strict<typename Limits<V>::Precision>>;
template <class V>
using PlainOf = std::conditional_t<ComplexNumber<V>, Kokkos::complex<typename Limits<V>::Precision>,
                                   typename Limits<V>::Precision>;

template <class V>
inline constexpr bool is_strict = std::is_same_v<V, StrictOf<V>>;

/// The reciprocal of the plain number, which on a GPU has no branch. It is not for reproducible solves.
template <class V>
TRISPIKE_INLINE V fast_reciprocal(const V& value) {
  return Kokkos::bit_cast<V>(reciprocal(Kokkos::bit_cast<PlainOf<V>>(value)));
}

/// The number that a solve of this scalar computes with.
template <class Scalar, bool Reproducible>
using NumberFor = std::conditional_t<Reproducible, StrictOf<Scalar>, Scalar>;

}  // namespace trispike::detail
