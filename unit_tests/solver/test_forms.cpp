// The matrix forms, alone and composed, in every kernel.
#include <support/forms.hpp>

namespace {

using namespace support;
using gallery::System;
using trispike::Status;

TRISPIKE_ON_EVERY_TARGET(Forms);

constexpr Form ring{Trait::Periodic};
constexpr std::array left{0, 1, 2, 3}, right{3, 2, 1, 0};

TEST_P(Forms, RingsOfEveryFamilyAndEverySmallSize) {
  for (const gallery::Family& family : gallery::families()) {
    for (long n = 0; n <= 35; ++n) {
      for (const trispike::Method method : methods_of(target))
        ASSERT_TRUE(solves_form(target, family,
                                {.extent = {n, 1, 1, 1}, .options = {.method = method}, .form = ring}));
    }
  }
}

TEST_P(Forms, RingsAroundTileSizes) {
  int turn = 0;
  for (long full = 64; full <= 8192; full *= 2) {
    for (const long n : {full - 1, full, full + 1, full + 2, full + 37}) {
      for (const auto& order : {left, right}) {
        for (const char* name : {"dominant", "random", "(1, 1, 1)", "Poisson with Dirichlet rows"}) {
          ASSERT_TRUE(solves_form(target, gallery::family(name),
                                  {.extent = {n, 9, 1, 1},
                                   .options = {.method = all_methods[++turn % 3]},
                                   .order = order,
                                   .form = ring}));
        }
      }
    }
  }
}

TEST_P(Forms, LongRingsCloseAtTheTopOfTheTree) {
  for (const long n : {100003L, 393217L, 1L << 20}) {
    for (const char* name : {"dominant", "random"})
      EXPECT_TRUE(solves_form(target, gallery::family(name), {.extent = {n, 1, 1, 1}, .form = ring}));
  }
}

TEST_P(Forms, AShortRingAmongLongOnesGathersNoErrorFromItsPadding) {
  for (const long n : {2046L, 150001L}) {
    for (const char* name : {"dominant", "random"}) {
      for (const auto method : {trispike::Method::DiagonalPivoting, trispike::Method::Givens}) {
        EXPECT_TRUE(solves_form(
            target, gallery::family(name),
            {.extent = {n, 3, 1, 1}, .options = {.method = method}, .lengths = {3, 19, 1030}, .form = ring}));
      }
    }
  }
}

TEST_P(Forms, LongRunsOfRightHandSidesShareAForm) {
  const Form pinned{Trait::Periodic | Trait::Pinned | Trait::Adjoint,
                    {Given::constant, Given::array, Given::real_array, Given::constant},
                    5};
  int turn = 0;
  for (const auto& [n, columns] : {std::pair{29L, 72401L}, {1003L, 2100L}, {8191L, 259L}}) {
    for (const Form& form : {ring, pinned, Form{Trait::Periodic | Trait::Symmetric | Trait::Diffusion}}) {
      EXPECT_TRUE(solves_form(
          target, gallery::family(turn % 2 == 0 ? "dominant" : "dominant with a stretch of (1, 1, 1)"),
          {.extent = {n, columns, 1, 1},
           .options = {.method = all_methods[turn / 3]},
           .order = turn % 4 == 1 ? right : left,
           .shared = {false, true},
           .form = form}));
      ++turn;
    }
  }
}

System constant_ring(long n, double a, double b, double c, gallery::Kind kind) {
  System system{gallery::Vector(n, a), gallery::Vector(n, b), gallery::Vector(n, c), {}, {}, true};
  gallery::set_solution(system, gallery::random_vector(n, kind, 1), kind);
  return system;
}

TEST_P(Forms, ARingNeedsNoDiagonalAndNoNonsingularChain) {
  for (const long n : {3L, 9L, 1001L, 5003L}) {
    // A cyclic shift, and an odd ring whose chain (1, 0, 1) is singular
    for (const System& system : {constant_ring(n, 0, 0, 1, kind), constant_ring(n, 1, 0, 1, kind)}) {
      const Answer answer = solve(target, {.extent = {n, 1, 1, 1}, .form = ring}, {system})[0];
      EXPECT_TRUE(is_solved(system, answer, kind));
    }
  }
}

TEST_P(Forms, ASingularRingIsReportedAndAPinCuresIt) {
  for (const long n : {1L, 2L, 3L, 16L, 30L, 5000L}) {
    const System laplace = constant_ring(n, -1, 2, -1, kind);
    const auto answers =
        solve(target,
              {.extent = {n, 3, 1, 1},
               .form = {.traits = Trait::Periodic | Trait::Pinned, .pinned_row = n / 2, .pinned_system = 1}},
              {laplace, laplace, laplace});
    EXPECT_NE(answers[0].status, Status::Ok) << n;
    EXPECT_NE(answers[2].status, Status::Ok) << n;
    if (kind.single && n > 100) continue;
    EXPECT_EQ(answers[1].status, Status::Ok) << n;
    for (long i = 0; i < n; ++i)
      ASSERT_LE(std::abs(answers[1].x[i] - (laplace.x[i] - laplace.x[n / 2])), 10 * kind.eps() * n * n);
  }
}

TEST_P(Forms, ARingOfOneRowKeepsWhatItsCornersCancel) {
  const double small = 0x1p-70;
  for (const System& system :
       {System{{1}, {small}, {-1}, {small}, {}}, System{{small}, {1}, {-1}, {small}, {}}}) {
    const Answer answer = solve(target, {.form = ring}, {system})[0];
    EXPECT_EQ(answer.status, Status::Ok);
    EXPECT_LE(std::abs(answer.x[0] - 1.0), 2 * kind.eps());
  }
}

// Each case is dl, d, du, the shift, and their exact sum. Their order must not matter.
TEST_P(Forms, ARingOfOneRowIsTheExactSumOfItsDiagonalsAndItsShift) {
  const double tiny = kind.round(1e-10).real(), huge = kind.round(kind.max() / 1.75).real(),
               least = kind.min();
  const std::array<double, 5> cases[] = {{-1, 2, -1, tiny, tiny},
                                         {huge, -huge, huge, 0, huge},
                                         {huge, huge, -huge, -huge / 2, huge / 2},
                                         {huge, -huge, least, least, 2 * least},
                                         {0x1p70, 1, -0x1p70, 0x1p-20, 1 + 0x1p-20}};
  const Form form{Trait::Periodic, {Given::array, Given::array, Given::array, Given::array}};
  for (std::array terms : cases) {
    std::sort(terms.begin(), terms.begin() + 4);
    do {
      const auto [a, b, c, shift, sum] = terms;
      const Answer answer =
          solve(target, {.form = form, .shifts = {shift}}, {System{{a}, {b}, {c}, {sum}, {}}})[0];
      EXPECT_EQ(answer.status, Status::Ok) << testing::PrintToString(terms);
      EXPECT_LE(std::abs(answer.x[0] - 1.0), 2 * kind.eps()) << testing::PrintToString(terms);
    } while (std::next_permutation(terms.begin(), terms.begin() + 4));
  }
}

// If the rows that pad its partition are rotated, their residuals add up to as much as 44 eps in float.
TEST_P(Forms, ARingOfThreeRowsGathersNoErrorFromItsPadding) {
  System system{
      {-1054, 0.0296, 0.08823}, {1.004, 0.0006265, 0.5352}, {0.292, -7.636e-05, -0.06078}, {}, {}, true};
  for (int trial = 0; trial < 200; ++trial) {
    for (gallery::Vector* diagonal : {&system.a, &system.b, &system.c}) {
      for (gallery::Number& entry : *diagonal) entry = kind.round(entry * 1.001);
    }
    gallery::set_solution(system, gallery::random_vector(3, kind, trial), kind);
    ASSERT_TRUE(is_solved(system, solve(target, system, trispike::Method::Givens), kind));
  }
}

TEST_P(Forms, AFailingRingChangesNoBitOfTheOthers) {
  for (const long n : {5L, 75L, 5002L}) {
    for (const auto& order : {left, right}) {
      const Arrangement arrangement{.extent = {n, 21, 1, 1}, .order = order, .form = ring};
      std::vector<System> systems = make_batch(gallery::family("dominant"), arrangement, kind);
      const std::vector<Answer> before = solve(target, arrangement, systems);
      systems[1].a[0] = systems[4].c[n - 1] = NAN;
      const std::vector<Answer> after = solve(target, arrangement, systems);
      for (int number = 0; number < 21; ++number) {
        const bool spoilt = number == 1 || number == 4;
        EXPECT_EQ(after[number].status, spoilt ? Status::NonFiniteInput : Status::Ok) << arrangement;
        EXPECT_TRUE(spoilt || same_bits(after[number].x, before[number].x)) << number << ", " << arrangement;
      }
    }
  }
}

TEST_P(Forms, RandomCompositionsKeepTheContract) {
  std::mt19937_64 random(2014 + testing::GTEST_FLAG(random_seed));
  for (int trial = 0; trial < 1500; ++trial) {
    const gallery::Family& family = gallery::families()[random() % gallery::families().size()];
    Arrangement arrangement = random_arrangement(random);
    arrangement.form = random_form(random, arrangement);
    if (arrangement.form.is(Trait::Periodic)) arrangement.short_off_diagonals = false;
    ASSERT_TRUE(solves_form(target, family, arrangement, trial));
  }
}

}  // namespace
