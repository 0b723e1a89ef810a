// Nested dissection of a block-tridiagonal matrix, without exchanges. A band of half-width K is such a matrix
// too, with K rows in each step.
//
// An element stands for the rows between a left and a right step, once the unknowns between those steps are
// eliminated. It has what those rows add to the equations of both steps. Two neighbouring elements share a
// step, whose equations are the sum of their shares. Merging them eliminates that step's unknowns. So this is
// an LU factorisation of the matrix with its rows and columns in another order.
#pragma once

#include <trispike/detail/core/strict.hpp>
#include <trispike/detail/wide/certificate.hpp>

namespace trispike::detail::wide::leaves {

/// left . x_left + right . x_right = rhs
template <class N, int K>
struct ElementRow {
  N left[K], right[K], rhs;
  /// What has been subtracted from the row, less what may be. It must not be positive in a pivot's row.
  RealOf<N> growth;
  RealOf<N> probe;  ///< A bound on the probe's right-hand side
};

/// The probe's unknowns inside the element are at most gain (path + the largest at its two steps). `path` is
/// infinite or NaN if the element is not certified.
template <class N, int K>
struct alignas(16) Element {
  ElementRow<N, K> of_left[K], of_right[K];
  RealOf<N> gain, path;

  TRISPIKE_INLINE bool is_refused() const { return !(path <= RealOf<N>(doubtful_size<N>)); }
  TRISPIKE_INLINE void refuse() { path = Limits<N>::infinity; }

  /// Lets the compiler drop the work on the certificate.
  TRISPIKE_INLINE void forget_bounds() {
    TRISPIKE_UNROLL
    for (int j = 0; j < K; ++j)
      of_left[j].growth = of_left[j].probe = of_right[j].growth = of_right[j].probe = 0;
    gain = path = 0;
  }
};

/// The triangle that a merge leaves for the shared step. Row j has no entries `later` up to its own, j.
template <class N, int K>
struct Seam {
  struct Row {
    N left[K], right[K], later[K], rhs;
  } rows[K];

  TRISPIKE_INLINE void solve(const N (&left)[K], const N (&right)[K], N (&x)[K]) const {
    TRISPIKE_UNROLL
    for (int j = K - 1; j >= 0; --j) {
      N sum = rows[j].rhs;
      TRISPIKE_UNROLL
      for (int c = 0; c < K; ++c)
        sum = mul_add(N(-rows[j].right[c]), right[c], mul_add(N(-rows[j].left[c]), left[c], sum));
      TRISPIKE_UNROLL
      for (int c = K - 1; c > j; --c) sum = mul_add(N(-rows[j].later[c]), x[c], sum);
      x[j] = sum;
    }
  }
};

/// What a merge does to a right-hand side. The multipliers are those of the shared step's rows, then of the
/// left step's, and then of the right step's.
template <class N, int K>
struct MergeFactors {
  N inverses[K], multipliers[3 * K][K];
};

/// Eliminates the step that two elements share.
template <class N, int K>
class ElementMerge {
  using R = RealOf<N>;
  using Row = ElementRow<N, K>;

 public:
  /// The merged element replaces the left one.
  TRISPIKE_INLINE ElementMerge(Element<N, K>& left, const Element<N, K>& right,
                               MergeFactors<N, K>* factors = nullptr)
      : factors_(factors) {
    TRISPIKE_UNROLL
    for (int j = 0; j < K; ++j) {
      const Row before = left.of_right[j], after = right.of_left[j];
      Equation shared{{}, before.growth + after.growth, before.probe + after.probe};
      shared.rhs = before.rhs + after.rhs;
      TRISPIKE_UNROLL
      for (int c = 0; c < K; ++c) {
        shared.left[c] = before.left[c], shared.right[c] = after.right[c];
        shared.later[c] = before.right[c] + after.left[c];
      }
      take_pivot(j, shared);
    }
    TRISPIKE_UNROLL
    for (int j = 0; j < K; ++j) {
      left.of_left[j] = reduced<true>(j, left.of_left[j]);
      left.of_right[j] = reduced<false>(j, right.of_right[j]);
    }
    bound(left.gain = larger(left.gain, right.gain), left.path = larger(left.path, right.path));
  }

  /// Solves the element of a whole system, whose right step is its left one. A chain's element adds nothing
  /// to its right step. Returns whether the system is certified.
  TRISPIKE_INLINE static bool close(const Element<N, K>& whole, N (&x)[K],
                                    MergeFactors<N, K>* factors = nullptr, Seam<N, K>* seam = nullptr) {
    ElementMerge last(factors);
    TRISPIKE_UNROLL
    for (int j = 0; j < K; ++j) {
      const Row one = whole.of_left[j], other = whole.of_right[j];
      Equation sum{{}, one.growth + other.growth, one.probe + other.probe};
      sum.rhs = one.rhs + other.rhs;
      TRISPIKE_UNROLL
      for (int c = 0; c < K; ++c)
        sum.later[c] = (one.left[c] + one.right[c]) + (other.left[c] + other.right[c]);
      last.take_pivot(j, sum);
    }
    R gain = whole.gain, path = whole.path;
    last.bound(gain, path);
    last.seam_.solve({}, {}, x);
    if (seam != nullptr) *seam = last.seam_;
    return gain * path <= R(doubtful_size<N>);
  }

  TRISPIKE_INLINE const Seam<N, K>& seam() const { return seam_; }

 private:
  struct Equation : Seam<N, K>::Row {
    R growth, probe;
  };

  TRISPIKE_INLINE explicit ElementMerge(MergeFactors<N, K>* factors) : factors_(factors) {}

  /// Subtracts the rows of the seam that come before this one, which is counted as in MergeFactors.
  TRISPIKE_INLINE void subtract(int index, Equation& row) const {
    TRISPIKE_UNROLL
    for (int j = 0; j < K; ++j) {
      if (j >= index) break;
      const auto& pivot = seam_.rows[j];
      const N multiplier = -row.later[j];
      if (factors_ != nullptr) factors_->multipliers[index][j] = multiplier;
      TRISPIKE_UNROLL
      for (int c = 0; c < K; ++c) {
        row.left[c] = mul_add(multiplier, pivot.left[c], row.left[c]);
        row.right[c] = mul_add(multiplier, pivot.right[c], row.right[c]);
        if (c > j) row.later[c] = mul_add(multiplier, pivot.later[c], row.later[c]);
      }
      row.rhs = mul_add(multiplier, pivot.rhs, row.rhs);
      row.growth = mul_add(magnitude(multiplier), sizes_[j], row.growth);
      row.probe = mul_add(magnitude(multiplier), probes_[j], row.probe);
    }
  }

  TRISPIKE_INLINE void take_pivot(int j, Equation row) {
    subtract(j, row);
    const N inverse = fast_reciprocal(row.later[j]);
    if (factors_ != nullptr) factors_->inverses[j] = inverse;
    auto& pivot = seam_.rows[j];
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c) {
      pivot.left[c] = times(inverse, row.left[c]), pivot.right[c] = times(inverse, row.right[c]);
      const R size = magnitude(pivot.left[c]) + magnitude(pivot.right[c]);
      outer_sizes_[j] = c == 0 ? size : outer_sizes_[j] + size;
    }
    sizes_[j] = outer_sizes_[j];
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c) {
      pivot.later[c] = c > j ? times(inverse, row.later[c]) : N(0);
      if (c > j) sizes_[j] = sizes_[j] + magnitude(pivot.later[c]);
    }
    pivot.rhs = times(inverse, row.rhs);
    probes_[j] = magnitude(inverse) * row.probe;
    holds_ = both(holds_, both(row.growth <= R(0), magnitude(pivot.rhs) <= R(moderate_size<N>)));
  }

  /// What the left element adds to its left step, or the right element to its right step, after the merge.
  template <bool IsLeft>
  TRISPIKE_INLINE Row reduced(int j, Row row) const {
    Equation equation{{}, row.growth, row.probe};
    equation.rhs = row.rhs;
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c) {
      (IsLeft ? equation.left : equation.right)[c] = (IsLeft ? row.left : row.right)[c];
      equation.later[c] = (IsLeft ? row.right : row.left)[c];
    }
    subtract((IsLeft ? K : 2 * K) + j, equation);
    TRISPIKE_UNROLL
    for (int c = 0; c < K; ++c) row.left[c] = equation.left[c], row.right[c] = equation.right[c];
    row.rhs = equation.rhs, row.growth = equation.growth, row.probe = equation.probe;
    return row;
  }

  /// Extends the bound on the probe over the shared step, whose unknown j is at most own[j] + outer[j] times
  /// the largest at the two other steps. A NaN needs no care, since it reaches the rows of the left step.
  TRISPIKE_INLINE void bound(R& gain, R& path) const {
    R own[K], outer[K], largest_own(0), largest_outer(1);
    TRISPIKE_UNROLL
    for (int j = K - 1; j >= 0; --j) {
      own[j] = probes_[j], outer[j] = outer_sizes_[j];
      TRISPIKE_UNROLL
      for (int c = j + 1; c < K; ++c) {
        own[j] = mul_add(magnitude(seam_.rows[j].later[c]), own[c], own[j]);
        outer[j] = mul_add(magnitude(seam_.rows[j].later[c]), outer[c], outer[j]);
      }
      largest_own = j == K - 1 ? own[j] : larger(largest_own, own[j]);
      largest_outer = larger(largest_outer, outer[j]);
    }
    gain = gain * largest_outer;
    path = select(holds_, path + largest_own, R(Limits<N>::infinity));
  }

  MergeFactors<N, K>* factors_;
  Seam<N, K> seam_;
  R sizes_[K], outer_sizes_[K], probes_[K];  ///< Of the seam's rows
  bool holds_ = true;
};

}  // namespace trispike::detail::wide::leaves
