// What a CPU's thread does with one panel in one pass: the attempts, and the fallback where those fail.
#pragma once

#include <trispike/detail/dispatch/pack_fallback.hpp>
#include <trispike/detail/lean/cpu/exchanging_chains.hpp>
#include <trispike/detail/lean/cpu/kept_panels.hpp>
#include <trispike/detail/lean/cpu/one_system.hpp>
#include <trispike/detail/lean/cpu/short_chains.hpp>
#include <trispike/detail/lean/cpu/tile_passes.hpp>
#include <trispike/detail/lean/cpu/whole_systems.hpp>

namespace trispike::detail {

/// How the attempt at a solve's lines is made.
enum class Attempt {
  none,            ///< The method or the round needs the fallback.
  packs,           ///< A line in each lane
  scalars,         ///< One system at a time
  shared_factors,  ///< A right-hand side in each lane
};

/// One thread's scratch. The arrays of the two attempts and of the fallback take the same place in turn.
template <class Scalar>
struct PanelScratch {
  using Lines = PanelRows<Scalar>;
  using V = typename Lines::V;

  typename Lines::PackFacts* facts;
  MaskOf<V>* failed;

  template <class Allocator>
  PanelScratch(Allocator& allocator, int packs)
      : facts(allocator.template allocate<typename Lines::PackFacts>(packs)),
        failed(allocator.template allocate<MaskOf<V>>(packs)) {}

  static std::size_t attempt_bytes(int packs, int matrix_packs, int rows, bool with_spikes) {
    ByteCounter counter;
    PanelScratch(counter, packs);
    RhsArrays<V, Lines::M>(counter, packs, rows);
    if (matrix_packs > 0) FactorArrays<V, Lines::M>(counter, matrix_packs, rows, with_spikes, false);
    return counter.used();
  }

  static std::size_t bytes(int packs, int matrix_packs, int rows, bool with_spikes) {
    ByteCounter counter;
    PanelScratch(counter, packs);
    const std::size_t exchanging = counter.used() + ExchangeArrays<V, Lines::M>::bytes_of_a_pack(rows);
    Fallback<Scalar>(counter, rows);
    return HostScratch::rounded(
        std::max({counter.used(), exchanging, attempt_bytes(packs, matrix_packs, rows, with_spikes)}));
  }
};

template <class Scalar>
struct PanelKernel {
  using Lines = PanelRows<Scalar>;
  using V = typename Lines::V;
  using Mask = MaskOf<V>;
  static constexpr int M = Lines::M;

  const HostProblem<Scalar>* problem;
  Attempt attempt;
  const FactorArrays<Scalar, M>* shared_factors;
  Pass pass;
  Level<Scalar> level;
  char* notes;
  char* memory;
  std::size_t slot_bytes;  ///< Each thread's part of the memory
  KeptPanels kept;

  void operator()(Index panel_number, Index slot) const;

  /// Factors the matrix that all systems share, and tells whether it passes the guard.
  static bool factor(const HostProblem<Scalar>& shared, const FactorArrays<Scalar, M>& factors,
                     WorkspaceAllocator& allocator) {
    // The guard is then on the matrix alone.
    const Scalar zero(0);
    HostProblem<Scalar> alone = shared;
    alone.arrays.f = {&zero, 0, {}};
    return attempt_one_system(alone, Panel{{}, 0, 1}, factors, allocator, false);
  }

 private:
  static GuardOf<Scalar> guard_of(const HostProblem<Scalar>& given) {
    return {given.elimination, given.systems.rows, given.systems.checks_solution_size};
  }

  [[gnu::noinline]] static bool attempt_one_system(const HostProblem<Scalar>& given, const Panel& panel,
                                                   const FactorArrays<Scalar, M>& factors,
                                                   WorkspaceAllocator& allocator, bool stores) {
    OneSystem<Scalar> system(given, panel);
    const bool ring = given.form.has_corners();
    EndToEnd<OneSystem<Scalar>> solver(system, factors, {allocator, 1, system.tile_rows()}, ring);
    attempt_whole_systems(solver, 1, ring, guard_of(given), stores);
    return solver.rhs(0).wanted;
  }

  bool may_exchange() const {
    return pass == Pass::Whole && has_guard(problem->elimination) && !problem->form.has_corners();
  }

  [[gnu::noinline]] bool exchange_in_one_system(const Panel& panel, WorkspaceAllocator allocator) const {
    OneSystem<Scalar> system(*problem, panel);
    bool is_unsolved = true;
    ExchangingChains(system, {0, 1}, allocator).solve(&is_unsolved);
    return !is_unsolved;
  }

  /// This keeps more of a row than the first attempt, and so takes as many packs at a time as fit.
  [[gnu::noinline]] void exchange_in_packs(Lines& lines, const WorkspaceAllocator& allocator,
                                           Mask* failed) const {
    const int packs = lines.packs(),
              most = static_cast<int>((slot_bytes - allocator.used()) /
                                      ExchangeArrays<V, M>::bytes_of_a_pack(lines.tile_rows()));
    const int turns = (packs - 1) / most + 1;
    for (int turn = 0; turn < turns; ++turn) {
      const PackRange range{turn * packs / turns, (turn + 1) * packs / turns};
      lines.narrow_sweeps(range);
      ExchangingChains(lines, range, allocator).solve(failed);
    }
  }

  /// Sets the lanes that failed, and the statuses of whole systems that did not.
  [[gnu::noinline]] void attempt_packs(Lines& lines, Index panel_number, Index slot,
                                       WorkspaceAllocator allocator, Mask* failed) const {
    const int packs = lines.packs(), rows = lines.tile_rows();
    const bool ring = problem->form.has_corners(), with_spikes = ring || pass != Pass::Whole;
    if constexpr (RealNumber<Scalar>) {
      if (!with_spikes && lines.are_short()) {
        attempt_short_chains(lines, failed);
        return store_statuses(lines, failed);
      }
    }
    const GuardOf<Scalar> guard = guard_of(*problem);
    const SpikeCut cut{pass == Pass::Reduce ? problem->grid.head_rows : 0};
    const auto place = pass == Pass::Reduce ? kept.free_place(slot) : kept.take(slot, panel_number);
    if (place) allocator = *place;
    const RhsArrays<V, Lines::M> rhs(allocator, packs, rows);
    if (attempt == Attempt::shared_factors) {
      EndToEnd<Lines, Scalar> solver(lines, *shared_factors, rhs, ring);
      attempt_whole_systems(solver, packs, ring, guard);
    } else {
      EndToEnd<Lines> solver(lines, {allocator, lines.matrix_packs(), rows, with_spikes, false}, rhs,
                             with_spikes, cut);
      if (pass == Pass::Whole) {
        attempt_whole_systems(solver, packs, ring, guard);
      } else {
        TilePasses<Scalar> passes(lines, solver, level, notes, guard);
        if (pass == Pass::Finish) {
          passes.finish(place.has_value());
        } else if (passes.reduce() && place) {
          kept.keep(slot, panel_number);
        }
      }
    }
    for (int pack = 0; pack < packs; ++pack) failed[pack] = lines.live(pack) && !rhs.lines[pack].wanted;
    if (pass == Pass::Whole) store_statuses(lines, failed);
  }

  /// Gives every system of the panel the status Ok, which the fallback replaces if it takes the system. One
  /// without rows needs no fallback.
  void store_statuses(const Lines& lines, Mask* failed) const {
    const Systems& systems = problem->systems;
    const int lanes = lines.panel().lanes;
    const Coordinates first = systems.coordinates(lines.line_of(0, 0).system);
    if (problem->grid.lane_axis == 0 && first.index[0] + lanes <= systems.extent[0] && !systems.is_ragged()) {
      Status* const status = systems.status + first.dot(systems.number_stride);
      for (int lane = 0; lane < lanes; ++lane) status[lane * systems.number_stride[0]] = Status::Ok;
      return;
    }
    for (int lane = 0; lane < lanes; ++lane) {
      const Coordinates system = systems.coordinates(lines.line_of(0, lane).system);
      const Index number = system.dot(systems.number_stride), length = systems.span(system).length;
      systems.status[number] = length < 0 ? Status::InvalidArgument : Status::Ok;
      if (length <= 0) failed[lane / Lines::width].lanes[lane % Lines::width] = 0;
    }
  }
};

template <class Scalar>
void PanelKernel<Scalar>::operator()(Index panel_number, Index slot) const {
  const Panel panel = problem->grid[panel_number];
  const int rows = problem->grid.tile_rows;
  WorkspaceAllocator allocator(memory + slot * slot_bytes, slot_bytes);
  if (panel_number == 0 && pass == Pass::Reduce && level.round == Round::First) level.needs.of_any() = 0;
  if (attempt == Attempt::scalars) {
    WorkspaceAllocator own = allocator;
    if (attempt_one_system(*problem, panel, {own, 1, rows, problem->form.has_corners(), false}, own, true) ||
        (may_exchange() && exchange_in_one_system(panel, allocator))) {
      problem->systems.status[problem->systems.number(problem->grid.line_of(panel, 0).system)] = Status::Ok;
      return;
    }
  }

  const PanelScratch<Scalar> scratch(allocator,
                                     ((panel.lanes - 1) / Lines::width + 1) * problem->grid.columns);
  Lines lines(*problem, panel, scratch.facts, attempt != Attempt::shared_factors);
  if (attempt == Attempt::packs || attempt == Attempt::shared_factors) {
    attempt_packs(lines, panel_number, slot, allocator, scratch.failed);
    if (attempt == Attempt::packs && may_exchange() &&
        std::any_of(scratch.failed, scratch.failed + lines.packs(),
                    [](const Mask& lanes) { return any(lanes); }))
      exchange_in_packs(lines, allocator, scratch.failed);
  } else {
    for (int pack = 0; pack < lines.packs(); ++pack) {
      scratch.failed[pack] = Mask(false);
      for (int lane = 0; lane < lines.live_lanes(pack); ++lane)
        scratch.failed[pack].lanes[lane] = level.takes(lines.line_of(pack, lane)) ? -1 : 0;
    }
  }

  const Fallback<Scalar> fallback(allocator, rows);
  for (int pack = 0; pack < lines.packs(); ++pack) {
    if (!any(scratch.failed[pack])) continue;
    lines.require_facts();
    fallback.solve(lines, pack, scratch.failed[pack], pass, level, guard_of(*problem));
  }
}

}  // namespace trispike::detail
