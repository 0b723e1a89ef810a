// The diffusion form: every entry of x is accurate, however much G outweighs H.
#include <support/forms.hpp>
#include <trispike/detail/elliptic/double_word.hpp>

namespace {

using namespace support;
using gallery::System;
using gallery::Vector;
using trispike::Status;

TRISPIKE_ON_EVERY_TARGET(Diffusion);

constexpr Form chain{Trait::Symmetric | Trait::Diffusion}, ring{chain.traits | Trait::Periodic};

/// Removes one node of the network after another, in twice the precision. Node i is joined to the next by
/// `along`, and to the last by `across`.
std::vector<double> reference(const System& system, bool periodic) {
  using Wide = trispike::detail::elliptic::DoubleWord;
  struct Node {
    Wide H{0}, f{0}, along{0}, across{0}, total{0};
  };
  const long last = system.size() - 1;
  std::vector<Node> nodes(last + 1);
  for (long i = 0; i <= last; ++i) {
    nodes[i].H = Wide(system.b[i].real());
    nodes[i].f = Wide(system.f[i].real());
    (i + 1 == last ? nodes[i].across : nodes[i].along) = Wide(system.c[i].real());
  }
  if (periodic) nodes[0].across = nodes[0].across + Wide(system.c[last].real());
  Node& end = nodes[last];
  for (long i = 0; i < last; ++i) {
    Node &own = nodes[i], &next = nodes[i + 1];
    own.total = own.H + own.along + own.across;
    next.H = next.H + own.along * own.H / own.total;
    next.f = next.f + own.along * own.f / own.total;
    end.H = end.H + own.across * own.H / own.total;
    end.f = end.f + own.across * own.f / own.total;
    next.across = next.across + own.along * own.across / own.total;
  }
  end.f = end.f / end.H;
  std::vector<double> x(last + 1, static_cast<double>(end.f));
  for (long i = last - 1; i >= 0; --i) {
    Node& own = nodes[i];
    own.f = (own.f + own.along * nodes[i + 1].f + own.across * end.f) / own.total;
    x[i] = static_cast<double>(own.f);
  }
  return x;
}

/// G is `ratio` times 10^(spread U), and H and f are 10^(spread U / 4).
System network(long n, double ratio, double spread, gallery::Kind kind) {
  std::mt19937_64 random(n);
  const gallery::Draw draw{n, kind, random};
  System system{Vector(n), Vector(n), Vector(n), Vector(n), {}};
  for (long i = 0; i < n; ++i) {
    system.c[i] = kind.round(ratio * std::pow(10, spread * draw.u()));
    system.b[i] = kind.round(1.1 * std::pow(10, spread * draw.u() / 4));
    system.f[i] = kind.round(0.7 * std::pow(10, spread * draw.u() / 4));
  }
  return system;
}

void expect_accurate(const Target& target, long n, double ratio, double spread, const Form& form) {
  const System system = network(n, ratio, spread, target.kind);
  const Answer answer = solve(target, {.extent = {n, 1, 1, 1}, .form = form}, {system})[0];
  const std::vector<double> exact = reference(system, form == ring);
  double worst = 0;
  for (long i = 0; i < n; ++i) worst = std::max(worst, std::abs(answer.x[i] - exact[i]) / exact[i]);
  SCOPED_TRACE(testing::Message() << "n " << n << ", ratio " << ratio << ", spread " << spread << ", traits "
                                  << form.traits);
  EXPECT_EQ(answer.status, Status::Ok);
  EXPECT_LE(worst / target.kind.eps(), 50);
}

TEST_P(Diffusion, EveryUnknownIsWithin50EpsIfEveryRowHasASource) {
  for (const long n : {1, 2, 3, 7, 16, 17, 31, 72, 1000, 1025, 5001}) {
    for (const double ratio : {0.0, 1e-3, 1.0, 30.0, 300.0, 700.0, 1000.0, 1e4, 1e8, 1e20}) {
      for (const double spread : {0, 4}) {
        for (const Form& form : {chain, ring}) expect_accurate(target, n, ratio, spread, form);
      }
    }
  }
}

// An entry is then a product of a factor for each row that the source reaches, and equal rows round alike.
TEST_P(Diffusion, WithOneSourceAnEntryGathersUpToHalfAnEpsARow) {
  const long n = 10000;
  for (const double ratio : {30.0, 3e3, 3e6}) {
    System system{
        gallery::Vector(n), gallery::Vector(n, 1), gallery::Vector(n, ratio), gallery::Vector(n), {}};
    system.f[0] = 1;
    const Answer answer = solve(target, {.extent = {n, 1, 1, 1}, .form = chain}, {system})[0];
    const std::vector<double> exact = reference(system, false);
    EXPECT_EQ(answer.status, Status::Ok);
    for (long i = 0; i < n && exact[i] > kind.min() / kind.eps(); ++i)
      ASSERT_LE(std::abs(answer.x[i] - exact[i]) / exact[i] / kind.eps(), 50 + n / 2)
          << ratio << ", row " << i;
  }
}

TEST_P(Diffusion, AlsoAcrossTheLevelsOfALongSystem) {
  expect_accurate(target, (1 << 20) + 3, 1e20, 0, chain);
  expect_accurate(target, (1 << 20) + 3, 1e10, 1, ring);
}

TEST_P(Diffusion, NamesEachKindOfFailure) {
  for (const long n : {9L, 3000L}) {
    for (const Form& form : {chain, ring}) {
      std::vector<System> systems(6, network(n, 100, 1, kind));
      systems[1].b.assign(n, 0);
      systems[2].c[4] = -1e-3F;
      systems[3].b[n - 1] = -1;
      systems[4].c[0] = NAN;
      systems[5].b.assign(n, 0);
      systems[5].b[n / 2] = 1;
      std::vector<Status> statuses;
      for (const Answer& answer : solve(target, {.extent = {n, 6, 1, 1}, .form = form}, systems))
        statuses.push_back(answer.status);
      EXPECT_EQ(statuses, (std::vector{Status::Ok, Status::Singular, Status::NeedsPivoting,
                                       Status::NeedsPivoting, Status::NonFiniteInput, Status::Ok}));
    }
  }
}

}  // namespace
