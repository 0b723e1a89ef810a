// A leaf is the steps that one thread merges in registers, and later solves.
#pragma once

#include "element.hpp"

namespace trispike::detail::wide::leaves {

/// The rows of a step, with their entries for the step before, their own step and the step after.
template <class N, int K>
struct Step {
  N entries[K][3 * K], f[K];
};

/// A band's rows lack some of those entries.
template <int K, bool HasBlocks>
TRISPIKE_INLINE constexpr bool has_entry(int row, int column) {
  return HasBlocks || (column >= row && column <= row + 2 * K);
}

/// A line is refused if a row in the first `sampled_steps` of leaf `sampled_leaf` is more than
/// `tamest_refused_row` times as large as its diagonal entry. Most such lines need exchanges, and a team can
/// then tell so without reading the rest. The first leaf would not do, since boundary rows are often unlike
/// the others.
inline constexpr int sampled_leaf = 1, sampled_steps = 2, tamest_refused_row = 4;

template <class N, int K, bool HasBlocks, int Steps>
class Leaf {
  using R = RealOf<N>;

 public:
  /// enter(step) gives the rows of each step in turn, and then those of the step after the leaf, of which
  /// only the diagonal and the entries for the step before count. has(step) tells whether the line has that
  /// step. factors_of(step) is null, or gets the factors of the merge that eliminates it.
  template <class Enter, class Has, class FactorsOf>
  TRISPIKE_INLINE Element<N, K> reduce(const Enter& enter, const Has& has, const FactorsOf& factors_of) {
    Element<N, K> whole;
    Step<N, K> rows = scaled(enter(0));
    count_ = 1;
    TRISPIKE_UNROLL
    for (int step = 0; step < Steps; ++step) {
      const Step<N, K> next = scaled(enter(step + 1));
      const Element<N, K> own = element_between(rows, next);
      if (step == 0) {
        whole = own;
      } else {
        seams_[step - 1] = {};
        if (has(step)) seams_[step - 1] = ElementMerge<N, K>(whole, own, factors_of(step)).seam(), ++count_;
      }
      rows = next;
    }
    return whole;
  }

  /// Given the unknowns of its first step, x[0], and of the next leaf's.
  TRISPIKE_INLINE void solve(N (&x)[Steps][K], const N (&of_next_leaf)[K]) const {
    N right[K];
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c) right[c] = of_next_leaf[c];
    TRISPIKE_UNROLL
    for (int step = Steps - 1; step > 0; --step) {
      seam(step).solve(x[0], right, x[step]);
      TRISPIKE_UNROLL
      for (int c = 0; c < K; ++c) right[c] = select(step < count_, x[step][c], right[c]);
    }
  }

  TRISPIKE_INLINE const Seam<N, K>& seam(int step) const { return seams_[step - 1]; }

  /// The power of two by which a row is scaled. The leaf before must know it too, so it is taken from the
  /// diagonal alone.
  TRISPIKE_INLINE static R scale_of(const N& diagonal) { return scale_for(exponent_bits(diagonal), R(0)); }

  TRISPIKE_INLINE static Step<N, K> scaled(Step<N, K> rows) {
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) {
      const R scale = scale_of(rows.entries[r][K + r]);
      TRISPIKE_UNROLL
      for (int c = 0; c < 3 * K; ++c)
        rows.entries[r][c] = has_entry<K, HasBlocks>(r, c) ? times(scale, rows.entries[r][c]) : N(0);
      rows.f[r] = times(scale, rows.f[r]);
    }
    return rows;
  }

  /// For scaled rows; see `sampled_leaf`.
  TRISPIKE_INLINE static bool is_wild(const Step<N, K>& rows) {
    bool found = false;
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r)
      found |= size_of(rows, r) > R(tamest_refused_row) * magnitude(rows.entries[r][K + r]);
    return found;
  }

 private:
  TRISPIKE_INLINE static R size_of(const Step<N, K>& rows, int r) {
    R size = magnitude(rows.entries[r][HasBlocks ? 0 : r]);
    TRISPIKE_UNROLL
    for (int c = HasBlocks ? 1 : r + 1; c < 3 * K; ++c) {
      if (has_entry<K, HasBlocks>(r, c)) size = size + magnitude(rows.entries[r][c]);
    }
    return size;
  }

  /// A row's growth and its entry of the probe are held to the strictest limits of a row whose size is in [2,
  /// 4).
  TRISPIKE_INLINE static Element<N, K> element_between(const Step<N, K>& left, const Step<N, K>& right) {
    Element<N, K> element{};
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) {
      ElementRow<N, K>& own = element.of_left[r];
      TRISPIKE_UNROLL
      for (int c = 0; c < K; ++c) {
        own.left[c] = left.entries[r][K + c], own.right[c] = left.entries[r][2 * K + c];
        element.of_right[r].left[c] = right.entries[r][c];
      }
      own.rhs = left.f[r];
      own.probe = size_of(left, r) * R(0.5), own.growth = own.probe * R(-growth_limit / 2);
    }
    element.gain = 1;
    return element;
  }

  Seam<N, K> seams_[Steps - 1];
  int count_;
};

}  // namespace trispike::detail::wide::leaves
