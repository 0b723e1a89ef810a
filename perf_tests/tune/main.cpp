// Times the candidates for each entry of the tuning on this machine's GPU, and prints a file for the CMake
// option TriSpike_TUNING_FILE.
#include <Kokkos_Core.hpp>

#include "tune.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tune::sweep<float>();
  tune::sweep<double>();
  tune::sweep<Kokkos::complex<float>>();
  tune::sweep<Kokkos::complex<double>>();
}
