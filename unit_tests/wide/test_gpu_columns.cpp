// A GPU's kernels for one matrix, on concurrent threads of the host.
#include <gallery/built_scalars.hpp>
#include <one_matrix/solver.hpp>
#include <random>
#include <stencil_kernel.hpp>
#include <support/batch.hpp>
#include <trispike/plan.hpp>

#include "columns.hpp"
#include "fiber_clusters.hpp"

namespace wide_test {
namespace {

namespace detail = trispike::detail;
namespace one_matrix = detail::one_matrix;
using Host = Kokkos::DefaultHostExecutionSpace;
constexpr Kind real = gallery::kind_of<double>();

struct ColumnResult {
  std::vector<Vector> x;
  one_matrix::Findings findings;
  long left;
};

/// Solves in place, unless the columns' own matrix is a B. The memory is full of NaN at first.
template <class Scalar, class Space = Gpu>
ColumnResult solve_columns(const System& A, const std::vector<System>& columns, Order order,
                           bool is_product) {
  using Solver = one_matrix::Solver<Space, Scalar, true>;
  support::Fibers::reversed = !support::Fibers::reversed;
  const Batch<Scalar, Host> stored({A}, 0, A.steps, Order::rows_fastest, true),
      batch(columns, 0, A.steps, order, true);
  const auto [f, apart] = batch.vectors();
  const detail::Operand x = detail::operand_of(is_product ? apart : f);
  const detail::Indexing indexing({2, x.extent, {}}, x);
  const auto stencil_of = [&](const Batch<Scalar, Host>& own, bool is_ring) {
    auto stencil = detail::stencil_of<Scalar>(indexing, detail::operands_of<Scalar>(own.bands()), true)
                       .value_or(detail::Stencil<Scalar>{});
    stencil.is_ring = is_ring;
    return stencil;
  };
  const auto matrix = stencil_of(stored, A.periodic), multiplier = stencil_of(batch, columns[0].periodic);
  one_matrix::Factors factors = detail::factors_for(matrix, A.steps);
  const std::size_t factor_bytes = Solver::factor_bytes(A.steps, factors.reach, factors.is_real);
  const Kokkos::View<char*, Host> memory("memory", factor_bytes + Solver::multiplier_bytes(A.steps));
  Kokkos::deep_copy(memory, -1);
  factors.memory = memory.data();
  std::vector<detail::Outcome> outcomes(columns.size());
  std::vector<trispike::Status> statuses(columns.size());
  detail::Ledger ledger{};
  const detail::Leftovers leftovers{outcomes.data(), &ledger};

  Solver::factor(Space(), {&matrix, 1}, factors);
  Solver::solve(Space(), factors, {is_product ? &multiplier : nullptr, memory.data() + factor_bytes},
                {indexing.strided<const Scalar>(detail::operand_of(f)), indexing.strided<Scalar>(x),
                 indexing.systems({}, statuses.data()), false, leftovers},
                {});
  const long left = std::ranges::count(outcomes, detail::Outcome::refused);
  EXPECT_EQ(leftovers.are_none(), left == 0);
  return {batch.solutions(!is_product), *reinterpret_cast<one_matrix::Findings*>(memory.data()), left};
}

/// The column with a NaN is left with its right-hand side.
template <class Scalar = double, class Space = Gpu>
one_matrix::Findings expect_columns_solved(System A, const System* B = nullptr) {
  SCOPED_TRACE(testing::Message() << A.widths << ", " << A.steps << " rows, ring " << A.periodic);
  constexpr Kind kind = gallery::kind_of<Scalar>();
  const auto columns = columns_of(B != nullptr ? *B : A, A.steps < 100 ? 18 : 3);
  const ColumnResult found = solve_columns<Scalar, Space>(A, columns, Order::rows_fastest, B != nullptr);
  EXPECT_EQ(found.left, 1);
  for (std::size_t number = 0; number < columns.size(); ++number) {
    A.f = B != nullptr ? product(columns[number], columns[number].f, kind) : columns[number].f;
    EXPECT_LE(number == 1 ? std::abs(found.x[1][0] - A.f[0]) / kind.eps() / 32
                          : backward_error(A, found.x[number], kind),
              8)
        << number;
  }
  EXPECT_TRUE(support::same_bits(
      solve_columns<Scalar, Space>(A, columns, Order::systems_fastest, B != nullptr).x[2], found.x[2]));
  return found.findings;
}

TEST(Columns, OfEveryWidthAndLengthAreSolvedInEitherLayout) {
  for (const bool periodic : {false, true}) {
    for (const Widths widths : {bands(1, 1), bands(2, 1), bands(3, 4)}) {
      for (const long steps : {9, 32, 67, 545})
        expect_columns_solved(make_system(Family::dominant, widths, steps, periodic, real));
    }
    using gallery::ComplexIfBuilt;
    expect_columns_solved<ComplexIfBuilt>(
        make_system(Family::dominant, bands(2, 2), 50, periodic, gallery::kind_of<ComplexIfBuilt>()));
  }
}

TEST(Columns, FollowExchangesAcrossPartitions) {
  for (const long steps : {33, 64, 545})
    EXPECT_TRUE(expect_columns_solved(hermite_spline(steps, real)).has_exchanges);
  EXPECT_TRUE(expect_columns_solved(constant_bands({-1, 1.7, -1}, 600, false, real)).has_exchanges);
}

TEST(Columns, TakeTurnsWhereTermsCouldCancel) {
  EXPECT_TRUE(expect_columns_solved(constant_bands({-1, 2, -1}, 600, false, real)).is_tame_up);
  const auto beam = expect_columns_solved(constant_bands({1, -4, 6 + 1e-5, -4, 1}, 600, false, real));
  EXPECT_FALSE(beam.is_tame_down || beam.is_tame_up);
  EXPECT_FALSE(expect_columns_solved(make_system(Family::random, bands(1, 1), 600, false, real)).is_tame_up);
}

TEST(Columns, AreMultipliedAsTheyAreRead) {
  for (const bool periodic : {false, true}) {
    for (const int reach : {0, 1, 2, 3}) {
      for (const long steps : {12, 31 + reach, 540}) {
        const System B = make_system(Family::dominant, bands(reach, reach), steps, periodic, real);
        expect_columns_solved(make_system(Family::dominant, bands(1 + reach % 2, 1), steps, periodic, real),
                              &B);
      }
    }
  }
}

TEST(Columns, OfAFewRowsAreSolvedBySingleThreads) {
  for (const bool periodic : {false, true}) {
    for (const long steps : {2, 3, 4, 17})
      expect_columns_solved(make_system(Family::dominant, bands(1, 1), steps, periodic, real));
    using gallery::ComplexIfBuilt;
    expect_columns_solved<ComplexIfBuilt>(
        make_system(Family::dominant, bands(1, 1), 2, periodic, gallery::kind_of<ComplexIfBuilt>()));
  }
  EXPECT_TRUE(expect_columns_solved(hermite_spline(12, real)).has_exchanges);

  const auto many = columns_of(make_system(Family::dominant, bands(1, 1), 5, true, real), 300);
  for (const Order order : {Order::rows_fastest, Order::systems_fastest}) {
    const ColumnResult found = solve_columns<double>(many[0], many, order, false);
    EXPECT_EQ(found.left, 1);
    for (std::size_t number = 2; number < many.size(); ++number)
      ASSERT_LE(backward_error(many[number], found.x[number], real), 8) << number;
  }
}

template <class Scalar = double>
void expect_shared_by_cluster(const System& A, const System* B = nullptr) {
  EXPECT_TRUE((expect_columns_solved<Scalar, ClusteredGpu>(A, B).is_tame_throughout));
  EXPECT_GT(ClusteredGpu::last_size, 1);
}

TEST(ColumnsOfSeveralTiles, AreSharedByACluster) {
  for (const bool periodic : {false, true}) {
    for (const Widths widths : {bands(1, 1), bands(2, 1), bands(3, 4)}) {
      for (const long steps : {513, 1024})
        expect_shared_by_cluster(make_system(Family::dominant, widths, steps, periodic, real));
    }
    using gallery::ComplexIfBuilt;
    expect_shared_by_cluster<ComplexIfBuilt>(
        make_system(Family::dominant, bands(2, 2), 700, periodic, gallery::kind_of<ComplexIfBuilt>()));
    const System B = make_system(Family::dominant, bands(2, 2), 770, periodic, real);
    expect_shared_by_cluster(make_system(Family::dominant, bands(1, 1), 770, periodic, real), &B);
  }
  for (const long steps : {769, 870}) expect_shared_by_cluster(hermite_spline(steps, real));
}

/// In these, every tile depends on all others.
TEST(ColumnsOfSeveralTiles, FollowResponsesThatDoNotDecay) {
  expect_shared_by_cluster(constant_bands({-1, 2, -1}, 8190, false, real));
  expect_shared_by_cluster(constant_bands({-1, 2.00001, -1}, 1100, true, real));
}

TEST(ColumnsOfSeveralTiles, KeepTheDigitsOfAPointSourcesTail) {
  System system = constant_bands({-0.125, -1, 2.5, -1, -0.125}, 1000, false, real);
  std::ranges::fill(system.f, 0);
  system.f[450] = 1;
  const Vector x = solve_columns<double, ClusteredGpu>(system, {system}, Order::rows_fastest, false).x[0],
               expected = lapack_solution(system);
  for (long row = 0; row < system.steps; ++row)
    ASSERT_NEAR(x[row].real() / expected[row].real(), 1, 1e-12) << row;
}

TEST(ColumnsOfSeveralTiles, AreLeftWholeIfAnyTileIsNotFinite) {
  std::vector<System> columns(20, make_system(Family::dominant, bands(1, 1), 1100, false, real));
  columns[0].f.front() = columns[7].f[600] = columns[19].f.back() = INFINITY;
  const ColumnResult found =
      solve_columns<double, ClusteredGpu>(columns[1], columns, Order::systems_fastest, false);
  EXPECT_EQ(found.left, 3);
  for (const int number : {0, 7, 19}) EXPECT_EQ(found.x[number], columns[number].f) << number;
  EXPECT_LE(backward_error(columns[18], found.x[18], real), 8);
}

TEST(ColumnsOfSeveralTiles, AreTakenByOneTeamWithTheSameBitsIfNoClusterCanShareThem) {
  const auto expect_bits_of_one_team = [](const System& A) {
    const auto columns = columns_of(A, 20);
    const ColumnResult found = solve_columns<double, ClusteredGpu>(A, columns, Order::rows_fastest, false);
    EXPECT_EQ(found.left, 1);
    EXPECT_TRUE(
        support::same_bits(found.x[19], solve_columns<double>(A, columns, Order::rows_fastest, false).x[19]));
  };
  expect_bits_of_one_team(constant_bands({1, -4, 6 + 1e-5, -4, 1}, 600, false, real));
  EXPECT_GT(ClusteredGpu::last_size, 1);
  const int room = std::exchange(ClusteredGpu::room, 1);
  expect_bits_of_one_team(make_system(Family::dominant, bands(1, 1), 1100, true, real));
  ClusteredGpu::room = room;
}

/// Rows run along the middle axis. The entries differ along the axes whose bits are set in `varies`.
void expect_product(const std::array<long, 3>& extent, bool is_ring, unsigned varies, long run_length) {
  const auto [outer, rows, inner] = extent;
  SCOPED_TRACE(testing::Message() << outer << " x " << rows << " x " << inner << ", ring " << is_ring
                                  << ", varies " << varies << ", runs of " << run_length);
  const long size = outer * rows * inner;
  std::mt19937 random(size);
  std::vector<double> u(size), entries(5 * size), y(size, NAN);
  for (auto* numbers : {&u, &entries})
    std::ranges::generate(*numbers, [&] { return static_cast<double>(random() % 201) - 100; });
  const auto strided = [&]<class T>(T* data, unsigned axes) {
    const long of_outer = (axes & 4) != 0 ? extent[1] * extent[2] : 0, of_inner = axes & 1,
               of_row = (axes & 2) != 0 ? extent[2] : 0;
    return extent[2] > 1 ? detail::Strided<T>{data, of_row, {of_inner, of_outer, 0}}
                         : detail::Strided<T>{data, of_row, {of_outer, 0, 0}};
  };
  detail::Stencil<double> B;
  B.below = 2, B.above = 1, B.is_ring = is_ring, B.is_shifted = true;
  for (int distance = -2; distance <= 1; ++distance)
    B[distance].array = strided(static_cast<const void*>(entries.data() + (2 + distance) * size), varies);
  B[-1].offset = -1;
  B.shift.array = strided(static_cast<const void*>(entries.data() + 4 * size), varies & 5);
  const detail::Batch batch{rows, {inner > 1 ? inner : outer, inner > 1 ? outer : 1, 1}, inner > 1};
  detail::launch_stencil_kernel<2>("product", Gpu(), B, strided(static_cast<const double*>(u.data()), 7),
                                   strided(y.data(), 7), batch, run_length);

  for (long item = 0; item < size; ++item) {
    const long row = item / inner % rows, slow = item / inner / rows;
    const detail::Coordinates system{{inner > 1 ? item % inner : slow, inner > 1 ? slow : 0, 0}};
    double sum = 0;
    for (int distance = -2; distance <= 1; ++distance) {
      if (B.holds(row, distance, rows))
        sum +=
            B.entry(system, row, distance, rows) * u[item + ((row + distance + rows) % rows - row) * inner];
    }
    ASSERT_EQ(y[item], sum) << item;
  }
}

TEST(StencilKernel, TakesItsRunsAlongAnyAxis) {
  for (const std::array<long, 3> extent :
       {std::array{23L, 5L, 1L}, {3, 300, 1}, {1, 577, 1}, {1, 225, 3}, {1, 9, 333}, {11, 13, 37}}) {
    for (const bool is_ring : {false, true}) {
      for (const unsigned varies : {0U, 2U, 7U})
        expect_product(extent, is_ring, varies, varies == 0 && is_ring ? 1 : 7);
    }
  }
}

TEST(Columns, OfASingularMatrixAreAllLeft) {
  for (const bool periodic : {false, true}) {
    const auto columns = columns_of(make_system(Family::zero_row_sums, bands(2, 2), 70, periodic, real), 2);
    const ColumnResult found = solve_columns<double>(columns[0], columns, Order::rows_fastest, false);
    EXPECT_EQ(found.left, 2);
    EXPECT_EQ(found.x[1], columns[1].f);
  }
}

}  // namespace
}  // namespace wide_test
