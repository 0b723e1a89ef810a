#include <trispike/detail/backend/compiled_kernels.hpp>
#include <trispike/detail/backend/parallel_loops.hpp>

#include "spaces.hpp"

namespace trispike::detail {

struct FailureCount {
  using value_type = FailureTally;

  const Status* status;

  KOKKOS_FUNCTION void operator()(Index number, value_type& sum) const {
    if (status[number] != Status::Ok)
      join(sum, {.failed = 1, .first = FailureTally::key_of(number, status[number])});
  }
  KOKKOS_FUNCTION void init(value_type& sum) const { sum = {}; }
  KOKKOS_FUNCTION void join(value_type& sum, const value_type& more) const {
    sum.failed += more.failed;
    sum.first = Kokkos::min(sum.first, more.first);
  }
};

template <class Exec>
Report Reporter<Exec>::summarise(const Exec& exec, const Status* status, Index systems) {
  FailureTally sum;
  const FailureCount count{status};
  if (loops_on_calling_thread<Exec>(systems)) {
    for (Index number = 0; number < systems; ++number) count(number, sum);
  } else {
    Kokkos::parallel_reduce("trispike::report", ItemRange<Exec>(exec, 0, systems), count, sum);
  }
  return sum.report();
}

template <class Exec>
void Reporter<Exec>::add(const Exec& exec, const Status* status, Index systems, Index solve,
                         FailureTally* tally) {
  static const std::string label = "trispike::log_failures";
  for_each_item(
      label, exec, systems, KOKKOS_LAMBDA(Index number) {
        if (status[number] == Status::Ok) return;
        Kokkos::atomic_inc(&tally->failed);
        if (Kokkos::atomic_fetch_min(&tally->first_solve, solve) >= solve)
          Kokkos::atomic_min(&tally->first, FailureTally::key_of(number, status[number]));
      });
}

template <class Exec>
FailureTally Reporter<Exec>::read(const Exec& exec, const FailureTally* tally) {
  if (runs_on_calling_thread<Exec>()) return *tally;
  FailureTally copy;
  Kokkos::deep_copy(exec, Kokkos::View<FailureTally, Kokkos::HostSpace>(&copy),
                    Kokkos::View<const FailureTally, typename Exec::memory_space>(tally));
  exec.fence("trispike::report");
  return copy;
}

#define TRISPIKE_INSTANTIATE(Exec) template struct Reporter<Exec>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)
TRISPIKE_FOR_HOST_SPACES(TRISPIKE_INSTANTIATE)

}  // namespace trispike::detail
