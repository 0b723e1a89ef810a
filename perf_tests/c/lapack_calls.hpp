// The benchmarks of one small system a call, beside LAPACK.
#pragma once

namespace perf {

void register_lapack_calls();

}  // namespace perf
