// Which path a solve took. Each leaves a mark that shows on any device: in the launches, or in the bits of x.
#include <Kokkos_Core.hpp>
#include <gallery/m_matrices.hpp>
#include <support/batch.hpp>

namespace {

using namespace support;
using trispike::Method;

TRISPIKE_ON_EVERY_TARGET(Paths);

/// The entries that are exactly zero, though a normal number would hold them. Only cutting a spike makes
/// these.
long entries_cut(const Target& target, double rows_to_decay, Method method) {
  const double ratio = std::pow(target.kind.eps(), 1 / rows_to_decay);
  const long tile = target.boundaries.long_tile_rows, n = 300 * tile;
  gallery::System system = gallery::system_of(n, target.kind, [&](long) {
    return gallery::Row{-1, ratio + 1 / ratio, -1};
  });
  system.f[150 * tile - 1] = 1;
  const std::vector<long double> exact = gallery::wide_solution(system);
  const Answer answer = solve(target, system, method);
  EXPECT_TRUE(is_solved(system, answer, target.kind));
  long count = 0;
  for (long i = 0; i < n; ++i)
    count += answer.x[i].real() == 0 && exact[i] > target.kind.min() / target.kind.eps() ? 1 : 0;
  return count;
}

TEST_P(Paths, TilesTakeOnePassIfAndOnlyIfTheirSpikesDecayWithinTheHeads) {
  const int head = target.boundaries.head_rows;
  EXPECT_EQ(entries_cut(target, 20, Method::DiagonalPivoting) > 0, head > 0);
  EXPECT_EQ(entries_cut(target, 20, Method::SpikeCR) > 0, head > 0);
  EXPECT_GT(entries_cut(target, 0.8 * head, Method::DiagonalPivoting), 0);
  EXPECT_EQ(entries_cut(target, 20, Method::Monotone), 0);
  EXPECT_EQ(entries_cut(target, target.boundaries.long_tile_rows / 2.0 + 100, Method::DiagonalPivoting), 0);
}

/// An interleaved tile has room for heads of 24 rows.
TEST_P(Paths, InterleavedTilesRecomputeLongerHeads) {
  if (!target.runs_team_kernels || kind.single || kind.complex)
    GTEST_SKIP() << "only a GPU does that, in double";
  const double ratio = std::pow(kind.eps(), 1 / 44.0);
  for (const long source : {1023, 3839}) {
    gallery::System system = gallery::system_of(4000, kind, [&](long) {
      return gallery::Row{-1, ratio + 1 / ratio, -1};
    });
    system.f[source] = 1;
    const Answer answer =
        solve(target, {.extent = {4000, 16, 1, 1}, .order = {1, 0, 2, 3}}, std::vector(16, system))[5];
    EXPECT_TRUE(is_solved(system, answer, kind));
    EXPECT_GT(answer.x[source + 30].real(), 0);
    EXPECT_EQ(answer.x[source + 150].real(), 0);
  }
}

/// Whether the method's x is that of rotations, to the bit.
bool is_rotated(const Target& target, const char* family, long n, Method method) {
  const gallery::System system = gallery::make_system(gallery::family(family), n, target.kind);
  return same_bits(solve(target, system, method).x, solve(target, system, Method::Givens).x);
}

TEST_P(Paths, OnlyRowsThatFailTheGuardAreRotated) {
  for (const long n : {300L, 3 * target.boundaries.long_tile_rows}) {
    for (const Method method : {Method::DiagonalPivoting, Method::SpikeCR}) {
      EXPECT_FALSE(is_rotated(target, "dominant", n, method)) << n;
      EXPECT_TRUE(is_rotated(target, "random", n, method)) << n;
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

TEST_P(Paths, ASystemGainsLevelsAtTheSizesThatTheTuningGives) {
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
