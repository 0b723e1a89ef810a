# These come after CMAKE_CXX_FLAGS, and so undo any fast math there. icpx's default model is fast math too.
set(precise_model $<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise>)
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang,CrayClang>:-fno-fast-math> ${precise_model})

add_library(trispike argument_checks.cpp indexing.cpp kernel_choice.cpp overlap.cpp report.cpp schedule.cpp
                     team_scratch.cpp threads.cpp)
add_library(TriSpike::trispike ALIAS trispike)
target_include_directories(trispike PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(trispike PUBLIC cxx_std_20)
target_compile_options(trispike INTERFACE ${precise_model})
target_link_libraries(trispike PUBLIC Kokkos::kokkos)
# A C or Fortran program does not link Kokkos itself, so the installed libraries must know where that is.
set(library_properties POSITION_INDEPENDENT_CODE ON INSTALL_RPATH_USE_LINK_PATH ON VERSION ${PROJECT_VERSION}
                       SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(trispike PROPERTIES ${library_properties})
# The libraries find one another wherever the prefix is moved.
list(APPEND CMAKE_INSTALL_RPATH ${trispike_origin})
target_include_directories(trispike PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
if(TriSpike_TUNING_FILE)
  configure_file(${TriSpike_TUNING_FILE} tuned/trispike/detail/launch/tuning_file.hpp COPYONLY)
  target_include_directories(trispike PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/tuned>)
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tuned/ TYPE INCLUDE)
endif()

# A translation unit for each group of kernels and each scalar type, so that they compile in parallel.
foreach(scalar Float Double ComplexFloat ComplexDouble)
  foreach(kernels host_engine device_engine rowwise)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/${kernels}_${scalar}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "#define TRISPIKE_SCALAR ${scalar}\n#include \"${kernels}.hpp\"\n")
    target_sources(trispike PRIVATE ${unit})
  endforeach()
endforeach()

add_subdirectory(c)
if(TriSpike_ENABLE_FORTRAN)
  add_subdirectory(fortran)
endif()

if(trispike_has_mpi)
  add_library(trispike_mpi mpi/agreement.cpp mpi/ranks.cpp)
  add_library(TriSpike::mpi ALIAS trispike_mpi)
  target_link_libraries(trispike_mpi PUBLIC trispike MPI::MPI_CXX)
  set_target_properties(trispike_mpi PROPERTIES ${library_properties} EXPORT_NAME mpi)
endif()

if(trispike_has_kokkos_kernels)
  add_library(trispike_kokkos_kernels INTERFACE)
  add_library(TriSpike::kokkos_kernels ALIAS trispike_kokkos_kernels)
  target_link_libraries(trispike_kokkos_kernels INTERFACE trispike KokkosKernels::all_libs)
  set_target_properties(trispike_kokkos_kernels PROPERTIES EXPORT_NAME kokkos_kernels)
endif()
