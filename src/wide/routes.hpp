// Which kernels take a batch of bands or blocks. These are pure functions of its shape.
#pragma once

#include <trispike/detail/wide/engine.hpp>

#include "dissection.hpp"

namespace trispike::detail::wide {

/// What the routes and the schedule must know of a scalar type and an execution space.
struct Machine {
  int number_bytes;
  int pack_lanes;          ///< 0 on a GPU
  bool packs_round_alike;  ///< Whether a lane of a pack rounds as a strict number does
  /// The largest reaches for which a GPU has MergeKernel and OpenBandKernel
  int widest_merged = 0, widest_narrow = 0;
  /// The largest half-width and block for which a GPU has kernels for whole systems
  int widest_front = 0, largest_front_block = 0;
  int widest_replayed = 0;  ///< The largest reach for which a GPU has ReplayKernel
  bool has_leaves = false;  ///< Whether a GPU has the kernels of leaves/
  /// GroupedChain::pool_bytes(), if a CPU has that kernel for this type
  std::size_t (*grouped_pool_bytes)(Stairs, Index) = nullptr;

  bool is_gpu() const { return pack_lanes == 0; }
};

/// The bytes of the matrices and f.
std::size_t data_bytes(const MatrixShape& matrix, Index systems, const Machine& machine);

/// The workspace that a GPU aims at.
std::size_t device_budget(const MatrixShape& matrix, Index systems, const Settings& settings,
                          const Machine& machine);

/// Whether a GPU must solve the system alike in every batch.
bool has_fixed_bits(const MatrixShape& matrix);

/// Whether it is such a system, and a chain on one rank. No solve cuts those, since a ragged batch would cut
/// them by its own length.
bool is_short_chain(const MatrixShape& matrix);

/// Whether a GPU is free to choose its kernels and the length of its runs.
bool may_fit_runs(const Settings& settings, const Machine& machine);

/// Whether the phases leave a system uncut. On a CPU, and in a reproducible solve, this depends on nothing
/// but the size of a system.
bool is_whole(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

/// How a GPU dissects the systems before it tries any other kernel, if it does.
Dissection dissection_of(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

/// Whether a GPU first tries its kernels for whole systems.
bool tries_whole_kernels(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

/// Whether a GPU first tries those kernels on a ChainCopy.
bool tries_copies(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

/// The longest systems that it then copies. Only a ragged batch has longer ones.
Index longest_copied_steps(const MatrixShape& matrix, const Machine& machine);

/// The shortest system of this kind that a GPU merges. It has at least the 2K rows of a tip.
Index least_merged_steps(const MatrixShape& matrix, const Machine& machine);

/// Whether a GPU's rounds merge tips.
bool merges_tips(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

/// Whether MergeKernel, and not the phases, solves the systems that the kernels for whole systems refuse.
bool merges_leftovers(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

/// Whether a GPU's runs are fitted to OpenBandKernel, which has this many diagonals on each side.
bool has_narrow_runs(const MatrixShape& matrix, int widest_narrow);

/// Whether the factors of a shared matrix are MergedFactors, which only short systems have. That depends on
/// neither the columns nor the form of the entries.
bool has_merged_factors(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

/// Whether a GPU solves faster by eliminating each column than from the factors that all share.
bool outruns_kept_factors(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

/// Whether a solve without kept factors first factors the matrix that its systems share.
bool factors_once(const MatrixShape& matrix, const Settings& settings, const Machine& machine);

}  // namespace trispike::detail::wide
