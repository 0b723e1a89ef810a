// A Call as Views on an execution space.
#pragma once

#include <gallery/built_scalars.hpp>
#include <gallery/views.hpp>
#include <trispike/plan.hpp>

#include "target.hpp"

namespace support {

using gallery::for_each_built_scalar;

/// A functor that reads a diagonal's array.
template <class Scalar>
struct Lookup {
  const Scalar* data;
  long extent[4], stride[4];
  int row_axis;

  KOKKOS_FUNCTION Scalar operator()(std::int64_t row, std::int64_t system) const {
    long at = row * stride[row_axis];
    for (int axis = 3; axis >= 0; --axis) {
      if (axis == row_axis) continue;
      at += system % extent[axis] * stride[axis];
      system /= extent[axis];
    }
    return data[at];
  }
};

template <class Scalar>
using Lookups = trispike::detail::Functors<Lookup<Scalar>, Lookup<Scalar>, Lookup<Scalar>>;

/// A call's matrix in the library's own terms, which can say at run time what a matrix's type says.
template <class Exec, class Scalar>
struct FormedMatrix {
  using Real = trispike::detail::RealOf<Scalar>;
  /// A GPU's kernels for functors are slow to compile, so one type has them.
  static constexpr bool has_functors = trispike::detail::runs_on_host<Exec> || std::is_same_v<Scalar, double>;

  trispike::detail::MatrixOperands operands;
  Lookups<Scalar> functors{};
  bool computed = false;
  Kokkos::View<Scalar*, typename Exec::memory_space> shifts;
  Kokkos::View<Real*, typename Exec::memory_space> reals[4];

  FormedMatrix(const Call& call, const trispike::detail::MatrixOperands& plain)
      : operands(plain), shifts(gallery::to_view<Scalar, Exec>(call.shifts)) {
    using namespace trispike::detail;
    operands.traits = call.form.traits;
    operands.pin = {call.form.pinned_row, call.form.pinned_system};
    operands.shift = diagonal_operand_of<Scalar>(shifts);
    const Array shift_array{call.shifts};
    const std::array arrays{&call.dl, &call.d, &call.du, &shift_array};
    const std::array parts{&operands.dl, &operands.d, &operands.du, &operands.shift};
    const std::array lookups{&functors.dl, &functors.d, &functors.du};
    for (int i = 0; i < 4; ++i) {
      DiagonalOperand& part = *parts[i];
      const Given given = call.form.given[i];
      if (given == Given::absent) part = {};
      if (given == Given::constant)
        part = diagonal_operand_of<Scalar>(gallery::narrow<Scalar>(call.constants[i]));
      if (given == Given::real_array && is_complex<Scalar>) {
        reals[i] = gallery::to_view<Real, Exec>(arrays[i]->memory);
        part.data = reals[i].data() + arrays[i]->offset;
        part.element_bytes = sizeof(Real);
        part.kind = SourceKind::real;
      }
      if (given == Given::functor && has_functors) {
        Lookup<Scalar>& lookup = *lookups[i];
        lookup.data = static_cast<const Scalar*>(part.data);
        lookup.row_axis = call.options.axis;
        for (int axis = 0; axis < 4; ++axis) {
          lookup.extent[axis] = call.x.extent[axis];
          lookup.stride[axis] = part.extent[axis] > 1 ? part.stride[axis] : 0;
        }
        if (i == 0 && part.extent[lookup.row_axis] < lookup.extent[lookup.row_axis])
          lookup.data -= lookup.stride[lookup.row_axis];
        part = {{}, SourceKind::computed};
        computed = true;
      }
    }
    if (!call.form.is(Trait::Symmetric)) return;
    operands.dl = operands.du;
    functors.dl = functors.du;
  }

  template <class Use>
  void with_functors(const Use& use) const {
    if (!computed) {
      use(trispike::detail::NoFunctors{});
    } else if constexpr (has_functors) {
      use(functors);
    }
  }
};

/// Gives solve(A, f, x), which returns a View of statuses. A lacks the call's form.
template <class Exec, class Scalar, class Solve>
std::vector<trispike::Status> with_views(Call& call, const Solve& solve) {
  using Space = typename Exec::memory_space;
  using Strided = Kokkos::View<Scalar****, Kokkos::LayoutStride, Space>;
  const std::array arrays{&call.dl, &call.d, &call.du, &call.f, &call.x};
  Kokkos::View<Scalar*, Space> memory[5];
  Strided view[5];
  for (int i = 0; i < 5; ++i) {
    const auto& [values, extent, stride, offset] = *arrays[i];
    memory[i] = gallery::to_view<Scalar, Exec>(values);
    view[i] =
        Strided(memory[i].data() + offset, Kokkos::LayoutStride(extent[0], stride[0], extent[1], stride[1],
                                                                extent[2], stride[2], extent[3], stride[3]));
  }
  std::vector<int> end_rows = call.lengths;
  for (std::size_t i = 0; i < call.begins.size(); ++i) end_rows[i] += call.begins[i];
  const auto in_space = [](std::vector<int>& rows) {
    return Kokkos::create_mirror_view_and_copy(
        Space{}, Kokkos::View<int*, Kokkos::HostSpace>(rows.data(), rows.size()));
  };
  const auto begins = in_space(call.begins), ends = in_space(end_rows);
  const auto matrix = trispike::tridiagonal(view[0], view[1], view[2]);
  const Strided &f = view[call.in_place ? 4 : 3], &x = view[4];
  const auto status = Kokkos::create_mirror_view_and_copy(
      Kokkos::HostSpace{}, call.lengths.empty()  ? solve(matrix, f, x)
                           : call.begins.empty() ? solve(trispike::ragged(matrix, ends), f, x)
                                                 : solve(trispike::ragged(matrix, begins, ends), f, x));
  for (int i = 0; i < 5; ++i) arrays[i]->memory = gallery::to_vector(memory[i]);
  return {status.data(), status.data() + status.size()};
}

/// The GPU's engine on the host, in double.
std::vector<trispike::Status> solve_by_teams(Call& call);

}  // namespace support
