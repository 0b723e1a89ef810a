// Factors one matrix with a team, or with a CPU's thread.
//
// Each thread takes a stretch of partitions, and guesses the front at its start. It then takes the front that
// its neighbour has left, and starts again, until no front changes. That gives the bits of a single sweep. An
// elimination that forgets its start needs two or three turns, and any other as long as a single sweep.
#pragma once

#include <trispike/detail/algebra/certificate.hpp>
#include <trispike/detail/backend/team_launch.hpp>

#include "elimination.hpp"

namespace trispike::detail::one_matrix {

/// The largest sum of a row's responses with which partitions run side by side. Each term that may cancel
/// adds its rounding to the backward error.
inline constexpr int tame_response = 3;

template <class T>
TRISPIKE_INLINE bool differ_in_bits(const T& one, const T& other) {
  using Words = Kokkos::Array<std::uint32_t, size_ratio<T, std::uint32_t>>;
  const auto first = Kokkos::bit_cast<Words>(one), second = Kokkos::bit_cast<Words>(other);
  std::uint32_t difference = 0;
  TRISPIKE_UNROLL
  for (int k = 0; k < size_ratio<T, std::uint32_t>; ++k) difference |= first[k] ^ second[k];
  return difference != 0;
}

/// All that the factors depend on besides the entries. It is not 0.
TRISPIKE_INLINE std::uint64_t kind_of(const Factors& factors, int pinned_row) {
  return std::uint64_t{1U + pinned_row} << 32 | factors.rows << 8 | factors.reach << 2 |
         (factors.is_real ? 2 : 0) | (factors.is_ring ? 1 : 0);
}

/// It does nothing if the table already has the factors of its matrix, as it has in most time loops.
template <class C, int K, int M>
struct FactorKernel {
  using R = RealOf<C>;
  using State = Front<C, K>;

  struct Shared {
    unsigned signs;
    C ends[K];  ///< Of the probe
  };
  /// The probe's first unknowns in a partition, without the later ones; its largest; its largest response;
  /// and how much the partition can raise the states of both sweeps, or 1
  struct Probe {
    C first[2 * K];
    R largest, response, gain;
  };
  struct Memory {
    Table<C, K, M> table;
    State* fronts;  ///< For each thread
    Probe* probes;

    template <class Allocator>
    TRISPIKE_INLINE Memory(Allocator&& allocator, int rows) : table(allocator, rows) {
      fronts = allocator.template allocate<State>(Kokkos::min(table.count(), int{factoring_threads}));
      probes = allocator.template allocate<Probe>(table.count());
    }
  };

  Factors factors;
  std::size_t distance;  ///< Between the memory of two matrices
  int pinned_row;
  int tile_parts = 0;  ///< The partitions of a tile, if a cluster shares the columns
  Grid grid{};
  ScratchPlan scratch_plan{};

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* scratch, int rank, int /*league*/) const {
    const Memory memory(BumpAllocator(factors.memory + rank * distance), factors.rows);
    if (!group.vote(memory.table.summary->kind != kind_of(factors, pinned_row))) return;
    Shared& shared = *reinterpret_cast<Shared*>(scratch);
    const int thread = thread_of(group), threads = group.shape.parts, count = memory.table.count();
    const int span = (count - 1) / threads + 1;
    const Stretch stretch{thread, Kokkos::min(thread * span, count), Kokkos::min((thread + 1) * span, count)};
    TRISPIKE_NO_UNROLL
    for (bool exchanges = false;; exchanges = true) {
      if (thread == 0) shared = {};
      group.barrier();
      raise(group, shared,
            factors.is_ring ? eliminate<true>(group, memory, stretch, exchanges, shared)
                            : eliminate<false>(group, memory, stretch, exchanges, shared));
      // An M-matrix keeps its order, and so its signs. A pinned unknown stays exactly zero.
      constexpr unsigned hopeless = Sign::Grew | Sign::Mixed;
      if (!group.vote(!exchanges && pinned_row < 0 && (shared.signs & hopeless) == hopeless)) break;
    }
    unsigned signs = 0;
    for (int index = stretch.first; index < stretch.end; ++index)
      signs |= find_responses(memory.table.partitions[index], shared.ends, memory.probes[index]);
    raise(group, shared, signs);
    if (thread == 0) conclude(memory, shared);
    if (Group::is_serial || tile_parts == 0) return;
    for (int item = threads - 1 - thread; item / (2 * K) * tile_parts < count; item += threads)
      span_tile(memory.table, item / (2 * K), item % (2 * K));
  }

 private:
  struct Stretch {
    int thread, first, end;
  };

  template <class Group>
  TRISPIKE_INLINE static int thread_of([[maybe_unused]] const Group& group) {
    if constexpr (Group::is_serial) {
      return 0;
    } else {
      return group.partition.part;
    }
  }

  template <class Group>
  TRISPIKE_INLINE static void raise(const Group& group, Shared& shared, unsigned signs) {
    if (signs != 0) or_in_scratch(&shared.signs, signs);
    group.barrier();
  }

  template <bool IsRing, class Group>
  TRISPIKE_INLINE unsigned eliminate(const Group& group, const Memory& memory, Stretch stretch,
                                     bool exchanges, Shared& shared) const {
    const Elimination<C, K, M, IsRing> elimination{memory.table, pinned_row, exchanges};
    const bool has_rows = stretch.first < stretch.end;
    State start{};
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) start.waiting[r].entries[r] = C(1);
    if (stretch.thread == 0) start = elimination.start();
    unsigned signs = 0;
    TRISPIKE_NO_UNROLL
    for (bool is_new = has_rows, is_last = false; !is_last;) {
      // Only the last turn stores its factors.
      is_last = Group::is_serial || !group.vote(is_new);
      if (is_last ? has_rows : is_new) {
        State front = start;
        signs = 0;
        for (int index = stretch.first; index < stretch.end; ++index)
          signs |= elimination.eliminate(index, front, is_last);
        memory.fronts[stretch.thread] = front;
      }
      group.barrier();
      is_new = has_rows && stretch.thread > 0 && differ_in_bits(start, memory.fronts[stretch.thread - 1]);
      if (is_new) start = memory.fronts[stretch.thread - 1];
    }
    if (IsRing && has_rows && stretch.end == memory.table.count())
      signs |= elimination.close(memory.fronts[stretch.thread], shared.ends);
    return signs;
  }

  TRISPIKE_INLINE unsigned find_responses(Partition<C, K, M>& partition, const C (&ends)[K],
                                          Probe& probe) const {
    // Each of these is a sweep from a start with one 1.
    C windows[K][K] = {}, laters[2 * K][2 * K] = {}, of_probe[2 * K] = {};
    TRISPIKE_UNROLL
    for (int c = 0; c < 2 * K; ++c) laters[c][c] = windows[c % K][c % K] = C(1);
    R down(0), up(0), largest(0);
    TRISPIKE_NO_UNROLL
    for (int i = 0; i < M; ++i) {
      const int j = M - 1 - i;
      R of_down(0), of_up(0);
      TRISPIKE_UNROLL
      for (int c = 0; c < K; ++c)
        of_down +=
            magnitude(partition.from_window[i][c] = partition.template down<true>(i, C(0), windows[c]));
      TRISPIKE_UNROLL
      for (int c = 0; c < 2 * K; ++c)
        of_up += magnitude(partition.from_later[c / K][j][c % K] = partition.up(j, C(0), laters[c]));
      const C w =
          factors.is_ring ? add_terms(partition.spike[j], ends, partition.probe[j]) : partition.probe[j];
      // NaN stays, since it reaches every later step.
      down = larger(down, of_down), up = larger(up, of_up);
      largest = larger(largest, magnitude(partition.up(j, w, of_probe)));
    }
    R gain_down(1), gain_up(1);
    TRISPIKE_UNROLL
    for (int r = 0; r < 2 * K; ++r) {
      R of_down(0), of_up(0);
      TRISPIKE_UNROLL
      for (int c = 0; c < 2 * K; ++c) {
        if (r < K && c < K) of_down += magnitude(partition.transfer[r % K][c % K] = windows[c % K][r % K]);
        of_up += magnitude(laters[c][r]);
      }
      down = larger(down, of_down), gain_down = larger(gain_down, of_down), gain_up = larger(gain_up, of_up);
    }
    TRISPIKE_UNROLL
    for (int c = 0; c < 2 * K; ++c) probe.first[c] = of_probe[c];
    probe.largest = largest, probe.response = up, probe.gain = gain_down * gain_up;
    return (down <= tame_response ? 0U : Sign::WildDown) | (up <= tame_response ? 0U : Sign::WildUp);
  }

  /// Finds one column of the responses within a tile and across it.
  TRISPIKE_INLINE void span_tile(const Table<C, K, M>& table, int tile, int column) const {
    const int first = tile * tile_parts, count = Kokkos::min(tile_parts, table.count() - first);
    C window[K], later[2 * K];
    TRISPIKE_UNROLL
    for (int r = 0; r < 2 * K; ++r) later[r] = C(r == column ? 1 : 0);
    TRISPIKE_UNROLL
    for (int r = 0; r < K; ++r) window[r] = later[r];
    TRISPIKE_NO_UNROLL
    for (int turn = 0; turn <= count; ++turn) {
      const bool is_across = turn == count;
      const int down = first + (is_across ? 0 : turn), up = 2 * first + count - 1 - down;
      C next_window[K], next_later[2 * K];
      TRISPIKE_UNROLL
      for (int r = 0; r < 2 * K; ++r) {
        next_window[r % K] = add_terms(table.partitions[down].transfer[r % K], window, C(0));
        next_later[r] = table.partitions[up].with_later(r, C(0), later);
      }
      TRISPIKE_UNROLL
      for (int r = 0; r < 2 * K; ++r) {
        if (r < K && column < K)
          (is_across ? table.across[tile] : table.within[down]).down[r % K][column] = window[r % K];
        (is_across ? table.across[tile] : table.within[up]).up[r][column] = later[r];
        window[r % K] = next_window[r % K], later[r] = next_later[r];
      }
    }
  }

  /// With the signs of an M-matrix, the probe is at least half of the condition number. Otherwise it is only
  /// an estimate.
  TRISPIKE_INLINE void conclude(const Memory& memory, const Shared& shared) const {
    const unsigned signs = shared.signs;
    const unsigned kinds =
        signs & (Sign::Mixed | Sign::Opposite | Sign::Exchanged | Sign::Positive | Sign::Negative);
    const bool is_bound = K == 1 && RealNumber<C> && (kinds == Sign::Positive || kinds == Sign::Negative);
    const R limit = is_bound ? largest_certified_condition<C> / 2 : wide::doubtful_size<C>;
    bool is_certified = (signs & Sign::Grew) == 0;
    for (const C& end : shared.ends) is_certified &= magnitude(end) <= limit;
    C later[2 * K] = {};
    R gain(1);
    TRISPIKE_UNROLL_BY_4
    for (int index = memory.table.count() - 1; index >= 0; --index) {
      const Probe& probe = memory.probes[index];
      C first[2 * K];
      R largest(0);
      TRISPIKE_UNROLL
      for (int c = 0; c < 2 * K; ++c) {
        first[c] = memory.table.partitions[index].with_later(c, probe.first[c], later);
        largest = larger(largest, magnitude(later[c]));
      }
      is_certified &= mul_add(probe.response, largest, probe.largest) <= limit;
      gain *= probe.gain;
      TRISPIKE_UNROLL
      for (int c = 0; c < 2 * K; ++c) later[c] = first[c];
    }
    memory.table.summary->findings = {
        is_certified, (signs & Sign::Exchanged) != 0, (signs & Sign::WildDown) == 0,
        (signs & Sign::WildUp) == 0, (signs & (Sign::WildDown | Sign::WildUp)) == 0 && gain <= tame_response};
    memory.table.summary->kind = kind_of(factors, pinned_row);
  }
};

}  // namespace trispike::detail::one_matrix
