// Chooses and launches a kernel for whole systems.
#pragma once

#include <span>

#include "../team_launches.hpp"
#include "band_kernel.hpp"
#include "block_kernel.hpp"
#include "front_kernel.hpp"
#include "kept_block_kernel.hpp"
#include "pivoted_band_kernel.hpp"

namespace trispike::detail::wide {

/// Every size costs build time, so complex numbers have fewer.
template <class N>
inline constexpr std::span<const BlockTuning> block_tunings =
    RealNumber<N> ? std::span<const BlockTuning>(real_block_tunings) : complex_block_tunings;
template <class N>
inline constexpr int largest_whole_block = block_tunings<N>.back().size;

template <class N>
inline constexpr std::span<const FrontTuning> front_tunings =
    RealNumber<N> ? std::span<const FrontTuning>(real_front_tunings) : complex_front_tunings;

/// Whether BandKernel or BlockKernel has these stairs.
template <class N>
bool has_unrolled_kernel(const Stairs& stairs) {
  return stairs.reach() >= 2 &&
         stairs.reach() <= (stairs.rows == 1 ? widest_whole_band<N> : largest_whole_block<N>);
}

/// Whether BandKernel or BlockKernel has the layout's stairs, and the layout leaves systems whole.
template <class N>
bool suits_unrolled_kernel(const Layout& layout) {
  return layout.levels[0].runs == 1 && has_unrolled_kernel<N>(layout.shape.stairs);
}

/// Whether lines of blocks are solved from kept factors. With fewer lines, that kernel has too few threads.
template <class N>
bool replays_each_line(const Layout& layout, Index lines) {
  const int block = layout.shape.stairs.rows;
  return suits_unrolled_kernel<N>(layout) && block > 1 && block <= largest_replayed_block &&
         !layout.shape.is_ring && lines >= least_lines_to_replay(block);
}

struct Distrust {
  unsigned* findings;

  KOKKOS_FUNCTION void operator()(Index system) const { findings[system] = Finding::Grew; }
};

template <class Exec, class N>
struct WholeSolver {
  const Exec& exec;
  const Problem<N>& problem;
  Layout layout;              ///< The layout of the kept factors
  std::span<char> workspace;  ///< The systems that are refused use the same memory afterwards.
  char* kept;                 ///< The memory of Engine::factor(), or null
  Outcome* outcomes;
  bool reproducible;

  /// Keeps each system's factors. If no kernel can do that, all systems' factors are marked as uncertified.
  void factor() const {
    if (problem.matrix.has_plain_entries() && suits_unrolled_kernel<N>(layout) && launch(Duty::factor))
      return;
    for_each_item("trispike::factor", exec, problem.systems.count(),
                  Distrust{reinterpret_cast<unsigned*>(kept)});
  }

  /// For chains with plain entries. Returns false if no kernel takes them, or the workspace is too small.
  bool solve() const {
    const bool takes_fronts = !reproducible;
    if (!(has_unrolled_kernel<N>(stairs())
              ? solve_unrolled()
              : takes_fronts && launch_front<Way::diagonal>({problem.matrix, stairs()})))
      return false;
    if (takes_fronts && problem.method != Method::Monotone) launch_exchanges();
    return true;
  }

 private:
  enum class Duty { eliminate, factor, replay };

  Stairs stairs() const { return layout.shape.stairs; }
  WholeSystems<N> whole_systems() const {
    return {problem.f, problem.x, problem.systems, outcomes, problem.leftovers};
  }

  bool solve_unrolled() const {
    if (kept != nullptr && replays_each_line<N>(layout, problem.systems.count())) return launch(Duty::replay);
    return launch(Duty::eliminate);
  }

  bool launch_exchanges() const {
    if constexpr (RealNumber<N> && !refines_whole_systems<N>) {
      if (exchanges_by_threads<N>(stairs())) {
        WholeSystems<N> batch = whole_systems();
        batch.steps += 2;
        return run_tiles<PivotedBandKernel, 2>(batch);
      }
    }
    return launch_front<Way::exchanges>({problem.matrix, stairs()});
  }

  bool suits(const FrontTuning& tuning, const FrontMatrix<N>& matrix) const {
    if (tuning.has_blocks != (stairs().rows > 1) || stairs().reach() > tuning.size) return false;
    if (tuning.batches == Batches::of_few_lines) return problem.systems.count() <= few_front_lines;
    return tuning.batches == Batches::all || matrix.closest == Neighbour::systems;
  }

  template <Way way, std::size_t Entry = 0>
  bool launch_front(const FrontMatrix<N>& matrix) const {
    if constexpr (Entry == front_tunings<N>.size()) {
      return false;
    } else {
      constexpr FrontTuning tuning = front_tunings<N>[Entry];
      constexpr int unrolled = tuning.has_blocks ? largest_whole_block<N> : widest_whole_band<N>;
      // In double, PivotedBandKernel takes the place of the narrowest kernel.
      constexpr bool is_replaced = !tuning.has_blocks && tuning.size == 2 && !refines_whole_systems<N>;
      if constexpr ((way == Way::exchanges && !is_replaced) || tuning.size > unrolled) {
        if (suits(tuning, matrix))
          return run<FrontShape<N, tuning>::threads>(FrontKernel<N, tuning, way>{whole_systems(), matrix});
      }
      return launch_front<way, Entry + 1>(matrix);
    }
  }

  bool launch(Duty duty) const {
    const WholeSystems<N> batch = whole_systems();
    return stairs().rows == 1 ? launch_band(batch) : launch_blocks(duty, batch);
  }

  KeptMemory kept_if(bool wanted) const { return {wanted ? kept : nullptr, layout}; }

  template <int K = 2>
  bool launch_band(const WholeSystems<N>& batch) const {
    if constexpr (K < widest_whole_band<N>) {
      if (stairs().reach() > K) return launch_band<K + 1>(batch);
    }
    return run_tiles<BandKernel, K>(batch);
  }

  template <template <class, int, bool> class Kernel, int K>
  bool run_tiles(const WholeSystems<N>& batch) const {
    const Diagonals<N, K> matrix(problem.matrix);
    return has_rows_fastest(batch.x, batch.systems) ? run(Kernel<N, K, false>{{batch, matrix}})
                                                    : run(Kernel<N, K, true>{{batch, matrix}});
  }

  template <std::size_t Entry = 0>
  bool launch_blocks(Duty duty, const WholeSystems<N>& batch) const {
    if constexpr (Entry == block_tunings<N>.size()) {
      return false;
    } else {
      constexpr BlockTuning tuning = block_tunings<N>[Entry];
      const int block = stairs().rows;
      if (block > tuning.size || (tuning.crews > 1 && closest_in(problem.matrix) != Neighbour::systems))
        return launch_blocks<Entry + 1>(duty, batch);
      if constexpr (tuning.size <= largest_replayed_block) {
        if (duty == Duty::replay) return run(KeptBlockKernel<N, tuning.size>{batch, kept_if(true), block});
      }
      using Kernel = BlockKernel<N, tuning>;
      return run<Kernel::threads>(
          Kernel{batch, Diagonals<N, 1>(problem.matrix), block, kept_if(duty == Duty::factor)});
    }
  }

  template <int Threads = warp_team_threads, class Kernel>
  bool run(Kernel kernel) const {
    static const std::string label = "trispike::solve_whole";
    if (!has_room_for<typename Kernel::Scratch>(exec, Threads, Kernel::resident_teams)) return false;
    kernel.batch.slots = reinterpret_cast<N*>(workspace.data());
    kernel.batch.slot_words = kernel.slot_words();
    const Index teams = (kernel.batch.lines - 1) / Kernel::lines + 1;
    Index room = std::ssize(workspace) / (kernel.batch.slot_words * Index{sizeof(N)});
    if (room == 0 || teams >= std::numeric_limits<int>::max()) return false;
    if constexpr (requires { kernel.rows_fastest; }) {
      if (kernel.rows_fastest && kernel.batch.steps > longest_unlimited_band)
        room = std::min(room, Index{contiguous_band_teams} * device_traits(exec).multiprocessors);
    }
    launch_in_turns<Threads>(label, exec, kernel, teams, room);
    return true;
  }
};

}  // namespace trispike::detail::wide
