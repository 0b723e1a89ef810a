#include "context.hpp"

#include <build_facts.hpp>
#include <commit.hpp>
#include <fstream>
#include <sstream>
#include <trispike/detail/dispatch/built_tuning.hpp>

#include "memory.hpp"

#ifdef __APPLE__
#include <sys/sysctl.h>
#endif
#ifdef KOKKOS_ENABLE_CUDA
#include <cusparse.h>
#endif

namespace perf {
namespace {

std::string cpu_name() {
#ifdef __APPLE__
  char name[256];
  std::size_t bytes = sizeof(name);
  if (sysctlbyname("machdep.cpu.brand_string", name, &bytes, nullptr, 0) == 0) return name;
#else
  // Linux on Arm gives only the number of the core's design.
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
    if (line.starts_with("CPU part")) return "Arm part" + line.substr(line.find(':') + 1);
  }
#endif
  return "unnamed CPU";
}

/// The arguments of TRISPIKE_TUNE after the kind, for each kind.
template <class Scalar, class Real>
std::string tuning() {
  using namespace trispike::detail;
  std::ostringstream text;
  for (int kind = 0; kind < kernel_kinds; ++kind) {
    const KernelTuning& numbers = built_tuning<sizeof(Scalar), sizeof(Real)>.entries[kind];
    text << (kind > 0 ? "; " : "") << kernel_names[kind] << " " << numbers.rows << " " << numbers.threads
         << " " << numbers.max_threads << " " << numbers.resident_threads;
  }
  return text.str();
}

}  // namespace

std::map<std::string, std::string> context() {
  using std::to_string;
  std::map<std::string, std::string> facts{
      {"device", cpu_name()},
      {"cpu", cpu_name()},
      {"memory_gb", to_string(std::lround(memory_bytes(false) / 1e9))},
      {"execution_space", Kokkos::DefaultExecutionSpace::name()},
      {"host_threads", to_string(Kokkos::DefaultHostExecutionSpace().concurrency())},
      {"trispike", build::version},
      {"commit", build::commit},
      {"compiler", build::compiler},
      {"flags", build::flags},
      {"kokkos", to_string(KOKKOS_VERSION_MAJOR) + "." + to_string(KOKKOS_VERSION_MINOR) + "." +
                     to_string(KOKKOS_VERSION_PATCH)},
      {"tuning", *build::tuning_file == '\0' ? "built in" : build::tuning_file},
      {"tuning_float", tuning<float, float>()},
      {"tuning_double", tuning<double, double>()},
      {"tuning_complex_float", tuning<Kokkos::complex<float>, float>()},
      {"tuning_complex_double", tuning<Kokkos::complex<double>, double>()}};
#ifdef KOKKOS_ENABLE_CUDA
  const auto cuda_version = [](int number) {
    return to_string(number / 1000) + "." + to_string(number % 1000 / 10);
  };
  int driver = 0;
  cudaDriverGetVersion(&driver);
  facts["device"] = Kokkos::Cuda().cuda_device_prop().name;
  facts["cuda"] = cuda_version(CUDART_VERSION);
  facts["cuda_driver"] = cuda_version(driver);
  for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int number = 0;
    cusparseGetProperty(part, &number);
    facts["cusparse"].append(part == MAJOR_VERSION ? "" : ".").append(to_string(number));
  }
#elif defined(KOKKOS_ENABLE_HIP)
  facts["device"] = Kokkos::HIP::hip_device_prop().name;
  facts["hip"] = to_string(HIP_VERSION_MAJOR) + "." + to_string(HIP_VERSION_MINOR);
#endif
  return facts;
}

}  // namespace perf
