# A library of its own, so that its users get none of Kokkos's compiler flags.
add_library(trispike_c array_calls.cpp coils.cpp elliptic.cpp gpu.cpp lettered_calls.cpp lettered_layout.cpp objects.cpp operands.cpp
                       outcomes.cpp runtime.cpp)
add_library(TriSpike::c ALIAS trispike_c)
target_include_directories(trispike_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(trispike_c PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(trispike_c PRIVATE trispike)
set_target_properties(trispike_c PROPERTIES ${library_properties} EXPORT_NAME c)

if(trispike_has_mpi)
  add_library(trispike_c_mpi mpi_plan.cpp)
  add_library(TriSpike::c_mpi ALIAS trispike_c_mpi)
  target_link_libraries(trispike_c_mpi PUBLIC trispike_c MPI::MPI_CXX PRIVATE trispike_mpi)
  set_target_properties(trispike_c_mpi PROPERTIES ${library_properties} EXPORT_NAME c_mpi)
endif()
