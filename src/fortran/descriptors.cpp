#include "descriptors.hpp"

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace trispike::detail::fortran {
namespace {

bool is_one_integer(Descriptor given) {
  return given->rank == 0 && given->base_addr != nullptr &&
         (given->type == CFI_type_int32_t || c::is_integer_type(type_of(given)));
}

}  // namespace

void describe(const char* function, const char* name, Descriptor given, trispike_array& array) {
  if (given == nullptr) {
    array.data = nullptr;
    array.type = array.rank = 0;
    return;
  }
  array.data = given->base_addr;
  array.type = type_of(given);
  array.rank = static_cast<unsigned char>(given->rank);
  if (array.type < 0) refuse(function, name, " is not real, complex or integer, of 32 or 64 bits");
  if (array.rank > TRISPIKE_MAX_RANK) refuse(function, name, " has rank ", array.rank, ", which is too high");
  const int size_bits = std::countr_zero(given->elem_len);
  for (int dimension = 0; dimension < array.rank; ++dimension) {
    const CFI_index_t extent = given->dim[dimension].extent,
                      bytes = extent > 1 ? given->dim[dimension].sm : 0;
    if (extent == -1 && dimension == array.rank - 1)
      refuse(function, name, " has an assumed size; pass a section with an upper bound");
    if (bytes < 0) refuse(function, name, " runs backwards along dimension ", dimension + 1, "; pass a copy");
    if ((bytes >> size_bits << size_bits) != bytes)
      refuse(function, "the elements of ", name, " are ", bytes,
             " bytes apart, which is no multiple of their size; pass a copy");
    // gfortran may give an empty dimension a negative extent.
    array.extents[array.rank - 1 - dimension] = std::max<CFI_index_t>(extent, 0);
    array.strides[array.rank - 1 - dimension] =
        std::max<CFI_index_t>(given->dim[dimension].sm, 0) >> size_bits;
  }
}

int64_t read_integer(const char* function, const char* name, Descriptor given) {
  if (!is_one_integer(given)) refuse(function, name, " must be one integer, of 32 or 64 bits");
  return given->elem_len == sizeof(int32_t) ? *static_cast<const int32_t*>(given->base_addr)
                                            : *static_cast<const int64_t*>(given->base_addr);
}

int read_int(const char* function, const char* name, Descriptor given) {
  const int64_t value = read_integer(function, name, given);
  if (!std::in_range<int>(value)) refuse(function, name, " is ", value, ", which is out of range");
  return static_cast<int>(value);
}

int64_t read_index(const char* function, const char* name, Descriptor given) {
  const int64_t value = read_integer(function, name, given);
  if (value < 1) refuse(function, name, " is ", value, ", but counts from 1");
  return value - 1;
}

bool read_logical(const char* function, const char* name, Descriptor given) {
  // The standard has a code for only one kind of logical, and some compilers give the other kinds the
  // codes of integers.
  if (given->rank != 0 || given->base_addr == nullptr || c::is_scalar_type(type_of(given)))
    refuse(function, name, " must be one logical");
  const auto* const bytes = static_cast<const char*>(given->base_addr);
  return std::any_of(bytes, bytes + given->elem_len, [](char byte) { return byte != 0; });
}

void check_info(const char* function, Descriptor info) {
  if (is_one_integer(info)) return;
  std::fprintf(stderr, "%s: info must be one integer, of 32 or 64 bits\n", function);
  std::abort();
}

void explain_refusal() {
  std::string& message = c::last_error();
  for (const char* words : {"extents", " axis ", "the pin"}) {
    if (message.find(words) == std::string::npos) continue;
    message += " (as in C, this lists the last dimension first, and counts from 0)";
    return;
  }
}

}  // namespace trispike::detail::fortran
