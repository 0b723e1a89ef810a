// How fast is the host's path, on the threads that OMP_NUM_THREADS gives it?
#include <support/compare.hpp>

void perf::register_benchmarks() {
  constexpr std::int64_t total = 1 << 23;
  for (const Type type : all_types) {
    for (const Matrix matrix : {Matrix::dominant, Matrix::Poisson, Matrix::random}) {
      compare("cpu_long", type, {matrix, total}, Where::Host);
    }
    compare("cpu_long", type, {.rows = total, .in_place = true}, Where::Host);
  }
  for (const bool interleaved : {false, true}) {
    for (const std::int64_t n : {32, 72, 128, 256, 1000}) {
      compare("cpu_batch", Type::Double, {Matrix::dominant, n, total / n, interleaved}, Where::Host);
    }
  }
}
