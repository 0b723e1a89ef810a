// How the teams of a cluster, which have a tile each of the same columns, tell one another what their tiles
// have found.
//
// Every team sends each letter to all, and waits for those of all. So when the first letters have come, the
// whole of the columns has been read, and x may take the place of f.
#pragma once

#include <trispike/detail/backend/clusters.hpp>

#include "factors.hpp"

namespace trispike::detail::one_matrix {

enum class Letter {
  down,   ///< The window that a tile leaves if it starts from zero, and the sum of its |w|
  up,     ///< The same for its first unknowns
  border  ///< What it adds to the border of a ring
};
inline constexpr int letter_kinds = 3;

/// Where a letter starts among the words of one tile and column.
template <int K>
TRISPIKE_INLINE constexpr int start_of(Letter letter) {
  return letter == Letter::down ? 0 : letter == Letter::up ? K + 1 : 3 * K + 1;
}

/// A thread's view of the letters for its column.
template <class V, int K, class Member>
struct TileMail {
  static constexpr int L = team_columns<V>;

  const Member& team;
  V* words;
  Gate* gates;
  int tiles, line;

  /// One thread of each column calls this. A barrier of its warp must follow.
  template <int Size>
  TRISPIKE_INLINE void send(Letter letter, const V (&content)[Size]) const {
    Gate* const gate = gates + static_cast<int>(letter);
    if (line == 0) team.expect(gate, tiles * L * Size * static_cast<int>(sizeof(V)));
    const int own = team.rank_in_cluster();
    TRISPIKE_NO_UNROLL
    for (int other = 0; other < tiles; ++other) {
      TRISPIKE_UNROLL
      for (int r = 0; r < Size; ++r) {
        auto* const place = reinterpret_cast<RealOf<V>*>(&word(letter, own, r));
        team.send(other, place, real_part(content[r]), gate);
        if constexpr (ComplexNumber<V>) team.send(other, place + 1, content[r].imag(), gate);
      }
    }
  }

  TRISPIKE_INLINE void await(Letter letter) const { team.await(gates + static_cast<int>(letter)); }

  TRISPIKE_INLINE V sum(Letter letter, int r) const {
    V total(0);
    TRISPIKE_UNROLL_BY_4
    for (int tile = 0; tile < tiles; ++tile) total += word(letter, tile, r);
    return total;
  }

  TRISPIKE_INLINE V& word(Letter letter, int tile, int r) const {
    return words[((start_of<K>(letter) + r) * tiles + tile) * L + line];
  }
};

}  // namespace trispike::detail::one_matrix
