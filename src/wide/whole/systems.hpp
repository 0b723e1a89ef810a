// What a GPU's kernels for whole systems share. They serve batches of systems that are one run each, and do
// the operations of Attempt in its order, and so give its bits. But they hold a step in registers, and make
// one launch of it all.
//
// A kernel writes a system's x only if its guard has held by the end of the sweep down. Any other system gets
// the status `unfinished`, and is left to the phases of phases.hpp.
#pragma once

#include <trispike/detail/backend/team_launch.hpp>

#include "../launcher.hpp"

namespace trispike::detail::wide {

/// The sweep down must leave nothing larger than this. If the sweep up then comes near overflow, it has
/// multiplied by far more than 1 / eps, and the matrix is singular to working precision.
template <class N>
inline constexpr auto moderate_size = 1 / Limits<N>::negligible;

/// The status of a system whose x is written. `size` is the sum of its magnitudes.
template <class R>
TRISPIKE_INLINE Status status_of_finished(const R& size, bool probe_is_huge) {
  return size <= R(Limits<R>::max * Limits<R>::eps) && !probe_is_huge ? Status::Ok : Status::NearlySingular;
}

/// The entries that couple each step to the one some distance from it.
template <class N>
struct Diagonal {
  Strided<const N> array;  ///< Without data, every entry is `constant`.
  Index component, column;
  N constant;

  static Diagonal of(const Matrix<N>& matrix, int distance) {
    if (distance < -matrix.below || distance > matrix.above) return {{}, 0, 0, N(0)};
    const auto& part = matrix.parts[matrix.part_of(distance)];
    const auto& [data, row, axis] = part.array;
    const N* const first = data == nullptr
                               ? nullptr
                               : static_cast<const N*>(data) + (part.origin + matrix.offset_of(distance, 0));
    return {{first, row, {axis[0], axis[1], axis[2]}}, part.component, part.column, part.constant};
  }
};

/// A matrix without corners, as the diagonals up to `Steps` from the main one.
template <class N, int Steps>
struct Diagonals {
  Diagonal<N> at[2 * Steps + 1];
  typename Matrix<N>::Part shift;
  bool is_shifted, conjugated, shift_conjugated;

  explicit Diagonals(const Matrix<N>& matrix)
      : shift(matrix.shift),
        is_shifted(matrix.is_shifted),
        conjugated(matrix.conjugated),
        shift_conjugated(matrix.shift_conjugated) {
    for (int distance = -Steps; distance <= Steps; ++distance)
      at[Steps + distance] = Diagonal<N>::of(matrix, distance);
  }

  TRISPIKE_INLINE N shift_of(const Line& line) const {
    const N value = is_shifted ? shift.read(line.at.dot(shift.array.axis)) : N(0);
    return shift_conjugated ? conjugate(value) : value;
  }
};

/// The batch, and the slots in which each team keeps its lines between the two sweeps.
template <class N>
struct WholeSystems {
  Vector<const N> f;
  Vector<N> x;
  Systems systems;
  N* slots = nullptr;
  Index slot_words = 0;

  /// A system's place, and its status. One beyond the batch, or of an invalid length, has no steps.
  struct Own {
    Line line;
    Status* status;
    bool is_invalid;

    TRISPIKE_INLINE void conclude(Status found) const {
      if (status != nullptr)
        *status = is_invalid ? Status::InvalidArgument : line.steps == 0 ? Status::Ok : found;
    }
  };

  TRISPIKE_INLINE Own system(Index id) const {
    if (id >= systems.count()) return {{{}, 0}, nullptr, false};
    const Coordinates at = systems.coordinates(id);
    const Index number = at.dot(systems.number_stride), length = systems.length(number);
    return {{at, Kokkos::max(length, Index{0})}, systems.status + number, length < 0};
  }
};

}  // namespace trispike::detail::wide
