// The exchange for systems of few tiles, whatever their spikes do: the tips of all tiles are merged by one
// tree. So the tiles' seams agree, and so do their outcomes.
#pragma once

#include <trispike/detail/lean/gpu/mailbox.hpp>
#include <trispike/detail/lean/gpu/tree.hpp>

namespace trispike::detail {

/// If there are few tips, each team solves the reduced systems for itself. Otherwise the lines are cut into
/// shares of `share_lines`, and one team solves each share and replies to all tiles. The shares go to the
/// teams of the last tiles, which start last.
template <class Merge, class V>
struct LineExchange {
  using Tree = LeanTree<Merge, V>;
  using Mail = Mailbox<typename Merge::Tip, V>;

  const Mail& mail;
  const TilePlace<V>& place;
  int tiles;
  const Divisor& share_lines;
  bool is_shared_out;
  typename Tree::Piece* scratch;
  int* missing;
  Neighbours<V>* neighbours;
  bool periodic;

  /// A team that has given up once does not count on others to solve their shares.
  template <class Group>
  TRISPIKE_INLINE Delivery run(const Group& group, bool has_given_up) const {
    const int lines = share_lines.value();
    const int end = is_shared_out && !has_given_up ? own_share() + lines : place.live_lines;
    TRISPIKE_NO_UNROLL
    for (int first = is_shared_out && !has_given_up ? own_share() : 0;
         first < Kokkos::min(end, place.live_lines); first += lines) {
      if (!solve_share(group, first)) return Delivery::overdue;
    }
    if (!is_shared_out) return Delivery::complete;
    const bool is_overdue = group.any(place.live_lines, [&](int line) TRISPIKE_INLINE_LAMBDA {
      if (line == 0) *missing = place.tile;
      return !mail.receive(place.tile, line, neighbours[line]);
    });
    return is_overdue ? Delivery::overdue : Delivery::complete;
  }

  /// For a tile whose lines are all refused. It need not wait, since its share has the same outcome.
  template <class Group>
  TRISPIKE_INLINE void refuse(const Group& group) const {
    if (is_shared_out) {
      for_each_leaf(group, own_share(), [&](PartitionId id, int line) {
        mail.send(id.part, line, Mail::reply, Neighbours<V>{certified_if(false, V(0)), V(0)});
      });
    }
  }

 private:
  /// The first line of the share of this tile, which may be past the last.
  TRISPIKE_INLINE int own_share() const { return (tiles - 1 - place.tile) * share_lines.value(); }
  TRISPIKE_INLINE TileShape shape() const { return {share_lines.value(), tiles}; }

  /// Calls function(leaf, line of the tile) for each tile of each line of a share.
  template <class Group, class Function>
  TRISPIKE_INLINE void for_each_leaf(const Group& group, int first, const Function& function) const {
    group.for_each(shape().partitions(), [&](int part) TRISPIKE_INLINE_LAMBDA {
      const int line = share_lines.divide_in_place(part);
      if (first + line < place.live_lines) function(PartitionId{line, part}, first + line);
    });
  }

  /// Receives the tips of the share that starts at line `first`, merges them, and hands out the neighbours.
  /// Returns false if a tip is overdue. It ends with a barrier.
  template <class Group>
  TRISPIKE_INLINE bool solve_share(const Group& group, int first) const {
    const Tree tree{scratch, shape(), share_lines};
    bool is_overdue = false;
    for_each_leaf(group, first, [&](PartitionId id, int line) TRISPIKE_INLINE_LAMBDA {
      typename Mail::Half upper, lower;
      if (mail.receive(id.part, id.part, line, upper, lower) >= 0) {
        is_overdue = true;
        Kokkos::atomic_store(missing, id.part);
      }
      tree.set_leaf(id, Mail::Half::joined(upper, lower));
    });
    if (group.vote(is_overdue)) return false;
    tree.merge(group);
    const auto neighbours_of = [&](PartitionId id) TRISPIKE_INLINE_LAMBDA {
      const Neighbours<V> of_system = Merge::close(tree.root(id.line), periodic),
                          own = tree.descend(id, of_system);
      return Neighbours<V>{certified_if(is_certified(of_system.before), own.before), own.after};
    };
    if (is_shared_out) {
      group.barrier(shape().partitions());
      for_each_leaf(group, first, [&](PartitionId id, int line) TRISPIKE_INLINE_LAMBDA {
        mail.send(id.part, line, Mail::reply, neighbours_of(id));
      });
    } else {
      group.for_each(place.live_lines, [&](int line) TRISPIKE_INLINE_LAMBDA {
        neighbours[line] = neighbours_of({line, place.tile});
      });
    }
    group.barrier();
    return true;
  }
};

}  // namespace trispike::detail
