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
  TRISPIKE_APART void run(Phase phase, int level, Round round) const {
    const Stage<N> stage{problem, layout, chunk, level, round};
    if (is_for_systems(phase)) {
      group.for_each(static_cast<int>(layout.shape.lines),
                     [&](int slot) { work_on_system(stage, phase, slot); });
      return group.barrier();
    }
    const Index items = layout.items(stage.level()), workers = stage.level().workers;
    // A team takes a few runs of large steps in turn, and shares the rows of each.
    if constexpr (!Group::is_serial) {
      if (4 * items <= stage.form().front_rows() && !is_on_host()) {
        for (Index item = 0; item < items; ++item) {
          work_on_item<OneLane<N>, AnyForm>(stage, phase, item,
                                            Together<Group>{group, item % workers, nullptr});
          group.barrier();
        }
        return;
      }
    }
    group.for_each(static_cast<int>(workers), [&](int worker) {
      for (Index item = worker; item < items; item += workers)
        work_on_item<OneLane<N>, AnyForm>(stage, phase, item, Alone{worker});
    });
    group.barrier();
  }

  TRISPIKE_INLINE bool may_have_work(Phase phase, Round round) const {
    const Stage<N> stage{problem, layout, chunk, 0, round};
    return group.any(static_cast<int>(chunk.live), [&](int slot) { return has_work(stage, phase, slot); });
  }

  TRISPIKE_INLINE void share(Shared /*what*/, int /*level*/) const {}

 private:
  /// A barrier between a CPU's threads costs more than a pivot's work.
  TRISPIKE_INLINE static bool is_on_host() {
    KOKKOS_IF_ON_HOST((return true;))
    KOKKOS_IF_ON_DEVICE((return false;))
  }
};

template <class Scalar>
class InKernelCall {
  using N = StrictOf<Scalar>;
  static constexpr std::size_t alignment = 16;

 public:
  /// Enough for this many columns at once, or for any number of them in turn. `block` is 0 for bands.
  TRISPIKE_INLINE static constexpr std::size_t scratch_bytes(int half_width, int block, Index given_steps,
                                                             Index columns) {
    const Index steps = given_steps > 1 ? given_steps : 1;
    const Stairs widest = stairs_of(half_width, half_width, block, steps);
    std::size_t most = 0;
    for (int reach = widest.rows; reach <= widest.reach(); ++reach) {
      for (int ring = 0; ring < 2; ++ring)
        most = Kokkos::max(most, bytes_of(layout_of({reach, reach, widest.rows}, steps, ring != 0,
                                                    columns > 1 ? columns : 1)));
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
    if ((given.traits & Trait::Pinned) != 0 && !given.pin.is_within(steps, all))
      return Status::InvalidArgument;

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
    const auto layout_for = [&](Index count) {
      return layout_of(problem.matrix.stairs(steps), steps, problem.matrix.is_ring, count);
    };
    Index count = columns;
    while (count > 1 && skipped + bytes_of(layout_for(count)) > bytes) count = (count + 1) / 2;
    const Layout layout = layout_for(count);
    if (memory == nullptr || !scratch.span_is_contiguous() || skipped + bytes_of(layout) > bytes)
      return Status::InvalidArgument;
    memory += skipped;

    const auto group = caller.group({});
    auto* const statuses = reinterpret_cast<Status*>(memory + layout.work_bytes);
    Status worst = Status::Ok;
    for (Index first = 0; first < columns; first += count) {
      const Chunk chunk{first, Kokkos::min(count, columns - first), memory};
      const InKernelDriver<std::remove_const_t<decltype(group)>, N> driver{group, problem, layout, chunk};
      problem.systems.status = statuses - first;
      group.barrier();
      work_on_chunk(driver, layout, method, Task::solve);
      for (Index slot = 0; slot < chunk.live; ++slot) worst = Kokkos::max(worst, statuses[slot]);
      if (asked.statuses != nullptr)
        group.for_each(static_cast<int>(chunk.live),
                       [&](int slot) { asked.statuses[first + slot] = statuses[slot]; });
    }
    group.barrier();
    return worst;
  }

 private:
  TRISPIKE_INLINE static constexpr Layout layout_of(Stairs stairs, Index steps, bool is_ring, Index lines) {
    return Layout({.stairs = stairs,
                   .steps = steps,
                   .is_ring = is_ring,
                   .number_bytes = sizeof(N),
                   .is_whole = is_short(stairs, steps),
                   .lines = lines,
                   .workers = lines > in_kernel_workers ? lines : in_kernel_workers});
  }
  TRISPIKE_INLINE static constexpr std::size_t bytes_of(const Layout& layout) {
    return layout.work_bytes + layout.shape.lines * sizeof(Status);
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
