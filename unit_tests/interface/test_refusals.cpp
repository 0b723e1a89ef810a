// Bad arguments throw before anything is written, with a message that names them.
#include <random>
#include <set>
#include <trispike/trispike.hpp>

#include "example_system.hpp"

namespace {

using namespace support;
using Table = Kokkos::View<double**, Kokkos::LayoutLeft>;
using trispike::tridiagonal;

class Refusal : public testing::Test {
 protected:
  const Ones<> system{4};

  template <class Call>
  std::string message_of(const Call& call) {
    try {
      call();
    } catch (const std::invalid_argument& error) {
      EXPECT_TRUE(holds(system.x, -7, 0));
      return error.what();
    }
    return "nothing was thrown";
  }

  template <class Matrix, class F, class X>
  std::string message(const Matrix& A, const F& f, const X& x, trispike::Options options = {}) {
    return message_of([&] { (void)trispike::solve(Exec(), A, f, x, options); });
  }

  static auto rows(const Ones<>::Vector& view, int first, int last) {
    return Kokkos::subview(view, std::pair(first, last));
  }
};

bool says(const std::string& message, const std::string& words) {
  return message.find(words) != std::string::npos;
}

TEST_F(Refusal, OfExtentsThatDisagree) {
  const auto& [dl, d, du, f, x] = system;
  EXPECT_EQ(message(tridiagonal(dl, rows(d, 0, 3), du), f, x),
            "trispike::solve: d has 3 rows, but x has 4 along axis 0");
  EXPECT_PRED2(says, message(tridiagonal(rows(dl, 0, 2), d, du), f, x), "dl has 2 rows, but x has 4");
  EXPECT_PRED2(says, message(tridiagonal(dl, d, Ones<>::filled(5, 1)), f, x), "du has 5 rows, but x has 4");
  EXPECT_PRED2(says, message(system.matrix(), rows(f, 0, 3), x), "f has extents (3), but x has (4)");
  const Table two("two", 4, 2), three("three", 4, 3);
  EXPECT_PRED2(says, message(tridiagonal(dl, two, du), three, three), "along axis 1 it needs 3 or 1");
  EXPECT_PRED2(says,
               message(trispike::ragged(system.matrix(), Kokkos::View<int*>("lengths", 2)), three, three),
               "lengths has 2 entries, but x has 3 systems");
}

TEST_F(Refusal, OfOptionsOutOfRange) {
  EXPECT_PRED2(says, message(system.matrix(), system.f, system.x, {.axis = 1}),
               "options.axis is 1, but x has rank 1");
  EXPECT_PRED2(says, message(system.matrix(), system.f, system.x, {.axis = -1}), "options.axis is -1");
  EXPECT_PRED2(says, message(system.matrix(), system.f, system.x, {.method = trispike::Method{9}}),
               "options.method is 9");
}

TEST_F(Refusal, OfOverlap) {
  const auto& [dl, d, du, f, x] = system;
  EXPECT_PRED2(says, message(tridiagonal(x, d, du), f, x), "overlaps dl");
  EXPECT_PRED2(says, message(tridiagonal(dl, x, du), f, x), "overlaps d ");
  EXPECT_PRED2(says, message(tridiagonal(dl, d, rows(x, 1, 4)), f, x), "overlaps du");
  const auto five = Ones<>::filled(5, 1);
  EXPECT_PRED2(says, message(system.matrix(), rows(five, 0, 4), rows(five, 1, 5)), "overlaps f");
  const Kokkos::View<double**, Kokkos::LayoutStride> folded(five.data(), Kokkos::LayoutStride(4, 1, 2, 1));
  EXPECT_PRED2(says, message(system.matrix(), folded, folded), "overlaps itself");
}

TEST_F(Refusal, OfAPlanUsedOnAnotherShapeOrEmpty) {
  const Ones longer(5);
  trispike::Plan plan(Exec(), longer.matrix(), longer.x);
  const auto solve = [&] { plan.solve(Exec(), system.matrix(), system.f, system.x); };
  EXPECT_EQ(message_of(solve), "trispike::Plan::solve: x has extents (4), but the plan was made for (5)");
  plan = {};
  EXPECT_PRED2(says, message_of(solve), "is empty");
  EXPECT_PRED2(says, message_of([&] { plan = trispike::Plan(Exec(), longer.matrix(), system.x); }),
               "trispike::Plan: d has 5 rows");
}

TEST_F(Refusal, OfFormsThatDoNotFit) {
  const auto& [dl, d, du, f, x] = system;
  const Table three("three", 4, 3);
  EXPECT_EQ(message(trispike::periodic(rows(dl, 0, 3), d, du), f, x),
            "trispike::solve: dl has 3 rows, but x has 4 along axis 0");
  EXPECT_PRED2(says, message(periodic(trispike::diffusion(rows(du, 0, 3), d)), f, x), "G has 3 rows");
  EXPECT_PRED2(says, message(trispike::symmetric(d, x), f, x), "overlaps e ");
  EXPECT_PRED2(says, message(shifted(system.matrix(), d), three, three),
               "shift has extents (4), but x has (4, 3)");
  EXPECT_PRED2(says, message(shifted(system.matrix(), Table("shift", 4, 3)), three, three),
               "one entry a system");
  EXPECT_PRED2(says, message(shifted(system.matrix(), rows(x, 2, 3)), f, x), "overlaps shift");
  EXPECT_PRED2(says, message(pinned(system.matrix(), 4), f, x), "the pin is at row 4");
  EXPECT_PRED2(says, message(pinned(system.matrix(), 0, 3), three, three),
               "of system 3, but x has 3 systems");
}

TEST_F(Refusal, ByAFactorisation) {
  const Table three("three", 4, 3), four("four", 4, 4);
  trispike::Factorisation factors(Exec(), system.matrix(), three);
  const auto solve = [&](const auto& x, trispike::Subset subset) {
    return message_of([&] { factors.solve(Exec(), x, {.subset = subset}); });
  };
  EXPECT_PRED2(says, solve(four, {}), "x has extents (4, 4), but it was made for (4, 3)");
  EXPECT_PRED2(says, solve(system.x, {}), "x has extents (4), but");
  EXPECT_PRED2(says, solve(three, {.step = 0}), "subset.step 0");
  EXPECT_PRED2(says, solve(three, {.first = -1}), "subset.first is -1");
  EXPECT_PRED2(says, solve(three, {.axis = 0}), "subset.axis is 0");
  EXPECT_PRED2(says,
               message_of([&] { factors.refactor(Exec(), shifted(system.matrix(), rows(system.d, 0, 3))); }),
               "trispike::Factorisation::refactor: A takes");
  factors = {};
  EXPECT_PRED2(says, solve(three, {}), "is empty");
}

TEST_F(Refusal, OfAProductOrAnAnalysisInPlace) {
  const auto A = system.matrix();
  const auto& x = system.x;
  EXPECT_PRED2(says, message_of([&] { trispike::multiply(Exec(), A, x, x); }), "trispike::multiply: y (at");
  trispike::Analysis analysis(Exec(), A, x);
  EXPECT_PRED2(says, message_of([&] { (void)analysis.refine(Exec(), A, x, x); }), "overlaps f");
  EXPECT_PRED2(says, message_of([&] { (void)analysis.estimate_condition(Exec(), Ones(5).matrix()); }),
               "trispike::Analysis::estimate_condition: d has 5 rows");
}

TEST(Overlap, IsExactlyTheSharingOfAnElement) {
  std::mt19937 random(1);
  const double memory[1000] = {};
  const auto draw = [&](std::multiset<long>& elements) {
    const long first = random() % 30;
    trispike::detail::Operand array{memory + first, sizeof(double), 3};
    for (int axis = 0; axis < 3; ++axis) {
      array.extent[axis] = 1 + random() % 4;
      array.stride[axis] = random() % 40;
    }
    for (long i = 0; i < 64; ++i) {
      if (i % 4 >= array.extent[0] || i / 4 % 4 >= array.extent[1] || i / 16 >= array.extent[2]) continue;
      elements.insert(first + i % 4 * array.stride[0] + i / 4 % 4 * array.stride[1] +
                      i / 16 * array.stride[2]);
    }
    return array;
  };
  for (int trial = 0; trial < 20000; ++trial) {
    std::multiset<long> first, second;
    const auto one = draw(first), other = draw(second);
    ASSERT_EQ(share_memory(one, other),
              std::any_of(first.begin(), first.end(), [&](long at) { return second.contains(at); }));
    ASSERT_EQ(overlaps_itself(one), std::adjacent_find(first.begin(), first.end()) != first.end());
  }
}

}  // namespace
