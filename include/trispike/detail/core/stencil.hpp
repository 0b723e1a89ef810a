// A narrow band of any form, as one array or constant for each diagonal. Products and the one-matrix
// engine read it.
#pragma once

#include <trispike/detail/core/entries.hpp>

namespace trispike::detail {

inline constexpr int widest_stencil = 4;

/// The half-width that the kernels are compiled for, given the half-width of a stencil.
constexpr int padded_reach(int reach) { return reach > 2 ? widest_stencil : reach; }

/// A system has more than twice as many rows as the stencil reaches, so no two entries meet in a ring.
template <class Scalar>
struct Stencil {
  struct Diagonal {
    Strided<const void> array{};  ///< Without data, every entry is `constant`.
    Scalar constant{};
    int offset = 0;  ///< Row i reads entry i + offset, which in a ring wraps around.
    bool is_real = false, conjugated = false;

    TRISPIKE_INLINE Index place_of(const Coordinates& system, Index entry) const {
      return system.dot(array.axis) + entry * array.row;
    }
    TRISPIKE_INLINE Scalar read(const Coordinates& system, Index entry) const {
      return read(place_of(system, entry));
    }
    TRISPIKE_INLINE Scalar read(Index place) const {
      Scalar value = constant;
      if (array.data != nullptr) {
        value = ComplexNumber<Scalar> && is_real
                    ? Scalar(static_cast<const RealOf<Scalar>*>(array.data)[place])
                    : load_entry(static_cast<const Scalar*>(array.data) + place);
      }
      return conjugated ? conjugate(value) : value;
    }
    bool is_shared() const { return array.axis[0] == 0 && array.axis[1] == 0 && array.axis[2] == 0; }
    bool has_real_entries() const {
      if constexpr (ComplexNumber<Scalar>) return array.data != nullptr ? is_real : constant.imag() == 0;
      return true;
    }
  };

  int below = 0, above = 0;
  Diagonal diagonals[2 * widest_stencil + 1];
  Diagonal shift;
  bool is_shifted = false, is_ring = false;
  bool is_known_real = false;  ///< Whether complex arrays hold only real numbers
  Index pinned_row = -1;       ///< In every system

  TRISPIKE_INLINE const Diagonal& operator[](int distance) const {
    return diagonals[widest_stencil + distance];
  }
  TRISPIKE_INLINE Diagonal& operator[](int distance) { return diagonals[widest_stencil + distance]; }
  TRISPIKE_INLINE int reach() const { return below > above ? below : above; }

  TRISPIKE_INLINE static Index wrapped(Index row, Index rows) {
    return row < 0 ? row + rows : row < rows ? row : row - rows;
  }

  /// Whether a row holds the unknown at this distance from its own.
  TRISPIKE_INLINE bool holds(Index row, int distance, Index rows) const {
    if (row == pinned_row) return distance == 0;
    return distance >= -below && distance <= above &&
           (is_ring || (row + distance >= 0 && row + distance < rows));
  }

  /// The coefficient of the unknown at this distance from the row's own. holds() must be true of it.
  TRISPIKE_INLINE Scalar entry(const Coordinates& system, Index row, int distance, Index rows) const {
    if (row == pinned_row) return Scalar(1);
    const Diagonal& diagonal = (*this)[distance];
    const Scalar value = diagonal.read(system, wrapped(row + diagonal.offset, rows));
    return distance == 0 && is_shifted ? value + shift.read(system, 0) : value;
  }

  /// Whether test(diagonal) holds for all diagonals and the shift.
  template <class Test>
  bool all(const Test& test) const {
    bool holds_for_all = !is_shifted || test(shift);
    for (int distance = -below; distance <= above; ++distance)
      holds_for_all = holds_for_all && test((*this)[distance]);
    return holds_for_all;
  }
  bool is_shared() const {
    return all([](const Diagonal& diagonal) { return diagonal.is_shared(); });
  }
  bool has_real_entries() const {
    return is_known_real || all([](const Diagonal& diagonal) { return diagonal.has_real_entries(); });
  }
};

}  // namespace trispike::detail
