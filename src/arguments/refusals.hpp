// The wording of refusals, and the checks on memory that every kind of matrix gets. An Array is as in
// overlap.hpp, and also has a rank.
#pragma once

#include <trispike/detail/arguments/checks.hpp>
#include <trispike/detail/arguments/overlap.hpp>

#include <sstream>
#include <stdexcept>

namespace trispike::detail {

struct Tuple {
  int rank;
  const Index* values;

  friend std::ostream& operator<<(std::ostream& out, const Tuple& tuple) {
    for (int axis = 0; axis < tuple.rank; ++axis) out << (axis == 0 ? "(" : ", ") << tuple.values[axis];
    return out << ")";
  }
};

template <class Array>
Tuple extents(const Array& array) {
  return {array.rank, std::data(array.extent)};
}

template <class Array>
std::string placement(const Array& array) {
  std::ostringstream out;
  out << "(at " << array.data << ", extents " << extents(array) << ", strides "
      << Tuple{array.rank, std::data(array.stride)} << ")";
  return out.str();
}

template <class... Words>
[[noreturn]] void refuse(const CallNames& names, const Words&... words) {
  std::ostringstream message;
  message << names.function << ": ";
  (message << ... << words);
  throw std::invalid_argument(message.str());
}

template <class Array>
void check_has_memory(const CallNames& names, const char* name, const Array& array) {
  if (array.rank > 0 && array.data == nullptr && !is_empty(array))
    refuse(names, name, " has extents ", extents(array), " but no memory");
}

template <class Array>
void check_apart(const CallNames& names, const Array& x, const char* name, const Array& input) {
  if (input.rank > 0 && share_memory(x, input))
    refuse(names, names.output, " ", placement(x), " overlaps ", name, " ", placement(input));
}

/// Whether two arrays with equal extents are the same elements in the same order.
inline bool same_elements(const Operand& f, const Operand& x) {
  bool same = f.data == x.data;
  for (int axis = 0; axis < x.rank; ++axis)
    same = same && (x.extent[axis] == 1 || f.stride[axis] == x.stride[axis]);
  return same;
}

/// What the user calls the ends of a ragged matrix.
inline const char* name_of_ends(const Bounds<Operand>& bounds) {
  return bounds.begins.rank > 0 ? "ends" : "lengths";
}

/// Checks that f and x have the extents of `planned`.
void check_vector_extents(const CallNames& names, const Operand& planned, const Operand& f, const Operand& x);

/// Checks that f and x, which are not empty, have memory and obey the rules on aliasing.
void check_vector_memory(const CallNames& names, const Operand& f, const Operand& x);

}  // namespace trispike::detail
