// The one-matrix engine, which solves many columns of one narrow matrix, as the library has compiled it. It
// factors the matrix once, with pivoting, and takes each column through L and U. Columns that it cannot
// certify are left to the tridiagonal or the wide engine. This header includes no kernel.
#pragma once

#include <algorithm>
#include <span>
#include <trispike/detail/core/ledger.hpp>
#include <trispike/detail/core/stencil.hpp>

namespace trispike::detail::one_matrix {

/// The longest matrix of this padded half-width. A GPU's team keeps a state for each tile of its columns.
constexpr Index most_rows(int reach) { return 16384 / reach; }

/// On a GPU, a tridiagonal matrix of more than `longest_lone_column` rows takes this engine only if it has
/// least_columns(). A Plan may have to factor at every solve, which costs much beside a few columns. So
/// beyond 512 rows it needs that many columns of a tridiagonal matrix, or `least_long_bands` columns of a
/// wider one.
inline constexpr int longest_lone_column = 1024, least_long_bands = 16;

/// No cluster shares a column of more than 8192 rows. It then takes 96 teams, each with a cache line of
/// columns, to keep the device busy.
template <class Scalar>
constexpr Index least_columns(Index rows) {
  return std::max<Index>(1024, rows <= 8192 ? 0 : 96 * 128 / sizeof(Scalar));
}

/// Factors and replays take more launches than the tridiagonal engine, so a Plan uses them only for a product
/// or for a batch of this many rows in all. A replay of bands needs `least_long_bands` columns.
inline constexpr Index least_replayed_rows = 1 << 22;

/// Real modes gain less from a replay. They need twice that batch, and this many rows each.
inline constexpr int shortest_replayed_mode = 192;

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

/// Columns that share a matrix; or modes, which share a real tridiagonal one but for its shift.
template <class Scalar>
struct Replayed {
  /// Complex modes have a status and an outcome for each part; see with_parts().
  Columns<Scalar> columns;
  Stencil<Scalar> matrix;  ///< Without a pin
  /// Only modes have a pin. Its system is an id, or negative for all.
  int pinned_row = -1;
  Index pinned_system = -1;
};

/// Puts an axis before the others, whose last must have the extent 1.
inline void prepend_axis(Index (&along)[system_axes], Index first) {
  std::shift_right(along, along + system_axes, 1);
  along[0] = first;
}

/// The real and imaginary parts of systems, as systems. Part p of system s has the id and the number 2 s + p.
inline Systems with_parts(Systems systems) {
  for (Index& stride : systems.number_stride) stride *= 2;
  prepend_axis(systems.extent, 2);
  prepend_axis(systems.number_stride, 1);
  prepend_axis(systems.bounds.begins.axis, 0);
  prepend_axis(systems.bounds.ends.axis, 0);
  return systems;
}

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

  /// On a GPU, gives the columns of up to 512 rows the bits and the outcomes that the first stage of another
  /// engine would: the tridiagonal one for three diagonals, and the wide one for a wider chain. Returns
  /// false if it has launched nothing.
  static bool replay(const Exec& exec, const Replayed<Scalar>& job);

  /// Solves one contiguous column, on a CPU's calling thread. Returns whether it has stored x.
  static bool solve_column(const Factors& factors, const Scalar* f, Scalar* x, std::span<char> scratch);
};

}  // namespace trispike::detail::one_matrix
