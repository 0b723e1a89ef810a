#include <trispike/detail/mpi/halo_product.hpp>

#include "spaces.hpp"

namespace trispike::detail {

template <class Exec, class Scalar>
void CompiledHalos<Exec, Scalar>::enqueue(const Exec& exec, const HaloKernel<Scalar>& kernel) {
  static const std::string label = "trispike::halos";
  for_each_item(label, exec, kernel.systems.count(), kernel);
}

#define TRISPIKE_INSTANTIATE(Exec)                             \
  template struct CompiledHalos<Exec, float>;                  \
  template struct CompiledHalos<Exec, double>;                 \
  template struct CompiledHalos<Exec, Kokkos::complex<float>>; \
  template struct CompiledHalos<Exec, Kokkos::complex<double>>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)
TRISPIKE_FOR_HOST_SPACES(TRISPIKE_INSTANTIATE)

}  // namespace trispike::detail
