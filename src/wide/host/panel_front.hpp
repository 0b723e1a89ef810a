// A CPU's front for stairs of any width, by the diagonal way or with exchanges. It takes a few pivots at a
// time, as LAPACK's blocked LU does: it factors their columns, the panel, and then takes every other word
// through all of them with one load and one store. Each number goes through the operations that Front gives
// it, in their order, and at most has zeros subtracted besides.
//
// A turn brings one step of blocks or tips, or several steps of a band, and eliminates as many unknowns. Its
// last panel moves the rows that stay to the first rows and columns.
#pragma once

#include <trispike/detail/wide/front.hpp>

#include "panel_update.hpp"
#include "row_exchange.hpp"

namespace trispike::detail::wide {

/// `Known` is AnyForm, or the FixedForm of closed runs of blocks, whose step is then one panel.
template <class V, class Known = AnyForm>
class PanelFront : public Front<V, AnyForm, Alone> {
  using Base = Front<V, AnyForm, Alone>;
  using R = RealOf<V>;
  /// Counts the rows in which a pivot is sought. With an int, a single number needs no branch to choose one.
  using Place = std::conditional_t<is_strict<V>, int, R>;

 public:
  static constexpr bool takes_panels = true;

  PanelFront(const Form& form, const Slab<V>& memory, const Alone& worker)
      : Base(form.of_turn(), memory, worker), step_(form), words_(memory.data) {}

  TRISPIKE_HOST_INLINE int steps_of_turn() const { return is_band() ? turn().stairs.rows : 1; }

  /// Clears the words that the rows of a turn do not bring.
  TRISPIKE_HOST_INLINE void widen() const {
    const Stairs stairs = turn().stairs;
    const int kept = stairs.below + stairs.above;
    for (int r = 0; !keeps_band(step().way) && r < stairs.below; ++r)
      clear_words(row_at(r) + kept, stairs.rows);
    for (int b = 0; b < step().border_rows(); ++b) clear_words(border() + b * stride() + kept, stairs.rows);
    for (int a = 0; is_band() && a < stairs.rows; ++a) {
      clear_words(row_at(stairs.below + a), a);
      clear_words(row_at(stairs.below + a) + kept + a + 1, stairs.rows - 1 - a);
    }
  }

  /// Eliminates the `count` unknowns of a turn, from `first` on. It calls keep(k, j, entries, sides) with the
  /// row of unknown k, which is a step's pivot j. The diagonal way can leave the border out.
  template <class Keep>
  TRISPIKE_HOST_INLINE void eliminate(int first, int count, bool with_border, PivotChecks<V>& checks,
                                      const Keep& keep) const {
    for (int j = 0, left = Known::is_fixed ? 1 : (count - 1) / most_panel_pivots + 1; left > 0; --left) {
      const int pivots = (count - j) / left;
      const Panel panel{first + j, j, count, with_border ? step().border_rows() : 0};
      if constexpr (Known::is_fixed) {
        take_pivots<Known::of().way, Known::of().stairs.rows>(panel, checks);
      } else {
        step().way == Way::diagonal ? take_panel<Way::diagonal>(pivots, panel, checks)
                                    : take_panel<Way::exchanges>(pivots, panel, checks);
      }
      repeat<Known>(0, pivots, [&](int p) TRISPIKE_INLINE_LAMBDA {
        const Slab<V> row{upper() + p * stride(), 1};
        keep(first + j + p, place_in_step(j + p), row.from(j + p), row.from(turn().rhs_word()));
      });
      j += pivots;
    }
  }

 private:
  struct Panel {
    int unknown, first;  ///< Of its first pivot: in the run, and as a row and column of the front
    int turn;            ///< The pivots of the turn
    int border_rows;
  };

  TRISPIKE_HOST_INLINE Form step() const { return Known::of(step_); }
  TRISPIKE_HOST_INLINE Form turn() const { return Known::is_fixed ? step().of_turn() : this->form(); }
  TRISPIKE_HOST_INLINE Index stride() const { return Known::is_fixed ? turn().row_words() : stride_; }
  bool is_band() const { return step().stairs.rows == 1; }
  /// Whether rows stay zero outside the band, and those words need neither be cleared nor moved.
  bool keeps_band(Way way) const { return way == Way::diagonal && is_band(); }
  int place_in_step(int j) const { return is_band() ? 0 : j; }
  V* row_at(int r) const { return words_ + r * stride(); }
  V* border() const { return row_at(step().stairs.below + turn().stairs.rows); }
  /// The divided rows of the panel's pivots, which follow the front
  V* upper() const { return row_at(turn().front_rows()); }

  template <Way way, int P = 1>
  TRISPIKE_HOST_INLINE void take_panel(int pivots, const Panel& panel, PivotChecks<V>& checks) const {
    if (pivots == P) return take_pivots<way, P>(panel, checks);
    if constexpr (P < most_panel_pivots) take_panel<way, P + 1>(pivots, panel, checks);
  }

  template <Way way, int P>
  [[gnu::noinline]] void take_pivots(const Panel given, PivotChecks<V>& checks) const {
    const Panel panel = Known::is_fixed ? Panel{given.unknown, 0, P, 0} : given;
    const Stairs stairs = step().stairs;
    const int after = panel.first + P, columns = stairs.below + stairs.above + panel.turn;
    const int end = after + step().upper_entries(place_in_step(after - 1)),
              shift = after == panel.turn ? after : 0;
    V inverse[P];
    unrolled<P>([&](auto p) TRISPIKE_INLINE_LAMBDA { factor_column<way, p()>(panel, inverse, checks); });
    PanelUpdate<V, way, P> update{upper(), stride(),          panel.first,           end,
                                  shift,   turn().rhs_word(), step().pivot_spikes(), turn().gauge_word(),
                                  {}};
    divide_rows(panel, inverse, update, checks);
    const bool is_narrow = keeps_band(way);
    update.template apply<false>(row_at(after), row_at(after - shift), stairs.below + panel.turn - after,
                                 [&](int r) TRISPIKE_INLINE_LAMBDA { return is_narrow ? end + r : columns; });
    // The border has entries beyond the pivots' only where it has brought them, in the run's first 2 K
    // columns. Its multipliers must be overwritten too, and may be more than K.
    const int border_end =
        is_narrow ? std::min(columns, std::max(2 * stairs.above - panel.unknown, shift) + shift) : columns;
    update.template apply<way == Way::diagonal>(border(), border(), panel.border_rows,
                                                [&](int /*r*/) TRISPIKE_INLINE_LAMBDA { return border_end; });
  }

  /// Takes a word of the first `Count` pivots' rows through the pivots above each, and leaves it in `upper`
  /// and in `found`. divide(p, value) divides the word of row p.
  template <int Count, class Word, class Divide>
  TRISPIKE_HOST_INLINE static void solve_word(const Word& word, const V* top, Index stride, int first,
                                              V* upper, typename Word::Value* found, const Divide& divide) {
    unrolled<Count>([&](auto p) TRISPIKE_INLINE_LAMBDA {
      const V* const own = top + p() * stride;
      auto value = word.of(own);
      unrolled<p()>([&](auto q) TRISPIKE_INLINE_LAMBDA {
        value = mul_add(word.spread(-own[first + q()]), found[q], value);
      });
      word.set(upper + p() * stride, found[p] = divide(p, value));
    });
  }

  /// Brings the column of the panel's pivot p up to date, and finds that pivot.
  template <Way way, int p>
  TRISPIKE_HOST_INLINE void factor_column(const Panel& panel, V* inverse, PivotChecks<V>& checks) const {
    const int j = panel.first + p, end = step().stairs.below + (is_band() ? j + 1 : panel.turn);
    V found[p + 1];
    solve_word<p>(OneWord<V>{j}, row_at(panel.first), stride(), panel.first, upper(), found,
                  [&](int q, const V& value) TRISPIKE_INLINE_LAMBDA { return times(inverse[q], value); });
    const auto reduce = [&](V* own) TRISPIKE_INLINE_LAMBDA {
      V value = own[p];
      unrolled<p>([&](auto q) TRISPIKE_INLINE_LAMBDA { value = mul_add(V(-own[q]), found[q], value); });
      if (p > 0) own[p] = value;
      return value;
    };
    V* const top = row_at(j) + panel.first;
    R largest = magnitude(reduce(top));
    Place chosen(0), place(0);
    const auto reduce_rows = [&](V* own, int count) TRISPIKE_INLINE_LAMBDA {
      for (; count > 0; --count, own += stride()) {
        const R size = magnitude(reduce(own));
        if constexpr (way == Way::exchanges) {
          place = place + Place(1);
          chosen = chosen_if(size > largest, place, chosen);
          largest = larger(size, largest);
        }
      }
    };
    reduce_rows(top + stride(), end - j - 1);
    reduce_rows(border() + panel.first, panel.border_rows);
    if constexpr (way == Way::exchanges)
      exchange_rows(stride() - panel.first, end - j - 1 + panel.border_rows, chosen,
                    Candidates<V>{top, border() + panel.first, stride(), end - j - 1});
    inverse[p] = checks.invert(way, top[p]);
    for (V *own = border() + j, *const last = own + panel.border_rows * stride(); own != last;
         own += stride())
      *own = unless_subnormal(*own);
  }

  /// Finds the rest of the pivots' rows, and checks them.
  template <Way way, int P>
  TRISPIKE_HOST_INLINE void divide_rows(const Panel& panel, const V (&inverse)[P],
                                        PanelUpdate<V, way, P>& update, PivotChecks<V>& checks) const {
    const V* const top = row_at(panel.first);
    V* const rows = upper();
    const Index words = stride();
    const auto solve = [&]<class Word>(const Word& word, const auto& before, const auto& after)
                           TRISPIKE_INLINE_LAMBDA {
                             typename Word::Value found[P];
                             solve_word<P>(word, top, words, panel.first, rows, found,
                                           [&](int p, const auto& value) TRISPIKE_INLINE_LAMBDA {
                                             return after(times(word.spread(inverse[p]), before(value, p)));
                                           });
                           };
    const auto same = [](const auto& value, auto... /*p*/) TRISPIKE_INLINE_LAMBDA { return value; };
    const auto gauge_of = [&](int p) TRISPIKE_INLINE_LAMBDA {
      return real_part(top[p * words + update.gauge_word]);
    };
    for_words<V>(panel.first + P, update.end,
                 [&](auto word) TRISPIKE_INLINE_LAMBDA { solve(word, same, same); });
    solve(OneWord<V>{turn().rhs_word()}, same, same);
    solve(
        OneWord<V>{turn().probe_word()},
        [&](const V& value, int p) TRISPIKE_INLINE_LAMBDA {
          return probe_of_pivot(way, value, gauge_of(p), probe_size(panel.unknown + p));
        },
        same);
    for_words<V>(turn().spike_word(), turn().spike_word() + step().pivot_spikes(),
                 [&](auto word) TRISPIKE_INLINE_LAMBDA {
                   solve(word, same,
                         [](const auto& value) TRISPIKE_INLINE_LAMBDA { return unless_subnormal(value); });
                 });
    if constexpr (way == Way::diagonal) {
      unrolled<P>([&](auto p) TRISPIKE_INLINE_LAMBDA {
        R growth = gauge_of(p);
        unrolled<p()>([&](auto q) TRISPIKE_INLINE_LAMBDA {
          growth = mul_add(magnitude(top[p() * words + panel.first + q()]), update.upper_size[q], growth);
        });
        const Slab<V> row{rows + p() * words, 1};
        const int j = panel.first + p();
        update.upper_size[p] = checks.template certify<Known>(step(), place_in_step(j), row.from(j),
                                                              row.from(turn().rhs_word()), growth);
      });
    }
  }

  Form step_;
  V* words_;
  Index stride_ = this->form().row_words();
};

}  // namespace trispike::detail::wide
