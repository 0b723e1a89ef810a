// The way with exchanges, for many whole chains that share their matrix. A CPU's thread eliminates that
// matrix once, when its first chunk needs exchanges, and then only sweeps each pack of right-hand sides. It
// does to them what a front does, in the same order, and so gets the same bits.
#pragma once

#include "panel_work.hpp"
#include "pivoted_layout.hpp"

namespace trispike::detail::wide {

/// A front that fills the records of a PivotedLayout.
template <class N>
class RecordingFront : public Front<N, AnyForm, Alone> {
  using Base = Front<N, AnyForm, Alone>;

 public:
  RecordingFront(const Form& form, const Slab<N>& memory, const Alone& worker)
      : Base(form, memory, worker), record_(memory.data + form.front_words()) {}

  TRISPIKE_HOST_INLINE void take_pivot(int j, float probe_entry, PivotChecks<N>& checks) {
    record_[PivotedLayout::place_word] = from_real<N>(this->place_of_largest(j));
    Base::take_pivot(j, probe_entry, checks);
    record_[PivotedLayout::inverse_word] = this->pivot_inverse();
  }

  template <class Note>
  TRISPIKE_HOST_INLINE void eliminate(int j, bool with_border, const Note& /*note*/) {
    Base::eliminate(j, with_border,
                    [own = record_ + PivotedLayout::place_word](int r, const N& entry) { own[r] = entry; });
    record_ += PivotedLayout::record_words(this->form().stairs);
  }

 private:
  N* record_;
};

template <class Lanes>
class PivotedReplay {
  using N = typename Lanes::Number;
  using V = typename Lanes::V;

 public:
  static void run(const Stage<N>& stage, Index item) {
    const Runs<Lanes> runs(stage, item, Wanted::in_round);
    if (runs.is_empty()) return;
    const PivotedReplay replay(stage, runs);
    PivotedFacts& facts = *reinterpret_cast<PivotedFacts*>(stage.chunk.kept);
    if (!facts.are_known) facts = replay.factor();
    replay.descend();
    replay.ascend();
    runs.for_each([&](int /*lane*/, const Run& run) { stage.findings(run.slot) |= facts.findings; });
    stage.round.task == Task::refine ? add_correction(stage, runs, replay)
                                     : store_unknowns<true>(stage, runs, replay);
  }

  /// As in a RunSolver, no zero is negative.
  template <class Function>
  TRISPIKE_HOST_INLINE void for_each_unknown(const Function& function) const {
    for_each_row<AnyForm>(Alone{}, runs_.span(), stairs_.rows, [&](int step, int a) TRISPIKE_INLINE_LAMBDA {
      function(step, a, V(values_[step * stairs_.rows + a] + constant<V>(0)));
    });
  }

 private:
  PivotedReplay(const Stage<N>& stage, const Runs<Lanes>& runs)
      : stage_(stage),
        runs_(runs),
        of_one_(PivotedLayout(stage.shape()).layout),
        values_(stage.template in_work<V>(stage.level().triangles) + stairs_.below) {}

  char* work_of_one() const { return stage_.chunk.kept + PivotedFacts::room; }

  /// Takes the chunk's first system through two rounds. Neither of them can certify, and so store, its x.
  [[gnu::noinline]] PivotedFacts factor() const {
    const Chunk chunk{stage_.chunk.first, 1, work_of_one()};
    const auto findings_of = [&](Round round, const auto& eliminate) {
      const Stage<N> stage{stage_.problem, of_one_, chunk, 0, round};
      stage.findings(0) = 0;
      stage.progress(0) = {static_cast<signed char>(round.index), 0, false};
      eliminate(stage, Index{0}, Alone{0}, false);
      return stage.findings(0);
    };
    return {true,
            is_hopeless(findings_of({Way::diagonal, Task::solve, 1},
                                    run_apart<PanelSolver<OneLane<N>, AnyForm>, N, Index, Alone, bool>)),
            findings_of({Way::exchanges, Task::solve, 1},
                        RunSolver<OneLane<N>, AnyForm, Alone, RecordingFront<N>>::run)};
  }

  /// The rows before the first and after the last are those of the identity.
  TRISPIKE_HOST_INLINE void descend() const {
    const Stairs stairs = stairs_;
    const VectorRows<Lanes> rhs = rhs_rows(stage_, runs_);
    const auto unit = rhs_unit(stage_, runs_);
    clear_words(values_ - stairs.below, stairs.below);
    for_each_row<AnyForm>(Alone{}, runs_.span(), stairs.rows, [&](int step, int a) TRISPIKE_INLINE_LAMBDA {
      values_[step * stairs.rows + a] = times(unit, rhs.read(step, a));
    });
    clear_words(values_ + rows_, stairs.below);

    const N* record = reinterpret_cast<const N*>(work_of_one() + of_one_.fronts(of_one_.levels[0])) +
                      stage_.form().front_words();
    for (V* own = values_ - stairs.below; own < values_ + rows_;) {
      for (int j = 0; j < stairs.rows; ++j, ++own, record += PivotedLayout::record_words(stairs)) {
        V& chosen = own[static_cast<int>(real_part(record[PivotedLayout::place_word]).value)];
        const V divided = times(Lanes::in_all(record[PivotedLayout::inverse_word]), chosen);
        chosen = own[0];
        own[0] = divided;
        for (int r = 1; r < stairs.below + stairs.rows - j; ++r)
          own[r] = mul_add(V(-Lanes::in_all(record[PivotedLayout::place_word + r])), divided, own[r]);
      }
    }
  }

  TRISPIKE_HOST_INLINE void ascend() const {
    const Form form = stage_.form();
    const Alone worker{0};
    const Triangle<N, AnyForm, Alone> triangle(
        form, {reinterpret_cast<N*>(work_of_one() + of_one_.levels[0].triangles), 1}, worker);
    clear_words(values_ + rows_, stairs_.below + stairs_.above);
    for (int k = rows_ - 1; k >= 0;) {
      for (int j = stairs_.rows - 1; j >= 0; --j, --k) {
        const Slab<N> upper = triangle.upper(k);
        V x = values_[k];
        for (int c = form.upper_entries(j); c > 0; --c)
          x = mul_add(V(-Lanes::in_all(upper[c - 1])), values_[k + c], x);
        values_[k] = x;
      }
    }
  }

  const Stage<N>& stage_;
  const Runs<Lanes>& runs_;
  Stairs stairs_ = stage_.level().stairs;
  int rows_ = runs_.span() * stairs_.rows;
  Layout of_one_;
  V* values_;
};

/// A choice for work_alone(). In a solve, a chunk's `kept` is null or the memory of a PivotedLayout.
struct WithSharedPivots {
  template <class Lanes>
  static bool takes(const Stage<typename Lanes::Number>& stage, Phase phase, Index item, Alone /*worker*/) {
    if (stage.chunk.kept == nullptr || phase != Phase::expand || !suits_panels(stage.round)) return false;
    if (stage.round.way == Way::exchanges) {
      run_apart<PivotedReplay<Lanes>>(stage, item);
      return true;
    }
    if (!reinterpret_cast<const PivotedFacts*>(stage.chunk.kept)->diagonal_way_is_hopeless) return false;
    for (Index slot = 0; slot < stage.chunk.live; ++slot) {
      if (stage.is_wanted(Wanted::in_round, slot)) stage.findings(slot) = Finding::Grew | Finding::MixedSigns;
    }
    return true;
  }
};

}  // namespace trispike::detail::wide
