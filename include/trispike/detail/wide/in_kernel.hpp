// Solves bands or blocks from inside a user's kernel: the caller's threads take the items of each phase.
#pragma once

#include <trispike/detail/backend/callers.hpp>
#include <trispike/detail/views/table.hpp>
#include <trispike/detail/views/wide_matrix.hpp>
#include <trispike/detail/wide/from_operands.hpp>
#include <trispike/detail/wide/phases.hpp>

namespace trispike::detail::wide {

template <class Group, class N>
struct InKernelDriver {
  Group group;
  const Problem<N>& problem;
  const Layout& layout;
  Chunk chunk;

  /// This is called in many places, and is too large to copy to each.
  [[gnu::noinline]] KOKKOS_FUNCTION void run(Phase phase, int level, int round) const {
    const Stage<N> stage(problem, layout, chunk, level, !is_of_attempt(phase));
    const int items = static_cast<int>(items_of(phase, layout, level));
    // A team factors a few runs of blocks or tips in turn, with a thread for each row of a step.
    if constexpr (!Group::is_serial) {
      if (phase == Phase::factor && 2 * items <= stage.level.stairs.rows) {
        for (int item = 0; item < items; ++item)
          Attempt<OneRun<N>, Stairs>(stage, item, stage.shape.matrix_lines).factor(group);
        return group.barrier();
      }
    }
    group.for_each(items, [&](int item) {
      is_of_attempt(phase) ? run_attempt<OneRun<N>, Stairs>(stage, phase, item)
                           : run_checks(stage, phase, round, item);
    });
    group.barrier();
  }

  TRISPIKE_INLINE bool may_need_residuals() const {
    const Stage<N> stage(problem, layout, chunk, 0, false);
    return group.any(static_cast<int>(chunk.live), [&](int slot) { return stage.needs_residual(slot); });
  }

  TRISPIKE_INLINE void share(Shared /*what*/, int /*level*/) const {}
};

template <class Scalar>
class InKernelCall {
  using N = StrictOf<Scalar>;
  static constexpr std::size_t alignment = 16;

 public:
  /// Enough for this many columns at once, or for any number of them in turn.
  TRISPIKE_INLINE static constexpr std::size_t scratch_bytes(Stairs stairs, Index steps, Index columns) {
    const Index lines = columns > 1 ? columns : 1;
    std::size_t most = 0;
    for (int reach = stairs.rows; reach <= stairs.reach; ++reach) {
      for (int ring = 0; ring < 2; ++ring) {
        most = Kokkos::max(
            most, bytes_of(layout_of({reach, stairs.rows}, steps > 1 ? steps : 1, ring != 0, lines, lines)));
      }
    }
    return most + alignment;
  }

  template <Method method, class Caller, class AnyMatrix, class F, class X, class Scratch>
  TRISPIKE_INLINE static Status solve(const Caller& caller, const AnyMatrix& A, const F& f_view,
                                      const X& x_view, const Scratch& scratch, const Columns& asked) {
    const WideOperands given = wide_operands_of<Scalar>(A);
    const WideArray f = wide_array_of<Scalar>(f_view), x = wide_array_of<Scalar>(x_view),
                    lines = given.lines_of_vector(x);
    const int axis = asked.axis;
    if (axis < 0 || axis >= lines.rank || !suits(given, f, x, axis)) return Status::InvalidArgument;
    const Index steps = x.extent[axis], all = lines.extent[1 - axis],
                columns = asked.used == -1 ? all : asked.used;
    const WideArray& shift = given.shift;
    if (columns < 0 || columns > all || (shift.rank > 0 && shift.extent[0] != 1 && shift.extent[0] != all))
      return Status::InvalidArgument;
    if (steps == 0 || columns == 0) return report_empty(caller, columns, asked.statuses);

    const auto address = [&](const WideArray& array) {
      const int own = array.rank == 1 ? 0 : axis;
      return Strided<const void>{array.data,
                                 array.extent[own] > 1 ? array.stride[own] : 0,
                                 {array.extent[1 - own] > 1 ? array.stride[1 - own] : 0, 0, 0}};
    };
    Problem<N> problem{
        matrix_of<N>(given, x, axis, {shift.data, 0, {shift.extent[0] > 1 ? shift.stride[0] : 0, 0, 0}},
                     address),
        vector_of<const N>(f, given.has_blocks(), address),
        vector_of<N>(x, given.has_blocks(), address),
        {steps, {columns, 1, 1}, {1, 0, 0}, {}, nullptr},
        method};
    char* memory = reinterpret_cast<char*>(scratch.data());
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % alignment,
                      bytes = scratch.size() * sizeof(*scratch.data());
    const bool is_shared = problem.matrix.is_shared();
    const auto layout_for = [&](Index count) {
      return layout_of(problem.matrix.stairs, steps, problem.matrix.is_ring, count, is_shared ? 1 : count);
    };
    Index count = columns;
    while (count > 1 && skipped + bytes_of(layout_for(count)) > bytes) count = (count + 1) / 2;
    const Layout layout = layout_for(count);
    if (memory == nullptr || !scratch.span_is_contiguous() || skipped + bytes_of(layout) > bytes)
      return Status::InvalidArgument;
    memory += skipped;

    const auto group = caller.group({});
    auto* const statuses = reinterpret_cast<Status*>(memory + layout.matrix_bytes + layout.work_bytes);
    Status worst = Status::Ok;
    for (Index first = 0; first < columns; first += count) {
      const Chunk chunk{first, Kokkos::min(count, columns - first), memory, memory + layout.matrix_bytes};
      const InKernelDriver<std::remove_const_t<decltype(group)>, N> driver{group, problem, layout, chunk};
      problem.systems.status = statuses - first;
      group.barrier();
      if (first == 0 || !is_shared) factor_chunk(driver, layout, method);
      solve_chunk(driver, layout, method);
      for (Index slot = 0; slot < chunk.live; ++slot) worst = Kokkos::max(worst, statuses[slot]);
      if (asked.statuses != nullptr)
        group.for_each(static_cast<int>(chunk.live),
                       [&](int slot) { asked.statuses[first + slot] = statuses[slot]; });
    }
    group.barrier();
    return worst;
  }

 private:
  TRISPIKE_INLINE static constexpr Layout layout_of(Stairs stairs, Index steps, bool is_ring, Index lines,
                                                    Index matrix_lines) {
    return Layout({stairs, steps, is_ring, lines, matrix_lines, 1, sizeof(N)});
  }
  TRISPIKE_INLINE static constexpr std::size_t bytes_of(const Layout& layout) {
    return layout.matrix_bytes + layout.work_bytes + layout.shape.lines * sizeof(Status);
  }

  TRISPIKE_INLINE static bool suits(const WideOperands& given, const WideArray& f, const WideArray& x,
                                    int axis) {
    bool valid = find_fault(given, x, axis).what == WideFault::none && x.extent[axis] <= max_in_kernel_rows;
    for (int other = 0; other < x.rank; ++other) valid = valid && f.extent[other] == x.extent[other];
    for (const WideArray& part : given.parts) valid = valid && (part.data == nullptr || part.data != x.data);
    return valid;
  }
};

}  // namespace trispike::detail::wide
