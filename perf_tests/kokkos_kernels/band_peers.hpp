// Kokkos Kernels's batched solvers for bands, with a thread for each system. They solve in x.
#pragma once

#include <wide/workload.hpp>

namespace perf {

/// For a matrix a system, Gbtrf and Gbtrs together. For one factored matrix, Gbtrs and Pbtrs. It leaves out
/// what this release of Kokkos Kernels lacks.
std::vector<Contender> kokkos_kernels_peers(const WideCase& shape, const WideWorkload& work);

}  // namespace perf
