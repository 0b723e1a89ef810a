// The tridiagonal part of a sparse matrix, and the preconditioner made of it.
#include <gtest/gtest.h>

#include <gallery/judge.hpp>
#include <gallery/views.hpp>
#include <trispike/kokkos_kernels.hpp>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Device = Kokkos::Device<Exec, Exec::memory_space>;
using Scalar = Kokkos::complex<double>;
using Crs = KokkosSparse::CrsMatrix<Scalar, int, Device, void, int>;
using gallery::to_vector;
using gallery::to_view;
using gallery::Vector;

constexpr gallery::Number j{0, 1};

/// [4 1 j 0; 0 5 0 2; 3 7 6 0; 0 1 0 8], out of order, and with the 4 in two parts
Crs example(int columns = 4) {
  return {"example",
          4,
          columns,
          11,
          to_view<Scalar>({j, 3, 1, 1, 2, 5, 6, 7, 3, 8, 1}),
          to_view<int>({0, 4, 6, 9, 11}),
          to_view<int>({2, 0, 1, 0, 3, 1, 2, 1, 0, 3, 1})};
}

TEST(TridiagonalPart, TakesEntriesInAnyOrderAndSumsRepeats) {
  const auto A = trispike::tridiagonal_part(Exec(), example());
  EXPECT_EQ(to_vector(A.dl), (Vector{0, 0, 7, 0}));
  EXPECT_EQ(to_vector(A.d), (Vector{4, 5, 6, 8}));
  EXPECT_EQ(to_vector(A.du), (Vector{1, 0, 0, 0}));
  EXPECT_EQ(trispike::tridiagonal_part(Exec(), Crs()).d.size(), 0U);
}

TEST(LinePreconditioner, AppliesEachOperationAlongAStride) {
  const trispike::LinePreconditioner preconditioner(example(), 2);
  for (const auto& [op, f] :
       {std::pair{"N", Vector{4.0 + j, 7, 9, 9}}, {"T", {7, 6, 6.0 + j, 10}}, {"C", {7, 6, 6.0 - j, 10}}}) {
    const auto y = to_view<Scalar>(Vector(4, NAN));
    preconditioner.apply(to_view<Scalar>(f), y, op);
    EXPECT_LE(gallery::forward_error(to_vector(y), Vector(4, 1)), 1e-15) << op;
    preconditioner.apply(to_view<Scalar>(f), y, op, 2, 3);
    EXPECT_LE(gallery::forward_error(to_vector(y), Vector(4, 5)), 1e-15) << op;
  }
}

TEST(LinePreconditioner, ThrowsForASingularLineAndLeavesYAlone) {
  const Crs matrix = example();
  trispike::LinePreconditioner preconditioner(matrix);
  const auto x = to_view<Scalar>({5, 5, 13, 8});
  preconditioner.apply(x, x);
  const Vector solved = to_vector(x);
  EXPECT_LE(gallery::forward_error(solved, Vector(4, 1)), 1e-15);
  Kokkos::deep_copy(matrix.values, 0);
  preconditioner.compute();
  EXPECT_THROW(preconditioner.apply(x, x), std::runtime_error);
  EXPECT_EQ(to_vector(x), solved);
}

TEST(LinePreconditioner, RefusesWhatDoesNotFit) {
  EXPECT_THROW(trispike::tridiagonal_part(Exec(), example(5)), std::invalid_argument);
  for (const int stride : {0, 3})
    EXPECT_THROW(trispike::LinePreconditioner(example(), stride), std::invalid_argument);
  const trispike::LinePreconditioner preconditioner(example());
  const auto three = to_view<Scalar>({1, 2, 3}), four = to_view<Scalar>({1, 2, 3, 4});
  EXPECT_THROW(preconditioner.apply(three, four), std::invalid_argument);
  EXPECT_THROW(preconditioner.apply(four, four, "X"), std::invalid_argument);
}

// With blocks of 2, that matrix is one line of two blocks, or two lines of one.
TEST(BlockLinePreconditioner, SolvesWithTheBlocksAlongItsLines) {
  using Bsr = KokkosSparse::Experimental::BsrMatrix<Scalar, int, Device, void, int>;
  const auto values = to_view<Scalar>({j, 0, 0, 2, 4, 1, 0, 5, 3, 7, 0, 1, 6, 0, 0, 8});
  const Bsr matrix("blocks", 2, 2, 4, values, to_view<int>({0, 2, 4}), to_view<int>({1, 0, 0, 1}), 2);
  const auto expect_ones = [](const auto& lines, const Vector& f, const char* op) {
    const auto y = to_view<Scalar>(f);
    lines.apply(y, y, op);
    EXPECT_LE(gallery::forward_error(to_vector(y), Vector(4, 1)), 1e-14) << op;
  };
  trispike::BlockLinePreconditioner whole(matrix), apart(matrix, 2);
  expect_ones(whole, {5.0 + j, 7, 16, 9}, "N");
  expect_ones(whole, {7, 14, 6.0 - j, 10}, "C");
  expect_ones(apart, {5, 5, 6, 8}, "N");
  Kokkos::deep_copy(values, 0);
  whole.compute();
  EXPECT_THROW(expect_ones(whole, {1, 1, 1, 1}, "N"), std::runtime_error);
  EXPECT_THROW(trispike::BlockLinePreconditioner(matrix, 3), std::invalid_argument);
}

}  // namespace
