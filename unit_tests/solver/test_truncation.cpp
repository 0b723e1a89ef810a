// Tiles whose spikes die are finished in one pass. These systems are on the border of that.
#include <gallery/m_matrices.hpp>
#include <support/batch.hpp>

namespace {

using namespace support;
using trispike::Method;

TRISPIKE_ON_EVERY_TARGET(Truncation);

/// Long enough for a GPU to try one pass.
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

TEST_P(Truncation, LongSystemsLoseOnlyEntriesBelowRoundingAndMonotoneLosesNone) {
  gallery::System system = gallery::system_of(n, kind, [](long) { return gallery::Row{-1, 4, -1}; });
  for (long source = 1; source < 200; ++source) system.f[source * 4096 + source - 100] = 1;
  const std::vector<long double> exact = gallery::wide_solution(system);
  const gallery::Vector x = solve(target, system).x;
  for (long i = 0; i < n; ++i) ASSERT_LE(std::abs(x[i].real() - exact[i]), 2 * kind.eps()) << i;
  EXPECT_LE(gallery::entrywise_error(solve(target, system, Method::Monotone).x, exact,
                                     kind.min() / kind.eps(), kind),
            500);
}

TEST_P(Truncation, LongSystemsHoldWithOneValueNearOverflow) {
  gallery::System system = gallery::make_system(gallery::family("dominant"), n, kind);
  for (const long row : {8191, 8192}) system.x[row] = kind.round(kind.max() / 8);
  gallery::set_solution(system, system.x, kind);
  EXPECT_TRUE(is_solved(system, solve(target, system, Method::DiagonalPivoting, true), kind));
}

TEST_P(Truncation, LongBatchesHoldWhenSharedOrRagged) {
  const gallery::Family& family = gallery::family("dominant with a stretch of random");
  EXPECT_TRUE(
      solves(target, family, {.extent = {150001, 9, 1, 1}, .shared = {false, true}, .in_place = true}));
  EXPECT_TRUE(solves(target, family,
                     {.extent = {160000, 7, 1, 1}, .lengths = {160000, 0, 4096, 4100, 8191, 77777, 20}}));
}

}  // namespace
