// How kernels write Needs. These functions need Kokkos, so they are kept apart from rounds.hpp, which the
// schedule includes without it.
#pragma once

#include <trispike/detail/reduction/rounds.hpp>

#include <Kokkos_Core.hpp>

namespace trispike::detail {

TRISPIKE_INLINE void set_needs(const Needs& all, Index system, unsigned needs) {
  all.of(system) = needs;
  if (needs != 0) Kokkos::atomic_or(&all.of_any(), needs);
}

TRISPIKE_INLINE void add_needs(const Needs& all, Index system, unsigned needs) {
  Kokkos::atomic_or(&all.of(system), needs);
  Kokkos::atomic_or(&all.of_any(), needs);
}

}  // namespace trispike::detail
