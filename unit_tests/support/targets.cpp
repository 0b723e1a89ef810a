#include <trispike/plan.hpp>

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

template <class Exec, class Scalar>
Target plan_target(const std::string& space) {
  constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  return {space + "_" + kind.name(), kind, [](Call& call) {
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
          }};
}

template <class Exec>
void add_plans(std::vector<Target>& all) {
  all.insert(all.end(), {plan_target<Exec, float>(Exec::name()), plan_target<Exec, double>(Exec::name()),
                         plan_target<Exec, Kokkos::complex<float>>(Exec::name()),
                         plan_target<Exec, Kokkos::complex<double>>(Exec::name())});
}

}  // namespace

std::vector<Target> targets() {
  std::vector<Target> all;
  add_plans<Kokkos::DefaultExecutionSpace>(all);
  if constexpr (std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>) {
    all.push_back({"Teams_double", gallery::kind_of<double>(), solve_by_teams<double>});
  } else {
    add_plans<Kokkos::DefaultHostExecutionSpace>(all);
  }
  return all;
}

}  // namespace support
