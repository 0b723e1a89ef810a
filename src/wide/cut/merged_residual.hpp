// Measures the candidate at a run's rows, a chunk at a time and with a lane for each row.
#pragma once

#include "merge_rows.hpp"

namespace trispike::detail::wide {

/// If the first round has stored x itself, this also copies it to the candidate, for the later rounds.
template <class Shape, class Group>
TRISPIKE_INLINE void measure_run(const MergeRows<Shape, Group>& rows) {
  using N = typename Shape::Number;
  const Stage<N>& stage = rows.stage;
  const Run& run = rows.own.run;
  const bool is_in_x = stores_x_at_once(stage), is_refined = stage.round.task == Task::refine;
  const int lane = rows.lane, size = rows.chunk_rows();

  // Returns the unknown and its latest correction, which is left out beyond the line's ends.
  const auto read_unknown = [&](int chunk) TRISPIKE_INLINE_LAMBDA -> Unknown<N> {
    const int row = chunk * size - rows.reach + lane;
    if (rows.rows_of(chunk) == 0 || lane >= size + rows.rows_of(chunk)) return {};
    if (const N* const x = rows.entry(is_in_x, stage.layout.candidate, row))
      return {*x, is_refined ? *rows.entry(false, stage.layout.change, row) : N(0)};
    const Index i = run.first_step * rows.step_rows + row, all = run.line.steps * rows.step_rows;
    if (!is_in_x || !stage.problem.matrix.is_ring)
      return {candidate_entry(Stage<N>(stage), run.slot, run.line, i), N(0)};
    const Index wrapped = (i + all) % all;
    return {
        *stage.problem.x.at(run.line, wrapped / rows.step_rows, static_cast<int>(wrapped % rows.step_rows)),
        N(0)};
  };

  RowNorms<N> norms;
  const RealOf<N> unit = rows.rows > 0 ? unit_of<N>(stage.progress(run.slot)) : RealOf<N>(1);
  rows.describe(false);
  Unknown<N> next{};
  TRISPIKE_NO_UNROLL
  for (int chunk = -1; rows.group.vote(chunk < rows.chunks()); ++chunk) {
    auto& staged = rows.own.rows[chunk & 1];
    finish_copies();
    if (chunk >= 0) rows.complete(chunk, staged);
    if (lane < Shape::lanes) rows.own.known[lane] = next;
    rows.barrier();
    rows.fetch(chunk + 1, rows.own.rows[(chunk + 1) % 2]);
    next = read_unknown(chunk + 1);
    if (chunk < 0 || lane >= rows.rows_of(chunk)) continue;
    const int row = chunk * size + lane, offset = rows.offset_of(lane), main = rows.reach + lane - offset;
    N* const change = rows.entry(false, stage.layout.change, row);
    if (change == nullptr) continue;
    const auto unknown = [&](int c) TRISPIKE_INLINE_LAMBDA {
      return Kokkos::Array<N, 2>{rows.own.known[offset + c].x, rows.own.known[offset + c].probe};
    };
    const N residual = norms.template see<AnyForm>({staged[lane], 1}, rows.width(), main, unknown,
                                                   staged[lane][rows.rhs_word()], unit, stage.round);
    if (!is_refined) store_global(change, residual);
    if (is_in_x) store_global(rows.entry(false, stage.layout.candidate, row), unknown(main)[0]);
  }
  if (rows.rows > 0 && lane < size) norms.template report<OneLane<N>>(0, stage.norms(run.slot), false);
}

}  // namespace trispike::detail::wide
