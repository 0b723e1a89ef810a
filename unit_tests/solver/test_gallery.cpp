// One system of every family, at every awkward size.
#include <gallery/judge.hpp>
#include <numeric>
#include <set>
#include <support/batch.hpp>

namespace {

using namespace support;
using trispike::Method;

TRISPIKE_ON_EVERY_TARGET(Gallery);

void solve_every_family(const Target& target, const std::vector<long>& sizes) {
  for (const gallery::Family& family : gallery::families()) {
    for (const long n : sizes) {
      for (const Method method : methods_of(target)) {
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
  std::set<long> edges{128, 256, 512, 1024, 2048, 4096}, sizes{101, 769, 1543, 3079, 10007};
  edges.insert(target.boundaries.tile_rows.begin(), target.boundaries.tile_rows.end());
  for (const long n : edges) sizes.insert({n - 1, n, n + 1});
  solve_every_family(target, {sizes.begin(), sizes.end()});
}

// So the other tests need not repeat it.
TEST_P(Gallery, GetsTheDefaultsBitsFromSpikeCROnACpu) {
  if (target.runs_team_kernels) GTEST_SKIP() << "a GPU has a cyclic reduction of its own";
  for (const gallery::Family& family : gallery::families()) {
    for (const long n : {7, 70, 10007}) {
      const gallery::System system = gallery::make_system(family, n, kind);
      const Answer expected = solve(target, system), found = solve(target, system, Method::SpikeCR);
      EXPECT_EQ(found.status, expected.status) << family.name << ", n " << n;
      EXPECT_TRUE(same_bits(found.x, expected.x)) << family.name << ", n " << n;
    }
  }
}

TEST_P(Gallery, SolvesALongSystemOfEveryFamily) {
  for (const gallery::Family& family : gallery::families()) {
    EXPECT_TRUE(solves(target, family, {.extent = {(1 << 20) + 3, 1, 1, 1}}));
  }
}

// With one row more than `most`, the reduced system gets a second level.
TEST_P(Gallery, SolvesLongSystemsAroundTreeLevels) {
  int turn = 0;
  const long most = target.boundaries.long_tile_rows * target.boundaries.tiles_of_one_level;
  for (const long full : {most / 4, most}) {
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
  for (const Method method : methods_of(target)) {
    EXPECT_TRUE(solves(target, gallery::family("random constants"),
                       {.extent = {200, 3000, 1, 1}, .options = {.method = method}}));
  }
}

}  // namespace
