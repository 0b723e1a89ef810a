! A sixth-order compact derivative along a periodic direction that is cut over MPI ranks:
! (u'(j-1) + u'(j+1)) / 3 + u'(j) = (14/9) (u(j+1) - u(j-1)) / 2h + (1/9) (u(j+2) - u(j-2)) / 4h
program compact_over_ranks
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use trispike
  use trispike_mpi
  implicit none

  integer, parameter :: nx = 8, nz = 4
  real(real64), parameter :: pi = acos(-1.0_real64), third = 1 / 3.0_real64
  real(real64) :: coarse, fine, order
  integer :: rank, ranks

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call check(int(trispike_initialize(TRISPIKE_ANY_DEVICE)))
  coarse = largest_error(max(32, 2 * ranks))
  fine = largest_error(2 * max(32, 2 * ranks))
  call check(int(trispike_finalize()))
  call MPI_Finalize()

  order = log(coarse / fine) / log(2.0_real64)
  if (rank == 0) print "(a, es8.1, a, f5.2)", "largest error:", fine, ", order:", order
  if (.not. (abs(order - 6) < 0.1 .and. fine < 1e-6)) error stop "the answer is wrong"

contains

  ! Differentiates waves on this many points, of which each rank has at least two.
  real(real64) function largest_error(points)
    integer, intent(in) :: points
    real(real64), allocatable :: phase(:, :, :), u(:, :, :), slope(:, :, :)
    real(real64) :: h
    type(trispike_plan) :: plan
    integer :: first, n, i, j, k, info

    h = 2 * pi / points
    first = rank * points / ranks
    n = (rank + 1) * points / ranks - first
    allocate(u(nx, -1:n + 2, nz))
    phase = reshape([(((2 * (first + j) * h + i + 0.1_real64 * k, i = 1, nx), j = 1, n), k = 1, nz)], [nx, n, nz])
    u(:, 1:n, :) = sin(phase)
    call pass_on(u(:, n - 1:n, :), u(:, -1:0, :), 1)
    call pass_on(u(:, 1:2, :), u(:, n + 1:n + 2, :), -1)
    slope = (28 * (u(:, 2:n + 1, :) - u(:, 0:n - 1, :)) + u(:, 3:n + 2, :) - u(:, -1:n - 2, :)) / (36 * h)

    call trispike_mpi_create(plan, MPI_COMM_WORLD, slope, info, dim=2)
    call check(info)
    call plan%solve(third, 1, third, slope, info, periodic=.true.)
    call check(info)
    call plan%destroy()

    call MPI_Allreduce(maxval(abs(slope - 2 * cos(phase))), largest_error, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
  end function

  ! Sends two planes to the next rank (step 1) or the previous (-1), and fills a halo from the other side.
  subroutine pass_on(planes, halo, step)
    real(real64), intent(in) :: planes(nx, 2, nz)
    real(real64), intent(out) :: halo(nx, 2, nz)
    integer, intent(in) :: step
    call MPI_Sendrecv(planes, size(planes), MPI_DOUBLE_PRECISION, modulo(rank + step, ranks), 0, &
                      halo, size(halo), MPI_DOUBLE_PRECISION, modulo(rank - step, ranks), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  end subroutine

  subroutine check(code)
    integer, intent(in) :: code
    if (code /= TRISPIKE_OK) error stop trispike_last_error()
  end subroutine

end program
