// Zebra line relaxation for an anisotropic Poisson problem. The solver is a class member: its plan is made
// from extents, solves the even and the odd lines in turn, and is captured with its owner by the owner's
// kernels.
#include <cstdio>
#include <trispike/trispike.hpp>

using Exec = Kokkos::DefaultExecutionSpace;

/// -u_xx - weak u_yy + mass u = source, on a grid with unit spacing and u = 0 around it.
class Zebra {
 public:
  Zebra(int nx, int ny) : u_("u", nx, ny), plan_(Exec(), {nx, ny}) {}

  /// Returns whether every line was solved.
  bool relax() const {
    for (const int colour : {0, 1}) {
      set_right_hand_sides(colour);
      plan_.solve(Exec(), trispike::tridiagonal(-1.0, diagonal, -1.0), u_, {.first = colour, .step = 2});
    }
    return plan_.report(Exec()).ok();
  }

  void set_right_hand_sides(int colour) const {
    Kokkos::parallel_for(
        "right-hand sides", points(), KOKKOS_CLASS_LAMBDA(int i, int j) {
          if (j % 2 == colour) u_(i, j) = source + weak * (at(i, j - 1) + at(i, j + 1));
        });
  }

  double residual() const {
    double largest = 0;
    Kokkos::parallel_reduce(
        "residual", points(),
        KOKKOS_CLASS_LAMBDA(int i, int j, double& most) {
          const double neighbours = at(i - 1, j) + at(i + 1, j) + weak * (at(i, j - 1) + at(i, j + 1));
          most = Kokkos::max(most, Kokkos::abs(source + neighbours - diagonal * u_(i, j)));
        },
        Kokkos::Max<double>(largest));
    return largest;
  }

 private:
  static constexpr double weak = 0.01, mass = 0.02, source = 1, diagonal = 2 + 2 * weak + mass;

  Kokkos::MDRangePolicy<Kokkos::Rank<2>> points() const {
    return {{0, 0}, {u_.extent_int(0), u_.extent_int(1)}};
  }

  KOKKOS_FUNCTION double at(int i, int j) const {
    return i >= 0 && i < u_.extent_int(0) && j >= 0 && j < u_.extent_int(1) ? u_(i, j) : 0;
  }

  Kokkos::View<double**> u_;
  trispike::Plan<Exec, double> plan_;
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Zebra zebra(200, 101);
  bool solved = true;
  for (int sweep = 0; sweep < 25; ++sweep) solved = zebra.relax() && solved;
  const double residual = zebra.residual();
  std::printf("The residual after 25 sweeps is %.1e\n", residual);
  return solved && residual < 1e-11 ? 0 : 1;
}
