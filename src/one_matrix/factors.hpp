// The LU factors of one band of half-width K, and the steps of a column through them.
//
// Step i of the sweep down has a window on the right-hand sides of K rows that wait to give a pivot. Row i +
// K enters, one of the K + 1 leaves as w[i], and multiples of it are subtracted from the others. The sweep up
// is x[i] = inverse[i] w[i] - upper[i] . (x[i+1], x[i+2], ..). Both are linear recurrences. So a partition
// can run them from zero, and add the kept response to its true start afterwards.
//
// The first K rows of a ring are a border, which is eliminated last. Rows of the identity take their place in
// the window, and their unknowns are the ring's ends.
#pragma once

#include <trispike/detail/core/workspace.hpp>
#include <trispike/detail/dispatch/one_matrix_engine.hpp>

#include "tuning.hpp"

namespace trispike::detail::one_matrix {

/// An entry of the factors, for every lane of a V.
template <class V, class C>
TRISPIKE_INLINE auto spread(const C& entry) {
  if constexpr (ComplexNumber<C>) {
    return V{RealOf<V>(entry.real()), RealOf<V>(entry.imag())};
  } else {
    return RealOf<V>(entry);
  }
}

/// sum + entry value
template <class C, class V>
TRISPIKE_INLINE V add_term(const C& entry, const V& value, const V& sum) {
  return mul_add(spread<V>(entry), value, sum);
}

/// The real part of a number for p = 0, and its imaginary part for p = 1.
template <class V>
TRISPIKE_INLINE RealOf<V> component(const V& value, [[maybe_unused]] int p) {
  if constexpr (ComplexNumber<V>) {
    return p == 0 ? value.real() : value.imag();
  } else {
    return value;
  }
}
template <class V>
TRISPIKE_INLINE void set_component(V& value, [[maybe_unused]] int p, RealOf<V> own) {
  if constexpr (ComplexNumber<V>) {
    value = V(p == 0 ? own : value.real(), p == 0 ? value.imag() : own);
  } else {
    value = own;
  }
}

/// An entry of a shared matrix as a C, or zero if it has none there.
template <class C, class Scalar>
TRISPIKE_INLINE C entry_or_zero(const Stencil<Scalar>& stencil, int row, int distance, int rows) {
  const Scalar entry =
      row < rows && stencil.holds(row, distance, rows) ? stencil.entry({}, row, distance, rows) : Scalar(0);
  if constexpr (ComplexNumber<C>) {
    return entry;
  } else {
    return real_part(entry);
  }
}

/// The factors of M rows, whose entries have the type C. Each multiplier has its sign changed. The second
/// half of `upper` is filled only by exchanges.
template <class C, int K, int M>
struct alignas(16) Partition {
  RealOf<C> scale[M];  ///< Of the row that enters
  C lower[M][K];
  C from_window[M][K];  ///< The response of w to the window at the partition's start
  C transfer[K][K];     ///< The same of the window at its end
  alignas(16) C inverse[M];
  C upper[2][M][K];
  C from_later[2][M][K];                ///< The response of x to the unknowns after the partition
  alignas(16) signed char exchange[M];  ///< The place in the window of the row that leaves; K for the newest
  C border[M][K];                       ///< The multiples of w that go to a ring's border
  C spike[M][K];                        ///< The multiples of a ring's ends that go to w
  C probe[M];                           ///< Its w; only the factorisation reads this

  /// The bytes at the start that a solve reads.
  TRISPIKE_INLINE static constexpr int read_bytes(bool is_ring) {
    return static_cast<int>(sizeof(Partition) - sizeof(probe) -
                            (is_ring ? 0 : sizeof(border) + sizeof(spike)));
  }

  /// Takes the right-hand side of row i + K, and returns w[i].
  template <bool Exchanges, class V>
  TRISPIKE_INLINE V down(int i, const V& f, V (&window)[K]) const {
    V leaving = window[0];
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) window[r] = r + 1 < K ? window[(r + 1) % K] : times(RealOf<V>(scale[i]), f);
    if constexpr (Exchanges) {
      TRISPIKE_UNROLL
      for (int r = 0; r < K; ++r) exchange_if(MaskOf<V>(exchange[i] == r + 1), leaving, window[r]);
    }
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) window[r] = add_term(lower[i][r], leaving, window[r]);
    return leaving;
  }

  /// Returns x[i], which also becomes the first of the later unknowns.
  template <class V, int Later>
  TRISPIKE_INLINE V up(int i, const V& w, V (&later)[Later]) const {
    V x = times(spread<V>(inverse[i]), w);
    TRISPIKE_UNROLL
    for (int c = Later - 1; c >= 0; --c) {
      x = add_term(upper[c / K][i][c % K], later[c], x);
      later[c] = c > 0 ? later[(c + Later - 1) % Later] : x;
    }
    return x;
  }

  /// Adds the response to the later unknowns to an x[i] that was found without them.
  template <class V, int Later>
  TRISPIKE_INLINE V with_later(int i, V x, const V (&later)[Later]) const {
    TRISPIKE_UNROLL
    for (int c = 0; c < Later; ++c) x = add_term(from_later[c / K][i][c % K], later[c], x);
    return x;
  }
};

/// sum + entries . values
template <class C, class V, int K>
TRISPIKE_INLINE V add_terms(const C (&entries)[K], const V (&values)[K], V sum) {
  TRISPIKE_UNROLL
  for (int k = 0; k < K; ++k) sum = add_term(entries[k], values[k], sum);
  return sum;
}

/// What is known of the whole matrix.
struct alignas(8) Findings {
  bool is_certified, has_exchanges;
  /// Whether the responses of a sweep are small. Otherwise their terms could cancel, and its partitions take
  /// turns.
  bool is_tame_down, is_tame_up;
  bool is_tame_throughout;  ///< The same of both sweeps, over any number of partitions
};

template <class C, int K>
struct alignas(sector_bytes) Summary {
  Findings findings;
  std::uint64_t kind;  ///< That of the matrix which was factored; 0 if an entry has changed since
  RealOf<C> first_scale[K];
  C closing[K][K];  ///< The factors of what is left of a ring's border, with each pivot inverted
};

/// Turns the right-hand sides of a ring's border into the ring's ends.
template <class C, int K, class V>
TRISPIKE_INLINE void close_ring(const C (&closing)[K][K], V (&ends)[K]) {
  TRISPIKE_UNROLL
  for (int r = 0; r < K; ++r) {
    for (int c = 0; c < r; ++c) ends[r] = add_term(closing[r][c], ends[c], ends[r]);
    ends[r] = times(spread<V>(closing[r][r]), ends[r]);
  }
  TRISPIKE_UNROLL
  for (int r = K - 2; r >= 0; --r) {
    for (int c = r + 1; c < K; ++c) ends[r] = add_term(closing[r][c], ends[c], ends[r]);
  }
}

/// The responses of the states with which the sweeps leave some rows to those with which they enter them.
template <class C, int K>
struct Joints {
  C down[K][K], up[2 * K][2 * K];
};

/// The arrays of one matrix.
template <class C, int K, int M>
struct Table {
  Summary<C, K>* summary;
  Partition<C, K, M>* partitions;
  C* entries;  ///< The matrix itself
  /// If a cluster shares the columns: for each partition, from the ends of its tile up to it; and for each
  /// tile, across it.
  Joints<C, K>*within, *across;
  int rows;

  template <class Allocator>
  TRISPIKE_INLINE Table(Allocator&& allocator, int given_rows) : rows(given_rows) {
    summary = allocator.template allocate<Summary<C, K>>(1);
    partitions = allocator.template allocate<Partition<C, K, M>>(count());
    entries = allocator.template allocate<C>(count() * M * (2 * K + 1));
    within = allocator.template allocate<Joints<C, K>>(count());
    across = allocator.template allocate<Joints<C, K>>(Kokkos::min(count(), int{most_shared_tiles}));
  }

  TRISPIKE_INLINE int count() const { return (rows - 1) / M + 1; }
  /// The partitions of a row are neighbours, as the threads that factor them are.
  TRISPIKE_INLINE C& entry(int row, int distance) const {
    return entries[((0U + row) % M * (2 * K + 1) + K + distance) * count() + (0U + row) / M];
  }
};

/// The rows of a shared B, padded with zeros to a half-width for which there are kernels, and to whole
/// partitions.
template <class C>
struct MultiplierRows {
  const C* entries = nullptr;  ///< Of row 0. Those of row K are aligned for any load.
  int reach = 0;
  bool is_ring = false;
  bool is_constant = false;  ///< Whether every row has these entries, in place of those
  C constants[2 * widest_stencil + 1] = {};
  Strided<const C> weights{};  ///< In place of these, for a diagonal B that is not shared

  TRISPIKE_INLINE bool is_shared() const { return entries != nullptr || is_constant; }
  TRISPIKE_INLINE bool exists() const { return is_shared() || weights.data != nullptr; }
  TRISPIKE_INLINE C entry(int row, int distance) const {
    return is_constant ? constants[widest_stencil + distance]
                       : entries[row * (2 * reach + 1) + reach + distance];
  }
};

/// The right-hand side of one row, for the few that are not read in bulk.
template <class V, class C>
TRISPIKE_INLINE V rhs_of_row(const MultiplierRows<C>& multiplier, StridedRows<const V> input,
                             StridedRows<const C> weights, int row, int rows) {
  const auto at = [&](int other) { return load_entry(input.first + other * input.stride); };
  if (multiplier.weights.data != nullptr)
    return times(load_entry(weights.first + row * weights.stride), at(row));
  if (!multiplier.is_shared()) return at(row);
  V sum(0);
  TRISPIKE_UNROLL
  for (int distance = -widest_stencil; distance <= widest_stencil; ++distance) {
    const int other = row + distance;
    if (Kokkos::abs(distance) <= multiplier.reach && (multiplier.is_ring || (other >= 0 && other < rows)))
      sum = mul_add(multiplier.entry(row, distance), at(static_cast<int>(Stencil<C>::wrapped(other, rows))),
                    sum);
  }
  return sum;
}

}  // namespace trispike::detail::one_matrix
