#include "m_matrices.hpp"

#include <algorithm>
#include <cmath>

namespace gallery {

System system_of(long n, Kind kind, const std::function<Row(long i)>& row, bool periodic) {
  System system{Vector(n), Vector(n), Vector(n), Vector(n), {}, periodic};
  for (long i = 0; i < n; ++i) {
    const Row own = row(i);
    system.a[i] = kind.round(own.a);
    system.b[i] = kind.round(own.b);
    system.c[i] = kind.round(own.c);
  }
  return system;
}

System network(long n, Kind kind, double spread, double leak, bool grounded, bool periodic) {
  std::mt19937_64 random(n);
  const Draw draw{n, kind, random};
  std::vector<double> before(n + 1);
  for (double& conductance : before) conductance = kind.round(std::pow(10, spread * draw.u())).real();
  if (periodic) {
    before[n] = before[0];
  } else if (!grounded) {
    before[0] = before[n] = 0;
  }
  const auto row = [&](long i) {
    return Row{-before[i], (before[i] + before[i + 1]) * (1 + leak), -before[i + 1]};
  };
  return system_of(n, kind, row, periodic);
}

System junction(Kind kind) {
  constexpr long n = 100;
  const auto potential = [](long j) {
    return std::log(1e8) * std::tanh(20 * (static_cast<double>(j) / (n + 1) - 0.5));
  };
  const auto bernoulli = [](double t) { return t == 0 ? 1 : t / std::expm1(t); };
  const auto density = [&](long j) { return 1e10 * std::exp(potential(j)); };
  System system = system_of(n, kind, [&](long i) {
    const double u = potential(i + 1) - potential(i), v = potential(i + 2) - potential(i + 1);
    return Row{-bernoulli(-u), bernoulli(u) + bernoulli(-v), -bernoulli(v)};
  });
  system.f.front() = kind.round(-system.a.front() * density(0));
  system.f.back() = kind.round(-system.c.back() * density(n + 1));
  for (long i = 0; i < n; ++i) system.x.emplace_back(density(i + 1));
  return system;
}

System drift_diffusion(long n, Kind kind, const std::function<double(long i)>& drift, double leak) {
  // On this grid of rates, every sum of two is exact in float.
  const auto rate = [&](long i, double sign) {
    return i < 0 || i + 1 >= n ? 0 : 1 + sign * std::round(drift(i) * 0x1p21) * 0x1p-21;
  };
  return system_of(n, kind, [&](long i) {
    return Row{-rate(i - 1, 1), rate(i - 1, -1) + rate(i, 1) + leak, -rate(i, -1)};
  });
}

System diffusion_with_a_jump(long n, Kind kind, long row) {
  const auto diffusivity = [&](long i) { return i == row ? 100.0 : 1.0; };
  return system_of(n, kind, [&](long i) {
    return Row{-diffusivity(i - 1), 1 + 2 * diffusivity(i), -diffusivity(i + 1)};
  });
}

namespace {

/// Gaussian elimination without pivoting, in long double. A ring's last unknown is a border.
std::vector<long double> eliminated(const System& system, const std::vector<long double>& f) {
  using R = long double;
  const long n = system.size(), inner = system.periodic && n > 1 ? n - 1 : n;
  const auto entry = [](const Vector& array, long i) { return static_cast<R>(array[i].real()); };
  if (system.periodic && n == 1)
    return {f[0] / (entry(system.a, 0) + entry(system.c, 0) + entry(system.b, 0))};
  std::vector<R> upper(n), x(n), border(n);
  if (inner < n) border[0] -= entry(system.a, 0), border[inner - 1] -= entry(system.c, inner - 1);
  for (long i = 0; i < inner; ++i) {
    const long previous = std::max(i - 1, 0L);
    const R a = i > 0 ? entry(system.a, i) : 0, pivot = entry(system.b, i) - a * upper[previous];
    upper[i] = i + 1 < inner ? entry(system.c, i) / pivot : 0;
    x[i] = (f[i] - a * x[previous]) / pivot;
    border[i] = (border[i] - a * border[previous]) / pivot;
  }
  for (long i = inner - 2; i >= 0; --i) x[i] -= upper[i] * x[i + 1], border[i] -= upper[i] * border[i + 1];
  if (inner < n) {
    const R a = entry(system.a, inner), c = entry(system.c, inner);
    x[inner] = (f[inner] - a * x[inner - 1] - c * x[0]) /
               (entry(system.b, inner) + a * border[inner - 1] + c * border[0]);
    for (long i = 0; i < inner; ++i) x[i] += border[i] * x[inner];
  }
  return x;
}

/// Draws the parts of a DrawnSystem, and names each choice.
class MSystemDraw {
 public:
  MSystemDraw(long n, Kind kind, std::uint64_t seed) : n_(n), kind_(kind), random_(seed) {}

  DrawnSystem draw(bool periodic) {
    const int dominance =
        choose({"dominant by rows", "dominant by columns", "dominant by columns, with jumps"});
    const std::vector<Row> rows = matrix(dominance);
    const std::vector<int> columns = column_exponents();
    const bool scales_rows = choose({"plain rows", "scaled rows"}) == 1;
    const double sign = choose({"as it is", "negated"}) == 0 ? 1 : -1;
    std::vector<double> factors(n_, sign);
    for (double& factor : factors)
      factor *= scales_rows ? std::exp2(between(-1, 1) * (kind_.single ? 8 : 60)) : 1;
    System system = system_of(
        n_, kind_,
        [&](long i) {
          const auto scaled = [&](Number entry, long j) {
            return std::ldexp(factors[i] * entry.real(), columns[wrap(j)]);
          };
          return Row{scaled(rows[i].a, i - 1), scaled(rows[i].b, i), scaled(rows[i].c, i + 1)};
        },
        periodic);
    const std::vector<double> f = sources();
    const int signs = choose({"f >= 0", "f <= 0", "f of both signs"});
    for (long i = 0; i < n_; ++i)
      system.f[i] =
          kind_.round(std::abs(factors[i]) * f[i] * (signs == 1 || (signs == 2 && below(2) == 0) ? -1 : 1));
    const auto [least, most] = std::ranges::minmax(columns);
    return {name_, system, std::ldexp(1, most - least), signs != 2 || (dominance == 0 && least == most)};
  }

 private:
  long below(long end) { return static_cast<long>(random_() % end); }
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(random_() >> 11) * 0x1p-53;
  }
  long wrap(long i) const { return (i + n_) % n_; }
  int choose(const std::vector<const char*>& names) {
    const auto chosen = static_cast<int>(below(std::ssize(names)));
    name_ += (name_.empty() ? "" : ", ") + std::string(names[chosen]);
    return chosen;
  }

  std::vector<Row> matrix(int dominance) {
    const double leak = std::pow(10, between(kind_.single ? -2 : -4, 0.5)),
                 drift = below(2) * between(-0.9, 0.9);
    const bool has_weak_links = choose({"even links", "even links", "weak links"}) == 2;
    std::vector<double> a(n_), c(n_);
    for (long i = 0; i < n_; ++i) {
      const double jump = dominance == 2 && below(40) == 0 ? between(1, kind_.single ? 10 : 1000) : 1;
      const auto link = [&](double mean) {
        const double weakness = has_weak_links && below(150) == 0 ? between(0, kind_.single ? 10 : 25) : 0;
        return mean * jump * between(0.8, 1.2) * std::pow(10, -weakness);
      };
      a[wrap(i + 1)] = link(1 + drift);
      c[wrap(i - 1)] = link(1 - drift);
    }
    std::vector<Row> rows(n_);
    for (long i = 0; i < n_; ++i)
      rows[i] = {-a[i], leak + (dominance == 0 ? a[i] + c[i] : a[wrap(i + 1)] + c[wrap(i - 1)]), -c[i]};
    return rows;
  }

  std::vector<int> column_exponents() {
    const int shape = choose({"plain columns", "plain columns", "plain columns", "one scaled column",
                              "a step in the columns' scale", "scaled columns"});
    const long span = 1 + below(kind_.single ? 16 : 100), place = below(n_);
    std::vector<int> exponents(n_);
    for (long i = 0; i < n_ && shape > 2; ++i)
      exponents[i] = static_cast<int>(-(shape == 5                               ? below(span + 1)
                                        : (shape == 3 ? i == place : i >= place) ? span
                                                                                 : 0));
    return exponents;
  }

  std::vector<double> sources() {
    const int shape = choose({"a point source", "point sources", "a bell", "f in every row"});
    const double decades = kind_.single ? 20 : 250;
    std::vector<double> f(n_);
    const long centre = below(3) == 0 ? below(2) * (n_ - 1) : below(n_);
    const double width = between(1, 30);
    for (long i = 0; i < n_ && shape > 1; ++i)
      f[i] = shape == 2 ? std::exp(-std::pow(static_cast<double>(i - centre) / width, 2)) : between(0, 1);
    for (int source = 0; source < 6 && shape == 1; ++source)
      f[below(n_)] = std::pow(10, -between(0, decades));
    f[centre] = 1;
    return f;
  }

  long n_;
  Kind kind_;
  std::mt19937_64 random_;
  std::string name_;
};

/// Rows outside [first, last) become those of the identity.
System masked(System system, long first, long last) {
  for (long i = 0; i < system.size(); ++i) {
    if (i < first || i >= last) {
      system.a[i] = system.c[i] = 0;
      system.b[i] = 1;
    }
  }
  return system;
}

/// k (-1, 2, -1) on rows [first, last), with Neumann ends.
System masked_neumann(long n, Kind kind, double k, long first, long last) {
  const auto row = [=](long i) {
    const double a = i == first ? 0 : k, c = i + 1 == last ? 0 : k;
    return Row{-a, a + c, -c};
  };
  return masked(system_of(n, kind, row), first, last);
}

System masked_network(long n, Kind kind, double spread) {
  System system = network(n - 1, kind, spread, 0, false);
  for (Vector* array : {&system.a, &system.b, &system.c, &system.f}) array->emplace_back();
  return masked(system, 0, n - 1);
}

}  // namespace

DrawnSystem random_m_system(long n, Kind kind, std::uint64_t seed, bool periodic) {
  DrawnSystem drawn = MSystemDraw(n, kind, seed).draw(periodic);
  drawn.name += "; n " + std::to_string(n) + ", seed " + std::to_string(seed) + (periodic ? ", ring" : "");
  return drawn;
}

double error_over_allowed(const System& system, const Vector& x, Kind kind, double column_span) {
  const long n = system.size();
  const double sign = std::copysign(1, system.b[0].real());
  // An entry's size is that of the sum of the solutions for f's positive and negative parts. Its sensitivity
  // is what a relative change of the diagonal does to that sum, to first order. LAPACK's own rounding is such
  // a change.
  std::vector<long double> terms(n);
  for (long i = 0; i < n; ++i) terms[i] = sign * std::abs(system.f[i].real());
  const std::vector<long double> size = eliminated(system, terms), exact = wide_solution(system);
  for (long i = 0; i < n; ++i) terms[i] = system.b[i].real() * size[i];
  const std::vector<long double> sensitivity = eliminated(system, terms);

  const bool positive = std::ranges::any_of(system.f, [&](Number entry) { return sign * entry.real() > 0; });
  const bool negative = std::ranges::any_of(system.f, [&](Number entry) { return sign * entry.real() < 0; });
  const long double least =
      column_span *
      std::max<long double>(std::ranges::max(size) * (kind.single ? 1e-30 : 1e-280), kind.min() / kind.eps());
  long double worst = 0;
  for (long i = 0; i < n; ++i) {
    const double entry = x[i].real();
    if (std::isnan(entry) || (entry < 0 && !negative) || (entry > 0 && !positive)) return INFINITY;
    const long double error = std::abs(std::complex<long double>(x[i]) - exact[i]);
    if (size[i] >= least) worst = std::max(worst, error / (kind.eps() * (2 * sensitivity[i] + 8 * size[i])));
  }
  return static_cast<double>(worst);
}

std::vector<SingularSystem> singular_systems(long n, Kind kind) {
  const long middle = n / 2;
  const auto size = static_cast<double>(n);
  const auto constant = [&](long rows, Row row, bool periodic) {
    return system_of(
        rows, kind, [=](long) { return row; }, periodic);
  };
  const auto drifting = [&](const std::function<double(long)>& drift) {
    return drift_diffusion(n, kind, drift, 0);
  };
  const auto uniform_drift = [&](double peclet) {
    return drifting([&](long) { return std::min(0.5, peclet / size); });
  };
  const auto well = [&](double depth) {
    return drifting(
        [&](long i) { return std::min(0.5, depth / size) * (0.37 - static_cast<double>(i) / size); });
  };
  const long sixes = n / 12 * 12;
  return {
      {"Neumann below an identity row", masked_neumann(n, kind, 1, 1, n), middle},
      {"Neumann times 0.1, masked at both ends", masked_neumann(n, kind, 0.1, n / 7, n - 3), middle},
      {"Neumann times 0.7, half masked", masked_neumann(n, kind, 0.7, 0, middle + 1), middle},
      {"masked network", masked_network(n, kind, 0.5), middle},
      {"masked network of wide contrast", masked_network(n, kind, 2), middle},
      {"ring (1, 2, 1)", constant(sixes, {1, 2, 1}, true), 1},
      {"ring (0.3, 0.6, 0.3)", constant(sixes, {0.3, 0.6, 0.3}, true), 1},
      {"ring (1, 0, 1)", constant(sixes, {1, 0, 1}, true), 1},
      {"ring (1, 1, 1)", constant(sixes, {1, 1, 1}, true), 1},
      {"(1, 0, 1)", constant(sixes + 1, {1, 0, 1}, false), 0},
      {"(0.7, 0.7, 0.7)", constant(sixes + 2, {0.7, 0.7, 0.7}, false), 0},
      {"no flux, slow drift", uniform_drift(0.5), middle},
      {"no flux, drift", uniform_drift(5), middle},
      {"no flux, fast drift", uniform_drift(100), middle},
      {"no flux, shallow well", well(20), middle},
      {"no flux, deep well", well(1000), middle},
  };
}

std::vector<SingularSystem> scaled_singular_systems(long n, Kind kind) {
  std::mt19937_64 random(n);
  std::vector<SingularSystem> all = singular_systems(n, kind);
  for (SingularSystem& singular : all) {
    System& system = singular.system;
    const long rows = system.size();
    for (long i = 0; i < rows; ++i) {
      const double of_row = std::ldexp(1, static_cast<int>(random() % 9));
      const double of_column = std::ldexp(1, static_cast<int>(random() % 4));
      for (Number* entry : {&system.a[i], &system.b[i], &system.c[i]}) *entry *= of_row;
      for (Number* entry : {&system.c[(i + rows - 1) % rows], &system.b[i], &system.a[(i + 1) % rows]})
        *entry *= of_column;
    }
  }
  return all;
}

std::vector<long double> wide_solution(const System& system) {
  std::vector<long double> f(system.size());
  std::ranges::transform(system.f, f.begin(), [](Number entry) { return entry.real(); });
  return eliminated(system, f);
}

double entrywise_error(const Vector& x, const std::vector<long double>& exact, double least, Kind kind) {
  long double worst = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const long double error = std::abs(std::complex<long double>(x[i]) - exact[i]) / exact[i];
    if (exact[i] >= least && !(error <= worst)) worst = std::isnan(error) ? INFINITY : error;
  }
  return static_cast<double>(worst) / kind.eps();
}

}  // namespace gallery
