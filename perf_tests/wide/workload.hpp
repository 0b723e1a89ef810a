// Banded or block-tridiagonal systems on the default execution space, their memory floor, and the check of an
// answer.
#pragma once

#include <support/workload.hpp>
#include <trispike/banded.hpp>

namespace perf {

struct WideCase {
  int half_width = 0, block = 0;  ///< One of them is 0.
  std::int64_t rows = 0, systems = 1;
  bool interleaved = false;
  bool random = false;  ///< Otherwise rows are dominant
  bool shared = false;  ///< Whether all systems have one matrix
  bool periodic = false;
  bool factored = false;  ///< Whether only a solve from kept factors is timed
  /// If it is not 0, rows are (1, -4, 6 + 10^-this, -4, 1). They are not dominant, and their spikes decay
  /// slowly.
  int hyperdiffusion = 0;

  int components() const { return block > 0 ? block : 1; }
  int reach() const { return block > 0 ? 1 : half_width; }

  std::string name() const {
    std::string text =
        block > 0 ? "blocks/m:" + std::to_string(block) : "bands/k:" + std::to_string(half_width);
    text += hyperdiffusion > 0 ? "/hyperdiffusion:" + std::to_string(hyperdiffusion)
            : random           ? "/random"
                               : "/dominant";
    if (systems > 1)
      text += (interleaved ? "/interleaved/lines:" : "/contiguous/lines:") + std::to_string(systems);
    return text + (shared ? "/shared" : "") + (periodic ? "/periodic" : "") + (factored ? "/factored" : "") +
           "/n:" + std::to_string(rows);
  }
};

struct WideWorkload {
  using Exec = Kokkos::DefaultExecutionSpace;
  using Index = std::int64_t;
  using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutStride>;

  Index rows, systems, matrices;
  int components, reach;
  bool periodic;
  Kokkos::View<double*> matrix_memory, f_memory, x_memory;
  View<double*****> entries;  ///< By diagonal, row, system, and a block's row and column
  View<double***> f, x;

  explicit WideWorkload(const WideCase& shape)
      : rows(shape.rows),
        systems(shape.systems),
        matrices(shape.shared ? 1 : systems),
        components(shape.components()),
        reach(shape.reach()),
        periodic(shape.periodic) {
    const Index m = components, diagonals = 2 * reach + 1;
    // The solver's workspace, a Factorisation and the peers' copies take several times as much as the matrix.
    require_memory(Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible,
                   8.0 * 6 * static_cast<double>(diagonals * m * m * rows * systems));
    matrix_memory = Kokkos::View<double*>("matrix", diagonals * rows * matrices * m * m);
    f_memory = Kokkos::View<double*>("f", rows * systems * m);
    x_memory = Kokkos::View<double*>("x", rows * systems * m);
    const Index all = rows * matrices;
    entries = View<double*****>(
        matrix_memory.data(),
        shape.interleaved
            ? Kokkos::LayoutStride(diagonals, all * m * m, rows, matrices * m * m, matrices, 1, m,
                                   matrices * m, m, matrices)
            : Kokkos::LayoutStride(diagonals, all * m * m, rows, m * m, matrices, rows * m * m, m, m, m, 1));
    const auto layout = shape.interleaved ? Kokkos::LayoutStride(rows, systems * m, systems, 1, m, systems)
                                          : Kokkos::LayoutStride(rows, m, systems, rows * m, m, 1);
    f = View<double***>(f_memory.data(), layout);
    x = View<double***>(x_memory.data(), layout);
    fill(shape.random, shape.hyperdiffusion > 0 ? std::pow(10.0, -shape.hyperdiffusion) : 0);
  }

  auto bands() const {
    return trispike::banded(Kokkos::subview(entries, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL, 0, 0), reach,
                            reach);
  }
  auto blocks() const {
    const auto part = [&](int diagonal) {
      return Kokkos::subview(entries, diagonal, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL);
    };
    return trispike::block_tridiagonal(part(0), part(1), part(2));
  }
  static auto lines(const View<double***>& vector) {
    return Kokkos::subview(vector, Kokkos::ALL, Kokkos::ALL, 0);
  }

  /// Entries outside a chain are zero, as cuSPARSE asks. Bands that all systems share are symmetric.
  void fill(bool random, double shift) const {
    using Numbers = Workload<Exec, double>;
    Kokkos::parallel_for(
        "fill", Range(0, rows * systems * components), KOKKOS_CLASS_LAMBDA(Index item) {
          const Index a = item % components, i = item / components % rows, system = item / components / rows;
          f(i, system, a) = Numbers::uniform(item, 0);
          for (int k = 0; system < matrices && k <= 2 * reach; ++k) {
            const bool is_inside = periodic || (i + k >= reach && i + k - reach < rows);
            for (int b = 0; b < components; ++b) {
              const double boost = !random && k == reach && a == b ? (2 * reach + 1) * components + 1 : 0;
              const bool is_mirrored = matrices < systems && components == 1 && k < reach;
              const Index place =
                  is_mirrored ? (i + k - reach + rows) % rows * 33 + 2 * reach - k : item * 33 + k;
              const double entry = shift <= 0   ? boost + Numbers::uniform(place * 32 + b, 1)
                                   : k == 2     ? 6 + shift
                                   : k % 2 == 1 ? -4
                                                : 1;
              entries(k, i, system, a, b) = is_inside ? entry : 0;
            }
          }
        });
  }

  /// Reads the matrix and f once, and writes x.
  void floor() const {
    const Index size = static_cast<Index>(x_memory.size()),
                planes = static_cast<Index>(matrix_memory.size()) / size;
    const double *in = matrix_memory.data(), *rhs = f_memory.data();
    double* const out = x_memory.data();
    // A CPU's thread takes a page of each plane at a time, which is as fast as it can read.
    constexpr Index piece = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible ? 512 : 1;
    Kokkos::parallel_for(
        "floor", Range(0, size / piece), KOKKOS_LAMBDA(Index item) {
          const Index first = item * piece;
          if (piece == 1) {
            double sum = rhs[first];
            for (Index plane = 0; plane < planes; ++plane) sum += in[plane * size + first];
            out[first] = sum;
          } else {
            for (Index i = first; i < first + piece; ++i) out[i] = rhs[i];
            for (Index plane = 0; plane < planes; ++plane) {
              const double* const own = in + plane * size;
              for (Index i = first; i < first + piece; ++i) out[i] += own[i];
            }
          }
        });
  }

  /// The worst of the systems' backward errors in eps, which is itself good to about 1.
  double backward_error() const {
    constexpr Index piece = 256;
    const Index pieces = (rows * components - 1) / piece + 1;
    const Kokkos::View<double*> norms("norms", systems), residuals("residuals", systems);
    Kokkos::parallel_for(
        "residuals", Range(0, systems * pieces), KOKKOS_CLASS_LAMBDA(Index task) {
          const Index system = task % systems, first = task / systems * piece;
          double norm = 0, largest = 0;
          for (Index item = first; item < Kokkos::min(first + piece, rows * components); ++item) {
            const Index i = item / components, a = item % components;
            double residual = f(i, system, a), size = 0;
            for (int k = 0; k <= 2 * reach; ++k) {
              for (int b = 0; b < components; ++b) {
                const double entry = entries(k, i, system % matrices, a, b);
                residual -= entry * x((i + k - reach + rows) % rows, system, b);
                size += Kokkos::abs(entry);
              }
            }
            norm = Kokkos::max(norm, Kokkos::abs(x(i, system, a)));
            largest =
                Kokkos::abs(residual) < 1e300 ? Kokkos::max(largest, Kokkos::abs(residual) / size) : 1e300;
          }
          Kokkos::atomic_max(&norms(system), norm);
          Kokkos::atomic_max(&residuals(system), largest);
        });
    double worst = 0;
    Kokkos::parallel_reduce(
        "worst", Range(0, systems),
        KOKKOS_LAMBDA(Index system, double& most) {
          most = Kokkos::max(most, residuals(system) / norms(system));
        },
        Kokkos::Max<double>(worst));
    return worst / gallery::kind_of<double>().eps();
  }
};

}  // namespace perf
