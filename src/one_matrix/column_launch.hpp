// Which kernel takes the columns on a GPU, and in teams of what size.
#pragma once

#include <trispike/detail/backend/schedule.hpp>
#include <utility>

#include "column_kernel.hpp"
#include "short_kernel.hpp"

namespace trispike::detail::one_matrix {

/// Whatever decides a bit of x here depends only on the matrix and the device.
template <class Exec, class V, class C, int K>
struct ColumnLaunch {
  static constexpr int L = team_columns<V>, M = partition_rows<V>;
  static constexpr bool has_large_scratch = Clusters<Exec>::most_teams > 0;

  const Exec& exec;
  Table<C, K, M> table;
  bool is_ring;

  /// The partitions in each tile if a cluster is to share the columns, and otherwise 0. It is the size that
  /// keeps the most threads of a multiprocessor busy.
  int shared_parts() const {
    int best = 0;
    if constexpr (Clusters<Exec>::most_teams > 1) {
      if (table.count() * L <= least_shared_threads) return 0;
      const std::size_t shared_bytes = device_traits(exec).shared_bytes,
                        team_bytes = Clusters<Exec>::team_bytes(exec);
      double most_busy = 0;
      for (int threads = most_team_threads; threads >= least_shared_threads;
           threads -= compiled_traits.warp_threads) {
        const int tiles = tiles_of(threads);
        const std::size_t bytes =
            ColumnScratch<V, C, K, true, true>::plan({threads, tiles, true, is_ring, tiles > 1}).used();
        if (tiles > std::min(most_shared_tiles, Clusters<Exec>::most_teams) || bytes > team_bytes) continue;
        // CUDA reserves `shared_bytes - team_bytes` for each resident team.
        const int teams = std::min(resident_team_threads / threads,
                                   static_cast<int>(shared_bytes / (bytes + (shared_bytes - team_bytes))));
        const double busy = teams *
                            (tiles == 1                   ? cost_of_a_larger_cluster
                             : tiles > usual_shared_tiles ? 1 / cost_of_a_larger_cluster
                                                          : 1) /
                            tiles;
        if (busy >= most_busy) most_busy = busy, best = tiles > 1 ? threads / L : 0;
      }
    }
    return best;
  }

  void solve(const Columns<V>& columns, const MultiplierRows<C>& multiplier, Batch batch) const {
    static const std::string label = "trispike::solve_columns";
    const OutcomeLog log{{columns.leftovers.ledger, columns.leftovers.outcomes}, fresh_salt()};
    const bool is_interleaved = std::exchange(batch.interleaved, false);
    batch.rows = 1;
    const Job job{label, columns, multiplier, log, batch, is_interleaved};
    if (table.count() == 1) return take_short_columns(job);
    multiplier.exists() ? take_tiles<true>(job) : take_tiles<false>(job);
  }

  struct Job {
    const std::string& label;
    const Columns<V>& columns;
    const MultiplierRows<C>& multiplier;
    OutcomeLog log;
    Batch batch;  ///< With one row, since a tile of the grid stands for whole columns
    bool is_interleaved;
  };

  void take_short_columns(const Job& job) const {
    using Kernel = ShortColumnKernel<V, C, K>;
    int threads = whole_warps(static_cast<int>(std::min<Index>(job.batch.extent[0], most_team_threads)));
    while (Kernel::plan_scratch(threads, table.rows).used() > scratch_from_kokkos(threads))
      threads = whole_warps(threads / 2);
    const Kernel kernel{job.columns,
                        job.multiplier,
                        table,
                        is_ring,
                        job.is_interleaved,
                        job.log,
                        make_grid(job.batch, {threads, 1}, M, threads)};
    launch_teams<most_team_threads, resident_team_threads>(job.label, exec, kernel, kernel.grid.teams);
  }

  template <bool HasProduct>
  void take_tiles(const Job& job) const {
    const auto kernel_of = [&](int threads, bool has_clusters) {
      return ColumnKernel<V, C, K, HasProduct, has_large_scratch>{
          job.columns,
          job.multiplier,
          table,
          {threads, tiles_of(threads), !job.is_interleaved, is_ring, has_clusters},
          device_traits(exec).multiprocessors * prefetched_column_threads / threads,
          job.log,
          make_grid(job.batch, {L, threads / L}, M, threads)};
    };
    const auto launch = [&](const auto& kernel, [[maybe_unused]] int cluster) {
      if constexpr (has_large_scratch) {
        return Clusters<Exec>::template launch<most_team_threads, resident_team_threads>(
            job.label, exec, kernel, kernel.grid.teams * cluster, cluster);
      } else {
        launch_teams<most_team_threads, resident_team_threads>(job.label, exec, kernel, kernel.grid.teams);
        return true;
      }
    };
    if (const int threads = shared_parts() * L;
        threads > 0 && launch(kernel_of(threads, true), tiles_of(threads)))
      return;

    const int all = table.count() * L;
    const int most_threads = all <= most_team_threads       ? most_team_threads
                             : all <= 6 * most_team_threads ? threads_of_a_few_tiles
                                                            : threads_of_many_tiles;
    auto kernel = kernel_of(whole_warps(((table.count() - 1) / tiles_of(most_threads) + 1) * L), false);
    while (kernel.scratch_plan.used() > scratch_of_tiles(kernel.grid.threads))
      kernel = kernel_of(kernel.grid.threads - compiled_traits.warp_threads, false);
    launch(kernel, 1);
  }

  int tiles_of(int threads) const { return (table.count() - 1) / (threads / L) + 1; }

  /// A team of one warp is launched whatever it needs, so that Kokkos reports a device that is too small.
  std::size_t scratch_from_kokkos(int threads) const {
    if (threads == compiled_traits.warp_threads) return SIZE_MAX;
    return team_scratch_limit(threads, most_team_threads, resident_team_threads / most_team_threads,
                              device_traits(exec));
  }
  std::size_t scratch_of_tiles([[maybe_unused]] int threads) const {
    if constexpr (has_large_scratch) {
      return Clusters<Exec>::team_bytes(exec);
    } else {
      return scratch_from_kokkos(threads);
    }
  }
};

}  // namespace trispike::detail::one_matrix
