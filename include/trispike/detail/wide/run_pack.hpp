// Moves the rows of several runs between a stage's arrays and SIMD packs, a run in each lane. It offers what
// OneRun does.
#pragma once

#include <trispike/detail/backend/simd_shuffles.hpp>
#include <trispike/detail/wide/one_run.hpp>

namespace trispike::detail::wide {

/// Where each lane's entries lie in one array.
template <class Scalar>
class LaneOffsets {
  using R = RealOf<Scalar>;
  using V = PackOf<Scalar>;
  static constexpr int lanes = pack_width<R>;

 public:
  template <class Function>
  void set(const Function& offset_of) {
    is_dense_ = true;
    for (int lane = 0; lane < lanes; ++lane) {
      offsets_[lane] = offset_of(lane);
      is_dense_ = is_dense_ && offsets_[lane] == offsets_[0] + lane;
    }
    const Index apart = offsets_[1] - offsets_[0];
    to_next_pack_ = apart <= longest_prefetched_line ? lanes * apart : 0;
  }

  TRISPIKE_HOST_INLINE V load(const Scalar* array) const {
    if constexpr (RealNumber<Scalar>) {
      if (is_dense_) return LaneWindow<R>::whole().load(prefetched(array + offsets_[0]));
    }
    // Consecutive calls take turns to ask for what each lane will read in the next pack.
    const auto address = reinterpret_cast<std::uintptr_t>(array);
    if (to_next_pack_ > 0)
      prefetch(address + (offsets_[address / sizeof(Scalar) % lanes] + to_next_pack_) * sizeof(Scalar));
    return gather(array, std::make_index_sequence<lanes>{});
  }

  TRISPIKE_HOST_INLINE void store(Scalar* array, const V& value) const {
    if constexpr (RealNumber<Scalar>) {
      if (is_dense_) return LaneWindow<R>::whole().store(prefetched(array + offsets_[0]), value);
    }
    TRISPIKE_UNROLL
    for (int lane = 0; lane < lanes; ++lane) store_lane(array, value, lane);
  }

  TRISPIKE_HOST_INLINE void store_lane(Scalar* array, const V& value, int lane) const {
    store_entry(array + offsets_[lane], get_lane<Scalar, R>(value, lane));
  }

 private:
  /// The next pack will want the vector after this one. A CPU does not foresee that among so many rows.
  template <class T>
  TRISPIKE_HOST_INLINE static T* prefetched(T* vector) {
    prefetch(reinterpret_cast<std::uintptr_t>(vector) + 2 * vector_bytes - 1);
    return vector;
  }
  TRISPIKE_HOST_INLINE static void prefetch(std::uintptr_t address) {
    __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(performance-no-int-to-ptr)
  }

  template <std::size_t... Lane>
  TRISPIKE_HOST_INLINE V gather(const Scalar* array, std::index_sequence<Lane...> /*lanes*/) const {
    using Vector = typename Pack<R>::Vector;
    if constexpr (RealNumber<Scalar>) {
      return Vector{array[offsets_[Lane]]...};
    } else {
      return {Vector{load_entry(array + offsets_[Lane]).real()...},
              Vector{load_entry(array + offsets_[Lane]).imag()...}};
    }
  }

  Index offsets_[lanes], to_next_pack_;
  bool is_dense_;
};

template <class N>
class RunPack {
  using Scalar = PlainOf<N>;
  using R = RealOf<Scalar>;
  using Part = typename Matrix<N>::Part;

 public:
  using Number = N;
  using V = PackOf<Scalar>;
  static constexpr int lanes = pack_width<R>;

  /// Lanes beyond the last run repeat it.
  RunPack(const Stage<N>& stage, Index pack, Index lines)
      : stage_(stage),
        live_(static_cast<int>(std::min<Index>(lanes, stage.level.runs * lines - pack * lanes))) {
    for (int lane = 0; lane < lanes; ++lane) {
      runs_[lane] = stage.run_of(pack * lanes + std::min(lane, live_ - 1), lines);
      common_steps_ = std::min(common_steps_, runs_[lane].steps);
    }
  }

  int live_lanes() const { return live_; }
  const Run& run(int lane) const { return runs_[lane]; }
  Pack<R> step_counts() const {
    Pack<R> counts;
    for (int lane = 0; lane < lanes; ++lane) counts.lanes[lane] = static_cast<R>(runs_[lane].steps);
    return counts;
  }

  TRISPIKE_HOST_INLINE static N lane_of(const V& value, int lane) { return get_lane<N, R>(value, lane); }
  TRISPIKE_HOST_INLINE static bool lane_of(const PackMask<R>& mask, int lane) { return mask[lane]; }
  template <class Function>
  static V from_lanes(const Function& function) {
    V value;
    for (int lane = 0; lane < lanes; ++lane) set_lane<R>(value, lane, N(function(lane)));
    return value;
  }

  /// Finds the steps that all lanes can read alike: those whose entries lie inside the matrix in every lane,
  /// or all of them if the lanes meet the ends of their systems at the same steps.
  void prepare_rows() {
    const Matrix<N>& matrix = stage_.matrix;
    first_inner_ = 0;
    end_inner_ = common_steps_;
    const Run& first = runs_[0];
    const bool is_tiny = matrix.is_ring && first.line.steps * matrix.stairs.rows < matrix.stairs.width();
    bool ends_alike = !is_tiny && !(matrix.is_transposed && (matrix.open_before || matrix.open_after));
    for (const Run& run : runs_)
      ends_alike = ends_alike && run.first_step == first.first_step && run.line.steps == first.line.steps;
    for (int lane = 0; !ends_alike && lane < lanes; ++lane) {
      const Run& run = runs_[lane];
      first_inner_ = std::max(first_inner_, matrix.reach_in_steps() - run.first_step);
      end_inner_ = std::min(end_inner_, run.line.steps - matrix.reach_in_steps() - run.first_step);
    }
    first_column_ = matrix.open_before ? -matrix.reach_in_steps() : -first.first_step;
    end_column_ = first.line.steps - first.first_step + (matrix.open_after ? matrix.reach_in_steps() : 0);
    for (int diagonal = -matrix.below; diagonal <= matrix.above; ++diagonal) {
      if (matrix.is_one_array && diagonal != 0) continue;
      const Part& part = matrix.parts[matrix.part_of(diagonal)];
      if (part.is_real) end_inner_ = 0;
      parts_[matrix.part_of(diagonal)].set(
          [&](int lane) { return part.origin + offset_in(part.array, lane); });
    }
    if (matrix.is_shifted) shift_ = from_lanes([&](int lane) { return matrix.shift_of(runs_[lane].line); });
  }

  template <class AnyStairs>
  TRISPIKE_HOST_INLINE void read_row(const AnyStairs& stairs, int step, int row, const Slab<V>& out) const {
    if (step < first_inner_ || step >= end_inner_) return read_edge_row(step, row, out);
    const Matrix<N>& matrix = stage_.matrix;
    const int reach_in_steps = stairs.rows == 1 ? stairs.reach : 1;
#ifndef __clang__  // Clang warns if the bounds are not constant.
    TRISPIKE_UNROLL
#endif
    for (int diagonal = -reach_in_steps; diagonal <= reach_in_steps; ++diagonal) {
      const int start = stairs.reach + diagonal * stairs.rows;
      const int first = std::max(start, 0), end = std::min(start + stairs.rows, stairs.width());
      const bool is_absent = diagonal < -matrix.below || diagonal > matrix.above ||
                             step + diagonal < first_column_ || step + diagonal >= end_column_;
      const int index = matrix.part_of(is_absent ? 0 : diagonal);
      const Part& part = matrix.parts[index];
      if (is_absent || part.array.data == nullptr) {
        const V value = broadcast<V>(is_absent ? Scalar(0) : std::bit_cast<Scalar>(part.constant));
        for (int column = first; column < end; ++column) out[column] = value;
        continue;
      }
      const Scalar* const entries = static_cast<const Scalar*>(part.array.data) +
                                    (step * part.array.row + matrix.offset_of(diagonal, row));
      for (int column = first; column < end; ++column)
        out[column] = parts_[index].load(entries + (column - start) * part.column);
    }
    if constexpr (ComplexNumber<N>) {
      for (int column = 0; matrix.conjugated && column < stairs.width(); ++column)
        out[column] = conjugate(out[column]);
    }
    if (matrix.is_shifted) out[stairs.reach + row] = out[stairs.reach + row] + shift_;
  }

  /// Calls function(entries, f) for some rows of a band, after both prepare_rows() and prepare_rhs(). What
  /// read_row() finds out for each row is found out once.
  template <int K, class Function>
  TRISPIKE_HOST_INLINE void for_band_rows(int first, int end, const Function& function) const {
    const Matrix<N>& matrix = stage_.matrix;
    const Scalar* arrays[2 * K + 1];
    Index strides[2 * K + 1];
    const LaneOffsets<Scalar>* offsets[2 * K + 1];
    V constants[2 * K + 1];
    for (int d = 0; d <= 2 * K; ++d) {
      const bool is_absent = d - K < -matrix.below || d - K > matrix.above;
      const int index = matrix.part_of(is_absent ? 0 : d - K);
      const Part& part = matrix.parts[index];
      const auto* const data = static_cast<const Scalar*>(part.array.data);
      arrays[d] = is_absent || data == nullptr ? nullptr : data + matrix.offset_of(d - K, 0);
      strides[d] = part.array.row;
      offsets[d] = &parts_[index];
      constants[d] = broadcast<V>(is_absent ? Scalar(0) : std::bit_cast<Scalar>(part.constant));
    }
    const Index first_plain = std::max(first_inner_, first_column_ + K),
                end_plain = std::min(end_inner_, end_column_ - K);
    for (int step = first; step < end; ++step) {
      V entries[2 * K + 1];
      if (step < first_plain || step >= end_plain) {
        V at_edge[2 * K + 1];
        read_row(FixedStairs<K, 1>(matrix.stairs), step, 0, {at_edge, 1});
        TRISPIKE_UNROLL
        for (int d = 0; d <= 2 * K; ++d) entries[d] = at_edge[d];
      } else {
        TRISPIKE_UNROLL
        for (int d = 0; d <= 2 * K; ++d) {
          entries[d] = arrays[d] != nullptr ? offsets[d]->load(arrays[d] + step * strides[d]) : constants[d];
          if (ComplexNumber<N> && matrix.conjugated) entries[d] = conjugate(entries[d]);
        }
        if (matrix.is_shifted) entries[K] = entries[K] + shift_;
      }
      function(entries, read_rhs(step, 0));
    }
  }

  void prepare_rhs() {
    vector_.set([&](int lane) { return offset_in(stage_.f.array, lane); });
  }
  TRISPIKE_HOST_INLINE V read_rhs(int step, int row) const {
    const Vector<const N>& f = stage_.f;
    if (step < common_steps_)
      return vector_.load(reinterpret_cast<const Scalar*>(f.array.data) +
                          (step * f.array.row + row * f.component));
    return read_edge_rhs(step, row);
  }

  template <class Wanted>
  void prepare_x(const Wanted& wanted) {
    vector_.set([&](int lane) { return offset_in(stage_.x.array, lane); });
    common_steps_ = stage_.level.run_steps;
    for (int lane = 0; lane < lanes; ++lane) {
      written_steps_[lane] = lane < live_ && wanted(lane) ? runs_[lane].steps : 0;
      common_steps_ = std::min(common_steps_, written_steps_[lane]);
    }
  }
  TRISPIKE_HOST_INLINE void write(int step, int row, const V& value) const {
    const Vector<N>& x = stage_.x;
    Scalar* const entries =
        reinterpret_cast<Scalar*>(x.array.data) + (step * x.array.row + row * x.component);
    if (step < common_steps_) return vector_.store(entries, value);
    for (int lane = 0; lane < lanes; ++lane) {
      if (step < written_steps_[lane]) vector_.store_lane(entries, value, lane);
    }
  }

 private:
  template <class T>
  Index offset_in(const Strided<T>& array, int lane) const {
    return runs_[lane].line.at.dot(array.axis) + runs_[lane].first_step * array.row;
  }

  [[gnu::noinline]] void read_edge_row(int step, int row, Slab<V> out) const {
    for (int lane = 0; lane < lanes; ++lane) {
      read_padded_row(stage_.matrix, runs_[lane], step, row,
                      [&](int column, const N& entry) { set_lane<R>(out[column], lane, entry); });
    }
  }

  [[gnu::noinline]] V read_edge_rhs(int step, int row) const {
    return from_lanes([&](int lane) {
      const Run& run = runs_[lane];
      return step < run.steps ? load_entry(stage_.f.at(run.line, run.first_step + step, row)) : N(0);
    });
  }

  const Stage<N>& stage_;
  int live_;
  int common_steps_ = stage_.level.run_steps;  ///< The steps that every lane reads, or writes
  Run runs_[lanes];
  Index first_inner_ = 0, end_inner_ = 0;
  Index first_column_ = 0,
        end_column_ = 0;  ///< The steps that those rows may hold, from the start of the run
  LaneOffsets<Scalar> parts_[2 * Matrix<N>::centre + 1], vector_;
  int written_steps_[lanes];
  V shift_;
};

}  // namespace trispike::detail::wide
