#include "floor.hpp"

#include <algorithm>

#include "entries.hpp"

namespace perf::seeded {
namespace {

/// The widest load of a GPU. Integers keep the time independent of what the arrays hold.
struct alignas(16) Piece {
  std::uint64_t low, high;

  KOKKOS_FUNCTION Piece operator^(Piece other) const { return {low ^ other.low, high ^ other.high}; }
};

Index pieces_in(Index bytes) { return (bytes + 15) / 16; }

/// The stored entries or blocks that are inside a matrix of so many rows.
Index entries_inside(const Case& drawn, Index rows) {
  const int diagonals = drawn.stored_diagonals();
  if (drawn.change == Change::periodic) return diagonals * rows;
  Index count = 0;
  for (int offset = drawn.above; offset > drawn.above - diagonals; --offset)
    count += std::max<Index>(rows - std::abs(offset), 0);
  return count;
}

struct Streams {
  const Piece *matrix, *f;
  Piece* x;
  Index of_matrix, of_x;
};

/// An item is a short run of x and as large a share of the matrix, so that the threads have equal work.
void move_on_host(const Streams& streams) {
  constexpr Index run = 64;
  const Index items = (streams.of_x + run - 1) / run, share = (streams.of_matrix + items - 1) / items;
  Kokkos::parallel_for(
      "floor", Range(0, items), KOKKOS_LAMBDA(Index item) {
        const auto [matrix, f, x, of_matrix, of_x] = streams;
        // Loops over single words are the ones that compilers vectorise.
        const auto* const words = reinterpret_cast<const std::uint64_t*>(matrix);
        std::uint64_t sum = 0;
        const Index words_end = 2 * Kokkos::min((item + 1) * share, of_matrix);
        for (Index i = 2 * item * share; i < words_end; ++i) sum ^= words[i];
        const auto* const in = reinterpret_cast<const std::uint64_t*>(f);
        auto* const out = reinterpret_cast<std::uint64_t*>(x);
        const Index end = 2 * Kokkos::min((item + 1) * run, of_x);
        for (Index i = 2 * item * run; i < end; ++i) out[i] = in[i] ^ sum;
      });
}

/// Neighbouring threads read neighbouring pieces. A wide matrix gets more threads than x has pieces, so that
/// each can have all of its loads in flight at once.
void move_on_gpu(const Streams& streams) {
  constexpr int share = 4;
  const Index items = std::max(streams.of_x, (streams.of_matrix + share - 1) / share);
  Kokkos::parallel_for(
      "floor", Range(0, items), KOKKOS_LAMBDA(Index item) {
        Piece sum = item < streams.of_x ? streams.f[item] : Piece{};
        for (int k = 0; k < share; ++k) {
          const Index i = k * items + item;
          sum = sum ^ (i < streams.of_matrix ? streams.matrix[i] : Piece{});
        }
        if (item < streams.of_x) {
          streams.x[item] = sum;
        } else if (sum.low == 1 && sum.high == 2) {
          // This all but never happens, and keeps the compiler from dropping the loads.
          streams.x[0] = sum;
        }
      });
}

}  // namespace

Traffic traffic_of(const Case& drawn) {
  const Index systems = drawn.systems();
  Index rows = systems * drawn.rows, longest = drawn.rows,
        inside = systems * entries_inside(drawn, drawn.rows);
  if (drawn.change == Change::ragged) {
    const Entries entries(drawn);
    rows = longest = inside = 0;
    for (Index system = 0; system < systems; ++system) {
      const Index length = entries.length(system);
      rows += length;
      longest = std::max(longest, length);
      inside += entries_inside(drawn, length);
    }
  }
  if (drawn.shared) inside = entries_inside(drawn, longest);
  const Index for_each_system = drawn.change == Change::shifted  ? drawn.scalar.bytes()
                                : drawn.change == Change::ragged ? static_cast<int>(sizeof(std::int32_t))
                                                                 : 0;
  return {inside * drawn.block * drawn.block * drawn.matrix_scalar().bytes() + systems * for_each_system,
          rows * drawn.block * drawn.scalar.bytes()};
}

void enqueue_floor(const Workload& work, const Traffic& traffic) {
  const auto pieces = [](const Array& array) { return reinterpret_cast<Piece*>(array.memory); };
  const Streams streams{pieces(work.arrays().matrix), pieces(work.input()), pieces(work.arrays().x),
                        pieces_in(traffic.matrix), pieces_in(traffic.vector)};
  runs_on_host() ? move_on_host(streams) : move_on_gpu(streams);
}

}  // namespace perf::seeded
