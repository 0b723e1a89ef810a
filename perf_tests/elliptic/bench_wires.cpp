// The fields of segments and arcs, each beside a plain kernel of the textbook formula with a thread a point.
// That for arcs calls Boost.Math's incomplete integrals.
//
// Counters: Gpairs is billions of element-point pairs a second; vs_PEER is that kernel's time over ours;
// x_potential is our time over that of the vector potential. A wrong field from anyone fails the benchmark.
#include <support/case.hpp>
#include <support/memory.hpp>
#include <trispike/coil.hpp>
#include <trispike/wire.hpp>

#include <cmath>

#include "scene.hpp"

#ifdef TRISPIKE_HAVE_BOOST_MATH
#include <boost/math/special_functions/ellint_1.hpp>
#include <boost/math/special_functions/ellint_2.hpp>
#endif

namespace elliptic_benchmark::wires {

using trispike::detail::elliptic::cross;
using trispike::detail::elliptic::difference;
using trispike::detail::elliptic::dot;
using trispike::detail::elliptic::scaled;
using trispike::detail::elliptic::Vector3;

enum class Kind { segments, arcs };

template <class Real, class View>
KOKKOS_FUNCTION Vector3<Real> row(const View& view, int i) {
  return {view(i, 0), view(i, 1), view(i, 2)};
}

/// Each arc has a unit axis and starts in its centre's plane, which spares the textbook kernel some work.
/// Each segment is the chord of an arc.
template <class Real>
struct Problem {
  Vectors<Real> centres, axes, starts, ends, points, field;
  Kokkos::View<Real*, Exec> angles, currents;

  Problem(Scene scene, int count, int point_count)
      : field("field", point_count),
        angles(uniform<Real>(count, 0.1, scene == Scene::grid ? 3 : 6.2, 1)),
        currents(uniform<Real>(count, 1, 2, 2)) {
    std::mt19937_64 generator(3);
    const auto random = [&] { return std::uniform_real_distribution(-1.0, 1.0)(generator); };
    const auto unit = [](const Vector3<double>& x) { return scaled(x, 1 / std::sqrt(dot(x, x))); };
    const bool grid = scene == Scene::grid;
    std::vector<Vector3<double>> centre(count), axis(count), spoke(count);
    for (int i = 0; i < count; ++i) {
      centre[i] = grid ? Vector3<double>{0, 0, (i + 0.5) / count - 0.5}
                       : Vector3<double>{random() / 2, random() / 2, random() / 2};
      axis[i] = grid ? Vector3<double>{0, 0, 1} : unit({random(), random(), random()});
      spoke[i] =
          scaled(unit(cross(axis[i], {random(), random(), random()})), grid ? 0.5 : 0.4 + random() / 5);
    }
    const auto angle = host_copy(angles);
    centres = vectors<Real>(count, [&](int i, int c) { return centre[i][c]; });
    axes = vectors<Real>(count, [&](int i, int c) { return axis[i][c]; });
    starts = vectors<Real>(count, [&](int i, int c) { return centre[i][c] + spoke[i][c]; });
    ends = vectors<Real>(count, [&](int i, int c) {
      return centre[i][c] + std::cos(angle(i)) * spoke[i][c] +
             std::sin(angle(i)) * cross(axis[i], spoke[i])[c];
    });
    points = scene_points<Real>(scene, point_count, random);
  }
};

template <class Real>
struct TextbookSegments {
  Problem<Real> at;

  KOKKOS_FUNCTION void operator()(int point) const {
    const auto position = row<Real>(at.points, point);
    Real H[3] = {};
    for (int i = 0; i < at.currents.extent_int(0); ++i) {
      const auto u = difference(position, row<Real>(at.starts, i)),
                 v = difference(position, row<Real>(at.ends, i));
      const Real first = Kokkos::sqrt(dot(u, u)), second = Kokkos::sqrt(dot(v, v));
      const Real factor = at.currents(i) * (first + second) /
                          (4 * std::numbers::pi_v<Real> * first * second * (first * second + dot(u, v)));
      for (int c = 0; c < 3; ++c)
        H[c] += factor * (u[(c + 1) % 3] * v[(c + 2) % 3] - u[(c + 2) % 3] * v[(c + 1) % 3]);
    }
    for (int c = 0; c < 3; ++c) at.field(point, c) = H[c];
  }
};

#ifdef TRISPIKE_HAVE_BOOST_MATH
template <class Real>
struct TextbookArcs {
  Problem<Real> at;

  KOKKOS_FUNCTION void operator()(int point) const {
    using namespace boost::math;
    const elliptic_benchmark::TextbookPolicy policy{};
    constexpr Real pi = std::numbers::pi_v<Real>;
    const auto position = row<Real>(at.points, point);
    Real H[3] = {};
    for (int i = 0; i < at.currents.extent_int(0); ++i) {
      const auto centre = row<Real>(at.centres, i), n = row<Real>(at.axes, i);
      const auto spoke = difference(row<Real>(at.starts, i), centre), d = difference(position, centre);
      const Real z = dot(d, n), a = Kokkos::sqrt(dot(spoke, spoke));
      const auto outward = difference(d, scaled(n, z)), around = cross(n, outward);
      const Real rr = dot(outward, outward), r = Kokkos::sqrt(rr);
      const Real near = (a - r) * (a - r) + z * z, far = (a + r) * (a + r) + z * z, beta = Kokkos::sqrt(far);
      const Real m = Kokkos::min(4 * a * r / far, Real(1)), k = Kokkos::sqrt(m);
      // The amplitude is half the azimuth, counted from the farthest point of the circle.
      const Real first = (Kokkos::atan2(dot(spoke, around), dot(spoke, outward)) - pi) / 2;
      Real F = 0, E = 0, over_delta = 0;
      for (int end = 0; end < 2; ++end) {
        const Real phi = first + end * at.angles(i) / 2, s = Kokkos::sin(phi),
                   root = Kokkos::rsqrt(1 - m * s * s);
        F = ellint_1(k, phi, policy) - F;
        E = ellint_2(k, phi, policy) - m * s * Kokkos::cos(phi) * root - E;
        over_delta = root - over_delta;
      }
      const Real factor = at.currents(i) / (4 * pi * beta);
      const Real radial = factor * z / rr * ((a * a + rr + z * z) * E / near - F);
      const Real azimuthal = -factor * z / rr * over_delta;
      const Real axial = factor * ((a * a - rr - z * z) * E / near + F);
      for (int c = 0; c < 3; ++c) H[c] += radial * outward[c] + azimuthal * around[c] + axial * n[c];
    }
    for (int c = 0; c < 3; ++c) at.field(point, c) = H[c];
  }
};
#endif

/// Whether a sample agrees with the calls on one element in double, to `tolerance` times the sum of the sizes
/// of the terms.
template <Kind kind, class Real>
bool is_right(const Problem<Real>& at, double tolerance) {
  const auto centres = host_copy(at.centres), axes = host_copy(at.axes), starts = host_copy(at.starts),
             ends = host_copy(at.ends), points = host_copy(at.points), field = host_copy(at.field);
  const auto angles = host_copy(at.angles), currents = host_copy(at.currents);
  const int count = points.extent_int(0), samples = std::clamp(50000 / currents.extent_int(0), 1, 50);
  for (int point = count - 1; point >= 0; point -= count / samples + 1) {
    const auto position = row<double>(points, point);
    auto error = row<double>(field, point);
    double size = 0;
    for (int i = 0; i < currents.extent_int(0); ++i) {
      const auto start = row<double>(starts, i);
      const auto H = kind == Kind::segments
                         ? trispike::wire_field(start, row<double>(ends, i), currents(i), position)
                         : trispike::arc_field(row<double>(centres, i), row<double>(axes, i), start,
                                               angles(i), currents(i), position);
      error = difference(error, H);
      size += std::sqrt(dot(H, H));
    }
    if (!(std::sqrt(dot(error, error)) <= tolerance * size)) return false;
  }
  return true;
}

template <Kind kind, class Real>
void measure(benchmark::State& state, Scene scene, int elements, int points) {
  perf::require_memory(on_host, sizeof(Real) * (14.0 * elements + 6.0 * points));
  const Problem<Real> at(scene, elements, points);
  const auto sum_potential = [&] {
    if constexpr (kind == Kind::segments) {
      trispike::wire_vector_potential(Exec(), at.starts, at.ends, at.currents, at.points, at.field);
    } else {
      trispike::arc_vector_potential(Exec(), at.centres, at.axes, at.starts, at.angles, at.currents,
                                     at.points, at.field);
    }
  };
  const auto sum_field = [&] {
    if constexpr (kind == Kind::segments) {
      trispike::wire_field(Exec(), at.starts, at.ends, at.currents, at.points, at.field);
    } else {
      trispike::arc_field(Exec(), at.centres, at.axes, at.starts, at.angles, at.currents, at.points,
                          at.field);
    }
  };
  const double potential = perf::median_seconds({"potential", sum_potential});
  const double ours = perf::median_seconds({"TriSpike", sum_field});
  constexpr double eps = std::numeric_limits<Real>::epsilon();
  if (!is_right<kind>(at, 256 * eps)) return perf::fail(state, "the sum is wrong");
  perf::report_time(state, ours);
  state.counters["Gpairs"] = 1e-9 * elements * points / ours;
  state.counters["x_potential"] = ours / potential;
  if (elements > points) return;  // One thread a point would leave most of a GPU idle.

  [[maybe_unused]] const auto compare = [&](const char* name, const auto& kernel) {
    Kokkos::deep_copy(at.field, 0);
    const auto run = [&] { Kokkos::parallel_for(name, Kokkos::RangePolicy<Exec>(0, points), kernel); };
    perf::report_peer(state, name, perf::median_seconds({name, run}), ours);
    // The textbook formulas cancel; a quarter of the digits show that the right field was timed.
    if (!is_right<kind>(at, std::pow(eps, 0.25))) perf::fail(state, "a peer's answer is wrong");
  };
  if constexpr (kind == Kind::segments) compare("textbook", TextbookSegments<Real>{at});
#ifdef TRISPIKE_HAVE_BOOST_MATH
  if constexpr (kind == Kind::arcs) compare("Boost", TextbookArcs<Real>{at});
#endif
}

template <Kind kind, class Real>
void add(const std::string& prefix) {
  const auto add_case = [&](Scene scene, int elements, int points) {
    const std::string name = prefix + (scene == Scene::grid ? "grid" : "random") +
                             "/elements:" + std::to_string(elements) + "/points:" + std::to_string(points);
    perf::add_benchmark(
        name, [=](benchmark::State& state) { measure<kind, Real>(state, scene, elements, points); });
  };
  constexpr int many = on_host ? 1000 : kind == Kind::segments ? 1000000 : 250000;
  add_case(Scene::random, 1000, many);
  add_case(Scene::grid, 1000, many);
  add_case(Scene::random, many, 100);
}

}  // namespace elliptic_benchmark::wires

void elliptic_benchmark::add_wire_benchmarks() {
  using wires::Kind;
  wires::add<Kind::segments, double>("segments/double/");
  wires::add<Kind::segments, float>("segments/float/");
  wires::add<Kind::arcs, double>("arcs/double/");
  wires::add<Kind::arcs, float>("arcs/float/");
}
