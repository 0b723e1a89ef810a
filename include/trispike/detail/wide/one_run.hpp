// Moves the rows of one run between a stage's arrays and plain numbers. A CPU also has RunPack, which moves
// those of several runs.
#pragma once

#include <trispike/detail/wide/stage.hpp>

namespace trispike::detail::wide {

/// Calls put(column, entry) for each entry of a run's row. Beyond the run, rows are those of the identity.
template <class N, class Put>
TRISPIKE_INLINE void read_padded_row(const Matrix<N>& matrix, const Run& run, int step, int row,
                                     const Put& put) {
  if (step < run.steps) return matrix.read_row(run.line, run.first_step + step, row, put);
  for (int column = 0; column < matrix.stairs.width(); ++column)
    put(column, N(column == matrix.stairs.reach + row ? 1 : 0));
}

template <class N>
class OneRun {
 public:
  using Number = N;
  using V = N;
  static constexpr int lanes = 1;

  TRISPIKE_INLINE OneRun(const Stage<N>& stage, Index pack, Index lines)
      : stage_(stage), run_(stage.run_of(pack, lines)) {}

  TRISPIKE_INLINE static constexpr int live_lanes() { return 1; }
  TRISPIKE_INLINE const Run& run(int /*lane*/) const { return run_; }
  TRISPIKE_INLINE RealOf<V> step_counts() const { return run_.steps; }

  TRISPIKE_INLINE static N lane_of(const V& value, int /*lane*/) { return value; }
  TRISPIKE_INLINE static bool lane_of(bool mask, int /*lane*/) { return mask; }
  /// The number whose lanes are function(lane).
  template <class Function>
  TRISPIKE_INLINE static V from_lanes(const Function& function) {
    return function(0);
  }

  TRISPIKE_INLINE void prepare_rows() const {}
  template <class AnyStairs>
  TRISPIKE_INLINE void read_row(const AnyStairs& /*stairs*/, int step, int row, const Slab<V>& out) const {
    read_padded_row(stage_.matrix, run_, step, row, [&](int column, const N& entry) { out[column] = entry; });
  }

  TRISPIKE_INLINE void prepare_rhs() const {}
  TRISPIKE_INLINE V read_rhs(int step, int row) const {
    return step < run_.steps ? load_entry(stage_.f.at(run_.line, run_.first_step + step, row)) : N(0);
  }

  /// x is written only in lanes for which wanted(lane) holds.
  template <class Wanted>
  TRISPIKE_INLINE void prepare_x(const Wanted& wanted) {
    is_wanted_ = wanted(0);
  }
  TRISPIKE_INLINE void write(int step, int row, const V& value) const {
    if (is_wanted_ && step < run_.steps)
      store_entry(stage_.x.at(run_.line, run_.first_step + step, row), value);
  }

 private:
  const Stage<N>& stage_;
  Run run_;
  bool is_wanted_ = false;
};

}  // namespace trispike::detail::wide
