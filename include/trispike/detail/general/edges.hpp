// If spikes decay within every rank, the two unknowns at a seam between ranks depend on no other seam. So
// each rank needs only its neighbours' edges, and no rank gathers the reduced system.
//
// That drops the terms of the far spikes. A rank objects unless they are too small to change its own
// two end values. The edges solve a system if no rank objects to it, whatever becomes of the other
// systems of its batch.
#pragma once

#include <trispike/detail/algebra/spike_merge.hpp>
#include <trispike/detail/dispatch/engine.hpp>
#include <trispike/detail/general/record.hpp>

namespace trispike::detail {

/// The ends of a rank's share of one system.
template <class Scalar>
KOKKOS_FUNCTION Ends<Scalar> ends_from(const Edges<Scalar>& edges, Index number) {
  using Merge = SpikeMerge<Scalar>;
  const auto seam_of = [](const Edge<Scalar>& left, const Edge<Scalar>& right) {
    typename Merge::Tip left_tip{}, right_tip{}, merged;
    left_tip.rhs.lower = left.rhs;
    left_tip.last.after = left.spike;
    right_tip.rhs.upper = right.rhs;
    right_tip.first.before = right.spike;
    typename Merge::Seam seam;
    typename Merge::Replay unused;
    Merge::merge_by(reciprocal(Merge::pivot_of(left_tip, right_tip)), left_tip, right_tip, merged, seam,
                    unused);
    return seam.rhs;
  };
  return {seam_of(edges.before[number], edges.first[number]).upper, Scalar(0), Scalar(0),
          seam_of(edges.last[number], edges.after[number]).lower};
}

template <class Scalar>
struct EdgeFinder {
  Systems systems;
  const Record<Scalar>* records;
  Edges<Scalar> edges;

  KOKKOS_FUNCTION void operator()(Index id) const {
    const Record<Scalar>& record = records[id];
    const auto tip = SpikeMerge<Scalar>::from_general(record.tip);
    const Index number = systems.number(id);
    edges.first[number] = {tip.rhs.upper, tip.first.before, record.flags};
    edges.last[number] = {tip.rhs.lower, tip.last.after, record.flags};
    edges.before[number] = edges.after[number] = {};
  }
};

/// Records whether this rank objects to a system, and returns true if it does.
template <class Scalar>
struct EdgeObjector {
  Systems systems;
  const Record<Scalar>* records;
  Edges<Scalar> edges;

  KOKKOS_FUNCTION bool operator()(Index id) const {
    const Index number = systems.number(id);
    const auto tip = SpikeMerge<Scalar>::from_general(records[id].tip);
    const Ends<Scalar> ends = ends_from(edges, number);
    const bool agrees =
        decays(records[id], tip) &&
        is_negligible(times(tip.first.after, ends.after), tip.rhs.upper,
                      times(tip.first.before, ends.before)) &&
        is_negligible(times(tip.last.before, ends.before), tip.rhs.lower, times(tip.last.after, ends.after));
    edges.objections[number] = agrees ? 0 : 1;
    return !agrees;
  }

 private:
  using R = RealOf<Scalar>;
  static constexpr R eps = Limits<Scalar>::eps;

  KOKKOS_FUNCTION static bool is_negligible(const Scalar& term, const Scalar& one, const Scalar& other) {
    return magnitude(term) <= eps / 4 * (magnitude(one) + magnitude(other));
  }

  /// Near spikes of at most 0.99 give a seam a pivot of about 1/50 or more. So the seam passes the guard, and
  /// enlarges the probe by too little to show a singular matrix. Dominant rows need no later round.
  KOKKOS_FUNCTION static bool decays(const Record<Scalar>& record,
                                     const typename SpikeMerge<Scalar>::Tip& tip) {
    constexpr R far = eps / 8, near = R(0.99), probe = 1 / (128 * 900 * eps);
    constexpr unsigned needs_care =
        Flag::UsesFallback | Flag::DoubtfulPivot | Flag::ScaledDown | Flag::NotDominant;
    return !has(record.flags, needs_care) && status_of(record.flags) == Status::Ok &&
           magnitude(tip.first.after) <= far && magnitude(tip.last.before) <= far &&
           magnitude(tip.first.before) <= near && magnitude(tip.last.after) <= near &&
           (!record.has_probe() || magnitude(record.probe.upper) + magnitude(record.probe.lower) <= probe);
  }
};

template <class Scalar>
struct EdgeJoiner {
  Systems systems;
  Record<Scalar>* records;
  Edges<Scalar> edges;

  KOKKOS_FUNCTION void operator()(Index id) const {
    const Index number = systems.number(id);
    if (edges.objections[number] != 0) return;
    records[id].ends() = ends_from(edges, number);
    records[id].flags =
        joined(edges.first[number].flags,
               joined(edges.before[number].flags, edges.after[number].flags) & Flag::OfSystem);
  }
};

}  // namespace trispike::detail
