! The elliptic integrals and the fields of coils, over arrays on the host. Link to TriSpike::fortran.
! Each function of trispike_elliptic.h is a subroutine here, with the same arguments and then info. The argument
! own is optional, comes last, and counts from 1. An array of vectors has the shape (3, count).
#include "argument_lists.inc"

module trispike_elliptic
  implicit none

  ! The build makes these from the header.
  interface
#include "elliptic_calls.inc"
  end interface
end module
