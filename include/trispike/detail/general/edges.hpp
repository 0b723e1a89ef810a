// If spikes decay within every rank, the two unknowns at a seam between ranks depend on no other seam. So
// each rank needs only its neighbours' edges, and no rank gathers the reduced system.
//
// The far spikes are set to zero in the record, and a seam is solved by SpikeMerge. So a system gets the same
// bits if another system of its batch makes all the records go to their owners.
#pragma once

#include <trispike/detail/algebra/spike_merge.hpp>
#include <trispike/detail/dispatch/engine.hpp>
#include <trispike/detail/general/record.hpp>

namespace trispike::detail {

/// Is true of a system whose record cannot be reduced to its edges.
template <class Scalar>
struct EdgeFinder {
  Systems systems;
  Record<Scalar>* records;
  Edges<Scalar> edges;

  KOKKOS_FUNCTION bool operator()(Index id) const {
    Record<Scalar>& record = records[id];
    auto tip = SpikeMerge<Scalar>::from_general(record.tip);
    if (!decays(record, tip)) return true;
    tip.first.after = tip.last.before = Scalar(0);
    record.tip = SpikeMerge<Scalar>::general(tip);
    const Index number = systems.number(id);
    edges.first[number] = {tip.rhs.upper, tip.first.before, record.flags};
    edges.last[number] = {tip.rhs.lower, tip.last.after, record.flags};
    edges.before[number] = edges.after[number] = {};
    return false;
  }

 private:
  /// Near spikes of at most 0.99 give a seam a pivot of about 1/50 or more. So the seam passes the guard, and
  /// enlarges the probe by too little to show a singular matrix.
  KOKKOS_FUNCTION static bool decays(const Record<Scalar>& record,
                                     const typename SpikeMerge<Scalar>::Tip& tip) {
    using R = RealOf<Scalar>;
    constexpr R eps = Limits<Scalar>::eps, far = eps / 8, near = R(0.99), probe = 1 / (128 * 900 * eps);
    constexpr unsigned needs_care = Flag::UsesFallback | Flag::DoubtfulPivot | Flag::ScaledDown;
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
    const Edge<Scalar> before = edges.before[number], after = edges.after[number];
    Record<Scalar>& record = records[id];
    const Scalar zero(0);
    record.ends() = {seam_of(before, edges.first[number]).upper, zero, zero,
                     seam_of(edges.last[number], after).lower};
    record.flags = joined(record.flags, joined(before.flags, after.flags) & Flag::OfSystem);
  }

 private:
  KOKKOS_FUNCTION static RhsPair<Scalar> seam_of(const Edge<Scalar>& left, const Edge<Scalar>& right) {
    using Merge = SpikeMerge<Scalar>;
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
  }
};

}  // namespace trispike::detail
