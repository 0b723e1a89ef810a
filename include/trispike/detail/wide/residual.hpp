// Measures a candidate x by its residual, in doubled precision; and delivers it.
#pragma once

#include <trispike/detail/wide/front.hpp>
#include <trispike/detail/wide/matrix_rows.hpp>
#include <trispike/detail/wide/row_norms.hpp>

namespace trispike::detail::wide {

/// The first and last `reach` unknowns of the candidate that a rank has.
template <class N>
TRISPIKE_INLINE N* edges_of(const Stage<N>& stage, int holder, Index slot) {
  return stage.template in_work<N>(stage.layout.edges) +
         (holder * stage.shape().lines + slot) * 2 * stage.shape().stairs.reach();
}

/// An entry of a system's candidate, which may lie beyond the ends of its line.
template <class N>
TRISPIKE_APART N candidate_entry(const Stage<N>& stage, Index slot, const Line& line, Index i) {
  const Vector<N> candidate = stage.by_slot(stage.layout.candidate);
  const Matrix<N>& matrix = stage.problem.matrix;
  const Index rows = line.steps * matrix.rows();
  if (i < 0 || i >= rows) {
    if (!(i < 0 ? matrix.open_before : matrix.open_after)) return N(0);
    if (const int holders = stage.shape().holders; holders > 1)
      return edges_of(stage, (stage.chunk.holder + (i < 0 ? holders - 1 : 1)) % holders,
                      slot)[i < 0 ? 2 * stage.shape().stairs.reach() + i : i - rows];
    i = (i % rows + rows) % rows;
  }
  return candidate.array.data[slot * candidate.array.axis[0] + i * candidate.component];
}

template <class N>
TRISPIKE_INLINE void store_edges(const Stage<N>& stage, Index slot) {
  const Line line = stage.problem.line(stage.chunk.first + slot);
  const int reach = stage.shape().stairs.reach();
  const Index rows = line.steps * stage.shape().stairs.rows;
  for (int k = 0; k < 2 * reach; ++k)
    edges_of(stage, stage.chunk.holder, slot)[k] =
        candidate_entry(stage, slot, line, k < reach ? k : rows - 2 * reach + k);
}

/// Finds the norms of an item's runs. Unless the candidate is already refined, it also stores the residual,
/// in the scale that this way gives the rows. Only the stairs of a fixed form matter here.
template <class Lanes, class Known, class Workers>
class Residual {
  using N = typename Lanes::Number;
  using V = typename Lanes::V;
  using R = RealOf<V>;

 public:
  TRISPIKE_INLINE static void run(const Stage<N>& stage, Index item, const Workers& workers) {
    const Runs<Lanes> runs(stage, item, Wanted::measured);
    if (runs.is_empty()) return;
    Residual residual(stage, runs, workers);
    residual.load_unknowns();
    residual.measure_rows();
    residual.report_norms();
  }

 private:
  TRISPIKE_INLINE Residual(const Stage<N>& stage, const Runs<Lanes>& runs, const Workers& workers)
      : stage_(stage),
        runs_(runs),
        workers_(workers),
        form_(stage.form()),
        change_(runs, stage.by_slot(stage.layout.change), true),
        unknowns_(workers.template slab<V>(stage.chunk.work + stage.level().triangles, stage.level().workers,
                                           stage.layout.triangle_words(stage.level()))),
        is_refined_(stage.round.task == Task::refine) {}

  TRISPIKE_INLINE Stairs stairs() const { return Known::of(form_).stairs; }
  /// Two words: an unknown of the run, and its latest correction.
  TRISPIKE_INLINE Slab<V> unknown(int k) const { return unknowns_.from(2 * Index{k + stairs().below}); }

  /// The corrections beyond the run are left out, since other rows hold those unknowns too.
  TRISPIKE_INLINE void load_unknowns() const {
    const Stairs own = stairs();
    const int rows = runs_.span() * own.rows;
    const VectorRows<Lanes> x(runs_, stage_.by_slot(stage_.layout.candidate), true);
    for_each_row<Known>(workers_, runs_.span(), own.rows, [&](int step, int a) TRISPIKE_INLINE_LAMBDA {
      const Slab<V> words = unknown(step * own.rows + a);
      words[0] = x.read(step, a);
      if (is_refined_) words[1] = change_.read(step, a);
    });
    workers_.for_each(own.below + own.above, [&](int c) {
      const int k = c < own.below ? -1 - c : rows + c - own.below;
      unknown(k)[0] = runs_.gather([&](const Run& run) {
        return candidate_entry(stage_, run.slot, run.line, run.first_step * own.rows + k);
      });
      unknown(k)[1] = constant<V>(0);
    });
    workers_.barrier();
  }

  /// Each thread of a team reads into a row of the front.
  TRISPIKE_INLINE void measure_rows() {
    const Stairs own = stairs();
    const Level& level = stage_.level();
    const FrontMemory<V, Known> front(
        workers_.template front<V>(stage_.chunk.work + stage_.layout.fronts(level), level.workers,
                                   level.form(Way::exchanges).front_words()));
    const typename RowReader<Lanes>::Type matrix(stage_.problem.matrix, own, runs_);
    const VectorRows<Lanes> f(runs_, stage_.problem.f, false);
    const R unit = units_of(stage_, runs_);
    const auto measure_row = [&](int step, int a, const Slab<V>& entries) TRISPIKE_INLINE_LAMBDA {
      matrix.template read<Known>(own, step, a, entries);
      see_row(step, a, entries, f.read(step, a), unit);
    };
    if constexpr (Workers::is_serial) {
      for_each_row<Known>(workers_, runs_.span(), own.rows, [&](int step, int a) TRISPIKE_INLINE_LAMBDA {
        measure_row(step, a, front.words());
      });
    } else {
      const int together = form_.front_rows();
      workers_.for_each(together, [&](int thread) TRISPIKE_INLINE_LAMBDA {
        for (int i = thread; i < runs_.span() * own.rows; i += together)
          measure_row(i / own.rows, i % own.rows, front.words().from(Index{thread} * form_.row_words()));
      });
    }
  }

  TRISPIKE_INLINE void see_row(int step, int a, const Slab<V>& entries, const V& f, const R& unit) {
    const Stairs own = stairs();
    const int first = step * own.rows - own.below;
    const V residual = norms_.template see<Known>(
        entries, own.width(), own.below + a, [&](int c) TRISPIKE_INLINE_LAMBDA { return unknown(first + c); },
        f, unit, stage_.round);
    if (!is_refined_) change_.write(step, a, residual);
  }

  TRISPIKE_INLINE void report_norms() const {
    const bool is_alone = Workers::is_serial && stage_.level().runs == 1;
    runs_.for_each([&](int lane, const Run& run) {
      norms_.template report<Lanes>(lane, stage_.norms(run.slot), is_alone);
    });
  }

  const Stage<N>& stage_;
  const Runs<Lanes>& runs_;
  const Workers& workers_;
  Form form_;
  VectorRows<Lanes> change_;
  Slab<V> unknowns_;
  bool is_refined_;
  RowNorms<V> norms_;
};

/// Copies to x the candidates of the systems that are marked Progress::to_deliver.
template <class Lanes, class Workers>
struct Delivery {
  using N = typename Lanes::Number;

  TRISPIKE_INLINE static void run(const Stage<N>& stage, Index item, const Workers& workers) {
    const Runs<Lanes> runs(stage, item, Wanted::to_deliver);
    if (runs.is_empty()) return;
    const VectorRows<Lanes> candidate(runs, stage.by_slot(stage.layout.candidate), true),
        x(runs, stage.problem.x, false);
    const auto factor = reciprocal(units_of(stage, runs));
    for_each_row<AnyForm>(workers, runs.span(), stage.shape().stairs.rows,
                          [&](int step, int row) TRISPIKE_INLINE_LAMBDA {
                            x.write(step, row, times(factor, candidate.read(step, row)));
                          });
  }
};

}  // namespace trispike::detail::wide
