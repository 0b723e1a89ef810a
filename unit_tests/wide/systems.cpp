#include "systems.hpp"

#include <algorithm>
#include <random>

extern "C" {
void zgbtrf_(const int* m, const int* n, const int* kl, const int* ku, void* ab, const int* ldab, int* pivots,
             int* info);
void zgbtrs_(const char* transpose, const int* n, const int* kl, const int* ku, const int* columns,
             const void* ab, const int* ldab, const int* pivots, void* b, const int* ldb, int* info,
             std::size_t);
void zlacn2_(const int* n, void* v, void* x, double* estimate, int* next, int* state);
}

namespace wide_test {
namespace {

using Wide = std::complex<long double>;
using Row = std::vector<std::pair<long, Wide>>;

/// A row's entries by column. Those that meet in a small ring are added.
void read_row(const System& system, long i, Row& row) {
  const int rows = system.widths.rows();
  const long step = i / rows;
  row.clear();
  for (int diagonal = -system.widths.below; diagonal <= system.widths.above; ++diagonal) {
    for (int within = 0; system.is_inside(step, diagonal) && within < rows; ++within) {
      const long column = ((step + diagonal) % system.steps + system.steps) % system.steps * rows + within;
      const Wide entry = system.at(step, diagonal, static_cast<int>(i % rows), within);
      const auto same = system.steps >= system.widths.diagonals()
                            ? row.end()
                            : std::ranges::find(row, column, &Row::value_type::first);
      if (same == row.end()) {
        row.emplace_back(column, entry);
      } else {
        same->second += entry;
      }
    }
  }
}

long double modulus(Wide z) {
  return z.imag() == 0 ? std::abs(z.real()) : std::sqrt(z.real() * z.real() + z.imag() * z.imag());
}

Wide row_times(const Row& row, const Vector& x) {
  long double real = 0, imaginary = 0;
  for (const auto& [column, entry] : row) {
    real += entry.real() * x[column].real() - entry.imag() * x[column].imag();
    imaginary += entry.real() * x[column].imag() + entry.imag() * x[column].real();
  }
  return {real, imaginary};
}

long double size_of(const Row& row) {
  long double size = 0;
  for (const auto& [column, entry] : row) size += modulus(entry);
  return size;
}

/// LAPACK's LU factors of the row-scaled matrix. A ring becomes a band when its unknowns are taken from both
/// ends in turn.
struct BandFactors {
  int n, reach, ldab = 3 * reach + 1, info = 0;
  bool periodic;
  Vector ab = Vector(static_cast<std::size_t>(ldab) * n);
  std::vector<int> pivots = std::vector<int>(n);
  std::vector<long double> sizes = std::vector<long double>(n);

  explicit BandFactors(const System& system)
      : n(static_cast<int>(system.size())),
        reach(2 * (std::max(system.widths.below, system.widths.above) + 1) * system.widths.rows()),
        periodic(system.periodic) {
    Row row;
    for (long i = 0; i < n; ++i) {
      read_row(system, i, row);
      sizes[i] = size_of(row);
      for (const auto& [column, entry] : row)
        ab[2 * reach + place(i) - place(column) + place(column) * ldab] =
            Number(sizes[i] > 0 ? entry / sizes[i] : 0);
    }
    zgbtrf_(&n, &n, &reach, &reach, ab.data(), &ldab, pivots.data(), &info);
  }

  long place(long i) const { return !periodic ? i : 2 * i < n ? 2 * i : 2 * (n - i) - 1; }

  void solve(const char* transpose, Vector& x) const {
    const int one = 1;
    int unused = 0;
    zgbtrs_(transpose, &n, &reach, &reach, &one, ab.data(), &ldab, pivots.data(), x.data(), &n, &unused, 1);
  }
};

class Maker {
 public:
  Maker(Widths widths, long steps, bool periodic, Kind kind, std::uint64_t seed)
      : system{widths,
               steps,
               periodic,
               Vector(steps * widths.diagonals() * widths.rows() * widths.rows()),
               {}},
        kind_(kind),
        random_(seed) {}

  double uniform() { return static_cast<double>(random_() >> 11) * 0x1p-52 - 1; }
  Number number() {
    const double real = uniform();
    return {real, kind_.complex ? uniform() : 0};
  }

  /// Calls function(step, row, entries), with pointers to the row's entries that are inside the matrix, its
  /// diagonal first.
  template <class Function>
  void for_each_row(const Function& function) {
    const Widths& widths = system.widths;
    std::vector<Number*> entries;
    for (long step = 0; step < system.steps; ++step) {
      for (int row = 0; row < widths.rows(); ++row) {
        entries.assign({&system.at(step, 0, row, row)});
        for (int diagonal = -widths.below; diagonal <= widths.above; ++diagonal) {
          for (int column = 0; column < widths.rows(); ++column) {
            Number& entry = system.at(step, diagonal, row, column);
            if (!system.is_inside(step, diagonal)) {
              entry = NAN;
            } else if (&entry != entries[0]) {
              entries.push_back(&entry);
            }
          }
        }
        function(step, row, entries);
      }
    }
  }

  System system;

 private:
  Kind kind_;
  std::mt19937_64 random_;
};

void exchange_rows(System& system) {
  const Widths& widths = system.widths;
  for (long step = 0; step < system.steps; ++step) {
    for (int diagonal = -widths.below; diagonal <= widths.above; ++diagonal) {
      for (int column = 0; column < widths.rows(); ++column) {
        for (int row = 0; 2 * row + 1 < widths.block; ++row)
          std::swap(system.at(step, diagonal, row, column),
                    system.at(step, diagonal, widths.block - 1 - row, column));
      }
    }
    const int partner = step % 2 == 0 ? 1 : -1;
    if (widths.block == 0 && std::min(widths.below, widths.above) > 0 && step + partner < system.steps)
      std::swap(system.at(step, 0), system.at(step, partner));
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Widths& widths) {
  return widths.block > 0 ? out << "blocks of " << widths.block
                          : out << "bands " << widths.below << ", " << widths.above;
}

System make_system(Family family, Widths widths, long steps, bool periodic, Kind kind, std::uint64_t seed) {
  Maker maker(widths, steps, periodic, kind, seed);
  System& system = maker.system;
  const bool is_singular = family >= Family::zero_row_sums;
  maker.for_each_row([&](long step, int /*row*/, const std::vector<Number*>& entries) {
    double sum = 0;
    for (std::size_t k = 1; k < entries.size(); ++k) {
      // Multiples of 1/16 sum exactly.
      *entries[k] = is_singular                  ? -std::round(9 + 8 * maker.uniform()) / 16
                    : family == Family::m_matrix ? -1 - maker.uniform()
                                                 : maker.number();
      sum += std::abs(*entries[k]);
    }
    const bool is_wild =
        family == Family::random || (family == Family::wild_stretch && std::abs(2 * step - steps) < 9);
    *entries[0] = is_wild                      ? maker.number()
                  : is_singular                ? sum
                  : family == Family::m_matrix ? 1.01 * sum + 0.01
                                               : 1.5 * sum + 1;
    const double decades = kind.single ? 33 : 303;
    const double scale = family == Family::scaled_rows     ? std::pow(10, decades * maker.uniform())
                         : family == Family::near_overflow ? 1 / (4 * sum + 4)
                                                           : 1;
    for (Number* entry : entries) *entry = kind.round(scale * *entry);
  });
  for (long step = 0; step < steps; ++step) {
    for (int entry = 0; entry < widths.rows() * widths.rows(); ++entry) {
      const int row = entry / widths.rows(), column = entry % widths.rows();
      if (family == Family::zero_diagonal) system.at(step, 0, row, column) = 0;
      for (int diagonal = -widths.below; family == Family::alternating_sums && diagonal <= widths.above;
           ++diagonal)
        system.at(step, diagonal, row, column) *= diagonal % 2 == 0 ? 1 : -1;
    }
  }
  if (family == Family::exchanged_rows) exchange_rows(system);

  Vector x(system.size());
  for (Number& entry : x)
    entry = kind.round(maker.number() * (family == Family::near_overflow ? kind.max() / 4 : 1));
  system.f = product(system, x, kind);
  if (is_singular || family == Family::m_matrix) {
    system.f.assign(system.size(), 0);
    if (steps > 0) system.f[system.size() / 3] = 1;
  }
  return system;
}

System constant_bands(const std::vector<double>& stencil, long steps, bool periodic, Kind kind) {
  const int half = static_cast<int>(stencil.size()) / 2;
  System system = make_system(Family::dominant, bands(half, half), steps, periodic, kind);
  for (long step = 0; step < steps; ++step) {
    for (int diagonal = -half; diagonal <= half; ++diagonal) {
      if (system.is_inside(step, diagonal)) system.at(step, diagonal) = kind.round(stencil[half + diagonal]);
    }
  }
  return system;
}

std::pair<System, Vector> symmetric_system(int half_width, long steps, bool periodic, bool hermitian,
                                           Kind kind) {
  System system = make_system(Family::dominant, bands(half_width, half_width), steps, periodic, kind);
  Vector lower((half_width + 1) * steps, NAN);
  for (long j = 0; j < steps; ++j) {
    system.at(j, 0) = kind.round(system.at(j, 0) + 3.0 * half_width);
    lower[j * (half_width + 1)] = system.at(j, 0) + (hermitian && kind.complex ? Number(0, 5) : 0);
    for (int d = 1; d <= half_width && system.is_inside(j, d); ++d) {
      const Number entry = lower[j * (half_width + 1) + d] = system.at((j + d) % steps, -d);
      system.at(j, d) = hermitian ? std::conj(entry) : entry;
    }
  }
  return {system, lower};
}

System with_pin(System system, long step) {
  const int rows = system.widths.rows();
  for (int diagonal = -system.widths.below; diagonal <= system.widths.above; ++diagonal) {
    for (int entry = 0; entry < rows * rows; ++entry)
      system.at(step, diagonal, entry / rows, entry % rows) =
          diagonal == 0 && entry / rows == entry % rows ? 1 : 0;
  }
  std::fill_n(system.f.begin() + step * rows, rows, 0);
  return system;
}

System adjoint_of(const System& system) {
  System result = system;
  std::swap(result.widths.below, result.widths.above);
  const int rows = system.widths.rows();
  for (long step = 0; step < system.steps; ++step) {
    for (int diagonal = -result.widths.below; diagonal <= result.widths.above; ++diagonal) {
      const long other = ((step + diagonal) % system.steps + system.steps) % system.steps;
      for (int entry = 0; entry < rows * rows; ++entry) {
        result.at(step, diagonal, entry / rows, entry % rows) =
            system.is_inside(step, diagonal)
                ? std::conj(system.at(other, -diagonal, entry % rows, entry / rows))
                : NAN;
      }
    }
  }
  return result;
}

Vector product(const System& system, const Vector& x, Kind kind) {
  Vector result(system.size());
  Row row;
  for (long i = 0; i < system.size(); ++i) {
    read_row(system, i, row);
    result[i] = kind.round(Number(row_times(row, x)));
  }
  return result;
}

double backward_error(const System& system, const Vector& x, Kind kind) {
  long double norm = kind.min(), residual = 0, rhs = 0;
  Row row;
  for (long i = 0; i < system.size(); ++i) {
    if (!std::isfinite(x[i].real()) || !std::isfinite(x[i].imag())) return INFINITY;
    read_row(system, i, row);
    const long double size = size_of(row);
    norm = std::max(norm, modulus(x[i]));
    residual = std::max(residual, modulus(Wide(system.f[i]) - row_times(row, x)) / size);
    rhs = std::max(rhs, modulus(system.f[i]) / size);
  }
  return static_cast<double>(residual / (kind.eps() * (norm + rhs)));
}

double scaled_condition(const System& system) {
  const BandFactors factors(system);
  if (factors.info > 0) return INFINITY;
  Vector work(factors.n), x(factors.n);
  double estimate = 0;
  int next = 0, state[3] = {};
  // The infinity norm of the inverse is the 1-norm of its adjoint.
  while (zlacn2_(&factors.n, work.data(), x.data(), &estimate, &next, state), next != 0)
    factors.solve(next == 1 ? "C" : "N", x);
  return std::isfinite(estimate) ? estimate : INFINITY;
}

Vector lapack_solution(const System& system) {
  const BandFactors factors(system);
  Vector x = system.f;
  for (long i = 0; i < system.size(); ++i) x[i] /= static_cast<double>(factors.sizes[i]);
  factors.solve("N", x);
  return x;
}

testing::AssertionResult keeps_contract(const System& system, const Answer& answer, Kind kind) {
  const auto failure = [&] {
    return testing::AssertionFailure()
           << system.widths << ", " << system.steps << " steps, periodic " << system.periodic << ": ";
  };
  if (answer.status == trispike::Status::Ok) {
    const double error = backward_error(system, answer.x, kind);
    return error <= 8 ? testing::AssertionSuccess()
                      : failure() << "the backward error is " << error << " eps";
  }
  // LAPACK's estimate may be a few times too low.
  const double condition = scaled_condition(system);
  if (3 * condition >= 1 / (1000 * kind.eps())) return testing::AssertionSuccess();
  return failure() << to_string(answer.status) << ", but the condition number is " << condition;
}

}  // namespace wide_test
