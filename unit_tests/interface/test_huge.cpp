// Very long systems. Those of more than 2^31 entries need 45 GB of device memory, so they run only when asked
// for, with
// --gtest_also_run_disabled_tests.
#include "example_system.hpp"

namespace huge {

using support::Exec;
using Index = std::int64_t;

#if TRISPIKE_HAS_FLOAT
using Array = Kokkos::View<float*>;
using Range = Kokkos::RangePolicy<Kokkos::IndexType<Index>>;

/// Whole numbers in [-8, 8], which never repeat with a power of two, and make f exact.
KOKKOS_FUNCTION float small_number(Index i, int stream) {
  return static_cast<float>((static_cast<std::uint64_t>(i * 4 + stream) * 0x9e3779b97f4a7c15 >> 33) % 17) - 8;
}

/// The largest error in x. One row in 100,003 has a zero diagonal, so some tiles take the fallback.
float solve(Index n, Index systems, bool interleaved) {
  const Index size = n * systems, step = interleaved ? systems : 1;
  const Array a("a", size), b("b", size), c("c", size), f("f", size), x("x", size);
  Kokkos::parallel_for(
      "fill", Range(0, size), KOKKOS_LAMBDA(Index i) {
        const Index row = interleaved ? i / systems : i % n;
        const bool swapped = row % 100003 == 7 || row % 100003 == 8;
        a(i) = row == 0 ? 0 : row % 100003 == 8 ? 40 : small_number(i, 0);
        b(i) = swapped ? 0 : 40 + small_number(i, 1);
        c(i) = row + 1 == n ? 0 : row % 100003 == 7 ? 40 : small_number(i, 2);
        f(i) =
            a(i) * small_number(i - step, 3) + b(i) * small_number(i, 3) + c(i) * small_number(i + step, 3);
      });
  const auto table = [&](const Array& array) {
    return Kokkos::View<float**, Kokkos::LayoutStride>(
        array.data(), Kokkos::LayoutStride(n, step, systems, interleaved ? 1 : n));
  };
  EXPECT_TRUE(
      trispike::solve(Exec(), trispike::tridiagonal(table(a), table(b), table(c)), table(f), table(x)).ok());
  float error = 0;
  Kokkos::parallel_reduce(
      "check", Range(0, size),
      KOKKOS_LAMBDA(Index i, float& most) {
        const float own = Kokkos::abs(x(i) - small_number(i, 3));
        most = Kokkos::max(most, own < 1 ? own : 1);
      },
      Kokkos::Max<float>(error));
  return error;
}

constexpr float tolerance = 8 * 30 * std::numeric_limits<float>::epsilon();

TEST(DISABLED_Huge, OneSystem) { EXPECT_LE(solve((Index{1} << 31) + 1234567, 1, false), tolerance); }

TEST(DISABLED_Huge, Batches) {
  for (const bool interleaved : {false, true}) {
    for (const Index n : {72, 50000})
      EXPECT_LE(solve(n, (Index{1} << 31) / n + 1001, interleaved), tolerance);
  }
}
#endif

/// x is 1 / (32 eps) times f, measured by the matrix, and has correct digits all the same.
template <class Real>
void solve_poisson(Index n) {
  const Kokkos::View<Real*> x("x", n);
  for (const auto method : {trispike::Method::DiagonalPivoting, trispike::Method::Givens,
                            trispike::Method::SpikeCR, trispike::Method::Monotone}) {
    Kokkos::deep_copy(x, 1);
    EXPECT_TRUE(trispike::solve(Exec(), trispike::tridiagonal(-1, 2, -1), x, {.method = method}).ok());
    Real middle = 0;
    Kokkos::deep_copy(middle, Kokkos::subview(x, n / 2));
    EXPECT_NEAR(middle / (static_cast<double>(n * (n + 2)) / 8), 1, 0.05);
  }
}

TEST(LongPoisson, IsNotTakenForSingular) {
  solve_poisson<double>(1 << 24);
#if TRISPIKE_HAS_FLOAT
  solve_poisson<float>(700);
#endif
}

}  // namespace huge
