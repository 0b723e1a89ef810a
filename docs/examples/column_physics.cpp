// One implicit step of vertical mixing in columns of different depth. A team assembles its column's
// matrix in scratch and solves it there, so the whole step is one launch and no matrix is stored.
#include <cstdio>
#include <trispike/trispike.hpp>

namespace {

using Policy = Kokkos::TeamPolicy<>;
using Scratch = Kokkos::DefaultExecutionSpace::scratch_memory_space;
using Levels = Kokkos::View<double*, Scratch, Kokkos::MemoryUnmanaged>;
using Bytes = Kokkos::View<char*, Scratch, Kokkos::MemoryUnmanaged>;
using Tracer = Kokkos::View<double**, Kokkos::LayoutRight>;

constexpr int columns = 10000, max_depth = 72;

KOKKOS_FUNCTION int depth_of(int column) { return max_depth - column % 40; }

/// Diffusivity times dt / dz^2 below level k. Nothing crosses the surface or the bottom.
KOKKOS_FUNCTION double mixing(int k, int depth) {
  return k < 0 || k + 1 >= depth ? 0 : 50 * Kokkos::exp(-0.1 * k);
}

KOKKOS_FUNCTION double initial(int column, int k) { return 20 - 0.2 * k + Kokkos::sin(1.0 * (column + k)); }

/// Gives the number of columns that failed.
int mix(const Tracer& tracer) {
  const std::size_t bytes = trispike::team_scratch_bytes<double>(max_depth);
  Policy policy(columns, Kokkos::AUTO);
  policy.set_scratch_size(0, Kokkos::PerTeam(2 * Levels::shmem_size(max_depth) + Bytes::shmem_size(bytes)));
  const Kokkos::View<int> count("count");
  Kokkos::parallel_for(
      "mix", policy, KOKKOS_LAMBDA(const Policy::member_type& team) {
        const int column = team.league_rank(), depth = depth_of(column);
        const Levels off(team.team_scratch(0), depth - 1), d(team.team_scratch(0), depth);
        const Bytes scratch(team.team_scratch(0), bytes);
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, depth), [&](int k) {
          d(k) = 1 + mixing(k - 1, depth) + mixing(k, depth);
          if (k + 1 < depth) off(k) = -mixing(k, depth);
        });
        const auto x = Kokkos::subview(tracer, column, Kokkos::make_pair(0, depth));
        const trispike::Status status =
            trispike::team_solve(team, trispike::tridiagonal(off, d, off), x, x, scratch);
        if (status != trispike::Status::Ok)
          Kokkos::single(Kokkos::PerTeam(team), [&] { Kokkos::atomic_inc(&count()); });
      });
  int failed = 0;
  Kokkos::deep_copy(failed, count);
  return failed;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Tracer tracer("tracer", columns, max_depth);
  Kokkos::parallel_for(
      "start", columns, KOKKOS_LAMBDA(int column) {
        for (int k = 0; k < depth_of(column); ++k) tracer(column, k) = initial(column, k);
      });
  const int failed = mix(tracer);

  // What the levels down to k have lost is the flux below k.
  double imbalance = 0;
  Kokkos::parallel_reduce(
      "budget", columns,
      KOKKOS_LAMBDA(int column, double& most) {
        const int depth = depth_of(column);
        double lost = 0;
        for (int k = 0; k < depth; ++k) {
          lost += initial(column, k) - tracer(column, k);
          const double flux =
              mixing(k, depth) * (tracer(column, k) - tracer(column, Kokkos::min(k + 1, depth - 1)));
          most = Kokkos::max(most, Kokkos::abs(lost - flux));
        }
      },
      Kokkos::Max<double>(imbalance));
  std::printf("%d columns mixed, %d failed; the budgets close to %.1e\n", columns, failed, imbalance);
  return failed == 0 && imbalance < 1e-10 ? 0 : 1;
}
