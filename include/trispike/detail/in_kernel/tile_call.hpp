// An in-kernel solve is one tile of the general stage. The tile is as long as its systems, and the caller's
// threads work on it.
#pragma once

#include <trispike/detail/backend/callers.hpp>
#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/general/direct_access.hpp>
#include <trispike/detail/general/solve_tile.hpp>
#include <trispike/detail/in_kernel/host_columns.hpp>
#include <trispike/detail/in_kernel/shared_columns.hpp>
#include <trispike/detail/in_kernel/tridiagonal_operands.hpp>

namespace trispike::detail {

/// Takes the place of TileIndex for a tile that holds some columns of the caller's Views.
template <int Lanes>
struct SomeColumns {
  Index first;
  int count;

  TRISPIKE_INLINE Index first_row() const { return 0; }
  TRISPIKE_INLINE int rows_of(Index length) const { return static_cast<int>(length); }
  TRISPIKE_INLINE int live_lines() const { return count; }
  TRISPIKE_INLINE LineId run(int line) const { return {line, 0}; }
  template <class AnyForm>
  TRISPIKE_INLINE typename AnyForm::Line describe([[maybe_unused]] const AnyForm& form,
                                                  const Systems& /*systems*/, [[maybe_unused]] int line,
                                                  [[maybe_unused]] Index length,
                                                  [[maybe_unused]] Index begin) const {
    if constexpr (AnyForm::general) {
      return form.describe(column_coordinates<Lanes>(first + line), first + line, length, 0, rows_of(length),
                           begin);
    } else {
      return {};
    }
  }
  template <class T>
  TRISPIKE_INLINE T* origin(const Strided<T>& array, int line, Index begin) const {
    return array.at(column_coordinates<Lanes>(first + line).index, begin);
  }
};

/// Scalar may be a strict number. M is the rows of a partition. The scratch that is asked for lets a tile
/// take columns until it has MaxPartitions partitions.
template <class Scalar, int M, int MaxPartitions>
class TileCall {
  template <class Group, class AnyForm, int Lanes>
  using Access = DirectAccess<Scalar, M, Group, AnyForm, SomeColumns<Lanes>>;
  static constexpr std::size_t alignment = 16;

 public:
  TRISPIKE_INLINE static constexpr TileShape shape(Index rows, Index columns) {
    const int parts =
        static_cast<int>(Kokkos::clamp((rows + M - 1) / M, Index{1}, Index{max_in_kernel_rows}));
    return {
        columns <= 1 ? 1 : static_cast<int>(Kokkos::clamp(Index{MaxPartitions / parts}, Index{1}, columns)),
        parts};
  }

  /// The size never decreases as rows or columns grow, so scratch for the largest problem serves
  /// all smaller ones.
  TRISPIKE_INLINE static constexpr std::size_t scratch_bytes(Index rows, Index columns) {
    const int lines = shape(1, columns).lines;
    const int parts = shape(rows, 1).parts;
    const int partitions =
        Kokkos::max(parts, static_cast<int>(Kokkos::min(Index{MaxPartitions}, Index{lines} * parts)));
    return bytes_of({lines, (partitions + lines - 1) / lines});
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

    const Form<Scalar, decltype(functors_of(matrix))> general(
        sources_of<Scalar, lanes>(matrix, x.rows, asked.axis), functors_of(matrix));
    constexpr bool is_plain = is_three_arrays<PlainOf<Scalar>, Matrix, Trait::Symmetric | Trait::Transposed>;
    const auto form = form_for<is_plain>(general);
    using AnyForm = std::remove_const_t<decltype(form)>;
    constexpr Elimination used = elimination_for(method, (Matrix::traits & Trait::Diffusion) != 0);
    using Group = decltype(caller.group({}));
    char* memory = reinterpret_cast<char*>(scratch_view.data());
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % alignment,
                      bytes = scratch_view.size() * sizeof(*scratch_view.data());
    const TileShape largest = largest_shape(x.rows, columns, caller.workers(), bytes);
    BumpAllocator allocator(memory + skipped);
    const Layout<Group, AnyForm, lanes> layout(allocator, largest);
    if (memory == nullptr || !scratch_view.span_is_contiguous() || skipped + allocator.used() > bytes)
      return Status::InvalidArgument;

    const Problem<Scalar> problem{general.arrays(f.strided(), x.strided()),
                                  {x.rows, {columns, 1, 1}, {1, 0, 0}, {}, layout.statuses}};
    const auto solve_columns = [&](Index start, Index count) TRISPIKE_INLINE_LAMBDA {
      const Group tile = caller.group({balanced_lines(count, largest.lines), largest.parts});
      tile.barrier();
      if (count > tile.shape.lines) prefetch<lanes>(tile, matrix, f, columns, asked.axis);
      // A team that loops over columns keeps the problem in scratch, which frees a quarter of its registers.
      constexpr bool spares_registers = MaxPartitions > 1 && X::rank == 2;
      if constexpr (spares_registers) {
        tile.for_each(1, [&](int /*first*/) { *layout.problem = problem; });
        tile.barrier();
      }
      const Problem<Scalar>& own = spares_registers ? *layout.problem : problem;
      const Level<Scalar> no_level;
      const TileOutput<Scalar> output(Pass::Whole, no_level, problem.systems, layout.links);
      constexpr bool rotates = used != Elimination::cyclic_reduction && used != Elimination::monotone;
      const GuardOf<Scalar> guard = guard_for(used, x.rows);
      Status worst = Status::Ok;
      for (Index first = start; first < start + count; first += tile.shape.lines) {
        const SomeColumns<lanes> some{
            first, static_cast<int>(Kokkos::min(Index{tile.shape.lines}, start + count - first))};
        Access<Group, AnyForm, lanes> access(tile, own, form, some, output, layout.buffers);
        // This status remains if the guard fails and there is no fallback.
        tile.for_each(some.count, [&](int line) { layout.statuses[line] = Status::NeedsPivoting; });
        solve_tile<rotates>(tile, layout.scratch, access, output, guard);
        tile.barrier();
        const auto status_of_line = [&](int line) {
          // A NaN fails the guard too. Nothing of that line was stored, so its input is still there to see.
          const bool non_finite = used == Elimination::cyclic_reduction &&
                                  layout.statuses[line] == Status::NeedsPivoting &&
                                  !is_finite(general, f, first + line);
          return non_finite ? Status::NonFiniteInput : layout.statuses[line];
        };
        TRISPIKE_NO_UNROLL
        for (int line = 0; line < some.count; ++line) worst = Kokkos::max(worst, status_of_line(line));
        if (asked.statuses != nullptr)
          tile.for_each(some.count, [&](int line) { asked.statuses[first + line] = status_of_line(line); });
        tile.barrier();
      }
      return worst;
    };
    constexpr bool is_chain = (Matrix::traits & Trait::Periodic) == 0;
    if constexpr (is_chain && used != Elimination::givens && !is_strict<Scalar>) {
      KOKKOS_IF_ON_HOST(
          (return attempt_on_host<lanes, used == Elimination::diffusion>(
                      caller, problem.arrays, form, x.rows, columns, asked.statuses, solve_columns);))
      // The types decide this, and not the number of columns, on which the bits must not depend.
      KOKKOS_IF_ON_DEVICE((
          if constexpr (is_plain && MaxPartitions > 1 && has_one_matrix<Matrix> &&
                        (X::rank == 2 || lanes > 1)) {
            return attempt_shared_columns<lanes>(caller.group({}), problem.arrays, x.rows, columns,
                                                 layout.scratch.nodes, asked.statuses, solve_columns);
          } else { return solve_columns(0, columns); }))
    } else {
      return solve_columns(0, columns);
    }
  }

 private:
  /// The shape of the widest tile. It takes as many columns as the scratch holds, and as leave a worker for
  /// each partition, so that no partition is reduced twice. The number of columns does not affect the bits.
  TRISPIKE_INLINE static TileShape largest_shape(Index rows, Index columns, int workers, std::size_t bytes) {
    TileShape largest = shape(rows, columns);
    if (MaxPartitions == 1 || columns == 1 || workers < largest.parts) return largest;
    const int wanted = static_cast<int>(
        Kokkos::min(Index{Kokkos::min(workers / largest.parts, int{team_call_columns})}, columns));
    while (largest.lines < wanted && bytes_of({largest.lines + 1, largest.parts}) <= bytes) ++largest.lines;
    return {Kokkos::min(largest.lines, wanted), largest.parts};
  }

  TRISPIKE_INLINE static constexpr std::size_t bytes_of(TileShape tile) {
    ByteCounter counter;
    [[maybe_unused]] const Layout<SerialGroup<0>, Form<Scalar>, 1> layout(counter, tile);
    return counter.used() + 2 * alignment;
  }

  /// The fewest lines with which the columns take no more tiles than with `most`.
  TRISPIKE_INLINE static int balanced_lines(Index columns, int most) {
    if (columns <= most || columns > team_call_columns)
      return static_cast<int>(Kokkos::min(columns, Index{most}));
    const int last = static_cast<int>(columns) - 1;
    return last / (last / most + 1) + 1;
  }

  template <int Lanes, class Group, class Matrix>
  TRISPIKE_INLINE static void prefetch(const Group& group, const Matrix& A,
                                       const Table<const Scalar, Lanes>& f, Index columns,
                                       [[maybe_unused]] int axis) {
    const auto of_diagonal = [&]<class Given>([[maybe_unused]] const Given& given) {
      if constexpr (Kokkos::is_view_v<Given>) {
        const auto table = table_of<const LaneOf<Given>, Lanes>(given, axis);
        if (!table.is_shared() && table.rows > 0) prefetch_columns(group, table, columns);
      }
    };
    of_diagonal(A.dl);
    of_diagonal(A.d);
    of_diagonal(A.du);
    prefetch_columns(group, f, columns);
  }

  /// The call is one tile of any length, so it has no level above it and no probe. To make up for that, the
  /// limits on pivots are raised, but only so far that a small pivot still proves a condition number of
  /// 1 / (1000 eps).
  TRISPIKE_INLINE static GuardOf<Scalar> guard_for(Elimination elimination, Index rows) {
    constexpr auto eps = Limits<Scalar>::eps;
    GuardOf<Scalar> guard(elimination, rows);
    if (rows > 1 << 14) guard.least_rotated_pivot = GuardOf<Scalar>::proving_rotated_pivot;
    if (elimination == Elimination::cyclic_reduction) guard.least_pivot = (rows > 512 ? 1792 : 1024) * eps;
    return guard;
  }

  template <bool Plain, class General>
  TRISPIKE_INLINE static auto form_for([[maybe_unused]] const General& general) {
    if constexpr (Plain) {
      return PlainForm{};
    } else {
      return general;
    }
  }

  template <class General, int Lanes>
  TRISPIKE_INLINE static bool is_finite(const General& form, const Table<const Scalar, Lanes>& f,
                                        Index column) {
    const Coordinates system = column_coordinates<Lanes>(column);
    const SystemOffsets place = form.place_of(system, column, f.rows);
    RealOf<Scalar> check = 0;
    for (Index i = 0; i < f.rows; ++i) {
      if (i == form.pinned_row(column)) continue;
      const Row<Scalar> row = form.row(place, form.shift_of(system), i);
      check =
          check_finite(row.a, check_finite(row.b, check_finite(row.c, check_finite(f(i, column), check))));
    }
    return !saw_nonfinite(check);
  }

  template <class Group, class AnyForm, int Lanes>
  struct Layout {
    TileScratch<Scalar> scratch;
    typename Access<Group, AnyForm, Lanes>::Buffers buffers;
    typename TileOutput<Scalar>::Link* links;
    Problem<Scalar>* problem;
    Status* statuses;

    template <class Allocator>
    TRISPIKE_INLINE constexpr Layout(Allocator& allocator, TileShape shape)
        : scratch(allocator, shape),
          buffers(allocator, shape),
          links(allocator.template allocate<typename TileOutput<Scalar>::Link>(shape.lines)),
          problem(allocator.template allocate<Problem<Scalar>>(MaxPartitions > 1 ? 1 : 0)),
          statuses(allocator.template allocate<Status>(shape.lines)) {}
  };
};

template <class Scalar>
using ThreadCall = TileCall<Scalar, thread_call_rows, 1>;
template <class Scalar>
using TeamCall = TileCall<Scalar, team_call_rows, team_call_partitions>;

}  // namespace trispike::detail
