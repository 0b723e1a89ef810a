! What the manual's Fortran snippets take for granted.
implicit none
integer :: n, nrhs, ldb, nx, ny, nz, info
double precision, allocatable :: dl(:), d(:), du(:), b(:, :), x(:, :), ab(:, :), p(:, :, :), eigenvalues(:, :)
double precision, allocatable :: rcond(:), ferr(:), berr(:), angles(:), lengths(:), radii(:)
double precision, allocatable :: centres(:, :), axes(:, :), points(:, :), field(:, :)
