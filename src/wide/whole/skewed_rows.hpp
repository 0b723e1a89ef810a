// An array that starts within a piece is copied in pieces too, from its next whole piece on. Each tile then
// lacks its first few rows, and has the others too early.
#pragma once

#include <trispike/detail/backend/scratch_copies.hpp>

namespace trispike::detail::wide {

/// The words before the next whole piece
template <class N>
TRISPIKE_INLINE int skew_of(const N* first) {
  return static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(first)) % sizeof(Piece<N>) / sizeof(N));
}

/// What a tile lacks of one array of one line. It must start as zeros.
template <class N>
struct SkewedRows {
  static constexpr int most = Piece<N>::size > 1 ? Piece<N>::size - 1 : 1;

  int skew;
  N missing[most];

  /// L2 has these rows, since they came with the tile next to this one.
  TRISPIKE_INLINE void read(const N* first) {
    skew = skew_of(first);
    TRISPIKE_UNROLL
    for (int row = 0; row < most; ++row) {
      if (row < skew) missing[row] = load_entry(assume_global(first + row));
    }
  }

  /// Moves each row of the tile to staged(row).
  template <int Rows, class Staged>
  TRISPIKE_INLINE void straighten(const Staged& staged) const {
    if (skew == 0) return;
    const int distance = most == 1 ? 1 : skew;
    N words[Rows];
    TRISPIKE_UNROLL
    for (int row = 0; row < Rows; ++row)
      words[row] = row < most && row < distance ? missing[row % most] : staged(row - distance);
    TRISPIKE_UNROLL
    for (int row = 0; row < Rows; ++row) staged(row) = words[row];
  }
};

}  // namespace trispike::detail::wide
