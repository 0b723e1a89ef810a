// Turns the structs of trispike.h into operands. It checks at run time what C++ checks in the types.
#pragma once

#include <trispike/detail/arguments/wide_checks.hpp>

#include "arrays.hpp"

namespace trispike::detail::c {

inline constexpr int method_flags = TRISPIKE_GIVENS | TRISPIKE_SPIKE_CR | TRISPIKE_MONOTONE;
inline constexpr int option_flags = TRISPIKE_DEVICE | TRISPIKE_REPRODUCIBLE | method_flags;
inline constexpr int matrix_flags = TRISPIKE_PERIODIC | TRISPIKE_TRANSPOSED | TRISPIKE_CONJUGATED;

inline bool has_halved_bands(int form) {
  return form == TRISPIKE_SYMMETRIC_BANDED || form == TRISPIKE_HERMITIAN_BANDED;
}

inline bool has_bands(int form) {
  return form == TRISPIKE_BANDED || form == TRISPIKE_LAPACK_BANDED || has_halved_bands(form);
}

/// Throws if `flags` has a bit outside `known`, or two that exclude one another.
void check_flags(const char* function, const char* name, int flags, int known);

/// Throws if either half-width is negative, or so large that counting the bands would overflow.
void check_half_widths(const char* function, int64_t below, int64_t above);

/// What all arrays of a call must suit.
struct Target {
  int scalar;
  bool on_device;
};

/// A call's checked options.
struct Settings {
  Target target;
  Options options;
  void* stream;
};

/// `known_flags` may add those of MPI to option_flags.
Settings settings_of(const CallNames& names, const trispike_array& x, const trispike_options& options,
                     int known_flags = option_flags);

Operand vector_of(const char* function, const char* name, const trispike_array& array, Target target);

/// The x from which an object is made. Only its layout counts, so it may be the host's copy of a GPU's array.
inline Operand layout_of_x(const char* function, trispike_array x, Target target) {
  x.data = nullptr;
  return vector_of(function, "x", x, target);
}

/// A call's input and output. A null f stands for x.
struct Vectors {
  Operand x, f;

  Vectors(const CallNames& names, const trispike_array* given_f, const trispike_array& given_x, Target target)
      : x(vector_of(names.function, names.output, given_x, target)),
        f(given_f == nullptr ? x : vector_of(names.function, names.input, *given_f, target)) {
    if (f.rank != x.rank)
      refuse(names.function, names.input, " has rank ", f.rank, ", but ", names.output, " has rank ", x.rank);
  }
};

/// The operands of a matrix in any form. They are so large that copying them would slow a small solve.
class AnyMatrix {
 public:
  AnyMatrix(const char* function, const trispike_matrix& A, Target target);
  /// A matrix without entries that has the form and the widths of A, and suits x. A may be null.
  AnyMatrix(const char* function, const trispike_matrix* A, const Operand& x, const Options& options);

  bool is_wide() const { return is_wide_; }
  const MatrixOperands& tridiagonal() const { return tridiagonal_; }
  const WideOperands& wide() const { return wide_; }

 private:
  bool is_wide_;
  union {
    MatrixOperands tridiagonal_;
    WideOperands wide_;
  };
};

inline Subset subset_of(const trispike_subset* subset) {
  return subset == nullptr ? Subset{} : Subset{subset->first, subset->step, subset->axis};
}

}  // namespace trispike::detail::c
