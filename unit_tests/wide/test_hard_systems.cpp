// Bands and blocks that are singular, nearly so, or badly scaled, on every execution space and scalar type.
#include <algorithm>
#include <gallery/judge.hpp>
#include <random>
#include <support/batch.hpp>
#include <trispike/detail/core/strict.hpp>
#include <trispike/detail/wide/verdict.hpp>

#include "fixture.hpp"
#include "lapack.hpp"

namespace wide_test {
namespace {

using trispike::Method;
using trispike::Status;

System with_source(System system, long unknown, double size = 1) {
  std::ranges::fill(system.f, 0);
  system.f[unknown] = size;
  return system;
}

/// Calls function(entry, its row, its column) for every entry that is inside the matrix.
template <class Function>
void for_each_entry(System& system, const Function& function) {
  const int m = system.widths.rows();
  for (long i = 0; i < system.size(); ++i) {
    for (int diagonal = -system.widths.below; diagonal <= system.widths.above; ++diagonal) {
      for (int within = 0; system.is_inside(i / m, diagonal) && within < m; ++within)
        function(system.at(i / m, diagonal, static_cast<int>(i % m), within), i,
                 (i / m + diagonal + system.steps) % system.steps * m + within);
    }
  }
}

TEST_P(Wide, ReportsSingularStencilsOnRingsOfEverySize) {
  const std::vector<double> stencils[] = {{0, 1, 11, 11, 1}, {-1, 9, -45, 0, 45, -9, 1}, {1, -4, 6, -4, 1}};
  for (const auto& stencil : stencils) {
    for (long steps = 8; steps < 5000; steps += steps < 70 ? 2 : steps) {
      const System ring = with_source(constant_bands(stencil, steps, true, kind), 0);
      EXPECT_NE(solve(ring, Method::DiagonalPivoting, true).status, Status::Ok)
          << stencil[1] << ", " << steps;
    }
  }
}

// Each column sums to zero, or does so with alternating signs. So a point source has no solution.
TEST_P(Wide, ReportsSingularIntegerMatrices) {
  std::mt19937_64 random(27);
  for (int trial = 0; trial < 600; ++trial) {
    const Widths widths = trial % 3 == 0 ? blocks(2 + trial % 4) : bands(1 + trial % 4, 2);
    const bool is_generator = trial % 5 == 0, alternates = !is_generator && trial % 7 < 3;
    const long steps = 2 * (4 + static_cast<long>(random() % (trial % 20 == 1 ? 600 : 30)));
    System system = make_system(Family::dominant, widths, steps, trial % 2 == 0, kind);
    std::vector<double> sums(system.size());
    for_each_entry(system, [&](Number& entry, long i, long j) {
      const auto draw = static_cast<double>(random() % 9);
      entry = i == j ? 0 : is_generator ? -1 - draw : draw - 4;
      sums[j] += alternates && (i + j) % 2 == 1 ? -entry.real() : entry.real();
    });
    for_each_entry(system, [&](Number& entry, long i, long j) { entry -= i == j ? sums[j] : 0; });
    system = with_source(system, static_cast<long>(random() % system.size()));
    for (const Method method : {Method::DiagonalPivoting, is_generator ? Method::Monotone : Method::Givens}) {
      const Answer answer = solve(system, method, true);
      EXPECT_NE(answer.status, Status::Ok) << "trial " << trial << ", method " << static_cast<int>(method);
    }
  }
}

// Such a medium has several modes that are nearly null, and their part of x can hide that of the null vector.
TEST_P(Wide, ReportsLongSingularRandomMedia) {
  for (int seed = 0; seed < (kind.single ? 400 : 40); ++seed) {
    const long steps = (kind.single ? 500 : 3000) * (1 + seed % 8);
    System system = make_system(Family::zero_row_sums, bands(2, 2), steps, seed % 3 == 0, kind, seed);
    std::ranges::fill(system.f, 1);
    EXPECT_NE(solve(system, Method::DiagonalPivoting, seed % 5 == 0).status, Status::Ok) << "seed " << seed;
  }
}

/// Whether a refined x in float, whose residual is small, is accepted.
bool settles(double terms, double changed_terms, double f) {
  namespace wide = trispike::detail::wide;
  const wide::Norms norms{.residual = 0,
                          .x = 2 * terms,
                          .f = f,
                          .terms = terms,
                          .changed_terms = changed_terms,
                          .nonfinite_input = 0};
  wide::Progress progress{4, 0, false};
  Status status = Status::InvalidArgument;
  constexpr Method method = Method::DiagonalPivoting;
  wide::Verdict<trispike::detail::Strict<float>>{
      method, wide::round_at(method, 4), 5, wide::Finding::Doubt, norms, progress, status}
      .reach();
  return status == Status::Ok;
}

/// The first norms are those of a singular band of 100,000 rows in float, as a GPU cuts it.
TEST(WideVerdict, DistrustsACorrectionThatTheSizeOfXDoesNotExplain) {
  EXPECT_FALSE(settles(1638.6, 170.4, 0.5));
  EXPECT_TRUE(settles(1638.6, 16, 0.5));
  EXPECT_TRUE(settles(1638.6, 170.4, 0.05));
  EXPECT_TRUE(settles(1638.6, 170.4, 500));
  EXPECT_FALSE(settles(1638.6, 170.4, 0.0005));
  EXPECT_TRUE(settles(1638.6, 33, 0.0005));
  EXPECT_FALSE(settles(1638.6, 33, 0.0001));
  EXPECT_FALSE(settles(1638.6, 400, 500));
}

TEST_P(Wide, ReportsEqualRowsAndAnInsulatedStretch) {
  System twins = make_system(Family::dominant, bands(2, 2), 3, false, kind);
  const double rows[3][3] = {{2, -1, -3}, {2, -1, -3}, {3, 3, -2}};
  for_each_entry(twins, [&](Number& entry, long i, long j) { entry = rows[i][j]; });
  EXPECT_NE(solve(with_source(twins, 0)).status, Status::Ok);

  System rod = constant_bands({-1, -1, 6, -1, -1}, 13298, false, kind);
  const auto is_insulated = [](long i) { return i >= 12298 && i < 12343; };
  for_each_entry(rod, [&](Number& entry, long i, long j) {
    if (is_insulated(i) != is_insulated(j)) entry = 0;
    if (i == j && is_insulated(i))
      entry = std::ranges::count_if(std::array{i - 2, i - 1, i + 1, i + 2}, is_insulated);
  });
  std::ranges::fill(rod.f, 1);
  for (const bool cuts : {false, true})
    EXPECT_NE(solve(rod, Method::DiagonalPivoting, cuts).status, Status::Ok);
}

TEST_P(Wide, SolvesLapacksBandTypes) {
  for (const bool symmetric : {false, true}) {
    for (const Widths widths : {bands(2, 2), bands(symmetric ? 6 : 3, 6), bands(25, 25)}) {
      for (const int rows : {3, 10, 50}) {
        for (int type = 1; type <= lapack_types; ++type) {
          const System system = lapack_system(type, symmetric, widths, rows, kind);
          const Answer answer = solve(system);
          EXPECT_TRUE(keeps_contract(system, answer, kind)) << "type " << type;
          EXPECT_EQ(answer.status == Status::Singular, type >= 2 && type <= 4)
              << "type " << type << ", " << widths << ", " << rows;
        }
      }
    }
  }
}

/// Where gbsv gets two digits of an x whose entries are exact in these units, the answer must be Ok and
/// within 100 times its error. Returns whether gbsv did.
bool expect_no_worse_than_lapack(const System& system, const Answer& answer, const Vector& exact,
                                 const std::vector<double>& units, Kind kind) {
  const auto error_of = [&](Vector x) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] *= units[i];
    return gallery::forward_error(x, exact);
  };
  const double lapack = error_of(gbsv_solution(system, kind));
  if (!(lapack < 0.01)) return false;
  EXPECT_EQ(answer.status, Status::Ok) << "gbsv has " << lapack;
  EXPECT_LE(error_of(answer.x), 100 * std::max(lapack, kind.eps()));
  return true;
}

// Small integers times powers of two make f exact.
TEST_P(Wide, IsNoWorseThanLapackInAnyUnits) {
  std::mt19937_64 random(28);
  const auto draw = [&](int most) { return static_cast<int>(random() % (2 * most + 1)) - most; };
  int compared = 0;
  for (int trial = 0; trial < 400; ++trial) {
    const Widths widths = trial % 2 == 0 ? blocks(2 + trial / 2 % 5) : bands(1 + trial % 3, 2 + trial % 5);
    const long steps = trial % 25 == 0 ? 140 : trial % 25 == 1 ? 3100 : 2 + static_cast<long>(random() % 30);
    System system = make_system(Family::dominant, widths, steps, false, kind);
    const int boost = trial % 3 == 0 || steps > 1000 ? 8 * widths.diagonals() * widths.rows() : 0;
    for_each_entry(system, [&](Number& entry, long i, long j) {
      entry = (random() % 4 == 0 ? 0 : draw(15)) + (i == j ? boost : 0);
    });
    Vector exact(system.size());
    for (Number& entry : exact) entry = draw(100);
    system.f = product(system, exact, kind);
    std::vector<double> units(system.size());
    const int span = std::array{0, 4, 15, 33}[trial / 4 % 4];
    for (long j = 0; j < system.size(); ++j)
      units[j] = widths.block > 0 && j >= widths.block ? units[j - widths.block] : std::ldexp(1, draw(span));
    for_each_entry(system, [&](Number& entry, long /*i*/, long j) { entry *= units[j]; });
    SCOPED_TRACE(testing::Message() << "trial " << trial << ", " << widths << ", " << steps << " steps");
    compared +=
        expect_no_worse_than_lapack(system, solve(system, Method::DiagonalPivoting, true), exact, units, kind)
            ? 1
            : 0;
  }
  EXPECT_GE(compared, 200);
}

TEST_P(Wide, SolvesHardSmoothers) {
  for (const double weight : {3000.0, kind.single ? 8192.0 : 0x1p42}) {
    for (const long steps : {300, 3000}) {
      System smoother = constant_bands({0, 0, 1, 0, 0}, steps, false, kind);
      for (long first = 0; first + 2 < steps; ++first) {
        for (int entry = 0; entry < 9; ++entry) {
          constexpr double difference[] = {1, -2, 1};
          smoother.at(first + entry / 3, entry % 3 - entry / 3) +=
              weight * difference[entry / 3] * difference[entry % 3];
        }
      }
      Vector exact(steps);
      for (long i = 0; i < steps; ++i) exact[i] = static_cast<double>(i * i / 7 % 11);
      smoother.f = product(smoother, exact, kind);
      EXPECT_TRUE(expect_no_worse_than_lapack(smoother, solve(smoother, Method::DiagonalPivoting, true),
                                              exact, std::vector<double>(steps, 1), kind))
          << weight;
    }
  }
}

/// A clamped beam of uneven stiffness, under an even load
System loaded_beam(long steps, Kind kind, std::mt19937_64& random) {
  System beam = constant_bands({0, 0, 0, 0, 0}, steps, false, kind);
  for (long first = -2; first < steps; ++first) {
    const double stiffness = 1 + static_cast<double>(random() % 1000003) / 1000003;
    for (int entry = 0; entry < 9; ++entry) {
      constexpr double difference[] = {1, -2, 1};
      const long i = first + entry / 3, j = first + entry % 3;
      if (std::min(i, j) >= 0 && std::max(i, j) < steps)
        beam.at(i, static_cast<int>(j - i)) += stiffness * difference[entry / 3] * difference[entry % 3];
    }
  }
  for (Number& entry : beam.entries) entry = kind.round(entry);
  std::ranges::fill(beam.f, 1);
  return beam;
}

// In float, their condition numbers are from a tenth of 1 / eps to four times that. Well beyond 1 / eps, any
// elimination has errors of a few hundredths, and refinement cannot tell such a matrix from a singular one.
TEST_P(Wide, RefusesOnlyBeamsThatAreSingularToWorkingPrecision) {
  std::mt19937_64 random(29);
  int near_the_limit = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const System beam = loaded_beam(65 + trial / 2, kind, random);
    const Answer answer = solve(beam, Method::DiagonalPivoting, trial % 2 == 0);
    const double closeness = scaled_condition(beam) * kind.eps();
    near_the_limit += closeness > 0.5 && closeness < 1.5 ? 1 : 0;
    EXPECT_TRUE(answer.status == Status::Ok || closeness > 1.5) << "trial " << trial;
    if (kind.single && answer.status == Status::Ok) {
      EXPECT_LE(gallery::forward_error(answer.x, lapack_solution(beam)), 0.01) << "trial " << trial;
    }
  }
  EXPECT_TRUE(!kind.single || near_the_limit >= 20) << near_the_limit;
}

TEST_P(Wide, GivesAnExtremeRightHandSideTheStatusOfAModerateOne) {
  for (const System& system : {constant_bands({3, 1, 1, 1, -3}, 6, false, kind),
                               make_system(Family::random, blocks(3), 9, true, kind),
                               make_system(Family::m_matrix, bands(2, 3), 40, true, kind)}) {
    for (const double size :
         {kind.min() * kind.eps(), kind.min() / 256, kind.min() * 4096, kind.max() * 0x1p-20}) {
      for (const Method method : {Method::DiagonalPivoting, Method::Givens}) {
        System scaled = system;
        std::ranges::fill(scaled.f, kind.round(size));
        const Answer answer = solve(scaled, method);
        EXPECT_EQ(answer.status, Status::Ok) << size;
        EXPECT_TRUE(keeps_contract(scaled, answer, kind)) << size;
      }
    }
  }
}

// x is found again in other scales of the rows and columns, which are powers of two. Every entry must agree.
TEST_P(Wide, KeepsEachEntryOfAnMMatrixInAnyScales) {
  const double smallest = kind.single ? 1e-30 : 1e-280;
  for (const bool periodic : {false, true}) {
    for (const long steps : {300, 1100}) {
      const System plain =
          with_source(constant_bands({-1, -1, 7, -1, -1}, steps, periodic, kind), steps / 2 + 90);
      const Vector expected = solve(plain).x;
      if (!periodic) {
        const Vector lapack = gbsv_solution(plain, kind);
        for (long i = 0; i < steps; ++i)
          ASSERT_LE(std::abs(expected[i] - lapack[i]),
                    2000 * kind.eps() * std::max(lapack[i].real(), smallest))
              << i;
      }
      for (const double row_scale : {1.0, kind.max() / 16, kind.min() / 16}) {
        const double scale = std::exp2(std::round(std::log2(row_scale)));
        const auto unit = [&](long j) { return row_scale == 1 && j % 160 < 4 ? (j < 200 ? 8 : 0x1p20) : 1; };
        System system = plain;
        for_each_entry(system, [&](Number& entry, long /*i*/, long j) { entry *= scale * unit(j); });
        for (Number& entry : system.f) entry *= scale;
        for (const Method method : {Method::DiagonalPivoting, Method::Monotone}) {
          const Answer answer = solve(system, method, true);
          ASSERT_EQ(answer.status, Status::Ok);
          for (long i = 0; i < steps; ++i) {
            ASSERT_GE(answer.x[i].real(), 0) << i;
            ASSERT_LE(std::abs(answer.x[i] * unit(i) - expected[i]),
                      2000 * kind.eps() * std::max(expected[i].real(), smallest * unit(i)))
                << i << ", " << steps << ", " << scale;
          }
        }
      }
    }
  }
}

TEST_P(Wide, RefinesSumsWhoseRoundingsAllAgree) {
  for (const int block : {12, 32}) {
    System system = make_system(Family::dominant, blocks(block), 2, false, kind);
    const long last = system.size() - 1;
    const auto size = static_cast<double>(last);
    for_each_entry(system, [&](Number& entry, long i, long j) {
      entry = kind.round(i == last ? (j == last ? 0 : 0.73) : j == last ? size : i == j ? 1 : 0);
    });
    std::ranges::fill(system.f, size + 0.5);
    system.f.back() = 0;
    EXPECT_TRUE(solves({system}));
  }
}

// Partial pivoting doubles an entry at each row of these: within Wilkinson's block, and along the runs of
// Wright's ring.
TEST_P(Wide, RotatesWhereExchangesGrow) {
  System wilkinson = make_system(Family::dominant, blocks(64), 1, false, kind);
  for_each_entry(wilkinson, [](Number& entry, long i, long j) {
    entry = i == j || j == 63 ? 1 : i > j ? -1 : 0;
  });
  System wright = make_system(Family::dominant, blocks(2), 250, true, kind);
  for_each_entry(wright, [&](Number& entry, long i, long j) {
    const bool is_earlier = (j / 2 + 1) % 250 == i / 2;
    entry = kind.round(i == j ? 1 : !is_earlier ? 0 : (i + j) % 2 == 0 ? -0.95 : -0.3);
  });
  for (const System& system : {wilkinson, wright}) {
    const Answer answer = solve(system);
    EXPECT_EQ(answer.status, Status::Ok);
    EXPECT_TRUE(keeps_contract(system, answer, kind));
  }
}

TEST_P(Wide, GivesAFactorisationThatHoldsNegativeZerosTheBitsOfAPlan) {
  std::vector<System> systems = batch(Family::random, blocks(3), 9, false, 4);
  for (System& system : systems)
    for_each_entry(system, [](Number& entry, long i, long j) { entry *= (i + 2 * j) % 5 == 1 ? -0.0 : 1; });
  const trispike::Options options{.reproducible = true};
  const auto planned = target.solve(systems, {.options = options}),
             kept = target.solve(systems, {Call::factorisation, options});
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(support::same_bits(planned[i].x, kept[i].x));
}

}  // namespace
}  // namespace wide_test
