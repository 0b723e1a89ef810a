// One implicit step of vertical mixing in an ocean. A column reaches from below the ice shelf, if there is
// one, to the sea floor, and a cell on land has no layers. All tracers share the column's matrix and its
// layers.
#include <cstdio>
#include <trispike/trispike.hpp>

namespace {

// Arrays are indexed by tracer, cell and layer. An extent of 1 shares an array among the tracers.
using Field = Kokkos::View<double***, Kokkos::LayoutRight>;
using Layers = Kokkos::View<int**>;

constexpr int tracers = 4, cells = 10000, layers = 72;
constexpr double fill_value = -999;

KOKKOS_FUNCTION double initial(int tracer, int cell, int k) {
  return 20 - 0.2 * k + Kokkos::sin(1.0 * (tracer + cell + k));
}

struct Ocean {
  Layers top{"top", 1, cells}, bottom{"bottom", 1, cells};  ///< The first layer, and one past the last
  Field thickness{"thickness", 1, cells, layers};
  Field mixing{"mixing", 1, cells, layers};  ///< Diffusivity times dt / dz, between layers k and k + 1
  Field concentration{"concentration", tracers, cells, layers};

  void start() const {
    for (const Field& field : {thickness, mixing, concentration}) Kokkos::deep_copy(field, fill_value);
    Kokkos::parallel_for(
        "start", cells, KOKKOS_CLASS_LAMBDA(int cell) {
          top(0, cell) = cell % 7 == 0 ? cell % 20 : 0;
          bottom(0, cell) = cell % 11 == 0 ? top(0, cell) : layers - cell % 40;
          for (int k = top(0, cell); k < bottom(0, cell); ++k) {
            thickness(0, cell, k) = 1 + 0.1 * k;
            if (k + 1 < bottom(0, cell)) mixing(0, cell, k) = 50 * Kokkos::exp(-0.1 * k);
            for (int tracer = 0; tracer < tracers; ++tracer)
              concentration(tracer, cell, k) = initial(tracer, cell, k);
          }
        });
  }

  /// Solves (H + mixing) new = H old in place, where H holds the thicknesses.
  trispike::Report mix() const {
    const auto A = trispike::ragged(trispike::diffusion(mixing, thickness), top, bottom);
    return trispike::solve(Kokkos::DefaultExecutionSpace(), A,
                           trispike::product(trispike::diagonal(thickness), concentration), concentration,
                           {.axis = 2});
  }

  /// What a column's layers down to k have lost is the flux below k, and no other layer has changed.
  double imbalance() const {
    double largest = 0;
    Kokkos::parallel_reduce(
        "budget", tracers * cells,
        KOKKOS_CLASS_LAMBDA(int column, double& most) {
          const int tracer = column / cells, cell = column % cells;
          const auto now = Kokkos::subview(concentration, tracer, cell, Kokkos::ALL);
          double lost = 0;
          for (int k = 0; k < layers; ++k) {
            double error = now(k) - fill_value;
            if (k >= top(0, cell) && k < bottom(0, cell)) {
              lost += thickness(0, cell, k) * (initial(tracer, cell, k) - now(k));
              error = lost - (k + 1 < bottom(0, cell) ? mixing(0, cell, k) * (now(k) - now(k + 1)) : 0);
            }
            most = Kokkos::max(most, Kokkos::isfinite(error) ? Kokkos::abs(error) : 1);
          }
        },
        Kokkos::Max<double>(largest));
    return largest;
  }
};

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Ocean ocean;
  ocean.start();
  const trispike::Report report = ocean.mix();
  const double imbalance = ocean.imbalance();
  std::printf("%d tracers mixed in %d cells, %ld columns failed; the budgets close to %.1e\n", tracers, cells,
              static_cast<long>(report.failed), imbalance);
  return report.ok() && imbalance < 1e-10 ? 0 : 1;
}
