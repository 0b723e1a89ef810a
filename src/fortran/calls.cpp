// The procedures of trispike.F90 that take arrays as they are.
#include "arguments.hpp"
#include "lone_lines.hpp"

namespace trispike::detail::fortran {
namespace {

/// Waits, unless `wait` says not to.
class Waiting {
 public:
  Waiting(const char* function, Descriptor wait)
      : function_(function), waits_(wait == nullptr || read_logical(function, "wait", wait)) {}

  int finish(c::Solver& solver) const {
    return waits_ ? code_of(function_, solver.wait(function_, nullptr), nullptr) : TRISPIKE_OK;
  }

 private:
  const char* function_;
  bool waits_;
};

void wait_for(const char* function, c::Solver* solver, Descriptor info, trispike_report* report,
              Descriptor statuses) {
  answer(function, info, [&] {
    return code_of(function,
                   created(function, solver).wait(function, Array(function, "statuses", statuses).get()),
                   report);
  });
}

}  // namespace

extern "C" {

void trispike_fortran_solve(Descriptor dl, Descriptor d, Descriptor du, Descriptor x, Descriptor info,
                            Descriptor dim, Descriptor f, TRISPIKE_MATRIX_OPTIONS, TRISPIKE_SOLVE_OPTIONS,
                            trispike_report* report, Descriptor statuses) {
  const char* const function = "trispike_solve";
  const bool is_plain =
      are_absent(dim, TRISPIKE_MATRIX_OPTION_NAMES, method, reproducible, device, stream, statuses);
  answer(function, info, [&] {
    if (is_plain && c::solves_lone_once(function, type_of(x), lone_lines_of(dl, d, du, f, x, x->rank - 1)))
      return code_of(function, c::lone_success(), report);
    const trispike_matrix A = matrix_of(function, TRISPIKE_MATRIX_ARGUMENTS);
    const Array input(function, "f", f), output(function, "x", x), each(function, "statuses", statuses);
    const trispike_options options = options_of(function, TRISPIKE_SOLVE_ARGUMENTS, A.form, *output);
    return code_of(function, c::solve_once({function}, A, input.get(), *output, options, each.get()), report);
  });
}

void trispike_fortran_multiply(Descriptor dl, Descriptor d, Descriptor du, Descriptor x, Descriptor y,
                               Descriptor info, Descriptor dim, TRISPIKE_MATRIX_OPTIONS, Descriptor device,
                               void* const* stream) {
  const char* const function = "trispike_multiply";
  answer(function, info, [&] {
    const trispike_matrix A = matrix_of(function, TRISPIKE_MATRIX_ARGUMENTS);
    const Array input(function, "x", x), output(function, "y", y);
    c::multiply_once(function, A, *input, *output,
                     options_of(function, {dim, nullptr, nullptr, device, stream}, A.form, *input));
    return TRISPIKE_OK;
  });
}

void trispike_fortran_plan_create(trispike_plan** plan, Descriptor x, Descriptor info, Descriptor dim,
                                  Descriptor form, Descriptor below, Descriptor above,
                                  TRISPIKE_SOLVE_OPTIONS) {
  const char* const function = "trispike_plan%create";
  recreate(function, plan, info, [&] {
    const trispike_matrix A = form_of(function, form, below, above);
    const Array like(function, "x", x);
    return c::make_plan(function, &A, *like, options_of(function, TRISPIKE_SOLVE_ARGUMENTS, A.form, *like));
  });
}

void trispike_fortran_plan_solve(trispike_plan* handle, Descriptor dl, Descriptor d, Descriptor du,
                                 Descriptor x, Descriptor info, Descriptor f, TRISPIKE_MATRIX_OPTIONS,
                                 Descriptor first, Descriptor step, Descriptor along, Descriptor wait,
                                 TRISPIKE_PRODUCT_OPTIONS) {
  const char* const function = "trispike_plan%solve";
  struct Arguments {
    trispike_matrix A;
    Array f, x;
    Selection selection;
    Waiting waiting;
    Multiplier B;
  };
  const bool is_plain = are_absent(TRISPIKE_MATRIX_OPTION_NAMES, first, step, along, bl, b, bu, bll, buu,
                                   b_form, b_below, b_above, b_periodic);
  answer(function, info, [&] {
    trispike_plan& plan = created(function, handle);
    if (is_plain && plan.is_for_lone(type_of(x), x->rank)) {
      const Waiting waiting(function, wait);
      if (plan.solves_lone(lone_lines_of(dl, d, du, f, x, plan.lone_axis()))) return waiting.finish(plan);
    }
    const Arguments read = plan.together({function}, [&] {
      return Arguments{matrix_of(function, TRISPIKE_MATRIX_ARGUMENTS),
                       {function, "f", f},
                       {function, "x", x},
                       {function, first, step, along, plan.rank()},
                       {function, wait},
                       {function, TRISPIKE_PRODUCT_ARGUMENTS}};
    });
    plan.enqueue({function}, read.A, read.f.get(), *read.x, read.selection.get(), read.B.get());
    return read.waiting.finish(plan);
  });
}

void trispike_fortran_plan_wait(trispike_plan* plan, Descriptor info, trispike_report* report,
                                Descriptor statuses) {
  wait_for("trispike_plan%wait", plan, info, report, statuses);
}

void trispike_fortran_factorisation_create(trispike_factorisation** factorisation, Descriptor dl,
                                           Descriptor d, Descriptor du, Descriptor x, Descriptor info,
                                           Descriptor dim, TRISPIKE_MATRIX_OPTIONS, TRISPIKE_SOLVE_OPTIONS) {
  const char* const function = "trispike_factorisation%create";
  recreate(function, factorisation, info, [&] {
    const trispike_matrix A = matrix_of(function, TRISPIKE_MATRIX_ARGUMENTS);
    const Array like(function, "x", x);
    return c::make_factorisation(function, A, *like,
                                 options_of(function, TRISPIKE_SOLVE_ARGUMENTS, A.form, *like));
  });
}

void trispike_fortran_factorisation_refactor(trispike_factorisation* factorisation, Descriptor dl,
                                             Descriptor d, Descriptor du, Descriptor info,
                                             TRISPIKE_MATRIX_OPTIONS) {
  const char* const function = "trispike_factorisation%refactor";
  answer(function, info, [&] {
    created(function, factorisation).refactor(function, matrix_of(function, TRISPIKE_MATRIX_ARGUMENTS));
    return TRISPIKE_OK;
  });
}

void trispike_fortran_factorisation_solve(trispike_factorisation* handle, Descriptor x, Descriptor info,
                                          Descriptor f, Descriptor transposed, Descriptor conjugated,
                                          Descriptor first, Descriptor step, Descriptor along,
                                          Descriptor wait, TRISPIKE_PRODUCT_OPTIONS) {
  const char* const function = "trispike_factorisation%solve";
  answer(function, info, [&] {
    trispike_factorisation& factorisation = created(function, handle);
    const Waiting waiting(function, wait);
    factorisation.enqueue(function, Array(function, "f", f).get(), *Array(function, "x", x),
                          Selection(function, first, step, along, factorisation.rank()).get(),
                          flag_if(function, "transposed", transposed, TRISPIKE_TRANSPOSED) |
                              flag_if(function, "conjugated", conjugated, TRISPIKE_CONJUGATED),
                          Multiplier(function, TRISPIKE_PRODUCT_ARGUMENTS).get());
    return waiting.finish(factorisation);
  });
}

void trispike_fortran_factorisation_wait(trispike_factorisation* factorisation, Descriptor info,
                                         trispike_report* report, Descriptor statuses) {
  wait_for("trispike_factorisation%wait", factorisation, info, report, statuses);
}

void trispike_fortran_analysis_create(trispike_analysis** analysis, Descriptor x, Descriptor info,
                                      Descriptor dim, Descriptor form, Descriptor below, Descriptor above,
                                      TRISPIKE_SOLVE_OPTIONS) {
  const char* const function = "trispike_analysis%create";
  recreate(function, analysis, info, [&] {
    const trispike_matrix A = form_of(function, form, below, above);
    const Array like(function, "x", x);
    return c::make_analysis(function, &A, *like,
                            options_of(function, TRISPIKE_SOLVE_ARGUMENTS, A.form, *like));
  });
}

/// `step` is a trispike_analysis::Step.
void trispike_fortran_analyse(trispike_analysis* handle, int step, Descriptor dl, Descriptor d, Descriptor du,
                              Descriptor info, TRISPIKE_MATRIX_OPTIONS, Descriptor statuses, Descriptor f,
                              Descriptor x, Descriptor norm, Descriptor rcond, Descriptor ferr,
                              Descriptor berr) {
  constexpr std::array names{"trispike_analysis%estimate_condition", "trispike_analysis%bound_errors",
                             "trispike_analysis%refine", "trispike_analysis%solve"};
  const char* const function = names[step];
  answer(function, info, [&] {
    trispike_analysis& analysis = created(function, handle);
    const Array condition(function, "rcond", rcond), backward(function, "berr", berr),
        forward(function, "ferr", ferr), each(function, "statuses", statuses);
    const trispike_analysis::Results results{condition.get(), backward.get(), forward.get(), each.get()};
    analysis.check(function, results);
    const c::Outcome outcome = analysis.take(
        function, static_cast<trispike_analysis::Step>(step), matrix_of(function, TRISPIKE_MATRIX_ARGUMENTS),
        Array(function, "f", f).get(), Array(function, "x", x).get(),
        norm != nullptr ? read_int(function, "norm", norm) : TRISPIKE_NORM_ONE);
    analysis.write(function, results);
    return code_of(function, outcome, nullptr);
  });
}

}  // extern "C"

}  // namespace trispike::detail::fortran
