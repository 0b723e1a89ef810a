// The field of a coil, beside a plain kernel of the textbook formula on Boost.Math's K and E.
//
// Counters: Gpairs is billions of loop-point pairs a second; vs_Boost is that kernel's time over ours;
// x_potential is our time over that of the vector potential. A wrong field from anyone fails the benchmark.
#include <support/case.hpp>
#include <support/memory.hpp>
#include <trispike/coil.hpp>
#include <trispike/current_loop.hpp>

#include <cmath>

#include "scene.hpp"

#ifdef TRISPIKE_HAVE_BOOST_MATH
#include <boost/math/special_functions/ellint_1.hpp>
#include <boost/math/special_functions/ellint_2.hpp>
#endif

namespace elliptic_benchmark::coil {

template <class Real>
struct Problem {
  Vectors<Real> centres, axes, points, field;
  Kokkos::View<Real*, Exec> radii, currents;

  Problem(Scene scene, int loops, int point_count)
      : field("field", point_count),
        radii(uniform<Real>(loops, scene == Scene::grid ? 0.5 : 0.2, 0.6, 1)),
        currents(uniform<Real>(loops, 1, 2, 2)) {
    std::mt19937_64 generator(3);
    const auto random = [&] { return std::uniform_real_distribution(-1.0, 1.0)(generator); };
    const bool grid = scene == Scene::grid;
    centres = vectors<Real>(loops, [&](int i, int c) {
      return !grid ? random() / 2 : c == 2 ? (i + 0.5) / loops - 0.5 : 0;
    });
    axes = vectors<Real>(loops, [&](int, int c) { return !grid ? random() : c == 2 ? 1 : 0; });
    points = scene_points<Real>(scene, point_count, random);
    // The textbook kernel is spared the work of normalising the axes.
    const auto host = host_copy(axes);
    axes = vectors<Real>(
        loops, [&](int i, int c) { return host(i, c) / std::hypot(host(i, 0), host(i, 1), host(i, 2)); });
  }
};

#ifdef TRISPIKE_HAVE_BOOST_MATH
/// One thread a point.
template <class Real>
struct TextbookKernel {
  Problem<Real> at;

  KOKKOS_FUNCTION void operator()(int point) const {
    using namespace boost::math;
    const elliptic_benchmark::TextbookPolicy policy{};
    const Real position[] = {at.points(point, 0), at.points(point, 1), at.points(point, 2)};
    Real H[3] = {};
    for (int i = 0; i < at.radii.extent_int(0); ++i) {
      Real d[3], z = 0, rr = 0;
      for (int c = 0; c < 3; ++c) d[c] = position[c] - at.centres(i, c);
      for (int c = 0; c < 3; ++c) z += d[c] * at.axes(i, c);
      for (int c = 0; c < 3; ++c) d[c] -= z * at.axes(i, c);
      for (int c = 0; c < 3; ++c) rr += d[c] * d[c];
      const Real a = at.radii(i), r = Kokkos::sqrt(rr);
      const Real near = (a - r) * (a - r) + z * z, far = (a + r) * (a + r) + z * z;
      const Real k = Kokkos::sqrt(4 * a * r / far);
      const Real K = ellint_1(k, policy), E = ellint_2(k, policy);
      const Real factor = at.currents(i) / (2 * std::numbers::pi_v<Real> * near * Kokkos::sqrt(far));
      const Real radial_over_r = rr > 0 ? factor * z / rr * ((a * a + rr + z * z) * E - near * K) : 0;
      const Real axial = factor * ((a * a - rr - z * z) * E + near * K);
      for (int c = 0; c < 3; ++c) H[c] += radial_over_r * d[c] + axial * at.axes(i, c);
    }
    for (int c = 0; c < 3; ++c) at.field(point, c) = H[c];
  }
};
#endif

/// Whether a sample agrees with current_loop_field, to `tolerance` times the bound that the manual gives.
template <class Real>
bool is_right(const Problem<Real>& at, double tolerance) {
  const auto centres = host_copy(at.centres), axes = host_copy(at.axes), points = host_copy(at.points),
             field = host_copy(at.field);
  const auto radii = host_copy(at.radii), currents = host_copy(at.currents);
  const int count = points.extent_int(0), samples = std::clamp(100000 / radii.extent_int(0), 1, 100);
  for (int point = count - 1; point >= 0; point -= count / samples + 1) {
    long double error[] = {field(point, 0), field(point, 1), field(point, 2)};
    double bound = 0;
    for (int i = 0; i < radii.extent_int(0); ++i) {
      const double length = std::hypot(double{axes(i, 0)}, axes(i, 1), axes(i, 2));
      double d[3], z = 0;
      for (int c = 0; c < 3; ++c) d[c] = double{points(point, c)} - centres(i, c);
      for (int c = 0; c < 3; ++c) z += d[c] * axes(i, c) / length;
      for (int c = 0; c < 3; ++c) d[c] -= z * axes(i, c) / length;
      const double r = std::hypot(d[0], d[1], d[2]);
      const auto H = trispike::current_loop_field(radii(i), currents(i), r, z);
      for (int c = 0; c < 3; ++c)
        error[c] -= (r > 0 ? H.radial * d[c] / r : 0) + H.axial * axes(i, c) / length;
      bound += 16 * std::numeric_limits<Real>::epsilon() * std::hypot(H.radial, H.axial) *
               (1 + radii(i) / std::hypot(radii(i) - r, z));
    }
    if (!(std::hypot(error[0], error[1], error[2]) <= tolerance * bound)) return false;
  }
  return true;
}

template <class Real>
void measure(benchmark::State& state, Scene scene, int loops, int points) {
  perf::require_memory(on_host, sizeof(Real) * (8.0 * loops + 6.0 * points));
  const Problem<Real> at(scene, loops, points);
  const double potential =
      perf::median_seconds({"potential", [&] {
                              trispike::coil_vector_potential(Exec(), at.centres, at.axes, at.radii,
                                                              at.currents, at.points, at.field);
                            }});
  const double ours = perf::median_seconds({"TriSpike", [&] {
                                              trispike::coil_field(Exec(), at.centres, at.axes, at.radii,
                                                                   at.currents, at.points, at.field);
                                            }});
  if (!is_right(at, 1)) return perf::fail(state, "the error exceeds its bound");
  perf::report_time(state, ours);
  state.counters["Gpairs"] = 1e-9 * loops * points / ours;
  state.counters["x_potential"] = ours / potential;
#ifdef TRISPIKE_HAVE_BOOST_MATH
  if (loops > points) return;  // One thread a point would leave most of a GPU idle.
  Kokkos::deep_copy(at.field, 0);
  const auto textbook = [&] {
    Kokkos::parallel_for("boost", Kokkos::RangePolicy<Exec>(0, points), TextbookKernel<Real>{at});
  };
  perf::report_peer(state, "Boost", perf::median_seconds({"Boost", textbook}), ours);
  if (!is_right(at, 1 / std::sqrt(std::numeric_limits<Real>::epsilon())))
    perf::fail(state, "a peer's answer is wrong");
#endif
}

template <class Real>
void add(const std::string& prefix) {
  const auto add_case = [&](Scene scene, int loops, int points) {
    const std::string name = prefix + (scene == Scene::grid ? "grid" : "random") +
                             "/loops:" + std::to_string(loops) + "/points:" + std::to_string(points);
    perf::add_benchmark(name, [=](benchmark::State& state) { measure<Real>(state, scene, loops, points); });
  };
  constexpr int many = on_host ? 1000 : 1000000;
  add_case(Scene::random, 1000, many);
  add_case(Scene::grid, 1000, many);
  add_case(Scene::grid, 2, 8 * many);
  for (const int points : {1, 100}) add_case(Scene::random, many, points);
  if (!on_host) add_case(Scene::random, 10000, 10000);
}

}  // namespace elliptic_benchmark::coil

void elliptic_benchmark::add_coil_benchmarks() {
  coil::add<double>("coil/double/");
  coil::add<float>("coil/float/");
}
