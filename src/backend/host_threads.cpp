#include <trispike/detail/backend/host_threads.hpp>

namespace trispike::detail {

bool in_parallel_region() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_get_level() > 0;
#else
  return false;
#endif
}

}  // namespace trispike::detail
