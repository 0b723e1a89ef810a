// The bodies of the subroutines of trispike_elliptic.F90. The build makes their definitions from
// the C header.
#pragma once

#include <trispike/trispike_elliptic.h>

#include <vector>

#include "descriptors.hpp"

namespace trispike::detail::fortran {

/// The optional indices of elements, counted from 0.
class Indices {
 public:
  Indices(const char* function, const char* name, Descriptor given) : given_(function, name, given) {
    const trispike_array& own = *given_;
    if (!c::is_integer_type(own.type) || own.rank > 1 || own.data == nullptr) return;  // C refuses these.
    values_.resize(c::size_of(own));
    for (int64_t i = 0; i < std::ssize(values_); ++i)
      values_[i] = std::max<int64_t>(c::integer_at(own, i), 0) - 1;
    shifted_ = {values_.data(), TRISPIKE_INT64, own.rank, {std::ssize(values_)}, {1}};
  }

  const trispike_array* get() const { return c::is_absent(shifted_) ? given_.get() : &shifted_; }

 private:
  Array given_;
  std::vector<int64_t> values_;
  trispike_array shifted_{};
};

}  // namespace trispike::detail::fortran
