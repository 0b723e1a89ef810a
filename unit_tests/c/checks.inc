! What the Fortran tests share. Each program compiles its own copy, with its own size of default integers.
subroutine expect(condition, what)
  logical, intent(in) :: condition
  character(*), intent(in) :: what
  if (.not. condition) error stop what // ": " // trispike_last_error()
end subroutine

! The last call must have succeeded, with at most this error.
subroutine expect_solved(error, what)
  real(real64), intent(in) :: error
  character(*), intent(in) :: what
  call expect(info == TRISPIKE_OK .and. error < 1e-13_real64, what)
end subroutine

subroutine expect_refusal(words)
  character(*), intent(in) :: words
  logical :: has_words
  has_words = index(trispike_last_error(), words) > 0
  call expect(info == TRISPIKE_ERROR_ARGUMENT .and. has_words, "the refusal """ // words // """")
end subroutine

! Whether the last call was refused because the library was built without what it needs.
logical function is_not_built()
  is_not_built = index(trispike_last_error(), "the CMake option") > 0
  is_not_built = is_not_built .and. info == TRISPIKE_ERROR_ARGUMENT
end function
