! TriSpike for Fortran 2018: the names of trispike.h, whose comments apply. Link to TriSpike::fortran.
! The procedures after "contains" differ from C's, and have comments of their own. Besides, the statuses of
! trispike_plan_wait are optional. Pass only whole or contiguous arrays to the enqueue functions, because the
! compiler's copy of any other section would not outlast the call.
module trispike
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: trispike_initialize, trispike_finalize, trispike_has_device, trispike_last_error
  public :: trispike_plan_create, trispike_plan_destroy, trispike_plan_set_strides, trispike_plan_wait
  public :: trispike_sgtsv, trispike_dgtsv, trispike_cgtsv, trispike_zgtsv
  public :: trispike_sgbsv, trispike_dgbsv, trispike_cgbsv, trispike_zgbsv
  public :: trispike_plan_create_banded, trispike_plan_create_blocks
  public :: trispike_ssolve, trispike_dsolve, trispike_csolve, trispike_zsolve
  public :: trispike_senqueue, trispike_denqueue, trispike_cenqueue, trispike_zenqueue

  ! The build copies these from trispike.h.
  include "trispike_constants.inc"

  interface
    integer(c_int) function trispike_initialize(device) bind(c)
      import
      integer(c_int), value :: device
    end function

    integer(c_int) function trispike_finalize() bind(c)
      import
    end function

    integer(c_int) function trispike_has_device() bind(c)
      import
    end function

    type(c_ptr) function c_last_error() bind(c, name="trispike_last_error")
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function

    integer(c_int) function trispike_plan_create(plan, scalar, rows, systems, flags, stream) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), value :: scalar, flags
      integer(c_int64_t), value :: rows, systems
      type(c_ptr), value :: stream
    end function

    integer(c_int) function trispike_plan_create_banded(plan, scalar, rows, systems, below, above, flags, stream) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), value :: scalar, flags
      integer(c_int64_t), value :: rows, systems, below, above
      type(c_ptr), value :: stream
    end function

    integer(c_int) function trispike_plan_create_blocks(plan, scalar, rows, systems, block, flags, stream) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), value :: scalar, flags
      integer(c_int64_t), value :: rows, systems, block
      type(c_ptr), value :: stream
    end function

    integer(c_int) function trispike_plan_destroy(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    integer(c_int) function trispike_plan_set_strides(plan, arrays, row_stride, system_stride) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: arrays
      integer(c_int64_t), value :: row_stride, system_stride
    end function

    integer(c_int) function trispike_plan_wait(plan, statuses) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), intent(out), optional :: statuses(*)
    end function

    integer(c_int) function trispike_ssolve(rows, systems, dl, d, du, x, row_stride, system_stride, &
        flags, stream) bind(c)
      import
      integer(c_int64_t), value :: rows, systems, row_stride, system_stride
      real(c_float), intent(in) :: dl(*), d(*), du(*)
      real(c_float), intent(inout) :: x(*)
      integer(c_int), value :: flags
      type(c_ptr), value :: stream
    end function

    integer(c_int) function trispike_dsolve(rows, systems, dl, d, du, x, row_stride, system_stride, &
        flags, stream) bind(c)
      import
      integer(c_int64_t), value :: rows, systems, row_stride, system_stride
      real(c_double), intent(in) :: dl(*), d(*), du(*)
      real(c_double), intent(inout) :: x(*)
      integer(c_int), value :: flags
      type(c_ptr), value :: stream
    end function

    integer(c_int) function trispike_csolve(rows, systems, dl, d, du, x, row_stride, system_stride, &
        flags, stream) bind(c)
      import
      integer(c_int64_t), value :: rows, systems, row_stride, system_stride
      complex(c_float_complex), intent(in) :: dl(*), d(*), du(*)
      complex(c_float_complex), intent(inout) :: x(*)
      integer(c_int), value :: flags
      type(c_ptr), value :: stream
    end function

    integer(c_int) function trispike_zsolve(rows, systems, dl, d, du, x, row_stride, system_stride, &
        flags, stream) bind(c)
      import
      integer(c_int64_t), value :: rows, systems, row_stride, system_stride
      complex(c_double_complex), intent(in) :: dl(*), d(*), du(*)
      complex(c_double_complex), intent(inout) :: x(*)
      integer(c_int), value :: flags
      type(c_ptr), value :: stream
    end function

    integer(c_int) function trispike_senqueue(plan, dl, d, du, f, x) bind(c)
      import
      type(c_ptr), value :: plan
      real(c_float), intent(in) :: dl(*), d(*), du(*), f(*)
      real(c_float), intent(inout) :: x(*)
    end function

    integer(c_int) function trispike_denqueue(plan, dl, d, du, f, x) bind(c)
      import
      type(c_ptr), value :: plan
      real(c_double), intent(in) :: dl(*), d(*), du(*), f(*)
      real(c_double), intent(inout) :: x(*)
    end function

    integer(c_int) function trispike_cenqueue(plan, dl, d, du, f, x) bind(c)
      import
      type(c_ptr), value :: plan
      complex(c_float_complex), intent(in) :: dl(*), d(*), du(*), f(*)
      complex(c_float_complex), intent(inout) :: x(*)
    end function

    integer(c_int) function trispike_zenqueue(plan, dl, d, du, f, x) bind(c)
      import
      type(c_ptr), value :: plan
      complex(c_double_complex), intent(in) :: dl(*), d(*), du(*), f(*)
      complex(c_double_complex), intent(inout) :: x(*)
    end function

    integer(c_int) function c_sgtsv(n, nrhs, dl, d, du, b, ldb) bind(c, name="trispike_sgtsv")
      import
      integer(c_int64_t), value :: n, nrhs, ldb
      real(c_float), intent(in) :: dl(*), d(*), du(*)
      real(c_float), intent(inout) :: b(*)
    end function

    integer(c_int) function c_dgtsv(n, nrhs, dl, d, du, b, ldb) bind(c, name="trispike_dgtsv")
      import
      integer(c_int64_t), value :: n, nrhs, ldb
      real(c_double), intent(in) :: dl(*), d(*), du(*)
      real(c_double), intent(inout) :: b(*)
    end function

    integer(c_int) function c_cgtsv(n, nrhs, dl, d, du, b, ldb) bind(c, name="trispike_cgtsv")
      import
      integer(c_int64_t), value :: n, nrhs, ldb
      complex(c_float_complex), intent(in) :: dl(*), d(*), du(*)
      complex(c_float_complex), intent(inout) :: b(*)
    end function

    integer(c_int) function c_zgtsv(n, nrhs, dl, d, du, b, ldb) bind(c, name="trispike_zgtsv")
      import
      integer(c_int64_t), value :: n, nrhs, ldb
      complex(c_double_complex), intent(in) :: dl(*), d(*), du(*)
      complex(c_double_complex), intent(inout) :: b(*)
    end function

    integer(c_int) function c_sgbsv(n, kl, ku, nrhs, ab, ldab, b, ldb) bind(c, name="trispike_sgbsv")
      import
      integer(c_int64_t), value :: n, kl, ku, nrhs, ldab, ldb
      real(c_float), intent(in) :: ab(*)
      real(c_float), intent(inout) :: b(*)
    end function

    integer(c_int) function c_dgbsv(n, kl, ku, nrhs, ab, ldab, b, ldb) bind(c, name="trispike_dgbsv")
      import
      integer(c_int64_t), value :: n, kl, ku, nrhs, ldab, ldb
      real(c_double), intent(in) :: ab(*)
      real(c_double), intent(inout) :: b(*)
    end function

    integer(c_int) function c_cgbsv(n, kl, ku, nrhs, ab, ldab, b, ldb) bind(c, name="trispike_cgbsv")
      import
      integer(c_int64_t), value :: n, kl, ku, nrhs, ldab, ldb
      complex(c_float_complex), intent(in) :: ab(*)
      complex(c_float_complex), intent(inout) :: b(*)
    end function

    integer(c_int) function c_zgbsv(n, kl, ku, nrhs, ab, ldab, b, ldb) bind(c, name="trispike_zgbsv")
      import
      integer(c_int64_t), value :: n, kl, ku, nrhs, ldab, ldb
      complex(c_double_complex), intent(in) :: ab(*)
      complex(c_double_complex), intent(inout) :: b(*)
    end function
  end interface

contains

  ! Gives the reason for the last code other than TRISPIKE_OK on this thread, as a Fortran string.
  function trispike_last_error() result(message)
    character(:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_last_error(), letters, [strlen(c_last_error())])
    message = transfer(letters, repeat(" ", size(letters)))
  end function

  ! This and the next three solve on the host, and take the arguments of LAPACK's gtsv. d has n entries, dl and
  ! du have n-1, and none of them is changed. The solutions replace the first nrhs columns of b, which must not
  ! overlap the matrix. info is a return code of trispike.h, and not the number of a row or an argument.
  subroutine trispike_sgtsv(n, nrhs, dl, d, du, b, ldb, info)
    integer, intent(in) :: n, nrhs, ldb
    real(c_float), intent(in) :: dl(*), d(*), du(*)
    real(c_float), intent(inout) :: b(ldb, *)
    integer, intent(out) :: info
    info = c_sgtsv(int(n, c_int64_t), int(nrhs, c_int64_t), dl, d, du, b, int(ldb, c_int64_t))
  end subroutine

  subroutine trispike_dgtsv(n, nrhs, dl, d, du, b, ldb, info)
    integer, intent(in) :: n, nrhs, ldb
    real(c_double), intent(in) :: dl(*), d(*), du(*)
    real(c_double), intent(inout) :: b(ldb, *)
    integer, intent(out) :: info
    info = c_dgtsv(int(n, c_int64_t), int(nrhs, c_int64_t), dl, d, du, b, int(ldb, c_int64_t))
  end subroutine

  subroutine trispike_cgtsv(n, nrhs, dl, d, du, b, ldb, info)
    integer, intent(in) :: n, nrhs, ldb
    complex(c_float_complex), intent(in) :: dl(*), d(*), du(*)
    complex(c_float_complex), intent(inout) :: b(ldb, *)
    integer, intent(out) :: info
    info = c_cgtsv(int(n, c_int64_t), int(nrhs, c_int64_t), dl, d, du, b, int(ldb, c_int64_t))
  end subroutine

  subroutine trispike_zgtsv(n, nrhs, dl, d, du, b, ldb, info)
    integer, intent(in) :: n, nrhs, ldb
    complex(c_double_complex), intent(in) :: dl(*), d(*), du(*)
    complex(c_double_complex), intent(inout) :: b(ldb, *)
    integer, intent(out) :: info
    info = c_zgtsv(int(n, c_int64_t), int(nrhs, c_int64_t), dl, d, du, b, int(ldb, c_int64_t))
  end subroutine

  ! These four take the arguments of LAPACK's gbsv, but for ipiv. They do not change ab.
  subroutine trispike_sgbsv(n, kl, ku, nrhs, ab, ldab, b, ldb, info)
    integer, intent(in) :: n, kl, ku, nrhs, ldab, ldb
    real(c_float), intent(in) :: ab(ldab, *)
    real(c_float), intent(inout) :: b(ldb, *)
    integer, intent(out) :: info
    info = c_sgbsv(int(n, c_int64_t), int(kl, c_int64_t), int(ku, c_int64_t), int(nrhs, c_int64_t), ab, &
        int(ldab, c_int64_t), b, int(ldb, c_int64_t))
  end subroutine

  subroutine trispike_dgbsv(n, kl, ku, nrhs, ab, ldab, b, ldb, info)
    integer, intent(in) :: n, kl, ku, nrhs, ldab, ldb
    real(c_double), intent(in) :: ab(ldab, *)
    real(c_double), intent(inout) :: b(ldb, *)
    integer, intent(out) :: info
    info = c_dgbsv(int(n, c_int64_t), int(kl, c_int64_t), int(ku, c_int64_t), int(nrhs, c_int64_t), ab, &
        int(ldab, c_int64_t), b, int(ldb, c_int64_t))
  end subroutine

  subroutine trispike_cgbsv(n, kl, ku, nrhs, ab, ldab, b, ldb, info)
    integer, intent(in) :: n, kl, ku, nrhs, ldab, ldb
    complex(c_float_complex), intent(in) :: ab(ldab, *)
    complex(c_float_complex), intent(inout) :: b(ldb, *)
    integer, intent(out) :: info
    info = c_cgbsv(int(n, c_int64_t), int(kl, c_int64_t), int(ku, c_int64_t), int(nrhs, c_int64_t), ab, &
        int(ldab, c_int64_t), b, int(ldb, c_int64_t))
  end subroutine

  subroutine trispike_zgbsv(n, kl, ku, nrhs, ab, ldab, b, ldb, info)
    integer, intent(in) :: n, kl, ku, nrhs, ldab, ldb
    complex(c_double_complex), intent(in) :: ab(ldab, *)
    complex(c_double_complex), intent(inout) :: b(ldb, *)
    integer, intent(out) :: info
    info = c_zgbsv(int(n, c_int64_t), int(kl, c_int64_t), int(ku, c_int64_t), int(nrhs, c_int64_t), ab, &
        int(ldab, c_int64_t), b, int(ldb, c_int64_t))
  end subroutine

end module
