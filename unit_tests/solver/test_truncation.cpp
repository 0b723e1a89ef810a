// Tiles whose spikes die are finished in one pass. These systems are on the border of that.
#include <gallery/m_matrices.hpp>
#include <support/forms.hpp>

namespace {

using namespace support;
using trispike::Method;

TRISPIKE_ON_EVERY_TARGET(Truncation);

/// Long enough that a GPU's tiles exchange only tails.
constexpr long n = (1 << 20) + 700;

/// The matrix whose spikes fall to eps within this many rows.
gallery::Family decaying_in(double rows, gallery::Kind kind) {
  const double ratio = std::pow(kind.eps(), 1 / rows);
  return gallery::constant_family({-1, ratio + 1 / ratio, -1});
}

TEST_P(Truncation, LongSystemsHoldWhetherDecayIsJustFastEnoughOrJustTooSlow) {
  int turn = 0;
  const double head = std::max(target.boundaries.head_rows, 16), tile = target.boundaries.long_tile_rows;
  for (const double rows :
       {head - 12, head - 5, head - 3, head - 1, head + 1, head + 5, 2 * head, tile / 2, tile + 76}) {
    const Method method = ++turn % 3 == 0 ? Method::SpikeCR : Method::DiagonalPivoting;
    EXPECT_TRUE(solves(target, decaying_in(rows, kind),
                       {.extent = {n, 1, 1, 1}, .options = {.method = method}, .in_place = turn % 2 == 0}));
  }
}

TEST_P(Truncation, LongSystemsCarryPointSourcesAcrossSeams) {
  gallery::System system = gallery::make_system(decaying_in(26, kind), n, kind);
  system.f.assign(n, 0);
  for (long tile = 1; tile < 80; ++tile) system.f[tile * 4096 + tile - 40] = 1;
  EXPECT_TRUE(is_solved(system, solve(target, system), kind));
}

TEST_P(Truncation, LongSystemsHoldWithAWeakStretchAtEveryDistanceFromASeam) {
  gallery::System system = gallery::make_system(gallery::family("dominant"), n, kind);
  for (long stretch = 1; stretch < 240; ++stretch) {
    const long first = stretch * 4096 + stretch - 140;
    for (long i = first; i < first + 40; ++i) {
      system.a[i] = system.c[i] = stretch % 2 == 0 ? -1 : 1;
      system.b[i] = stretch % 2 == 0 ? 2 : 1.25;
    }
  }
  gallery::set_solution(system, system.x, kind);
  for (const bool in_place : {false, true}) {
    EXPECT_TRUE(is_solved(system, solve(target, system, Method::DiagonalPivoting, in_place), kind));
  }
}

TEST_P(Truncation, LongSystemsLoseNoEntry) {
  gallery::System system = gallery::system_of(n, kind, [](long) { return gallery::Row{-1, 4, -1}; });
  for (long source = 1; source < 200; ++source) system.f[source * 4096 + source - 100] = 1;
  const std::vector<long double> exact = gallery::wide_solution(system);
  for (const Method method : {Method::DiagonalPivoting, Method::Monotone}) {
    const gallery::Vector x = solve(target, system, method).x;
    for (long i = 0; i < n; ++i) ASSERT_LE(std::abs(x[i].real() - exact[i]), 2 * kind.eps()) << i;
    EXPECT_LE(gallery::entrywise_error(x, exact, kind.min() / kind.eps(), kind), 500);
  }
}

TEST_P(Truncation, LongSystemsHoldWithOneValueNearOverflow) {
  gallery::System system = gallery::make_system(gallery::family("dominant"), n, kind);
  for (const long row : {8191, 8192}) system.x[row] = kind.round(kind.max() / 8);
  gallery::set_solution(system, system.x, kind);
  EXPECT_TRUE(is_solved(system, solve(target, system, Method::DiagonalPivoting, true), kind));
}

/// Neighbouring lines of one tile have spikes of every length.
TEST_P(Truncation, LinesOfOneTileEachDecideForThemselves) {
  for (const long rows : {1100, 2100}) {
    for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
      const Arrangement arrangement{.extent = {rows, 170, 1, 1}, .order = order, .in_place = true};
      std::vector<gallery::System> systems;
      for (long line = 0; line < arrangement.systems(); ++line) {
        const gallery::Family family = line % 9 == 4 ? gallery::family("dominant with a stretch of random")
                                                     : decaying_in(2.0 + line * 37 % 170, kind);
        systems.push_back(gallery::make_system(family, rows, kind, line));
      }
      const std::vector<Answer> answers = solve(target, arrangement, systems);
      for (std::size_t line = 0; line < systems.size(); ++line)
        ASSERT_TRUE(keeps_contract(systems[line], answers[line], kind)) << arrangement << ", line " << line;
    }
  }
}

/// Spikes decay slowly here. The rows are scaled, some are not dominant,
/// and some nearly close a group of unknowns off, whose spike then depends on every rounding.
TEST_P(Truncation, LongHeadsHoldWhateverTheirRowsAre) {
  for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
    Arrangement arrangement{.extent = {4500, 48, 1, 1}, .order = order, .in_place = order[0] == 0};
    std::vector<gallery::System> systems;
    for (long line = 0; line < arrangement.systems(); ++line) {
      arrangement.lengths.push_back(static_cast<int>(line % 3 == 0 ? 4500 : 4500 - 29 * line));
      const double ratio = std::pow(kind.eps(), 1 / (25.0 + line)), leak = std::pow(kind.eps(), 0.25);
      systems.push_back(gallery::system_of(arrangement.lengths.back(), kind, [&](long i) {
        const double scale = line % 2 == 0 ? 1 : std::pow(2.0, i % 7 * 30 - 90);
        const long place = (i + line) % 53;
        const double a = place == 1 ? leak : place == 30 ? -1.25 : 1, c = place == 3 ? leak : 1;
        const double b = place >= 1 && place <= 3 ? a + c : ratio + 1 / ratio;
        return gallery::Row{-a * scale, b * scale, -c * scale};
      }));
      gallery::Vector x(arrangement.lengths.back());
      for (std::size_t i = 0; i < x.size(); ++i) x[i] = 1 + static_cast<double>(i % 5) / 4;
      gallery::set_solution(systems.back(), x, kind);
    }
    const std::vector<Answer> answers = solve(target, arrangement, systems);
    for (std::size_t line = 0; line < systems.size(); ++line)
      ASSERT_TRUE(is_solved(systems[line], answers[line], kind)) << arrangement << ", line " << line;
  }
}

TEST_P(Truncation, LongColumnsOfOneMatrixHoldInEveryForm) {
  if (!target.runs_team_kernels) GTEST_SKIP() << "a CPU factors only a matrix of one tile once";
  const Form pinned_ring{.traits = Trait::Periodic | Trait::Pinned, .pinned_row = 1500};
  int turn = 0;
  for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
    Arrangement arrangement{.extent = {2203, 96, 1, 1}, .order = order, .shared = {false, true}};
    for (const gallery::Family& family :
         {decaying_in(40, kind), gallery::family("dominant with a stretch of random"),
          gallery::family("last column zero")}) {
      arrangement.in_place = ++turn % 2 == 0;
      EXPECT_TRUE(solves(target, family, arrangement)) << family.name;
    }
    arrangement.form = pinned_ring;
    EXPECT_TRUE(solves_form(target, decaying_in(30, kind), arrangement));
  }
}

TEST_P(Truncation, LongBatchesHoldWhenSharedOrRagged) {
  const gallery::Family& family = gallery::family("dominant with a stretch of random");
  EXPECT_TRUE(
      solves(target, family, {.extent = {150001, 9, 1, 1}, .shared = {false, true}, .in_place = true}));
  EXPECT_TRUE(solves(target, family,
                     {.extent = {160000, 7, 1, 1}, .lengths = {160000, 0, 4096, 4100, 8191, 77777, 20}}));
}

}  // namespace
