// The launches of the solver for one matrix, on a CPU or on a GPU.
#pragma once

#include <atomic>
#include <trispike/detail/core/join_axes.hpp>

#include "band_replay.hpp"
#include "column_launch.hpp"
#include "column_panels.hpp"
#include "dissected_replay.hpp"
#include "factor_kernel.hpp"
#include "lean_replay.hpp"
#include "mode_replay.hpp"
#include "replay_kernel.hpp"

namespace trispike::detail::one_matrix {

/// Copies a row of the matrix into the table. A ring of two rows becomes a chain, since both of a row's
/// neighbours are the other row.
template <class Scalar, class C, int K>
struct MatrixCopier {
  Stencil<Scalar> stencil;
  Table<C, K, partition_rows<Scalar>> table;
  bool is_unwritten;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const auto row = static_cast<int>(item);
    bool has_changed = is_unwritten;
    TRISPIKE_UNROLL
    for (int distance = -K; distance <= K; ++distance) {
      C entry = entry_or_zero<C>(stencil, row, distance, table.rows);
      if (stencil.is_ring && table.rows == 2 && distance != 0)
        entry = row + distance == 1 - row ? C(entry + entry_or_zero<C>(stencil, row, -distance, 2)) : C(0);
      has_changed = has_changed || differ_in_bits(entry, table.entry(row, distance));
      table.entry(row, distance) = entry;
    }
    if (has_changed) Kokkos::atomic_store(&table.summary->kind, std::uint64_t{0});
  }
};

/// The same for MultiplierRows.
template <class Scalar, class C>
struct MultiplierCopier {
  Stencil<Scalar> stencil;
  C* entries;
  int rows, reach;

  KOKKOS_FUNCTION void operator()(Index row) const {
    TRISPIKE_UNROLL
    for (int distance = -widest_stencil; distance <= widest_stencil; ++distance) {
      if (Kokkos::abs(distance) <= reach)
        entries[row * (2 * reach + 1) + reach + distance] =
            entry_or_zero<C>(stencil, static_cast<int>(row), distance, rows);
    }
  }
};

/// Tests run a GPU's kernels on a space of the host.
template <class Exec, class Scalar, bool on_gpu = !runs_on_host<Exec>>
class Solver {
  static constexpr int M = partition_rows<Scalar>;

 public:
  static std::size_t factor_bytes(Index rows, int reach, bool is_real) {
    return with_types({nullptr, 0, reach, is_real}, [&]<class C, int K>() {
      ByteCounter counter;
      typename FactorKernel<C, K, M>::Memory(counter, static_cast<int>(rows));
      return counter.reserve(0, cache_line_bytes);
    });
  }

  static std::size_t multiplier_bytes(Index rows) {
    ByteCounter counter;
    counter.allocate<Scalar>((rows + M + widest_stencil) * (2 * widest_stencil + 1));
    return counter.reserve(0, cache_line_bytes);
  }

  static std::size_t scratch_bytes(Index rows, Index systems, int host_threads) {
    if (on_gpu) return 0;
    return std::min<Index>(host_threads, systems) * most_packs(rows, systems, host_threads) *
           PackScratch<Scalar>::bytes(rows);
  }

  static void factor(const Exec& exec, std::span<const Stencil<Scalar>> matrices, const Factors& first) {
    static const std::string label = "trispike::factor";
    const std::size_t distance = factor_bytes(first.rows, first.reach, first.is_real);
    const auto count = static_cast<int>(matrices.size());
    with_types(first, [&]<class C, int K>() {
      for (int index = 0; index < count; ++index)
        copy_rows(exec, first.rows,
                  MatrixCopier<Scalar, C, K>{matrices[index], table_of<C, K>(first, index * distance),
                                             first.is_unwritten});
      FactorKernel<C, K, M> kernel{first, distance, static_cast<int>(matrices[0].pinned_row)};
      using Shared = typename FactorKernel<C, K, M>::Shared;
      if constexpr (on_gpu) {
        kernel.grid.threads = whole_warps(std::min((first.rows - 1) / M + 1, factoring_threads));
        kernel.grid.shape = {1, kernel.grid.threads};
        kernel.grid.teams = count;
        kernel.tile_parts =
            ColumnLaunch<Exec, Scalar, C, K>{exec, table_of<C, K>(first), first.is_ring}.shared_parts();
        kernel.scratch_plan.template allocate<Shared>(1);
        launch_teams<factoring_threads, factoring_threads>(label, exec, kernel, count);
      } else {
        parallel_for_shares(label, exec, count, 1, [kernel](Index index, Index /*share*/) {
          Shared shared{};
          kernel(SerialGroup<0>{{1, 1}}, reinterpret_cast<char*>(&shared), static_cast<int>(index), 0);
        });
      }
    });
  }

  static bool solve(const Exec& exec, const Factors& factors, const Multiplier<Scalar>& multiplier,
                    Columns<Scalar> columns, [[maybe_unused]] std::span<char> scratch) {
    return with_types(factors, [&]<class C, int K>() {
      MultiplierRows<C> rows = rows_of<C>(exec, multiplier, factors);
      columns.conjugated = columns.conjugated && ComplexNumber<C>;
      Batch batch = join_axes(columns.systems, {columns.input.axis, columns.x.axis, rows.weights.axis});
      batch.interleaved = batch.extent[0] > 1 && columns.x.axis[0] < columns.x.row;
      if constexpr (on_gpu) {
        ColumnLaunch<Exec, Scalar, C, K>{exec, table_of<C, K>(factors), factors.is_ring}.solve(columns, rows,
                                                                                               batch);
        return true;
      } else {
        return take_panels(exec, columns, rows, table_of<C, K>(factors), factors.is_ring, batch, scratch);
      }
    });
  }

  static bool replay([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Replayed<Scalar>& job) {
    if constexpr (on_gpu) {
      if constexpr (partition_rows<Scalar> <= most_leaves_of_modes * lean_rows<RealOf<Scalar>>) {
        if (!job.matrix.is_shared()) return launch_replay<ModeReplay<Scalar>>(exec, job);
      }
      if (!job.matrix.is_shared()) return false;
      return job.matrix.reach() == 1 ? launch_replay<LeanReplay<Scalar>>(exec, job) : replay_band(exec, job);
    } else {
      return false;
    }
  }

  static bool solve_column([[maybe_unused]] const Factors& factors, [[maybe_unused]] const Scalar* f,
                           [[maybe_unused]] Scalar* x, [[maybe_unused]] std::span<char> scratch) {
    if constexpr (on_gpu) {
      return false;
    } else {
      if (scratch.size() < PackScratch<Scalar>::bytes(factors.rows)) return false;
      Status status{};
      Outcome outcome{};
      const Columns<Scalar> columns{
          {f, 1, {}}, {x, 1, {}}, {factors.rows, {1, 1, 1}, {}, {}, &status}, false, {&outcome}};
      const DefaultFloatModes modes(columns);
      return modes.computed_here(with_types(factors, [&]<class C, int K>() {
        static constexpr MultiplierRows<C> none{};
        return ColumnPanels<Scalar, Scalar, C, K>{columns,
                                                  none,
                                                  table_of<C, K>(factors),
                                                  factors.is_ring,
                                                  false,
                                                  {{}, 0, 1},
                                                  reinterpret_cast<Scalar*>(scratch.data())}
            .solve();
      }));
    }
  }

 private:
  template <int K = 2>
  static bool replay_band(const Exec& exec, const Replayed<Scalar>& job) {
    if constexpr (K == 2 && RealNumber<Scalar>) {
      if (job.matrix.reach() == K && DissectedReplay<Scalar>::takes(job.columns.systems.rows))
        return launch_replay<DissectedReplay<Scalar>>(exec, job);
    }
    if (job.matrix.reach() == K) return launch_replay<BandReplay<Scalar, K>>(exec, job);
    if constexpr (K < widest_reach<Scalar>) return replay_band<K + 1>(exec, job);
    return false;
  }

  /// Calls function.template operator()<C, K>() with the type of the factors' entries and their half-width.
  template <class Function>
  static auto with_types(const Factors& factors, const Function& function) {
    const auto of_type = [&]<class C>() {
      if constexpr (widest_reach<Scalar> == widest_stencil) {
        if (factors.reach > 2) return function.template operator()<C, widest_stencil>();
      }
      return factors.reach > 1 ? function.template operator()<C, 2>() : function.template operator()<C, 1>();
    };
    return factors.is_real ? of_type.template operator()<RealOf<Scalar>>()
                           : of_type.template operator()<Scalar>();
  }

  template <class C, int K>
  static Table<C, K, M> table_of(const Factors& factors, std::size_t offset = 0) {
    return {BumpAllocator(factors.memory + offset), factors.rows};
  }

  template <class Copier>
  static void copy_rows(const Exec& exec, int rows, const Copier& copier) {
    static const std::string label = "trispike::copy_matrix";
    if constexpr (on_gpu) {
      for_each_item(label, exec, rows, copier);
    } else {
      parallel_for_shares(label, exec, rows, 1, [copier](Index row, Index /*share*/) { copier(row); });
    }
  }

  template <class C>
  static MultiplierRows<C> rows_of(const Exec& exec, const Multiplier<Scalar>& multiplier,
                                   const Factors& factors) {
    if (multiplier.stencil == nullptr) return {};
    const Stencil<Scalar>& stencil = *multiplier.stencil;
    if (!stencil.is_shared()) {
      const auto& [data, row, axis] = stencil[0].array;
      return {.weights = {static_cast<const C*>(data), row, {axis[0], axis[1], axis[2]}}};
    }
    const int reach = padded_reach(stencil.reach());
    MultiplierRows<C> rows{.reach = reach, .is_ring = stencil.is_ring && reach > 0};
    rows.is_constant = stencil.pinned_row < 0 &&
                       stencil.all([](const auto& diagonal) { return diagonal.array.data == nullptr; });
    if (rows.is_constant) {
      const DefaultFloatModes modes(stencil);
      for (int distance = -reach; distance <= reach; ++distance)
        rows.constants[widest_stencil + distance] = entry_or_zero<C>(stencil, reach, distance, 2 * reach + 1);
      return modes.computed_here(rows);
    }
    C* const entries =
        reinterpret_cast<C*>(multiplier.memory) + (widest_stencil - factors.reach) * (2 * reach + 1);
    copy_rows(exec, factors.rows + M + factors.reach,
              MultiplierCopier<Scalar, C>{stencil, entries, factors.rows, reach});
    rows.entries = entries;
    return rows;
  }

  static int most_packs(Index rows, Index systems, int threads) {
    constexpr Index width = pack_width<RealOf<Scalar>>;
    const Index of_a_thread = (systems - 1) / (width * threads) + 1,
                that_fit = host_scratch_bytes / PackScratch<Scalar>::bytes(rows);
    return static_cast<int>(std::max<Index>(
        std::min({of_a_thread, that_fit, host_row_bytes / Index{sizeof(PackOf<Scalar>)}}), 1));
  }

  template <class C, int K>
  static bool take_panels(const Exec& exec, const Columns<Scalar>& columns,
                          const MultiplierRows<C>& multiplier, const Table<C, K, M>& table, bool is_ring,
                          const Batch& batch, std::span<char> scratch) {
    static const std::string label = "trispike::solve_columns";
    const bool has_packs = batch.extent[0] > host_scalar_columns;
    const std::size_t pack_bytes = PackScratch<Scalar>::bytes(table.rows);
    const int threads = HostScratch{scratch.data(), scratch.size()}.slots(pack_bytes, host_threads(exec));
    const int packs = !has_packs || !batch.interleaved
                          ? 1
                          : std::min<int>(most_packs(table.rows, batch.count(), threads),
                                          scratch.size() / pack_bytes / threads);
    const int lanes = has_packs ? packs * pack_width<RealOf<Scalar>> : 1;
    const Index along = (batch.extent[0] - 1) / lanes + 1;
    std::atomic<bool> has_leftovers = false;
    const auto take = [&](Index item, Index share) {
      const Index outer = item / along, first = (item - outer * along) * lanes;
      const ColumnPanel panel{{{first, outer % batch.extent[1], outer / batch.extent[1]}},
                              outer * batch.extent[0] + first,
                              static_cast<int>(std::min<Index>(lanes, batch.extent[0] - first))};
      const auto solve_as = [&]<class V>() {
        return ColumnPanels<Scalar, V, C, K>{
            columns,
            multiplier,
            table,
            is_ring,
            batch.interleaved,
            panel,
            reinterpret_cast<V*>(scratch.data() + share * packs * pack_bytes)}
            .solve();
      };
      if (!(has_packs ? solve_as.template operator()<PackOf<Scalar>>()
                      : solve_as.template operator()<Scalar>()))
        has_leftovers = true;
    };
    parallel_for_shares(label, exec, along * batch.extent[1] * batch.extent[2], threads, take);
    if (!host_launches_are_synchronous && !runs_on_calling_thread<Exec>()) exec.fence(label);
    return has_leftovers;
  }
};

}  // namespace trispike::detail::one_matrix
