// The GPU's engine on concurrent teams, for the scalar type TRISPIKE_SCALAR. The build compiles this file
// once for each.
#pragma once

#include <support/fiber_launch.hpp>
#include <support/solve_by_teams.hpp>
#include <tridiagonal/engine_members.hpp>

#include "first_stages.hpp"

namespace support {

/// The teams of an H100, and those of a GPU that has not been tuned.
struct TunedFibers : Fibers {};
struct UntunedFibers : Fibers {};

}  // namespace support

namespace trispike::detail {

template <class Scalar>
inline constexpr Tuning tuning_on<support::UntunedFibers, Scalar> =
    default_tuning<sizeof(Scalar), sizeof(RealOf<Scalar>)>;

}  // namespace trispike::detail

namespace support {

template <class Scalar, class Space, bool AsShare = false>
std::vector<trispike::Status> solve_on_fibers(Call& call) {
  return solve_by_teams_on<Scalar, trispike::detail::TeamEngine<Space, Scalar>, AsShare>(Space(), call);
}

template <class Scalar>
std::vector<Target> fiber_targets_of() {
  constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  const std::string name = kind.name();
  return {{"Tuned_" + name, kind, solve_on_fibers<Scalar, TunedFibers>},
          {"Untuned_" + name, kind, solve_on_fibers<Scalar, UntunedFibers>}};
}

template <class Scalar>
Target share_target_of() {
  return {"Share", gallery::kind_of<Scalar>(), solve_on_fibers<Scalar, TunedFibers, true>};
}

template <class Scalar>
FirstStageTargets first_stage_targets_of() {
  const auto target = [&]<Before before>() {
    return Target{"Tuned", gallery::kind_of<Scalar>(), [](Call& call) {
                    return solve_by_teams_on<Scalar, AfterFirstStage<TunedFibers, Scalar, before>>(
                        TunedFibers(), call);
                  }};
  };
  return {target.template operator()<Before::replay>(), target.template operator()<Before::fused_product>(),
          target.template operator()<Before::stored_product>()};
}

template FirstStageTargets first_stage_targets_of<trispike::detail::TRISPIKE_SCALAR>();
template Target share_target_of<trispike::detail::TRISPIKE_SCALAR>();
template std::vector<Target> fiber_targets_of<trispike::detail::TRISPIKE_SCALAR>();

}  // namespace support
