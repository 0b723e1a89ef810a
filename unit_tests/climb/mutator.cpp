#include "mutator.hpp"

#include <algorithm>
#include <gallery/judge.hpp>
#include <numbers>

namespace climb {
namespace {

using gallery::System;

/// Within a factor of 1.5 of the modulus, and much quicker.
double size_of(gallery::Number z) { return std::abs(z.real()) + std::abs(z.imag()); }

}  // namespace

Mutator::Mutator(const Configuration& configuration, long rows, Window window, Random& random)
    : kind_(configuration.kind),
      periodic_(configuration.periodic),
      m_matrices_(configuration.m_matrices),
      rows_(rows),
      window_(window),
      random_(random),
      reach_(random.one_in(m_matrices_ ? 2 : 8) ? std::log2(kind_.max()) - 1
             : random.one_in(4)                 ? 12
                                                : 2) {}

System Mutator::make() {
  const auto all = [&](double value) { return gallery::Vector(rows_, value); };
  System system{all(-0.25), all(1), all(-0.25), all(padding_f), all(2 * padding_f), periodic_};
  // The unpivoted calls accept only matrices that are near dominance, so half start there.
  const bool dominant = random_.one_in(2);
  const double spread = random_.between(0, 3);
  const double drift = m_matrices_ ? random_.power_of_two(-3, kind_.single ? 2 : 5) : 0;
  const auto any_entry = [&] {
    const double size = random_.power_of_two(-spread, spread);
    return size * any_phase();
  };
  double x_size = 1;
  for (long k = 0; k < window_.rows; ++k) {
    const long i = wrapped(window_.first + k);
    for (gallery::Vector* values : {&system.a, &system.b, &system.c}) (*values)[i] = any_entry();
    if (dominant)
      system.b[i] *= 1.01 * (std::abs(system.a[i]) + std::abs(system.c[i])) / std::abs(system.b[i]);
    x_size *= random_.power_of_two(-drift, drift);
    system.x[i] = x_size * any_phase();
    system.f[i] = x_size * random_.power_of_two(-8 * spread, 0);
  }
  settle(system, true);
  return system;
}

void Mutator::mutate(System& system) {
  do {
    change_once(system);
  } while (random_.one_in(2));
  const bool derive_f = !random_.one_in(4);
  if (!derive_f && random_.one_in(2)) {
    const long i = any_row();
    change_entry(system.f[i], size_of(system.b[i] * system.x[i]));
  }
  settle(system, derive_f);
}

void Mutator::jitter(System& system) {
  for (long k = window_.first; k < window_.first + window_.rows; ++k) {
    for (gallery::Vector* values : {&system.a, &system.b, &system.c, &system.f})
      (*values)[wrapped(k)] *= 1 + random_.between(-64, 64) * kind_.eps();
  }
  settle(system, false);
}

/// Some neighbouring rows of the window.
Window Mutator::any_run() {
  const long skipped = random_.below(window_.rows);
  return {window_.first + skipped, 1 + random_.below(window_.rows - skipped)};
}

Mutator::Number Mutator::any_phase() {
  if (kind_.complex) return std::polar(1.0, random_.between(0, 2 * std::numbers::pi));
  return random_.one_in(2) ? 1 : -1;
}

Mutator::Number Mutator::near_one(double distance) {
  return {1 + random_.between(-distance, distance), kind_.complex ? random_.between(-distance, distance) : 0};
}

/// A relative change. Large ones alter the growth, and those down to an ulp only the rounding.
double Mutator::any_distance() {
  return random_.power_of_two(random_.one_in(4) ? std::log2(kind_.eps()) : -6, 0);
}

/// A factor of a few, of orders of magnitude, or now and then of the type's whole range.
double Mutator::any_magnitude() {
  const double exponent = std::min(reach_, random_.one_in(2) ? 2 : random_.one_in(16) ? reach_ : 12);
  return random_.power_of_two(-exponent, exponent);
}

void Mutator::change_entry(Number& entry, double size_nearby) {
  switch (random_.below(16)) {
    case 0:
      entry = random_.one_in(2) ? 0 : size_nearby;
      break;
    case 1:
    case 2:
      entry *= any_phase();
      break;
    case 3:
    case 4:
      entry *= any_magnitude();
      break;
    case 5:
      entry = size_nearby * random_.power_of_two(-4, 1);
      entry *= any_phase();
      break;
    case 6:
    case 7:
      entry += size_nearby * (near_one(any_distance()) - 1.0);
      break;
    default:
      entry *= near_one(any_distance());
  }
}

void Mutator::change_row(System& system, long row) {
  const double size = std::max({size_of(system.a[row]), size_of(system.b[row]), size_of(system.c[row])});
  // An M-matrix's diagonal follows from the rest of its row, so f changes in its place.
  if (const long which = random_.below(3); which == 1 && m_matrices_) {
    change_entry(system.f[row], size * size_of(system.x[row]));
  } else {
    change_entry((which == 0 ? system.a : which == 1 ? system.b : system.c)[row], size);
  }
}

void Mutator::scale_rows(System& system, Window run, Number factor) const {
  for (long k = run.first; k < run.first + run.rows; ++k) {
    for (gallery::Vector* values : {&system.a, &system.b, &system.c, &system.f})
      (*values)[wrapped(k)] *= factor;
  }
}

void Mutator::scale_columns(System& system, Window run, Number factor) const {
  for (long k = run.first; k < run.first + run.rows; ++k) {
    system.c[wrapped(k - 1)] *= factor;
    system.b[wrapped(k)] *= factor;
    system.a[wrapped(k + 1)] *= factor;
    system.x[wrapped(k)] /= factor;
  }
}

void Mutator::change_once(System& system) {
  const long row = any_row();
  const Window run = random_.one_in(4) ? any_run() : Window{row, 1};
  const long choice = random_.below(32);
  if (choice < 15) {
    change_row(system, row);
  } else if (choice < 20) {
    // An error counts against the largest unknown, so the others had best be as large.
    double largest = 0;
    for (long k = 0; k < window_.rows; ++k)
      largest = std::max(largest, size_of(system.x[wrapped(window_.first + k)]));
    change_entry(system.x[row], largest);
  } else if (choice < 25) {
    const Number factor = random_.one_in(2) ? near_one(any_distance()) : any_magnitude();
    if (choice < 22) return scale_rows(system, run, factor);
    scale_columns(system, run, factor);
  } else if (choice < 29) {
    // Growth often needs several entries to move together.
    const Window moved = any_run();
    const double distance = any_distance() / 4;
    for (long k = moved.first; k < moved.first + moved.rows; ++k) {
      for (gallery::Vector* values : {&system.a, &system.b, &system.c, &system.x})
        (*values)[wrapped(k)] *= near_one(distance);
    }
  } else if (choice == 29) {
    // Growth compounds where a harmful pattern repeats.
    const long source = any_row();
    for (long k = 0; k < run.rows; ++k) {
      for (gallery::Vector* values : {&system.a, &system.b, &system.c, &system.f, &system.x})
        (*values)[wrapped(run.first + k)] = (*values)[wrapped(source + k)];
    }
  } else if (choice == 30) {
    // The edge of dominance, where the solvers choose between their paths.
    system.b[row] = (std::abs(system.a[row]) + std::abs(system.c[row])) * any_phase();
  } else {
    const double factor = any_magnitude();
    for (long k = window_.first; k < window_.first + window_.rows; ++k) {
      system.x[wrapped(k)] *= factor;
      system.f[wrapped(k)] *= factor;
    }
  }
}

/// Rounds the system to its scalar type, and restores what the climb holds fixed. A matrix with no positive
/// entry off its diagonal is an M-matrix if A x >= 0 for some x > 0, so there the diagonal is derived.
void Mutator::settle(System& system, bool derive_f) const {
  const long first = window_.first - 1, end = first + std::min(rows_, window_.rows + 2);
  for (long k = first; k < end && m_matrices_; ++k)
    system.x[wrapped(k)] = std::max(size_of(system.x[wrapped(k)]), kind_.min());
  for (long k = first; k < end; ++k) {
    const long i = wrapped(k);
    system.a[i] = kind_.round(m_matrices_ ? -size_of(system.a[i]) : system.a[i]);
    system.c[i] = kind_.round(m_matrices_ ? -size_of(system.c[i]) : system.c[i]);
    if (m_matrices_) {
      system.f[i] = kind_.round(size_of(system.f[i]));
      system.b[i] = 0;
      const long double outflow = system.f[i].real() - gallery::row_times(system, system.x, i).real();
      // Rounding upward keeps A x >= f.
      system.b[i] = kind_.round(static_cast<double>(outflow / system.x[i].real() * (1 + 2 * kind_.eps())));
    } else {
      system.b[i] = kind_.round(system.b[i]);
      system.f[i] = kind_.round(derive_f ? Number(gallery::row_times(system, system.x, i)) : system.f[i]);
    }
  }
}

}  // namespace climb
