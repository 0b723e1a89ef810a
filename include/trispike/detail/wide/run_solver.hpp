// Takes an item's runs through a front. An open run is eliminated once for its tip. When the level above has
// solved for the tip's unknowns, the run is eliminated again, with the same bits, and now keeps its triangle.
// So only the runs in work need memory. The second elimination is skipped if every item has a worker of its
// own, whose triangle is still there.
#pragma once

#include <trispike/detail/wide/front.hpp>
#include <trispike/detail/wide/kept_rows.hpp>
#include <trispike/detail/wide/matrix_rows.hpp>
#include <trispike/detail/wide/round_vectors.hpp>
#include <trispike/detail/wide/tips.hpp>
#include <trispike/detail/wide/triangle.hpp>

namespace trispike::detail::wide {

/// `Known` is AnyForm or a FixedForm. A FixedForm serves only the lowest level, and keeps no factors.
/// Nor does a CPU's PanelFront.
template <class Lanes, class Known, class Workers, class OwnFront = Front<typename Lanes::V, Known, Workers>>
class RunSolver {
  using N = typename Lanes::Number;
  using V = typename Lanes::V;
  using R = RealOf<V>;

 public:
  /// Leaves the tips of open runs; or, without `makes_tip`, finds their unknowns.
  TRISPIKE_INLINE static void run(const Stage<N>& stage, Index item, const Workers& workers, bool makes_tip) {
    // Findings of growth and signs are complete before any open run is expanded.
    const bool may_be_in_vain = stage.level().is_open && !makes_tip;
    const Runs<Lanes> runs(stage, item, may_be_in_vain ? Wanted::not_given_up : Wanted::in_round);
    if (runs.is_empty()) return;
    RunSolver solver(stage, runs, item, workers);
    const bool has_own_triangle =
        stage.layout.items(stage.level()) <= stage.level().workers && !stage.shape().merges;
    if ((!may_be_in_vain || !has_own_triangle) && !solver.descend(makes_tip, !makes_tip || has_own_triangle))
      return;
    if (!makes_tip) solver.ascend();
  }

  /// Calls function(step, row, value) for each unknown. Kernels that pad their rows with zeros differ only in
  /// the signs of zeros, which this removes.
  template <class Function>
  TRISPIKE_INLINE void for_each_unknown(const Function& function) const {
    for_each_row<Known>(
        workers_, runs_.span(), form().stairs.rows, [&](int step, int a) TRISPIKE_INLINE_LAMBDA {
          function(step, a, V(triangle_.row(step * form().stairs.rows + a)[0] + constant<V>(0)));
        });
  }

 private:
  TRISPIKE_INLINE RunSolver(const Stage<N>& stage, const Runs<Lanes>& runs, Index item,
                            const Workers& workers)
      : stage_(stage),
        level_(stage.level()),
        runs_(runs),
        item_(item),
        workers_(workers),
        form_(stage.form()),
        triangle_(form_,
                  workers.template slab<V>(stage.chunk.work + level_.triangles, level_.workers,
                                           stage.layout.triangle_words(level_)),
                  workers) {}

  TRISPIKE_INLINE Form form() const { return Known::of(form_); }
  TRISPIKE_INLINE bool is_lowest() const { return Known::is_fixed || stage_.depth == 0; }
  TRISPIKE_INLINE bool is_factoring() const { return !Known::is_fixed && stage_.round.task == Task::factor; }
  TRISPIKE_INLINE bool is_refining() const { return stage_.round.task == Task::refine; }

  /// A closed run takes rows of the identity until its last unknown is eliminated.
  TRISPIKE_INLINE int steps() const {
    return runs_.span() + (form().is_open ? 0 : form().stairs.steps_below());
  }

  /// What the lowest level reads.
  struct Input {
    typename RowReader<Lanes>::Type matrix;
    VectorRows<Lanes> rhs;
    R unit;
  };

  /// Returns false if the diagonal way has given up in every lane.
  TRISPIKE_INLINE bool descend(bool makes_tip, bool keeps_triangle) {
    const Stairs stairs = form().stairs;
    OwnFront front(
        form(),
        workers_.template front<V>(stage_.chunk.work + stage_.layout.fronts(level_), level_.workers,
                                   OwnFront::takes_panels ? stage_.layout.front_words(level_)
                                                          : level_.form(Way::exchanges).front_words()),
        workers_);
    const Input input{
        {stage_.problem.matrix, stairs, runs_}, rhs_rows(stage_, runs_), rhs_unit(stage_, runs_)};
    const Tips<Lanes> tips = Tips<Lanes>::within(stage_, runs_);
    const KeptRows<Lanes> kept(stage_, runs_, item_);
    const bool is_first_pass = makes_tip || !form().is_open, keeps_factors = is_factoring() && is_first_pass;
    const bool may_give_up = form().way == Way::diagonal && stage_.problem.method != Method::Monotone;
    const bool with_border = makes_tip || form().way != Way::diagonal;
    PivotChecks<V> checks;
    bool goes_on = true;
    for (int step = 0, end = steps(); goes_on && step < end; ++step) {
      front.widen();
      if constexpr (OwnFront::takes_panels) {
        const int count = Kokkos::min(front.steps_of_turn(), end - step), first = step * stairs.rows;
        for (int place = 0; place < count; ++place)
          is_lowest() ? take_rows(front, input, step + place, place, nullptr)
                      : take_tip(front, tips, step, nullptr);
        if (form().is_open && first < 2 * stairs.above) front.set_start_aside(first);
        front.eliminate(first - stairs.below, count * stairs.rows, with_border, checks,
                        [&](int k, int j, const Slab<V>& entries, const Slab<V>& sides)
                            TRISPIKE_INLINE_LAMBDA {
                              if (keeps_triangle) triangle_.store(k, j, entries, sides);
                            });
        step += count - 1;
      } else {
        is_lowest() ? take_rows(front, input, step, 0, keeps_factors ? &kept : nullptr)
                    : take_tip(front, tips, step, keeps_factors ? &kept : nullptr);
        if (form().is_open && step * stairs.rows < 2 * stairs.above)
          front.set_start_aside(step * stairs.rows);
        repeat<Known>(0, form().stairs.rows, [&](int j) TRISPIKE_INLINE_LAMBDA {
          const int k = step * stairs.rows - stairs.below + j;
          front.take_pivot(j, probe_size(k), checks);
          if (keeps_triangle)
            triangle_.store(k, j, front.entries(front.row(0)), front.row(0).from(front.rhs_word()));
          if (keeps_factors) kept.keep_pivot_row(workers_, k, j, front);
          front.eliminate(j, with_border, [&](int r, const V& entry) TRISPIKE_INLINE_LAMBDA {
            if (keeps_factors) kept.keep_multiplier(k, j, r, entry);
          });
        });
      }
      goes_on = !may_give_up || any(checks.is_stable || checks.keeps_signs);
    }
    if (is_first_pass) report_checks(checks);
    if (form().is_open && makes_tip && goes_on) store_tip(front);
    return goes_on;
  }

  /// In a turn of several steps, `place` of them have come before this one.
  TRISPIKE_INLINE void take_rows(const OwnFront& front, const Input& input, int step, int place,
                                 const KeptRows<Lanes>* kept) const {
    const Stairs stairs = form().stairs;
    if constexpr (!Workers::is_serial) {
      workers_.for_each(stairs.rows * stairs.width(), [&](int entry) TRISPIKE_INLINE_LAMBDA {
        const int a = entry / stairs.width(), c = entry - a * stairs.width();
        front.entries(front.row(stairs.below + a))[c] =
            read_padded_entry(stage_.problem.matrix, stairs, runs_[0], step, a, c);
      });
      workers_.barrier();
    }
    share_out<Known>(workers_, form().stairs.rows, [&](int a) TRISPIKE_INLINE_LAMBDA {
      const Slab<V> own = front.row(stairs.below + place + a), entries = front.entries(own).from(place);
      if (step >= runs_.span()) return front.make_unit(own, stairs.below + place + a);
      if constexpr (Workers::is_serial) input.matrix.template read<Known>(stairs, step, a, entries);
      own[front.probe_word()] = own[front.gauge_word()] = constant<V>(0);
      repeat<Known>(front.spike_word(), front.gauge_word(),
                    [&](int c) TRISPIKE_INLINE_LAMBDA { own[c] = constant<V>(0); });
      // A residual is stored in the scale of the rows.
      V rhs = is_factoring() ? constant<V>(0) : times(input.unit, input.rhs.read(step, a));
      if (form().way == Way::exchanges) {
        own[front.gauge_word()] = from_real<V>(RowScale<V>::template size_of<Known>(entries, stairs.width()));
      } else {
        const RowScale<V> scale(Known(), entries, stairs.width());
        if (!is_refining()) rhs = scale.scaled(rhs);
        if (kept != nullptr) kept->keep_scale(step * stairs.rows + a, scale.lift * scale.scale);
      }
      own[front.rhs_word()] = rhs;
    });
    workers_.barrier();
  }

  TRISPIKE_INLINE void take_tip(const OwnFront& front, const Tips<Lanes>& tips, int step,
                                const KeptRows<Lanes>* kept) const {
    const Stairs stairs = form().stairs;
    const int words = stairs.width() + 3;
    workers_.for_each(stairs.rows, [&](int a) TRISPIKE_INLINE_LAMBDA {
      const Slab<V> own = front.row(stairs.below + a);
      front.make_unit(own, stairs.below + a);
      if (kept != nullptr) kept->keep_scale(step * stairs.rows + a, R(1));
      for (int c = 0; step < runs_.span() && c < words; ++c)
        (c < stairs.width()
             ? front.entries(own)[c]
             : own[c + 1 < words ? front.rhs_word() + c - stairs.width() : front.gauge_word()]) =
            tips.read(step, Index{a} * words + c);
    });
    workers_.barrier();
  }

  /// The border gives the tip's first rows. In the tip of a whole ring, the unknowns beyond each end are
  /// those at the other.
  TRISPIKE_INLINE void store_tip(const OwnFront& front) const {
    const int reach = form().stairs.above;
    const Tips<Lanes> tips = Tips<Lanes>::above(stage_, runs_);
    const bool closes_ring = stage_.above().closes_ring;
    share_out<Known>(workers_, 2 * reach, [&](int r) TRISPIKE_INLINE_LAMBDA {
      const Slab<V> own = r < reach ? front.border_row(r) : front.row(r - reach);
      const auto write = [&](int word, const V& value) TRISPIKE_INLINE_LAMBDA {
        tips.write(0, Index{r} * (4 * reach + 3) + word, value);
      };
      repeat<Known>(0, reach, [&](int c) TRISPIKE_INLINE_LAMBDA {
        const V before = own[front.spike_word() + reach + c], first = own[front.spike_word() + c],
                last = front.entries(own)[c], after = front.entries(own)[reach + c];
        write(c, closes_ring ? constant<V>(0) : before);
        write(reach + c, closes_ring ? first + after : first);
        write(2 * reach + c, closes_ring ? last + before : last);
        write(3 * reach + c, closes_ring ? constant<V>(0) : after);
      });
      write(4 * reach, own[front.rhs_word()]);
      write(4 * reach + 1, own[front.probe_word()]);
      write(4 * reach + 2, own[front.gauge_word()]);
    });
  }

  TRISPIKE_INLINE void report_checks(const PivotChecks<V> checks) {
    const R least = checks.least_pivot;
    const MaskOf<V> is_zero = least <= R(0), is_tiny = least < R(32 * Limits<V>::eps);
    runs_.for_each([&](int lane, const Run& run) TRISPIKE_INLINE_LAMBDA {
      const auto unless = [&](const MaskOf<V>& mask, unsigned finding)
                              TRISPIKE_INLINE_LAMBDA { return Lanes::lane_of(mask, lane) ? 0U : finding; };
      // Mixed signs matter only together with growth. A system of one run knows that it has not grown, and so
      // saves the atomic operation of reporting its signs.
      const bool hides_signs = stage_.layout.depth == 1 && Lanes::lane_of(checks.is_stable, lane);
      const unsigned found = unless(checks.is_stable, Finding::Grew) |
                             (hides_signs ? 0U : unless(checks.keeps_signs, Finding::MixedSigns)) |
                             unless(checks.is_moderate, Finding::Immoderate) |
                             unless(!is_zero, Finding::ZeroPivot) |
                             (form().way == Way::rotations ? unless(!is_tiny, Finding::TinyPivot) : 0U);
      workers_.for_each(
          1, [&](int /*once*/) TRISPIKE_INLINE_LAMBDA { report(&stage_.findings(run.slot), found); });
    });
  }

  TRISPIKE_INLINE void ascend() const {
    const Stairs stairs = form().stairs;
    workers_.barrier();
    form().is_open ? take_ends() : clear_ends();
    const MaskOf<V> below_doubt = triangle_.substitute(form().is_open ? stairs.above : 0, steps());
    runs_.for_each([&](int lane, const Run& run) TRISPIKE_INLINE_LAMBDA {
      report(&stage_.findings(run.slot), Lanes::lane_of(below_doubt, lane) ? 0U : Finding::Doubt);
    });
    if (!is_lowest()) {
      const Tips<Lanes> tips = Tips<Lanes>::within(stage_, runs_);
      for (int word = 0; word < 2; ++word)
        hand_down(level_, tips, workers_, runs_.span(), word * stairs.width(),
                  [&](int k) TRISPIKE_INLINE_LAMBDA { return triangle_.row(k)[word]; });
    } else if (is_refining()) {
      add_correction(stage_, runs_, *this);
    } else if (!is_factoring()) {
      store_unknowns<Workers::is_serial>(stage_, runs_, *this);
    }
  }

  /// In a short run, one unknown may be among both the first and the last. It gets the value of the last.
  TRISPIKE_INLINE void take_ends() const {
    const int reach = form().stairs.above, rows = runs_.span() * form().stairs.rows;
    const Tips<Lanes> tips = Tips<Lanes>::above(stage_, runs_);
    for (int end = 0; end < 2; ++end) {
      workers_.for_each(2 * reach, [&](int c) TRISPIKE_INLINE_LAMBDA {
        const int column = 2 * reach * end + c;
        const Slab<V> own = triangle_.row(unknown_of_column(reach, rows, column));
        for (int word = 0; word < 2; ++word) own[word] = tips.read(0, 4 * reach * word + column);
      });
      workers_.barrier();
    }
  }

  TRISPIKE_INLINE void clear_ends() const {
    const Stairs stairs = form().stairs;
    workers_.for_each(2 * stairs.below + stairs.above, [&](int c) TRISPIKE_INLINE_LAMBDA {
      const Slab<V> own =
          triangle_.row(c < stairs.below ? -1 - c : steps() * stairs.rows - 2 * stairs.below + c);
      own[0] = own[1] = constant<V>(0);
    });
    workers_.barrier();
  }

  const Stage<N>& stage_;
  const Level& level_;
  const Runs<Lanes>& runs_;
  Index item_;
  const Workers& workers_;
  Form form_;
  Triangle<V, Known, Workers> triangle_;
};

}  // namespace trispike::detail::wide
