// A short, seeded search for large backward errors; and checks that the search can find them.
#include <gallery/judge.hpp>
#include <support/target.hpp>
#include <trispike/detail/core/config.hpp>

#include "climb.hpp"
#include "complex_growth.hpp"

namespace climb {
namespace {

using trispike::Method;
using trispike::Status;

void expect_allowed(const Finding& finding, const Configuration& configuration) {
  EXPECT_GE(finding.worst.error, 0) << configuration.name() << " solved nothing";
  EXPECT_LE(finding.worst.error, allowed_error) << configuration.name() << '\n' << finding;
}

/// Whether it must solve any well-conditioned system.
bool always_solves(const Configuration& configuration) {
  return configuration.method != Method::Monotone &&
         (configuration.method != Method::SpikeCR || configuration.is_plan());
}

Finding solve_complex_growth(const Configuration& configuration, bool interleaved) {
  std::vector<Candidate> population(8, {complex_growth(configuration.kind)});
  for (Candidate& candidate : population) candidate.system.periodic = configuration.periodic;
  const long rows = population[0].system.size();
  judge(configuration.make_solver({rows, 8, interleaved}, configuration.method), configuration.kind,
        population);
  return {population[0], {0, rows}, interleaved};
}

TEST(Climb, ShortSystemsKeepTheBound) {
  Random random(1);
  for (const Configuration& configuration : configurations()) {
    // Pivoting has the most ways to go wrong.
    const int steps = configuration.method == Method::DiagonalPivoting ? 50 : 5;
    expect_allowed(climb_short(configuration, random, steps), configuration);
  }
}

TEST(Climb, SeamsBetweenTilesKeepTheBound) {
  Random random(2);
  for (const Configuration& configuration : configurations()) {
    if (configuration.is_plan()) expect_allowed(climb_at_seam(configuration, random, 2), configuration);
  }
}

TEST(ComplexGrowth, EveryCallKeepsTheBoundOrAsksForPivoting) {
  if (!TRISPIKE_HAS_COMPLEX_DOUBLE) GTEST_SKIP() << "complex double is not built";
  for (const Configuration& configuration : configurations()) {
    if (!configuration.kind.complex || configuration.kind.single || configuration.m_matrices) continue;
    for (const bool interleaved : {false, true}) {
      const Finding finding = solve_complex_growth(configuration, interleaved);
      if (always_solves(configuration) || finding.worst.status != Status::NeedsPivoting) {
        EXPECT_EQ(finding.worst.status, Status::Ok) << configuration.name();
        EXPECT_LE(finding.worst.error, allowed_error) << configuration.name();
      }
    }
  }
}

TEST(ComplexGrowth, ItsNeighboursKeepTheBound) {
  if (!TRISPIKE_HAS_COMPLEX_FLOAT && !TRISPIKE_HAS_COMPLEX_DOUBLE) GTEST_SKIP() << "no complex type is built";
  Random random(3);
  for (const Configuration& configuration : configurations()) {
    if (!configuration.kind.complex || configuration.method != Method::DiagonalPivoting) continue;
    expect_allowed(climb_from(solve_complex_growth(configuration, false), configuration, random, 20),
                   configuration);
  }
}

/// The Thomas algorithm, with a guard that lets an update reach 1000 times its row.
Solver laxly_guarded(const Shape& /*shape*/, Method /*method*/) {
  return [](std::vector<Candidate>& population) {
    for (Candidate& candidate : population) {
      const gallery::System& system = candidate.system;
      gallery::Vector pivot = system.b, &x = candidate.answer = system.f;
      bool safe = true;
      for (long i = 1; i < system.size(); ++i) {
        const gallery::Number multiplier = system.a[i] / pivot[i - 1], update = multiplier * system.c[i - 1];
        safe = safe && std::abs(update) <= 1000 * std::abs(system.b[i]);
        pivot[i] -= update;
        x[i] -= multiplier * x[i - 1];
      }
      for (long i = system.size() - 1; i >= 0; --i) {
        x[i] = (i + 1 < system.size() ? x[i] - system.c[i] * x[i + 1] : x[i]) / pivot[i];
        safe = safe && std::isnormal(x[i].real()) && std::isnormal(pivot[i].real());
      }
      candidate.status = safe ? Status::Ok : Status::NeedsPivoting;
    }
  };
}

const Configuration lax{"lax", {false, false}, Method::SpikeCR, false, laxly_guarded};

TEST(Climber, FindsTheGrowthThatALaxGuardAllows) {
  Random random(4);
  EXPECT_GT(climb_short(lax, random, 100).worst.error, 100);
}

TEST(Climber, RepeatsItselfFromTheSameSeed) {
  const auto f_from = [](std::uint64_t seed) {
    Random random(seed);
    return climb_short(configurations().back(), random, 10).worst.system.f;
  };
  EXPECT_EQ(f_from(5), f_from(5));
  EXPECT_NE(f_from(5), f_from(6));
}

TEST(Climber, StaysAmongMMatricesWhenAsked) {
  Configuration configuration = lax;
  configuration.m_matrices = true;
  Random random(7);
  const gallery::System system = climb_short(configuration, random, 30).worst.system;
  ASSERT_GE(system.size(), 2);
  for (long i = 0; i < system.size(); ++i) {
    EXPECT_LE(std::max(system.a[i].real(), system.c[i].real()), 0);
    EXPECT_GE(system.f[i].real(), 0);
    EXPECT_GT(system.x[i].real(), 0);
    EXPECT_GE(gallery::row_times(system, system.x, i).real(), 0);
  }
}

}  // namespace
}  // namespace climb
