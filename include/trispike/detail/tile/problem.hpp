// A solve as the kernels see it: pointers and strides, whatever Views they came from.
#pragma once

#include <trispike/detail/intrinsics.hpp>
#include <trispike/status.hpp>

namespace trispike::detail {

using Index = std::int64_t;

/// x has up to three axes besides that of its rows.
inline constexpr int system_axes = 3;

/// The address of row 0 of system 0, and strides. A stride of zero shares the array along that axis.
template <class T>
struct Strided {
  T* data;
  Index row;
  Index axis[system_axes];

  TRISPIKE_INLINE T* at(const Index (&system)[system_axes], Index first_row) const {
    return data + (system[0] * axis[0] + system[1] * axis[1] + system[2] * axis[2] + first_row * row);
  }
};

/// A system's index along each axis.
struct Coordinates {
  Index index[system_axes];

  TRISPIKE_INLINE Index dot(const Index (&stride)[system_axes]) const {
    return index[0] * stride[0] + index[1] * stride[1] + index[2] * stride[2];
  }
};

/// An entry of a user's array. C and Fortran align a complex number only as its parts, and Kokkos to its
/// whole size; so a CPU moves the parts.
template <class Scalar>
TRISPIKE_INLINE Scalar load_entry(const Scalar* entry) {
  if constexpr (std::is_arithmetic_v<Scalar>) {
    return *entry;
  } else {
    KOKKOS_IF_ON_DEVICE((return *entry;))
    KOKKOS_IF_ON_HOST((const auto* parts = reinterpret_cast<const typename Scalar::value_type*>(entry);
                       return {parts[0], parts[1]};))
  }
}

template <class Scalar>
TRISPIKE_INLINE void store_entry(Scalar* entry, const Scalar& value) {
  if constexpr (std::is_arithmetic_v<Scalar>) {
    *entry = value;
  } else {
    KOKKOS_IF_ON_DEVICE((*entry = value;))
    KOKKOS_IF_ON_HOST((auto* parts = reinterpret_cast<typename Scalar::value_type*>(entry);
                       parts[0] = value.real(); parts[1] = value.imag();))
  }
}

/// Consecutive rows of one system.
template <class T>
struct Cursor {
  T* first;
  Index stride;

  TRISPIKE_INLINE T operator[](int k) const { return load_entry(first + k * stride); }
  TRISPIKE_INLINE void set(int k, const T& value) const { store_entry(first + k * stride, value); }
};

/// a of a system's first row and c of its last are never read.
template <class Scalar>
struct Arrays {
  Strided<const Scalar> a, b, c, f;
  Strided<Scalar> x;
};

/// The rows of each system of a ragged batch, as 32- or 64-bit integers.
struct Lengths {
  const void* data = nullptr;
  Index stride = 0;
  bool wide = false;

  TRISPIKE_INLINE Index operator[](Index number) const {
    return wide ? static_cast<const std::int64_t*>(data)[number * stride]
                : static_cast<const std::int32_t*>(data)[number * stride];
  }
};

/// The kernels count systems in memory order, axis 0 fastest: that is a system's id. Its number is the
/// user's count, which statuses and lengths follow.
struct Systems {
  Index rows;
  Index extent[system_axes];
  Index number_stride[system_axes];
  Lengths lengths;
  Status* status;
  bool judges_size = true;  ///< Whether an x that is huge beside f makes a system NearlySingular

  TRISPIKE_INLINE Index count() const { return extent[0] * extent[1] * extent[2]; }

  TRISPIKE_INLINE Coordinates coordinates(Index id) const {
    if (extent[1] == 1 && extent[2] == 1) return {{id, 0, 0}};
    const Index outer = id / extent[0];
    const Index outermost = outer / extent[1];
    return {{id - outer * extent[0], outer - outermost * extent[1], outermost}};
  }

  TRISPIKE_INLINE Index number(Index id) const { return coordinates(id).dot(number_stride); }

  /// Negative if the user's length is out of range.
  TRISPIKE_INLINE Index length(Index number) const {
    if (lengths.data == nullptr) return rows;
    const Index given = lengths[number];
    return given > rows ? -1 : given;
  }
};

template <class Scalar>
struct Problem {
  Arrays<Scalar> arrays;
  Systems systems;
};

}  // namespace trispike::detail
