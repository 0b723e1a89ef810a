#include <trispike/detail/backend/parallel_loops.hpp>
#include <trispike/detail/general/edges.hpp>

#include "spaces.hpp"

namespace trispike::detail {

template <class Exec, class Scalar>
void EdgeKernels<Exec, Scalar>::find(const Exec& exec, const Systems& systems, void* records,
                                     const Edges<Scalar>& edges) {
  static const std::string label = "trispike::find_edges";
  for_each_item(label, exec, systems.count(),
                EdgeFinder<Scalar>{systems, static_cast<Record<Scalar>*>(records), edges});
}

template <class Exec, class Scalar>
Index EdgeKernels<Exec, Scalar>::object(const Exec& exec, const Systems& systems, void* records,
                                        const Edges<Scalar>& edges) {
  static const std::string label = "trispike::check_edges";
  return count_items(label, exec, systems.count(),
                     EdgeObjector<Scalar>{systems, static_cast<Record<Scalar>*>(records), edges});
}

template <class Exec, class Scalar>
void EdgeKernels<Exec, Scalar>::join(const Exec& exec, const Systems& systems, void* records,
                                     const Edges<Scalar>& edges) {
  static const std::string label = "trispike::join_edges";
  for_each_item(label, exec, systems.count(),
                EdgeJoiner<Scalar>{systems, static_cast<Record<Scalar>*>(records), edges});
}

#define TRISPIKE_INSTANTIATE(Exec)                           \
  template struct EdgeKernels<Exec, float>;                  \
  template struct EdgeKernels<Exec, double>;                 \
  template struct EdgeKernels<Exec, Kokkos::complex<float>>; \
  template struct EdgeKernels<Exec, Kokkos::complex<double>>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)
TRISPIKE_FOR_HOST_SPACES(TRISPIKE_INSTANTIATE)

}  // namespace trispike::detail
