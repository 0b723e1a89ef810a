find_package(benchmark REQUIRED)

add_library(trispike_perf_support STATIC support/case.cpp support/compare.cpp support/main.cpp)
target_include_directories(trispike_perf_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(trispike_perf_support PUBLIC TriSpike::trispike trispike_gallery benchmark::benchmark)
if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(trispike_perf_support PUBLIC CUDA::cusparse)
endif()

function(trispike_add_benchmark name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE trispike_perf_support)
endfunction()

foreach(name accuracy_table bench_batch bench_cpu bench_long bench_team)
  trispike_add_benchmark(${name} ${name}.cpp)
endforeach()
add_subdirectory(elliptic)
