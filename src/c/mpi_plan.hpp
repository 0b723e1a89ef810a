// Plans over MPI ranks, for C and Fortran.
#pragma once

#include <mpi.h>

#include <functional>

#include "objects.hpp"

namespace trispike::detail::c {

/// What a plan is made for. Of the matrix, only the form and the widths are read.
struct PlanArguments {
  trispike_matrix A;
  trispike_array x;
  trispike_options options;
};

/// The call is collective. If `read` throws on one rank, this throws on all.
std::unique_ptr<trispike_plan> make_mpi_plan(const char* function, MPI_Comm communicator,
                                             const std::function<PlanArguments()>& read);

}  // namespace trispike::detail::c
