// One system of every family, at every awkward size.
#include <gallery/judge.hpp>
#include <numeric>
#include <support/batch.hpp>

namespace {

using namespace support;
using trispike::Method;

TRISPIKE_ON_EVERY_TARGET(Gallery);

void solve_every_family(const Target& target, const std::vector<long>& sizes) {
  for (const gallery::Family& family : gallery::families()) {
    for (const long n : sizes) {
      for (const Method method : all_methods) {
        ASSERT_TRUE(solves(target, family, {.extent = {n, 1, 1, 1}, .options = {.method = method}}));
      }
    }
  }
}

TEST_P(Gallery, SolvesEverySizeUpTo70) {
  std::vector<long> sizes(71);
  std::iota(sizes.begin(), sizes.end(), 0);
  solve_every_family(target, sizes);
}

TEST_P(Gallery, SolvesAroundTileSizesAndAtPrimes) {
  std::vector<long> sizes{101, 769, 1543, 3079, 10007};
  for (long n = 128; n <= 4096; n *= 2) sizes.insert(sizes.end(), {n - 1, n, n + 1});
  solve_every_family(target, sizes);
}

TEST_P(Gallery, SolvesALongSystemOfEveryFamily) {
  for (const gallery::Family& family : gallery::families()) {
    EXPECT_TRUE(solves(target, family, {.extent = {(1 << 20) + 3, 1, 1, 1}}));
  }
}

// A level of the tree takes 192 or 384 tiles in one team, and a tile has 512 to 2048 rows.
TEST_P(Gallery, SolvesLongSystemsAroundTreeLevels) {
  int turn = 0;
  for (long full = 192 * 512; full <= 384 * 2048; full *= 2) {
    for (const long n : {full - 1, full, full + 1}) {
      for (const char* name : {"dominant", "(1, 1, 1)", "dominant with a stretch of random"}) {
        const Method method = all_methods[(turn + turn / 3) % 3];
        EXPECT_TRUE(
            solves(target, gallery::family(name),
                   {.extent = {n, 1, 1, 1}, .options = {.method = method}, .in_place = ++turn % 2 == 0}));
      }
    }
  }
}

TEST_P(Gallery, IsAsAccurateAsLapackForTheConditioning) {
  for (const gallery::Family& family : gallery::families()) {
    const gallery::System system = gallery::make_system(family, 512, kind);
    const double condition = gallery::scaled_condition(system);
    const auto reference = gallery::lapack_solve(system, kind);
    if (condition * kind.eps() > 1e-3 || !reference || gallery::backward_error(system, *reference, kind) > 30)
      continue;
    EXPECT_LE(gallery::forward_error(solve(target, system).x, *reference), 30 * condition * kind.eps())
        << family.name;
  }
}

// Under partial pivoting, the fill-in of some grows like the Fibonacci numbers.
TEST_P(Gallery, SolvesThousandsOfConstantMatrices) {
  for (const Method method : all_methods) {
    EXPECT_TRUE(solves(target, gallery::family("random constants"),
                       {.extent = {200, 3000, 1, 1}, .options = {.method = method}}));
  }
}

}  // namespace
