// The one-matrix engine, which solves many columns of one narrow matrix, as the library has compiled it. It
// factors the matrix once, with pivoting, and takes each column through L and U. Columns that it cannot
// certify are left to the tridiagonal or the wide engine. This header includes no kernel.
#pragma once

#include <span>
#include <trispike/detail/core/ledger.hpp>
#include <trispike/detail/core/stencil.hpp>

namespace trispike::detail::one_matrix {

/// The longest matrix of this padded half-width. A GPU's team keeps a state for each tile of its columns.
constexpr Index most_rows(int reach) { return 16384 / reach; }

/// On a GPU, a tridiagonal matrix of more than `longest_lone_column` rows takes this engine only if it has
/// `least_long_columns` columns. A Plan factors at every solve, which costs much beside a few columns. So
/// beyond 512 rows it needs `least_long_columns` columns of a tridiagonal matrix, or `least_long_bands`
/// columns of a wider one.
inline constexpr int least_long_columns = 1024, longest_lone_column = 1024, least_long_bands = 16;

/// Every plan on a CPU has room to fuse a product of up to this many rows.
inline constexpr int longest_host_product = 4096;

template <class Scalar>
inline constexpr int widest_reach = RealNumber<Scalar> ? widest_stencil : 2;

/// Factors that lie in some memory.
struct Factors {
  char* memory = nullptr;
  int rows = 0, reach = 0;  ///< `reach` is a padded half-width.
  bool is_real = true, is_ring = false;
  /// Whether the memory may hold anything. If not, it holds earlier factors or starts with a cache
  /// line of zeros.
  bool is_unwritten = true;
};

/// A matrix B whose product with the input is the right-hand side. It has real entries if the factors have.
template <class Scalar>
struct Multiplier {
  const Stencil<Scalar>* stencil = nullptr;  ///< B is shared, or is one array of the factors' type.
  char* memory = nullptr;                    ///< Of multiplier_bytes()
};

template <class Scalar>
struct Columns {
  Strided<const Scalar> input;
  Strided<Scalar> x;
  Systems systems;
  bool conjugated;  ///< Whether to solve with the conjugate of the matrix
  /// A CPU indexes the outcomes by the systems' numbers. A column that is refused gets its right-hand side in
  /// x, if that is a product.
  Leftovers leftovers;
};

template <class Exec, class Scalar>
struct Engine {
  /// Enough for any matrix of these rows that is no wider. It is a multiple of a cache line.
  static std::size_t factor_bytes(Index rows, int reach, bool is_real);
  static std::size_t multiplier_bytes(Index rows);
  /// The least scratch with which all these threads of a CPU take part.
  static std::size_t scratch_bytes(Index rows, Index systems, int host_threads);

  /// The factors of each matrix follow those of the last, at the distance of factor_bytes(). The matrices are
  /// shared, and alike but for their entries.
  static void factor(const Exec& exec, std::span<const Stencil<Scalar>> matrices, const Factors& first);

  /// Waits for `exec`, and tells whether the factors will be used.
  static bool are_certified(const Exec& exec, const Factors& factors);

  /// Gives each column an outcome, and each solved one its status. Returns false if none is left; a GPU
  /// always returns true, since checking would need a fence.
  static bool solve(const Exec& exec, const Factors& factors, const Multiplier<Scalar>& multiplier,
                    const Columns<Scalar>& columns, std::span<char> scratch);

  /// Solves one contiguous column, on a CPU's calling thread. Returns whether it has stored x.
  static bool solve_column(const Factors& factors, const Scalar* f, Scalar* x, std::span<char> scratch);
};

}  // namespace trispike::detail::one_matrix
