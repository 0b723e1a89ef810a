// Times the candidates for each entry of the tuning on this machine's GPU, and prints a file for the CMake
// option TriSpike_TUNING_FILE.
#include <gallery/built_scalars.hpp>

#include "tune.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  gallery::for_each_built_scalar([]<class Scalar>() { tune::sweep<Scalar>(); });
}
