# 0.1/ holds what users of that release may have. Never edit it.
#   examples/     its examples, which .ci/use-installed builds and runs against the installed library
#   results.json  what its trispike-bench wrote, which perf_tests/suite/test_suite.py gives to trispike-report
#   tuning.hpp    a tuning file in its format, with made-up numbers, which .ci/run builds the library with

# This is never built. It gives clang-tidy the commands for the examples.
file(GLOB sources 0.1/examples/*.cpp)
add_library(examples_of_0_1 OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(examples_of_0_1 PRIVATE TriSpike::trispike)
if(TARGET TriSpike::mpi)
  target_sources(examples_of_0_1 PRIVATE 0.1/examples/mpi/compact_derivative.cpp)
  target_link_libraries(examples_of_0_1 PRIVATE TriSpike::mpi)
endif()
if(TARGET TriSpike::kokkos_kernels)
  target_sources(examples_of_0_1 PRIVATE 0.1/examples/kokkos_kernels/anisotropic.cpp)
  target_link_libraries(examples_of_0_1 PRIVATE TriSpike::kokkos_kernels)
endif()

add_test(NAME old_tuning_files COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/MigratesTuning.cmake)
set_tests_properties(old_tuning_files PROPERTIES FAIL_REGULAR_EXPRESSION "Error"
  PASS_REGULAR_EXPRESSION "8, 8, tall.*8, 8, columns.*8, 8, staged_replay.*8, 8, direct_replay.*4,4,tall")
