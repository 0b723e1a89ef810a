// Each C function of the elliptic module passes its arguments to the C++ function of its name.
#include <gtest/gtest.h>
#include <trispike/trispike_elliptic.h>

#include <bit>
#include <span>
#include <trispike/elliptic.hpp>

namespace {

trispike_array array_of(const double* data, std::initializer_list<int64_t> extents = {},
                        std::initializer_list<int64_t> strides = {}) {
  return trispike_array_of(data, TRISPIKE_DOUBLE, static_cast<int>(extents.size()), extents.begin(),
                           strides.size() == 0 ? nullptr : strides.begin());
}

/// The two sides are compiled with different optimisations, so they may fuse different operations.
void expect_close(double found, double exact) { EXPECT_NEAR(found, exact, 1e-14 * std::abs(exact)); }

template <class... Arrays>
void expect_call(const char* name, int (*function)(Arrays...), std::initializer_list<double> inputs,
                 std::span<const double> exact) {
  SCOPED_TRACE(name);
  constexpr std::size_t count = sizeof...(Arrays);
  std::array<double, count> values{};
  std::ranges::copy(inputs, values.begin());
  std::array<trispike_array, count> arrays{};
  for (std::size_t i = 0; i < count; ++i) arrays[i] = array_of(&values[i], {1});
  ASSERT_EQ(std::apply([&](const auto&... array) { return function(&array...); }, arrays), TRISPIKE_OK)
      << trispike_last_error();
  for (std::size_t i = 0; i < exact.size(); ++i) expect_close(values[count - exact.size() + i], exact[i]);
}

template <class Result>
auto as_array(const Result& result) {
  constexpr std::size_t bytes = sizeof(Result);
  return std::bit_cast<std::array<double, bytes / sizeof(double)>>(result);
}

#define EXPECT_CALL_OF(name, ...) \
  expect_call(#name, trispike_##name, {__VA_ARGS__}, as_array(trispike::name(__VA_ARGS__)))

TEST(CElliptic, HasEveryFunction) {
  const double a = 0.3, b = 0.45, c = 0.6, d = 0.8, e = 1.1, f = 1.7;
  EXPECT_CALL_OF(comp_ellint_1, a);
  EXPECT_CALL_OF(comp_ellint_2, a);
  EXPECT_CALL_OF(comp_ellint_12, a);
  EXPECT_CALL_OF(comp_ellint_3, a, b);
  EXPECT_CALL_OF(comp_ellint_1_kc, a);
  EXPECT_CALL_OF(comp_ellint_2_kc, a);
  EXPECT_CALL_OF(comp_ellint_12_kc, a);
  EXPECT_CALL_OF(comp_ellint_3_kc, a, b);
  EXPECT_CALL_OF(comp_ellint_1_m, a);
  EXPECT_CALL_OF(comp_ellint_2_m, a);
  EXPECT_CALL_OF(comp_ellint_12_m, a);
  EXPECT_CALL_OF(comp_ellint_1_derivative, a);
  EXPECT_CALL_OF(comp_ellint_2_derivative, a);
  EXPECT_CALL_OF(cel, a, b, c, d);
  EXPECT_CALL_OF(ellint_1, a, b);
  EXPECT_CALL_OF(ellint_2, a, b);
  EXPECT_CALL_OF(ellint_3, a, b, c);
  EXPECT_CALL_OF(ellint_1_m, a, b);
  EXPECT_CALL_OF(ellint_2_m, a, b);
  EXPECT_CALL_OF(ellint_3_m, a, b, c);
  EXPECT_CALL_OF(ellint_rf, a, b, c);
  EXPECT_CALL_OF(ellint_rd, a, b, c);
  EXPECT_CALL_OF(ellint_rj, a, b, c, d);
  EXPECT_CALL_OF(ellint_rc, a, b);
  EXPECT_CALL_OF(current_loop_field, a, b, c, d);
  EXPECT_CALL_OF(current_loop_field_gradient, a, b, c, d);
  EXPECT_CALL_OF(current_loop_flux, a, b, c, d);
  EXPECT_CALL_OF(current_loop_vector_potential, a, b, c, d);
  EXPECT_CALL_OF(coaxial_loops_inductance, a, b, c);
  EXPECT_CALL_OF(coaxial_loops_force, a, b, c, d, e);
  EXPECT_CALL_OF(solenoid_field, a, b, c, d, e);
  EXPECT_CALL_OF(thick_coil_field, a, b, c, d, e, f);
  EXPECT_CALL_OF(current_loop_inductance, f, a);
  EXPECT_CALL_OF(solenoid_inductance, a, b, c);
  EXPECT_CALL_OF(thick_coil_inductance, a, b, c, d);
}

TEST(CElliptic, WalksAnyStridesAndWorksInPlace) {
  // The interior of a 5 x 6 x 7 array, beside a transposed array and a number
  std::vector<double> field(210, 0.5), angles(60);
  for (int i = 0; i < 60; ++i) angles[i] = 0.01 * i;
  const int nu = -2;
  const trispike_array interior = array_of(&field[50], {3, 4, 5}, {42, 7, 1}),
                       phi = array_of(angles.data(), {3, 4, 5}, {1, 3, 12}),
                       number = trispike_array_of(&nu, TRISPIKE_INT32, 0, nullptr, nullptr);
  ASSERT_EQ(trispike_ellint_3(&interior, &number, &phi, &interior), TRISPIKE_OK);
  for (int at = 0; at < 210; ++at) {
    const int i = at / 42 - 1, j = at / 7 % 6 - 1, k = at % 7 - 1;
    const bool is_inside = std::min({i, j, k}) >= 0 && i < 3 && j < 4 && k < 5;
    expect_close(field[at], is_inside ? trispike::ellint_3(0.5, -2.0, angles[i + 3 * j + 12 * k]) : 0.5);
  }
}

TEST(CElliptic, SumsLoopsSegmentsAndArcs) {
  using Vector = Kokkos::Array<double, 3>;
  const std::array<Vector, 2> centres{{{0, 0, 0}, {0, 0, 1}}}, axes{{{0, 0, 1}, {0, 0, 2}}},
      starts{{{2, 0, 0}, {0, 2, 1}}};
  const Vector point{0.5, 0, 0.25};
  const double radius = 2, angle = 1, currents[] = {3, 5};
  const int first = 0;
  Vector sum{};
  const trispike_array C = array_of(centres[0].data(), {2, 3}), A = array_of(axes[0].data(), {2, 3}),
                       S = array_of(starts[0].data(), {2, 3}), R = array_of(&radius), T = array_of(&angle),
                       I = array_of(currents, {2}), P = array_of(point.data(), {1, 3}),
                       out = array_of(sum.data(), {1, 3}),
                       own = trispike_array_of(&first, TRISPIKE_INT32, 0, nullptr, nullptr);
  const auto expect_sum = [&](int code, const Vector& exact) {
    EXPECT_EQ(code, TRISPIKE_OK) << trispike_last_error();
    for (int i = 0; i < 3; ++i)
      EXPECT_NEAR(sum[i], exact[i], 1e-14 * std::hypot(exact[0], exact[1], exact[2]));
  };
  const auto lower = trispike::current_loop_field(2.0, 3.0, 0.5, 0.25),
             upper = trispike::current_loop_field(2.0, 5.0, 0.5, -0.75);
  expect_sum(trispike_coil_field(&C, &A, &R, &I, &P, &out, nullptr),
             {lower.radial + upper.radial, 0, lower.axial + upper.axial});
  expect_sum(trispike_coil_vector_potential(&C, &A, &R, &I, &P, &out, &own),
             {0, trispike::current_loop_vector_potential(2.0, 5.0, 0.5, -0.75), 0});
  expect_sum(trispike_wire_field(&C, &S, &I, &P, &out, &own),
             trispike::wire_field(centres[1], starts[1], 5.0, point));
  expect_sum(trispike_wire_vector_potential(&C, &S, &I, &P, &out, &own),
             trispike::wire_vector_potential(centres[1], starts[1], 5.0, point));
  expect_sum(trispike_arc_field(&C, &A, &S, &T, &I, &P, &out, &own),
             trispike::arc_field(centres[1], axes[1], starts[1], angle, 5.0, point));
  expect_sum(trispike_arc_vector_potential(&C, &A, &S, &T, &I, &P, &out, &own),
             trispike::arc_vector_potential(centres[1], axes[1], starts[1], angle, 5.0, point));
}

TEST(CElliptic, RefusesBadArrays) {
  std::vector<double> values(12, 0.5);
  const trispike_array low = array_of(values.data(), {4}), shifted = array_of(&values[1], {4}),
                       high = array_of(&values[6], {3}), same = array_of(&values[6], {4}, {0}),
                       vectors = array_of(values.data(), {1, 3}), pairs = array_of(&values[6], {1, 2}),
                       sums = array_of(&values[9], {1, 3}),
                       integers = {values.data(), TRISPIKE_INT64, 1, {4}, {1}};
  const auto expect = [&](int code, const std::string& words) {
    const std::string message = trispike_last_error();
    EXPECT_TRUE(code == TRISPIKE_ERROR_ARGUMENT && message.find(words) != std::string::npos &&
                values == std::vector<double>(12, 0.5))
        << words << ": " << message;
  };
  expect(trispike_comp_ellint_1(nullptr, &low), "k is NULL");
  expect(trispike_comp_ellint_1(&low, &shifted), "k overlaps result");
  expect(trispike_comp_ellint_1(&low, &high), "k has extents (4), but result has (3)");
  expect(trispike_comp_ellint_1(&low, &same), "overlaps itself");
  expect(trispike_comp_ellint_1(&low, &integers), "needs real numbers");
  expect(trispike_comp_ellint_1(&integers, &low), "k holds TRISPIKE_INT64");
  expect(trispike_comp_ellint_12(&low, &low, &low), "first_kind overlaps second_kind");
  expect(trispike_wire_field(&vectors, &pairs, &low, &vectors, &sums, nullptr), "a vector has 3 components");
  expect(trispike_wire_field(&vectors, &vectors, &low, &vectors, &sums, nullptr),
         "currents has extents (4), but starts has (1, 3)");
  expect(trispike_wire_field(&vectors, &vectors, &low, &vectors, &vectors, nullptr), "overlaps points");
}

}  // namespace
