! Plans over MPI ranks. Link to TriSpike::fortran_mpi.
#include "argument_lists.inc"

module trispike_mpi
  use, intrinsic :: iso_c_binding, only: c_ptr
  use trispike, only: trispike_plan
  implicit none
  private
  public :: trispike_mpi_create

  interface
    subroutine trispike_fortran_mpi_create(plan, comm, x, info, dim, form, below, above, &
        SOLVE_OPTIONS, stream, transport) bind(c)
      import
      type(c_ptr), intent(inout) :: plan
      INPUT :: comm
      type(*), dimension(..) :: x
      OUTPUT :: info
      INPUT, optional :: dim, form, below, above, SOLVE_OPTIONS, transport
      type(c_ptr), intent(in), optional :: stream
    end subroutine
  end interface

contains

  ! Is plan%create for systems whose rows are spread over the ranks of comm, which is an integer or a
  ! type(MPI_Comm). x has this rank's rows. This call, plan%solve and plan%destroy are collective.
  subroutine trispike_mpi_create(plan, comm, x, info, dim, form, below, above, SOLVE_OPTIONS, stream, transport)
    type(trispike_plan), intent(inout) :: plan
    INPUT :: comm
    type(*), dimension(..) :: x
    OUTPUT :: info
    INPUT, optional :: dim, form, below, above, SOLVE_OPTIONS, transport
    type(c_ptr), intent(in), optional :: stream
    call trispike_fortran_mpi_create(plan%handle, comm, x, info, dim, form, below, above, &
      SOLVE_OPTIONS, stream, transport)
  end subroutine

end module
