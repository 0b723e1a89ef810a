// A team merges the leaves of a tile. If a line has several tiles, their elements are the leaves of the next
// level, and a second pass over each tile solves it. So nothing is written before a whole system is
// certified.
#pragma once

#include "../dissection.hpp"
#include "../team_launches.hpp"
#include "../whole/systems.hpp"
#include "tree.hpp"

namespace trispike::detail::wide::leaves {

/// A tile's element, which the level above replaces by the unknowns of its first step.
template <class N, int K>
union TileRecord {
  Element<N, K> element;
  N x[K];
};

/// The tiles of one level.
template <class N, int K>
struct Level {
  TileShape shape;
  Divisor by_lines, by_parts;
  Divisor by_fastest;  ///< Teams are counted over the groups of interleaved lines first, or else over tiles.
  bool is_interleaved;
  Index leaf_rows;            ///< The rows of x below one leaf
  Index leaves;               ///< Of the longest line
  int tiles;                  ///< Of the longest line
  TileRecord<N, K>* records;  ///< By line and tile. They are null at the top.
};

/// The systems, and which of them are to be dissected.
template <class N>
struct DissectedSystems : WholeSystems<N> {
  Lengths lengths;
  int multiple;  ///< Of its rows. A ring must consist of whole steps.

  /// A line that is not to be dissected has no steps.
  TRISPIKE_INLINE Line dissected(Index id) const {
    Line own = this->line(id).line;
    if (this->systems.is_ragged() && (!lengths.has(own.steps) || own.steps % multiple != 0)) own.steps = 0;
    return own;
  }
};

template <class N, LeafTuning tuning, class Group>
class Tile {
  static constexpr int K = tuning.size;

 public:
  using Tree = ElementTree<N, tuning>;

  const Tree tree;
  PartitionId id;  ///< This thread's leaf in the tile
  Index first_id;  ///< Of the tile's first line
  int tile;

  TRISPIKE_INLINE Tile(const Group& group, char* memory, const DissectedSystems<N>& batch,
                       const Level<N, K>& level, int team)
      : tree{*reinterpret_cast<typename Tree::Scratch*>(memory), level.shape, level.by_lines},
        group_(group),
        batch_(batch),
        level_(level) {
    const int fastest = level.by_fastest.divide_in_place(team);
    tile = level.is_interleaved ? team : fastest;
    first_id = Index{level.is_interleaved ? fastest : team} * level.shape.lines;
    int slower = group.rank();
    const int faster = (level.is_interleaved ? level.by_lines : level.by_parts).divide_in_place(slower);
    id = level.is_interleaved ? PartitionId{faster, slower} : PartitionId{slower, faster};
  }

  TRISPIKE_INLINE Index leaf() const { return Index{tile} * level_.shape.parts + id.part; }
  TRISPIKE_INLINE bool has_leaf() const {
    return id.line < level_.shape.lines && id.part < tree.scratch.leaves[id.line];
  }

  /// Counts the leaves of the lines for which is_wanted(system) holds. It is a barrier, and tells whether
  /// there are any.
  template <class IsWanted>
  TRISPIKE_INLINE bool open(const IsWanted& is_wanted) const {
    return group_.any(level_.shape.lines, [&](int line) TRISPIKE_INLINE_LAMBDA {
      const Index system = first_id + line;
      const Index leaves = system < batch_.lines && is_wanted(system) ? leaves_of(system) : 0;
      return (tree.scratch.leaves[line] = static_cast<int>(Kokkos::clamp<Index>(
                  leaves - Index{tile} * level_.shape.parts, 0, level_.shape.parts))) > 0;
    });
  }

  /// Merges the leaves. Unless that ends the pass, it then finds the unknowns of each leaf's first step, and
  /// takes the leaves from the lines that are not certified.
  TRISPIKE_INLINE void solve(Pass pass) const {
    group_.barrier();
    tree.merge(group_);
    connect(pass);
    if (pass != Pass::Reduce) tree.descend(group_);
  }

  /// What thread l does at the root of line l. A line without leaves is refused.
  TRISPIKE_INLINE void connect(Pass pass) const {
    const int line = group_.rank();
    const Index system = first_id + line;
    if (line >= level_.shape.lines || system >= batch_.lines) return;
    typename Tree::Node& root = tree.node({line, 0});
    TileRecord<N, K>* const records = level_.records + system * level_.tiles;
    bool holds = tree.scratch.leaves[line] > 0;
    if (pass == Pass::Reduce) {
      if (!holds) root.element = {}, root.element.refuse();
      records[tile].element = root.element;
      return;
    }
    N x[K] = {}, after[K] = {};
    if (pass == Pass::Whole) {
      holds = holds && ElementMerge<N, K>::close(root.element, x);
      batch_.conclude(batch_.line(system), holds ? 0U : Finding::Grew);
    } else if (holds) {
      // A chain's last step has no entries for the step after it, which may then be its first, as in a ring.
      const int next = (tile + Index{1}) * level_.shape.parts < leaves_of(system) ? tile + 1 : 0;
      TRISPIKE_UNROLL
      for (int c = 0; c < K; ++c) x[c] = records[tile].x[c], after[c] = records[next].x[c];
      holds = batch_.outcomes[system] == Outcome::solved;
    }
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c)
      root.solved.x[c] = x[c], root.solved.after[c] = pass == Pass::Whole ? x[c] : after[c];
    if (!holds) tree.scratch.leaves[line] = 0;
  }

 private:
  TRISPIKE_INLINE Index leaves_of(Index system) const {
    if (!batch_.systems.is_ragged()) return level_.leaves;
    return (batch_.dissected(system).steps + level_.leaf_rows - 1) / level_.leaf_rows;
  }

  const Group& group_;
  const DissectedSystems<N>& batch_;
  const Level<N, K>& level_;
};

/// The kernel of the levels above the rows.
template <class N, LeafTuning tuning>
struct RecordKernel {
  static constexpr int K = tuning.size, resident_teams = 1;
  static constexpr bool often_idles = true;
  using Scratch = typename ElementTree<N, tuning>::Scratch;

  DissectedSystems<N> batch;
  Level<N, K> level;
  TileRecord<N, K>* leaves;
  Pass pass;
  Grid grid{};
  ScratchPlan scratch_plan{};

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int /*league*/) const {
    const Tile<N, tuning, Group> tile(group, memory, batch, level, rank);
    tile.open([](Index /*system*/) { return true; });
    TileRecord<N, K>* const own = leaves + ((tile.first_id + tile.id.line) * level.leaves + tile.leaf());
    if (tile.has_leaf()) tile.tree.node(tile.id).element = own->element;
    tile.solve(pass);
    if (pass == Pass::Reduce || !tile.has_leaf()) return;
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c) own->x[c] = tile.tree.first_step(tile.id)[c];
  }
};

}  // namespace trispike::detail::wide::leaves
