#include <trispike/detail/backend/compiled_kernels.hpp>
#include <trispike/detail/backend/parallel_loops.hpp>

#include "spaces.hpp"

namespace trispike::detail {

/// Counts failures, and finds the first as the least of number * 8 + status.
struct FailureCount {
  struct value_type {
    Index failed, first;
  };
  static constexpr int status_bits = 3;
  static_assert(static_cast<int>(Status::InvalidArgument) < (1 << status_bits));

  const Status* status;

  KOKKOS_FUNCTION void operator()(Index number, value_type& sum) const {
    if (status[number] != Status::Ok)
      join(sum, {1, number << status_bits | static_cast<int>(status[number])});
  }
  KOKKOS_FUNCTION void init(value_type& sum) const { sum = {0, Kokkos::reduction_identity<Index>::min()}; }
  KOKKOS_FUNCTION void join(value_type& sum, const value_type& more) const {
    sum = {sum.failed + more.failed, Kokkos::min(sum.first, more.first)};
  }
};

template <class Exec>
Report Reporter<Exec>::summarise(const Exec& exec, const Status* status, Index systems) {
  FailureCount::value_type sum{};
  const FailureCount count{status};
  if (runs_on_calling_thread<Exec>()) {
    count.init(sum);
    for (Index number = 0; number < systems; ++number) count(number, sum);
  } else {
    Kokkos::parallel_reduce("trispike::report", ItemRange<Exec>(exec, 0, systems), count, sum);
  }
  if (sum.failed == 0) return {};
  constexpr int bits = FailureCount::status_bits;
  return {sum.failed, sum.first >> bits, static_cast<Status>(sum.first & ((1 << bits) - 1))};
}

#define TRISPIKE_INSTANTIATE(Exec) template struct Reporter<Exec>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)
TRISPIKE_FOR_HOST_SPACES(TRISPIKE_INSTANTIATE)

}  // namespace trispike::detail
