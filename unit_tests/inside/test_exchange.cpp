// The tiles of a GPU wait for one another. A wait never hangs, and never changes a bit.
#include <gallery/m_matrices.hpp>
#include <limits>
#include <support/forms.hpp>

namespace {

using namespace support;

class Exchanges : public OnTarget {
 protected:
  void SetUp() override {
    if (!target.runs_team_kernels) GTEST_SKIP() << "only a GPU's tiles wait";
  }

  /// A system of so many tiles exchanges only tails.
  const long many_tiles = (target.plays_teams ? 20 : 140) * target.boundaries.long_tile_rows + 77;

  /// The rows of a small interleaved batch that exchanges lines. A large GPU takes up to 2048 in one tile.
  const long few_tiles = target.plays_teams ? 1280 : 2560;

  static Arrangement arranged(long rows, long systems, bool interleaved, bool in_place = false) {
    return {.extent = {rows, systems, 1, 1},
            .order = interleaved ? std::array{1, 0, 2, 3} : std::array{0, 1, 2, 3},
            .in_place = in_place};
  }

  std::vector<Answer> solve_with(TeamControl& control, Arrangement arrangement,
                                 const std::vector<gallery::System>& systems) const {
    arrangement.teams = &control;
    return solve(target, arrangement, systems);
  }

  /// Teams that give up at once, after a few looks and in any order give the bits of those that wait.
  void expect_same_bits(const gallery::Family& family, const Arrangement& arrangement) const {
    SCOPED_TRACE(testing::Message() << family.name << ", " << arrangement);
    expect_same_bits(make_batch(family, arrangement, kind), arrangement);
  }
  void expect_same_bits(const std::vector<gallery::System>& systems, const Arrangement& arrangement) const {
    const std::vector<Answer> usual = solve(target, arrangement, systems);
    for (std::size_t i = 0; i < systems.size(); ++i) ASSERT_TRUE(keeps_contract(systems[i], usual[i], kind));
    for (TeamControl control : {TeamControl{0, 1, 1}, {0, 4, 2}, {3, 3, 3}, {3000, 8, 4}}) {
      const std::vector<Answer> answers = solve_with(control, arrangement, systems);
      for (std::size_t i = 0; i < systems.size(); ++i) {
        ASSERT_EQ(answers[i].status, usual[i].status) << "patience " << control.patience;
        ASSERT_TRUE(same_bits(answers[i].x, usual[i].x))
            << "patience " << control.patience << ", system " << i;
      }
    }
  }

  TeamControl outcomes_of(const gallery::Family& family, const Arrangement& arrangement) const {
    const std::vector<gallery::System> systems = make_batch(family, arrangement, kind);
    TeamControl control;
    const std::vector<Answer> answers = solve_with(control, arrangement, systems);
    for (std::size_t i = 0; i < systems.size(); ++i)
      EXPECT_TRUE(keeps_contract(systems[i], answers[i], kind));
    return control;
  }
};

INSTANTIATE_TEST_SUITE_P(, Exchanges, testing::ValuesIn(targets()),
                         [](const auto& parameter) { return parameter.param.name; });

TEST_P(Exchanges, OfALineKeepTheirBitsWhoeverGivesUp) {
  for (const char* family : {"dominant", "Poisson", "dominant with a stretch of random"}) {
    for (const bool in_place : {false, true}) {
      expect_same_bits(gallery::family(family), arranged(in_place ? 2500 : 11000, 3, false, in_place));
      expect_same_bits(gallery::family(family),
                       arranged(few_tiles + (in_place ? 220 : -460), 21, true, in_place));
    }
  }
}

TEST_P(Exchanges, OfTailsKeepTheirBitsWhoeverGivesUp) {
  for (const gallery::Family& family :
       {gallery::family("dominant"), gallery::constant_family({-1, 2.001, -1}),
        gallery::family("dominant with a stretch of random")}) {
    expect_same_bits(family, arranged(many_tiles, 1, false, true));
    expect_same_bits(family, arranged(many_tiles / 7, 17, true));
  }
}

TEST_P(Exchanges, OfRotatedTilesKeepTheirBitsWhoeverGivesUp) {
  for (const bool in_place : {false, true}) {
    expect_same_bits(gallery::family("random"), arranged(in_place ? 2500 : 9001, 3, false, in_place));
    expect_same_bits(gallery::family("random"), arranged(many_tiles, 1, false, in_place));
    expect_same_bits(gallery::family("random"),
                     arranged(few_tiles + (in_place ? 220 : -503), 21, true, in_place));
  }
}

/// A tile has lines that are certified, that finish in their first pass, and that need a second.
TEST_P(Exchanges, OfInterleavedLinesDoNotDependOnTheOtherLines) {
  const Arrangement arrangement = arranged(few_tiles + 20, 20, true, true);
  const std::vector<gallery::System> random = make_batch(gallery::family("random"), arrangement, kind);
  std::vector<gallery::System> mixed = random;
  for (std::size_t line = 1; line < mixed.size(); line += 2) {
    const gallery::Row row = line % 3 == 0 ? gallery::Row{-1, 4, -1} : gallery::Row{1, 0.125, 1};
    const auto [from, to] = line % 4 == 1 ? std::pair(0L, few_tiles + 20) : std::pair(400L, 700L);
    for (long i = from; i < to; ++i)
      mixed[line].a[i] = row.a, mixed[line].b[i] = row.b, mixed[line].c[i] = row.c;
  }
  expect_same_bits(mixed, arrangement);
  const std::vector<Answer> among_like = solve(target, arrangement, random),
                            among_unlike = solve(target, arrangement, mixed);
  for (std::size_t line = 0; line < mixed.size(); line += 2)
    EXPECT_TRUE(same_bits(among_like[line].x, among_unlike[line].x)) << line;
}

/// Each system has tiles that finish in their first pass beside tiles that cannot.
TEST_P(Exchanges, OfRotatedTilesAgreeWithTheLevelsAbove) {
  const long tile = target.boundaries.long_tile_rows;
  for (const long rows : {8 * tile, many_tiles}) {
    const Arrangement arrangement = arranged(rows, 1, false, true);
    const gallery::System random = make_batch(gallery::family("random"), arrangement, kind)[0];
    const auto with_stretch = [&](long from, long to, gallery::Row row) {
      gallery::System system = random;
      for (long i = from; i < to; ++i) system.a[i] = row.a, system.b[i] = row.b, system.c[i] = row.c;
      return system;
    };
    gallery::System point_source = random, near_overflow = random;
    std::ranges::fill(point_source.f, 0);
    point_source.f[3 * tile - 1] = 1;
    near_overflow.f[5 * tile + 7] = kind.single ? 0x1p100 : 0x1p980;
    for (const gallery::System& system :
         {with_stretch(3 * tile - 5, 4 * tile + 5, {1, 0.125, 1}),
          with_stretch(3 * tile, 5 * tile, {-1, 4, -1}), point_source, near_overflow})
      expect_same_bits({system}, arrangement);

    // The rows on the two sides of a seam, and then two rows within a tile, are a singular block.
    for (const long row : {4 * tile - 1, 4 * tile + tile / 2}) {
      gallery::System singular = with_stretch(row, row + 2, {1, 1, 1});
      singular.a[row] = singular.c[row + 1] = 0;
      EXPECT_NE(solve(target, arrangement, {singular})[0].status, trispike::Status::Ok) << row;
    }
  }
}

TEST_P(Exchanges, SaveRotatedTilesASecondPassIfTheirSpikesDecay) {
  for (const Arrangement& arrangement : {arranged(6 * target.boundaries.long_tile_rows, 1, false, true),
                                         arranged(few_tiles, 16, true, true)}) {
    for (const bool decays : {true, false}) {
      const gallery::Family family =
          decays ? gallery::family("random") : gallery::constant_family({1, 0.125, 1});
      const std::vector<gallery::System> systems = make_batch(family, arrangement, kind);
      TeamControl control{std::numeric_limits<int>::max() - 1, 64};
      EXPECT_TRUE(keeps_contract(systems[0], solve_with(control, arrangement, systems)[0], kind));
      EXPECT_EQ(control.has_second_pass, !decays) << arrangement;
    }
  }
}

/// The lengths leave an odd and an even number of rows to pad the last tile. A ring needs three teams at
/// once, and the GPU that the host plays holds only two interleaved ones.
TEST_P(Exchanges, OfRotatedTilesCloseAShortRingInOnePass) {
  const long tile = target.boundaries.long_tile_rows;
  std::vector arrangements{arranged(2 * tile - 1, 3, false, true), arranged(5 * tile - 2, 2, false)};
  if (!target.plays_teams) arrangements.push_back(arranged(few_tiles - 9, 16, true, true));
  for (Arrangement arrangement : arrangements) {
    arrangement.form = {trispike::detail::Trait::Periodic};
    std::vector<gallery::System> rings = make_batch(gallery::family("random"), arrangement, kind);
    for (gallery::System& ring : rings) {
      ring.periodic = true;
      ring.a.front() = ring.b[7], ring.c.back() = ring.b[8];
      gallery::set_solution(ring, ring.x, kind);
    }
    expect_same_bits(rings, arrangement);
    TeamControl control{std::numeric_limits<int>::max() - 1, 64};
    solve_with(control, arrangement, rings);
    EXPECT_FALSE(control.has_second_pass) << arrangement;

    // The rows on the two sides of the last seam are a singular block.
    gallery::System& singular = rings.front();
    singular.a.front() = singular.b.front() = singular.b.back() = singular.c.back() = 1;
    singular.c.front() = singular.a.back() = 0;
    singular.f.front() = 1, singular.f.back() = 2;
    EXPECT_NE(solve(target, arrangement, rings)[0].status, trispike::Status::Ok) << arrangement;
  }
}

TEST_P(Exchanges, EndWithoutGivingUpIfAllTeamsRunTogether) {
  for (const Arrangement& arrangement :
       {arranged(5000, 1, false, true), arranged(few_tiles - 460, 16, true, true)}) {
    const std::vector<gallery::System> systems = make_batch(gallery::family("dominant"), arrangement, kind);
    TeamControl control{std::numeric_limits<int>::max() - 1, 64};
    EXPECT_TRUE(
        same_bits(solve_with(control, arrangement, systems)[0].x, solve(target, arrangement, systems)[0].x));
  }
}

TEST_P(Exchanges, LeaveNothingToTheGeneralStageIfTheMatrixIsCertified) {
  for (const Arrangement& arrangement :
       {arranged(72, 40, false), arranged(200, 40, true), arranged(2500, 3, false),
        arranged(few_tiles - 180, 20, true), arranged(many_tiles, 1, false)}) {
    const TeamControl outcomes = outcomes_of(gallery::constant_family({-1, 2.1, -1}), arrangement);
    EXPECT_EQ(outcomes.refused + outcomes.deferred, 0) << arrangement;
  }
  const TeamControl of_poisson =
      outcomes_of(gallery::family("Poisson"), arranged(kind.single ? 600 : 9000, 16, kind.single));
  EXPECT_EQ(of_poisson.refused + of_poisson.deferred, 0);
}

TEST_P(Exchanges, DeferTheTilesWhoseSpikesDoNotDecay) {
  if (kind.single) GTEST_SKIP() << "so long a Poisson matrix is singular to single precision";
  const TeamControl outcomes = outcomes_of(gallery::family("Poisson"), arranged(many_tiles, 1, false));
  EXPECT_EQ(outcomes.refused, 0);
  EXPECT_EQ(outcomes.deferred, many_tiles / target.boundaries.long_tile_rows + 1);
}

TEST_P(Exchanges, RefuseWhatNeedsPivoting) {
  for (const Arrangement& arrangement : {arranged(72, 40, false), arranged(few_tiles - 180, 20, true)})
    EXPECT_EQ(outcomes_of(gallery::family("random"), arrangement).refused, arrangement.systems());
}

/// The tiles around the stretch have overwritten f by the time that the general stage takes it.
TEST_P(Exchanges, RefuseOnlyTheTileOfAFailingStretchInPlace) {
  const long tile = target.boundaries.long_tile_rows;
  gallery::System system = gallery::system_of(many_tiles, kind, [&](long i) {
    return i / 10 == (9 * tile + tile / 2) / 10 ? gallery::Row{1, 0.25, 1} : gallery::Row{-1, 4, -1};
  });
  gallery::set_solution(system, gallery::random_vector(many_tiles, kind, 1), kind);
  TeamControl control;
  EXPECT_TRUE(
      is_solved(system, solve_with(control, arranged(many_tiles, 1, false, true), {system})[0], kind));
  EXPECT_EQ(control.refused, 1);
  EXPECT_LE(control.deferred, 8);
}

}  // namespace
