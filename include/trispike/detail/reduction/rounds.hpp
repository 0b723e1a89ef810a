// The rounds in which a solve goes up the levels, and which systems take part in each.
#pragma once

#include <trispike/detail/core/problem.hpp>

namespace trispike::detail {

enum class Round {
  /// Every system. Eliminations go on past large spikes while a tile has terms of one sign only.
  First,
  /// The systems in which large spikes of one tile have met the other sign in another. The tiles that have
  /// large spikes are rotated, and no other is touched.
  Rotate,
  /// Once x is stored, the systems that need the shift test. It reads every tile's matrix, and no f.
  ShiftTest
};

/// What a system still needs.
struct Need {
  enum : unsigned {
    Rotate = 1U << static_cast<int>(Round::Rotate),
    ShiftTest = 1U << static_cast<int>(Round::ShiftTest),
    /// The system is reported if it fails the shift test. Ranks test all systems if any rank has a suspect.
    IsSuspect = 1U << 3,
    /// Only over ranks: the system's x may yet make it a suspect, on any rank.
    MayBeSuspect = 1U << 4
  };

  TRISPIKE_INLINE static constexpr unsigned of(Round round) { return 1U << static_cast<int>(round); }
};

/// A word of Need bits for each system, by its id, and before those words their union. A kernel that finds a
/// round's bit clear in the union has nothing to do in that round. The union must be cleared before the first
/// round's top level, which writes all the other words.
struct Needs {
  unsigned* words = nullptr;  ///< Null if every system fits one tile

  TRISPIKE_INLINE static constexpr Index word_count(Index systems) { return systems + 1; }

  TRISPIKE_INLINE unsigned& of_any() const { return words[0]; }
  TRISPIKE_INLINE unsigned& of(Index system) const { return words[system + 1]; }
};

}  // namespace trispike::detail
