#include "spread_targets.hpp"

#include <trispike/mpi.hpp>

#include <numeric>
#include <support/batch.hpp>
#include <support/call_views.hpp>

namespace support {
namespace {

struct {
  MPI_Comm communicator = MPI_COMM_NULL;
  long first = 0, rows = 0;
} share;

template <class Visit>
void each_index(const Extents& extent, const Visit& visit) {
  for (long l = 0; l < extent[3]; ++l) {
    for (long k = 0; k < extent[2]; ++k) {
      for (long j = 0; j < extent[1]; ++j) {
        for (long i = 0; i < extent[0]; ++i) visit(Extents{i, j, k, l});
      }
    }
  }
}

Extents in_whole(Extents index, int axis) {
  index[axis] += share.first;
  return index;
}

/// A copy of this rank's rows between NaNs. Every third rank reverses the layout.
Array own_rows(Array& whole, int axis, gallery::Kind kind) {
  Array own{{}, whole.extent, {}, 1};
  own.extent[axis] = share.rows;
  std::array order{0, 1, 2, 3};
  std::sort(order.begin(), order.end(),
            [&](int one, int other) { return whole.stride[one] < whole.stride[other]; });
  if (own_rank() % 3 == 2) std::reverse(order.begin(), order.end());
  long span = 1;
  for (const int next : order) {
    own.stride[next] = span;
    span *= own.extent[next] + (next == axis ? 1 : 0);
  }
  own.memory.assign(span + 2, kind.round({NAN, NAN}));
  each_index(own.extent, [&](const Extents& index) { own[index] = whole[in_whole(index, axis)]; });
  return own;
}

std::vector<trispike::Status> solve_spread(Call& call, gallery::Kind kind,
                                           std::vector<trispike::Status> (*solve_own)(Call&)) {
  const int axis = call.options.axis;
  const auto arrays = {&Call::dl, &Call::d, &Call::du, &Call::f, &Call::x};
  Call before = call;
  for (const auto array : arrays) before.*array = own_rows(call.*array, axis, kind);
  Call own = before;
  const std::vector<trispike::Status> status = solve_own(own);

  Array gathered = call.x;
  gathered.memory.assign(gathered.memory.size(), 0);
  each_index(own.x.extent, [&](const Extents& index) {
    gathered[in_whole(index, axis)] = std::exchange(own.x[index], before.x[index]);
  });
  MPI_Allreduce(MPI_IN_PLACE, gathered.memory.data(), 2 * static_cast<int>(gathered.memory.size()),
                MPI_UINT64_T, MPI_BOR, share.communicator);
  each_index(call.x.extent, [&](const Extents& index) { call.x[index] = gathered[index]; });
  for (const auto array : arrays)
    EXPECT_TRUE(same_bits((own.*array).memory, (before.*array).memory)) << "memory outside x changed";

  std::vector<trispike::Status> of_first = status;
  MPI_Bcast(of_first.data(), static_cast<int>(status.size()), MPI_INT, 0, share.communicator);
  EXPECT_EQ(status, of_first);
  return of_first;
}

template <class Scalar>
std::vector<trispike::Status> solve_own(Call& call) {
  using namespace trispike::detail;
  using Exec = Kokkos::DefaultExecutionSpace;
  return with_views<Exec, Scalar>(call, [&](const auto& plain, const auto& f, const auto& x) {
    const FormedMatrix<Exec, Scalar> matrix(call, operands_of<Scalar>(plain));
    DistributedPlanState<Exec, Scalar> plan({"solve_own"}, Exec(), share.communicator, matrix.operands,
                                            operand_of(x), call.options, !mpi_reads_device_memory());
    matrix.with_functors([&](const auto& functors) {
      plan.solve({"solve_own"}, Exec(), matrix.operands, functors, operand_of(f), operand_of(x));
    });
    return plan.status();
  });
}

template <class Scalar>
Target spread_target() {
  static constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  return {kind.name(), kind, [](Call& call) { return solve_spread(call, kind, solve_own<Scalar>); }};
}

}  // namespace

int own_rank(MPI_Comm communicator) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

int rank_count(MPI_Comm communicator) {
  int count = 0;
  MPI_Comm_size(communicator, &count);
  return count;
}

long share_rows(const std::vector<long>& pattern, MPI_Comm communicator) {
  long total = 0;
  for (int rank = 0; rank < rank_count(communicator); ++rank) {
    const long rows = pattern[rank % pattern.size()];
    if (rank == own_rank(communicator)) share = {communicator, total, rows};
    total += rows;
  }
  return total;
}

std::vector<Target> spread_targets() {
  std::vector<Target> all;
  for_each_built_scalar([&]<class Scalar>() { all.push_back(spread_target<Scalar>()); });
  return all;
}

}  // namespace support
