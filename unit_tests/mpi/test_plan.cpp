// The public calls: what they refuse, what they allocate, and whose messages they touch.
#include <trispike/mpi.hpp>

#include <gallery/views.hpp>

#include "spread_targets.hpp"

namespace {

using support::own_rank;
using support::rank_count;
using trispike::Status;
using Exec = Kokkos::DefaultExecutionSpace;
using Table = Kokkos::View<double**, Kokkos::LayoutLeft>;
using Plan = trispike::mpi::Plan<Exec, double>;

/// Its rows sum to 1, so x = f for a constant f.
const auto ring = trispike::periodic(-1.0, 3.0, -1.0);

Table filled(long rows, long columns, double value) {
  Table table("table", rows, columns);
  Kokkos::deep_copy(table, value);
  return table;
}

void expect_all(const Table& table, double value) {
  const gallery::Vector entries = gallery::to_vector(Kokkos::View<double*>(table.data(), table.size()));
  EXPECT_TRUE(std::all_of(entries.begin(), entries.end(),
                          [&](auto entry) { return std::abs(entry - value) < 1e-14; }));
}

template <class Call>
void expect_refusal(const Call& call, const std::string& words) {
  try {
    call();
    ADD_FAILURE() << "no refusal with \"" << words << '"';
  } catch (const std::invalid_argument& error) {
    const std::string message = error.what();
    EXPECT_TRUE(message.starts_with("trispike::mpi::") && message.find(words) != std::string::npos)
        << message;
  }
}

TEST(SpreadPlan, SolvesOnceOrInPlace) {
  const Table f = filled(own_rank() + 2, 5, 2), x = filled(own_rank() + 2, 5, 0);
  EXPECT_TRUE(trispike::mpi::solve(Exec(), MPI_COMM_WORLD, ring, f, x).ok());
  expect_all(x, 2);
  EXPECT_TRUE(trispike::mpi::solve(Exec(), MPI_COMM_WORLD, shifted(ring, 1.0), x,
                                   {.method = trispike::Method::Givens})
                  .ok());
  expect_all(x, 1);
}

/// A zebra sweep. With 9 rows a rank the tips go to their owners, and with 300 only to the neighbours.
template <class Matrix>
void expect_subsets_solved(const Matrix& A, const Matrix& singular) {
  for (const long rows : {9, 300}) {
    const long own_rows = own_rank() == 1 && rank_count() > 2 ? 0 : rows;
    const Table f = filled(own_rows, 131, 2), x = filled(own_rows, 131, 7);
    const Plan plan(Exec(), MPI_COMM_WORLD, A, x);
    plan.solve(Exec(), singular, f, filled(own_rows, 131, 0), {.first = 0, .step = 2});
    EXPECT_EQ(plan.report(Exec()).failed, 66);
    plan.solve(Exec(), A, f, x, {.first = 1, .step = 2});
    EXPECT_EQ(plan.report(Exec()).failed, 66) << "the other systems keep their statuses";
    for (const long column : {0, 1, 128, 129, 130})
      expect_all(Table(x.data() + column * own_rows, own_rows, 1), column % 2 == 1 ? 2 : 7);
    plan.solve(Exec(), A, f, x, {.first = 2, .step = 2});
    EXPECT_EQ(plan.report(Exec()).failed, 1);
    plan.solve(Exec(), A, x, {.first = 131});
    plan.solve(Exec(), A, f, x, {.step = 200});
    EXPECT_TRUE(plan.report(Exec()).ok());
    expect_all(x, 2);
    if (rank_count() > 1)
      expect_refusal([&] { plan.solve(Exec(), A, x, {.first = own_rank()}); },
                     "subset.first must be the same");
  }
}

TEST(SpreadPlan, SolvesASubsetAndLeavesTheOthers) {
  expect_subsets_solved(transposed(ring), transposed(trispike::periodic(-1.0, 2.0, -1.0)));
  if constexpr (trispike::detail::has_wide) {
    const auto bands = [](double diagonal) {
      return transposed(periodic(trispike::pentadiagonal(-1.0, -1.0, diagonal, -1.0, -1.0)));
    };
    expect_subsets_solved(bands(5), bands(4));
  }
}

TEST(SpreadPlan, ForgetsAFailureAtTheNextSolve) {
  const Table f = filled(own_rank() == 1 ? 0 : 9, 300, 2), x = filled(f.extent(0), 300, 0);
  Plan plan;
  plan = trispike::mpi::Plan(Exec(), MPI_COMM_WORLD, ring, x, {}, trispike::mpi::Transport::Staged);
  EXPECT_EQ(plan.first_row(), 9 * (own_rank() - (own_rank() > 1 ? 1 : 0)));
  plan.solve(Exec(), shifted(ring, -1.0), f, x);
  EXPECT_EQ(plan.report(Exec()).failed, 300);
  plan.solve(Exec(), ring, f, x);
  EXPECT_TRUE(plan.report(Exec()).ok());
  const auto status = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), plan.status());
  EXPECT_EQ(std::count(status.data(), status.data() + status.size(), Status::Ok), 300);
  expect_all(x, 2);
}

TEST(SpreadPlan, BadArgumentsOnOneRankThrowOnAllAndWriteNothing) {
  const int last = rank_count() - 1;
  const bool bad = own_rank() == last;
  const Table f = filled(3000, 4, 2), x = filled(3000, 4, 7), short_one = filled(2999, 4, 1);
  expect_refusal([&] { Plan(Exec(), MPI_COMM_WORLD, ring, x, {.axis = bad ? 2 : 0}); },
                 "options.axis is 2, but x has rank 2 (on rank " + std::to_string(last) + ")");
  Plan plan(Exec(), MPI_COMM_WORLD, ring, x);
  expect_refusal([&] { plan.solve(Exec(), ring, bad ? short_one : f, x); }, "f has extents (2999, 4)");
  expect_refusal([&] { plan.solve(Exec(), trispike::tridiagonal(bad ? short_one : f, 9.0, f), f, x); },
                 "dl has 2999 rows");
  expect_refusal([&] { plan.solve(Exec(), trispike::tridiagonal(bad ? x : f, 9.0, f), f, x); },
                 "overlaps dl");
  expect_refusal([&] { plan.solve(Exec(), pinned(ring, 3000L * rank_count()), f, x); }, "the pin is at row");
  expect_all(x, 7);
  plan.solve(Exec(), ring, f, x);
  expect_all(x, 2);
}

TEST(SpreadPlan, RanksThatDisagreeAllThrow) {
  if (rank_count() == 1) GTEST_SKIP() << "it needs two ranks";
  const bool odd = own_rank() % 2 == 1;
  const Table x = filled(4, 4, 7);
  expect_refusal([&] { Plan(Exec(), MPI_COMM_WORLD, ring, filled(4, odd ? 5 : 4, 0)); },
                 "x.extent(1) must be the same on every rank, but is 4 on one and 5 on another");
  expect_refusal([&] { Plan(Exec(), MPI_COMM_WORLD, ring, x, {.axis = odd ? 1 : 0}); },
                 "options.axis must be");
  Plan plan(Exec(), MPI_COMM_WORLD, ring, x);
  expect_refusal(
      [&] { odd ? plan.solve(Exec(), ring, x) : plan.solve(Exec(), trispike::tridiagonal(1, 3, 1), x); },
      "whether A is periodic");
  expect_refusal([&] { plan.solve(Exec(), pinned(ring, odd ? 1 : 0), x); }, "the pin's row");
  expect_all(x, 7);
}

TEST(SpreadPlan, RefusesNoCommunicatorAndNoPlan) {
  const Table x = filled(4, 4, 7);
  expect_refusal([&] { Plan(Exec(), MPI_COMM_NULL, ring, x); }, "MPI_COMM_NULL");
  expect_refusal([&] { Plan().solve(Exec(), ring, x); }, "the object is empty");
}

TEST(SpreadPlan, EmptyProblemsSucceed) {
  EXPECT_TRUE(trispike::mpi::solve(Exec(), MPI_COMM_WORLD, ring, filled(0, 4, 0)).ok());
  EXPECT_TRUE(trispike::mpi::solve(Exec(), MPI_COMM_WORLD, ring, filled(4, 0, 0)).ok());
}

TEST(SpreadPlan, LeavesTheUsersMessagesAlone) {
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  const Table x = filled(6, 500, 2);
  EXPECT_TRUE(trispike::mpi::solve(Exec(), MPI_COMM_WORLD, transposed(ring), x).ok());
  const int rank = own_rank();
  MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, rank);
  expect_all(x, 2);
}

TEST(SpreadPlan, TipsGoOnlyToNeighboursIfSpikesDecayWithinEveryRank) {
  if (rank_count() == 1) GTEST_SKIP() << "one rank has no neighbour";
  static int handovers = 0;
  // The rank that has 20 rows is the only one whose spikes do not decay.
  for (const long last_rows : {60, 20}) {
    const Table x = filled(own_rank() + 1 == rank_count() ? last_rows : 60, 100, 2);
    Plan plan(Exec(), MPI_COMM_WORLD, ring, x);
    handovers = 0;
    Kokkos::Tools::Experimental::set_begin_fence_callback(
        [](const char* name, std::uint32_t, std::uint64_t*) {
          handovers += std::string(name) == "trispike::hand_to_mpi";
        });
    plan.solve(Exec(), ring, x);
    Kokkos::Tools::Experimental::set_begin_fence_callback(nullptr);
    // The edges always go out. The owners' way adds the tips, the replies and the systems' needs; the first
    // rank always owns some.
    EXPECT_TRUE(own_rank() != 0 || handovers == (last_rows == 60 ? 1 : 4)) << handovers;
    expect_all(x, 2);
  }
}

TEST(SpreadPlan, WorkspaceDoesNotGrowWithRanksAndASolveAllocatesNothing) {
  constexpr long systems = 10000;
  const Table x = filled(20, systems, 2);
  Plan plan(Exec(), MPI_COMM_WORLD, ring, x);
  EXPECT_LE(plan.workspace_bytes(), 80 * sizeof(double) * systems);
  plan.solve(Exec(), ring, x);
  static int allocations = 0;
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t) { ++allocations; });
  plan.solve(Exec(), transposed(ring), x);
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  EXPECT_EQ(allocations, 0);
  expect_all(x, 2);
}

}  // namespace
