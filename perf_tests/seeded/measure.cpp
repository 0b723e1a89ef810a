#include "measure.hpp"

#include <support/memory.hpp>

#include "calls.hpp"
#include "check.hpp"
#include "floor.hpp"

namespace perf::seeded {
namespace {

using trispike::Status;

/// Throws unless the answer is right, and gives the worst backward error.
double checked_error(const Workload& work, const Call& call, Status status) {
  const Case& drawn = work.drawn();
  // Among millions of random systems, a few have a pivot of exactly zero, and so no answer.
  const bool may_be_singular = drawn.values == Values::random && status != Status::Ok;
  const bool is_excused = (status == Status::NearlySingular && !drawn.is_well_conditioned()) ||
                          (status == Status::Singular && may_be_singular);
  if (status != Status::Ok && !is_excused) throw std::runtime_error(to_string(status));

  const Errors errors = backward_errors(work);
  if (errors.wrong > (may_be_singular ? drawn.systems() / 10'000 : 0))
    throw std::runtime_error("systems that miss the bound on the error: " + std::to_string(errors.wrong));
  if (const Index count = call.estimates ? impossible_estimates(drawn, call.estimates()) : 0; count > 0)
    throw std::runtime_error("systems with an impossible condition number: " + std::to_string(count));
  return errors.worst;
}

void time_and_check(benchmark::State& state, const Case& drawn) {
  const Workload work(drawn);
  const Call call = call_of(work);
  const auto restore = [&] { work.restore_input(); };
  const double seconds = median_seconds({"TriSpike", call.run, restore});
  const Status status = call.status();
  const double error = checked_error(work, call, status);

  const Traffic traffic = traffic_of(drawn);
  const double floor_seconds = median_seconds({"floor", [&] { enqueue_floor(work, traffic); }, restore});
  report_time(state, seconds);
  state.counters["x_floor"] = seconds / floor_seconds;
  state.counters["bytes"] = static_cast<double>(traffic.total());
  state.counters["error"] = error;
  if (status != Status::Ok) state.SetLabel(to_string(status));
}

}  // namespace

void measure(benchmark::State& state, const Case& drawn) {
  try {
    time_and_check(state, drawn);
  } catch (const DoesNotFit&) {
    throw;
  } catch (const std::exception& reason) {
    // One case that is wrong, or that the library refuses, does not cost the figures of the others.
    fail(state, reason.what());
  }
}

}  // namespace perf::seeded
