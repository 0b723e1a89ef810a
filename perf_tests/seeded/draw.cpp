// Every draw is of integers, and no expression has two in an unspecified order, so that all machines agree.
#include "draw.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <climb/random.hpp>
#include <initializer_list>
#include <utility>

namespace perf::seeded {
namespace {

using climb::Random;

constexpr int case_count = 480;

/// The interfaces take turns, so that every seed calls each as often, and any 20 cases in a row call all.
constexpr auto turns = [] {
  using enum Interface;
  return std::array{Plan, solve,  Plan, Factorisation, Plan, multiply, Plan, Analysis,      Plan, c_solve,
                    Plan, c_plan, Plan, Factorisation, Plan, solve,    Plan, Factorisation, Plan, c_plan};
}();

/// One of the choices, each as often as its weight says.
template <class Choice>
Choice pick(Random& random, std::initializer_list<std::pair<Choice, int>> choices) {
  int total = 0;
  for (const auto& choice : choices) total += choice.second;
  long ticket = random.below(total);
  const auto* choice = choices.begin();
  while ((ticket -= choice->second) >= 0) ++choice;
  return choice->first;
}

/// From low, a power of two, to high, with every octave as likely as any other.
Index in_octaves(Random& random, Index low, Index high) {
  if (high <= low) return low;
  const auto octaves = static_cast<long>(std::bit_width(static_cast<std::uint64_t>(high / low)));
  const Index first = low << random.below(octaves);
  return first + random.below(std::min(first, high - first + 1));
}

/// The other benchmarks have the round sizes.
Index not_round(Index count) { return count % 16 == 0 || count % 50 == 0 ? count + 1 : count; }

void draw_matrix(Random& random, Case& drawn) {
  drawn.scalar = pick<gallery::Kind>(
      random, {{{false, false}, 5}, {{true, false}, 2}, {{false, true}, 1}, {{true, true}, 1}});
  drawn.values = pick<Values>(random, {{Values::dominant, 6},
                                       {Values::decaying, 5},
                                       {Values::Poisson, 2},
                                       {Values::random, 2},
                                       {Values::m_matrix, 2}});
  drawn.s = drawn.values == Values::decaying ? static_cast<double>(in_octaves(random, 1, 2047)) / 1000 : 0;
  drawn.form = pick<Form>(random, {{Form::plain, 30},
                                   {Form::symmetric, 9},
                                   {Form::constant, 9},
                                   {Form::diffusion, 12},
                                   {Form::functor, 16},
                                   {Form::bands, 10},
                                   {Form::lapack_bands, 4},
                                   {Form::blocks, 10}});
  drawn.change = pick<Change>(random, {{Change::none, 9},
                                       {Change::periodic, 2},
                                       {Change::transposed, 1},
                                       {Change::shifted, 1},
                                       {Change::ragged, 1}});
  // Most bands and blocks are as narrow as those of applications, and a few as wide as the library allows.
  if (drawn.form == Form::blocks) {
    drawn.block = static_cast<int>(in_octaves(random, 2, random.one_in(6) ? 32 : 12));
  } else if (is_wide(drawn.form)) {
    drawn.below = drawn.above = static_cast<int>(in_octaves(random, 2, random.one_in(4) ? 16 : 4));
    // A random band with more diagonals on one side has a condition number that is exponential in its length.
    if (drawn.values != Values::random && random.one_in(4))
      (random.one_in(2) ? drawn.below : drawn.above) = static_cast<int>(in_octaves(random, 1, 4));
  }
}

/// Whether the matrix is regular, and the interface and this program take it.
bool has_possible_matrix(const Case& drawn) {
  const Form form = drawn.form;
  const Values values = drawn.values;
  if (!takes(form, drawn.change)) return false;
  if (values == Values::Poisson && (drawn.change == Change::periodic || form == Form::diffusion))
    return false;
  if ((values == Values::random || values == Values::m_matrix) &&
      (form == Form::constant || form == Form::diffusion || form == Form::functor))
    return false;
  // On a GPU, a functor's kernels are compiled again for each scalar type, and for an Analysis.
  if (form == Form::functor &&
      (drawn.scalar.single || drawn.scalar.complex || drawn.interface == Interface::Analysis))
    return false;
  if (drawn.interface == Interface::Analysis) return !is_wide(form);
  if (!drawn.is_from_c()) return true;
  if (drawn.change == Change::shifted || drawn.change == Change::ragged) return false;
  return form == Form::plain ||
         (drawn.interface == Interface::c_plan && (form == Form::lapack_bands || form == Form::blocks));
}

/// A size is the bytes of f, x and a stored matrix for each system, whatever the form, so it bounds the work.
Index draw_rows_in_all(Random& random, Case& drawn) {
  constexpr std::array<Index, 4> limits{1 << 11, 1 << 21, 1 << 27, 1 << 30};
  drawn.size = pick<Size>(random, {{Size::small, 3}, {Size::medium, 6}, {Size::large, 11}});
  const auto size = static_cast<std::size_t>(drawn.size);
  const Index bytes = in_octaves(random, limits.at(size), limits.at(size + 1) - 1);
  const Index numbers_in_row = ((drawn.below + drawn.above + 1) * drawn.block + 2) * drawn.block;
  return std::max<Index>(bytes / (numbers_in_row * drawn.scalar.bytes()), 4);
}

void draw_shape(Random& random, Case& drawn) {
  const Index in_all = draw_rows_in_all(random, drawn);
  // Tiny systems, the lines of a grid, a few long systems, or one.
  const auto [fewest, most] = pick<std::pair<Index, Index>>(
      random, {{{2, 15}, 3}, {{16, 1023}, 11}, {{1024, in_all / 2}, 4}, {{in_all, in_all}, 2}});
  drawn.rows = not_round(std::min(in_octaves(random, fewest, most), in_all));
  const Index systems = not_round(std::max<Index>(in_all / drawn.rows, 1));

  // C has one index for the systems, and keeps the components of a block row together.
  const bool has_middle = systems >= 4 && !drawn.is_from_c();
  const bool has_interleaved = !drawn.is_from_c() || drawn.form != Form::blocks;
  const Index of_middle = not_round(in_octaves(random, 2, systems / 2));
  drawn.inner =
      pick<Index>(random, {{1, 2}, {systems, has_interleaved ? 2 : 0}, {of_middle, has_middle ? 1 : 0}});
  drawn.outer = not_round(systems / drawn.inner);

  // A halo is thin beside what it surrounds.
  const Index shortest = drawn.inner > 1 ? std::min(drawn.rows, drawn.inner) : drawn.rows;
  drawn.halo = random.one_in(4) ? std::min<Index>(1 + random.below(3), shortest / 4) : 0;
  drawn.shared = systems > 1 && drawn.stored_diagonals() > 0 &&
                 random.one_in(drawn.interface == Interface::Factorisation ? 2 : 6);
  drawn.in_place =
      drawn.interface == Interface::c_solve ||
      (drawn.interface != Interface::multiply && drawn.interface != Interface::Analysis && random.one_in(3));
}

}  // namespace

std::vector<Case> draw_cases(std::uint64_t seed) {
  Random random(seed);
  std::vector<Case> cases;
  while (cases.size() < case_count) {
    Case drawn{.number = static_cast<int>(cases.size()), .interface = turns.at(cases.size() % turns.size())};
    draw_matrix(random, drawn);
    if (!has_possible_matrix(drawn)) continue;
    draw_shape(random, drawn);
    cases.push_back(drawn);
  }
  return cases;
}

}  // namespace perf::seeded
