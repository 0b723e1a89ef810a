// What every in-kernel call does around its solve: the checks on its types, and the floating-point modes.
#pragma once

#include <trispike/detail/backend/float_modes.hpp>
#include <trispike/detail/in_kernel/overwriting.hpp>
#include <trispike/detail/in_kernel/tile_call.hpp>
#include <trispike/detail/in_kernel/type_checks.hpp>
#include <trispike/detail/wide/in_kernel.hpp>

namespace trispike::detail {

template <class Matrix, class X>
KOKKOS_FUNCTION constexpr void check_wide_types_in_kernel() {
  static_assert(line_rank<Matrix, X>() <= 2,
                "trispike: in a kernel, x must have rank 1 or 2, or with blocks 2 or 3");
  static_assert(!has_bounds<Matrix>, "trispike: in a kernel, pass subviews of each system's own length");
  static_assert(
      !decltype(Matrix::parts)::has_functors && !UserPack<ScalarOf<X>> &&
          rank_of<decltype(Matrix::shift)>() == 1,
      "trispike: in a kernel, bands and blocks take no functors or packs, and only a shift of rank 1");
}

template <template <class> class Call, Method method, Bits bits, class Caller, class Matrix, class F, class X,
          class Scratch>
TRISPIKE_INLINE Status stable_call([[maybe_unused]] const Caller& caller, [[maybe_unused]] const Matrix& A,
                                   [[maybe_unused]] const F& f, [[maybe_unused]] const X& x,
                                   [[maybe_unused]] const Scratch& scratch,
                                   [[maybe_unused]] const Columns& columns) {
  if constexpr (!is_solvable_in_kernel<Matrix, F, X>) {
    return Status::InvalidArgument;
  } else if constexpr (WideMatrix<Matrix>) {
    check_wide_types_in_kernel<Matrix, X>();
    refuse_hidden_fast_math<ScalarOf<X>>();
    const DefaultFloatModes modes(A, f, x);
    separate_types<StrictOf<ScalarOf<X>>, X>();
    const Status status =
        wide::InKernelCall<ScalarOf<X>>::template solve<method>(caller, A, f, x, scratch, columns);
    separate_types<StrictOf<ScalarOf<X>>, X>();
    return modes.computed_here(status);
  } else {
    check_in_kernel_types<Matrix, F, X>();
    refuse_hidden_fast_math<LaneOf<X>>();
    using Number = NumberFor<LaneOf<X>, bits == Bits::Reproducible>;
    const DefaultFloatModes modes(A, f, x);
    separate_types<Number, X>();
    const Status status = Call<Number>::template solve<method>(caller, A, f, x, scratch, columns);
    separate_types<Number, X>();
    return modes.computed_here(status);
  }
}

template <Bits bits, class Caller, class Matrix, class X>
TRISPIKE_INLINE Status overwriting_call([[maybe_unused]] const Caller& caller,
                                        [[maybe_unused]] const Matrix& A, [[maybe_unused]] const X& x,
                                        [[maybe_unused]] const Columns& columns) {
  if constexpr (is_overwritable<Matrix, X>) {
    check_overwriting_types<Matrix, X>();
    refuse_hidden_fast_math<LaneOf<X>>();
    using Number = NumberFor<LaneOf<X>, bits == Bits::Reproducible>;
    const DefaultFloatModes modes(A, x);
    separate_types<Number, X>();
    const Status status = Overwriting<Number, lanes_of<X>>(A, x, columns).solve(caller);
    separate_types<Number, X>();
    return modes.computed_here(status);
  } else {
    return Status::InvalidArgument;
  }
}

}  // namespace trispike::detail
