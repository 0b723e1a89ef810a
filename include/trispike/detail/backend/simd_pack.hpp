// A number that is a SIMD vector: one value from each of several independent lines. It is the
// compiler's own vector type, so its width follows the build's flags and not Kokkos's architecture.
#pragma once

#include <trispike/detail/core/flags.hpp>

#include <bit>
#include <cstring>

#if defined(__SSE2__)
#include <immintrin.h>
#endif

// A user's file may be compiled for another width than the library, so the width is in the names
// of the types.
#if defined(__AVX512F__)
#define TRISPIKE_VECTOR_BYTES 64
#define TRISPIKE_BY_WIDTH [[gnu::abi_tag("simd64")]]
#elif defined(__AVX2__)
#define TRISPIKE_VECTOR_BYTES 32
#define TRISPIKE_BY_WIDTH [[gnu::abi_tag("simd32")]]
#else
#define TRISPIKE_VECTOR_BYTES 16
#define TRISPIKE_BY_WIDTH [[gnu::abi_tag("simd16")]]
#endif

namespace trispike::detail {

constexpr int vector_bytes = TRISPIKE_VECTOR_BYTES;
#if defined(__SSE2__) && !defined(__AVX512F__)
constexpr int vector_registers = 16;
#else
constexpr int vector_registers = 32;
#endif

#define TRISPIKE_HOST_INLINE [[gnu::always_inline]] inline

template <class T>
struct VectorOf {
  // GCC drops the attribute from an alias of a dependent type.
  typedef T Type __attribute__((vector_size(vector_bytes)));  // NOLINT(modernize-use-using)
  /// The vector at the alignment of one element. GCC would take a memcpy of a vector through the stack.
  typedef T InMemory  // NOLINT(modernize-use-using)
      __attribute__((vector_size(vector_bytes), aligned(alignof(T)), may_alias));
};

template <class R>
using BitsOf = std::conditional_t<sizeof(R) == 8, std::int64_t, std::int32_t>;

template <class R>
inline constexpr int pack_width = vector_bytes / sizeof(R);

// With trivial copies, GCC would copy a struct of packs by memcpy or in narrow pieces. That keeps it out of
// registers, and the next load of a whole vector waits for those stores.
// NOLINTBEGIN(bugprone-macro-parentheses,modernize-use-equals-default)
#define TRISPIKE_COPY_AS_VECTOR(Type)                                  \
  TRISPIKE_HOST_INLINE Type(const Type& other) : lanes(other.lanes) {} \
  TRISPIKE_HOST_INLINE Type& operator=(const Type& other) {            \
    lanes = other.lanes;                                               \
    return *this;                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses,modernize-use-equals-default)

/// Every bit of a lane is set where the condition holds.
template <class R>
struct TRISPIKE_BY_WIDTH PackMask {
  using Vector = typename VectorOf<BitsOf<R>>::Type;
  Vector lanes;

  PackMask() = default;
  TRISPIKE_COPY_AS_VECTOR(PackMask)
  TRISPIKE_HOST_INLINE PackMask(Vector vector) : lanes(vector) {
#if defined(__SSE2__) && !defined(__SSE4_2__) && !defined(__clang__)
    // GCC 12 crashes when it selects on a 64-bit comparison from before a branch, unless the CPU can compare
    // 64-bit integers. This hides where the mask came from.
    if constexpr (sizeof(R) == 8) asm("" : "+x"(lanes));
#endif
  }
  TRISPIKE_HOST_INLINE explicit PackMask(bool value) : lanes(Vector{} - (value ? 1 : 0)) {}
  TRISPIKE_HOST_INLINE bool operator[](int lane) const { return lanes[lane] != 0; }

  TRISPIKE_HOST_INLINE friend PackMask operator&&(PackMask a, PackMask b) { return a.lanes & b.lanes; }
  TRISPIKE_HOST_INLINE friend PackMask operator||(PackMask a, PackMask b) { return a.lanes | b.lanes; }
  TRISPIKE_HOST_INLINE friend PackMask operator!(PackMask a) { return ~a.lanes; }
};

template <class R>
TRISPIKE_HOST_INLINE bool any(PackMask<R> mask) {
#if defined(__AVX512F__)
  return _mm512_test_epi32_mask((__m512i)mask.lanes, (__m512i)mask.lanes) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_epi8((__m256i)mask.lanes) != 0;
#elif defined(__SSE2__)
  return _mm_movemask_epi8((__m128i)mask.lanes) != 0;
#else
  BitsOf<R> bits = 0;
  for (int lane = 0; lane < pack_width<R>; ++lane) bits |= mask.lanes[lane];
  return bits != 0;
#endif
}

template <class R>
TRISPIKE_HOST_INLINE bool all(PackMask<R> mask) {
  return !any(!mask);
}

template <class R>
struct TRISPIKE_BY_WIDTH PackFlags {
  using Vector = typename VectorOf<BitsOf<R>>::Type;
  Vector lanes;

  PackFlags() = default;
  TRISPIKE_COPY_AS_VECTOR(PackFlags)
  TRISPIKE_HOST_INLINE PackFlags(Vector vector) : lanes(vector) {}
  TRISPIKE_HOST_INLINE explicit PackFlags(unsigned flags) : lanes(Vector{} + static_cast<BitsOf<R>>(flags)) {}
  TRISPIKE_HOST_INLINE unsigned operator[](int lane) const { return static_cast<unsigned>(lanes[lane]); }

  TRISPIKE_HOST_INLINE friend PackFlags operator|(PackFlags a, PackFlags b) { return a.lanes | b.lanes; }
  TRISPIKE_HOST_INLINE friend PackFlags operator&(PackFlags a, PackFlags b) { return a.lanes & b.lanes; }
};

template <class R>
TRISPIKE_HOST_INLINE PackFlags<R> flag_if(PackMask<R> condition, unsigned flag) {
  return condition.lanes & PackFlags<R>(flag).lanes;
}
template <class R>
TRISPIKE_HOST_INLINE PackMask<R> has(PackFlags<R> flags, unsigned flag) {
  return (flags.lanes & PackFlags<R>(flag).lanes) != 0;
}
template <class R>
TRISPIKE_HOST_INLINE PackFlags<R> larger(PackFlags<R> a, PackFlags<R> b) {
  // Flags fill 31 bits of a lane, and more CPUs have a maximum of words than of double words.
  using Words = typename VectorOf<std::int32_t>::Type;
  const auto x = (Words)a.lanes, y = (Words)b.lanes;
  return (typename PackFlags<R>::Vector)(x > y ? x : y);
}

template <class R>
struct TRISPIKE_BY_WIDTH Pack {
  using Vector = typename VectorOf<R>::Type;
  using Bits = typename VectorOf<BitsOf<R>>::Type;
  Vector lanes;

  Pack() = default;
  TRISPIKE_COPY_AS_VECTOR(Pack)
  TRISPIKE_HOST_INLINE Pack(Vector vector) : lanes(vector) {}
  template <class T>
  requires std::is_arithmetic_v<T> TRISPIKE_HOST_INLINE explicit Pack(T value)
      : lanes(static_cast<R>(value) - Vector{}) {}

  TRISPIKE_HOST_INLINE friend Pack operator+(Pack a, Pack b) { return a.lanes + b.lanes; }
  TRISPIKE_HOST_INLINE friend Pack operator*(Pack a, Pack b) { return a.lanes * b.lanes; }
  TRISPIKE_HOST_INLINE friend Pack operator-(Pack a) { return -a.lanes; }
  TRISPIKE_HOST_INLINE friend PackMask<R> operator<(Pack a, Pack b) { return a.lanes < b.lanes; }
  TRISPIKE_HOST_INLINE friend PackMask<R> operator<=(Pack a, Pack b) { return a.lanes <= b.lanes; }
  TRISPIKE_HOST_INLINE friend PackMask<R> operator>(Pack a, Pack b) { return a.lanes > b.lanes; }
  TRISPIKE_HOST_INLINE friend PackMask<R> operator>=(Pack a, Pack b) { return a.lanes >= b.lanes; }

  TRISPIKE_HOST_INLINE Bits bits() const { return (Bits)lanes; }
  TRISPIKE_HOST_INLINE static Pack from_bits(Bits pattern) { return (Vector)pattern; }
};

template <class R>
struct NumberTraits<Pack<R>> {
  using Real = Pack<R>;
  using Precision = R;
  using Mask = PackMask<R>;
  using Flags = PackFlags<R>;
  using Count = Pack<R>;
};

template <class R>
struct TRISPIKE_BY_WIDTH ComplexPack {
  using value_type = Pack<R>;
  Pack<R> re, im;

  TRISPIKE_HOST_INLINE const Pack<R>& real() const { return re; }
  TRISPIKE_HOST_INLINE const Pack<R>& imag() const { return im; }
  TRISPIKE_HOST_INLINE friend ComplexPack operator+(const ComplexPack& a, const ComplexPack& b) {
    return {a.re + b.re, a.im + b.im};
  }
  TRISPIKE_HOST_INLINE friend ComplexPack operator-(const ComplexPack& a) { return {-a.re, -a.im}; }
};

template <class Scalar>
using PackOf = std::conditional_t<ComplexNumber<Scalar>, ComplexPack<RealOf<Scalar>>, Pack<RealOf<Scalar>>>;

template <class R>
TRISPIKE_HOST_INLINE Pack<R> select(PackMask<R> mask, Pack<R> yes, Pack<R> no) {
#if defined(__AVX2__)
  return mask.lanes < 0 ? yes.lanes : no.lanes;
#else
  return Pack<R>::from_bits((mask.lanes & yes.bits()) | (~mask.lanes & no.bits()));
#endif
}

/// Loads a number for several uses. GCC would otherwise load it again for each.
template <class R>
TRISPIKE_HOST_INLINE Pack<R> loaded_once(const Pack<R>& given) {
  typename Pack<R>::Vector lanes = given.lanes;
#if defined(__SSE2__)
  asm("" : "+v"(lanes));
#endif
  return lanes;
}
template <class R>
TRISPIKE_HOST_INLINE ComplexPack<R> loaded_once(const ComplexPack<R>& given) {
  return {loaded_once(given.re), loaded_once(given.im)};
}

template <class R>
TRISPIKE_HOST_INLINE Pack<R> magnitude(Pack<R> x) {
  return Pack<R>::from_bits(x.bits() & ~Pack<R>(-R(0)).bits());
}

template <class R>
TRISPIKE_HOST_INLINE Pack<R> with_sign_of(Pack<R> size, Pack<R> sign) {
  return Pack<R>::from_bits(size.bits() | (sign.bits() & Pack<R>(-R(0)).bits()));
}

/// With the other bits cleared, exponents are powers of two, zero or infinity, and compare as such.
template <class R>
TRISPIKE_HOST_INLINE Pack<R> exponent_bits(Pack<R> x) {
  return Pack<R>::from_bits(x.bits() & Pack<R>(Limits<R>::infinity).bits());
}

template <class R>
TRISPIKE_HOST_INLINE Pack<R> scale_for(Pack<R> exponent, Pack<R> /*type*/) {
  return Pack<R>::from_bits(Pack<R>(Limits<R>::infinity).bits() - exponent.bits());
}

template <class R>
TRISPIKE_HOST_INLINE PackFlags<R> rhs_size_flag(Pack<R> size) {
  using Unsigned = typename VectorOf<std::make_unsigned_t<BitsOf<R>>>::Type;
  return (typename PackFlags<R>::Vector)((Unsigned)exponent_bits(size).lanes >> (8 * sizeof(R) - 32));
}

template <class R>
TRISPIKE_HOST_INLINE Pack<R> rhs_size_of(PackFlags<R> flags, Pack<R> /*type*/) {
  return Pack<R>::from_bits((flags & PackFlags<R>(Flag::RhsSize)).lanes << (8 * sizeof(R) - 32));
}

// An intrinsic of x86, such as _mm256_max_pd, for this width and type.
#if defined(__AVX512F__)
#define TRISPIKE_X86(name, type) _mm512_##name##_##type
#elif defined(__AVX2__)
#define TRISPIKE_X86(name, type) _mm256_##name##_##type
#elif defined(__SSE2__)
#define TRISPIKE_X86(name, type) _mm_##name##_##type
#endif

template <class R>
TRISPIKE_HOST_INLINE Pack<R> larger(Pack<R> a, Pack<R> b) {
  return a.lanes > b.lanes ? a.lanes : b.lanes;
}
template <class R>
TRISPIKE_HOST_INLINE Pack<R> smaller(Pack<R> a, Pack<R> b) {
  return a.lanes < b.lanes ? a.lanes : b.lanes;
}

template <class R>
TRISPIKE_HOST_INLINE Pack<R> mul_add(Pack<R> a, Pack<R> b, Pack<R> c) {
#if defined(TRISPIKE_X86) && defined(__FMA__)
  using Vector = typename Pack<R>::Vector;
  if constexpr (sizeof(R) == 8) {
    return Vector(TRISPIKE_X86(fmadd, pd)(a.lanes, b.lanes, c.lanes));
  } else {
    return Vector(TRISPIKE_X86(fmadd, ps)(a.lanes, b.lanes, c.lanes));
  }
#else
  if constexpr (has_fused_multiply_add) {
    for (int lane = 0; lane < pack_width<R>; ++lane)
      c.lanes[lane] = mul_add(a.lanes[lane], b.lanes[lane], c.lanes[lane]);
    return c;
  } else {
    return a * b + c;
  }
#endif
}

/// a b + c with one rounding, even where the CPU has no fused multiply-add.
template <class R>
TRISPIKE_HOST_INLINE Pack<R> fused_mul_add(Pack<R> a, Pack<R> b, Pack<R> c) {
  if constexpr (has_fused_multiply_add) {
    return mul_add(a, b, c);
  } else {
    for (int lane = 0; lane < pack_width<R>; ++lane)
      c.lanes[lane] = Kokkos::fma(a.lanes[lane], b.lanes[lane], c.lanes[lane]);
    return c;
  }
}

template <class R>
TRISPIKE_HOST_INLINE Pack<R> reciprocal(Pack<R> x) {
  return R(1) / x.lanes;
}

/// Packs need this only to scale equations, so three digits will do.
template <class R>
TRISPIKE_HOST_INLINE Pack<R> rough_rsqrt(Pack<R> x) {
  using Vector = typename Pack<R>::Vector;
#if defined(__AVX512F__)
  if constexpr (sizeof(R) == 8) {
    return Vector(_mm512_maskz_rsqrt14_pd(0xff, x.lanes));
  } else {
    return Vector(_mm512_maskz_rsqrt14_ps(0xffff, x.lanes));
  }
#elif defined(__AVX2__)
  if constexpr (sizeof(R) == 8) {
    // The instruction takes floats. So x is split into an even power of two and a float in [1/2, 2).
    using Unsigned = typename VectorOf<std::uint64_t>::Type;
    const auto bits = (Unsigned)x.lanes;
    const auto root = (Unsigned)_mm256_rsqrt_ps((__m256)((bits >> 29 & 0xffffff) | 0x3f000000));
    return (Vector)((root << 29) + ((1407 - (bits >> 53)) << 52));
  } else {
    return Vector(_mm256_rsqrt_ps(x.lanes));
  }
#else
  // Halving the exponent gives a guess within 4%; two Newton steps square the error twice.
  constexpr auto offset = static_cast<BitsOf<R>>(sizeof(R) == 8 ? 0x5fe6eb50c7b537a9 : 0x5f375a86);
  using Unsigned = typename VectorOf<std::make_unsigned_t<BitsOf<R>>>::Type;
  Pack<R> root = (Vector)(offset - ((Unsigned)x.lanes >> 1));
  const Pack<R> half = x * Pack<R>(-0.5);
  for (int step = 0; step < 2; ++step) root = root * mul_add(half * root, root, Pack<R>(1.5));
  return root;
#endif
}

template <class R>
TRISPIKE_HOST_INLINE Pack<R> square_root(Pack<R> x) {
#if defined(__AVX512F__)
  // GCC 12 warns of an undefined operand in the plain intrinsic.
  if constexpr (sizeof(R) == 8) {
    return typename Pack<R>::Vector(_mm512_maskz_sqrt_pd(0xff, x.lanes));
  } else {
    return typename Pack<R>::Vector(_mm512_maskz_sqrt_ps(0xffff, x.lanes));
  }
#elif defined(TRISPIKE_X86)
  if constexpr (sizeof(R) == 8) {
    return typename Pack<R>::Vector(TRISPIKE_X86(sqrt, pd)(x.lanes));
  } else {
    return typename Pack<R>::Vector(TRISPIKE_X86(sqrt, ps)(x.lanes));
  }
#else
  for (int lane = 0; lane < pack_width<R>; ++lane) x.lanes[lane] = square_root(x.lanes[lane]);
  return x;
#endif
}

#undef TRISPIKE_X86

/// A scalar in every lane of a pack. If V is the scalar's own type, this is the scalar.
template <class V, class Scalar>
TRISPIKE_HOST_INLINE V broadcast(const Scalar& value) {
  if constexpr (std::is_same_v<V, Scalar>) {
    return value;
  } else if constexpr (ComplexNumber<V>) {
    return {RealOf<V>(value.real()), RealOf<V>(value.imag())};
  } else {
    return V(value);
  }
}

/// Lane `lane` of a struct of packs, as the same struct of scalars.
template <class Scalars, class R, class Packs>
TRISPIKE_HOST_INLINE Scalars get_lane(const Packs& packs, int lane) {
  R words[size_ratio<Scalars, R>];
  for (std::size_t i = 0; i < std::size(words); ++i) {
    std::memcpy(&words[i], reinterpret_cast<const char*>(&packs) + i * vector_bytes + lane * sizeof(R),
                sizeof(R));
  }
  return std::bit_cast<Scalars>(words);
}

template <class R, class Packs, class Scalars>
TRISPIKE_HOST_INLINE void set_lane(Packs& packs, int lane, const Scalars& scalars) {
  for (int i = 0; i < size_ratio<Scalars, R>; ++i) {
    std::memcpy(reinterpret_cast<char*>(&packs) + i * vector_bytes + lane * sizeof(R),
                reinterpret_cast<const char*>(&scalars) + i * sizeof(R), sizeof(R));
  }
}

}  // namespace trispike::detail
