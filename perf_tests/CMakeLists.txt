find_package(benchmark REQUIRED)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" flags)
configure_file(support/build_facts.hpp.in build_facts.hpp)
add_custom_target(trispike_commit BYPRODUCTS commit.hpp VERBATIM
                  COMMAND ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR}
                          -P ${CMAKE_CURRENT_SOURCE_DIR}/support/RecordCommit.cmake)

add_library(trispike_perf_support STATIC support/case.cpp support/compare.cpp support/context.cpp support/main.cpp
                                         support/memory.cpp support/run.cpp)
add_dependencies(trispike_perf_support trispike_commit)
target_include_directories(trispike_perf_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(trispike_perf_support PUBLIC TriSpike::trispike trispike_gallery benchmark::benchmark ${CMAKE_DL_LIBS})
if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(trispike_perf_support PUBLIC CUDA::cusparse)
endif()

# The programs and the scripts share one folder, here and installed, which can be copied to another machine.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(suite_folder ${CMAKE_INSTALL_LIBEXECDIR}/trispike)
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_LIBEXECDIR}/trispike ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH to_suite ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/trispike)
list(APPEND CMAKE_INSTALL_RPATH ${trispike_origin}/${to_libraries})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/links)
foreach(script bench report)
  configure_file(suite/${script}.py trispike-${script} COPYONLY)
  install(PROGRAMS suite/${script}.py DESTINATION ${suite_folder} RENAME trispike-${script})
  file(CREATE_LINK ${to_suite}/trispike-${script} ${CMAKE_CURRENT_BINARY_DIR}/links/trispike-${script} SYMBOLIC)
endforeach()
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/links/ TYPE BIN)
install(FILES suite/suite.slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/trispike)

function(trispike_add_benchmark name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE trispike_perf_support)
  install(TARGETS ${name} DESTINATION ${suite_folder} OPTIONAL)  # One may build only some.
endfunction()

foreach(name accuracy_table bench_batch bench_cpu bench_forms bench_long bench_team)
  trispike_add_benchmark(${name} ${name}.cpp)
endforeach()
add_subdirectory(elliptic)
if(TARGET TriSpike::mpi)
  add_subdirectory(mpi)
endif()
if(TARGET TriSpike::kokkos_kernels)
  trispike_add_benchmark(bench_factored kokkos_kernels/bench_factored.cpp)
  target_link_libraries(bench_factored PRIVATE TriSpike::kokkos_kernels)
endif()

# The tuner compiles dozens of kernels, so it is built only on request.
add_executable(trispike_tune EXCLUDE_FROM_ALL tune/main.cpp)
target_link_libraries(trispike_tune PRIVATE trispike_perf_support)
foreach(scalar float double Kokkos::complex<float> Kokkos::complex<double>)
  string(MAKE_C_IDENTIFIER ${scalar} name)
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/sweep_${name}.cpp)
  file(WRITE ${unit}.in "#define TRISPIKE_SCALAR ${scalar}\n#include <tune/sweep.hpp>\n")
  configure_file(${unit}.in ${unit} COPYONLY)
  target_sources(trispike_tune PRIVATE ${unit})
endforeach()
