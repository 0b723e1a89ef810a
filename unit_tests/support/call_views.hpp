// A Call as Views on an execution space.
#pragma once

#include <gallery/views.hpp>
#include <trispike/matrix.hpp>

#include "target.hpp"

namespace support {

/// Gives solve(A, f, x), which returns a View of statuses.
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
  const auto lengths = Kokkos::create_mirror_view_and_copy(
      Space{}, Kokkos::View<int*, Kokkos::HostSpace>(call.lengths.data(), call.lengths.size()));
  const auto matrix = trispike::tridiagonal(view[0], view[1], view[2]);
  const Strided &f = view[call.in_place ? 4 : 3], &x = view[4];
  const auto status = Kokkos::create_mirror_view_and_copy(
      Kokkos::HostSpace{},
      call.lengths.empty() ? solve(matrix, f, x) : solve(trispike::ragged(matrix, lengths), f, x));
  for (int i = 0; i < 5; ++i) arrays[i]->memory = gallery::to_vector(memory[i]);
  return {status.data(), status.data() + status.size()};
}

/// The GPU's engine on the host, with a workspace full of rubbish.
template <class Scalar>
std::vector<trispike::Status> solve_by_teams(Call& call);

}  // namespace support
