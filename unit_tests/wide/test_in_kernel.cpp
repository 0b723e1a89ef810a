// Bands and blocks from inside a kernel.
#include <trispike/in_kernel.hpp>

#include "batch.hpp"

namespace wide_test {

using trispike::Status;

template <class Matrix, class X>
struct Kernel {
  Matrix A;
  X f, x;
  Kokkos::View<char*> scratch;
  Kokkos::View<Status*> statuses;  ///< Those of the columns, and then the worst
  bool by_team;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    const trispike::Columns columns{.statuses = statuses.data()};
    const Status status = by_team ? trispike::team_solve(team, A, f, x, scratch, columns) : Status::Ok;
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      statuses(statuses.size() - 1) = by_team ? status : trispike::thread_solve(A, f, x, scratch, columns);
    });
  }
};

/// The last answer has only the call's own status.
std::vector<Answer> solve_in_kernel(const std::vector<System>& systems, bool shared, bool by_team,
                                    std::size_t bytes) {
  const Batch<double> batch(systems, 0, systems[0].steps, Order::systems_fastest, shared);
  const Kokkos::View<Status*> statuses("statuses", systems.size() + 1);
  const int threads = std::min(Kokkos::DefaultExecutionSpace().concurrency(), 2);
  batch.with_views([&]<class X>(const auto& chain, const X& f, const X& x) {
    const auto A = periodic(chain);
    Kokkos::parallel_for("wide", Kokkos::TeamPolicy<>(1, threads),
                         Kernel<std::remove_const_t<decltype(A)>, X>{
                             A, f, x, Kokkos::View<char*>("scratch", bytes), statuses, by_team});
  });
  const auto status = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), statuses);
  std::vector<Answer> answers;
  for (const Vector& x : batch.solutions(false)) answers.push_back({x, status(answers.size())});
  answers.push_back({{}, status(systems.size())});
  return answers;
}

TEST(WideInKernel, KeepsTheContractWithScratchForAllColumnsOrOne) {
  constexpr Kind kind = gallery::kind_of<double>();
  static_assert(trispike::banded_scratch_bytes<double>(72, 2) < trispike::block_scratch_bytes<double>(72, 5));
  for (const Widths widths : {bands(2, 2), bands(1, 3), blocks(5)}) {
    for (const long steps : {1, 72, widths.block > 0 ? 140 : 1600}) {
      for (const bool shared : {false, true}) {
        std::vector<System> systems;
        for (const Family family : {Family::dominant, Family::random, Family::near_overflow, Family::dominant,
                                    Family::wild_stretch}) {
          systems.push_back(
              make_system(shared ? Family::dominant : family, widths, steps, true, kind, systems.size()));
          if (shared) systems.back().entries = systems[0].entries;
        }
        systems[3].f[0] = NAN;
        for (const int columns : {1, 5}) {
          const std::size_t bytes = widths.block > 0
                                        ? trispike::block_scratch_bytes<double>(steps, widths.block, columns)
                                        : trispike::banded_scratch_bytes<double>(steps, 3, columns);
          const std::vector<Answer> answers =
              solve_in_kernel(systems, shared, (columns > 1) != shared, bytes);
          for (const int i : {0, 1, 2, 4}) EXPECT_TRUE(keeps_contract(systems[i], answers[i], kind));
          for (const int i : {3, 5}) EXPECT_EQ(answers[i].status, Status::NonFiniteInput);
        }
        EXPECT_EQ(solve_in_kernel(systems, shared, true, 100).back().status, Status::InvalidArgument);
      }
    }
  }
}

}  // namespace wide_test
