#include "lapack.hpp"

extern "C" {
void dlatms_(const int* m, const int* n, const char* distribution, int* seed, const char* symmetry, double* d,
             const int* mode, const double* condition, const double* largest, const int* below,
             const int* above, const char* packing, double* a, const int* lda, double* work, int* info,
             std::size_t, std::size_t, std::size_t);
using Gbsv = void(const int* n, const int* kl, const int* ku, const int* columns, void* ab, const int* ldab,
                  int* pivots, void* b, const int* ldb, int* info);
Gbsv cgbsv_, zgbsv_;
}

namespace wide_test {
namespace {

/// Real entries stay real in complex arithmetic, and round as they would in real arithmetic.
template <class Complex>
Vector solve_by(Gbsv* gbsv, const System& system) {
  const Widths& widths = system.widths;
  const int m = widths.rows(), n = static_cast<int>(system.size()), below = (widths.below + 1) * m - 1,
            above = (widths.above + 1) * m - 1, ldab = 2 * below + above + 1, one = 1;
  std::vector<Complex> ab(std::size_t{1} * ldab * n), b(system.f.begin(), system.f.end());
  for (int i = 0; i < n; ++i) {
    for (int diagonal = -widths.below; diagonal <= widths.above; ++diagonal) {
      for (int within = 0; system.is_inside(i / m, diagonal) && within < m; ++within) {
        const int j = (i / m + diagonal) * m + within;
        ab[below + above + i - j + j * ldab] = Complex(system.at(i / m, diagonal, i % m, within));
      }
    }
  }
  std::vector<int> pivots(n);
  int info = 0;
  gbsv(&n, &below, &above, &one, ab.data(), &ldab, pivots.data(), b.data(), &n, &info);
  return info == 0 ? Vector(b.begin(), b.end()) : Vector(n, NAN);
}

}  // namespace

System lapack_system(int type, bool symmetric, Widths widths, int rows, Kind kind) {
  const double small = kind.min() / kind.eps() / 4, hard = 0.1 / kind.eps();
  const double condition = type == 5 ? std::sqrt(hard) : type == 6 ? hard : 2;
  const double largest = type == 7 ? small : type == 8 ? 1 / small : 1;
  const int mode = 3, below = std::min(widths.below, rows - 1), above = std::min(widths.above, rows - 1);
  int seed[4] = {1988, 1989, type, 1991}, info = 0;
  std::vector<double> dense(std::size_t{1} * rows * rows), values(rows), work(std::size_t{3} * rows);
  dlatms_(&rows, &rows, "S", seed, symmetric ? "P" : "N", values.data(), &mode, &condition, &largest, &below,
          &above, "N", dense.data(), &rows, work.data(), &info, 1, 1, 1);
  if (info != 0) throw std::runtime_error("dlatms failed with " + std::to_string(info));

  const auto is_zero = [&](int j) {
    return (type == 2 && j == 0) || (type == 3 && j == rows - 1) || (type == 4 && j >= rows / 2);
  };
  System system = make_system(Family::dominant, widths, rows, false, kind);
  const Vector x = system.f;
  for (int i = 0; i < rows; ++i) {
    for (int j = std::max(i - below, 0); j <= std::min(i + above, rows - 1); ++j)
      system.at(i, j - i) = is_zero(j) || (symmetric && is_zero(i)) ? 0 : kind.round(dense[i + j * rows]);
  }
  system.f = product(system, x, kind);
  return system;
}

Vector gbsv_solution(const System& system, Kind kind) {
  return kind.single ? solve_by<std::complex<float>>(cgbsv_, system) : solve_by<Number>(zgbsv_, system);
}

}  // namespace wide_test
