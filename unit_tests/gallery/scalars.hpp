// Between the gallery's numbers and a scalar type, std's or Kokkos's.
#pragma once

#include "system.hpp"

namespace gallery {

template <class Scalar>
Scalar narrow(Number z) {
  if constexpr (kind_of<Scalar>().complex) {
    using Real = typename Scalar::value_type;
    return {static_cast<Real>(z.real()), static_cast<Real>(z.imag())};
  } else {
    return static_cast<Scalar>(z.real());
  }
}

template <class Scalar>
Number widen(const Scalar& z) {
  if constexpr (kind_of<Scalar>().complex) {
    return {z.real(), z.imag()};
  } else {
    return z;
  }
}

template <class Scalar>
std::vector<Scalar> narrowed(const Vector& wide) {
  std::vector<Scalar> result(wide.size());
  for (std::size_t i = 0; i < wide.size(); ++i) result[i] = narrow<Scalar>(wide[i]);
  return result;
}

}  // namespace gallery
