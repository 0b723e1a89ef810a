// What every front does with one pivot: its inverse, its probe's entry, and the checks on its row.
#pragma once

#include <trispike/detail/wide/certificate.hpp>
#include <trispike/detail/wide/stairs.hpp>

namespace trispike::detail::wide {

/// A zero pivot counts as a negligible one. A complex pivot is scaled first, since its square may not be
/// a normal number.
template <class V>
TRISPIKE_INLINE V guarded_inverse(const V& given) {
  using R = RealOf<V>;
  const V pivot = select(magnitude(given) <= R(0), constant<V>(Limits<V>::negligible), given);
  if constexpr (ComplexNumber<V>) {
    const R scale = scale_for(exponent_bits(magnitude(pivot)), R(0));
    return times(scale, reciprocal(times(scale, pivot)));
  } else {
    return reciprocal(pivot);
  }
}

/// Spikes decay, and some CPUs are slow with subnormal numbers.
template <class V>
TRISPIKE_INLINE V unless_subnormal(const V& value) {
  return select(magnitude(value) < RealOf<V>(Limits<V>::min), constant<V>(0), value);
}

/// The probe's word of a pivot's row. With exchanges, rows are not scaled, and the gauge is the row's size.
template <class V>
TRISPIKE_INLINE V probe_of_pivot(Way way, const V& earlier, const RealOf<V>& gauge, float entry) {
  using R = RealOf<V>;
  return with_probe_entry(earlier, way == Way::exchanges ? R(gauge * R(entry)) : R(entry));
}

/// What the pivots so far have shown. All threads of a team find the same.
template <class V>
struct PivotChecks {
  using R = RealOf<V>;

  MaskOf<V> is_stable{true};    ///< No row has grown past the limit.
  MaskOf<V> keeps_signs{true};  ///< Every term has had the sign that it has in an M-matrix.
  MaskOf<V> is_moderate{true};
  R least_pivot{1};

  TRISPIKE_INLINE V invert(Way way, const V& pivot) {
    if (way == Way::diagonal) return reciprocal(pivot);
    least_pivot = smaller(magnitude(pivot), least_pivot);
    return guarded_inverse(pivot);
  }

  /// Checks the divided row of a step's pivot j in the diagonal way, given its entries from the pivot on and
  /// its words from f on. Returns the size of its entries after the pivot and of its spikes.
  template <class Known>
  TRISPIKE_INLINE R certify(const Form& form, int j, const Slab<V>& entries, const Slab<V>& sides,
                            const R& growth) {
    R size = magnitude(entries[1]), most = real_part(entries[1]);
    const auto see = [&](const V& entry) TRISPIKE_INLINE_LAMBDA {
      size = size + magnitude(entry);
      most = larger(most, real_part(entry));
    };
    repeat<Known>(2, 1 + form.upper_entries(j), [&](int c) TRISPIKE_INLINE_LAMBDA { see(entries[c]); });
    repeat<Known>(0, form.pivot_spikes(), [&](int s) TRISPIKE_INLINE_LAMBDA { see(sides[2 + s]); });
    is_stable = both(is_stable, growth <= R(growth_limit));
    keeps_signs = both(keeps_signs, most <= R(0));
    is_moderate = both(is_moderate, magnitude(sides[0]) <= R(moderate_size<V>));
    return size;
  }
};

}  // namespace trispike::detail::wide
