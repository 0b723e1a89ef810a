// Plans as members of a class: made from extents, copied into kernels, and used on subsets.
#include <trispike/factorisation.hpp>

#include "example_system.hpp"

namespace members {

using namespace support;
using Grid = Kokkos::View<double**>;
using Plan = trispike::Plan<Exec, double>;

Grid grid(long rows, long systems, double value) {
  const Grid result("grid", rows, systems);
  Kokkos::deep_copy(result, value);
  return result;
}

auto column(const Grid& x, long system) { return Kokkos::subview(x, Kokkos::ALL, system); }

TEST(Members, AreMadeFromExtents) {
  const Exec exec;
  const Grid x = grid(9, 4, 6);
  const Plan plan(exec, {9, 4}, {.axis = 1});
  plan.solve(exec, trispike::periodic(1.0, 4.0, 1.0), x);
  EXPECT_EQ(plan.status().size(), 9U);
  EXPECT_TRUE(holds(column(x, 3), 1));

  const trispike::Factorisation<Exec, double> factors(exec, trispike::periodic(0.25, grid(9, 4, 0), 0.25),
                                                      {9, 4});
  factors.solve(exec, x);
  EXPECT_TRUE(factors.report(exec).ok());
  EXPECT_TRUE(holds(column(x, 3), 2));

  EXPECT_THROW(Plan(exec, {9, -1}), std::invalid_argument);
  EXPECT_THROW(Plan(exec, {1L << 40, 1L << 40}), std::invalid_argument);
  EXPECT_THROW(Plan(exec, trispike::tridiagonal(x, x, x), {9, 5}), std::invalid_argument);
  EXPECT_THROW(Plan(exec, trispike::tridiagonal(x, x, x), {9, 4, 2}), std::invalid_argument);
}

TEST(Members, APlanSolvesASubset) {
  const Exec exec;
  const Grid x = grid(50, 5, 6), d = grid(50, 5, 4);
  Kokkos::deep_copy(column(d, 2), NAN);
  const auto A = trispike::periodic(1.0, d, 1.0);
  const Plan plan(exec, A, x);
  plan.solve(exec, A, x, trispike::Subset{.first = 1, .step = 2});
  EXPECT_TRUE(plan.report(exec).ok());
  for (long system = 0; system < 5; ++system) EXPECT_TRUE(holds(column(x, system), system % 2 == 1 ? 1 : 6));

  plan.solve(exec, A, x, x, {.first = 2, .step = 2});
  plan.solve(exec, A, x, {.first = 0, .step = 5});
  plan.solve(exec, A, x, {.first = 5});
  EXPECT_EQ(plan.report(exec).first_failed, 2);
  for (const long system : {0, 1, 3, 4}) EXPECT_TRUE(holds(column(x, system), 1));
  EXPECT_THROW(plan.solve(exec, A, x, {.step = 0}), std::invalid_argument);
}

struct Owner {
  Grid x{"x", 20, 3};
  double source = 6;
  Plan plan{Exec(), {20, 3}};

  void step() const {
    Kokkos::parallel_for(
        "source", 60, KOKKOS_CLASS_LAMBDA(int i) { x(i / 3, i % 3) = source; });
    plan.solve(Exec(), trispike::periodic(1.0, 4.0, 1.0), x);
  }
};

TEST(Members, AreCapturedWithTheirOwnerAndOutliveIt) {
  std::optional<Owner> first(std::in_place);
  const Owner copy = *first;
  first->step();
  EXPECT_EQ(copy.plan.status().data(), first->plan.status().data());
  first.reset();
  copy.step();
  EXPECT_TRUE(copy.plan.report(Exec()).ok());
  EXPECT_TRUE(holds(column(copy.x, 1), 1));
}

}  // namespace members
