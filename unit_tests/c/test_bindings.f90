! Every binding of the module passes its arguments as C expects them.
program test_bindings
  use, intrinsic :: iso_c_binding
  use trispike
  implicit none

  integer(c_int64_t), parameter :: one = 1, n = 3
  ! A x = f for a matrix that is not symmetric. The off-diagonals are short.
  real, parameter :: dl(2) = [1, 2], d(3) = [4, 5, 6], du(2) = [-1, -2], f(3) = [2, 5, 22], x(3) = [1, 2, 3]
  integer(c_int), parameter :: short = TRISPIKE_SHORT_OFF_DIAGONALS
  type(c_ptr) :: plan
  integer :: info

  call expect(len(trispike_last_error()) == 0, "no message at first")
  call expect(trispike_initialize(TRISPIKE_ANY_DEVICE) == TRISPIKE_OK, "initialize")
  if (is_built(TRISPIKE_FLOAT)) call check_s()
  call check_d()
  if (is_built(TRISPIKE_COMPLEX_FLOAT)) call check_c()
  if (is_built(TRISPIKE_COMPLEX_DOUBLE)) call check_z()
  if (is_built(TRISPIKE_FLOAT)) call check_failures()
  call check_monotone()
  call check_wide()
  if (is_built(TRISPIKE_COMPLEX_DOUBLE)) call check_derived_type()
  call check_parallel_region()
  call expect(trispike_finalize() == TRISPIKE_OK, "finalize")

contains

  logical function is_built(scalar)
    integer(c_int), intent(in) :: scalar
    is_built = trispike_plan_create(plan, scalar, one, one, 0, c_null_ptr) == TRISPIKE_OK
    if (.not. is_built) call expect(index(trispike_last_error(), "TriSpike_SCALARS") > 0, "a scalar type")
    call expect(trispike_plan_destroy(plan) == TRISPIKE_OK, "destroy")
  end function

  ! The same matrix as bands, and as blocks of one entry. A library without those refuses them.
  subroutine check_wide()
    real(c_double) :: ab(4, 3), y(3), lower(2), middle(3), upper(2), rhs(3)
    ab = 0
    ab(2, 2:) = du
    ab(3, :) = d
    ab(4, :2) = dl
    y = f
    call trispike_dgbsv(3, 1, 1, 1, ab, 4, y, 3, info)
    if (index(trispike_last_error(), "TriSpike_ENABLE_WIDE") > 0) return
    call expect(info == TRISPIKE_OK .and. all(abs(y - x) < 1e-14), "dgbsv")
    call expect(trispike_plan_create_banded(plan, TRISPIKE_DOUBLE, n, one, one, -one, 0, c_null_ptr) < 0, "above")

    lower = dl
    middle = d
    upper = du
    rhs = f
    y = 0
    info = trispike_plan_create_blocks(plan, TRISPIKE_DOUBLE, n, one, one, short, c_null_ptr)
    info = ior(info, trispike_denqueue(plan, lower, middle, upper, rhs, y))
    info = ior(info, trispike_plan_wait(plan))
    call expect(info == TRISPIKE_OK .and. all(abs(y - x) < 1e-14), "blocks")
    call expect(trispike_plan_destroy(plan) == TRISPIKE_OK, "destroy")
  end subroutine

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop what // ": " // trispike_last_error()
  end subroutine

  subroutine check_s()
    real(c_float), parameter :: unit = 1, a(2) = dl, b(3) = d, c(2) = du
    real(c_float) :: y(3, 3)
    y = spread(unit * f, 2, 3)
    call trispike_sgtsv(3, 1, a, b, c, y(:, 1), 3, info)
    info = ior(info, trispike_ssolve(n, one, a, b, c, y(:, 2), one, n, short, c_null_ptr))
    info = ior(info, trispike_plan_create(plan, TRISPIKE_FLOAT, n, one, short, c_null_ptr))
    info = ior(info, trispike_senqueue(plan, a, b, c, unit * f, y(:, 3)))
    info = ior(info, trispike_plan_wait(plan))
    info = ior(info, trispike_plan_destroy(plan))
    call expect(info == TRISPIKE_OK .and. all(abs(y - spread(unit * x, 2, 3)) < 1e-5), "float")
  end subroutine

  subroutine check_d()
    real(c_double), parameter :: unit = 1, a(2) = dl, b(3) = d, c(2) = du
    real(c_double) :: y(3, 3)
    y = spread(unit * f, 2, 3)
    call trispike_dgtsv(3, 1, a, b, c, y(:, 1), 3, info)
    info = ior(info, trispike_dsolve(n, one, a, b, c, y(:, 2), one, n, short, c_null_ptr))
    info = ior(info, trispike_plan_create(plan, TRISPIKE_DOUBLE, n, one, short, c_null_ptr))
    info = ior(info, trispike_denqueue(plan, a, b, c, unit * f, y(:, 3)))
    info = ior(info, trispike_plan_wait(plan))
    info = ior(info, trispike_plan_destroy(plan))
    call expect(info == TRISPIKE_OK .and. all(abs(y - spread(unit * x, 2, 3)) < 1e-5), "double")
  end subroutine

  subroutine check_c()
    complex(c_float_complex), parameter :: unit = (1, 2), a(2) = dl, b(3) = d, c(2) = du
    complex(c_float_complex) :: y(3, 3)
    y = spread(unit * f, 2, 3)
    call trispike_cgtsv(3, 1, a, b, c, y(:, 1), 3, info)
    info = ior(info, trispike_csolve(n, one, a, b, c, y(:, 2), one, n, short, c_null_ptr))
    info = ior(info, trispike_plan_create(plan, TRISPIKE_COMPLEX_FLOAT, n, one, short, c_null_ptr))
    info = ior(info, trispike_cenqueue(plan, a, b, c, unit * f, y(:, 3)))
    info = ior(info, trispike_plan_wait(plan))
    info = ior(info, trispike_plan_destroy(plan))
    call expect(info == TRISPIKE_OK .and. all(abs(y - spread(unit * x, 2, 3)) < 1e-5), "complex float")
  end subroutine

  subroutine check_z()
    complex(c_double_complex), parameter :: unit = (1, 2), a(2) = dl, b(3) = d, c(2) = du
    complex(c_double_complex) :: y(3, 3)
    y = spread(unit * f, 2, 3)
    call trispike_zgtsv(3, 1, a, b, c, y(:, 1), 3, info)
    info = ior(info, trispike_zsolve(n, one, a, b, c, y(:, 2), one, n, short, c_null_ptr))
    info = ior(info, trispike_plan_create(plan, TRISPIKE_COMPLEX_DOUBLE, n, one, short, c_null_ptr))
    info = ior(info, trispike_zenqueue(plan, a, b, c, unit * f, y(:, 3)))
    info = ior(info, trispike_plan_wait(plan))
    info = ior(info, trispike_plan_destroy(plan))
    call expect(info == TRISPIKE_OK .and. all(abs(y - spread(unit * x, 2, 3)) < 1e-5), "complex double")
  end subroutine

  subroutine check_monotone()
    real(c_double), parameter :: off(3) = -1, b(3) = 2
    real(c_double) :: y(3)
    y = 2
    info = trispike_dsolve(n, one, off, b, off, y, one, n, TRISPIKE_MONOTONE, c_null_ptr)
    call expect(info == TRISPIKE_OK .and. all(abs(y - [3, 4, 3]) < 1e-13), "Poisson by the monotone method")
    call expect(TRISPIKE_NEEDS_PIVOTING == 3, "the monotone method's code")
  end subroutine

  ! One of the two arrays is not aligned to the size of a complex number.
  subroutine check_derived_type()
    type :: holder
      complex(c_double_complex) :: first(3)
      real(c_double) :: gap
      complex(c_double_complex) :: second(3)
    end type
    complex(c_double_complex), parameter :: a(2) = dl, b(3) = d, c(2) = du
    type(holder) :: held
    held = holder(f, 0, f)
    call trispike_zgtsv(3, 1, a, b, c, held%first, 3, info)
    call expect(info == TRISPIKE_OK .and. all(abs(held%first - x) < 1e-13), "a derived type's first array")
    call trispike_zgtsv(3, 1, a, b, c, held%second, 3, info)
    call expect(info == TRISPIKE_OK .and. all(abs(held%second - x) < 1e-13), "a derived type's second array")
  end subroutine

  subroutine check_parallel_region()
    real(c_double), parameter :: a(2) = dl, b(3) = d, c(2) = du
    real(c_double) :: y(3, 100)
    integer :: codes(100), j
    !$omp parallel do num_threads(4)
    do j = 1, 100
      y(:, j) = j * f
      call trispike_dgtsv(3, 1, a, b, c, y(:, j), 3, codes(j))
      y(:, j) = y(:, j) / j - x
    end do
    call expect(all(codes == TRISPIKE_OK) .and. all(abs(y) < 1e-13), "a parallel region")
  end subroutine

  subroutine check_failures()
    real :: y(2)
    integer(c_int) :: statuses(2)
    y = 1
    call trispike_sgtsv(3, 1, dl, d, du, y, 2, info)
    call expect(info == TRISPIKE_ERROR_ARGUMENT, "a short ldb")
    call expect(trispike_last_error() == "trispike_sgtsv: ldb is 2, but n is 3", "the message")

    info = trispike_plan_create(plan, TRISPIKE_FLOAT, one, 2 * one, 0, c_null_ptr)
    info = ior(info, trispike_plan_set_strides(plan, TRISPIKE_D, one, 2 * one))
    info = ior(info, trispike_senqueue(plan, dl, [1.0, 1.0, 0.0], du, f, y))
    call expect(info == TRISPIKE_OK, "strides")
    info = trispike_plan_wait(plan, statuses)
    call expect(info == TRISPIKE_SINGULAR .and. all(statuses == [TRISPIKE_OK, TRISPIKE_SINGULAR]), "statuses")
    call expect(trispike_plan_destroy(plan) == TRISPIKE_OK, "destroy")

    info = trispike_plan_create(plan, TRISPIKE_FLOAT, one, one, TRISPIKE_DEVICE, c_null_ptr)
    call expect((info == TRISPIKE_OK) .eqv. (trispike_has_device() == 1), "has_device")
    call expect(trispike_plan_destroy(plan) == TRISPIKE_OK, "destroy")
  end subroutine

end program
