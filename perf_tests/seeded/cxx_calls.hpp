// The C++ interfaces on any matrix. Every View has LayoutStride and three axes for its points, so that
// layouts and sharing add no instantiations.
#pragma once

#include <stdexcept>
#include <trispike/analysis.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/multiply.hpp>
#include <trispike/solve.hpp>

#include "calls.hpp"
#include "entries.hpp"

namespace perf::seeded {

template <class Data>
using View = Kokkos::View<Data, Kokkos::LayoutStride, Exec::memory_space, Kokkos::MemoryUnmanaged>;

/// Outer by rows by inner, and then any further extents, each followed by its stride.
template <class Data, class... More>
View<Data> view_of(const Case& drawn, const Array& array, char* data, bool shared, More... more) {
  return View<Data>(
      reinterpret_cast<typename View<Data>::pointer_type>(data),
      Kokkos::LayoutStride(shared ? 1 : drawn.outer, array.stride.outer, drawn.rows, array.stride.row,
                           shared ? 1 : drawn.inner, array.stride.inner, more...));
}

template <Form form, class Scalar>
auto vector_view(const Case& drawn, const Array& array) {
  if constexpr (form == Form::blocks) {
    return view_of<Scalar****>(drawn, array, array.data, false, drawn.block, array.stride.component);
  } else {
    return view_of<Scalar***>(drawn, array, array.data, false);
  }
}

template <Form form, class Scalar, class Matrix>
Call cxx_call_of(const Workload& work, const Matrix& A) {
  const Exec exec;
  const trispike::Options options{.axis = 1};
  const auto f = vector_view<form, Scalar>(work.drawn(), work.input());
  const auto x = vector_view<form, Scalar>(work.drawn(), work.arrays().x);
  const auto report = std::make_shared<trispike::Report>();
  const std::function<trispike::Status()> reported = [report] { return report->first_status; };

  const Interface interface = work.drawn().interface;
  if (interface == Interface::solve)
    return {[=] { *report = trispike::solve(exec, A, f, x, options); }, reported};
  if (interface == Interface::multiply) return {[=] { trispike::multiply(exec, A, f, x, options); }};
  if (interface == Interface::Plan) {
    const trispike::Plan<Exec, Scalar> plan(exec, A, x, options);
    return {[=] { plan.solve(exec, A, f, x); }, [=] { return plan.report(exec).first_status; }};
  }
  if (interface == Interface::Factorisation) {
    const trispike::Factorisation<Exec, Scalar> factors(exec, A, x, options);
    return {[=] { factors.solve(exec, f, x); }, [=] { return factors.report(exec).first_status; }};
  }
  if constexpr (!is_wide(form) && form != Form::functor) {
    if (interface == Interface::Analysis) {
      const auto analysis = std::make_shared<trispike::Analysis<Exec, Scalar>>(exec, A, x, options);
      return {[=] { *report = analysis->solve(exec, A, f, x); }, reported,
              [=] { return analysis->reciprocal_condition().data(); }};
    }
  }
  throw std::logic_error("this interface does not take this form");
}

}  // namespace perf::seeded
