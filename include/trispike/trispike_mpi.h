/// @file
/// Plans over MPI ranks for C99.
#ifndef TRISPIKE_TRISPIKE_MPI_H
#define TRISPIKE_TRISPIKE_MPI_H

#include <mpi.h>
#include <trispike/trispike.h>

#ifdef __cplusplus
extern "C" {
#endif

/// @addtogroup c_interface
/// @{

/// Allocates a plan for systems whose rows are spread over ranks, as trispike::mpi::Plan does.
///
/// Include `trispike/trispike_mpi.h` and link to `TriSpike::c_mpi`. This call, trispike_plan_enqueue() and
/// trispike_plan_destroy() are collective on such a plan, and block. If the arguments of one rank are
/// @ref rank_errors "refused", all ranks get the code. trispike_plan_report() does not communicate, and gives
/// the same on every rank.
/// @param plan  Receives the plan, or NULL if the call fails.
/// @param communicator  The ranks that hold the rows, in their order. The plan keeps a duplicate.
/// @param A, x  As for trispike_plan_create_for(), with the @ref rank_rows "rows that this rank holds".
/// @param options  The settings of every solve, or NULL.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_mpi_plan_create(trispike_plan** plan, MPI_Comm communicator, const trispike_matrix* A,
                             const trispike_array* x, const trispike_options* options);

/// @}

#ifdef __cplusplus
}
#endif
#endif
