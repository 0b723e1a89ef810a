// A CPU's short cuts for one band and for one column give the answers of the engines, and leave them all bad
// calls.
#include <cfenv>
#include <gallery/built_scalars.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/plan.hpp>
#include <trispike/solve.hpp>

#include "batch.hpp"
#include "same_answers.hpp"

namespace wide_test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using trispike::Status;
using trispike::Transpose;
using trispike::detail::Index;
template <class Data>
using View = Kokkos::View<Data, Kokkos::LayoutLeft, Kokkos::HostSpace>;

/// The storage of gbsv. What must not be read is NaN.
template <class Scalar>
View<Scalar**> lapack_storage(const System& system) {
  const auto [below, above, block] = system.widths;
  const View<Scalar**> ab("ab", below + above + 1, system.steps);
  Kokkos::deep_copy(ab, gallery::narrow<Scalar>(NAN));
  for (long row = 0; row < system.steps; ++row) {
    for (int diagonal = -below; diagonal <= above; ++diagonal) {
      if (system.is_inside(row, diagonal))
        ab(above - diagonal, row + diagonal) = gallery::narrow<Scalar>(system.at(row, diagonal));
    }
  }
  return ab;
}

/// The answer of solve(x) in place. No short cut takes an x with gaps.
template <class Scalar, class Solve>
Answer answer_of(const System& system, bool has_gaps, const Solve& solve) {
  const View<Scalar**> memory("x", has_gaps ? 2 : 1, system.steps);
  const auto x = Kokkos::subview(memory, 0, Kokkos::ALL);
  for (long row = 0; row < system.steps; ++row) x(row) = gallery::narrow<Scalar>(system.f[row]);
  Answer answer{{}, solve(x).first_status};
  for (long row = 0; row < system.steps; ++row) answer.x.push_back(gallery::widen(x(row)));
  return answer;
}

template <class Scalar, class Solve>
testing::AssertionResult matches_engine(const System& system, const Solve& solve) {
  return are_same(answer_of<Scalar>(system, false, solve), answer_of<Scalar>(system, true, solve));
}

template <class Scalar>
void expect_answers_of_engines(const System& system) {
  const Host exec;
  const auto A =
      trispike::lapack_banded(lapack_storage<Scalar>(system), system.widths.below, system.widths.above);
  const Batch<Scalar, Host> by_rows({system}, 0, system.steps, Order::rows_fastest, true);
  const auto B = trispike::banded(Kokkos::subview(by_rows.bands().parts.p2, Kokkos::ALL, Kokkos::ALL, 0),
                                  system.widths.below, system.widths.above);
  EXPECT_TRUE(matches_engine<Scalar>(system, [&](const auto& x) { return trispike::solve(exec, A, x); }));
  const trispike::Plan<Host, Scalar> plan(exec, B, trispike::Extents{system.steps});
  EXPECT_TRUE(matches_engine<Scalar>(system, [&](const auto& x) {
    plan.solve(exec, B, x);
    return plan.report(exec);
  }));
  const trispike::Factorisation<Host, Scalar> factors(exec, A);
  for (const Transpose transpose : {Transpose::No, Transpose::Yes, Transpose::Conjugate}) {
    EXPECT_TRUE(matches_engine<Scalar>(system, [&](const auto& x) {
      factors.solve(exec, x, {transpose});
      return factors.report(exec);
    }));
  }
}

template <class Scalar>
class LoneBands : public testing::Test {};
TYPED_TEST_SUITE(LoneBands, gallery::BuiltScalars<testing::Types>);

TYPED_TEST(LoneBands, GetTheBitsAndStatusesOfTheEngines) {
  std::vector families(std::begin(regular_families), std::end(regular_families));
  families.insert(families.end(), {Family::zero_row_sums, Family::alternating_sums});
  for (const Widths widths :
       {bands(1, 1), bands(2, 2), bands(3, 1), bands(4, 4), bands(8, 8), bands(5, 17)}) {
    for (const long rows : {2, 3, 8, 17, 33, 250}) {
      for (const Family family : families) {
        SCOPED_TRACE(testing::Message()
                     << widths << ", " << rows << " rows, family " << static_cast<int>(family));
        expect_answers_of_engines<TypeParam>(
            make_system(family, widths, rows, false, gallery::kind_of<TypeParam>()));
      }
    }
  }
}

TYPED_TEST(LoneBands, MayBeTriangularOrHaveEntriesThatAreNotFinite) {
  for (const Widths widths : {bands(0, 6), bands(6, 0), bands(0, 1), bands(6, 6)}) {
    for (const Family family : {Family::dominant, Family::random}) {
      const System good = make_system(family, widths, 21, false, gallery::kind_of<TypeParam>());
      expect_answers_of_engines<TypeParam>(good);
      for (const double value : {double{NAN}, double{INFINITY}, 0.0}) {
        for (const long row : {0, 9, 20}) {
          SCOPED_TRACE(testing::Message() << widths << ", " << value << " in row " << row);
          System of_matrix = good, of_f = good;
          of_matrix.at(row, 0) = of_f.f[row] = value;
          expect_answers_of_engines<TypeParam>(of_matrix);
          expect_answers_of_engines<TypeParam>(of_f);
        }
      }
    }
  }
}

/// The tests above would also pass if the short cut left everything to the engine.
void expect_to_be_taken(const System& system) {
  const int reach = system.widths.below;
  const View<double**> ab = lapack_storage<double>(system);
  const trispike::detail::wide::LoneBand<double> band{system.steps,  reach, reach,
                                                      &ab(reach, 0), 1,     2 * Index{reach}};
  const View<char*> memory("memory", band.bytes());
  const Answer exact = answer_of<double>(system, true, [&](const auto& x) {
    return trispike::solve(Host(), trispike::lapack_banded(ab, reach, reach), x);
  });
  for (const bool is_kept : {false, true}) {
    const Answer own = answer_of<double>(system, false, [&](const auto& x) {
      EXPECT_TRUE(is_kept ? band.factor(memory.data()) && band.solve_kept(x.data(), x.data(), memory.data())
                          : band.solve(x.data(), x.data(), memory.data()));
      return trispike::Report{};
    });
    EXPECT_TRUE(are_same(exact, own));
  }
}

TEST(LoneBand, TakesRegularSystemsItself) {
  for (const Family family : {Family::dominant, Family::m_matrix, Family::random, Family::scaled_rows}) {
    for (int seed = 1; seed <= 10; ++seed) {
      SCOPED_TRACE(testing::Message() << "family " << static_cast<int>(family) << ", seed " << seed);
      expect_to_be_taken(make_system(family, bands(24, 24), 400, false, gallery::kind_of<double>(), seed));
    }
  }
}

/// Exchanges choose among rows that are not scaled, and so leave a large residual in the small ones.
TEST(LoneBand, RefinesItself) {
  const int reach = 8;
  for (int seed = 1; seed <= 10; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    System system =
        make_system(Family::random, bands(reach, reach), 200, false, gallery::kind_of<double>(), seed);
    for (long row = 0; row < system.steps; ++row) {
      const double scale = std::ldexp(1.0, static_cast<int>(row * 7 % 17));
      system.f[row] *= scale;
      for (int diagonal = -reach; diagonal <= reach; ++diagonal) system.at(row, diagonal) *= scale;
    }
    expect_to_be_taken(system);
  }
}

TEST(LoneBand, IgnoresAndKeepsTheCallersModes) {
  const Host exec;
  for (const int reach : {2, 7}) {
    const System system =
        make_system(Family::random, bands(reach, reach), 30, false, gallery::kind_of<double>());
    const auto A = trispike::lapack_banded(lapack_storage<double>(system), reach, reach);
    const auto answer_in = [&](int rounding, bool is_kept) {
      return answer_of<double>(system, false, [&](const auto& x) {
        std::fesetround(rounding);
        const trispike::Factorisation<Host, double> factors(exec, A);
        std::feclearexcept(FE_ALL_EXCEPT);
        if (is_kept) factors.solve(exec, x);
        const trispike::Report report = is_kept ? factors.report(exec) : trispike::solve(exec, A, x);
        EXPECT_TRUE(std::fetestexcept(FE_ALL_EXCEPT) == 0 && std::fegetround() == rounding && report.ok());
        std::fesetround(FE_TONEAREST);
        return report;
      });
    };
    for (const bool is_kept : {false, true})
      EXPECT_TRUE(are_same(answer_in(FE_UPWARD, is_kept), answer_in(FE_TONEAREST, is_kept)));
  }
}

TEST(LoneBand, FollowsARefactoring) {
  const Host exec;
  const auto drawn = [](Family family, int reach, int seed) {
    return make_system(family, bands(reach, reach), 40, false, gallery::kind_of<double>(), seed);
  };
  const auto matrix_of = [](const System& system) {
    return trispike::lapack_banded(lapack_storage<double>(system), system.widths.below, system.widths.above);
  };
  trispike::Factorisation<Host, double> factors(exec, matrix_of(drawn(Family::random, 7, 1)));
  for (const System& system :
       {drawn(Family::dominant, 7, 2), drawn(Family::zero_diagonal, 7, 3), drawn(Family::random, 5, 4)}) {
    factors.refactor(exec, matrix_of(system));
    const Answer answer = answer_of<double>(system, false, [&](const auto& x) {
      factors.solve(exec, x);
      return factors.report(exec);
    });
    EXPECT_EQ(answer.status, Status::Ok);
    EXPECT_TRUE(keeps_contract(system, answer, gallery::kind_of<double>()));
  }
}

TEST(LoneBand, LeavesBadCallsToBeRefused) {
  const Host exec;
  for (const int reach : {1, 2, 6}) {
    const int rows = 20;
    const View<double**> ab = lapack_storage<double>(
        make_system(Family::dominant, bands(reach, reach), rows, false, gallery::kind_of<double>()));
    const auto A = trispike::lapack_banded(ab, reach, reach);
    const View<double*> memory("x", rows + 1), x(memory.data(), rows), shifted(memory.data() + 1, rows),
        in_matrix(ab.data() + ab.size() - rows, rows), without_memory(static_cast<double*>(nullptr), rows);
    Kokkos::deep_copy(memory, 1);
    const trispike::Factorisation factors(exec, A, x);
    const trispike::Plan narrower(exec, trispike::lapack_banded(View<double**>("ab", 3, rows), 1, 1), x);

    EXPECT_THROW((void)trispike::solve(exec, A, in_matrix), std::invalid_argument);
    EXPECT_THROW((void)trispike::solve(exec, A, shifted, x), std::invalid_argument);
    EXPECT_THROW((void)trispike::solve(exec, A, memory), std::invalid_argument);
    EXPECT_THROW((void)trispike::solve(exec, A, without_memory, x), std::invalid_argument);
    EXPECT_THROW((void)trispike::solve(exec, A, x, {.axis = 1}), std::invalid_argument);
    EXPECT_THROW((void)trispike::solve(exec, trispike::lapack_banded(ab, reach, reach - 1), x),
                 std::invalid_argument);
    if (reach > 1) {
      EXPECT_THROW(narrower.solve(exec, A, x), std::invalid_argument);
    }
    EXPECT_THROW(factors.solve(exec, shifted, x), std::invalid_argument);
    EXPECT_THROW(factors.solve(exec, memory), std::invalid_argument);
    EXPECT_THROW(factors.solve(exec, memory, x), std::invalid_argument);
    EXPECT_THROW(factors.solve(exec, without_memory), std::invalid_argument);
    EXPECT_THROW(factors.solve(exec, View<double**>(x.data(), rows, 1)), std::invalid_argument);
    EXPECT_THROW(factors.solve(exec, x, {.subset = {0, 0}}), std::invalid_argument);
    EXPECT_EQ(gallery::to_vector(memory), Vector(rows + 1, 1));
  }
}

}  // namespace
}  // namespace wide_test
