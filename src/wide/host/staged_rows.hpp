// Reads the rows of a matrix for a CPU's real packs. Where each entry of a step is followed in memory by that
// of the next step, it transposes a vector from each lane, and so has that entry for as many steps as a pack
// has lanes. Gathers would be slower, since a row reads more cache lines than the first cache has ways.
#pragma once

#include <trispike/detail/wide/matrix_rows.hpp>
#include <trispike/detail/wide/pack_lanes.hpp>

namespace trispike::detail::wide {

template <class N>
class StagedRows : MatrixRows<PackLanes<N>> {
  using Lanes = PackLanes<N>;
  using Base = MatrixRows<Lanes>;
  using R = typename Lanes::R;
  using V = typename Lanes::V;
  static constexpr int lanes = Lanes::count, most_entries = staged_bytes / (lanes * sizeof(V));

 public:
  [[gnu::noinline]] StagedRows(const Matrix<N>& matrix, const Stairs& stairs, const Runs<Lanes>& runs)
      : Base(matrix, stairs, runs), is_staged_(find_entries(stairs)) {}

  template <class Known>
  TRISPIKE_HOST_INLINE void read(const Stairs& stairs, int step, int row, const Slab<V>& out) const {
    if (!is_staged_ || !this->is_plain(step)) return Base::template read<Known>(stairs, step, row, out);
    if (step >= staged_from_ + lanes) stage(stairs, step);
    // The steps of a square take turns to ask for what each lane will read later.
    const int turn = step - staged_from_, first = row * stairs.width(),
              later = staged_from_ + prefetched_bytes / int{sizeof(R)};
    const Index ahead =
        (offsets_[turn] + (later < this->runs_.span() ? later : later + to_next_item_)) * Index{sizeof(R)};
    repeat<Known>(0, stairs.width(), [&](int c) TRISPIKE_INLINE_LAMBDA {
      out[c] = squares_[first + c][turn];
      prefetch_to_second_cache(reinterpret_cast<std::uintptr_t>(starts_[first + c]) + ahead);
    });
    this->add_shift(stairs, row, out);
  }

 private:
  /// Returns whether the matrix suits this reader. Its arrays must all have the same strides.
  bool find_entries(const Stairs& stairs) {
    const Matrix<N>& matrix = this->matrix_;
    const auto& of_main = Base::offsets_[Base::centre];
    // A higher level makes a reader too, with the stairs of its tips, and never uses it.
    const bool has_tips = stairs.rows > stairs.reach();
    if (has_tips || Index{stairs.rows} * stairs.width() > most_entries || of_main[1] == of_main[0] + 1 ||
        of_main.is_uniform())
      return false;
    for (int lane = 0; lane < lanes; ++lane) offsets_[lane] = of_main[lane] - of_main[0];
    to_next_item_ = lanes * offsets_[1] - this->runs_.span();
    for (int row = 0, entry = 0; row < stairs.rows; ++row) {
      for (int d = -stairs.steps_below(); d <= stairs.steps_above(); ++d) {
        const int stored = this->is_stored(d) ? d : 0, index = matrix.part_of(stored);
        const auto& part = matrix.parts[index];
        if (part.array.data == nullptr || part.array.row != 1) return false;
        const auto& own = Base::offsets_[index];
        for (int lane = 0; index != Base::centre && lane < lanes; ++lane) {
          if (own[lane] - own[0] != offsets_[lane]) return false;
        }
        const R* const start =
            static_cast<const R*>(part.array.data) + (own[0] + matrix.offset_of(stored, row));
        for (int within = 0; within < stairs.rows; ++within) starts_[entry++] = start + within * part.column;
      }
    }
    return true;
  }

  /// Entries outside the matrix are zero, and are not read.
  [[gnu::noinline]] void stage(const Stairs stairs, int step) const {
    staged_from_ = step;
    for (int row = 0, entry = 0; row < stairs.rows; ++row) {
      for (int d = -stairs.steps_below(); d <= stairs.steps_above(); ++d) {
        const int end = this->is_stored(d) ? std::min(this->end_plain_, this->end_column_ - d) : 0;
        const LaneWindow<R> window(
            {std::max(this->first_column_ - d, step) - step, std::max(end, step) - step});
        for (int within = 0; within < stairs.rows; ++within, ++entry) {
          window.is_whole() ? load_square(LaneWindow<R>::whole(), entry, step)
                            : load_square(window, entry, step);
        }
      }
    }
  }

  TRISPIKE_HOST_INLINE void load_square(const LaneWindow<R>& window, int entry, int step) const {
    V square[lanes];
    TRISPIKE_UNROLL
    for (int lane = 0; lane < lanes; ++lane)
      square[lane] = window.load(starts_[entry] + (offsets_[lane] + step));
    transpose(square);
    TRISPIKE_UNROLL
    for (int turn = 0; turn < lanes; ++turn) squares_[entry][turn] = square[turn];
  }

  mutable V squares_[most_entries][lanes];  ///< By a step's row and its column, and then by step
  const R* starts_[most_entries];           ///< Where the first lane has each entry of its first step
  Index offsets_[lanes], to_next_item_;
  mutable int staged_from_ = -lanes;
  bool is_staged_;
};

template <RealNumber N>
struct RowReader<PackLanes<N>> {
  using Type = StagedRows<N>;
};

}  // namespace trispike::detail::wide
