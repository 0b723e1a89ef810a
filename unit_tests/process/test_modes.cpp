// The floating-point modes of the calling thread and of Kokkos's threads change no bit, and are left as
// found.
#include <cfenv>
#include <trispike/in_kernel.hpp>

#include "host_calls.hpp"

namespace {

using namespace process;

void flush_to_zero() {
#if defined(__x86_64__)
  std::uint32_t state;
  asm volatile("stmxcsr %0" : "=m"(state));
  state |= 0x8040;
  asm volatile("ldmxcsr %0" : : "m"(state));
#elif defined(__aarch64__)
  std::uint64_t state;
  asm volatile("mrs %0, fpcr" : "=r"(state));
  asm volatile("msr fpcr, %0" : : "r"(state | 1 << 24));
#endif
}

void enable_traps() {
#ifdef __GLIBC__
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
#endif
}

/// The modes and flags, without the addresses of instructions that an fenv_t may also hold.
std::uint64_t thread_state() {
  std::uint64_t state = 0;
#if defined(__x86_64__)
  asm volatile("stmxcsr %0" : "=m"(state));
  state &= 0xffff;
#elif defined(__aarch64__)
  asm volatile("mrs %0, fpcr" : "=r"(state));
#endif
  return state << 32 | std::fegetround() | std::fetestexcept(FE_ALL_EXCEPT);
}

template <class Function>
void on_every_thread(const Function& function) {
  Kokkos::parallel_for(Kokkos::RangePolicy<Host>(0, Host().concurrency()).set_chunk_size(1), function);
  Host().fence();
}

/// Runs the work with every thread in these modes.
template <class Work>
void in_modes(void (*set_modes)(), const Work& work) {
  std::vector<std::uint64_t> before(Host().concurrency()), after = before;
  on_every_thread([&](int thread) {
    std::feclearexcept(FE_ALL_EXCEPT);
    set_modes();
    before[thread] = thread_state();
  });
  work();
  on_every_thread([&](int thread) {
    after[thread] = thread_state();
    std::fesetenv(FE_DFL_ENV);
  });
  EXPECT_EQ(after, before);
}

constexpr void (*all_modes[])() = {[] {}, flush_to_zero, enable_traps, [] { std::fesetround(FE_UPWARD); }};

TEST(Modes, ChangeNoBitOfAHostCallAndNoFlagIsRaised) {
  for (const auto& calls : every_path(true)) {
    for (const auto set_modes : all_modes) {
      in_modes(set_modes, [&] { calls->run(); });
      EXPECT_TRUE(calls->agrees(true));
    }
  }
}

TEST(Modes, DoNotReachATeamsCalls) {
  using Vector = Kokkos::View<double*, Kokkos::HostSpace>;
  using Teams = Kokkos::TeamPolicy<Host>;
  constexpr double unit = 0x1p-1060;
  const Vector dl("dl", 2), d("d", 2), du("du", 2), x("x", 2), y("y", 2);
  const Vector scratch("scratch", trispike::team_scratch_bytes<double>(2));
  for (const auto set_modes : all_modes) {
    for (int i = 0; i < 2; ++i) {
      dl(i) = du(i) = 1;
      d(i) = 0;
      x(i) = unit * (i + 1);
      y(i) = 3 * unit;
    }
    trispike::Status stable{}, unpivoted{};
    in_modes(set_modes, [&] {
      Kokkos::parallel_for(Teams(1, 1), [&](const Teams::member_type& team) {
        stable = trispike::team_solve(team, trispike::tridiagonal(dl, d, du), x, x, scratch);
        d(0) = d(1) = 2;
        unpivoted = trispike::team_solve_overwriting(team, trispike::tridiagonal(dl, d, du), y);
      });
    });
    EXPECT_TRUE(stable == trispike::Status::Ok && unpivoted == trispike::Status::Ok);
    EXPECT_NEAR(x(0) / unit, 2, 1e-3);
    EXPECT_NEAR(x(1) / unit, 1, 1e-3);
    EXPECT_NEAR(y(0) / unit, 1, 1e-3);
  }
}

}  // namespace
