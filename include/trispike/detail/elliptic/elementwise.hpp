// The kernel behind every View overload: results(i...) = function(inputs(i...)...).
#pragma once

#include <trispike/detail/elliptic/pack.hpp>
#include <trispike/detail/elliptic/traversal.hpp>

#include <tuple>

namespace trispike::detail::elliptic {

template <class Real, class At, class Head, class... Tail>
KOKKOS_FORCEINLINE_FUNCTION void load(const Pack<Head, Tail...>& inputs, const At& at, Real* values) {
  values[0] = static_cast<Real>(inputs.head[at]);
  if constexpr (sizeof...(Tail) != 0) load(inputs.tail, at, values + 1);
}

template <class Real, class At, class Head, class... Tail>
KOKKOS_FORCEINLINE_FUNCTION void store(const Pack<Head, Tail...>& results, const At& at, const Real* values) {
  results.head[at] = static_cast<std::remove_reference_t<decltype(results.head[at])>>(values[0]);
  if constexpr (sizeof...(Tail) != 0) store(results.tail, at, values + 1);
}

/// Neighbouring iterations take neighbouring elements, in runs of this length, so a warp's loads coalesce.
inline constexpr std::int64_t run_length = 32;

/// Each iteration loads Batch elements before it computes any: with one load in flight per thread, a GPU
/// waits on the latency of its memory instead of using its bandwidth.
template <class Function, class Real, int Batch, class Traversal, class Inputs, class Results>
struct ElementwiseKernel {
  Traversal traversal;
  Inputs inputs;
  Results results;

  KOKKOS_FUNCTION void operator()(std::int64_t iteration) const {
    const std::int64_t first = iteration + (iteration & -run_length) * (Batch - 1);
    if (first + (Batch - 1) * run_length < traversal.size) {
      evaluate(first, std::make_integer_sequence<int, Batch>());
    } else if constexpr (Batch > 1) {
      for (auto i = first; i < traversal.size; i += run_length) evaluate(i, std::integer_sequence<int, 0>());
    }
  }

  template <int... Run>
  KOKKOS_FORCEINLINE_FUNCTION void evaluate(std::int64_t first, std::integer_sequence<int, Run...>) const {
    const decltype(traversal.locate(0)) at[] = {traversal.locate(first + Run * run_length)...};
    Real values[sizeof...(Run)][Function::slots];
    (load(inputs, at[Run], values[Run]), ...);
    ((Function::apply(values[Run]), store(results, at[Run], values[Run])), ...);
  }
};

template <class Function, class Real, int Batch, class Exec, class Traversal, class Inputs, class Results>
void launch(const Exec& exec, const Traversal& traversal, const Inputs& inputs, const Results& results) {
  const auto accessors = [&](const auto&... arguments) {
    return pack(access(traversal, arguments.value)...);
  };
  const auto from = std::apply(accessors, inputs);
  const auto to = std::apply(accessors, results);
  const std::int64_t tiles = (traversal.size + Batch * run_length - 1) / (Batch * run_length);
  Kokkos::parallel_for(
      Function::name, Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(exec, 0, tiles * run_length),
      ElementwiseKernel<Function, Real, Batch, Traversal, decltype(from), decltype(to)>{traversal, from, to});
}

/// Checks each result against every input and every later result.
template <class Inputs, class Result, class... Later>
void check_arguments(const char* function, const Inputs& inputs, const Result& result,
                     const Later&... later) {
  (check_against(function, later, result, false), ...);
  std::apply([&](auto... input) { (check_against(function, input, result, true), ...); }, inputs);
  if constexpr (sizeof...(Later) != 0) check_arguments(function, inputs, later...);
}

/// Function::apply(values) replaces the inputs, at the front of `values`, by the results.
template <class Function, class Exec, class... Inputs, class Result, class... MoreResults>
void elementwise(const Exec& exec, const std::tuple<Argument<Inputs>...>& inputs, Argument<Result> result,
                 Argument<MoreResults>... more_results) {
  constexpr bool well_formed =
      (is_input<Exec, Result, Inputs>() && ...) &&
      ((is_result<Exec, MoreResults>() && is_input<Exec, Result, MoreResults>()) && ...);
  if constexpr (require_signature<well_formed>()) {
    using Real = Promoted<Element<Inputs>..., Element<Result>, Element<MoreResults>...>;
    const std::tuple<Argument<Result>, Argument<MoreResults>...> results(result, more_results...);
    check_arguments(Function::name, inputs, result, more_results...);

    const Result& leader = result.value;
    const auto size = static_cast<std::int64_t>(leader.size());
    if (size == 0) return;
    const auto all_dense = [&](auto... arguments) { return (is_dense_like(arguments.value, leader) && ...); };
    if (std::apply(all_dense, inputs) && std::apply(all_dense, results)) {
      launch<Function, Real, Function::batch>(exec, FlatTraversal{size}, inputs, results);
    } else if constexpr (Result::rank() > 0) {
      launch<Function, Real, 1>(exec, StridedTraversal<Result::rank()>(leader), inputs, results);
    }
  }
}

}  // namespace trispike::detail::elliptic
