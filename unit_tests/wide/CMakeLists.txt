add_library(trispike_wide_systems STATIC systems.cpp)
target_link_libraries(trispike_wide_systems PUBLIC trispike_test_support)

trispike_add_test(test_wide targets.cpp test_contract.cpp)
target_link_libraries(test_wide PRIVATE trispike_wide_systems)
if(NOT missing_scalars)
  trispike_add_test(test_wide_calls test_in_kernel.cpp test_interface.cpp)
  target_link_libraries(test_wide_calls PRIVATE trispike_wide_systems TriSpike::c)
endif()
