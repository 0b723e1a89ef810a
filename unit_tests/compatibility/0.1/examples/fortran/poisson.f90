! -u'' = f between walls, from Fortran: as a LAPACK caller would, then along the second index of an array.
program poisson
  use, intrinsic :: iso_c_binding, only: c_double, c_int64_t, c_null_ptr
  use trispike
  implicit none

  integer, parameter :: n = 100, lines = 8
  real(c_double), parameter :: h = 1.0_c_double / (n + 1)
  real(c_double) :: off(n - 1), d(n), b(n), exact(n), u(lines, n), error
  integer :: i, info

  off = -1
  d = 2
  exact = [(i * h * (1 - i * h), i = 1, n)]
  call check(trispike_initialize(TRISPIKE_ANY_DEVICE))

  b = 2 * h**2
  call trispike_dgtsv(n, 1, off, d, off, b, n, info)
  call check(info)
  error = maxval(abs(b - exact))

  ! Line i has f = 2 i. Its rows are `lines` apart, and the next line starts one further on.
  u = spread([(2 * i * h**2, i = 1, lines)], 2, n)
  call check(trispike_dsolve(int(n, c_int64_t), int(lines, c_int64_t), off, d, off, u, &
                             row_stride=int(lines, c_int64_t), system_stride=1_c_int64_t, &
                             flags=ior(TRISPIKE_ONE_MATRIX, TRISPIKE_SHORT_OFF_DIAGONALS), stream=c_null_ptr))
  error = max(error, maxval([(abs(u(i, :) / i - exact), i = 1, lines)]))

  call check(trispike_finalize())
  print "(a, es8.1)", "largest error:", error
  if (error > 1e-12_c_double) error stop "the answer is wrong"

contains

  subroutine check(code)
    integer, intent(in) :: code
    if (code /= TRISPIKE_OK) error stop trispike_last_error()
  end subroutine

end program
