#include <trispike/detail/dispatch/built_tuning.hpp>
#include <trispike/detail/dispatch/kernel_set.hpp>
#include <trispike/detail/lean/cpu/tuning.hpp>
#include <trispike/plan.hpp>

#include <set>

#include "call_views.hpp"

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
            return with_views<Exec, Scalar>(call, [&](const auto& matrix, const auto& f, const auto& x) {
              const Exec exec;
              if (call.form != Form{}) return solve_formed<Exec, Scalar>(call, matrix, f, x);
              trispike::Plan plan =
                  call.keeps_factors ? trispike::Plan(exec, matrix, x, call.options)
                                     : trispike::Plan(exec, trispike::tridiagonal(x, x, x), x, call.options);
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
    all.push_back(
        {"Teams_double", gallery::kind_of<double>(), solve_by_teams, boundaries_of<double>(true), true});
  } else {
    add_plans<Kokkos::DefaultHostExecutionSpace>(all);
  }
  return all;
}

}  // namespace support
