# Most tests only call the library, or play a GPU, so optimising them fully costs more time than it saves.
set(fully_optimised "")
if(NOT trispike_has_gpu)
  add_compile_definitions(TRISPIKE_NO_FORCED_INLINING)
  if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
    add_compile_options($<$<CONFIG:Release>:-O1>)
    set(fully_optimised $<$<CONFIG:Release>:${CMAKE_MATCH_0}>)
  endif()
endif()

# These files keep the build's optimisation, and get the further OPTIONS.
function(trispike_optimise_fully)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "" OPTIONS)
  set_source_files_properties(${given_UNPARSED_ARGUMENTS} PROPERTIES COMPILE_OPTIONS "${fully_optimised};${given_OPTIONS}"
                              SKIP_PRECOMPILE_HEADERS ON)
endfunction()

add_library(trispike_test_support STATIC support/batch.cpp support/forms.cpp support/main.cpp support/targets.cpp)
if(NOT trispike_has_gpu)
  target_sources(trispike_test_support PRIVATE support/teams_on_host.cpp)
  target_include_directories(trispike_test_support PRIVATE ${PROJECT_SOURCE_DIR}/src)
endif()
target_link_libraries(trispike_test_support PUBLIC TriSpike::trispike trispike_gallery GTest::gtest)
trispike_optimise_fully(support/batch.cpp support/forms.cpp)  # They visit every entry of every system.

# Tests run side by side, so each takes two threads, which sleep when they wait.
# They free large arrays often, and glibc is told to keep the pages.
set(test_environment OMP_NUM_THREADS=2 OMP_PROC_BIND=false OMP_WAIT_POLICY=passive MALLOC_MMAP_MAX_=0
                     MALLOC_TRIM_THRESHOLD_=4000000000)

function(trispike_add_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE trispike_test_support)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}")
endfunction()

trispike_add_test(test_gallery solver/test_gallery.cpp)
trispike_add_test(test_solver solver/test_batches.cpp solver/test_extremes.cpp solver/test_kernels.cpp
                  solver/test_kept_panels.cpp solver/test_long_chains.cpp solver/test_truncation.cpp)
trispike_add_test(test_promises solver/test_m_matrices.cpp solver/test_signs.cpp solver/test_singular.cpp)
trispike_add_test(test_forms solver/test_diffusion.cpp solver/test_forms.cpp solver/test_ragged.cpp)
trispike_add_test(test_inside inside/test_dispatch.cpp inside/test_exchange.cpp inside/test_merges.cpp inside/test_paths.cpp
                  inside/test_stages.cpp inside/test_wild_rows.cpp inside/test_workspace.cpp)
trispike_add_test(test_bits solver/test_bits.cpp)
if(NOT trispike_has_gpu AND NOT APPLE)  # macOS has deprecated ucontext.
  set(has_fibers ON)
  add_subdirectory(teams)
endif()
if(TriSpike_ENABLE_WIDE)
  add_subdirectory(wide)
endif()
if(TARGET TriSpike::mpi)
  add_subdirectory(mpi)
endif()

# The test passes if the compiler gives this message.
function(trispike_add_wrong_type case message)
  add_library(wrong_types_${case} OBJECT EXCLUDE_FROM_ALL interface/wrong_types.cpp)
  target_link_libraries(wrong_types_${case} PRIVATE TriSpike::trispike)
  target_compile_definitions(wrong_types_${case} PRIVATE CASE=${case})
  set_target_properties(wrong_types_${case} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME wrong_types_${case} COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target wrong_types_${case})
  set_tests_properties(wrong_types_${case} PROPERTIES PASS_REGULAR_EXPRESSION "trispike: ${message}"
                                                      LABELS types RESOURCE_LOCK build_tree)
endfunction()

trispike_add_test(test_interface interface/test_huge.cpp interface/test_members.cpp interface/test_plan.cpp interface/test_refusals.cpp
                  interface/test_views.cpp interface/deduced_types.cpp interface/wrong_types.cpp)
trispike_add_test(test_family interface/test_analysis.cpp interface/test_bundles.cpp interface/test_factorisation.cpp
                  interface/test_matrices.cpp interface/test_fourier_modes.cpp interface/test_ragged.cpp)
trispike_add_test(test_in_kernel in_kernel/test_bits.cpp in_kernel/test_columns.cpp in_kernel/test_forms.cpp in_kernel/test_in_kernel.cpp)
# The first file is compiled as a user's with fast math, and is linked first, so its copies of inline functions are kept.
trispike_add_test(test_process process/fast_math.cpp process/host_calls.cpp process/test_alignment.cpp
                  process/test_first_launch.cpp process/test_modes.cpp process/test_regions.cpp process/test_stack.cpp)
target_link_libraries(test_process PRIVATE TriSpike::c)
set_property(TEST test_process APPEND PROPERTY ENVIRONMENT OMP_STACKSIZE=256K)
trispike_optimise_fully(process/fast_math.cpp process/refused.cpp
                        OPTIONS -UTRISPIKE_NO_FORCED_INLINING -ffast-math -Wno-nan-infinity-disabled)
add_executable(test_constants process/constants.cpp)
target_link_libraries(test_constants PRIVATE TriSpike::trispike)
trispike_optimise_fully(process/constants.cpp)
add_test(NAME test_constants COMMAND test_constants)
add_library(refused_calls OBJECT EXCLUDE_FROM_ALL process/refused.cpp)
target_link_libraries(refused_calls PRIVATE TriSpike::trispike)
target_compile_definitions(refused_calls PRIVATE WITH_REFUSED_CALLS)
set_target_properties(refused_calls PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME refused_calls COMMAND ${CMAKE_COMMAND} -Dbuild=${CMAKE_BINARY_DIR}
                                    -P ${CMAKE_CURRENT_SOURCE_DIR}/process/CountRefusals.cmake)
set_tests_properties(refused_calls PROPERTIES LABELS types RESOURCE_LOCK build_tree)
trispike_add_test(test_launch launch/test_every_size.cpp launch/test_limits.cpp)
add_subdirectory(c)
add_subdirectory(capture)
add_subdirectory(climb)
add_subdirectory(compatibility)
add_subdirectory(elliptic)
if(TARGET TriSpike::kokkos_kernels AND TriSpike_ENABLE_WIDE AND complex_double IN_LIST TriSpike_SCALARS)
  trispike_add_test(test_kokkos_kernels kokkos_kernels/test_lines.cpp)
  target_link_libraries(test_kokkos_kernels PRIVATE TriSpike::kokkos_kernels)
endif()

trispike_add_wrong_type(1 "A, f and x must hold the same scalar type")
trispike_add_wrong_type(2 "x must not be const")
trispike_add_wrong_type(3 "x must hold float, double")
trispike_add_wrong_type(4 "f and x must have the same rank")
trispike_add_wrong_type(6 "A, f and x must hold the same scalar type")
trispike_add_wrong_type(7 "a shift must have rank 1")
if(float IN_LIST missing_scalars)
  trispike_add_wrong_type(8 "this library was built without x's scalar type")
endif()
if(Kokkos_ENABLE_CUDA)
  trispike_add_wrong_type(5 "the execution space cannot access")
endif()
