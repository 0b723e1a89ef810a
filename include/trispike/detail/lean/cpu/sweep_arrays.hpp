// What a CPU's sweep keeps of a panel between its way down the rows and its way back.
#pragma once

#include <trispike/detail/algebra/certificate.hpp>
#include <trispike/detail/algebra/rows.hpp>
#include <trispike/detail/algebra/tip.hpp>
#include <trispike/detail/lean/cpu/spike_cut.hpp>

namespace trispike::detail {

/// The matrix's side of an elimination, for one pack of lines.
template <class V>
struct LineFactors {
  Certificate<V> guard;
  V upper;               ///< Of the row last eliminated; in the diffusion form, 1 plus that
  CarriedSpike<V> w, v;  ///< w on its way down the rows, and v on its way up
  V solved_w;            ///< w on its way back
  RealOf<V> first_w;     ///< The size of w in the first row, on its way down, or 1 if that is less
  FarSpikes<V> far;      ///< Only in a tile that has heads
  RealOf<V> spike_size;  ///< The largest |w| + |v|
  int w_end, v_start;    ///< Beyond these rows a spike is zero in every lane, and is not stored.

  /// In a chain of the diffusion form, which has no spikes: how many rows have a share in the latest.
  TRISPIKE_HOST_INLINE RealOf<V>& terms() { return spike_size; }

  TRISPIKE_HOST_INLINE void start(bool with_spikes, int rows) {
    guard = {};
    upper = constant<V>(0);
    terms() = RealOf<V>(0);
    if (!with_spikes) return;
    w.start();
    v.start();
    far.start();
    solved_w = constant<V>(0);
    first_w = spike_size = RealOf<V>(0);
    w_end = rows;
    v_start = 0;
  }

  /// Whether the spikes are bounded, and the tip's are right to rounding with or without the cuts. v cannot
  /// grow again after its cut, but w can, and would then come back to the first row.
  TRISPIKE_HOST_INLINE MaskOf<V> spikes_hold() const {
    return spike_size <= RealOf<V>(spike_limit) && far.dropped_w <= first_w * RealOf<V>(Limits<V>::eps / 2);
  }
};

/// The factors and spikes of a panel's lines, by block and then by pack. F is a pack or a scalar.
template <class F, int M>
struct FactorArrays {
  LineFactors<F>* lines;
  Column<F, M>* upper;
  Column<F, M>*w = nullptr, *v = nullptr;
  Column<F, M>*inverse = nullptr, *lower = nullptr;

  /// `kept` factors serve further right-hand sides. Otherwise v takes the place of `upper`.
  template <class Allocator>
  FactorArrays(Allocator& allocator, int packs, int rows, bool with_spikes, bool kept) {
    const auto array = [&] {
      return allocator.template allocate<Column<F, M>>(Index{packs} * ((rows - 1) / M + 1));
    };
    lines = allocator.template allocate<LineFactors<F>>(packs);
    upper = array();
    if (with_spikes) w = array(), v = kept ? array() : upper;
    if (kept) inverse = array(), lower = array();
  }
};

/// The right-hand side's part of an elimination, for one pack of lines.
template <class V>
struct LineRhs {
  V carried;         ///< y on the way down the rows, and then g on the way back
  RealOf<V> size;    ///< The sum of |y|, which bounds g. A NaN in a factor ends up here.
  MaskOf<V> wanted;  ///< The lanes whose x is to be stored
  FlagsOf<V> flags;  ///< Only with spikes, as are the ends
  Ends<V> ends;
  RealOf<V> at_w_cut, at_v_cut;  ///< See CarriedSpike::follow()

  TRISPIKE_HOST_INLINE void start(bool with_spikes) {
    carried = constant<V>(0);
    size = RealOf<V>(0);
    wanted = MaskOf<V>(false);
    if (!with_spikes) return;
    flags = FlagsOf<V>(0);
    ends = {carried, carried, carried, carried};
    at_w_cut = at_v_cut = size;
  }
};

/// The right-hand sides of a panel, which become y and then g, by block and then by pack.
template <class V, int M>
struct RhsArrays {
  LineRhs<V>* lines;
  Column<V, M>* y;

  template <class Allocator>
  RhsArrays(Allocator& allocator, int packs, int rows)
      : lines(allocator.template allocate<LineRhs<V>>(packs)),
        y(allocator.template allocate<Column<V, M>>(Index{packs} * ((rows - 1) / M + 1))) {}
};

}  // namespace trispike::detail
