// A batch of systems as the kernels see it: pointers and strides, whatever Views they came from.
#pragma once

#include <trispike/detail/core/compiler.hpp>
#include <trispike/detail/core/outcome.hpp>
#include <trispike/status.hpp>

#include <cstdint>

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

/// The number of rows of each system of a ragged batch, as 32-bit or, if `wide`, 64-bit integers.
struct Lengths {
  const void* data = nullptr;
  Index stride = 0;
  bool wide = false;
  bool are_outcomes = false;  ///< Only on a CPU. A system that is solved then has no rows, and any other all.

  TRISPIKE_INLINE Index operator[](Index number) const {
    return wide ? static_cast<const std::int64_t*>(data)[number * stride]
                : static_cast<const std::int32_t*>(data)[number * stride];
  }
};

/// The systems of a batch, which are indexed in two ways. A system's id is its position in memory order, axis
/// 0 fastest, and kernels use that. Its number is its position in the user's order, which statuses and
/// lengths follow.
struct Systems {
  Index rows;
  Index extent[system_axes];
  Index number_stride[system_axes];
  Lengths lengths;
  Status* status;
  bool checks_solution_size = true;  ///< Whether an x that is huge beside f makes a system NearlySingular

  TRISPIKE_INLINE Index count() const { return extent[0] * extent[1] * extent[2]; }

  TRISPIKE_INLINE Coordinates coordinates(Index id) const {
    if (extent[1] == 1 && extent[2] == 1) return {{id, 0, 0}};
    const Index outer = id / extent[0];
    const Index outermost = outer / extent[1];
    return {{id - outer * extent[0], outer - outermost * extent[1], outermost}};
  }

  TRISPIKE_INLINE Index number(Index id) const { return coordinates(id).dot(number_stride); }

  /// The rows of this system, or a negative value if the user's length is out of range.
  TRISPIKE_INLINE Index length(Index number) const {
    if (lengths.data == nullptr) return rows;
#ifndef __CUDA_ARCH__
    if (lengths.are_outcomes)
      return static_cast<const Outcome*>(lengths.data)[number] == Outcome::solved ? 0 : rows;
#endif
    const Index given = lengths[number];
    return given > rows ? -1 : given;
  }
};

/// The systems of a problem as the schedule sees them. Axes that follow one another in every array are
/// joined.
struct Batch {
  Index rows;
  Index extent[system_axes];
  bool interleaved = false;  ///< Whether a team's threads should run across systems, not along rows
  bool one_matrix = false;   ///< Whether the matrix changes along no axis
  bool is_share = false;     ///< Whether the systems continue on other ranks

  Index count() const { return extent[0] * extent[1] * extent[2]; }
};

inline Batch one_system(Index rows) { return {rows, {1, 1, 1}}; }

}  // namespace trispike::detail
