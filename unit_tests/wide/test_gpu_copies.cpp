// A GPU's solves of rings and of other forms as copies that are plain chains, on concurrent threads of the
// host.
#include <wide/copied/chain_copy.hpp>

#include "gpu_answers.hpp"

namespace wide_test {
namespace {

/// Only the system with a NaN is left, and perhaps the random one.
template <class Scalar>
void expect_folds_to_solve(Widths widths, long steps, bool shared = false) {
  const int turn = widths.below + widths.block + static_cast<int>(steps);
  auto systems = mixed_systems<Scalar>(widths, steps, 5, true, false);
  for (System& system : systems) system.entries = shared ? systems[0].entries : system.entries;
  const long left = expect_answers_of_a_cpu<Scalar>(
      systems,
      {.order = all_orders[turn % 3], .shared = shared, .in_place = turn % 2 == 0, .reproducible = false});
  EXPECT_EQ(left, 1) << widths << ", " << steps;
}

TEST(Copies, FoldRingsOfEveryLengthAroundTheirWidth) {
  for (const Widths widths : {bands(2, 2), bands(3, 1), bands(1, 5)}) {
    for (long steps = 1; steps <= 4 * std::max(widths.below, widths.above) + 2; ++steps)
      expect_folds_to_solve<double>(widths, steps);
  }
  for (long steps = 1; steps <= 6; ++steps) expect_folds_to_solve<double>(blocks(3), steps);
}

TEST(Copies, FoldRingsOfEveryWidth) {
  for (const long steps : {7, 40}) expect_folds_to_solve<double>(bands(12, 1), steps);
  expect_folds_to_solve<double>(bands(40, 40), 9);
  for (const int block : {2, 5, 11, 16}) expect_folds_to_solve<double>(blocks(block), block < 6 ? 37 : 3);
  for (const Widths widths : {bands(2, 2), bands(7, 8), blocks(4)})
    expect_folds_to_solve<ComplexIfBuilt>(widths, 15);
  for (const long steps : {9, 10, 11}) {
    for (const Widths widths : {bands(3, 3), blocks(2)}) expect_folds_to_solve<double>(widths, steps, true);
  }
}

TEST(Copies, LeaveHardRingsToTheRounds) {
  for (const Widths widths : {bands(2, 2), bands(5, 5), blocks(2)}) {
    for (const long steps : {6, 15}) {
      std::vector<System> systems;
      for (const Family family :
           {Family::zero_row_sums, Family::near_overflow, Family::scaled_rows, Family::m_matrix,
            Family::zero_diagonal, Family::exchanged_rows, Family::wild_stretch})
        systems.push_back(make_system(family, widths, steps, true, real));
      const Way way{.order = Order::systems_fastest, .reproducible = false};
      EXPECT_GE(expect_answers_of_a_cpu<double>(systems, way), 2);
      const Result result = solve<double>(systems, way, true);
      EXPECT_NE(result.statuses[0], Status::Ok);
      EXPECT_TRUE(std::ranges::all_of(result.x[3], [](Number x) { return x.real() > 0; }));
    }
  }
}

TEST(Copies, TakeRaggedRingsAndEveryForm) {
  using Scalar = ComplexIfBuilt;
  constexpr long steps = 13, count = 6;
  const Kokkos::View<Scalar***, Kokkos::HostSpace> stored("stored", 5, steps, count);
  const Kokkos::View<Scalar**, Kokkos::HostSpace> f("f", steps, count), expected("expected", steps, count),
      x("x", steps, count);
  const System random =
      make_system(Family::random, bands(2, 2), steps * count, true, gallery::kind_of<Scalar>());
  std::copy_n(gallery::to_view<Scalar, Host>(random.entries).data(), stored.size(), stored.data());
  std::copy_n(gallery::to_view<Scalar, Host>(random.f).data(), f.size(), f.data());
  std::array<long, count> first_rows{0, 1, 4, 2, 3, 5}, last_rows{13, 13, 5, 6, 3, 4};
  const Kokkos::View<long*, Kokkos::HostSpace> begins(first_rows.data(), count),
      ends(last_rows.data(), count);
  int form = 0;
  const auto check = [&](const auto& A) {
    SCOPED_TRACE(testing::Message() << "form " << form++);
    Kokkos::deep_copy(x, Scalar(7));
    Kokkos::deep_copy(expected, Scalar(7));
    const trispike::Plan plan(Host(), A, x);
    plan.solve(Host(), A, f, expected);
    Result result{std::vector(count, Status::Singular), {}};
    solve_as_a_gpu<Scalar>(A, f, x, {.order = Order::rows_fastest, .reproducible = false}, result);
    EXPECT_EQ(result.trace.left, 0);
    EXPECT_TRUE(std::ranges::equal(result.statuses, std::span(plan.status().data(), count)));
    for (std::size_t i = 0; i < x.size(); ++i)
      ASSERT_LT(Kokkos::abs(x.data()[i] - expected.data()[i]), 1e-14) << i;
  };
  const auto in_every_way = [&](const auto& A) {
    check(pinned(shifted(A, 30.0), 4));
    check(shifted(trispike::periodic(A), 30.0));
    check(pinned(shifted(trispike::periodic(A), 30.0), 9));
    check(ragged(shifted(trispike::periodic(A), 30.0), begins, ends));
  };
  in_every_way(trispike::lapack_banded(stored, 3, 1));
  in_every_way(trispike::hermitian_banded(stored, 4));
  in_every_way(conjugate_transposed(trispike::banded(stored, 2, 2)));
}

/// The workspace is planned for a third of the systems.
TEST(Copies, GiveTheSameBitsInSeveralTurns) {
  for (const Widths widths : {bands(5, 4), blocks(2)}) {
    const auto systems = mixed_systems<double>(widths, 101, 127, true, false);
    for (const Order order : {Order::rows_fastest, Order::systems_fastest}) {
      const Result once = solve<double>(systems, {.order = order, .reproducible = false}, true),
                   in_turns = solve<double>(systems,
                                            {.order = order, .reproducible = false, .is_tight = true}, true);
      const wide::ChainCopy copy({wide::stairs_of(5, 5, widths.block, 101), 101, true});
      EXPECT_LT(copy.lines_within(in_turns.trace.workspace_bytes, 127, sizeof(double)), 127);
      EXPECT_EQ(in_turns.trace.left, 1);
      EXPECT_EQ(in_turns.statuses, once.statuses);
      for (const int number : {0, 63, 64, 124, 126})
        EXPECT_TRUE(support::same_bits(in_turns.x[number], once.x[number]));
    }
  }
}

}  // namespace
}  // namespace wide_test
