// The merges over the leaves of a tile, in a team's scratch.
#pragma once

#include <algorithm>
#include <trispike/detail/backend/scratch_copies.hpp>
#include <trispike/detail/core/tile_grid.hpp>

#include "element.hpp"
#include "tuning.hpp"

namespace trispike::detail::wide::leaves {

/// The round with span s merges the elements that start at leaves 2is and 2is + s. The merged element takes
/// the left one's node, and the seam the right one's. Its unknowns are those of that leaf's first step. The
/// order of operations depends only on the leaves' positions, so a tree over tiles of a power of two leaves
/// continues the trees within them.
template <class N, LeafTuning tuning>
struct ElementTree {
  static constexpr int K = tuning.size, threads = tuning.threads;
  static constexpr int staged_words = tuning.is_staged ? (2 * K + 2) * K * tuning.steps : 1;
  static constexpr int most_lines = threads / 2;

  /// A leaf's unknowns on their way to memory
  struct Parcel {
    N x[tuning.steps][K];
    N* destination;
    int count;
  };
  struct Solved {
    N x[K], after[K];  ///< Only a line's first leaf has `after`, which is the step after its last leaf.
    union {
      Seam<N, K> seam;
      Parcel parcel;
    };
  };
  union Node {
    Element<N, K> element;
    Solved solved;
    N staged[staged_words];
    Piece<char>
        pieces[(std::max({sizeof(Element<N, K>), sizeof(Solved), staged_words * sizeof(N)}) + 15) / 16 |
               1];  ///< An odd size avoids bank conflicts.
  };
  struct Scratch {
    Node nodes[threads + threads / 8];
    int leaves[most_lines];  ///< Of each line in this tile. It is 0 for a line that is not to be solved.
  };

  Scratch& scratch;
  TileShape shape;
  const Divisor& by_lines;

  /// A round reads nodes a power of two apart. A gap after each row of banks spreads them over all banks.
  TRISPIKE_INLINE Node& node(PartitionId id) const {
    const auto index = static_cast<unsigned>(shape.index(id));
    return scratch.nodes[index + index / 8];
  }

  /// The leaves must be visible. Afterwards, only thread l is sure to see the root of line l.
  template <class Group>
  TRISPIKE_INLINE void merge(const Group& group) const {
    TRISPIKE_NO_UNROLL
    for (int span = 1; span < shape.parts; span *= 2) {
      for_each_merge(group, span, [&](int line, int middle) TRISPIKE_INLINE_LAMBDA {
        Node& right = node({line, middle});
        const ElementMerge<N, K> merged(node({line, middle - span}).element, right.element);
        right.solved.seam = merged.seam();
      });
      group.barrier(merges_of(span));
    }
  }

  /// Thread l must have given the first leaf of line l its `x` and `after`. It ends with a barrier.
  template <class Group>
  TRISPIKE_INLINE void descend(const Group& group) const {
    TRISPIKE_NO_UNROLL
    for (int span = static_cast<int>(Kokkos::Experimental::bit_floor_builtin(shape.parts - 1U)); span > 0;
         span /= 2) {
      group.barrier(merges_of(span));
      for_each_merge(group, span, [&](int line, int middle) TRISPIKE_INLINE_LAMBDA {
        Solved& own = node({line, middle}).solved;
        own.seam.solve(first_step({line, middle - span}), first_step({line, middle + span}), own.x);
      });
    }
    group.barrier();
  }

  /// The unknowns of a leaf's first step, or of the step after the line's last leaf.
  TRISPIKE_INLINE auto first_step(PartitionId id) const -> const N (&)[K] {
    return id.part < scratch.leaves[id.line] ? node(id).solved.x : node({id.line, 0}).solved.after;
  }

 private:
  TRISPIKE_INLINE int merges_of(int span) const {
    const int shift = Kokkos::Experimental::countr_zero_builtin(2U * span);
    return ((shape.parts - 1 + span) >> shift) * shape.lines;
  }

  /// Calls function(line, the first leaf of the right element).
  template <class Group, class Function>
  TRISPIKE_INLINE void for_each_merge(const Group& group, int span, const Function& function) const {
    int pair = group.rank();
    const int line = by_lines.divide_in_place(pair), middle = (2 * pair + 1) * span;
    if (middle < shape.parts && middle < scratch.leaves[line]) function(line, middle);
  }
};

}  // namespace trispike::detail::wide::leaves
