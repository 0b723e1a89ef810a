// Moves a partition of each of a team's columns between memory and its threads' registers, and multiplies it
// by B on the way. Where columns are contiguous, a group of threads reads along one column at a time, and
// then transposes its square through scratch.
#pragma once

#include <trispike/detail/backend/scratch_copies.hpp>
#include <trispike/detail/core/tile_index.hpp>

#include "factors.hpp"

namespace trispike::detail::one_matrix {

/// What the first K rows of a column are made of. They belong to no partition.
template <class V, class C, int K, bool HasProduct>
struct FirstRows {
  static constexpr int margin = HasProduct ? widest_stencil : 0;

  V inputs[margin + K + margin];
  C weights[K];
};

template <class V, class C, bool HasProduct, class Group>
struct TileRows {
  static constexpr int L = team_columns<V>, M = partition_rows<V>;

  const Group& group;
  const Columns<V>& columns;
  const MultiplierRows<C>& multiplier;
  TileIndex tile;
  bool is_staged;
  int line, rows;
  V* square;  ///< The scratch of this thread's group, with L + 1 words for each thread

  TRISPIKE_INLINE static unsigned low_bits(int count) {
    return count <= 0 ? 0U : count >= L ? ~0U >> (32 - L) : (1U << count) - 1;
  }
  TRISPIKE_INLINE bool is_live() const { return line < tile.live_lines(); }

  TRISPIKE_INLINE const V* input_row(int row) const {
    return tile.origin(columns.input, line) + row * columns.input.row;
  }
  TRISPIKE_INLINE V rhs_of(int row) const {
    if (!is_live() || row >= rows) return V(0);
    return rhs_of_row<V, C>(multiplier, {tile.origin(columns.input, line), columns.input.row},
                            {tile.origin(multiplier.weights, line), multiplier.weights.row}, row, rows);
  }
  TRISPIKE_INLINE void store_row(int row, const V& value) const {
    if (row < rows) store_global(tile.origin(columns.x, line) + row * columns.x.row, value);
  }

  /// Starts to copy what the first K right-hand sides need.
  template <int K>
  TRISPIKE_INLINE void start_copies(FirstRows<V, C, K, HasProduct>& copy) const {
    constexpr int margin = FirstRows<V, C, K, HasProduct>::margin;
    TRISPIKE_UNROLL
    for (int row = -margin; row < K + margin; ++row) {
      const bool exists =
          HasProduct ? has_input(row) && row >= -multiplier.reach && row < K + multiplier.reach : is_live();
      start_copy_or_clear(copy.inputs + (margin + row), input_row(HasProduct ? wrapped(row) : row), exists);
    }
    TRISPIKE_UNROLL
    for (int row = 0; row < K; ++row) {
      if (HasProduct && multiplier.weights.data != nullptr)
        start_copy_or_clear(copy.weights + row,
                            tile.origin(multiplier.weights, line) + row * multiplier.weights.row, is_live());
    }
  }

  template <int K>
  TRISPIKE_INLINE V first_rhs(const FirstRows<V, C, K, HasProduct>& copy, int row) const {
    const V* const input = copy.inputs + (FirstRows<V, C, K, HasProduct>::margin + row);
    if (!HasProduct) return *input;
    if (!multiplier.is_shared()) return times(copy.weights[row], *input);
    V sum(0);
    TRISPIKE_UNROLL
    for (int distance = -widest_stencil; distance <= widest_stencil; ++distance) {
      if (Kokkos::abs(distance) <= multiplier.reach)
        sum = mul_add(multiplier.entry(row, distance), input[distance], sum);
    }
    return sum;
  }

  /// Reads the right-hand sides from row `first` on. Beyond the column they are zero. All reads of the input
  /// start before any is used, since even one that hits L1 waits behind those of other teams that missed it.
  TRISPIKE_INLINE void load(int first, V (&values)[M]) const {
    const unsigned live = low_bits(tile.live_lines());
    for_each_entry<HasProduct>(columns.input, first, 0, live,
                               [&](int i, const V* entry, bool exists) TRISPIKE_INLINE_LAMBDA {
                                 values[i] = exists ? load_global<false>(entry) : V(0);
                               });
    V before[widest_stencil] = {}, after[widest_stencil] = {};
    TRISPIKE_UNROLL
    for (int k = 0; HasProduct && k < widest_stencil; ++k) {
      if (k < multiplier.reach) before[k] = input_at(first - 1 - k), after[k] = input_at(first + M + k);
    }
    if (HasProduct && multiplier.weights.data != nullptr) {
      for_each_entry<false>(multiplier.weights, first, 0, live,
                            [&](int i, const C* entry, bool exists) TRISPIKE_INLINE_LAMBDA {
                              values[i] = times(exists ? *assume_global(entry) : C(0), values[i]);
                            });
    }
    if (is_staged) transpose(values);
    if (HasProduct && multiplier.is_shared() && first < rows) {
      if (multiplier.reach == 0) multiply<0>(first, before, values, after);
      if (multiplier.reach == 1) multiply<1>(first, before, values, after);
      if (multiplier.reach == 2) multiply<2>(first, before, values, after);
      if (multiplier.reach > 2) multiply<widest_stencil>(first, before, values, after);
    }
    conjugate_if_wanted(values);
  }

  /// Asks L2 for a partition of the columns, with a thread for each cache line.
  TRISPIKE_INLINE void prefetch(int first) const {
    TRISPIKE_UNROLL
    for (int half = 0; half < 2; ++half) {
      const int column = is_staged ? line : 0, row = first + half * L + line - column;
      if (column < tile.live_lines() && row < rows)
        prefetch_global(tile.origin(columns.input, column) + row * columns.input.row);
    }
  }

  /// Where a row of x starts within a sector, two teams each write a part of that sector. That is slow unless
  /// L2 already holds it.
  TRISPIKE_INLINE void prefetch_shared_sectors(int first) const {
    if (is_staged || columns.x.data == columns.input.data) return;
    TRISPIKE_UNROLL
    for (int half = 0; half < 2; ++half) {
      const int row = first + half * L + line;
      const V* const start = tile.origin(columns.x) + row * columns.x.row;
      if (row < rows && reinterpret_cast<std::uintptr_t>(start) % sector_bytes != 0) prefetch_global(start);
    }
  }

  /// Writes x from row `first` on, in the columns whose bits are set, but skips some rows at the start.
  TRISPIKE_INLINE void store(int first, int skipped, V (&values)[M], unsigned chosen) const {
    conjugate_if_wanted(values);
    if (is_staged) transpose(values);
    for_each_entry<false>(columns.x, first, skipped, chosen,
                          [&](int i, V* entry, bool exists) TRISPIKE_INLINE_LAMBDA {
                            if (exists) store_past_cache(entry, values[i]);
                          });
  }

 private:
  /// Calls function(i, address, whether it is an entry of a chosen column). With `Wraps`, the rows that a
  /// ring of B reaches beyond the column count too.
  template <bool Wraps, class T, class Function>
  TRISPIKE_INLINE void for_each_entry(const Strided<T>& array, int first, int skipped, unsigned chosen,
                                      const Function& function) const {
    const Index step = is_staged ? array.axis[0] : array.row;
    T* const start = tile.origin(array) + first * array.row + line * (is_staged ? array.row : array.axis[0]);
    TRISPIKE_UNROLL
    for (int half = 0; half < 2; ++half) {
      const int left = rows - first - half * L;
      const unsigned of_rows = low_bits(left + (Wraps && multiplier.is_ring ? multiplier.reach : 0)) &
                               ~low_bits(half == 0 ? skipped : 0);
      const int first_wrapped = !is_staged ? left : line < left ? L : 0;
      const unsigned wanted = ((is_staged ? of_rows : chosen) >> line) % 2 == 0 ? 0U
                              : is_staged                                       ? chosen
                                                                                : of_rows;
      T* entry = prevent_hoisting(start + half * L * array.row);
      TRISPIKE_UNROLL
      for (int k = 0; k < L; ++k, entry = prevent_hoisting(entry + step))
        function(half * L + k, Wraps && k >= first_wrapped ? entry - rows * array.row : entry,
                 (wanted >> k) % 2 != 0);
    }
  }

  TRISPIKE_INLINE void transpose(V (&values)[M]) const {
    TRISPIKE_UNROLL
    for (int half = 0; half < 2; ++half) {
      group.barrier(compiled_traits.warp_threads);
      TRISPIKE_UNROLL
      for (int k = 0; k < L; ++k) square[k * (L + 1) + line] = values[half * L + k];
      group.barrier(compiled_traits.warp_threads);
      TRISPIKE_UNROLL
      for (int k = 0; k < L; ++k) values[half * L + k] = square[line * (L + 1) + k];
    }
  }

  /// Beyond its ends this thread's column is zero, unless B is a ring that reaches there.
  TRISPIKE_INLINE bool has_input(int row) const {
    return is_live() && (multiplier.is_ring ? row < rows + multiplier.reach : row >= 0 && row < rows);
  }
  TRISPIKE_INLINE int wrapped(int row) const { return row < 0 ? row + rows : row < rows ? row : row - rows; }
  TRISPIKE_INLINE V input_at(int row) const {
    return has_input(row) ? load_global(input_row(wrapped(row))) : V(0);
  }

  template <int Reach>
  TRISPIKE_INLINE void multiply(int first, const V* before, V (&values)[M], const V* after) const {
    constexpr int width = 2 * Reach + 1;
    V inputs[M + 2 * Reach];
    TRISPIKE_UNROLL
    for (int k = 0; k < M + 2 * Reach; ++k)
      inputs[k] = k < Reach        ? before[Reach - 1 - k]
                  : k >= M + Reach ? after[k - M - Reach]
                                   : values[(k - Reach) & (M - 1)];
    const auto apply = [&](const auto& entry) TRISPIKE_INLINE_LAMBDA {
      TRISPIKE_UNROLL
      for (int i = 0; i < M; ++i) {
        values[i] = V(0);
        TRISPIKE_UNROLL
        for (int c = 0; c < width; ++c) values[i] = mul_add(entry(i, c), inputs[i + c], values[i]);
      }
    };
    if (multiplier.is_constant)
      return apply([&](int /*i*/, int c) { return multiplier.constants[widest_stencil - Reach + c]; });
    struct alignas(16) Rows {
      C entries[M][width];
    };
    const Rows& own = *assume_global(reinterpret_cast<const Rows*>(multiplier.entries + first * width));
    apply([&](int i, int c) { return own.entries[i][c]; });
  }

  /// The conjugate of A solves for the conjugates of f and x.
  TRISPIKE_INLINE void conjugate_if_wanted(V (&values)[M]) const {
    if (ComplexNumber<C> && columns.conjugated) {
      TRISPIKE_UNROLL
      for (int i = 0; i < M; ++i) values[i] = conjugate(values[i]);
    }
  }
};

}  // namespace trispike::detail::one_matrix
