! The procedures that take arrays as they are. Each right-hand side is made here from a known solution.
program test_arrays
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  use trispike
  use trispike_elliptic
  implicit none

  integer, parameter :: nx = 3, n = 7, nz = 2
  ! Rows run along the second dimension.
  real(real64) :: dl(nx, n, nz), d(nx, n, nz), du(nx, n, nz), exact(nx, n, nz), f(nx, n, nz), x(nx, n, nz)
  integer :: info

  call random_number(dl)
  call random_number(d)
  call random_number(du)
  call random_number(exact)
  d = d + 6
  f = dl * eoshift(exact, -1, dim=2) + d * exact + du * eoshift(exact, 1, dim=2)

  call trispike_solve(dl, d, du, x, info, f=f)
  call expect(info == TRISPIKE_ERROR_STATE, "a solve before the start")
  call expect(trispike_initialize(-1) == TRISPIKE_OK, "initialize")
  call check_ranks_and_sections()
  call check_other_scalars()
  call check_forms()
  call check_bands_and_blocks()
  call check_plan()
  call check_lone_system()
  call check_factorisation()
  call check_products()
  call check_analysis()
  call check_refusals()
  call check_elliptic()
  call check_sections_with_strides()
  call expect(trispike_finalize() == TRISPIKE_OK, "finalize")

contains

  include "checks.inc"

  subroutine check_ranks_and_sections()
    type :: cell
      real(real64) :: before, value
      real(real32) :: after
    end type
    type(cell) :: cells(n)
    type(trispike_plan) :: plan
    real(real64) :: halo(0:nx + 1, -1:2 * n, 0:nz + 1, 2)
    halo = 7
    halo(1:nx, 1:2 * n:2, 1:nz, :) = spread(f, 4, 2)
    call trispike_solve(spread(dl, 4, 1), spread(d, 4, 1), spread(du, 4, 2), halo(1:nx, 1:2 * n:2, 1:nz, :), info, dim=2)
    call expect_solved(maxval(abs(halo(1:nx, 1:2 * n:2, 1:nz, :) - spread(exact, 4, 2))), "rank 4")
    call expect(count(halo > 6) == size(halo) - 2 * size(f), "the halo")

    x = f
    call trispike_solve(dl(:, :, 1), d(:, :, 1), du(:, :, 1), x(:, :, 1), info, dim=2_int32)
    call expect_solved(maxval(abs(x(:, :, 1) - exact(:, :, 1))), "rank 2")
    call trispike_solve(dl(2, 2:, 2), d(2, :, 2), du(2, :n - 1, 2), x(2, :, 2), info, dim=1_int64)
    call expect_solved(maxval(abs(x(2, :, 2) - exact(2, :, 2))), "rank 1, with short off-diagonals")

    call trispike_multiply(dl, d, du, exact, x, info, dim=2)
    call expect_solved(maxval(abs(x - f)), "a product")
    x = -eoshift(exact, -1, dim=2) + spread(spread(d(1, :, 1), 1, nx), 3, nz) * exact + 0.5 * eoshift(exact, 1, dim=2)
    call trispike_solve(-1, d(1, :, 1), 0.5, x, info, dim=2, method=TRISPIKE_GIVENS, reproducible=.true.)
    call expect_solved(maxval(abs(x - exact)), "numbers, and a shared diagonal")

    call trispike_solve(0, 0, 0, x(nx:lbound(x, 1) - 1, :, :), info, dim=2)
    call expect(info == TRISPIKE_OK, "an empty section")

    cells = cell(7, 0, 7)
    cells%value = f(1, :, 1)
    call trispike_solve(dl(1, :, 1), d(1, :, 1), du(1, :, 1), cells%value, info)
    call expect_solved(maxval(abs(cells%value - exact(1, :, 1)) + abs(cells%before - cells%after)), "a component")
    cells%value = f(1, :, 1)
    call plan%create(cells%value, info)
    call plan%solve(dl(1, :, 1), d(1, :, 1), du(1, :, 1), cells%value, info)
    call expect_solved(maxval(abs(cells%value - exact(1, :, 1))), "a component, by a plan")
    call plan%destroy()
  end subroutine

  subroutine check_other_scalars()
    complex(real64), parameter :: unit = (1, 2)
    real(real32) :: s(nx, n, nz)
    complex(real32) :: c(nx, n, nz), e(nx, n, nz)
    complex(real64) :: z(nx, n, nz)
    s = real(f, real32)
    call trispike_solve(real(dl, real32), real(d, real32), real(du, real32), s, info, dim=2)
    if (.not. is_not_built()) call expect(info == TRISPIKE_OK .and. all(abs(s - exact) < 1e-5), "real32")
    z = unit * f
    call trispike_solve(dl, d, du, z, info, dim=2)
    if (.not. is_not_built()) call expect_solved(maxval(abs(z - unit * exact)), "complex x, with a real matrix")

    e = cmplx(dl, du, real32)
    c = cmplx(eoshift(e * exact, -1, dim=2) + (d + unit) * exact + conjg(e) * eoshift(exact, 1, dim=2), kind=real32)
    call trispike_solve(d=real(d, real32), du=e, x=c, info=info, dim=2, form=TRISPIKE_HERMITIAN, shift=unit)
    if (is_not_built()) return
    call expect(info == TRISPIKE_OK .and. all(abs(c - exact) < 1e-5), "a shifted Hermitian matrix")
    c = cmplx(conjg(e) * eoshift(exact, -1, dim=2) + 5 * exact, kind=real32)
    call trispike_solve(e, 5, 0, c, info, dim=2, conjugated=.true.)
    call expect(info == TRISPIKE_OK .and. all(abs(c - exact) < 1e-5), "a conjugated matrix")
  end subroutine

  subroutine check_forms()
    real(real64) :: shift(nx, nz), flux(nx, n, nz), pinned(nx, n, nz)
    integer :: lengths(nx, nz), i, k
    call random_number(shift)
    x = cshift(du * exact, -1, 2) + (d + spread(shift, 2, n)) * exact + cshift(dl * exact, 1, 2)
    call trispike_solve(dl, d, du, x, info, dim=2, periodic=.true., transposed=.true., conjugated=.false., shift=shift)
    call expect_solved(maxval(abs(x - exact)), "periodic, transposed and shifted")

    x = eoshift(du * exact, -1, dim=2) + d * exact + du * eoshift(exact, 1, dim=2)
    call trispike_solve(d=d, du=du, x=x, info=info, dim=2, form=TRISPIKE_SYMMETRIC)
    call expect_solved(maxval(abs(x - exact)), "symmetric")

    flux = du * (exact - cshift(exact, 1, 2))
    x = flux - cshift(flux, -1, 2) + d * exact
    call trispike_solve(d=d, du=du, x=x, info=info, dim=2, form=TRISPIKE_DIFFUSION, periodic=.true.)
    call expect_solved(maxval(abs(x - exact)), "diffusion")

    ! Systems are numbered in array element order.
    pinned = exact
    pinned(2, 4, 2) = 0
    x = dl * eoshift(pinned, -1, dim=2) + d * pinned + du * eoshift(pinned, 1, dim=2)
    x(2, 4, 2) = 100
    call trispike_solve(dl, d, du, x, info, dim=2, pinned_row=4, pinned_system=2 + nx)
    call expect_solved(maxval(abs(x - pinned)), "pinned")

    lengths = reshape([(i, i = 1, nx * nz)], [nx, nz])
    x = 2
    call trispike_solve(0, 2, 0, x, info, dim=2, lengths=lengths)
    call expect(info == TRISPIKE_OK, "ragged")
    call expect(all([((count(x(i, :, k) < 1.5) == lengths(i, k), i = 1, nx), k = 1, nz)]), "ragged lengths")

    x = 2
    call trispike_solve(0, 2, 0, x, info, dim=2, begins=lengths - 1, ends=lengths)
    call expect(info == TRISPIKE_OK .and. count(x < 1.5) == nx * nz, "ragged from a begin")
    call expect(all([((x(i, lengths(i, k), k) < 1.5, i = 1, nx), k = 1, nz)]), "ragged begins")
  end subroutine

  subroutine check_bands_and_blocks()
    real(real64) :: bands(4, nx, n, nz), ab(4, n), L(nx, nx, n, nz), B(nx, nx, n), U(nx, nx, n, nz), wide(nx, n, nz)
    type(trispike_plan) :: plan
    type(trispike_factorisation) :: factors
    type(trispike_analysis) :: analysis
    real(real64) :: rcond(nx, nz), ferr(nx, nz)
    integer :: i, k
    wide = f + 0.25 * eoshift(exact, 2, dim=2)
    call trispike_solve(dl, d, du, x, info, dim=2, f=wide, dll=0, duu=0.25)
    if (is_not_built()) return
    call expect_solved(maxval(abs(x - exact)), "pentadiagonal")

    bands(1, :, :, :) = dl
    bands(2, :, :, :) = d
    bands(3, :, :, :) = du
    bands(4, :, :, :) = 0.25
    x = wide
    call plan%create(x, info, dim=2, form=TRISPIKE_BANDED, below=1, above=2)
    call plan%solve(d=bands, x=x, info=info, form=TRISPIKE_BANDED, below=1, above=2)
    call expect_solved(maxval(abs(x - exact)), "bands")

    call analysis%create(x, info, dim=2, form=TRISPIKE_BANDED, below=1, above=2)
    call analysis%solve(d=bands, f=wide, x=x, info=info, rcond=rcond, ferr=ferr, form=TRISPIKE_BANDED, below=1, above=2)
    call expect_solved(maxval(abs(x - exact)), "bands that are analysed")
    call expect(all(rcond > 0.01 .and. rcond < 1 .and. ferr > 0 .and. ferr < 1e-12), "the figures of bands")
    call analysis%destroy()

    do k = 1, 4
      ab(5 - k, :) = eoshift(bands(k, 1, :, 1), 2 - k)
    end do
    call factors%create(d=ab, x=x(1, :, 1), info=info, form=TRISPIKE_LAPACK_BANDED, below=1, above=2)
    x = wide
    call factors%solve(x(1, :, 1), info)
    call expect_solved(maxval(abs(x(1, :, 1) - exact(1, :, 1))), "LAPACK's bands")
    call factors%destroy()

    call random_number(L)
    call random_number(B)
    call random_number(U)
    x = 9 * exact
    do k = 1, nz
      do i = 1, n
        x(:, i, k) = x(:, i, k) + matmul(L(:, :, i, k), exact(:, modulo(i - 2, n) + 1, k)) &
          + matmul(B(:, :, i), exact(:, i, k)) + matmul(U(:, :, i, k), exact(:, modulo(i, n) + 1, k))
      end do
    end do
    call plan%create(x, info, form=TRISPIKE_BLOCK_TRIDIAGONAL)
    call plan%solve(L, B, U, x, info, form=TRISPIKE_BLOCK_TRIDIAGONAL, periodic=.true., shift=9)
    call expect_solved(maxval(abs(x - exact)), "blocks")
    call plan%destroy()
  end subroutine

  subroutine check_plan()
    type(trispike_plan) :: plan
    type(trispike_report) :: report
    real(real64) :: singular(nx, n, nz)
    integer :: statuses(0:nx, nz)
    call plan%solve(dl, d, du, x, info)
    call expect(info == TRISPIKE_ERROR_STATE, "a plan that was not created")
    call plan%create(x, info, dim=2)
    x = 0
    call plan%solve(dl, d, du, x, info, f=f, first=2, step=2, along=1)
    call expect_solved(maxval(abs(x(2, :, :) - exact(2, :, :))) + maxval(abs(x(1::2, :, :))), "a subset")
    x = 0
    call plan%solve(dl, d, du, x, info, f=f, first=2)
    call expect_solved(maxval(abs(x(:, :, 2) - exact(:, :, 2))) + maxval(abs(x(:, :, 1))), "the last dimension's subset")

    singular = d
    singular(2, :, 2) = 0
    call plan%solve(dl, d, du, x, info, f=f, wait=.false.)
    call plan%solve(0, singular, 0, x, info, f=f, wait=.false.)
    call expect(info == TRISPIKE_OK, "a solve that does not wait")
    call plan%solve(dl, d, du, x, info, f=f, wait=.false.)
    call plan%wait(info, report)
    call expect(info == TRISPIKE_SINGULAR .and. report%failed == 1 .and. report%first_solve == 2 .and. &
                report%first_failed == 2 + nx .and. report%first_status == info, "gathered failures")
    call plan%solve(0, singular, 0, x, info, f=f)
    call expect(info == TRISPIKE_SINGULAR, "a solve that waits")
    call expect(index(trispike_last_error(), "first system 5: singular") > 0, "a system's number")
    statuses = -1
    call plan%wait(info, statuses=statuses(1:, :))
    call expect(statuses(2, 2) == TRISPIKE_SINGULAR .and. count(statuses == 0) == nx * nz - 1, "statuses")
    statuses = -1
    call trispike_solve(0, singular, 0, x, info, dim=2, f=f, report=report, statuses=statuses(1:, :))
    call expect(statuses(2, 2) == TRISPIKE_SINGULAR .and. report%first_failed == 2 + nx, "the statuses of one call")
    call plan%destroy()
    call plan%destroy()
  end subroutine

  ! One contiguous system takes a short cut, which must heed every option and lose no check.
  subroutine check_lone_system()
    type(trispike_plan) :: plan
    type(trispike_report) :: report
    real(real64), dimension(n) :: a, b, c, rhs, wanted, y
    a = dl(1, :, 1)
    b = d(1, :, 1)
    c = du(1, :, 1)
    rhs = f(1, :, 1)
    wanted = exact(1, :, 1)
    report%failed = 1
    call trispike_solve(a(2:), b, c(:n - 1), y, info, f=rhs, report=report)
    call expect_solved(maxval(abs(y - wanted)) + abs(report%failed), "one system")
    call trispike_solve(a, b - 1, c, y, info, f=rhs, shift=1)
    call expect_solved(maxval(abs(y - wanted)), "one shifted system")
    call trispike_solve(a, real(b, real32), c, y, info, f=rhs)
    call expect_refusal("d holds")
    call trispike_solve(a, b(n:1:-1), c, y, info, f=rhs)
    call expect_refusal("runs backwards")
    call trispike_solve(a, b, c, y, info, f=rhs, dim=2)
    call expect_refusal("dim is 2")
    call trispike_solve(dl=a, du=c, x=y, info=info, f=rhs)
    call expect_refusal("d is missing")

    call plan%create(y, info)
    y = rhs
    call plan%solve(a, b, c, y, info)
    call expect_solved(maxval(abs(y - wanted)), "a plan for one system")
    call plan%solve(a, b, c, y, info, f=rhs / 2, b=2)
    call expect_solved(maxval(abs(y - wanted)), "one system with a product")
    call plan%solve(0 * a, 0 * b, 0 * c, y, info, f=rhs, wait=.false.)
    call plan%solve(a, b, c, y, info, f=rhs, wait=.false.)
    call expect_solved(maxval(abs(y - wanted)), "one system without waiting")
    call plan%wait(info, report)
    call expect(info == TRISPIKE_SINGULAR .and. report%first_solve == 1, "the failure before one system")
    y = 0
    call plan%solve(a, b, c, y, info, f=rhs, wait=1.0)
    call expect_refusal("wait must be one logical")
    call plan%solve(a, b, c, y, info, f=rhs, step=0)
    call expect_refusal("step is 0")
    call plan%solve(a(2:), b(2:), c(2:), y(2:), info, f=rhs(2:))
    call expect_refusal("the plan was made for")
    call expect(maxval(abs(y)) <= 0, "x after the refusals")
    call plan%destroy()
  end subroutine

  subroutine check_factorisation()
    type(trispike_factorisation) :: factors
    type(trispike_report) :: report
    integer :: statuses(2, nz)
    call factors%create(2 * dl, 2 * d, 2 * du, x, info, dim=2)
    call factors%solve(x, info, f=f)
    call expect_solved(maxval(abs(2 * x - exact)), "a factorisation of temporaries")
    call factors%refactor(1, d(1, :, 1), 2, info)
    x = 2 * eoshift(exact, -1, dim=2) + spread(spread(d(1, :, 1), 1, nx), 3, nz) * exact + eoshift(exact, 1, dim=2)
    call factors%solve(x(:2, :, :), info, transposed=.true., wait=.false.)
    call factors%wait(info, report, statuses)
    call expect_solved(maxval(abs(x(:2, :, :) - exact(:2, :, :))), "a transposed solve of fewer systems")
    call expect(report%first_solve == 0 .and. all(statuses == TRISPIKE_OK), "a report without failures")
    call factors%destroy()
  end subroutine

  subroutine check_products()
    type(trispike_plan) :: plan
    type(trispike_factorisation) :: factors
    call plan%create(x, info, dim=2)
    call plan%solve(dl, d, du, x, info, f=exact, bl=dl, b=d, bu=du)
    call expect_solved(maxval(abs(x - exact)), "a product with the matrix itself")
    x = f / d
    call plan%solve(dl, d, du, x, info, b=d)
    call expect_solved(maxval(abs(x - exact)), "a diagonal product in place")
    call plan%solve(dl, d, du, x, info, bl=dl, b=d, bu=du)
    call expect_refusal("overlaps")
    call plan%destroy()

    call factors%create(1, d(1, :, 1), 2, x, info, dim=2, periodic=.true.)
    call factors%solve(x, info, f=exact, bl=1, b=d(1, :, 1), bu=2, b_periodic=.true.)
    call expect_solved(maxval(abs(x - exact)), "a product through kept factors")
    call factors%destroy()
  end subroutine

  subroutine check_analysis()
    type(trispike_analysis) :: analysis
    real(real64) :: rcond(nx, nz), ferr(nx, nz), berr(nx, nz)
    integer :: statuses(nx, nz)
    call analysis%create(x, info, dim=2)
    call analysis%estimate_condition(0, d, 0, rcond, info, norm=TRISPIKE_NORM_INFINITY)
    call expect_solved(maxval(abs(rcond - minval(d, 2) / maxval(d, 2))), "the condition of a diagonal matrix")
    x = exact + 1e-6_real64
    call analysis%bound_errors(dl, d, du, f, x, info, ferr=ferr, berr=berr)
    call expect(info == TRISPIKE_OK .and. all(ferr > 1e-6 .and. ferr < 1e-5 .and. berr > 1e-7), "error bounds")
    call analysis%refine(dl, d, du, f, x, info, berr=berr)
    call expect_solved(maxval(abs(x - exact)) + maxval(berr), "refinement")
    x = 0
    call analysis%solve(dl, d, du, f, x, info, rcond=rcond(:2, :))
    call expect_refusal("has 4 elements, but there are 6 systems")
    call expect(maxval(abs(x)) <= 0, "a refused analysis")
    call analysis%solve(dl, d, du, f, x, info, rcond, ferr, statuses=statuses)
    call expect_solved(maxval(abs(x - exact)) + maxval(ferr), "an expert solve")
    call expect(all(rcond > 0.4 .and. rcond < 1 .and. statuses == TRISPIKE_OK), "its condition")
    call analysis%destroy()
  end subroutine

  subroutine check_refusals()
    x = 7
    call trispike_solve(dl, d, du, x, info, dim=4)
    call expect_refusal("dim is 4, but x has rank 3")
    call trispike_solve(dl, d, du, x, info, dim=2.0)
    call expect_refusal("dim must be one integer")
    call trispike_solve(dl, d, du, x(:, n:1:-1, :), info, dim=2)
    call expect_refusal("x runs backwards along dimension 2")
    call trispike_solve(dl, d(:2, :, :), du, x, info, dim=2)
    call expect_refusal("lists the last dimension first")
    call trispike_solve(dl, real(d, real32), du, x, info, dim=2)
    call expect_refusal("d holds TRISPIKE_FLOAT")
    call trispike_solve(dl, d > 0, du, x, info, dim=2)
    call expect_refusal("d is not real")
    call trispike_solve(dl, d, du, x, info, dim=2, periodic=1.0)
    call expect_refusal("periodic must be one logical")
    call trispike_solve(dl, d, du, x, info, dim=2, pinned_row=1, pinned_system=0)
    call expect_refusal("pinned_system is 0, but counts from 1")
    call trispike_solve(dl, d, du, x, info, dim=2, method=TRISPIKE_DEVICE)
    call expect_refusal("which is no method")
    call trispike_solve(d=d, x=x, info=info, form=TRISPIKE_BANDED)
    call expect_refusal("bands need below and above")
    call trispike_solve(d=d, x=x, info=info)
    call expect_refusal("dl is missing")
    call solve_assumed_size(x)
    call expect_refusal("x has an assumed size")
    call expect(maxval(abs(x - 7)) <= 0, "refused calls")
  end subroutine

  subroutine solve_assumed_size(y)
    real(real64), intent(inout) :: y(*)
    call trispike_solve(0, 2, 0, y, info)
  end subroutine

  subroutine check_elliptic()
    real(real64), parameter :: pi = acos(-1.0_real64)
    real(real64) :: K(2), E(2), centres(3, 2), axes(3, 2), field(3, 2), radial, axial
    ! Legendre's relation, at m = 1/4 and its complement
    call trispike_comp_ellint_12_m([0.25_real64, 0.75_real64], K, E, info)
    call expect_solved(abs(E(1) * K(2) + E(2) * K(1) - K(1) * K(2) - pi / 2), "K and E")
    x = 0
    call trispike_ellint_1(0, dl(2:, :, :), x(:2, :, :), info)
    call expect_solved(maxval(abs(x - eoshift(dl, 1))), "sections of rank 3")

    ! Each loop's field at the other's centre
    centres = reshape([0, 0, 0, 0, 0, 1], [3, 2])
    axes = reshape([0, 0, 1, 0, 0, 1], [3, 2])
    call trispike_current_loop_field(2, 1, 0, 1, radial, axial, info)
    call expect_solved(abs(axial - 2 / sqrt(125.0_real64)) + abs(radial), "a loop's field on its axis")
    call trispike_coil_field(centres, axes, 2, [3.0_real64, 5.0_real64], centres, field, info, own=[1, 2])
    call expect_solved(maxval(abs(field(3, :) - [5, 3] * axial)), "a coil's field")
  end subroutine

  ! The calls with a letter take strides. They solve a section rightly, or refuse it and write nothing.
  subroutine check_sections_with_strides()
    use, intrinsic :: iso_c_binding, only: c_null_ptr, c_ptr
    real(real64), parameter :: off(4) = -1, two(4) = 2, ab(4, 4) = spread([0, -1, 2, -1], 2, 4)
    real(real64) :: u(0:5, 4)
    type(c_ptr) :: plan
    u = 1
    info = trispike_dsolve(4, 2, off, two, off, u(1:4, :2), 1, 6, TRISPIKE_ONE_MATRIX, c_null_ptr)
    call expect_columns(u, 2, "the strides of the memory")
    info = trispike_dsolve(4, 3, off, two, off(:3), u(1:4, :), 1, 4, TRISPIKE_ONE_MATRIX, c_null_ptr)
    call expect_columns(u, 3, "the strides of a packed copy")
    info = trispike_dsolve(4, 2, off, two, off, u(1, 1), 1, 6, TRISPIKE_ONE_MATRIX, c_null_ptr)
    call expect_columns(u, 2, "a first element")
    info = trispike_dsolve(4, 2, off, two, off, u(1:4, :), 1, 6, TRISPIKE_ONE_MATRIX, c_null_ptr)
    call expect_refusal("could mean its memory or a packed copy")
    info = trispike_dsolve(4, 2, off, two, off, u(1:4, :2), 1, 5, TRISPIKE_ONE_MATRIX, c_null_ptr)
    call expect_refusal("its strides leave it")
    info = trispike_dsolve(4, 2, off, two, off, u(:, :2), 1, 6, 0, c_null_ptr)
    call expect_refusal("d has 4 elements, but its sizes and strides span 10")

    call trispike_dgtsv(4, 4, off, two, off, u(1:4, :), 6, info)
    call expect_columns(u, 4, "dgtsv with the leading dimension of the memory")
    call trispike_dgtsv(4, 4, off, two, off, u(4:1:-1, :), 4, info)
    call expect_columns(u, 4, "dgtsv with that of a packed copy")
    call trispike_dgbsv(4, 1, 1, 4, ab, 4, u(1:4, :), 6, info)
    if (.not. is_not_built()) call expect_columns(u, 4, "dgbsv")

    info = trispike_plan_create(plan, TRISPIKE_DOUBLE, 4, 4, TRISPIKE_ONE_MATRIX, c_null_ptr)
    info = trispike_denqueue(plan, off, two, off, spread(two / 2, 2, 4), u(1:4, :))
    call expect_columns(u, 4, "a plan with the strides of a packed copy")
    info = trispike_plan_set_strides(plan, TRISPIKE_X, 1, 6)
    info = trispike_denqueue(plan, off, two, off, spread(two / 2, 2, 4), u(1:4, :))
    call expect_columns(u, 4, "a plan with the strides of the memory")
    call expect(trispike_plan_destroy(plan) == TRISPIKE_OK, "destroy")
  end subroutine

  ! Only so many columns may have changed. They are set back to 1.
  subroutine expect_columns(u, columns, what)
    real(real64), intent(inout) :: u(0:, :)
    integer, intent(in) :: columns
    character(*), intent(in) :: what
    u(1:4, :columns) = u(1:4, :columns) - spread([1, 2, 2, 1], 2, columns)
    call expect_solved(maxval(abs(u - 1)), what)
    u = 1
  end subroutine

end program
