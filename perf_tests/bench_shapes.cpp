// The shapes that applications have: weakly dominant matrices, sweeps across a grid, and sizes that are not
// round.
#include <support/compare.hpp>

void perf::register_benchmarks() {
  constexpr std::int64_t total = 1 << 24;
  const auto add = [](const char* group, const Case& shape) { compare(group, Type::Double, shape); };
  const auto diffusion = [](double shift, std::int64_t rows, std::int64_t systems, bool interleaved) {
    return Case{.matrix = Matrix::diffusion,
                .rows = rows,
                .systems = systems,
                .interleaved = interleaved,
                .shift = shift};
  };
  for (const double shift : {0.5, 0.1, 0.01}) add("shapes", diffusion(shift, total, 1, false));
  for (const bool interleaved : {false, true}) add("shapes", diffusion(0.1, 500, 500 * 500, interleaved));
  Case middle_axis = diffusion(0.1, 500, 500 * 500, true);
  middle_axis.planes = 500;
  add("shapes", middle_axis);
  for (const std::int64_t n : {1100, 2100}) add("shapes", {Matrix::dominant, n, total / n, true});
  add("shapes", diffusion(0.1, 5000, 5000, true));
  add("shapes", {Matrix::Poisson, 50'000, total / 50'000});
  for (const bool interleaved : {false, true}) {
    for (const std::int64_t n : {1100, 2100, 5000})
      add("shapes", {Matrix::Poisson, n, total / n, interleaved});
    for (const std::int64_t n : {250, 2100}) add("shapes", {Matrix::random, n, total / n, interleaved});
    for (const Type type : {Type::Float, Type::ComplexDouble})
      compare("shapes", type, diffusion(0.1, 1100, total / 1100, interleaved));
  }
  for (const std::int64_t n : {64, 256}) compare("shapes", Type::Float, {Matrix::dominant, n, total / n});
  for (const std::int64_t n : {3, 2100}) add("shapes", {Matrix::dominant, n, total / n});
  for (const bool interleaved : {false, true}) {
    Case shape = diffusion(1, 5000, 5000, interleaved);
    shape.shared = true;
    add("shapes", shape);
    shape.corners = shape.periodic = true;
    add("shapes", shape);
  }
  add("shapes", {.rows = total / 3, .systems = 3, .interleaved = true, .shared = true});
  for (const std::int64_t n : {10'000, 100'000}) add("shapes", {.rows = n});
  for (const std::int64_t n : {100, 100'000}) add("shapes", {.rows = n, .one_shot = true});
  add("shapes", {.rows = 10'000, .logged = true});

  for (const auto& [group, systems] :
       {std::pair{"systems_1000", 1000}, {"systems_10000", 10'000}, {"systems_100000", 100'000}}) {
    for (const bool interleaved : {false, true}) {
      for (const std::int64_t n : {72, 256, 1000}) add(group, {Matrix::dominant, n, systems, interleaved});
    }
  }

  for (const bool reproducible : {false, true}) {
    add("bits", {.rows = total, .reproducible = reproducible});
    for (const bool interleaved : {false, true})
      add("bits",
          {.rows = 72, .systems = total / 72, .interleaved = interleaved, .reproducible = reproducible});
  }

  for (const double shift : {1.0, 0.1, 0.01}) {
    for (const bool interleaved : {false, true}) {
      for (const std::int64_t n : {37, 150, 530, 900, 1300, 2300, 4500, 20'011, 300'007})
        add("decay", diffusion(shift, n, total / n, interleaved));
    }
  }
}
