// A GPU's kernels for a functor are compiled in the caller's file. So there is one functor, in double, and a
// parallel build compiles it beside the other calls.
#include "cxx_calls.hpp"

namespace perf::seeded {

Call functor_call_of(const Workload& work) {
  return cxx_call_of<Form::functor, double>(work, trispike::tridiagonal(-1.0, Ramp(work.drawn()), -1.0));
}

}  // namespace perf::seeded
