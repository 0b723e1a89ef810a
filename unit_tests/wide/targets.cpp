#include "fixture.hpp"

#include <algorithm>
#include <support/call_views.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/multiply.hpp>

#include "batch.hpp"

namespace wide_test {
namespace {

template <class Exec, class Scalar>
std::vector<Answer> solve(std::vector<System> systems, const Request& request) {
  const Exec exec;
  std::vector<long> ends = request.begins;
  ends.resize(systems.size());
  for (std::size_t number = 0; number < systems.size(); ++number) {
    ends[number] += systems[number].steps;
    if (request.adjoint) systems[number] = adjoint_of(systems[number]);
  }
  const auto [shortest, steps] = std::ranges::minmax(ends);
  const auto in_space = [](const std::vector<long>& rows) {
    Kokkos::View<long*, typename Exec::memory_space> view("rows", rows.size());
    Kokkos::deep_copy(view, Kokkos::View<const long*, Kokkos::HostSpace>(rows.data(), rows.size()));
    return view;
  };
  const auto own_begins = in_space(request.begins), own_ends = in_space(ends);
  const Batch<Scalar, Exec> batch(systems, 0, steps, static_cast<Order>(request.order), request.shared,
                                  request.begins);
  const Kokkos::View<trispike::Status*, Kokkos::HostSpace> status("status", systems.size());

  const auto call = [&](const auto& A, const auto& f, const auto& x) {
    if (request.call == Call::factorisation) {
      const trispike::Factorisation factors(exec, A, x, request.options);
      factors.solve(
          exec, f, x,
          {.transpose = request.adjoint ? trispike::Transpose::Conjugate : trispike::Transpose::No});
      return Kokkos::deep_copy(status, factors.status());
    }
    const auto use = [&](const auto& matrix) {
      if (request.call == Call::multiply) return trispike::multiply(exec, matrix, f, x);
      const trispike::Plan plan(exec, matrix, x, request.options);
      plan.solve(exec, matrix, f, x);
      Kokkos::deep_copy(status, plan.status());
    };
    request.adjoint ? use(conjugate_transposed(A)) : use(A);
  };
  const bool is_ragged = shortest < steps;
  batch.with_views([&](const auto& A, const auto& f, const auto& x) {
    const auto with_ends = [&](const auto& matrix) {
      systems[0].periodic ? call(periodic(matrix), f, request.in_place ? f : x)
                          : call(matrix, f, request.in_place ? f : x);
    };
    if (!request.begins.empty()) return with_ends(ragged(A, own_begins, own_ends));
    is_ragged ? with_ends(ragged(A, own_ends)) : with_ends(A);
  });

  std::vector<Answer> answers;
  for (Vector& x : batch.solutions(request.in_place)) {
    const long size = systems[answers.size()].size();
    for (long i = size; i < std::ssize(x); ++i)
      EXPECT_TRUE(std::isnan(x[i].real())) << "x was written outside its rows";
    x.resize(size);
    answers.push_back({x, status(answers.size())});
  }
  return answers;
}

template <class Exec>
void add_targets(std::vector<Target>& all) {
  support::for_each_built_scalar([&]<class Scalar>() {
    constexpr Kind kind = gallery::kind_of<Scalar>();
    all.push_back({std::string(Exec::name()) + "_" + kind.name(), kind, !trispike::detail::runs_on_host<Exec>,
                   solve<Exec, Scalar>});
  });
}

}  // namespace

std::vector<Target> targets() {
  std::vector<Target> all;
  add_targets<Kokkos::DefaultExecutionSpace>(all);
  if constexpr (!std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>)
    add_targets<Kokkos::DefaultHostExecutionSpace>(all);
  return all;
}

INSTANTIATE_TEST_SUITE_P(, Wide, testing::ValuesIn(targets()),
                         [](const auto& parameter) { return parameter.param.name; });

}  // namespace wide_test
