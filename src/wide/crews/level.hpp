// Nested dissection without exchanges, for bands and blocks that are too wide for one thread.
//
// A band of half-width K is taken as a block-tridiagonal matrix with K rows in each step. A level cuts its
// steps into runs, and eliminates all but the first step of each. Those first steps are again block
// tridiagonal, and are the next level. Each step leaves a seam, x = y - W x_first - V x_next, from which a
// descent through the levels finds its unknowns.
#pragma once

#include "../dissection.hpp"

namespace trispike::detail::wide::crews {

/// The columns of one step's rows: their entries for the step before, their own step and the step after;
/// a right-hand side for each system; the probe; and the rows' growth.
struct StepColumns {
  int size;     ///< K
  int systems;  ///< Those of a line, which share its matrix

  TRISPIKE_INLINE int own() const { return size; }
  TRISPIKE_INLINE int after() const { return 2 * size; }
  TRISPIKE_INLINE int rhs() const { return 3 * size; }
  TRISPIKE_INLINE int probe() const { return rhs() + systems; }
  TRISPIKE_INLINE int growth() const { return probe() + 1; }
  TRISPIKE_INLINE int count() const { return growth() + 1; }

  /// A seam has W, V, each y and the probe's y, column by column. The unknowns later replace their y.
  TRISPIKE_INLINE int seam_words() const { return (2 * size + systems + 1) * size; }
};

/// How the rows of x are cut into steps. In a ring of bands whose length is no multiple of K, the first
/// `short_steps` have one row fewer. A row that a step lacks is a row of the identity.
struct Stepping {
  int rows;  ///< Of x in a full step, which is 1 for blocks
  int short_steps;

  TRISPIKE_INLINE Index count(Index line_rows) const { return (line_rows + short_steps + rows - 1) / rows; }
  TRISPIKE_INLINE int rows_of(Index step) const { return step < short_steps ? rows - 1 : rows; }
  TRISPIKE_INLINE Index first_row(Index step) const {
    return step * rows - Kokkos::min<Index>(step, short_steps);
  }
};

/// One run of one line. Steps are counted within the level.
struct Run {
  Index line, index;
  Index steps;  ///< Of its line at this level. It is 0 if no such line is dissected.
  int length;   ///< It is 0 if the line has no such run.
};

/// One level of the lines that are solved together.
template <class N>
struct Level {
  StepColumns columns;
  Stepping stepping;
  Lengths lengths;
  Index first_system, lines;
  Index steps;  ///< Of the longest line, at the lowest level
  Index span;   ///< The steps of the lowest level between two of this one
  int run_steps, least_run;
  Index runs;  ///< Of the longest line
  bool is_interleaved;
  N* seams;
  /// Each run leaves two sets of rows: those of its first step, and what it adds to the step after its last.
  /// The lowest level has none below it, and the top none above.
  N *below, *above;
  Index runs_below;

  TRISPIKE_INLINE Index system_of(Index line, int column = 0) const {
    return first_system + line * columns.systems + column;
  }

  TRISPIKE_INLINE Run run(const Systems& systems, Index item) const {
    const Index inner = is_interleaved ? lines : runs, slow = item / inner, fast = item - slow * inner;
    Run own{is_interleaved ? fast : slow, is_interleaved ? slow : fast, 0, 0};
    if (item >= lines * runs) return own;
    const Index rows = systems.span_of(system_of(own.line)).length;
    own.steps = lengths.has(rows) ? (stepping.count(rows) + span - 1) / span : 0;
    own.length =
        static_cast<int>(Kokkos::clamp(own.steps - own.index * run_steps, Index{0}, Index{run_steps}));
    return own;
  }

  /// A run's step t. After a line's last step comes its first.
  TRISPIKE_INLINE Index step_of(const Run& own, int t) const {
    const Index step = own.index * run_steps + t;
    return step < own.steps ? step : 0;
  }

  TRISPIKE_INLINE N* seam(Index line, Index lowest_step) const {
    return seams + (line * steps + lowest_step) * columns.seam_words();
  }
  TRISPIKE_INLINE N* unknowns(Index line, Index lowest_step, int column) const {
    return seam(line, lowest_step) + (2 * columns.size + column) * columns.size;
  }

  TRISPIKE_INLINE Index words_of_rows() const { return Index{columns.count()} * columns.size; }
};

}  // namespace trispike::detail::wide::crews
