// Keeps the accuracy of the elliptic module from depending on the flags of the file that includes it.
// Fast math that a macro reveals is refused. Clang's and icpx's other modes are switched off by a pragma,
// and elementary.hpp avoids the operations that nvcc's --use_fast_math replaces.
#pragma once

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#define TRISPIKE_ELLIPTIC_REFUSED 1
#else
#define TRISPIKE_ELLIPTIC_REFUSED 0
#endif

// Under fast math the functions with the suffix f become templates, so that a call is refused and an
// #include is not.
#if TRISPIKE_ELLIPTIC_REFUSED
#define TRISPIKE_FLOAT_FUNCTION  \
  template <class Float = float> \
  KOKKOS_INLINE_FUNCTION float
#define TRISPIKE_FLOAT_ARGUMENT Float
#else
#define TRISPIKE_FLOAT_FUNCTION KOKKOS_INLINE_FUNCTION float
#define TRISPIKE_FLOAT_ARGUMENT float
#endif

// Arithmetic between BEGIN and END is evaluated as written. Clang ignores that pragma for some targets,
// such as GPUs, so a function that reassociation would ruin also starts with TRISPIKE_KEEP_ORDER.
#if defined(__clang__) && !defined(__NVCC__)
// clang-format off
#define TRISPIKE_PRECISE_BEGIN                                                                   \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wignored-pragmas\"") \
  _Pragma("float_control(precise, on, push)")
#define TRISPIKE_PRECISE_END _Pragma("float_control(pop)") _Pragma("clang diagnostic pop")
// clang-format on
#define TRISPIKE_KEEP_ORDER _Pragma("clang fp reassociate(off)")
#else
#define TRISPIKE_PRECISE_BEGIN
#define TRISPIKE_PRECISE_END
#define TRISPIKE_KEEP_ORDER
#endif

namespace trispike::detail::elliptic {

/// Every call instantiates this with the same argument, so a file gets one message, and none for an #include.
template <bool Called>
struct FastMathCheck {
  static_assert(
      !(Called && TRISPIKE_ELLIPTIC_REFUSED),
      "trispike: the elliptic integrals and coil fields cannot be compiled with -ffast-math, "
      "-fassociative-math, -freciprocal-math or -ffinite-math-only; add -fno-fast-math for this file");
};

}  // namespace trispike::detail::elliptic
