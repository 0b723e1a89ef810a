// Condition estimates, error bounds and refinement, against LAPACK and against the truth.
#include <gallery/built_scalars.hpp>
#include <gallery/judge.hpp>
#include <trispike/analysis.hpp>

#include "tables.hpp"

namespace {

using namespace support;
using Exec = Kokkos::DefaultExecutionSpace;
using gallery::System;
using gallery::Vector;
using trispike::Norm;
using trispike::Status;

template <class Scalar>
class AnalysisOf : public testing::Test {};
using Scalars = gallery::BuiltScalars<testing::Types>;
TYPED_TEST_SUITE(AnalysisOf, Scalars, );

struct Figures {
  Status status;
  double reciprocal_condition, backward_error, forward_error;
};

template <class Analysis>
std::vector<Figures> figures_of(const Analysis& analysis) {
  const auto status = on_host(analysis.status());
  const auto condition = on_host(analysis.reciprocal_condition()),
             backward = on_host(analysis.backward_error()), forward = on_host(analysis.forward_error());
  std::vector<Figures> all(status.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = {status(i), condition(i), backward(i), forward(i)};
  return all;
}

bool within_ten(double ours, double theirs) { return ours <= 10 * theirs && theirs <= 10 * ours; }

void compare_with_lapack(const gallery::Family& family, const System& system, const Vector& x,
                         const Figures& ours, gallery::Kind kind) {
  SCOPED_TRACE(family.name + ", n " + std::to_string(system.size()));
  const double eps = kind.eps(), scaled_condition = gallery::scaled_condition(system);
  EXPECT_TRUE(keeps_contract(system, {x, ours.status}, kind));
  EXPECT_TRUE(ours.status != Status::Ok ||
              (scaled_condition * eps < 10 || ours.reciprocal_condition > eps / 10));
  EXPECT_TRUE(ours.status != Status::Ok || (family.traits & gallery::singular) == 0);
  const gallery::Expertise lapack = gallery::lapack_expertise(system, kind);
  EXPECT_LE(ours.reciprocal_condition, std::fmax(10 * lapack.reciprocal_condition, 100 * eps));
  // LAPACK's estimate errs upwards too, by more than ten on (1, 0, 1). The inverse itself is the judge of a
  // short system, and of a long one on which the two estimates disagree.
  const bool agree = within_ten(ours.reciprocal_condition, lapack.reciprocal_condition);
  const bool needs_inverse = system.size() <= 512 || (!agree && lapack.reciprocal_condition > 10 * eps);
  const double reference =
      needs_inverse ? gallery::reciprocal_condition(system) : lapack.reciprocal_condition;
  if (reference > 10 * eps) {
    EXPECT_PRED2(within_ten, ours.reciprocal_condition, reference);
    EXPECT_LE(ours.backward_error, 2 * eps);
  }
  if (reference > 10 * eps && within_ten(lapack.reciprocal_condition, reference)) {
    // LAPACK adds a multiple of the least normal number to the bound, which inflates it for an f near
    // underflow.
    const bool padded = std::abs(system.f[0]) < 10 * kind.min() / eps;
    EXPECT_LE(ours.forward_error, 10 * lapack.forward_error);
    EXPECT_GE(ours.forward_error, padded ? 0 : lapack.forward_error / 10);
  }
  if (ours.status != Status::Ok) return;
  EXPECT_NEAR(ours.backward_error, gallery::componentwise_error(system, x), 2 * eps);
  EXPECT_GE(ours.forward_error, gallery::true_error(system, x));
}

TYPED_TEST(AnalysisOf, TheGalleryAgreesWithLapack) {
  constexpr gallery::Kind kind = gallery::kind_of<TypeParam>();
  const auto& families = gallery::families();
  for (const long n : {1, 2, 3, 10, 50, 512, 2500}) {
    std::vector<System> systems(families.size());
    for (std::size_t i = 0; i < families.size(); ++i) systems[i] = gallery::make_system(families[i], n, kind);
    const auto check = [&](const auto& tables) {
      trispike::Analysis analysis(Exec(), tables.matrix(), tables.x);
      EXPECT_GE(analysis.solve(Exec(), tables.matrix(), tables.f, tables.x).failed, 3);
      const std::vector<Figures> figures = figures_of(analysis);
      const std::vector<Vector> x = tables.answers();
      for (std::size_t i = 0; i < families.size(); ++i)
        compare_with_lapack(families[i], systems[i], x[i], figures[i], kind);
    };
    check(Tables<TypeParam, Kokkos::LayoutLeft>(systems));
    check(Tables<TypeParam, Kokkos::LayoutRight>(systems));
  }
}

class Analysis : public testing::Test {
 protected:
  static constexpr gallery::Kind kind = gallery::kind_of<double>();

  template <class Matrix>
  static Figures condition_of(const Matrix& A, long n, Norm norm = Norm::One) {
    trispike::Analysis analysis(Exec(), A, Kokkos::View<double*>("x", n));
    (void)analysis.estimate_condition(Exec(), A, norm);
    return figures_of(analysis)[0];
  }
};

TEST_F(Analysis, KnownConditionNumbers) {
  EXPECT_EQ(condition_of(trispike::tridiagonal(0, 3, 0), 100).reciprocal_condition, 1);
  EXPECT_EQ(condition_of(trispike::tridiagonal(0, 3, 0), 0).reciprocal_condition, 1);
  EXPECT_NEAR(condition_of(trispike::symmetric(2, -1), 99999).reciprocal_condition, 2e-10, 1e-15);
  EXPECT_NEAR(condition_of(trispike::periodic(-1, 3, -1), 1001).reciprocal_condition, 0.2, 1e-12);
  EXPECT_NEAR(condition_of(pinned(trispike::periodic(-1, 2, -1), 7), 100).reciprocal_condition, 2e-4, 1e-12);
  // [1 10; 0 2] beside [1]: the norms are 12 and 11, and those of the inverse 5.5 and 6.
  const auto A =
      trispike::tridiagonal(0, gallery::to_view<double>({1, 2, 1}), gallery::to_view<double>({10, 0}));
  EXPECT_DOUBLE_EQ(condition_of(A, 3).reciprocal_condition, 1 / 66.0);
  const auto B = trispike::tridiagonal(gallery::to_view<double>({3, 0}), 1, gallery::to_view<double>({0, 4}));
  EXPECT_DOUBLE_EQ(condition_of(B, 3, Norm::One).reciprocal_condition, 1 / 25.0);
  EXPECT_DOUBLE_EQ(condition_of(B, 3, Norm::Infinity).reciprocal_condition, 1 / 64.0);
}

TEST_F(Analysis, ReportsSingularityThatNoPivotShows) {
  // The inverse grows by a factor of 1.01 a row.
  const Figures figures = condition_of(trispike::tridiagonal(0, 1, -1.01), 4000);
  EXPECT_EQ(figures.status, Status::NearlySingular);
  EXPECT_LE(figures.reciprocal_condition, kind.eps());
  EXPECT_EQ(condition_of(trispike::tridiagonal(0, NAN, 0), 5).status, Status::NonFiniteInput);
}

TEST_F(Analysis, ABadlyScaledMatrixAndTheDiffusionFormAreOk) {
  for (const Figures& figures :
       {condition_of(trispike::symmetric(gallery::to_view<double>({1e200, 1e-200}), 0), 2),
        condition_of(trispike::diffusion(1e20, 1), 50)}) {
    EXPECT_EQ(figures.status, Status::Ok);
    EXPECT_LE(figures.reciprocal_condition, 1e-20);
  }
}

TEST_F(Analysis, BoundsAPoorAnswerAndThenRefinesIt) {
  auto systems = make_batch(gallery::family("dominant"), {.extent = {3000, 3, 1, 1}}, kind);
  systems = meanings(systems, {Trait::Periodic}, kind);
  for (System& system : systems) gallery::set_solution(system, gallery::random_vector(3000, kind, 9), kind);
  std::vector<System> guesses = systems;
  for (System& guess : guesses) guess.f = guess.x;
  guesses[1].f[2999] += 1e-3;
  guesses[2].f[5] = NAN;
  const Tables<double> tables(systems);
  Kokkos::deep_copy(tables.x, Tables<double>(guesses).f);
  const auto A = periodic(tables.matrix());
  trispike::Analysis analysis(Exec(), A, tables.x);

  const Kokkos::View<const double**, Kokkos::LayoutLeft> constant_x = tables.x;
  EXPECT_EQ(analysis.bound_errors(Exec(), A, tables.f, constant_x).failed, 1);
  std::vector<Figures> figures = figures_of(analysis);
  EXPECT_LE(figures[0].forward_error, 100 * kind.eps());
  EXPECT_NEAR(figures[1].forward_error, 2e-3, 1e-3);
  EXPECT_NEAR(figures[1].backward_error, gallery::componentwise_error(systems[1], guesses[1].f), 1e-15);
  EXPECT_EQ(figures[2].status, Status::NonFiniteInput);
  EXPECT_EQ(figures[2].backward_error, INFINITY);
  EXPECT_EQ(figures[2].forward_error, INFINITY);

  EXPECT_EQ(analysis.refine(Exec(), A, tables.f, tables.x).first_failed, 2);
  figures = figures_of(analysis);
  EXPECT_TRUE(same_bits(tables.answers()[0], systems[0].x));
  EXPECT_LE(figures[1].backward_error, kind.eps());
  EXPECT_LE(gallery::forward_error(tables.answers()[1], systems[1].x), figures[1].forward_error);
  EXPECT_LE(figures[1].forward_error, 100 * kind.eps());
}

TEST_F(Analysis, TakesSystemsOfDifferentLengths) {
  const Kokkos::View<double**> f("f", 4, 99), x("x", 4, 99);
  Kokkos::deep_copy(f, 1);
  const auto A = ragged(trispike::symmetric(2, -1), gallery::to_view<int>({99, 0, 9, 100}));
  trispike::Analysis analysis(Exec(), A, x, {.axis = 1});
  EXPECT_EQ(analysis.solve(Exec(), A, f, x).first_failed, 3);
  const std::vector<Figures> figures = figures_of(analysis);
  EXPECT_NEAR(figures[0].reciprocal_condition, 2e-4, 1e-12);
  EXPECT_EQ(figures[1].reciprocal_condition, 1);
  EXPECT_NEAR(figures[2].reciprocal_condition, 2e-2, 1e-12);
  EXPECT_EQ(figures[3].status, Status::InvalidArgument);
  EXPECT_NEAR(on_host(x)(2, 4), 12.5, 1e-12);
  EXPECT_EQ(on_host(x)(2, 9), 0);
}

}  // namespace
