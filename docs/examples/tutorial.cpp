// The program of docs/tutorial.md: from a Thomas loop to a Plan. A test checks that the page quotes this file
// and its output.
#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <trispike/trispike.hpp>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::View<double*>;
using Three = std::array<double, 3>;

Vector vector_of(Three entries) {
  const Vector vector("vector", entries.size());
  Kokkos::deep_copy(vector, Kokkos::View<double*, Kokkos::HostSpace>(entries.data(), entries.size()));
  return vector;
}

/// Prints x, and tells whether it is (1, 2, 3), which solves each small system here.
bool is_right(const char* solver, const Vector& x) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  std::printf("%s: x = %.3f %.3f %.3f\n", solver, host(0), host(1), host(2));
  return std::abs(host(0) - 1) + std::abs(host(1) - 2) + std::abs(host(2) - 3) < 1e-13;
}

bool thomas_loop(const Exec& exec, const Vector& dl, const Vector& d, const Vector& du, const Vector& f) {
  const Vector x("x", f.size());
  const int n = d.extent_int(0);
  const Kokkos::View<double*> c("c", n);
  Kokkos::parallel_for(
      "thomas", Kokkos::RangePolicy<Exec>(exec, 0, 1), KOKKOS_LAMBDA(int) {
        double pivot = d(0);
        x(0) = f(0) / pivot;
        for (int i = 1; i < n; ++i) {
          c(i - 1) = du(i - 1) / pivot;
          pivot = d(i) - dl(i) * c(i - 1);
          x(i) = (f(i) - dl(i) * x(i - 1)) / pivot;
        }
        for (int i = n - 2; i >= 0; --i) x(i) -= c(i) * x(i + 1);
      });
  return is_right("Thomas", x);
}

bool one_call(const Exec& exec, const Vector& dl, const Vector& d, const Vector& du, const Vector& f) {
  const Vector x("x", f.size());
  const auto A = trispike::tridiagonal(dl, d, du);
  const trispike::Report report = trispike::solve(exec, A, f, x);
  return is_right("TriSpike", x) && report.ok();
}

bool singular_matrix(const Exec& exec) {
  const Vector dl = vector_of({0, 1, 0}), d = vector_of({4, 4, 0}), du = vector_of({1, 1, 0});
  const Vector f = vector_of({1, 1, 1}), x("x", 3);
  const trispike::Report report = trispike::solve(exec, trispike::tridiagonal(dl, d, du), f, x);
  if (!report.ok()) std::printf("The solve failed: %s\n", trispike::to_string(report.first_status));
  return report.first_status == trispike::Status::Singular;
}

bool batch(const Exec& exec) {
  const Kokkos::View<double**> diagonal("diagonal", 1000, 99), rods("rods", 1000, 99);
  Kokkos::deep_copy(diagonal, 3.0);
  Kokkos::deep_copy(rods, 1.0);
  Kokkos::deep_copy(Kokkos::subview(rods, 42, 7), std::nan(""));  // This spoils rod 42.

  const auto A = trispike::tridiagonal(-1.0, diagonal, -1.0);
  const trispike::Report report = trispike::solve(exec, A, rods, {.axis = 1});
  std::printf("%d of 1000 failed; rod %d: %s\n", static_cast<int>(report.failed),
              static_cast<int>(report.first_failed), trispike::to_string(report.first_status));
  return report.failed == 1 && report.first_failed == 42 &&
         report.first_status == trispike::Status::NonFiniteInput;
}

bool time_loop(const Exec& exec) {
  const int n = 99, steps = 100;
  const double h = 1.0 / (n + 1), dt = 1e-3, r = dt / (h * h);
  const Kokkos::View<double**> u("u", 1000, n);
  Kokkos::parallel_for(
      "start", Kokkos::RangePolicy<Exec>(exec, 0, 1000), KOKKOS_LAMBDA(int rod) {
        for (int i = 0; i < n; ++i) u(rod, i) = Kokkos::sin(Kokkos::numbers::pi * (i + 1) * h);
      });

  const auto A = trispike::tridiagonal(-r, 1 + 2 * r, -r);
  trispike::Plan plan(exec, A, u, {.axis = 1});
  for (int step = 0; step < steps; ++step) plan.solve(exec, A, u);
  const trispike::Report report = plan.report(exec);

  // The sine is an eigenvector of A, so each step divides it by its eigenvalue.
  const double exact = std::pow(1 + 4 * r * std::pow(std::sin(std::numbers::pi * h / 2), 2), -steps);
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u);
  std::printf("After %d steps the middle of a rod is at %.6f; the scheme's exact value is %.6f\n", steps,
              host(0, n / 2), exact);
  bool right = report.ok();
  for (int rod = 0; rod < 1000; ++rod) right = right && std::abs(host(rod, n / 2) - exact) < 1e-11;
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  const Vector dl = vector_of({0, 1, 1}), du = vector_of({1, 1, 0});

  const Vector d = vector_of({4, 4, 4}), f = vector_of({6, 12, 14});
  bool right = thomas_loop(exec, dl, d, du, f);
  right &= one_call(exec, dl, d, du, f);

  // A tiny first pivot makes the Thomas loop fail, although the matrix is well conditioned.
  const Vector tiny_d = vector_of({0x1p-70, 4, 4}), tiny_f = vector_of({2, 12, 14});
  right &= !thomas_loop(exec, dl, tiny_d, du, tiny_f);
  right &= one_call(exec, dl, tiny_d, du, tiny_f);

  right &= singular_matrix(exec);
  right &= batch(exec);
  right &= time_loop(exec);
  return right ? 0 : 1;
}
