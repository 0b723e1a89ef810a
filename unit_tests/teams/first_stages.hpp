// The GPU's engine on fibers, after a stage that a plan may put before it.
#pragma once

#include <one_matrix/lean_replay.hpp>
#include <one_matrix/mode_replay.hpp>
#include <one_matrix/replay_kernel.hpp>
#include <support/fiber_launch.hpp>
#include <tridiagonal/product_kernel.hpp>
#include <trispike/detail/plan/replays.hpp>

#include "fiber_targets.hpp"

namespace support {

/// A GPU so small that each team takes several groups of columns.
struct SmallGpu : Fibers {};
inline trispike::detail::DeviceTraits device_traits(const SmallGpu& /*gpu*/) {
  trispike::detail::DeviceTraits traits = trispike::detail::compiled_traits;
  traits.multiprocessors = 1, traits.team_bytes = traits.shared_bytes;
  return traits;
}

enum class Before { replay, fused_product, stored_product };

/// It has the members of a TeamEngine.
template <class Space, class Scalar, Before before>
struct AfterFirstStage : trispike::detail::TeamEngine<Space, Scalar> {
  using Problem = trispike::detail::Problem<Scalar>;
  using Form = trispike::detail::Form<Scalar>;

  static void enqueue(const Space& space, Problem problem, const Form& form,
                      trispike::detail::Elimination elimination, trispike::detail::Workspace workspace) {
    using namespace trispike::detail;
    std::vector<Outcome> outcomes(problem.systems.count(), Outcome::deferred);
    const Leftovers leftovers{outcomes.data(), reinterpret_cast<Ledger*>(workspace.memory)};
    bool is_taken = false;
    if constexpr (before == Before::replay) {
      is_taken = replay(problem, form, leftovers);
    } else {
      std::vector<Scalar> entries;
      const Stencil<Scalar> B = multiplier(problem.systems, entries);
      is_taken = before == Before::fused_product &&
                 launch_product<Space, Scalar>(space, problem, form, B, leftovers);
      if (!is_taken) store_product(B, problem);
      const auto& [data, row, axis] = problem.arrays.x;
      problem.arrays.f = {data, row, {axis[0], axis[1], axis[2]}};
    }
    FirstStage::solved = is_taken ? std::ranges::count(outcomes, Outcome::solved) : -1;
    if (is_taken) workspace.leftovers = leftovers;
    TeamEngine<Space, Scalar>::enqueue(space, problem, form, elimination, workspace);
  }

 private:
  static bool replay(const Problem& problem, const Form& form, const trispike::detail::Leftovers& leftovers) {
    using namespace trispike::detail;
    using namespace one_matrix;
    const bool as_modes = RealNumber<Scalar> && form.shift.varies();
    const auto job = replay_of<Scalar>(
        form, {problem.arrays.f, problem.arrays.x, problem.systems, false, leftovers}, as_modes);
    if (!job) return false;
    return as_modes ? launch_replay<ModeReplay<Scalar>>(SmallGpu(), *job)
                    : launch_replay<LeanReplay<Scalar>>(SmallGpu(), *job);
  }

  static trispike::detail::Stencil<Scalar> multiplier(const trispike::detail::Systems& systems,
                                                      std::vector<Scalar>& entries) {
    trispike::detail::Stencil<Scalar> B;
    B.below = FirstStage::below, B.above = FirstStage::above, B.is_ring = FirstStage::is_ring;
    for (long i = 0; i < 3 * systems.rows + systems.count() + 8; ++i)
      entries.push_back(
          gallery::narrow<Scalar>({1 / (3.0 + i % 17), trispike::detail::is_complex<Scalar> ? 0.3 : 0.0}));
    for (int distance = -B.below; distance <= B.above; ++distance) {
      B[distance].array = {entries.data() + 4 + distance, 2, {B.reach() == 0 ? 1 : 0}};
      B[distance].offset = distance < 0 ? distance : 0;
      const bool is_array = distance == -B.below || (FirstStage::has_last_array && distance == B.above);
      if (!is_array) B[distance] = {.constant = entries[4 + distance]};
      B[distance].conjugated = distance == 1;
    }
    return B;
  }

  static void store_product(const trispike::detail::Stencil<Scalar>& B, const Problem& problem) {
    for (long id = 0; id < problem.systems.count(); ++id) {
      const trispike::detail::Coordinates system = problem.systems.coordinates(id);
      const auto [begin, length] = problem.systems.span(system);
      const long n = problem.systems.rows;
      for (long row = begin; row < begin + length; ++row) {
        Scalar sum(0);
        for (int distance = -B.below; distance <= B.above; ++distance) {
          if (B.holds(row, distance, n))
            sum = trispike::detail::mul_add(B.entry(system, row, distance, n),
                                            *problem.arrays.f.at(system.index, B.wrapped(row + distance, n)),
                                            sum);
        }
        *problem.arrays.x.at(system.index, row) = sum;
      }
    }
  }
};

}  // namespace support
