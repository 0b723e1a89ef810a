// Which path a solve took. Each leaves a mark that shows on any device: in the launches, or in the bits of x.
#include <Kokkos_Core.hpp>

#include <support/batch.hpp>

namespace {

using namespace support;
using trispike::Method;

TRISPIKE_ON_EVERY_TARGET(Paths);

/// Whether the method's x is that of rotations, to the bit, in the 200 middle rows. Near a seam, tiles that
/// wait for one another round differently.
bool is_rotated(const Target& target, const char* family, long n, Method method) {
  const gallery::System system = gallery::make_system(gallery::family(family), n, target.kind);
  const auto middle_by = [&](Method chosen) {
    const gallery::Vector x = solve(target, system, chosen).x;
    return gallery::Vector(x.begin() + n / 2 - 100, x.begin() + n / 2 + 100);
  };
  return same_bits(middle_by(method), middle_by(Method::Givens));
}

TEST_P(Paths, OnlyRowsThatFailTheGuardAreRotated) {
  for (const long n : {300L, 9 * target.boundaries.long_tile_rows}) {
    for (const Method method : {Method::DiagonalPivoting, Method::SpikeCR}) {
      EXPECT_FALSE(is_rotated(target, "dominant", n, method)) << n;
      // A CPU exchanges rows instead: in a short chain, and in double precision in a long one too.
      const bool is_exchanged = !target.runs_team_kernels && (n == 300 || !target.kind.single);
      EXPECT_EQ(is_rotated(target, "random", n, method), !is_exchanged) << n;
    }
  }
  EXPECT_FALSE(is_rotated(target, "Poisson", 300, Method::DiagonalPivoting));
}

/// The labels of the solver's launches.
std::vector<std::string> launches_of(const Target& target, long n) {
  static std::vector<std::string> labels;
  labels.clear();
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback([](const char* name, uint32_t, uint64_t*) {
    const std::string label = name;
    if (label.starts_with("trispike::") && label != "trispike::reserve") labels.push_back(label);
  });
  EXPECT_TRUE(solves(target, gallery::family("dominant"), {.extent = {n, 1, 1, 1}}));
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  return labels;
}

TEST_P(Paths, AGpuTakesOneLaunchForATileTwoForALineAndThreeForTails) {
  if (!target.runs_team_kernels) GTEST_SKIP() << "a CPU has other launches";
  using Labels = std::vector<std::string>;
  const long tile = target.boundaries.long_tile_rows;
  EXPECT_EQ(launches_of(target, 250), Labels{"trispike::solve_tiles"});
  EXPECT_EQ(launches_of(target, 9 * tile), (Labels{"trispike::lean", "trispike::general"}));
  EXPECT_EQ(launches_of(target, 129 * tile),
            (Labels{"trispike::lean", "trispike::general", "trispike::lean_deferred"}));
}

TEST_P(Paths, ASystemGainsLevelsAtTheSizesThatTheTuningGives) {
  if (target.runs_team_kernels) GTEST_SKIP() << "a GPU takes its levels within one launch";
  const Boundaries& edge = target.boundaries;
  const long most = edge.long_tile_rows * edge.tiles_of_one_level;
  const auto level_launches = [&](long n) {
    const std::vector<std::string> labels = launches_of(target, n);
    return std::count(labels.begin(), labels.end(), "trispike::reduced_system");
  };
  EXPECT_EQ(launches_of(target, edge.tile_rows.front()), std::vector<std::string>{"trispike::solve_tiles"});
  EXPECT_EQ(level_launches(edge.tile_rows.back() + 1), 1);
  EXPECT_EQ(level_launches(most), 1);
  EXPECT_EQ(level_launches(most + 1), 3);
}

}  // namespace
