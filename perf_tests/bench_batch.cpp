// How fast are 2^24 rows solved as a batch, in either layout, or as right-hand sides of one matrix?
#include <support/compare.hpp>

void perf::register_benchmarks() {
  constexpr std::int64_t total = 1 << 24;
  for (const Type type : all_types) {
    for (const bool interleaved : {false, true}) {
      const auto batch = [&](Matrix matrix, std::int64_t n) {
        return Case{matrix, n, total / n, interleaved};
      };
      for (const std::int64_t n : {32, 72, 256, 1000, 4096, 65536})
        compare("batch", type, batch(Matrix::dominant, n));
      for (const std::int64_t n : {72, 1000}) compare("batch", type, batch(Matrix::random, n));
      for (const std::int64_t n : {72, 1000, 1 << 20}) {
        compare("columns", type,
                {.rows = n, .systems = total / n, .interleaved = interleaved, .shared = true});
      }
      if (type != Type::Double) continue;
      for (const std::int64_t n : {33, 50, 100, 128, 129, 200, 300, 513, 700, 1025, 1500, 2000, 10000}) {
        compare("batch", type, batch(Matrix::dominant, n));
      }
      for (const std::int64_t n : {32, 128, 256}) compare("batch", type, batch(Matrix::random, n));
      for (const std::int64_t n : {72, 1000}) {
        Case unpivoted = batch(Matrix::dominant, n);
        unpivoted.method = trispike::Method::SpikeCR;
        compare("methods", type, unpivoted);
      }
    }
  }
}
