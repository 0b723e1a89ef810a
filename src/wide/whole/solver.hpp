// Chooses and launches a kernel for whole systems.
#pragma once

#include <span>

#include "../schedule.hpp"
#include "band_kernel.hpp"
#include "block_kernel.hpp"
#include "kept_block_kernel.hpp"

namespace trispike::detail::wide {

/// Every size costs build time, so complex numbers have fewer.
template <class N>
inline constexpr int widest_whole_band = RealNumber<N> ? 4 : 2;
template <class N>
inline constexpr int largest_whole_block = RealNumber<N> ? 12 : 5;

/// Whether a kernel for whole systems takes the problem, with or without kept factors.
template <class N>
bool has_whole_kernel(const Problem<N>& problem, bool has_factors) {
  const Matrix<N>& matrix = problem.matrix;
  const auto [reach, rows] = matrix.stairs;
  const Index steps = problem.systems.rows;
  if (problem.method == Method::Givens || problem.method == Method::Monotone || reach < 2 ||
      reach > (rows == 1 ? widest_whole_band<N> : largest_whole_block<N>) ||
      Layout({matrix.stairs, steps, false, 1, 1, 1, sizeof(N)}).depth > 1)
    return false;
  if (matrix.is_ring)
    return has_factors && rows == 1 && problem.systems.lengths.data == nullptr &&
           steps >= matrix.stairs.width();
  for (int distance = -matrix.below; distance <= matrix.above; ++distance) {
    const auto& part = matrix.parts[matrix.part_of(distance)];
    if ((ComplexNumber<N> && part.is_real) || (rows > 1 && part.array.data == nullptr)) return false;
  }
  return true;
}

/// For a problem that has_whole_kernel().
template <class Exec, class N>
struct WholeSolver {
  const Exec& exec;
  const Problem<N>& problem;
  const Schedule& schedule;
  std::span<char> workspace;  ///< It may be the memory that the unfinished systems use afterwards.
  char* kept;                 ///< What Engine::factor() left, or null

  /// Returns false, and launches nothing, if the workspace cannot hold a team's slot.
  bool launch() const {
    if (problem.matrix.stairs.rows == 1) return launch_band<2>() || launch_band<3>() || launch_band<4>();
    if constexpr (RealNumber<N>) {
      if (launch_blocks<2>() || launch_blocks<3>()) return true;
    }
    return launch_blocks<5>() || launch_blocks<8>() || launch_blocks<12>();
  }

 private:
  KeptMemory kept_memory() const { return {kept, schedule.layout, schedule.shares_factors}; }

  template <int K>
  bool launch_band() const {
    if constexpr (K <= widest_whole_band<N>) {
      if (problem.matrix.stairs.reach == K) {
        return kept != nullptr ? run<BandKernel<N, K, KeptBand<N, K>>>(least_kept_band_teams, kept_memory())
                               : run<BandKernel<N, K, EliminatedBand<N, K>>>(least_band_teams,
                                                                             Diagonals<N, K>(problem.matrix));
      }
    }
    return false;
  }

  template <int M>
  bool launch_blocks() const {
    if constexpr (M <= largest_whole_block<N>) {
      if (const int block = problem.matrix.stairs.rows; block <= M) {
        return kept != nullptr
                   ? run<KeptBlockKernel<N, M>>(least_block_teams, kept_memory(), block)
                   : run<BlockKernel<N, M>>(least_block_teams, Diagonals<N, 1>(problem.matrix), block);
      }
    }
    return false;
  }

  template <class Kernel, class Source, class... More>
  bool run(int least_teams, const Source& source, More... more) const {
    static const std::string label = "trispike::solve_whole";
    static_assert(sizeof(typename Kernel::Scratch) <=
                  team_scratch_limit(whole_team_threads, whole_team_threads, 1, compiled_traits));
    const Systems& systems = problem.systems;
    const Index slot_words =
        Kernel::slot_words(systems.rows, static_cast<int>(std::min<Index>(systems.count(), Kernel::lines)));
    const Index slot_bytes = slot_words * Index{sizeof(N)}, teams = (systems.count() - 1) / Kernel::lines + 1;
    const Index wanted = std::max(Index{cached_slot_bytes} / slot_bytes,
                                  Index{least_teams} * device_traits(exec).multiprocessors);
    const Index league = std::min({teams, wanted, std::ssize(workspace) / slot_bytes});
    if (league == 0 || teams >= std::numeric_limits<int>::max()) return false;

    Grid grid{};
    grid.shape = Kernel::shape();
    grid.threads = whole_team_threads;
    grid.teams = static_cast<int>(teams);
    grid.by_lines = Divisor(Kernel::lines);
    ScratchPlan scratch;
    scratch.allocate<typename Kernel::Scratch>(1);
    const WholeSystems<N> batch{problem.f, problem.x, systems, reinterpret_cast<N*>(workspace.data()),
                                slot_words};
    // Each team takes the same number of turns, or one fewer.
    const Index turns = (teams - 1) / league + 1;
    launch_teams<whole_team_threads, whole_team_threads>(label, exec,
                                                         Kernel{batch, source, grid, scratch, more...},
                                                         static_cast<int>((teams - 1) / turns + 1));
    return true;
  }
};

}  // namespace trispike::detail::wide
