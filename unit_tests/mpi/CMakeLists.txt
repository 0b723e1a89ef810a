include(${PROJECT_SOURCE_DIR}/docs/examples/mpi/AddMpiTest.cmake)

add_executable(test_mpi main.cpp spread_targets.cpp test_plan.cpp test_systems.cpp)
target_link_libraries(test_mpi PRIVATE TriSpike::mpi trispike_test_support)
foreach(ranks 1 2 3 4 7)
  add_mpi_test(test_mpi_${ranks} ${ranks} test_mpi --gtest_brief)
endforeach()
