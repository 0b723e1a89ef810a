// Whole chains of narrow bands, with a thread for each.
#pragma once

#include "band_tiles.hpp"

namespace trispike::detail::wide {

/// One thread's elimination of its line, without exchanges.
template <class N, int K>
class WholeBand {
 public:
  TRISPIKE_INLINE WholeBand(const Diagonals<N, K>& matrix, const Line& line) : rows(matrix, line) {}

  TRISPIKE_INLINE void start() { elimination_ = {}; }

  template <class Staged>
  TRISPIKE_INLINE void down(int i, const Staged& staged, const N& f, N (&kept)[K + 2]) {
    N entries[2 * K + 1];
    rows.read(i, staged, entries);
    elimination_.down(i, entries, f).keep(kept);
  }

  TRISPIKE_INLINE unsigned findings() const {
    return elimination_.has_grown ? Finding::Grew | (elimination_.has_mixed_signs ? Finding::MixedSigns : 0U)
                                  : 0U;
  }
  TRISPIKE_INLINE bool has_given_up() const { return is_hopeless(findings()); }
  TRISPIKE_INLINE bool needs_probe() const { return !elimination_.has_grown && elimination_.may_be_doubtful; }

  const ChainRows<N, K> rows;

 private:
  BandElimination<N, K> elimination_;
};

template <class N, int K, bool Interleaved>
struct BandKernel : BandTiles<N, K, K, Interleaved> {
  using Tiles = BandTiles<N, K, K, Interleaved>;

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    const WholeSystems<N>& all = this->batch;
    if (all.leftovers.are_none()) return;
    auto& scratch = *reinterpret_cast<typename Tiles::Scratch*>(memory);
    bool sweeps_probe = false;
    for_each_team(group, this->grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      const auto own = all.line(Index{team} * Tiles::lines + group.partition.part);
      const auto steps = static_cast<int>(own.line.steps);
      WholeBand<N, K> band(this->source, own.line);
      typename Tiles::template Sweeps<WholeBand<N, K>, Group> sweeps{
          *this, group, scratch, band, own.exists, Tiles::tiles_of(all.steps), rank, sweeps_probe};
      unsigned findings = 0;
      if (group.vote(steps > 0)) {
        sweeps.describe(own.line, 0, steps, all.x.at(own.line, 0, 0));
        findings = sweeps.sweep_down();
        for (bool writes = !sweeps.sweeps_twice(); group.vote(findings == 0 && steps > 0); writes = true) {
          scratch.written_steps[sweeps.lane] = findings == 0 ? steps : 0;
          findings |= sweeps.sweep_up(writes);
          if (writes) break;
        }
      }
      all.conclude(own, findings);
    });
  }
};

}  // namespace trispike::detail::wide
