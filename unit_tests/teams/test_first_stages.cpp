// Replays and fused products, on fibers. They must give the bits and statuses of the engine alone.
#include <support/call_views.hpp>
#include <support/forms.hpp>

#include "first_stages.hpp"

namespace {

using namespace support;
constexpr std::array<int, 4> contiguous{0, 1, 2, 3}, interleaved{1, 0, 2, 3};
constexpr long count = 70;

/// Column 3 has a NaN, and column 5 is near overflow. Unless the matrix is shared, column 8 needs pivoting.
std::vector<gallery::System> columns_of(const char* family, const Arrangement& arrangement,
                                        gallery::Kind kind) {
  auto systems = make_batch(gallery::family(family), arrangement, kind);
  if (!arrangement.shared[1]) systems[8].b[0] = -0x1p-20;
  systems[3].f[1] = NAN;
  systems[5].f[1] = kind.round(kind.max() / 64);
  return systems;
}

/// Returns how many systems the first stage of `found` solved.
long expect_same_answers(const Target& expected, const Target& found, const Arrangement& arrangement,
                         const char* family = "dominant") {
  SCOPED_TRACE(testing::Message() << found.kind.name() << ", " << family << ", " << arrangement);
  Fibers::reversed = !Fibers::reversed;
  const auto systems = columns_of(family, arrangement, found.kind);
  const auto one = solve(expected, arrangement, systems), other = solve(found, arrangement, systems);
  for (std::size_t i = 0; i < systems.size(); ++i) {
    EXPECT_EQ(other[i].status, one[i].status) << i;
    EXPECT_TRUE(one[i].status != trispike::Status::Ok || same_bits(other[i].x, one[i].x)) << i;
  }
  return FirstStage::solved;
}

Arrangement shared(long n, std::array<int, 4> order, unsigned traits) {
  return {.extent = {n, count, 1, 1},
          .order = order,
          .halo = n % 3,
          .shared = {false, true, true, true},
          .in_place = n % 2 == 0,
          .form = {traits}};
}

TEST(Replays, OfASharedMatrixGiveTheBitsOfTheEngine) {
  for_each_built_scalar([]<class Scalar>() {
    const Target engine = fiber_targets_of<Scalar>()[0], replayed = first_stage_targets_of<Scalar>().replayed;
    for (const auto& order : {contiguous, interleaved}) {
      for (const long n : {65, 128, 203, 512})
        EXPECT_EQ(expect_same_answers(engine, replayed, shared(n, order, 0)), count - 2);
      EXPECT_EQ(expect_same_answers(engine, replayed, shared(72, order, 0), "Poisson"), count - 2);
      EXPECT_EQ(expect_same_answers(engine, replayed, shared(72, order, 0), "random"), 0);
      for (const long n : {67, 96, 257})
        EXPECT_EQ(expect_same_answers(engine, replayed, shared(n, order, Trait::Periodic)), count - 2);
    }
  });
}

TEST(Replays, OfRealModesGiveTheBitsOfTheEngine) {
  const Target engine = fiber_targets_of<double>()[0], replayed = first_stage_targets_of<double>().replayed;
  for (const auto& order : {contiguous, interleaved}) {
    for (const long n : {33, 96, 203}) {
      for (const unsigned traits : {0U, unsigned{Trait::Periodic}}) {
        Arrangement modes = shared(n, order, traits | Trait::Pinned);
        modes.extent = {n, count / 2, 2, 1};
        modes.form.given[3] = Given::array;
        modes.form.pinned_row = n - 2, modes.form.pinned_system = n == 96 ? -1 : 41;
        for (long mode = 0; mode < count; ++mode)
          modes.shifts.emplace_back(0x1p-12 * static_cast<double>(mode));
        EXPECT_EQ(expect_same_answers(engine, replayed, modes), count - 2);
      }
    }
  }
}

/// Each bad f is the real part of one column, and the imaginary part of the column before it.
template <class Real>
void expect_parts_solved_as_real_systems() {
  namespace detail = trispike::detail;
  using Complex = Kokkos::complex<Real>;
  constexpr gallery::Kind kind = gallery::kind_of<Real>();
  constexpr long n = 75;
  Arrangement modes = shared(n, contiguous, 0);
  modes.form.given[3] = Given::array;
  std::vector<Real> shifts, diagonals[3];
  for (long mode = 0; mode < count; ++mode) shifts.push_back(static_cast<Real>(mode) / 4096);
  modes.shifts.assign(shifts.begin(), shifts.end());
  const auto real = columns_of("dominant", modes, kind);
  auto imaginary = real;
  for (long mode = 0; mode < count; ++mode) imaginary[mode].f = real[(mode + 1) % count].f;
  const std::array parts{&real, &std::as_const(imaginary)};
  for (long i = 0; i < n; ++i) {
    diagonals[0].push_back(gallery::narrow<Real>(real[0].a[i]));
    diagonals[1].push_back(gallery::narrow<Real>(real[0].b[i]));
    diagonals[2].push_back(gallery::narrow<Real>(real[0].c[i]));
  }
  for (const auto& [row, column] : {std::pair{1L, n}, {count, 1L}}) {
    std::vector<Complex> x(n * count);
    for (long mode = 0; mode < count; ++mode) {
      for (long i = 0; i < n; ++i)
        x[i * row + mode * column] =
            Complex(gallery::narrow<Real>(real[mode].f[i]), gallery::narrow<Real>(imaginary[mode].f[i]));
    }
    std::vector<detail::Outcome> outcomes(2 * count);
    std::vector<trispike::Status> statuses(2 * count);
    detail::Ledger ledger{};
    detail::one_matrix::Replayed<Complex> job{{{x.data(), row, {column}},
                                               {x.data(), row, {column}},
                                               {n, {count, 1, 1}, {1}, {}, statuses.data()},
                                               false,
                                               {outcomes.data(), &ledger}},
                                              {}};
    job.matrix.below = job.matrix.above = 1, job.matrix.is_shifted = true;
    job.matrix.shift = {.array = {shifts.data(), 0, {1}}, .is_real = true};
    for (const int distance : {-1, 0, 1})
      job.matrix[distance] = {.array = {diagonals[1 + distance].data(), 1, {}}, .is_real = true};
    ASSERT_TRUE(launch_replay<detail::one_matrix::ModeReplay<Complex>>(SmallGpu(), job));
    for (const int part : {0, 1}) {
      const auto expected = solve(fiber_targets_of<Real>()[0], modes, *parts[part]);
      for (long mode = 0; mode < count; ++mode) {
        gallery::Vector found;
        for (long i = 0; i < n; ++i)
          found.emplace_back(detail::one_matrix::component(x[i * row + mode * column], part));
        const bool is_bad = mode + part == 3 || mode + part == 5;
        EXPECT_EQ(outcomes[2 * mode + part], is_bad ? detail::Outcome::refused : detail::Outcome::solved);
        EXPECT_TRUE(same_bits(found, is_bad ? (*parts[part])[mode].f : expected[mode].x))
            << mode << ", " << part;
      }
    }
  }
}

TEST(Replays, OfComplexModesSolveEachPartAsARealSystem) {
  for_each_built_scalar([]<class Scalar>() {
    if constexpr (std::is_floating_point_v<Scalar>) expect_parts_solved_as_real_systems<Scalar>();
  });
}

TEST(FusedProducts, GiveTheBitsOfStoredOnes) {
  for_each_built_scalar([]<class Scalar>() {
    const FirstStageTargets targets = first_stage_targets_of<Scalar>();
    for (const auto& order : {contiguous, interleaved}) {
      for (const auto& [below, above] : {std::pair{0, 0}, {1, 1}, {2, 0}, {4, 4}}) {
        for (const long n : {9, 32, 75}) {
          for (const bool is_ring : {false, true}) {
            FirstStage::below = below, FirstStage::above = above, FirstStage::is_ring = is_ring && below > 0;
            FirstStage::has_last_array = order == interleaved;
            const Arrangement arrangement{.extent = {n, 21, 1, 1},
                                          .order = order,
                                          .halo = 1,
                                          .in_place = below == 0,
                                          .form = {is_ring ? unsigned{Trait::Periodic} : 0U}};
            EXPECT_EQ(expect_same_answers(targets.stored, targets.fused, arrangement), 21 - 3);
          }
        }
      }
    }
  });
}

TEST(FusedProducts, OfADiagonalTakeRaggedColumnsOfTheDiffusionForm) {
  const FirstStageTargets targets = first_stage_targets_of<double>();
  FirstStage::below = FirstStage::above = 0, FirstStage::is_ring = false;
  constexpr long n = 60;
  for (const auto& order : {contiguous, interleaved}) {
    Arrangement ocean{.extent = {n, 21, 1, 1},
                      .order = order,
                      .in_place = true,
                      .form = {Trait::Symmetric | Trait::Diffusion}};
    for (int column = 0; column < 21; ++column)
      ocean.lengths.push_back(n - 4 - 2 * column), ocean.begins.push_back(column % 5);
    auto systems = make_batch(gallery::family("Poisson"), ocean, targets.fused.kind);
    for (gallery::System& system : systems)
      system.b.assign(system.b.size(), 1.5), system.c.assign(system.b.size(), 7);
    const auto stored = solve(targets.stored, ocean, systems), fused = solve(targets.fused, ocean, systems);
    EXPECT_EQ(FirstStage::solved, 21);
    for (std::size_t i = 0; i < systems.size(); ++i) {
      EXPECT_EQ(fused[i].status, trispike::Status::Ok);
      EXPECT_TRUE(same_bits(fused[i].x, stored[i].x)) << i;
    }
  }
}

}  // namespace
