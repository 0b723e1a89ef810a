// The replay of a shared narrow band, on fibers. It must give the bits of the wide engine.
#include <one_matrix/dissected_replay.hpp>
#include <one_matrix/replay_kernel.hpp>
#include <trispike/detail/plan/replays.hpp>

#include "columns.hpp"
#include "fiber_clusters.hpp"
#include "gpu_answers.hpp"

namespace wide_test {
namespace {

constexpr long count = 35;

/// Returns how many columns the replay solved. It must leave untouched those that the engine's first stage
/// does.
template <class Scalar = double, int K = 2>
long expect_bits_of_the_engine(const System& A, Order order) {
  SCOPED_TRACE(testing::Message() << A.steps << " rows, order " << static_cast<int>(order));
  namespace one_matrix = detail::one_matrix;
  support::Fibers::reversed = !support::Fibers::reversed;
  auto columns = columns_of(A, count);
  columns[20].f[3] = gallery::kind_of<Scalar>().max() / 64;
  const Result expected =
      solve<Scalar>(columns, {.order = order, .shared = true, .reproducible = false}, true);

  const Batch<Scalar, Host> batch(columns, 0, A.steps, order, true);
  const std::vector<Vector> given = batch.solutions(true);
  const detail::Operand x = detail::operand_of(batch.vectors().first);
  const detail::Indexing indexing({2, x.extent, {}}, x);
  std::vector<detail::Outcome> outcomes(count);
  std::vector<Status> statuses(count, Status::InvalidArgument);
  detail::Ledger ledger{};
  const auto job = detail::replay_of<Scalar>(indexing, detail::operands_of<Scalar>(batch.bands()),
                                             {indexing.strided<const Scalar>(x),
                                              indexing.strided<Scalar>(x),
                                              indexing.systems({}, statuses.data()),
                                              false,
                                              {outcomes.data(), &ledger}});
  const auto launch = [&] {
    if constexpr (K == 2 && detail::RealNumber<Scalar>) {
      if (one_matrix::DissectedReplay<Scalar>::takes(A.steps))
        return one_matrix::launch_replay<one_matrix::DissectedReplay<Scalar>>(ClusteredGpu(), *job);
    }
    return one_matrix::launch_replay<one_matrix::BandReplay<Scalar, K>>(Gpu(), *job);
  };
  if (!job || !launch()) return -1;
  const std::vector<Vector> found = batch.solutions(true);
  for (long number = 0; number < count; ++number) {
    const bool is_solved = outcomes[number] == detail::Outcome::solved;
    EXPECT_TRUE(support::same_bits(found[number], is_solved ? expected.x[number] : given[number])) << number;
    EXPECT_TRUE(!is_solved || statuses[number] == expected.statuses[number]) << number;
  }
  return std::ranges::count(outcomes, detail::Outcome::solved);
}

TEST(ReplayedBands, GetTheBitsOfTheWideEngine) {
  for (const Order order : {Order::rows_fastest, Order::systems_fastest}) {
    for (const long steps : {33, 64, 101, 230, 256, 257}) {
      for (const Family family : {Family::dominant, Family::m_matrix})
        EXPECT_EQ(expect_bits_of_the_engine(make_system(family, bands(2, 2), steps, false, real), order),
                  count - 2);
    }
    EXPECT_EQ(
        expect_bits_of_the_engine<ComplexIfBuilt>(
            make_system(Family::dominant, bands(2, 2), 50, false, gallery::kind_of<ComplexIfBuilt>()), order),
        count - 2);
  }
  EXPECT_EQ(expect_bits_of_the_engine(make_system(Family::dominant, bands(2, 2), 512, false, real),
                                      Order::systems_fastest),
            count - 2);
}

TEST(ReplayedBands, ThatTheDissectionRefusesAreSweptFromEndToEnd) {
  System A = make_system(Family::dominant, bands(2, 2), 70, false, real);
  // This row is far from dominant, but its neighbour hardly depends on it.
  A.at(9, 1) = 5. * A.at(9, 0);
  for (const int diagonal : {-2, -1}) A.at(9 - diagonal, diagonal) *= 0.01;
  EXPECT_EQ(expect_bits_of_the_engine(A, Order::systems_fastest), count - 2);
}

#if TRISPIKE_HAS_FLOAT
TEST(ReplayedBands, InSinglePrecision) {
  for (const long steps : {65, 203})
    EXPECT_EQ(expect_bits_of_the_engine<float>(
                  make_system(Family::dominant, bands(2, 2), steps, false, gallery::kind_of<float>()),
                  Order::rows_fastest),
              count - 2);
}
#endif

TEST(ReplayedBands, MayBeWiderOrLopsided) {
  const auto system = [](Widths widths) { return make_system(Family::dominant, widths, 70, false, real); };
  EXPECT_EQ(expect_bits_of_the_engine(system(bands(1, 2)), Order::rows_fastest), count - 2);
  EXPECT_EQ((expect_bits_of_the_engine<double, 3>(system(bands(3, 0)), Order::rows_fastest)), count - 2);
  EXPECT_EQ((expect_bits_of_the_engine<double, 4>(system(bands(4, 4)), Order::systems_fastest)), count - 2);
}

TEST(ReplayedBands, ThatNeedExchangesOrAreSingularAreLeft) {
  for (const Family family : {Family::random, Family::zero_row_sums})
    EXPECT_EQ(
        expect_bits_of_the_engine(make_system(family, bands(2, 2), 70, false, real), Order::rows_fastest), 0);
}

}  // namespace
}  // namespace wide_test
