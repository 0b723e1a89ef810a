// A factorisation outlives its matrix, and solves what it is asked to and nothing else.
#include <gallery/built_scalars.hpp>
#include <gallery/judge.hpp>
#include <trispike/factorisation.hpp>

#include "tables.hpp"

namespace factorisation {

using namespace support;
using Exec = Kokkos::DefaultExecutionSpace;
using gallery::ComplexIfBuilt;
using gallery::System;
using gallery::Vector;
using trispike::Status;
using trispike::Transpose;

template <class Scalar, class Layout>
void solves_after_the_matrix_is_gone(long n) {
  constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  const auto given = make_batch(gallery::family("random"), {.extent = {n, 9, 1, 1}}, kind);
  const Vector shifts = gallery::random_vector(9, kind, 3);
  const Tables<Scalar, Layout> tables(given);
  trispike::Factorisation<Exec, Scalar> factors;
  {
    const auto shift = gallery::to_view<Scalar>(shifts);
    factors = trispike::Factorisation(Exec(), shifted(periodic(tables.matrix()), shift), tables.x);
    for (const auto& diagonal : std::array{tables.a, tables.b, tables.c})
      Kokkos::deep_copy(diagonal, Scalar(0));
    Kokkos::deep_copy(shift, Scalar(0));
  }
  for (const auto& [transpose, traits] : {std::pair{Transpose::No, 0U},
                                          {Transpose::Yes, Trait::Transposed},
                                          {Transpose::Conjugate, Trait::Adjoint}}) {
    factors.solve(Exec(), tables.f, tables.x, {transpose});
    const auto meant = meanings(given, {Trait::Periodic | traits}, kind, shifts);
    const std::vector<Vector> x = tables.answers();
    for (int number = 0; number < 9; ++number)
      EXPECT_TRUE(keeps_contract(meant[number], {x[number], on_host(factors.status())(number)}, kind))
          << traits;
  }
}

TEST(Factorisation, SolvesPlainAndTransposedAfterTheMatrixIsGone) {
  for (const long n : {1, 2, 72, 5001}) {
#if TRISPIKE_HAS_FLOAT
    solves_after_the_matrix_is_gone<float, Kokkos::LayoutRight>(n);
#endif
    solves_after_the_matrix_is_gone<ComplexIfBuilt, Kokkos::LayoutLeft>(n);
  }
}

template <class Layout>
void solves_subsets(long n) {
  constexpr gallery::Kind kind = gallery::kind_of<double>();
  constexpr int lines = 37, singular = 7, pinned_line = 10;
  auto given = make_batch(gallery::family("dominant"), {.extent = {n, lines, 1, 1}}, kind);
  given[singular].b[0] = given[singular].c[0] = given[singular].c[n - 1] = 0;
  const Tables<double, Layout> tables(given);
  const Form form{.traits = Trait::Symmetric | Trait::Periodic | Trait::Pinned,
                  .pinned_row = 3,
                  .pinned_system = pinned_line};
  const auto meant = meanings(given, form, kind);
  for (const auto& [first, step] : {std::pair{0, 2}, {1, 2}, {10, 9}, {11, 100}, {37, 2}}) {
    trispike::Factorisation factors(
        Exec(), pinned(periodic(trispike::symmetric(tables.b, tables.c)), 3, pinned_line), tables.x);
    Kokkos::deep_copy(tables.x, tables.f);
    factors.solve(Exec(), tables.x, {.subset = {first, step}});
    const std::vector<Vector> x = tables.answers();
    const auto status = on_host(factors.status());
    for (int line = 0; line < lines; ++line) {
      const bool chosen = line >= first && (line - first) % step == 0;
      EXPECT_EQ(status(line) != Status::Ok, chosen && line == singular) << line;
      if (line == singular) continue;
      EXPECT_TRUE(chosen ? is_solved(meant[line], {x[line], status(line)}, kind) : x[line] == given[line].f)
          << line;
    }
  }
}

TEST(Factorisation, SolvesOnlyTheChosenLines) {
  for (const long n : {13, 3000}) {
    solves_subsets<Kokkos::LayoutLeft>(n);
    solves_subsets<Kokkos::LayoutRight>(n);
  }
}

struct ByNumber {
  Kokkos::View<double*> factor;
  KOKKOS_FUNCTION double operator()(std::int64_t /*row*/, std::int64_t system) const {
    return factor(0) * static_cast<double>(system + 1);
  }
};

TEST(Factorisation, KeepsAFunctorsEntriesAndRaggedLengthsForASubsetOfAnyAxis) {
  const Kokkos::View<double***> x("x", 3, 5, 4);
  const auto factor = gallery::to_view<double>({2});
  const auto lengths = gallery::to_view<int>({5, 4, 3, 2, 1, 0, 5, 4, 3, 2, 1, 5});
  const auto kept_lengths = Kokkos::create_mirror(lengths);
  Kokkos::deep_copy(kept_lengths, lengths);
  trispike::Factorisation factors(Exec(), ragged(trispike::symmetric(ByNumber{factor}, 0), lengths), x,
                                  {.axis = 1});
  Kokkos::deep_copy(factor, 0);
  Kokkos::deep_copy(lengths, -1);
  Kokkos::deep_copy(x, 1);
  factors.solve(Exec(), x, {.subset = {.first = 1, .step = 2, .axis = 2}});
  EXPECT_TRUE(factors.report(Exec()).ok());
  const auto host = on_host(x);
  for (int number = 0; number < 12; ++number) {
    for (int row = 0; row < 5; ++row) {
      EXPECT_DOUBLE_EQ(host(number / 4, row, number % 4),
                       number % 2 == 1 && row < kept_lengths(number) ? 0.5 / (number + 1) : 1);
    }
  }
}

TEST(Factorisation, ASharedMatrixStaysSharedAndTakesFewerRightHandSides) {
  const auto d = gallery::to_view<double>({4, 5, 6}), e = gallery::to_view<double>({1, 2});
  trispike::Factorisation factors(Exec(), trispike::symmetric(e, 0), Kokkos::View<double**>("x", 2, 0));
  factors =
      trispike::Factorisation(Exec(), trispike::symmetric(d, e), Kokkos::View<double**>(nullptr, 3, 100000));
  // A plan holds no matrix, but only the scratch of a CPU's threads and up to two bytes for each system. The
  // factors of the matrix and of its transpose fill a partition each.
  const trispike::Plan<Exec, double> plan(Exec(), trispike::symmetric(d, e), {3, 100000});
  EXPECT_LE(factors.workspace_bytes(), plan.workspace_bytes() + 2 * 2560);
  EXPECT_LE(plan.workspace_bytes(), 200000U * trispike::detail::host_threads(Exec()) + 210000);
  const Tables<double> tables({System{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {6, 17, 22}, {}}});
  factors.solve(Exec(), tables.f, tables.x);
  EXPECT_EQ(factors.status().size(), 1U);
  EXPECT_LE(gallery::forward_error(tables.answers()[0], {1, 2, 3}), 1e-15);
  factors.refactor(Exec(), trispike::tridiagonal(0, 0, 0));
  factors.solve(Exec(), tables.f, tables.x);
  EXPECT_EQ(factors.report(Exec()).first_status, Status::Singular);
}

}  // namespace factorisation
