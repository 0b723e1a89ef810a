// One rank's part in a solve of bands or blocks. Every rank gathers all tips, and solves for them itself.
#pragma once

#include <trispike/detail/plan/plan_state.hpp>
#include <trispike/detail/reduction/ranks.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
class WideShare {
 public:
  /// Several ranks have rows, and this is one.
  void solve(const Exec& exec, Ranks& ranks, const PlanState<Exec, Scalar>& plan, const WideOperands& matrix,
             const Operand& f, const Operand& x) {
    // Tips are exchanged by the systems' ids, so all ranks count those as if the last index were fastest.
    Operand order = lines_of(plan.shape, x);
    for (int axis = 0; axis < max_rank; ++axis)
      order.stride[axis] = axis == plan.shape.options.axis ? max_rank + 1 : max_rank - axis;
    auto problem = wide_problem<Scalar>(Indexing(plan.shape, order), matrix, f, x, plan.status.data());
    const bool is_ring = std::exchange(problem.matrix.is_ring, false);
    problem.matrix.open_before = ranks.has_previous(is_ring);
    problem.matrix.open_after = ranks.has_next(is_ring);
    const wide::RankShare share{
        ranks.place(), ranks.holders(), is_ring,
        [&](wide::Joining how, std::span<char> array) { join(exec, ranks, how, array); }};
    wide::Engine<Exec, Scalar>::solve(exec, problem, plan.wide_settings(), plan.room(), nullptr, &share);
  }

 private:
  /// A GPU's arrays pass through the host.
  void join(const Exec& exec, Ranks& ranks, wide::Joining how, std::span<char> array) {
    const Kokkos::View<char*, typename Exec::memory_space> own(array.data(), array.size());
    if (!runs_on_host<Exec>) staged_.resize(std::max(staged_.size(), array.size()));
    const Kokkos::View<char*, Kokkos::HostSpace> message(runs_on_host<Exec> ? array.data() : staged_.data(),
                                                         array.size());
    if (!runs_on_host<Exec>) Kokkos::deep_copy(exec, message, own);
    exec.fence("trispike::hand_to_mpi");
    if (how == wide::Joining::gather) ranks.gather_all(message.data(), message.size());
    if (how == wide::Joining::any_bits) ranks.join_bits(message.data(), message.size());
    if (how == wide::Joining::largest) ranks.keep_largest(message.data(), message.size());
    if (runs_on_host<Exec>) return;
    Kokkos::deep_copy(exec, own, message);
    exec.fence("trispike::take_from_mpi");
  }

  std::vector<char> staged_;
};

}  // namespace trispike::detail
