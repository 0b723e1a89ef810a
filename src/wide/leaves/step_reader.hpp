// Reads the steps of one thread's leaf from the user's arrays.
#pragma once

#include "../whole/systems.hpp"
#include "leaf.hpp"

namespace trispike::detail::wide::leaves {

/// A matrix of blocks of K, or of bands that are no wider than K.
template <class N, int K, bool HasBlocks>
struct SteppedMatrix : Diagonals<N, HasBlocks ? 1 : K> {
  static constexpr int reach = HasBlocks ? 1 : K;
  /// The rows of x in a step. A block is one row of x.
  static constexpr int step_rows = HasBlocks ? 1 : K;

  bool is_ring;
  bool is_stored_by_column[2 * reach + 1];

  explicit SteppedMatrix(const Matrix<N>& matrix) : Diagonals<N, reach>(matrix), is_ring(matrix.is_ring) {
    for (int distance = -reach; distance <= reach; ++distance)
      is_stored_by_column[reach + distance] = matrix.is_stored_by_column(distance);
  }
};

template <class N, int K, bool HasBlocks>
class StepReader {
  using Source = SteppedMatrix<N, K, HasBlocks>;
  static constexpr int reach = Source::reach, step_rows = Source::step_rows;

 public:
  /// Steps are counted from row `first` of the line.
  TRISPIKE_INLINE StepReader(const Source& matrix, const Vector<const N>& f, const Line& line, Index first)
      : matrix_(matrix),
        f_(f),
        rows_(line.steps),
        left_(static_cast<int>(Kokkos::min(line.steps - first, Index{1} << 20))),
        opens_line_(first == 0),
        shift_(matrix.shift_of(line)),
        first_f_(f.at(line, first, 0)) {
    TRISPIKE_UNROLL
    for (int d = 0; d <= 2 * reach; ++d) firsts_[d] = matrix.at[d].array.at(line.at, first);
  }

  TRISPIKE_INLINE bool has(int step) const { return step * step_rows < left_; }

  /// Of a step that `IsNext`, which belongs to the next leaf, this reads only the diagonal and the entries
  /// for the step before.
  template <bool IsNext>
  TRISPIKE_INLINE Step<N, K> read(int step) const {
    return unlikely_branch(is_at_an_end(step)) ? read_rows<IsNext, true>(step)
                                               : read_rows<IsNext, false>(step);
  }

  /// For bands whose leaf of `Steps` steps is in scratch, diagonal by diagonal and then f.
  template <int Steps>
  TRISPIKE_INLINE Step<N, K> read_staged(int step, const N* staged) const {
    Step<N, K> rows{};
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) {
      TRISPIKE_UNROLL
      for (int d = 0; d <= 2 * K; ++d) rows.entries[r][r + d] = staged[(d * Steps + step) * K + r];
      rows.f[r] = staged[((2 * K + 1) * Steps + step) * K + r];
    }
    return rows;
  }

  /// Adds a ring's corners to such a leaf, which has been staged as a chain's.
  template <int Steps>
  TRISPIKE_INLINE void stage_corners(N* staged) const {
    TRISPIKE_NO_UNROLL
    for (int step = 0; matrix_.is_ring && step < Steps; ++step) {
      if (!is_at_an_end(step)) continue;
      const Step<N, K> rows = read_rows<false, true>(step);
      TRISPIKE_UNROLL
      for (int r = 0; r < K; ++r) {
        TRISPIKE_UNROLL
        for (int d = 0; d <= 2 * K; ++d) staged[(d * Steps + step) * K + r] = rows.entries[r][r + d];
      }
    }
  }

  /// Conjugates and shifts the rows. Past its end, a chain has the rows of the identity.
  TRISPIKE_INLINE Step<N, K> completed(int step, Step<N, K> rows) const {
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) {
      N(&entries)[3 * K] = rows.entries[r];
      TRISPIKE_UNROLL
      for (int c = 0; c < 3 * K; ++c) entries[c] = matrix_.conjugated ? conjugate(entries[c]) : entries[c];
      const bool exists = matrix_.is_ring || step * step_rows + (HasBlocks ? 0 : r) < left_;
      entries[K + r] = exists ? N(entries[K + r] + shift_) : N(1);
    }
    return rows;
  }

 private:
  TRISPIKE_INLINE bool is_at_an_end(int step) const {
    return (step == 0 && opens_line_) || (step + 2) * step_rows > left_;
  }

  template <bool IsNext, bool IsAtAnEnd>
  TRISPIKE_INLINE Step<N, K> read_rows(int step) const {
    Step<N, K> rows{};
    const int first_row = prevent_hoisting(step * step_rows);
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) {
      const int row = first_row + (HasBlocks ? 0 : r);
      TRISPIKE_UNROLL
      for (int c = 0; c < 3 * K; ++c) {
        if (!has_entry<K, HasBlocks>(r, c) || (IsNext && c >= K && c != K + r)) continue;
        const int d = HasBlocks ? c / K : c - r, column = row + d - reach;
        const Diagonal<N>& diagonal = matrix_.at[d];
        Index stored_row = row;
        bool exists = true;
        if constexpr (IsAtAnEnd) {
          const auto turns = [&](int i) { return i < 0 && opens_line_ ? -1 : i >= left_ ? 1 : 0; };
          exists = matrix_.is_ring ? row < left_ + step_rows : turns(row) == 0 && turns(column) == 0;
          stored_row -= rows_ * turns(matrix_.is_stored_by_column[d] ? column : row);
        }
        const Index within = HasBlocks ? r * diagonal.component + c % K * diagonal.column : 0;
        rows.entries[r][c] = exists ? diagonal.constant : N(0);
        if (exists && diagonal.array.data != nullptr)
          rows.entries[r][c] = load_global(firsts_[d] + (stored_row * diagonal.array.row + within));
      }
      if (!IsNext && (!IsAtAnEnd || row < left_))
        rows.f[r] = load_global(first_f_ + (row * f_.array.row + (HasBlocks ? r * f_.component : 0)));
    }
    return rows;
  }

  const Source& matrix_;
  const Vector<const N>& f_;
  Index rows_;
  int left_;  ///< The line's rows from the leaf's first on, as far as they matter
  bool opens_line_;
  N shift_;
  const N *first_f_, *firsts_[2 * reach + 1];
};

}  // namespace trispike::detail::wide::leaves
