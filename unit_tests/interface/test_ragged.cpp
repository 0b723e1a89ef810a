// Every call takes columns from a first to a last layer, and gives what it gives for those layers alone.
#include <trispike/trispike.hpp>

#include "tables.hpp"

namespace ragged_calls {

using Exec = Kokkos::DefaultExecutionSpace;
using Range = std::pair<int, int>;
using support::on_host;

// Arrays are indexed by layer, cell and tracer. The tracers share the matrix and the bounds.
constexpr int layers = 23, cells = 11, tracers = 3, pinned_layer = 6, block = 2;
constexpr Range rows_of[cells] = {{0, 23}, {3, 20}, {6, 7},  {5, 7},   {9, 9},  {7, 23},
                                  {0, 6},  {1, 22}, {4, 15}, {23, 23}, {22, 23}};

/// One entry of each cell's bounds, with the given extents.
template <class Data, class... Extents>
auto bounds(int Range::*which, Extents... extents) {
  Kokkos::View<Data> view("bounds", extents...);
  const auto host = Kokkos::create_mirror_view(view);
  for (int cell = 0; cell < cells; ++cell) host.data()[cell] = rows_of[cell].*which;
  Kokkos::deep_copy(view, host);
  return view;
}

/// Numbers near `mean` in each cell's rows, and `outside` in the others.
template <class Data, class... Extents>
auto field(double mean, double outside, Extents... extents) {
  Kokkos::View<Data, Kokkos::LayoutRight> view("field", layers, cells, extents...);
  const auto host = Kokkos::create_mirror_view(view);
  const int each = (extents * ...);
  for (int i = 0; i < layers * cells * each; ++i) {
    const auto [begin, end] = rows_of[i / each % cells];
    const int layer = i / each / cells;
    host.data()[i] = layer >= begin && layer < end ? mean + std::sin(i + mean) / 4 : outside;
  }
  Kokkos::deep_copy(view, host);
  return view;
}

/// Some rows of some cells, in a View whose type does not depend on which.
struct Part {
  Range rows, of_cells;

  template <class View>
  auto operator()(const View& view) const {
    const auto part = [&](auto... rest) {
      return Kokkos::View<typename View::data_type, Kokkos::LayoutStride>(
          Kokkos::subview(view, rows, of_cells, rest...));
    };
    if constexpr (View::rank == 3) {
      return part(Kokkos::ALL);
    } else if constexpr (View::rank == 4) {
      return part(Kokkos::ALL, Kokkos::ALL);
    } else {
      return part(Kokkos::ALL, Kokkos::ALL, Kokkos::ALL);
    }
  }
};
constexpr Part whole{{0, layers}, {0, cells}};

/// A diagonal that grows with the layer.
struct ByLayer {
  int first;

  KOKKOS_FUNCTION double operator()(std::int64_t row, std::int64_t /*system*/) const {
    return 6.0 + static_cast<double>(first + row);
  }
};

enum class Call { solve, subset, factorisation, transposed_factors, multiply, product, analysis };

/// Returns the reciprocal condition numbers of an analysis.
template <class Matrix, class Factor, class X>
std::vector<double> make_call(Call call, const Matrix& A, const Factor& B, const X& f, const X& x) {
  const Exec exec;
  const trispike::Subset outer_tracers{.first = 0, .step = 2, .axis = 2};
  if (call == Call::solve) {
    EXPECT_TRUE(trispike::solve(exec, A, f, x).ok());
  } else if (call == Call::product) {
    EXPECT_TRUE(trispike::solve(exec, A, trispike::product(B, f), x).ok());
  } else if (call == Call::multiply) {
    trispike::multiply(exec, A, f, x);
  } else if (call == Call::subset) {
    const trispike::Plan plan(exec, A, x);
    plan.solve(exec, A, f, x, outer_tracers);
    EXPECT_TRUE(plan.report(exec).ok());
  } else if (call == Call::analysis) {
    trispike::Analysis analysis(exec, A, x);
    EXPECT_TRUE(analysis.solve(exec, A, f, x).ok());
    const auto figures = on_host(analysis.reciprocal_condition());
    return {figures.data(), figures.data() + figures.size()};
  } else {
    const trispike::Factorisation factors(exec, A, x);
    factors.solve(exec, f, x,
                  {call == Call::factorisation ? trispike::Transpose::No : trispike::Transpose::Yes});
    EXPECT_TRUE(factors.report(exec).ok());
  }
  return {};
}

/// matrix_of(part) is the matrix of some rows and cells. `extents` are those of x after its cells.
template <class Data, class MatrixOf, class... Extents>
void expect_answers_of_rows_alone(const MatrixOf& matrix_of, Extents... extents) {
  const auto f = field<Data>(1, NAN, extents...);
  const auto A = ragged(pinned(matrix_of(whole), pinned_layer), bounds<int**>(&Range::first, cells, 1),
                        bounds<std::int64_t***>(&Range::second, 1, cells, 1));
  for (const Call call : {Call::solve, Call::subset, Call::factorisation, Call::transposed_factors,
                          Call::multiply, Call::product, Call::analysis}) {
    SCOPED_TRACE(static_cast<int>(call));
    const auto x = field<Data>(0, 7, extents...), expected = field<Data>(0, 7, extents...);
    const std::vector<double> conditions =
        make_call(call, A, transposed(matrix_of(whole)), whole(f), whole(x));
    for (int cell = 0; cell < cells; ++cell) {
      const auto [begin, end] = rows_of[cell];
      const Part part{rows_of[cell], {cell, cell + 1}};
      const auto alone = [&](const auto& matrix) {
        return make_call(call, matrix, transposed(matrix_of(part)), part(f), part(expected));
      };
      const std::vector<double> own = begin <= pinned_layer && pinned_layer < end
                                          ? alone(pinned(matrix_of(part), pinned_layer - begin))
                                          : alone(matrix_of(part));
      for (std::size_t tracer = 0; tracer < own.size(); ++tracer)
        EXPECT_NEAR(conditions[std::size_t{tracers} * cell + tracer], own[tracer], 1e-13) << cell;
    }
    const auto found = on_host(x), wanted = on_host(expected);
    for (std::size_t i = 0; i < found.size(); ++i) ASSERT_NEAR(found.data()[i], wanted.data()[i], 1e-13) << i;
  }
}

const auto off_diagonal = [](double mean) { return field<double***>(mean, NAN, 1); };

TEST(Ragged, TridiagonalColumnsGetTheAnswersOfTheirRowsAlone) {
  const auto a = off_diagonal(-1), c = off_diagonal(2);
  const auto chain = [&](Part part) {
    return trispike::tridiagonal(part(a), ByLayer{part.rows.first}, part(c));
  };
  expect_answers_of_rows_alone<double***>(chain, tracers);
  expect_answers_of_rows_alone<double***>([&](Part part) { return periodic(chain(part)); }, tracers);
}

#if TRISPIKE_HAS_WIDE
TEST(Ragged, BandedColumnsGetTheAnswersOfTheirRowsAlone) {
  const auto a = off_diagonal(-1), c = off_diagonal(0.5);
  expect_answers_of_rows_alone<double***>(
      [&](Part part) {
        return trispike::pentadiagonal(part(c), part(a), ByLayer{part.rows.first}, part(c), part(a));
      },
      tracers);
}

TEST(Ragged, ColumnsOfBlocksGetTheAnswersOfTheirRowsAlone) {
  const auto L = field<double*****>(-1, NAN, 1, block, block),
             D = field<double*****>(0, NAN, 1, block, block),
             U = field<double*****>(0.5, NAN, 1, block, block);
  expect_answers_of_rows_alone<double****>(
      [&](Part part) { return shifted(trispike::block_tridiagonal(part(L), part(D), part(U)), 8); }, tracers,
      block);
}
#endif

TEST(Ragged, BoundsFollowASubsetOfTheirOwnAxis) {
  const auto x = field<double***>(1, 7, tracers), before = field<double***>(1, 7, tracers);
  const auto A = ragged(trispike::symmetric(2, 0), bounds<int**>(&Range::first, cells, 1),
                        bounds<int**>(&Range::second, cells, 1));
  trispike::Plan(Exec(), A, x).solve(Exec(), A, x, x, {.first = 1, .step = 3, .axis = 1});
  const auto found = on_host(x), given = on_host(before);
  for (int cell = 0; cell < cells; ++cell) {
    for (int layer = 0; layer < layers; ++layer) {
      const bool is_solved = cell % 3 == 1 && layer >= rows_of[cell].first && layer < rows_of[cell].second;
      EXPECT_DOUBLE_EQ(found(layer, cell, 2), given(layer, cell, 2) / (is_solved ? 2 : 1));
    }
  }
}

TEST(Ragged, LengthsAreSharedAlongAnAxisOfExtentOne) {
  const Kokkos::View<double***> x("x", layers, tracers, cells);
  Kokkos::deep_copy(x, 2);
  const auto A = ragged(trispike::symmetric(2, 0), bounds<int**>(&Range::second, 1, cells));
  EXPECT_TRUE(trispike::solve(Exec(), A, x).ok());
  const auto found = on_host(x);
  for (int cell = 0; cell < cells; ++cell) {
    for (int layer = 0; layer < layers; ++layer)
      EXPECT_DOUBLE_EQ(found(layer, 1, cell), layer < rows_of[cell].second ? 1 : 2);
  }
}

TEST(Ragged, BoundsThatDoNotSuitTheCallAreRefused) {
  const Kokkos::View<double***> u("u", layers, cells, tracers), x("x", layers, cells, tracers);
  const Kokkos::View<int**> begins("begins", cells, 1), ends("ends", cells, 1),
      wrong("wrong", tracers, cells);
  const auto A = trispike::symmetric(2, 0);
  const auto expect_refusal = [&](const auto& matrix, const auto& f, const char* words) {
    try {
      (void)trispike::solve(Exec(), matrix, f, x);
      ADD_FAILURE() << "not refused: " << words;
    } catch (const std::invalid_argument& error) {
      EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
    }
  };
  expect_refusal(ragged(A, wrong, ends), u, "begins has extents (3, 11), but x has (23, 11, 3)");
  expect_refusal(ragged(A, begins, wrong), u, "ends has extents (3, 11)");
  expect_refusal(ragged(A, wrong), u, "lengths has extents (3, 11)");
  expect_refusal(ragged(A, Kokkos::View<int**>(reinterpret_cast<int*>(x.data()), cells, 1), ends), u,
                 "overlaps begins");
  expect_refusal(ragged(A, begins, ends), product(ragged(A, ends), u), "B is ragged, but not by the same");
  EXPECT_TRUE(trispike::solve(Exec(), ragged(A, begins, ends), product(ragged(A, begins, ends), u), x).ok());
}

}  // namespace ragged_calls
