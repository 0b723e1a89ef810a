// An in-kernel solve of tridiagonal columns: its checks, its scratch, and the order of its stages.
#pragma once

#include <trispike/detail/backend/callers.hpp>
#include <trispike/detail/in_kernel/general_columns.hpp>
#include <trispike/detail/in_kernel/host_columns.hpp>
#include <trispike/detail/in_kernel/lean_columns.hpp>

namespace trispike::detail {

/// Scalar may be a strict number. M and MaxPartitions are as for GeneralColumns.
template <class Scalar, int M, int MaxPartitions>
class TileCall {
  using General = GeneralColumns<Scalar, M, MaxPartitions>;
  /// The types choose the rows of a partition, since the bits must not depend on the number of columns.
  template <bool HasColumns, bool IsDiffusion>
  using LeanTiles = LeanColumnTiles<Scalar,
                                    MaxPartitions == 1                  ? M
                                    : HasColumns && sizeof(Scalar) <= 8 ? lean_rows_of_columns
                                                                        : lean_rows_of_one_column,
                                    IsDiffusion>;
  static constexpr std::size_t alignment = 16;

 public:
  /// The size never decreases as rows or columns grow, so scratch for the largest problem serves
  /// all smaller ones.
  TRISPIKE_INLINE static constexpr std::size_t scratch_bytes(Index rows, Index columns) {
    const int lines = General::shape(1, columns).lines;
    const int parts = General::shape(rows, 1).parts;
    const int partitions =
        Kokkos::max(parts, static_cast<int>(Kokkos::min(Index{MaxPartitions}, Index{lines} * parts)));
    return bytes_of(rows, {lines, (partitions + lines - 1) / lines}) + 2 * alignment;
  }

  /// Gives the worst status of any column.
  template <Method method, class Caller, class Matrix, class F, class X, class ScratchView>
  TRISPIKE_INLINE static Status solve(const Caller& caller, const Matrix& matrix, const F& f_view,
                                      const X& x_view, const ScratchView& scratch_view,
                                      const Columns& asked) {
    constexpr int lanes = lanes_of<X>;
    const auto f = table_of<const Scalar, lanes>(f_view, asked.axis);
    const auto x = table_of<Scalar, lanes>(x_view, asked.axis);
    const Index columns = used_columns(x, asked);
    if (!matrix_suits_x(matrix, x, X::rank, asked.axis) || f.rows != x.rows || f.width != x.width ||
        columns < 0)
      return Status::InvalidArgument;
    if (x.rows == 0 || columns == 0) return report_empty(caller, columns, asked.statuses);

    char* const memory = reinterpret_cast<char*>(scratch_view.data());
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % alignment,
                      bytes = scratch_view.size() * sizeof(*scratch_view.data());
    if (memory == nullptr || !scratch_view.span_is_contiguous() ||
        skipped + bytes_of(x.rows, General::shape(x.rows, columns)) > bytes)
      return Status::InvalidArgument;

    const ColumnCall<Scalar, Matrix, lanes, X::rank> call{matrix,         f, x, asked, memory + skipped,
                                                          bytes - skipped};
    constexpr Elimination used = elimination_for(method, (Matrix::traits & Trait::Diffusion) != 0);
    const auto general = [&](Index first, Index count) TRISPIKE_INLINE_LAMBDA {
      return General::template solve<used>(caller, call, first, count);
    };
    if constexpr (used == Elimination::givens || is_strict<Scalar>) {
      return general(0, columns);
    } else {
      constexpr bool is_diffusion = used == Elimination::diffusion;
      KOKKOS_IF_ON_DEVICE((return attempt_lean<is_diffusion>(caller, call, 0, columns, general);))
      KOKKOS_IF_ON_HOST((return solve_on_host<is_diffusion, (Matrix::traits & Trait::Periodic) != 0>(
                                    caller, call, columns, general);))
    }
  }

 private:
  /// The stages use the scratch in turn. The lean one needs room for one line at least.
  TRISPIKE_INLINE static constexpr std::size_t bytes_of(Index rows, TileShape of_general) {
    using Largest = LeanTiles<false, true>;
    return Kokkos::max(General::bytes_of(of_general), Largest::bytes_of({1, Largest::parts_of(rows)}));
  }

  template <bool IsDiffusion, class Caller, class Call, class Finish>
  TRISPIKE_INLINE static Status attempt_lean(const Caller& caller, const Call& call, Index start, Index count,
                                             const Finish& finish) {
    using Tiles = LeanTiles<(Call::rank > 1 || Call::lanes > 1), IsDiffusion>;
    const bool are_interleaved = Call::lanes > 1 || call.x.element_stride < call.x.row_stride;
    const int rows = static_cast<int>(call.x.rows), parts = Tiles::parts_of(rows),
              lines = Tiles::widest(parts, count, are_interleaved, caller.workers(), call.bytes);
    auto tile = caller.group({balanced_lines(count, lines), parts});
    auto form = call.form();
    const Arrays<Scalar> arrays = call.arrays();
    tile.barrier();
    if (count > lines && caller.workers() >= least_prefetching_threads) call.prefetch(tile, start + count);
    const LeanColumns<Scalar, Tiles, Call::lanes, decltype(tile), decltype(form)> lean{
        tile, arrays, form, rows, reinterpret_cast<typename Tiles::Piece*>(call.memory), call.asked.statuses};
    return attempt_lean_columns(lean, start, count, finish);
  }

  /// A CPU first sweeps from end to end. Partitions are worth a try only where that sweep cannot run, or may
  /// fail for the length of its sums alone.
  template <bool IsDiffusion, bool IsRing, class Caller, class Call, class Finish>
  static Status solve_on_host(const Caller& caller, const Call& call, Index columns, const Finish& general) {
    const auto apart = [&](Index first, Index count) { return call_apart(general, first, count); };
    const auto by_partitions = [&](Index first, Index count) {
      return attempt_lean<IsDiffusion>(caller, call, first, count, apart);
    };
    if constexpr (IsRing && IsDiffusion) {
      return by_partitions(0, columns);
    } else {
      const bool is_long = call.x.rows > most_rows_on_host<Scalar>;
      const auto finish = [&](Index first, Index count) {
        return IsDiffusion || is_long ? by_partitions(first, count) : apart(first, count);
      };
      return attempt_on_host<Call::lanes, IsDiffusion, IsRing>(
          caller, call.arrays(), call.form(), call.x.rows, columns, call.asked.statuses, finish);
    }
  }
};

template <class Scalar>
using ThreadCall = TileCall<Scalar, thread_call_rows, 1>;
template <class Scalar>
using TeamCall = TileCall<Scalar, team_call_rows, team_call_partitions>;

}  // namespace trispike::detail
