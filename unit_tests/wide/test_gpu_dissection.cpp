// A GPU's nested dissection of bands and blocks, on concurrent threads of the host.
#include "gpu_answers.hpp"

namespace wide_test {
namespace {

/// Solves by the dissection alone, and returns which systems it has solved. It must leave the others as they
/// were.
template <class Scalar = double>
std::vector<bool> expect_dissected(const std::vector<System>& systems, Way way) {
  SCOPED_TRACE(testing::Message() << systems[0].widths << ", " << systems[0].steps << " steps, order "
                                  << static_cast<int>(way.order) << ", ring " << systems[0].periodic);
  support::Fibers::reversed = !support::Fibers::reversed;
  way.reproducible = false, way.only_dissects = true;
  const Result result = solve<Scalar>(systems, way, true);
  std::vector<bool> solved;
  for (std::size_t number = 0; number < systems.size(); ++number) {
    solved.push_back(result.statuses[number] == Status::Ok);
    if (solved.back()) {
      EXPECT_TRUE(keeps_contract(systems[number], {result.x[number], Status::Ok}, gallery::kind_of<Scalar>()))
          << number;
    } else if (way.in_place && std::isfinite(std::abs(systems[number].f[0]))) {
      EXPECT_EQ(result.x[number], systems[number].f) << number;
    }
  }
  EXPECT_EQ(result.trace.left, std::ranges::count(solved, false));
  return solved;
}

struct Case {
  Widths widths;
  long steps;
  bool periodic;
};

/// They have one tile or run, or several levels of them; and some end within a step.
const Case of_leaves[] = {{bands(2, 2), 33, false}, {bands(2, 2), 128, false},  {bands(2, 2), 34, true},
                          {bands(1, 2), 510, true}, {bands(2, 0), 777, false},  {bands(2, 2), 1502, true},
                          {bands(3, 3), 39, true},  {bands(1, 3), 1001, false}, {bands(4, 4), 1002, false},
                          {bands(4, 2), 516, true}, {blocks(2), 9, false},      {blocks(2), 127, true},
                          {blocks(2), 301, false},  {blocks(3), 11, true},      {blocks(3), 201, false}};
const Case of_crews[] = {{blocks(4), 8, true},     {blocks(5), 73, true},     {blocks(7), 130, false},
                         {blocks(13), 9, true},    {bands(5, 5), 601, false}, {bands(7, 2), 518, true},
                         {bands(3, 6), 523, true}, {bands(11, 11), 520, true}};

template <class Scalar>
void expect_all_but_two(const Case& own, Order order) {
  const auto systems = mixed_systems<Scalar>(own.widths, own.steps, 5, own.periodic, false);
  EXPECT_EQ(expect_dissected<Scalar>(systems, {.order = order, .in_place = own.steps % 2 != 0}),
            (std::vector{true, true, false, false, true}))
      << own.widths << ", " << own.steps;
}

TEST(Dissection, ByLeavesSolvesWhatItCertifies) {
  for (const Case& own : of_leaves) {
    for (const Order order : all_orders) expect_all_but_two<double>(own, order);
  }
}

TEST(Dissection, ByCrewsSolvesWhatItCertifies) {
  int turn = 0;
  for (const Case& own : of_crews) expect_all_but_two<double>(own, all_orders[turn++ % 3]);
  for (const Case& own : {Case{bands(2, 1), 601, true}, Case{blocks(6), 10, true}})
    expect_all_but_two<ComplexIfBuilt>(
        {own.widths, own.steps + (detail::RealNumber<ComplexIfBuilt> ? 1 : 0), true}, all_orders[turn++ % 3]);
}

TEST(Dissection, HasThreeLevelsOfLeaves) {
  const System system = make_system(Family::m_matrix, bands(4, 4), 8500, true, real);
  EXPECT_TRUE(expect_dissected({system}, {.order = Order::rows_fastest})[0]);
}

TEST(Dissection, RefusesSingularMatricesAndIsNeverWrong) {
  for (const Case& own :
       {Case{bands(2, 2), 120, false}, Case{bands(2, 2), 700, true}, Case{blocks(3), 40, true},
        Case{blocks(4), 30, true}, Case{bands(5, 5), 530, false}}) {
    std::vector<System> systems;
    for (const Family family : {Family::zero_row_sums, Family::alternating_sums})
      systems.push_back(make_system(family, own.widths, own.steps, own.periodic, real));
    for (const Family family : regular_families)
      systems.push_back(make_system(family, own.widths, own.steps, own.periodic, real));
    const std::vector<bool> solved = expect_dissected(systems, {.order = Order::systems_fastest});
    EXPECT_EQ(std::vector(solved.begin(), solved.begin() + 4), (std::vector{false, false, true, true}));
  }
}

TEST(Dissection, CertifiesSmoothersThatAreNotDominant) {
  for (const long steps : {120, 3000})
    EXPECT_TRUE(expect_dissected({constant_bands({1, -4, 6.01, -4, 1}, steps, false, real)},
                                 {.order = Order::rows_fastest})[0]);
  const System wide = constant_bands({-1, 10, -45, 120, -210, 272, -210, 120, -45, 10, -1}, 600, true, real);
  EXPECT_TRUE(expect_dissected({wide}, {.order = Order::rows_fastest})[0]);
}

TEST(Dissection, KeepsTheTailOfAPointSource) {
  for (const std::vector<double>& stencil :
       {std::vector<double>{-1, -1, 6, -1, -1}, {-1, -1, -1, -1, -1, 30, -1, -1, -1, -1, -1}}) {
    System system = constant_bands(stencil, 900, false, real);
    std::ranges::fill(system.f, 0);
    system.f[0] = 1;
    const Vector expected = lapack_solution(system),
                 x = solve<double>(
                         {system},
                         {.order = Order::rows_fastest, .reproducible = false, .only_dissects = true}, true)
                         .x[0];
    ASSERT_LT(expected.back().real(), 1e-50);
    for (std::size_t i = 0; i < x.size(); ++i) ASSERT_NEAR(x[i].real() / expected[i].real(), 1, 1e-12) << i;
  }
}

#if TRISPIKE_HAS_FLOAT
TEST(Dissection, KeepsSignsAcrossAnExtremeRow) {
  for (const double factor : {0x1.8p124, 0x1p-135}) {
    System system = constant_bands({-1, -1, 8, -1, -1}, 60, false, gallery::kind_of<float>());
    std::ranges::fill(system.f, 0);
    system.f.back() = 1;
    for (int diagonal = -2; diagonal <= 2; ++diagonal) system.at(30, diagonal) *= factor;
    const Result result = solve<float>({system}, {.order = Order::rows_fastest, .reproducible = false}, true);
    EXPECT_TRUE(keeps_contract(system, {result.x[0], result.statuses[0]}, gallery::kind_of<float>()));
    EXPECT_TRUE(std::ranges::all_of(result.x[0], [](const Number& x) { return x.real() > 0; })) << factor;
  }
}

/// In these M-matrices, half of each row's size has the solution 2^exponent, and the probe can reach that.
TEST(Dissection, CertifiesAnMMatrixUpToTheSizeThatRaisesADoubt) {
  constexpr Kind single = gallery::kind_of<float>();
  for (const Widths widths : {bands(2, 2), blocks(2), blocks(4)}) {
    int certified = 0;
    for (int exponent = 6; exponent <= 16; ++exponent) {
      System system = make_system(Family::zero_row_sums, widths, 120, true, single, exponent);
      for (long i = 0; i < system.size(); ++i) {
        const int row = static_cast<int>(i % widths.rows());
        Number& diagonal = system.at(i / widths.rows(), 0, row, row);
        diagonal = static_cast<float>(diagonal.real() * (1 + std::ldexp(1, -exponent)));
      }
      const bool is_certified = expect_dissected<float>({system}, {.order = Order::rows_fastest})[0];
      const double reached = std::ldexp(1, exponent) / wide::doubtful_size<float>;
      EXPECT_TRUE(is_certified ? reached <= 1 : reached >= 0.5) << widths << ", " << exponent;
      certified += is_certified ? 1 : 0;
    }
    EXPECT_GE(certified, 4);
  }
}
#endif

TEST(Dissection, TakesTheSystemsOfOneMatrixAsColumns) {
  for (const Case& own : {Case{blocks(5), 20, true}, Case{bands(3, 3), 1900, false}}) {
    auto systems = mixed_systems<double>(own.widths, own.steps, own.periodic ? 115 : 9, own.periodic, false);
    for (System& system : systems) system.entries = systems[0].entries;
    const std::vector<bool> solved =
        expect_dissected(systems, {.order = Order::systems_fastest, .shared = true});
    EXPECT_EQ(std::ranges::count(solved, false), 1);
  }
}

TEST(Dissection, TakesRaggedChains) {
  for (const Case& own : {Case{bands(2, 2), 1300, false}, Case{blocks(4), 300, false}}) {
    std::vector<System> systems;
    for (const long steps : {own.steps, own.steps / 2 + 1, 5L, 40L})
      systems.push_back(make_system(Family::dominant, own.widths, steps, false, real));
    for (const Order order : {Order::rows_fastest, Order::systems_fastest})
      EXPECT_EQ(expect_dissected(systems, {.order = order}), (std::vector{true, true, false, true}));
  }
}

TEST(Dissection, GivesShortSystemsTheSameBitsInEveryBatch) {
  for (const Case& own : {Case{bands(2, 2), 201, false}, Case{bands(2, 2), 500, true},
                          Case{blocks(2), 128, false}, Case{blocks(5), 70, true}}) {
    const auto systems = mixed_systems<double>(own.widths, own.steps, 19, own.periodic, false);
    const auto x_of = [](const std::vector<System>& batch, Order order) {
      return solve<double>(batch, {.order = order, .reproducible = false, .only_dissects = true}, true)
          .x.back();
    };
    const Vector alone = x_of({systems.back()}, Order::rows_fastest);
    for (const Order order : all_orders)
      EXPECT_TRUE(support::same_bits(x_of(systems, order), alone)) << own.widths;
  }
}

TEST(Dissection, TakesEveryForm) {
  using Scalar = ComplexIfBuilt;
  constexpr long steps = 540, count = 2;
  const auto check_forms = [&]<class Number>(int half_width) {
    const Kokkos::View<Number***, Kokkos::HostSpace> stored("stored", 2 * half_width + 1, steps, count);
    const Kokkos::View<Number**, Kokkos::HostSpace> f("f", steps, count), expected("expected", steps, count),
        x("x", steps, count);
    const System random = make_system(Family::random, bands(half_width, half_width), steps * count, true,
                                      gallery::kind_of<Number>());
    std::copy_n(gallery::to_view<Number, Host>(random.entries).data(), stored.size(), stored.data());
    std::copy_n(gallery::to_view<Number, Host>(random.f).data(), f.size(), f.data());
    const auto check = [&](const auto& A) {
      const trispike::Plan plan(Host(), A, x);
      plan.solve(Host(), A, f, expected);
      Result result{std::vector(count, Status::Singular), {}};
      solve_as_a_gpu<Number>(
          A, f, x, {.order = Order::rows_fastest, .reproducible = false, .only_dissects = true}, result);
      EXPECT_EQ(result.trace.left, 0);
      for (std::size_t i = 0; i < x.size(); ++i)
        ASSERT_LT(Kokkos::abs(x.data()[i] - expected.data()[i]), 1e-15) << i;
    };
    const auto in_every_way = [&](const auto& A) {
      check(shifted(trispike::periodic(A), 30.0));
      if (half_width > 4) check(pinned(shifted(A, 30.0), 100));
    };
    const auto lower = Kokkos::subview(stored, std::pair{0, half_width + 1}, Kokkos::ALL, Kokkos::ALL);
    in_every_way(trispike::lapack_banded(stored, half_width, half_width));
    in_every_way(trispike::symmetric_banded(lower, half_width));
    in_every_way(trispike::hermitian_banded(lower, half_width));
    in_every_way(conjugate_transposed(trispike::banded(stored, half_width, half_width)));
  };
  check_forms.operator()<double>(2);
  check_forms.operator()<Scalar>(5);
}

}  // namespace
}  // namespace wide_test
