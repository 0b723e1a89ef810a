// A GPU's kernels for whole systems, on concurrent threads of the host. They must give the bits and statuses
// of the general phases.
#include <support/batch.hpp>
#include <support/fiber_launch.hpp>
#include <trispike/plan.hpp>
#include <wide/launcher.hpp>
#include <wide/whole/solver.hpp>
#include <wide/whole/unfinished.hpp>

#include "batch.hpp"

namespace wide_test {
namespace {

namespace detail = trispike::detail;
namespace wide = detail::wide;
using Host = Kokkos::DefaultHostExecutionSpace;
using trispike::Status;

struct Way {
  Order order;
  bool keeps_factors = false, shared = false, adjoint = false;
};

/// Solves in place as a GPU does, in a workspace full of NaN. Returns how many systems the first kernel left.
template <class Scalar, class Matrix, class X>
long solve_as_a_gpu(const Matrix& A, const X& x, Way way, std::vector<Status>& status) {
  using N = detail::StrictOf<Scalar>;
  const detail::WideOperands operands = detail::operands_of<Scalar>(A);
  const detail::Operand vector = detail::operand_of(x);
  const detail::Shape shape = detail::checked_shape({"test"}, operands, vector, {});
  const auto problem = detail::wide_problem<Scalar>(detail::Indexing(shape, detail::lines_of(shape, vector)),
                                                    operands, vector, vector, status.data());
  const wide::Schedule schedule = wide::make_schedule(problem.matrix.stairs, shape.rows(),
                                                      problem.matrix.is_ring, way.shared && way.keeps_factors,
                                                      {shape.systems(), true, 1}, 1, {sizeof(N), 0, true});
  const wide::Layout& layout = schedule.layout;
  std::vector<Kokkos::complex<double>> matrix(layout.matrix_bytes / 16, {NAN, NAN}),
      work(layout.work_bytes / 16, {NAN, NAN});
  const wide::Chunk chunk{0, shape.systems(), reinterpret_cast<char*>(matrix.data()),
                          reinterpret_cast<char*>(work.data())};
  const Host host;
  if (way.keeps_factors)
    factor_chunk(wide::Launcher<Host, N>{host, 0, problem, layout, chunk, nullptr}, layout, problem.method);
  EXPECT_TRUE(wide::has_whole_kernel(problem, way.keeps_factors));
  const support::Fibers fibers;
  const wide::WholeSolver<support::Fibers, N> solver{fibers,
                                                     problem,
                                                     schedule,
                                                     {chunk.work_memory, layout.work_bytes},
                                                     way.keeps_factors ? chunk.matrix_memory : nullptr};
  EXPECT_TRUE(solver.launch());
  const long left = std::ranges::count(status, wide::unfinished);
  wide::solve_unfinished(host, problem, layout, chunk, way.keeps_factors);
  return left;
}

/// Of 35 systems, one is random and one has a NaN in f. Unless they share a matrix or are rings, they have
/// unlike lengths.
template <class Scalar>
void expect_same_answers(Widths widths, long steps, bool periodic, Way way) {
  SCOPED_TRACE(testing::Message() << widths << ", " << steps << " steps, order "
                                  << static_cast<int>(way.order) << ", kept " << way.keeps_factors
                                  << ", shared " << way.shared);
  constexpr Kind kind = gallery::kind_of<Scalar>();
  constexpr long count = 35;
  const bool is_ragged = !periodic && !way.shared && !way.adjoint;
  const Kokkos::View<long*, Kokkos::HostSpace> lengths("lengths", count);
  std::vector<System> systems;
  for (long number = 0; number < count; ++number) {
    lengths(number) = is_ragged && number % 4 == 1 ? 1 + number % steps : steps;
    systems.push_back(make_system(number == 6 ? Family::random : Family::dominant, widths, lengths(number),
                                  periodic, kind, number));
  }
  systems[33].f[0] = NAN;
  const Batch<Scalar, Host> expected(systems, 0, steps, way.order, way.shared),
      found(systems, 0, steps, way.order, way.shared);
  const auto with_matrix = [&](const auto& batch, const auto& use) {
    batch.with_views([&](const auto& A, const auto& f, const auto& /*x*/) {
      if (way.adjoint) return use(shifted(conjugate_transposed(A), 0x1p-10), f);
      periodic ? use(trispike::periodic(A), f) : is_ragged ? use(ragged(A, lengths), f) : use(A, f);
    });
  };
  std::vector<Status> expected_status, found_status(count, Status::InvalidArgument);
  with_matrix(expected, [&](const auto& A, const auto& x) {
    const trispike::Plan plan(Host(), A, x, {.reproducible = true});
    plan.solve(Host(), A, x);
    expected_status.assign(plan.status().data(), plan.status().data() + count);
  });
  with_matrix(found, [&](const auto& A, const auto& x) {
    const long left = solve_as_a_gpu<Scalar>(A, x, way, found_status);
    EXPECT_GE(left, 1);
    EXPECT_TRUE(left <= 2 || way.adjoint) << left;
  });
  EXPECT_EQ(found_status, expected_status);
  const std::vector<Vector> x = found.solutions(true), expected_x = expected.solutions(true);
  for (long number = 0; number < count; ++number)
    ASSERT_TRUE(number == 33 || support::same_bits(x[number], expected_x[number])) << number;
}

template <class Scalar>
void expect_same_in_every_way(Widths widths, long steps) {
  for (const Order order : all_orders) {
    support::Fibers::reversed = !support::Fibers::reversed;
    for (const bool keeps_factors : {false, true}) {
      expect_same_answers<Scalar>(widths, steps, false, {order, keeps_factors});
      expect_same_answers<Scalar>(widths, steps, false,
                                  {order, keeps_factors, true, order == Order::rows_fastest});
    }
    for (const bool shared : {false, true}) {
      if (widths.block == 0 && steps > 8)
        expect_same_answers<Scalar>(widths, steps, true, {order, true, shared});
    }
  }
}

TEST(WholeSystems, OfBandsGetTheAnswersOfThePhases) {
  for (const Widths widths : {bands(2, 2), bands(3, 1), bands(0, 4)}) {
    for (const long steps : {2, 16, 43}) expect_same_in_every_way<double>(widths, steps);
  }
  expect_same_in_every_way<Kokkos::complex<double>>(bands(2, 2), 21);
}

TEST(WholeSystems, OfBlocksGetTheAnswersOfThePhases) {
  for (const int block : {2, 3, 4, 7, 11, 12})
    expect_same_in_every_way<double>(blocks(block), block < 7 ? 6 : 3);
  expect_same_in_every_way<Kokkos::complex<double>>(blocks(3), 5);
}

}  // namespace
}  // namespace wide_test
