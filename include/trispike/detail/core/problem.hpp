// A batch of systems as the kernels see it: pointers and strides, whatever Views they came from.
#pragma once

#include <trispike/detail/core/compiler.hpp>
#include <trispike/detail/core/matrix_kinds.hpp>
#include <trispike/detail/core/outcome.hpp>
#include <trispike/status.hpp>

#include <cstdint>

namespace trispike::detail {

using Index = std::int64_t;

/// x has up to three axes besides that of its rows.
inline constexpr int system_axes = 3;

/// A system's index along each axis.
struct Coordinates {
  Index index[system_axes];

  TRISPIKE_INLINE Index dot(const Index (&stride)[system_axes]) const {
    return index[0] * stride[0] + index[1] * stride[1] + index[2] * stride[2];
  }
};

/// Where a system starts in every array. This is no aggregate, so that the row cannot be left out.
struct Start {
  Coordinates system;
  Index row;

  Start() = default;
  TRISPIKE_INLINE Start(const Coordinates& coordinates, Index begin) : system(coordinates), row(begin) {}
};

/// The address of row 0 of system 0, and strides. A stride of zero shares the array along that axis.
template <class T>
struct Strided {
  T* data;
  Index row;
  Index axis[system_axes];

  TRISPIKE_INLINE T* at(const Index (&system)[system_axes], Index first_row) const {
    return data + (system[0] * axis[0] + system[1] * axis[1] + system[2] * axis[2] + first_row * row);
  }
  TRISPIKE_INLINE T* at(const Start& start, Index own_row) const {
    return at(start.system.index, start.row + own_row);
  }
  TRISPIKE_INLINE Index offset_of(const Start& start) const {
    return start.system.dot(axis) + start.row * row;
  }
};

/// The begin or the end of each system of a ragged batch, as 32-bit or, if `wide`, 64-bit integers.
struct RowBound {
  const void* data = nullptr;
  Index axis[system_axes] = {};
  bool wide = false;
  /// Whether `data` holds Outcomes, which happens only on a CPU. A solved system then has no rows, and every
  /// other system has all its rows.
  bool are_outcomes = false;

  TRISPIKE_INLINE Index operator[](const Coordinates& system) const {
    const Index place = system.dot(axis);
    return wide ? static_cast<const std::int64_t*>(data)[place]
                : static_cast<const std::int32_t*>(data)[place];
  }
};

/// The rows of x that a system has. The solvers count a system's rows from its begin, so only
/// addresses, pins and functors depend on the begin. If the user's bounds are invalid, the begin is 0
/// and the length is negative.
struct RowSpan {
  Index begin, length;
};

/// The systems of a batch, which are indexed in two ways. A system's id is its position in memory order, axis
/// 0 fastest, and kernels use that. Its number is its position in the user's order, which statuses follow.
struct Systems {
  Index rows;
  Index extent[system_axes];
  Index number_stride[system_axes];
  Bounds<RowBound> bounds;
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

  TRISPIKE_INLINE bool is_ragged() const { return bounds.ends.data != nullptr; }
  TRISPIKE_INLINE bool has_begins() const { return bounds.begins.data != nullptr; }

  /// Leaves no rows to the systems that are solved. `strides` say where a system's outcome lies.
  void skip_solved(const Outcome* outcomes, const Index (&strides)[system_axes]) {
    bounds.ends = {.data = outcomes, .axis = {strides[0], strides[1], strides[2]}, .are_outcomes = true};
  }

  TRISPIKE_INLINE RowSpan span(const Coordinates& system) const {
    if (!is_ragged()) return {0, rows};
#ifndef __CUDA_ARCH__
    if (bounds.ends.are_outcomes) {
      const Outcome outcome = static_cast<const Outcome*>(bounds.ends.data)[system.dot(bounds.ends.axis)];
      return {0, outcome == Outcome::solved ? 0 : rows};
    }
#endif
    const Index begin = has_begins() ? bounds.begins[system] : 0, end = bounds.ends[system];
    if (begin < 0 || end < begin || end > rows) return {0, -1};
    return {begin, end - begin};
  }

  // These find the system's coordinates only if they are needed.
  TRISPIKE_INLINE RowSpan span_of(Index id) const {
    return is_ragged() ? span(coordinates(id)) : RowSpan{0, rows};
  }
  TRISPIKE_INLINE Index begin_of(Index id) const { return has_begins() ? span(coordinates(id)).begin : 0; }
};

/// The systems of a problem as the schedule sees them. Axes that follow one another in every
/// array are joined.
struct Batch {
  Index rows;
  Index extent[system_axes];
  bool interleaved = false;  ///< Whether a team's threads should run across systems, not along rows
  bool one_matrix = false;   ///< Whether the matrix changes along no axis
  bool is_share = false;     ///< Whether the systems continue on other ranks
  bool is_light = false;     ///< Whether at most one array of the matrix differs between neighbouring systems

  Index count() const { return extent[0] * extent[1] * extent[2]; }
};

inline Batch one_system(Index rows) { return {rows, {1, 1, 1}}; }

}  // namespace trispike::detail
