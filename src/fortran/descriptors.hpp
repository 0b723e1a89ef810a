// Reads Fortran's descriptors. Nearly every argument arrives as one, so that it may have any type, kind and
// rank. An argument that is not present is null.
#pragma once

#include <ISO_Fortran_binding.h>

#include <c/arrays.hpp>

namespace trispike::detail::fortran {

using c::refuse;
using Descriptor = const CFI_cdesc_t*;

/// A type of trispike.h, or -1.
inline int type_of(Descriptor given) {
  const CFI_type_t type = given->type;
  if (type == CFI_type_double) return TRISPIKE_DOUBLE;
  if (type == CFI_type_float) return TRISPIKE_FLOAT;
  if (type == CFI_type_double_Complex) return TRISPIKE_COMPLEX_DOUBLE;
  if (type == CFI_type_float_Complex) return TRISPIKE_COMPLEX_FLOAT;
  // Some compilers have a code for each of C's names of one kind.
  constexpr std::array<CFI_type_t, 5> integers{CFI_type_int32_t, CFI_type_int64_t, CFI_type_int,
                                               CFI_type_long, CFI_type_long_long};
  if (std::ranges::find(integers, type) == integers.end()) return -1;
  return given->elem_len == sizeof(int32_t) ? TRISPIKE_INT32 : TRISPIKE_INT64;
}

/// Describes an array with its dimensions in reverse order. C's order of elements, and so of systems, is
/// then Fortran's. The axes beyond the rank are left as they were, since setting them to zero would slow
/// a small solve.
void describe(const char* function, const char* name, Descriptor given, trispike_array& array);

/// An array argument as the C interface takes it.
class Array {
 public:
  Array(const char* function, const char* name, Descriptor given) : is_present_(given != nullptr) {
    describe(function, name, given, array_);
  }

  const trispike_array& operator*() const { return array_; }
  /// Null if the argument is not present.
  const trispike_array* get() const { return is_present_ ? &array_ : nullptr; }

 private:
  trispike_array array_;
  bool is_present_;
};

int64_t read_integer(const char* function, const char* name, Descriptor given);
/// Reads an integer that C takes as an int, and refuses a value outside that range.
int read_int(const char* function, const char* name, Descriptor given);
/// Reads an index that counts from 1, and returns it counted from 0.
int64_t read_index(const char* function, const char* name, Descriptor given);
bool read_logical(const char* function, const char* name, Descriptor given);

/// `flag` if the argument is present and true, and otherwise 0.
inline int flag_if(const char* function, const char* name, Descriptor given, int flag) {
  return given != nullptr && read_logical(function, name, given) ? flag : 0;
}

/// Stops the program if `info` is no integer, since nothing could then be reported.
void check_info(const char* function, Descriptor info);
/// Adds to a refusal how its numbers are counted, if that differs from Fortran's way.
void explain_refusal();

inline void set_info(Descriptor info, int code) {
  if (info->elem_len == sizeof(int32_t)) {
    *static_cast<int32_t*>(info->base_addr) = code;
  } else {
    *static_cast<int64_t*>(info->base_addr) = code;
  }
}

/// The body of a subroutine that passes arrays in reverse order. It sets `info` to the code of `body`.
template <class Body>
void answer(const char* function, Descriptor info, const Body& body) {
  check_info(function, info);
  const int code = c::while_running(function, body);
  if (code == TRISPIKE_ERROR_ARGUMENT) explain_refusal();
  set_info(info, code);
}

}  // namespace trispike::detail::fortran
