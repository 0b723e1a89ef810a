// Sweeps right-hand sides through kept factors. It does to f what a front does, in the same order, and so
// gets the same bits.
#pragma once

#include <trispike/detail/wide/tips.hpp>
#include <trispike/detail/wide/triangle.hpp>

namespace trispike::detail::wide {

/// `Factor` is the type of a kept factor: a pack, or a scalar if all lanes share the factors. In a replay, a
/// tip has only its right-hand sides, and then its unknowns and their neighbours.
template <class Lanes, class Known, class Factor>
class Replay {
  using N = typename Lanes::Number;
  using V = typename Lanes::V;
  using R = RealOf<V>;

 public:
  /// As RunSolver::run(). A system with any finding is left as it is.
  TRISPIKE_INLINE static void run(const Stage<N>& stage, Index item, Alone worker, bool makes_tip) {
    const bool has_descended = stage.level().is_open && !makes_tip;
    const Runs<Lanes> runs(stage, item, has_descended ? Wanted::moderate : Wanted::with_factors);
    if (runs.is_empty()) return;
    const Replay replay(stage, runs, item, worker);
    if (!has_descended || stage.layout.items(stage.level()) > stage.level().workers)
      replay.descend(makes_tip);
    if (!makes_tip) replay.ascend();
  }

 private:
  TRISPIKE_INLINE Replay(const Stage<N>& stage, const Runs<Lanes>& runs, Index item, Alone worker)
      : stage_(stage),
        level_(stage.level()),
        runs_(runs),
        form_(stage.form()),
        factors_(stage.template kept_factors<Factor>(item, runs[0])),
        values_(worker
                    .slab<V>(stage.chunk.work + level_.triangles, level_.workers,
                             stage.layout.triangle_words(level_))
                    .from(form().stairs.width())) {}

  TRISPIKE_INLINE Form form() const { return Known::of(form_); }
  TRISPIKE_INLINE bool is_lowest() const { return Known::is_fixed || stage_.depth == 0; }
  TRISPIKE_INLINE int rows() const { return runs_.span() * form().stairs.rows; }
  /// The run eliminates the unknowns from first_pivot() up to, but not including, end_pivot().
  TRISPIKE_INLINE int first_pivot() const { return form().border_rows(); }
  TRISPIKE_INLINE int end_pivot() const { return rows() - form().border_rows(); }

  struct Row {
    Slab<Factor> words;

    TRISPIKE_INLINE V operator[](int word) const { return Lanes::in_all(words[word]); }
  };
  TRISPIKE_INLINE Row factors(int i) const {
    return {factors_.from(Index{i} * (form().stairs.width() + 1 + form().spikes()))};
  }

  /// The right-hand sides of the border's rows lie before those of the unknowns before the run.
  TRISPIKE_INLINE V& border(int b) const { return values_[b - form().stairs.width()]; }

  TRISPIKE_INLINE void descend(bool makes_tip) const {
    const Stairs stairs = form().stairs;
    const VectorRows<Lanes> f(runs_, stage_.problem.f, false);
    const Tips<Lanes> tips = Tips<Lanes>::within(stage_, runs_);
    for (int k = 1; k <= stairs.below; ++k) values_[-k] = constant<V>(0);
    MaskOf<V> is_moderate(true);
    V previous = constant<V>(0);
    for_each_row<Known>(Alone{}, runs_.span(), stairs.rows, [&](int step, int a) TRISPIKE_INLINE_LAMBDA {
      const int i = step * stairs.rows + a, first = i - stairs.below - a, main = stairs.below + a;
      const Row own = factors(i);
      V sum = is_lowest() ? times(real_part(own[stairs.width()]), f.read(step, a)) : tips.read(step, a);
      if (form().is_open && (i < first_pivot() || i >= end_pivot())) return take_end_row(i, first, sum);
      repeat<Known>(0, main - 1, [&](int c) TRISPIKE_INLINE_LAMBDA {
        sum = mul_add(V(-own[c]), values_[first + c], sum);
      });
      values_[i] = previous = times(own[main], mul_add(V(-own[main - 1]), previous, sum));
      is_moderate = both(is_moderate, magnitude(previous) <= R(moderate_size<V>));
      if (!makes_tip) return;
      repeat<Known>(0, form().border_rows(), [&](int b) TRISPIKE_INLINE_LAMBDA {
        border(b) = mul_add(V(-own[stairs.width() + 1 + stairs.above + b]), previous, border(b));
      });
    });
    runs_.for_each([&](int lane, const Run& run) TRISPIKE_INLINE_LAMBDA {
      report(&stage_.findings(run.slot), Lanes::lane_of(is_moderate, lane) ? 0U : Finding::Immoderate);
    });
    if (!makes_tip) return;
    const Tips<Lanes> above = Tips<Lanes>::above(stage_, runs_);
    for (int b = 0; b < stairs.above; ++b) {
      above.write(0, b, border(b));
      above.write(0, stairs.above + b, values_[end_pivot() + b]);
    }
  }

  /// A row of an open run that gives no pivot. `first` is the first unknown that it holds.
  TRISPIKE_INLINE void take_end_row(int i, int first, V sum) const {
    if (i < first_pivot()) {
      border(i) = sum;
      values_[i] = constant<V>(0);
      return;
    }
    for (int k = first; k < end_pivot(); ++k) sum = mul_add(V(-factors(i)[k - first]), values_[k], sum);
    values_[i] = sum;
  }

  TRISPIKE_INLINE void ascend() const {
    const Stairs stairs = form().stairs;
    if (form().is_open) {
      const Tips<Lanes> tips = Tips<Lanes>::above(stage_, runs_);
      for (int c = 0; c < 4 * stairs.above; ++c)
        values_[unknown_of_column(stairs.above, rows(), c)] = tips.read(0, c);
    } else {
      for (int k = 0; k < stairs.above; ++k) values_[rows() + k] = constant<V>(0);
    }
    V next = values_[end_pivot()];
    for (int step = runs_.span() - 1; step >= 0; --step) {
      repeat<Known>(0, stairs.rows, [&](int turn) TRISPIKE_INLINE_LAMBDA {
        const int i = (step + 1) * stairs.rows - 1 - turn, count = stairs.above + turn;
        if (i < first_pivot() || i >= end_pivot()) return;
        const Row own = factors(i);
        V x = values_[i];
        repeat<Known>(0, form().pivot_spikes(), [&](int s) TRISPIKE_INLINE_LAMBDA {
          x = mul_add(V(-own[stairs.width() + 1 + s]), values_[s], x);
        });
        repeat<Known>(1, count, [&](int c) TRISPIKE_INLINE_LAMBDA {
          x = mul_add(V(-own[stairs.width() - c]), values_[i + 1 + count - c], x);
        });
        values_[i] = next = mul_add(V(-own[stairs.width() - count]), next, x);
      });
    }
    if (is_lowest()) return store_unknowns();
    hand_down(level_, Tips<Lanes>::within(stage_, runs_), Alone{}, runs_.span(), 0,
              [&](int k) TRISPIKE_INLINE_LAMBDA { return values_[k]; });
  }

  TRISPIKE_INLINE void store_unknowns() const {
    unsigned chosen = 0;
    runs_.for_each(
        [&](int lane, const Run& run) { chosen |= stage_.findings(run.slot) == 0 ? 1U << lane : 0U; });
    const VectorRows<Lanes> x(runs_, stage_.problem.x, false);
    for_each_row<Known>(Alone{}, runs_.span(), form().stairs.rows,
                        [&](int step, int a) TRISPIKE_INLINE_LAMBDA {
                          const V value = values_[step * form().stairs.rows + a] + constant<V>(0);
                          chosen == (1U << Lanes::count) - 1 ? x.write(step, a, value)
                                                             : x.write_lanes(step, a, value, chosen);
                        });
  }

  const Stage<N>& stage_;
  const Level& level_;
  const Runs<Lanes>& runs_;
  Form form_;
  Slab<Factor> factors_;
  Slab<V> values_;
};

}  // namespace trispike::detail::wide
