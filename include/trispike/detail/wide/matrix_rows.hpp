// Reads the rows of the user's matrix for an item's runs.
#pragma once

#include <trispike/detail/wide/runs.hpp>

namespace trispike::detail::wide {

/// Beyond a run's steps, rows are those of the identity.
template <class N>
TRISPIKE_INLINE N read_padded_entry(const Matrix<N>& matrix, const Stairs& stairs, const Run& run, int step,
                                    int row, int column) {
  return step < run.steps ? matrix.read_entry(stairs, run.line, run.first_step + step, row, column)
                          : N(column == stairs.below + row ? 1 : 0);
}

/// Most rows are plain: all lanes find their entries at the same distances from their own offsets. The others
/// are read lane by lane.
template <class Lanes>
class MatrixRows {
  using N = typename Lanes::Number;
  using V = typename Lanes::V;
  using Part = typename Matrix<N>::Part;

 public:
  TRISPIKE_APART MatrixRows(const Matrix<N>& matrix, const Stairs& /*stairs*/, const Runs<Lanes>& runs)
      : matrix_(matrix), runs_(runs) {
    find_plain_rows();
    for (int index = 0; index <= 2 * centre; ++index) {
      const Part& part = matrix.parts[index];
      if (part.array.data == nullptr) continue;
      if (part.is_real || (ComplexNumber<N> && matrix.is_hermitian)) end_plain_ = 0;
      offsets_[index].set([&](int lane) {
        return part.origin + part.array.offset_of(runs[lane].line.at) +
               runs[lane].first_step * part.array.row;
      });
    }
    if (matrix.is_shifted) shift_ = runs.gather([&](const Run& run) { return matrix.shift_of(run.line); });
  }

  template <class Known>
  TRISPIKE_INLINE void read(const Stairs& stairs, int step, int row, const Slab<V>& out) const {
    if (!is_plain(step)) return read_by_lanes<Known>(stairs, step, row, out);
    // The diagonals that this row has inside the matrix
    const int first = Kokkos::max(-matrix_.below, first_column_ - step),
              last = Kokkos::min(matrix_.above, end_column_ - 1 - step);
    if (stairs.rows == 1 && (stairs.reach() > centre || matrix_.is_one_array)) {
      read_band<Known>(stairs, step, first, last, out);
    } else {
      read_parts<Known>(stairs, step, row, first, last, out);
    }
    if (ComplexNumber<N> && matrix_.conjugated)
      repeat<Known>(0, stairs.width(), [&](int c) TRISPIKE_INLINE_LAMBDA { out[c] = conjugate(out[c]); });
    add_shift(stairs, row, out);
  }

 protected:
  static constexpr int centre = Matrix<N>::centre;

  TRISPIKE_INLINE bool is_plain(int step) const {
    return step >= first_plain_ && step < end_plain_ && (step < first_pinned_ || step > last_pinned_);
  }
  TRISPIKE_INLINE bool is_stored(int diagonal) const {
    return diagonal >= -matrix_.below && diagonal <= matrix_.above;
  }

  TRISPIKE_INLINE void add_shift(const Stairs& stairs, int row, const Slab<V>& out) const {
    if (matrix_.is_shifted) out[stairs.below + row] = out[stairs.below + row] + shift_;
  }

  /// Rows near an end are plain too, if all lanes meet that end at the same step and nothing wraps in memory.
  TRISPIKE_INLINE void find_plain_rows() {
    const Run& first = runs_[0];
    const bool is_open = matrix_.open_before || matrix_.open_after;
    bool ends_alike = !((matrix_.is_transposed || matrix_.is_symmetric) && is_open);
    Index first_plain = 0, end_plain = runs_.span();
    for (int lane = 0; lane < Lanes::count; ++lane) {
      const Run& run = runs_[lane];
      ends_alike = ends_alike && run.first_step == first.first_step && run.line.steps == first.line.steps;
      end_plain = Kokkos::min(end_plain, Index{matrix_.entries_meet(run.line) ? 0 : run.steps});
      const Index pinned = run.line.pinned - run.first_step;
      if (pinned < 0 || pinned >= run.steps) continue;
      first_pinned_ = Kokkos::min(first_pinned_, static_cast<int>(pinned));
      last_pinned_ = Kokkos::max(last_pinned_, static_cast<int>(pinned));
    }
    for (int lane = 0; !ends_alike && lane < Lanes::count; ++lane) {
      const Run& run = runs_[lane];
      first_plain = Kokkos::max(first_plain, matrix_.below - run.first_step);
      end_plain = Kokkos::min(end_plain, run.line.steps - matrix_.above - run.first_step);
    }
    first_plain_ = static_cast<int>(first_plain);
    end_plain_ = static_cast<int>(Kokkos::max(end_plain, Index{0}));
    const Index before = matrix_.open_before ? far : first.first_step,
                after = matrix_.open_after ? far : first.line.steps - first.first_step;
    first_column_ = -static_cast<int>(Kokkos::min(before, Index{far}));
    end_column_ = static_cast<int>(Kokkos::clamp(after, Index{0}, Index{far}));
  }

  template <class Known>
  TRISPIKE_INLINE void read_band(const Stairs& stairs, int step, int first, int last,
                                 const Slab<V>& out) const {
    const N* const main = static_cast<const N*>(matrix_.parts[centre].array.data) + step * step_stride_;
    const auto read_at = [&](int d) TRISPIKE_INLINE_LAMBDA {
      return offsets_[centre].load(main + (d < 0 ? -d * lower_stride_ : d * upper_stride_));
    };
    if (first <= -stairs.below && last >= stairs.above) {
      repeat<Known>(-stairs.below, 0,
                    [&](int d) TRISPIKE_INLINE_LAMBDA { out[stairs.below + d] = read_at(d); });
      repeat<Known>(0, stairs.above + 1,
                    [&](int d) TRISPIKE_INLINE_LAMBDA { out[stairs.below + d] = read_at(d); });
      return;
    }
    repeat<Known>(-stairs.below, stairs.above + 1, [&](int d) TRISPIKE_INLINE_LAMBDA {
      out[stairs.below + d] = d < first || d > last ? constant<V>(0) : read_at(d);
    });
  }

  template <class Known>
  TRISPIKE_INLINE void read_parts(const Stairs& stairs, int step, int row, int first, int last,
                                  const Slab<V>& out) const {
    repeat<Known>(-stairs.steps_below(), stairs.steps_above() + 1, [&](int d) TRISPIKE_INLINE_LAMBDA {
      const Slab<V> block = out.from(stairs.below + d * stairs.rows);
      const bool is_absent = d < first || d > last;
      const int index = matrix_.part_of(is_absent ? 0 : d);
      const Part& part = matrix_.parts[index];
      if (is_absent || part.array.data == nullptr) {
        const V value = Lanes::in_all(is_absent ? N(0) : part.constant);
        return repeat<Known>(0, stairs.rows, [&](int c) TRISPIKE_INLINE_LAMBDA { block[c] = value; });
      }
      const N* const entries =
          static_cast<const N*>(part.array.data) + (step * part.array.row + matrix_.offset_of(d, row));
      repeat<Known>(0, stairs.rows, [&](int c) TRISPIKE_INLINE_LAMBDA {
        block[c] = offsets_[index].load(entries + c * part.column);
      });
    });
  }

  /// A fixed form's row must not have its address taken, or it would leave the registers.
  template <class Known>
  TRISPIKE_INLINE void read_by_lanes(const Stairs& stairs, int step, int row, const Slab<V>& out) const {
    if constexpr (Known::is_fixed) {
      V entries[Known::of().stairs.width()];
      read_apart(stairs, step, row, {entries, 1});
      repeat<Known>(0, stairs.width(), [&](int c) TRISPIKE_INLINE_LAMBDA { out[c] = entries[c]; });
    } else {
      read_apart(stairs, step, row, out);
    }
  }

  TRISPIKE_APART void read_apart(Stairs stairs, int step, int row, Slab<V> out) const {
    int lacking = 0;
    for (int lane = 0; lane < Lanes::count; ++lane) lacking += step >= runs_[lane].steps ? 1 : 0;
    for (int c = 0; c < stairs.width(); ++c) {
      out[c] = lacking == Lanes::count ? constant<V>(c == stairs.below + row ? 1 : 0)
                                       : runs_.gather([&](const Run& run) {
                                           return read_padded_entry(matrix_, stairs, run, step, row, c);
                                         });
    }
  }

  /// Beyond any run and any band, yet a sum of two such fits an int.
  static constexpr int far = (1 << 30) - 1;

  const Matrix<N>& matrix_;
  const Runs<Lanes>& runs_;
  Index step_stride_ = matrix_.parts[centre].array.row;
  Index lower_stride_ = matrix_.is_one_array ? matrix_.offset_of(-1, 0) : 0,
        upper_stride_ = matrix_.is_one_array ? matrix_.offset_of(1, 0) : 0;
  int first_plain_, end_plain_, first_pinned_ = far, last_pinned_ = -1;
  int first_column_, end_column_;  ///< The steps that plain rows may hold, from the start of the run
  typename Lanes::Offsets offsets_[2 * centre + 1] = {};
  V shift_ = constant<V>(0);
};

/// The class that reads rows for these lanes
template <class Lanes>
struct RowReader {
  using Type = MatrixRows<Lanes>;
};

}  // namespace trispike::detail::wide
