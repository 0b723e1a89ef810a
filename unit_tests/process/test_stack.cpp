// A CPU's scratch is in the plan and not on the stack. CTest gives OpenMP's threads 256 KB too.
#include <pthread.h>

#include <trispike/solve.hpp>

#include "host_calls.hpp"

namespace {

using namespace process;

template <class Work>
void on_small_stack(Work work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, 256 << 10), 0);
  // No frame can step over a guard of this size.
  ASSERT_EQ(pthread_attr_setguardsize(&attributes, 4 << 20), 0);
  const auto start = [](void* argument) -> void* {
    (*static_cast<Work*>(argument))();
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(Stack, OfAQuarterMegabyteServesEveryHostCall) {
  for (const auto& calls : every_path(false)) {
    on_small_stack([&] { calls->run(); });
    EXPECT_TRUE(calls->agrees(false));
  }
}

TEST(Stack, OfAQuarterMegabyteServesTheLargestTeamOfTheReducedSystem) {
  const Kokkos::View<double*, Kokkos::HostSpace> x("x", 1 << 20);
  Kokkos::deep_copy(x, 2);
  on_small_stack([&] { EXPECT_TRUE(trispike::solve(Host(), trispike::periodic(-1, 4, -1), x).ok()); });
  EXPECT_TRUE(
      std::all_of(x.data(), x.data() + x.size(), [](double entry) { return std::abs(entry - 1) < 1e-14; }));
}

TEST(Scratch, OfASmallPlanIsSmall) {
  const Kokkos::View<double*, Kokkos::HostSpace> x("x", 32);
  EXPECT_LE(trispike::Plan(Host(), trispike::tridiagonal(x, x, x), x).workspace_bytes(), 32U << 10);
}

}  // namespace
