// A plan, for operands whose types have been checked.
#pragma once

#include <trispike/detail/launch/engine.hpp>
#include <trispike/detail/launch/indexing.hpp>
#include <trispike/detail/launch/team_engine.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
struct PlanState {
  Shape shape;
  Kokkos::View<Status*, typename Exec::memory_space> status;
  Kokkos::View<char*, typename Exec::memory_space> workspace;

  PlanState() = default;

  PlanState(const Exec& exec, const Shape& checked)
      : shape(checked), status(Kokkos::view_alloc(exec, "trispike::status"), shape.systems()) {
    if (shape.empty()) return;
    if (const std::size_t bytes =
            Engine<Exec, Scalar>::workspace_bytes(shape.rows(), shape.systems(), shape.one_matrix)) {
      workspace = decltype(workspace)(
          Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::workspace"), bytes);
    }
  }

  /// Errors bear the names of the user's call.
  template <class Matrix>
  void solve(const CallNames& names, const Exec& exec, const Matrix& A, const Operand& f,
             const Operand& x) const {
    const MatrixOperands matrix = operands_of<Scalar>(A);
    check_solve(names, shape, matrix, f, x);
    if (!shape.empty()) enqueue(exec, Indexing(shape, x), matrix, functors_of(A), f, x);
  }

  template <class Held>
  void enqueue(const Exec& exec, const Indexing& indexing, const MatrixOperands& matrix, const Held& functors,
               const Operand& f, const Operand& x) const {
    const Sources<Scalar> sources = indexing.sources<Scalar>(matrix);
    enqueue(exec, indexing.problem(sources, matrix.lengths, f, x, status.data()), sources, functors,
            {workspace.data(), workspace.size()});
  }

  template <class Held>
  void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Sources<Scalar>& sources,
               [[maybe_unused]] const Held& functors, const Workspace<Scalar>& room) const {
    static const std::string name = "trispike::solve";
    const Kokkos::Profiling::ScopedRegion region(name);
    const Method method = sources.method_for(shape.options.method);
    if constexpr (!Held::any) {
      Engine<Exec, Scalar>::enqueue(exec, problem, {sources, {}}, method, room);
    } else if constexpr (runs_on_host<Exec>) {
      Engine<Exec, Scalar>::enqueue(exec, problem, {sources, ErasedFunctors<Scalar>(&functors)}, method,
                                    room);
    } else {
      FormKernels<Exec, Scalar, Held>::enqueue(exec, problem, sources, functors, method, room);
    }
  }

  Report report(const Exec& exec) const {
    return Reporter<Exec>::summarise(exec, status.data(), static_cast<Index>(status.extent(0)));
  }
};

}  // namespace trispike::detail
