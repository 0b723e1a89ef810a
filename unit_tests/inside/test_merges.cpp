// The merges by themselves. Two tips are made to hold for chosen unknowns; their merge must hold for the
// outer ones, and give back the inner ones.
#include <gtest/gtest.h>

#include <random>
#include <trispike/detail/general/concepts.hpp>

namespace {

using namespace trispike::detail;
using Complex = Kokkos::complex<double>;

constexpr double eps = Limits<double>::eps;
const Guard<double> guard(Elimination::diagonal_pivoting, 100);

/// Three runs of rows meet at these six unknowns: before, the left run's first and last, the right run's
/// first and last, and after.
template <class V>
struct Unknowns {
  V at[6];

  Ends<V> left() const { return {at[0], at[1], at[2], at[3]}; }
  Ends<V> right() const { return {at[2], at[3], at[4], at[5]}; }
  Ends<V> outer() const { return {at[0], at[1], at[4], at[5]}; }
};

template <class V>
V dot(const Ends<V>& row, const Ends<V>& x) {
  return row.before * x.before + row.first * x.first + row.last * x.last + row.after * x.after;
}

template <class V>
Tip<V> holding_for(Tip<V> tip, const Ends<V>& x) {
  tip.rhs = {dot(tip.upper, x), dot(tip.lower, x)};
  return tip;
}

template <class V>
void expect_near(const V& value, const V& expected, double tolerance = 64 * eps) {
  EXPECT_LE(Kokkos::abs(value - expected), tolerance);
}

/// `Merge` takes the tips in the form that `convert` gives them.
template <class Merge, class V, class Convert>
unsigned expect_merges(const Tip<V>& left_rows, const Tip<V>& right_rows, const Unknowns<V>& x,
                       Convert convert) {
  const auto left = convert(holding_for(left_rows, x.left())),
             right = convert(holding_for(right_rows, x.right()));
  typename Merge::Tip merged;
  typename Merge::Seam seam;
  typename Merge::Replay replay;
  const unsigned flags = Merge::merge(left, right, merged, seam, replay, guard);

  Ends<V> to_left = x.outer(), to_right = x.outer();
  Merge::descend(seam, false, to_left);
  Merge::descend(seam, true, to_right);
  expect_near(to_left.after, x.at[3]);
  expect_near(to_right.before, x.at[2]);
  if constexpr (rotates<Merge>) {
    expect_near(dot(merged.upper, x.outer()), merged.rhs.upper);
    expect_near(dot(merged.lower, x.outer()), merged.rhs.lower);
  } else {
    expect_near(merged.first(merged.rhs.upper, x.outer()), x.at[1]);
    expect_near(merged.last(merged.rhs.lower, x.outer()), x.at[4]);
  }

  RhsPair<V> replayed, replayed_seam;
  replay(left.rhs, right.rhs, replayed, replayed_seam);
  EXPECT_TRUE(replayed.upper == merged.rhs.upper && replayed.lower == merged.rhs.lower);
  EXPECT_TRUE(replayed_seam.upper == seam.rhs.upper && replayed_seam.lower == seam.rhs.lower);
  return flags;
}

/// first = .. + w0 before + v0 after, and last = .. + w1 before + v1 after
template <class V>
Tip<V> spikes(V w0, V v0, V w1, V v1) {
  return SpikeMerge<V>::general({{}, {w0, v0}, {w1, v1}});
}

template <class V>
class Merges : public testing::Test {
 protected:
  V random(double size) {
    std::uniform_real_distribution<double> uniform(-size, size);
    if constexpr (ComplexNumber<V>) {
      return {uniform(generator_) / 2, uniform(generator_) / 2};
    } else {
      return uniform(generator_);
    }
  }
  Tip<V> dominant_tip() { return spikes(random(0.4), random(0.4), random(0.4), random(0.4)); }
  Unknowns<V> unknowns() { return {{random(1), random(1), random(1), random(1), random(1), random(1)}}; }

 private:
  std::mt19937 generator_;
};

using Scalars = testing::Types<double, Complex>;
TYPED_TEST_SUITE(Merges, Scalars, );

TYPED_TEST(Merges, OfDominantTipsPassTheGuardAndKeepTheUnknowns) {
  using V = TypeParam;
  for (int trial = 0; trial < 200; ++trial) {
    const Tip<V> left = this->dominant_tip(), right = this->dominant_tip();
    EXPECT_EQ((expect_merges<SpikeMerge<V>>(left, right, this->unknowns(), SpikeMerge<V>::from_general)), 0U);
    EXPECT_EQ((expect_merges<GivensMerge<V>>(left, right, this->unknowns(), GivensMerge<V>::from_general)),
              0U);
  }
}

TYPED_TEST(Merges, RotationsSolveASeamThatStopsSpike) {
  using V = TypeParam;
  // y = .. + z and z = .. + y, so SPIKE's pivot is zero. The other two equations still determine both.
  const Tip<V> tip = spikes<V>(1, 0.5, 0.25, 1);
  typename SpikeMerge<V>::Tip merged;
  typename SpikeMerge<V>::Seam seam;
  typename SpikeMerge<V>::Replay replay;
  const auto own = SpikeMerge<V>::from_general(tip);
  EXPECT_TRUE(has(SpikeMerge<V>::merge(own, own, merged, seam, replay, guard), Flag::UsesFallback));
  EXPECT_EQ((expect_merges<GivensMerge<V>>(tip, tip, this->unknowns(), GivensMerge<V>::from_general)), 0U);
}

TYPED_TEST(Merges, RotationsReportAnUnknownThatNoEquationHolds) {
  using V = TypeParam;
  const Tip<V> left{{}, {1, 1, 0, 1}, {0, 1, 0, 2}}, right{{}, {0, 1, 1, 0}, {0, 1, 2, 1}};
  Tip<V> merged;
  typename GivensMerge<V>::Seam seam;
  typename GivensMerge<V>::Replay replay;
  EXPECT_TRUE(has(GivensMerge<V>::merge(left, right, merged, seam, replay, guard), Flag::ZeroPivot));
}

TYPED_TEST(Merges, CloseARing) {
  using V = TypeParam;
  const V first = this->random(1), last = this->random(1);
  const Tip<V> tip = holding_for(this->dominant_tip(), {last, first, last, first});
  Ends<V> by_spike, by_rotation;
  EXPECT_EQ(SpikeMerge<V>::close(SpikeMerge<V>::from_general(tip), true, by_spike, guard), 0U);
  EXPECT_EQ(GivensMerge<V>::close(tip, true, by_rotation, guard), 0U);
  for (const Ends<V>& ends : {by_spike, by_rotation}) {
    expect_near(ends.before, last);
    expect_near(ends.after, first);
  }
}

TEST(SpikeMerge, FlagsASpikeJustBeyondTheLimit) {
  using Merge = SpikeMerge<double>;
  const auto flags_for = [](double spike) {
    const Merge::Tip left{{}, {0, 0}, {spike, 0}}, right{};
    Merge::Tip merged;
    Merge::Seam seam;
    Merge::Replay replay;
    return Merge::merge(left, right, merged, seam, replay, guard);
  };
  EXPECT_EQ(flags_for(spike_limit), 0U);
  EXPECT_EQ(flags_for(spike_limit * (1 + eps)), unsigned{Flag::LargeSpike});
}

TEST(DiffusionMerge, AgreesWithSpike) {
  using Merge = DiffusionMerge<double>;
  const auto with_slack = [](const Tip<double>& general) {
    const auto tip = SpikeMerge<double>::from_general(general);
    return Merge::Tip{tip.rhs, tip.first, tip.last, {1 - tip.first.size(), 1 - tip.last.size()}};
  };
  const Unknowns<double> x{{0.3, -0.7, 0.2, 0.9, -0.1, 0.5}};
  EXPECT_EQ(expect_merges<Merge>(spikes(0.6, 0.1, 0.2, 0.7), spikes(0.5, 0.25, 0.1, 0.8), x, with_slack), 0U);
}

TEST(DiffusionMerge, KeepsAPivotThatSubtractionWouldLose) {
  using Merge = DiffusionMerge<double>;
  // Both spikes at the seam round to 1, so 1 - v w would be zero. It is the sum of the slacks.
  const Merge::Tip left{{0, 4e-30}, {0, 0}, {0, 1}, {1, 1e-30}}, right{{0, 0}, {1, 0}, {0, 0}, {1e-30, 1}};
  Merge::Tip merged;
  Merge::Seam seam;
  Merge::Replay replay;
  EXPECT_EQ(Merge::merge(left, right, merged, seam, replay, guard), 0U);
  EXPECT_DOUBLE_EQ(seam.rhs.upper, 2);
}

TEST(ProbedMerge, ChoosesTheSignThatMakesTheProbeGrow) {
  using Merge = ProbedMerge<SpikeMerge<double>, double>;
  for (const double sign : {1.0, -1.0}) {
    const Merge::Tip left{{{}, {0, 0}, {0, 0.5}}, {0, 1}}, right{{{}, {0.5, 0}, {0, 0}}, {sign, 0}};
    Merge::Tip merged;
    Merge::Seam seam;
    Merge::Replay replay;
    EXPECT_EQ(Merge::merge(left, right, merged, seam, replay, guard), 0U);
    EXPECT_DOUBLE_EQ(seam.probe.upper, 2);  // (1 + 0.5) / (1 - 0.25)
  }
}

}  // namespace
