// The reproducible in-kernel calls. Their hashes must be the same on every CPU and GPU.
#include "column_calls.hpp"

namespace column_calls {

template <class Scalar>
void expect_hash(std::uint64_t stored) {
  constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  for (const Team team : teams()) {
    gallery::BitHash hash;
    for (const long n : {1, 6, 72, 128, 1001}) {
      for (const bool shared : {false, true}) {
        for (const Call call : all_calls) {
          std::vector<gallery::System> systems = dominant_systems(n, 5, kind, shared);
          if (!shared && call < Call::thread_overwriting) systems[3] = gallery::exact_system(n, kind, 7, 0);
          const Result result =
              solve<Scalar, Scalar, Scalar, trispike::Bits::Reproducible>(systems, call, team, {shared});
          for (std::size_t column = 0; column < systems.size(); ++column) {
            EXPECT_TRUE(support::is_solved(systems[column], result.columns[column], kind));
            hash.add(result.columns[column].x);
          }
        }
      }
    }
    EXPECT_EQ(hash.value(), stored) << std::hex << hash.value() << std::dec << ", threads " << team.threads;
  }
}

/// Reproducible calls take a GPU's path on a CPU too.
TEST(ReproducibleCalls, GiveAColumnOfASharedMatrixTheAnswerThatItGetsAlone) {
  constexpr gallery::Kind kind = gallery::kind_of<double>();
  const auto solve_by = [](const std::vector<gallery::System>& systems, Team team, Storage storage) {
    return solve<double, double, double, trispike::Bits::Reproducible>(systems, Call::team, team, storage);
  };
  for (const char* family : {"dominant", "Poisson", "random", "condition 0.1/eps", "last column zero"}) {
    for (const auto& [n, count] : {std::pair{3L, 300L}, {72, 43}}) {
      std::vector systems(count, gallery::make_system(gallery::family(family), n, kind));
      for (long column = 0; column < count; ++column)
        systems[column].f = gallery::exact_vector(n, kind, column, 0, 1);
      systems[9].f[1] = NAN;
      systems[20].f[2] = kind.max() / 1024;
      for (const Team team : teams()) {
        const Result all = solve_by(systems, team, {.shared = true, .scratch_times = team.lanes});
        for (const long column : {0L, 9L, 20L, count - 1}) {
          const support::Answer alone = solve_by({systems[column]}, {1, 1}, {}).columns[0];
          ASSERT_EQ(all.columns[column].status, alone.status)
              << family << ", n " << n << ", column " << column;
          EXPECT_TRUE(alone.status != Status::Ok || support::same_bits(all.columns[column].x, alone.x))
              << family;
        }
      }
    }
  }
}

TEST(ReproducibleCalls, GiveTheStoredBitsInDouble) { expect_hash<double>(0xc9678d73907c3f11); }
TEST(ReproducibleCalls, GiveTheStoredBitsInComplexFloat) {
  expect_hash<Kokkos::complex<float>>(0x42257aa8cc2f85a9);
}

}  // namespace column_calls
