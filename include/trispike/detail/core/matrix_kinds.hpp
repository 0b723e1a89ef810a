// What can be said of a matrix besides its entries.
#pragma once

#include <trispike/detail/core/compiler.hpp>

#include <cstdint>

namespace trispike::detail {

/// Stands for a part that a matrix does not have.
struct None {};

struct Trait {
  enum : unsigned {
    Periodic = 1U << 0,
    Symmetric = 1U << 1,  ///< dl is du, and its entry i belongs to row i + 1.
    Hermitian = 1U << 2,  ///< With Symmetric: du is read as its conjugate.
    Diffusion = 1U << 3,  ///< With Symmetric: the off-diagonals are negated, and d is each row's sum.
    Transposed = 1U << 4,
    Conjugated = 1U << 5,
    ShiftConjugated = 1U << 6,
    Pinned = 1U << 7,
    RankShare = 1U << 8,  ///< The rows are one MPI rank's share of longer systems.
    Diagonal = 1U << 9,   ///< The off-diagonals are zero, and a product does not read their unknowns.
    NumbersParts =
        1U << 10,  ///< Systems 2 s and 2 s + 1 are the parts of the complex system s, which a pin names.
    Refused =
        1U << 30,  ///< Marks a matrix that already failed a static_assert, so that no second message follows.
    Adjoint = Transposed | Conjugated | ShiftConjugated
  };
};

/// The unknown that is held at zero. If `system` is negative, every system has the pin.
struct Pin {
  std::int64_t row = 0, system = -1;

  TRISPIKE_INLINE bool is_within(std::int64_t rows, std::int64_t systems) const {
    return row >= 0 && row < rows && system >= -1 && system < systems;
  }
};

/// A system of a ragged batch has the rows from its begin up to its end. Without begins, all start at row 0,
/// and the ends are lengths. A batch without ends is not ragged.
template <class Begins, class Ends = Begins>
struct Bounds {
  Begins begins{};
  Ends ends{};
};

/// Where the entries of a diagonal come from.
enum class SourceKind {
  absent,
  stored,  ///< An array of the scalar
  real,    ///< An array of real numbers, where the scalar is complex
  constant,
  computed
};

}  // namespace trispike::detail
