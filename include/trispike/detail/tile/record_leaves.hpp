// The levels above the rows: a lane is the tips of M tiles of the level below. They rotate, but
// for the diffusion form.
#pragma once

#include <trispike/detail/tile/outlet.hpp>

namespace trispike::detail {

template <class Scalar, int M, class AnyMerge>
struct RecordLeaves {
  using Number = Scalar;
  using Merge = AnyMerge;
  using OwnTip = typename Merge::Tip;
  static constexpr bool many_columns = false, recalls = false;

  /// Seam k joins tip k + 1 to those before it.
  struct State {
    typename Merge::Seam seams[M - 1];
  };

  const Level<Scalar>& below;
  const Site& site;
  bool periodic;

  TRISPIKE_INLINE bool is_periodic() const { return periodic; }
  TRISPIKE_INLINE static bool owns(unsigned /*flags*/) { return true; }

  TRISPIKE_INLINE unsigned reduce(Lane lane, bool shrunk, State& state, OwnTip& tip) const {
    const int count = count_of(lane);
    tip = Merge::transparent();
    if (count <= 0) return 0;
    Record<Scalar> records[M];
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) records[k] = first_of(lane)[Kokkos::min(k, count - 1)];
    unsigned flags = 0;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      if (k >= count) continue;
      OwnTip own = Merge::from_general(records[k].tip);
      if (shrunk && !has(records[k].flags, Flag::Shrunk)) {
        const RealOf<Scalar> unit = shrink_factor<Scalar>;
        own.rhs = {times(unit, own.rhs.upper), times(unit, own.rhs.lower)};
      }
      flags |= records[k].flags;
      if (k == 0) {
        tip = own;
      } else {
        typename Merge::Replay unused;
        if constexpr (rotates<Merge>) {
          if (periodic) make_padding_exact(own, records[k].flags);
        }
        flags |= Merge::merge(OwnTip(tip), own, tip, state.seams[k - 1], unused);
      }
    }
    return flags;
  }

  /// An overflow here shows again in the rows.
  TRISPIKE_INLINE bool expand(Lane lane, bool /*wanted*/, bool shrunk, const State& state,
                              Ends<Scalar> ends) const {
    const int count = count_of(lane);
    TRISPIKE_UNROLL
    for (int k = M - 1; k >= 0; --k) {
      if (k >= count) continue;
      Record<Scalar>& record = first_of(lane)[k];
      Ends<Scalar> own = ends;
      if (k > 0) {
        Merge::descend(state.seams[k - 1], true, own);
        Merge::descend(state.seams[k - 1], false, ends);
      }
      record.ends() = own;
      if (shrunk) record.flags |= Flag::Shrunk;
    }
    return false;
  }

  TRISPIKE_INLINE void flush() const {}
  TRISPIKE_INLINE void prefetch_column() const {}
  TRISPIKE_INLINE bool next_column() const { return false; }

 private:
  TRISPIKE_INLINE int count_of(Lane lane) const {
    return lane.line < site.live_lines() ? site.rows_of(below.tiles) - lane.part * M : 0;
  }
  TRISPIKE_INLINE Record<Scalar>* first_of(Lane lane) const {
    return &below[{site.run(lane.line).system, static_cast<int>(site.first_row()) + lane.part * M}];
  }
};

template <int M, class Merge, class Scalar, class Crew>
TRISPIKE_INLINE void solve_records(const Crew& crew, const TileScratch<Scalar>& scratch,
                                   const Level<Scalar>& below, const Site& site, const Outlet<Scalar>& outlet,
                                   bool periodic) {
  crew.each(crew.shape.lines, [&](int line) {
    outlet.link(line, line < site.live_lines(), site.run(line));
    scratch.lines[line].flags = 0;
  });
  RecordLeaves<Scalar, M, Merge> leaves{below, site, periodic};
  Sweep<Crew, RecordLeaves<Scalar, M, Merge>, Outlet<Scalar>>(crew, scratch, leaves, outlet).run();
}

}  // namespace trispike::detail
