// Three diagonals of a matrix in compressed rows, and the checks of the calls that take one.
#pragma once

#include <trispike/detail/backend/parallel_loops.hpp>
#include <trispike/options.hpp>

#include <Kokkos_Core.hpp>

#include <cctype>
#include <stdexcept>
#include <string>

namespace trispike::detail {

template <class Crs>
struct SparseLines {
  using Scalar = typename Crs::non_const_value_type;
  using Vector = Kokkos::View<Scalar*, typename Crs::memory_space>;

  Vector dl, d, du;

  SparseLines() = default;

  template <class Exec>
  SparseLines(const Exec& exec, const Crs& matrix) {
    for (Vector* diagonal : {&dl, &d, &du})
      *diagonal = Vector(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::diagonal"),
                         matrix.numRows());
  }

  template <class Exec>
  void extract(const Exec& exec, const Crs& matrix, std::int64_t stride) const {
    for_each_item(
        "trispike::extract_lines", exec, d.size(), KOKKOS_CLASS_LAMBDA(std::int64_t i) {
          Scalar lower = 0, diagonal = 0, upper = 0;
          for (auto k = matrix.graph.row_map(i); k < matrix.graph.row_map(i + 1); ++k) {
            const std::int64_t distance = matrix.graph.entries(k) - i;
            if (distance == -stride) lower += matrix.values(k);
            if (distance == 0) diagonal += matrix.values(k);
            if (distance == stride) upper += matrix.values(k);
          }
          dl(i) = lower;
          d(i) = diagonal;
          du(i) = upper;
        });
  }
};

/// y = alpha x + beta y, where a beta of zero leaves y unread.
template <class Exec, class Scalar, class X, class Y>
void combine(const Exec& exec, Scalar alpha, const X& x, Scalar beta, const Y& y) {
  for_each_item(
      "trispike::combine", exec, y.size(), KOKKOS_LAMBDA(std::int64_t i) {
        y(i) = beta == Scalar(0) ? alpha * x(i) : alpha * x(i) + beta * y(i);
      });
}

template <class Crs>
void check_lines(const std::string& function, const Crs& matrix, std::int64_t stride) {
  const std::string rows = std::to_string(matrix.numRows());
  if (matrix.numRows() != matrix.numCols()) {
    throw std::invalid_argument(function + ": the matrix has " + rows + " rows, but " +
                                std::to_string(matrix.numCols()) + " columns");
  }
  if (stride < 1 || matrix.numRows() % stride != 0) {
    throw std::invalid_argument(function + ": the stride is " + std::to_string(stride) +
                                ", which does not divide " + rows + " rows");
  }
}

inline Transpose checked_operation(const char* function, const char* op, std::size_t x_size,
                                   std::size_t y_size, std::size_t rows) {
  if (x_size != rows || y_size != rows) {
    throw std::invalid_argument(function + (": X has " + std::to_string(x_size)) + " entries and Y " +
                                std::to_string(y_size) + ", but the matrix has " + std::to_string(rows) +
                                " rows");
  }
  const int letter = std::toupper(static_cast<unsigned char>(op[0]));
  if (letter == 'N') return Transpose::No;
  if (letter == 'T') return Transpose::Yes;
  if (letter == 'C' || letter == 'H') return Transpose::Conjugate;
  throw std::invalid_argument(function + (": op is \"" + std::string(op)) + "\", but needs to be N, T or C");
}

/// Throws if a line failed. Line k starts at row k.
inline void check_solved(const char* function, const Report& report) {
  if (report.ok()) return;
  throw std::runtime_error(function + (": the line through row " + std::to_string(report.first_failed)) +
                           " failed: " + to_string(report.first_status));
}

}  // namespace trispike::detail
