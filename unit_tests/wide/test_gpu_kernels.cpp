// A GPU's kernels for bands and blocks, on concurrent threads of the host. They must give the statuses of a
// CPU, and in a reproducible solve its bits.
#include <gallery/built_scalars.hpp>
#include <support/batch.hpp>
#include <trispike/plan.hpp>
#include <trispike/solve.hpp>
#include <wide/solver.hpp>

#include "batch.hpp"
#include "fiber_gpu.hpp"

namespace wide_test {
namespace {

namespace detail = trispike::detail;
namespace wide = detail::wide;
using Host = Kokkos::DefaultHostExecutionSpace;
using gallery::ComplexIfBuilt;
using trispike::Status;

struct Way {
  Order order;
  bool keeps_factors = false, shared = false, adjoint = false, in_place = true, reproducible = true;
  bool is_tight = false;  ///< Whether each worker must take several systems
};

struct Result {
  std::vector<Status> statuses;
  std::vector<Vector> x;
  long left = 0;  ///< The systems that the lean stage refused
  unsigned agenda = 0;  ///< The steps that the last chunk needed, if its tips were merged
};

/// The memory is full of NaN at first.
template <class Scalar, class Matrix, class X>
void solve_as_a_gpu(const Matrix& A, const X& f, const X& x, Way way, Result& outcome) {
  using Solver = wide::Solver<Gpu, detail::StrictOf<Scalar>, true>;
  const detail::WideOperands operands = detail::operands_of<Scalar>(A);
  const detail::Operand vector = detail::operand_of(x);
  const detail::Shape shape = detail::checked_shape({"test"}, operands, vector, {});
  const auto problem =
      detail::wide_problem<Scalar>(detail::Indexing(shape, detail::lines_of(shape, vector)), operands,
                                   detail::operand_of(f), vector, outcome.statuses.data());
  // The outcomes of up to 128 systems take the same room.
  const wide::Settings settings{way.is_tight ? shape.systems() / 3 : shape.systems(), way.reproducible, 0};
  const wide::Stairs stairs = problem.matrix.stairs(shape.rows());
  const auto memory = [](std::size_t bytes) {
    const auto nan = std::bit_cast<double>(~0ULL);
    return std::vector<Kokkos::complex<double>>((bytes + 15) / 16, {nan, nan});
  };
  auto work =
      memory(wide::most_workspace_bytes(stairs.symmetric(), shape.rows(), settings, 1, Solver::machine()));
  auto kept = memory(Solver::kept_bytes(wide::shape_of(problem), settings));
  const std::span<char> workspace(reinterpret_cast<char*>(work.data()), 16 * work.size());
  char* const factors = way.keeps_factors && !kept.empty() ? reinterpret_cast<char*>(kept.data()) : nullptr;
  if (factors != nullptr) Solver::factor(Gpu(), problem, settings, workspace, factors);
  Solver::solve(Gpu(), problem, settings, workspace, factors, nullptr);
  const auto* const outcomes = reinterpret_cast<const detail::Outcome*>(workspace.data());
  outcome.left = shape.systems() - std::count(outcomes, outcomes + shape.systems(), detail::Outcome::solved);
  const wide::Layout layout =
      wide::make_schedule(wide::Task::solve, wide::shape_of(problem), settings, Solver::machine()).layout;
  if (layout.shape.merges)
    outcome.agenda =
        reinterpret_cast<const wide::Queues*>(workspace.data() + wide::outcome_bytes(settings) + layout.queue)
            ->agenda;
}

/// The first system is the longest. On a GPU the shorter ones start at rows of their own.
template <class Scalar>
Result solve(const std::vector<System>& systems, Way way, bool as_a_gpu) {
  const long count = std::ssize(systems);
  const long steps = systems[0].steps;
  std::vector<long> first_rows(count);
  const Kokkos::View<long*, Kokkos::HostSpace> begins(first_rows.data(), count), ends("ends", count);
  for (long number = 0; number < count; ++number) {
    begins(number) = as_a_gpu && !way.shared ? number % (steps - systems[number].steps + 1) : 0;
    ends(number) = begins(number) + systems[number].steps;
  }
  const bool is_ragged = std::ranges::any_of(systems, [&](const System& own) { return own.steps < steps; });
  const Batch<Scalar, Host> batch(systems, 0, steps, way.order, way.shared, first_rows);
  Result outcome{std::vector(count, Status::InvalidArgument), {}};
  batch.with_views([&](const auto& stored, const auto& f, const auto& apart) {
    const auto use = [&](const auto& A) {
      const auto x = way.in_place ? f : apart;
      if (as_a_gpu) return solve_as_a_gpu<Scalar>(A, f, x, way, outcome);
      const trispike::Plan plan(Host(), A, x, {.reproducible = true});
      plan.solve(Host(), A, f, x);
      outcome.statuses.assign(plan.status().data(), plan.status().data() + count);
    };
    if (way.adjoint) return use(shifted(conjugate_transposed(stored), 0x1p-10));
    systems[0].periodic ? use(trispike::periodic(stored))
    : is_ragged         ? use(ragged(stored, begins, ends))
                        : use(stored);
  });
  outcome.x = batch.solutions(way.in_place);
  for (long number = 0; number < count; ++number) outcome.x[number].resize(systems[number].size());
  return outcome;
}

/// Returns how many systems were left to the phases.
template <class Scalar>
long expect_answers_of_a_cpu(const std::vector<System>& systems, Way way) {
  SCOPED_TRACE(testing::Message() << systems[0].widths << ", " << systems[0].steps << " steps, order "
                                  << static_cast<int>(way.order) << ", kept " << way.keeps_factors
                                  << ", shared " << way.shared << ", ring " << systems[0].periodic);
  support::Fibers::reversed = !support::Fibers::reversed;
  const Result expected = solve<Scalar>(systems, way, false), found = solve<Scalar>(systems, way, true);
  EXPECT_EQ(found.statuses, expected.statuses);
  for (std::size_t number = 0; number < systems.size(); ++number) {
    if (expected.statuses[number] != Status::Ok) continue;
    if (way.reproducible) {
      EXPECT_TRUE(support::same_bits(found.x[number], expected.x[number])) << number;
      continue;
    }
    System solved = systems[number];
    if (way.adjoint) {
      solved = adjoint_of(solved);
      for (long i = 0; i < solved.size(); ++i) {
        const int row = static_cast<int>(i % solved.widths.rows());
        solved.at(i / solved.widths.rows(), 0, row, row) += 0x1p-10;
      }
    }
    EXPECT_TRUE(keeps_contract(solved, {found.x[number], Status::Ok}, gallery::kind_of<Scalar>())) << number;
  }
  return found.left;
}

/// The last system but one has a NaN in f, and the one before it is random.
template <class Scalar>
std::vector<System> mixed_systems(Widths widths, long steps, long count, bool periodic, bool is_ragged) {
  std::vector<System> systems;
  systems.reserve(count);
  for (long number = 0; number < count; ++number)
    systems.push_back(make_system(number == count - 3 ? Family::random : Family::dominant, widths,
                                  is_ragged && number % 4 == 3 ? 1 + number % steps : steps, periodic,
                                  gallery::kind_of<Scalar>(), number));
  systems[count - 2].f[0] = NAN;
  return systems;
}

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

TEST(WholeSystems, OfBlocksGetTheAnswersOfACpu) {
  for (const int block : {2, 3, 4, 7, 9, 12})
    expect_whole_in_every_way<double>(blocks(block), block < 7 ? 9 : 3);
  expect_whole_in_every_way<ComplexIfBuilt>(blocks(3), 5);
}

TEST(WholeSystems, OfManyLinesOfBlocksReplayTheirFactors) {
  for (const int block : {2, 4, 7}) {
    const auto systems = mixed_systems<double>(blocks(block), 2, wide::busy_threads + 3, false, block == 2);
    EXPECT_LE(expect_answers_of_a_cpu<double>(systems, {Order::systems_fastest, true, block == 7}), 2);
  }
}

constexpr Kind real = gallery::kind_of<double>();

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
  EXPECT_EQ(result.left, 0);
  for (long i = 0; i < steps; ++i) EXPECT_LT(Kokkos::abs(found(i) - x(i)), 1e-10) << i;
}

TEST(Fronts, ExchangeRowsWhoseDiagonalsAreNumbers) {
  expect_constants_to_count(1.3);
  if constexpr (!std::is_same_v<ComplexIfBuilt, double>) expect_constants_to_count(ComplexIfBuilt(1.3));
}

TEST(Fronts, SolveDominantAndRandomBlocks) {
  for (const int block : {2, 3, 4, 5, 7, 11, 13, 16, 19})
    expect_fronts_to_solve<double>(blocks(block), block < 7 ? 9 : 3, 5);
  expect_fronts_to_solve<ComplexIfBuilt>(blocks(6), 4, 5);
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

/// Systems that are too long for the kernels for whole lines, or are rings.
template <class Scalar>
void expect_merges_to_solve(Widths widths, long steps, bool periodic) {
  const int turn = widths.below + widths.block + static_cast<int>(steps) + (periodic ? 1 : 0);
  const bool adjoint = !periodic && turn % 4 == 0;
  expect_answers_of_a_cpu<Scalar>(
      mixed_systems<Scalar>(widths, steps, 4, periodic, !periodic && !adjoint && turn % 3 == 0),
      {.order = all_orders[turn % 3], .adjoint = adjoint, .in_place = turn % 2 == 0, .reproducible = false});
}

TEST(Merges, SolveRingsOfEveryLengthAroundAChunk) {
  for (const Widths widths : {bands(1, 1), bands(2, 2), bands(3, 1), bands(5, 5)}) {
    for (long steps = 2 * widths.below - 1; steps <= 4 * widths.below + 1; ++steps)
      expect_merges_to_solve<double>(widths, steps, true);
  }
  for (long steps = 1; steps <= 5; ++steps) expect_merges_to_solve<double>(blocks(3), steps, true);
}

TEST(Merges, SolveRingsInEveryKernel) {
  for (const Widths widths : {bands(4, 4), bands(6, 3), bands(7, 8), bands(11, 11), bands(16, 16)})
    expect_merges_to_solve<double>(widths, 5 * widths.below + 1, true);
  for (const int block : {2, 5, 9, 14})
    expect_merges_to_solve<double>(blocks(block), block < 6 ? 37 : 5, true);
  for (const Widths widths : {bands(2, 2), bands(3, 4), blocks(5)})
    expect_merges_to_solve<ComplexIfBuilt>(widths, 19, true);
}

TEST(Merges, SolveLongSystemsThroughSeveralLevels) {
  for (const bool periodic : {false, true}) {
    for (const long steps : {1001, 1002, 1003}) expect_merges_to_solve<double>(bands(2, 2), steps, periodic);
    expect_merges_to_solve<double>(bands(4, 3), 1300, periodic);
    expect_merges_to_solve<double>(bands(5, 5), 601, periodic);
    expect_merges_to_solve<double>(blocks(3), 150, periodic);
  }
}

TEST(Merges, SolveLongSystemsFromTheirBegins) {
  for (const auto& [widths, steps] : {std::pair{bands(2, 2), 1301}, {bands(5, 5), 601}, {blocks(3), 150}}) {
    std::vector<System> systems;
    for (const int missing : {0, 1, steps / 3})
      systems.push_back(make_system(Family::dominant, widths, steps - missing, false, real));
    for (const bool in_place : {false, true})
      expect_answers_of_a_cpu<double>(
          systems, {.order = Order::rows_fastest, .in_place = in_place, .reproducible = false});
  }
}

/// A fault in the first round would otherwise hide behind the later ones.
TEST(Merges, NeedOnlyTheRoundsThatTheMatrixAsksFor) {
  constexpr unsigned first = 1U << 0 | 1U << wide::Agenda::always, delivery = 1U << wide::Agenda::deliver;
  constexpr unsigned exchanges = 1U << 3 | 1U << wide::Agenda::first_measure;
  for (const auto& [widths, steps] : {std::pair{bands(2, 2), 1301},
                                      {bands(3, 3), 1203},
                                      {bands(4, 4), 1400},
                                      {bands(6, 5), 1103},
                                      {blocks(2), 401},
                                      {blocks(9), 19}}) {
    for (const bool periodic : {false, true}) {
      if (steps < 100 && !periodic) continue;
      const auto agenda_of = [&, widths = widths, steps = steps](Family family, bool in_place) {
        const System system = make_system(family, widths, steps, periodic, real);
        const Result result = solve<double>(
            {system}, {.order = Order::rows_fastest, .in_place = in_place, .reproducible = false}, true);
        EXPECT_TRUE(keeps_contract(system, {result.x[0], result.statuses[0]}, real));
        return result.agenda;
      };
      SCOPED_TRACE(testing::Message() << widths << ", ring " << periodic);
      EXPECT_EQ(agenda_of(Family::dominant, periodic), first | (periodic ? delivery : 0));
      // Some random systems are refined, in round 4.
      EXPECT_EQ(agenda_of(Family::random, !periodic) & ~(1U << 4), first | exchanges | delivery);
    }
  }
}

TEST(Merges, TakeSystemsThroughEveryRound) {
  for (const Widths widths : {bands(2, 2), bands(1, 5), blocks(2)}) {
    for (const bool in_place : {false, true}) {
      std::vector<System> systems;
      for (const Family family :
           {Family::zero_row_sums, Family::alternating_sums, Family::near_overflow, Family::scaled_rows,
            Family::m_matrix, Family::zero_diagonal, Family::exchanged_rows, Family::wild_stretch})
        systems.push_back(make_system(family, widths, 42, true, real));
      expect_answers_of_a_cpu<double>(
          systems, {.order = Order::systems_fastest, .in_place = in_place, .reproducible = false});
    }
  }
}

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
