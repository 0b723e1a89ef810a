// Three diagonals of blocks of a matrix in block compressed rows.
#pragma once

#include <trispike/detail/kokkos_kernels/sparse_lines.hpp>
#include <trispike/detail/views/wide_matrix.hpp>

namespace trispike::detail {

template <class Bsr>
struct SparseBlockLines {
  using Scalar = typename Bsr::non_const_value_type;

  /// By diagonal, block row, and a block's row and column
  Kokkos::View<Scalar****, Kokkos::LayoutRight, typename Bsr::memory_space> blocks;

  SparseBlockLines() = default;

  template <class Exec>
  SparseBlockLines(const Exec& exec, const Bsr& matrix)
      : blocks(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::blocks"), 3, matrix.numRows(),
               matrix.blockDim(), matrix.blockDim()) {}

  /// Kokkos Kernels stores each block row by row.
  template <class Exec>
  void extract(const Exec& exec, const Bsr& matrix, std::int64_t stride) const {
    const std::int64_t m = matrix.blockDim();
    for_each_item(
        "trispike::extract_lines", exec, matrix.numRows() * m * m, KOKKOS_CLASS_LAMBDA(std::int64_t item) {
          const std::int64_t i = item / (m * m), entry = item % (m * m);
          for (int diagonal = 0; diagonal < 3; ++diagonal) {
            Scalar sum = 0;
            for (auto k = matrix.graph.row_map(i); k < matrix.graph.row_map(i + 1); ++k) {
              if (matrix.graph.entries(k) - i == (diagonal - 1) * stride)
                sum += matrix.values(k * m * m + entry);
            }
            blocks(diagonal, i, entry / m, entry % m) = sum;
          }
        });
  }

  /// A line for each value of the second index.
  template <class Vector>
  auto table(const Vector& vector, std::int64_t stride) const {
    return Kokkos::View<typename Vector::value_type***, Kokkos::LayoutRight, typename Bsr::memory_space>(
        vector.data(), blocks.extent(1) / stride, stride, blocks.extent(2));
  }

  auto matrix(std::int64_t stride) const {
    const auto part = [&](int diagonal) {
      return decltype(blocks)(blocks.data() + diagonal * (blocks.size() / 3), blocks.extent(1) / stride,
                              stride, blocks.extent(2), blocks.extent(3));
    };
    return make_wide<WideKind::blocks>(1, 1, None{}, part(0), part(1), part(2), None{});
  }
};

}  // namespace trispike::detail
