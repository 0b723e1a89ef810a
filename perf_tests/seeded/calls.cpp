// Turns a case's scalar type, form and change into the type of a matrix.
#include <trispike/detail/core/config.hpp>

#include "cxx_calls.hpp"

namespace perf::seeded {
namespace {

template <Form form, class Scalar, class Matrix>
Call changed_call(const Workload& work, const Matrix& A) {
  const Change change = work.drawn().change;
  const Index systems = work.drawn().systems();
  if (change == Change::periodic) return cxx_call_of<form, Scalar>(work, trispike::periodic(A));
  if constexpr (takes(form, Change::transposed)) {
    if (change == Change::transposed) return cxx_call_of<form, Scalar>(work, trispike::transposed(A));
  }
  if constexpr (takes(form, Change::shifted)) {
    if (change == Change::shifted) {
      const Kokkos::View<Scalar*> shifts(reinterpret_cast<Scalar*>(work.arrays().shifts.data), systems);
      return cxx_call_of<form, Scalar>(work, trispike::shifted(A, shifts));
    }
  }
  if constexpr (takes(form, Change::ragged)) {
    if (change == Change::ragged) {
      const Kokkos::View<std::int32_t*> lengths(work.arrays().lengths, systems);
      return cxx_call_of<form, Scalar>(work, trispike::ragged(A, lengths));
    }
  }
  return cxx_call_of<form, Scalar>(work, A);
}

template <class Scalar>
Call wide_call(const Workload& work) {
  const Case& drawn = work.drawn();
  const Array& matrix = work.arrays().matrix;
  const auto& stride = matrix.stride;
  if (drawn.form == Form::blocks) {
    const auto blocks = [&](int which) {
      return view_of<Scalar*****>(drawn, matrix, matrix.diagonal(which), drawn.shared, drawn.block,
                                  stride.component, drawn.block, stride.column);
    };
    return changed_call<Form::blocks, Scalar>(work,
                                              trispike::block_tridiagonal(blocks(0), blocks(1), blocks(2)));
  }
  const View<Scalar****> bands(
      reinterpret_cast<Scalar*>(matrix.data),
      Kokkos::LayoutStride(drawn.stored_diagonals(), stride.diagonal, drawn.shared ? 1 : drawn.outer,
                           stride.outer, drawn.rows, stride.row, drawn.shared ? 1 : drawn.inner,
                           stride.inner));
  if (drawn.form == Form::lapack_bands)
    return changed_call<Form::lapack_bands, Scalar>(work,
                                                    trispike::lapack_banded(bands, drawn.below, drawn.above));
  // The case's widths are those of the matrix that is solved.
  return changed_call<Form::bands, Scalar>(work, drawn.change == Change::transposed
                                                     ? trispike::banded(bands, drawn.above, drawn.below)
                                                     : trispike::banded(bands, drawn.below, drawn.above));
}

template <class Scalar, class Real>
Call tridiagonal_call(const Workload& work) {
  const Case& drawn = work.drawn();
  const Array& matrix = work.arrays().matrix;
  const auto stored = [&](int which) {
    return view_of<Scalar***>(drawn, matrix, matrix.diagonal(which), drawn.shared);
  };
  const auto real = [&](int which) {
    return view_of<Real***>(drawn, matrix, matrix.diagonal(which), drawn.shared);
  };
  switch (drawn.form) {
    case Form::symmetric:
      return changed_call<Form::symmetric, Scalar>(work, trispike::symmetric(stored(0), stored(1)));
    case Form::constant:
      return changed_call<Form::constant, Scalar>(work, trispike::tridiagonal(-1.0, Ramp(drawn).first, -1.0));
    case Form::diffusion:
      return changed_call<Form::diffusion, Scalar>(work, trispike::diffusion(real(1), real(0)));
    default:
      return changed_call<Form::plain, Scalar>(work, trispike::tridiagonal(stored(0), stored(1), stored(2)));
  }
}

template <bool built, class Scalar, class Real>
Call typed_call([[maybe_unused]] const Workload& work) {
  if constexpr (built && trispike::detail::has_wide) {
    return is_wide(work.drawn().form) ? wide_call<Scalar>(work) : tridiagonal_call<Scalar, Real>(work);
  } else if constexpr (built) {
    return tridiagonal_call<Scalar, Real>(work);
  } else {
    throw std::logic_error("the library was built without this scalar type");
  }
}

}  // namespace

bool is_built(const Case& drawn) {
  const std::array<bool, 4> scalars{TRISPIKE_HAS_DOUBLE, TRISPIKE_HAS_FLOAT, TRISPIKE_HAS_COMPLEX_DOUBLE,
                                    TRISPIKE_HAS_COMPLEX_FLOAT};
  if (!scalars.at(2 * drawn.scalar.complex + drawn.scalar.single)) return false;
  return trispike::detail::has_wide || !is_wide(drawn.form);
}

Call call_of(const Workload& work) {
  const Case& drawn = work.drawn();
  if (drawn.is_from_c()) return c_call_of(work);
  if (drawn.form == Form::functor) return functor_call_of(work);
  if (drawn.scalar.complex) {
    return drawn.scalar.single
               ? typed_call<TRISPIKE_HAS_COMPLEX_FLOAT, Kokkos::complex<float>, float>(work)
               : typed_call<TRISPIKE_HAS_COMPLEX_DOUBLE, Kokkos::complex<double>, double>(work);
  }
  return drawn.scalar.single ? typed_call<TRISPIKE_HAS_FLOAT, float, float>(work)
                             : typed_call<TRISPIKE_HAS_DOUBLE, double, double>(work);
}

}  // namespace perf::seeded
