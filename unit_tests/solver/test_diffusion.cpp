// The diffusion form: every entry of x is accurate, however much G outweighs H.
#include <support/forms.hpp>

namespace {

using namespace support;
using gallery::System;
using gallery::Vector;
using trispike::Status;

TRISPIKE_ON_EVERY_TARGET(Diffusion);

constexpr Form chain{Trait::Symmetric | Trait::Diffusion}, ring{chain.traits | Trait::Periodic};

/// Removes one node of the network after another, in quadruple precision. Node i is joined to the next by
/// `along`, and to the last by `across`.
std::vector<double> reference(const System& system, bool periodic) {
  using Quad = __float128;
  const long last = system.size() - 1;
  std::vector<Quad> H(last + 1), f(last + 1), along(last + 1), across(last + 1), total(last + 1);
  for (long i = 0; i <= last; ++i) {
    H[i] = system.b[i].real();
    f[i] = system.f[i].real();
    (i + 1 == last ? across : along)[i] = system.c[i].real();
  }
  if (periodic) across[0] += system.c[last].real();
  for (long i = 0; i < last; ++i) {
    total[i] = H[i] + along[i] + across[i];
    H[i + 1] += along[i] * H[i] / total[i];
    f[i + 1] += along[i] * f[i] / total[i];
    H[last] += across[i] * H[i] / total[i];
    f[last] += across[i] * f[i] / total[i];
    across[i + 1] += along[i] * across[i] / total[i];
  }
  f[last] /= H[last];
  for (long i = last - 1; i >= 0; --i) f[i] = (f[i] + along[i] * f[i + 1] + across[i] * f[last]) / total[i];
  return {f.begin(), f.end()};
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

TEST_P(Diffusion, EveryUnknownIsWithin50Eps) {
  for (const long n : {1, 2, 3, 7, 16, 17, 72, 1000, 1025, 5001}) {
    for (const double ratio : {0.0, 1e-3, 1.0, 1e4, 1e8, 1e20}) {
      for (const double spread : {0, 4}) {
        for (const Form& form : {chain, ring}) expect_accurate(target, n, ratio, spread, form);
      }
    }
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
