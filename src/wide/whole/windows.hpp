// A long system as a batch of short ones. Each window of its steps is solved as if the rest were not there,
// and gives the x of its middle. Where spikes decay within the overlap, neighbouring windows agree about the
// unknowns around their seam. Only the rows there hold unknowns of both, so that is all that must be checked.
//
// The probe is checked too. Its entries depend only on their row, and look random. So if the matrix is
// singular, the probe has no solution on which the windows could agree.
#pragma once

#include <trispike/detail/backend/row_loop.hpp>

#include "../device_tuning.hpp"
#include "../phase_kernels.hpp"

namespace trispike::detail::wide {

/// The most by which two windows' x may differ, in eps of its largest entry. That adds as much to the
/// backward error.
inline constexpr double seam_tolerance = 6;

/// The most by which their probes may differ. It is about the root of eps.
template <class N>
inline constexpr auto probe_tolerance = typename Limits<N>::Precision(Limits<N>::eps < 1e-10 ? 0x1p-26
                                                                                             : 0x1p-12);

/// Such a probe grows less than one whose signs are chosen. So a much smaller solution is left to that one.
template <class N>
inline constexpr auto large_window_probe = 1 / (16 * probe_tolerance<N>);

/// An entry of that probe, whose size is in [1/2, 1).
TRISPIKE_INLINE float scrambled_entry(Index unknown) {
  std::uint32_t bits = static_cast<std::uint32_t>(unknown) * 0x9e3779b1U;
  bits = (bits ^ (bits >> 15)) * 0x85ebca77U;
  return Kokkos::bit_cast<float>((bits & 0x807fffffU) | 0x3f000000U);
}

/// The unknown of a row, or what the sweep down makes of its right-hand side; and the same for the probe.
template <class N>
struct alignas(2 * sizeof(N) < 16 ? 2 * sizeof(N) : 16) Unknown {
  N x, probe;
};

/// What one size of windows has made of a system.
struct Verdict {
  std::uint64_t largest_x;  ///< The bits of a double
  unsigned failed;
};

/// Window w of a chain starts at step w own_steps, and that of a ring `overlap` steps earlier. Its id is w
/// times the number of systems, plus its system's.
template <class N>
struct Windows {
  WindowSize size;
  Stairs stairs;
  Index period;            ///< The steps of a ring, or 0
  Verdict* verdicts;       ///< Null if systems are not cut
  const Verdict* earlier;  ///< If it is not null, only the systems that have failed there are solved.
  Unknown<N>* seams;  ///< For each window, the 2 reach unknowns around its first seam and around its second

  TRISPIKE_INLINE bool exist() const { return verdicts != nullptr; }
  TRISPIKE_INLINE int steps() const { return size.own_steps + 2 * size.overlap; }
  /// The windows of a system. The first and the last of a chain also own the steps at its ends.
  TRISPIKE_INLINE Index count(Index length) const {
    if (period > 0) return (period - 1) / size.own_steps + 1;
    return length <= steps() ? 1 : (length - 2 * size.overlap - 1) / size.own_steps + 1;
  }
  TRISPIKE_INLINE bool are_wanted(Index system) const {
    return earlier == nullptr || earlier[system].failed != 0;
  }
  TRISPIKE_INLINE Unknown<N>* seam(Index id, int side) const {
    return seams + (2 * id + side) * 2 * stairs.reach;
  }

  /// Keeps unknown i of a window, if it is near a seam. The second seam is before step `end`.
  TRISPIKE_INLINE void note(Index id, int end, int i, const Unknown<N>& unknown) const {
    const int past_first = i - size.overlap * stairs.rows + stairs.reach,
              past_second = i - end * stairs.rows + stairs.reach;
    if (past_first >= 0 && past_first < 2 * stairs.reach) seam(id, 0)[past_first] = unknown;
    if (past_second >= 0 && past_second < 2 * stairs.reach) seam(id, 1)[past_second] = unknown;
  }
};

/// An item is the window before a seam.
template <class N>
struct SeamKernel {
  Windows<N> windows;
  Systems systems;

  KOKKOS_FUNCTION void operator()(Index id) const {
    const Index all = systems.count(), window = id / all, system = id - window * all;
    const bool is_last = window + 1 >= windows.count(systems.length(systems.number(system)));
    if (!windows.are_wanted(system) || (is_last && windows.period == 0)) return;
    Verdict& verdict = windows.verdicts[system];
    const double largest = Kokkos::max(Kokkos::bit_cast<double>(verdict.largest_x), double{Limits<N>::min});
    bool agree = true;
    for (int k = 0; k < 2 * windows.stairs.reach; ++k) {
      const Unknown<N> before = windows.seam(id, 1)[k],
                       after = windows.seam(is_last ? system : id + all, 0)[k];
      agree = agree && magnitude(N(before.x + -after.x)).value / largest <= seam_tolerance * Limits<N>::eps &&
              magnitude(N(before.probe + -after.probe)).value <= probe_tolerance<N>;
    }
    report(&verdict.failed, agree ? 0 : 1);
  }
};

struct ClearVerdicts {
  Verdict* verdicts;

  KOKKOS_FUNCTION void operator()(Index item) const { verdicts[item] = {}; }
};

struct ConcludeWindows {
  const Verdict* verdicts;
  Systems systems;

  KOKKOS_FUNCTION void operator()(Index system) const {
    const Index number = systems.number(system);
    systems.status[number] = systems.length(number) < 0     ? Status::InvalidArgument
                             : verdicts[system].failed != 0 ? unfinished
                                                            : Status::Ok;
  }
};

/// In a solve in place, x may replace f only once all windows have agreed.
template <class N>
struct DeliverWindows {
  Vector<N> candidate, x;
  const Status* status;
  int rows;

  KOKKOS_FUNCTION void operator()(const RowRange& range) const {
    if (status[range.number] != Status::Ok) return;
    const Line line{range.system, range.length};
    for (Index step = range.first; step < range.end; step += range.step) {
      for (int row = 0; row < rows; ++row) store_entry(x.at(line, step, row), *candidate.at(line, step, row));
    }
  }
};

}  // namespace trispike::detail::wide
