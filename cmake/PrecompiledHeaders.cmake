# Parsing Kokkos takes half the time of a small file, so its headers are precompiled. TriSpike's own are not, since a
# change to one would then rebuild every file. CMAKE_DISABLE_PRECOMPILE_HEADERS turns this off.
# nvcc has no precompiled headers, other GPU compilers would need one for each pass, and clang-tidy cannot read GCC's.
if(trispike_has_gpu OR CMAKE_CXX_CLANG_TIDY OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
  return()
endif()

target_precompile_headers(trispike PRIVATE <Kokkos_Core.hpp>)
target_precompile_headers(trispike_c REUSE_FROM trispike)

# The C++ targets under `directory` share one precompiled header, which also holds the headers of LIBRARIES.
function(trispike_share_precompiled_header directory)
  cmake_parse_arguments(PARSE_ARGV 1 shared "" "" "HEADERS;LIBRARIES")
  string(MAKE_C_IDENTIFIER trispike_${directory}_headers holder)
  file(CONFIGURE OUTPUT ${holder}.cpp CONTENT "")
  add_library(${holder} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${holder}.cpp)
  target_link_libraries(${holder} PUBLIC TriSpike::trispike ${shared_LIBRARIES})
  target_precompile_headers(${holder} PRIVATE <Kokkos_Core.hpp> ${shared_HEADERS})
  # A precompiled header serves only the flags that it was made with. -fPIE is not -fPIC, and GCC silently takes the
  # level of optimisation from the header; so a file with other flags must set SKIP_PRECOMPILE_HEADERS.
  get_directory_property(options DIRECTORY ${directory} COMPILE_OPTIONS)
  set_target_properties(${holder} PROPERTIES COMPILE_OPTIONS "${options}" POSITION_INDEPENDENT_CODE OFF)

  trispike_cxx_targets(targets ${directory})
  foreach(target IN LISTS targets)
    # MPI and Kokkos Kernels bring flags of their own.
    get_target_property(libraries ${target} LINK_LIBRARIES)
    get_target_property(is_disabled ${target} DISABLE_PRECOMPILE_HEADERS)
    if(NOT libraries MATCHES "TriSpike::(mpi|kokkos_kernels)" AND NOT is_disabled)
      target_link_libraries(${target} PRIVATE ${holder})
      target_precompile_headers(${target} REUSE_FROM ${holder})
      set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    endif()
  endforeach()
endfunction()

if(TriSpike_ENABLE_TESTS)
  trispike_share_precompiled_header(unit_tests HEADERS <gtest/gtest.h> <random> <set> LIBRARIES GTest::gtest)
endif()
if(TriSpike_ENABLE_PERF_TESTS)
  trispike_share_precompiled_header(perf_tests HEADERS <benchmark/benchmark.h> LIBRARIES benchmark::benchmark)
endif()
if(TriSpike_ENABLE_EXAMPLES)
  trispike_share_precompiled_header(docs/examples)
endif()
