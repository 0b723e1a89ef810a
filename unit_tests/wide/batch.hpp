// Lays banded or block-tridiagonal systems out as Views.
#pragma once

#include <gallery/views.hpp>
#include <trispike/banded.hpp>

#include "systems.hpp"

namespace wide_test {

/// The order of the axes in memory
enum class Order { rows_fastest, systems_fastest, entries_fastest };
constexpr Order all_orders[] = {Order::rows_fastest, Order::systems_fastest, Order::entries_fastest};

/// The Views of a batch, whose rows run along axis 0 and whose systems along axis 1. They hold `steps` steps
/// from `first` on. What a system lacks of those is NaN. With `begins`, each system starts at that row of the
/// Views.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class Batch {
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutStride, typename Exec::memory_space>;

 public:
  Batch(const std::vector<System>& systems, long first, long steps, Order order, bool shared,
        std::vector<long> begins = {})
      : widths_(systems[0].widths),
        steps_(steps),
        count_(std::ssize(systems)),
        matrices_(shared ? 1 : count_),
        order_(order),
        begins_(std::move(begins)) {
    begins_.resize(count_);
    const int rows = widths_.rows(), entries = widths_.diagonals() * rows * rows;
    Vector matrix(steps * matrices_ * entries, NAN), f(steps * count_ * rows, NAN);
    for (long number = 0; number < count_; ++number) {
      const System& system = systems[number];
      for (long step = 0; step < std::min(steps, system.steps - first); ++step) {
        for (int k = 0; number < matrices_ && k < entries; ++k)
          matrix[place(begins_[number] + step, number, k, matrices_, entries)] =
              system.entries[(first + step) * entries + k];
        for (int k = 0; k < rows; ++k)
          f[place(begins_[number] + step, number, k, count_, rows)] = system.f[(first + step) * rows + k];
      }
    }
    matrix_ = gallery::to_view<Scalar, Exec>(matrix);
    f_ = gallery::to_view<Scalar, Exec>(f);
    x_ = gallery::to_view<Scalar, Exec>(Vector(f.size(), NAN));
  }

  auto bands() const {
    const auto [step, system, entry] = strides(matrices_, widths_.diagonals());
    const View<Scalar***> all(
        matrix_.data(), Kokkos::LayoutStride(widths_.diagonals(), entry, steps_, step, matrices_, system));
    return trispike::banded(all, widths_.below, widths_.above);
  }

  auto blocks() const {
    const long m = widths_.block;
    const auto stride = strides(matrices_, 3 * m * m);
    const auto part = [&](long index) {
      return View<Scalar****>(
          matrix_.data() + index * m * m * stride[2],
          Kokkos::LayoutStride(steps_, stride[0], matrices_, stride[1], m, m * stride[2], m, stride[2]));
    };
    return trispike::block_tridiagonal(part(0), part(1), part(2));
  }

  /// Calls use(A, f, x) with the Views that suit the systems' kind.
  template <class Use>
  void with_views(const Use& use) const {
    const auto stride = strides(count_, widths_.rows());
    const auto components = [&](const auto& memory) {
      return View<Scalar***>(memory.data(), Kokkos::LayoutStride(steps_, stride[0], count_, stride[1],
                                                                 widths_.block, stride[2]));
    };
    widths_.block > 0 ? use(blocks(), components(f_), components(x_))
                      : use(bands(), vectors().first, vectors().second);
  }

  /// The f and x of bands.
  std::pair<View<Scalar**>, View<Scalar**>> vectors() const {
    const auto stride = strides(count_, 1);
    const Kokkos::LayoutStride layout(steps_, stride[0], count_, stride[1]);
    return {View<Scalar**>(f_.data(), layout), View<Scalar**>(x_.data(), layout)};
  }

  /// Each system's x, or what its f now holds. The rows before its begin come last.
  std::vector<Vector> solutions(bool in_place) const {
    const Vector all = gallery::to_vector(in_place ? f_ : x_);
    const int rows = widths_.rows();
    std::vector<Vector> result(count_, Vector(steps_ * rows));
    for (long number = 0; number < count_; ++number) {
      for (long i = 0; i < steps_ * rows; ++i)
        result[number][i] = all[place((begins_[number] + i / rows) % steps_, number, i % rows, count_, rows)];
    }
    return result;
  }

 private:
  /// Between steps, systems, and the entries of a step.
  std::array<long, 3> strides(long count, long entries) const {
    const long steps = std::max(steps_, 1L);
    if (order_ == Order::rows_fastest) return {1, steps, steps * count};
    if (order_ == Order::systems_fastest) return {count, 1, steps * count};
    return {entries, entries * steps, 1};
  }
  long place(long step, long system, long entry, long count, long entries) const {
    const auto stride = strides(count, entries);
    return step * stride[0] + system * stride[1] + entry * stride[2];
  }

  Widths widths_;
  long steps_, count_, matrices_;
  Order order_;
  std::vector<long> begins_;
  Kokkos::View<Scalar*, typename Exec::memory_space> matrix_, f_, x_;
};

}  // namespace wide_test
