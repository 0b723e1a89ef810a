// Gaussian elimination of a staircase, for bands, blocks and tips alike.
//
// The front holds the rows that have entered and have not yet given a pivot. A step brings its rows, and as
// many unknowns are then eliminated.
//
// An open run cannot eliminate the unknowns around its ends. The unknowns around its start have columns of
// their own, the spikes, and its first rows form a border that stays in the front. What remains at the end is
// the run's tip. No other row of the matrix holds the unknowns that the run does eliminate. So the
// elimination of all runs and then of their tips is an LU factorisation with the columns in another order,
// and no run of a regular matrix can be singular.
#pragma once

#include <trispike/detail/wide/pivots.hpp>

namespace trispike::detail::wide {

/// The memory of a front. With a FixedForm, the rows are in a thread's own array. Otherwise they lie in the
/// memory that is given.
template <class V, class Known>
struct FrontMemory {
  Slab<V> given;

  TRISPIKE_INLINE explicit FrontMemory(const Slab<V>& memory) : given(memory) {}
  TRISPIKE_INLINE Slab<V> words() const { return given; }
};
template <class V, class Known>
requires Known::is_fixed struct FrontMemory<V, Known> {
  mutable V own[Known::of().front_words()];

  TRISPIKE_INLINE explicit FrontMemory(const Slab<V>& /*memory*/) : own{} {}
  TRISPIKE_INLINE Slab<V> words() const { return {own, 1}; }
};

/// A row's gauge is the sum of all that has been subtracted from it; or, with exchanges, its first size.
template <class V, class Known, class Workers>
class Front {
  using R = RealOf<V>;

 public:
  static constexpr bool takes_panels = false;

  /// The unknowns before a closed run are zero. Rows of the identity stand for them.
  TRISPIKE_INLINE Front(const Form& form, const Slab<V>& memory, const Workers& workers)
      : form_(form),
        memory_(memory),
        workers_(workers),
        pivot_column_(Known::is_fixed ? this->form().stairs.rows : 0) {
    const int below = this->form().stairs.below;
    in_parallel(this->form().front_rows(),
                [&](int r) TRISPIKE_INLINE_LAMBDA { make_unit(stored_row(r), r < below ? r : -1); });
    workers_.barrier();
  }

  TRISPIKE_INLINE Form form() const { return Known::of(form_); }
  TRISPIKE_INLINE int rhs_word() const { return form().rhs_word(); }
  TRISPIKE_INLINE int probe_word() const { return form().probe_word(); }
  TRISPIKE_INLINE int spike_word() const { return form().spike_word(); }
  TRISPIKE_INLINE int gauge_word() const { return form().gauge_word(); }

  /// Row 0 is the oldest. The rows of a new step follow the `below` rows that earlier steps have left.
  TRISPIKE_INLINE Slab<V> row(int r) const {
    if constexpr (!Known::is_fixed) r += oldest_ - (r + oldest_ < height() ? 0 : height());
    return stored_row(r);
  }
  TRISPIKE_INLINE Slab<V> border_row(int b) const { return stored_row(height() + b); }

  /// A row's entries, from the column of the next pivot on.
  TRISPIKE_INLINE Slab<V> entries(const Slab<V>& own) const { return own.from(pivot_column_); }

  TRISPIKE_INLINE V pivot_inverse() const { return inverse_; }

  /// Makes `own` the row of the identity whose 1 is at `entry`, or a row of zeros if `entry` is negative.
  TRISPIKE_INLINE void make_unit(const Slab<V>& own, int entry) const {
    in_turn(0, form().row_words(), [&](int c) TRISPIKE_INLINE_LAMBDA {
      own[c] = constant<V>(entry >= 0 && c == pivot_column_ + entry ? 1 : 0);
    });
  }

  /// Makes room for the columns of a new step, in the rows that stay.
  TRISPIKE_INLINE void widen() {
    const Stairs stairs = form().stairs;
    const int from = pivot_column_, kept = stairs.below + stairs.above;
    const bool moves_back = Known::is_fixed || from + stairs.width() > form().columns();
    if (moves_back) pivot_column_ = 0;
    in_parallel(stairs.below + form().border_rows(), [&](int r) TRISPIKE_INLINE_LAMBDA {
      const Slab<V> own = candidate(r, stairs.below);
      if (moves_back)
        in_turn(0, kept, [&](int c) TRISPIKE_INLINE_LAMBDA {
          own[c] = own[c + (Known::is_fixed ? stairs.rows : from)];
        });
      entries(own)[kept] = constant<V>(0);
      in_turn(kept + 1, stairs.width(),
              [&](int c) TRISPIKE_INLINE_LAMBDA { entries(own)[c] = constant<V>(0); });
    });
  }

  /// For a new step of an open run, whose first row is `first`: moves the entries around the run's start to
  /// the spikes, and the run's first rows to the border. In the place of such a row comes the equation that
  /// says which spike its unknown is.
  TRISPIKE_INLINE void set_start_aside(int first) const {
    const int reach = form().stairs.above;
    in_parallel(form().stairs.rows, [&](int a) TRISPIKE_INLINE_LAMBDA {
      const Slab<V> own = row(reach + a);
      in_turn(0, form().stairs.width(), [&](int c) TRISPIKE_INLINE_LAMBDA {
        const int unknown = first - reach + c;
        if (unknown >= reach) return;
        at_index<Known>(unknown < 0 ? 2 * reach + unknown : unknown, 2 * reach,
                        [&](int s) TRISPIKE_INLINE_LAMBDA { own[spike_word() + s] = entries(own)[c]; });
        entries(own)[c] = constant<V>(0);
      });
      if (first + a >= reach) return;
      at_index<Known>(first + a, reach, [&](int b) TRISPIKE_INLINE_LAMBDA {
        in_turn(0, form().row_words(), [&](int c) TRISPIKE_INLINE_LAMBDA { border_row(b)[c] = own[c]; });
        make_unit(own, reach + a);
        own[spike_word() + b] = constant<V>(-1);
      });
    });
    workers_.barrier();
  }

  /// Makes row 0 the row of a step's pivot j. Its words after the pivot are then divided by the pivot.
  TRISPIKE_INLINE void take_pivot(int j, float probe_entry, PivotChecks<V>& checks) {
    if (form().way == Way::exchanges) exchange(j);
    if (form().way == Way::rotations) rotate(j);
    const Slab<V> top = row(0);
    const V inverse = checks.invert(form().way, entries(top)[0]);
    inverse_ = inverse;
    const R gauge = real_part(top[gauge_word()]);
    const V probe = probe_of_pivot(form().way, top[probe_word()], gauge, probe_entry);
    workers_.barrier();
    const auto divided = [&](int c) TRISPIKE_INLINE_LAMBDA { return times(inverse, top[c]); };
    if constexpr (Workers::is_serial) {
      replace_upper(top, j, divided);
    } else {
      in_parallel(form().upper_entries(j), [&](int c) TRISPIKE_INLINE_LAMBDA {
        entries(top)[1 + c] = divided(pivot_column_ + 1 + c);
      });
    }
    in_parallel(form().pivot_spikes(), [&](int s) TRISPIKE_INLINE_LAMBDA {
      top[spike_word() + s] = unless_subnormal(times(inverse, top[spike_word() + s]));
    });
    in_parallel(1, [&](int /*once*/) TRISPIKE_INLINE_LAMBDA {
      top[rhs_word()] = times(inverse, top[rhs_word()]);
      top[probe_word()] = times(inverse, probe);
    });
    workers_.barrier();
    if (form().way == Way::diagonal)
      upper_size_ = checks.template certify<Known>(form(), j, entries(top), top.from(rhs_word()), gauge);
  }

  /// Eliminates the pivot's unknown from the other rows, and drops the pivot's row. It calls note(r, entry)
  /// with that unknown's entry in row r, or in border row -1 - r. The diagonal way can leave the border out,
  /// if no tip is wanted.
  template <class Note>
  TRISPIKE_INLINE void eliminate(int j, bool with_border, const Note& note) {
    const int live = height() - j;
    const Slab<V> top = row(0);
    const int end = live + (with_border ? form().border_rows() : 0);
    in_parallel(live - 1 + form().border_rows(), [&](int other) TRISPIKE_INLINE_LAMBDA {
      const int r = other + 1;
      if (r >= live && !with_border) return;
      const Slab<V> own = candidate(r, live);
      const V entry = r < live ? entries(own)[0] : unless_subnormal(entries(own)[0]);
      note(r < live ? r : live - 1 - r, entry);
      if (form().way == Way::diagonal) add_growth(own, entry, r >= live);
      if constexpr (Workers::is_serial) {
        subtract(j, V(-entry), top, own);
      } else {
        entries(own)[0] = entry;
      }
    });
    if constexpr (!Workers::is_serial) subtract_together(j, end);
    workers_.barrier();
    ++pivot_column_;
    if constexpr (Known::is_fixed) {
      in_turn(1, live, [&](int r) TRISPIKE_INLINE_LAMBDA {
        in_turn(0, form().row_words(), [&](int c) TRISPIKE_INLINE_LAMBDA { row(r - 1)[c] = row(r)[c]; });
      });
    } else {
      oldest_ = oldest_ + 1 < height() ? oldest_ + 1 : 0;
    }
  }

 protected:
  /// The row that has the largest entry in the column of a step's pivot j.
  TRISPIKE_INLINE R place_of_largest(int j) const {
    const int live = height() - j;
    R largest = magnitude(entries(row(0))[0]), chosen(0);
    in_turn(1, live + form().border_rows(), [&](int r) TRISPIKE_INLINE_LAMBDA {
      const R size = magnitude(entries(candidate(r, live))[0]);
      chosen = select(size > largest, R(r), chosen);
      largest = larger(size, largest);
    });
    return chosen;
  }

 private:
  template <class Function>
  TRISPIKE_INLINE static void in_turn(int first, int end, const Function& function) {
    repeat<Known>(first, end, function);
  }
  template <class Function>
  TRISPIKE_INLINE void in_parallel(int count, const Function& function) const {
    share_out<Known>(workers_, count, function);
  }

  TRISPIKE_INLINE int height() const { return form().stairs.below + form().stairs.rows; }
  TRISPIKE_INLINE Slab<V> stored_row(int r) const {
    return memory_.words().from(Index{r} * form().row_words());
  }
  /// The border follows the first `live` rows.
  TRISPIKE_INLINE Slab<V> candidate(int r, int live) const {
    return r < live ? row(r) : border_row(r - live);
  }

  /// Calls function(word) for the words that a row has at a step's pivot j.
  template <class Function>
  TRISPIKE_INLINE void for_live_words(int j, const Function& function) const {
    in_parallel(form().stairs.width() - j,
                [&](int c) TRISPIKE_INLINE_LAMBDA { function(pivot_column_ + c); });
    in_parallel(form().row_words() - rhs_word(),
                [&](int c) TRISPIKE_INLINE_LAMBDA { function(rhs_word() + c); });
  }

  TRISPIKE_INLINE void exchange(int j) const {
    const int live = height() - j, count = live + form().border_rows();
    const Slab<V> top = row(0);
    const R chosen = place_of_largest(j);
    workers_.barrier();
    in_turn(1, count, [&](int r) TRISPIKE_INLINE_LAMBDA {
      const MaskOf<V> is_chosen = equals(chosen, r);
      if (!Known::is_fixed && !any(is_chosen)) return;
      const Slab<V> own = candidate(r, live);
      for_live_words(j, [&](int c) TRISPIKE_INLINE_LAMBDA { exchange_if(is_chosen, top[c], own[c]); });
    });
    workers_.barrier();
  }

  TRISPIKE_INLINE void rotate(int j) const {
    const int live = height() - j;
    const Slab<V> top = row(0);
    for (int r = 1; r < live + form().border_rows(); ++r) {
      const Slab<V> own = candidate(r, live);
      const V first = entries(top)[0], second = entries(own)[0];
      const MaskOf<V> is_clear = magnitude(second) <= R(0);
      if (all(is_clear)) continue;
      const R size = larger(R(Limits<V>::min), magnitude(first) + magnitude(second));
      const R scale = scale_for(exponent_bits(size), R(0));
      const V a = times(scale, first), b = times(scale, second);
      const R inverse = reciprocal(square_root(add_square(b, square(a))));
      const V cosine = select(is_clear, constant<V>(1), times(inverse, a)),
              sine = select(is_clear, constant<V>(0), times(inverse, b));
      workers_.barrier();
      for_live_words(j, [&](int c) TRISPIKE_INLINE_LAMBDA {
        const V upper = top[c], lower = own[c];
        top[c] = mul_add(conjugate(sine), lower, times(conjugate(cosine), upper));
        own[c] = c == pivot_column_ ? constant<V>(0) : mul_add(V(-sine), upper, times(cosine, lower));
      });
      workers_.barrier();
    }
  }

  TRISPIKE_INLINE void add_growth(const Slab<V>& own, const V& entry, bool is_border) const {
    R growth = mul_add(magnitude(entry), upper_size_, real_part(own[gauge_word()]));
    if (is_border) {
      const R size = RowScale<V>::template size_of<Known>(own.from(spike_word()), form().pivot_spikes());
      growth = growth + drift_of_border(entry, size);
    }
    own[gauge_word()] = from_real<V>(growth);
  }

  /// Sets own[c] = value(c) for the columns in which the row of a step's pivot j has entries after the pivot.
  /// A CPU's thread takes whole groups of columns, which its compiler turns into vectors. The columns that
  /// this adds are zero in the pivot's row, or not in use.
  template <class Value>
  TRISPIKE_INLINE void replace_upper(const Slab<V>& own, int j, const Value& value) const {
    const int first = pivot_column_ + 1, count = form().upper_entries(j);
    if constexpr (!Known::is_fixed && sizeof(V) <= 8) {
      KOKKOS_IF_ON_HOST((return replace_in_groups(own, first, first + count, value);))
    }
    in_turn(0, count, [&](int c) TRISPIKE_INLINE_LAMBDA { own[first + c] = value(first + c); });
  }

  template <class Value>
  TRISPIKE_INLINE static void replace_in_groups(const Slab<V>& own, int first, int end, const Value& value) {
    constexpr int group = 8;
    for (int start = first & -group; start < end; start += group) {
      V values[group];
      for (int c = 0; c < group; ++c) values[c] = value(start + c);
      for (int c = 0; c < group; ++c) own[start + c] = values[c];
      // Otherwise GCC vectorises across the groups, with shuffles.
      KOKKOS_IF_ON_HOST((asm("" : "+r"(start));))
    }
  }

  TRISPIKE_INLINE void subtract(int j, const V multiplier, const Slab<V> top, const Slab<V> own) const {
    const auto reduced = [&](int c) TRISPIKE_INLINE_LAMBDA { return mul_add(multiplier, top[c], own[c]); };
    replace_upper(own, j, reduced);
    own[rhs_word()] = reduced(rhs_word());
    own[probe_word()] = reduced(probe_word());
    in_turn(spike_word(), spike_word() + form().pivot_spikes(),
            [&](int c) TRISPIKE_INLINE_LAMBDA { own[c] = reduced(c); });
  }

  /// A team's subtract(), for the rows from 1 up to `end`. A thread takes one word of a few rows, and loads
  /// all before it stores any, so that it waits for memory only once.
  TRISPIKE_INLINE void subtract_together(int j, int end) const {
    constexpr int group = 8;
    const int live = height() - j, upper = form().upper_entries(j), words = upper + 2 + form().pivot_spikes();
    workers_.barrier();
    workers_.for_each(words * ((end + group - 2) / group), [&](int index) TRISPIKE_INLINE_LAMBDA {
      const int first = 1 + index / words * group, c = index % words;
      const int word = c < upper ? pivot_column_ + 1 + c : rhs_word() + c - upper;
      const V top = row(0)[word];
      V values[group];
      TRISPIKE_UNROLL
      for (int k = 0; k < group; ++k) {
        const Slab<V> own = candidate(first + k < end ? first + k : first, live);
        values[k] = mul_add(V(-entries(own)[0]), top, own[word]);
      }
      TRISPIKE_UNROLL
      for (int k = 0; k < group; ++k) {
        if (first + k < end) candidate(first + k, live)[word] = values[k];
      }
    });
  }

  Form form_;
  FrontMemory<V, Known> memory_;
  const Workers& workers_;
  int oldest_ = 0, pivot_column_;
  V inverse_ = constant<V>(0);
  R upper_size_{0};  ///< Of the latest pivot's row
};

}  // namespace trispike::detail::wide
