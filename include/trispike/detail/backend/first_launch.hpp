// At the first launch from each object file, Kokkos copies the addresses of its atomics' locks to that file's
// symbols on the GPU, and a stream that is being captured forbids the copy. So each file that can launch a
// kernel enlists its copy here, and a plan makes them all.
#pragma once

#include <Kokkos_Core.hpp>

namespace trispike::detail {

/// A file's copy, which is on the library's list while the file is loaded.
class FirstLaunch {
 public:
  explicit FirstLaunch(void (*copy)());
  ~FirstLaunch();
  FirstLaunch(const FirstLaunch&) = delete;
  FirstLaunch& operator=(const FirstLaunch&) = delete;

  /// Makes each copy on the list, and takes it off.
  static void prepare_all();

 private:
  void (*copy_)();
};

// These objects, like desul's functions, are private to each file.
#if defined(KOKKOS_ENABLE_CUDA)
static const FirstLaunch first_launch_of_this_file(desul::ensure_cuda_lock_arrays_on_device);
#elif defined(KOKKOS_ENABLE_HIP)
static const FirstLaunch first_launch_of_this_file(desul::ensure_hip_lock_arrays_on_device);
#endif

}  // namespace trispike::detail
