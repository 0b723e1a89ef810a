// A case's arrays on an execution space, the memory floor over them, and the check of an answer.
#pragma once

#include <Kokkos_Core.hpp>
#include <gallery/system.hpp>
#include <trispike/matrix.hpp>

#include "case.hpp"
#include "memory.hpp"

namespace perf {

template <class Exec, class Scalar>
struct Workload {
  using Index = std::int64_t;
  using Array = Kokkos::View<Scalar*, typename Exec::memory_space>;
  using Table = Kokkos::View<Scalar**, Kokkos::LayoutStride, typename Exec::memory_space>;
  using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;
  using Wide = Kokkos::complex<double>;
  static constexpr gallery::Kind kind = gallery::kind_of<Scalar>();

  Case shape;
  Array a, b, c, f, x;

  explicit Workload(const Case& given)
      : shape(fitting(given)),
        a(allocate(!shape.shared)),
        b(allocate(!shape.shared)),
        c(allocate(!shape.shared)),
        f(allocate(true)),
        x(allocate(true)) {
    fill();
  }

  /// Beside these five arrays, the greediest peers copy the matrix and take a buffer of seven.
  static Case fitting(const Case& given) {
    require_memory(Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible,
                   16.0 * sizeof(Scalar) * static_cast<double>(given.rows * given.systems));
    return given;
  }

  Array allocate(bool for_each_system) const {
    return Array(Kokkos::view_alloc("workload", Kokkos::WithoutInitializing),
                 shape.rows * (for_each_system ? shape.systems : 1));
  }

  /// Rows by systems
  Table table(const Array& array) const {
    const Index n = shape.rows, systems = static_cast<Index>(array.size()) / n;
    return Table(array.data(), shape.interleaved ? Kokkos::LayoutStride(n, systems, systems, 1)
                                                 : Kokkos::LayoutStride(n, 1, systems, n));
  }
  auto matrix() const { return trispike::tridiagonal(table(a), table(b), table(c)); }

  /// Rows, by the systems of a plane, by planes
  auto grid(const Array& array) const {
    const Index n = shape.rows, systems = static_cast<Index>(array.size()) / n;
    const Index planes = systems > 1 ? shape.planes : 1, width = systems / planes;
    return Kokkos::View<Scalar***, Kokkos::LayoutStride, typename Exec::memory_space>(
        array.data(), Kokkos::LayoutStride(n, shape.interleaved ? width : 1, width, shape.interleaved ? 1 : n,
                                           planes, n * width));
  }

  void copy_f_to_x() const { Kokkos::deep_copy(Exec{}, x, f); }

  /// Reads every input once and writes x, 16 bytes at a time.
  void floor() const {
    using Piece = Kokkos::complex<double>;
    const auto pieces = [](const Array& array) { return reinterpret_cast<Piece*>(array.data()); };
    Piece *pa = pieces(a), *pb = pieces(b), *pc = pieces(c), *pf = pieces(f), *px = pieces(x);
    const Index of_matrix = a.size() * sizeof(Scalar) / sizeof(Piece),
                of_x = x.size() * sizeof(Scalar) / sizeof(Piece);
    Kokkos::parallel_for(
        "floor", Range(0, of_x),
        KOKKOS_LAMBDA(Index i) { px[i] = i < of_matrix ? pa[i] + pb[i] + pc[i] + pf[i] : pf[i]; });
  }

  /// The worst of the systems' backward errors, with rows scaled to size 1, in units of eps. It is computed
  /// in double precision, so for that it is itself good to about 1.
  double backward_error() const {
    const Kokkos::View<double*, typename Exec::memory_space> norm("norm", shape.systems);
    Kokkos::parallel_for(
        "norms", Range(0, x.size()), KOKKOS_CLASS_LAMBDA(Index entry) {
          double& largest = norm(locate(entry).system);
          const double size = Kokkos::abs(Wide(x(entry)));
          if (size > Kokkos::atomic_load(&largest)) Kokkos::atomic_max(&largest, size);
        });
    double worst = 0;
    Kokkos::parallel_reduce(
        "residuals", Range(0, x.size()),
        KOKKOS_CLASS_LAMBDA(Index entry, double& most) {
          const auto [row, system, own, step] = locate(entry);
          Wide residual = Wide(f(entry)) - Wide(b(own)) * Wide(x(entry));
          const Index last = shape.rows - 1;
          if (row > 0 || shape.periodic)
            residual -= Wide(a(own)) * Wide(x(entry + (row > 0 ? -1 : last) * step));
          if (row < last || shape.periodic)
            residual -= Wide(c(own)) * Wide(x(entry + (row < last ? 1 : -last) * step));
          const double size = Kokkos::abs(a(own)) + Kokkos::abs(b(own)) + Kokkos::abs(c(own));
          const double error = Kokkos::abs(residual) / (size * norm(system) + Kokkos::abs(f(entry)));
          most = Kokkos::max(most, error < 1 ? error : 1);
        },
        Kokkos::Max<double>(worst));
    return worst / kind.eps();
  }

  /// f is made from a random x. The unused ends are zero, as cuSPARSE asks, unless they are to be corners.
  void fill() const {
    Kokkos::parallel_for(
        "fill", Range(0, x.size()), KOKKOS_CLASS_LAMBDA(Index entry) {
          const auto [row, system, own, step] = locate(entry);
          const bool poisson = shape.matrix == Matrix::Poisson || shape.matrix == Matrix::diffusion;
          const Scalar lower = row == 0 && !shape.corners ? Scalar(0)
                               : poisson                  ? Scalar(-1)
                                                          : uniform(own, 0);
          const Scalar upper = row + 1 == shape.rows && !shape.corners ? Scalar(0)
                               : poisson                               ? Scalar(-1)
                                                                       : uniform(own, 1);
          Scalar diagonal = poisson ? Scalar(2 + shape.shift) : uniform(own, 2);
          if (shape.matrix == Matrix::dominant) diagonal = Scalar(3.5) + Scalar(0.5) * diagonal;
          f(entry) = lower * uniform(entry - step, 3) + diagonal * uniform(entry, 3) +
                     upper * uniform(entry + step, 3);
          if (shape.shared && system > 0) return;
          a(own) = lower;
          b(own) = diagonal;
          c(own) = upper;
        });
  }

  struct Place {
    Index row, system;
    Index in_matrix;
    Index step;  ///< To the next row of x
  };

  KOKKOS_FUNCTION Place locate(Index entry) const {
    const Index width = shape.interleaved ? shape.systems / shape.planes : 1, slice = entry / width;
    const Index row = slice % shape.rows;
    return {row, slice / shape.rows * width + entry % width, shape.shared ? row : entry, width};
  }

  /// Each part is uniform on (-1, 1): a hash of the index and the stream.
  KOKKOS_FUNCTION static Scalar uniform(Index index, int stream) {
    std::uint64_t bits = static_cast<std::uint64_t>(index) * 4 + stream + 1;
    for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 29)) * 0x9e3779b97f4a7c15;
    const auto part = [](std::uint64_t word) {
      return (static_cast<double>(word & 0xffffffff) + 0.5) * 0x1p-31 - 1;
    };
    if constexpr (std::is_floating_point_v<Scalar>) {
      return static_cast<Scalar>(part(bits >> 32));
    } else {
      return Scalar(Wide(part(bits >> 32), part(bits ^ (bits >> 29))));
    }
  }
};

}  // namespace perf
