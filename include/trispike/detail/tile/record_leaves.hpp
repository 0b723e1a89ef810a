// The levels above the rows: a lane is the tip of a tile of the level below. They always rotate.
#pragma once

#include <trispike/detail/tile/outlet.hpp>

namespace trispike::detail {

template <class Scalar>
struct RecordLeaves {
  using Number = Scalar;
  using Merge = GivensMerge<Scalar>;
  static constexpr bool many_columns = false;
  struct State {};

  const Level<Scalar>& below;
  const Site& site;

  TRISPIKE_INLINE static bool owns(unsigned /*flags*/) { return true; }

  TRISPIKE_INLINE unsigned reduce(Lane lane, bool shrunk, State& /*state*/, Tip<Scalar>& tip) const {
    const Record<Scalar>* record = find(lane);
    if (record == nullptr) {
      tip = {{0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
      return 0;
    }
    tip = record->tip;
    if (shrunk && !has(record->flags, Flag::Shrunk)) {
      const RealOf<Scalar> unit = shrink_factor<Scalar>;
      tip.rhs = {times(unit, tip.rhs.upper), times(unit, tip.rhs.lower)};
    }
    return record->flags;
  }

  /// An overflow here shows again in the rows.
  TRISPIKE_INLINE bool expand(Lane lane, bool /*wanted*/, bool shrunk, const State& /*state*/,
                              const Ends<Scalar>& ends) const {
    if (Record<Scalar>* record = find(lane)) {
      record->ends() = ends;
      if (shrunk) record->flags |= Flag::Shrunk;
    }
    return false;
  }

  TRISPIKE_INLINE void flush() const {}
  TRISPIKE_INLINE void prefetch_column() const {}
  TRISPIKE_INLINE bool next_column() const { return false; }

 private:
  TRISPIKE_INLINE Record<Scalar>* find(Lane lane) const {
    const int tile = static_cast<int>(site.first_row()) + lane.part;
    if (lane.line >= site.live_lines() || tile >= below.tiles) return nullptr;
    return &below[{site.run(lane.line).system, tile}];
  }
};

template <class Scalar, class Crew>
TRISPIKE_INLINE void solve_records(const Crew& crew, const TileScratch<Scalar>& scratch,
                                   const Level<Scalar>& below, const Site& site,
                                   const Outlet<Scalar>& outlet) {
  crew.each(crew.shape.lines, [&](int line) {
    outlet.link(line, line < site.live_lines(), site.run(line));
    scratch.lines[line].flags = 0;
  });
  RecordLeaves<Scalar> leaves{below, site};
  Sweep<Crew, RecordLeaves<Scalar>, Outlet<Scalar>>(crew, scratch, leaves, outlet).run();
}

}  // namespace trispike::detail
