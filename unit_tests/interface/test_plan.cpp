// A plan's life, and proof by Kokkos Tools hooks that its solve only enqueues.
#include <gallery/built_scalars.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/failure_log.hpp>

#include "example_system.hpp"
#include "tables.hpp"

namespace {

using namespace support;
namespace tools = Kokkos::Tools::Experimental;

struct Events {
  int allocations = 0, fences = 0, copies = 0;
  std::vector<std::string> kernels;
  std::vector<std::uint32_t> instances;
} events;

template <class Work>
Events events_of(const Work& work) {
  events = {};
  const auto launch = [](const char* name, std::uint32_t instance, std::uint64_t*) {
    events.kernels.emplace_back(name);
    events.instances.push_back(instance);
  };
  tools::set_begin_parallel_for_callback(launch);
  tools::set_begin_parallel_reduce_callback(launch);
  tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t) { ++events.allocations; });
  tools::set_begin_fence_callback([](const char* name, std::uint32_t, std::uint64_t*) {
    // Kokkos itself fences around the hooks of a launch.
    if (std::string(name).find("Tool Fence") == std::string::npos) ++events.fences;
  });
  tools::set_begin_deep_copy_callback([](Kokkos_Profiling_SpaceHandle, const char*, const void*,
                                         Kokkos_Profiling_SpaceHandle, const char*, const void*,
                                         std::uint64_t) { ++events.copies; });
  work();
  tools::set_callbacks({});
  return events;
}

std::vector<Exec> two_instances() {
  if (Exec().concurrency() < 2) return {Exec(), Exec()};
  return Kokkos::Experimental::partition_space(Exec(), std::vector{1, 1});
}

TEST(FailureLog, RemembersWhatLaterSolvesOverwriteAndOnlyEnqueues) {
  const Exec exec;
  const Kokkos::View<double**> d("d", 8, 300), x("x", 8, 300);
  const auto A = trispike::tridiagonal(0.0, d, 0.0);
  const trispike::Plan plan(exec, A, x);
  const trispike::FailureLog log(exec);
  const auto step = [&](std::initializer_list<long> bad_systems, double entry) {
    Kokkos::deep_copy(exec, d, 1);
    Kokkos::deep_copy(exec, x, 1);
    for (const long system : bad_systems) Kokkos::deep_copy(Kokkos::subview(d, 3, system), entry);
    plan.solve(exec, A, x);
    const Events seen = events_of([&] { log.add(exec, plan.status()); });
    EXPECT_EQ(seen.allocations + seen.fences + seen.copies, 0);
  };
  for (int round = 0; round < 2; ++round) {
    step({}, 1);
    EXPECT_TRUE(log.report(exec).ok());
    EXPECT_EQ(log.report(exec).first_solve, -1);
    step({}, 1);
    step({299, 170}, 0);
    step({5}, NAN);
    step({}, 1);
    EXPECT_TRUE(plan.report(exec).ok());
    const trispike::LogReport report = log.report(exec);
    EXPECT_EQ(report.failed, 3);
    EXPECT_EQ(report.first_solve, 2);
    EXPECT_EQ(report.first_failed, 170);
    EXPECT_EQ(report.first_status, trispike::Status::Singular);
    log.clear(exec);
  }
}

TEST(Plan, SolveAllocatesFencesAndCopiesNothingAndStaysOnItsInstance) {
  const Exec exec = two_instances()[1];
  for (const long n : {100, 100000, 3000000}) {
    const Ones system(n);
    trispike::Plan plan(exec, system.matrix(), system.x);
    const Events seen = events_of([&] { plan.solve(exec, system.matrix(), system.f, system.x); });
    EXPECT_EQ(seen.allocations + seen.fences + seen.copies, 0);
    // Work for one thread of a CPU needs no launch.
    if (!trispike::detail::runs_on_host<Exec>) {
      EXPECT_EQ(seen.kernels.size() == 1, n == 100);
    }
    for (const std::string& name : seen.kernels) EXPECT_TRUE(name.starts_with("trispike::")) << name;
    EXPECT_EQ(seen.instances, std::vector(seen.kernels.size(), tools::device_id(exec)));
    EXPECT_TRUE(plan.report(exec).ok());
    EXPECT_TRUE(holds(system.x, 1));
  }
}

TEST(Factorisation, RefactorAndSolveOnlyEnqueue) {
  const Exec exec = two_instances()[1];
  const Ones old(100000, 7), system(100000);
  trispike::Factorisation factors(exec, old.matrix(), system.x);
  const Events seen = events_of([&] {
    factors.refactor(exec, system.matrix());
    factors.solve(exec, system.f, system.x, {trispike::Transpose::Yes});
  });
  EXPECT_EQ(seen.allocations + seen.fences + seen.copies, 0);
  EXPECT_EQ(seen.instances, std::vector(seen.kernels.size(), tools::device_id(exec)));
  EXPECT_TRUE(factors.report(exec).ok());
  EXPECT_TRUE(holds(system.x, 1));
}

TEST(Plan, TheHooksSeeWhatTheOneShotSolveDoes) {
  const Ones system(100000);
  const Events seen =
      events_of([&] { EXPECT_TRUE(trispike::solve(Exec(), system.matrix(), system.f).ok()); });
  EXPECT_GT(seen.allocations, 0);
  EXPECT_GT(seen.fences, 0);
}

TEST(Plan, TwoRunAtOnceOnTwoInstances) {
  const std::vector<Exec> exec = two_instances();
  const Ones one(2000000), other(1500000, 0);
  trispike::Plan first(exec[0], one.matrix(), one.x), second(exec[1], other.matrix(), other.x);
  for (int repeat = 0; repeat < 5; ++repeat) {
    first.solve(exec[0], one.matrix(), one.f, one.x);
    second.solve(exec[1], other.matrix(), other.f, other.x);
  }
  EXPECT_TRUE(first.report(exec[0]).ok());
  EXPECT_TRUE(second.report(exec[1]).ok());
  EXPECT_TRUE(holds(one.x, 1));
  EXPECT_TRUE(holds(other.x, 1, 1e-8));
}

TEST(Plan, MovesAndRewritesItsStatusForEachMatrix) {
  const Ones good(30002), singular(30002, 1);
  trispike::Plan<Exec, double> member;
  member = trispike::Plan(Exec(), good.matrix(), good.x);
  trispike::Plan plan = std::move(member);
  for (int repeat = 0; repeat < 2; ++repeat) {
    plan.solve(Exec(), singular.matrix(), singular.f, singular.x);
    EXPECT_EQ(plan.report(Exec()).failed, 1);
    plan.solve(Exec(), good.matrix(), good.f, good.x);
    EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), plan.status())(0),
              trispike::Status::Ok);
    EXPECT_TRUE(holds(good.x, 1));
  }
}

/// It leaves out up to 4 MB of scratch for each thread of a CPU.
template <class Scalar>
double workspace_words_a_row(long n, long systems) {
  const Kokkos::View<Scalar**, Kokkos::LayoutLeft> x(nullptr, n, systems);
  const trispike::Plan plan(Exec(), trispike::tridiagonal(x, x, x), x);
  const double scratch = 0x1p22 * trispike::detail::host_threads(Exec());
  return std::max(static_cast<double>(plan.workspace_bytes()) - scratch, 0.0) /
         static_cast<double>(n * systems * sizeof(Scalar));
}

TEST(Plan, SolvesSubsetsOfManyLongSystemsOfUnlikeKinds) {
  constexpr gallery::Kind kind = gallery::kind_of<double>();
  constexpr int count = 210;
  std::vector<gallery::System> systems(count);
  for (int i = 0; i < count; ++i)
    systems[i] = gallery::make_system(gallery::family(i % 5 == 4 ? "Poisson" : "random"), 4200, kind, i);
  const auto check = [&](const auto& tables) {
    const trispike::Plan plan(Exec(), tables.matrix(), tables.x);
    for (const int first : {1, 0, 2})
      plan.solve(Exec(), tables.matrix(), tables.f, tables.x, {.first = first, .step = 3});
    const auto statuses = on_host(plan.status());
    const std::vector<gallery::Vector> x = tables.answers();
    for (int i = 0; i < count; ++i) ASSERT_TRUE(is_solved(systems[i], {x[i], statuses(i)}, kind)) << i;
  };
  check(Tables<double, Kokkos::LayoutLeft>(systems));
  check(Tables<double, Kokkos::LayoutRight>(systems));
}

TEST(Plan, WorkspaceIsAtMostThreeTenthsOfAWordARowAndFarLessForShortSystems) {
  for (const long n : {5000L, 1L << 20, (1L << 24) + 1}) {
    gallery::for_each_built_scalar(
        [n]<class Scalar>() { EXPECT_LE(workspace_words_a_row<Scalar>(n, 1), 0.3); });
  }
  // A GPU keeps an outcome for each system, and room for one matrix that all may share. It cuts interleaved
  // systems of 1000 rows into tiles.
  for (const long n : {32, 72, 256, 1000}) {
    const double most = trispike::detail::runs_on_host<Exec> ? 0 : n < 1000 ? 0.02 : 0.3;
    EXPECT_LE(workspace_words_a_row<double>(n, 5000), most) << n;
  }
}

#ifdef KOKKOS_ENABLE_CUDA
TEST(Plan, SolveIsCapturedInACudaGraph) {
  const Exec exec = two_instances()[0];
  const Ones system(3000000);
  trispike::Plan plan(exec, system.matrix(), system.x);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t launchable = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(exec.cuda_stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
  plan.solve(exec, system.matrix(), system.f, system.x);
  ASSERT_EQ(cudaStreamEndCapture(exec.cuda_stream(), &graph), cudaSuccess);
  EXPECT_TRUE(holds(system.x, -7, 0));
  ASSERT_EQ(cudaGraphInstantiate(&launchable, graph), cudaSuccess);
  ASSERT_EQ(cudaGraphLaunch(launchable, exec.cuda_stream()), cudaSuccess);
  EXPECT_TRUE(plan.report(exec).ok());
  EXPECT_TRUE(holds(system.x, 1));
  cudaGraphExecDestroy(launchable);
  cudaGraphDestroy(graph);
}
#endif

}  // namespace
