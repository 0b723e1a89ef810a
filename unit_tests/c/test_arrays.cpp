// The C functions that take descriptions of arrays give the bits of the C++ calls, and refuse bad
// descriptions.
#include <gtest/gtest.h>
#include <trispike/trispike.h>

#include <random>
#include <trispike/trispike.hpp>

namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
template <class Data>
using View = Kokkos::View<Data, Kokkos::LayoutLeft, Kokkos::HostSpace>;

template <class Given>
trispike_array described(const Given& view) {
  using T = typename Given::value_type;
  const int type = std::is_same_v<T, double> ? TRISPIKE_DOUBLE
                   : std::is_same_v<T, int>  ? TRISPIKE_INT32
                                             : TRISPIKE_INT64;
  trispike_array array{view.data(), type, Given::rank, {}, {}};
  for (int axis = 0; axis < array.rank; ++axis) {
    array.extents[axis] = view.extent(axis);
    array.strides[axis] = view.stride(axis);
  }
  return array;
}

trispike_array number(const double& value) {
  return trispike_array_of(&value, TRISPIKE_DOUBLE, 0, nullptr, nullptr);
}

template <class Given>
std::vector<double> entries(const Given& view) {
  return {view.data(), view.data() + view.size()};
}

/// Six systems of 20 rows, along the middle axis.
class CArrays : public testing::Test {
 protected:
  template <class Data, class... Extents>
  View<Data> drawn(double least, Extents... extents) {
    const View<Data> view("drawn", extents...);
    std::generate_n(view.data(), view.size(),
                    [&] { return std::uniform_real_distribution(least, least + 1)(generator); });
    return view;
  }

  CArrays() {
    plain.dl = described(dl);
    plain.d = described(d);
    plain.du = described(du);
  }

  /// One call, a product, a plan and a factorisation.
  template <class Matrix, class X>
  void expect_same(const Matrix& cxx, const trispike_matrix& A, const X& rhs) {
    const X exact("exact", rhs.layout()), found("found", rhs.layout());
    const trispike_array in = described(rhs), out = described(found);
    const auto expect_found = [&](int code) {
      EXPECT_EQ(code, TRISPIKE_OK) << trispike_last_error();
      EXPECT_EQ(entries(found), entries(exact));
      std::fill_n(found.data(), found.size(), 0);
    };
    trispike::multiply(exec, cxx, rhs, exact, {.axis = 1});
    expect_found(trispike_multiply(&A, &in, &out, &options));
    ASSERT_TRUE(trispike::solve(exec, cxx, rhs, exact, {.axis = 1}).ok());
    expect_found(trispike_solve(&A, &in, &out, &options, nullptr));

    trispike_plan* plan = nullptr;
    ASSERT_EQ(trispike_plan_create_for(&plan, &A, &out, &options), TRISPIKE_OK) << trispike_last_error();
    EXPECT_EQ(trispike_plan_enqueue(plan, &A, &in, &out, nullptr), TRISPIKE_OK);
    expect_found(trispike_plan_report(plan, nullptr, nullptr));
    ASSERT_TRUE(trispike::solve(exec, cxx, product(cxx, rhs), exact, {.axis = 1}).ok());
    EXPECT_EQ(trispike_plan_enqueue_product(plan, &A, &A, &in, &out, nullptr), TRISPIKE_OK);
    expect_found(trispike_plan_report(plan, nullptr, nullptr));
    trispike_plan_destroy(plan);

    const trispike::Factorisation factors(exec, cxx, exact, {.axis = 1});
    factors.solve(exec, rhs, exact, {trispike::Transpose::Yes, {1, 2}});
    for (int64_t i = 0; i < static_cast<int64_t>(exact.size()); i += exact.extent(0)) exact.data()[i] = 0;
    const trispike_subset subset{1, 2, -1};
    trispike_factorisation* stored = nullptr;
    ASSERT_EQ(trispike_factorisation_create(&stored, &A, &out, &options), TRISPIKE_OK);
    EXPECT_EQ(trispike_factorisation_enqueue(stored, &in, &out, &subset, TRISPIKE_TRANSPOSED), TRISPIKE_OK);
    expect_found(trispike_factorisation_report(stored, nullptr, nullptr));
    const double two = 2;
    trispike_matrix twice{};
    twice.form = TRISPIKE_DIAGONAL;
    twice.d = number(two);
    factors.solve(exec, product(trispike::diagonal(two), rhs), exact);
    EXPECT_EQ(trispike_factorisation_enqueue_product(stored, &twice, &in, &out, nullptr, 0), TRISPIKE_OK);
    expect_found(trispike_factorisation_report(stored, nullptr, nullptr));
    trispike_factorisation_destroy(stored);
  }

  void expect_refusal(int code, const std::string& words) const {
    const std::string message = trispike_last_error();
    EXPECT_TRUE(code == TRISPIKE_ERROR_ARGUMENT && message.find(words) != std::string::npos &&
                entries(x) == std::vector<double>(120))
        << "wanted \"" << words << "\", but got " << code << ", \"" << message << "\"";
  }

  /// Solves with arguments that `change` has spoilt.
  void expect_refusal_of(const std::string& words, void (*change)(trispike_matrix&, trispike_array&)) const {
    trispike_matrix A = plain;
    trispike_array out = output;
    change(A, out);
    expect_refusal(trispike_solve(&A, &input, &out, &options, nullptr), words);
  }

  Host exec;
  std::mt19937 generator;
  View<double***> dl = drawn<double***>(0, 2, 20, 3), d = drawn<double***>(9, 1, 20, 3),
                  f = drawn<double***>(0, 2, 20, 3), x{"x", 2, 20, 3};
  View<double*> du = drawn<double*>(0, 20);
  trispike_array input = described(f), output = described(x);
  trispike_options options{1, 0, nullptr};
  trispike_matrix plain{};
};

TEST_F(CArrays, TakeEveryTridiagonalForm) {
  using namespace trispike;
  expect_same(tridiagonal(dl, d, du), plain, f);

  const auto shift = drawn<double**>(0, 2, 3);
  const double half = 0.5;
  trispike_matrix A = plain;
  A.flags = TRISPIKE_PERIODIC | TRISPIKE_TRANSPOSED | TRISPIKE_PINNED;
  A.du = number(half);
  A.shift = described(shift);
  A.pinned_row = 3;
  A.pinned_system = 4;
  expect_same(pinned(shifted(transposed(periodic(dl, d, half)), shift), 3, 4), A, f);

  const View<int*> lengths("lengths", 6);
  std::iota(lengths.data(), lengths.data() + 6, 15);
  const int64_t extents[] = {2, 3};
  A = {};
  A.form = TRISPIKE_DIFFUSION;
  A.d = plain.d;
  A.du = plain.dl;
  A.lengths = trispike_array_of(lengths.data(), TRISPIKE_INT32, 2, extents, nullptr);
  expect_same(ragged(diffusion(dl, d), lengths), A, f);
  A.form = TRISPIKE_SYMMETRIC;
  expect_same(ragged(symmetric(d, dl), lengths), A, f);

  const View<int*> begins("begins", 6);
  std::iota(begins.data(), begins.data() + 6, 1);
  A.begins = trispike_array_of(begins.data(), TRISPIKE_INT32, 2, extents, nullptr);
  A.ends = A.lengths;
  A.lengths = {};
  expect_same(ragged(symmetric(d, dl), begins, lengths), A, f);
}

#if TRISPIKE_HAS_WIDE
TEST_F(CArrays, TakeBandsAndBlocks) {
  using namespace trispike;
  const double quarter = 0.25;
  trispike_matrix A = plain;
  A.form = TRISPIKE_PENTADIAGONAL;
  A.dll = number(quarter);
  A.duu = described(f);
  expect_same(pentadiagonal(quarter, dl, d, du, f), A, f);

  const auto bands = drawn<double**>(0, 4, 20);
  A = {};
  A.form = TRISPIKE_BANDED;
  A.d = described(bands);
  A.below = 1;
  A.above = 2;
  A.shift = number(d(0, 0, 0));
  expect_same(shifted(banded(bands, 1, 2), d(0, 0, 0)), A, f);
  A.form = TRISPIKE_LAPACK_BANDED;
  expect_same(shifted(lapack_banded(bands, 1, 2), d(0, 0, 0)), A, f);
  trispike_matrix halved = A;
  halved.form = TRISPIKE_SYMMETRIC_BANDED;
  halved.below = halved.above = 3;
  halved.flags = TRISPIKE_PINNED;
  halved.pinned_row = 7;
  halved.pinned_system = -1;
  expect_same(pinned(shifted(symmetric_banded(bands, 3), d(0, 0, 0)), 7), halved, f);

  const auto L = drawn<double***>(0, 19, 3, 3), D = drawn<double***>(0, 20, 3, 3),
             U = drawn<double***>(0, 20, 3, 3);
  A.form = TRISPIKE_BLOCK_TRIDIAGONAL;
  A.below = A.above = 0;
  A.dl = described(L);
  A.d = described(D);
  A.du = described(U);
  expect_same(shifted(block_tridiagonal(L, D, U), d(0, 0, 0)), A, f);
}
#endif

TEST_F(CArrays, AreAnalysedAsInCxx) {
  const auto A = trispike::tridiagonal(dl, d, du);
  const View<double***> exact("exact", 2, 20, 3);
  trispike::Analysis cxx(exec, A, exact, {.axis = 1});
  trispike_analysis* analysis = nullptr;
  ASSERT_EQ(trispike_analysis_create(&analysis, nullptr, &output, &options), TRISPIKE_OK);
  const View<double*> condition("condition", 6), backward("backward", 6), forward("forward", 6);
  const std::array results{described(condition), described(backward), described(forward)};
  const auto expect_results = [&](int code, const trispike::Report& report) {
    EXPECT_TRUE(code == TRISPIKE_OK && report.ok());
    EXPECT_EQ(trispike_analysis_results(analysis, &results[0], &results[1], &results[2], nullptr),
              TRISPIKE_OK);
    EXPECT_EQ(entries(x), entries(exact));
    EXPECT_EQ(entries(condition), entries(cxx.reciprocal_condition()));
    EXPECT_EQ(entries(backward), entries(cxx.backward_error()));
    EXPECT_EQ(entries(forward), entries(cxx.forward_error()));
  };
  expect_results(trispike_analysis_estimate_condition(analysis, &plain, TRISPIKE_NORM_INFINITY),
                 cxx.estimate_condition(exec, A, trispike::Norm::Infinity));
  expect_results(trispike_analysis_bound_errors(analysis, &plain, &input, &output),
                 cxx.bound_errors(exec, A, f, exact));
  expect_refusal(trispike_analysis_solve(analysis, &plain, &input, &output, 2), "norm is 2");
  expect_refusal(trispike_analysis_refine(analysis, &plain, nullptr, &output), "f is NULL");
  expect_refusal(trispike_analysis_results(analysis, &output, nullptr, nullptr, nullptr),
                 "has 120 elements, but there are 6");
  expect_results(trispike_analysis_refine(analysis, &plain, &input, &output), cxx.refine(exec, A, f, exact));
  expect_results(trispike_analysis_solve(analysis, &plain, &input, &output, TRISPIKE_NORM_ONE),
                 cxx.solve(exec, A, f, exact));
  EXPECT_EQ(trispike_analysis_destroy(analysis), TRISPIKE_OK);
}

TEST_F(CArrays, HaveTheirFailuresGatheredOverSolves) {
  const auto spoilt = drawn<double***>(9, 2, 20, 3);
  spoilt(1, 5, 1) = NAN;
  trispike_matrix bad = plain, refused = plain;
  bad.d = described(spoilt);
  refused.d.extents[1] = 7;
  trispike_plan* plan = nullptr;
  ASSERT_EQ(trispike_plan_create_for(&plan, nullptr, &output, &options), TRISPIKE_OK);
  const View<int64_t**> statuses("statuses", 2, 3);
  const trispike_array each = described(statuses);
  const auto summary_of = [&](std::initializer_list<const trispike_matrix*> matrices) {
    for (const trispike_matrix* A : matrices)
      EXPECT_EQ(trispike_plan_enqueue(plan, A, &input, &output, nullptr),
                A == &refused ? TRISPIKE_ERROR_ARGUMENT : TRISPIKE_OK);
    trispike_report report{};
    const int code = trispike_plan_report(plan, &report, &each);
    EXPECT_EQ(code, report.first_status);
    return std::array<int64_t, 5>{code, report.failed, report.first_solve, report.first_failed,
                                  statuses(1, 1)};
  };
  using Summary = std::array<int64_t, 5>;
  constexpr int nan = TRISPIKE_NON_FINITE_INPUT;
  EXPECT_EQ(summary_of({&bad, &plain, &plain}), (Summary{nan, 1, 0, 4, 0}));
  EXPECT_STREQ(trispike_last_error(),
               "trispike_plan_report: 1 systems failed in 3 solves, first in solve 0 system 4: NaN or "
               "infinity in the input");
  EXPECT_EQ(summary_of({&plain, &plain}), (Summary{0, 0, -1, -1, 0}));
  EXPECT_EQ(summary_of({&plain, &bad, &bad}), (Summary{nan, 2, 1, 4, nan}));
  EXPECT_EQ(summary_of({}), (Summary{nan, 1, 0, 4, nan}));
  EXPECT_EQ(summary_of({&bad, &refused}), (Summary{nan, 1, 0, 4, nan}));
  EXPECT_EQ(summary_of({&plain}), (Summary{0, 0, -1, -1, 0}));
  trispike_plan_destroy(plan);
}

TEST_F(CArrays, AreCopiedByAFactorisation) {
  trispike_factorisation* stored = nullptr;
  ASSERT_EQ(trispike_factorisation_create(&stored, &plain, &output, &options), TRISPIKE_OK);
  expect_refusal(trispike_factorisation_enqueue(stored, &input, &output, nullptr, TRISPIKE_CONJUGATED),
                 "transposed too");
  Kokkos::deep_copy(d, 5);
  const View<double***> exact("exact", 2, 20, 3);
  ASSERT_TRUE(trispike::solve(exec, trispike::tridiagonal(dl, d, du), f, exact, {.axis = 1}).ok());
  EXPECT_EQ(trispike_factorisation_refactor(stored, &plain), TRISPIKE_OK);
  Kokkos::deep_copy(d, NAN);
  EXPECT_EQ(trispike_factorisation_enqueue(stored, &input, &output, nullptr, 0), TRISPIKE_OK);
  EXPECT_EQ(trispike_factorisation_report(stored, nullptr, nullptr), TRISPIKE_OK);
  EXPECT_EQ(entries(x), entries(exact));
  trispike_factorisation_destroy(stored);
}

TEST_F(CArrays, AreRefusedIfTheirDescriptionIsBad) {
  using A = trispike_matrix&;
  using X = trispike_array&;
  expect_refusal_of("x holds TRISPIKE_INT32, which is no scalar",
                    [](A, X out) { out.type = TRISPIKE_INT32; });
  expect_refusal_of("x has rank 5", [](A, X out) { out.rank = 5; });
  expect_refusal_of("f has rank 3, but x has rank 2", [](A, X out) { out.rank = 2; });
  expect_refusal_of("x has the stride -2", [](A, X out) { out.strides[1] = -2; });
  expect_refusal_of("x has the extent -1", [](A, X out) { out.extents[0] = -1; });
  expect_refusal_of("x has the extent", [](A, X out) { out.extents[2] = INT64_MAX; });
  expect_refusal_of("overlaps itself", [](A, X out) { out.strides[1] = 1; });
  expect_refusal_of("overlaps dl", [](A a, X out) { a.dl = out; });
  expect_refusal_of("du is missing", [](A a, X) { a.du = {}; });
  expect_refusal_of("d has rank -1", [](A a, X) { a.d.rank = -1; });
  expect_refusal_of("d holds TRISPIKE_FLOAT, but needs TRISPIKE_DOUBLE",
                    [](A a, X) { a.d.type = TRISPIKE_FLOAT; });
  expect_refusal_of("d holds no known type", [](A a, X) { a.d = {a.d.data, 9, 0, {}, {}}; });
  expect_refusal_of("d holds TRISPIKE_COMPLEX_FLOAT", [](A a, X) {
    a.d = {a.d.data, TRISPIKE_COMPLEX_FLOAT, 0, {}, {}};
  });
  expect_refusal_of("d is a number, but has no memory", [](A a, X) {
    a.d = {nullptr, TRISPIKE_DOUBLE, 0, {}, {}};
  });
  expect_refusal_of("form is 11", [](A a, X) { a.form = 11; });
  expect_refusal_of("dl is given", [](A a, X) { a.form = TRISPIKE_SYMMETRIC; });
  expect_refusal_of("duu is given", [](A a, X) { a.duu = a.du; });
  expect_refusal_of("not banded", [](A a, X) { a.below = 1; });
  expect_refusal_of("unknown bits", [](A a, X) { a.flags = TRISPIKE_GIVENS; });
  expect_refusal_of("the pin is at row 20", [](A a, X) { a.flags = TRISPIKE_PINNED, a.pinned_row = 20; });
  expect_refusal_of("both begins and ends", [](A a, X) { a.begins = a.du; });
  expect_refusal_of("lengths holds TRISPIKE_DOUBLE", [](A a, X) { a.lengths = a.du; });
  expect_refusal_of("not evenly spaced", [](A a, X) {
    a.lengths = {a.d.data, TRISPIKE_INT32, 2, {2, 3}, {1, 2}};
  });
  expect_refusal(trispike_solve(nullptr, &input, &output, &options, nullptr), "A is NULL");
  expect_refusal(trispike_solve(&plain, &input, nullptr, &options, nullptr), "x is NULL");
  if (!TRISPIKE_HAS_WIDE) return;
  expect_refusal_of("the form is symmetric", [](A a, X) { a.form = TRISPIKE_SYMMETRIC_BANDED, a.below = 1; });
  expect_refusal_of("du has rank 1, but needs 3", [](A a, X) { a.form = TRISPIKE_BLOCK_TRIDIAGONAL; });
  expect_refusal_of("half-widths are -1", [](A a, X) { a.form = TRISPIKE_BANDED, a.below = -1; });
}

}  // namespace
