! What the manual's Fortran snippets take for granted.
implicit none
integer :: n, nrhs, ldb, info
double precision, allocatable :: dl(:), d(:), du(:), b(:, :)
