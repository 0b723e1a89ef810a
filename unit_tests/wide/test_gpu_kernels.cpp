// A GPU's kernels for bands and blocks, on concurrent threads of the host. They must give the statuses of a
// CPU, and in a reproducible solve its bits.
#include <gallery/judge.hpp>
#include <trispike/solve.hpp>
#include <wide/whole/tuning.hpp>

#include "gpu_answers.hpp"

namespace wide_test {
namespace {

template <class Scalar>
void expect_whole_in_every_way(Widths widths, long steps) {
  const auto check = [&](bool periodic, Way way) {
    const long left = expect_answers_of_a_cpu<Scalar>(
        mixed_systems<Scalar>(widths, steps, 35, periodic, !periodic && !way.shared), way);
    EXPECT_GE(left, 1);
    EXPECT_TRUE(left <= 2 || way.adjoint) << left;
  };
  for (const Order order : all_orders) {
    for (const bool keeps_factors : {false, true}) {
      check(false, {.order = order, .keeps_factors = keeps_factors});
      check(false, {order, keeps_factors, true, order == Order::rows_fastest});
    }
  }
}

TEST(WholeSystems, OfBandsGetTheAnswersOfACpu) {
  for (const Widths widths : {bands(2, 2), bands(3, 1), bands(0, 4)}) {
    for (const long steps : {2, 16, 43}) expect_whole_in_every_way<double>(widths, steps);
  }
  expect_whole_in_every_way<ComplexIfBuilt>(bands(2, 2), 21);
}

/// With an odd number of rows, every other line starts within a piece.
TEST(WholeSystems, OfBandsMayStartWithinAPiece) {
  for (const Widths widths : {bands(2, 2), bands(3, 4)}) {
    for (const long steps : {41, 43, 45}) {
      const auto systems = mixed_systems<double>(widths, steps, 35, false, false);
      for (const bool reproducible : {false, true}) {
        const Way way{.order = Order::rows_fastest, .in_place = steps > 41, .reproducible = reproducible};
        EXPECT_EQ(expect_answers_of_a_cpu<double>(systems, way), reproducible ? 2 : 1);
      }
    }
  }
}

/// An even number of interleaved lines is copied in pieces, unless neighbours differ in length.
TEST(WholeSystems, OfInterleavedBandsShareTheirPieces) {
  for (const Widths widths : {bands(2, 2), bands(1, 2), bands(3, 4)}) {
    for (const bool is_ragged : {false, true}) {
      const auto systems = mixed_systems<double>(widths, 43, 36, false, is_ragged);
      for (const bool reproducible : {false, true}) {
        const Way way{.order = Order::systems_fastest,
                      .adjoint = !is_ragged && widths.below == 1,
                      .in_place = is_ragged,
                      .reproducible = reproducible};
        EXPECT_LE(expect_answers_of_a_cpu<double>(systems, way), 2);
      }
    }
  }
}

TEST(WholeSystems, OfBlocksGetTheAnswersOfACpu) {
  for (const int block : {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    expect_whole_in_every_way<double>(blocks(block), block < 7 ? 9 : 3);
  for (const int block : {2, 3, 4}) expect_whole_in_every_way<ComplexIfBuilt>(blocks(block), 5);
}

/// A few steps are taken together, and a line may end anywhere among them.
TEST(WholeSystems, OfSmallBlocksReplayAnyNumberOfSteps) {
  for (const int block : {2, 3}) {
    for (const long steps : {7, 8, 17}) {
      const auto systems = mixed_systems<double>(blocks(block), steps, 21, false, true);
      EXPECT_LE(expect_answers_of_a_cpu<double>(systems, {Order::entries_fastest, true}), 2);
    }
  }
}

TEST(WholeSystems, OfManyLinesOfBlocksReplayTheirFactors) {
  for (const int block : {2, 4, 5, 6, 7}) {
    const auto systems = mixed_systems<double>(blocks(block), 2, wide::busy_threads + 3, false, block == 2);
    EXPECT_LE(expect_answers_of_a_cpu<double>(systems, {Order::systems_fastest, true, block == 7}), 2);
  }
}

System hyperdiffusion(double shift, long steps) {
  return constant_bands({1, -4, 6 + shift, -4, 1}, steps, false, real);
}

TEST(WholeSystems, ThatAreStableButNotDominantAreLeftOnlyInDoubt) {
  std::vector<System> systems(70, make_system(Family::dominant, bands(2, 2), 200, false, real));
  systems[3] = hyperdiffusion(0.01, 200);
  // Its inverse grows by a quarter in each row.
  systems[69] = constant_bands({0, 0, 1, -1.25, 0}, 200, false, real);
  const Way way{.order = Order::rows_fastest, .is_tight = true};
  EXPECT_EQ(expect_answers_of_a_cpu<double>(systems, way), 1);
  EXPECT_EQ(expect_answers_of_a_cpu<double>(systems, {.order = Order::systems_fastest, .in_place = false}),
            1);
  System growing = make_system(Family::dominant, blocks(2), 100, false, real);
  for (long step = 0; step + 1 < growing.steps; ++step) {
    for (int entry = 0; entry < 4; ++entry) {
      if (step > 0) growing.at(step, -1, entry / 2, entry % 2) = 0;
      if (entry % 3 == 0)
        growing.at(step, 1, entry / 2, entry % 2) = -2.0 * growing.at(step, 0, entry / 2, entry % 2);
    }
  }
  EXPECT_EQ(expect_answers_of_a_cpu<double>(
                {growing, make_system(Family::dominant, blocks(2), 100, false, real)}, {Order::rows_fastest}),
            1);
}

TEST(WholeSystems, ThatAllFailAreLeftAtOnce) {
  for (const Widths widths : {bands(2, 2), blocks(3)}) {
    const std::vector<System> systems(3, make_system(Family::zero_diagonal, widths, 40, false, real));
    for (const bool keeps_factors : {false, true})
      EXPECT_EQ(expect_answers_of_a_cpu<double>(systems, {Order::entries_fastest, keeps_factors}), 3);
  }
}

/// Only the system with a NaN is left.
template <class Scalar>
void expect_fronts_to_solve(Widths widths, long steps, long count) {
  const int kind = widths.below + widths.above + widths.block;
  for (const Order order : all_orders) {
    const int turn = kind + static_cast<int>(order);
    const bool adjoint = turn % 3 == 0;
    std::vector<System> systems = mixed_systems<Scalar>(widths, steps, count, false, !adjoint);
    systems[0] = make_system(Family::random, widths, steps, false, gallery::kind_of<Scalar>(), turn);
    EXPECT_EQ(
        expect_answers_of_a_cpu<Scalar>(
            systems, {.order = order, .adjoint = adjoint, .in_place = turn % 2 == 0, .reproducible = false}),
        1);
  }
}

TEST(Fronts, SolveDominantAndRandomBands) {
  for (const Widths widths : {bands(2, 2), bands(3, 3), bands(4, 3), bands(5, 6), bands(8, 8), bands(11, 9),
                              bands(16, 16), bands(19, 19)})
    expect_fronts_to_solve<double>(widths, 21 + widths.below, widths.below == 2 ? 19 : 6);
  expect_fronts_to_solve<double>(bands(7, 7), 3, 6);
  expect_fronts_to_solve<ComplexIfBuilt>(bands(3, 3), 13, 5);
}

/// The sweep up takes each tile from the front that the sweep down has kept, but for the last.
TEST(Fronts, EliminateEachTileOfAPentadiagonalChainAgain) {
  for (const long steps : {5, 6, 7, 14, 15, 45}) {
    std::vector<System> systems;
    systems.reserve(36);
    for (long number = 0; number < 36; ++number)
      systems.push_back(make_system(Family::random, bands(2, 2), number < 32 ? steps : 1 + number % steps,
                                    false, real, number));
    const Result first =
        solve<double>(systems, {.order = Order::entries_fastest, .reproducible = false}, true);
    EXPECT_EQ(first.trace.left, 0);
    for (const Order order : {Order::rows_fastest, Order::systems_fastest}) {
      const Result found =
          solve<double>(systems, {.order = order, .in_place = false, .reproducible = false}, true);
      for (std::size_t number = 0; number < systems.size(); ++number) {
        EXPECT_EQ(found.statuses[number], Status::Ok);
        EXPECT_TRUE(keeps_contract(systems[number], {found.x[number], Status::Ok}, real));
        EXPECT_TRUE(support::same_bits(found.x[number], first.x[number])) << steps << ", " << number;
      }
    }
  }
}

template <class Scalar>
void expect_constants_to_count(Scalar outer) {
  constexpr long steps = 20;
  const Kokkos::View<Scalar*, Kokkos::HostSpace> main("main", steps), f("f", steps), x("x", steps),
      found("found", steps);
  for (long i = 0; i < steps; ++i)
    main(i) = 0.01 * static_cast<double>(i % 3), f(i) = 1.0 + static_cast<double>(i);
  const auto A = trispike::pentadiagonal(outer, Scalar(0.7), main, Scalar(-1.1), Scalar(0.4));
  ASSERT_TRUE(trispike::solve(Host(), A, f, x).ok());
  Result result{{Status::InvalidArgument}, {}};
  solve_as_a_gpu<Scalar>(A, f, found, {.order = Order::rows_fastest, .reproducible = false}, result);
  EXPECT_EQ(result.trace.left, 0);
  for (long i = 0; i < steps; ++i) EXPECT_LT(Kokkos::abs(found(i) - x(i)), 1e-10) << i;
}

TEST(Fronts, ExchangeRowsWhoseDiagonalsAreNumbers) {
  expect_constants_to_count(1.3);
  if constexpr (!std::is_same_v<ComplexIfBuilt, double>) expect_constants_to_count(ComplexIfBuilt(1.3));
}

TEST(Fronts, SolveDominantAndRandomBlocks) {
  for (const int block : {2, 3, 4, 5, 7, 11, 13, 16, 19, 22, 26})
    expect_fronts_to_solve<double>(blocks(block), block < 7 ? 9 : 3, 5);
  for (const int block : {2, 3, 6, 11, 14}) expect_fronts_to_solve<ComplexIfBuilt>(blocks(block), 4, 5);
}

/// The kernel depends on the layout and on the number of lines.
TEST(Fronts, GiveTheSameBitsInEveryBatch) {
  for (const Widths widths : {bands(4, 4), bands(6, 5), bands(7, 8), bands(12, 10), bands(14, 16), blocks(2),
                              blocks(4), blocks(6), blocks(7), blocks(9), blocks(15)}) {
    constexpr long distinct = 11;
    std::vector<System> systems;
    systems.reserve(distinct);
    for (long number = 0; number < distinct; ++number)
      systems.push_back(make_system(number % 3 == 1 ? Family::dominant : Family::random, widths,
                                    widths.block > 0 ? 3 : 37, false, real, number));
    const Result few = solve<double>(systems, {.order = Order::entries_fastest, .reproducible = false}, true);
    for (long number = 0; number < distinct; ++number)
      EXPECT_TRUE(keeps_contract(systems[number], {few.x[number], few.statuses[number]}, real)) << number;

    // Empty systems make the batch large.
    constexpr long filled = 2 * distinct;
    std::vector<System> more(wide::few_front_lines + 1,
                             make_system(Family::dominant, widths, 0, false, real));
    for (long number = 0; number < filled; ++number) more[number] = systems[5 * number % distinct];
    for (const Order order : {Order::rows_fastest, Order::systems_fastest}) {
      const Result found = solve<double>(more, {.order = order, .reproducible = false}, true);
      EXPECT_EQ(found.trace.left, 0);
      for (long number = 0; number < filled; ++number)
        ASSERT_TRUE(support::same_bits(found.x[number], few.x[5 * number % distinct]))
            << widths << ", " << number;
    }
  }
}

template <class Layout>
void expect_symmetric_storage_to_count(int half_width, double boost) {
  constexpr long steps = 29;
  const Kokkos::View<double**, Layout, Kokkos::HostSpace> lower("lower", half_width + 1, steps);
  const Kokkos::View<double*, Kokkos::HostSpace> f("f", steps), x("x", steps), found("found", steps);
  for (long i = 0; i < steps; ++i) {
    f(i) = 1.0 + static_cast<double>(i);
    for (int d = 0; d <= half_width; ++d)
      lower(d, i) =
          i + d < steps ? std::sin(static_cast<double>(i * i + 7L * d * d)) + (d == 0 ? boost : 0) : NAN;
  }
  const auto A = trispike::symmetric_banded(lower, half_width);
  ASSERT_TRUE(trispike::solve(Host(), A, f, x).ok());
  Result result{{Status::InvalidArgument}, {}};
  solve_as_a_gpu<double>(A, f, found, {.order = Order::rows_fastest, .reproducible = false}, result);
  EXPECT_EQ(result.trace.left, 0);
  for (long i = 0; i < steps; ++i) EXPECT_NEAR(found(i), x(i), 1e-9) << half_width << ", " << i;
}

TEST(Fronts, ReadSymmetricStorage) {
  for (const int half_width : {3, 5, 9}) {
    for (const double boost : {0.0, 20.0}) {
      expect_symmetric_storage_to_count<Kokkos::LayoutLeft>(half_width, boost);
      expect_symmetric_storage_to_count<Kokkos::LayoutRight>(half_width, boost);
    }
  }
}

TEST(Fronts, TakeAFewChainsThatThePhasesWouldCut) {
  const long left = expect_answers_of_a_cpu<double>(mixed_systems<double>(blocks(2), 131, 5, false, false),
                                                    {.order = Order::rows_fastest, .reproducible = false});
  EXPECT_GE(left, 1);
  EXPECT_LE(left, 2);
}

TEST(Fronts, LeaveWhatTheyCannotVouchFor) {
  for (const Widths widths : {bands(2, 2), bands(5, 5), blocks(3), blocks(13)}) {
    std::vector<System> systems;
    for (const Family family :
         {Family::zero_row_sums, Family::alternating_sums, Family::near_overflow, Family::scaled_rows,
          Family::m_matrix, Family::zero_diagonal, Family::exchanged_rows, Family::wild_stretch})
      systems.push_back(make_system(family, widths, widths.block > 3 ? 4 : 24, false, real));
    EXPECT_GE(expect_answers_of_a_cpu<double>(systems, {.order = Order::rows_fastest, .reproducible = false}),
              3);
  }
}

#if TRISPIKE_HAS_FLOAT
/// The first system is an M-matrix with a point source, whose solution spans many decades. The second is
/// singular, the third dominant, and the others random. All but the third have a large inverse.
std::vector<System> doubtful_systems(Widths widths, long steps) {
  constexpr Kind single = gallery::kind_of<float>();
  std::vector<System> systems{make_system(Family::zero_row_sums, widths, steps, false, single),
                              make_system(Family::zero_row_sums, widths, steps, false, single),
                              make_system(Family::dominant, widths, steps, false, single)};
  for (long step = 0; step < steps; ++step) {
    for (int row = 0; row < widths.rows(); ++row) {
      Number& diagonal = systems[0].at(step, 0, row, row);
      // The rows of the first half hold no unknown of the second, so that little leaks from them.
      for (int distance = 1; step < steps / 2 && distance <= widths.above; ++distance) {
        for (int column = 0; step + distance >= steps / 2 && column < widths.rows(); ++column)
          diagonal += std::exchange(systems[0].at(step, distance, row, column), 0);
      }
      diagonal = static_cast<float>(diagonal.real() * (step < steps / 2 ? 1 + 0x1p-14 : 2));
    }
  }
  for (int seed = 0; seed < 4; ++seed) {
    systems.push_back(make_system(Family::random, widths, steps, false, single, seed));
    for (int diagonal = -widths.below; diagonal <= widths.above; ++diagonal) {
      for (int row = 0; row < widths.rows(); ++row)
        systems.back().at(steps / 2 - diagonal, diagonal, row, 0) *= 0x1p-10;
    }
  }
  return systems;
}

TEST(Fronts, RefineWhatIsInDoubtInSinglePrecision) {
  for (const auto& [widths, steps] : {std::pair{bands(2, 2), 401},
                                      {bands(4, 4), 70},
                                      {bands(7, 7), 45},
                                      {blocks(2), 30},
                                      {blocks(5), 11}}) {
    SCOPED_TRACE(testing::Message() << widths);
    const std::vector<System> systems = doubtful_systems(widths, steps);
    const Result first =
        solve<float>(systems, {.order = Order::entries_fastest, .reproducible = false}, true);
    const Result other = solve<float>(
        systems, {.order = Order::systems_fastest, .in_place = false, .reproducible = false}, true);
    EXPECT_EQ(first.trace.left, 1);
    EXPECT_NE(first.statuses[1], Status::Ok);
    EXPECT_EQ(other.statuses, first.statuses);
    for (const std::size_t number : {0, 2, 3, 4, 5, 6}) {
      EXPECT_EQ(first.statuses[number], Status::Ok) << number;
      EXPECT_TRUE(support::same_bits(other.x[number], first.x[number])) << number;
      EXPECT_LE(backward_error(systems[number], first.x[number], gallery::kind_of<float>()), 2) << number;
    }
    EXPECT_TRUE(std::ranges::all_of(first.x[0], [](const Number& x) { return x.real() >= 0; }));
    // Without refinement the error would be a hundred times as large.
    EXPECT_LE(gallery::forward_error(first.x[0], lapack_solution(systems[0])), 5e-7);
  }
}

TEST(Fronts, LeaveAnMMatrixWithAnExtremeRowToTheRounds) {
  for (const double factor : {0x1.8p124, 0x1p-135}) {
    System system = constant_bands({-1, -1, 8, -1, -1}, 32, false, gallery::kind_of<float>());
    std::ranges::fill(system.f, 0);
    system.f.back() = 1;
    for (int diagonal = -2; diagonal <= 2; ++diagonal) system.at(16, diagonal) *= factor;
    const Result result = solve<float>({system}, {.order = Order::rows_fastest, .reproducible = false}, true);
    EXPECT_EQ(result.trace.left, 1);
    EXPECT_EQ(result.statuses[0], Status::Ok);
    EXPECT_TRUE(std::ranges::all_of(result.x[0], [](const Number& x) { return x.real() > 0; })) << factor;
  }
}
#endif

TEST(Phases, CloseRingsWhoseFactorsAreNotShared) {
  expect_answers_of_a_cpu<double>(mixed_systems<double>(bands(2, 2), 70, 4, true, false),
                                  {Order::rows_fastest, true});
}

TEST(Phases, TakeRunsThatAShortSystemLeavesEmpty) {
  for (const bool keeps_factors : {false, true}) {
    const auto random = [](long steps) { return make_system(Family::random, blocks(2), steps, false, real); };
    expect_answers_of_a_cpu<double>({random(130), random(16), random(3)},
                                    {.order = Order::rows_fastest, .keeps_factors = keeps_factors});
  }
}

TEST(Phases, GetTheAnswersOfACpu) {
  const auto check = [](Widths widths, long steps, bool periodic) {
    expect_answers_of_a_cpu<double>(mixed_systems<double>(widths, steps, 4, periodic, !periodic),
                                    {.order = Order::entries_fastest, .keeps_factors = steps % 2 == 0});
  };
  for (const bool periodic : {false, true}) {
    check(bands(5, 2), 13, periodic);
    check(bands(2, 2), periodic ? 30 : 1100, periodic);
    check(blocks(2), 275, periodic);
    check(blocks(13), 3, periodic);
  }
  // Its front is too large for scratch.
  check(blocks(33), 1, false);
  expect_answers_of_a_cpu<ComplexIfBuilt>(mixed_systems<ComplexIfBuilt>(blocks(6), 4, 4, true, false),
                                          {Order::rows_fastest});
}

TEST(Phases, TakeSystemsThroughEveryRound) {
  for (const Widths widths : {bands(2, 2), bands(1, 5)}) {
    for (const bool periodic : {false, true}) {
      std::vector<System> systems;
      for (const Family family : {Family::zero_row_sums, Family::near_overflow, Family::scaled_rows,
                                  Family::m_matrix, Family::zero_diagonal, Family::random})
        systems.push_back(make_system(family, widths, 12, periodic, real));
      expect_answers_of_a_cpu<double>(systems, {.order = Order::systems_fastest, .is_tight = periodic});
    }
  }
}

TEST(Phases, ReplayOneMatrixThatHasNoKernelOfItsOwn) {
  for (const bool periodic : {false, true}) {
    for (const auto& [widths, steps] : {std::pair{bands(6, 2), 20}, {bands(2, 2), 1100}, {blocks(13), 2}}) {
      const auto systems = mixed_systems<double>(widths, steps, 35, periodic, false);
      EXPECT_EQ(expect_answers_of_a_cpu<double>(systems, {Order::systems_fastest, periodic, true}), 1);
    }
  }
}

}  // namespace
}  // namespace wide_test
