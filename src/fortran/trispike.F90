! TriSpike for Fortran 2018. Link to TriSpike::fortran. docs/c_and_fortran.md describes the arguments.
#include "argument_lists.inc"

module trispike
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: trispike_initialize, trispike_finalize, trispike_has_device, trispike_last_error
  public :: trispike_solve, trispike_multiply
  public :: trispike_plan_create, trispike_plan_destroy, trispike_plan_set_strides, trispike_plan_wait
  public :: trispike_plan_create_banded, trispike_plan_create_blocks
  public :: trispike_sgtsv, trispike_dgtsv, trispike_cgtsv, trispike_zgtsv
  public :: trispike_sgbsv, trispike_dgbsv, trispike_cgbsv, trispike_zgbsv
  public :: trispike_ssolve, trispike_dsolve, trispike_csolve, trispike_zsolve
  public :: trispike_senqueue, trispike_denqueue, trispike_cenqueue, trispike_zenqueue

  ! The build copies these from trispike.h.
#include "constants.inc"

  ! A summary of the statuses of one solve or of several. Solves and systems count from 1, and 0 means none.
  type, bind(c), public :: trispike_report
    integer(c_int64_t) :: failed = 0, first_solve = 0, first_failed = 0
    integer(c_int) :: first_status = TRISPIKE_OK
  end type

  ! Each of these three holds the handle that C has for it. Copies share the object, so destroy only one of them.
  type, public :: trispike_plan
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create => plan_create, solve => plan_solve, wait => plan_wait, destroy => plan_destroy
  end type

  type, public :: trispike_factorisation
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create => factorisation_create, refactor => factorisation_refactor, solve => factorisation_solve
    procedure :: wait => factorisation_wait, destroy => factorisation_destroy
  end type

  type, public :: trispike_analysis
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create => analysis_create, estimate_condition, bound_errors, refine
    procedure :: solve => analysis_solve, destroy => analysis_destroy
  end type

  ! The steps of an analysis, in the order of objects.hpp
  enum, bind(c)
    enumerator :: step_estimate_condition, step_bound_errors, step_refine, step_solve
  end enum

  interface
    integer(c_int) function trispike_initialize(device) bind(c, name="trispike_fortran_initialize")
      import
      INPUT :: device
    end function

    integer(c_int) function trispike_finalize() bind(c)
      import
    end function

    integer(c_int) function trispike_has_device() bind(c)
      import
    end function

    ! Solves A x = f along dimension dim, and waits for the result. Without f, x holds the right-hand sides.
    subroutine trispike_solve(dl, d, du, x, info, dim, f, &
        MATRIX_OPTIONS, &
        RAGGED_OPTIONS, &
        SOLVE_OPTIONS, stream, report, statuses) bind(c, name="trispike_fortran_solve")
      import
      INPUT, optional :: dl, d, du, dim, f, SOLVE_OPTIONS, &
        MATRIX_OPTIONS, &
        RAGGED_OPTIONS
      OUTPUT :: x, info
      type(c_ptr), intent(in), optional :: stream
      type(trispike_report), intent(inout), optional :: report
      OUTPUT, optional :: statuses
    end subroutine

    ! Computes y = A x along dimension dim, and waits for the result.
    subroutine trispike_multiply(dl, d, du, x, y, info, dim, &
        MATRIX_OPTIONS, &
        RAGGED_OPTIONS, &
        device, stream) bind(c, name="trispike_fortran_multiply")
      import
      INPUT, optional :: dl, d, du, dim, device, &
        MATRIX_OPTIONS, &
        RAGGED_OPTIONS
      INPUT :: x
      OUTPUT :: y, info
      type(c_ptr), intent(in), optional :: stream
    end subroutine
  end interface

  ! The calls with sizes and strides. They are those of trispike.h, whose comments apply.
  interface
#include "lettered_calls.inc"
    integer(c_int) function trispike_plan_create(plan, scalar, rows, systems, flags, stream) &
        bind(c, name="trispike_fortran_create")
      import
      type(c_ptr), intent(out) :: plan
      INPUT :: scalar, rows, systems, flags
      type(c_ptr), value :: stream
    end function

    integer(c_int) function trispike_plan_create_banded(plan, scalar, rows, systems, below, above, flags, stream) &
        bind(c, name="trispike_fortran_create_banded")
      import
      type(c_ptr), intent(out) :: plan
      INPUT :: scalar, rows, systems, below, above, flags
      type(c_ptr), value :: stream
    end function

    integer(c_int) function trispike_plan_create_blocks(plan, scalar, rows, systems, block, flags, stream) &
        bind(c, name="trispike_fortran_create_blocks")
      import
      type(c_ptr), intent(out) :: plan
      INPUT :: scalar, rows, systems, block, flags
      type(c_ptr), value :: stream
    end function

    integer(c_int) function trispike_plan_set_strides(plan, arrays, row_stride, system_stride) &
        bind(c, name="trispike_fortran_set_strides")
      import
      type(c_ptr), value :: plan
      INPUT :: arrays, row_stride, system_stride
    end function

    integer(c_int) function trispike_plan_wait(plan, statuses) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), intent(out), optional :: statuses(*)
    end function

    integer(c_int) function trispike_plan_destroy(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function
  end interface

  ! What the procedures after "contains" call. calls.cpp has most of them.
  interface
    type(c_ptr) function c_last_error() bind(c, name="trispike_last_error")
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function

    subroutine trispike_fortran_plan_create(plan, x, info, dim, form, below, above, SOLVE_OPTIONS, stream) bind(c)
      import
      type(c_ptr), intent(inout) :: plan
      OUTPUT :: info
      type(*), dimension(..) :: x
      INPUT, optional :: dim, form, below, above, SOLVE_OPTIONS
      type(c_ptr), intent(in), optional :: stream
    end subroutine

    subroutine trispike_fortran_plan_solve(plan, dl, d, du, x, info, f, &
        MATRIX_OPTIONS, &
        RAGGED_OPTIONS, &
        first, step, along, wait, &
        PRODUCT_OPTIONS) bind(c)
      import
      type(c_ptr), value :: plan
      INPUT, optional :: dl, d, du, f, first, step, along, wait, &
        PRODUCT_OPTIONS, &
        MATRIX_OPTIONS, &
        RAGGED_OPTIONS
      OUTPUT :: x, info
    end subroutine

    subroutine trispike_fortran_plan_wait(plan, info, report, statuses) bind(c)
      import
      type(c_ptr), value :: plan
      OUTPUT :: info
      type(trispike_report), intent(inout), optional :: report
      OUTPUT, optional :: statuses
    end subroutine

    subroutine trispike_fortran_factorisation_create(factorisation, dl, d, du, x, info, dim, &
        MATRIX_OPTIONS, &
        RAGGED_OPTIONS, &
        SOLVE_OPTIONS, stream) bind(c)
      import
      type(c_ptr), intent(inout) :: factorisation
      INPUT, optional :: dl, d, du, dim, SOLVE_OPTIONS, &
        MATRIX_OPTIONS, &
        RAGGED_OPTIONS
      type(*), dimension(..) :: x
      OUTPUT :: info
      type(c_ptr), intent(in), optional :: stream
    end subroutine

    subroutine trispike_fortran_factorisation_refactor(factorisation, dl, d, du, info, &
        MATRIX_OPTIONS, &
        RAGGED_OPTIONS) bind(c)
      import
      type(c_ptr), value :: factorisation
      INPUT, optional :: dl, d, du, &
        MATRIX_OPTIONS, &
        RAGGED_OPTIONS
      OUTPUT :: info
    end subroutine

    subroutine trispike_fortran_factorisation_solve(factorisation, x, info, f, transposed, conjugated, &
        first, step, along, wait, &
        PRODUCT_OPTIONS) bind(c)
      import
      type(c_ptr), value :: factorisation
      OUTPUT :: x, info
      INPUT, optional :: f, transposed, conjugated, first, step, along, wait, &
        PRODUCT_OPTIONS
    end subroutine

    subroutine trispike_fortran_factorisation_wait(factorisation, info, report, statuses) bind(c)
      import
      type(c_ptr), value :: factorisation
      OUTPUT :: info
      type(trispike_report), intent(inout), optional :: report
      OUTPUT, optional :: statuses
    end subroutine

    integer(c_int) function trispike_factorisation_destroy(factorisation) bind(c)
      import
      type(c_ptr), value :: factorisation
    end function

    subroutine trispike_fortran_analysis_create(analysis, x, info, dim, form, below, above, &
        SOLVE_OPTIONS, stream) bind(c)
      import
      type(c_ptr), intent(inout) :: analysis
      type(*), dimension(..) :: x
      OUTPUT :: info
      INPUT, optional :: dim, form, below, above, SOLVE_OPTIONS
      type(c_ptr), intent(in), optional :: stream
    end subroutine

    ! x has no intent, since only some steps write it.
    subroutine trispike_fortran_analyse(analysis, step, dl, d, du, info, &
        MATRIX_OPTIONS, &
        RAGGED_OPTIONS, &
        statuses, f, x, norm, rcond, ferr, berr) bind(c)
      import
      type(c_ptr), value :: analysis
      integer(c_int), value :: step
      INPUT, optional :: dl, d, du, f, norm, &
        MATRIX_OPTIONS, &
        RAGGED_OPTIONS
      OUTPUT :: info
      type(*), dimension(..), optional :: x
      OUTPUT, optional :: statuses, rcond, ferr, berr
    end subroutine

    integer(c_int) function trispike_analysis_destroy(analysis) bind(c)
      import
      type(c_ptr), value :: analysis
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

  ! Allocates a plan for the type and the shape of x, and for any matrix that is no wider than form, below and
  ! above say. x is not read, and has no intent so that it may be undefined.
  subroutine plan_create(plan, x, info, dim, form, below, above, SOLVE_OPTIONS, stream)
    class(trispike_plan), intent(inout) :: plan
    type(*), dimension(..) :: x
    OUTPUT :: info
    INPUT, optional :: dim, form, below, above, SOLVE_OPTIONS
    type(c_ptr), intent(in), optional :: stream
    call trispike_fortran_plan_create(plan%handle, x, info, dim, form, below, above, SOLVE_OPTIONS, stream)
  end subroutine

  ! Solves without allocating. Unless wait is false, it then waits, and info covers all solves since the last wait.
  ! If a matrix B is given, the right-hand side is B f.
  subroutine plan_solve(plan, dl, d, du, x, info, f, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS, &
      first, step, along, wait, &
      PRODUCT_OPTIONS)
    class(trispike_plan), intent(in) :: plan
    INPUT, optional :: dl, d, du, f, first, step, along, wait, &
      PRODUCT_OPTIONS, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS
    OUTPUT :: x, info
    call trispike_fortran_plan_solve(plan%handle, dl, d, du, x, info, f, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS, &
      first, step, along, wait, &
      PRODUCT_OPTIONS)
  end subroutine

  ! Waits, and reports the failures of all solves since the last wait. The statuses are those of the latest solve.
  subroutine plan_wait(plan, info, report, statuses)
    class(trispike_plan), intent(in) :: plan
    OUTPUT :: info
    type(trispike_report), intent(inout), optional :: report
    OUTPUT, optional :: statuses
    call trispike_fortran_plan_wait(plan%handle, info, report, statuses)
  end subroutine

  subroutine plan_destroy(plan)
    class(trispike_plan), intent(inout) :: plan
    if (trispike_plan_destroy(plan%handle) == TRISPIKE_OK) plan%handle = c_null_ptr
  end subroutine

  ! Stores the matrix, for solutions with the type and the shape of x. x is not read.
  subroutine factorisation_create(factorisation, dl, d, du, x, info, dim, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS, &
      SOLVE_OPTIONS, stream)
    class(trispike_factorisation), intent(inout) :: factorisation
    INPUT, optional :: dl, d, du, dim, SOLVE_OPTIONS, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS
    type(*), dimension(..) :: x
    OUTPUT :: info
    type(c_ptr), intent(in), optional :: stream
    call trispike_fortran_factorisation_create(factorisation%handle, dl, d, du, x, info, dim, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS, &
      SOLVE_OPTIONS, stream)
  end subroutine

  ! Stores another matrix, which takes no more memory than the first.
  subroutine factorisation_refactor(factorisation, dl, d, du, info, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS)
    class(trispike_factorisation), intent(in) :: factorisation
    INPUT, optional :: dl, d, du, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS
    OUTPUT :: info
    call trispike_fortran_factorisation_refactor(factorisation%handle, dl, d, du, info, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS)
  end subroutine

  ! Solves with the stored matrix, and waits as a plan does.
  subroutine factorisation_solve(factorisation, x, info, f, transposed, conjugated, first, step, along, wait, &
      PRODUCT_OPTIONS)
    class(trispike_factorisation), intent(in) :: factorisation
    OUTPUT :: x, info
    INPUT, optional :: f, transposed, conjugated, first, step, along, wait, &
        PRODUCT_OPTIONS
    call trispike_fortran_factorisation_solve(factorisation%handle, x, info, f, transposed, conjugated, &
      first, step, along, wait, &
      PRODUCT_OPTIONS)
  end subroutine

  subroutine factorisation_wait(factorisation, info, report, statuses)
    class(trispike_factorisation), intent(in) :: factorisation
    OUTPUT :: info
    type(trispike_report), intent(inout), optional :: report
    OUTPUT, optional :: statuses
    call trispike_fortran_factorisation_wait(factorisation%handle, info, report, statuses)
  end subroutine

  subroutine factorisation_destroy(factorisation)
    class(trispike_factorisation), intent(inout) :: factorisation
    if (trispike_factorisation_destroy(factorisation%handle) == TRISPIKE_OK) factorisation%handle = c_null_ptr
  end subroutine

  ! Allocates an analysis for the type and the shape of x, and for the form if it has bands or blocks. x is not read.
  subroutine analysis_create(analysis, x, info, dim, form, below, above, SOLVE_OPTIONS, stream)
    class(trispike_analysis), intent(inout) :: analysis
    type(*), dimension(..) :: x
    OUTPUT :: info
    INPUT, optional :: dim, form, below, above, SOLVE_OPTIONS
    type(c_ptr), intent(in), optional :: stream
    call trispike_fortran_analysis_create(analysis%handle, x, info, dim, form, below, above, &
      SOLVE_OPTIONS, stream)
  end subroutine

  ! Estimates the reciprocal of each system's condition number, as LAPACK's gtcon does.
  subroutine estimate_condition(analysis, dl, d, du, rcond, info, norm, statuses, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS)
    class(trispike_analysis), intent(in) :: analysis
    INPUT, optional :: dl, d, du, norm, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS
    OUTPUT :: rcond, info
    OUTPUT, optional :: statuses
    call trispike_fortran_analyse(analysis%handle, step_estimate_condition, dl, d, du, info, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS, &
      statuses, norm=norm, rcond=rcond)
  end subroutine

  ! Bounds the forward and backward errors of a solution from any source.
  subroutine bound_errors(analysis, dl, d, du, f, x, info, ferr, berr, statuses, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS)
    class(trispike_analysis), intent(in) :: analysis
    INPUT, optional :: dl, d, du, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS
    INPUT :: f, x
    OUTPUT :: info
    OUTPUT, optional :: ferr, berr, statuses
    call trispike_fortran_analyse(analysis%handle, step_bound_errors, dl, d, du, info, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS, &
      statuses, f, x, ferr=ferr, berr=berr)
  end subroutine

  ! Improves x and bounds its errors, as LAPACK's gtrfs does.
  subroutine refine(analysis, dl, d, du, f, x, info, ferr, berr, statuses, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS)
    class(trispike_analysis), intent(in) :: analysis
    INPUT, optional :: dl, d, du, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS
    INPUT :: f
    OUTPUT :: x, info
    OUTPUT, optional :: ferr, berr, statuses
    call trispike_fortran_analyse(analysis%handle, step_refine, dl, d, du, info, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS, &
      statuses, f, x, ferr=ferr, berr=berr)
  end subroutine

  ! Solves, refines and gives all three figures, as LAPACK's gtsvx does.
  subroutine analysis_solve(analysis, dl, d, du, f, x, info, rcond, ferr, berr, norm, statuses, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS)
    class(trispike_analysis), intent(in) :: analysis
    INPUT, optional :: dl, d, du, norm, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS
    INPUT :: f
    OUTPUT :: x, info
    OUTPUT, optional :: rcond, ferr, berr, statuses
    call trispike_fortran_analyse(analysis%handle, step_solve, dl, d, du, info, &
      MATRIX_OPTIONS, &
      RAGGED_OPTIONS, &
      statuses, f, x, norm, rcond, ferr, berr)
  end subroutine

  subroutine analysis_destroy(analysis)
    class(trispike_analysis), intent(inout) :: analysis
    if (trispike_analysis_destroy(analysis%handle) == TRISPIKE_OK) analysis%handle = c_null_ptr
  end subroutine

end module
