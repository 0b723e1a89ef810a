// Eliminates the runs of one level. A crew of threads takes a run, and has a thread for each column of a
// step.
#pragma once

#include <trispike/detail/backend/team_launch.hpp>
#include <trispike/detail/core/strict.hpp>

#include "step_source.hpp"

namespace trispike::detail::wide::crews {

/// The most growth of a scaled row. Unlike growth_limit, it includes the row's own terms in the solves with
/// its diagonal block.
inline constexpr double block_growth_limit = growth_limit + 4;

/// `Size` is the largest K. The words past the first K stay zero.
template <class N, int Size>
struct alignas(16) ScratchColumn {
  static constexpr int pieces = (Size - 1) / Piece<N>::size + 1;

  N at[(pieces | 1) * Piece<N>::size];  ///< An odd size keeps neighbouring columns on different banks.
};

/// What a crew knows of each row.
template <class N, int Size>
struct alignas(16) CrewNotes {
  struct alignas(16) Sums {
    RealOf<N> at[Size];
  };

  Sums of_arriving[3], of_seam[3];  ///< Of the magnitudes in each third of the entries
  Sums scales;
  Sums seam_sizes, seam_terms;  ///< Of W and V; and that plus 1
  Sums terms;                   ///< See sum_terms().
  unsigned has_failed;
};

/// A crew has three sets of rows in scratch: those of the run's first step, those of the step in hand, and
/// those of the next. Once a step is in hand, the step before it is the run's first.
template <class N, int Size, class Group>
class Crew {
  using R = RealOf<N>;
  using Column = ScratchColumn<N, Size>;
  using Notes = CrewNotes<N, Size>;
  using Sums = typename Notes::Sums;

 public:
  TRISPIKE_INLINE Crew(const Group& group, const Level<N>& level, char* memory, int thread)
      : group_(group),
        level_(level),
        columns_(level.columns),
        notes_(*reinterpret_cast<Notes*>(memory)),
        first_(reinterpret_cast<Column*>(&notes_ + 1)),
        in_hand_(first_ + columns_.count()),
        next_(in_hand_ + columns_.count()),
        thread_(thread),
        third_(thread < columns_.own()     ? 0
               : thread < columns_.after() ? 1
                                           : 2),
        row_(thread - third_ * size()) {}

  TRISPIKE_INLINE static std::size_t bytes(StepColumns columns) {
    return sizeof(Notes) + 3 * columns.count() * sizeof(Column);
  }

  /// Turn t reads step t of the run, while it eliminates the step before. At the top, one more turn solves
  /// the first step. All threads of the team call this, and those of no crew have an empty run.
  TRISPIKE_INLINE void reduce(const Problem<N>& problem, const Run& run) {
    const bool exists = run.length > 0, is_top = level_.above == nullptr;
    StepSource<N, Size> source(problem, level_, run.line, thread_);
    if (exists) first_[thread_] = in_hand_[thread_] = next_[thread_] = {};
    if (exists && thread_ == 0) notes_ = {};
    const int turns = exists ? run.length + (is_top ? 2 : 1) : 0;
    bool is_active = exists;
    TRISPIKE_NO_UNROLL
    for (int t = 0; group_.vote(is_active); ++t) {
      const bool closes = is_active && t > run.length, reads = is_active && !closes;
      const bool eliminates = is_active && t > 1, scales = reads && level_.below == nullptr;
      Column* const arriving = t == 0 ? first_ : next_;
      if (reads) fetch(source, run, t, arriving[thread_]);
      if (is_top && t > 1) close(closes);
      const Index step = level_.step_of(run, closes ? 0 : t - 1) * level_.span;
      if (t > 1) eliminate(eliminates, static_cast<unsigned>(step));
      finish_copies();
      if (scales) source.complete(arriving[thread_].at);
      group_.barrier();
      if (thread_ < columns_.rhs()) {
        if (eliminates) keep_seam(level_.seam(run.line, step));
        if (eliminates) notes_.of_seam[third_].at[row_] = row_sum(in_hand_ + third_ * size());
        if (scales) notes_.of_arriving[third_].at[row_] = row_sum(arriving + third_ * size());
      }
      group_.barrier();
      if (is_active && thread_ < size()) join_thirds();
      group_.barrier();
      if (reads) enter(arriving[thread_], scales, t == run.length);
      if (eliminates && thread_ < size()) sum_terms();
      group_.barrier();
      if (t > 1) subtract_seam(eliminates);
      if (reads && t > 0) Kokkos::kokkos_swap(in_hand_, next_);
      is_active = t + 1 < turns && notes_.has_failed == 0;
    }
    if (exists && !is_top) leave_rows(run);
  }

  /// At the top, whether the system whose right-hand side this thread has is certified so far.
  TRISPIKE_INLINE bool holds() const {
    return notes_.has_failed == 0 && magnitude(in_hand_[thread_].at[0]) <= R(moderate_size<N>);
  }

 private:
  TRISPIKE_INLINE int size() const { return columns_.size; }
  TRISPIKE_INLINE bool has_own_entries() const {
    return thread_ >= columns_.own() && thread_ < columns_.after();
  }
  TRISPIKE_INLINE bool has_seam_column() const { return !has_own_entries() && thread_ < columns_.growth(); }

  /// Above the lowest level, a step's rows are the sum of what its own run and the one before have left.
  TRISPIKE_INLINE void fetch(StepSource<N, Size>& source, const Run& run, int t, Column& to) const {
    const Index step = level_.step_of(run, t);
    if (level_.below == nullptr) return source.fetch(step, t > 0 && step == 0, to.at);
    const N* const line = level_.below + 2 * run.line * level_.runs_below * level_.words_of_rows() + thread_;
    const N* const own = line + 2 * step * level_.words_of_rows();
    const N* const added = line + (2 * (step > 0 ? step : run.steps) - 1) * level_.words_of_rows();
    TRISPIKE_UNROLL
    for (int i = 0; i < Size; ++i) {
      if (i < size()) to.at[i] = own[i * columns_.count()] + added[i * columns_.count()];
    }
  }

  /// A failure reaches the top as an infinite growth of the first step.
  TRISPIKE_INLINE void leave_rows(const Run& run) const {
    N* const own = level_.above + 2 * (run.line * level_.runs + run.index) * level_.words_of_rows() + thread_;
    TRISPIKE_NO_UNROLL
    for (int i = 0; i < size(); ++i) {
      const bool has_failed = thread_ == columns_.growth() && notes_.has_failed != 0;
      own[i * columns_.count()] = thread_ < size() ? N(0)
                                  : has_failed     ? N(Limits<N>::infinity)
                                                   : first_[thread_].at[i];
      own[level_.words_of_rows() + i * columns_.count()] = in_hand_[thread_].at[i];
    }
  }

  /// The step after a whole line is its first, so all entries are for that step.
  TRISPIKE_INLINE void close(bool closes) const {
    TRISPIKE_NO_UNROLL
    for (int i = 0;
         closes && thread_ >= size() && (has_own_entries() || thread_ >= columns_.rhs()) && i < size(); ++i) {
      N& entry = in_hand_[thread_].at[i];
      entry = entry + first_[thread_].at[i];
      if (!has_own_entries()) continue;
      N& before = in_hand_[thread_ - size()].at[i];
      entry = entry + (before + first_[thread_ + size()].at[i]);
      before = N(0);
    }
    group_.barrier();
  }

  /// Factors the diagonal block in place, as L with the pivots and a unit U, and solves for the other
  /// columns. A column that comes near overflow becomes NaN.
  TRISPIKE_INLINE void eliminate(bool wanted, unsigned step) const {
    N own[Size];
    TRISPIKE_UNROLL
    for (int i = 0; i < Size; ++i) own[i] = wanted ? in_hand_[thread_].at[i] : N(0);
    Column* const factors = in_hand_ + size();
    TRISPIKE_UNROLL
    for (int j = 0; j < Size; ++j) {
      if (j >= size()) continue;
      if (wanted && thread_ == size() + j) store(own, factors[j]);
      group_.barrier();
      if (!wanted) continue;
      if (thread_ == columns_.probe())
        own[j] = with_probe_entry(own[j], R(probe_size(static_cast<int>(step * Size + j))));
      own[j] = times(fast_reciprocal(factors[j].at[j]), own[j]);
      TRISPIKE_UNROLL
      for (int i = j + 1; i < Size; ++i) own[i] = mul_add(N(-factors[j].at[i]), own[j], own[i]);
    }
    if (!wanted || !has_seam_column()) return;
    R sum(0);
    TRISPIKE_UNROLL
    for (int j = Size - 1; j >= 0; --j) {
      if (j >= size()) continue;
      sum = sum + magnitude(own[j]);
      TRISPIKE_UNROLL
      for (int i = 0; i < j; ++i) own[i] = mul_add(N(-factors[j].at[i]), own[j], own[i]);
    }
    if (!(sum <= R(moderate_size<N>))) own[0] = N(Limits<N>::not_a_number);
    store(own, in_hand_[thread_]);
  }

  TRISPIKE_INLINE static void store(const N (&words)[Size], Column& to) {
    TRISPIKE_UNROLL
    for (int i = 0; i < Size; ++i) to.at[i] = words[i];
  }

  TRISPIKE_INLINE void keep_seam(N* seam) const {
    N* to = seam + thread_;
    TRISPIKE_UNROLL_BY_4
    for (int c = third_; c < columns_.growth() - size(); c += 3, to += columns_.rhs())
      store_global(to, in_hand_[c < size() ? c : c + size()].at[row_]);
  }

  /// The sum of the magnitudes of this thread's row in some of K columns, each with a weight if there are
  /// any.
  TRISPIKE_INLINE R row_sum(const Column* columns, const Sums* weights = nullptr, int first = 0,
                            int end = Size) const {
    R sum(0);
    TRISPIKE_UNROLL
    for (int c = 0; c < Size; ++c) {
      const R weight = weights != nullptr ? weights->at[c] : R(1);
      if (both(c >= first, c < Kokkos::min(end, size())))
        sum = mul_add(magnitude(columns[c].at[row_]), weight, sum);
    }
    return sum;
  }

  /// A row near underflow or overflow gets a scale that makes NaN.
  TRISPIKE_INLINE void join_thirds() const {
    const R size =
        notes_.of_arriving[0].at[row_] + notes_.of_arriving[1].at[row_] + notes_.of_arriving[2].at[row_];
    notes_.scales.at[row_] = scale_for(exponent_bits(size), R(0));
    const R of_seam = notes_.of_seam[0].at[row_] + notes_.of_seam[2].at[row_];
    notes_.seam_sizes.at[row_] = of_seam, notes_.seam_terms.at[row_] = of_seam + R(1);
  }

  /// Scales a column that has arrived. Of the step after the run, only the entries for the step before count.
  TRISPIKE_INLINE void enter(Column& column, bool scales, bool follows_run) const {
    if (follows_run && thread_ >= size()) {
      column = {};
    } else if (scales) {
      N words[Size];
      TRISPIKE_UNROLL
      for (int i = 0; i < Size; ++i) words[i] = times(notes_.scales.at[i], column.at[i]);
      store(words, column);
    }
  }

  /// The solves leave a residual of a few eps |L| |U| (1 + |W| + |V|) times the unknowns. These are the row
  /// sums of all but |L|, less the 1 of the diagonal.
  TRISPIKE_INLINE void sum_terms() const {
    notes_.terms.at[row_] =
        notes_.seam_sizes.at[row_] + row_sum(in_hand_ + size(), &notes_.seam_terms, row_ + 1);
  }

  /// Each third of the threads adds to the growth of one set of rows. That of the step in hand is then final.
  TRISPIKE_INLINE void add_growth() const {
    const bool is_in_hand = third_ == 1;
    Column* const rows = is_in_hand ? in_hand_ : third_ == 0 ? next_ : first_;
    N& growth = rows[columns_.growth()].at[row_];
    const R sum =
        real_part(growth) + row_sum(rows + third_ * size(), is_in_hand ? &notes_.terms : &notes_.seam_sizes,
                                    0, is_in_hand ? row_ + 1 : Size);
    growth = from_real<N>(sum);
    if (is_in_hand && !(sum <= R(block_growth_limit))) or_in_scratch(&notes_.has_failed, 1);
  }

  /// Puts the seam into the rows of the first step and of the next. Their entries for the step in hand become
  /// entries for the next step and for the first.
  TRISPIKE_INLINE void subtract_seam(bool wanted) const {
    if (wanted && thread_ < columns_.rhs()) add_growth();
    wanted = wanted && has_seam_column();
    const bool is_before = thread_ < size(), is_after = !is_before && thread_ < columns_.rhs();
    TRISPIKE_NO_UNROLL
    for (int of_next = 0; of_next < 2; ++of_next) {
      const Column* const entries = of_next != 0 ? next_ : first_ + columns_.after();
      Column& target = of_next != 0 ? next_[is_after ? thread_ - size() : thread_]
                                    : first_[is_before ? thread_ + size() : thread_];
      const bool adds = wanted && !(of_next != 0 ? is_before : is_after);
      N sums[Size];
      TRISPIKE_UNROLL
      for (int i = 0; i < Size; ++i) sums[i] = adds ? target.at[i] : N(0);
      const auto subtract = [&](int j) TRISPIKE_INLINE_LAMBDA {
        const N unknown = -in_hand_[thread_].at[j];
        TRISPIKE_UNROLL
        for (int i = 0; i < Size; ++i) sums[i] = mul_add(entries[j].at[i], unknown, sums[i]);
      };
      TRISPIKE_NO_UNROLL
      for (int j = 0; j < (wanted ? size() : 0); j += 2) {
        subtract(j);
        if (j + 1 < size()) subtract(j + 1);
      }
      group_.barrier();
      if (wanted) store(sums, target);
    }
  }

  const Group& group_;
  const Level<N>& level_;
  StepColumns columns_;
  Notes& notes_;
  Column *first_, *in_hand_, *next_;
  int thread_;
  int third_, row_;  ///< In the work on rows, each of the first 3K threads has one row of K columns.
};

template <class N, int Size>
struct ReductionKernel {
  static constexpr bool is_indexed = true;

  Problem<N> problem;
  Level<N> level;
  Outcome* outcomes;
  Grid grid;  ///< A line of its shape is a thread of a crew, and a part is a crew.
  ScratchPlan scratch_plan{};

  static std::size_t crew_bytes(StepColumns columns) { return Crew<N, Size, SerialGroup<0>>::bytes(columns); }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int /*league*/) const {
    const auto [thread, index] = group.partition;
    const bool has_crew = index < grid.shape.parts;
    Crew<N, Size, Group> crew(
        group, level, memory + (has_crew ? index : 0) * Crew<N, Size, Group>::bytes(level.columns), thread);
    const Index items = level.lines * level.runs,
                item = has_crew ? Index{rank} * grid.shape.parts + index : items;
    const Run run = level.run(problem.systems, item);
    crew.reduce(problem, run);
    const int column = thread - level.columns.rhs();
    const Index system = level.system_of(run.line, column);
    if (level.above == nullptr && item < items && column >= 0 && column < level.columns.systems &&
        system < problem.systems.count())
      outcomes[system] = run.length > 0 && crew.holds() ? Outcome::solved : Outcome::refused;
  }
};

}  // namespace trispike::detail::wide::crews
