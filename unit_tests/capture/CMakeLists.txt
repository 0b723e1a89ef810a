# Only a process's first launch from each object file can show the fault, so each case is a process of its own.
add_executable(test_capture functors.cpp test_capture.cpp test_streams.cpp)
target_link_libraries(test_capture PRIVATE trispike_test_support)
if(NOT Kokkos_ENABLE_CUDA)
  # It is then never built. It gives clang-tidy the commands for its files.
  set_target_properties(test_capture PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

set(cases Plan ReproduciblePlan Factorisation Functors)
if(TriSpike_ENABLE_WIDE)
  list(APPEND cases PlanOfBands FactorisationOfBands FunctorsOfBands)
endif()
foreach(case IN LISTS cases)
  add_test(NAME test_capture_${case} COMMAND test_capture --gtest_filter=FirstCapture.${case})
  set_tests_properties(test_capture_${case} PROPERTIES ENVIRONMENT "${test_environment}")
endforeach()
add_test(NAME test_streams COMMAND test_capture --gtest_filter=Streams.*:Graphs.*)
