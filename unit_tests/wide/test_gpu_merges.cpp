// A GPU's kernels for cut systems and rings, on concurrent threads of the host.
#include <barrier>
#include <gallery/judge.hpp>
#include <mutex>
#include <thread>
#include <wide/queues.hpp>

#include "gpu_answers.hpp"

namespace wide_test {
namespace {

/// Systems that are too long for the kernels for whole lines, or are rings.
template <class Scalar>
void expect_merges_to_solve(Widths widths, long steps, bool periodic) {
  const int turn = widths.below + widths.block + static_cast<int>(steps) + (periodic ? 1 : 0);
  const bool adjoint = !periodic && turn % 4 == 0;
  expect_answers_of_a_cpu<Scalar>(
      mixed_systems<Scalar>(widths, steps, 4, periodic, !periodic && !adjoint && turn % 3 == 0),
      {.order = all_orders[turn % 3],
       .adjoint = adjoint,
       .in_place = turn % 2 == 0,
       .reproducible = false,
       .skips_lean_stages = periodic});
}

TEST(Merges, SolveRingsOfEveryLengthAroundAChunk) {
  for (const Widths widths : {bands(1, 1), bands(2, 2), bands(3, 1), bands(5, 5)}) {
    for (long steps = 2 * widths.below - 1; steps <= 4 * widths.below + 1; ++steps)
      expect_merges_to_solve<double>(widths, steps, true);
  }
  for (long steps = 1; steps <= 5; ++steps) expect_merges_to_solve<double>(blocks(3), steps, true);
}

TEST(Merges, SolveRingsInEveryKernel) {
  for (const Widths widths : {bands(4, 4), bands(6, 3), bands(7, 8), bands(11, 11), bands(16, 16)})
    expect_merges_to_solve<double>(widths, 5 * widths.below + 1, true);
  for (const int block : {2, 5, 9, 14})
    expect_merges_to_solve<double>(blocks(block), block < 6 ? 37 : 5, true);
  for (const Widths widths : {bands(2, 2), bands(3, 4), blocks(5)})
    expect_merges_to_solve<ComplexIfBuilt>(widths, 19, true);
#if TRISPIKE_HAS_FLOAT
  for (const int block : {3, 6, 11, 19}) expect_merges_to_solve<float>(blocks(block), 5, true);
#endif
}

TEST(Merges, SolveRingsWithSplitRows) {
  for (const Widths widths : {bands(17, 3), bands(32, 32)})
    expect_merges_to_solve<double>(widths, 4 * widths.below + 3, true);
  for (const int block : {24, 25}) expect_merges_to_solve<double>(blocks(block), block - 21, true);
  expect_merges_to_solve<ComplexIfBuilt>(bands(2, 16), 70, true);
  expect_merges_to_solve<ComplexIfBuilt>(blocks(11), 5, true);
}

TEST(Merges, SolveLongSystemsWithSplitRows) {
  for (const bool periodic : {false, true})
    expect_merges_to_solve<ComplexIfBuilt>(bands(9, 8), periodic ? 587 : 601, periodic);
}

TEST(Merges, TakeSplitRowsThroughEveryRound) {
  std::vector<System> systems;
  for (const Family family : {Family::zero_row_sums, Family::near_overflow, Family::scaled_rows,
                              Family::m_matrix, Family::zero_diagonal})
    systems.push_back(make_system(family, bands(17, 2), 40, true, real));
  expect_answers_of_a_cpu<double>(
      systems, {.order = Order::systems_fastest, .reproducible = false, .skips_lean_stages = true});
}

TEST(Merges, SolveLongSystemsThroughSeveralLevels) {
  for (const bool periodic : {false, true}) {
    for (const long steps : {1001, 1002, 1003}) expect_merges_to_solve<double>(bands(2, 2), steps, periodic);
    expect_merges_to_solve<double>(bands(4, 3), 1300, periodic);
    expect_merges_to_solve<double>(bands(5, 5), 601, periodic);
    expect_merges_to_solve<double>(blocks(3), 150, periodic);
  }
}

TEST(Merges, SolveLongSystemsFromTheirBegins) {
  for (const auto& [widths, steps] : {std::pair{bands(2, 2), 1301}, {bands(5, 5), 601}, {blocks(3), 150}}) {
    std::vector<System> systems;
    for (const int missing : {0, 1, steps / 3})
      systems.push_back(make_system(Family::dominant, widths, steps - missing, false, real));
    for (const bool in_place : {false, true})
      expect_answers_of_a_cpu<double>(
          systems, {.order = Order::rows_fastest, .in_place = in_place, .reproducible = false});
  }
}

/// The workspace is that of a few systems, so the runs take turns with the triangles. The last runs are
/// longer.
TEST(Merges, GiveTheSameBitsWithRoomForFewTriangles) {
  for (const auto& [widths, steps] :
       {std::pair{bands(3, 2), 3021}, {bands(6, 6), 1530}, {bands(17, 17), 810}}) {
    const std::vector<System> systems{make_system(Family::random, widths, steps, true, real)};
    Way way{.order = Order::rows_fastest, .reproducible = false, .skips_lean_stages = true};
    const Result ample = solve<double>(systems, way, true);
    way.expects_few = true;
    const Result tight = solve<double>(systems, way, true);
    EXPECT_LT(tight.trace.workspace_bytes, ample.trace.workspace_bytes);
    EXPECT_TRUE(keeps_contract(systems[0], {tight.x[0], tight.statuses[0]}, real)) << widths;
    EXPECT_TRUE(support::same_bits(tight.x[0], ample.x[0])) << widths;
  }
}

/// A fault in the first round would otherwise hide behind the later ones.
TEST(Merges, NeedOnlyTheRoundsThatTheMatrixAsksFor) {
  constexpr unsigned first = 1U << 0 | 1U << wide::Agenda::always, delivery = 1U << wide::Agenda::deliver;
  constexpr unsigned exchanges = 1U << 3 | 1U << wide::Agenda::first_measure;
  for (const auto& [widths, steps] : {std::pair{bands(2, 2), 1301},
                                      {bands(3, 3), 1203},
                                      {bands(4, 4), 1400},
                                      {bands(6, 5), 1103},
                                      {blocks(2), 401},
                                      {blocks(9), 19},
                                      {blocks(17), 5}}) {
    for (const bool periodic : {false, true}) {
      if (steps < 100 && !periodic) continue;
      const auto agenda_of = [&, widths = widths, steps = steps](Family family, bool in_place) {
        const System system = make_system(family, widths, steps, periodic, real);
        const Result result = solve<double>({system},
                                            {.order = Order::rows_fastest,
                                             .in_place = in_place,
                                             .reproducible = false,
                                             .skips_lean_stages = true},
                                            true);
        EXPECT_TRUE(keeps_contract(system, {result.x[0], result.statuses[0]}, real));
        return result.trace.agenda;
      };
      SCOPED_TRACE(testing::Message() << widths << ", ring " << periodic);
      EXPECT_EQ(agenda_of(Family::dominant, periodic), first | (periodic ? delivery : 0));
      // Some random systems are refined, in round 4.
      EXPECT_EQ(agenda_of(Family::random, !periodic) & ~(1U << 4 | 1U << wide::Agenda::repeat),
                first | exchanges | delivery);
    }
  }
}

TEST(Merges, TakeSystemsThroughEveryRound) {
  for (const Widths widths : {bands(2, 2), bands(1, 5), blocks(2)}) {
    for (const bool in_place : {false, true}) {
      std::vector<System> systems;
      for (const Family family :
           {Family::zero_row_sums, Family::alternating_sums, Family::near_overflow, Family::scaled_rows,
            Family::m_matrix, Family::zero_diagonal, Family::exchanged_rows, Family::wild_stretch})
        systems.push_back(make_system(family, widths, 42, true, real));
      expect_answers_of_a_cpu<double>(systems, {.order = Order::systems_fastest,
                                                .in_place = in_place,
                                                .reproducible = false,
                                                .skips_lean_stages = true});
    }
  }
}

constexpr Way usual{.order = Order::rows_fastest, .in_place = false, .reproducible = false};
constexpr Way merging{
    .order = Order::rows_fastest, .in_place = false, .reproducible = false, .skips_lean_stages = true};

TEST(Merges, GiveAShortRingTheSameBitsInAnyBatch) {
  for (const Widths widths : {bands(2, 2), bands(5, 4), blocks(3)}) {
    const auto systems = mixed_systems<double>(widths, 45, 9, true, false);
    const Result together =
        solve<double>(systems, {.order = Order::systems_fastest, .reproducible = false}, true);
    for (const int number : {0, 6})
      EXPECT_TRUE(support::same_bits(solve<double>({systems[number]}, usual, true).x[0], together.x[number]));
    Way shared = usual;
    shared.shared = true;
    EXPECT_TRUE(
        support::same_bits(solve<double>(std::vector(33, systems[0]), shared, true).x[32], together.x[0]));
  }
}

/// These forms have entries that are not plain copies of stored ones.
template <class Scalar>
void expect_forms_to_merge(long steps) {
  const Kokkos::View<Scalar**, Kokkos::HostSpace> stored("stored", 5, steps);
  const Kokkos::View<Scalar*, Kokkos::HostSpace> f("f", steps), expected("expected", steps), x("x", steps);
  const System random = make_system(Family::random, bands(2, 2), steps, true, gallery::kind_of<Scalar>());
  Kokkos::deep_copy(f, gallery::to_view<Scalar, Host>(random.f));
  std::copy_n(gallery::to_view<Scalar, Host>(random.entries).data(), stored.size(), stored.data());
  const auto row = [&](int k) { return Kokkos::subview(stored, k, Kokkos::ALL); };
  int form = 0;
  const auto check = [&](const auto& A) {
    SCOPED_TRACE(testing::Message() << "form " << form++ << ", " << steps << " rows");
    const trispike::Plan plan(Host(), A, x);
    plan.solve(Host(), A, f, expected);
    Result result{{Status::InvalidArgument}, {}};
    solve_as_a_gpu<Scalar>(A, f, x, merging, result);
    EXPECT_EQ(result.statuses[0], Status::Ok);
    EXPECT_EQ(result.trace.agenda & 0b11111110, 0U) << "the first round should do";
    for (long i = 0; i < steps; ++i) ASSERT_LT(Kokkos::abs(x(i) - expected(i)), 1e-14) << i;
  };
  const auto as_chain_and_ring = [&](const auto& A) {
    check(shifted(A, 30.0));
    check(shifted(trispike::periodic(A), 30.0));
    check(pinned(shifted(trispike::periodic(A), 30.0), steps / 3));
  };
  as_chain_and_ring(trispike::lapack_banded(stored, 3, 1));
  as_chain_and_ring(trispike::hermitian_banded(stored, 4));
  as_chain_and_ring(conjugate_transposed(trispike::banded(stored, 2, 2)));
  as_chain_and_ring(trispike::pentadiagonal(Scalar(0.5), row(0), Scalar(1), row(1), Scalar(-0.25)));
}

TEST(Merges, TakeEveryForm) {
  for (const long steps : {23, 900}) expect_forms_to_merge<ComplexIfBuilt>(steps);
}

TEST(Merges, NeedNoExchangesForRowsNearUnderflowOrOverflow) {
  for (const Widths widths : {bands(2, 2), bands(4, 4), bands(5, 5), bands(17, 17)}) {
    for (const double scale : {0x1p-1030, widths.below < 17 ? 0x1p1020 : 0x1.8p1018}) {
      System system = make_system(Family::dominant, widths, 40, true, real);
      for (const long step : {1, 17, 39}) {
        for (int d = -widths.below; d <= widths.above; ++d) system.at(step, d) *= scale;
        system.f[step] *= scale;
      }
      const Result result = solve<double>({system}, merging, true);
      EXPECT_TRUE(keeps_contract(system, {result.x[0], result.statuses[0]}, real));
      EXPECT_EQ(result.trace.agenda & 0b1111000, 0U) << widths << ", " << scale;
    }
  }
}

TEST(Merges, ReportANanInPinnedRaggedChainsOfAnyLength) {
  for (const long steps : {2, 3, 4, 70, 900}) {
    const Kokkos::View<double**, Kokkos::HostSpace> stored("stored", 5, steps), x("x", steps, 1);
    const Kokkos::View<long*, Kokkos::HostSpace> lengths("lengths", 1);
    Kokkos::deep_copy(stored, -1.0);
    lengths(0) = steps, x(1, 0) = NAN;
    Result result{{Status::Ok}, {}};
    solve_as_a_gpu<double>(ragged(pinned(shifted(trispike::banded(stored, 2, 2), 9.0), 0), lengths), x, x,
                           merging, result);
    EXPECT_EQ(result.statuses[0], Status::NonFiniteInput) << steps;
  }
}

#if TRISPIKE_HAS_FLOAT
/// The sizes of these rows are within rounding of 2, so another order of summing gives them another scale.
TEST(Merges, RefineSplitRowsInTheScaleOfTheirResiduals) {
  constexpr Kind single = gallery::kind_of<float>();
  for (const int reach : {21, 30}) {
    std::vector<double> stencil(2 * reach + 1, -(1 - 0x1p-14) / (2 * reach));
    stencil[reach] = 1 + 0x1p-14;
    System system = constant_bands(stencil, 4 * reach + 5, true, single);
    std::ranges::fill(system.f, 1);
    const Result result = solve<float>({system}, merging, true);
    EXPECT_EQ(result.statuses[0], Status::Ok);
    EXPECT_LE(gallery::forward_error(result.x[0], lapack_solution(system)), 2e-6) << reach;
  }
}
#endif

/// If x and its correction came from different factors, the correction could be small by chance.
TEST(Merges, SolveAgainBeforeTheyRefineWhatTheKernelForOpenBandsSolved) {
  System system = make_system(Family::zero_row_sums, bands(2, 2), 60, true, real);
  std::ranges::fill(system.f, 1);
  const Result result = solve<double>({system}, merging, true);
  EXPECT_NE(result.statuses[0], Status::Ok);
  constexpr unsigned second_solves = 1U << 1 | 1U << wide::Agenda::repeat;
  EXPECT_EQ(result.trace.agenda & second_solves, second_solves);
}

/// The outcomes of the systems are read 16 at a time, and one by one at both ends.
TEST(Merges, TakeWhatTheKernelsForWholeSystemsLeaveAndOtherwiseRest) {
  for (const auto& [widths, steps] : {std::pair{bands(3, 3), 140}, {blocks(2), 33}}) {
    for (const int hard : {-1, 2, 21, 34}) {
      std::vector systems(35, make_system(Family::dominant, widths, steps, false, real));
      if (hard >= 0) systems[hard] = make_system(Family::near_overflow, widths, steps, false, real);
      const Result result =
          solve<double>(systems, {.order = Order::systems_fastest, .reproducible = false}, true);
      EXPECT_EQ(result.trace.left, hard < 0 ? 0 : 1);
      EXPECT_EQ(result.trace.agenda != 0, hard >= 0);
      const int number = std::max(hard, 0);
      EXPECT_TRUE(keeps_contract(systems[number], {result.x[number], result.statuses[number]}, real));
    }
  }
}

/// Threads that stand for MPI ranks. Only one runs at a time, since all teams of fibers share their stacks.
class ThreadRanks {
 public:
  explicit ThreadRanks(int count) : arrays_(count), barrier_(count) {}

  template <class Body>
  void run(const Body& body) {
    std::vector<std::jthread> threads;
    threads.reserve(arrays_.size());
    for (int rank = 0; rank < std::ssize(arrays_); ++rank) {
      threads.emplace_back([&, rank] {
        const std::lock_guard lock(turn_);
        body(rank);
      });
    }
  }

  void join(int rank, wide::Joining how, std::span<char> array) {
    arrays_[rank] = array;
    turn_.unlock();
    barrier_.arrive_and_wait();
    if (rank == 0) combine(how);
    barrier_.arrive_and_wait();
    turn_.lock();
  }

 private:
  template <class T, class Function>
  void fold(const Function& function) const {
    auto* const all = reinterpret_cast<T*>(arrays_[0].data());
    const std::size_t count = arrays_[0].size() / sizeof(T);
    for (const std::span<char> array : arrays_)
      std::transform(all, all + count, reinterpret_cast<const T*>(array.data()), all, function);
  }

  void combine(wide::Joining how) const {
    const std::size_t piece = arrays_[0].size() / arrays_.size();
    for (std::size_t rank = 1; how == wide::Joining::gather && rank < arrays_.size(); ++rank)
      std::copy_n(&arrays_[rank][rank * piece], piece, &arrays_[0][rank * piece]);
    if (how == wide::Joining::any_bits) fold<unsigned>(std::bit_or());
    if (how == wide::Joining::largest) fold<std::uint64_t>([](auto a, auto b) { return std::max(a, b); });
    for (const std::span<char> array : std::span(arrays_).subspan(1))
      std::ranges::copy(arrays_[0], array.begin());
  }

  std::vector<std::span<char>> arrays_;
  std::barrier<> barrier_;
  std::mutex turn_;
};

void expect_shares_to_merge(Widths widths, const std::vector<long>& shares, bool periodic) {
  SCOPED_TRACE(testing::Message() << widths << ", ring " << periodic);
  const int holders = static_cast<int>(shares.size());
  const long steps = std::reduce(shares.begin(), shares.end());
  const std::vector<System> systems{make_system(Family::dominant, widths, steps, periodic, real),
                                    make_system(Family::random, widths, steps, periodic, real)};
  std::vector<Result> results(holders, {{Status::InvalidArgument, Status::InvalidArgument}, {}});
  std::vector<Batch<double, Host>> batches;
  batches.reserve(holders);
  for (long rank = 0, first = 0; rank < holders; first += shares[rank++])
    batches.emplace_back(systems, first, shares[rank], Order::systems_fastest, false);
  ThreadRanks ranks(holders);
  ranks.run([&](int rank) {
    batches[rank].with_views([&](const auto& A, const auto& f, const auto& x) {
      auto problem = problem_of<double>(A, f, x, results[rank].statuses.data());
      problem.matrix.open_before = periodic || rank > 0;
      problem.matrix.open_after = periodic || rank + 1 < holders;
      const wide::RankShare share{rank, holders, periodic, [&](wide::Joining how, std::span<char> array) {
                                    ranks.join(rank, how, array);
                                  }};
      results[rank].trace = solve_on_fibers(problem, {2, false, 0}, Lean::usual, &share);
    });
  });
  for (int number = 0; number < 2; ++number) {
    Answer answer{{}, Status::Ok};
    for (int rank = 0; rank < holders; ++rank) {
      const Vector own = batches[rank].solutions(false)[number];
      answer.x.insert(answer.x.end(), own.begin(), own.end());
      EXPECT_EQ(results[rank].statuses[number], Status::Ok);
      EXPECT_EQ(results[rank].trace.agenda & 0b1100110, 0U) << "only the random system may need exchanges";
    }
    EXPECT_TRUE(keeps_contract(systems[number], answer, real)) << number;
  }
}

TEST(Merges, JoinTheSharesOfRanksHoweverShort) {
  for (const bool periodic : {false, true}) {
    expect_shares_to_merge(bands(2, 2), {600, 2, 3, 4, 41}, periodic);
    expect_shares_to_merge(bands(5, 3), {5, 7, 170}, periodic);
    expect_shares_to_merge(bands(17, 17), {17, 40, 20}, periodic);
    expect_shares_to_merge(blocks(3), {1, 1, 35, 2, 1, 3, 1, 1, 2}, periodic);
  }
}

}  // namespace
}  // namespace wide_test
