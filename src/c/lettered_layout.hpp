// The arrays of the calls with a letter, which the caller describes by numbers and flags.
#pragma once

#include <trispike/trispike.h>

#include <array>

namespace trispike::detail::c {

/// The form of a matrix, and its widths.
struct Widths {
  int form = TRISPIKE_TRIDIAGONAL;
  int64_t below = 0, above = 0;
  int64_t unused_bands = 0;  ///< The bands that gbsv keeps for its fill-in
  int64_t block = 1;
};

class LetteredLayout {
 public:
  /// In the order of the bits TRISPIKE_DL to TRISPIKE_X
  enum Array { dl, d, du, f, x, array_count };

  LetteredLayout(const char* function, int scalar, int64_t rows, int64_t systems, int flags,
                 const Widths& widths = {});

  void set_strides(const char* function, int arrays, int64_t row_stride, int64_t system_stride);

  bool has(int flag) const { return (flags_ & flag) != 0; }
  int scalar() const { return scalar_; }
  const Widths& widths() const { return widths_; }

  /// The extents and strides of an array, without its memory. The bands include the unused ones.
  trispike_array array(Array which) const;
  /// The matrix without its arrays.
  trispike_matrix form() const;
  trispike_options options(void* stream) const;

 private:
  struct Strides {
    int64_t row, system;
  };

  int scalar_, flags_;
  int64_t rows_, systems_;
  Widths widths_;
  std::array<Strides, array_count> strides_{};
};

}  // namespace trispike::detail::c
