// A CPU takes a batch of long contiguous systems a few at a time, so that KeptPanels has room for all their
// panels.
#pragma once

#include <trispike/detail/form/form.hpp>

namespace trispike::detail {

/// Some neighbouring systems of a batch, as a batch of their own.
template <class Scalar>
struct Turn {
  Problem<Scalar> problem;
  Form<Scalar> form;

  /// A part numbers its first system zero, so the matrix must not depend on the systems' numbers.
  bool has_parts() const {
    const auto is_computed = [](const Source<Scalar>& source) { return source.kind == SourceKind::computed; };
    return !problem.systems.is_ragged() && !is_computed(form.a) && !is_computed(form.b) &&
           !is_computed(form.c) && !is_computed(form.shift) && !form.is(Trait::RankShare) &&
           !(form.is(Trait::Pinned) && form.pin.system >= 0);
  }

  Turn part(int axis, Index first, Index count) const {
    Turn own = *this;
    Arrays<Scalar>& arrays = own.problem.arrays;
    for (Strided<const Scalar>* array : {&arrays.a, &arrays.b, &arrays.c, &arrays.f})
      array->data += first * array->axis[axis];
    arrays.x.data += first * arrays.x.axis[axis];
    for (Source<Scalar>* source : {&own.form.a, &own.form.b, &own.form.c, &own.form.shift}) {
      const Index bytes = source->is_stored() ? sizeof(Scalar) : sizeof(RealOf<Scalar>);
      source->array.data =
          static_cast<const char*>(source->array.data) + first * source->array.axis[axis] * bytes;
    }
    Systems& systems = own.problem.systems;
    systems.status += first * systems.number_stride[axis];
    systems.extent[axis] = count;
    return own;
  }
};

/// Calls solve(turn) for turns of at most this many systems. It returns whether it kept any panel, and so
/// does this function. If the first turn keeps none, turns would gain nothing, and the rest goes at once.
template <class Scalar, class Solve>
bool solve_in_turns(const Turn<Scalar>& whole, Index most_systems, const Solve& solve) {
  const Systems& systems = whole.problem.systems;
  if (systems.count() <= most_systems) return solve(whole);
  int axis = system_axes - 1;
  while (systems.extent[axis] == 1) --axis;
  const Index extent = systems.extent[axis],
              step = std::max<Index>(most_systems / (systems.count() / extent), 1);
  if (!solve_in_turns(whole.part(axis, 0, step), most_systems, solve))
    return solve(whole.part(axis, step, extent - step));
  for (Index first = step; first < extent; first += step)
    solve_in_turns(whole.part(axis, first, std::min(step, extent - first)), most_systems, solve);
  return true;
}

}  // namespace trispike::detail
