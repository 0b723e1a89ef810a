// Each matrix form as users write it, in a solve and in a product.
#include <gallery/judge.hpp>
#include <trispike/multiply.hpp>
#include <trispike/solve.hpp>

#include "tables.hpp"

namespace matrices {

using namespace support;
using Exec = Kokkos::DefaultExecutionSpace;
using Complex = Kokkos::complex<double>;
using gallery::System;
using gallery::Vector;

Kokkos::View<double*> view(const Vector& values) { return gallery::to_view<double>(values); }

template <class Matrix>
void expect_solution(const Matrix& A, const Vector& f, const Vector& expected) {
  const auto x = view(f);
  EXPECT_TRUE(trispike::solve(Exec(), A, x).ok());
  EXPECT_LE(gallery::forward_error(gallery::to_vector(x), expected), 1e-15);
}

TEST(Matrices, SmallCasesThatOtherSolversGotWrong) {
  const auto d = view({4, 5, 6});
  expect_solution(transposed(trispike::tridiagonal(view({NAN, 1, 2}), d, view({3, 1, NAN}))), {6, 19, 20},
                  {1, 2, 3});
  expect_solution(transposed(trispike::tridiagonal(view({1, 2}), d, view({3, 1}))), {6, 19, 20}, {1, 2, 3});
  expect_solution(trispike::periodic(view({3, 1}), view({8, 8}), view({1, 3})), {12, 12}, {1, 1});
  expect_solution(trispike::periodic(1, 0, 1), {5, 4, 3}, {1, 2, 3});
  expect_solution(trispike::symmetric(d, view({1, 2})), {6, 17, 22}, {1, 2, 3});
  expect_solution(periodic(trispike::symmetric(d, view({1, 2, -1}))), {3, 17, 21}, {1, 2, 3});
  expect_solution(trispike::diffusion(view({1e20}), view({1, 1})), {1, 3}, {2, 2});
  expect_solution(pinned(trispike::symmetric(view({1, 2, 1}), -1.0), 0), {-1, 0, 1}, {0, 1, 2});
}

#if TRISPIKE_HAS_COMPLEX_DOUBLE
class Composed : public testing::Test {
 protected:
  static constexpr gallery::Kind kind = gallery::kind_of<Complex>();
  std::vector<System> given = make_batch(gallery::family("dominant"), {.extent = {21, 3, 1, 1}}, kind);
  const Vector shifts = gallery::random_vector(3, kind, 5);
  const Tables<Complex> tables{given};

  template <class Matrix>
  void expect_meaning(const Matrix& A, const Form& form, const Vector& own_shifts = {}) {
    const std::vector<System> meant = meanings(given, form, kind, own_shifts);
    const Tables<Complex> products(given);
    EXPECT_TRUE(trispike::solve(Exec(), A, tables.f, tables.x).ok());
    trispike::multiply(Exec(), A, tables.x, products.x);
    for (int number = 0; number < 3; ++number) {
      EXPECT_TRUE(is_solved(meant[number], {tables.answers()[number], trispike::Status::Ok}, kind))
          << form.traits;
      EXPECT_LE(gallery::forward_error(products.answers()[number], meant[number].f), 10 * kind.eps())
          << form.traits;
    }
  }
};

TEST_F(Composed, FormsMeanWhatTheySay) {
  const auto A = tables.matrix();
  const auto shift = gallery::to_view<Complex>(shifts);
  expect_meaning(transposed(transposed(A)), {});
  expect_meaning(conjugate_transposed(periodic(A)), {Trait::Periodic | Trait::Adjoint});
  expect_meaning(transposed(conjugate_transposed(A)), {Trait::Conjugated});
  expect_meaning(conjugate_transposed(shifted(A, shift)), {Trait::Adjoint}, shifts);
  expect_meaning(shifted(conjugate_transposed(A), shift), {Trait::Transposed | Trait::Conjugated}, shifts);
  expect_meaning(shifted(A, 0.5), {}, {0.5, 0.5, 0.5});
  expect_meaning(pinned(periodic(A), 20, 1),
                 {.traits = Trait::Periodic | Trait::Pinned, .pinned_row = 20, .pinned_system = 1});
  expect_meaning(transposed(periodic(trispike::hermitian(tables.b, tables.c))),
                 {Trait::Symmetric | Trait::Hermitian | Trait::Periodic | Trait::Transposed});
}

TEST(Matrices, HermitianHasItsEntriesBelowTheDiagonal) {
  const auto x = gallery::to_view<Complex>({{2, -1}, {3, 1}});
  EXPECT_TRUE(trispike::solve(Exec(), trispike::hermitian(view({2, 3}), Complex(0, 1)), x).ok());
  EXPECT_LE(gallery::forward_error(gallery::to_vector(x), {1, 1}), 1e-15);
}

// The modes of an FFT Poisson solver: a real matrix, complex data, and a zero mode.
TEST(Matrices, AShiftTakesEachOfItsShapes) {
  constexpr int n = 11;
  const Vector values{0, 1, 2, 3, 4, 5};
  const auto by_number = view(values);
  const auto solve = [&](const auto& shift) {
    const auto memory = gallery::to_view<Complex>(gallery::random_vector(2 * n * 3, {false, true}, 1));
    const Kokkos::View<Complex***, Kokkos::LayoutLeft> x(memory.data(), 2, n, 3);
    EXPECT_TRUE(
        trispike::solve(Exec(), pinned(shifted(trispike::periodic(-1, 2, -1), shift), 0, 0), x, {.axis = 1})
            .ok());
    return gallery::to_vector(memory);
  };
  const Vector x = solve(by_number), f = gallery::random_vector(2 * n * 3, {false, true}, 1);
  for (int entry = 1; entry < 2 * n * 3; ++entry) {
    const int row = entry / 2 % n;
    const auto at = [&](int other) { return x[entry + 2 * (other % n - row)]; };
    const auto shift = values[entry % 2 * 3 + entry / (2 * n)];
    EXPECT_LE(std::abs((2.0 + shift) * at(row) - at(row + n - 1) - at(row + 1) - f[entry]), 1e-13);
  }
  EXPECT_EQ(solve(Kokkos::View<double**, Kokkos::LayoutRight>(by_number.data(), 2, 3)), x);
  EXPECT_EQ(solve(Kokkos::View<double***, Kokkos::LayoutRight>(by_number.data(), 2, 1, 3)), x);
}
#endif

/// Row i of system s is (i, 3 i + s + 4, -i).
struct Coefficient {
  int which;

  KOKKOS_FUNCTION double operator()(std::int64_t i, std::int64_t system) const {
    if (i < (which == 0 ? 1 : 0) || i > (which == 2 ? 1 : 2)) Kokkos::abort("an unused entry was computed");
    return static_cast<double>(which == 1 ? 3 * i + system + 4 : which == 0 ? i : -i);
  }
};

TEST(Matrices, FunctorsAreAskedOnlyForEntriesOfTheMatrix) {
  const auto A = trispike::tridiagonal(Coefficient{0}, Coefficient{1}, Coefficient{2});
  expect_solution(A, {4, 12, 34}, {1, 2, 3});
  expect_solution(transposed(A), {6, 20, 28}, {1, 2, 3});
  const auto y = view({0, 0, 0});
  trispike::multiply(Exec(), A, view({1, 2, 3}), y);
  EXPECT_EQ(gallery::to_vector(y), (Vector{4, 12, 34}));
}

TEST(Matrices, AProductCoversEveryRowInEitherLayout) {
  constexpr gallery::Kind kind = gallery::kind_of<double>();
  const auto check = [&](const auto& tables, const std::vector<System>& systems) {
    trispike::multiply(Exec(), tables.matrix(), tables.f, tables.x);
    const std::vector<Vector> products = tables.answers();
    for (std::size_t j = 0; j < systems.size(); ++j) {
      for (long i = 0; i < systems[j].size(); ++i)
        ASSERT_LE(std::abs(gallery::Number(row_times(systems[j], systems[j].f, i)) - products[j][i]), 1e-14);
    }
  };
  for (const long n : {1, 2, 129, 257, 2500}) {
    const auto systems = make_batch(gallery::family("random"), {.extent = {n, 7, 1, 1}}, kind);
    check(Tables<double, Kokkos::LayoutLeft>(systems), systems);
    check(Tables<double, Kokkos::LayoutRight>(systems), systems);
  }
}

/// A CPU takes many short lines of a constant stencil as one, if no gap lies between them.
TEST(Matrices, AConstantStencilMultipliesAlongEveryAxisWithOrWithoutGaps) {
  constexpr gallery::Kind kind = gallery::kind_of<double>();
  using Grid = Kokkos::View<double***, Kokkos::LayoutRight>;
  for (const auto& extent : {std::array{3, 70, 131}, {2, 4099, 3}, {5, 3, 4100}, {700, 13, 40}}) {
    const int size = extent[0] * extent[1] * extent[2];
    const Vector given = gallery::random_vector(size, kind, size);
    const auto memory = view(given);
    const Grid whole(memory.data(), extent[0], extent[1], extent[2]);
    for (int trial = 0; trial < 12; ++trial) {
      const int axis = trial % 3, gap = trial / 3 % 2,
                stride = axis == 0   ? extent[1] * extent[2]
                         : axis == 1 ? extent[2]
                                     : 1;
      const bool is_ring = trial >= 6;
      const int n = extent[axis] - (axis == 2 ? gap : 0);
      if (n < 3) continue;
      const auto products = view(Vector(size, 7));
      const auto part = [&](const Grid& grid) {
        return subview(grid, Kokkos::ALL, Kokkos::ALL, std::pair{0, extent[2] - gap});
      };
      const auto x = part(whole), y = part(Grid(products.data(), whole.layout()));
      is_ring ? trispike::multiply(Exec(), trispike::periodic(1, -3, 0.5), x, y, {.axis = axis})
              : trispike::multiply(Exec(), trispike::tridiagonal(1, -3, 0.5), x, y, {.axis = axis});
      const Vector found = gallery::to_vector(products);
      for (int entry = 0; entry < size; ++entry) {
        const int row = entry / stride % extent[axis];
        const auto at = [&](int other) {
          return is_ring || (other >= 0 && other < n) ? given[entry + ((other + n) % n - row) * stride].real()
                                                      : 0;
        };
        const bool is_gap = entry % extent[2] >= extent[2] - gap;
        ASSERT_NEAR(found[entry].real(), is_gap ? 7 : at(row - 1) - 3 * at(row) + 0.5 * at(row + 1), 1e-15)
            << size << " entries, trial " << trial << ", entry " << entry;
      }
    }
  }
}

}  // namespace matrices
