// Designs a Golay x-gradient coil for MRI from arcs and straight wires, prints its efficiency, linearity and
// inductance, checks them, and writes a map of its field to golay_coil.csv.
#include <trispike/elliptic.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numbers>
#include <vector>

using Vector = Kokkos::Array<double, 3>;
using Vectors = Kokkos::View<double* [3]>;

constexpr double pi = std::numbers::pi;
constexpr double radius = 0.33, sphere_radius = 0.2;  // In metres.
constexpr double turns = 20, bundle_radius = 0.006;   // The turns of a saddle form one round bundle.
constexpr double span = 2 * pi / 3;                   // Arcs of 120 degrees give no term in cos(3 azimuth).

// A piece of wire on the cylinder. It either turns about the z axis or rises along it.
struct Piece {
  double azimuth, height, turn, rise;

  Vector at(double fraction, double r = radius) const {
    const double angle = azimuth + fraction * turn;
    return {r * std::cos(angle), r * std::sin(angle), height + fraction * rise};
  }
};

// Four saddles. Those at x > 0 and x < 0 circulate in opposite senses, and those at z < 0 mirror those above.
std::vector<Piece> saddles(double inner, double outer) {
  std::vector<Piece> pieces;
  for (const double side : {1, -1}) {
    for (const double end : {1, -1}) {
      const double turn = side * span, first = (side > 0 ? 0 : pi) - turn / 2, rise = end * (outer - inner);
      pieces.push_back({first, end * inner, turn, 0});
      pieces.push_back({first + turn, end * inner, 0, rise});
      pieces.push_back({first + turn, end * outer, -turn, 0});
      pieces.push_back({first, end * outer, 0, -rise});
    }
  }
  return pieces;
}

// The height, between low and high, at which an arc's gradient dH_z/dx has no curvature along the axis. With
// every arc at such a height, the coil's field has no term of third order.
double flat_height(double low, double high) {
  const auto curvature = [](double height) {
    constexpr double step = radius / 500;
    const Vector start = Piece{-span / 2, height, span, 0}.at(0);
    const auto change_across = [&](double z) {
      const auto H = [&](double x) {
        return trispike::arc_field({0, 0, 0}, {0, 0, 1}, start, span, 1, {x, 0, z});
      };
      return H(step)[2] - H(-step)[2];
    };
    return change_across(step) - 2 * change_across(0) + change_across(-step);
  };
  while (high - low > 1e-7) {
    const double middle = (low + high) / 2;
    (curvature(middle) * curvature(low) > 0 ? low : high) = middle;
  }
  return low;
}

Vectors on_device(const std::vector<Vector>& list) {
  Vectors view("vectors", list.size());
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < 3 * list.size(); ++i) host(i / 3, i % 3) = list[i / 3][i % 3];
  Kokkos::deep_copy(view, host);
  return view;
}

enum class Quantity { B, A };

// The flux density or the vector potential, in SI units, for 1 A in each turn.
std::vector<Vector> evaluate(Quantity quantity, const std::vector<Piece>& pieces,
                             const std::vector<Vector>& positions) {
  std::vector<Vector> axes, arc_starts, starts, ends;
  double angle = 0;
  for (const Piece& piece : pieces) {
    if (piece.turn != 0) {
      axes.push_back({0, 0, piece.turn});  // Only its direction counts.
      arc_starts.push_back(piece.at(0));
      angle = std::abs(piece.turn);  // The arcs of a coil all have one size.
    } else {
      starts.push_back(piece.at(0));
      ends.push_back(piece.at(1));
    }
  }

  const Kokkos::DefaultExecutionSpace exec;
  const Vectors points = on_device(positions), centres("the origin is on every axis", axes.size());
  const Vectors of_arcs("of arcs", positions.size()), of_wires("of wires", positions.size());
  if (quantity == Quantity::B) {
    trispike::arc_field(exec, centres, on_device(axes), on_device(arc_starts), angle, turns, points, of_arcs);
    trispike::wire_field(exec, on_device(starts), on_device(ends), turns, points, of_wires);
  } else {
    trispike::arc_vector_potential(exec, centres, on_device(axes), on_device(arc_starts), angle, turns,
                                   points, of_arcs);
    trispike::wire_vector_potential(exec, on_device(starts), on_device(ends), turns, points, of_wires);
  }

  const auto first = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), of_arcs);
  const auto second = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), of_wires);
  std::vector<Vector> sums(positions.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    for (int c = 0; c < 3; ++c) sums[i][c] = trispike::mu_0 * (first(i, c) + second(i, c));
  }
  return sums;
}

// The flux that the turns link. A round conductor links that of a path at its section's geometric mean
// distance from its centre line; this takes the mean of one path outside the cylinder and one inside.
double inductance(const std::vector<Piece>& pieces) {
  constexpr int steps = 1000;
  const double offset = bundle_radius * std::exp(-0.25);
  std::vector<Vector> points, elements;
  for (const double r : {radius - offset, radius + offset}) {
    for (const Piece& piece : pieces) {
      for (int step = 0; step < steps; ++step) {
        const Vector point = piece.at((step + 0.5) / steps, r);
        points.push_back(point);
        elements.push_back({-point[1] * piece.turn, point[0] * piece.turn, piece.rise});
      }
    }
  }
  const auto A = evaluate(Quantity::A, pieces, points);
  double flux = 0;
  for (std::size_t i = 0; i < 3 * A.size(); ++i)
    flux += A[i / 3][i % 3] * elements[i / 3][i % 3] / (2 * steps);
  return turns * flux;
}

// The largest departure of B_z from gradient x on a sphere, over its largest ideal value. That departure is
// harmonic, so it is smaller inside.
double nonlinearity(const std::vector<Piece>& pieces, double gradient, double sphere) {
  std::vector<Vector> points;
  for (int i = 0; i <= 45; ++i) {
    const double r = sphere * std::sin(i * pi / 90), z = sphere * std::cos(i * pi / 90);
    for (int j = 0; j <= 45; ++j) points.push_back({r * std::cos(j * pi / 90), r * std::sin(j * pi / 90), z});
  }
  const auto B = evaluate(Quantity::B, pieces, points);
  double largest = 0;
  for (std::size_t i = 0; i < B.size(); ++i)
    largest = std::max(largest, std::abs(B[i][2] - gradient * points[i][0]));
  return largest / (gradient * sphere);
}

// Writes B in the plane y = 0.
bool write_map(const std::vector<Piece>& pieces, const char* path) {
  std::vector<Vector> points;
  for (int i = -50; i < 50; ++i) {
    for (int j = -110; j < 110; ++j) points.push_back({0.01 * (i + 0.5), 0, 0.01 * (j + 0.5)});
  }
  const auto B = evaluate(Quantity::B, pieces, points);
  std::ofstream file(path);
  file << "x_m,z_m,Bx_T,Bz_T\n";
  for (std::size_t i = 0; i < points.size(); ++i)
    file << points[i][0] << ',' << points[i][2] << ',' << B[i][0] << ',' << B[i][2] << '\n';
  file.close();
  std::printf("%s %s\n", file ? "Wrote the field map to" : "Could not write", path);
  return !file.fail();
}

bool agrees(const char* name, double value, double expected, double tolerance) {
  const bool close = std::abs(value / expected - 1) <= tolerance;
  if (!close) std::printf("%s is %.10g, but should be %.10g\n", name, value, expected);
  return close;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const double inner = flat_height(0, radius), outer = flat_height(radius, 4 * radius);
  const std::vector<Piece> coil = saddles(inner, outer);

  // B_z is odd in x, and B_x in z, so one point gives each slope at the centre.
  constexpr double step = 1e-4;
  const auto B = evaluate(Quantity::B, coil, {{step, 0, 0}, {0, 0, step}});
  const double gradient = B[0][2] / step;
  const auto departure = [&](double sphere) { return nonlinearity(coil, gradient, sphere); };
  std::printf("The arcs lie at %.3f and %.3f radii from the centre\n", inner / radius, outer / radius);
  std::printf("4 saddles of %.0f turns give %.1f uT/m per A, with %.0f uH\n", turns, 1e6 * gradient,
              1e6 * inductance(coil));
  for (const double sphere : {sphere_radius, sphere_radius / 2})
    std::printf("The field is linear within %.2f%% in a sphere of %.0f cm\n", 100 * departure(sphere),
                200 * sphere);

  // On the axis, Biot and Savart's law gives the gradient of four arcs in closed form. Its curvature vanishes
  // where 4 - 27 u^2 + 4 u^4 = 0, for u = height / radius.
  const auto four_arcs = [](double height) {
    return trispike::mu_0 * turns * std::sqrt(3.0) / pi * radius * (2 * radius * radius - height * height) /
           std::pow(std::hypot(radius, height), 5);
  };
  const double ring =
      trispike::mu_0 * turns * turns * trispike::current_loop_inductance(radius, bundle_radius);
  const bool right =
      agrees("The inner height", inner / radius, std::sqrt((27 - std::sqrt(665.0)) / 8), 1e-4) &&
      agrees("The outer height", outer / radius, std::sqrt((27 + std::sqrt(665.0)) / 8), 1e-4) &&
      agrees("The gradient", gradient, four_arcs(inner) - four_arcs(outer), 1e-9) &&
      // The field has no curl only if the straight wires close the circuit.
      agrees("dB_x/dz", B[1][0] / step, gradient, 1e-9) &&
      // With no term of third order, the relative departure grows as the fourth power of the sphere.
      agrees("The growth of the departure", departure(0.04) / departure(0.02), 16, 0.05) &&
      agrees("A ring's inductance", inductance({{0, 0, 2 * pi, 0}}), ring, 1e-3);
  const bool written = write_map(coil, "golay_coil.csv");
  return right && written ? EXIT_SUCCESS : EXIT_FAILURE;
}
