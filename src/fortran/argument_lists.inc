! An argument of assumed type and rank arrives as a descriptor, whatever its kind. So one procedure takes all
! scalars, ranks, integers and logicals, and the compiler need not pack a section.
#define INPUT type(*), dimension(..), intent(in)
#define OUTPUT type(*), dimension(..), intent(inout)

! The optional arguments that several procedures share, in the order of arguments.hpp
#define MATRIX_OPTIONS form, dll, duu, below, above, shift, lengths, periodic, transposed, conjugated, pinned_row, pinned_system
#define RAGGED_OPTIONS begins, ends
#define SOLVE_OPTIONS method, reproducible, device
#define PRODUCT_OPTIONS bl, b, bu, bll, buu, b_form, b_below, b_above, b_periodic
