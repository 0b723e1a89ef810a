#include <trispike/detail/dispatch/built_tuning.hpp>
#include <trispike/detail/dispatch/kernel_set.hpp>
#include <trispike/detail/lean/cpu/tuning.hpp>
#include <trispike/plan.hpp>

#include <set>

#include "solve_by_teams.hpp"

namespace support {
namespace {

template <class Exec, class Scalar, class Matrix, class X>
typename trispike::Plan<Exec, Scalar>::StatusView solve_formed(const Call& call, const Matrix& plain,
                                                               const X& f, const X& x) {
  using namespace trispike::detail;
  const Exec exec;
  const FormedMatrix<Exec, Scalar> matrix(call, operands_of<Scalar>(plain));
  const PlanState<Exec, Scalar> plan(
      exec, checked_shape({"solve_formed"}, matrix.operands, operand_of(x), call.options));
  if (plan.shape.empty()) return plan.status;
  matrix.with_functors([&](const auto& functors) {
    plan.enqueue(exec, {plan.shape, operand_of(x)}, matrix.operands, functors, operand_of(f), operand_of(x));
  });
  exec.fence();
  return plan.status;
}

/// The library's kernels, with the members of a TeamEngine.
template <class Exec, class Scalar>
struct CompiledTeams {
  using Engine = trispike::detail::Engine<Exec, Scalar>;

  static std::size_t workspace_bytes(long rows, long systems, bool is_share) {
    return Engine::workspace_bytes(rows, systems, 0, is_share);
  }
  static void enqueue(const Exec& exec, const trispike::detail::Problem<Scalar>& problem,
                      const trispike::detail::Form<Scalar>& form, trispike::detail::Elimination elimination,
                      const trispike::detail::Workspace& workspace) {
    Engine::enqueue(exec, problem, form, form.functors, elimination, workspace);
  }
};

template <class Scalar>
Boundaries boundaries_of(bool runs_team_kernels) {
  using namespace trispike::detail;
  const KernelLimits levels = Engine<Kokkos::DefaultHostExecutionSpace, Scalar>::level_limits().kernel;
  int tiles = levels.tuning.rows * levels.tuning.max_threads;
  while (cut_records(1, tiles, levels).tiles.value() > 1) --tiles;
  constexpr int real_bytes = sizeof(RealOf<Scalar>);
  if (!runs_team_kernels)
    return {{host_whole_rows},
            host_tile_rows(real_bytes) - host_block_rows(real_bytes),
            tiles,
            host_head_rows(real_bytes)};

  std::set<long> rows;
  const KernelSet set =
      Kernels<Scalar, PlainForm, PlainForm, built_tuning<sizeof(Scalar), sizeof(RealOf<Scalar>)>>::on(
          compiled_traits);
  for (const KernelLimits& kernel : set.kernels.entries)
    rows.insert({kernel.tuning.rows * kernel.tuning.threads, kernel.tuning.rows * kernel.tuning.max_threads});
  const Route of_long = choose_route(one_system(1 << 24), set);
  return {{rows.begin(), rows.end()}, of_long.lean.grid.tile_rows, tiles, 0};
}

template <class Exec, class Scalar>
Target plan_target(const std::string& space) {
  constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  return {space + "_" + kind.name(), kind,
          [](Call& call) {
            if constexpr (!trispike::detail::runs_on_host<Exec>) {
              if (call.teams != nullptr)
                return solve_by_teams_on<Scalar, CompiledTeams<Exec, Scalar>>(Exec(), call);
            }
            return with_views<Exec, Scalar>(call, [&](const auto& matrix, const auto& f, const auto& x) {
              const Exec exec;
              if (call.form != Form{}) return solve_formed<Exec, Scalar>(call, matrix, f, x);
              const trispike::Plan plan(exec, matrix, x, call.options);
              plan.solve(exec, matrix, f, x);
              exec.fence();
              return plan.status();
            });
          },
          boundaries_of<Scalar>(!trispike::detail::runs_on_host<Exec>),
          !trispike::detail::runs_on_host<Exec>};
}

template <class Exec>
void add_plans(std::vector<Target>& all) {
  for_each_built_scalar([&]<class Scalar>() { all.push_back(plan_target<Exec, Scalar>(Exec::name())); });
}

}  // namespace

std::vector<Target> targets() {
  std::vector<Target> all;
  add_plans<Kokkos::DefaultExecutionSpace>(all);
  if constexpr (std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>) {
    all.push_back({"Teams_double", gallery::kind_of<double>(), solve_by_teams, boundaries_of<double>(true),
                   true, true});
  } else {
    add_plans<Kokkos::DefaultHostExecutionSpace>(all);
  }
  return all;
}

}  // namespace support
