#include "outcomes.hpp"

#include <utility>
#include <vector>

namespace trispike::detail::c {
namespace {

static_assert(TRISPIKE_OK == static_cast<int>(Status::Ok) &&
              TRISPIKE_NEARLY_SINGULAR == static_cast<int>(Status::NearlySingular) &&
              TRISPIKE_OVERFLOW == static_cast<int>(Status::Overflow) &&
              TRISPIKE_NEEDS_PIVOTING == static_cast<int>(Status::NeedsPivoting) &&
              TRISPIKE_SINGULAR == static_cast<int>(Status::Singular) &&
              TRISPIKE_NON_FINITE_INPUT == static_cast<int>(Status::NonFiniteInput) &&
              TRISPIKE_INVALID_ARGUMENT == static_cast<int>(Status::InvalidArgument));

void check_one_each(const char* function, const char* name, const trispike_array& array, int64_t systems) {
  check_array(function, name, array, 0, TRISPIKE_MAX_RANK, false);
  if (size_of(array) != systems)
    refuse(function, name, " has ", size_of(array), " elements, but there are ", systems, " systems");
  if (systems > 0 && array.data == nullptr) refuse(function, name, " has no memory");
}

/// Copies a `From` for each system from the execution space to the array, which holds `Narrow` or `Wide`.
template <class From, class Narrow, class Wide>
void write_each(const Reader& reader, const void* from, const trispike_array& array) {
  const int64_t count = size_of(array);
  if (count == 0) return;
  if (array.rank == 1 && array.strides[0] == 1 && facts_of(array.type).bytes == sizeof(From))
    return reader.copy_to_host(elements_of<From>(array), from, count * sizeof(From));
  std::vector<From> values(count);
  reader.copy_to_host(values.data(), from, count * sizeof(From));
  for (int64_t number = 0; number < count; ++number) {
    if (facts_of(array.type).bytes == sizeof(Narrow)) {
      elements_of<Narrow>(array)[offset_of(array, number)] = static_cast<Narrow>(values[number]);
    } else {
      elements_of<Wide>(array)[offset_of(array, number)] = static_cast<Wide>(values[number]);
    }
  }
}

}  // namespace

void Outcome::describe(const char* function, int first_index) const {
  std::ostringstream message;
  message << function << ": " << report.failed;
  if (solves > 1) {
    message << " systems failed in " << solves << " solves, first in solve "
            << report.first_solve + first_index << " system ";
  } else {
    message << " of " << systems << " systems failed, first system ";
  }
  message << report.first_failed + first_index << ": " << to_string(static_cast<Status>(report.first_status));
  last_error() = message.str();
}

void check_statuses(const char* function, const trispike_array* array, int64_t systems) {
  if (array == nullptr) return;
  if (!is_integer_type(array->type))
    refuse(function, "statuses holds ", facts_of(array->type).name, ", but needs integers of 32 or 64 bits");
  check_one_each(function, "statuses", *array, systems);
}

void check_figures(const char* function, const char* name, const trispike_array* array, int64_t systems) {
  if (array == nullptr) return;
  if (!is_real_type(array->type))
    refuse(function, name, " holds ", facts_of(array->type).name, ", but needs real numbers");
  check_one_each(function, name, *array, systems);
}

void write_statuses(const Reader& reader, StatusSpan statuses, const trispike_array* array) {
  if (array != nullptr) write_each<int32_t, int32_t, int64_t>(reader, statuses.data(), *array);
}

void write_figures(const Reader& reader, const void* figures, int real, const trispike_array* array) {
  if (array == nullptr) return;
  if (real == TRISPIKE_FLOAT) return write_each<float, float, double>(reader, figures, *array);
  write_each<double, float, double>(reader, figures, *array);
}

Outcome FailureRecord::wait(const char* function, Reader& reader, StatusSpan statuses) {
  if (!has_solved_) refuse<OutOfOrder>(function, "no solve has been enqueued");
  const auto systems = static_cast<int64_t>(statuses.size());
  const int64_t solves = std::exchange(solves_, 0), logged = std::exchange(logged_, 0);
  if (!has_log_) return {report_of(reader.summarise(statuses)), systems};
  // Logs the latest solve, unless a later call that was refused has already done so.
  if (logged < solves || solves == 0) reader.log(statuses, solves == 0 ? most_logged_ : logged);
  most_logged_ = std::max(most_logged_, logged);
  has_log_ = may_be_replayed_;
  return {reader.take_log(), systems, solves};
}

}  // namespace trispike::detail::c
