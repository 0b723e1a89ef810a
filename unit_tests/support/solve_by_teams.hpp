// Runs a GPU's engine without a plan, so that a test can choose its space and its patience, and see its
// outcomes.
#pragma once

#include <trispike/detail/dispatch/team_engine.hpp>
#include <trispike/plan.hpp>

#include "call_views.hpp"

namespace support {

/// Counts the outcomes that the lean stage has left in the workspace, for a batch along one axis.
template <class Scalar, class Space, class Memory>
void count_outcomes(const Space& space, const Call& call, const Memory& workspace) {
  using namespace trispike::detail;
  const Batch batch{call.x.extent[0], {call.x.extent[1], 1, 1}, call.x.stride[0] > 1};
  const LeanRoute route =
      choose_route(batch, TeamKernels<Space, Scalar, PlainForm>::Built::on(device_traits(space))).lean;
  const auto copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), workspace);
  WorkspaceAllocator allocator(copy.data(), copy.size());
  const LeanMemory memory(allocator, route.exchange, batch.count(), route.grid.tiles.value(), sizeof(Scalar));
  const std::span outcomes(
      memory.outcomes, batch.count() * (route.exchange == Exchange::tails ? route.grid.tiles.value() : 1));
  call.teams->deferred = std::ranges::count(outcomes, Outcome::deferred);
  call.teams->refused = std::ranges::count(outcomes, Outcome::refused);
  call.teams->has_second_pass = memory.ledger->last_unfinished == memory.ledger->stamp;
}

/// `Teams` has the members of a TeamEngine on `space`. Its workspace starts full of rubbish. `AsShare` solves
/// dominant rings as a rank's share on the host, which then closes on itself.
template <class Scalar, class Teams, bool AsShare = false, class Space>
std::vector<trispike::Status> solve_by_teams_on(const Space& space, Call& call) {
  using namespace trispike::detail;
  using Exec = std::conditional_t<runs_on_host<Space>, Kokkos::DefaultHostExecutionSpace, Space>;
  return with_views<Exec, Scalar>(call, [&](const auto& matrix, const auto& f, const auto& x) {
    const FormedMatrix<Exec, Scalar> formed(call, operands_of<Scalar>(matrix));
    const Shape shape = checked_shape({"solve_by_teams"}, formed.operands, operand_of(x), call.options);
    Kokkos::View<trispike::Status*, typename Exec::memory_space> status("status", shape.systems());
    if (x.size() == 0) return status;
    const Kokkos::View<char*, typename Exec::memory_space> memory(
        "workspace", Teams::workspace_bytes(shape.rows(), shape.systems(), AsShare));
    static unsigned char rubbish = 0;
    rubbish += 85;
    Kokkos::deep_copy(memory, static_cast<char>(rubbish | 0x10));
    Kokkos::deep_copy(status, trispike::Status::InvalidArgument);
    const Indexing indexing(shape, operand_of(x));
    const Sources<Scalar> sources = make_sources<Scalar>(indexing, formed.operands);
    std::vector<Record<Scalar>> records(AsShare ? shape.systems() : 0);
    std::vector<unsigned> needs(Needs::word_count(shape.systems()));
    const auto close_rings = [&](Round /*round*/) {
      for (Record<Scalar>& record : records) {
        const auto tip = SpikeMerge<Scalar>::from_general(record.tip);
        SpikeMerge<Scalar>::close(tip, true, record.ends(), {Elimination::diagonal_pivoting, shape.rows()});
        status(&record - records.data()) = status_of(record.flags);
      }
    };
    Workspace workspace{
        memory.data(), memory.size(), AsShare ? records.data() : nullptr, close_rings, {needs.data()}};
    if (call.teams != nullptr) workspace.patience = call.teams->patience;
    ErasedFunctors<Scalar> functors;
    if constexpr (runs_on_host<Exec>) functors = ErasedFunctors<Scalar>(&formed.functors);
    Teams::enqueue(
        space,
        make_problem(indexing, sources, formed.operands.bounds, operand_of(f), operand_of(x), status.data()),
        {sources, functors}, elimination_for(call.options.method, sources.is_diffusion()), workspace);
    Exec().fence();
    if (call.teams != nullptr) count_outcomes<Scalar>(space, call, memory);
    return status;
  });
}

}  // namespace support
