// A GPU's kernels for bands and blocks, on concurrent threads of the host. They must give the bits and
// statuses of a CPU, unless they cut a system into windows.
#include <gallery/built_scalars.hpp>
#include <support/batch.hpp>
#include <support/fiber_launch.hpp>
#include <trispike/plan.hpp>
#include <wide/solver.hpp>

#include "batch.hpp"

namespace wide_test {
namespace {

namespace detail = trispike::detail;
namespace wide = detail::wide;
using Host = Kokkos::DefaultHostExecutionSpace;
using gallery::ComplexIfBuilt;
using trispike::Status;

/// It tells of each launch. The library finds the two functions below by their second argument.
struct Gpu : support::Fibers {
  std::function<void(const std::string& label)> before_launch;
};

template <class Kernel>
void launch_host_teams(const std::string& label, const Gpu& gpu, const Kernel& kernel, int league,
                       detail::HostScratch scratch) {
  gpu.before_launch(label);
  support::launch_host_teams(label, support::Fibers(), kernel, league, scratch);
}

template <class Body>
void for_each_item(const std::string& label, const Gpu& gpu, detail::Index count, const Body& body) {
  gpu.before_launch(label);
  for (detail::Index item = 0; item < count; ++item)
    body(support::Fibers::reversed ? count - 1 - item : item);
}

struct Way {
  Order order;
  bool keeps_factors = false, shared = false, adjoint = false, in_place = true, reproducible = false;
  long planned_systems = 0;  ///< If it is not 0, the workspace is that of this many.
};

struct Outcome {
  std::vector<Status> statuses;
  std::vector<Vector> x;
  long left = 0;  ///< The systems that the kernels for whole systems left to the phases
};

/// The memory is full of NaN at first.
template <class Scalar, class Matrix, class X>
void solve_as_a_gpu(const Matrix& A, const X& f, const X& x, Way way, Outcome& outcome) {
  using Solver = wide::Solver<Gpu, detail::StrictOf<Scalar>, true>;
  const detail::WideOperands operands = detail::operands_of<Scalar>(A);
  const detail::Operand vector = detail::operand_of(x);
  const detail::Shape shape = detail::checked_shape({"test"}, operands, vector, {});
  const auto problem =
      detail::wide_problem<Scalar>(detail::Indexing(shape, detail::lines_of(shape, vector)), operands,
                                   detail::operand_of(f), vector, outcome.statuses.data());
  const wide::Settings settings{way.planned_systems > 0 ? way.planned_systems : shape.systems(),
                                way.reproducible, 0, way.keeps_factors};
  const wide::Stairs stairs = problem.matrix.stairs;
  const auto memory = [](std::size_t bytes) {
    return std::vector<Kokkos::complex<double>>(bytes / 16, {NAN, NAN});
  };
  auto work = memory(wide::most_workspace_bytes(stairs, shape.rows(), settings, 1, Solver::machine()));
  auto kept = memory(wide::make_schedule(stairs, shape.rows(), problem.matrix.is_ring, way.shared, settings,
                                         1, Solver::machine())
                         .kept_bytes());
  const std::span<char> workspace(reinterpret_cast<char*>(work.data()), 16 * work.size());
  char* const factors = way.keeps_factors ? reinterpret_cast<char*>(kept.data()) : nullptr;
  if (way.keeps_factors)
    Solver::factor(Gpu{{}, [](const std::string& /*label*/) {}}, problem, settings, workspace, factors);
  const auto count_left = [&](const std::string& label) {
    if (label != "trispike::solve_wide") return;
    outcome.left = std::max(outcome.left, std::ranges::count(outcome.statuses, wide::unfinished) +
                                              std::ranges::count(outcome.statuses, wide::unstable));
  };
  Solver::solve(Gpu{{}, count_left}, problem, settings, workspace, factors, nullptr);
}

/// The first system is the longest.
template <class Scalar>
Outcome solve(const std::vector<System>& systems, Way way, bool as_a_gpu) {
  const long count = std::ssize(systems);
  const Kokkos::View<long*, Kokkos::HostSpace> lengths("lengths", count);
  for (long number = 0; number < count; ++number) lengths(number) = systems[number].steps;
  const bool is_ragged =
      std::ranges::any_of(systems, [&](const System& own) { return own.steps < lengths(0); });
  const Batch<Scalar, Host> batch(systems, 0, lengths(0), way.order, way.shared);
  Outcome outcome{std::vector(count, Status::InvalidArgument), {}};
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
    : is_ragged         ? use(ragged(stored, lengths))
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
  const Outcome expected = solve<Scalar>(systems, way, false), found = solve<Scalar>(systems, way, true);
  EXPECT_EQ(found.statuses, expected.statuses);
  for (std::size_t number = 0; number < systems.size(); ++number)
    EXPECT_TRUE(expected.statuses[number] != Status::Ok ||
                support::same_bits(found.x[number], expected.x[number]))
        << number;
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
      check(false, {.order = order,
                    .keeps_factors = keeps_factors,
                    .planned_systems = order == Order::rows_fastest && !keeps_factors ? 19 : 0});
      check(false, {order, keeps_factors, true, order == Order::rows_fastest});
    }
    if (widths.block == 0 && steps > 8) check(true, {order, true, true});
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

TEST(WholeSystems, ThatAreStableButNotDominantAreNotLeftToThePhases) {
  std::vector<System> systems(70, make_system(Family::dominant, bands(2, 2), 200, false, real));
  systems[3] = hyperdiffusion(0.01, 200);
  // Its inverse grows by a quarter in each row.
  systems[69] = constant_bands({0, 0, 1, -1.25, 0}, 200, false, real);
  const Way way{.order = Order::rows_fastest, .planned_systems = 8};
  EXPECT_EQ(expect_answers_of_a_cpu<double>(systems, way), 0);
  EXPECT_EQ(solve<double>(systems, way, true).statuses[69], Status::NearlySingular);
}

TEST(WholeSystems, ThatAllFailAreLeftAtOnce) {
  for (const Widths widths : {bands(2, 2), blocks(3)}) {
    const std::vector<System> systems(3, make_system(Family::zero_diagonal, widths, 40, false, real));
    for (const bool keeps_factors : {false, true})
      EXPECT_EQ(expect_answers_of_a_cpu<double>(systems, {Order::entries_fastest, keeps_factors}), 3);
  }
}

TEST(Crews, CloseRingsWhoseFactorsAreNotShared) {
  expect_answers_of_a_cpu<double>(mixed_systems<double>(bands(2, 2), 70, 4, true, false),
                                  {Order::rows_fastest, true});
}

TEST(Crews, TakeRunsThatAShortSystemLeavesEmpty) {
  for (const bool keeps_factors : {false, true}) {
    const auto random = [](long steps) { return make_system(Family::random, blocks(2), steps, false, real); };
    expect_answers_of_a_cpu<double>(
        {random(130), random(16), random(3)},
        {.order = Order::rows_fastest, .keeps_factors = keeps_factors, .reproducible = true});
  }
}

TEST(Crews, GetTheAnswersOfACpu) {
  const auto check = [](Widths widths, long steps, bool periodic) {
    expect_answers_of_a_cpu<double>(
        mixed_systems<double>(widths, steps, 4, periodic, !periodic),
        {.order = Order::entries_fastest, .keeps_factors = steps % 2 == 0, .reproducible = true});
  };
  for (const bool periodic : {false, true}) {
    check(bands(5, 2), 13, periodic);
    check(bands(2, 2), periodic ? 30 : 1100, periodic);
    check(blocks(2), 275, periodic);
    check(blocks(13), 3, periodic);
  }
  // Its front is too large for scratch.
  check(blocks(25), 2, false);
  expect_answers_of_a_cpu<ComplexIfBuilt>(mixed_systems<ComplexIfBuilt>(blocks(6), 4, 4, true, false),
                                          {Order::rows_fastest});
}

/// Returns how many systems were left to the phases.
long expect_contract(const std::vector<System>& systems, Way way) {
  support::Fibers::reversed = !support::Fibers::reversed;
  const Outcome outcome = solve<double>(systems, way, true);
  for (std::size_t number = 0; number < systems.size(); ++number)
    EXPECT_TRUE(keeps_contract(systems[number], {outcome.x[number], outcome.statuses[number]}, real))
        << systems[number].widths << ", " << systems[number].steps << " steps";
  return outcome.left;
}

System with_point_source(System system, long unknown) {
  std::ranges::fill(system.f, 0);
  system.f[unknown] = 1;
  return system;
}

TEST(Windows, SolveLongSystemsWhoseSpikesDecay) {
  for (const Widths widths : {bands(2, 2), bands(4, 3), blocks(2), blocks(4)}) {
    const auto [own, overlap] = (widths.block > 0 ? wide::block_windows : wide::band_windows)[0];
    const long seam = own + overlap, end = seam + overlap;
    std::vector<System> systems;
    for (const long steps : {end + 3 * own + 7, end + own + 1, end + own, end + 1, end, 1L, 0L})
      systems.push_back(make_system(Family::dominant, widths, steps, false, real, steps));
    for (const long step : {seam - 1, seam, end - 1, end})
      systems.push_back(with_point_source(systems[0], step * widths.rows()));
    for (const Order order :
         {Order::systems_fastest, widths.block > 0 ? Order::entries_fastest : Order::rows_fastest})
      EXPECT_EQ(expect_contract(systems, {.order = order,
                                          .in_place = (order == Order::systems_fastest) ==
                                                      (widths.rows() * widths.below == 2)}),
                0);
  }
}

TEST(Windows, GoRoundRings) {
  for (const Widths widths : {bands(2, 2), bands(1, 3), blocks(3)}) {
    const long own = (widths.block > 0 ? wide::block_windows : wide::band_windows)[0].own_steps;
    for (const long steps :
         {widths.block > 0 ? 3L : wide::least_rows_of_a_ring_in_windows, own, own + 1, 2 * own + 77}) {
      const System ring = make_system(Family::dominant, widths, steps, true, real, steps);
      const Way way{.order = all_orders[steps % 3], .in_place = steps % 2 == 0};
      EXPECT_EQ(
          expect_contract({ring, with_point_source(ring, 0), with_point_source(ring, ring.size() - 1)}, way),
          0);
      // A batch of one has a shared matrix.
      EXPECT_TRUE(support::same_bits(solve<double>({ring}, way, true).x[0],
                                     solve<double>({ring, ring}, way, true).x[1]));
    }
    System floating = make_system(Family::zero_row_sums, widths, 70, true, real);
    std::ranges::fill(floating.f, 0);
    EXPECT_NE(solve<double>({floating}, {Order::rows_fastest}, true).statuses[0], Status::Ok);
  }
}

TEST(Windows, GrowForSlowerDecayAndLeaveTheRestUnchanged) {
  constexpr long steps = 3700;
  const System lele = constant_bands({0.05, 0.5, 1, 0.5, 0.05}, steps, false, real),
               spline = constant_bands({1, 26, 66, 26, 1}, steps, false, real),
               diffusion = constant_bands({0, -1, 2.01, -1, 0}, steps, false, real);
  for (const bool in_place : {false, true}) {
    const Way way{.order = Order::rows_fastest, .keeps_factors = in_place, .in_place = in_place};
    EXPECT_EQ(expect_contract({lele, spline, diffusion, hyperdiffusion(0.01, steps)}, way), 0);
    EXPECT_EQ(expect_contract({lele, hyperdiffusion(1e-8, steps),
                               make_system(Family::wild_stretch, bands(2, 2), steps, false, real)},
                              way),
              2);
  }
}

TEST(Windows, HideNoSingularMatrix) {
  for (const Widths widths : {bands(2, 2), blocks(2)}) {
    const long steps = widths.block > 0 ? 1000 : 3700;
    // With f = 0, all windows agree about x.
    System floating = make_system(Family::zero_row_sums, widths, steps, false, real);
    std::ranges::fill(floating.f, 0);
    System twins = make_system(Family::dominant, widths, steps, false, real);
    for (int diagonal = -widths.below; diagonal <= widths.above; ++diagonal) {
      if (widths.block == 0) {
        twins.at(900, diagonal) = diagonal == -2 ? 0 : twins.at(900, diagonal);
        twins.at(901, diagonal) = diagonal == 2 ? 0 : 0.7 * twins.at(900, diagonal + 1);
      }
      for (int column = 0; column < widths.block; ++column)
        twins.at(900, diagonal, 1, column) = 0.7 * twins.at(900, diagonal, 0, column);
    }
    const Outcome outcome = solve<double>({floating, twins}, {Order::rows_fastest}, true);
    EXPECT_EQ(outcome.left, 2);
    EXPECT_EQ(std::ranges::count(outcome.statuses, Status::Ok), 0) << widths;
  }
}

}  // namespace
}  // namespace wide_test
