// Compares what a GPU's kernels for bands and blocks give with the answers of a CPU.
#pragma once

#include <gallery/built_scalars.hpp>
#include <support/batch.hpp>
#include <support/fiber_team.hpp>
#include <trispike/plan.hpp>

#include "batch.hpp"
#include "fiber_solver.hpp"

namespace wide_test {

using Host = Kokkos::DefaultHostExecutionSpace;
using gallery::ComplexIfBuilt;
using trispike::Status;
inline constexpr Kind real = gallery::kind_of<double>();

struct Way {
  Order order;
  bool keeps_factors = false, shared = false, adjoint = false, in_place = true, reproducible = true;
  bool is_tight = false;  ///< Whether each worker must take several systems
  bool skips_lean_stages = false, only_dissects = false;
  bool expects_few = false;  ///< See Settings
  long planned = 0;  ///< The systems that decide the route, if they are more than those that are solved
};

struct Result {
  std::vector<Status> statuses;
  std::vector<Vector> x;
  Trace trace{};
};

template <class Scalar, class Matrix, class X>
auto problem_of(const Matrix& A, const X& f, const X& x, Status* statuses) {
  const detail::WideOperands operands = detail::operands_of<Scalar>(A);
  const detail::Operand vector = detail::operand_of(x);
  const detail::Shape shape = detail::checked_shape({"test"}, operands, vector, {});
  return detail::wide_problem<Scalar>(detail::Indexing(shape, detail::lines_of(shape, vector)), operands,
                                      detail::operand_of(f), vector, statuses);
}

template <class Scalar, class Matrix, class X>
void solve_as_a_gpu(const Matrix& A, const X& f, const X& x, Way way, Result& result) {
  const auto problem = problem_of<Scalar>(A, f, x, result.statuses.data());
  // The outcomes of up to 128 systems take the same room.
  const long planned = std::max<long>(problem.systems.count() / (way.is_tight ? 3 : 1), way.planned);
  result.trace = solve_on_fibers(problem, {planned, way.reproducible, 0, false, way.expects_few},
                                 way.skips_lean_stages ? Lean::none
                                 : way.only_dissects   ? Lean::only_dissection
                                 : way.keeps_factors   ? Lean::with_kept_factors
                                                       : Lean::usual);
}

/// The first system is the longest. On a GPU the shorter ones start at rows of their own.
template <class Scalar>
Result solve(const std::vector<System>& systems, Way way, bool as_a_gpu) {
  const long count = std::ssize(systems);
  const long steps = systems[0].steps;
  std::vector<long> first_rows(count);
  const Kokkos::View<long*, Kokkos::HostSpace> begins(first_rows.data(), count), ends("ends", count);
  for (long number = 0; number < count; ++number) {
    begins(number) = as_a_gpu && !way.shared ? number % (steps - systems[number].steps + 1) : 0;
    ends(number) = begins(number) + systems[number].steps;
  }
  const bool is_ragged = std::ranges::any_of(systems, [&](const System& own) { return own.steps < steps; });
  const Batch<Scalar, Host> batch(systems, 0, steps, way.order, way.shared, first_rows);
  Result outcome{std::vector(count, Status::InvalidArgument), {}};
  batch.with_views([&](const auto& stored, const auto& f, const auto& apart) {
    const auto use = [&](const auto& A) {
      const auto x = way.in_place ? f : apart;
      if (as_a_gpu) return solve_as_a_gpu<Scalar>(A, f, x, way, outcome);
      const trispike::Plan plan(Host(), A, x, {.reproducible = true});
      plan.solve(Host(), A, f, x);
      outcome.statuses.assign(plan.status().data(), plan.status().data() + count);
    };
    if (way.adjoint) return use(shifted(conjugate_transposed(stored), 0x1p-10));
    systems[0].periodic ? use(trispike::periodic(stored))
    : is_ragged         ? use(ragged(stored, begins, ends))
                        : use(stored);
  });
  outcome.x = batch.solutions(way.in_place);
  for (long number = 0; number < count; ++number) outcome.x[number].resize(systems[number].size());
  return outcome;
}

/// Returns how many systems were left to the phases.
template <class Scalar>
long expect_answers_of_a_cpu(const std::vector<System>& systems, Way way) {
  SCOPED_TRACE(testing::Message() << systems[0].widths << ", " << systems[0].steps << " steps, order "
                                  << static_cast<int>(way.order) << ", kept " << way.keeps_factors
                                  << ", shared " << way.shared << ", ring " << systems[0].periodic);
  support::Fibers::reversed = !support::Fibers::reversed;
  const Result expected = solve<Scalar>(systems, way, false), found = solve<Scalar>(systems, way, true);
  EXPECT_EQ(found.statuses, expected.statuses);
  for (std::size_t number = 0; number < systems.size(); ++number) {
    if (expected.statuses[number] != Status::Ok) continue;
    if (way.reproducible) {
      EXPECT_TRUE(support::same_bits(found.x[number], expected.x[number])) << number;
      continue;
    }
    System solved = systems[number];
    if (way.adjoint) {
      solved = adjoint_of(solved);
      for (long i = 0; i < solved.size(); ++i) {
        const int row = static_cast<int>(i % solved.widths.rows());
        solved.at(i / solved.widths.rows(), 0, row, row) += 0x1p-10;
      }
    }
    EXPECT_TRUE(keeps_contract(solved, {found.x[number], Status::Ok}, gallery::kind_of<Scalar>())) << number;
  }
  return found.trace.left;
}

/// The last system but one has a NaN in f, and the one before it is random.
template <class Scalar>
std::vector<System> mixed_systems(Widths widths, long steps, long count, bool periodic, bool is_ragged) {
  std::vector<System> systems;
  systems.reserve(count);
  for (long number = 0; number < count; ++number)
    systems.push_back(make_system(number == count - 3 ? Family::random : Family::dominant, widths,
                                  is_ragged && number % 4 == 3 ? 1 + number % steps : steps, periodic,
                                  gallery::kind_of<Scalar>(), number));
  systems[count - 2].f[0] = NAN;
  return systems;
}

}  // namespace wide_test
