#pragma once

#include <mpi.h>

#include "trispike_names.hpp"

extern MPI_Comm communicator;
