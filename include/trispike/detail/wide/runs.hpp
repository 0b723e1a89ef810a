// Moves the rows of an item's runs between a stage's arrays and the numbers that a worker computes with.
// Those numbers have a lane for each run: `Lanes` is OneLane, or a CPU's PackLanes.
#pragma once

#include <trispike/detail/wide/stage.hpp>
#include <trispike/detail/wide/workers.hpp>

namespace trispike::detail::wide {

template <class N>
struct OneLane {
  using Number = N;
  using V = N;
  static constexpr int count = 1;

  template <class T>
  TRISPIKE_INLINE static T lane_of(const T& value, int /*lane*/) {
    return value;
  }
  TRISPIKE_INLINE static void set_lane(V& value, int /*lane*/, const N& number) { value = number; }
  TRISPIKE_INLINE static V in_all(const N& number) { return number; }

  /// Where each lane's entries lie in one array.
  struct Offsets {
    Index offset;

    template <class Function>
    TRISPIKE_INLINE void set(const Function& offset_of) {
      offset = offset_of(0);
    }
    TRISPIKE_INLINE Index operator[](int /*lane*/) const { return offset; }
    TRISPIKE_INLINE V load(const N* array) const { return load_entry(array + offset); }
    TRISPIKE_INLINE void store(N* array, const V& value) const { store_entry(array + offset, value); }
    TRISPIKE_INLINE void store_lane(N* array, const V& value, int /*lane*/) const { store(array, value); }
  };
};

/// The runs of an item whose systems are wanted. Each of the other lanes repeats a wanted run.
template <class Lanes>
class Runs {
  using N = typename Lanes::Number;
  using V = typename Lanes::V;
  static constexpr int lanes = Lanes::count;

 public:
  TRISPIKE_APART Runs(const Stage<N>& stage, Index item, Wanted wanted) {
    const auto range = stage.runs_of(item);
    int any = 0;
    for (int lane = 0; lane < lanes && lane < range.second; ++lane) {
      const Index count = range.first + lane;
      if (!stage.is_wanted(wanted, count < stage.shape().lines ? count : count % stage.shape().lines))
        continue;
      runs_[lane] = stage.run_at(count);
      if (runs_[lane].span == 0) continue;
      live_ |= 1U << lane;
      span_ = Kokkos::max(span_, runs_[lane].span);
      any = lane;
    }
    for (int lane = 0; lanes > 1 && live_ != 0 && lane < lanes; ++lane) {
      if (!is_live(lane)) runs_[lane] = runs_[any];
    }
  }

  TRISPIKE_INLINE bool is_full() const { return live_ == (1U << lanes) - 1; }
  TRISPIKE_INLINE bool is_empty() const { return live_ == 0; }
  TRISPIKE_INLINE bool is_live(int lane) const { return (live_ >> lane) % 2 != 0; }
  TRISPIKE_INLINE int span() const { return span_; }
  TRISPIKE_INLINE const Run& operator[](int lane) const { return runs_[lane]; }

  /// Calls function(lane, run) for each live lane.
  template <class Function>
  TRISPIKE_INLINE void for_each(const Function& function) const {
    for (int lane = 0; lane < lanes; ++lane) {
      if (lanes == 1 || is_live(lane)) function(lane, runs_[lane]);
    }
  }

  /// The number whose lanes are function(run).
  template <class Function>
  TRISPIKE_INLINE V gather(const Function& function) const {
    V value;
    for (int lane = 0; lane < lanes; ++lane) Lanes::set_lane(value, lane, function(runs_[lane]));
    return value;
  }

 private:
  Run runs_[lanes] = {};
  unsigned live_ = 0;
  int span_ = 0;
};

/// The factor on each lane's f and candidate.
template <class Lanes, class N>
TRISPIKE_APART auto units_of(const Stage<N>& stage, const Runs<Lanes>& runs) {
  return real_part(runs.gather([&](const Run& run) { return N(unit_of<N>(stage.progress(run.slot))); }));
}

/// A vector at the runs of the lowest level. It is zero beyond their steps, and at a pin.
template <class Lanes>
class VectorRows {
  using N = typename Lanes::Number;
  using V = typename Lanes::V;

 public:
  /// A vector of the workspace is indexed by slot, and the user's by the system's coordinates.
  template <class T>
  TRISPIKE_APART VectorRows(const Runs<Lanes>& runs, const Vector<T>& vector, bool by_slot)
      : runs_(runs),
        data_(const_cast<N*>(vector.array.data)),
        step_(vector.array.row),
        component_(vector.component),
        common_steps_(runs.span()) {
    offsets_.set([&](int lane) {
      const Run& run = runs[lane];
      return (by_slot ? run.slot * vector.array.axis[0] : vector.array.offset_of(run.line.at)) +
             run.first_step * step_;
    });
    for (int lane = 0; lane < Lanes::count; ++lane) {
      const Run& run = runs[lane];
      const Index pinned = run.line.pinned - run.first_step;
      common_steps_ = Kokkos::min(common_steps_,
                                  pinned >= 0 && pinned < run.steps ? static_cast<int>(pinned) : run.steps);
    }
  }

  TRISPIKE_INLINE V read(int step, int row) const {
    return step < common_steps_ ? offsets_.load(at(step, row)) : read_by_lanes(step, row);
  }

  TRISPIKE_INLINE void write(int step, int row, const V& value) const {
    step < common_steps_&& runs_.is_full() ? offsets_.store(at(step, row), value)
                                           : write_lanes(step, row, value, ~0U);
  }

  /// Only the live lanes whose bits are set are written.
  TRISPIKE_APART void write_lanes(int step, int row, const V value, unsigned chosen) const {
    runs_.for_each([&](int lane, const Run& run) TRISPIKE_INLINE_LAMBDA {
      if ((chosen >> lane) % 2 != 0 && step < run.steps)
        offsets_.store_lane(at(step, row), is_pinned(run, step) ? constant<V>(0) : value, lane);
    });
  }

 private:
  TRISPIKE_INLINE N* at(int step, int row) const { return data_ + (step * step_ + row * component_); }
  TRISPIKE_INLINE static bool is_pinned(const Run& run, int step) {
    return run.first_step + step == run.line.pinned;
  }

  TRISPIKE_APART V read_by_lanes(int step, int row) const {
    V value;
    for (int lane = 0; lane < Lanes::count; ++lane) {
      const Run& run = runs_[lane];
      Lanes::set_lane(
          value, lane,
          step < run.steps && !is_pinned(run, step) ? load_entry(at(step, row) + offsets_[lane]) : N(0));
    }
    return value;
  }

  const Runs<Lanes>& runs_;
  N* data_;
  Index step_, component_;
  int common_steps_;
  typename Lanes::Offsets offsets_;
};

}  // namespace trispike::detail::wide
