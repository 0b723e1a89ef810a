// Finds the unknowns from the seams, level by level, and stores those of the certified systems.
#pragma once

#include <trispike/detail/backend/team_launch.hpp>

#include "level.hpp"

namespace trispike::detail::wide::crews {

/// A thread takes one row of a run's steps, for some of the right-hand sides. The probe is the last of those,
/// and refuses the line's systems if it raises a doubt.
template <class N>
struct DescentKernel {
  Systems systems;
  Level<N> level;
  Outcome* outcomes;
  Grid grid;  ///< A line of its shape is a thread of a run, and a part is a run.
  ScratchPlan scratch_plan{};

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* /*memory*/, int rank, int /*league*/) const {
    const auto [thread, index] = group.partition;
    const int size = level.columns.size, probe = level.columns.systems;
    const int first_column = thread / size, row = thread - first_column * size;
    const Run run = level.run(systems, index < grid.shape.parts ? Index{rank} * grid.shape.parts + index
                                                                : level.lines * level.runs);
    const auto lowest_step = [&](int t) { return level.step_of(run, t) * level.span; };
    const int columns = static_cast<int>(
        run.length == 0 ? 0 : Kokkos::min<Index>(probe, systems.count() - level.system_of(run.line)));
    Outcome* const of_line = outcomes + level.system_of(run.line);
    // A line that has failed lacks seams. Other teams may refuse a line meanwhile, which then needs no x.
    bool is_wanted = false;
    for (int column = 0; column < columns && !is_wanted; ++column)
      is_wanted =
          peek(reinterpret_cast<const std::uint8_t*>(of_line + column)) == static_cast<int>(Outcome::solved);
    const auto is_doubtful = [](const N& value) {
      return !(magnitude(value) <= RealOf<N>(doubtful_size<N>));
    };
    bool has_doubt =
        is_wanted && level.above == nullptr && is_doubtful(level.unknowns(run.line, 0, probe)[row]);
    TRISPIKE_NO_UNROLL
    for (int t = is_wanted ? run.length - 1 : 0; group.vote(t > 0); --t) {
      const N* const spikes = level.seam(run.line, lowest_step(t)) + row;
      TRISPIKE_NO_UNROLL
      for (int column = first_column; t > 0 && column <= probe; column += grid.shape.lines / size) {
        const N *const first = level.unknowns(run.line, lowest_step(0), column), *const next = level.unknowns(
                                                                                     run.line,
                                                                                     lowest_step(t + 1),
                                                                                     column);
        N* const own = level.unknowns(run.line, lowest_step(t), column) + row;
        N sum = *own;
        TRISPIKE_UNROLL_BY_4
        for (int c = 0; c < size; ++c) {
          sum = mul_add(N(-spikes[c * size]), first[c], sum);
          sum = mul_add(N(-spikes[(size + c) * size]), next[c], sum);
        }
        *own = sum;
        has_doubt = has_doubt || (column == probe && is_doubtful(sum));
      }
    }
    for (int column = 0; has_doubt && column < columns; ++column) of_line[column] = Outcome::refused;
  }
};

/// An item is one unknown of one system.
template <class N>
struct Delivery {
  Vector<N> x;
  Systems systems;
  Level<N> level;
  const Outcome* outcomes;
  bool has_blocks;
  Index count;  ///< Of the systems

  Index items() const { return count * level.steps * level.columns.size; }

  KOKKOS_FUNCTION void operator()(Index item) const {
    const int size = level.columns.size;
    const bool rows_fastest = !level.is_interleaved;
    const Index inner = rows_fastest ? level.steps * size : count, slow = item / inner,
                fast = item - slow * inner;
    const Index place = rows_fastest ? slow : fast, unknown = rows_fastest ? fast : slow;
    if (outcomes[level.first_system + place] != Outcome::solved) return;
    const Coordinates system = systems.coordinates(level.first_system + place);
    const RowSpan span = systems.span(system);
    const Index step = unknown / size, line = place / level.columns.systems;
    const auto within = static_cast<int>(unknown - step * size);
    const Index row = has_blocks ? step : level.stepping.first_row(step) + within;
    if (row >= span.length || (!has_blocks && within >= level.stepping.rows_of(step))) return;
    const N value =
        level.unknowns(line, step, static_cast<int>(place - line * level.columns.systems))[within];
    store_entry(x.at({{system, span.begin}, span.length}, row, has_blocks ? within : 0), N(value + N(0)));
    if (unknown == 0) systems.status[system.dot(systems.number_stride)] = Status::Ok;
  }
};

}  // namespace trispike::detail::wide::crews
