// Runs the coil calls on lists of elements and points, and brings the sums to the host.
#pragma once

#include <trispike/coil.hpp>

#include "value_test.hpp"

namespace elliptic_test {

using Vector = std::array<double, 3>;

struct Loop {
  Vector centre;
  Vector axis;
  double radius;
  double current;
};

struct Segment {
  Vector start;
  Vector end;
  double current;
};

struct Arc {
  Vector centre;
  Vector axis;
  Vector start;
  double angle;
  double current;
};

struct Sums {
  std::vector<Vector> field;
  std::vector<Vector> potential;
};

inline double norm(const Vector& x) { return std::hypot(x[0], x[1], x[2]); }

inline double distance(const Vector& x, const Vector& y) {
  return norm({x[0] - y[0], x[1] - y[1], x[2] - y[2]});
}

inline bool is_nan(const Vector& x) { return std::isnan(x[0]) && std::isnan(x[1]) && std::isnan(x[2]); }

/// A View with a row for each item and a column for each of its doubles, and one spare row.
template <class C, class Item>
auto packed_rows(const std::vector<Item>& items) {
  constexpr std::size_t columns = sizeof(Item) / sizeof(double);
  Kokkos::View<typename C::Real**, Kokkos::LayoutRight, typename C::Exec> packed("rows", items.size() + 1,
                                                                                 columns);
  const auto host = Kokkos::create_mirror_view(packed);
  for (std::size_t i = 0; i < items.size(); ++i)
    std::copy_n(Kokkos::bit_cast<std::array<double, columns>>(items[i]).begin(), columns, &host(i, 0));
  Kokkos::deep_copy(packed, host);
  return packed;
}

/// Both calls for a kind of element, on strided Views. The result is framed by rows that must stay as they
/// were. `own` is empty, or what the calls take last.
template <class C, class Element, class... Own>
Sums sum_elements(const std::vector<Element>& elements, const std::vector<Vector>& points,
                  const Own&... own) {
  using Kokkos::ALL;
  using Kokkos::subview;
  using Range = std::pair<std::size_t, std::size_t>;
  const auto packed = packed_rows<C>(elements), at = packed_rows<C>(points);
  const decltype(at) framed("result", points.size() + 2, 3);
  const auto vectors = [&](int first) {
    return subview(packed, Range(0, elements.size()), Range(first, first + 3));
  };
  const auto numbers = [&](int column) { return subview(packed, Range(0, elements.size()), column); };

  const auto run = [&](auto call, const auto&... parts) {
    Kokkos::deep_copy(framed, -7);
    call(typename C::Exec(), parts..., subview(at, Range(0, points.size()), ALL),
         subview(framed, Range(1, points.size() + 1), ALL), own...);
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), framed);
    EXPECT_TRUE(host(0, 2) == -7 && host(points.size() + 1, 0) == -7);
    std::vector<Vector> sums(points.size());
    for (std::size_t i = 0; i < sums.size(); ++i) std::copy_n(&host(i + 1, 0), 3, sums[i].begin());
    return sums;
  };
  const auto run_both = [&](auto field, auto potential, const auto&... parts) {
    return Sums{run(field, parts...), run(potential, parts...)};
  };
  if constexpr (std::is_same_v<Element, Loop>) {
    return run_both([](const auto&... x) { trispike::coil_field(x...); },
                    [](const auto&... x) { trispike::coil_vector_potential(x...); }, vectors(0), vectors(3),
                    numbers(6), numbers(7));
  } else if constexpr (std::is_same_v<Element, Segment>) {
    return run_both([](const auto&... x) { trispike::wire_field(x...); },
                    [](const auto&... x) { trispike::wire_vector_potential(x...); }, vectors(0), vectors(3),
                    numbers(6));
  } else {
    return run_both([](const auto&... x) { trispike::arc_field(x...); },
                    [](const auto&... x) { trispike::arc_vector_potential(x...); }, vectors(0), vectors(3),
                    vectors(6), numbers(9), numbers(10));
  }
}

}  // namespace elliptic_test
