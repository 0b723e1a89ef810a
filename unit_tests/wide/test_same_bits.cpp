// The bits of bands and blocks do not depend on the batch, the layout or the call.
#include <gallery/exact_data.hpp>
#include <gallery/judge.hpp>
#include <map>
#include <support/batch.hpp>

#include "fixture.hpp"

namespace wide_test {
namespace {

using trispike::Method;
using trispike::Status;

TEST_P(Wide, ASystemWithABeginGetsTheBitsThatItHasWithout) {
  std::mt19937_64 random(28 + testing::GTEST_FLAG(random_seed));
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  for (int trial = 0; trial < 100; ++trial) {
    const Widths widths = below(2) == 0 ? blocks(1 + below(4)) : bands(below(7), below(7));
    Request request{
        std::array{Call::plan, Call::factorisation, Call::multiply}[below(3)],
        {.method = below(5) == 0 ? Method::Givens : Method::DiagonalPivoting, .reproducible = below(2) == 0},
        below(3)};
    request.in_place = request.call != Call::multiply && below(2) == 0;
    request.adjoint = below(3) == 0;
    const int steps = below(5) == 0 ? (widths.block > 0 ? 129 : 3100) + below(40) : 1 + below(40);
    const bool periodic = below(2) == 0;
    const Family family = below(3) == 0 ? Family::wild_stretch : Family::dominant;
    // The first system has all rows and the second none, so both batches are ragged and as long.
    std::vector<System> systems;
    std::vector<long> begins;
    for (int number = 0, count = 3 + below(steps > 100 ? 8 : 40); number < count; ++number) {
      const int length = number == 0 ? steps : number == 1 ? 0 : below(steps + 1);
      systems.push_back(make_system(family, widths, length, periodic, kind, number));
      begins.push_back(below(steps - length + 1));
    }
    const std::vector<Answer> expected = target.solve(systems, request);
    request.begins = begins;
    const std::vector<Answer> found = target.solve(systems, request);
    for (std::size_t i = 0; i < systems.size(); ++i) {
      ASSERT_EQ(found[i].status, expected[i].status) << "system " << i << " of trial " << trial;
      ASSERT_TRUE(support::same_bits(found[i].x, expected[i].x)) << "system " << i << " of trial " << trial;
      if (request.call == Call::multiply) continue;
      ASSERT_TRUE(keeps_contract(systems[i], found[i], kind)) << "system " << i << " of trial " << trial;
    }
  }
}

TEST_P(Wide, GivesASystemTheSameBitsInAnyBatch) {
  for (const Widths widths : {bands(2, 2), blocks(3)}) {
    for (const long steps : {100, 1100}) {
      const trispike::Options options{.reproducible = steps > 100};
      for (const Family family : {Family::dominant, Family::wild_stretch}) {
        const std::vector<System> systems = batch(family, widths, steps, steps == 100, 19, true);
        for (const Call call : {Call::plan, Call::factorisation}) {
          for (const bool shared : {false, true}) {
            const std::vector<Answer> answers =
                target.solve(systems, {.call = call, .options = options, .order = 1, .shared = shared});
            // To a Factorisation, the matrix of a single system is one for all.
            const bool is_one_for_all = call == Call::factorisation && !shared;
            // A GPU's Plan factors a periodic band that several systems share.
            const bool is_shared_ring = call == Call::plan && shared && widths.block == 0 && target.is_gpu;
            const std::size_t fewest = is_one_for_all || is_shared_ring ? 2 : 1;
            for (const int place : {0, 18}) {
              const std::vector<System> few(fewest, systems[place]);
              EXPECT_TRUE(support::same_bits(
                  answers[place].x,
                  target.solve(few, {.call = call, .options = options, .shared = is_shared_ring})[0].x))
                  << widths << ", " << steps;
            }
          }
        }
      }
    }
  }
}

/// A CPU takes these pivots in panels of every size: in packs, whose rows it may transpose, and for one
/// system along its rows. A Factorisation takes them one by one.
TEST_P(Wide, GivesEveryWidthTheSameBitsAloneInAnyLayoutAndFromFactors) {
  for (const Widths widths : {blocks(1), bands(3, 3), bands(5, 5), bands(1, 7), bands(11, 2), bands(18, 18),
                              blocks(4), blocks(6), blocks(7), blocks(11)}) {
    for (const bool periodic : {false, true}) {
      const long steps = widths.block > 0 ? 11 : 57 + widths.below;
      SCOPED_TRACE(testing::Message() << widths << (periodic ? ", ring" : ", chain"));
      std::vector<System> systems;
      systems.reserve(19);
      for (int seed = 0; seed < 19; ++seed)
        systems.push_back(make_system(regular_families[seed % 4], widths, steps, periodic, kind, seed + 1));
      const trispike::Options options{.reproducible = true};
      const std::vector<Answer> answers = target.solve(systems, {.options = options});
      const auto expect_same = [&](const Answer& other, std::size_t place) {
        EXPECT_EQ(other.status, answers[place].status) << "system " << place;
        EXPECT_TRUE(other.status != Status::Ok || support::same_bits(other.x, answers[place].x))
            << "system " << place;
      };
      for (const std::size_t place : {0, 1, 2, 3, 18}) {
        EXPECT_TRUE(keeps_contract(systems[place], answers[place], kind));
        expect_same(target.solve({systems[place]}, {.options = options})[0], place);
      }
      for (const Request& request :
           {Request{Call::plan, options, 1}, {Call::plan, options, 2}, {Call::factorisation, options}}) {
        const std::vector<Answer> others = target.solve(systems, request);
        for (std::size_t place = 0; place < systems.size(); ++place) expect_same(others[place], place);
      }
    }
  }
}

/// The lanes of a CPU's pack go through different rounds.
TEST_P(Wide, GivesBandsInLargeBatchesTheirOwnBitsAndStatuses) {
  int turn = 0;
  for (const Widths widths : {bands(2, 2), bands(1, 3), bands(4, 2)}) {
    std::vector<System> systems = batch(Family::dominant, widths, 70, false, 301);
    for (int i = 5; i < 301; i += 41)
      systems[i] = make_system(i % 3 == 0   ? Family::random
                               : i % 3 == 1 ? Family::zero_row_sums
                                            : Family::near_overflow,
                               widths, 70, false, kind, i);
    systems[150].f[69] = NAN;
    for (int i = 200; widths.below == 1 && i < 270; ++i)
      systems[i] = make_system(Family::dominant, widths, i - 200, false, kind, i);
    for (const int order : {0, 1}) {
      const std::vector<Answer> answers =
          target.solve(systems, {.order = order, .in_place = ++turn % 3 != 0});
      for (int i = order; i < 301; i += 5) {
        const Answer alone = solve(systems[i]);
        ASSERT_EQ(answers[i].status, alone.status) << widths << ", system " << i;
        ASSERT_TRUE(alone.status != Status::Ok || support::same_bits(answers[i].x, alone.x))
            << widths << ", system " << i;
      }
    }
  }
}

TEST_P(Wide, GivesAReproducibleSolveTheBitsThatAreStored) {
  const std::map<std::string, std::uint64_t> stored{{"float", 0x8f3fd6837dd3257c},
                                                    {"double", 0x3f9ff2b22780f487},
                                                    {"complex_float", 0x6ff41b1d7915df5c},
                                                    {"complex_double", 0x0c7159306f8fca24}};
  gallery::BitHash hash;
  for (const Widths widths : {bands(2, 2), bands(3, 1), blocks(3)}) {
    for (const long steps : {2, 77, 1700}) {
      std::vector<System> systems;
      for (const int diagonal : {16, 1}) {
        System system{
            widths, steps, steps != 77, {}, gallery::exact_vector(steps * widths.rows(), kind, 2, 0, 1)};
        system.entries =
            gallery::exact_vector(steps * widths.diagonals() * widths.rows() * widths.rows(), kind, 1, 0, 1);
        for (long i = 0; i < system.size(); ++i) {
          const int row = static_cast<int>(i % widths.rows());
          system.at(i / widths.rows(), 0, row, row) += i % 50 == 0 ? diagonal : 16;
        }
        systems.insert(systems.end(), 2, system);
      }
      for (const Method method : {Method::DiagonalPivoting, Method::Givens}) {
        for (const Answer& answer :
             target.solve(systems, {.options = {.method = method, .reproducible = true}}))
          hash.add(answer.x);
      }
    }
  }
  EXPECT_EQ(hash.value(), stored.at(kind.name())) << std::hex << hash.value();
}

}  // namespace
}  // namespace wide_test
