# For CMAKE_PROJECT_TriSpike_INCLUDE.

# Every target reuses one precompiled Kokkos, which saves two seconds a file.
# That would hide a missing include, so clang-tidy reads builds that do without it.
function(reuse_precompiled_kokkos directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  list(FILTER targets EXCLUDE REGEX "^trispike(_gallery)?$")
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    if(sources MATCHES "\\.cpp")
      target_compile_options(${target} PRIVATE -fPIC -Dtrispike_EXPORTS)  # GCC wants the library's flags.
      target_precompile_headers(${target} REUSE_FROM trispike)
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    reuse_precompiled_kokkos(${child})
  endforeach()
endfunction()

cmake_language(DEFER CALL target_precompile_headers trispike PRIVATE <Kokkos_Core.hpp>)
cmake_language(DEFER CALL reuse_precompiled_kokkos ${CMAKE_CURRENT_SOURCE_DIR})

# These tests only call the library, or play a GPU, so optimising them fully costs more time than it saves.
if(TriSpike_ENABLE_TESTS AND CMAKE_CXX_FLAGS_RELEASE MATCHES -O3)
  file(GLOB light_files unit_tests/interface/*.cpp unit_tests/process/[ht]*.cpp unit_tests/in_kernel/*.cpp
       unit_tests/support/teams_on_host.cpp unit_tests/wide/targets.cpp unit_tests/wide/test_[ci]*.cpp)
  cmake_language(DEFER CALL set_source_files_properties ${light_files} DIRECTORY unit_tests unit_tests/wide
                 PROPERTIES COMPILE_OPTIONS -O1)
endif()
if(TriSpike_ENABLE_TESTS)
  file(GLOB kernel_files unit_tests/in_kernel/*.cpp unit_tests/wide/test_in_kernel.cpp)
  if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
    list(APPEND kernel_files ${CMAKE_CURRENT_SOURCE_DIR}/unit_tests/support/teams_on_host.cpp)
  endif()
  cmake_language(DEFER CALL set_source_files_properties ${kernel_files} DIRECTORY unit_tests unit_tests/wide
                 PROPERTIES COMPILE_DEFINITIONS TRISPIKE_NO_FORCED_INLINING)
endif()
