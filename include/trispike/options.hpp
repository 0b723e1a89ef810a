// The choices that a solve offers.
#pragma once

#include <cstdint>

namespace trispike {

enum class Method {
  DiagonalPivoting,  ///< SPIKE with 1x1 and 2x2 pivots; tiles whose spikes grow are redone by rotations.
  Givens,            ///< Rotations everywhere.
  SpikeCR,           ///< SPIKE with cyclic reduction; tiles that are not dominant are redone by rotations.
  Monotone           ///< For M-matrices: it never pivots or rotates, so small entries of x keep their digits.
};

struct Options {
  int axis = 0;  ///< The axis of x along which rows run. Every other index names a system.
  Method method = Method::DiagonalPivoting;
};

enum class Transpose { No, Yes, Conjugate };

/// The systems whose index along an axis of x is first, first + step, ..
struct Subset {
  std::int64_t first = 0;
  std::int64_t step = 1;
  int axis = -1;  ///< By default, the lowest axis along which rows do not run
};

/// What a Factorisation is asked to solve.
struct Selection {
  Transpose transpose = Transpose::No;
  Subset subset{};
};

}  // namespace trispike
