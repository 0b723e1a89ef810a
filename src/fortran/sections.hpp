// The arrays that Fortran passes to a call with a letter, which also gives their strides.
//
// The strides of a section with gaps can be read in two ways: as distances in memory, or as distances in a
// packed copy, which is what LAPACK would get. This takes the reading that stays inside the section, and
// refuses if neither does, or if both do and they name different elements.
#pragma once

#include <c/lettered_calls.hpp>
#include <vector>

#include "descriptors.hpp"

namespace trispike::detail::fortran {

class Sections final : public c::Locator {
 public:
  using Which = c::LetteredLayout::Array;
  using Descriptors = std::array<Descriptor, c::LetteredLayout::array_count>;

  Sections(const char* function, const Descriptors& given) : function_(function), given_(given) {}

  const void* locate(Which which, const char* name, const trispike_array& wanted, bool on_device) override;
  /// Unpacks x, if it was packed. A solve on the host is complete when its call returns.
  void write_back();

 private:
  const char* function_;
  Descriptors given_;
  std::array<std::vector<char>, c::LetteredLayout::array_count> copies_;
};

}  // namespace trispike::detail::fortran
