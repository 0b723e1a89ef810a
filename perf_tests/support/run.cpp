#include <Kokkos_Core.hpp>
#include <iostream>

#include "case.hpp"
#include "context.hpp"
#include "memory.hpp"

namespace perf {
namespace {
bool failed = false;
}

void fail(benchmark::State& state, const std::string& reason) {
  state.SkipWithError(reason.c_str());
  failed = true;
}

int run(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  for (const auto& [key, value] : context()) benchmark::AddCustomContext(key, value);
  if (argc == 3 && std::string(argv[1]) == "--memory") {
    char* rest = nullptr;
    const double gigabytes = std::strtod(argv[2], &rest);
    if (*rest != '\0' || !(gigabytes > 0)) {
      std::cerr << "--memory takes a positive number of GB, not " << argv[2] << "\n";
      return 2;
    }
    limit_memory(1e9 * gigabytes);
  } else if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 2;
  }
  register_benchmarks();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return failed ? 1 : 0;
}

}  // namespace perf
