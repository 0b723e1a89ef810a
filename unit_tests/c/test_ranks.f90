! Plans over ranks from Fortran, with the communicators of both of MPI's modules.
program test_ranks
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use trispike
  use trispike_mpi
  implicit none

  integer, parameter :: n = 5, systems = 3
  type(trispike_plan) :: plan
  real(real64) :: exact(systems, -1:n + 2), x(systems, 0:n + 1)
  integer :: rank, ranks, info, i, s, statuses(systems)

  call expect(trispike_initialize(TRISPIKE_ANY_DEVICE) == TRISPIKE_OK, "initialize")
  call trispike_mpi_create(plan, MPI_COMM_WORLD, x, info)
  call expect_refusal("MPI is not initialised")
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  exact = reshape([((s + modulo(rank * n + i, ranks * n)**2 / 100.0_real64, s = 1, systems), i = -1, n + 2)], shape(exact))

  call trispike_mpi_create(plan, MPI_COMM_WORLD, x(:, 1:n), info, dim=2)
  call check_ring("type(MPI_Comm)")
  call create_with_integer()
  call check_ring("an integer communicator")

  ! What one rank gets wrong is refused on all, and the plan still works.
  call plan%solve(1, 4, 2, x(:, 1:n), info, first=merge(0, 1, rank == ranks - 1))
  call expect_refusal("first is 0")
  call plan%solve(1, 4, 2, x(:, 1:n), info, lengths=[n, n, n])
  call expect_refusal("cannot be ragged")
  if (rank == 0) call plan%solve(1, (4, 1), 2, x(:, 1:n), info)
  if (rank > 0) call plan%solve(1, 4, 2, x(:, 1:n), info)
  call expect_refusal("d holds TRISPIKE_COMPLEX_FLOAT")
  call check_ring("after refusals")

  call plan%solve(0, merge(0, 1, rank == 0), 0, x(:, 1:n), info, first=2, step=2, wait=.false.)
  x = 1
  call plan%solve(1, 4, 2, x(:, 1:n), info, wait=.false.)
  call plan%wait(info, statuses=statuses)
  call expect(info == TRISPIKE_SINGULAR .and. all(statuses == TRISPIKE_OK), "one rank's earlier failure")

  call trispike_mpi_create(plan, MPI_COMM_WORLD, x, info, dim=merge(3, 2, rank == 0))
  call expect_refusal("dim is 3")
  call trispike_mpi_create(plan, MPI_COMM_WORLD, x(:, 1:n), info, dim=2, form=TRISPIKE_PENTADIAGONAL, &
                           transport=TRISPIKE_MPI_STAGED)
  if (.not. is_not_built()) then
    x(:, 1:n) = exact(:, -1:n - 2) + 9 * exact(:, 1:n) + 2 * exact(:, 2:n + 1) - exact(:, 3:n + 2)
    call plan%solve(0, 9, 2, x(:, 1:n), info, dll=1, duu=-1, periodic=.true.)
    call expect_solved(maxval(abs(x(:, 1:n) - exact(:, 1:n))), "five diagonals")
  end if

  call plan%destroy()
  call expect(trispike_finalize() == TRISPIKE_OK, "finalize")
  call MPI_Finalize()

contains

  include "checks.inc"

  subroutine create_with_integer()
    use mpi, only: world => MPI_COMM_WORLD
    call trispike_mpi_create(plan, world, x(:, 1:n), info, dim=2)
  end subroutine

  subroutine check_ring(what)
    character(*), intent(in) :: what
    x(:, 1:n) = exact(:, 0:n - 1) + 4 * exact(:, 1:n) + 2 * exact(:, 2:n + 1)
    call plan%solve(1, 4, 2, x(:, 1:n), info, periodic=.true.)
    call expect_solved(maxval(abs(x(:, 1:n) - exact(:, 1:n))), what)
  end subroutine

end program
