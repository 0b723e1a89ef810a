// What the benchmarks of loops, segments and arcs share.
#pragma once

#include <cmath>

#include "problem.hpp"

#ifdef TRISPIKE_HAVE_BOOST_MATH
#include <boost/math/policies/policy.hpp>
#endif

namespace elliptic_benchmark {

#ifdef TRISPIKE_HAVE_BOOST_MATH
namespace policies = boost::math::policies;
/// Boost's fastest setting, with no promotion to a wider type. A point on a wire must not throw.
using TextbookPolicy = policies::policy<policies::promote_float<false>, policies::promote_double<false>,
                                        policies::overflow_error<policies::ignore_error>,
                                        policies::domain_error<policies::ignore_error>>;
#endif

/// Elements of any centre and axis at points in no order; or a winding on a cylinder, mapped on a regular
/// grid that encloses it, where neighbouring threads take the same branches.
enum class Scene { random, grid };

template <class Real>
using Vectors = Kokkos::View<Real* [3], Exec>;

template <class View>
auto host_copy(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

template <class Real, class Function>
Vectors<Real> vectors(int count, Function component) {
  Vectors<Real> view("vectors", count);
  const auto host = Kokkos::create_mirror_view(view);
  for (int i = 0; i < count; ++i) {
    for (int c = 0; c < 3; ++c) host(i, c) = static_cast<Real>(component(i, c));
  }
  Kokkos::deep_copy(view, host);
  return view;
}

/// Points in the cube from -1 to 1. random() draws one coordinate.
template <class Real, class Random>
Vectors<Real> scene_points(Scene scene, int count, Random random) {
  const int side = static_cast<int>(std::ceil(std::cbrt(count) - 1e-9));
  const int strides[] = {1, side, side * side};
  return vectors<Real>(count, [&](int i, int c) {
    return scene == Scene::random ? random() : (2 * (i / strides[c] % side) + 1.0) / side - 1;
  });
}

}  // namespace elliptic_benchmark
