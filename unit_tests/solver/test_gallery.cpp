// One system of every family, at every awkward size.
#include <gallery/judge.hpp>
#include <gallery/m_matrices.hpp>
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
// Entries of unlike size, zeros and small integers make exchanges of every pattern, ties and exact
// cancellation.
TEST_P(Gallery, KeepsTheContractOnChainsThatNeedExchanges) {
  std::mt19937_64 random(29);
  for (int trial = 0; trial < 4000; ++trial) {
    const long n = 2 + static_cast<long>(random() % (trial % 50 == 0 ? 400 : 14));
    const gallery::Draw draw{n, kind, random};
    const auto part = [&] {
      if (trial % 4 == 0) return std::round(2.6 * draw.u());
      const double size = std::pow(kind.eps(), std::array{0.0, 0.1, 0.3, 0.7}[trial % 4] * draw.u());
      return random() % 20 == 0 ? 0 : size * draw.u();
    };
    gallery::System system;
    for (gallery::Vector* values : {&system.a, &system.b, &system.c, &system.f}) {
      for (long i = 0; i < n; ++i) values->push_back(kind.round({part(), trial % 3 == 0 ? 0 : part()}));
    }
    ASSERT_TRUE(keeps_contract(system, solve(target, system), kind)) << "trial " << trial;
  }
}

// The rows of a short stretch add up to zero, so a point source there has no solution. The other rows are
// dominant, and may depend on the stretch.
TEST_P(Gallery, ReportsAShortSingularStretchAnywhere) {
  std::mt19937_64 random(30);
  const auto below = [&](long end) { return static_cast<long>(random() % end); };
  const auto entry = [&] { return static_cast<double>(below(15) - 7); };
  for (int trial = 0; trial < 3000; ++trial) {
    const long rows = 2 + below(trial % 2 == 0 ? 3 : 12),
               n = rows + below(trial % 100 == 0 ? 6000
                                : trial % 3 == 0 ? 2
                                                 : 60),
               first = below(n - rows + 1);
    gallery::System system = gallery::system_of(n, kind, [&](long i) {
      return i >= first && i < first + rows ? gallery::Row{} : gallery::Row{entry(), 20, entry()};
    });
    for (long i = first; i + 1 < first + rows; ++i) {
      system.b[i] -= system.a[i + 1] = trial % 5 == 0 ? -1 - std::abs(entry()) : entry();
      system.b[i + 1] -= system.c[i] = trial % 5 == 0 ? -1 - std::abs(entry()) : entry();
    }
    system.f[first + below(rows)] = 1;
    for (const Method method : {Method::DiagonalPivoting, Method::Monotone})
      ASSERT_NE(solve(target, system, method).status, trispike::Status::Ok) << "trial " << trial;
  }
}

TEST_P(Gallery, SolvesThousandsOfConstantMatrices) {
  for (const Method method : methods_of(target)) {
    EXPECT_TRUE(solves(target, gallery::family("random constants"),
                       {.extent = {200, 3000, 1, 1}, .options = {.method = method}}));
  }
}

}  // namespace
