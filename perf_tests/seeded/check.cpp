#include "check.hpp"

#include "entries.hpp"

namespace perf::seeded {
namespace {

constexpr double huge = 1e150;

/// A NaN counts as huge, since it would be lost in a maximum.
KOKKOS_INLINE_FUNCTION double magnitude(Number z) {
  const double size = Kokkos::sqrt(z.real() * z.real() + z.imag() * z.imag());
  return size < huge ? size : huge;
}

/// Looking first spares a long system's threads nearly all of the atomic updates.
KOKKOS_INLINE_FUNCTION void raise_to(double& largest, double value) {
  if (value > Kokkos::atomic_load(&largest)) Kokkos::atomic_max(&largest, value);
}

/// Of one system
struct Norms {
  double residual, x, f;
};

}  // namespace

Errors backward_errors(const Workload& work) {
  const Case& drawn = work.drawn();
  const Entries entries(drawn);
  const bool is_product = drawn.interface == Interface::multiply;
  const Array x = is_product ? work.arrays().f : work.arrays().x;
  const Array f = is_product ? work.arrays().x : work.arrays().f;
  const Kokkos::View<Norms*> norms("norms", drawn.systems());
  Kokkos::parallel_for(
      "residuals", Range(0, entries.unknowns()), KOKKOS_LAMBDA(Index unknown) {
        const Place at = entries.place(unknown);
        if (at.row >= entries.length(at.system)) return;
        const Number right = load(f, offset_in(f, at));
        Number residual = right;
        double size = 0;
        entries.for_each_term(at, [&](Number entry, const Place& of) {
          residual -= entry * load(x, offset_in(x, of));
          size += magnitude(entry);
        });
        raise_to(norms(at.system).residual, magnitude(residual) / size);
        raise_to(norms(at.system).x, magnitude(load(x, offset_in(x, at))));
        raise_to(norms(at.system).f, magnitude(right) / size);
      });

  Errors errors;
  const double eps = drawn.scalar.eps();
  Kokkos::parallel_reduce(
      "errors", Range(0, drawn.systems()),
      KOKKOS_LAMBDA(Index system, Index & wrong, double& worst) {
        const double error = norms(system).residual / (norms(system).x + norms(system).f) / eps;
        if (error <= error_bound && norms(system).x < huge) {
          worst = Kokkos::max(worst, error);
        } else {
          ++wrong;
        }
      },
      errors.wrong, Kokkos::Max<double>(errors.worst));
  return errors;
}

Index impossible_estimates(const Case& drawn, const void* estimates) {
  // An estimate may be too large, but no condition number is below 1.
  const double least = drawn.is_well_conditioned() ? 1e-4 : 0, most = 1.001;
  const bool single = drawn.scalar.single;
  Index impossible = 0;
  Kokkos::parallel_reduce(
      "estimates", Range(0, drawn.systems()),
      KOKKOS_LAMBDA(Index system, Index & count) {
        const double estimate = single ? static_cast<const float*>(estimates)[system]
                                       : static_cast<const double*>(estimates)[system];
        count += estimate >= least && estimate <= most ? 0 : 1;
      },
      impossible);
  return impossible;
}

}  // namespace perf::seeded
