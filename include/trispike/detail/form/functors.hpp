// The diagonals that the user's functors compute. Each holder offers
//
//   fill(which, system, first, from, to, out),
//
// which sets out[k] to entry first + k of dl (0), d (1) or du (2), for k in [from, to).
#pragma once

#include <trispike/detail/core/fast_math.hpp>
#include <trispike/detail/core/problem.hpp>
#include <trispike/detail/core/strict.hpp>
#include <trispike/detail/views/matrix_traits.hpp>

namespace trispike::detail {

/// A diagonal that is not a functor is None here. Kernels that hold these are compiled in the user's file.
template <class DL, class D, class DU>
struct Functors {
  static constexpr bool any = Computed<DL> || Computed<D> || Computed<DU>;

  DL dl;
  D d;
  DU du;

  template <class Scalar, int M>
  TRISPIKE_INLINE void fill(int which, Index system, Index first, int from, int to, Scalar (&out)[M]) const {
    if constexpr (any) refuse_flushing_device<Scalar>();
    const auto call = [&]([[maybe_unused]] const auto& functor) {
      if constexpr (Computed<std::remove_cvref_t<decltype(functor)>>) {
        TRISPIKE_UNROLL
        for (int k = 0; k < M; ++k) {
          if (k >= from && k < to) out[k] = static_cast<Scalar>(functor(first + k, system));
        }
      }
    };
    if (which == 0) call(dl);
    if (which == 1) call(d);
    if (which == 2) call(du);
  }
};

using NoFunctors = Functors<None, None, None>;

template <class Given>
TRISPIKE_INLINE auto functor_or_none([[maybe_unused]] const Given& part) {
  if constexpr (Computed<Given>) {
    return part;
  } else {
    return None{};
  }
}

template <class Matrix>
TRISPIKE_INLINE auto functors_of(const Matrix& A) {
  return Functors<decltype(functor_or_none(A.dl)), decltype(functor_or_none(A.d)),
                  decltype(functor_or_none(A.du))>{functor_or_none(A.dl), functor_or_none(A.d),
                                                   functor_or_none(A.du)};
}

/// Functors behind a function pointer, for the library's own kernels. A CPU calls it once for each partition,
/// so the engine keeps the library's SIMD width whatever the user's flags are. On a GPU it does nothing.
template <class Scalar>
class FunctorPointer {
 public:
  FunctorPointer() = default;

  template <class AnyFunctors>
  explicit FunctorPointer(const AnyFunctors* held)
      : states_(held),
        fill_([](const void* self, int which, Index system, Index first, int count, Scalar* out) {
          for (int k = 0; k < count; ++k) {
            Scalar one[1] = {};
            static_cast<const AnyFunctors*>(self)->fill(which, system, first + k, 0, 1, one);
            out[k] = one[0];
          }
        }) {}

  template <class Number, int M>
  TRISPIKE_INLINE void fill([[maybe_unused]] int which, [[maybe_unused]] Index system,
                            [[maybe_unused]] Index first, [[maybe_unused]] int from, [[maybe_unused]] int to,
                            [[maybe_unused]] Number (&out)[M]) const {
    KOKKOS_IF_ON_HOST(
        (fill_(states_, which, system, first + from, to - from, reinterpret_cast<Scalar*>(out + from));))
  }

 private:
  const void* states_ = nullptr;
  void (*fill_)(const void*, int, Index, Index, int, Scalar*) = nullptr;
};

template <class Number>
using ErasedFunctors = FunctorPointer<PlainOf<Number>>;

}  // namespace trispike::detail
