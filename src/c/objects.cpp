// Plans, factorisations and analyses for each scalar type and execution space.
#include <trispike/analysis.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/multiply.hpp>

#include "typed.hpp"

namespace trispike::detail::c {
namespace {

template <class Exec>
void finish([[maybe_unused]] const Exec& exec) {
  if constexpr (!runs_on_host<Exec> || !host_launches_are_synchronous) exec.fence("trispike::finish");
}

template <class Exec, class Scalar>
class TypedPlan final : public trispike_plan {
 public:
  TypedPlan(const Exec& exec, Target given, const Operand& x, const Shape& shape)
      : trispike_plan(given, x, TypedReader<Exec>::with_log(exec)),
        exec_(exec),
        state_(exec, shape, Statuses::kept_private, 1, Sharing::products) {
    TeamScratch<Exec>::reserve(exec);
    if (runs_on_host<Exec> && shape.systems() == 1 && shape.block == 0) lone_axis_ = shape.options.axis;
  }

  StatusSpan statuses() const override { return span_of(state_.status); }

  bool solves_lone(const LoneLines& lines) override {
    const Shape& shape = state_.shape;
    if (lines.column.x.rows != shape.rows() || !allows_short_cut(shape.options) ||
        !solves_as_lone_chain<Scalar>(lines))
      return false;
    recorded([&] { *state_.status.data() = Status::Ok; });
    return true;
  }

 private:
  void solve(const CallNames& names, const AnyMatrix& matrix, const AnyMatrix* B, const Vectors& vectors,
             const Subset& subset) override {
    with_rhs(B, vectors.f, [&](const auto& f) {
      with_matrix(matrix, [&](const auto& A) { state_.solve(names, exec_, A, f, vectors.x, subset); });
    });
  }

  Exec exec_;
  PlanState<Exec, Scalar> state_;
};

template <class Exec, class Scalar>
class TypedFactorisation final : public trispike_factorisation {
 public:
  TypedFactorisation(const Exec& exec, const Settings& settings, const AnyMatrix& matrix, const Operand& x)
      : trispike_factorisation(settings.target, x, TypedReader<Exec>::with_log(exec)),
        exec_(exec),
        state_{shape_for({"trispike::Factorisation"}, matrix, x, settings.options), false} {
    with_matrix(matrix, [&](const auto& A) { state_.start({"trispike::Factorisation"}, exec, A, x); });
    finish(exec);
  }

  StatusSpan statuses() const override { return span_of(state_.plan.status).first(state_.systems); }

 private:
  void assign(const AnyMatrix& matrix) override {
    with_matrix(matrix,
                [&](const auto& A) { state_.refactor({"trispike::Factorisation::refactor"}, exec_, A); });
    finish(exec_);
  }

  void solve(const AnyMatrix* B, const Vectors& vectors, const Selection& selection) override {
    with_rhs(B, vectors.f, [&](const auto& f) {
      state_.solve({"trispike::Factorisation::solve"}, exec_, f, vectors.x, selection);
    });
  }

  Exec exec_;
  FactorisationState<Exec, Scalar> state_;
};

template <class Exec, class Scalar>
class TypedAnalysis final : public trispike_analysis {
  using Vector = ErasedVector<Scalar>;

 public:
  TypedAnalysis(const Exec& exec, const Settings& settings, const AnyMatrix& matrix, const Operand& x)
      : trispike_analysis(settings.target, x, std::make_unique<TypedReader<Exec>>(exec)), exec_(exec) {
    with_matrix(matrix, [&](const auto& A) { analysis_ = {exec, A, Vector{x}, settings.options}; });
  }

  StatusSpan statuses() const override { return span_of(analysis_.status()); }

 private:
  static Norm norm_of(int norm) { return norm == TRISPIKE_NORM_ONE ? Norm::One : Norm::Infinity; }

  Report estimate_condition(const AnyMatrix& matrix, int norm) override {
    return with_matrix(matrix,
                       [&](const auto& A) { return analysis_.estimate_condition(exec_, A, norm_of(norm)); });
  }

  Report judge(Step step, const AnyMatrix& matrix, const Vectors& vectors, int norm) override {
    const Vector f{vectors.f}, x{vectors.x};
    if (step == Step::solve && !matrix.is_wide() && (matrix.tridiagonal().traits & Trait::Diffusion) != 0)
      return analysis_.solve(exec_, ErasedTridiagonal<Trait::Diffusion>{{}, matrix.tridiagonal()}, f, x,
                             norm_of(norm));
    return with_matrix(matrix, [&](const auto& A) {
      if (step == Step::bound_errors) return analysis_.bound_errors(exec_, A, f, x);
      if (step == Step::refine) return analysis_.refine(exec_, A, f, x);
      return analysis_.solve(exec_, A, f, x, norm_of(norm));
    });
  }

  Figures figures() const override {
    return {analysis_.reciprocal_condition().data(), analysis_.backward_error().data(),
            analysis_.forward_error().data()};
  }

  Exec exec_;
  Analysis<Exec, Scalar> analysis_;
};

/// As with_types(), for a call that waits for its result.
template <class Result, class Body>
Result with_types_once(const char* function, const Settings& settings, const Body& body) {
  const int scalar = settings.target.scalar;
  if (!settings.target.on_device)
    return with_scalar<Result>(function, Kokkos::DefaultHostExecutionSpace(), scalar, body);
  const BorrowedInstance instance(function, settings.stream);
  return with_scalar<Result>(function, instance.get(), scalar, body);
}

}  // namespace

bool solves_lone_once(const char* function, int scalar, const LoneLines& lines) {
  // No execution space instance is needed, and making one would count its owners.
  return lines.column.x.rows > 0 && allows_short_cut({}) &&
         with_scalar<bool>(function, nullptr, scalar, [&]<class Scalar>(std::nullptr_t /*exec*/, Scalar) {
           return solves_as_lone_chain<Scalar>(lines);
         });
}

Outcome solve_once(const CallNames& names, const trispike_matrix& A, const trispike_array* f,
                   const trispike_array& x, const trispike_options& options, const trispike_array* statuses) {
  if (statuses == nullptr && options.flags == 0 && options.stream == nullptr &&
      solves_lone_once(names.function, x.type, lone_lines_of(A, f, x, options.axis)))
    return lone_success();
  const Settings settings = settings_of(names, x, options);
  const AnyMatrix matrix(names.function, A, settings.target);
  const Vectors vectors(names, f, x, settings.target);
  const auto solves_lone = [&]<class Scalar>(std::nullptr_t /*exec*/, Scalar) {
    return with_matrix(matrix, [&](const auto& erased) {
      return solves_lone_system<Kokkos::DefaultHostExecutionSpace, Scalar>(erased.operands, vectors.f,
                                                                           vectors.x, settings.options);
    });
  };
  if (statuses == nullptr && !settings.target.on_device &&
      with_scalar<bool>(names.function, nullptr, x.type, solves_lone))
    return lone_success();
  const Shape shape = shape_for(names, matrix, vectors.x, settings.options);
  check_statuses(names.function, statuses, shape.systems());
  return with_types_once<Outcome>(
      names.function, settings, [&]<class Exec, class Scalar>(const Exec& exec, Scalar) {
        const PlanState<Exec, Scalar> plan(exec, shape, Statuses::of_one_solve, 1, Sharing::plain);
        with_matrix(matrix,
                    [&](const auto& erased) { plan.solve(names, exec, erased, vectors.f, vectors.x); });
        if (statuses != nullptr) write_statuses(TypedReader<Exec>(exec), span_of(plan.status), statuses);
        return Outcome{report_of(plan.report(exec)), shape.systems()};
      });
}

void multiply_once(const char* function, const trispike_matrix& A, const trispike_array& x,
                   const trispike_array& y, const trispike_options& options) {
  const CallNames names{function, "x", "y"};
  const Settings settings = settings_of(names, y, options);
  const AnyMatrix matrix(function, A, settings.target);
  const Vectors vectors(names, &x, y, settings.target);
  with_types_once<void>(function, settings, [&]<class Exec, class Scalar>(const Exec& exec, Scalar) {
    with_matrix(matrix, [&](const auto& erased) {
      multiply(exec, erased, ErasedVector<Scalar>{vectors.f}, ErasedVector<Scalar>{vectors.x},
               settings.options);
    });
    finish(exec);
  });
}

std::unique_ptr<trispike_plan> make_plan(const char* function, const trispike_matrix* A,
                                         const trispike_array& x, const trispike_options& options) {
  const Settings settings = settings_of({function}, x, options);
  const Operand like = layout_of_x(function, x, settings.target);
  const Shape shape = shape_for({function}, {function, A, like, settings.options}, like, settings.options);
  return with_types<std::unique_ptr<trispike_plan>>(
      function, settings, [&]<class Exec, class Scalar>(const Exec& exec, Scalar) {
        return std::make_unique<TypedPlan<Exec, Scalar>>(exec, settings.target, like, shape);
      });
}

std::unique_ptr<trispike_factorisation> make_factorisation(const char* function, const trispike_matrix& A,
                                                           const trispike_array& x,
                                                           const trispike_options& options) {
  const Settings settings = settings_of({function}, x, options);
  const AnyMatrix matrix(function, A, settings.target);
  const Operand like = layout_of_x(function, x, settings.target);
  return with_types<std::unique_ptr<trispike_factorisation>>(
      function, settings, [&]<class Exec, class Scalar>(const Exec& exec, Scalar) {
        return std::make_unique<TypedFactorisation<Exec, Scalar>>(exec, settings, matrix, like);
      });
}

std::unique_ptr<trispike_analysis> make_analysis(const char* function, const trispike_matrix* A,
                                                 const trispike_array& x, const trispike_options& options) {
  const Settings settings = settings_of({function}, x, options);
  const Operand like = layout_of_x(function, x, settings.target);
  const AnyMatrix matrix(function, A, like, settings.options);
  return with_types<std::unique_ptr<trispike_analysis>>(
      function, settings, [&]<class Exec, class Scalar>(const Exec& exec, Scalar) {
        return std::make_unique<TypedAnalysis<Exec, Scalar>>(exec, settings, matrix, like);
      });
}

}  // namespace trispike::detail::c

using namespace trispike::detail::c;

void trispike_factorisation::enqueue(const char* function, const trispike_array* f, const trispike_array& x,
                                     const trispike_subset* subset, int flags, const trispike_matrix* B) {
  using trispike::Transpose;
  check_flags(function, "flags", flags, TRISPIKE_TRANSPOSED | TRISPIKE_CONJUGATED);
  if (flags == TRISPIKE_CONJUGATED)
    refuse(function, "a factorisation is conjugated only if it is transposed too");
  const Transpose transpose = flags == 0                     ? Transpose::No
                              : flags == TRISPIKE_TRANSPOSED ? Transpose::Yes
                                                             : Transpose::Conjugate;
  const Vectors vectors({function}, f, x, target());
  const auto solve_with = [&](const AnyMatrix* multiplier) {
    recorded([&] { solve(multiplier, vectors, {transpose, subset_of(subset)}); });
  };
  if (B == nullptr) return solve_with(nullptr);
  const AnyMatrix multiplier(function, *B, target());
  solve_with(&multiplier);
}

Outcome trispike_analysis::take(const char* function, Step step, const trispike_matrix& A,
                                const trispike_array* f, const trispike_array* x, int norm) {
  if (norm != TRISPIKE_NORM_ONE && norm != TRISPIKE_NORM_INFINITY)
    refuse(function, "norm is ", norm, ", which is no norm");
  const AnyMatrix matrix(function, A, target());
  const auto systems = static_cast<int64_t>(statuses().size());
  if (step == Step::estimate_condition) return {report_of(estimate_condition(matrix, norm)), systems};
  const Vectors vectors({function}, &dereferenced(function, "f", f), dereferenced(function, "x", x),
                        target());
  return {report_of(judge(step, matrix, vectors, norm)), systems};
}

void trispike_analysis::check(const char* function, const Results& results) const {
  const auto systems = static_cast<int64_t>(statuses().size());
  check_figures(function, "reciprocal_condition", results.reciprocal_condition, systems);
  check_figures(function, "backward_error", results.backward_error, systems);
  check_figures(function, "forward_error", results.forward_error, systems);
  check_statuses(function, results.statuses, systems);
}

void trispike_analysis::write(const char* function, const Results& results) const {
  check(function, results);
  const Figures own = figures();
  const int real = facts_of(target().scalar).part;
  write_figures(*reader_, own.reciprocal_condition, real, results.reciprocal_condition);
  write_figures(*reader_, own.backward_error, real, results.backward_error);
  write_figures(*reader_, own.forward_error, real, results.forward_error);
  write_statuses(*reader_, statuses(), results.statuses);
}
