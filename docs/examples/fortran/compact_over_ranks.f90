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
    phase = reshape([(((2 * (first + j) * h + i + 0.1_real64 * k, i = 1, nx), j = 1, n), k = 1, nz)], [nx, n, nz])
    u = sin(phase)
    allocate(slope, mold=u)

    call trispike_mpi_create(plan, MPI_COMM_WORLD, slope, info, dim=2)
    call check(info)
    ! The right-hand side is B u. The plan fetches the rows of u that the neighbouring ranks hold.
    call plan%solve(third, 1, third, slope, info, f=u, periodic=.true., b_periodic=.true., &
                    bll=-1 / (36 * h), bl=-7 / (9 * h), b=0, bu=7 / (9 * h), buu=1 / (36 * h))
    call check(info)
    call plan%destroy()

    call MPI_Allreduce(maxval(abs(slope - 2 * cos(phase))), largest_error, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
  end function

  subroutine check(code)
    integer, intent(in) :: code
    if (code /= TRISPIKE_OK) error stop trispike_last_error()
  end subroutine

end program
