// The norms that decide on a candidate, over the rows that one thread has measured.
#pragma once

#include <trispike/detail/core/careful_sum.hpp>
#include <trispike/detail/wide/verdict.hpp>

namespace trispike::detail::wide {

/// The largest of some sizes, where NaN counts as infinite.
template <class R>
struct Largest {
  R size{0}, check{0};

  TRISPIKE_INLINE void see(const R& other) {
    size = larger(other, size);
    check = check_finite(other, check);
  }
  TRISPIKE_INLINE R value() const { return select(saw_nonfinite(check), R(Limits<R>::infinity), size); }
};

template <class V>
class RowNorms {
  using R = RealOf<V>;

 public:
  /// Scales a row, and returns its residual in doubled precision, in the scale that this way gives rows.
  /// unknown(c)[0] is the candidate's unknown that the row's entry c multiplies. In a refined candidate,
  /// unknown(c)[1] is that unknown's latest correction.
  template <class Known, class Unknown>
  TRISPIKE_INLINE V see(const Slab<V>& entries, int width, int main, const Unknown& unknown, const V& f,
                        const R& unit, const Round& round) {
    const RowScale<V> scale(Known(), entries, width);
    input_check_ = check_finite(f, check_finite(scale.size, input_check_));
    CarefulSum<V> sum;
    sum.add(scale.scaled(times(unit, f)));
    repeat<Known>(0, width,
                  [&](int c) TRISPIKE_INLINE_LAMBDA { sum.add_product(-entries[c], unknown(c)[0]); });
    const V residual = sum.value();
    residual_.see(magnitude(residual) * reciprocal(larger(R(2), scale.size * scale.scale)));
    x_.see(largest_part(unknown(main)[0]));
    f_.see(largest_part(scale.scaled(f)));
    if (round.task != Task::refine) return round.way == Way::exchanges ? scale.unscaled(residual) : residual;
    R terms(0), changed_terms(0);
    repeat<Known>(0, width, [&](int c) TRISPIKE_INLINE_LAMBDA {
      const R size = magnitude(entries[c]) * R(0.125);
      terms = add_magnitude(unknown(c)[0], size, terms);
      changed_terms = add_magnitude(unknown(c)[1], size, changed_terms);
    });
    terms_.see(terms);
    changed_terms_.see(changed_terms);
    return residual;
  }

  /// Raises a system's norms to those of a lane. With `is_alone`, no other thread has rows of that system.
  template <class Lanes>
  TRISPIKE_INLINE void report(int lane, Norms& norms, bool is_alone) const {
    const auto raise = [&](double& largest, const R& sizes) TRISPIKE_INLINE_LAMBDA {
      const double size = Lanes::lane_of(sizes, lane).value;
      if (is_alone) largest = size;
      if (!is_alone && size > 0 && size > peek(&largest)) Kokkos::atomic_max(&largest, size);
    };
    raise(norms.residual, residual_.value());
    raise(norms.x, x_.value());
    raise(norms.f, f_.value());
    raise(norms.terms, terms_.value());
    raise(norms.changed_terms, changed_terms_.value());
    raise(norms.nonfinite_input, select(saw_nonfinite(input_check_), R(1), R(0)));
  }

 private:
  /// The larger of a number's parts, which unlike magnitude() cannot overflow. It is NaN if either is.
  TRISPIKE_INLINE static R largest_part(const V& z) {
    if constexpr (ComplexNumber<V>) {
      return check_finite(z, larger(magnitude(z.real()), magnitude(z.imag())));
    } else {
      return magnitude(z);
    }
  }

  Largest<R> residual_, x_, f_, terms_, changed_terms_;
  R input_check_{0};
};

}  // namespace trispike::detail::wide
