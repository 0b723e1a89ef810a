// What a GPU's kernels for whole systems share. They take a system from end to end, hold a step in registers,
// and stage what they read. All but FrontKernel do the operations of a Front in its order, and so get its
// bits. A system that is not certified keeps its f, and is left to the rounds of phases.hpp.
#pragma once

#include <trispike/detail/backend/team_launch.hpp>
#include <trispike/detail/wide/stage.hpp>

#include "../register_fronts.hpp"
#include "band_elimination.hpp"
#include "tuning.hpp"

namespace trispike::detail::wide {

/// In single precision, a condition number of a few thousand raises a doubt, which only refinement settles.
/// That is too common to be left to the rounds.
template <class N>
inline constexpr bool refines_whole_systems = sizeof(RealOf<N>) < 8;

/// Whether a line's next step is closer in x than the next line is.
template <class N>
bool has_rows_fastest(const Vector<N>& x, const Systems& systems) {
  return x.array.row < x.array.axis[0] || systems.extent[0] == 1;
}

/// Which entries of a matrix are closest in memory.
enum class Neighbour { rows, columns, systems };

template <class N>
Neighbour closest_in(const Matrix<N>& matrix) {
  const auto& part = matrix.parts[Matrix<N>::centre];
  const auto apart = [](Index stride) { return stride == 0 ? INT64_MAX : std::abs(stride); };
  const bool has_blocks = matrix.block > 0;
  const Index rows = apart(has_blocks ? part.component : part.array.row),
              columns = apart(has_blocks ? part.column : matrix.diagonal_stride);
  if (apart(part.array.axis[0]) < std::min(rows, columns)) return Neighbour::systems;
  return rows <= columns ? Neighbour::rows : Neighbour::columns;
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
    const N value = is_shifted ? shift.read(line.at.system.dot(shift.array.axis)) : N(0);
    return shift_conjugated ? conjugate(value) : value;
  }

  /// A band's entry of diagonal d. stored(d) reads it, and is called only if that diagonal has an array.
  template <class Stored>
  TRISPIKE_INLINE N entry(int d, const Stored& stored, const N& own_shift) const {
    N value = at[d].array.data != nullptr ? stored(d) : at[d].constant;
    if (conjugated) value = conjugate(value);
    return d == Steps ? N(value + own_shift) : value;
  }
};

/// The rows of one chain of bands. Beyond it they are those of the identity.
template <class N, int K>
class ChainRows {
 public:
  TRISPIKE_INLINE ChainRows(const Diagonals<N, K>& matrix, const Line& line)
      : matrix_(matrix), shift_(matrix.shift_of(line)), steps_(static_cast<int>(line.steps)) {}

  /// Fills in what no array has, in the rows from `first` on. staged(d, row) is a row's entry of diagonal d,
  /// and is zero where an array ends.
  template <int Rows, class Staged>
  TRISPIKE_INLINE void complete(int first, const Staged& staged) const {
    TRISPIKE_UNROLL
    for (int d = 0; d <= 2 * K; ++d) {
      if (matrix_.at[d].array.data != nullptr) continue;
      TRISPIKE_UNROLL
      for (int row = 0; row < Rows; ++row) {
        const int i = first + row;
        staged(d, row) = i + d >= K && i + Kokkos::max(d - K, 0) < steps_ ? matrix_.at[d].constant : N(0);
      }
    }
    TRISPIKE_NO_UNROLL
    for (int row = Kokkos::max(steps_ - first, 0); row < Rows; ++row) {
      TRISPIKE_UNROLL
      for (int d = 0; d <= 2 * K; ++d) staged(d, row) = N(d == K ? 1 : 0);
    }
  }

  /// staged(d) is row i's entry of diagonal d, after complete().
  template <class Staged>
  TRISPIKE_INLINE void read(int i, const Staged& staged, N* entries) const {
    TRISPIKE_UNROLL
    for (int d = 0; d <= 2 * K; ++d) entries[d] = matrix_.conjugated ? conjugate(staged(d)) : staged(d);
    entries[K] = entries[K] + (i < steps_ ? shift_ : N(0));
  }

 private:
  const Diagonals<N, K>& matrix_;
  N shift_;
  int steps_;
};

/// The batch, and the slots in which each team keeps its lines between the two sweeps.
template <class N>
struct WholeSystems {
  Vector<const N> f;
  Vector<N> x;
  Systems systems;
  Outcome* outcomes;
  Leftovers leftovers;
  Index lines = systems.count();
  int steps = static_cast<int>(systems.rows);  ///< Of the longest line
  N* slots = nullptr;
  Index slot_words = 0;

  TRISPIKE_INLINE int live_lines(int of_a_team) const {
    return static_cast<int>(Kokkos::min(lines, Index{of_a_team}));
  }

  /// In a solve in place, x may replace f only once the probe has been swept up.
  TRISPIKE_INLINE bool is_in_place() const { return f.array.data == x.array.data; }

  /// A line that is beyond the batch, is solved already, or has an invalid length, has no steps.
  struct Own {
    Line line;
    Index id;
    bool exists, is_invalid;
  };

  TRISPIKE_INLINE Own line(Index id) const {
    if (id >= lines || (leftovers.outcomes != nullptr && outcomes[id] == Outcome::solved))
      return {{{}, 0}, id, false, false};
    const Coordinates at = systems.coordinates(id);
    const RowSpan span = systems.span(at);
    return {{{at, span.begin}, Kokkos::max(span.length, Index{0})}, id, true, span.length < 0};
  }

  /// Like line(), for a kernel that follows the diagonal way. It takes what that way has given up, and if it
  /// can refine, all else that is unsolved.
  TRISPIKE_INLINE Own left_line(Index id) const {
    const bool is_left = id < lines && (refines_whole_systems<N> ? outcomes[id] != Outcome::solved
                                                                 : outcomes[id] == Outcome::hopeless);
    return is_left ? line(id) : Own{{{}, 0}, id, false, false};
  }

  TRISPIKE_INLINE void conclude(const Own& own, unsigned findings) const {
    if (!own.exists) return;
    const bool is_solved = (findings & Finding::Uncertified) == 0 || own.line.steps == 0;
    outcomes[own.id] = is_solved               ? Outcome::solved
                       : is_hopeless(findings) ? Outcome::hopeless
                                               : Outcome::refused;
    if (is_solved)
      systems.status[own.line.at.system.dot(systems.number_stride)] =
          own.is_invalid ? Status::InvalidArgument : Status::Ok;
  }
};

}  // namespace trispike::detail::wide
