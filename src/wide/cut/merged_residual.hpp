// Measures the candidate at a run's rows, a chunk at a time and with a lane for each row.
#pragma once

#include "merge_rows.hpp"

namespace trispike::detail::wide {

/// An unknown beyond the ends of a line: of the ring's other end, of another rank, or zero.
template <class N>
TRISPIKE_APART N unknown_beyond(const Stage<N> stage, const Run& run, int row) {
  const int block = stage.shape().stairs.rows;
  const Index i = run.first_step * block + row, all = run.line.steps * block;
  if (!stores_x_at_once(stage) || !stage.problem.matrix.is_ring)
    return candidate_entry(stage, run.slot, run.line, i);
  const Index wrapped = (i + all) % all;
  return *stage.problem.x.at(run.line, wrapped / block, static_cast<int>(wrapped % block));
}

/// If the first round has stored x itself, this also copies it to the candidate, for the later rounds.
template <class Shape, class Group>
TRISPIKE_INLINE void measure_run(const MergeRows<Shape, Group>& rows) {
  using N = typename Shape::Number;
  const Stage<N>& stage = rows.stage;
  const MergedPlace<N>& place = rows.own.place;
  const bool is_in_x = stores_x_at_once(stage), is_refined = stage.round.task == Task::refine;
  const int lane = rows.lane, size = rows.chunk_rows(), reach = rows.reach, chunks = rows.chunks();

  // Returns the unknown and its latest correction, which is left out beyond the line's ends.
  const auto read_unknown = [&](int chunk) TRISPIKE_INLINE_LAMBDA {
    const int within = lane - reach, row = chunk * size + within;
    if (rows.rows_of(chunk) == 0 || lane >= size + rows.rows_of(chunk)) return Unknown<N>{};
    if (!place.has(row)) return Unknown<N>{unknown_beyond(stage, place.run, row), N(0)};
    return Unknown<N>{load_global(place.unknowns.at(chunk, within, reach)),
                      is_refined ? load_global(place.change.at(chunk, within, reach)) : N(0)};
  };

  RowNorms<N> norms;
  rows.describe(false);
  Unknown<N> next{};
  TRISPIKE_NO_UNROLL
  for (int chunk = -1; rows.group.vote(chunk < chunks); ++chunk) {
    auto& staged = rows.own.rows[chunk & 1];
    finish_copies();
    if (chunk >= 0) rows.complete(chunk, staged);
    if (rows.is_working()) rows.own.known[lane] = next;
    rows.barrier();
    rows.fetch(chunk + 1, rows.own.rows[(chunk + 1) % 2]);
    next = read_unknown(chunk + 1);
    if (chunk < 0 || lane >= rows.rows_of(chunk)) continue;
    if (!place.has(chunk * size + lane)) continue;
    const int offset = rows.offset_of(lane), main = reach + lane - offset;
    const auto unknown = [&](int c) TRISPIKE_INLINE_LAMBDA {
      return Kokkos::Array<N, 2>{rows.own.known[offset + c].x, rows.own.known[offset + c].probe};
    };
    const N residual = norms.template see<AnyForm>({staged[lane], 1}, rows.width(), main, unknown,
                                                   staged[lane][Shape::stored_rhs], place.unit, stage.round);
    if (!is_refined) store_global(place.change.at(chunk, lane, reach), residual);
    if (is_in_x) store_global(place.candidate.at(chunk, lane, reach), unknown(main)[0]);
  }
  if (rows.rows > 0 && lane < size) norms.template report<OneLane<N>>(0, stage.norms(place.run.slot), false);
}

}  // namespace trispike::detail::wide
