# A library of its own, so that its users get none of Kokkos's compiler flags.
add_library(trispike_c functions.cpp gpu.cpp plan.cpp solver.cpp)
add_library(TriSpike::c ALIAS trispike_c)
target_include_directories(trispike_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(trispike_c PRIVATE trispike)
set_target_properties(trispike_c PROPERTIES ${library_properties} EXPORT_NAME c)
