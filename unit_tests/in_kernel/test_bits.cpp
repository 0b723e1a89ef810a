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

TEST(ReproducibleCalls, GiveTheStoredBitsInDouble) { expect_hash<double>(0xc9678d73907c3f11); }
TEST(ReproducibleCalls, GiveTheStoredBitsInComplexFloat) {
  expect_hash<Kokkos::complex<float>>(0x42257aa8cc2f85a9);
}

}  // namespace column_calls
