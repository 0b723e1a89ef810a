// Calls from inside a kernel: each kind of call, team shape and place of scratch.
#include <Kokkos_SIMD.hpp>
#include <gallery/judge.hpp>
#include <gallery/m_matrices.hpp>
#include <gallery/views.hpp>
#include <solver/m_matrix_checks.hpp>
#include <trispike/in_kernel.hpp>

namespace in_kernel {

using Exec = Kokkos::DefaultExecutionSpace;
using Member = Kokkos::TeamPolicy<>::member_type;
using Bytes = Kokkos::View<char*, Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;
using gallery::System;
using support::Answer;
using trispike::Method;
using trispike::Status;

enum class Call { stable, unpivoted, overwriting, monotone };
constexpr Call all_calls[] = {Call::stable, Call::unpivoted, Call::overwriting, Call::monotone};

/// Zero vector lanes stands for a call by one thread.
struct Caller {
  int threads, lanes;
};

std::vector<Caller> callers() {
  if (std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>)
    return {{1, 0}, {1, 4}, {std::min(2, Exec().concurrency()), 1}};
  return {{1, 0}, {32, 1}, {1, 32}, {4, 8}, {96, 1}, {3, 2}, {16, 16}};
}

/// Each team solves `columns` systems. Rows run along the last axis.
template <class Scalar>
struct Kernel {
  Kokkos::View<Scalar***, Kokkos::LayoutRight> a, b, c, x;
  Kokkos::View<Status*> status;
  Call call;
  bool by_team;
  int level;
  std::size_t bytes;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const auto own = [&](const auto& array) {
      return Kokkos::subview(array, team.league_rank(), Kokkos::ALL, Kokkos::ALL);
    };
    const auto A = trispike::tridiagonal(own(a), own(b), own(c));
    const auto y = own(x);
    const Bytes scratch(team.team_scratch(level), bytes);
    Status result;
    if (call == Call::stable) {
      result = by_team ? trispike::team_solve(team, A, y, y, scratch, 1)
                       : trispike::thread_solve(A, y, y, scratch, 1);
    } else if (call == Call::unpivoted) {
      result = by_team ? trispike::team_solve<Method::SpikeCR>(team, A, y, y, scratch, 1)
                       : trispike::thread_solve<Method::SpikeCR>(A, y, y, scratch, 1);
    } else if (call == Call::monotone) {
      result = by_team ? trispike::team_solve<Method::Monotone>(team, A, y, y, scratch, 1)
                       : trispike::thread_solve<Method::Monotone>(A, y, y, scratch, 1);
    } else {
      result = by_team ? trispike::team_solve_overwriting(team, A, y, 1)
                       : trispike::thread_solve_overwriting(A, y, 1);
    }
    // Every thread and lane must have the same status; InvalidArgument stands for a disagreement.
    Kokkos::single(Kokkos::PerTeam(team), [&] { status(team.league_rank()) = result; });
    team.team_barrier();
    const bool agrees = status(team.league_rank()) == result;
    team.team_barrier();
    if (!agrees) status(team.league_rank()) = Status::InvalidArgument;
  }
};

template <class Scalar>
class InKernel : public testing::Test {
 protected:
  static constexpr gallery::Kind kind = gallery::kind_of<Scalar>();

  /// Each answer has its team's status.
  static std::vector<Answer> solve(const std::vector<System>& systems, int columns, bool shared, Call call,
                                   Caller caller, std::size_t missing_bytes = 0) {
    const long n = systems[0].size(), teams = static_cast<long>(systems.size()) / columns;
    std::vector<Kokkos::View<Scalar*>> memory;
    const auto gather = [&](auto array, int step) {
      gallery::Vector all;
      for (std::size_t i = 0; i < systems.size(); i += step)
        all.insert(all.end(), (systems[i].*array).begin(), (systems[i].*array).end());
      memory.push_back(gallery::to_view<Scalar>(all));
      return decltype(Kernel<Scalar>::x)(memory.back().data(), teams, columns / step, n);
    };
    const int step = shared ? columns : 1;
    const bool by_team = caller.lanes > 0;
    const std::size_t bytes = (by_team ? trispike::team_scratch_bytes<Scalar>(n, columns)
                                       : trispike::thread_scratch_bytes<Scalar>(n)) -
                              missing_bytes;
    const Kernel<Scalar> kernel{gather(&System::a, step),
                                gather(&System::b, step),
                                gather(&System::c, step),
                                gather(&System::f, 1),
                                Kokkos::View<Status*>("status", teams),
                                call,
                                by_team,
                                bytes > 30000 ? 1 : 0,
                                bytes};
    Kokkos::TeamPolicy<Kokkos::LaunchBounds<256>> policy(static_cast<int>(teams), caller.threads,
                                                         std::max(caller.lanes, 1));
    Kokkos::parallel_for("in_kernel",
                         policy.set_scratch_size(kernel.level, Kokkos::PerTeam(Bytes::shmem_size(bytes))),
                         kernel);

    const gallery::Vector x = gallery::to_vector(memory.back());
    const auto status = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), kernel.status);
    std::vector<Answer> answers(teams * columns);
    for (long i = 0; i < teams * columns; ++i)
      answers[i] = {{x.begin() + i * n, x.begin() + (i + 1) * n}, status(i / columns)};
    return answers;
  }
};

using Scalars = testing::Types<double, Kokkos::complex<float>>;
TYPED_TEST_SUITE(InKernel, Scalars, );

TYPED_TEST(InKernel, EveryCallKeepsTheContractOnTheGallery) {
  const auto& families = gallery::families();
  for (const long n : {1, 2, 3, 4, 5, 8, 9, 17, 31, 32, 33, 72, 127, 128, 129, 255, 513, 3000}) {
    std::vector<System> systems;
    systems.reserve(families.size());
    for (const gallery::Family& family : families)
      systems.push_back(gallery::make_system(family, n, this->kind));
    for (const Caller caller : callers()) {
      for (const Call call : all_calls) {
        const std::vector<Answer> answers = this->solve(systems, 1, false, call, caller);
        for (std::size_t i = 0; i < families.size(); ++i) {
          SCOPED_TRACE(testing::Message() << families[i].name << ", call " << static_cast<int>(call) << ", "
                                          << caller.threads << " x " << caller.lanes);
          const bool promised = call == Call::stable ||
                                (families[i].traits & (gallery::dominant | gallery::weakly_dominant)) != 0;
          if (answers[i].status == Status::Ok) {
            ASSERT_TRUE(support::is_solved(systems[i], answers[i], this->kind));
            ASSERT_EQ(families[i].traits & gallery::singular, 0U);
          } else if (promised) {
            ASSERT_GE(gallery::scaled_condition(systems[i]), 1 / (1000 * this->kind.eps()))
                << to_string(answers[i].status) << ", n " << n;
          }
        }
      }
    }
  }
}

TYPED_TEST(InKernel, SolvesSeveralColumnsWithOneMatrixOrOneEach) {
  for (const long n : {1, 7, 72, 600}) {
    for (const int columns : {2, 5, 150}) {
      for (const bool shared : {false, true}) {
        const support::Arrangement arrangement{.extent = {n, 2, columns, 1},
                                               .shared = {false, false, shared}};
        for (const Call call : all_calls) {
          const auto systems =
              make_batch(gallery::family(call == Call::stable ? "swaps across seams" : "dominant"),
                         arrangement, this->kind);
          for (const Caller caller : callers()) {
            const std::vector<Answer> answers = this->solve(systems, columns, shared, call, caller);
            for (std::size_t i = 0; i < systems.size(); ++i) {
              ASSERT_TRUE(support::is_solved(systems[i], answers[i], this->kind))
                  << arrangement << ", call " << static_cast<int>(call);
            }
          }
        }
      }
    }
  }
}

TYPED_TEST(InKernel, NamesEachKindOfFailure) {
  std::vector<System> systems(4, gallery::make_system(gallery::family("dominant"), 40, this->kind));
  systems[0].c[20] = NAN;
  systems[1].f[39] = INFINITY;
  systems[2].a[9] = systems[2].c[9] = 0;
  systems[2].b[9] = 0.125;
  systems[2].f[9] = this->kind.max();
  systems[3] = gallery::make_system(gallery::family("(1, 0, 1)"), 40, this->kind);
  for (const Caller caller : callers()) {
    for (const Call call : all_calls) {
      SCOPED_TRACE(testing::Message()
                   << "call " << static_cast<int>(call) << ", " << caller.threads << " x " << caller.lanes);
      const std::vector<Answer> answers = this->solve(systems, 1, false, call, caller);
      EXPECT_EQ(answers[0].status, Status::NonFiniteInput);
      EXPECT_EQ(answers[1].status, Status::NonFiniteInput);
      EXPECT_EQ(answers[2].status, Status::Overflow);
      EXPECT_EQ(answers[3].status, call == Call::stable ? Status::Ok : Status::NeedsPivoting);
    }
  }
}

// Calls that have no rotations to judge a pivot by are promised to notice only a source in every row,
// and rows of like size. docs/accuracy.md states that limit.
TYPED_TEST(InKernel, ReportsSingularMatrices) {
  for (const long n : {24, 128, 1000, 20000}) {
    for (auto& [name, system, source] : gallery::singular_systems(n, this->kind)) {
      if (system.periodic) continue;
      for (const Caller caller : {callers().front(), callers().back()}) {
        for (const Call call : all_calls) {
          const bool needs_sources = call == Call::unpivoted || call == Call::monotone;
          if (needs_sources && name.ends_with("wide contrast")) continue;
          system.f.assign(system.size(), needs_sources && system.a[source].real() < 0 ? 1 : 0);
          system.f[source] = 1;
          EXPECT_NE(this->solve({system}, 1, false, call, caller)[0].status, Status::Ok)
              << name << ", n " << n << ", call " << static_cast<int>(call) << ", lanes " << caller.lanes;
        }
      }
    }
  }
}

TYPED_TEST(InKernel, KeepsSignsAndMonotoneKeepsSmallEntries) {
  System step = gallery::system_of(3000, this->kind, [](long) { return gallery::Row{-10, 21, -10}; });
  step.f[1234] = 1;
  const System junction = gallery::junction(this->kind);
  for (const Caller caller : callers()) {
    for (const Call call : all_calls) {
      const Answer answer = this->solve({step}, 1, false, call, caller)[0];
      EXPECT_EQ(answer.status, Status::Ok);
      for (const gallery::Number entry : answer.x) ASSERT_GE(entry.real(), 0) << static_cast<int>(call);
    }
    const Answer answer = this->solve({junction}, 1, false, Call::monotone, caller)[0];
    EXPECT_TRUE(support::is_solved(junction, answer, this->kind));
    EXPECT_LE(gallery::entrywise_error(answer.x, gallery::wide_solution(junction), 0, this->kind), 2000);
  }
}

TYPED_TEST(InKernel, StableCallsKeepTheDigitsOfMMatrices) {
  System jump = gallery::diffusion_with_a_jump(200, this->kind, 32);
  jump.f[0] = 1;
  for (const Caller caller : callers()) {
    EXPECT_TRUE(
        support::keeps_digits(jump, this->solve({jump}, 1, false, Call::stable, caller)[0], this->kind));
    for (const long n : {3, 20, 72, 300, 2500}) {
      std::vector<gallery::DrawnSystem> drawn;
      std::vector<System> systems;
      for (int seed = 0; seed < 40; ++seed) {
        drawn.push_back(
            gallery::random_m_system(n, this->kind, support::first_seed() + 100 * n + seed, false));
        systems.push_back(drawn.back().system);
      }
      const std::vector<Answer> answers = this->solve(systems, 1, false, Call::stable, caller);
      for (std::size_t i = 0; i < drawn.size(); ++i)
        ASSERT_TRUE(support::keeps_promise(drawn[i], answers[i], this->kind)) << ", lanes " << caller.lanes;
    }
  }
}

TYPED_TEST(InKernel, StableCallsReportSingularMatricesWhateverTheirScales) {
  for (const long n : {24, 128, 1000, 20000}) {
    for (auto& [name, system, source] : gallery::scaled_singular_systems(n, this->kind)) {
      if (system.periodic) continue;
      system.f[source] = 1;
      for (const Caller caller : {callers().front(), callers().back()})
        EXPECT_NE(this->solve({system}, 1, false, Call::stable, caller)[0].status, Status::Ok)
            << name << ", n " << n;
    }
  }
}

TYPED_TEST(InKernel, RefusesTooLittleScratchAndWritesNothing) {
  const System system = gallery::make_system(gallery::family("dominant"), 200, this->kind);
  for (const Caller caller : callers()) {
    const Answer answer = this->solve({system}, 1, false, Call::stable, caller, 500)[0];
    EXPECT_EQ(answer.status, Status::InvalidArgument);
    EXPECT_TRUE(support::same_bits(answer.x, system.f));
  }
}

using HostVector = Kokkos::View<double*, Kokkos::HostSpace>;

HostVector on_host(const gallery::Vector& values) {
  return gallery::to_view<double, Kokkos::HostSpace>(values);
}

TEST(ThreadCall, TakesShortOffDiagonalsAndRefusesOtherExtents) {
  const auto A = trispike::tridiagonal(on_host({1, 2}), on_host({4, 5, 6}), on_host({3, 1}));
  const HostVector f = on_host({10, 14, 22}), x("x", 3), four("four", 4), scratch("scratch", 1000);
  EXPECT_EQ(trispike::thread_solve<Method::Givens>(A, f, x, scratch), Status::Ok);
  EXPECT_LE(gallery::forward_error(gallery::to_vector(x), {1, 2, 3}), 1e-15);
  EXPECT_EQ(trispike::thread_solve<Method::Givens>(A, four, x, scratch), Status::InvalidArgument);
  EXPECT_EQ(trispike::thread_solve<Method::Givens>(A, four, four, scratch), Status::InvalidArgument);
  EXPECT_EQ(trispike::thread_solve<Method::Givens>(A, f, x, scratch, 1), Status::InvalidArgument);
  EXPECT_EQ(trispike::thread_solve_overwriting(trispike::tridiagonal(A.dl, A.d, A.dl), x),
            Status::InvalidArgument);
}

/// A SIMD pack, as applications define theirs.
struct FourLanes {
  double lanes[4];

  FourLanes() = default;
  KOKKOS_FUNCTION explicit FourLanes(double value) : lanes{value, value, value, value} {}
  KOKKOS_FUNCTION double operator[](std::size_t lane) const { return lanes[lane]; }
  KOKKOS_FUNCTION FourLanes operator*(FourLanes other) const {
    for (int lane = 0; lane < 4; ++lane) other.lanes[lane] *= lanes[lane];
    return other;
  }
  KOKKOS_FUNCTION FourLanes operator-(FourLanes other) const {
    for (int lane = 0; lane < 4; ++lane) other.lanes[lane] = lanes[lane] - other.lanes[lane];
    return other;
  }
};

/// Lane j holds j + 1 times the right-hand side whose solution is (1, 2, 3).
template <class Pack>
void solve_packs(bool by_team) {
  constexpr int width = sizeof(Pack) / sizeof(double);
  const auto A = trispike::tridiagonal(gallery::to_view<double>({1, 2}), gallery::to_view<double>({4, 5, 6}),
                                       gallery::to_view<double>({3, 1}));
  gallery::Vector f, expected;
  for (int entry = 0; entry < 3 * width; ++entry) {
    const int row = entry / width, factor = entry % width + 1;
    f.emplace_back(std::array{10, 14, 22}[row] * factor);
    expected.emplace_back((row + 1) * factor);
  }
  const auto lanes = gallery::to_view<double>(f);
  const Kokkos::View<Pack*> x(reinterpret_cast<Pack*>(lanes.data()), 3);
  int status = -1;
  Kokkos::parallel_reduce(
      "packs", Kokkos::TeamPolicy<>(1, 1),
      KOKKOS_LAMBDA(const Member& team, int& result) {
        result = static_cast<int>(by_team ? trispike::team_solve_overwriting(team, A, x)
                                          : trispike::thread_solve_overwriting(A, x));
      },
      status);
  EXPECT_EQ(status, 0);
  EXPECT_LE(gallery::forward_error(gallery::to_vector(lanes), expected), 1e-15);
}

TEST(OverwritingCalls, TakeSimdPacks) {
  for (const bool by_team : {false, true}) {
    solve_packs<FourLanes>(by_team);
#if KOKKOS_VERSION >= 40600
    solve_packs<Kokkos::Experimental::simd<double>>(by_team);
#endif
  }
}

}  // namespace in_kernel
