// Which things a system's bits may not depend on.
#include <algorithm>
#include <gallery/exact_data.hpp>
#include <gallery/m_matrices.hpp>
#include <limits>
#include <map>
#include <support/forms.hpp>

namespace {

using namespace support;
using gallery::System;
using trispike::Method;
using trispike::Status;

/// The targets that go through a Plan, and so can be asked for reproducible solves.
std::vector<Target> plan_targets() {
  std::vector<Target> all = targets();
  std::erase_if(all, [](const Target& target) { return target.name.starts_with("Teams"); });
  return all;
}

class Bits : public OnTarget {
 protected:
  /// Puts the system at the first, a middle and the last place of batches of several sizes and layouts.
  void expect_same_in_any_batch(const System& system, const trispike::Options& options) const {
    const long n = system.size();
    const Form form{system.periodic ? Trait::Periodic : 0U};
    const Answer alone =
        solve(target, {.extent = {n, 1, 1, 1}, .options = options, .form = form}, {system})[0];
    ASSERT_TRUE(keeps_contract(system, alone, kind));
    for (const long count : {2, 3, 17, 70}) {
      if (n * count > 50000) continue;
      for (const bool shared : {false, true}) {
        std::vector<System> systems(count, system);
        for (long i = 1; i + 1 < count; ++i) {
          const System other = gallery::exact_system(n, kind, 10 * i, i % 3 == 0 ? 0 : n);
          if (i != count / 2 && !shared) systems[i] = other;
          if (i != count / 2) systems[i].f = other.f;
        }
        for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
          const Arrangement arrangement{.extent = {n, count, 1, 1},
                                        .options = options,
                                        .order = order,
                                        .shared = {false, shared},
                                        .form = form};
          const std::vector<Answer> answers = solve(target, arrangement, systems);
          for (const long place : {0L, count / 2, count - 1})
            ASSERT_TRUE(same_bits(answers[place].x, alone.x)) << arrangement << ", system " << place;
        }
      }
    }
  }
};

class DefaultBits : public Bits {};

INSTANTIATE_TEST_SUITE_P(, Bits, testing::ValuesIn(plan_targets()),
                         [](const auto& parameter) { return parameter.param.name; });
INSTANTIATE_TEST_SUITE_P(, DefaultBits, testing::ValuesIn(targets()),
                         [](const auto& parameter) { return parameter.param.name; });

TEST_P(DefaultBits, DoNotDependOnTheBatch) {
  for (const long n : {1, 3, 8, 72, 256, 257, 511, 512, 5000}) {
    if (target.runs_team_kernels && n > 512) continue;
    for (const long first_wild : {n, n / 2}) {
      System system = gallery::exact_system(n, kind, 1, first_wild);
      for (const bool periodic : {false, true}) {
        system.periodic = periodic;
        expect_same_in_any_batch(system, {});
      }
    }
  }
}

// A CPU has code of its own for each length up to 20.
TEST_P(DefaultBits, OfShortChainsDoNotDependOnTheBatch) {
  if (target.runs_team_kernels) GTEST_SKIP() << "a GPU has no code for each length";
  for (long n = 2; n <= 21; ++n) {
    for (const long first_wild : {n, n / 2})
      expect_same_in_any_batch(gallery::exact_system(n, kind, 1, first_wild), {});
  }
}

// x is exactly zero far from the source, where the spikes have been cut.
TEST_P(DefaultBits, OfZerosDoNotDependOnWhetherOtherSystemsDecay) {
  for (const long n : {500, 9000}) {
    if (target.runs_team_kernels && n > 512) continue;
    for (const double diagonal : {-100.0, -3.0, 100.0}) {
      const auto ring = [&](double b) {
        return gallery::system_of(
            n, kind,
            [&](long) {
              return gallery::Row{-1, b, -1};
            },
            true);
      };
      std::vector<System> systems(16, ring(diagonal));
      std::ranges::fill(systems[0].f, 0);
      systems[0].f[n - 1] = 1;
      const Arrangement arrangement{
          .extent = {n, 16, 1, 1}, .order = {1, 0, 2, 3}, .form = {Trait::Periodic}};
      const gallery::Vector among_alike = solve(target, arrangement, systems)[0].x;
      systems[1] = ring(2.01);
      EXPECT_TRUE(same_bits(solve(target, arrangement, systems)[0].x, among_alike)) << n << ", " << diagonal;
    }
  }
}

TEST_P(DefaultBits, DoNotDependOnHowManyShareTheMatrix) {
  if (!target.runs_team_kernels) GTEST_SKIP() << "a CPU changes its way at 32 right-hand sides";
  constexpr long n = 256, count = 8200;
  for (const long first_wild : {n, n / 2}) {
    std::vector<System> systems(count, gallery::exact_system(n, kind, 1, first_wild));
    std::ranges::fill(systems.back().f, -0.0);
    for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
      const Arrangement arrangement{.extent = {n, count, 1, 1}, .order = order, .shared = {false, true}};
      const std::vector<Answer> answers = solve(target, arrangement, systems);
      for (const long place : {0L, count / 2, count - 1})
        ASSERT_TRUE(same_bits(answers[place].x, solve(target, systems[place]).x)) << arrangement << place;
    }
  }
}

// A CPU eliminates such a matrix once for all columns, each of which must still decide for itself whether the
// cut spikes suffice, whether to scale down, and whether it has failed.
TEST_P(DefaultBits, OfAFewColumnsOfOneLongMatrixAreThoseOfEachAlone) {
  if (target.runs_team_kernels) GTEST_SKIP() << "a GPU keeps the bits only up to 512 rows";
  constexpr long n = 30001;
  const auto constant = [&](double b, bool periodic) {
    System system = gallery::system_of(
        n, kind,
        [&](long) {
          return gallery::Row{-1, b, -1};
        },
        periodic);
    system.f = gallery::exact_system(n, kind, 2, n).f;
    return system;
  };
  for (const System& system : {constant(3, false), constant(3, true), constant(2.001, false),
                               gallery::exact_system(n, kind, 1, n / 2)}) {
    std::vector<System> columns(4, system);
    std::ranges::fill(columns[1].f, 0);
    columns[1].f[n / 3] = 1;
    columns[2].f[n / 5] = kind.round(kind.max() / 1024);
    columns[3].f[n / 7] = std::numeric_limits<double>::quiet_NaN();
    const Form form{system.periodic ? Trait::Periodic : 0U};
    std::vector<Answer> alone;
    alone.reserve(std::size(columns));
    for (const System& column : columns) alone.push_back(solve(target, column));
    ASSERT_TRUE(is_solved(system, alone[0], kind));
    for (const long count : {2, 3, 4}) {
      for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}}) {
        for (const bool in_place : {false, true}) {
          const Arrangement arrangement{.extent = {n, count, 1, 1},
                                        .order = order,
                                        .shared = {false, true},
                                        .in_place = in_place,
                                        .form = form};
          const std::vector<Answer> answers =
              solve(target, arrangement, {columns.begin(), columns.begin() + count});
          for (long i = 0; i < count; ++i) {
            ASSERT_EQ(answers[i].status, alone[i].status) << arrangement << ", column " << i;
            ASSERT_TRUE(alone[i].status != Status::Ok || same_bits(answers[i].x, alone[i].x))
                << arrangement << ", column " << i;
          }
        }
      }
    }
  }
}

TEST_P(Bits, OfAReproducibleSolveDoNotDependOnTheBatch) {
  for (const long n : {3, 72, 1024, 1025, 2900}) {
    System system = gallery::exact_system(n, kind, 1, 2 * n / 3);
    system.periodic = n % 2 == 1;
    expect_same_in_any_batch(system, {.reproducible = true});
  }
}

// These hashes must be the same on every CPU and GPU, and under any compiler.
TEST_P(Bits, OfAReproducibleSolveAreThoseStored) {
  const std::map<std::string, std::uint64_t> stored{{"float", 0x62cb912bc4413dd1},
                                                    {"double", 0x86c12e2afe7f8cf5},
                                                    {"complex_float", 0x5fc97d4cab69029b},
                                                    {"complex_double", 0xf796677d501cb346}};
  gallery::BitHash hash;
  const auto add = [&](System system, Method method, const Form& form) {
    const Arrangement arrangement{.extent = {system.size(), 1, 1, 1},
                                  .options = {.method = method, .reproducible = true},
                                  .form = form,
                                  .shifts = {0.25}};
    if (form.is(Trait::Diffusion)) {
      system.a = system.c = gallery::exact_vector(system.size(), kind, 5, 2, 1, true);
      system.b = gallery::exact_vector(system.size(), kind, 6, 0.5, 0.25, true);
    }
    const Answer answer = solve(target, arrangement, {system})[0];
    EXPECT_EQ(answer.status, Status::Ok) << arrangement;
    hash.add(answer.x);
  };
  const Form shifted{Trait::Transposed | Trait::Pinned,
                     {Given::array, Given::array, Given::functor, Given::array}};
  for (const long n : {1, 2, 9, 300, 1025, 5000}) {
    const System dominant = gallery::exact_system(n, kind, n, n),
                 wild = gallery::exact_system(n, kind, n, n - n / 8);
    for (const Method method : {Method::DiagonalPivoting, Method::Givens, Method::SpikeCR, Method::Monotone})
      add(method == Method::Monotone ? dominant : wild, method, {});
    for (const Form& form :
         {Form{Trait::Periodic}, shifted, Form{Trait::Symmetric | Trait::Diffusion | Trait::Periodic}})
      add(dominant, Method::DiagonalPivoting, form);
  }
  // This has two levels above its tiles.
  add(gallery::exact_system(1100000, kind, 1, 1099900), Method::DiagonalPivoting, {});
  EXPECT_EQ(hash.value(), stored.at(kind.name())) << std::hex << hash.value();
}

TEST_P(Bits, AReproducibleSolveKeepsTheContract) {
  const trispike::Options options{.reproducible = true};
  for (const gallery::Family& family : gallery::families()) {
    for (const long n : {2, 33, 1100})
      EXPECT_TRUE(solves(target, family, {.extent = {n, 1, 1, 1}, .options = options}));
  }
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 40; ++trial) {
    Arrangement arrangement = random_arrangement(random);
    arrangement.options.reproducible = true;
    EXPECT_TRUE(solves(target, gallery::family("random"), arrangement, trial));
  }
}

}  // namespace
