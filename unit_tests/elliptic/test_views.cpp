// The View overloads: indexing, precision, labels and argument checks.
#include <trispike/elliptic.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace {

using namespace trispike;
using Exec = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;
using Kokkos::ALL;
using Vector = Kokkos::View<double*, Exec>;
using Range = std::pair<int, int>;

constexpr double untouched = -7;

namespace internal = trispike::detail::elliptic;
static_assert(internal::is_input<Exec, Vector, Kokkos::View<const int*, Exec>>());
static_assert(internal::is_input<Exec, Vector, float>());
static_assert(!internal::is_input<Exec, Vector, Kokkos::View<double**, Exec>>());
static_assert(!internal::is_input<Exec, Vector, Kokkos::View<Kokkos::complex<double>*, Exec>>());
static_assert(!internal::is_result<Exec, Kokkos::View<const double*, Exec>>());
static_assert(!internal::is_result<Exec, Kokkos::View<int*, Exec>>());
static_assert(!internal::is_result<Vector, Vector>());

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// A contiguous View of distinct values in (0, 1).
template <class View, class... Extents>
View ramp(Extents... extents) {
  View view("ramp", extents...);
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < host.size(); ++i) host.data()[i] = (i + 1.0) / (host.size() + 1.0);
  Kokkos::deep_copy(view, host);
  return view;
}

template <class View, class... Extents>
View blank(Extents... extents) {
  View view("blank", extents...);
  Kokkos::deep_copy(view, untouched);
  return view;
}

/// Host and device are each within 2 eps of the integral, but need not round alike.
template <class Real>
testing::AssertionResult agrees(Real computed, double expected, double bound = 4) {
  if (std::abs(computed - expected) <= bound * std::numeric_limits<Real>::epsilon() * std::abs(expected)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << computed << " should be " << expected;
}

template <class Result, class Input, class Function>
void expect_mapped(const Result& result, const Input& input, Function function, double bound = 4) {
  const auto y = on_host(result);
  const auto x = on_host(input);
  for (std::size_t i = 0; i < y.size(); ++i) ASSERT_TRUE(agrees(y(i), function(x(i)), bound)) << "at " << i;
}

template <class Call>
std::string rejection(Call call) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

template <class Space, class Real>
void expect_overloads_match_scalars() {
  using View = Kokkos::View<Real*, Space>;
  const Space exec;
  const auto x = ramp<View>(200);
  const auto y = blank<View>(200);
  const auto z = blank<View>(200);
  comp_ellint_1(exec, x, y);
  expect_mapped(y, x, [](double k) { return comp_ellint_1(k); });
  comp_ellint_2(exec, x, y);
  expect_mapped(y, x, [](double k) { return comp_ellint_2(k); });
  comp_ellint_12(exec, x, y, z);
  expect_mapped(y, x, [](double k) { return comp_ellint_1(k); });
  expect_mapped(z, x, [](double k) { return comp_ellint_2(k); });
  comp_ellint_3(exec, x, Real(-2), y);
  expect_mapped(y, x, [](double k) { return comp_ellint_3(k, -2); });
  comp_ellint_1_kc(exec, x, y);
  expect_mapped(y, x, [](double kc) { return comp_ellint_1_kc(kc); });
  comp_ellint_2_kc(exec, x, y);
  expect_mapped(y, x, [](double kc) { return comp_ellint_2_kc(kc); });
  comp_ellint_12_kc(exec, x, y, z);
  expect_mapped(y, x, [](double kc) { return comp_ellint_1_kc(kc); });
  expect_mapped(z, x, [](double kc) { return comp_ellint_2_kc(kc); });
  comp_ellint_3_kc(exec, Real(0.5), x, y);
  expect_mapped(y, x, [](double nu) { return comp_ellint_3_kc(0.5, nu); });
  cel(exec, x, Real(2), x, Real(3), y);
  expect_mapped(y, x, [](double kc) { return cel(kc, 2, kc, 3); });
}

TEST(EllipticViews, EveryOverloadMatchesItsScalarFunction) { expect_overloads_match_scalars<Exec, double>(); }

TEST(EllipticViews, EveryOverloadWorksOnTheHostInFloat) { expect_overloads_match_scalars<Host, float>(); }

TEST(EllipticViews, TheIncompleteAndOtherIntegralsMatchTheirScalarFunctions) {
  const Exec exec;
  const auto x = ramp<Vector>(50), y = blank<Vector>(50), z = blank<Vector>(50);
  ellint_1(exec, x, 2.0, y);
  expect_mapped(y, x, [](double k) { return ellint_1(k, 2); });
  ellint_2(exec, 0.5, x, y);
  expect_mapped(y, x, [](double phi) { return ellint_2(0.5, phi); });
  ellint_3(exec, 0.5, x, 2.0, y);
  expect_mapped(y, x, [](double nu) { return ellint_3(0.5, nu, 2); });
  ellint_1_m(exec, -3.0, x, y);
  expect_mapped(y, x, [](double phi) { return ellint_1_m(-3, phi); });
  ellint_2_m(exec, x, 2.0, y);
  expect_mapped(y, x, [](double m) { return ellint_2_m(m, 2); });
  ellint_3_m(exec, 1.25, x, 0.5, y);
  expect_mapped(y, x, [](double nu) { return ellint_3_m(1.25, nu, 0.5); });
  ellint_rf(exec, x, 2.0, 3.0, y);
  expect_mapped(y, x, [](double t) { return ellint_rf(t, 2, 3); });
  ellint_rd(exec, 2.0, 3.0, x, y);
  expect_mapped(y, x, [](double t) { return ellint_rd(2, 3, t); });
  ellint_rj(exec, 2.0, 3.0, 4.0, x, y);
  expect_mapped(y, x, [](double p) { return ellint_rj(2, 3, 4, p); });
  ellint_rc(exec, x, 2.0, y);
  expect_mapped(y, x, [](double t) { return ellint_rc(t, 2); });
  comp_ellint_1_m(exec, x, y);
  expect_mapped(y, x, [](double m) { return comp_ellint_1_m(m); });
  comp_ellint_2_m(exec, x, y);
  expect_mapped(y, x, [](double m) { return comp_ellint_2_m(m); });
  comp_ellint_12_m(exec, x, y, z);
  expect_mapped(y, x, [](double m) { return comp_ellint_12_m(m).K; });
  expect_mapped(z, x, [](double m) { return comp_ellint_12_m(m).E; });
  comp_ellint_1_derivative(exec, x, y);
  expect_mapped(y, x, [](double k) { return comp_ellint_1_derivative(k); });
  comp_ellint_2_derivative(exec, x, y);
  expect_mapped(y, x, [](double k) { return comp_ellint_2_derivative(k); });
}

TEST(EllipticViews, TheLoopsFunctionsMatchTheirScalarFunctions) {
  const Exec exec;
  const auto x = ramp<Vector>(50);
  const Vector y[] = {blank<Vector>(50), blank<Vector>(50), blank<Vector>(50), blank<Vector>(50)};
  constexpr double twice_the_bound = 32;
  const auto expect = [&](int i, auto function) { expect_mapped(y[i], x, function, twice_the_bound); };
  current_loop_field(exec, 2.0, 3.0, x, 4.0, y[0], y[1]);
  expect(0, [](double r) { return current_loop_field(2, 3, r, 4).radial; });
  expect(1, [](double r) { return current_loop_field(2, 3, r, 4).axial; });
  current_loop_flux(exec, 2.0, 3.0, x, 4.0, y[0]);
  expect(0, [](double r) { return current_loop_flux(2, 3, r, 4); });
  current_loop_vector_potential(exec, 2.0, 3.0, x, 4.0, y[0]);
  expect(0, [](double r) { return current_loop_vector_potential(2, 3, r, 4); });
  current_loop_field_gradient(exec, 2.0, 3.0, x, 4.0, y[0], y[1], y[2], y[3]);
  expect(0, [](double r) { return current_loop_field_gradient(2, 3, r, 4).radial_dr; });
  expect(1, [](double r) { return current_loop_field_gradient(2, 3, r, 4).radial_dz; });
  expect(2, [](double r) { return current_loop_field_gradient(2, 3, r, 4).axial_dr; });
  expect(3, [](double r) { return current_loop_field_gradient(2, 3, r, 4).axial_dz; });
  coaxial_loops_inductance(exec, 2.0, x, 4.0, y[0]);
  expect(0, [](double b) { return coaxial_loops_inductance(2, b, 4); });
  coaxial_loops_force(exec, 2.0, 3.0, x, 5.0, 4.0, y[0]);
  expect(0, [](double b) { return coaxial_loops_force(2, 3, b, 5, 4); });
  solenoid_field(exec, 2.0, 5.0, 3.0, x, 4.0, y[0], y[1]);
  expect(0, [](double r) { return solenoid_field(2, 5, 3, r, 4).radial; });
  expect(1, [](double r) { return solenoid_field(2, 5, 3, r, 4).axial; });
}

TEST(EllipticViews, TheWindingsFunctionsMatchTheirScalarFunctions) {
  const Exec exec;
  const auto x = ramp<Vector>(2), y = blank<Vector>(2), z = blank<Vector>(2);
  constexpr double twice_the_least_bound = 90;
  const auto expect = [&](const Vector& result, auto function) {
    expect_mapped(result, x, function, twice_the_least_bound);
  };
  thick_coil_field(exec, 0.5, 2.0, 5.0, 3.0, x, 4.0, y, z);
  expect(y, [](double r) { return thick_coil_field(0.5, 2, 5, 3, r, 4).radial; });
  expect(z, [](double r) { return thick_coil_field(0.5, 2, 5, 3, r, 4).axial; });
  current_loop_inductance(exec, 2.0, x, y);
  expect(y, [](double wire_radius) { return current_loop_inductance(2, wire_radius); });
  solenoid_inductance(exec, 2.0, x, 3.0, y);
  expect(y, [](double length) { return solenoid_inductance(2, length, 3); });
  thick_coil_inductance(exec, 1.0, 2.0, x, 3.0, y);
  expect(y, [](double length) { return thick_coil_inductance(1, 2, length, 3); });
}

TEST(EllipticViews, AwkwardSizesWriteEveryElementAndNoOther) {
  for (const int n : {0, 1, 31, 32, 33, 96, 97, 127, 128, 129, 1000, 4099}) {
    const auto k = ramp<Vector>(n);
    const auto padded = blank<Vector>(n + 200);
    const Vector result = Kokkos::subview(padded, Range(1, n + 1));
    comp_ellint_1(Exec(), k, result);
    expect_mapped(result, k, [](double x) { return comp_ellint_1(x); });
    const auto host = on_host(padded);
    EXPECT_EQ(std::count(host.data(), host.data() + host.size(), untouched), 200) << n;
  }
}

TEST(EllipticViews, LayoutsMayDifferAndHaveGaps) {
  const auto k = ramp<Kokkos::View<double***, Kokkos::LayoutLeft, Exec>>(5, 3, 7);
  const auto nu = ramp<Kokkos::View<double***, Kokkos::LayoutRight, Exec>>(5, 3, 7);
  const auto whole = blank<Kokkos::View<double****, Kokkos::LayoutRight, Exec>>(5, 4, 7, 2);
  comp_ellint_3(Exec(), k, nu, Kokkos::subview(whole, ALL, Range(0, 3), ALL, 1));
  const auto host_k = on_host(k);
  const auto host_nu = on_host(nu);
  const auto host = on_host(whole);
  for (int n = 0; n < 5 * 3 * 7; ++n) {
    const int i = n % 5, j = n / 5 % 3, l = n / 15;
    ASSERT_TRUE(agrees(host(i, j, l, 1), comp_ellint_3(host_k(i, j, l), host_nu(i, j, l))));
  }
  EXPECT_EQ(std::count(host.data(), host.data() + host.size(), untouched), 5 * 4 * 7 * 2 - 5 * 3 * 7);
}

TEST(EllipticViews, PaddingIsLeftAlone) {
  using Matrix = Kokkos::View<double**, Kokkos::LayoutLeft, Exec>;
  const auto whole = blank<Matrix>(4, 3);
  const Matrix top = Kokkos::subview(whole, Range(0, 3), ALL);
  comp_ellint_2(Exec(), 1, top);
  const auto host = on_host(whole);
  for (int n = 0; n < 12; ++n) EXPECT_EQ(host.data()[n], n % 4 == 3 ? untouched : 1) << n;
}

TEST(EllipticViews, RanksZeroAndEightWork) {
  const auto scalar = ramp<Kokkos::View<double, Exec>>();
  comp_ellint_1(Exec(), scalar, scalar);
  EXPECT_TRUE(agrees(on_host(scalar)(), comp_ellint_1(0.5)));

  const auto k = ramp<Kokkos::View<double********, Kokkos::LayoutLeft, Exec>>(2, 1, 1, 1, 1, 1, 1, 3);
  const auto K = blank<Kokkos::View<double********, Kokkos::LayoutRight, Exec>>(2, 1, 1, 1, 1, 1, 1, 3);
  comp_ellint_1(Exec(), k, K);
  const auto host = on_host(K);
  for (int n = 0; n < 6; ++n)
    EXPECT_TRUE(agrees(host(n % 2, 0, 0, 0, 0, 0, 0, n / 2), comp_ellint_1((n + 1) / 7.0)));
}

TEST(EllipticViews, AResultMayBeTheInput) {
  const auto k = ramp<Vector>(300);
  const auto K = ramp<Vector>(300);
  const auto E = blank<Vector>(300);
  comp_ellint_12(Exec(), K, K, E);
  expect_mapped(K, k, [](double x) { return comp_ellint_1(x); });
  expect_mapped(E, k, [](double x) { return comp_ellint_2(x); });
}

TEST(EllipticViews, InterleavedSlicesAreValid) {
  const auto pairs = ramp<Kokkos::View<double**, Kokkos::LayoutRight, Exec>>(50, 2);
  comp_ellint_2(Exec(), Kokkos::subview(pairs, ALL, 0), Kokkos::subview(pairs, ALL, 1));
  const auto host = on_host(pairs);
  for (int i = 0; i < 50; ++i) ASSERT_TRUE(agrees(host(i, 1), comp_ellint_2(host(i, 0))));
}

TEST(EllipticViews, ADoubleResultMakesTheEvaluationDouble) {
  const Kokkos::View<const float*, Exec> k = ramp<Kokkos::View<float*, Exec>>(50);
  const auto K = blank<Vector>(50);
  comp_ellint_1(Exec(), k, K);
  expect_mapped(K, k, [](double x) { return comp_ellint_1(x); });
}

TEST(EllipticViews, UnequalExtentsAreRejectedBeforeAnyWrite) {
  const auto three = ramp<Vector>(3);
  const auto four = blank<Vector>(4);
  EXPECT_EQ(rejection([&] { comp_ellint_1(Exec(), three, four); }),
            "trispike::comp_ellint_1: k has extents (3) but result has (4)");
  EXPECT_EQ(rejection([&] { comp_ellint_12(Exec(), four, four, three); }),
            "trispike::comp_ellint_12: E has extents (3) but K has (4)");
  EXPECT_EQ(rejection([&] { cel(Exec(), four, 1.0, three, 1.0, four); }),
            "trispike::cel: a has extents (3) but result has (4)");
  expect_mapped(four, four, [](double) { return untouched; });

  using Matrix = Kokkos::View<double**, Exec>;
  EXPECT_EQ(rejection([] { comp_ellint_2(Exec(), Matrix("k", 2, 3), Matrix("E", 3, 2)); }),
            "trispike::comp_ellint_2: k has extents (2, 3) but result has (3, 2)");
}

TEST(EllipticViews, OverlapIsRejected) {
  const auto whole = ramp<Vector>(8);
  const auto part = [&](int first) { return Vector(Kokkos::subview(whole, Range(first, first + 4))); };
  EXPECT_EQ(
      rejection([&] { comp_ellint_1(Exec(), part(0), part(3)); }),
      "trispike::comp_ellint_1: k overlaps result, which starts 24 bytes after it; both have extents (4)");
  EXPECT_NE(rejection([&] { comp_ellint_1(Exec(), part(3), part(0)); }), "accepted");
  EXPECT_NE(rejection([&] { comp_ellint_12(Exec(), part(0), part(4), part(4)); }), "accepted");
  const auto one = [&](int place) { return Vector(Kokkos::subview(whole, Range(place, place + 1))); };
  EXPECT_NE(rejection([&] {
              current_loop_field_gradient(Exec(), 1.0, 1.0, 0.5, 0.5, one(0), one(1), one(2), one(2));
            }),
            "accepted");
  EXPECT_EQ(rejection([&] { comp_ellint_1(Exec(), part(0), part(4)); }), "accepted");
  EXPECT_EQ(rejection([&] { comp_ellint_1(Exec(), part(4), part(0)); }), "accepted");
}

std::vector<std::string> events;

TEST(EllipticViews, ACallIsOneLabelledKernelAndNoAllocation) {
  namespace tools = Kokkos::Tools::Experimental;
  const auto k = ramp<Vector>(10);
  const Exec exec;
  events.clear();
  tools::set_begin_parallel_for_callback(
      [](const char* label, std::uint32_t, std::uint64_t*) { events.emplace_back(label); });
  tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t) {
    events.emplace_back("allocation");
  });
  comp_ellint_2_kc(exec, k, k);
  tools::set_begin_parallel_for_callback(nullptr);
  tools::set_allocate_data_callback(nullptr);
  EXPECT_EQ(events, std::vector<std::string>{"trispike::comp_ellint_2_kc"});
}

}  // namespace
