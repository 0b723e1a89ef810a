// The solves that the one-matrix engine can replay: those for which it does exactly what another engine
// would.
#pragma once

#include <trispike/detail/dispatch/one_matrix_engine.hpp>
#include <trispike/detail/plan/real_parts.hpp>
#include <trispike/detail/plan/stencil_of.hpp>

namespace trispike::detail {

/// The id of the system that has this number, or the count of systems if none has. Systems of a subset are
/// numbered from its first.
inline Index id_of_number(const Systems& systems, Index number) {
  Coordinates system{};
  int axes[system_axes] = {0, 1, 2};
  std::ranges::sort(axes, std::greater(), [&](int axis) { return systems.number_stride[axis]; });
  for (const int axis : axes) {
    if (systems.extent[axis] == 1) continue;
    system.index[axis] = std::min(number / systems.number_stride[axis], systems.extent[axis] - 1);
    number -= system.index[axis] * systems.number_stride[axis];
  }
  return number != 0
             ? systems.count()
             : system.index[0] + systems.extent[0] * (system.index[1] + systems.extent[1] * system.index[2]);
}

/// With `as_modes`, the replay of a matrix whose shift differs between systems. Otherwise that of a shared
/// one. The batch must not be ragged.
template <class Scalar>
std::optional<one_matrix::Replayed<Scalar>> replay_of(Sources<Scalar> sources,
                                                      const one_matrix::Columns<Scalar>& columns,
                                                      bool as_modes) {
  const bool is_pinned = sources.is(Trait::Pinned);
  sources.traits &= ~Trait::Pinned;
  const auto stencil = stencil_of(sources, columns.systems.rows);
  if (!stencil || stencil->reach() != 1 || stencil->is_shared() == as_modes) return std::nullopt;
  one_matrix::Replayed<Scalar> job{columns, *stencil};
  if (!as_modes) {
    const bool is_conjugated = !stencil->all([](const auto& diagonal) { return !diagonal.conjugated; });
    return is_pinned || (ComplexNumber<Scalar> && is_conjugated) ? std::nullopt : std::optional(job);
  }
  if (sources.a.varies() || sources.b.varies() || sources.c.varies()) return std::nullopt;
  if (is_pinned) job.pinned_row = static_cast<int>(sources.pin.row);
  if (is_pinned && sources.pin.system >= 0)
    job.pinned_system = id_of_number(columns.systems, sources.pin.system);
  return job;
}

/// Complex modes are left to RealParts, even in a subset that shares its shift.
template <class Scalar>
std::optional<one_matrix::Replayed<Scalar>> replay_of(const Indexing& indexing, const MatrixOperands& matrix,
                                                      const one_matrix::Columns<Scalar>& columns) {
  if (matrix.is_ragged() || (has_real_parts<Scalar> && has_real_modes(indexing.shape(), matrix)))
    return std::nullopt;
  const Sources<Scalar> sources = make_sources<Scalar>(indexing, matrix);
  const Index rows = columns.systems.rows;
  const bool as_modes = RealNumber<Scalar> && sources.shift.varies() &&
                        rows >= one_matrix::shortest_replayed_mode &&
                        rows * columns.systems.count() >= 2 * one_matrix::least_replayed_rows;
  return replay_of(sources, columns, as_modes);
}

/// Of wider matrices, only a shared chain of a few plain diagonals has a replay.
template <class Scalar>
std::optional<one_matrix::Replayed<Scalar>> replay_of(const Indexing& indexing, const WideOperands& matrix,
                                                      const one_matrix::Columns<Scalar>& columns) {
  const auto stencil = stencil_of<Scalar>(indexing, matrix);
  if (!stencil || !stencil->is_shared() || stencil->reach() < 2 || stencil->is_ring ||
      !wide_problem<Scalar>(indexing, matrix, {}, {}, nullptr).matrix.has_plain_entries())
    return std::nullopt;
  return one_matrix::Replayed<Scalar>{columns, *stencil};
}

/// Returns whether it has enqueued a replay.
template <class Scalar, class Exec, class Operands>
bool replay(const Exec& exec, const Indexing& indexing, const Operands& matrix, const Operand& f,
            const Operand& x, Status* status, const Leftovers& leftovers) {
  const auto job = replay_of<Scalar>(indexing, matrix,
                                     {indexing.strided<const Scalar>(f), indexing.strided<Scalar>(x),
                                      indexing.systems({}, status), false, leftovers});
  return job && one_matrix::Engine<Exec, Scalar>::replay(exec, *job);
}

}  // namespace trispike::detail
