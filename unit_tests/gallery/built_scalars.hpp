// The scalar types of TriSpike_SCALARS, to which the tests and the benchmarks keep their host calls.
#pragma once

#include <trispike/detail/views/type_checks.hpp>

#include <tuple>

namespace gallery {

template <class Scalar>
using TupleIfBuilt = std::conditional_t<trispike::detail::is_built<Scalar>, std::tuple<Scalar>, std::tuple<>>;

template <template <class...> class List, class... Scalars>
List<Scalars...> list_of(const std::tuple<Scalars...>&);

/// A list of the built types, such as BuiltScalars<testing::Types>.
template <template <class...> class List>
using BuiltScalars = decltype(list_of<List>(std::tuple_cat(TupleIfBuilt<float>(), TupleIfBuilt<double>(),
                                                           TupleIfBuilt<Kokkos::complex<float>>(),
                                                           TupleIfBuilt<Kokkos::complex<double>>())));

/// For a test that holds for any type, and is strongest with a complex one.
using ComplexIfBuilt = std::conditional_t<TRISPIKE_HAS_COMPLEX_DOUBLE, Kokkos::complex<double>, double>;

/// Calls function<Scalar>() for each built type.
template <class Function>
void for_each_built_scalar(const Function& function) {
  [&]<class... Scalars>(const std::tuple<Scalars...>&) {
    (function.template operator()<Scalars>(), ...);
  }(BuiltScalars<std::tuple>());
}

}  // namespace gallery
