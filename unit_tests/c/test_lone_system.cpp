// One small system goes from C's descriptions straight to a short cut, which must lose none of their checks.
#include <gtest/gtest.h>
#include <trispike/trispike.h>

#include <cmath>
#include <functional>
#include <vector>

namespace {

constexpr int64_t rows = 9;

/// The arguments of a solve of (-1, 3, -1), whose x is 1 in every row.
struct Call {
  std::vector<double> off = std::vector<double>(rows, -1), main = std::vector<double>(rows, 3),
                      rhs{2, 1, 1, 1, 1, 1, 1, 1, 2, 0}, solution = std::vector<double>(rows + 1);
  trispike_array f = line(rhs), x = line(solution);
  trispike_options options{1, 0, nullptr};
  trispike_matrix A{};

  Call() {
    A.dl = A.du = line(off);
    A.d = line(main);
  }

  static trispike_array line(const std::vector<double>& entries) {
    return {entries.data(), TRISPIKE_DOUBLE, 2, {1, rows}, {rows, 1}};
  }

  bool is_solved() const {
    return std::all_of(solution.begin(), solution.begin() + rows,
                       [](double own) { return std::abs(own - 1) < 1e-15; });
  }
};

class CLoneSystem : public testing::Test {
 protected:
  void SetUp() override {
    const Call call;
    ASSERT_EQ(trispike_plan_create_for(&plan, nullptr, &call.x, &call.options), TRISPIKE_OK);
  }
  void TearDown() override { trispike_plan_destroy(plan); }

  int solve(Call& call, bool by_plan) const {
    return by_plan ? trispike_plan_enqueue(plan, &call.A, &call.f, &call.x, nullptr)
                   : trispike_solve(&call.A, &call.f, &call.x, &call.options, nullptr);
  }

  void expect_refusal(const std::string& words, const std::function<void(Call&)>& spoil,
                      std::initializer_list<bool> by_plans = {false, true}) const {
    for (const bool by_plan : by_plans) {
      Call call;
      spoil(call);
      EXPECT_EQ(solve(call, by_plan), TRISPIKE_ERROR_ARGUMENT) << words;
      EXPECT_NE(std::string(trispike_last_error()).find(words), std::string::npos) << trispike_last_error();
      EXPECT_EQ(call.solution, std::vector<double>(rows + 1)) << words;
    }
  }

  trispike_plan* plan = nullptr;
};

TEST_F(CLoneSystem, IsSolvedWithShortOrSharedDiagonals) {
  for (const bool by_plan : {false, true}) {
    Call plain, shorter;
    shorter.A.dl = shorter.A.du = {shorter.off.data(), TRISPIKE_DOUBLE, 1, {rows - 1}, {1}};
    for (Call* call : {&plain, &shorter}) {
      EXPECT_EQ(solve(*call, by_plan), TRISPIKE_OK);
      EXPECT_TRUE(call->is_solved());
    }
  }
}

TEST_F(CLoneSystem, KeepsTheFailureOfAnEarlierSolve) {
  Call good, bad;
  bad.main[3] = NAN;
  for (Call* call : {&good, &bad, &good}) EXPECT_EQ(solve(*call, true), TRISPIKE_OK);
  trispike_report report{};
  EXPECT_EQ(trispike_plan_report(plan, &report, nullptr), TRISPIKE_NON_FINITE_INPUT);
  EXPECT_TRUE(report.failed == 1 && report.first_solve == 1);
  EXPECT_EQ(solve(good, true), TRISPIKE_OK);
  EXPECT_EQ(trispike_plan_report(plan, nullptr, nullptr), TRISPIKE_OK);
}

TEST_F(CLoneSystem, RefusesEachBadArray) {
  const std::vector<trispike_array& (*)(Call&)> arrays{[](Call & call) -> auto& {return call.A.dl;
}
, [](Call& call) -> auto& { return call.A.d; }
, [](Call& call) -> auto& { return call.A.du; }
, [](Call& call) -> auto& { return call.f; }
, [](Call& call) -> auto& { return call.x; }
};  // namespace
for (const auto array : arrays) {
  expect_refusal("holds", [&](Call& call) { array(call).type = TRISPIKE_INT64; });
  expect_refusal("has rank", [&](Call& call) { array(call).rank = -1; });
  expect_refusal("has rank", [&](Call& call) { array(call).rank = 77; });
  expect_refusal("stride", [&](Call& call) { array(call).strides[0] = -1; });
  expect_refusal("stride", [&](Call& call) { array(call).strides[0] = INT64_MAX; });
  expect_refusal("extent", [&](Call& call) { array(call).extents[1] = -1; });
  expect_refusal("extent", [&](Call& call) { array(call).extents[1] = INT64_MAX; });
  expect_refusal(" has ", [&](Call& call) { array(call).extents[1] = rows - 2; });
  expect_refusal("no memory", [&](Call& call) { array(call).data = nullptr; });
  expect_refusal("not aligned",
                 [&](Call& call) { array(call).data = static_cast<const char*>(array(call).data) + 4; });
  if (array != arrays.back())
    expect_refusal("overlap", [&](Call& call) { array(call).data = call.solution.data() + 1; });
}
}

TEST_F(CLoneSystem, RefusesEachBadFormAndOption) {
  expect_refusal("no form", [](Call& call) { call.A.form = 99; });
  expect_refusal("unknown bits", [](Call& call) { call.A.flags = 1 << 30; });
  expect_refusal("not banded", [](Call& call) { call.A.below = 1; });
  expect_refusal("not banded", [](Call& call) { call.A.above = 1; });
  expect_refusal("dll is given", [](Call& call) { call.A.dll = call.A.dl; });
  expect_refusal("duu is given", [](Call& call) { call.A.duu = call.A.du; });
  expect_refusal("shift", [](Call& call) { call.A.shift = call.A.d; });
  expect_refusal("lengths", [](Call& call) { call.A.lengths = call.A.d; });
  expect_refusal("axis", [](Call& call) { call.options.axis = 2; }, {false});
  expect_refusal("unknown bits", [](Call& call) { call.options.flags = 1 << 30; }, {false});
  expect_refusal("stream", [](Call& call) { call.options.stream = &call; }, {false});
}

TEST(CLoneGtsv, SolvesOrRefuses) {
  Call call;
  const double *const off = call.off.data(), *const main = call.main.data();
  double* const b = call.solution.data();
  call.solution.assign(call.rhs.begin(), call.rhs.end());
  const auto* const unaligned = reinterpret_cast<const double*>(reinterpret_cast<const char*>(off) + 4);
  for (const int code : {trispike_dgtsv(rows, 1, off, main, off, b, rows - 1),
                         trispike_dgtsv(rows, 1, off, main, off, b, INT64_MAX),
                         trispike_dgtsv(rows, 1, nullptr, main, off, b, rows),
                         trispike_dgtsv(rows, 1, off, main, unaligned, b, rows),
                         trispike_dgtsv(rows, 1, off, main, b + 1, b, rows),
                         trispike_dgtsv(INT64_MIN, 1, off, main, off, b, rows)})
    EXPECT_EQ(code, TRISPIKE_ERROR_ARGUMENT);
  EXPECT_EQ(call.solution, call.rhs);
  EXPECT_EQ(trispike_dgtsv(rows, 1, off, main, off, b, rows), TRISPIKE_OK);
  EXPECT_TRUE(call.is_solved());
}

TEST_F(CLoneSystem, MustBeWhatThePlanWasMadeFor) {
  const auto change_all = [](const std::function<void(trispike_array&)>& change) {
    return [=](Call& call) {
      for (trispike_array* array : {&call.A.dl, &call.A.d, &call.A.du, &call.f, &call.x}) change(*array);
    };
  };
  expect_refusal("the plan was made for", change_all([](trispike_array& array) { --array.extents[1]; }),
                 {true});
  expect_refusal("the plan was made for",
                 change_all([](trispike_array& array) { array.rank = 3, array.extents[2] = 1; }), {true});
  expect_refusal("but needs", change_all([](trispike_array& array) { array.type = TRISPIKE_FLOAT; }), {true});
}

}  // namespace
