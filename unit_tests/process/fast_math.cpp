// This file is compiled with -ffast-math. Its host calls still see NaN and infinity, and keep their sums in
// order.
#include <gtest/gtest.h>

#include <cstring>
#include <trispike/trispike.hpp>

namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using Vector = Kokkos::View<double*, Kokkos::HostSpace>;
using trispike::Status;

constexpr std::uint64_t nan_bits = 0x7ff8ULL << 48, infinity_bits = 0x7ffULL << 52;

Vector filled(int n, double value) {
  Vector vector("vector", n);
  Kokkos::deep_copy(vector, value);
  return vector;
}

struct Four {
  KOKKOS_FUNCTION double operator()(std::int64_t /*row*/, std::int64_t /*system*/) const { return 4; }
};

TEST(FastMath, HidesNoBadInputFromAHostCall) {
  const auto A = trispike::periodic(-1, Four{}, -1);
  for (const int n : {10, 3000}) {
    const Vector f = filled(n, 2), x("x", n);
    trispike::Factorisation factors(Host(), A, x);
    trispike::Analysis analysis(Host(), A, x);
    ASSERT_TRUE(analysis.solve(Host(), A, f, x).ok());
    EXPECT_NEAR(x(n / 2), 1, 1e-15);
    EXPECT_NEAR(analysis.reciprocal_condition()(0), 1.0 / 3, 0.2);
    for (const std::uint64_t bits : {nan_bits, infinity_bits}) {
      std::memcpy(&f(n / 2), &bits, sizeof bits);
      EXPECT_EQ(trispike::solve(Host(), A, f, x).first_status, Status::NonFiniteInput);
      factors.solve(Host(), f, x);
      EXPECT_EQ(factors.report(Host()).first_status, Status::NonFiniteInput);
      EXPECT_EQ(analysis.solve(Host(), A, f, x).first_status, Status::NonFiniteInput);
      for (const auto& errors : {analysis.forward_error(), analysis.backward_error()})
        EXPECT_EQ(Kokkos::bit_cast<std::uint64_t>(errors(0)), infinity_bits);
    }
  }
}

TEST(FastMath, LeavesTheSumsOfAProductInOrder) {
  // The one row of this ring is 1 - 1 + 2^-60.
  const Vector x = filled(1, 1), y("y", 1);
  trispike::multiply(Host(), trispike::periodic(1.0, -1.0, 0x1p-60), x, y);
  EXPECT_EQ(y(0), 0x1p-60);
}

}  // namespace
