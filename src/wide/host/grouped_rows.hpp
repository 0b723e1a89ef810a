// Reads the rows of one system of real bands in groups, whatever the form of its matrix. Only a chain is read
// by columns.
#pragma once

#include <optional>
#include <trispike/detail/wide/matrix_rows.hpp>
#include <trispike/detail/wide/pack_lanes.hpp>

#include "../lone/group_reader.hpp"
#include "words.hpp"

namespace trispike::detail::wide {

template <class R>
class GroupedRows : MatrixRows<OneLane<Strict<R>>> {
  using N = Strict<R>;
  using Base = MatrixRows<OneLane<N>>;
  static constexpr int width = pack_width<R>;

 public:
  GroupedRows(const Matrix<N>& matrix, const Stairs& stairs, const Runs<OneLane<N>>& runs)
      : Base(matrix, stairs, runs), stairs_(stairs) {
    if (!matrix.is_one_array || matrix.is_symmetric || matrix.is_shifted || matrix.is_pinned() ||
        matrix.parts[Base::centre].array.data == nullptr)
      return;
    const R* const first = static_cast<const R*>(matrix.parts[Base::centre].array.data) + main_offset();
    stored_ = {
        runs.span(),        matrix.below, matrix.above, first, this->step_stride_ - this->upper_stride_,
        this->upper_stride_};
  }

  /// These store the packs that lone::read_columns() and lone::read_diagonals() would. `lines` is room for
  /// the entries of a group.
  void read_columns(int group, N* lines, Pack<R>* packs) const {
    stored_ ? lone::read_columns(*stored_, stairs_.below, stairs_.above, group, packs)
            : copy_rows(group, lines).by_columns(packs);
  }
  void read_diagonals(int group, N* lines, Pack<R>* packs) const {
    const bool is_stored = stored_ && (!this->matrix_.is_ring ||
                                       lone::is_inner_group(*stored_, stairs_.below, stairs_.above, group));
    is_stored ? lone::read_diagonals(*stored_, stairs_.below, stairs_.above, group, packs)
              : copy_rows(group, lines).by_diagonals(packs);
  }

  /// A band has more diagonals than a CPU's own prefetcher follows. This asks for a share of the rows around
  /// a step, such that the calls for all steps cover the band. If each diagonal is contiguous, the steps of a
  /// cache line take turns.
  TRISPIKE_HOST_INLINE void prefetch(int step) const {
    constexpr int line = 64 / sizeof(N);
    const Matrix<N>& matrix = this->matrix_;
    const auto main = reinterpret_cast<std::uintptr_t>(matrix.parts[Base::centre].array.data) +
                      (main_offset() + step * this->step_stride_) * sizeof(N);
    const int turn = this->step_stride_ == 1 ? step & (line - 1) : 0;
    for (int d = turn - matrix.below; d <= matrix.above; d += line)
      prefetch_to_second_cache(main +
                               (d < 0 ? -d * this->lower_stride_ : d * this->upper_stride_) * sizeof(N));
  }

 private:
  TRISPIKE_HOST_INLINE lone::GroupReader<R, true> copy_rows(int group, N* lines) const {
    const int below = stairs_.below, above = stairs_.above;
    for (int lane = 0; lane < width; ++lane) {
      const int row = group * width + lane;
      N* const line = lines + Index{lane} * stairs_.width();
      row < this->runs_.span() ? Base::template read<AnyForm>(stairs_, row, 0, {line, 1})
                               : clear_words(line, stairs_.width());
    }
    return {{width, below, above, &lines[below].value, below + above, 1}, below, above, 0};
  }

  Index main_offset() const { return Base::offsets_[Base::centre][0]; }

  Stairs stairs_;
  std::optional<LoneBand<R>> stored_;  ///< If every entry is a stored number
};

}  // namespace trispike::detail::wide
