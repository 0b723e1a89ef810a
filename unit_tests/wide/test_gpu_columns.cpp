// A GPU's kernels for one matrix, on concurrent threads of the host.
#include <gallery/built_scalars.hpp>
#include <one_matrix/solver.hpp>
#include <support/batch.hpp>
#include <trispike/plan.hpp>

#include "columns.hpp"
#include "fiber_gpu.hpp"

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
template <class Scalar>
ColumnResult solve_columns(const System& A, const std::vector<System>& columns, Order order,
                           bool is_product) {
  using Solver = one_matrix::Solver<Gpu, Scalar, true>;
  support::Fibers::reversed = !support::Fibers::reversed;
  const Batch<Scalar, Host> stored({A}, 0, A.steps, Order::rows_fastest, true),
      batch(columns, 0, A.steps, order, true);
  const auto [f, apart] = batch.vectors();
  const detail::Operand x = detail::operand_of(is_product ? apart : f);
  const detail::Indexing indexing({2, x.extent, {}}, x);
  const auto stencil_of = [&](const Batch<Scalar, Host>& own, bool is_ring) {
    auto stencil = detail::stencil_of<Scalar>(indexing, detail::operands_of<Scalar>(own.bands()))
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

  Solver::factor(Gpu(), {&matrix, 1}, factors);
  Solver::solve(Gpu(), factors, {is_product ? &multiplier : nullptr, memory.data() + factor_bytes},
                {indexing.strided<const Scalar>(detail::operand_of(f)), indexing.strided<Scalar>(x),
                 indexing.systems({}, statuses.data()), false, leftovers},
                {});
  const long left = std::ranges::count(outcomes, detail::Outcome::refused);
  EXPECT_EQ(leftovers.are_none(), left == 0);
  return {batch.solutions(!is_product), *reinterpret_cast<one_matrix::Findings*>(memory.data()), left};
}

/// The column with a NaN is left with its right-hand side.
template <class Scalar = double>
one_matrix::Findings expect_columns_solved(System A, const System* B = nullptr) {
  SCOPED_TRACE(testing::Message() << A.widths << ", " << A.steps << " rows, ring " << A.periodic);
  constexpr Kind kind = gallery::kind_of<Scalar>();
  const auto columns = columns_of(B != nullptr ? *B : A, A.steps < 100 ? 18 : 3);
  const ColumnResult found = solve_columns<Scalar>(A, columns, Order::rows_fastest, B != nullptr);
  EXPECT_EQ(found.left, 1);
  for (std::size_t number = 0; number < columns.size(); ++number) {
    A.f = B != nullptr ? product(columns[number], columns[number].f, kind) : columns[number].f;
    EXPECT_LE(number == 1 ? std::abs(found.x[1][0] - A.f[0]) / kind.eps() / 32
                          : backward_error(A, found.x[number], kind),
              8)
        << number;
  }
  EXPECT_TRUE(support::same_bits(solve_columns<Scalar>(A, columns, Order::systems_fastest, B != nullptr).x[2],
                                 found.x[2]));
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
      for (const long steps : {31 + reach, 540}) {
        const System B = make_system(Family::dominant, bands(reach, reach), steps, periodic, real);
        expect_columns_solved(make_system(Family::dominant, bands(1 + reach % 2, 1), steps, periodic, real),
                              &B);
      }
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
