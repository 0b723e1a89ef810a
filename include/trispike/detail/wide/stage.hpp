// What a worker sees: a chunk of systems, at one level, in one round.
#pragma once

#include <trispike/detail/core/ledger.hpp>
#include <trispike/detail/wide/layout.hpp>
#include <trispike/detail/wide/matrix.hpp>

namespace trispike::detail::wide {

template <class N>
struct Problem {
  Matrix<N> matrix;
  Vector<const N> f;
  Vector<N> x;
  Systems systems;  ///< Its rows are steps.
  Method method;
  Leftovers leftovers{};  ///< Only on a GPU

  TRISPIKE_INLINE Line line(Index id) const {
    const Coordinates at = systems.coordinates(id);
    const RowSpan span = systems.span(at);
    return matrix.line({at, span.begin}, span.length, at.dot(systems.number_stride));
  }
};

/// Systems that are solved together, and their memory. A system's slot is its place in the chunk.
struct Chunk {
  Index first, live;  ///< The id of the first system, and their number, which may be less than the layout's
  char* work;
  char* kept = nullptr;
  /// For every system, by its id. A replay writes them; a solve skips the systems that are solved, and
  /// one that merges also skips those that are deferred.
  Outcome* outcomes = nullptr;
  int holder = 0;               ///< This rank's place among those that have rows
  bool is_interleaved = false;  ///< Whether teams should store candidates with their systems fastest, as x is
};

/// Where a system lies in an array of the workspace; see Stage::by_slot().
TRISPIKE_INLINE Line line_of_slot(Index slot) { return {Start({{slot}}, 0), 0}; }

/// One run of one system.
struct Run {
  Index slot;
  Index index;  ///< The run's place in the system
  Line line;
  Index first_step;
  int steps;
  /// The steps that are eliminated. Those that the system lacks are rows of the identity.
  int span;
};

/// The systems that a phase works on.
enum class Wanted {
  in_round,
  not_given_up,
  measured,
  to_deliver,
  with_factors,  ///< In the round, with factors that are certified
  moderate       ///< As `with_factors`, and the sweep down has reported no Finding
};

template <class N>
struct Stage {
  const Problem<N>& problem;
  const Layout& layout;
  const Chunk& chunk;
  int depth;  ///< The level's index
  Round round;

  TRISPIKE_INLINE const ChunkShape& shape() const { return layout.shape; }
  TRISPIKE_INLINE const Level& level() const { return layout.levels[depth]; }
  TRISPIKE_INLINE const Level& above() const { return layout.levels[depth + 1]; }
  TRISPIKE_INLINE Form form() const { return level().form(round.way); }

  template <class T>
  TRISPIKE_INLINE T* in_work(std::size_t offset) const {
    return reinterpret_cast<T*>(chunk.work + offset);
  }
  TRISPIKE_INLINE unsigned& findings(Index slot) const { return in_work<unsigned>(layout.findings)[slot]; }
  TRISPIKE_INLINE Progress& progress(Index slot) const { return in_work<Progress>(layout.progress)[slot]; }
  TRISPIKE_INLINE Norms& norms(Index slot) const { return in_work<Norms>(layout.norms)[slot]; }
  TRISPIKE_INLINE unsigned& kept_findings(Index slot) const {
    return reinterpret_cast<unsigned*>(chunk.kept)[shape().shares_factors ? 0 : slot];
  }

  TRISPIKE_INLINE bool is_wanted(Wanted wanted, Index slot) const {
    if (progress(slot).round != (wanted == Wanted::to_deliver ? Progress::to_deliver : round.index))
      return false;
    switch (wanted) {
      case Wanted::not_given_up:
        return !has_given_up(problem.method, findings(slot));
      case Wanted::measured:
        return needs_residual(problem.method, round, findings(slot));
      case Wanted::with_factors:
        return kept_findings(slot) == 0;
      case Wanted::moderate:
        return (kept_findings(slot) | findings(slot)) == 0;
      default:
        return true;
    }
  }

  /// A step of a higher level. All systems' tips from one rank are together, as MPI sends them.
  TRISPIKE_INLINE N* tip(const Level& of, Index step, Index slot) const {
    return in_work<N>(of.tips) + (step * shape().lines + slot) * layout.tip_words(of);
  }
  TRISPIKE_INLINE N* tip_of(const Run& run) const {
    return tip(above(), above().spans_ranks ? chunk.holder : run.index, run.slot);
  }

  /// The candidate for x, or its change, as an array by slot.
  TRISPIKE_INLINE Vector<N> by_slot(std::size_t offset) const {
    const int rows = shape().stairs.rows;
    const bool rows_fastest = shape().by_teams && !chunk.is_interleaved;
    const Index apart = rows_fastest ? 1 : shape().lines;
    return {{in_work<N>(offset), rows * apart, {rows_fastest ? shape().steps * rows : 1, 0, 0}}, apart};
  }

  /// The kept factors of an item, or of the system that all share, at the first row of a run.
  template <class V>
  TRISPIKE_INLINE Slab<V> kept_factors(Index item, const Run& run) const {
    const Level& own = level();
    const Index step_words = Index{own.stairs.rows} * own.kept_words(), inner = layout.inner_slabs(own);
    const Index slab = shape().shares_factors ? run.index : item;
    char* const memory = chunk.kept + own.kept;
    if (slab < inner) return Slab<V>::of(memory, slab, inner, own.run_steps * step_words);
    return Slab<V>::of(memory + inner * own.run_steps * step_words * sizeof(V), slab - inner,
                       layout.last_slabs(), own.last_run_steps() * step_words);
  }

  /// The runs of a level are counted with the system fastest. Returns an item's first run, and the number
  /// of its runs.
  TRISPIKE_INLINE Kokkos::pair<Index, int> runs_of(Index item) const {
    const Index inner_items = layout.inner_items(level()), inner_runs = (level().runs - 1) * shape().lines;
    const int each = shape().item_runs;
    const Index first = item < inner_items ? item * each : inner_runs + (item - inner_items) * each;
    const Index end = item < inner_items ? inner_runs : inner_runs + shape().lines;
    return {first, static_cast<int>(Kokkos::min(end - first, Index{each}))};
  }

  /// Slots beyond the chunk's systems repeat its last. A run that its system lacks has no span.
  TRISPIKE_INLINE Run run_at(Index count) const {
    const Level& own = level();
    const Index index = own.runs == 1 ? 0 : count / shape().lines, slot = count - index * shape().lines;
    const Line line = problem.line(chunk.first + Kokkos::min(slot, chunk.live - 1));
    const Index steps = spanned_steps(line), runs = runs_in(own, steps), first = index * own.run_steps;
    const Index span = index + 1 < runs ? own.run_steps : index < runs ? steps - first : 0;
    return {slot,
            index,
            line,
            first,
            static_cast<int>(depth > 0 ? span : Kokkos::clamp(line.steps - first, Index{0}, span)),
            static_cast<int>(span)};
  }

 private:
  TRISPIKE_INLINE static Index runs_in(const Level& of, Index steps) {
    return of.runs == 1 ? 1 : steps == of.steps ? of.runs : Kokkos::max(steps / of.run_steps, Index{1});
  }

  /// A short chain that is cut is padded to the batch's length. A ring must close at its own length, unless
  /// it is so short that none of its entries wraps.
  TRISPIKE_INLINE Index spanned_steps(const Line& line) const {
    if (layout.depth == 1) return line.steps;
    if (!problem.matrix.is_ring || line.steps == shape().steps) return level().steps;
    Index steps = Kokkos::max(line.steps, Index{layout.levels[0].stairs.steps_above()});
    for (int index = 0; index < depth; ++index) steps = runs_in(layout.levels[index], steps);
    return steps;
  }
};

}  // namespace trispike::detail::wide
