// The functions of trispike.h that take descriptions of arrays.
#include "objects.hpp"

using namespace trispike::detail::c;
using Step = trispike_analysis::Step;

namespace {

int code_of(const char* function, const Outcome& outcome, trispike_report* report) {
  if (report != nullptr) *report = outcome.report;
  return outcome.code(function);
}

int wait_for(const char* function, const char* name, Solver* solver, trispike_report* report,
             const trispike_array* statuses) {
  return while_running(function, [&] {
    return code_of(function, dereferenced(function, name, solver).wait(function, statuses), report);
  });
}

int analyse(const char* function, Step step, trispike_analysis* analysis, const trispike_matrix* A,
            const trispike_array* f, const trispike_array* x, int norm = TRISPIKE_NORM_ONE) {
  return while_running(function, [&] {
    return dereferenced(function, "analysis", analysis)
        .take(function, step, dereferenced(function, "A", A), f, x, norm)
        .code(function);
  });
}

}  // namespace

trispike_array trispike_array_of(const void* data, int type, int rank, const int64_t* extents,
                                 const int64_t* strides) {
  trispike_array array{data, type, rank, {}, {}};
  // The call that takes the array refuses a rank or an extent that is out of range.
  uint64_t dense = 1;
  for (int axis = std::min<int>(rank, TRISPIKE_MAX_RANK) - 1; axis >= 0; --axis) {
    array.extents[axis] = extents != nullptr ? extents[axis] : -1;
    array.strides[axis] = strides != nullptr ? strides[axis] : static_cast<int64_t>(dense);
    dense *= array.extents[axis] > 0 ? array.extents[axis] : 1;
  }
  return array;
}

int trispike_solve(const trispike_matrix* A, const trispike_array* f, const trispike_array* x,
                   const trispike_options* options, trispike_report* report) {
  const char* const function = __func__;
  return while_running(function, [&] {
    const Outcome outcome = solve_once({function}, dereferenced(function, "A", A), f,
                                       dereferenced(function, "x", x), or_defaults(options), nullptr);
    return code_of(function, outcome, report);
  });
}

int trispike_multiply(const trispike_matrix* A, const trispike_array* x, const trispike_array* y,
                      const trispike_options* options) {
  const char* const function = __func__;
  return while_running(function, [&] {
    multiply_once(function, dereferenced(function, "A", A), dereferenced(function, "x", x),
                  dereferenced(function, "y", y), or_defaults(options));
    return TRISPIKE_OK;
  });
}

int trispike_plan_create_for(trispike_plan** plan, const trispike_matrix* A, const trispike_array* x,
                             const trispike_options* options) {
  const char* const function = __func__;
  return create(function, "plan", plan,
                [&] { return make_plan(function, A, dereferenced(function, "x", x), or_defaults(options)); });
}

int trispike_plan_enqueue(trispike_plan* plan, const trispike_matrix* A, const trispike_array* f,
                          const trispike_array* x, const trispike_subset* subset) {
  const char* const function = __func__;
  return while_running(function, [&] {
    dereferenced(function, "plan", plan).together({function}, [&] {
      dereferenced(function, "A", A);
      dereferenced(function, "x", x);
    });
    plan->enqueue({function}, *A, f, *x, subset);
    return TRISPIKE_OK;
  });
}

int trispike_plan_enqueue_product(trispike_plan* plan, const trispike_matrix* A, const trispike_matrix* B,
                                  const trispike_array* u, const trispike_array* x,
                                  const trispike_subset* subset) {
  const char* const function = __func__;
  return while_running(function, [&] {
    dereferenced(function, "plan", plan).together({function}, [&] {
      dereferenced(function, "A", A);
      dereferenced(function, "B", B);
      dereferenced(function, "x", x);
    });
    plan->enqueue({function}, *A, u, *x, subset, B);
    return TRISPIKE_OK;
  });
}

int trispike_plan_report(trispike_plan* plan, trispike_report* report, const trispike_array* statuses) {
  return wait_for(__func__, "plan", plan, report, statuses);
}

int trispike_plan_destroy(trispike_plan* plan) { return destroy(__func__, plan); }

int trispike_factorisation_create(trispike_factorisation** factorisation, const trispike_matrix* A,
                                  const trispike_array* x, const trispike_options* options) {
  const char* const function = __func__;
  return create(function, "factorisation", factorisation, [&] {
    return make_factorisation(function, dereferenced(function, "A", A), dereferenced(function, "x", x),
                              or_defaults(options));
  });
}

int trispike_factorisation_refactor(trispike_factorisation* factorisation, const trispike_matrix* A) {
  const char* const function = __func__;
  return while_running(function, [&] {
    dereferenced(function, "factorisation", factorisation).refactor(function, dereferenced(function, "A", A));
    return TRISPIKE_OK;
  });
}

int trispike_factorisation_enqueue(trispike_factorisation* factorisation, const trispike_array* f,
                                   const trispike_array* x, const trispike_subset* subset, int flags) {
  const char* const function = __func__;
  return while_running(function, [&] {
    dereferenced(function, "factorisation", factorisation)
        .enqueue(function, f, dereferenced(function, "x", x), subset, flags);
    return TRISPIKE_OK;
  });
}

int trispike_factorisation_enqueue_product(trispike_factorisation* factorisation, const trispike_matrix* B,
                                           const trispike_array* u, const trispike_array* x,
                                           const trispike_subset* subset, int flags) {
  const char* const function = __func__;
  return while_running(function, [&] {
    dereferenced(function, "factorisation", factorisation)
        .enqueue(function, u, dereferenced(function, "x", x), subset, flags, &dereferenced(function, "B", B));
    return TRISPIKE_OK;
  });
}

int trispike_factorisation_report(trispike_factorisation* factorisation, trispike_report* report,
                                  const trispike_array* statuses) {
  return wait_for(__func__, "factorisation", factorisation, report, statuses);
}

int trispike_factorisation_destroy(trispike_factorisation* factorisation) {
  return destroy(__func__, factorisation);
}

int trispike_analysis_create(trispike_analysis** analysis, const trispike_matrix* A, const trispike_array* x,
                             const trispike_options* options) {
  const char* const function = __func__;
  return create(function, "analysis", analysis, [&] {
    return make_analysis(function, A, dereferenced(function, "x", x), or_defaults(options));
  });
}

int trispike_analysis_estimate_condition(trispike_analysis* analysis, const trispike_matrix* A, int norm) {
  return analyse(__func__, Step::estimate_condition, analysis, A, nullptr, nullptr, norm);
}

int trispike_analysis_bound_errors(trispike_analysis* analysis, const trispike_matrix* A,
                                   const trispike_array* f, const trispike_array* x) {
  return analyse(__func__, Step::bound_errors, analysis, A, f, x);
}

int trispike_analysis_refine(trispike_analysis* analysis, const trispike_matrix* A, const trispike_array* f,
                             const trispike_array* x) {
  return analyse(__func__, Step::refine, analysis, A, f, x);
}

int trispike_analysis_solve(trispike_analysis* analysis, const trispike_matrix* A, const trispike_array* f,
                            const trispike_array* x, int norm) {
  return analyse(__func__, Step::solve, analysis, A, f, x, norm);
}

int trispike_analysis_results(trispike_analysis* analysis, const trispike_array* reciprocal_condition,
                              const trispike_array* backward_error, const trispike_array* forward_error,
                              const trispike_array* statuses) {
  const char* const function = __func__;
  return while_running(function, [&] {
    dereferenced(function, "analysis", analysis)
        .write(function, {reciprocal_condition, backward_error, forward_error, statuses});
    return TRISPIKE_OK;
  });
}

int trispike_analysis_destroy(trispike_analysis* analysis) { return destroy(__func__, analysis); }
