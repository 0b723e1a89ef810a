// Takes columns through the factors on a CPU, from end to end, with one in each SIMD lane. A thread has a
// panel of neighbouring columns at a time. Its rows pass through the thread's scratch, a block at a time.
#pragma once

#include <trispike/detail/backend/simd_rows.hpp>
#include <trispike/detail/lean/cpu/tuning.hpp>
#include <trispike/detail/wide/certificate.hpp>

#include "factors.hpp"

namespace trispike::detail::one_matrix {

/// Some neighbouring columns along axis 0.
struct ColumnPanel {
  Coordinates first;
  Index id;
  int count;
};

/// The scratch for one pack of columns.
template <class Scalar>
struct PackScratch {
  static constexpr int block = host_block_rows(sizeof(RealOf<Scalar>));
  /// Room for the rows that B reaches before the column, and for the state of a sweep.
  static constexpr int margin = widest_stencil, state_words = 4 * widest_stencil + 1;

  /// In packs. It is odd, so that a row of neighbouring packs does not fall into one set of the cache.
  static constexpr Index words(Index rows) {
    return (state_words + margin + ((rows - 1) / block + 2) * block) | 1;
  }
  static constexpr std::size_t bytes(Index rows) {
    return HostScratch::rounded(words(rows) * sizeof(PackOf<Scalar>));
  }
};

/// V is the scalar, for one column at a time, or its pack. Both round alike.
template <class Scalar, class V, class C, int K>
class ColumnPanels {
  using R = RealOf<V>;
  using Room = PackScratch<Scalar>;
  static constexpr int M = partition_rows<Scalar>, B = Room::block, margin = Room::margin;
  static constexpr bool has_packs = !std::is_same_v<V, Scalar>;
  static constexpr int width = has_packs ? pack_width<RealOf<Scalar>> : 1;
  static_assert(M % B == 0 && K + widest_stencil <= B);

 public:
  const Columns<Scalar>& columns;
  const MultiplierRows<C>& multiplier;
  const Table<C, K, M>& table;
  bool is_ring, is_interleaved;
  ColumnPanel panel;
  V* memory;

  /// Returns whether all columns are solved.
  bool solve() const {
    const Findings findings = table.summary->findings;
    for (int pack = 0; pack < packs(); ++pack) state(pack) = {};
    if (findings.is_certified) {
      for (int block = 0; block <= blocks(); ++block) {
        for (int pack = 0; pack < packs(); ++pack) {
          read(pack, block);
          if (block > 0)
            findings.has_exchanges ? sweep_down<true>(pack, block - 1) : sweep_down<false>(pack, block - 1);
        }
      }
    }
    bool are_solved = true;
    for (int pack = 0; pack < packs(); ++pack) are_solved &= conclude(pack, findings.is_certified);
    for (int block = blocks() - 1; findings.is_certified && block >= 0; --block) {
      for (int pack = 0; pack < packs(); ++pack)
        findings.has_exchanges ? sweep_up<2 * K>(pack, block) : sweep_up<K>(pack, block);
    }
    return are_solved;
  }

 private:
  struct State {
    V window[K], ends[K], later[2 * K];
    R size;  ///< The sum of all |w|
  };
  static_assert(sizeof(State) <= Room::state_words * sizeof(V));

  int rows() const { return table.rows; }
  int blocks() const { return (rows() - 1) / B + 1; }
  int packs() const { return (panel.count - 1) / width + 1; }
  int live(int pack) const { return std::min(width, panel.count - pack * width); }
  State& state(int pack) const { return *reinterpret_cast<State*>(memory + pack * Room::words(rows())); }
  /// Row i of the input. w[i] later takes the place of row i - margin.
  V* rows_of(int pack) const { return memory + pack * Room::words(rows()) + (Room::state_words + margin); }

  template <class T>
  LaneRows<T> lanes_of(const Strided<T>& array, int pack, int row) const {
    return LaneRows<T>{array.at(panel.first.index, 0), array.axis[0], array.row}.from(pack * width, row);
  }
  Lookahead ahead(int direction) const {
    if (is_interleaved) return {0, direction * B};
    return rows() <= longest_prefetched_column ? Lookahead{packs() * width, 0}
                                               : Lookahead{0, direction * prefetched_rows};
  }

  /// Sets a whole block. What is beyond `count` rows is zero.
  template <class T, class Out>
  TRISPIKE_HOST_INLINE void read_rows(const Strided<const T>& array, int pack, int first, int count,
                                      Out* out) const {
    const LaneRows<const T> lanes = lanes_of(array, pack, count > 0 ? first : 0);
    if constexpr (has_packs) {
      if (count >= B && live(pack) == width && lanes.template reads_whole<B>(out, ahead(1))) return;
      lanes.read(SameRows{{0, std::clamp(count, 0, B)}, live(pack)}, B, out, ahead(1));
    } else {
      for (int k = 0; k < B; ++k) out[k] = k < count ? load_entry(lanes.at(0, k)) : T(0);
    }
  }

  void read(int pack, int block) const {
    const int first = block * B;
    V* const own = rows_of(pack);
    read_rows(columns.input, pack, first, rows() - first, own + first);
    if (multiplier.weights.data != nullptr) {
      decltype(spread<V>(C())) weights[B];
      read_rows(multiplier.weights, pack, first, rows() - first, weights);
      for (int k = 0; k < B; ++k) own[first + k] = times(weights[k], own[first + k]);
    }
    if (multiplier.reach > 0 && (block == 0 || (multiplier.is_ring && block + 1 == blocks())))
      read_beyond(pack, block);
    if (multiplier.is_ring && block == blocks()) read_beyond(pack, block);
  }

  /// The rows that B reaches beyond the column's ends.
  [[gnu::noinline]] void read_beyond(int pack, int block) const {
    V* const own = rows_of(pack);
    V wrapped[B];
    if (block == 0) {
      read_rows(columns.input, pack, rows() - multiplier.reach, multiplier.is_ring ? multiplier.reach : 0,
                wrapped);
      std::copy_n(wrapped, multiplier.reach, own - multiplier.reach);
    }
    if (!multiplier.is_ring || block + 1 < blocks()) return;
    read_rows(columns.input, pack, 0, multiplier.reach, wrapped);
    std::copy_n(wrapped, multiplier.reach, own + rows());
  }

  template <int Reach>
  TRISPIKE_HOST_INLINE void multiply(const V* input, int first, int count, V* f) const {
    const int step = multiplier.is_constant ? 0 : 2 * Reach + 1;
    const C* entries = multiplier.is_constant ? multiplier.constants + (widest_stencil - Reach)
                                              : multiplier.entries + first * step;
    for (int k = 0; k < count; ++k, entries += step) {
      V sum = constant<V>(0);
      TRISPIKE_UNROLL
      for (int c = 0; c <= 2 * Reach; ++c) sum = add_term(entries[c], input[first + k + c - Reach], sum);
      f[k] = sum;
    }
  }

  /// Returns where the right-hand sides of some rows are: in the scratch, or in `room`.
  TRISPIKE_HOST_INLINE const V* rhs_of(int pack, int first, int count, V* room) const {
    const V* f = rows_of(pack) + first;
    if (multiplier.is_shared()) f = multiplied(rows_of(pack), first, count, room);
    if (!ComplexNumber<C> || !columns.conjugated) return f;
    for (int k = 0; k < count; ++k) room[k] = conjugate(f[k]);
    return room;
  }
  [[gnu::noinline]] const V* multiplied(const V* input, int first, int count, V* room) const {
    if (multiplier.reach == 0) multiply<0>(input, first, count, room);
    if (multiplier.reach == 1) multiply<1>(input, first, count, room);
    if (multiplier.reach == 2) multiply<2>(input, first, count, room);
    if (multiplier.reach > 2) multiply<widest_stencil>(input, first, count, room);
    return room;
  }

  [[gnu::noinline]] void start(int pack) const {
    State& own = state(pack);
    V room[K];
    const V* const f = rhs_of(pack, 0, K, room);
    for (int r = 0; r < K; ++r) {
      own.ends[r] = times(R(table.summary->first_scale[r]), f[r]);
      own.size = own.size + magnitude(own.ends[r]);
      if (!is_ring) own.window[r] = own.ends[r];
    }
  }

  template <bool Exchanges>
  TRISPIKE_HOST_INLINE void sweep_down(int pack, int block) const {
    if (block == 0) start(pack);
    const int first = block * B, within = first % M;
    const Partition<C, K, M>& partition = table.partitions[first / M];
    State& own = state(pack);
    V room[B], window[K], w[B];
    const V* const f = rhs_of(pack, first + K, B, room);
    std::copy_n(own.window, K, window);
    R size(0);
    TRISPIKE_UNROLL
    for (int k = 0; k < B; ++k)
      size = size + magnitude(w[k] = partition.template down<Exchanges>(within + k, f[k], window));
    TRISPIKE_UNROLL
    for (int k = 0; k < B; ++k) rows_of(pack)[first + k - margin] = w[k];
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) own.window[r] = window[r];
    own.size = own.size + size;
    // Summing each block by itself keeps the rounding of a long ring small.
    for (int b = 0; is_ring && b < K; ++b) {
      V sum = constant<V>(0);
      TRISPIKE_UNROLL
      for (int k = 0; k < B; ++k) sum = add_term(partition.border[within + k][b], w[k], sum);
      own.ends[b] = own.ends[b] + sum;
    }
  }

  MaskOf<V> is_moderate(int pack) const { return state(pack).size <= R(wide::moderate_size<V>); }
  static bool lane_of(const MaskOf<V>& mask, [[maybe_unused]] int lane) {
    if constexpr (has_packs) {
      return mask[lane];
    } else {
      return mask;
    }
  }

  bool conclude(int pack, bool is_certified) const {
    if (is_ring && is_certified) close_ring(table.summary->closing, state(pack).ends);
    const Systems& systems = columns.systems;
    const MaskOf<V> moderate = is_moderate(pack);
    for (int lane = 0; lane < live(pack); ++lane) {
      const Index number = systems.number(panel.id + pack * width + lane);
      const bool is_solved = is_certified && lane_of(moderate, lane);
      columns.leftovers.outcomes[number] = is_solved ? Outcome::solved : Outcome::refused;
      systems.status[number] = Status::Ok;
      if (!is_solved && multiplier.exists()) store_rhs(pack, lane);
    }
    return is_certified && all(moderate);
  }

  [[gnu::noinline]] void store_rhs(int pack, int lane) const {
    const auto column = [&]<class T>(const Strided<T>& array) {
      return StridedRows<T>{array.data != nullptr ? lanes_of(array, pack, 0).at(lane, 0) : nullptr,
                            array.row};
    };
    for (int row = 0; row < rows(); ++row)
      column(columns.x).set(
          row, rhs_of_row(multiplier, column(columns.input), column(multiplier.weights), row, rows()));
  }

  template <int Later>
  TRISPIKE_HOST_INLINE void sweep_up(int pack, int block) const {
    const int first = block * B, within = first % M;
    const Partition<C, K, M>& partition = table.partitions[first / M];
    State& own = state(pack);
    const V* const w = rows_of(pack) + (first - margin);
    V x[B], later[Later];
    TRISPIKE_UNROLL
    for (int c = 0; c < Later; ++c) later[c] = own.later[c];
    TRISPIKE_UNROLL
    for (int k = B - 1; k >= 0; --k)
      x[k] = partition.up(within + k, is_ring ? add_terms(partition.spike[within + k], own.ends, w[k]) : w[k],
                          later);
    TRISPIKE_UNROLL
    for (int c = 0; c < Later; ++c) own.later[c] = later[c];
    if (is_ring && block == 0) std::copy_n(own.ends, K, x);
    for (int k = 0; ComplexNumber<C> && columns.conjugated && k < B; ++k) x[k] = conjugate(x[k]);
    write(pack, first, x);
  }

  TRISPIKE_HOST_INLINE void write(int pack, int first, const V (&x)[B]) const {
    const LaneRows<Scalar> lanes = lanes_of(columns.x, pack, first);
    const int count = std::min(B, rows() - first);
    const MaskOf<V> is_solved = is_moderate(pack);
    if constexpr (has_packs) {
      if (all(is_solved)) return lanes.write(SameRows{{0, count}, live(pack)}, B, x, ahead(-1));
      RowsByLane<width> allowed;
      for (int lane = 0; lane < width; ++lane)
        allowed.rows[lane] = {0, lane < live(pack) && is_solved[lane] ? count : 0};
      lanes.write(allowed, B, x, {});
    } else {
      for (int k = 0; is_solved && k < count; ++k) store_entry(lanes.at(0, k), x[k]);
    }
  }
};

}  // namespace trispike::detail::one_matrix
