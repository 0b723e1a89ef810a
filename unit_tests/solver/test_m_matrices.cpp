// Item 8 of the contract: the default method gives every entry of an M-matrix's solution its sign and its
// digits.
#include <support/forms.hpp>

#include "m_matrix_checks.hpp"

namespace {

using namespace support;
using gallery::DrawnSystem;
using gallery::Row;
using gallery::System;
using trispike::Method;
using trispike::Status;

class MMatrices : public OnTarget {
 protected:
  System constant(long n, Row row, bool periodic = false) const {
    return gallery::system_of(
        n, kind, [=](long) { return row; }, periodic);
  }

  /// Enough rows for two levels above the tiles.
  long rows_of_two_levels() const {
    return target.boundaries.long_tile_rows * (target.boundaries.tiles_of_one_level + 2);
  }
};
INSTANTIATE_TEST_SUITE_P(, MMatrices, testing::ValuesIn(targets()),
                         [](const auto& parameter) { return parameter.param.name; });

TEST_P(MMatrices, ImplicitDiffusionWithAJumpStaysPositive) {
  for (const auto& [n, jump] : {std::pair{200L, 32L}, {200, 31}, {200, 35}, {5000, 32}, {9000, 1024}}) {
    System system = gallery::diffusion_with_a_jump(n, kind, jump);
    system.f[jump < 100 ? 0 : jump - 32] = 1;
    const Answer answer = solve(target, system);
    EXPECT_TRUE(keeps_digits(system, answer, kind)) << n << ", " << jump;
    if (n == 200 && jump == 32 && !kind.single) {
      EXPECT_NEAR(answer.x.back().real(), 3.9e-84, 0.05e-84);
    }
  }
}

TEST_P(MMatrices, ASolutionThatFallsAgainstTheDriftKeepsEveryEntry) {
  System system = constant(32, {-0.25, 4, -4});
  gallery::Vector x(32);
  for (int i = 0; i < 32; ++i) x[i] = std::ldexp(1, -2 * i);
  gallery::set_solution(system, x, kind);
  const Answer answer = solve(target, system);
  EXPECT_EQ(answer.status, Status::Ok);
  for (int i = 0; i < 32; ++i) EXPECT_LE(std::abs(answer.x[i] / x[i] - 1.0), 8 * kind.eps()) << i;
}

TEST_P(MMatrices, ATailGoesOnPastTheHeadOfASpike) {
  System system = constant(5000, {-1, 3, -1});
  system.f[900] = 1;
  const Answer answer = solve(target, system);
  EXPECT_TRUE(keeps_digits(system, answer, kind));
  if (!kind.single) {
    EXPECT_NEAR(answer.x[1048].real(), 6.2e-63, 0.05e-63);
  }
}

// The spikes of these matrices fall below rounding within a few rows, a head and a tile.
TEST_P(MMatrices, TailsCrossTilesFromEveryDistanceToASeam) {
  const long tile = target.boundaries.long_tile_rows, n = 9 * tile;
  int turn = 0;
  for (const double rows : {3.0, 20.0, 55.0, 110.0, 400.0}) {
    const double ratio = std::pow(kind.eps(), 1 / rows);
    for (const long source :
         {0L, 4 * tile - 1, 4 * tile, 4 * tile + 9, 4 * tile + 150, 5 * tile - 70, n - 1}) {
      ++turn;
      System system = constant(n - turn % 5, {-1, ratio + 1 / ratio, -1}, turn % 3 == 0);
      system.f[std::min(source, system.size() - 1)] = turn % 4 == 0 ? kind.round(kind.max() / 64) : 1;
      EXPECT_TRUE(keeps_digits(system, solve(target, system, Method::DiagonalPivoting, turn % 2 == 0), kind))
          << "decay in " << rows << " rows, source " << source;
    }
  }
}

TEST_P(MMatrices, RandomSystemsKeepTheirDigits) {
  for (std::uint64_t seed = first_seed(); seed < first_seed() + 600; ++seed) {
    std::mt19937_64 random(seed);
    const long n = 3 + static_cast<long>(random() % (8L << seed % 12));
    const DrawnSystem drawn = gallery::random_m_system(n, kind, seed, random() % 3 == 0);
    const Answer answer = solve(target, drawn.system, Method::DiagonalPivoting, random() % 2 == 0);
    ASSERT_TRUE(keeps_promise(drawn, answer, kind));
    // Monotone differs only in that it refuses where the default rotates.
    const Answer monotone = solve(target, drawn.system, Method::Monotone);
    if (drawn.keeps_digits || monotone.status != Status::NeedsPivoting) {
      ASSERT_EQ(monotone.status, answer.status) << drawn.name;
      ASSERT_EQ(monotone.x, answer.x) << drawn.name;
    }
  }
}

TEST_P(MMatrices, RandomBatchesKeepTheirDigitsInEveryLayout) {
  for (std::uint64_t seed = first_seed(); seed < first_seed() + 40; ++seed) {
    std::mt19937_64 random(seed);
    const long n = std::array{40, 300, 1500, 4500, 6000}[seed % 5], count = 11;
    const bool ring = random() % 3 == 0, shared = random() % 4 == 0, ragged = !shared && random() % 3 == 0;
    Arrangement arrangement{.extent = {n, count, 1, 1},
                            .options = {.reproducible = random() % 4 == 0},
                            .shared = {false, shared},
                            .in_place = random() % 2 == 0,
                            .form = {ring ? unsigned{Trait::Periodic} : 0U}};
    if (random() % 2 == 0) arrangement.order = arrangement.matrix_order = {1, 0, 2, 3};
    std::vector<DrawnSystem> drawn;
    std::vector<System> systems;
    for (long number = 0; number < count; ++number) {
      const long length = ragged ? 3 + static_cast<long>(random() % (n - 2)) : n;
      if (ragged) arrangement.lengths.push_back(static_cast<int>(length));
      drawn.push_back(gallery::random_m_system(length, kind, 100 * seed + (shared ? 0 : number), ring));
      for (gallery::Number& entry : drawn.back().system.f) entry *= std::ldexp(1, static_cast<int>(number));
      systems.push_back(drawn.back().system);
    }
    const std::vector<Answer> answers = solve(target, arrangement, systems);
    for (long number = 0; number < count; ++number) {
      ASSERT_TRUE(keeps_promise(drawn[number], answers[number], kind)) << "; " << arrangement;
      if (target.runs_team_kernels || ragged) continue;
      const Arrangement alone{
          .extent = {n, 1, 1, 1}, .options = arrangement.options, .form = arrangement.form};
      ASSERT_TRUE(same_bits(solve(target, alone, {systems[number]})[0].x, answers[number].x))
          << drawn[number].name << "; " << arrangement;
    }
  }
}

TEST_P(MMatrices, EveryFormKeepsItsDigits) {
  const Form forms[] = {{Trait::Transposed},
                        {Trait::Transposed | Trait::Periodic},
                        {Trait::Symmetric | Trait::Periodic},
                        {Trait::Symmetric | Trait::Diffusion},
                        {.traits = Trait::Pinned, .pinned_row = 40},
                        {0, {Given::functor, Given::array, Given::functor, Given::array}}};
  for (const long n : {150, 5000}) {
    for (const Form& form : forms) {
      System given = gallery::diffusion_with_a_jump(n, kind, 32);
      if (form.is(Trait::Transposed)) given = meaning_of(given, form, 0, 0, kind);
      if (form.is(Trait::Symmetric)) given = constant(n, {-1, 3, -1});
      if (form.is(Trait::Diffusion)) given = constant(n, {1, 1, 1});
      const gallery::Number shift = form.given[3] == Given::absent ? 0 : 0.25;
      System meant = meaning_of(given, form, shift, 0, kind);
      meant.f.resize(n);
      meant.f[0] = 1;
      given.f = meant.f;
      const Arrangement arrangement{.extent = {n, 1, 1, 1}, .form = form, .shifts = {shift}};
      EXPECT_TRUE(keeps_digits(meant, solve(target, arrangement, {given})[0], kind)) << "; " << arrangement;
    }
  }
}

// Each tile has one sign only, so the top level is the first to see both.
TEST_P(MMatrices, LargeSpikesThatMeetTheOtherSignInAnotherTileAreRotated) {
  const long tile = target.boundaries.long_tile_rows;
  for (const long n : {8 * tile, rows_of_two_levels()}) {
    // Between these rows, x is multiplied by 2^8 a row. The tails of the two sources cancel before it.
    const long first = 4 * tile + 4, last = first + (kind.single ? 1 : 4);
    System system = gallery::system_of(n, kind, [&](long i) {
      return i >= first && i < last      ? Row{-256, 1, 0}
             : i < first && i > 2 * tile ? Row{-1, 1, 0}
                                         : Row{-1, 4, -1};
    });
    system.f[2 * tile + 9] = kind.round(1.0 / 3);
    system.f[4 * tile + 1] = kind.round(-0.3333);
    const std::vector<System> systems{system, constant(n, {-1, 4, -1})};
    for (const bool in_place : {false, true}) {
      const long count = n > 8 * tile ? 1 : 2;
      EXPECT_TRUE(is_solved(
          system, solve(target, {.extent = {n, count, 1, 1}, .in_place = in_place}, systems)[0], kind));
    }
    EXPECT_EQ(solve(target, system, Method::Monotone).status, Status::NeedsPivoting) << n;
  }
}

TEST_P(MMatrices, TwoLevelsKeepTheDigitsOfScaledColumns) {
  const long n = rows_of_two_levels();
  System system = gallery::diffusion_with_a_jump(n, kind, n - 500);
  system.f[n - 600] = system.f[7] = 1;
  const double scale = kind.single ? 0x1p-24 : 0x1p-70;
  for (gallery::Number* entry : {&system.c[n - 605], &system.b[n - 604], &system.a[n - 603]}) *entry *= scale;
  EXPECT_TRUE(keeps_digits(system, solve(target, system, Method::DiagonalPivoting, true), kind));
}

// An unknown that underflows would be multiplied by the large spike, so this needs rotations.
TEST_P(MMatrices, AWellConditionedSystemIsSolvedNextToUnderflow) {
  for (const long n : {200, 6000}) {
    for (const double size : {kind.min() * 4, kind.min() / kind.eps() * 4, std::sqrt(kind.min()) / 0x1p20}) {
      System system = gallery::diffusion_with_a_jump(n, kind, 32);
      system.f[0] = kind.round(size);
      EXPECT_TRUE(is_solved(system, solve(target, system), kind)) << size;
    }
  }
}

// Scaling hides the sums of rows and columns, and a deep well hides the null vector from every pivot.
TEST_P(MMatrices, SingularOnesAreReportedWhateverTheirScales) {
  for (const long n : {24, 100, 1000, 5000, 30000}) {
    for (auto& [name, system, source] : gallery::scaled_singular_systems(n, kind)) {
      system.f[source] = 1;
      EXPECT_NE(solve(target, system, Method::DiagonalPivoting, true).status, Status::Ok)
          << name << ", n " << n;
    }
  }
}

}  // namespace
