// Maps a Helmholtz pair (a uniform field) and a Maxwell pair (a uniform gradient) on a 3-D grid, prints
// their homogeneity, and checks the maps against the on-axis formula and Biot-Savart quadrature.
#include <trispike/current_loop.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>

using Vector = Kokkos::Array<double, 3>;
using FieldMap = Kokkos::View<Vector***>;

struct Loop {
  double radius;   // m
  double height;   // m
  double current;  // A
};

using Coils = Kokkos::Array<Loop, 2>;

constexpr double coil_radius = 0.5;
constexpr int half_points = 16;  // The grid runs from -half_points to half_points steps along each axis.
constexpr int points = 2 * half_points + 1;
constexpr double half_width = 0.1;

KOKKOS_INLINE_FUNCTION double coordinate(int i) { return (i - half_points) * half_width / half_points; }

KOKKOS_INLINE_FUNCTION Vector field_at(const Coils& coils, double x, double y, double z) {
  const double r = Kokkos::hypot(x, y);
  double radial = 0, axial = 0;
  for (std::size_t c = 0; c < coils.size(); ++c) {
    const auto H = trispike::current_loop_field(coils[c].radius, coils[c].current, r, z - coils[c].height);
    radial += H.radial;
    axial += H.axial;
  }
  return r > 0 ? Vector{radial * x / r, radial * y / r, axial} : Vector{0, 0, axial};
}

FieldMap::host_mirror_type map_field(const Coils& coils) {
  const FieldMap H("H", points, points, points);
  Kokkos::parallel_for(
      "map_field", Kokkos::MDRangePolicy<Kokkos::Rank<3>>({0, 0, 0}, {points, points, points}),
      KOKKOS_LAMBDA(int i, int j, int k) {
        H(i, j, k) = field_at(coils, coordinate(i), coordinate(j), coordinate(k));
      });
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), H);
}

Vector on_axis(const Coils& coils, double z) {
  double axial = 0;
  for (std::size_t c = 0; c < coils.size(); ++c) {
    const auto [a, height, current] = coils[c];
    axial += current * a * a / (2 * std::pow(std::hypot(a, z - height), 3));
  }
  return {0, 0, axial};
}

// The sum of I dl x d / (4 pi |d|^3) around each wire. Equal steps converge geometrically on a circle.
Vector biot_savart(const Coils& coils, double x, double y, double z) {
  constexpr int segments = 48;
  Vector H{};
  for (std::size_t c = 0; c < coils.size(); ++c) {
    const auto [a, height, current] = coils[c];
    for (int s = 0; s < segments; ++s) {
      const double angle = 2 * std::numbers::pi * s / segments;
      const double cos = std::cos(angle), sin = std::sin(angle);
      const double dx = x - a * cos, dy = y - a * sin, dz = z - height;
      const double weight = current * a / (2 * segments * std::pow(std::hypot(dx, dy, dz), 3));
      H[0] += weight * cos * dz;
      H[1] += weight * sin * dz;
      H[2] -= weight * (sin * dy + cos * dx);
    }
  }
  return H;
}

// Prints the largest departure of H_z from centre + gradient z in the sphere that the grid encloses.
// Returns whether the map agrees with both references.
bool report(const char* name, const Coils& coils, double centre, double gradient) {
  const auto H = map_field(coils);
  // The fields of the Maxwell pair cancel at its centre, so errors are measured against one loop's.
  const double tolerance = 64 * std::numeric_limits<double>::epsilon() * coils[1].current / (2 * coil_radius);
  const auto agree = [&](const Vector& u, const Vector& v) {
    return std::abs(u[0] - v[0]) + std::abs(u[1] - v[1]) + std::abs(u[2] - v[2]) <= tolerance;
  };
  double departure = 0;
  int wrong = 0;
  for (int n = 0; n < points * points * points; ++n) {
    const int i = n / (points * points), j = n / points % points, k = n % points;
    const double x = coordinate(i), y = coordinate(j), z = coordinate(k);
    if (std::hypot(i - half_points, j - half_points, k - half_points) <= half_points) {
      departure = std::max(departure, std::abs(H(i, j, k)[2] - (centre + gradient * z)));
    }
    if (x == 0 && y == 0 && !agree(H(i, j, k), on_axis(coils, z))) ++wrong;
    if (!agree(H(i, j, k), biot_savart(coils, x, y, z))) ++wrong;
  }
  std::printf("%s: H_z = %.2f A/m + %.2f A/m^2 z, within %.0f ppm in a sphere of %.0f cm; %d wrong points\n",
              name, centre, gradient, 1e6 * departure / (centre + gradient * half_width), 200 * half_width,
              wrong);
  return wrong == 0;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr double a = coil_radius, current = 100;

  // Equal currents one radius apart: the second derivative of H_z vanishes at the centre.
  const Coils helmholtz{{{a, -a / 2, current}, {a, a / 2, current}}};
  const bool helmholtz_ok = report("Helmholtz", helmholtz, std::pow(0.8, 1.5) * current / a, 0);

  // Opposite currents sqrt(3) radii apart: the third derivative vanishes.
  const double h = std::numbers::sqrt3 * a / 2;
  const Coils maxwell{{{a, -h, -current}, {a, h, current}}};
  const bool maxwell_ok =
      report("Maxwell", maxwell, 0, 3 * current * a * a * h / std::pow(a * a + h * h, 2.5));

  return helmholtz_ok && maxwell_ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
