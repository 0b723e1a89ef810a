// A CUDA graph can capture the first solve of a process. Run each test in a process of its own.
#include <interface/example_system.hpp>
#include <trispike/factorisation.hpp>

#include "functors.hpp"

namespace capture {

/// Every matrix here is a ring whose rows add up to 2.
class FirstCapture : public testing::Test {
 protected:
  const Exec exec = Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
  const Vector x = support::Ones<>::filled(100000, 2);

  template <class Solver, class Solve>
  void expect_captured([[maybe_unused]] const Solver& solver, [[maybe_unused]] const Solve& solve) {
#ifdef KOKKOS_ENABLE_CUDA
    EXPECT_EQ(cudaGetLastError(), cudaSuccess) << "making the solver left an error behind";
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t launchable = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(exec.cuda_stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
    solve();
    ASSERT_EQ(cudaStreamEndCapture(exec.cuda_stream(), &graph), cudaSuccess);
    EXPECT_TRUE(support::holds(x, 2, 0)) << "the solve ran during the capture";
    ASSERT_EQ(cudaGraphInstantiate(&launchable, graph, 0), cudaSuccess);
    ASSERT_EQ(cudaGraphLaunch(launchable, exec.cuda_stream()), cudaSuccess);
    EXPECT_TRUE(solver.report(exec).ok());
    EXPECT_TRUE(support::holds(x, 1));
    EXPECT_EQ(cudaGraphExecDestroy(launchable), cudaSuccess);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
#else
    GTEST_SKIP() << "it needs CUDA";
#endif
  }

  template <class Matrix>
  void expect_plan_captured(const Matrix& A, const trispike::Options& options = {}) {
    const Plan plan(exec, A, x, options);
    expect_captured(plan, [&] { plan.solve(exec, A, x); });
  }

  template <class Matrix>
  void expect_factorisation_captured(const Matrix& A) {
    const trispike::Factorisation<Exec, double> factors(exec, A, x);
    expect_captured(factors, [&] { factors.solve(exec, x); });
  }
};

TEST_F(FirstCapture, Plan) { expect_plan_captured(trispike::periodic(-2, 6, -2)); }

TEST_F(FirstCapture, ReproduciblePlan) {
  expect_plan_captured(trispike::periodic(-2, 6, -2), {.reproducible = true});
}

TEST_F(FirstCapture, Factorisation) { expect_factorisation_captured(trispike::periodic(-2, 6, -2)); }

TEST_F(FirstCapture, Functors) {
  const Plan plan(exec, trispike::periodic(-2, 6, -2), x);
  expect_captured(plan, [&] { solve_with_a_functor(exec, plan, x); });
}

#if TRISPIKE_HAS_WIDE
TEST_F(FirstCapture, PlanOfBands) {
  expect_plan_captured(periodic(trispike::pentadiagonal(-1, -1, 6, -1, -1)));
}

TEST_F(FirstCapture, FactorisationOfBands) {
  expect_factorisation_captured(periodic(trispike::pentadiagonal(-1, -1, 6, -1, -1)));
}

TEST_F(FirstCapture, FunctorsOfBands) {
  const Plan plan(exec, periodic(trispike::pentadiagonal(-1, -1, Six{}, -1, -1)), x);
  expect_captured(plan, [&] { solve_bands_with_a_functor(exec, plan, x); });
}
#endif

}  // namespace capture
