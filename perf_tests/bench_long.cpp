// How fast is one long system solved, and how does that change with its length?
#include <support/compare.hpp>

void perf::register_benchmarks() {
  constexpr std::int64_t n = 1 << 24;
  for (const Type type : all_types) {
    for (const Matrix matrix : {Matrix::dominant, Matrix::Poisson, Matrix::random}) {
      compare("long", type, {matrix, n},
              type == Type::Double ? Where::DefaultSpaceBesideLapack : Where::DefaultSpace);
      compare("long", type, {matrix, n - 12345});
      compare("long", type, {.matrix = matrix, .rows = n, .in_place = true});
      compare("methods", type, {.matrix = matrix, .rows = n, .method = trispike::Method::Givens});
      compare("methods", type, {.matrix = matrix, .rows = n, .method = trispike::Method::SpikeCR});
    }
    // Monotone cannot solve a matrix that is singular to working precision, as this one is in float.
    if (type == Type::Double || type == Type::ComplexDouble)
      compare("methods", type, {.matrix = Matrix::Poisson, .rows = n, .method = trispike::Method::Monotone});
  }
  for (std::int64_t rows = 32; rows <= n; rows *= 2) compare("sizes", Type::Double, {.rows = rows});
}
