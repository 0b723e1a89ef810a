// The C interface: a solve in one call, or a plan.
#include <trispike/trispike.h>

#include <stdexcept>

#include "calls.hpp"

namespace perf::seeded {
namespace {

/// A code that is not negative is the status of a system.
trispike::Status checked(int code) {
  if (code < 0) throw std::runtime_error(trispike_last_error());
  return static_cast<trispike::Status>(code);
}

int flags_of(const Case& drawn) {
  return (runs_on_host() ? 0 : TRISPIKE_DEVICE) | (drawn.shared ? TRISPIKE_ONE_MATRIX : 0) |
         (drawn.change == Change::periodic ? TRISPIKE_PERIODIC : 0) |
         (drawn.change == Change::transposed ? TRISPIKE_TRANSPOSED : 0);
}

Index system_stride(const Case& drawn, const Array& array) {
  return drawn.inner > 1 ? array.stride.inner : array.stride.outer;
}

std::shared_ptr<trispike_plan> make_plan(const Workload& work, int scalar) {
  const Case& drawn = work.drawn();
  const Index n = drawn.rows, systems = drawn.systems();
  const int flags = flags_of(drawn);
  trispike_plan* made = nullptr;
  if (drawn.form == Form::blocks) {
    checked(trispike_plan_create_blocks(&made, scalar, n, systems, drawn.block, flags, nullptr));
  } else if (drawn.form == Form::lapack_bands) {
    checked(trispike_plan_create_banded(&made, scalar, n, systems, drawn.below, drawn.above, flags, nullptr));
  } else {
    checked(trispike_plan_create(&made, scalar, n, systems, flags, nullptr));
  }
  std::shared_ptr<trispike_plan> plan(made, trispike_plan_destroy);
  const Array &matrix = work.arrays().matrix, &x = work.arrays().x;
  checked(trispike_plan_set_strides(made, TRISPIKE_DL | TRISPIKE_D | TRISPIKE_DU, matrix.stride.row,
                                    drawn.shared ? 0 : system_stride(drawn, matrix)));
  checked(trispike_plan_set_strides(made, TRISPIKE_F | TRISPIKE_X, x.stride.row, system_stride(drawn, x)));
  return plan;
}

/// C takes complex arrays as pointers to void.
template <class Element, class Solve, class Enqueue>
Call typed_call(const Workload& work, int scalar, Solve solve, Enqueue enqueue) {
  const Case drawn = work.drawn();
  const Arrays arrays = work.arrays();
  const auto typed = [](void* data) { return static_cast<Element*>(data); };
  const bool is_band = drawn.form == Form::lapack_bands;
  const Element* const dl = is_band ? nullptr : typed(arrays.matrix.diagonal(0));
  const Element* const d = typed(arrays.matrix.diagonal(is_band ? 0 : 1));
  const Element* const du = is_band ? nullptr : typed(arrays.matrix.diagonal(2));
  const Element* const f = typed(work.input().data);
  Element* const x = typed(arrays.x.data);

  if (drawn.interface == Interface::c_plan) {
    const auto plan = make_plan(work, scalar);
    return {[=] { checked(enqueue(plan.get(), dl, d, du, f, x)); },
            [=] { return checked(trispike_plan_wait(plan.get(), nullptr)); }};
  }
  const auto status = std::make_shared<trispike::Status>();
  return {[=] {
            *status = checked(solve(drawn.rows, drawn.systems(), dl, d, du, x, arrays.x.stride.row,
                                    system_stride(drawn, arrays.x), flags_of(drawn), nullptr));
          },
          [=] { return *status; }};
}

}  // namespace

Call c_call_of(const Workload& work) {
  const gallery::Kind scalar = work.drawn().scalar;
  if (scalar.complex) {
    return scalar.single
               ? typed_call<void>(work, TRISPIKE_COMPLEX_FLOAT, trispike_csolve, trispike_cenqueue)
               : typed_call<void>(work, TRISPIKE_COMPLEX_DOUBLE, trispike_zsolve, trispike_zenqueue);
  }
  return scalar.single ? typed_call<float>(work, TRISPIKE_FLOAT, trispike_ssolve, trispike_senqueue)
                       : typed_call<double>(work, TRISPIKE_DOUBLE, trispike_dsolve, trispike_denqueue);
}

}  // namespace perf::seeded
