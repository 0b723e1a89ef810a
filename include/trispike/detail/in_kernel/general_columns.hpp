// The general stage of an in-kernel call. Its tiles are as long as their systems, and the caller's threads
// work on them.
#pragma once

#include <trispike/detail/general/direct_access.hpp>
#include <trispike/detail/general/solve_tile.hpp>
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

/// M is the rows of a partition. The least scratch lets a tile take columns until it has MaxPartitions
/// partitions.
template <class Scalar, int M, int MaxPartitions>
class GeneralColumns {
  template <class Group, class AnyForm, int Lanes>
  using Access = DirectAccess<Scalar, M, Group, AnyForm, SomeColumns<Lanes>>;

 public:
  TRISPIKE_INLINE static constexpr TileShape shape(Index rows, Index columns) {
    const int parts =
        static_cast<int>(Kokkos::clamp((rows + M - 1) / M, Index{1}, Index{max_in_kernel_rows}));
    return {
        columns <= 1 ? 1 : static_cast<int>(Kokkos::clamp(Index{MaxPartitions / parts}, Index{1}, columns)),
        parts};
  }

  TRISPIKE_INLINE static constexpr std::size_t bytes_of(TileShape tile) {
    ByteCounter counter;
    [[maybe_unused]] const Layout<SerialGroup<0>, Form<Scalar>, 1> layout(counter, tile);
    return counter.used();
  }

  /// Solves `count` columns of a ColumnCall from `start` on, and gives their worst status.
  template <Elimination used, class Caller, class Call>
  TRISPIKE_INLINE static Status solve(const Caller& caller, const Call& call, Index start, Index count) {
    constexpr int lanes = Call::lanes;
    const auto general = call.general_form();
    const auto form = call.form();
    using AnyForm = std::remove_const_t<decltype(form)>;
    using Group = decltype(caller.group({}));
    // Otherwise registers would hold what depends on the rows throughout the lean stage.
    const Index rows = prevent_hoisting(static_cast<int>(call.x.rows));
    if (Call::rank == 1 && lanes == 1) start = 0, count = 1;
    const TileShape largest = largest_shape(rows, count, caller.workers(), call.bytes);
    BumpAllocator allocator(call.memory);
    const Layout<Group, AnyForm, lanes> layout(allocator, largest);
    const Problem<Scalar> problem{call.arrays(),
                                  {rows, {start + count, 1, 1}, {1, 0, 0}, {}, layout.statuses}};
    const Group tile = caller.group({balanced_lines(count, largest.lines), largest.parts});
    tile.barrier();
    if (count > tile.shape.lines && (used == Elimination::givens || is_strict<Scalar>))
      call.prefetch(tile, count);
    // A team that loops over columns keeps the problem in scratch, which frees a quarter of its registers.
    constexpr bool spares_registers = MaxPartitions > 1 && Call::rank == 2;
    if constexpr (spares_registers) {
      tile.for_each(1, [&](int /*first*/) { *layout.problem = problem; });
      tile.barrier();
    }
    const Problem<Scalar>& own = spares_registers ? *layout.problem : problem;
    const Level<Scalar> no_level;
    const TileOutput<Scalar> output(Pass::Whole, no_level, problem.systems, layout.links);
    constexpr bool rotates = used != Elimination::cyclic_reduction && used != Elimination::monotone;
    const GuardOf<Scalar> guard = guard_for(used, rows);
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
                                !is_finite(general, call.f, first + line);
        return non_finite ? Status::NonFiniteInput : layout.statuses[line];
      };
      TRISPIKE_NO_UNROLL
      for (int line = 0; line < some.count; ++line) worst = Kokkos::max(worst, status_of_line(line));
      if (call.asked.statuses != nullptr)
        tile.for_each(some.count,
                      [&](int line) { call.asked.statuses[first + line] = status_of_line(line); });
      tile.barrier();
    }
    return worst;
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

}  // namespace trispike::detail
