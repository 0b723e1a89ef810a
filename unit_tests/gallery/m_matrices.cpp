#include "m_matrices.hpp"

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

namespace {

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

std::vector<long double> wide_solution(const System& system) {
  const long n = system.size();
  std::vector<long double> upper(n), x(n);
  for (long i = 0; i < n; ++i) {
    const long double a = i > 0 ? system.a[i].real() : 0;
    const long double pivot = system.b[i].real() - a * (i > 0 ? upper[i - 1] : 0);
    upper[i] = system.c[i].real() / pivot;
    x[i] = (system.f[i].real() - a * (i > 0 ? x[i - 1] : 0)) / pivot;
  }
  for (long i = n - 2; i >= 0; --i) x[i] -= upper[i] * x[i + 1];
  return x;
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
