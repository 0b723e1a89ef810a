// Reads and writes the entries of a user's array.
#pragma once

#include <trispike/detail/core/arithmetic.hpp>
#include <trispike/detail/core/problem.hpp>

namespace trispike::detail {

/// An entry of a user's array. C and Fortran align a complex number only as its real part, but Kokkos aligns
/// it to its whole size; so a CPU loads and stores the two parts separately.
template <class Scalar>
TRISPIKE_INLINE Scalar load_entry(const Scalar* entry) {
  if constexpr (RealNumber<Scalar>) {
    return *entry;
  } else {
    KOKKOS_IF_ON_DEVICE((return *entry;))
    KOKKOS_IF_ON_HOST((const auto* parts = reinterpret_cast<const typename Scalar::value_type*>(entry);
                       return {parts[0], parts[1]};))
  }
}

template <class Scalar>
TRISPIKE_INLINE void store_entry(Scalar* entry, const Scalar& value) {
  if constexpr (RealNumber<Scalar>) {
    *entry = value;
  } else {
    KOKKOS_IF_ON_DEVICE((*entry = value;))
    KOKKOS_IF_ON_HOST((auto* parts = reinterpret_cast<typename Scalar::value_type*>(entry);
                       parts[0] = value.real(); parts[1] = value.imag();))
  }
}

/// Consecutive rows of one system.
template <class T>
struct StridedRows {
  T* first;
  Index stride;

  TRISPIKE_INLINE T operator[](int k) const { return load_entry(first + k * stride); }
  TRISPIKE_INLINE void set(int k, const T& value) const { store_entry(first + k * stride, value); }
};

}  // namespace trispike::detail
