trispike_add_benchmark(bench_mpi bench_mpi.cpp main.cpp)
target_link_libraries(bench_mpi PRIVATE TriSpike::mpi)

find_library(SCALAPACK_LIBRARY NAMES scalapack scalapack-openmpi)
if(SCALAPACK_LIBRARY)
  target_link_libraries(bench_mpi PRIVATE ${SCALAPACK_LIBRARY})
  target_compile_definitions(bench_mpi PRIVATE TRISPIKE_HAVE_SCALAPACK)
endif()
