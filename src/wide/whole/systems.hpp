// What a GPU's kernels for whole systems share. They take a system, or a window of one, from end to end, and
// do the operations of Attempt in its order. So a system that is one run gets the bits of the phases. But
// they hold a step in registers, and make one launch of it all.
//
// A kernel writes a system's x only if its guard has held by the end of the sweep down. Any other system is
// left to the phases of phases.hpp.
#pragma once

#include "band_elimination.hpp"
#include "windows.hpp"

namespace trispike::detail::wide {

/// Whether a line's next step is closer in x than the next line is.
template <class N>
bool has_rows_fastest(const Vector<N>& x, const Systems& systems) {
  return x.array.row < x.array.axis[0] || systems.extent[0] == 1;
}

/// Why a line is not Ok. With one of the first two, its x is not written.
struct Fault {
  static constexpr unsigned Growth = 1, Immoderate = 2, HugeProbe = 4, HugeSolution = 8;
};

/// What the sweep up finds of a line, or of one thread's rows of it. NaN shows in the sums.
template <class N>
struct SolutionSizes {
  RealOf<N> sum{0}, probe_sum{0}, largest_written{0}, largest_probe{0};

  TRISPIKE_INLINE void add(const N& x) { sum = sum + magnitude(x); }
};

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

/// The batch, and the slots in which each team keeps its lines between the two sweeps. A line is a system or
/// a window.
template <class N>
struct WholeSystems {
  using R = RealOf<N>;

  Vector<const N> f;
  Vector<N> x;
  Systems systems;
  Windows<N> windows;
  Index lines;
  int steps;  ///< Of the longest line
  N* slots = nullptr;
  Index slot_words = 0;

  TRISPIKE_INLINE int live_lines(int of_a_team) const {
    return static_cast<int>(Kokkos::min(lines, Index{of_a_team}));
  }

  /// A line beyond the batch, of an invalid length or not wanted has no steps.
  struct Own {
    Line line;
    Index id, system, first_step;
    int first_written, end_written;
    bool exists, is_invalid;

    TRISPIKE_INLINE bool writes(int step) const { return step >= first_written && step < end_written; }
  };

  TRISPIKE_INLINE Own line(Index id) const {
    if (id >= lines) return {{{}, 0}, id, 0, 0, 0, 0, false, false};
    const Index window = windows.exist() ? id / systems.count() : 0, system = id - window * systems.count();
    const Coordinates at = systems.coordinates(system);
    const Index length = systems.length(at.dot(systems.number_stride)),
                first = window * windows.size.own_steps;
    const int overlap = windows.size.overlap;
    if (windows.period > 0) {
      const int own_steps = static_cast<int>(Kokkos::min(length - first, Index{windows.size.own_steps}));
      if (!windows.are_wanted(system)) return {{at, 0}, id, system, 0, 0, 0, true, false};
      return {
          {at, own_steps + 2 * overlap}, id,   system, (first + length * overlap - overlap) % length, overlap,
          overlap + own_steps,           true, false};
    }
    // A later window would lie within the one before it.
    const bool is_wanted = windows.are_wanted(system) && (window == 0 || length - first > 2 * overlap);
    const int own_steps =
        is_wanted ? static_cast<int>(Kokkos::clamp(length - first, Index{0}, Index{steps})) : 0;
    return {{at, own_steps},
            id,
            system,
            first,
            window == 0 ? 0 : overlap,
            is_wanted && length - first > steps ? steps - overlap : own_steps,
            true,
            length < 0};
  }

  /// The system's step that is this far from the start of a line. A window goes on round a ring.
  TRISPIKE_INLINE Index step_of(Index first_step, int distance) const {
    Index step = first_step + distance;
    TRISPIKE_NO_UNROLL
    while (windows.period > 0 && step >= windows.period) step -= windows.period;
    return step;
  }

  /// The probe's right-hand side, given what the earlier rows contribute. Only a window's entry has its own
  /// sign.
  TRISPIKE_INLINE N add_probe_entry(const R& entry, const N& earlier) const {
    return from_real<N>(windows.exist() ? entry : with_sign_of(entry, real_part(earlier))) + earlier;
  }

  /// Takes unknown i of a line whose probe is swept up.
  TRISPIKE_INLINE void note(const Own& own, int i, const Unknown<N>& unknown, bool is_written,
                            SolutionSizes<N>& sizes) const {
    sizes.probe_sum = sizes.probe_sum + magnitude(unknown.probe);
    sizes.largest_probe = larger(sizes.largest_probe, magnitude(unknown.probe));
    if (!windows.exist()) return;
    if (is_written) sizes.largest_written = larger(sizes.largest_written, magnitude(unknown.x));
    windows.note(own.id, own.end_written, i, unknown);
  }

  /// A window also leaves the size of its x, for the check of the seams.
  TRISPIKE_INLINE unsigned faults_of(const Own& own, const SolutionSizes<N>& sizes) const {
    if (windows.exist() && sizes.largest_written > R(0))
      Kokkos::atomic_max(&windows.verdicts[own.system].largest_x,
                         Kokkos::bit_cast<std::uint64_t>(double{sizes.largest_written.value}));
    const bool probe_is_small =
        sizes.largest_probe <= R(windows.exist() ? large_window_probe<N> : huge_probe<N>) &&
        sizes.probe_sum <= R(Limits<N>::max);
    return (probe_is_small ? 0U : Fault::HugeProbe) |
           (sizes.sum <= R(Limits<N>::max * Limits<N>::eps) ? 0U : Fault::HugeSolution);
  }

  TRISPIKE_INLINE void conclude(const Own& own, unsigned faults) const {
    if (!own.exists) return;
    if (own.line.steps == 0) faults = 0;
    if (windows.exist()) return report(&windows.verdicts[own.system].failed, faults);
    systems.status[own.line.at.dot(systems.number_stride)] = own.is_invalid ? Status::InvalidArgument
                                                             : (faults & Fault::Growth) != 0     ? unstable
                                                             : (faults & Fault::Immoderate) != 0 ? unfinished
                                                             : faults != 0 ? Status::NearlySingular
                                                                           : Status::Ok;
  }
};

}  // namespace trispike::detail::wide
