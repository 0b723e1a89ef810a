// Targets that spread a call over ranks. Every rank makes the same call and gets the whole answer, so all
// take the same path through a test.
#pragma once

#include <mpi.h>

#include <support/target.hpp>

namespace support {

int own_rank(MPI_Comm communicator = MPI_COMM_WORLD);
int rank_count(MPI_Comm communicator = MPI_COMM_WORLD);

/// Gives the ranks of later calls these many rows, the list being repeated as needed. Returns their sum.
long share_rows(const std::vector<long>& pattern, MPI_Comm communicator = MPI_COMM_WORLD);

/// Plans on the default execution space.
std::vector<Target> spread_targets();

}  // namespace support
