#include "mpi_plan.hpp"

#include <trispike/trispike_mpi.h>

#include <trispike/mpi.hpp>

#include "typed.hpp"

namespace trispike::detail::c {
namespace {

template <class Exec, class Scalar>
class MpiPlan final : public trispike_plan {
 public:
  template <class Operands>
  MpiPlan(const CallNames& names, const Exec& exec, MPI_Comm communicator, const Settings& settings,
          const Operands& A, const Operand& x, bool staged)
      : trispike_plan(settings.target, x, TypedReader<Exec>::with_log(exec)),
        exec_(exec),
        state_(names, exec, communicator, A, x, settings.options, staged) {}

  StatusSpan statuses() const override { return span_of(state_.status()); }

 private:
  void solve(const CallNames& names, const AnyMatrix& matrix, const AnyMatrix* B, const Vectors& vectors,
             const Subset& subset) override {
    together(names, [&] {
      if (matrix.is_wide() ? matrix.wide().is_ragged() : matrix.tridiagonal().is_ragged())
        refuse(names.function, "a batch over ranks cannot be ragged");
    });
    with_rhs(B, vectors.f, [&](const auto& f) {
      with_matrix(matrix, [&](const auto& A) { state_.solve(names, exec_, A, f, vectors.x, subset); });
    });
  }

  void share_refusal(const CallNames& names, const std::exception_ptr& refusal) override {
    spread_refusal(state_.ranks(), names, [&] { std::rethrow_exception(refusal); });
  }

  Exec exec_;
  DistributedPlanState<Exec, Scalar> state_;
};

}  // namespace

std::unique_ptr<trispike_plan> make_mpi_plan(const char* function, MPI_Comm communicator,
                                             const std::function<PlanArguments()>& read) {
  const CallNames names{function};
  PlanArguments given{};
  Settings settings{};
  Operand x;
  // All that a rank could refuse by itself is tried first, so that none leaves the others waiting.
  Ranks(names, communicator).agree(names, [&] {
    given = read();
    settings =
        settings_of(names, given.x, given.options, option_flags | TRISPIKE_MPI_DIRECT | TRISPIKE_MPI_STAGED);
    x = layout_of_x(function, given.x, settings.target);
    [[maybe_unused]] const AnyMatrix tried(function, &given.A, x, settings.options);
    with_types<void>(function, settings, [](const auto& /*exec*/, auto /*scalar*/) {});
  });
  const auto has = [&](int flag) { return (given.options.flags & flag) != 0; };
  const bool staged = has(TRISPIKE_MPI_STAGED) || (!has(TRISPIKE_MPI_DIRECT) && !mpi_reads_device_memory());
  return with_types<std::unique_ptr<trispike_plan>>(
      function, settings, [&]<class Exec, class Scalar>(const Exec& exec, Scalar) {
        std::unique_ptr<trispike_plan> plan;
        with_matrix({function, &given.A, x, settings.options}, [&](const auto& A) {
          plan = std::make_unique<MpiPlan<Exec, Scalar>>(names, exec, communicator, settings, A.operands, x,
                                                         staged);
        });
        return plan;
      });
}

}  // namespace trispike::detail::c

int trispike_mpi_plan_create(trispike_plan** plan, MPI_Comm communicator, const trispike_matrix* A,
                             const trispike_array* x, const trispike_options* options) {
  using namespace trispike::detail::c;
  const char* const function = __func__;
  return create(function, "plan", plan, [&] {
    return make_mpi_plan(function, communicator, [&] {
      return PlanArguments{A != nullptr ? *A : trispike_matrix{}, dereferenced(function, "x", x),
                           or_defaults(options)};
    });
  });
}
