// Straight segments and arcs: accuracy, the places where textbook formulas cancel, bad elements, and points
// on a coil's own wires.
#include <trispike/wire.hpp>

#include "biot_savart.hpp"
#include "element_tables.hpp"

namespace elliptic_test {
namespace {

constexpr double pi = std::numbers::pi;
constexpr Vector up{0, 0, 1};
constexpr int sweep_cases = 2000;

template <class C>
class Wires : public ValueTest<C> {
 protected:
  using Base = ValueTest<C>;
  using Real = typename C::Real;
  using Point = Kokkos::Array<Real, 3>;
  using Base::eps;
  using Base::power;
  using Base::rounded;
  using Base::uniform;

  static Point narrow(const Vector& x) {
    return {static_cast<Real>(x[0]), static_cast<Real>(x[1]), static_cast<Real>(x[2])};
  }

  static Sums as_sums(const Point& H, const Point& A) { return {{{H[0], H[1], H[2]}}, {{A[0], A[1], A[2]}}}; }

  static Sums call_on_numbers(const Segment& segment, const Vector& point) {
    const Point start = narrow(segment.start), end = narrow(segment.end);
    const auto current = static_cast<Real>(segment.current);
    return as_sums(trispike::wire_field(start, end, current, narrow(point)),
                   trispike::wire_vector_potential(start, end, current, narrow(point)));
  }

  static Sums call_on_numbers(const Arc& arc, const Vector& point) {
    const Point centre = narrow(arc.centre), axis = narrow(arc.axis), start = narrow(arc.start);
    const auto angle = static_cast<Real>(arc.angle), current = static_cast<Real>(arc.current);
    return as_sums(trispike::arc_field(centre, axis, start, angle, current, narrow(point)),
                   trispike::arc_vector_potential(centre, axis, start, angle, current, narrow(point)));
  }

  /// Checks both calls on numbers and both over Views. The rows give an element's doubles, and then a point.
  template <class Element>
  static void expect_table(std::span<const ElementRow> table) {
    std::size_t checked = 0;
    for (const auto& [x, exact] : table) {
      if (!std::all_of(x.begin(), x.end(), [](double y) { return rounded(y) == y; })) continue;
      std::array<double, sizeof(Element) / sizeof(double)> members{};
      std::copy_n(x.begin(), members.size(), members.begin());
      const auto element = Kokkos::bit_cast<Element>(members);
      const Vector point{x[members.size()], x[members.size() + 1], x[members.size() + 2]};
      const Vector H{exact[0].value, exact[1].value, exact[2].value},
          A{exact[3].value, exact[4].value, exact[5].value};
      const double gap = exact[6].value, bound = 16 * eps * exact[7].value * (gap + size_of(element));
      for (const Sums& sums :
           {call_on_numbers(element, point), sum_elements<C, Element>({element}, {point})}) {
        EXPECT_LE(distance(sums.field[0], H), bound / gap) << PrintToString(x);
        EXPECT_LE(distance(sums.potential[0], A), bound) << PrintToString(x);
      }
      ++checked;
    }
    EXPECT_GE(2 * checked, table.size());
  }

  /// The errors of H and A at point i, as fractions of their bounds.
  template <class Element>
  static std::array<double, 2> errors(const Sums& sums, std::size_t i, const std::vector<Element>& elements,
                                      const Vector& point) {
    const BiotSavart exact(elements, point);
    return {distance(sums.field[i], exact.field()) / (eps * exact.field_bound),
            distance(sums.potential[i], exact.potential()) / (eps * exact.potential_bound)};
  }

  /// draw() gives an element and a place. The point lies at a random distance from that place.
  template <class Draw>
  void expect_bounds_on_sweep(const char* name, Draw draw) {
    std::array<double, 2> worst{};
    for (int i = 0; i < sweep_cases; ++i) {
      const auto [element, place] = draw();
      const double reach =
          size_of(element) * (i % 2 == 0 ? power(10 - Base::Limits::digits, 30) : power(-4, 3));
      const Vector point = shifted(place, reach, random_vector());
      const auto error = errors(call_on_numbers(element, point), 0, std::vector{element}, point);
      for (int j = 0; j < 2; ++j) {
        ASSERT_LE(error[j], 1) << name << " case " << i << ", quantity " << j;
        worst[j] = std::max(worst[j], error[j]);
      }
    }
    std::printf("%s: worst errors of H and A, in place of the bound's 16: %.2f, %.2f\n", name, 16 * worst[0],
                16 * worst[1]);
  }

  /// Leaves out nothing at even points, and some element at odd ones.
  template <class Element>
  void expect_right_sums(const std::vector<Element>& elements, std::size_t point_count) {
    std::vector<Vector> points(point_count);
    std::generate(points.begin(), points.end(), [&] { return random_vector(); });
    std::vector<int> own(point_count, -1);
    for (std::size_t i = 1; i < point_count; i += 2) own[i] = static_cast<int>(elements.size() - i);
    const Sums sums = sum_elements<C>(elements, points, indices(own));
    for (std::size_t i = 0; i < std::min<std::size_t>(point_count, 4); ++i) {
      std::vector<Element> others = elements;
      if (own[i] >= 0) others.erase(others.begin() + own[i]);
      for (const double error : errors(sums, i, others, points[i]))
        EXPECT_LE(error, 1) << elements.size() << " elements, point " << i;
    }
  }

  static auto indices(const std::vector<int>& own) {
    Kokkos::View<int*, typename C::Exec> view("own", own.size());
    Kokkos::deep_copy(view, Kokkos::View<const int*, Kokkos::HostSpace>(own.data(), own.size()));
    return view;
  }

  static Vector shifted(const Vector& x, double factor, const Vector& y) {
    return {rounded(x[0] + factor * y[0]), rounded(x[1] + factor * y[1]), rounded(x[2] + factor * y[2])};
  }

  Vector random_vector() {
    return {rounded(uniform(-1, 1)), rounded(uniform(-1, 1)), rounded(uniform(-1, 1))};
  }

  double pick(std::initializer_list<double> choices) {
    return choices.begin()[static_cast<int>(uniform(0, choices.size()))];
  }

  Segment random_segment() { return {random_vector(), random_vector(), rounded(uniform(-2, 2))}; }

  Arc random_arc() {
    const double size = pick({uniform(0, 2 * pi), uniform(0, 20), power(-30, 0), 2 * pi - power(-30, 0), pi});
    return {random_vector(), random_vector(), random_vector(), rounded(pick({-1, 1}) * size),
            rounded(uniform(-2, 2))};
  }
};

TYPED_TEST_SUITE(Wires, Cases, );

TYPED_TEST(Wires, OneElementMatchesMpmath) {
  this->template expect_table<Segment>(segment_table);
  this->template expect_table<Arc>(arc_table);
}

TYPED_TEST(Wires, SegmentsHoldTheirBoundsOnASweep) {
  this->expect_bounds_on_sweep("segments", [&] {
    const Segment segment = this->random_segment();
    const double t = this->pick({0, 1, this->uniform(0, 1), this->uniform(-3, 3), this->power(0, 8)});
    return std::pair(segment, this->shifted(this->shifted(segment.start, -t, segment.start), t, segment.end));
  });
}

TYPED_TEST(Wires, ArcsHoldTheirBoundsOnASweep) {
  this->expect_bounds_on_sweep("arcs", [&] {
    const Arc arc = this->random_arc();
    const WideVector n = combination(1 / norm(arc.axis), wide_difference(arc.axis, {}));
    const WideVector along = cross(n, wide_difference(arc.start, arc.centre));
    // The place is on the axis, at an end, on the arc, in a small gap, or anywhere on the circle.
    const double t =
        this->pick({0, arc.angle, arc.angle * this->uniform(0, 1), arc.angle / 2 + pi, this->uniform(0, 7)});
    const double r = this->pick({0, 1, 1, 1});
    const WideVector step = combination(r * std::cos(t) - 1, cross(along, n), r * std::sin(t), along);
    Vector place = arc.start;
    for (int i = 0; i < 3; ++i) place[i] += static_cast<double>(step[i]);
    return std::pair(arc, place);
  });
}

TYPED_TEST(Wires, ASegmentAlongACoordinateAxisHasARelativeBoundEverywhere) {
  for (int i = 0; i < sweep_cases / 4; ++i) {
    const std::vector<Segment> wire{{{}, {0, 0, this->rounded(this->uniform(0.5, 2))}, 1}};
    const double z = this->pick({this->uniform(-1, 3), -this->power(-20, 20)});
    const Vector point =
        this->shifted({0, 0, z}, this->power(-12, 0) * (z < 0 ? 1e-6 : 1), this->random_vector());
    const Sums sums = this->call_on_numbers(wire[0], point);
    const BiotSavart exact(wire, point);
    // Beside the wire the quadrature's own error grows as 1 / distance, to 2^-52 at 2^-12.
    if (std::hypot(point[0], point[1]) < 0x1p-12 && z > 0) continue;
    ASSERT_LE(distance(sums.field[0], exact.field()), 16 * this->eps * norm(exact.field())) << i;
    ASSERT_LE(distance(sums.potential[0], exact.potential()), 16 * this->eps * norm(exact.potential())) << i;
  }
  const Sums beyond =
      sum_elements<TypeParam, Segment>({{{1, 1, 1}, {2, 4, 8}, 1}}, {{3, 7, 15}, {0, -2, -6}});
  for (const Vector& H : beyond.field) EXPECT_EQ(H, Vector{});
}

TYPED_TEST(Wires, ANearlyClosedArcDoesNotCancelFarAway) {
  const double angle = this->rounded(2 * pi), missing = -std::sin(angle);
  for (const double far : {4.0, 0x1p10, 0x1p20}) {
    const Vector point{0.5 * far, -far, 0.75 * far};
    const Sums arc = sum_elements<TypeParam, Arc>({{{}, up, {1, 0, 0}, angle, 1}}, {point});
    const Sums loop = sum_elements<Case<Host, double>, Loop>({{{}, up, 1, 1}}, {point});
    const BiotSavart gap(std::vector<Arc>{{{}, up, {1, 0, 0}, -missing, 1}}, point);
    Vector H = gap.field(), A = gap.potential();
    for (int i = 0; i < 3; ++i) {
      H[i] += loop.field[0][i];
      A[i] += loop.potential[0][i];
    }
    EXPECT_LE(distance(arc.field[0], H), 16 * this->eps * norm(H)) << far;
    EXPECT_LE(distance(arc.potential[0], A), 16 * this->eps * norm(A)) << far;
  }
}

TYPED_TEST(Wires, ExtremeScalesAreNoSpecialCases) {
  const int range = TestFixture::Limits::max_exponent;
  for (const double a : {std::ldexp(1, -range / 2), 1.0, std::ldexp(1, range / 8)}) {
    for (const double height : {0.75, std::ldexp(1, range / 3)}) {
      const Vector point{0, 0, a * height};
      const double slant = std::hypot(1, height), tolerance = 16 * this->eps;
      const Sums wire = sum_elements<TypeParam, Segment>({{{-a, 0, 0}, {a, 0, 0}, 2 * pi}}, {point});
      EXPECT_NEAR(wire.field[0][1] * a * height * slant, -1, tolerance) << a << ' ' << height;
      EXPECT_NEAR(wire.potential[0][0] / std::asinh(1 / height), 1, tolerance) << a << ' ' << height;
      const Sums arc = sum_elements<TypeParam, Arc>({{{}, {0, 0, a}, {0, -a, 0}, pi, 2 * pi}}, {point});
      EXPECT_NEAR(arc.field[0][0] * a * slant * (slant / height) * slant, 1, tolerance) << a << ' ' << height;
      EXPECT_NEAR(arc.potential[0][1] * slant, 1, tolerance) << a << ' ' << height;
    }
  }
}

TYPED_TEST(Wires, SumsAreRightAndLeaveOutEachPointsOwnElement) {
  ASSERT_GT(trispike::detail::elliptic::choose_coil_shape(4200, 11).slices, 1);
  for (const auto& [count, points] : {std::pair(3, 131), std::pair(130, 2), std::pair(4200, 11)}) {
    std::vector<Segment> segments(count + 1);
    std::generate(segments.begin(), segments.end(), [&] { return this->random_segment(); });
    this->expect_right_sums(segments, points);
    std::vector<Arc> arcs(std::min(count + 1, 300));
    std::generate(arcs.begin(), arcs.end(), [&] { return this->random_arc(); });
    this->expect_right_sums(arcs, points);
  }
}

TYPED_TEST(Wires, OwnWiresGiveTheForceBetweenTwoLoops) {
  const std::vector<Loop> loops{{{}, up, 1, 2}, {{0, 0, 0.5}, up, 0.75, 3}};
  const std::vector<Vector> on_wires{{1, 0, 0}, {0.75, 0, 0.5}, {1, 0, 0}, {1, 0, 0}};
  const Sums sums = sum_elements<TypeParam>(loops, on_wires, this->indices({0, 1, 1, 2}));
  const double force = this->at(Call::Force, {1, 2, 0.75, 3, 0.5})[0];
  // The axial part of I dl x H, summed round a loop, is -2 pi a I H_r.
  EXPECT_NEAR(-2 * pi * 0.75 * 3 * sums.field[1][0] / force, 1, 64 * this->eps);
  EXPECT_NEAR(-2 * pi * 1 * 2 * sums.field[0][0] / force, -1, 64 * this->eps);
  EXPECT_TRUE(is_nan(sums.field[2]) && is_nan(sums.field[3]));
}

TYPED_TEST(Wires, APointOnAWireIsNaNAndChangesNoOther) {
  const auto expect_nan_but_last = [](const auto& element, const std::vector<Vector>& points) {
    const Sums sums = sum_elements<TypeParam>(std::vector{element}, points);
    for (std::size_t i = 0; i + 1 < points.size(); ++i)
      EXPECT_TRUE(is_nan(sums.field[i]) && is_nan(sums.potential[i])) << i;
    const Sums alone = sum_elements<TypeParam>(std::vector{element}, {points.back()});
    EXPECT_TRUE(sums.field.back() == alone.field[0] && sums.potential.back() == alone.potential[0]);
  };
  const Vector end = this->shifted({}, 1, {0.2, 0.6, 1.4});
  expect_nan_but_last(Segment{{}, end, 1},
                      {{}, end, this->shifted({}, 0.5, end), {nan, 0, 0}, {0, inf, 0}, {1, 2, 3}});
  // The last point is on the circle, but not on the arc.
  expect_nan_but_last(Arc{{0, 0, 7}, up, {5, 0, 1}, 4, 1},
                      {{5, 0, 1}, {3, 4, 1}, {-5, 0, 1}, {nan, 0, 0}, {0, inf, 0}, {3, -4, 1}});
  expect_nan_but_last(Arc{{}, up, {5, 0, 0}, -7, 1}, {{3, 4, 0}, {-4, 3, 0}, {0, 0, 0}});
}

TYPED_TEST(Wires, ABadElementGivesNaNAndAnEmptyOneNothing) {
  const Vector x{1, 0, 0};
  const auto sums_of = [](const auto& element) {
    return sum_elements<TypeParam>(std::vector{element}, {{0.1, 0.2, 0.3}});
  };
  const auto expect_nan = [&](const auto& element) {
    const Sums sums = sums_of(element);
    EXPECT_TRUE(is_nan(sums.field[0]) && is_nan(sums.potential[0]));
  };
  for (const double bad : {nan, inf, -inf}) {
    const Vector wild{0, bad, 0};
    for (const Segment& segment : {Segment{wild, x, 1}, {x, wild, 1}, {wild, wild, 1}, {x, up, bad}})
      expect_nan(segment);
    for (const Arc& arc : {Arc{wild, up, x, 1, 1},
                           {{}, wild, x, 1, 1},
                           {{}, up, wild, 1, 1},
                           {{}, up, x, bad, 1},
                           {{}, up, x, 1, bad}})
      expect_nan(arc);
  }
  // An axis of 0, and two starts that are on the axis.
  for (const Arc& arc : {Arc{{}, {}, x, 1, 1}, {x, up, x, 1, 1}, {{}, up, up, 1, 1}}) expect_nan(arc);
  for (const Sums& sums : {sums_of(Segment{x, x, 1}), sums_of(Arc{{}, up, x, 0, 1})})
    EXPECT_TRUE(sums.field[0] == Vector{} && sums.potential[0] == Vector{});
}

/// The centre of a square of side 2, and that of a unit circle in four arcs.
Kokkos::Array<double, 2> central_fields_in_kernel() {
  double square = 0, circle = 0;
  Kokkos::parallel_reduce(
      4,
      KOKKOS_LAMBDA(int side, double& of_square, double& of_circle) {
        const double x = side < 2 ? 1 : -1, y = side % 2 == 0 ? 1 : -1;
        of_square += trispike::wire_field({x, y, 0}, {-y, x, 0}, 1, {0, 0, 0})[2];
        of_circle +=
            trispike::arc_field({0, 0, 0}, {0, 0, 1}, {0.6 * x, 0.8 * y, 0}, pi / 2, 1, {0, 0, 0})[2];
      },
      square, circle);
  return {square, circle};
}

TEST(WireCalls, OneElementCanBeGivenInBracesInAKernel) {
  const auto fields = central_fields_in_kernel();
  EXPECT_NEAR(fields[0], std::numbers::sqrt2 / pi, 1e-15);
  EXPECT_NEAR(fields[1], 0.5, 1e-15);
}

TEST(WireCalls, BadExtentsAndOverlapAreRefusedBeforeAnyWrite) {
  const Kokkos::View<double**> two("two", 2, 3), four("four", 4, 3), field("field", 4, 3);
  const Kokkos::View<double*> five("five", 5);
  const Kokkos::View<int*> own("own", 5);
  Kokkos::deep_copy(field, -7);
  const auto refusal = [](auto call) -> std::string {
    try {
      call();
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "accepted";
  };
  EXPECT_EQ(refusal([&] { trispike::wire_field(Device(), two, four, 1.0, four, field); }),
            "trispike::wire_field: ends has extents (4, 3) but starts has (2, 3)");
  EXPECT_EQ(refusal([&] { trispike::wire_vector_potential(Device(), two, two, 1.0, four, field, own); }),
            "trispike::wire_vector_potential: own has extents (5) but points has (4, 3)");
  EXPECT_EQ(refusal([&] { trispike::arc_field(Device(), two, two, two, five, 1.0, four, field); }),
            "trispike::arc_field: angles has extents (5) but centres has (2, 3)");
  EXPECT_TRUE(refusal([&] {
                trispike::arc_vector_potential(Device(), four, four, field, 1.0, 1.0, four, field);
              }).starts_with("trispike::arc_vector_potential: starts overlaps potential"));
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field);
  EXPECT_EQ(std::count(host.data(), host.data() + host.size(), -7), 12);
}

}  // namespace
}  // namespace elliptic_test
