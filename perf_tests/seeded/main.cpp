// How far from the floor are cases that nobody chose? `--seed N` draws the same ones again.
#include <charconv>
#include <iostream>
#include <random>
#include <string_view>

#include "calls.hpp"
#include "draw.hpp"
#include "measure.hpp"

namespace {

std::uint64_t seed = 0;

bool read_seed(std::string_view text) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

void perf::register_benchmarks() {
  benchmark::AddCustomContext("seed", std::to_string(seed));
  for (const seeded::Case& drawn : seeded::draw_cases(seed)) {
    // Cases are left out and never replaced, so that a number means the same case everywhere.
    if (!is_built(drawn) || (drawn.size == seeded::Size::large && seeded::runs_on_host())) continue;
    add_benchmark(drawn.name(), [drawn](benchmark::State& state) { measure(state, drawn); });
  }
}

int main(int argc, char** argv) {
  seed = std::random_device()();
  std::vector<char*> others;
  for (int i = 0; i < argc; ++i) {
    if (std::string_view(argv[i]) != "--seed") {
      others.push_back(argv[i]);
      continue;
    }
    ++i;
    if (i == argc || !read_seed(argv[i])) {
      std::cerr << "--seed takes a whole number from 0 to 2^64 - 1\n";
      return 2;
    }
  }
  const int count = static_cast<int>(others.size());
  others.push_back(nullptr);
  return perf::run(count, others.data());
}
