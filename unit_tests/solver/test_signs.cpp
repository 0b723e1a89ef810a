// M-matrices: no negative entry by default, and every entry accurate with Method::Monotone.
#include <algorithm>
#include <gallery/judge.hpp>
#include <gallery/m_matrices.hpp>
#include <support/batch.hpp>

namespace {

using namespace support;
using gallery::Row;
using gallery::System;
using trispike::Method;
using trispike::Status;

TRISPIKE_ON_EVERY_TARGET(Signs);

System with_source(System system, long row, double size = 1) {
  system.f[row] = size;
  return system;
}

System constant(long n, gallery::Kind kind, Row row, bool periodic = false) {
  return gallery::system_of(
      n, kind, [=](long) { return row; }, periodic);
}

long negative_entries(const Answer& answer) {
  return std::count_if(answer.x.begin(), answer.x.end(), [](gallery::Number z) { return !(z.real() >= 0); });
}

/// The error in each entry is at most a few times that of LAPACK's gtsv, down to the least normal numbers.
void expect_digits_of_lapack(const Target& target, const System& system, Method method) {
  const gallery::Kind kind = target.kind;
  const std::vector<long double> exact = gallery::wide_solution(system);
  const double least = kind.min() / kind.eps();
  const Answer answer = solve(target, system, method);
  EXPECT_TRUE(is_solved(system, answer, kind));
  EXPECT_EQ(negative_entries(answer), 0);
  const gallery::Vector reference = gallery::lapack_solve(system, kind).value_or(gallery::Vector());
  ASSERT_EQ(reference.size(), exact.size());
  const double of_lapack = gallery::entrywise_error(reference, exact, least, kind);
  EXPECT_LE(gallery::entrywise_error(answer.x, exact, least, kind),
            10 * of_lapack + static_cast<double>(std::min(system.size(), 1000L)))
      << "n " << system.size();
}

TEST_P(Signs, ARandomWalkHasItsProbabilitiesDownToUnderflow) {
  // 3e-14 in double, which is what dgtsv reaches. A complex reciprocal is rounded three times.
  const double limit = kind.complex ? 3 * 135 : 135;
  for (const long n : {1024, 1100, 5000}) {
    const System walk = with_source(constant(n, kind, {-0.25, 1, -0.75}), 0, 0.25);
    std::vector<long double> exact(n);
    for (long i = 0; i < n; ++i) exact[i] = std::pow(3.0L, -(i + 1));
    for (const Method method : {Method::DiagonalPivoting, Method::Monotone}) {
      const Answer answer = solve(target, walk, method);
      EXPECT_EQ(answer.status, Status::Ok);
      EXPECT_EQ(negative_entries(answer), 0);
      EXPECT_LE(gallery::entrywise_error(answer.x, exact, kind.min() / kind.eps(), kind), limit) << n;
    }
  }
}

TEST_P(Signs, APointSourceSpreadsWithoutANegativeEntry) {
  for (const long n : {1, 2, 3, 7, 64, 1000, 1025, 20000, 300007}) {
    for (const bool ring : {false, true}) {
      for (const System& matrix :
           {constant(n, kind, {-10, 21, -10}, ring), constant(n, kind, {-1, 5, -3}, ring),
            constant(n, kind, {-1000, 2001, -1000}, ring), gallery::network(n, kind, 2, 1e-2, true, ring)}) {
        const System system = with_source(matrix, n / 3);
        for (const Method method : {Method::DiagonalPivoting, Method::Monotone}) {
          const Answer answer = solve(target, system, method);
          EXPECT_EQ(answer.status, Status::Ok) << "n " << n << ", ring " << ring;
          EXPECT_EQ(negative_entries(answer), 0) << "n " << n << ", ring " << ring;
        }
      }
    }
  }
}

TEST_P(Signs, HoldInEveryLayoutAndForOneMatrixForAll) {
  for (const auto& [n, count] : {std::pair{250L, 8400L}, {5000L, 24L}}) {
    std::vector<System> systems;
    systems.reserve(count);
    for (long number = 0; number < count; ++number)
      systems.push_back(with_source(constant(n, kind, {-10, 21, -10}), number * 211 % n));
    for (const Method method : {Method::DiagonalPivoting, Method::Monotone}) {
      for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
        const Arrangement arrangement{.extent = {n, count, 1, 1},
                                      .options = {.method = method},
                                      .order = order,
                                      .shared = {false, true}};
        for (const Answer& answer : solve(target, arrangement, systems)) {
          ASSERT_EQ(answer.status, Status::Ok) << arrangement;
          ASSERT_EQ(negative_entries(answer), 0) << arrangement;
        }
      }
    }
  }
}

// In float the longer ones are singular to working precision.
TEST_P(Signs, HoldHoweverIllConditionedALongMatrixIs) {
  for (const long n : {3000, 40000, 1000003}) {
    if (kind.complex && n > 3000) continue;
    for (const System& matrix : {constant(n, kind, {-1, 2, -1}), constant(n, kind, {-0.7, 1.4, -0.7}),
                                 gallery::network(n, kind, 0.3, 0, true)}) {
      const System system = with_source(matrix, n / 3);
      const Answer answer = solve(target, system);
      EXPECT_TRUE(keeps_contract(system, answer, kind));
      EXPECT_EQ(negative_entries(answer), 0) << "n " << n;
    }
  }
}

TEST_P(Signs, MonotoneSolvesAJunctionInEveryEntry) {
  const System system = gallery::junction(kind);
  const Answer answer = solve(target, system, Method::Monotone);
  EXPECT_NEAR(answer.x[35].real(), 112.497, kind.single ? 0.1 : 1e-3);
  expect_digits_of_lapack(target, system, Method::Monotone);
}

TEST_P(Signs, MonotoneGivesEachEntryTheDigitsThatLapackDoes) {
  for (const long n : {5, 100, 1100, 20000}) {
    const auto size = static_cast<double>(n);
    const auto well = [&](long i) { return 0.8 * (0.4 - static_cast<double>(i) / size); };
    for (const System& matrix :
         {constant(n, kind, {-10, 21, -10}), constant(n, kind, {-1, 4, -1}),
          gallery::drift_diffusion(n, kind, well, 0x1p-6), gallery::drift_diffusion(n, kind, well, 1)}) {
      for (const long row : {0L, n / 2})
        expect_digits_of_lapack(target, with_source(matrix, row), Method::Monotone);
    }
  }
}

TEST_P(Signs, MonotoneLosesNothingToTheScaleOfColumns) {
  for (const long n : {2, 5, 9, 300, 9001}) {
    std::mt19937_64 random(n);
    std::vector<int> exponents(n + 2);
    for (int& exponent : exponents) exponent = static_cast<int>(random() % (kind.single ? 30 : 200));
    System system = gallery::system_of(n, kind, [&](long i) {
      return Row{std::ldexp(-1, exponents[i]), std::ldexp(2.5, exponents[i + 1]),
                 std::ldexp(-1, exponents[i + 2])};
    });
    system.f.assign(n, 1);
    const Answer answer = solve(target, system, Method::Monotone);
    EXPECT_TRUE(is_solved(system, answer, kind));
    EXPECT_LE(gallery::entrywise_error(answer.x, gallery::wide_solution(system), 0, kind), 30);
  }
}

// The generator of a Markov chain has a negative diagonal.
TEST_P(Signs, MonotoneTakesTheNegativeOfAnMMatrixOrOfF) {
  const System system = gallery::junction(kind);
  const gallery::Vector x = solve(target, system, Method::Monotone).x;
  System negated = system;
  for (gallery::Vector* diagonal : {&negated.a, &negated.b, &negated.c}) {
    for (gallery::Number& entry : *diagonal) entry = -entry.real();
  }
  Answer answer = solve(target, negated, Method::Monotone);
  EXPECT_EQ(answer.status, Status::Ok);
  for (gallery::Number& entry : answer.x) entry = -entry;
  EXPECT_EQ(answer.x, x);
}

TEST_P(Signs, MonotoneRefusesWhatWouldCancel) {
  System mixed = gallery::junction(kind);
  gallery::set_solution(mixed, gallery::random_vector(mixed.size(), kind, 1), kind);
  const Answer answer = solve(target, mixed, Method::Monotone);
  // A CPU eliminates this system from end to end, so it has no spikes whose terms could cancel.
  EXPECT_TRUE(target.runs_team_kernels ? answer.status == Status::NeedsPivoting
                                       : is_solved(mixed, answer, kind));
  for (const long n : {2, 40, 3000})
    EXPECT_EQ(solve(target, with_source(constant(n, kind, {1, 0, 1}), 0), Method::Monotone).status,
              Status::NeedsPivoting);
}

// x falls by 2^-8 a row until it has underflowed to a digit or two, and then grows to be the largest entry.
TEST_P(Signs, MonotoneRefusesToAmplifyAnUnderflow) {
  const long falling = 4, n = 16;
  System system = gallery::system_of(n, kind, [](long i) {
    return Row{i <= 2 * falling ? -0.11 : -0x1p12, 1, 0};
  });
  system.f[0] = kind.round(kind.min() * kind.eps() * 0x1p27);
  const Answer answer = solve(target, system, Method::Monotone);
  EXPECT_TRUE(answer.status == Status::NeedsPivoting || is_solved(system, answer, kind));
}

TEST_P(Signs, MonotoneMeetsTheBoundOrSaysSoOnTheGallery) {
  for (const gallery::Family& family : gallery::families()) {
    for (const long n : {1, 2, 7, 33, 300, 2500}) {
      const System system = gallery::make_system(family, n, kind);
      const Answer answer = solve(target, system, Method::Monotone);
      if (answer.status == Status::NeedsPivoting) {
        EXPECT_EQ(family.traits & gallery::dominant, 0U) << family.name << ", n " << n;
      } else {
        EXPECT_TRUE(keeps_contract(system, answer, kind)) << family.name;
      }
    }
  }
}

// A system near overflow makes its tile take a second round, which must not reach the others' zeros.
TEST_P(Signs, OfZerosDoNotDependOnOtherRightHandSides) {
  const long n = 128, count = 23437;
  std::vector<System> systems;
  systems.reserve(count);
  for (long number = 0; number < count; ++number)
    systems.push_back(with_source(constant(n, kind, {-1, -40, -1}), number % n));
  const Arrangement arrangement{.extent = {n, count, 1, 1}, .shared = {false, true}};
  const std::vector<Answer> before = solve(target, arrangement, systems);
  systems[0].f[5] = kind.round(kind.max() / 3);
  const std::vector<Answer> after = solve(target, arrangement, systems);
  for (long number = 1; number < count; ++number)
    ASSERT_TRUE(same_bits(before[number].x, after[number].x)) << number;
}

}  // namespace
