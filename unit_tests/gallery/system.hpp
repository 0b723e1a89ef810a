// One system, in a type that holds the values of every scalar type exactly.
#pragma once

#include <complex>
#include <limits>
#include <vector>

namespace gallery {

using Number = std::complex<double>;
using Vector = std::vector<Number>;

/// A scalar type.
struct Kind {
  bool single, complex;

  double eps() const {
    return single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  }
  double min() const {
    return single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  }
  double max() const {
    return single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  }
  int bytes() const { return (single ? 4 : 8) * (complex ? 2 : 1); }
  const char* name() const {
    return complex ? (single ? "complex_float" : "complex_double") : single ? "float" : "double";
  }

  Number round(Number z) const { return {round_part(z.real()), complex ? round_part(z.imag()) : 0.0}; }

 private:
  double round_part(double x) const {
    // GCC 12's vectoriser drops a pair of conversions to float and back.
    const volatile float narrow = static_cast<float>(x);
    return single ? narrow : x;
  }
};

template <class Scalar>
constexpr Kind kind_of() {
  if constexpr (requires { typename Scalar::value_type; }) {
    return {sizeof(Scalar) == 8, true};
  } else {
    return {sizeof(Scalar) == 4, false};
  }
}

/// `x` is what f was made from.
struct System {
  Vector a, b, c, f, x;
  bool periodic = false;  ///< Whether a[0] and c[n-1] are part of the matrix, as its corners

  long size() const { return static_cast<long>(b.size()); }
};

}  // namespace gallery
