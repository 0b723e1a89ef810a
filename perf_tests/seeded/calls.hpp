// Sets up the call that a case times. Plans and factors are made here, and so are not timed.
#pragma once

#include <functional>
#include <trispike/status.hpp>

#include "workload.hpp"

namespace perf::seeded {

struct Call {
  std::function<void()> run;
  /// Of the first system that failed in the last run, or Ok
  std::function<trispike::Status()> status = [] { return trispike::Status::Ok; };
  /// Where an Analysis has its reciprocal condition numbers, in the execution space's memory
  std::function<const void*()> estimates{};
};

/// Whether the library has the case's scalar type and form.
bool is_built(const Case& drawn);

/// The result refers to the workload's memory.
Call call_of(const Workload& work);
Call functor_call_of(const Workload& work);
Call c_call_of(const Workload& work);

}  // namespace perf::seeded
