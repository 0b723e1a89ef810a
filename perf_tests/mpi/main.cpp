// Every rank runs every benchmark, and the first reports.
#include <mpi.h>

#include <iostream>
#include <support/case.hpp>

int main(int argc, char** argv) {
  int provided = 0, rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::vector<char*> arguments(argv, argv + argc);
  char no_file[] = "--benchmark_out=";
  if (rank > 0) {
    arguments.push_back(no_file);
    std::cout.setstate(std::ios::failbit);
    std::cerr.setstate(std::ios::failbit);
  }
  const int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  const int result = perf::run(count, arguments.data());
  MPI_Finalize();
  return result;
}
