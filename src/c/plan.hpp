// The plan behind every solve from C. Each method takes the name of the C function, for its messages.
#pragma once

#include <optional>

#include "solver.hpp"

namespace trispike::detail::c {

/// The shape of a matrix that is not tridiagonal.
struct Widths {
  WideKind kind;
  Index below = 1, above = 1;
  Index unused_bands = 0;  ///< Those that gbsv keeps for its fill-in
  Index block = 1;
};

class Plan {
 public:
  /// dl, d, du, f and x, in the order of their bits
  static constexpr int array_count = 5;
  using Pointers = std::array<const void*, array_count>;

  Plan(const char* function, int scalar, Index rows, Index systems, int flags, void* stream,
       const std::optional<Widths>& widths = std::nullopt);

  void set_strides(const char* function, int arrays, Index row_stride, Index system_stride);
  void enqueue(const CallNames& names, int scalar, const Pointers& pointers);
  int wait(const char* function, int* statuses) const;

 private:
  struct Strides {
    Index row, system;
  };

  bool has(int flag) const { return (flags_ & flag) != 0; }
  Operand operand(const CallNames& names, int array, const Pointers& pointers) const;

  void enqueue_wide(const CallNames& names, const Widths& widths, unsigned traits,
                    const Pointers& pointers) const;

  std::optional<Widths> widths_;
  int scalar_, flags_;
  Index rows_, systems_;
  std::array<Strides, array_count> strides_{};
  bool has_solved_ = false;
  std::unique_ptr<const Solver> solver_;
};

}  // namespace trispike::detail::c
