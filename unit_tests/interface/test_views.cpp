// The kinds of View that solve takes, and its report.
#include "example_system.hpp"

namespace {

using namespace support;
using Kokkos::ALL;
using trispike::Status;

TEST(Solve, TakesConstUnmanagedAndStridedViews) {
  const Ones system(3000);
  const Kokkos::View<const double*> dl = system.dl;
  const Kokkos::View<const double*, Kokkos::MemoryUnmanaged> d = system.d;
  const Kokkos::View<const double*, Kokkos::MemoryTraits<Kokkos::RandomAccess>> f = system.f;
  const Kokkos::View<double**, Kokkos::LayoutRight> wide("wide", 3000, 3);
  EXPECT_TRUE(
      trispike::solve(Exec(), trispike::tridiagonal(dl, d, dl), f, Kokkos::subview(wide, ALL, 1)).ok());
  EXPECT_TRUE(holds(Kokkos::subview(wide, ALL, 1), 1));
  EXPECT_TRUE(holds(Kokkos::subview(wide, ALL, 2), 0, 0));
}

TEST(Solve, TakesInterleavedSlicesOfOneAllocation) {
  const Ones system(500);
  const Kokkos::View<double* [5], Kokkos::LayoutRight> all("all", 500);
  const auto slice = [&](int j) { return Kokkos::subview(all, ALL, j); };
  int j = 0;
  for (const auto& array : {system.dl, system.d, system.du, system.f}) Kokkos::deep_copy(slice(j++), array);
  EXPECT_TRUE(
      trispike::solve(Exec(), trispike::tridiagonal(slice(0), slice(1), slice(2)), slice(3), slice(4)).ok());
  EXPECT_TRUE(holds(slice(4), 1));
}

template <class Space>
void solve_in_place_on() {
  const Ones<Space> system(5000, 0);
  EXPECT_TRUE(trispike::solve(Space(), system.matrix(), system.f, {.method = trispike::Method::Givens}).ok());
  EXPECT_TRUE(holds(system.f, 1, 1e-11));
}

TEST(Solve, RunsOnEveryEnabledSpace) {
  solve_in_place_on<Exec>();
  solve_in_place_on<Kokkos::DefaultHostExecutionSpace>();
#ifdef KOKKOS_ENABLE_SERIAL
  solve_in_place_on<Kokkos::Serial>();
#endif
}

TEST(Solve, SharesDiagonalsOfRankOneAndNumbersSystemsLastIndexFastest) {
  const Ones system(40);
  const Kokkos::View<double***, Kokkos::LayoutLeft> x("x", 3, 40, 5), d("d", 3, 40, 5);
  Kokkos::deep_copy(d, 4);
  for (int number = 0; number < 15; ++number)
    Kokkos::deep_copy(Kokkos::subview(x, number / 5, ALL, number % 5), system.f);
  Kokkos::deep_copy(Kokkos::subview(d, 1, 7, 2), NAN);
  Kokkos::deep_copy(Kokkos::subview(x, 2, 0, 0), INFINITY);
  const auto report = trispike::solve(Exec(), trispike::tridiagonal(system.dl, d, system.du), x, {.axis = 1});
  EXPECT_FALSE(report.ok());
  EXPECT_EQ(report.failed, 2);
  EXPECT_EQ(report.first_failed, 7);
  EXPECT_EQ(report.first_status, Status::NonFiniteInput);
  EXPECT_TRUE(holds(Kokkos::subview(x, 1, ALL, 3), 1));
}

TEST(Solve, TakesViewsThatWereNeverAllocated) {
  const Kokkos::View<double*> none;
  EXPECT_TRUE(trispike::solve(Exec(), trispike::tridiagonal(none, none, none), none, none).ok());
  const auto d = Ones<>::filled(1, 2), x = Ones<>::filled(1, 3);
  EXPECT_TRUE(trispike::solve(Exec(), trispike::tridiagonal(none, d, none), x).ok());
  EXPECT_TRUE(holds(x, 1.5));
}

TEST(Solve, TakesLengthsOf64Bits) {
  const auto padded = [](double value) { return Ones<>::filled(9, value); };
  const auto x = padded(5);
  const Kokkos::View<std::size_t*> lengths("lengths", 1);
  Kokkos::deep_copy(lengths, 2);
  EXPECT_TRUE(
      trispike::solve(Exec(),
                      trispike::ragged(trispike::tridiagonal(padded(1), padded(4), padded(1)), lengths), x)
          .ok());
  EXPECT_TRUE(holds(Kokkos::subview(x, std::pair(0, 2)), 1));
  EXPECT_TRUE(holds(Kokkos::subview(x, std::pair(2, 9)), 5, 0));
}

}  // namespace
