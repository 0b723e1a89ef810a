// The field of a segment or an arc by quadrature of the Biot-Savart law, in long double.
#pragma once

#include <numbers>

#include "coil_sums.hpp"

namespace elliptic_test {

using WideVector = std::array<long double, 3>;

inline WideVector wide_difference(const Vector& x, const Vector& y) {
  return {x[0] - static_cast<long double>(y[0]), x[1] - static_cast<long double>(y[1]),
          x[2] - static_cast<long double>(y[2])};
}

inline WideVector combination(long double a, const WideVector& x, long double b = 0,
                              const WideVector& y = {}) {
  return {a * x[0] + b * y[0], a * x[1] + b * y[1], a * x[2] + b * y[2]};
}

inline WideVector cross(const WideVector& x, const WideVector& y) {
  return {x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]};
}

inline long double length_of(const WideVector& x) {
  return std::sqrt(x[0] * x[0] + x[1] * x[1] + x[2] * x[2]);
}

/// The nodes and weights of Gauss's rule of 12 points, by Newton's method on Legendre's polynomial.
inline std::vector<std::array<long double, 2>> gauss_rule() {
  constexpr int n = 12;
  std::vector<std::array<long double, 2>> rule(n);
  for (int i = 0; i < n; ++i) {
    long double x = std::cos(std::numbers::pi * (i + 0.75) / (n + 0.5)), slope = 1;
    for (int step = 0; step < 8; ++step) {
      long double lower = 1, value = x;
      for (int j = 2; j <= n; ++j)
        lower = std::exchange(value, ((2 * j - 1) * x * value - (j - 1) * lower) / j);
      slope = n * (x * value - lower) / (x * x - 1);
      x -= value / slope;
    }
    rule[i] = {x, 2 / ((1 - x * x) * slope * slope)};
  }
  return rule;
}

/// The size of an element in the manual's bounds.
inline double size_of(const Segment& segment) { return distance(segment.start, segment.end); }

inline double size_of(const Arc& arc) { return distance(arc.start, arc.centre); }

/// The sums of some elements at a point, and the manual's bounds on their errors over eps.
class BiotSavart {
 public:
  template <class Element>
  BiotSavart(const std::vector<Element>& elements, const Vector& point) {
    for (const Element& element : elements) {
      scale_ = 0;
      gap_ = inf;
      add(element, point);
      field_bound += 16 * static_cast<double>(scale_ * (1 + size_of(element) / gap_));
      potential_bound += 16 * static_cast<double>(scale_ * (gap_ + size_of(element)));
    }
  }

  Vector field() const { return narrowed(field_); }
  Vector potential() const { return narrowed(potential_); }

  double field_bound = 0, potential_bound = 0;

 private:
  static Vector narrowed(const WideVector& x) {
    return {static_cast<double>(x[0]), static_cast<double>(x[1]), static_cast<double>(x[2])};
  }

  void add(const Segment& segment, const Vector& point) {
    const WideVector line = wide_difference(segment.end, segment.start),
                     offset = wide_difference(point, segment.start);
    integrate([&](long double t) { return std::pair(combination(1, offset, -t, line), line); }, 0, 1,
              segment.current);
  }

  void add(const Arc& arc, const Vector& point) {
    const WideVector axis = wide_difference(arc.axis, {}), n = combination(1 / length_of(axis), axis);
    const WideVector along = cross(n, wide_difference(arc.start, arc.centre)), outward = cross(along, n);
    const WideVector offset = combination(1, wide_difference(point, arc.start), 1, outward);
    const auto path = [&](long double t) {
      const long double cos = std::cos(t), sin = std::sin(t);
      return std::pair(combination(1, offset, -1, combination(cos, outward, sin, along)),
                       combination(cos, along, -sin, outward));
    };
    integrate(path, 0, arc.angle, arc.current);
  }

  /// path(t) gives the vector from the wire to the point, and the wire's derivative. A panel is halved until
  /// it is much shorter than its distance, and than a turn.
  template <class Path>
  void integrate(const Path& path, long double low, long double high, double current) {
    static const auto rule = gauss_rule();
    const long double middle = (low + high) / 2, half = (high - low) / 2;
    const auto [to_point, velocity] = path(middle);
    const long double speed = length_of(velocity);
    if (std::abs(half) > 0.25 || 4 * std::abs(half) * speed > length_of(to_point)) {
      integrate(path, low, middle, current);
      return integrate(path, middle, high, current);
    }
    for (const auto& [node, weight] : rule) {
      const auto [d, dl] = path(middle + node * half);
      const long double size = length_of(d),
                        factor = current * weight * half / (4 * std::numbers::pi_v<long double>);
      field_ = combination(1, field_, factor / (size * size * size), cross(dl, d));
      potential_ = combination(1, potential_, factor / size, dl);
      scale_ += std::abs(factor) * speed / (size * size);
      gap_ = std::min(gap_, size);
    }
  }

  WideVector field_{}, potential_{};
  long double scale_ = 0, gap_ = 0;  ///< S and g of the latest element
};

}  // namespace elliptic_test
