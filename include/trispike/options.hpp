// The choices that a solve offers.
#pragma once

namespace trispike {

enum class Method {
  DiagonalPivoting,  ///< SPIKE with 1x1 and 2x2 pivots; tiles whose spikes grow are redone by rotations.
  Givens,            ///< Rotations everywhere.
  SpikeCR            ///< SPIKE with cyclic reduction; tiles that are not dominant are redone by rotations.
};

struct Options {
  int axis = 0;  ///< The axis of x along which rows run. Every other index names a system.
  Method method = Method::DiagonalPivoting;
};

}  // namespace trispike
