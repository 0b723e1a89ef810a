trispike_add_test(test_c test_refusals.cpp test_solves.cpp)
target_link_libraries(test_c PRIVATE TriSpike::c)
# One test asks for more memory than there is.
set_property(TEST test_c APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1)

# These start and stop Kokkos themselves.
add_executable(test_c_lifetime test_lifetime.c)
target_link_libraries(test_c_lifetime PRIVATE TriSpike::c)
set_target_properties(test_c_lifetime PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
add_test(NAME test_c_lifetime COMMAND test_c_lifetime)

if(TARGET TriSpike::fortran)
  add_executable(test_fortran test_bindings.f90)
  target_link_libraries(test_fortran PRIVATE TriSpike::fortran)
  find_package(OpenMP QUIET COMPONENTS Fortran)
  if(OpenMP_Fortran_FOUND)
    target_link_libraries(test_fortran PRIVATE OpenMP::OpenMP_Fortran)
  endif()
  add_test(NAME test_fortran COMMAND test_fortran)
endif()
