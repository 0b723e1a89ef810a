// Designs an actively shielded z-gradient coil for MRI, prints its linearity, leakage and inductance, checks
// its field against Biot-Savart quadrature, and writes a map of that field to gradient_coil.csv.
#include <trispike/elliptic.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numbers>
#include <vector>

using Vector = std::array<double, 3>;

using trispike::mu_0;

constexpr double pi = std::numbers::pi;
constexpr double layer_radius[] = {0.33, 0.43};  // The primary and the shield, in metres.
constexpr double half_length = 0.8, wire_radius = 0.001, sphere_radius = 0.2, cryostat_radius = 0.5;
constexpr int cells = 32;  // In the upper half of each layer. The lower half has the opposite currents.
constexpr double cell_length = half_length / cells;

struct Turn {
  double radius, height, current;
};

// The current in each cell that best gives H_z = z on the sphere and no flux through the cryostat, with a
// penalty on the power. It solves the normal equations of that least-squares problem.
std::vector<double> fit_cell_currents() {
  constexpr int n = 2 * cells;
  std::vector<std::array<double, n + 1>> normal(n);
  const auto require = [&](double weight, double z, double target, auto response) {
    std::array<double, n + 1> row;
    for (int i = 0; i < n; ++i) {
      const double radius = layer_radius[i / cells], height = (i % cells + 0.5) * cell_length;
      row[i] = weight * (response(radius, z - height) - response(radius, z + height));
    }
    row[n] = weight * target;
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= n; ++j) normal[i][j] += row[i] * row[j];
    }
  };
  for (int i = 0; i < 60; ++i) {
    const double r = sphere_radius * std::sin(i * pi / 120), z = sphere_radius * std::cos(i * pi / 120);
    require(1, z, z, [&](double a, double dz) { return trispike::current_loop_field(a, 1, r, dz).axial; });
    require(20, 0.02 * i, 0,
            [](double a, double dz) { return trispike::current_loop_flux(a, 1, cryostat_radius, dz); });
  }
  for (int i = 0; i < n; ++i) normal[i][i] += 0.04;

  // The matrix is positive definite, so Gauss-Jordan elimination needs no pivoting.
  for (int i = 0; i < n; ++i) {
    for (int other = 0; other < n; ++other) {
      const double factor = other == i ? 0 : normal[other][i] / normal[i][i];
      for (int j = i; j <= n; ++j) normal[other][j] -= factor * normal[i][j];
    }
  }
  std::vector<double> currents(n);
  for (int i = 0; i < n; ++i) currents[i] = normal[i][n] / normal[i][i];
  return currents;
}

// Turns of one wire that carries 1 A. Going out from the middle of a layer, a turn is laid whenever the
// running sum of the cells' currents passes an odd multiple of half a step.
std::vector<Turn> wind(const std::vector<double>& currents, int primary_turns) {
  double step = 0;
  for (int i = 0; i < cells; ++i) step += std::abs(currents[i]) / (primary_turns / 2.0);
  std::vector<Turn> turns;
  for (int layer = 0; layer < 2; ++layer) {
    double sum = 0;
    for (int cell = 0; cell < cells; ++cell) {
      const double change = currents[layer * cells + cell] / step, sign = change > 0 ? 1 : -1;
      for (long level = std::lround(sum); level != std::lround(sum + change); level += std::lround(sign)) {
        const double height = (cell + (level + sign / 2 - sum) / change) * cell_length;
        turns.push_back({layer_radius[layer], height, sign});
        turns.push_back({layer_radius[layer], -height, -sign});
      }
      sum += change;
    }
  }
  return turns;
}

std::vector<Vector> field_at(const std::vector<Turn>& turns, const std::vector<Vector>& positions) {
  using Vectors = Kokkos::View<double* [3], Kokkos::HostSpace>;
  const Vectors centres("centres", turns.size()), axes("axes", turns.size()),
      points("points", positions.size());
  const Kokkos::View<double*, Kokkos::HostSpace> radii("radii", turns.size()),
      currents("currents", turns.size());
  for (std::size_t i = 0; i < turns.size(); ++i) {
    centres(i, 2) = turns[i].height;
    axes(i, 2) = 1;
    radii(i) = turns[i].radius;
    currents(i) = turns[i].current;
  }
  for (std::size_t i = 0; i < positions.size(); ++i) std::copy_n(positions[i].begin(), 3, &points(i, 0));

  const Kokkos::DefaultExecutionSpace exec;
  const auto on_device = [&](const auto& view) { return Kokkos::create_mirror_view_and_copy(exec, view); };
  const Kokkos::View<double* [3]> field("field", positions.size());
  trispike::coil_field(exec, on_device(centres), on_device(axes), on_device(radii), on_device(currents),
                       on_device(points), field);

  const auto H = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field);
  std::vector<Vector> result(positions.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = {H(i, 0), H(i, 1), H(i, 2)};
  return result;
}

// The sum of I dl x d / (4 pi |d|^3) around each turn. Equal steps converge geometrically on a circle.
Vector biot_savart(const std::vector<Turn>& turns, const Vector& point) {
  constexpr int segments = 128;
  Vector H{};
  for (const auto& [a, height, current] : turns) {
    for (int s = 0; s < segments; ++s) {
      const double cos = std::cos(2 * pi * s / segments), sin = std::sin(2 * pi * s / segments);
      const double dx = point[0] - a * cos, dy = point[1] - a * sin, dz = point[2] - height;
      const double weight = current * a / (2 * segments * std::pow(std::hypot(dx, dy, dz), 3));
      H[0] += weight * cos * dz;
      H[1] += weight * sin * dz;
      H[2] -= weight * (sin * dy + cos * dx);
    }
  }
  return H;
}

// A turn's own inductance is that between two filaments at its section's geometric mean distance.
double inductance(const std::vector<Turn>& turns) {
  double sum = 0;
  for (const Turn& first : turns) {
    for (const Turn& second : turns) {
      const double z = &first == &second ? wire_radius * std::exp(-0.25) : second.height - first.height;
      sum +=
          first.current * second.current * trispike::coaxial_loops_inductance(first.radius, second.radius, z);
    }
  }
  return mu_0 * sum;
}

double largest_field_at_cryostat(const std::vector<Turn>& turns) {
  std::vector<Vector> points(121);
  for (int i = 0; i <= 120; ++i) points[i] = {cryostat_radius, 0, 0.01 * i};
  double largest = 0;
  for (const Vector& H : field_at(turns, points)) largest = std::max(largest, std::hypot(H[0], H[2]));
  return largest;
}

// Writes B for 1 A in the plane y = 0.
bool write_map(const std::vector<Turn>& turns, const char* path) {
  std::vector<Vector> points;
  for (int i = -70; i < 70; ++i) {
    for (int j = -110; j < 110; ++j) points.push_back({0.01 * (i + 0.5), 0, 0.01 * (j + 0.5)});
  }
  const auto H = field_at(turns, points);
  std::ofstream file(path);
  file << "x_m,z_m,Bx_T,Bz_T\n";
  for (std::size_t i = 0; i < points.size(); ++i) {
    file << points[i][0] << ',' << points[i][2] << ',' << mu_0 * H[i][0] << ',' << mu_0 * H[i][2] << '\n';
  }
  file.close();
  std::printf("%s %s\n", file ? "Wrote the field map to" : "Could not write", path);
  return !file.fail();
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::vector<Turn> turns = wind(fit_cell_currents(), 120);
  std::vector<Turn> primary = turns;
  std::erase_if(primary, [](const Turn& turn) { return turn.radius != layer_radius[0]; });

  double gradient = 0;
  for (const auto& [a, height, current] : turns)
    gradient += trispike::current_loop_field_gradient(a, current, 0, -height).axial_dz;

  // H_z - gradient z is harmonic, so it is largest on the surface of the sphere.
  std::vector<Vector> sphere(91);
  for (int i = 0; i <= 90; ++i) {
    const double r = sphere_radius * std::sin(i * pi / 90);
    sphere[i] = {r * std::cos(i), r * std::sin(i), sphere_radius * std::cos(i * pi / 90)};
  }
  const auto H = field_at(turns, sphere);
  const double peak = gradient * sphere_radius;
  double departure = 0;
  int wrong = 0;
  for (std::size_t i = 0; i < sphere.size(); ++i) {
    departure = std::max(departure, std::abs(H[i][2] - gradient * sphere[i][2]) / peak);
    const Vector check = biot_savart(turns, sphere[i]);
    if (!(std::hypot(H[i][0] - check[0], H[i][1] - check[1], H[i][2] - check[2]) <= 1e-12 * peak)) ++wrong;
  }
  const double leakage = largest_field_at_cryostat(turns) / largest_field_at_cryostat(primary);

  std::printf("%zu primary and %zu shield turns give %.1f uT/m per A, with %.0f uH\n", primary.size(),
              turns.size() - primary.size(), 1e6 * mu_0 * gradient, 1e6 * inductance(turns));
  std::printf("The field is linear within %.2f%% in a sphere of %.0f cm\n", 100 * departure,
              200 * sphere_radius);
  std::printf("The shield leaves %.1f%% of the field at the cryostat\n", 100 * leakage);
  std::printf("%d of %zu points differ from Biot-Savart quadrature by more than 1e-12\n", wrong,
              sphere.size());
  const bool written = write_map(turns, "gradient_coil.csv");
  return written && wrong == 0 && departure < 0.02 && leakage < 0.05 ? EXIT_SUCCESS : EXIT_FAILURE;
}
