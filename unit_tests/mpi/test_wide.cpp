// Bands and blocks whose rows are spread over the ranks.
#include <algorithm>
#include <trispike/mpi.hpp>
#include <wide/batch.hpp>

namespace wide_test {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using trispike::Status;
constexpr Kind kind = gallery::kind_of<double>();

int world(int (*query)(MPI_Comm, int*)) {
  int result = 0;
  query(MPI_COMM_WORLD, &result);
  return result;
}

/// Rank 0 has the least that it may, and rank 2 has no rows.
long first_step(int rank, long least, long each) {
  return rank == 0 ? 0 : least + each * (rank - (rank > 2 ? 2 : 1));
}

/// Every rank gets the whole answers. Neighbouring ranks differ in layout. With `adjoint`, the ranks store
/// the adjoint and solve with its conjugate transpose.
std::vector<Answer> solve_over_ranks(std::vector<System> systems, long least, long each, bool adjoint) {
  for (System& system : systems) system = adjoint ? adjoint_of(system) : system;
  const int rank = world(MPI_Comm_rank), rows = systems[0].widths.rows();
  const long first = first_step(rank, least, each), steps = first_step(rank + 1, least, each) - first;
  const Batch<double> batch(systems, first, steps, all_orders[rank % 3], false);
  const Kokkos::View<Status*, Kokkos::HostSpace> status("status", systems.size());
  batch.with_views([&](const auto& chain, const auto& f, const auto& x) {
    const trispike::mpi::Plan plan(Exec(), MPI_COMM_WORLD, chain, x, {.reproducible = true});
    const auto solve = [&](const auto& A) {
      adjoint ? plan.solve(Exec(), conjugate_transposed(A), f, x) : plan.solve(Exec(), A, f, x);
    };
    systems[0].periodic ? solve(periodic(chain)) : solve(chain);
    Kokkos::deep_copy(status, plan.status());
  });
  std::vector<Answer> answers;
  for (const Vector& own : batch.solutions(false)) {
    Vector x(systems[0].size());
    std::ranges::copy(own, x.begin() + first * rows);
    MPI_Allreduce(MPI_IN_PLACE, x.data(), 2 * static_cast<int>(x.size()), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    answers.push_back({x, status(answers.size())});
  }
  return answers;
}

TEST(WideOverRanks, ExchangesTheRowsThatAProductNeeds) {
  const int rank = world(MPI_Comm_rank);
  for (const Widths widths : {bands(0, 0), bands(2, 2), bands(1, 4)}) {
    for (const auto& [periodic, adjoint] :
         {std::pair{false, false}, {true, false}, {false, true}, {true, true}}) {
      const long least = widths.above, first = first_step(rank, least + 1, 11),
                 all = first_step(world(MPI_Comm_size), least + 1, 11);
      const System B = make_system(Family::dominant, widths, all, periodic, kind);
      System stored = adjoint ? adjoint_of(B) : B, A = constant_bands({1, 4, 1}, all, false, kind);
      stored.f = B.f;
      A.f = product(B, B.f, kind);
      const Batch<double> batch({stored, stored}, first, first_step(rank + 1, least + 1, 11) - first,
                                all_orders[rank % 3], false);
      const auto [u, x] = batch.vectors();
      const auto solve = [&, u = u, x = x](const auto& multiplier) {
        EXPECT_TRUE(trispike::mpi::solve(Exec(), MPI_COMM_WORLD, trispike::tridiagonal(1, 4, 1),
                                         product(multiplier, u), x)
                        .ok());
      };
      const auto solve_stored = [&, adjoint = adjoint](const auto& own) {
        adjoint ? solve(transposed(own)) : solve(own);
      };
      periodic ? solve_stored(trispike::periodic(batch.bands())) : solve_stored(batch.bands());
      Vector whole(all);
      std::ranges::copy(batch.solutions(false)[1], whole.begin() + first);
      MPI_Allreduce(MPI_IN_PLACE, whole.data(), 2 * static_cast<int>(all), MPI_DOUBLE, MPI_SUM,
                    MPI_COMM_WORLD);
      EXPECT_LE(backward_error(A, whole, kind), 8) << widths << periodic << adjoint;
    }
  }
  const Kokkos::View<double*> u("u", 5), x("x", 5);
  EXPECT_THROW((void)trispike::mpi::solve(Exec(), MPI_COMM_WORLD, trispike::tridiagonal(1, 4, 1),
                                          product(trispike::diffusion(1, 1), u), x),
               std::invalid_argument);
}

TEST(WideOverRanks, KeepsTheContractAndSignsAndReportsOnEveryRank) {
  for (const Widths widths : {bands(2, 2), bands(1, 3), blocks(3)}) {
    const long least = std::max(widths.below, widths.above);
    for (const long each : {least + 1, widths.block > 0 ? 140L : 1600L}) {
      for (const auto& [periodic, adjoint] :
           {std::pair{false, false}, {true, false}, {false, true}, {true, true}}) {
        const long steps = first_step(world(MPI_Comm_size), least, each);
        std::vector<System> systems;
        for (const Family family : {Family::m_matrix, Family::random, Family::exchanged_rows,
                                    Family::near_overflow, Family::dominant, Family::zero_row_sums})
          systems.push_back(make_system(family, widths, steps, periodic, kind));
        systems[4].f.back() = NAN;
        // In a long random medium, a point source may be within rounding of having a solution. This f is not.
        std::ranges::fill(systems[5].f, 1);
        const std::vector<Answer> answers = solve_over_ranks(systems, least, each, adjoint);
        for (int i = 0; i < 4; ++i) EXPECT_TRUE(keeps_contract(systems[i], answers[i], kind)) << i;
        for (const Number entry : answers[0].x) EXPECT_GE(entry.real(), 0);
        EXPECT_EQ(answers[4].status, Status::NonFiniteInput);
        EXPECT_NE(answers[5].status, Status::Ok) << widths << ", " << steps;
      }
    }
  }
}

TEST(WideOverRanks, TakesLowerStorageAndAPin) {
  const int rank = world(MPI_Comm_rank);
  const long first = first_step(rank, 3, 5), steps = first_step(rank + 1, 3, 5) - first,
             all = first_step(world(MPI_Comm_size), 3, 5);
  const auto [system, lower] = symmetric_system(3, all, true, false, kind);
  const auto stored = gallery::to_view<double, Exec>(
                 {lower.begin() + 4 * first, lower.begin() + 4 * (first + steps)}),
             own =
                 gallery::to_view<double, Exec>({system.f.begin() + first, system.f.begin() + first + steps});
  const Kokkos::View<double**, Kokkos::LayoutLeft> ab(stored.data(), 4, steps);
  const auto A = pinned(periodic(trispike::symmetric_banded(ab, 3)), all - 2);
  const trispike::mpi::Plan plan(Exec(), MPI_COMM_WORLD, A, own);
  plan.solve(Exec(), A, own);
  EXPECT_TRUE(plan.report(Exec()).ok());
  Vector x(all);
  std::ranges::copy(gallery::to_vector(own), x.begin() + first);
  MPI_Allreduce(MPI_IN_PLACE, x.data(), 2 * static_cast<int>(all), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_LE(backward_error(with_pin(system, all - 2), x, kind), 8);
}

TEST(WideOverRanks, RefusesAShareThatIsTooShortOnEveryRank) {
  const Kokkos::View<double*> x("x", world(MPI_Comm_rank) == 0 ? 1 : 10);
  EXPECT_THROW(trispike::mpi::Plan(Exec(), MPI_COMM_WORLD, trispike::pentadiagonal(1, 1, 9, 1, 1), x),
               std::invalid_argument);
}

}  // namespace
}  // namespace wide_test
