! The pressure equation of a flow between walls: cosine transforms along x and y, then a tridiagonal solve along a
! stretched z for each mode. The field has halos, and is solved where it lies.
program vertical_solve
  use, intrinsic :: iso_fortran_env, only: real64
  use trispike
  implicit none

  integer, parameter :: nx = 16, ny = 12, nz = 48
  real(real64), parameter :: pi = acos(-1.0_real64)
  real(real64), dimension(0:nx + 1, 0:ny + 1, 0:nz + 1) :: p, exact
  real(real64) :: faces(0:nz), centres(nz), dl(nz), du(nz), modes_x(nx, nx), modes_y(ny, ny), eigenvalues(nx, ny), error
  type(trispike_plan) :: plan
  integer :: i, j, k, info

  ! Nothing flows through a wall, so the first dl and the last du are zero.
  faces = [(nz * tanh(1.5_real64 * (2 * k - nz) / nz) / 2, k = 0, nz)]
  centres = (faces(1:) + faces(:nz - 1)) / 2
  dl = [0.0_real64, 1 / (centres(2:) - centres(:nz - 1))] / (faces(1:) - faces(:nz - 1))
  du = [1 / (centres(2:) - centres(:nz - 1)), 0.0_real64] / (faces(1:) - faces(:nz - 1))
  modes_x = cosine_modes(nx)
  modes_y = cosine_modes(ny)
  eigenvalues = reshape([((-4 * (sin(pi * i / (2 * nx))**2 + sin(pi * j / (2 * ny))**2), i = 0, nx - 1), j = 0, ny - 1)], [nx, ny])

  ! The right-hand side is the discrete Laplacian of a random field.
  call random_number(exact)
  exact([0, nx + 1], :, :) = exact([1, nx], :, :)
  exact(:, [0, ny + 1], :) = exact(:, [1, ny], :)
  p = 0
  do concurrent(i = 1:nx, j = 1:ny, k = 1:nz)
    p(i, j, k) = exact(i - 1, j, k) + exact(i + 1, j, k) + exact(i, j - 1, k) + exact(i, j + 1, k) - 4 * exact(i, j, k) &
      + dl(k) * (exact(i, j, k - 1) - exact(i, j, k)) + du(k) * (exact(i, j, k + 1) - exact(i, j, k))
  end do

  call check(int(trispike_initialize(TRISPIKE_ANY_DEVICE)))
  call plan%create(p(1:nx, 1:ny, 1:nz), info, dim=3)
  call check(info)

  ! A real code would call an FFT for these products.
  do k = 1, nz
    p(1:nx, 1:ny, k) = matmul(transpose(modes_x), matmul(p(1:nx, 1:ny, k), modes_y))
  end do
  ! All modes share the diagonals, and differ by a shift. The first is the mean, whose matrix is singular; the pin
  ! picks one of its solutions.
  call plan%solve(dl, -(dl + du), du, p(1:nx, 1:ny, 1:nz), info, shift=eigenvalues, pinned_row=nz, pinned_system=1)
  call check(info)
  do k = 1, nz
    p(1:nx, 1:ny, k) = matmul(modes_x, matmul(p(1:nx, 1:ny, k), transpose(modes_y)))
  end do

  call plan%destroy()
  call check(int(trispike_finalize()))

  ! A pressure is known only up to a constant.
  error = maxval(abs(p(1:nx, 1:ny, 1:nz) - exact(1:nx, 1:ny, 1:nz) - (p(1, 1, 1) - exact(1, 1, 1))))
  print "(a, es8.1)", "largest error:", error
  if (.not. error < 1e-11_real64) error stop "the answer is wrong"

contains

  ! The orthonormal eigenvectors of the second difference between walls, column by column
  function cosine_modes(n) result(modes)
    integer, intent(in) :: n
    real(real64) :: modes(n, n)
    integer :: row, mode
    modes = reshape([((cos(pi * mode * (row - 0.5_real64) / n), row = 1, n), mode = 0, n - 1)], [n, n])
    modes = modes / spread(norm2(modes, 1), 1, n)
  end function

  subroutine check(code)
    integer, intent(in) :: code
    if (code /= TRISPIKE_OK) error stop trispike_last_error()
  end subroutine

end program
