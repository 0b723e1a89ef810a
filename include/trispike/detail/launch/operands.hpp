// A call's Views without their types, and the checks on them.
#pragma once

#include <trispike/detail/float_modes.hpp>
#include <trispike/detail/form/sources.hpp>
#include <trispike/options.hpp>

#include <array>

namespace trispike::detail {

inline constexpr int max_rank = system_axes + 1;

/// Past the rank, extents are 1. Strides count elements. What is no array has rank 0.
struct Operand {
  const void* data = nullptr;
  int element_bytes = 0;
  int rank = 0;
  std::array<Index, max_rank> extent{1, 1, 1, 1};
  std::array<Index, max_rank> stride{};

  Index size() const { return extent[0] * extent[1] * extent[2] * extent[3]; }
  /// A diagonal of rank 1 has its rows along its one axis.
  int own_axis(int row_axis) const { return rank == 1 ? 0 : row_axis; }
};

template <class View>
Operand operand_of([[maybe_unused]] const View& view) {
  if constexpr (Kokkos::is_view_v<View>) {
    Operand operand{view.data(), sizeof(typename View::value_type), static_cast<int>(View::rank)};
    for (int axis = 0; axis < operand.rank; ++axis) {
      operand.extent[axis] = static_cast<Index>(view.extent(axis));
      operand.stride[axis] = static_cast<Index>(view.stride(axis));
    }
    return operand;
  } else {
    return {};
  }
}

/// A diagonal, or the shift.
struct Part : Operand {
  SourceKind kind = SourceKind::absent;
  Kokkos::complex<double> constant = 0;
};

template <class Scalar, class Given>
Part part_of(const Given& given) {
  Part part{operand_of(given), kind_of<Scalar, Given>};
  if constexpr (is_number<Given>) {
    const DefaultFloatModes modes(given);
    part.constant = modes.settled(Kokkos::complex<double>(static_cast<Scalar>(given)));
  }
  return part;
}

struct MatrixOperands {
  Part dl, d, du, shift;
  Operand lengths;
  unsigned traits = 0;
  Pin pin;

  /// The same, transposed or conjugated by these traits.
  MatrixOperands toggled(unsigned changed) const {
    return {dl, d, du, shift, lengths, traits ^ changed, pin};
  }
};

template <class Scalar, class Matrix>
MatrixOperands operands_of(const Matrix& A) {
  return {part_of<Scalar>(A.dl),
          part_of<Scalar>(A.d),
          part_of<Scalar>(A.du),
          part_of<Scalar>(A.shift),
          operand_of(A.lengths),
          Matrix::traits,
          A.pin};
}

/// What a plan is made for.
struct Shape {
  int rank = 0;
  std::array<Index, max_rank> extent{1, 1, 1, 1};
  Options options;
  bool one_matrix = false;  ///< Whether the matrix that it was made with is shared by all systems
  bool judges_size = true;  ///< See Systems

  Index rows() const { return extent[options.axis]; }
  Index systems() const {
    Index count = 1;
    for (int axis = 0; axis < rank; ++axis) count *= axis == options.axis ? 1 : extent[axis];
    return count;
  }
  bool empty() const { return rows() == 0 || systems() == 0; }
};

/// The user's call and its two vectors, as messages name them.
struct CallNames {
  const char* function;
  const char* input = "f";
  const char* output = "x";
  bool may_be_in_place = true;
};

// Each throws std::invalid_argument, with a message that starts with the function's name.
Shape checked_shape(const CallNames& names, const MatrixOperands& matrix, const Operand& x,
                    const Options& options);
void check_not_empty(const CallNames& names, const Shape& shape);
void check_pin(const CallNames& names, const MatrixOperands& matrix, Index rows, Index systems);
void check_matrix(const CallNames& names, const MatrixOperands& matrix, const Shape& shape);
void check_solve(const CallNames& names, const Shape& shape, const MatrixOperands& matrix, const Operand& f,
                 const Operand& x);
/// The shape of an x that differs from the planned one at most in having no more systems.
Shape checked_shape_within(const CallNames& names, const Shape& planned, const Operand& x);
/// Gives the subset with its axis settled.
Subset checked_subset(const CallNames& names, const Shape& shape, Subset subset);
void check_room(const CallNames& names, std::size_t needed_bytes, std::size_t bytes);

/// Whether two arrays have an element, or part of one, in common.
bool share_memory(const Operand& one, const Operand& other);
/// Whether two indices of an array name the same element.
bool overlaps_itself(const Operand& array);

/// A shift as an array of x's rank with one row; of rank 0 if its extents do not suit x.
Operand shift_as_diagonal(const Operand& shift, const Shape& shape);

/// An array of these extents without gaps, whose axes follow in memory as those of `order` do.
Operand dense_like(Operand array, const Operand& order);

}  // namespace trispike::detail
