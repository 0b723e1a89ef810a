// The functions that trispike.h declares.
#include <atomic>
#include <trispike/detail/backend/host_threads.hpp>

#include "errors.hpp"
#include "gpu.hpp"
#include "plan.hpp"

using namespace trispike::detail::c;
using trispike::detail::WideKind;

struct trispike_plan : Plan {
  using Plan::Plan;
};

namespace {

bool started_kokkos = false;
/// Kokkos aborts if a View outlives it.
std::atomic<int> live_plans = 0;

void check_not_finalized(const char* function) {
  if (Kokkos::is_finalized())
    refuse<OutOfOrder>(function, "Kokkos has been finalized, and cannot start again");
}

/// Kokkos cannot start or stop in one.
void check_outside_parallel_region(const char* function) {
  if (trispike::detail::in_parallel_region())
    refuse<OutOfOrder>(function, "it was called in an OpenMP parallel region; call it outside");
}

template <class Body>
int while_running(const char* function, const Body& body) noexcept {
  return guarded(function, [&] {
    check_not_finalized(function);
    if (!Kokkos::is_initialized()) refuse<OutOfOrder>(function, "call trispike_initialize first");
    const CurrentDeviceKeeper keeper;
    return body();
  });
}

template <class T>
T& dereferenced(const char* function, T* plan) {
  if (plan == nullptr) refuse(function, "plan is NULL");
  return *plan;
}

int solve(const trispike::detail::CallNames& names, int scalar, int64_t rows, int64_t systems,
          const Plan::Pointers& pointers, int64_t row_stride, int64_t system_stride, int flags,
          void* stream) noexcept {
  return while_running(names.function, [&] {
    Plan plan(names.function, scalar, rows, systems, flags, stream);
    const int diagonals = (flags & TRISPIKE_ONE_MATRIX) != 0 ? 0 : TRISPIKE_DL | TRISPIKE_D | TRISPIKE_DU;
    plan.set_strides(names.function, diagonals | TRISPIKE_F | TRISPIKE_X, row_stride, system_stride);
    plan.enqueue(names, scalar, pointers);
    return plan.wait(names.function, nullptr);
  });
}

int gtsv(const char* function, int scalar, int64_t n, int64_t nrhs, const Plan::Pointers& pointers,
         int64_t ldb) noexcept {
  return guarded(function, [&] {
    if (ldb < n) refuse(function, "ldb is ", ldb, ", but n is ", n);
    return solve({function, "b", "b"}, scalar, n, nrhs, pointers, 1, ldb,
                 TRISPIKE_ONE_MATRIX | TRISPIKE_SHORT_OFF_DIAGONALS, nullptr);
  });
}

int gbsv(const char* function, int scalar, int64_t n, int64_t kl, int64_t ku, int64_t nrhs, const void* ab,
         int64_t ldab, void* b, int64_t ldb) noexcept {
  return while_running(function, [&] {
    if (ldb < n) refuse(function, "ldb is ", ldb, ", but n is ", n);
    Plan plan(function, scalar, n, nrhs, TRISPIKE_ONE_MATRIX, nullptr, Widths{WideKind::bands, kl, ku, kl});
    if (ldab < 2 * kl + ku + 1) refuse(function, "ldab is ", ldab, ", but kl is ", kl, " and ku is ", ku);
    plan.set_strides(function, TRISPIKE_D, ldab, 0);
    plan.set_strides(function, TRISPIKE_F | TRISPIKE_X, 1, ldb);
    plan.enqueue({function, "b", "b"}, scalar, {nullptr, ab, nullptr, b, b});
    return plan.wait(function, nullptr);
  });
}

int create(const char* function, trispike_plan** plan, int scalar, int64_t rows, int64_t systems, int flags,
           void* stream, const std::optional<Widths>& widths) noexcept {
  if (plan != nullptr) *plan = nullptr;
  return while_running(function, [&] {
    trispike_plan*& result = dereferenced(function, plan);
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): while_running() catches it.
    result = new trispike_plan(function, scalar, rows, systems, flags, stream, widths);
    ++live_plans;
    return TRISPIKE_OK;
  });
}

int enqueue(const char* function, int scalar, trispike_plan* plan, const Plan::Pointers& pointers) noexcept {
  return while_running(function, [&] {
    dereferenced(function, plan).enqueue({function}, scalar, pointers);
    return TRISPIKE_OK;
  });
}

}  // namespace

int trispike_initialize(int device) {
  const char* const function = __func__;
  return guarded(function, [&] {
    check_not_finalized(function);
    if (Kokkos::is_initialized()) return TRISPIKE_OK;
    check_outside_parallel_region(function);
    Kokkos::InitializationSettings settings;
    if (device != TRISPIKE_ANY_DEVICE) {
      const int devices = std::max(Kokkos::num_devices(), 0);
      if (device < 0 || device >= devices)
        refuse(function, "device is ", device, ", but Kokkos has ", devices, " GPUs");
      settings.set_device_id(device);
    } else if (const std::optional<int> chosen = chosen_device()) {
      settings.set_device_id(*chosen);
    }
    Kokkos::initialize(settings);
    started_kokkos = true;
    return TRISPIKE_OK;
  });
}

int trispike_finalize() {
  const char* const function = __func__;
  return guarded(function, [&] {
    check_outside_parallel_region(function);
    if (const int plans = live_plans)
      refuse<OutOfOrder>(function, "destroy all plans first; there are ", plans);
    if (started_kokkos && !Kokkos::is_finalized()) Kokkos::finalize();
    return TRISPIKE_OK;
  });
}

int trispike_has_device() { return has_device ? 1 : 0; }

const char* trispike_last_error() { return last_error.c_str(); }

int trispike_plan_create(trispike_plan** plan, int scalar, int64_t rows, int64_t systems, int flags,
                         void* stream) {
  return create(__func__, plan, scalar, rows, systems, flags, stream, std::nullopt);
}

int trispike_plan_create_banded(trispike_plan** plan, int scalar, int64_t rows, int64_t systems,
                                int64_t below, int64_t above, int flags, void* stream) {
  return create(__func__, plan, scalar, rows, systems, flags, stream, Widths{WideKind::bands, below, above});
}

int trispike_plan_create_blocks(trispike_plan** plan, int scalar, int64_t rows, int64_t systems,
                                int64_t block, int flags, void* stream) {
  return create(__func__, plan, scalar, rows, systems, flags, stream,
                Widths{.kind = WideKind::blocks, .block = block});
}

int trispike_plan_destroy(trispike_plan* plan) {
  if (plan == nullptr) return TRISPIKE_OK;
  return while_running(__func__, [&] {
    delete plan;
    --live_plans;
    return TRISPIKE_OK;
  });
}

int trispike_plan_set_strides(trispike_plan* plan, int arrays, int64_t row_stride, int64_t system_stride) {
  const char* const function = __func__;
  return while_running(function, [&] {
    dereferenced(function, plan).set_strides(function, arrays, row_stride, system_stride);
    return TRISPIKE_OK;
  });
}

int trispike_plan_wait(trispike_plan* plan, int* statuses) {
  const char* const function = __func__;
  return while_running(function, [&] { return dereferenced(function, plan).wait(function, statuses); });
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TRISPIKE_DEFINE(letter, T, scalar)                                                                  \
  int trispike_##letter##gtsv(int64_t n, int64_t nrhs, const T* dl, const T* d, const T* du, T* b,          \
                              int64_t ldb) {                                                                \
    return gtsv(__func__, scalar, n, nrhs, {dl, d, du, b, b}, ldb);                                         \
  }                                                                                                         \
  int trispike_##letter##gbsv(int64_t n, int64_t kl, int64_t ku, int64_t nrhs, const T* ab, int64_t ldab,   \
                              T* b, int64_t ldb) {                                                          \
    return gbsv(__func__, scalar, n, kl, ku, nrhs, ab, ldab, b, ldb);                                       \
  }                                                                                                         \
  int trispike_##letter##solve(int64_t rows, int64_t systems, const T* dl, const T* d, const T* du, T* x,   \
                               int64_t row_stride, int64_t system_stride, int flags, void* stream) {        \
    return solve({__func__, "x", "x"}, scalar, rows, systems, {dl, d, du, x, x}, row_stride, system_stride, \
                 flags, stream);                                                                            \
  }                                                                                                         \
  int trispike_##letter##enqueue(trispike_plan* plan, const T* dl, const T* d, const T* du, const T* f,     \
                                 T* x) {                                                                    \
    return enqueue(__func__, scalar, plan, {dl, d, du, f, x});                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

TRISPIKE_DEFINE(s, float, TRISPIKE_FLOAT)
TRISPIKE_DEFINE(d, double, TRISPIKE_DOUBLE)
TRISPIKE_DEFINE(c, void, TRISPIKE_COMPLEX_FLOAT)
TRISPIKE_DEFINE(z, void, TRISPIKE_COMPLEX_DOUBLE)
