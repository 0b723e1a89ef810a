// The procedure of trispike_mpi.F90.
#include <c/mpi_plan.hpp>

#include <cstring>

#include "arguments.hpp"

namespace trispike::detail::fortran {
namespace {

/// The standard makes type(MPI_Comm) hold the integer handle and nothing else. So this needs neither of MPI's
/// modules, which serve only the compiler that built them.
MPI_Comm communicator_of(const char* function, Descriptor comm) {
  MPI_Fint handle = 0;
  if (comm->type == CFI_type_struct && comm->rank == 0 && comm->elem_len == sizeof handle) {
    std::memcpy(&handle, comm->base_addr, sizeof handle);
  } else {
    handle = read_int(function, "comm, if it is no type(MPI_Comm),", comm);
  }
  int has_started = 0, has_stopped = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_stopped);
  // A handle cannot be converted unless MPI is running. The plan refuses that state before it
  // sees this result.
  return has_started != 0 && has_stopped == 0 ? MPI_Comm_f2c(handle) : MPI_COMM_NULL;
}

}  // namespace

extern "C" void trispike_fortran_mpi_create(trispike_plan** plan, Descriptor comm, Descriptor x,
                                            Descriptor info, Descriptor dim, Descriptor form,
                                            Descriptor below, Descriptor above, TRISPIKE_SOLVE_OPTIONS,
                                            Descriptor transport) {
  const char* const function = "trispike_mpi_create";
  recreate(function, plan, info, [&] {
    return c::make_mpi_plan(function, communicator_of(function, comm), [&] {
      c::PlanArguments read{form_of(function, form, below, above), {}, {}};
      describe(function, "x", x, read.x);
      read.options = options_of(function, TRISPIKE_SOLVE_ARGUMENTS, read.A.form, read.x);
      const int flag = transport != nullptr ? read_int(function, "transport", transport) : 0;
      if ((flag & ~(TRISPIKE_MPI_DIRECT | TRISPIKE_MPI_STAGED)) != 0)
        refuse(function, "transport is ", flag, ", which is no transport");
      read.options.flags |= flag;
      return read;
    });
  });
}

}  // namespace trispike::detail::fortran
