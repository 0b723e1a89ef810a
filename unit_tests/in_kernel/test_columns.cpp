// SIMD packs, padding, and a status for each column.
#include <Kokkos_SIMD.hpp>

#include "column_calls.hpp"

namespace column_calls {
namespace {

constexpr gallery::Kind kind = gallery::kind_of<double>();

static_assert(trispike::team_scratch_bytes<double>(72, 13) >= trispike::team_scratch_bytes<double>(72));
static_assert(trispike::thread_scratch_bytes<float>(128) > trispike::thread_scratch_bytes<float>(72));

}  // namespace

/// A pack as applications define theirs. The calls need no arithmetic of it.
struct FourLanes {
  static constexpr int n = 4;
  double lanes[n];

  KOKKOS_FUNCTION const double& operator[](int lane) const { return lanes[lane]; }
};

/// Column 1 has a NaN in f, column 2 needs pivoting unless the matrix is shared, and the last three are
/// padding.
template <class Entry, class Element>
void check_columns(bool shared) {
  for (const long n : {1, 72, 700}) {
    for (const long count : {16, 80}) {
      std::vector<gallery::System> systems = dominant_systems(n, count, kind, shared);
      systems[1].f[n / 2] = NAN;
      const bool pivots = !shared && n > 1;
      if (pivots) systems[2].b[0] = 0;
      for (long column = count - 3; column < count; ++column)
        systems[column].b[0] = systems[column].f[0] = NAN;
      for (const Call call : all_calls) {
        for (const bool rows_fastest : {false, true}) {
          SCOPED_TRACE(testing::Message() << "n " << n << ", " << count << " columns, call "
                                          << static_cast<int>(call) << ", rows fastest " << rows_fastest);
          const Result result =
              solve<double, Entry, Element>(systems, call, teams().back(), {shared, rows_fastest, count - 3});
          EXPECT_EQ(result.worst, Status::NonFiniteInput);
          for (long column = 0; column < count; ++column) {
            const support::Answer& answer = result.columns[column];
            if (column == 1) {
              EXPECT_EQ(answer.status, Status::NonFiniteInput);
            } else if (column == 2 && pivots && call >= Call::thread_overwriting) {
              EXPECT_EQ(answer.status, Status::NeedsPivoting);
            } else if (column >= count - 3) {
              EXPECT_EQ(answer.status, Status::InvalidArgument) << "the status of padding was written";
              EXPECT_TRUE(support::same_bits(answer.x, systems[column].f));
            } else {
              ASSERT_TRUE(support::is_solved(systems[column], answer, kind)) << column;
            }
          }
        }
      }
    }
  }
}

TEST(Columns, OfScalarsGetTheirOwnStatuses) {
  for (const bool shared : {false, true}) check_columns<double, double>(shared);
}

TEST(Columns, MayBePacksWithAPackedMatrix) { check_columns<FourLanes, FourLanes>(false); }

#if KOKKOS_VERSION >= 40600
TEST(Columns, MayBeKokkosPacksWithOneMatrixOfScalars) {
  check_columns<double, Kokkos::Experimental::simd<double>>(true);
}
#endif

TEST(Columns, BeyondThoseOfXAreRefused) {
  const std::vector<gallery::System> systems = dominant_systems(5, 4, kind, false);
  for (const Call call : all_calls) {
    for (const long used : {5, -2}) {
      const Result result = solve<double, FourLanes, FourLanes>(systems, call, {1, 1}, {.used = used});
      EXPECT_EQ(result.worst, Status::InvalidArgument);
      EXPECT_TRUE(support::same_bits(result.columns[0].x, systems[0].f));
    }
  }
}

TEST(Columns, HaveTheSameBitsInAnyTeamAndAmongAnyOthers) {
  for (const long n : {72, 300, 3000}) {
    for (const bool shared : {false, true}) {
      const std::vector<gallery::System> systems = dominant_systems(n, 19, kind, shared);
      for (const Call call : all_calls) {
        for (const Team team : teams()) {
          const Result all = solve<double, double, double>(systems, call, team, {shared});
          for (const long column : {0, 9, 18}) {
            const Result alone = solve<double, double, double>({systems[column]}, call, {1, 1}, {shared});
            EXPECT_TRUE(support::same_bits(all.columns[column].x, alone.columns[0].x))
                << "n " << n << ", call " << static_cast<int>(call) << ", threads " << team.threads;
          }
        }
      }
    }
  }
}

}  // namespace column_calls
