// The solve of Fourier modes by their real and imaginary parts, for one scalar type, TRISPIKE_SCALAR. The
// build compiles this file once for each complex type whose real type it has too.
#pragma once

#include <trispike/detail/backend/parallel_loops.hpp>
#include <trispike/detail/dispatch/engine.hpp>
#include <trispike/detail/form/from_operands.hpp>
#include <trispike/detail/plan/real_parts.hpp>
#include <trispike/detail/plan/replays.hpp>

#include "spaces.hpp"

namespace trispike::detail {
namespace real_parts {

/// The statuses of the parts follow the engine's workspace, and then their outcomes. Part p of system s has
/// the number 2 s + p.
inline std::size_t status_bytes(const Shape& shape) {
  return HostScratch::rounded(2 * shape.systems() * (sizeof(Status) + sizeof(Outcome)));
}

/// The real parts of a complex array.
inline Operand of(Operand array) {
  array.element_bytes /= 2;
  for (Index& stride : array.stride) stride *= 2;
  return array;
}

/// A real matrix as the engine for real numbers reads it.
inline MatrixOperands of(MatrixOperands matrix) {
  for (DiagonalOperand* part : {&matrix.dl, &matrix.d, &matrix.du, &matrix.shift}) {
    if (part->kind == SourceKind::real) part->kind = SourceKind::stored;
  }
  matrix.traits |= Trait::NumbersParts;
  return matrix;
}

/// Whether the parts of neighbouring systems are evenly spaced.
template <class Real>
bool are_interleaved(const Problem<Real>& problem) {
  return problem.arrays.f.axis[0] == 2 && problem.arrays.x.axis[0] == 2;
}

/// Adds the imaginary parts to a problem of the real ones, as its fastest axis. The diagonals change along no
/// axis, so the engine joins the new axis to the next.
template <class Real>
void add_axis_of_parts(Problem<Real>& problem, Sources<Real>& sources) {
  problem.systems = one_matrix::with_parts(problem.systems);
  one_matrix::prepend_axis(problem.arrays.f.axis, 1);
  one_matrix::prepend_axis(problem.arrays.x.axis, 1);
  one_matrix::prepend_axis(sources.shift.array.axis, 0);
}

/// Returns whether it has enqueued a GPU's replay, which reads both parts at once in any layout.
template <class Exec, class Scalar>
bool replays(const Exec& exec, const Indexing& indexing, const MatrixOperands& matrix,
             const one_matrix::Columns<Scalar>& columns) {
  const Index rows = columns.systems.rows;
  if (runs_on_host<Exec> || matrix.is_ragged() || indexing.shape().options.method == Method::Givens ||
      rows > rows_with_fixed_bits || 2 * rows * columns.systems.count() < one_matrix::least_replayed_rows)
    return false;
  const auto job = replay_of(make_sources<Scalar>(indexing, matrix), columns, true);
  return job && one_matrix::Engine<Exec, Scalar>::replay(exec, *job);
}

struct JoinStatuses {
  Systems systems;
  const Status* of_parts;

  KOKKOS_FUNCTION void operator()(Index id) const {
    const Index number = systems.number(id);
    systems.status[number] = Kokkos::max(of_parts[2 * number], of_parts[2 * number + 1]);
  }
};

}  // namespace real_parts

template <class Exec, class Scalar>
std::size_t RealParts<Exec, Scalar>::workspace_bytes(const Shape& shape, int host_threads) {
  return HostScratch::rounded(Engine<Exec, RealOf<Scalar>>::workspace_bytes(shape.rows(), 2 * shape.systems(),
                                                                            host_threads, false)) +
         real_parts::status_bytes(shape);
}

template <class Exec, class Scalar>
void RealParts<Exec, Scalar>::enqueue(const Exec& exec, const Indexing& indexing,
                                      const MatrixOperands& matrix, const Operand& f, const Operand& x,
                                      Status* status, std::span<char> workspace) {
  static const std::string label = "trispike::join_statuses";
  using Real = RealOf<Scalar>;
  const Shape& shape = indexing.shape();
  Sources<Real> sources = make_sources<Real>(indexing, real_parts::of(matrix));
  Problem<Real> problem =
      make_problem(indexing, sources, matrix.bounds, real_parts::of(f), real_parts::of(x), status);
  const Systems systems = problem.systems;

  const std::size_t of_engine =
      (workspace.size() - real_parts::status_bytes(shape)) / HostScratch::alignment * HostScratch::alignment;
  auto* const of_parts = reinterpret_cast<Status*>(workspace.data() + of_engine);
  problem.systems.status = of_parts;

  const bool has_free_axis = systems.extent[system_axes - 1] == 1;
  Leftovers leftovers{reinterpret_cast<Outcome*>(of_parts + 2 * shape.systems()),
                      reinterpret_cast<Ledger*>(workspace.data())};
  if (!has_free_axis ||
      !real_parts::replays<Exec, Scalar>(exec, indexing, matrix,
                                         {indexing.strided<const Scalar>(f), indexing.strided<Scalar>(x),
                                          problem.systems, false, leftovers}))
    leftovers = {};

  const auto solve = [&] {
    const DefaultFloatModes modes(problem);
    Engine<Exec, Real>::enqueue(exec, problem, sources, {},
                                elimination_for(shape.options.method, sources.is_diffusion()),
                                {.memory = workspace.data(), .bytes = of_engine, .leftovers = leftovers});
  };
  if (leftovers || (has_free_axis && real_parts::are_interleaved(problem))) {
    real_parts::add_axis_of_parts(problem, sources);
    solve();
  } else {
    for (Index& stride : problem.systems.number_stride) stride *= 2;
    solve();
    ++problem.arrays.f.data, ++problem.arrays.x.data, ++problem.systems.status;
    solve();
  }
  for_each_item(label, exec, systems.count(), real_parts::JoinStatuses{systems, of_parts});
}

#define TRISPIKE_INSTANTIATE(Exec) template struct RealParts<Exec, TRISPIKE_SCALAR>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)
TRISPIKE_FOR_HOST_SPACES(TRISPIKE_INSTANTIATE)

}  // namespace trispike::detail
