// One real matrix with a real shift for each system gives a complex f the answers of its two parts.
#include <gallery/built_scalars.hpp>
#include <trispike/trispike.hpp>

#include "tables.hpp"

namespace fourier_modes {

using Exec = Kokkos::DefaultExecutionSpace;
using support::on_host;
using trispike::Status;

template <class Scalar, class Layout>
using Field = Kokkos::View<Scalar****, Layout>;

/// Calls function<Complex, Layout>() for the types whose parts the library can solve.
template <class Function>
void for_each_type_and_layout(const Function& function) {
  int types = 0;
  gallery::for_each_built_scalar([&]<class Scalar>() {
    if constexpr (trispike::detail::has_real_parts<Scalar>) {
      ++types;
      function.template operator()<Scalar, Kokkos::LayoutLeft>();
      function.template operator()<Scalar, Kokkos::LayoutRight>();
    }
  });
  if (types == 0) GTEST_SKIP() << "the library has no complex type together with its real one";
}

/// A View whose element i in memory is value(i).
template <class View, class Value, class... Extents>
View filled(const Value& value, Extents... extents) {
  View view("filled", extents...);
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < host.size(); ++i)
    host.data()[i] = static_cast<typename View::value_type>(value(i));
  Kokkos::deep_copy(view, host);
  return view;
}

/// solve(f, x) returns the statuses. One system has a NaN in its real part, and one in its imaginary part.
template <class Complex, class Layout, class Solve>
void expect_answers_of_parts(const std::array<int, 4>& extent, bool in_place, const Solve& solve) {
  const std::size_t size = std::size_t{1} * extent[0] * extent[1] * extent[2] * extent[3];
  const auto real = [&](std::size_t i) {
    return i == size / 2 ? NAN : std::sin(0.7 * static_cast<double>(i));
  };
  const auto imaginary = [&](std::size_t i) {
    return i == size / 3 ? NAN : std::cos(static_cast<double>(i));
  };
  const auto run = [&]<class Scalar>(const auto& value) {
    const auto make = [&] {
      return filled<Field<Scalar, Layout>>(value, extent[0], extent[1], extent[2], extent[3]);
    };
    const auto f = make(), x = in_place ? f : make();
    const auto status = on_host(solve(f, x));
    return std::pair{on_host(x), status};
  };
  using Real = typename Complex::value_type;
  const auto [x, status] = run.template operator()<Complex>(
      [&](std::size_t i) { return Complex(static_cast<Real>(real(i)), static_cast<Real>(imaginary(i))); });
  const auto [x_real, status_real] = run.template operator()<Real>(real);
  const auto [x_imaginary, status_imaginary] = run.template operator()<Real>(imaginary);
  for (std::size_t number = 0; number < status.size(); ++number)
    ASSERT_EQ(status(number), std::max(status_real(number), status_imaginary(number))) << number;
  const auto is_same = [](Real one, Real other) {
    return std::isfinite(other) ? one <= other && one >= other : !std::isfinite(one);
  };
  std::size_t finite = 0;
  for (std::size_t i = 0; i < size; ++i) {
    ASSERT_TRUE(is_same(x.data()[i].real(), x_real.data()[i])) << i;
    ASSERT_TRUE(is_same(x.data()[i].imag(), x_imaginary.data()[i])) << i;
    finite += std::isfinite(Kokkos::abs(x.data()[i])) ? 1 : 0;
  }
  EXPECT_GE(2 * finite, size);
}

/// Neumann ends make mode 0 singular, and so it is pinned.
template <class Real>
auto poisson_modes(int rows, int systems) {
  using Vector = Kokkos::View<Real*>;
  const auto last = static_cast<std::size_t>(rows - 1);
  const auto d = filled<Vector>([&](std::size_t i) { return i == 0 || i == last ? 1 : 2; }, rows);
  const auto shifts = filled<Vector>([](std::size_t i) { return 0.1 * static_cast<double>(i); }, systems);
  return pinned(shifted(trispike::symmetric(d, -1), shifts), 2, 0);
}

TEST(FourierModes, GetTheBitsOfTheirPartsAlongEveryAxis) {
  for_each_type_and_layout([&]<class Complex, class Layout>() {
    for (const std::array<int, 4>& extent : {std::array{37, 9, 1, 20}, {5, 6, 7, 8}, {300, 1, 1, 33}}) {
      for (int axis = 0; axis < 4; ++axis) {
        if (extent[axis] == 1) continue;
        const auto A = poisson_modes<typename Complex::value_type>(
            extent[axis], extent[0] * extent[1] * extent[2] * extent[3] / extent[axis]);
        expect_answers_of_parts<Complex, Layout>(extent, axis % 2 == 0, [&](const auto& f, const auto& x) {
          const trispike::Plan plan(Exec(), A, x, {.axis = axis});
          plan.solve(Exec(), A, f, x);
          EXPECT_LE(plan.report(Exec()).failed, 2);
          EXPECT_GE(plan.report(Exec()).failed, 1);
          return plan.status();
        });
      }
    }
  });
}

TEST(FourierModes, KeepTheirPinsAndRowsInASubset) {
  for_each_type_and_layout([&]<class Complex, class Layout>() {
    constexpr int rows = 40, systems = 6 * 9;
    const auto begins = filled<Kokkos::View<int*>>([](std::size_t i) { return i % 3; }, systems);
    const auto ends = filled<Kokkos::View<int*>>([](std::size_t i) { return rows + 1 - i % 7; }, systems);
    auto modes = poisson_modes<typename Complex::value_type>(rows, systems);
    modes.pin.system = 3 * 9 + 3;
    const auto A = ragged(modes, begins, ends);
    for (const int along : {0, 3}) {
      expect_answers_of_parts<Complex, Layout>({6, rows, 1, 9}, true, [&](const auto& f, const auto& x) {
        const trispike::Factorisation factors(Exec(), A, x, {.axis = 1});
        factors.solve(Exec(), f, x, {.subset = {1, 2, along}});
        EXPECT_EQ(on_host(factors.status())(1 * 9 + 5), Status::InvalidArgument);
        EXPECT_EQ(Kokkos::abs(on_host(x)(3, 2, 0, 3)), 0);
        return factors.status();
      });
    }
  });
}

/// A GPU replays the modes of a large batch, and leaves to the engine the parts that it cannot certify.
TEST(FourierModes, OfALargeSubsetGetTheBitsOfTheirParts) {
  for_each_type_and_layout([&]<class Complex, class Layout>() {
    constexpr int rows = 200,
                  across = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible ? 9 : 171;
    auto A = poisson_modes<typename Complex::value_type>(rows, 2 * across * across);
    A.pin.system = 3 * across + 3;
    expect_answers_of_parts<Complex, Layout>({2 * across, rows, 1, across}, true,
                                             [&](const auto& f, const auto& x) {
                                               const trispike::Plan plan(Exec(), A, x, {.axis = 1});
                                               plan.solve(Exec(), A, f, x, {1, 2, 0});
                                               EXPECT_LE(plan.report(Exec()).failed, 2);
                                               EXPECT_EQ(Kokkos::abs(on_host(x)(3, 2, 0, 3)), 0);
                                               return plan.status();
                                             });
  });
}

TEST(FourierModes, OfManyTilesAreSolved) {
  for_each_type_and_layout([&]<class Complex, class Layout>() {
    using Real = typename Complex::value_type;
    constexpr int rows = 150001, systems = 5;
    const auto A = shifted(trispike::symmetric(3, -1),
                           filled<Kokkos::View<Real*>>([](std::size_t i) { return i; }, systems));
    const auto exact = filled<Kokkos::View<Complex**, Layout>>(
        [](std::size_t i) { return Complex(static_cast<Real>(i % 5), static_cast<Real>(i % 3)); }, rows,
        systems);
    const Kokkos::View<Complex**, Layout> x("x", rows, systems);
    EXPECT_TRUE(trispike::solve(Exec(), A, product(A, exact), x).ok());
    const auto found = on_host(x), wanted = on_host(exact);
    for (std::size_t i = 0; i < found.size(); ++i)
      ASSERT_LE(Kokkos::abs(found.data()[i] - wanted.data()[i]), 30 * std::numeric_limits<Real>::epsilon());
  });
}

}  // namespace fourier_modes
