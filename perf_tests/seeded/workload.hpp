// A case's arrays in the default execution space's memory. Their scalar type is a value and not a template
// parameter, so that the kernels that fill and check them are compiled once.
#pragma once

#include <memory>

#include "case.hpp"

namespace perf::seeded {

/// Strides count elements.
struct Array {
  char* data = nullptr;    ///< The first element inside the halo
  char* memory = nullptr;  ///< The start of the halo, aligned as an allocation is
  Index bytes = 0;         ///< From `memory` on, and a multiple of that alignment
  gallery::Kind scalar{};
  struct {
    Index outer, row, inner;
    Index component, column;  ///< Within a block
    Index diagonal;
  } stride{};

  char* diagonal(int which) const { return data + which * stride.diagonal * scalar.bytes(); }
};

/// Kernels capture this.
struct Arrays {
  Array matrix, shifts;             ///< These and the lengths follow one another in memory.
  std::int32_t* lengths = nullptr;  ///< Of a ragged matrix
  Array f, x;                       ///< For multiply, the input and the product
};

class Workload {
 public:
  /// Fills the matrix and f, and sets x to zero. Throws DoesNotFit.
  explicit Workload(const Case& given);

  const Case& drawn() const { return drawn_; }
  const Arrays& arrays() const { return arrays_; }
  /// What a call takes as f
  const Array& input() const { return drawn_.in_place ? arrays_.x : arrays_.f; }
  /// Undoes a call in place.
  void restore_input() const;

 private:
  Case drawn_;
  Arrays arrays_;
  std::shared_ptr<void> memory_;
};

/// Whether the default execution space is a CPU's.
bool runs_on_host();

}  // namespace perf::seeded
