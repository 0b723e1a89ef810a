// Without a GPU, the host runs its kernels: the same schedule, tuning, staging and merge tree.
#pragma once

#include <trispike/detail/dispatch/team_engine.hpp>
#include <trispike/plan.hpp>

#include "call_views.hpp"

namespace support {

/// `Teams` is a TeamEngine on `Space`. Its workspace starts full of rubbish. `AsShare` solves dominant rings
/// as a rank's share, which then closes on itself; one that takes two passes is reported.
template <class Scalar, class Space, class Teams, bool AsShare = false>
std::vector<trispike::Status> solve_by_teams_of(Call& call) {
  using namespace trispike::detail;
  using Exec = Kokkos::DefaultHostExecutionSpace;
  return with_views<Exec, Scalar>(call, [&](const auto& matrix, const auto& f, const auto& x) {
    const FormedMatrix<Exec, Scalar> formed(call, operands_of<Scalar>(matrix));
    const Shape shape = checked_shape({"solve_by_teams"}, formed.operands, operand_of(x), call.options);
    Kokkos::View<trispike::Status*, Kokkos::HostSpace> status("status", shape.systems());
    if (x.size() == 0) return status;
    const Kokkos::View<char*, Kokkos::HostSpace> workspace(
        "workspace", Teams::workspace_bytes(shape.rows(), shape.systems(), AsShare));
    static unsigned char rubbish = 0xff;
    std::fill_n(workspace.data(), workspace.size(), rubbish += 85);
    std::fill_n(status.data(), status.size(), trispike::Status::InvalidArgument);
    const Indexing indexing(shape, operand_of(x));
    const Sources<Scalar> sources = make_sources<Scalar>(indexing, formed.operands);
    std::vector<Record<Scalar>> records(AsShare ? shape.systems() : 0);
    const auto close_rings = [&] {
      for (Record<Scalar>& record : records) {
        const auto tip = SpikeMerge<Scalar>::from_general(record.tip);
        SpikeMerge<Scalar>::close(tip, true, record.ends(), {Elimination::diagonal_pivoting, shape.rows()});
        status(&record - records.data()) = status_of(record.flags);
      }
    };
    Teams::enqueue(
        Space{},
        make_problem(indexing, sources, formed.operands.lengths, operand_of(f), operand_of(x), status.data()),
        {sources, ErasedFunctors<Scalar>(&formed.functors)},
        elimination_for(call.options.method, sources.is_diffusion()),
        {workspace.data(), workspace.size(), AsShare ? records.data() : nullptr, close_rings});
    return status;
  });
}

}  // namespace support
