// The pivots' rows of one run, and the back substitution through them. Row k has the equation for the run's
// unknown k, whose value then takes the place of its right-hand side.
#pragma once

#include <trispike/detail/wide/certificate.hpp>
#include <trispike/detail/wide/stairs.hpp>

namespace trispike::detail::wide {

/// The unknown of a run that a spike stands for.
TRISPIKE_INLINE int unknown_of_spike(const Form& form, int spike) {
  return spike < form.stairs.above ? spike : spike - form.spikes();
}

template <class V, class Known, class Workers>
class Triangle {
 public:
  static constexpr int x_word = 0, probe_word = 1, spike_word = 2;

  TRISPIKE_INLINE Triangle(const Form& form, const Slab<V>& memory, const Workers& workers)
      : form_(form), memory_(memory), workers_(workers) {}

  TRISPIKE_INLINE Slab<V> row(int k) const {
    return memory_.from(Index{k + form().stairs.below} * form().triangle_words());
  }

  /// The entries after the pivot
  TRISPIKE_INLINE Slab<V> upper(int k) const { return row(k).from(upper_word()); }

  /// Stores the row of a step's pivot j, given its entries from the pivot on, and its words from f on.
  TRISPIKE_INLINE void store(int k, int j, const Slab<V>& entries, const Slab<V>& sides) const {
    const Slab<V> own = row(k);
    share_out<Known>(workers_, 2, [&](int c) TRISPIKE_INLINE_LAMBDA { own[c] = sides[c]; });
    share_out<Known>(workers_, form().pivot_spikes(),
                     [&](int s) TRISPIKE_INLINE_LAMBDA { own[spike_word + s] = sides[2 + s]; });
    share_out<Known>(workers_, form().upper_entries(j),
                     [&](int c) TRISPIKE_INLINE_LAMBDA { own[upper_word() + c] = entries[1 + c]; });
  }

  /// Finds the unknowns of the pivots of these steps, from `first` on. The later unknowns, and the unknowns
  /// that the spikes stand for, must be known. Returns whether the probe's solution is within doubtful_size
  /// in all the rows that this thread saw.
  TRISPIKE_INLINE MaskOf<V> substitute(int first, int steps) const {
    if constexpr (Workers::is_serial) {
      return substitute_by_rows(first, steps);
    } else {
      return substitute_by_columns(first, steps);
    }
  }

 private:
  struct Unknown {
    V x, probe;

    TRISPIKE_INLINE void subtract(const V& entry, const Unknown& known) {
      x = mul_add(V(-entry), known.x, x);
      probe = mul_add(V(-entry), known.probe, probe);
    }
    TRISPIKE_INLINE MaskOf<V> is_below_doubt() const {
      return magnitude(probe) <= RealOf<V>(doubtful_size<V>);
    }
  };

  TRISPIKE_INLINE Form form() const { return Known::of(form_); }
  TRISPIKE_INLINE int upper_word() const { return spike_word + form().pivot_spikes(); }
  TRISPIKE_INLINE Unknown unknown(int k) const { return {row(k)[x_word], row(k)[probe_word]}; }
  TRISPIKE_INLINE void set(int k, const Unknown& value) const {
    row(k)[x_word] = value.x;
    row(k)[probe_word] = value.probe;
  }

  TRISPIKE_INLINE Unknown less_spikes(int k) const {
    Unknown own = unknown(k);
    repeat<Known>(0, form().pivot_spikes(), [&](int s) TRISPIKE_INLINE_LAMBDA {
      own.subtract(row(k)[spike_word + s], unknown(unknown_of_spike(form(), s)));
    });
    return own;
  }

  TRISPIKE_INLINE MaskOf<V> substitute_by_rows(int first, int steps) const {
    const int rows = form().stairs.rows;
    MaskOf<V> below_doubt(true);
    // The next unknown is needed at once, and so is not read back from memory.
    Unknown next = unknown(steps * rows - form().stairs.below);
    for (int start = (steps - 1) * rows - form().stairs.below; start + rows > first; start -= rows) {
      repeat<Known>(0, rows, [&](int turn) TRISPIKE_INLINE_LAMBDA {
        const int j = rows - 1 - turn, k = start + j, count = form().upper_entries(j);
        if (k < first) return;
        const Slab<V> entries = upper(k);
        Unknown own = less_spikes(k);
        repeat<Known>(1, count, [&](int c) TRISPIKE_INLINE_LAMBDA {
          own.subtract(entries[count - c], unknown(k + 1 + count - c));
        });
        own.subtract(entries[0], next);
        set(k, next = own);
        below_doubt = both(below_doubt, own.is_below_doubt());
      });
    }
    return below_doubt;
  }

  /// A team subtracts each unknown from the rows that hold it, which gives every row the same terms in
  /// the same order.
  TRISPIKE_INLINE bool substitute_by_columns(int first, int steps) const {
    const Stairs stairs = form().stairs;
    const int end = steps * stairs.rows - stairs.below;
    workers_.for_each(end - first,
                      [&](int i) TRISPIKE_INLINE_LAMBDA { set(first + i, less_spikes(first + i)); });
    for (int column = end + stairs.below + stairs.above - 1; column > first; --column) {
      workers_.barrier();
      const Unknown known = unknown(column);
      workers_.for_each(Kokkos::min(form().most_upper_entries(), column - first),
                        [&](int c) TRISPIKE_INLINE_LAMBDA {
                          const int k = column - 1 - c;
                          if (k >= end || c >= form().upper_entries((k + stairs.below) % stairs.rows)) return;
                          Unknown own = unknown(k);
                          own.subtract(row(k)[upper_word() + c], known);
                          set(k, own);
                        });
    }
    workers_.barrier();
    bool below_doubt = true;
    workers_.for_each(end - first, [&](int i) TRISPIKE_INLINE_LAMBDA {
      below_doubt = below_doubt && unknown(first + i).is_below_doubt();
    });
    return below_doubt;
  }

  Form form_;
  Slab<V> memory_;
  const Workers& workers_;
};

}  // namespace trispike::detail::wide
