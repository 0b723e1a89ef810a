// The coil calls: accuracy, every way of sharing the work among teams, and refusals.
#include <trispike/coil.hpp>
#include <trispike/current_loop.hpp>

#include <numbers>

#include "coil_sums.hpp"
#include "loop_tables.hpp"

namespace elliptic_test {
namespace {

using trispike::coil_field;
using trispike::detail::elliptic::choose_coil_shape;

template <class C>
Sums sum_loops(const std::vector<Loop>& loops, const std::vector<Vector>& points) {
  return sum_elements<C>(loops, points);
}

/// The sums at a point from the functions of one loop, and the documented bounds on the error over eps.
struct Expected {
  std::array<long double, 3> field{}, potential{};
  double field_bound = 0, potential_bound = 0;

  Expected(const std::vector<Loop>& loops, const Vector& point) {
    for (const auto& [centre, axis, a, current] : loops) {
      Vector n, outward;
      double z = 0;
      for (int i = 0; i < 3; ++i) n[i] = axis[i] / norm(axis);
      for (int i = 0; i < 3; ++i) z += n[i] * (point[i] - centre[i]);
      for (int i = 0; i < 3; ++i) outward[i] = point[i] - centre[i] - z * n[i];
      const double r = norm(outward), gap = std::hypot(a - r, z);
      const auto H = trispike::current_loop_field(a, current, r, z);
      const double A = trispike::current_loop_vector_potential(a, current, r, z);
      for (int i = 0; i < 3; ++i) {
        field[i] += H.radial * outward[i] / r + H.axial * n[i];
        potential[i] +=
            A / r * (n[(i + 1) % 3] * outward[(i + 2) % 3] - n[(i + 2) % 3] * outward[(i + 1) % 3]);
      }
      field_bound += 16 * std::hypot(H.radial, H.axial) * (1 + a / gap);
      potential_bound += 16 * std::hypot(H.radial, H.axial) * (a + gap);
    }
  }

  static Vector rounded(const std::array<long double, 3>& x) {
    return {static_cast<double>(x[0]), static_cast<double>(x[1]), static_cast<double>(x[2])};
  }
};

/// Random loops and points, exact in float.
struct Scene {
  std::vector<Loop> loops;
  std::vector<Vector> points;

  Scene(int loop_count, int point_count) : loops(loop_count), points(point_count) {
    std::mt19937 generator(loop_count + point_count);
    const auto draw = [&] { return double{std::uniform_real_distribution<float>(-1, 1)(generator)}; };
    for (Loop& loop : loops)
      loop = {{draw(), draw(), draw()}, {draw(), draw(), draw()}, std::abs(draw()), draw()};
    for (Vector& point : points) point = {draw(), draw(), draw()};
  }
};

template <class C>
void expect_right_sums(int loop_count, int point_count) {
  SCOPED_TRACE(std::to_string(loop_count) + " loops at " + std::to_string(point_count) + " points");
  const Scene scene(loop_count, point_count);
  const Sums sums = sum_loops<C>(scene.loops, scene.points);
  constexpr double eps = std::numeric_limits<typename C::Real>::epsilon();
  // An odd stride visits every place in a team.
  for (int i = point_count - 1; i >= 0; i -= 1 + point_count / 2000 * 2) {
    const Expected expected(scene.loops, scene.points[i]);
    ASSERT_LE(distance(sums.field[i], Expected::rounded(expected.field)), eps * expected.field_bound) << i;
    ASSERT_LE(distance(sums.potential[i], Expected::rounded(expected.potential)),
              eps * expected.potential_bound)
        << i;
  }
}

template <class C>
using Coil = ValueTest<C>;
TYPED_TEST_SUITE(Coil, Cases, );

TYPED_TEST(Coil, OneLoopMatchesMpmath) {
  int checked = 0;
  for (const auto& [x, exact] : placed_loop_table) {
    if (!std::all_of(x.begin(), x.end(), [](double y) { return TestFixture::rounded(y) == y; })) continue;
    const Sums sums =
        sum_loops<TypeParam>({{{x[0], x[1], x[2]}, {x[3], x[4], x[5]}, x[6], x[7]}}, {{x[8], x[9], x[10]}});
    const Vector H{exact[0].value, exact[1].value, exact[2].value},
        A{exact[3].value, exact[4].value, exact[5].value};
    const double a = x[6], gap = exact[6].value;
    EXPECT_LE(distance(sums.field[0], H), 16 * this->eps * norm(H) * (1 + a / gap)) << PrintToString(x);
    EXPECT_LE(distance(sums.potential[0], A), 16 * this->eps * norm(H) * (a + gap)) << PrintToString(x);
    ++checked;
  }
  EXPECT_GE(checked, 10);
}

TYPED_TEST(Coil, TheAxisAndExtremeScalesAreNoSpecialCases) {
  const int range = TestFixture::Limits::max_exponent;
  for (const double a : {std::ldexp(1, -range / 2), 1.0, std::ldexp(1, range / 8)}) {
    for (const double height : {0.0, 0.75, std::ldexp(1, range / 4)}) {
      const Sums sums = sum_loops<TypeParam>({{{}, {0, -a, 0}, a, 2}}, {{0, a * height, 0}});
      const double exact = -1 / a / std::pow(std::hypot(1, height), 3);
      EXPECT_LE(distance(sums.field[0], {0, exact, 0}), 16 * this->eps * -exact) << a << ' ' << height;
      EXPECT_EQ(sums.potential[0], Vector{});
    }
  }
}

TYPED_TEST(Coil, EveryShapeGivesTheRightSums) {
  for (const int loops : {0, 1, 3, 17, 128, 129, 300}) {
    for (const int points : {0, 1, 2, 7, 9, 131}) expect_right_sums<TypeParam>(loops, points);
  }
  ASSERT_GT(choose_coil_shape(33001, 1).slices, 1);
  expect_right_sums<TypeParam>(33001, 1);
  ASSERT_GT(choose_coil_shape(4200, 11).slices, 1);
  expect_right_sums<TypeParam>(4200, 11);
  ASSERT_EQ(choose_coil_shape(5, 66001).lanes, 4);
  expect_right_sums<TypeParam>(5, 66001);
}

TYPED_TEST(Coil, APointOnAWireIsNaNAndChangesNoOther) {
  for (const int loop_count : {2, 4200}) {
    Scene scene(loop_count, 12);
    scene.loops.front() = {{0, 0, 0.25}, {0, 0, 1}, this->rounded(0.3), 1};
    scene.loops.back() = {{1, 1, 1}, {1, 2, 2}, 3, 1};
    const Sums before = sum_loops<TypeParam>(scene.loops, scene.points);
    const std::vector<Vector> bad{{0, -this->rounded(0.3), 0.25}, {3, -1, 2}, {0, nan, 0}, {inf, 0, 0}};
    std::copy(bad.begin(), bad.end(), scene.points.begin());
    const Sums after = sum_loops<TypeParam>(scene.loops, scene.points);
    for (std::size_t i = 0; i < scene.points.size(); ++i) {
      if (i < bad.size()) {
        EXPECT_TRUE(is_nan(after.field[i]) && is_nan(after.potential[i])) << i;
      } else {
        EXPECT_TRUE(after.field[i] == before.field[i] && after.potential[i] == before.potential[i]) << i;
      }
    }
  }
  const Sums beside =
      sum_loops<TypeParam>({{{}, {0, 0, 1}, 1, 1}}, {{1 + this->eps, 0, 0}, {1, 0, this->eps}});
  for (const Vector& H : beside.field) EXPECT_NEAR(norm(H) * this->eps * 2 * std::numbers::pi, 1, 1e-3);
}

TYPED_TEST(Coil, ABadLoopGivesNaN) {
  const Vector up{0, 0, 1};
  for (const Loop& bad : std::vector<Loop>{{{}, up, 0, 1},
                                           {{}, up, -1, 1},
                                           {{}, up, inf, 1},
                                           {{}, up, nan, 1},
                                           {{}, {}, 1, 1},
                                           {{}, {inf, 0, 0}, 1, 1},
                                           {{}, {0, nan, 1}, 1, 1},
                                           {{inf, 0, 0}, up, 1, 1},
                                           {{}, up, 1, nan},
                                           {{}, up, 1, inf}}) {
    const Sums sums = sum_loops<TypeParam>({{{}, up, 1, 1}, bad}, {{0.1, 0.2, 0.3}});
    EXPECT_TRUE(is_nan(sums.field[0]) && is_nan(sums.potential[0]));
  }
}

TEST(CoilLarge, FewLoopsAtAMillionPoints) {
  ASSERT_EQ(choose_coil_shape(2, 1048601).width, 512);
  expect_right_sums<Case<Device, double>>(2, 1048601);
}

using Matrix = Kokkos::View<double**>;
using Column = Kokkos::View<double*>;

TEST(CoilViews, ANumberStandsForEveryLoopAndTypesMayDiffer) {
  const Kokkos::View<int*[3], Kokkos::LayoutLeft> centres("centres", 4), axes("axes", 4), points("points", 2);
  const Kokkos::View<float**, Kokkos::LayoutLeft> field("field", 2, 3);
  Kokkos::deep_copy(Kokkos::subview(axes, Kokkos::ALL, 1), 5);
  coil_field(Device(), centres, axes, 2, 3.0, points, field);
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field);
  for (int i = 0; i < 6; ++i) EXPECT_EQ(host(i / 3, i % 3), i % 3 == 1 ? 3 : 0);
}

TEST(CoilViews, BadExtentsAndOverlapAreRefusedBeforeAnyWrite) {
  const Matrix centres("centres", 2, 3), axes("axes", 2, 3), points("points", 4, 3), field("field", 4, 3),
      flat("flat", 4, 2);
  const Column two("two", 2), five("five", 5);
  Kokkos::deep_copy(field, -7);
  const auto refusal = [](const auto&... arguments) -> std::string {
    try {
      coil_field(Device(), arguments...);
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "accepted";
  };
  const std::string name = "trispike::coil_field: ";
  EXPECT_EQ(refusal(centres, points, two, two, points, field),
            name + "axes has extents (4, 3) but centres has (2, 3)");
  EXPECT_EQ(refusal(centres, axes, five, two, points, field),
            name + "radii has extents (5) but centres has (2, 3)");
  EXPECT_EQ(refusal(centres, axes, two, five, points, field),
            name + "currents has extents (5) but centres has (2, 3)");
  EXPECT_EQ(refusal(centres, axes, two, two, axes, field),
            name + "field has extents (4, 3) but points has (2, 3)");
  EXPECT_EQ(refusal(centres, axes, two, two, flat, field),
            name + "points has extents (4, 2) but needs 3 columns, for x, y and z");
  EXPECT_EQ(refusal(centres, axes, two, two, points, flat),
            name + "field has extents (4, 2) but needs 3 columns, for x, y and z");
  EXPECT_EQ(refusal(flat, axes, two, two, points, field),
            name + "centres has extents (4, 2) but needs 3 columns, for x, y and z");
  EXPECT_TRUE(refusal(centres, axes, two, two, field, field).starts_with(name + "points overlaps field"));
  EXPECT_TRUE(refusal(centres, axes, Column(field.data() + 3, 2), two, points, field)
                  .starts_with(name + "radii overlaps field"));
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field);
  EXPECT_EQ(std::count(host.data(), host.data() + host.size(), -7), 12);
}

}  // namespace
}  // namespace elliptic_test
