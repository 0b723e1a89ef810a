// A system that has no solution is reported, at any length; one that is only ill-conditioned is not.
#include <gallery/judge.hpp>
#include <gallery/m_matrices.hpp>
#include <support/forms.hpp>

#include "m_matrix_checks.hpp"

namespace {

using namespace support;
using gallery::Row;
using gallery::System;
using trispike::Method;
using trispike::Status;

TRISPIKE_ON_EVERY_TARGET(Singular);

/// A point source leaves the smallest x, and so is the hardest to notice. Method::Monotone has no rotations
/// to judge its pivots, and is promised to notice only a source in every row.
void expect_reported(const Target& target, long n, const std::vector<Method>& methods) {
  for (auto& [name, system, source] : gallery::singular_systems(n, target.kind)) {
    for (const Method method : methods) {
      // A limit that docs/accuracy.md states: complex rows with unequal couplings are not seen to be
      // dominant.
      if (method == Method::Monotone && target.kind.complex && name.ends_with("wide contrast")) continue;
      // With positive couplings, the null vector alternates in sign.
      const double ratio = system.a[source].real() < 0 ? 1 : -1;
      for (long i = 0; i < system.size(); ++i)
        system.f[i] = method != Method::Monotone ? 0 : (i - source) % 2 == 0 ? 1 : ratio;
      system.f[source] = 1;
      EXPECT_NE(solve(target, system, method).status, Status::Ok)
          << name << ", n " << n << ", method " << static_cast<int>(method);
    }
  }
}

std::vector<Method> with_monotone(std::span<const Method> others) {
  std::vector<Method> methods(others.begin(), others.end());
  methods.push_back(Method::Monotone);
  return methods;
}

TEST_P(Singular, IsReportedInOneTileAndInAFew) {
  for (const long n : {24, 100, 500, 1000, 1100, 2000, 2100, 4000, 10000})
    expect_reported(target, n, with_monotone(methods_of(target)));
}

TEST_P(Singular, IsReportedInALongSystem) {
  expect_reported(target, 100000, with_monotone(methods_of(target)));
}

TEST_P(Singular, IsReportedAtMillionsOfRows) {
  if (kind.single || kind.complex) return expect_reported(target, 300007, {Method::DiagonalPivoting});
  expect_reported(target, 2000003, {Method::DiagonalPivoting});
}

TEST_P(Singular, IsReportedWhateverThePhasesOfItsRowsAndColumns) {
  const gallery::Family neumann{"masked Neumann", gallery::singular, [](const gallery::Draw& draw) {
                                  gallery::Rows rows(draw.n, {-1, 2, -1});
                                  rows[0] = {0, 1, 0};
                                  rows[1] = {0, 1, -1};
                                  rows.back() = {-1, 1, 0};
                                  return rows;
                                }};
  for (const long n : {50, 3000, 300000}) EXPECT_TRUE(solves(target, neumann, {.extent = {n, 1, 1, 1}}));
}

TEST_P(Singular, IsReportedForEveryRightHandSideInEveryLayout) {
  for (const auto& [n, count] : {std::pair{1000L, 2100L}, {3000L, 16L}}) {
    System system = gallery::singular_systems(n, kind)[0].system;
    system.f[n / 2] = 1;
    for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
      const Arrangement shared{.extent = {n, count, 1, 1}, .order = order, .shared = {false, true}};
      for (const Answer& answer : solve(target, shared, std::vector(count, system)))
        ASSERT_NE(answer.status, Status::Ok) << shared;
    }
  }
}

TEST_P(Singular, IsNotSaidOfAMatrixJustWithinThePromisedCondition) {
  for (const long n : {24, 1000, 4000, 30000}) {
    for (auto& [name, system, source] : gallery::singular_systems(n, kind)) {
      for (long i = 0; i < system.size(); ++i) {
        const double size = std::abs(system.a[i]) + std::abs(system.b[i]) + std::abs(system.c[i]);
        system.b[i] = kind.round(system.b[i] + 1500 * kind.eps() * size);
      }
      system.f = gallery::random_vector(system.size(), kind, 1);
      for (gallery::Number& entry : system.f) entry = kind.round(entry + 2.0);
      for (const Method method : methods_of(target)) {
        EXPECT_TRUE(keeps_contract(system, solve(target, system, method), kind))
            << name << ", method " << static_cast<int>(method);
      }
    }
  }
}

// The padding of an empty ring is singular.
TEST_P(Singular, IsNotSaidOfAnEmptyOrShortRingInARaggedBatch) {
  for (const int n : {100, 4500, 9000}) {
    const std::vector<int> lengths{n, 0, 1, 2, 3, n / 2, 0};
    for (const Method method :
         {Method::DiagonalPivoting, Method::Givens, Method::SpikeCR, Method::Monotone}) {
      for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
        std::vector<System> systems;
        for (const int length : lengths) {
          systems.push_back(gallery::system_of(
              length, kind,
              [](long) {
                return Row{-1, 3, -1};
              },
              true));
          systems.back().f.assign(length, 1);
        }
        const Arrangement arrangement{.extent = {n, std::ssize(lengths), 1, 1},
                                      .options = {.method = method},
                                      .order = order,
                                      .lengths = lengths,
                                      .form = {Trait::Periodic}};
        for (const auto& [x, status] : solve(target, arrangement, systems)) {
          EXPECT_EQ(status, Status::Ok) << x.size() << " rows; " << arrangement;
          EXPECT_LE(gallery::forward_error(x, gallery::Vector(x.size(), 1)), 30 * kind.eps());
        }
      }
    }
  }
}

TEST_P(Singular, HasOneStatusWhateverTheOtherSystemsHold) {
  for (const long n : {2, 40, 5000}) expect_one_status_in_any_batch(target, n);
}

// The shift is the eigenvalue 1 of (-1, 2, -1), whose eigenvector is sin((i + 1) pi / 3).
TEST_P(Singular, InverseIterationWithAnExactShiftGivesTheEigenvector) {
  for (const long n : {5, 302, 9002}) {
    System system = gallery::system_of(n, kind, [](long) { return Row{-1, 1, -1}; });
    system.f[0] = 1;
    const Answer answer = solve(target, system);
    EXPECT_TRUE(answer.status == Status::NearlySingular || answer.status == Status::Singular) << n;
    gallery::Vector x = answer.x, vector(n);
    for (long i = 0; i < n; ++i) {
      x[i] /= answer.x[0];
      vector[i] = std::array{1, 1, 0, -1, -1, 0}[i % 6];
    }
    EXPECT_LE(gallery::forward_error(x, vector), 8 * static_cast<double>(n) * kind.eps()) << n;
  }
}

}  // namespace
