// Recognises one plain tridiagonal system in Fortran's descriptors, so that a small solve need not turn them
// into C's descriptions. Nothing here refuses: what it does not recognise goes on to all the checks.
#pragma once

#include <c/lone_lines.hpp>

#include "descriptors.hpp"

namespace trispike::detail::fortran {

template <class... Arguments>
bool are_absent(const Arguments*... arguments) {
  return (reinterpret_cast<std::uintptr_t>(arguments) | ...) == 0;
}

/// The axis is counted as in C. A null f stands for x, and the lines hold the type of x.
inline LoneLines lone_lines_of(Descriptor dl, Descriptor d, Descriptor du, Descriptor f, Descriptor x,
                               int axis) {
  const int scalar = type_of(x);
  if (dl == nullptr || d == nullptr || du == nullptr || !c::is_scalar_type(scalar)) return {};
  const auto line = [&](const CFI_cdesc_t& array, int own_axis) -> LoneLine {
    const int along = array.rank - 1 - own_axis;
    if (array.type != x->type || array.dim[along].sm != static_cast<CFI_index_t>(array.elem_len)) return {};
    for (int other = 0; other < array.rank; ++other) {
      if (other != along && array.dim[other].extent != 1) return {};
    }
    return c::aligned_line(array.base_addr, array.dim[along].extent, scalar);
  };
  return detail::lone_lines_of(*dl, *d, *du, f != nullptr ? *f : *x, *x, axis, line);
}

}  // namespace trispike::detail::fortran
