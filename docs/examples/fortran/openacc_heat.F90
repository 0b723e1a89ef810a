! Implicit heat steps along the last dimension of a field with halos, which OpenACC keeps on the GPU. Without OpenACC,
! or without a GPU, the same calls solve on the host.
program openacc_heat
  use, intrinsic :: iso_fortran_env, only: real64
#ifdef _OPENACC
  use openacc
#endif
  use trispike
  implicit none

  integer, parameter :: nx = 40, ny = 30, nz = 200, steps = 10
  real(real64), parameter :: pi = acos(-1.0_real64), rate = 25
  real(real64), allocatable :: u(:, :, :), first(:, :, :), d(:)
  real(real64) :: decay, error
  type(trispike_plan) :: plan
  logical :: on_gpu = .false.
  integer :: i, j, k, step, info

  ! This comes first, so that OpenACC shares the GPU's context with Kokkos.
  call check(int(trispike_initialize(TRISPIKE_ANY_DEVICE)))
#ifdef _OPENACC
  on_gpu = acc_get_num_devices(acc_device_not_host) > 0
#endif

  allocate(u(0:nx + 1, 0:ny + 1, nz))
  do concurrent(i = 0:nx + 1, j = 0:ny + 1, k = 1:nz)
    u(i, j, k) = (i - j) * sin(pi * k / (nz + 1))
  end do
  first = u
  d = [(1 + 2 * rate, k = 1, nz)]
  call plan%create(u(1:nx, 1:ny, :), info, dim=3, device=on_gpu)
  call check(info)

  !$acc data copy(u) copyin(d)
  do step = 1, steps
    !$acc parallel loop collapse(3)
    do k = 1, nz
      do j = 1, ny
        do i = 1, nx
          u(i, j, k) = 1.01_real64 * u(i, j, k)
        end do
      end do
    end do
    call solve(d, u)
  end do
  !$acc end data

  ! Each column is an eigenvector, and the halos are untouched.
  decay = 1.01_real64 / (1 + 4 * rate * sin(pi / (2 * (nz + 1)))**2)
  first(1:nx, 1:ny, :) = decay**steps * first(1:nx, 1:ny, :)
  error = maxval(abs(u - first)) / maxval(abs(first))
  print '(a, l1, a, es8.1)', 'On the GPU: ', on_gpu, ', error: ', error
  call plan%destroy()
  call check(int(trispike_finalize()))
  if (.not. error < 1e-12_real64) error stop 'the answer is wrong'

contains

  ! gfortran 12 takes no allocatable array in use_device, so these have explicit shapes.
  subroutine solve(diagonal, field)
    real(real64), intent(in) :: diagonal(nz)
    real(real64), intent(inout) :: field(0:nx + 1, 0:ny + 1, nz)
    !$acc host_data use_device(diagonal, field)
    call plan%solve(-rate, diagonal, -rate, field(1:nx, 1:ny, :), info)
    !$acc end host_data
    call check(info)
  end subroutine

  subroutine check(code)
    integer, intent(in) :: code
    if (code /= TRISPIKE_OK) error stop trispike_last_error()
  end subroutine

end program
