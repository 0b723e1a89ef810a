// Takes the other rows of a PanelFront through the P pivots of a panel, and may move them as it does so.
#pragma once

#include <trispike/detail/wide/pivots.hpp>

#include "words.hpp"

namespace trispike::detail::wide {

template <class V, Way way, int P>
struct PanelUpdate {
  using R = RealOf<V>;

  const V* upper;  ///< The pivots' divided rows
  Index stride;
  int first, end;  ///< The panel's first column, and the end of those in which its rows have entries
  int shift;       ///< The columns by which the entries move
  int rhs_word, pivot_spikes, gauge_word;
  R upper_size[P];  ///< In the diagonal way

  /// Takes `count` rows to `to`. Those before row r have entries up to the column end_of(r). `Drifts` is for
  /// the border in the diagonal way.
  template <bool Drifts, class EndOf>
  TRISPIKE_HOST_INLINE void apply(const V* from, V* to, int count, const EndOf& end_of) const {
    constexpr int registers_of_row = P * (size_ratio<V, R> + (Drifts ? 1 : 0)),
                  fitting = vector_registers * 5 / 8 / registers_of_row;
    constexpr int rows = fitting >= 4 ? 4 : fitting >= 2 ? 2 : 1;
    int done = 0;
    for (; rows > 1 && done + rows <= count; done += rows)
      apply_together<Drifts, rows>(from + done * stride, to + done * stride, end_of(done + rows));
    for (; done < count; ++done)
      apply_together<Drifts, 1>(from + done * stride, to + done * stride, end_of(done + 1));
  }

 private:
  template <int Rows, class Function>
  TRISPIKE_HOST_INLINE static void for_multipliers(const Function& function) {
    unrolled<P>([&](auto p) TRISPIKE_INLINE_LAMBDA {
      unrolled<Rows>([&](auto r) TRISPIKE_INLINE_LAMBDA { function(r(), p()); });
    });
  }

  /// A row may move onto another of the same call, so all load a word before any stores it.
  template <int Rows, class Word, class Change>
  TRISPIKE_HOST_INLINE void move(const Word& word, const V* from, V* to, const Change& change) const {
    typename Word::Value values[Rows];
    unrolled<Rows>([&](auto r) TRISPIKE_INLINE_LAMBDA { values[r] = word.of(from + r() * stride); });
    change(values);
    unrolled<Rows>([&](auto r) TRISPIKE_INLINE_LAMBDA { word.set(to + r() * stride, values[r]); });
  }

  /// It calls see(r, p, value) before it subtracts pivot p from row r.
  template <int Rows, class Word, class See>
  TRISPIKE_HOST_INLINE void subtract(const Word& word, const V* from, V* to, const V (&negated)[Rows][P],
                                     const See& see) const {
    move<Rows>(word, from, to, [&](auto* values) TRISPIKE_INLINE_LAMBDA {
      unrolled<P>([&](auto p) TRISPIKE_INLINE_LAMBDA {
        const auto entry = word.kept_of(upper + p() * stride);
        unrolled<Rows>([&](auto r) TRISPIKE_INLINE_LAMBDA {
          see(r(), p(), values[r]);
          values[r] = mul_add(word.spread(negated[r][p]), entry, values[r]);
        });
      });
    });
  }

  template <bool Drifts, int Rows>
  TRISPIKE_HOST_INLINE void apply_together(const V* from, V* to, int columns) const {
    V negated[Rows][P];
    R spike_size[Rows][P];
    for_multipliers<Rows>([&](int r, int p) TRISPIKE_INLINE_LAMBDA {
      negated[r][p] = -from[r * stride + first + p];
      spike_size[r][p] = R(0);
    });
    const auto nothing = [](auto&&... /*values*/) TRISPIKE_INLINE_LAMBDA {};
    for_words<V>(first + P, end, [&](auto word) TRISPIKE_INLINE_LAMBDA {
      subtract(word, from, to - shift, negated, nothing);
    });
    if (way == Way::diagonal && shift > 0)
      for_words<V>(end, columns,
                   [&](auto word) TRISPIKE_INLINE_LAMBDA { move<Rows>(word, from, to - shift, nothing); });
    const int spike_word = rhs_word + 2;
    for_words<V>(rhs_word, spike_word + (Drifts ? 0 : pivot_spikes),
                 [&](auto word) TRISPIKE_INLINE_LAMBDA { subtract(word, from, to, negated, nothing); });
    if constexpr (Drifts) {
      for_each_word<V>(spike_word, spike_word + pivot_spikes, [&](auto word) TRISPIKE_INLINE_LAMBDA {
        subtract(word, from, to, negated, [&](int r, int p, const V& value) TRISPIKE_INLINE_LAMBDA {
          spike_size[r][p] = spike_size[r][p] + magnitude(value);
        });
      });
    }
    move<Rows>(OneWord<V>{gauge_word}, from, to, [&](V* gauges) TRISPIKE_INLINE_LAMBDA {
      if (way != Way::diagonal) return;
      for_multipliers<Rows>([&](int r, int p) TRISPIKE_INLINE_LAMBDA {
        const R growth = mul_add(magnitude(negated[r][p]), upper_size[p], real_part(gauges[r]));
        gauges[r] = from_real<V>(Drifts ? growth + drift_of_border(negated[r][p], spike_size[r][p]) : growth);
      });
    });
  }
};

}  // namespace trispike::detail::wide
