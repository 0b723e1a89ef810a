! The Fortran side of bench_interfaces: so many solves, by a plan or, if its handle is null, by one call each.
integer(c_int) function solve_from_fortran(handle, repeats, rows, systems, dl, d, du, f, x) bind(c) result(info)
  use, intrinsic :: iso_c_binding
  use trispike
  implicit none
  type(c_ptr), value :: handle
  integer(c_int64_t), value :: repeats, rows, systems
  real(c_double), dimension(rows, systems), intent(in) :: dl, d, du, f
  real(c_double), intent(inout) :: x(rows, systems)
  type(trispike_plan) :: plan
  integer(c_int64_t) :: i

  plan%handle = handle
  info = TRISPIKE_OK
  do i = 1, repeats
    if (c_associated(handle)) then
      call plan%solve(dl, d, du, x, info, f=f)
    else
      call trispike_solve(dl, d, du, x, info, f=f)
    end if
    if (info /= TRISPIKE_OK) return
  end do
end function
