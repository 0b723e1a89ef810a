# Each example checks its own answer. This folder also builds alone, against an installed TriSpike.
cmake_minimum_required(VERSION 3.25)
project(TriSpikeExamples LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  find_package(TriSpike REQUIRED OPTIONAL_COMPONENTS fortran kokkos_kernels mpi)
  enable_testing()
endif()

foreach(name adi_heat coil_field column_physics helmholtz minimal splines)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE TriSpike::trispike)
  add_test(NAME example_${name} COMMAND ${name})
endforeach()

add_executable(heat_rods c/heat_rods.c)
target_link_libraries(heat_rods PRIVATE TriSpike::c m)
add_test(NAME example_heat_rods COMMAND heat_rods)

if(TARGET TriSpike::fortran)
  enable_language(Fortran)
  add_executable(poisson fortran/poisson.f90)
  target_link_libraries(poisson PRIVATE TriSpike::fortran)
  add_test(NAME example_poisson COMMAND poisson)
endif()

if(TARGET TriSpike::kokkos_kernels)
  add_executable(anisotropic kokkos_kernels/anisotropic.cpp)
  target_link_libraries(anisotropic PRIVATE TriSpike::kokkos_kernels)
  add_test(NAME example_anisotropic COMMAND anisotropic)
endif()

if(TARGET TriSpike::mpi)
  include(mpi/AddMpiTest.cmake)
  add_executable(compact_derivative mpi/compact_derivative.cpp)
  target_link_libraries(compact_derivative PRIVATE TriSpike::mpi)
  add_mpi_test(example_compact_derivative 4 compact_derivative)
endif()
