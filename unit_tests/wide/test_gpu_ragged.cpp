// A short system must get the same bits on a GPU in a ragged batch as it does alone, although its route
// depends on its length.
#include "gpu_answers.hpp"

namespace wide_test {
namespace {

struct Kinds {
  bool periodic, is_pinned;
  trispike::Method method = trispike::Method::DiagonalPivoting;
};

/// The first system is the longest. The middle steps of all are in one row, which may be pinned.
template <class Scalar>
Result solve_centred(const std::vector<System>& systems, Kinds kinds) {
  const long count = std::ssize(systems), steps = systems[0].steps;
  std::vector<long> first_rows(count);
  const Kokkos::View<long*, Kokkos::HostSpace> begins(first_rows.data(), count), ends("ends", count);
  for (long number = 0; number < count; ++number) {
    begins(number) = steps / 2 - systems[number].steps / 2;
    ends(number) = begins(number) + systems[number].steps;
  }
  const Batch<Scalar, Host> batch(systems, 0, steps, all_orders[count % 3], false, first_rows);
  Result result{std::vector(count, Status::InvalidArgument), {}};
  batch.with_views([&](const auto& stored, const auto& f, const auto& x) {
    Status* const statuses = result.statuses.data();
    auto problem = count > 1 ? problem_of<Scalar>(ragged(stored, begins, ends), f, x, statuses)
                             : problem_of<Scalar>(stored, f, x, statuses);
    problem.matrix.open_before = problem.matrix.open_after = problem.matrix.is_ring = kinds.periodic;
    if (kinds.is_pinned) problem.matrix.pin = {steps / 2, -1};
    problem.method = kinds.method;
    result.trace = solve_on_fibers(problem, {count, false, 0}, Lean::usual);
  });
  result.x = batch.solutions(false);
  for (long number = 0; number < count; ++number) result.x[number].resize(systems[number].size());
  return result;
}

/// The families end in the lean stage's first way, in its second, and in the rounds.
template <class Scalar = double>
void expect_bits_of_lone_systems(Widths widths, const std::vector<long>& lengths, Kinds kinds) {
  constexpr Kind kind = gallery::kind_of<Scalar>();
  std::vector<System> systems;
  for (const Family family : {Family::dominant, Family::random, Family::near_overflow}) {
    for (const long steps : lengths)
      systems.push_back(make_system(family, widths, steps, kinds.periodic, kind));
  }
  const Result together = solve_centred<Scalar>(systems, kinds);
  for (std::size_t number = 0; number < systems.size(); ++number) {
    const System& system = systems[number];
    SCOPED_TRACE(testing::Message() << widths << ", " << system.steps << " steps, ring " << kinds.periodic
                                    << ", pinned " << kinds.is_pinned << ", system " << number);
    const Result alone = solve_centred<Scalar>({system}, kinds);
    EXPECT_EQ(together.statuses[number], alone.statuses[0]);
    EXPECT_TRUE(alone.statuses[0] != Status::Ok || support::same_bits(together.x[number], alone.x[0]));
    if (number < lengths.size()) {
      EXPECT_TRUE(keeps_contract(kinds.is_pinned ? with_pin(system, system.steps / 2) : system,
                                 {together.x[number], together.statuses[number]}, kind));
    }
  }
}

// A band with fewer rows than its half-width is a narrower band when it is alone, and so is left out.
TEST(RaggedBatches, GiveARingItsOwnBits) {
  constexpr Kinds ring{true, false};
  expect_bits_of_lone_systems(bands(2, 2), {70, 17, 16, 4, 3, 2}, ring);
  expect_bits_of_lone_systems(bands(2, 2), {260, 63, 9, 3}, {true, true});
  expect_bits_of_lone_systems(bands(1, 4), {33, 32, 8, 7, 5, 4}, ring);
  expect_bits_of_lone_systems(bands(5, 4), {161, 40, 10, 9, 5}, ring);
  expect_bits_of_lone_systems(blocks(2), {67, 31, 2, 1}, ring);
  expect_bits_of_lone_systems(bands(17, 1), {35, 34, 33}, ring);
  expect_bits_of_lone_systems(bands(1, 1), {70, 31, 2, 1}, ring);
  expect_bits_of_lone_systems<ComplexIfBuilt>(blocks(5), {9, 2, 1}, ring);
}

TEST(RaggedBatches, GiveAChainItsOwnBits) {
  for (const bool is_pinned : {false, true}) {
    const Kinds kinds{false, is_pinned};
    expect_bits_of_lone_systems(bands(2, 2), {300, 63, 2}, kinds);
    expect_bits_of_lone_systems(bands(1, 3), {150, 64, 63, 3}, kinds);
    expect_bits_of_lone_systems(blocks(3), {50, 22, 21, 1}, kinds);
  }
  expect_bits_of_lone_systems<ComplexIfBuilt>(blocks(9), {5, 2, 1}, {false, false});
}

TEST(RaggedBatches, GiveEveryMethodItsOwnBits) {
  for (const bool periodic : {false, true}) {
    for (const auto method : {trispike::Method::Givens, trispike::Method::Monotone}) {
      expect_bits_of_lone_systems(bands(2, 2), {65, 17, 4, 3}, {periodic, !periodic, method});
      expect_bits_of_lone_systems(blocks(2), {33, 9, 1}, {periodic, !periodic, method});
    }
  }
}

TEST(RaggedBatches, MergeLongRingsOfAnyLength) {
  std::vector<System> systems;
  for (const Family family : {Family::dominant, Family::random}) {
    for (const long steps : {530, 287, 47, 6, 5, 1})
      systems.push_back(make_system(family, bands(3, 2), steps, true, real));
  }
  const Result result = solve_centred<double>(systems, {true, false});
  for (std::size_t number = 0; number < systems.size(); ++number)
    EXPECT_TRUE(keeps_contract(systems[number], {result.x[number], result.statuses[number]}, real)) << number;
}

}  // namespace
}  // namespace wide_test
