// The sweep with exchanges, on a chain that is too long for one lane.
//
// Where a matrix's inverse decays, as a random one's does, a sweep forgets how it started: after some rows it
// agrees with any other sweep to the last bit. So each tile starts too early, from nothing, and goes too far,
// and comes back from x = 0. If neighbouring tiles then agree exactly where they meet, they have together
// done the operations of one sweep over the whole chain. Its proof holds, and nothing has been dropped.
#pragma once

#include <trispike/detail/lean/cpu/exchanging_chains.hpp>
#include <trispike/detail/lean/cpu/panel_rows.hpp>

namespace trispike::detail {

/// Where the two ways of a sweep were as they passed between two rows.
template <class V>
struct Crossing {
  SweepMemory<V> down;
  UnknownPair<V> up;

  bool operator==(const Crossing&) const = default;
};

/// A tile answers for the rows between `entry` and `exit`. A chain's first tile also answers for those
/// before.
template <class V>
struct TileCrossings {
  Crossing<V> entry, exit;
  Crossing<V> at_next_tile;  ///< Where the next tile has its first row
  SweepBounds<V> bounds;     ///< Infinite if the sweep failed
};

/// Whether a chain's tiles have done what one sweep would, and whether that is certified. The bound is
/// doubled, so that it surely holds for any other sum over some of the same rows.
template <class Scalar>
bool tiles_agree(const TileCrossings<Scalar>* tiles, int count) {
  SweepBounds<Scalar> sum{};
  for (int tile = 0; tile < count; ++tile) {
    sum = {sum.condition + 2 * tiles[tile].bounds.condition, sum.rhs_size + tiles[tile].bounds.rhs_size};
    if (!sum.hold() || (tile > 0 && tiles[tile].entry != tiles[tile - 1].exit)) return false;
  }
  return true;
}

/// Sweeps the lanes of a panel that are `wanted`. `tiles` has the crossings by system, and then by tile.
template <class Scalar>
class OverlappingTiles {
  using Lines = PanelRows<Scalar>;
  using V = typename Lines::V;
  using Real = RealOf<Scalar>;

 public:
  using Mask = MaskOf<V>;

  template <class Allocator>
  OverlappingTiles(Lines& lines, const Mask* wanted, TileCrossings<Scalar>* tiles, Allocator& allocator)
      : lines_(lines),
        wanted_(wanted),
        tiles_(tiles),
        own_(allocator.template allocate<TileCrossings<V>>(packs_)),
        chains_(lines, {0, packs_}, allocator) {
    chains_.start(wanted);
  }

  static std::size_t bytes_of_a_pack(int rows) {
    return sizeof(TileCrossings<V>) + ExchangeArrays<V, Lines::M>::bytes_of_a_pack(rows);
  }

  /// Finds the crossings, and with `stores`, stores the x that is right if they agree. A chain's last tile
  /// ends in rows of the identity, so x = 0 is right there.
  void sweep(bool stores) {
    const int entry = grid_.overlap / 2, next_tile = grid_.tile_rows - grid_.overlap,
              exit = next_tile + entry;
    go_down(0, entry, &TileCrossings<V>::entry);
    go_down(entry, next_tile, &TileCrossings<V>::at_next_tile);
    go_down(next_tile, exit, &TileCrossings<V>::exit);
    chains_.eliminate(exit, grid_.tile_rows);
    go_up(exit, grid_.tile_rows, false, &TileCrossings<V>::exit);
    go_up(next_tile, exit, stores, &TileCrossings<V>::at_next_tile);
    go_up(entry, next_tile, stores, &TileCrossings<V>::entry);
    for (int pack = 0; pack < packs_; ++pack) {
      auto& line = chains_.line_of(pack);
      own_[pack].bounds = line.sweep.bounds();
      own_[pack].bounds.condition =
          select(line.wanted, own_[pack].bounds.condition, RealOf<V>(Limits<V>::infinity));
      line.wanted = line.wanted && lines_.opens_system(pack, 0);
    }
    if (stores) chains_.substitute(0, entry, true);
    for_each_line([&](int pack, int lane, LineId line) {
      tile_of(line) = get_lane<TileCrossings<Scalar>, Real>(own_[pack], lane);
    });
  }

  /// Stores x from crossings that agree, and so can work in place. The tiles must now have no overlap.
  void sweep_again() {
    for (int pack = 0; pack < packs_; ++pack) own_[pack].entry.down = ExchangingSweep<V>().memory();
    for_each_line([&](int pack, int lane, LineId line) {
      set_lane<Real>(chains_.line_of(pack).back, lane, tile_of(line).at_next_tile.up);
      if (line.tile > 0)
        set_lane<Real>(own_[pack].entry.down, lane, tile_of({line.system, line.tile - 1}).at_next_tile.down);
    });
    for (int pack = 0; pack < packs_; ++pack) chains_.line_of(pack).sweep.resume(own_[pack].entry.down);
    chains_.eliminate(0, grid_.tile_rows);
    chains_.substitute(0, grid_.tile_rows, true);
  }

 private:
  using Stop = Crossing<V> TileCrossings<V>::*;

  void go_down(int from, int to, Stop stop) {
    chains_.eliminate(from, to);
    for (int pack = 0; pack < packs_; ++pack) (own_[pack].*stop).down = chains_.line_of(pack).sweep.memory();
  }

  void go_up(int from, int to, bool stores, Stop stop) {
    chains_.substitute(from, to, stores);
    for (int pack = 0; pack < packs_; ++pack) (own_[pack].*stop).up = chains_.line_of(pack).back;
  }

  template <class Function>
  void for_each_line(const Function& function) const {
    for (int pack = 0; pack < packs_; ++pack) {
      for (int lane = 0; lane < lines_.live_lanes(pack); ++lane) {
        if (wanted_[pack][lane]) function(pack, lane, lines_.line_of(pack, lane));
      }
    }
  }

  TileCrossings<Scalar>& tile_of(LineId line) const {
    return tiles_[line.system * grid_.tiles() + line.tile];
  }

  Lines& lines_;
  const PanelGrid& grid_ = lines_.problem().grid;
  int packs_ = lines_.packs();
  const Mask* wanted_;
  TileCrossings<Scalar>* tiles_;
  TileCrossings<V>* own_;
  ExchangingChains<Lines> chains_;
};

}  // namespace trispike::detail
