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
void zgbtrf_(const int* m, const int* n, const int* below, const int* above, void* band, const int* ld,
             int* pivots, int* info);
void zgbtrs_(const char* transpose, const int* n, const int* below, const int* above, const int* columns,
             const void* band, const int* ld, const int* pivots, void* b, const int* ldb, int* info,
             std::size_t);
using Gtsvx = void(const char* factored, const char* transpose, const int* n, const int* columns,
                   const void* dl, const void* d, const void* du, void* dl_factor, void* d_factor,
                   void* du_factor, void* du2, int* pivots, const void* b, const int* ldb, void* x,
                   const int* ldx, void* reciprocal, void* forward, void* backward, void* work,
                   void* more_work, int* info, std::size_t, std::size_t);
Gtsvx sgtsvx_, dgtsvx_, cgtsvx_, zgtsvx_;
void zlacn2_(const int* n, void* v, void* x, double* estimate, int* request, int* state);
}

namespace gallery {
namespace {

using Wide = std::complex<long double>;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// The squares of doubles fit a long double, and std::abs is far slower.
long double size_of(Wide z) {
  return z.imag() == 0 ? std::abs(z.real()) : std::sqrt(z.real() * z.real() + z.imag() * z.imag());
}

/// Sizes only scale residuals, so double precision does wherever it holds the squares.
long double size_of(Number z) {
  if (z.imag() == 0) return std::abs(z.real());
  const double square = std::norm(z);
  return std::isnormal(square) ? std::sqrt(square) : size_of(Wide(z));
}

bool is_moderate(Number z) { return std::norm(z) < 1e200; }

Wide product(Number first, Number second) {
  const Wide y = first, z = second;
  if (first.imag() == 0 && second.imag() == 0) return y.real() * z.real();
  return {y.real() * z.real() - y.imag() * z.imag(), y.real() * z.imag() + y.imag() * z.real()};
}

long double row_size(const System& system, long i) {
  return size_of(system.b[i]) + (i > 0 || system.periodic ? size_of(system.a[i]) : 0) +
         (i + 1 < system.size() || system.periodic ? size_of(system.c[i]) : 0);
}

/// In the order 0, n-1, 1, n-2, .. a ring is a band with two diagonals on each side.
double scaled_condition_of_ring(const System& system) {
  const int n = static_cast<int>(system.size()), width = 2, ld = 3 * width + 1, columns = 1;
  const auto place = [&](int i) { return 2 * i < n ? 2 * i : 2 * (n - i) - 1; };
  Vector band(ld * n), v(n), x(n);
  for (int i = 0; i < n; ++i) {
    const long double size = row_size(system, i);
    if (size == 0) return infinity;
    for (const auto& [j, entry] : {std::pair{i + n - 1, system.a[i]}, {i, system.b[i]}, {i + 1, system.c[i]}})
      band[2 * width + place(i) + (ld - 1) * place(j % n)] += Number(Wide(entry) / size);
  }
  std::vector<int> pivots(n);
  int info = 0, request = 0, state[3];
  zgbtrf_(&n, &n, &width, &width, band.data(), &ld, pivots.data(), &info);
  double estimate = infinity;
  while (info == 0 && (zlacn2_(&n, v.data(), x.data(), &estimate, &request, state), request != 0)) {
    zgbtrs_(request == 1 ? "C" : "N", &n, &width, &width, &columns, band.data(), &ld, pivots.data(), x.data(),
            &n, &info, 1);
    if (!std::ranges::all_of(x, is_moderate)) return infinity;
  }
  return estimate;
}

template <class Scalar>
std::optional<Vector> lapack_solve_as(const System& system) {
  auto a = narrowed<Scalar>(system.a), b = narrowed<Scalar>(system.b), c = narrowed<Scalar>(system.c);
  auto x = narrowed<Scalar>(system.f);
  if (gtsv(static_cast<int>(system.size()), a.data(), b.data(), c.data(), x.data()) != 0) return std::nullopt;
  return Vector(x.begin(), x.end());
}

template <class Scalar>
Expertise lapack_expertise_as(Gtsvx* routine, const System& system) {
  const auto a = narrowed<Scalar>(system.a), b = narrowed<Scalar>(system.b), c = narrowed<Scalar>(system.c);
  const auto f = narrowed<Scalar>(system.f);
  const int n = static_cast<int>(system.size()), columns = 1;
  std::vector<Scalar> memory(9 * n);
  const auto room = [&](int index) { return &memory[index * n]; };
  std::vector<int> pivots(n);
  decltype(std::abs(Scalar())) reciprocal = 0, forward = 0, backward = 0;
  int info = 0;
  routine("N", "N", &n, &columns, a.data() + 1, b.data(), c.data(), room(0), room(1), room(2), room(3),
          pivots.data(), f.data(), &n, room(4), &n, &reciprocal, &forward, &backward, room(6), room(5), &info,
          1, 1);
  return {info > 0, reciprocal, forward};
}

}  // namespace

Wide row_times(const System& system, const Vector& x, long i) {
  Wide sum = product(system.b[i], x[i]);
  const long last = system.size() - 1;
  if (i > 0 || system.periodic) sum += product(system.a[i], x[i > 0 ? i - 1 : last]);
  if (i < last || system.periodic) sum += product(system.c[i], x[i < last ? i + 1 : 0]);
  return sum;
}

// The tests spend much of their time here, and a call would pass each long double through memory.
[[gnu::flatten]] double backward_error(const System& system, const Vector& x, Kind kind) {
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
    if (own_residual > scaled_residual * row) scaled_residual = own_residual / row;
    if (own_f > scaled_f * row) scaled_f = own_f / row;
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

double scaled_condition(const System& system, double enough) {
  const int n = static_cast<int>(system.size());
  if (n == 0) return 1;
  if (system.periodic) return scaled_condition_of_ring(system);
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
  if (!std::ranges::all_of(response, is_moderate)) return infinity;
  // The matrix has norm 1 and the sines at most 1, so the condition is at least the size of any response.
  if (std::ranges::any_of(response, [=](Number z) { return std::norm(z) >= enough * enough; })) return enough;
  const double norm = 1;
  double reciprocal = 0;
  zgtcon_("I", &n, a.data() + 1, b.data(), c.data(), second.data(), pivots.data(), &norm, &reciprocal,
          work.data(), &info, 1);
  return reciprocal > 0 ? 1 / reciprocal : infinity;
}

double reciprocal_condition(const System& system) {
  const int n = static_cast<int>(system.size()), columns = 1;
  long double norm = 0, inverse_norm = 0;
  for (int j = 0; j < n; ++j)
    norm = std::max(norm, size_of(system.b[j]) + (j > 0 ? size_of(system.c[j - 1]) : 0) +
                              (j + 1 < n ? size_of(system.a[j + 1]) : 0));
  Vector a = system.a, b = system.b, c = system.c, second(n);
  for (Vector* diagonal : {&a, &b, &c}) {
    for (Number& entry : *diagonal) entry = Number(Wide(entry) / norm);
  }
  std::vector<int> pivots(n);
  int info = 0;
  zgttrf_(&n, a.data() + 1, b.data(), c.data(), second.data(), pivots.data(), &info);
  if (info != 0) return 0;
  for (int j = 0; j < n; ++j) {
    Vector column(n);
    column[j] = 1;
    zgttrs_("N", &n, &columns, a.data() + 1, b.data(), c.data(), second.data(), pivots.data(), column.data(),
            &n, &info, 1);
    long double sum = 0;
    for (const Number& entry : column) sum += size_of(entry);
    if (!std::isfinite(sum)) return 0;
    inverse_norm = std::max(inverse_norm, sum);
  }
  return static_cast<double>(1 / inverse_norm);
}

std::optional<Vector> lapack_solve(const System& system, Kind kind) {
  if (kind.complex)
    return kind.single ? lapack_solve_as<std::complex<float>>(system) : lapack_solve_as<Number>(system);
  return kind.single ? lapack_solve_as<float>(system) : lapack_solve_as<double>(system);
}

Expertise lapack_expertise(const System& system, Kind kind) {
  if (kind.complex) {
    return kind.single ? lapack_expertise_as<std::complex<float>>(cgtsvx_, system)
                       : lapack_expertise_as<Number>(zgtsvx_, system);
  }
  return kind.single ? lapack_expertise_as<float>(sgtsvx_, system)
                     : lapack_expertise_as<double>(dgtsvx_, system);
}

double componentwise_error(const System& system, const Vector& x) {
  long double worst = 0;
  for (long i = 0, n = system.size(); i < n; ++i) {
    long double terms = size_of(system.f[i]) + size_of(product(system.b[i], x[i]));
    if (i > 0 || system.periodic) terms += size_of(product(system.a[i], x[(i + n - 1) % n]));
    if (i + 1 < n || system.periodic) terms += size_of(product(system.c[i], x[(i + 1) % n]));
    if (terms > 0) worst = std::max(worst, size_of(Wide(system.f[i]) - row_times(system, x, i)) / terms);
  }
  return static_cast<double>(worst);
}

double true_error(const System& system, const Vector& x) {
  System scaled = system;
  for (long i = 0; i < system.size(); ++i) {
    const long double size = row_size(system, i);
    scaled.f[i] = Number((Wide(system.f[i]) - row_times(system, x, i)) / size);
    for (Vector* diagonal : {&scaled.a, &scaled.b, &scaled.c})
      (*diagonal)[i] = Number(Wide((*diagonal)[i]) / size);
  }
  const auto largest = [](const Vector& values) {
    return std::abs(*std::max_element(values.begin(), values.end(),
                                      [](Number y, Number z) { return std::abs(y) < std::abs(z); }));
  };
  const auto error = lapack_solve_as<Number>(scaled);
  return error ? largest(*error) / largest(x) : infinity;
}

}  // namespace gallery
