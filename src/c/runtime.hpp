// What every call of the C interface needs of Kokkos's state.
#pragma once

#include <optional>

#include "errors.hpp"

namespace trispike::detail::c {

/// Whether the library was built for a GPU.
extern const bool has_device;

/// Throws in an OpenMP parallel region, where Kokkos cannot start, stop or launch teams.
void check_outside_parallel_region(const char* function);

/// Spans one call. It throws unless Kokkos is running. Kokkos makes its own GPU current whenever it uses it,
/// so the scope also restores the thread's previous GPU.
class CallScope {
 public:
  explicit CallScope(const char* function);
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope();

 private:
  std::optional<int> device_;
};

template <class Body>
int while_running(const char* function, const Body& body) noexcept {
  return guarded(function, [&] {
    const CallScope scope(function);
    return body();
  });
}

/// The base of what a handle points to. Kokkos aborts if a View outlives it, so trispike_finalize() refuses
/// while one of these exists.
class Counted {
 public:
  Counted();
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted();
};

/// Frees what a handle points to, which may be null.
int destroy(const char* function, const Counted* object) noexcept;

}  // namespace trispike::detail::c
