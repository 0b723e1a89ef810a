// A CPU's first attempt at the periodic columns of an in-kernel call, on SIMD packs of them. One sweep each
// way gives x = g + w x_before + v x_after, and closing the ring gives those two neighbours.
#pragma once

#include <trispike/detail/algebra/certificate.hpp>
#include <trispike/detail/algebra/spike_merge.hpp>
#include <trispike/detail/core/workspace.hpp>
#include <trispike/detail/dispatch/tuning.hpp>
#include <trispike/detail/in_kernel/column_rows.hpp>

namespace trispike::detail {

/// It has the members of ColumnSweeps.
template <class Scalar, int Lanes, class Widest, class AnyForm>
class RingSweeps {
 public:
  static constexpr int most_columns = 64;

  [[gnu::always_inline]] RingSweeps(const Arrays<Scalar>& arrays, const AnyForm& form, Index rows,
                                    Index /*columns*/)
      : arrays_(arrays), form_(form), rows_(static_cast<int>(rows)) {}

  [[gnu::noinline]] std::uint64_t attempt(Index first, int count) {
    const int width = rows_ * sizeof(Unknown<Widest>) <= sizeof(memory_) ? size_ratio<Widest, Scalar> : 1;
    std::uint64_t failed = 0;
    for (int done = 0; done < count; done += width) {
      const int lanes = smaller(width, count - done);
      failed |= (lanes > 1 ? sweep<Widest>(first + done, lanes) : sweep<Scalar>(first + done, 1)) << done;
    }
    return failed;
  }

  static constexpr bool refused_all() { return false; }

 private:
  /// Between the sweeps, `spikes.after` is the factor of the next unknown.
  template <class V>
  struct Unknown {
    V rhs;
    Spikes<V> spikes;
  };

  template <class V>
  [[gnu::noinline]] std::uint64_t sweep(Index first, int count) {
    using R = RealOf<V>;
    const int rows = rows_;
    const ColumnRows<V, Lanes, Scalar, false, AnyForm> input(arrays_, form_, rows, first, count);
    auto* const unknowns = reinterpret_cast<Unknown<V>*>(memory_);
    const V zero = constant<V>(0), one = constant<V>(1);

    Certificate<V> certificate;
    V y = zero, spike = one, upper = zero;
    R size(0);
    for (int i = 0; i < rows; ++i) {
      const Row<V> entries = input.row(i);
      const ThomasRow<V> row(entries.a, entries.b, entries.c, upper);
      certificate.see(row);
      forward_step(row.inverse, row.lower, input.rhs(i), y, size);
      spike = times(V(-row.lower), spike), upper = row.upper;
      unknowns[i].rhs = y, unknowns[i].spikes.before = spike, unknowns[i].spikes.after = -upper;
    }

    V g = zero, w = zero, v = one;
    R largest(0);
    for (int i = rows - 1; i >= 0; --i) {
      Unknown<V>& own = unknowns[i];
      const V factor = own.spikes.after;
      own.rhs = g = mul_add(factor, g, own.rhs);
      own.spikes.before = w = mul_add(factor, w, own.spikes.before);
      own.spikes.after = v = times(factor, v);
      largest = larger(largest, own.spikes.size());
    }

    const Unknown<V>& last = unknowns[rows - 1];
    const typename SpikeMerge<V>::Tip tip{{g, last.rhs}, {w, v}, last.spikes};
    Ends<V> ends;
    const FlagsOf<V> flags = SpikeMerge<V>::close(tip, true, ends, {Elimination::diagonal_pivoting, rows});
    const std::uint64_t failed = unset_lanes(
        !has(flags, ~unsigned{Flag::NegativeSpike}) && largest <= R(spike_limit) &&
            certificate.holds(ring_growth(tip, largest)) && size <= R(Limits<V>::max * scale_down_factor<V>),
        count);
    const ColumnMover<V, Lanes, Scalar, false> x(arrays_.x, first, count);
    for (int i = 0; i < rows; ++i) x.store(i, unknowns[i].spikes(unknowns[i].rhs, ends), failed);
    return failed;
  }

  Arrays<Scalar> arrays_;
  const AnyForm& form_;
  int rows_;
  alignas(HostScratch::alignment) char memory_[host_call_bytes];
};

}  // namespace trispike::detail
