// A CPU takes a few whole chains one at a time, and many in the lanes of packs. Both must give the same
// answers.
#include <gallery/built_scalars.hpp>
#include <trispike/detail/wide/tuning.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/plan.hpp>

#include "batch.hpp"
#include "same_answers.hpp"

namespace wide_test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using trispike::Status;

/// No short cut takes two systems, and no pack does.
constexpr long few = 2;
/// A CPU may cut a system of more rows.
constexpr long longest_short = trispike::detail::wide::host_whole_unknowns;

constexpr auto as_stored = [](const auto& A) { return A; };

template <class Scalar>
class WholeChains : public testing::Test {
 protected:
  static constexpr Kind kind = gallery::kind_of<Scalar>();

  /// Enough systems for packs of any width
  static long many(Widths widths) {
    return std::max({widths.below, widths.above, widths.block}) > 20 ? 16L * Host().concurrency() : 3;
  }

  /// The answer of the last of some copies of a system, whose matrix is form(A).
  template <class Form>
  static Answer answer_of(const System& system, long copies, Order order, const Form& form) {
    const Batch<Scalar, Host> batch(std::vector<System>(copies, system), 0, system.steps, order, false);
    Status status = Status::Ok;
    const auto solve = [&](const auto& A, const auto& f, const auto& x) {
      const trispike::Plan plan(Host(), A, x);
      plan.solve(Host(), A, f, x);
      Host().fence();
      status = plan.status()(copies - 1);
    };
    if constexpr (std::is_same_v<Form, std::remove_const_t<decltype(as_stored)>>) {
      batch.with_views([&](const auto& A, const auto& f, const auto& x) {
        system.periodic ? solve(periodic(A), f, x) : solve(A, f, x);
      });
    } else {
      solve(form(batch.bands()), batch.vectors().first, batch.vectors().second);
    }
    return {batch.solutions(false).back(), status};
  }

  template <class Form>
  static Answer expect_answer_of_packs(const System& system, const Form& form) {
    const Answer packed = answer_of(system, many(system.widths), Order::systems_fastest, form);
    for (const Order order : all_orders)
      EXPECT_TRUE(are_same(answer_of(system, few, order, form), packed))
          << "order " << static_cast<int>(order);
    return packed;
  }
};
TYPED_TEST_SUITE(WholeChains, gallery::BuiltScalars<testing::Types>);

TYPED_TEST(WholeChains, GetTheAnswersOfPacks) {
  std::vector families(std::begin(regular_families), std::end(regular_families));
  families.insert(families.end(), {Family::zero_row_sums, Family::alternating_sums});
  int seed = 0;
  for (const Widths widths :
       {bands(2, 2), bands(3, 3), bands(4, 1), bands(5, 5), bands(0, 6), bands(7, 0), bands(7, 7),
        bands(8, 8), bands(3, 12), bands(11, 2), bands(15, 15), bands(16, 16)}) {
    for (const long rows : {1, 2, 7, 8, 9, 16, 17, 47, 131}) {
      for (const Family family : families) {
        SCOPED_TRACE(testing::Message()
                     << widths << ", " << rows << " rows, family " << static_cast<int>(family));
        const System system = make_system(family, widths, rows, false, this->kind, ++seed);
        const Answer answer = this->expect_answer_of_packs(system, as_stored);
        if (family == Family::dominant || family == Family::random) {
          EXPECT_TRUE(keeps_contract(system, answer, this->kind));
        }
      }
    }
  }
}

TYPED_TEST(WholeChains, MayBeAsWideAsEachKernelTakesAndWider) {
  for (const Widths widths :
       {bands(21, 21), bands(32, 32), bands(48, 5), bands(49, 49), bands(3, 64), blocks(21)}) {
    for (const Family family : {Family::dominant, Family::random}) {
      SCOPED_TRACE(testing::Message() << widths << ", family " << static_cast<int>(family));
      const System system = make_system(family, widths, widths.block > 0 ? 5 : 150, false, this->kind);
      EXPECT_TRUE(keeps_contract(system, this->expect_answer_of_packs(system, as_stored), this->kind));
    }
  }
  for (const int reach : {65, 128, 129, 256, 257}) {
    for (const Family family : {Family::m_matrix, Family::random}) {
      const System system = make_system(family, bands(reach, reach), reach + 40, false, this->kind);
      EXPECT_TRUE(
          keeps_contract(system, this->answer_of(system, few, Order::rows_fastest, as_stored), this->kind))
          << reach << ", family " << static_cast<int>(family);
    }
  }
}

/// The transpose of a matrix whose rows are contiguous lies in memory as LAPACK's bands do.
TYPED_TEST(WholeChains, MayBeTransposedShiftedOrPinned) {
  for (const Widths widths : {bands(3, 2), bands(6, 6), bands(9, 4), bands(13, 13)}) {
    for (const Family family : {Family::dominant, Family::random, Family::zero_row_sums}) {
      for (const long rows : {11, 77}) {
        SCOPED_TRACE(testing::Message()
                     << widths << ", " << rows << " rows, family " << static_cast<int>(family));
        const System system = make_system(family, widths, rows, false, this->kind);
        this->expect_answer_of_packs(system, [](const auto& A) { return transposed(A); });
        this->expect_answer_of_packs(system, [](const auto& A) { return shifted(A, 0.25F); });
        for (const long pin : {0L, 8L, rows - 1}) {
          const Answer held = this->expect_answer_of_packs(
              system, [&](const auto& A) { return pinned(A, pin, trispike::every_system); });
          EXPECT_TRUE(keeps_contract(with_pin(system, pin), held, this->kind));
        }
      }
    }
  }
}

/// Exchanges choose among rows that are not scaled, and so leave a large residual in the small ones.
TYPED_TEST(WholeChains, AreRefinedOrScaledOrReported) {
  for (const Widths widths : {bands(3, 3), bands(8, 6), bands(12, 12)}) {
    SCOPED_TRACE(testing::Message() << widths);
    const auto expect_contract = [&](const System& system) {
      EXPECT_TRUE(keeps_contract(system, this->expect_answer_of_packs(system, as_stored), this->kind));
    };
    for (const Family family : {Family::dominant, Family::random}) {
      const System good = make_system(family, widths, 203, false, this->kind);
      System graded = good;
      for (long row = 0; row < good.steps; ++row) {
        const double scale = std::ldexp(1.0, static_cast<int>(row * 7 % 17));
        graded.f[row] *= scale;
        for (int diagonal = -widths.below; diagonal <= widths.above; ++diagonal)
          graded.at(row, diagonal) *= scale;
      }
      expect_contract(graded);
      for (const double size : {this->kind.min() * 4096, this->kind.max() * 0x1p-30}) {
        System extreme = good;
        std::ranges::fill(extreme.f, this->kind.round(size));
        expect_contract(extreme);
      }
      for (const long row : {0, 100, 202}) {
        System of_matrix = good, of_f = good, singular = good;
        of_matrix.at(row, 0) = NAN, of_f.f[row] = INFINITY;
        for (int diagonal = -widths.below; diagonal <= widths.above; ++diagonal)
          singular.at(row, diagonal) = 0;
        EXPECT_EQ(this->expect_answer_of_packs(of_matrix, as_stored).status, Status::NonFiniteInput);
        EXPECT_EQ(this->expect_answer_of_packs(of_f, as_stored).status, Status::NonFiniteInput);
        EXPECT_NE(this->expect_answer_of_packs(singular, as_stored).status, Status::Ok);
      }
    }
  }
}

/// These are long enough for their residuals to be found in runs, and the bad row lies in each kind of run.
TYPED_TEST(WholeChains, OfBlocksShowABadRowAnywhere) {
  for (const Widths widths : {blocks(2), blocks(5), blocks(9)}) {
    const System good = make_system(Family::random, widths, 433, false, this->kind);
    EXPECT_TRUE(keeps_contract(good, this->expect_answer_of_packs(good, as_stored), this->kind)) << widths;
    for (const long step : {0, 200, 432}) {
      System bad = good;
      bad.f[step * widths.block] = NAN;
      EXPECT_EQ(this->expect_answer_of_packs(bad, as_stored).status, Status::NonFiniteInput)
          << widths << ", " << step;
    }
  }
}

/// Threads share the residual of one long system.
TYPED_TEST(WholeChains, MayBeLong) {
  for (const Widths widths : {bands(5, 5), bands(2, 9)}) {
    for (const Family family : {Family::m_matrix, Family::wild_stretch, Family::random}) {
      SCOPED_TRACE(testing::Message() << widths << ", family " << static_cast<int>(family));
      const System system = make_system(family, widths, longest_short + 5, false, this->kind);
      const Answer alone = this->answer_of(system, 1, Order::entries_fastest, as_stored);
      EXPECT_TRUE(keeps_contract(system, alone, this->kind));
      EXPECT_TRUE(are_same(alone, this->answer_of(system, 16, Order::systems_fastest, as_stored)));
    }
  }
}

TYPED_TEST(WholeChains, MayBeRings) {
  int seed = 0;
  for (const Widths widths : {bands(2, 2), bands(4, 1), bands(7, 7), bands(3, 12), blocks(2), blocks(5)}) {
    for (const long steps : {1, 2, 9, 26, 131, 433}) {
      for (const Family family : {Family::random, Family::wild_stretch, Family::zero_row_sums}) {
        SCOPED_TRACE(testing::Message()
                     << widths << ", " << steps << " steps, family " << static_cast<int>(family));
        const System system = make_system(family, widths, steps, true, this->kind, ++seed);
        const Answer answer = this->expect_answer_of_packs(system, as_stored);
        EXPECT_TRUE(family == Family::zero_row_sums || keeps_contract(system, answer, this->kind));
      }
    }
  }
}

/// Enough columns of one matrix share its pivots. A few take a front each.
TYPED_TEST(WholeChains, OfOneMatrixGetTheAnswersThatTheyHaveAlone) {
  std::vector families(std::begin(regular_families), std::end(regular_families));
  families.push_back(Family::zero_row_sums);
  const long count = 50L * Host().concurrency() + 1;
  int turn = 0;
  for (const Widths widths :
       {bands(2, 2), bands(4, 4), bands(0, 6), bands(9, 7), blocks(1), blocks(3), blocks(8)}) {
    for (const Family family : families) {
      const long steps = std::array{1, 2, 11, 40, 67}[++turn % 5];
      SCOPED_TRACE(testing::Message()
                   << widths << ", " << steps << " steps, family " << static_cast<int>(family));
      std::vector<System> columns(count, make_system(family, widths, steps, false, this->kind, turn));
      for (long number = 0; number < count; ++number) {
        Vector& f = columns[number].f;
        f = gallery::random_vector(static_cast<long>(f.size()), this->kind, number);
        const double size = number % 7 == 1 ? this->kind.max() / 64 : number % 7 == 2 ? this->kind.min() : 1;
        for (gallery::Number& entry : f) entry = this->kind.round(entry * size);
        if (number % 7 == 3) f.back() = NAN;
      }
      const bool in_place = turn % 2 == 0;
      const Batch<TypeParam, Host> batch(columns, 0, steps, all_orders[turn % 3], true);
      std::vector<Status> statuses;
      batch.with_views([&](const auto& A, const auto& f, const auto& x) {
        const trispike::Plan plan(Host(), A, x);
        in_place ? plan.solve(Host(), A, f) : plan.solve(Host(), A, f, x);
        Host().fence();
        statuses.assign(plan.status().data(), plan.status().data() + count);
      });
      const std::vector<Vector> solutions = batch.solutions(in_place);
      for (long number = 0; number < count; number += 5) {
        EXPECT_TRUE(are_same({solutions[number], statuses[number]},
                             this->answer_of(columns[number], few, Order::rows_fastest, as_stored)))
            << "column " << number;
      }
    }
  }
}

TEST(WholeChainMemory, IsInProportionToTheMatrix) {
  for (const int reach : {5, 8, 9, 16, 20, 32}) {
    for (const long systems : {1, 3, 16}) {
      const long rows = 400'000;
      const Kokkos::View<double**, Kokkos::HostSpace> stored("bands", 2 * reach + 1, rows);
      const trispike::Plan<Host, double> plan(Host(), trispike::banded(stored, reach, reach),
                                              {rows, systems});
      const auto of_data = static_cast<double>(sizeof(double) * (2 * reach + 2) * rows * systems);
      EXPECT_LE(static_cast<double>(plan.workspace_bytes()), 1.2 * of_data) << reach << ", " << systems;
    }
  }
}

TEST(WholeChainPlan, ServesAnyNarrowerBand) {
  const Kind kind = gallery::kind_of<double>();
  for (const auto& [rows, systems] :
       {std::pair{120L, few}, {120L, 16L * Host().concurrency()}, {longest_short + 1, 1L}}) {
    const auto batch_of = [&, rows = rows, systems = systems](const System& system) {
      return Batch<double, Host>(std::vector<System>(systems, system), 0, rows, Order::rows_fastest, false);
    };
    const int widest = rows > longest_short ? 22 : 70;
    const auto first = batch_of(make_system(Family::dominant, bands(widest, widest), rows, false, kind));
    const trispike::Plan plan(Host(), first.bands(), first.vectors().second);
    for (const int reach : {2, 4, 5, 20, 21, 48, 49, 64, 65}) {
      if (reach > widest) break;
      const System system = make_system(Family::random, bands(reach, reach), rows, false, kind);
      const auto batch = batch_of(system);
      plan.solve(Host(), batch.bands(), batch.vectors().first, batch.vectors().second);
      EXPECT_TRUE(plan.report(Host()).ok());
      EXPECT_LE(backward_error(system, batch.solutions(false).back(), kind), 8) << rows << ", " << reach;
    }
  }
}

/// With many threads, factors are made in packs for batches that a solve takes one system at a time.
TEST(WholeChainPlan, HasRoomToFactor) {
  for (const auto& [reach, rows, systems] :
       {std::tuple{5, longest_short + 1, 64}, {21, 90L, 67}, {40, 300L, 128}}) {
    const Kokkos::View<double***, Kokkos::LayoutLeft, Host> stored("bands", 2 * reach + 1, rows, systems);
    const Kokkos::View<double**, Kokkos::LayoutLeft, Host> x("x", rows, systems);
    Kokkos::deep_copy(subview(stored, reach, Kokkos::ALL, Kokkos::ALL), 4);
    Kokkos::deep_copy(x, 2);
    const trispike::Factorisation factors(Host(), trispike::banded(stored, reach, reach), x);
    factors.solve(Host(), x);
    EXPECT_TRUE(factors.report(Host()).ok());
    EXPECT_EQ(std::count(x.data(), x.data() + x.size(), 0.5), rows * systems);
  }
}

}  // namespace
}  // namespace wide_test
