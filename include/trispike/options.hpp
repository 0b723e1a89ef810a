/// @file
/// The choices that a solve offers.
#pragma once

#include <trispike/status.hpp>

#include <concepts>
#include <cstdint>

namespace trispike {

/// @addtogroup solving
/// @{

/// The algorithm of a solve. Every method keeps the same bound on the backward error.
enum class Method {
  /// SPIKE with 1x1 and 2x2 pivots, which is the default. It takes any matrix: where spikes grow and their
  /// terms may cancel, that part of the system is solved again with Givens rotations. For an M-matrix and an
  /// f of one sign, every entry of x keeps its sign and its digits.
  DiagonalPivoting,
  /// Givens rotations throughout. This is faster if the matrix is known to be indefinite.
  Givens,
  /// SPIKE with cyclic reduction, for diagonally dominant matrices. Parts that are not dominant are solved
  /// again with Givens rotations, except in thread_solve() and team_solve().
  SpikeCR,
  /// The default method without its exchanges and rotations, for M-matrices. A system that would need either
  /// of them, and so could lose the digits of small entries, gets Status::NeedsPivoting.
  Monotone
};

/// The settings of a solve, usually written in place: `{.axis = 1}`.
struct Options {
  /// The axis of x along which rows run, from 0 to its rank minus 1. Every other index names a system.
  int axis = 0;
  /// The algorithm. A diffusion() matrix has its own, and ignores this.
  Method method = Method::DiagonalPivoting;
  /// Whether a system's x must have the same bits in every batch and layout, on every CPU and GPU. That
  /// takes more time.
  bool reproducible = false;
};

/// The extents of a View of rank 1 to 4, for making an object before that View exists: `{rows, systems}`.
struct Extents {
  /// Takes one extent for each axis.
  /// @param extents  One to four integers, none of them negative.
  template <std::integral... Integers>
  requires(sizeof...(Integers) >= 1 && sizeof...(Integers) <= 4) constexpr Extents(Integers... extents)
      : rank(sizeof...(Integers)), extent{static_cast<std::int64_t>(extents)...} {}

  int rank;                ///< The number of axes.
  std::int64_t extent[4];  ///< The extent of each axis.
};

/// @}

/// @addtogroup in_kernel
/// @{

/// How an in-kernel call rounds. Either way, the shape of the team changes no bit of x.
enum class Bits {
  Fastest,      ///< As is fastest on the device, which is the default.
  Reproducible  ///< Alike on every CPU and GPU, whatever the flags for fused multiply-add are.
};

/// The columns that an in-kernel call solves, usually written in place: `{.axis = 1, .used = 13}`.
///
/// If x holds SIMD packs, each lane is a column, and the lanes of one pack are counted before the next.
struct Columns {
  /// The axis of x along which rows run.
  int axis = 0;
  /// How many columns are solved, from the first. The others are neither read nor written. -1 means all.
  std::int64_t used = -1;
  /// Null, or an array that receives the status of each column that is solved.
  Status* statuses = nullptr;
};

/// @}

/// @addtogroup repeated
/// @{

/// Which matrix a Factorisation of A solves with.
enum class Transpose {
  No,        ///< A itself.
  Yes,       ///< The transpose of A.
  Conjugate  ///< The conjugate transpose of A.
};

/// The systems whose index along one axis of x is `first`, `first + step`, `first + 2 step` and so on.
struct Subset {
  /// The first index, which must not be negative. If it is beyond the extent, the subset is empty.
  std::int64_t first = 0;
  /// The distance between indices, which must be at least 1.
  std::int64_t step = 1;
  /// An axis of x other than that of the rows. The default, -1, means the lowest such axis.
  int axis = -1;
};

/// What Factorisation::solve() is asked to solve.
struct Selection {
  Transpose transpose = Transpose::No;  ///< Whether to solve with the matrix or with a transpose of it.
  Subset subset{};                      ///< The systems to solve, which by default are all of them.
  /// The axis of x along which rows run. The default, -1, means that of the Factorisation's options, and only
  /// a Factorisation that was made without an x accepts another axis.
  int axis = -1;
};

/// @}

}  // namespace trispike
