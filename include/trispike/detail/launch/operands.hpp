// A call's Views without their types, the checks on them, and their conversion for the kernels.
#pragma once

#include <trispike/detail/tile/problem.hpp>
#include <trispike/options.hpp>

#include <array>

namespace trispike::detail {

inline constexpr int max_rank = system_axes + 1;

/// Past the rank, extents are 1. Strides count elements.
struct Operand {
  const void* data = nullptr;
  int element_bytes = 0;
  int rank = 0;
  std::array<Index, max_rank> extent{1, 1, 1, 1};
  std::array<Index, max_rank> stride{};
};

template <class View>
Operand operand_of(const View& view) {
  Operand operand{view.data(), sizeof(typename View::value_type), static_cast<int>(View::rank)};
  for (int axis = 0; axis < operand.rank; ++axis) {
    operand.extent[axis] = static_cast<Index>(view.extent(axis));
    operand.stride[axis] = static_cast<Index>(view.stride(axis));
  }
  return operand;
}

struct MatrixOperands {
  Operand dl, d, du;
  Operand lengths;  ///< Of rank 0 unless the batch is ragged
};

/// What a plan is made for.
struct Shape {
  int rank = 0;
  std::array<Index, max_rank> extent{1, 1, 1, 1};
  Options options;

  Index rows() const { return extent[options.axis]; }
  Index systems() const {
    Index count = 1;
    for (int axis = 0; axis < rank; ++axis) count *= axis == options.axis ? 1 : extent[axis];
    return count;
  }
};

// Each throws std::invalid_argument, with a message that starts with the function's name.
Shape checked_shape(const char* function, const MatrixOperands& matrix, const Operand& x,
                    const Options& options);
void check_solve(const char* function, const Shape& shape, const MatrixOperands& matrix, const Operand& f,
                 const Operand& x);

/// Whether two arrays have an element, or part of one, in common.
bool share_memory(const Operand& one, const Operand& other);
/// Whether two indices of an array name the same element.
bool overlaps_itself(const Operand& array);

/// Checked operands as the kernels take them, with the systems in x's memory order.
template <class Scalar>
Problem<Scalar> make_problem(const Shape& shape, const MatrixOperands& matrix, const Operand& f,
                             const Operand& x, Status* status);

}  // namespace trispike::detail
