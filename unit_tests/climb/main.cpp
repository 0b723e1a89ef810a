// Climbs for as long as it is told to, and prints the worst that it found.
#include <Kokkos_Core.hpp>
#include <charconv>
#include <iomanip>
#include <iostream>
#include <regex>

#include "climb.hpp"

namespace {

using climb::Configuration;
using climb::Finding;

constexpr const char* usage =
    "usage: hill_climb SECONDS SEED [FILTER]\n"
    "SECONDS and SEED are whole numbers. FILTER is a regular expression that picks configurations by their\n"
    "names, such as double/team_solve/Givens/ring.\n";

bool parse(std::string_view text, std::uint64_t& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

/// Most climbs start anew, and some go on from the worst so far. The first rounds are short, so that a
/// brief run reaches every configuration.
Finding climb_again(const Configuration& configuration, const Finding& worst, int round,
                    climb::Random& random) {
  const int steps = (round == 0 ? 64 : 1000) << random.below(std::min(round + 1, 3));
  if (configuration.is_plan() && random.one_in(8)) return climb_at_seam(configuration, random, steps / 8);
  if (worst.worst.error < 0 || !random.one_in(4)) return climb_short(configuration, random, steps);
  const bool is_long = worst.window.rows < worst.worst.system.size();
  return climb_from(worst, configuration, random, is_long ? steps / 8 : steps);
}

int run(const std::vector<Configuration>& chosen, double seconds, std::uint64_t seed) {
  std::vector<Finding> findings(chosen.size());
  climb::Random random(seed);
  const Kokkos::Timer timer;
  std::size_t climbs = 0, worst = 0;
  for (; climbs < chosen.size() || timer.seconds() < seconds; ++climbs) {
    const std::size_t i = climbs % chosen.size();
    const Finding found =
        climb_again(chosen[i], findings[i], static_cast<int>(climbs / chosen.size()), random);
    if (found.worst.error > findings[i].worst.error) findings[i] = found;
    if (found.worst.error > findings[worst].worst.error) worst = i;
  }
  std::cout << climbs << " climbs from seed " << seed << ". The worst backward errors, in eps:\n";
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    std::cout << std::setprecision(3) << std::setw(9) << findings[i].worst.error << "  " << chosen[i].name()
              << ", " << findings[i].worst.system.size() << " rows\n";
  }
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (i == worst || findings[i].worst.error > climb::allowed_error)
      std::cout << "\n# " << chosen[i].name() << '\n' << findings[i];
  }
  return findings[worst].worst.error > climb::allowed_error ? 1 : 0;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::uint64_t seconds = 0, seed = 0;
  if (argc < 3 || argc > 4 || !parse(argv[1], seconds) || !parse(argv[2], seed)) {
    std::cerr << usage;
    return 2;
  }
  std::vector<Configuration> chosen = climb::configurations();
  try {
    const std::regex filter(argc > 3 ? argv[3] : "");
    std::erase_if(chosen, [&](const Configuration& one) { return !std::regex_search(one.name(), filter); });
  } catch (const std::regex_error& error) {
    std::cerr << "hill_climb: FILTER is not a regular expression: " << error.what() << '\n';
    return 2;
  }
  if (chosen.empty()) {
    std::cerr << "hill_climb: no configuration matches FILTER\n" << usage;
    return 2;
  }
  return run(chosen, static_cast<double>(seconds), seed);
}
