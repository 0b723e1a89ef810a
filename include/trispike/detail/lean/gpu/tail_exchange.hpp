// The exchange for systems of many tiles. Where spikes fall below rounding within a tile, each seam is a 2x2
// system, which the tiles on its two sides solve alike. The terms of further seams are added until their
// factors underflow, so the tail of a point source keeps its digits.
#pragma once

#include <trispike/detail/lean/gpu/mailbox.hpp>
#include <trispike/detail/lean/gpu/tree.hpp>

namespace trispike::detail {

/// Seam j has y[j], the last unknown of tile j, and z[j], the first of tile j + 1. Merging those two tiles
/// gives each as G + W y[j-1] + V z[j+1]. With W and V below eps / 8, a term that leaves a seam and returns
/// to it is below rounding. So `y[j] = G + W y[j-1]` carries the terms from the left, and
/// `z[j] = G + V z[j+1]` the terms from the right. Which terms a line takes depends only on its tips, and not
/// on how far it happened to look.
template <class Merge, class V>
struct TailExchange {
  using R = RealOf<V>;
  using Tip = typename Merge::Tip;
  using Mail = Mailbox<Tip, V>;
  /// One of the two recurrences, at one seam
  struct Link {
    V rhs, factor;
  };
  static constexpr R largest_factor = Limits<V>::eps / 8;
  /// The seams within which a product of such factors underflows
  static constexpr int longest_reach =
      -std::numeric_limits<R>::min_exponent / (std::numeric_limits<R>::digits + 2) + 1;

  const Mail& mail;
  const TilePlace<V>& own;
  int tiles, lines;
  Aligned<Link>* links;
  int* reaches;  ///< By line
  int* missing;
  Neighbours<V>* neighbours;
  bool periodic;
  bool is_open;  ///< Whether the system continues on other ranks

  TRISPIKE_INLINE static constexpr int links_for(int line_count) {
    return 2 * (longest_reach + 1) * line_count;
  }

  /// Finds each line's neighbours. A line first reads as many seams as it would need if the spikes of the
  /// other tiles decayed as fast as its own.
  template <class Group, class Tree>
  TRISPIKE_INLINE Delivery run(const Group& group, const Tree& tree) const {
    const bool some_decay = group.any(lines, [&](int line) TRISPIKE_INLINE_LAMBDA {
      return (reaches[line] = line < own.live_lines ? likely_reach(tree.root(line)) : 0) > 0;
    });
    if (!some_decay) return Delivery::needless;
    TRISPIKE_NO_UNROLL
    for (;;) {
      bool is_overdue = false;
      group.for_each_partition(Kokkos::min(group.shape.parts, 2 * longest_reach),
                               [&](PartitionId id) TRISPIKE_INLINE_LAMBDA {
                                 TRISPIKE_NO_UNROLL
                                 for (int task = id.part, tasks = 2 * reaches[id.line];
                                      task < tasks && !is_overdue; task += group.shape.parts)
                                   is_overdue = !find_link(task % 2, task / 2 + 1, id.line);
                               });
      if (group.vote(is_overdue)) return Delivery::overdue;
      for (int done = 0; done < 2; done += group.shape.parts) {
        group.for_each_partition(Kokkos::min(group.shape.parts, 2),
                                 [&](PartitionId id)
                                     TRISPIKE_INLINE_LAMBDA { add_terms(done + id.part, id.line); });
      }
      group.barrier(2 * lines);
      const bool goes_on =
          group.any(own.live_lines, [&](int line) TRISPIKE_INLINE_LAMBDA { return find_neighbours(line); });
      if (!goes_on) return Delivery::complete;
    }
  }

 private:
  /// The seams on each side within which the line's own far spikes would underflow, or 0 if they
  /// are not small.
  TRISPIKE_INLINE static int likely_reach(const Tip& tip) {
    const R far = larger(magnitude(tip.first.after), magnitude(tip.last.before));
    constexpr int shift = std::numeric_limits<R>::digits - 1 - (sizeof(R) == 8 ? 32 : 0);
    constexpr int range = 1 - std::numeric_limits<R>::min_exponent;
    const int bits_lost = range + 1 - static_cast<int>(exponent_bits(far) >> shift);
    const int reach =
        1 + static_cast<int>((range - 0.5F) * reciprocal(static_cast<float>(Kokkos::max(bits_lost, 1))));
    return both(is_certified(tip.rhs.upper), far <= largest_factor) ? Kokkos::min(reach, int{longest_reach})
                                                                    : 0;
  }

  /// Side 0 is the left. Place 0 has only the factor by which the other side's terms cross this tile.
  TRISPIKE_INLINE Aligned<Link>& link_at(int side, int place, int line) const {
    return links[(2 * place + side) * lines + line];
  }

  /// Solves the seam that is `place` seams away. Its link is not certified unless the seam is, and is nearly
  /// independent of the others. Returns false if a letter is overdue.
  TRISPIKE_INLINE bool find_link(int side, int place, int line) const {
    int left = own.tile + (side == 0 ? -place : place - 1);
    if (unlikely_branch(periodic && (left < 0 || left >= tiles))) left = (left % tiles + tiles) % tiles;
    const int right = periodic && left + 1 == tiles ? 0 : left + 1;
    typename Merge::Seam seam{};
    bool holds = !is_open;
    if (left >= 0 && right < tiles) {
      typename Mail::Half first, last;
      if (const int late = mail.receive(right, left, line, first, last); late >= 0) {
        Kokkos::atomic_store(missing, late);
        return false;
      }
      const Tip merged = Merge::merge(Mail::Half::joined({}, last), Mail::Half::joined(first, {}), seam);
      holds = both(is_certified(merged.rhs.upper), larger(seam.y.size(), seam.z.size()) <= largest_factor);
    }
    link_at(side, place, line) = {{certified_if(holds, side == 0 ? seam.rhs.upper : seam.rhs.lower),
                                   side == 0 ? seam.y.before : seam.z.after}};
    if (place == 1) link_at(side, 0, line).value.factor = side == 0 ? seam.y.after : seam.z.before;
    return true;
  }

  /// Leaves the sum of one side's terms in its first link, with the factor of the first term that it lacks.
  TRISPIKE_INLINE void add_terms(int side, int line) const {
    const int reach = reaches[line];
    Link sum = Aligned<Link>(link_at(side, 1, line)).value;
    TRISPIKE_NO_UNROLL
    for (int place = 2; both(place <= reach, matters(sum.factor)); ++place) {
      const Link link = Aligned<Link>(link_at(side, place, line)).value;
      sum = {mul_add(sum.factor, link.rhs, sum.rhs), times(sum.factor, link.factor)};
    }
    link_at(side, 1, line) = {sum};
  }

  TRISPIKE_INLINE static bool matters(const V& factor) { return magnitude(factor) >= Limits<V>::min; }

  /// If the line's reach was too short and can be longer, this lengthens it and returns true.
  TRISPIKE_INLINE bool find_neighbours(int line) const {
    const int reach = reaches[line];
    const Link left = Aligned<Link>(link_at(0, 1, line)).value,
               right = Aligned<Link>(link_at(1, 1, line)).value;
    const bool holds = both(reach > 0, both(is_certified(left.rhs), is_certified(right.rhs)));
    const bool ended = both(!matters(left.factor), !matters(right.factor));
    neighbours[line] = {
        certified_if(both(holds, ended), mul_add(link_at(0, 0, line).value.factor, right.rhs, left.rhs)),
        mul_add(link_at(1, 0, line).value.factor, left.rhs, right.rhs)};
    if (!holds || ended || reach == longest_reach) return false;
    reaches[line] = longest_reach;
    return true;
  }
};

}  // namespace trispike::detail
