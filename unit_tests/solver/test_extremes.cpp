// Small cases with known answers, failures, and numbers at the ends of the range.
#include <gallery/judge.hpp>
#include <support/batch.hpp>

namespace {

using namespace support;
using gallery::System;
using trispike::Method;
using trispike::Status;

TRISPIKE_ON_EVERY_TARGET(Extremes);

/// One partition, one tile, and several tiles.
constexpr long sizes[] = {3, 300, 9001};

System scaled(System system, double of_matrix, double of_x, gallery::Kind kind) {
  for (gallery::Vector* diagonal : {&system.a, &system.b, &system.c}) {
    for (gallery::Number& entry : *diagonal) entry = kind.round(entry * of_matrix);
  }
  gallery::Vector x = system.x;
  for (gallery::Number& entry : x) entry = kind.round(entry * of_x);
  gallery::set_solution(system, x, kind);
  return system;
}

TEST_P(Extremes, SmallCasesHaveTheirKnownAnswers) {
  const double tiny = kind.round(1e-16).real();
  const System cases[] = {
      {{0, -1, 0, -1}, {0, 0, 0, 0}, {-1, 0, -1, 0}, {1, 2, 3, 4}, {-2, -1, -4, -3}},
      {{0, -1, 0, -1}, {tiny, tiny, tiny, tiny}, {-1, 0, -1, 0}, {1, 2, 3, 4}, {-2, -1, -4, -3}},
      {{0, 1, 1, 1}, {0, 0, 0, 0}, {1, 1, 1, 0}, {2, 4, 6, 3}, {1, 2, 3, 4}},
      {{0, 1, 2}, {4, 5, 6}, {3, 1, 0}, {10, 14, 22}, {1, 2, 3}},
      {{0}, {2}, {0}, {3}, {1.5}},
      {{0, 1}, {2, 3}, {1, 0}, {4, 7}, {1, 2}},
  };
  for (const System& system : cases) {
    for (const Method method : methods_of(target)) {
      for (const bool is_short : {false, true}) {
        const Answer answer = solve(target,
                                    {.extent = {system.size(), 1, 1, 1},
                                     .options = {.method = method},
                                     .short_off_diagonals = is_short},
                                    {system})[0];
        EXPECT_EQ(answer.status, Status::Ok);
        EXPECT_LE(gallery::forward_error(answer.x, system.x), 4 * kind.eps());
      }
    }
  }
}

TEST_P(Extremes, EmptyProblemsSucceedAndTouchNothing) {
  EXPECT_TRUE(solves(target, gallery::family("random"), {.extent = {0, 5, 1, 1}}));
  EXPECT_TRUE(solves(target, gallery::family("random"), {.extent = {5, 0, 1, 1}}));
  EXPECT_TRUE(solves(target, gallery::family("random"),
                     {.extent = {5, 2, 0, 1}, .shared = {false, true, true, true}}));
}

TEST_P(Extremes, NonFiniteInputIsReportedWhereverItIs) {
  for (const long n : sizes) {
    const System clean = gallery::make_system(gallery::family("dominant"), n, kind);
    for (const auto array : {&System::a, &System::b, &System::c, &System::f}) {
      for (const long row : {array == &System::a ? 1L : 0L, n / 2, array == &System::c ? n - 2 : n - 1}) {
        for (const double bad : {NAN, -INFINITY}) {
          System system = clean;
          (system.*array)[row] = kind.complex && row == n / 2 ? gallery::Number(1, bad) : bad;
          for (const Method method : methods_of(target)) {
            EXPECT_EQ(solve(target, system, method).status, Status::NonFiniteInput)
                << "n " << n << ", row " << row;
          }
        }
      }
    }
  }
}

TEST_P(Extremes, AZeroRowIsReported) {
  for (const long n : sizes) {
    for (const long row : {0L, n / 2, n - 1}) {
      System system = gallery::make_system(gallery::family("dominant"), n, kind);
      system.a[row] = system.b[row] = system.c[row] = 0;
      for (const Method method : methods_of(target)) {
        const Status status = solve(target, system, method).status;
        EXPECT_TRUE(status == Status::Singular || status == Status::NearlySingular)
            << to_string(status) << ", n " << n << ", row " << row;
      }
    }
  }
}

TEST_P(Extremes, SingularMatricesAreReported) {
  for (const long n : {5L, 35L, 305L, 9005L}) {
    const auto constant = [&](double a, double b, double c) {
      return System{gallery::Vector(n, a),
                    gallery::Vector(n, b),
                    gallery::Vector(n, c),
                    gallery::random_vector(n, kind, 1),
                    {}};
    };
    System neumann = constant(-1, 2, -1);
    neumann.b.front() = neumann.b.back() = 1;
    // Rounding moves its pivots from 1.1 to 2.1, so that without pivoting the last does not look small.
    System drift = constant(kind.round(-2.1).real(), kind.round(3.2).real(), kind.round(-1.1).real());
    drift.b.front() = -drift.c[0].real();
    drift.b.back() = -drift.a[0].real();
    for (const System& system : {neumann, drift, constant(1, 1, 1), constant(1, 0, 1), constant(0, 0, 0)}) {
      for (const Method method : methods_of(target))
        EXPECT_NE(solve(target, system, method).status, Status::Ok) << "n " << n;
    }
  }
}

TEST_P(Extremes, AnOverflowingSolutionIsReported) {
  for (const long n : sizes) {
    for (const long row : {0L, n / 2, n - 1}) {
      System system = scaled(gallery::make_system(gallery::family("dominant"), n, kind), 0x1p-10, 1, kind);
      system.f[row] = kind.round(kind.max() / 4);
      for (const Method method : methods_of(target))
        EXPECT_EQ(solve(target, system, method).status, Status::Overflow) << "n " << n;
    }
  }
}

TEST_P(Extremes, AnyScaleOfMatrixAndSolutionIsSolved) {
  const double huge = kind.max() / 16, tiny = kind.min(), subnormal = tiny * 0x1p-8;
  const std::pair<double, double> scales[] = {{huge, 1}, {1, huge},        {0x1p-4, 8 * huge},
                                              {tiny, 1}, {tiny, huge},     {subnormal, 1},
                                              {1, tiny}, {huge, subnormal}};
  for (const char* name : {"dominant", "(1, 1, 1)", "swaps across seams"}) {
    for (const long n : sizes) {
      for (const auto& [of_matrix, of_x] : scales) {
        const System system =
            scaled(gallery::make_system(gallery::family(name), n, kind), of_matrix, of_x, kind);
        for (const Method method : methods_of(target)) {
          EXPECT_TRUE(keeps_contract(system, solve(target, system, method, n == 300), kind))
              << name << " times " << of_matrix << ", x times " << of_x << ", method "
              << static_cast<int>(method);
        }
      }
    }
  }
}

TEST_P(Extremes, AZeroRightHandSideGivesZero) {
  for (const long n : sizes) {
    const System system = scaled(gallery::make_system(gallery::family("(1, 1, 1)"), n, kind), 1, 0, kind);
    EXPECT_EQ(solve(target, system).x, gallery::Vector(n));
  }
}

}  // namespace
