// The engine for bands and blocks as the library has compiled it, for each execution space and scalar type.
// This header includes no kernel.
#pragma once

#include <trispike/detail/wide/stage.hpp>

#include <functional>
#include <span>

namespace trispike::detail::wide {

/// How the MPI ranks that have rows join the contents of one array, which is in the execution space's memory.
enum class Joining {
  gather,    ///< Each rank has filled its own of `holders` equal pieces.
  any_bits,  ///< Of unsigned ints
  largest    ///< Of 64-bit unsigned integers
};

/// This rank's part in a solve over MPI ranks. Its own matrix is no ring, but is open at each end where the
/// system continues on another rank.
struct RankShare {
  int holder, holders;
  bool is_ring;
  std::function<void(Joining, std::span<char>)> join;
};

/// What decides the layout of a solve's memory, besides its matrix.
struct Settings {
  Index planned_systems;  ///< A solve may have fewer, but with kept factors only if all share one matrix.
  bool reproducible;
  int host_threads;
  /// Whether a GPU takes only Leftovers. It then neither factors nor copies, since it would do so even if
  /// nothing is left.
  bool takes_leftovers = false;
  bool expects_few = false;  ///< Whether the workspace holds only a few systems at a time

  /// A few leftovers are not cut into runs, which would take more launches.
  bool takes_few_leftovers() const { return takes_leftovers && expects_few; }
};

/// The properties of the matrix that decide the layout of a solve's memory.
struct MatrixShape {
  Stairs stairs;
  Index steps;
  bool is_ring;
  bool is_ragged = false, is_shared = false;
  int holders = 1;  ///< The MPI ranks that have rows
  bool has_plain_entries = true;

  MatrixShape with_steps(Index count) const {
    MatrixShape other = *this;
    other.steps = count;
    return other;
  }
};

template <class N>
MatrixShape shape_of(const Problem<N>& problem, const RankShare* ranks = nullptr) {
  const Matrix<N>& matrix = problem.matrix;
  const Index steps = problem.systems.rows;
  const bool is_plain = matrix.has_plain_entries();
  if (ranks != nullptr)
    return {matrix.stairs(steps), steps, ranks->is_ring, false, false, ranks->holders, is_plain};
  const bool is_ragged = problem.systems.is_ragged();
  return {
      matrix.stairs(steps), steps, matrix.is_ring, is_ragged, matrix.is_shared() && !is_ragged, 1, is_plain};
}

template <class Exec, class Scalar>
struct Engine {
  using N = StrictOf<Scalar>;

  /// Enough for any matrix of this many steps that is no wider, as a chain or a ring.
  static std::size_t workspace_bytes(Stairs widest, Index steps, const Settings& settings, int holders);

  /// The problem must not be empty. If `kept` is not null, it has what factor() left for this matrix.
  static void solve(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                    std::span<char> workspace, char* kept = nullptr, const RankShare* share = nullptr);

  /// The bytes of the factors that factor() keeps, or 0 if they are not worth keeping.
  static std::size_t kept_bytes(const MatrixShape& matrix, const Settings& settings);

  /// The problem's f, x and statuses are not used.
  static void factor(const Exec& exec, const Problem<N>& problem, const Settings& settings,
                     std::span<char> workspace, char* kept);

  /// x = A f.
  static void multiply(const Exec& exec, const Problem<N>& problem, bool rows_fastest);

  /// Stores the matrix in rows of these stairs, as Matrix::of_rows() reads it.
  static void copy(const Exec& exec, const Problem<N>& problem, Stairs stairs, bool rows_fastest,
                   const Strided<N>& rows, Index entry_stride);
};

}  // namespace trispike::detail::wide
