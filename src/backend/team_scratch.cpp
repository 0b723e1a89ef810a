#include <trispike/detail/backend/compiled_kernels.hpp>
#include <trispike/detail/backend/first_launch.hpp>
#include <trispike/detail/backend/host_threads.hpp>
#include <trispike/detail/core/fast_math.hpp>

#include "spaces.hpp"

namespace trispike::detail {

struct Idle {
  template <class Member>
  KOKKOS_FUNCTION void operator()(const Member& /*team*/) const {
    refuse_flushing_device<float>();  // For the whole library, which is compiled with the same flags.
  }
};

template <class Exec>
void TeamScratch<Exec>::reserve([[maybe_unused]] const Exec& exec) {
  if constexpr (!runs_on_host<Exec>) {
    Kokkos::parallel_for("trispike::reserve",
                         Kokkos::TeamPolicy<Exec>(exec, 1, 1).set_scratch_size(1, Kokkos::PerTeam(8)),
                         Idle{});
    FirstLaunch::prepare_all();  // The launch above has made Kokkos's GPU the current one.
  }
}

#define TRISPIKE_INSTANTIATE(Exec) template struct TeamScratch<Exec>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)
TRISPIKE_FOR_HOST_SPACES(TRISPIKE_INSTANTIATE)

}  // namespace trispike::detail
