// Turns the optional arguments of the Fortran module into the structs of trispike.h. The lists are in the
// order of those in argument_lists.inc.
#pragma once

#include <c/objects.hpp>
#include <utility>

#include "descriptors.hpp"

#define TRISPIKE_MATRIX_OPTIONS                                                                          \
  Descriptor form, Descriptor dll, Descriptor duu, Descriptor below, Descriptor above, Descriptor shift, \
      Descriptor lengths, Descriptor periodic, Descriptor transposed, Descriptor conjugated,             \
      Descriptor pinned_row, Descriptor pinned_system, Descriptor begins, Descriptor ends
#define TRISPIKE_MATRIX_OPTION_NAMES                                                                         \
  form, dll, duu, below, above, shift, lengths, periodic, transposed, conjugated, pinned_row, pinned_system, \
      begins, ends
#define TRISPIKE_MATRIX_ARGUMENTS \
  { dl, d, du, TRISPIKE_MATRIX_OPTION_NAMES }
#define TRISPIKE_PRODUCT_OPTIONS                                                                 \
  Descriptor bl, Descriptor b, Descriptor bu, Descriptor bll, Descriptor buu, Descriptor b_form, \
      Descriptor b_below, Descriptor b_above, Descriptor b_periodic
#define TRISPIKE_PRODUCT_ARGUMENTS                                                                          \
  {                                                                                                         \
    bl, b, bu, b_form, bll, buu, b_below, b_above, nullptr, nullptr, b_periodic, nullptr, nullptr, nullptr, \
        nullptr, nullptr, nullptr                                                                           \
  }
#define TRISPIKE_SOLVE_OPTIONS \
  Descriptor method, Descriptor reproducible, Descriptor device, void *const *stream
#define TRISPIKE_SOLVE_ARGUMENTS \
  { dim, method, reproducible, device, stream }

namespace trispike::detail::fortran {

struct MatrixArguments {
  Descriptor dl, d, du, form, dll, duu, below, above, shift, lengths, periodic, transposed, conjugated,
      pinned_row, pinned_system, begins, ends;
};

struct SolveArguments {
  Descriptor dim, method, reproducible, device;
  void* const* stream;
};

trispike_matrix matrix_of(const char* function, const MatrixArguments& given);
/// A matrix of which only the form and the widths are given.
trispike_matrix form_of(const char* function, Descriptor form, Descriptor below, Descriptor above);
trispike_options options_of(const char* function, const SolveArguments& given, int form,
                            const trispike_array& x);

/// The B of a product, if any part of one is given.
class Multiplier {
 public:
  Multiplier(const char* function, const MatrixArguments& given) {
    for (Descriptor part : {given.dl, given.d, given.du, given.dll, given.duu, given.form, given.below,
                            given.above, given.periodic})
      exists_ = exists_ || part != nullptr;
    if (!exists_) return;
    matrix_ = matrix_of(function, given);
    if (given.form == nullptr && matrix_.form == TRISPIKE_TRIDIAGONAL && given.dl == nullptr &&
        given.du == nullptr)
      matrix_.form = TRISPIKE_DIAGONAL;
  }

  const trispike_matrix* get() const { return exists_ ? &matrix_ : nullptr; }

 private:
  trispike_matrix matrix_;
  bool exists_ = false;
};

/// The systems that a solve takes.
class Selection {
 public:
  Selection(const char* function, Descriptor first, Descriptor step, Descriptor along, int rank) {
    if (first != nullptr || step != nullptr || along != nullptr) read(function, first, step, along, rank);
  }

  const trispike_subset* get() const { return &subset_; }

 private:
  void read(const char* function, Descriptor first, Descriptor step, Descriptor along, int rank);

  trispike_subset subset_{0, 1, -1};
};

/// Returns the code, and fills `report` unless it is null. Both count solves and systems from 1.
inline int code_of(const char* function, const c::Outcome& outcome, trispike_report* report) {
  if (report != nullptr) {
    *report = outcome.report;
    ++report->first_solve;
    ++report->first_failed;
  }
  return outcome.code(function, 1);
}

template <class Object>
Object& created(const char* function, Object* handle) {
  if (handle == nullptr) refuse<c::OutOfOrder>(function, "the object has not been created");
  return *handle;
}

/// The body of a subroutine that creates an object. It first frees the one that the handle had.
template <class Object, class Make>
void recreate(const char* function, Object** handle, Descriptor info, const Make& make) {
  answer(function, info, [&] {
    delete std::exchange(*handle, nullptr);
    *handle = make().release();
    return TRISPIKE_OK;
  });
}

}  // namespace trispike::detail::fortran
