#include "judge.hpp"

#include <algorithm>
#include <cmath>

#include "lapack.hpp"
#include "scalars.hpp"

extern "C" {
void zgttrf_(const int* n, void* dl, void* d, void* du, void* du2, int* pivots, int* info);
void zgttrs_(const char* transpose, const int* n, const int* columns, const void* dl, const void* d,
             const void* du, const void* du2, const int* pivots, void* b, const int* ldb, int* info,
             std::size_t);
void zgtcon_(const char* norm, const int* n, const void* dl, const void* d, const void* du, const void* du2,
             const int* pivots, const double* matrix_norm, double* reciprocal, void* work, int* info,
             std::size_t);
}

namespace gallery {
namespace {

using Wide = std::complex<long double>;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// The squares of doubles fit a long double, and std::abs is far slower.
long double size_of(Wide z) {
  return z.imag() == 0 ? std::abs(z.real()) : std::sqrt(z.real() * z.real() + z.imag() * z.imag());
}

Wide product(Wide y, Wide z) {
  return {y.real() * z.real() - y.imag() * z.imag(), y.real() * z.imag() + y.imag() * z.real()};
}

long double row_size(const System& system, long i) {
  return size_of(system.b[i]) + (i > 0 ? size_of(system.a[i]) : 0) +
         (i + 1 < system.size() ? size_of(system.c[i]) : 0);
}

template <class Scalar>
std::optional<Vector> lapack_solve_as(const System& system) {
  auto a = narrowed<Scalar>(system.a), b = narrowed<Scalar>(system.b), c = narrowed<Scalar>(system.c);
  auto x = narrowed<Scalar>(system.f);
  if (gtsv(static_cast<int>(system.size()), a.data(), b.data(), c.data(), x.data()) != 0) return std::nullopt;
  return Vector(x.begin(), x.end());
}

}  // namespace

Wide row_times(const System& system, const Vector& x, long i) {
  Wide sum = product(system.b[i], x[i]);
  if (i > 0) sum += product(system.a[i], x[i - 1]);
  if (i + 1 < system.size()) sum += product(system.c[i], x[i + 1]);
  return sum;
}

double backward_error(const System& system, const Vector& x, Kind kind) {
  long double x_norm = kind.min(), residual = 0, matrix = 0, f = 0, scaled_residual = 0, scaled_f = 0;
  for (long i = 0; i < system.size(); ++i) {
    if (!std::isfinite(x[i].real()) || !std::isfinite(x[i].imag())) return infinity;
    const long double row = row_size(system, i), own_f = size_of(system.f[i]);
    const long double own_residual = size_of(Wide(system.f[i]) - row_times(system, x, i));
    if (std::isnan(own_residual)) return infinity;
    x_norm = std::max(x_norm, size_of(x[i]));
    residual = std::max(residual, own_residual);
    matrix = std::max(matrix, row);
    f = std::max(f, own_f);
    if (row == 0) continue;
    scaled_residual = std::max(scaled_residual, own_residual / row);
    scaled_f = std::max(scaled_f, own_f / row);
  }
  if (residual == 0) return 0;
  return static_cast<double>(
      std::max(residual / (matrix * x_norm + f), scaled_residual / (x_norm + scaled_f)) / kind.eps());
}

double forward_error(const Vector& x, const Vector& reference) {
  long double error = 0, norm = 0;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    const long double own = size_of(Wide(x[i]) - Wide(reference[i]));
    if (std::isnan(own)) return infinity;
    error = std::max(error, own);
    norm = std::max(norm, size_of(reference[i]));
  }
  return error == 0 ? 0 : static_cast<double>(error / norm);
}

double scaled_condition(const System& system) {
  const int n = static_cast<int>(system.size());
  if (n == 0) return 1;
  Vector a(n), b(n), c(n), second(n), work(2 * n);
  for (int i = 0; i < n; ++i) {
    const long double size = row_size(system, i);
    if (size == 0) return infinity;
    a[i] = Number(Wide(system.a[i]) / size);
    b[i] = Number(Wide(system.b[i]) / size);
    c[i] = Number(Wide(system.c[i]) / size);
  }
  std::vector<int> pivots(n);
  int info = 0;
  zgttrf_(&n, a.data() + 1, b.data(), c.data(), second.data(), pivots.data(), &info);
  if (info != 0) return infinity;
  // gtcon's own solves may overflow, and it then returns a meaningless estimate.
  const int columns = 1;
  Vector response(n);
  for (int i = 0; i < n; ++i) response[i] = std::sin(1.0 + 0.7 * i * i);
  zgttrs_("N", &n, &columns, a.data() + 1, b.data(), c.data(), second.data(), pivots.data(), response.data(),
          &n, &info, 1);
  if (!std::all_of(response.begin(), response.end(), [](Number z) { return std::abs(z) < 1e100; }))
    return infinity;
  const double norm = 1;
  double reciprocal = 0;
  zgtcon_("I", &n, a.data() + 1, b.data(), c.data(), second.data(), pivots.data(), &norm, &reciprocal,
          work.data(), &info, 1);
  return reciprocal > 0 ? 1 / reciprocal : infinity;
}

std::optional<Vector> lapack_solve(const System& system, Kind kind) {
  if (kind.complex)
    return kind.single ? lapack_solve_as<std::complex<float>>(system) : lapack_solve_as<Number>(system);
  return kind.single ? lapack_solve_as<float>(system) : lapack_solve_as<double>(system);
}

}  // namespace gallery
