// The matrix forms in calls from inside a kernel.
#include <interface/tables.hpp>
#include <solver/m_matrix_checks.hpp>
#include <trispike/in_kernel.hpp>

namespace in_kernel_forms {

using namespace support;
using Member = Kokkos::TeamPolicy<>::member_type;
using Bytes =
    Kokkos::View<char*, Kokkos::DefaultExecutionSpace::scratch_memory_space, Kokkos::MemoryUnmanaged>;
using gallery::System;
using trispike::Method;
using trispike::Status;

constexpr gallery::Kind kind = gallery::kind_of<double>();

template <Method method, bool by_team, class Matrix, class Layout>
Status solve(const Matrix& A, const Tables<double, Layout>& tables) {
  const auto f = tables.f, x = tables.x;
  const std::size_t bytes = by_team ? trispike::team_scratch_bytes<double>(x.extent(0), x.extent(1))
                                    : trispike::thread_scratch_bytes<double>(x.extent(0));
  Kokkos::TeamPolicy<Kokkos::LaunchBounds<64>> policy(
      1, by_team ? std::min(2, Kokkos::DefaultExecutionSpace().concurrency()) : 1, by_team ? 16 : 1);
  const Kokkos::View<Status> status("status");
  Kokkos::parallel_for(
      "forms", policy.set_scratch_size(1, Kokkos::PerTeam(Bytes::shmem_size(bytes))),
      KOKKOS_LAMBDA(const Member& team) {
        const Bytes scratch(team.team_scratch(1), bytes);
        const Status result = by_team ? trispike::team_solve<method>(team, A, f, x, scratch)
                                      : trispike::thread_solve<method>(A, f, x, scratch);
        Kokkos::single(Kokkos::PerTeam(team), [&] { status() = result; });
      });
  return on_host(status)();
}

template <class Layout>
void expect_solved(Status status, const Tables<double, Layout>& tables, const std::vector<System>& meant) {
  const std::vector<gallery::Vector> x = tables.answers();
  for (std::size_t i = 0; i < x.size(); ++i) ASSERT_TRUE(is_solved(meant[i], {x[i], status}, kind)) << i;
}

struct Entries {
  Tables<double>::Table table;
  KOKKOS_FUNCTION double operator()(std::int64_t row, std::int64_t column) const {
    return table(row, column);
  }
};

TEST(InKernelForms, ATeamSolvesAComposedForm) {
  for (const long n : {1, 2, 3, 13, 72, 601}) {
    auto given = make_batch(gallery::family("random"), {.extent = {n, 40, 1, 1}}, kind);
    for (System& system : given) system.a.assign(n, 0.5);
    const Tables<double> tables(given);
    const gallery::Vector shifts = gallery::random_vector(40, kind, 2);
    const auto A = transposed(
        shifted(trispike::periodic(0.5, tables.b, Entries{tables.c}), gallery::to_view<double>(shifts)));
    const Form form{.traits = Trait::Periodic | Trait::Transposed | Trait::Pinned,
                    .pinned_row = n - 1,
                    .pinned_system = 33};
    expect_solved(solve<Method::DiagonalPivoting, true>(pinned(A, n - 1, 33), tables), tables,
                  meanings(given, form, kind, shifts));
    EXPECT_EQ((solve<Method::DiagonalPivoting, true>(pinned(A, n, 33), tables)), Status::InvalidArgument);
  }
}

/// Column 1 needs pivoting, and the pinned row of f holds NaN.
TEST(InKernelForms, ATeamSolvesShiftedAndPinnedChains) {
  for (const long n : {1, 2, 13, 72, 601}) {
    for (const long count : {1, 3, 37}) {
      auto given = make_batch(gallery::family("dominant"), {.extent = {n, count, 1, 1}}, kind);
      gallery::Vector shifts(count);
      for (long j = 0; j < count; ++j) {
        given[j].a.assign(n, 0.125);
        shifts[j] = 0x1p-10 * static_cast<double>(j);
      }
      if (count > 1 && n > 2) given[1].b[0] = -shifts[1];
      const Form form{
          .traits = Trait::Transposed | Trait::Pinned, .pinned_row = n / 2, .pinned_system = count - 1};
      given.back().f[n / 2] = NAN;
      const Tables<double, Kokkos::LayoutRight> tables(given);
      const auto check = [&](const auto& upper) {
        const auto A = transposed(
            shifted(trispike::tridiagonal(0.125, tables.b, upper), gallery::to_view<double>(shifts)));
        Kokkos::deep_copy(tables.x, NAN);
        expect_solved(solve<Method::DiagonalPivoting, true>(pinned(A, n / 2, count - 1), tables), tables,
                      meanings(given, form, kind, shifts));
      };
      check(tables.c);
      check(Entries{Tables<double>(given).c});
    }
  }
}

/// A column's bits depend neither on the other columns nor on whether they share its matrix.
TEST(InKernelForms, ATeamMixesTracersInAnOceanColumn) {
  for (const long n : {1, 2, 72, 601}) {
    std::vector<System> given = make_batch(gallery::family("dominant"), {.extent = {n, 19, 1, 1}}, kind);
    for (System& system : given) {
      for (long i = 0; i < n; ++i) {
        system.b[i] = 1 + 0.125 * static_cast<double>(i % 9);
        system.c[i] = i + 1 < n ? static_cast<double>(i % 50) : NAN;
      }
    }
    const Tables<double, Kokkos::LayoutRight> tables(given);
    expect_solved(solve<Method::DiagonalPivoting, true>(trispike::diffusion(tables.c, tables.b), tables),
                  tables, meanings(given, {Trait::Symmetric | Trait::Diffusion}, kind));
    const auto shared =
        trispike::diffusion(gallery::to_view<double>(given[0].c), gallery::to_view<double>(given[0].b));
    for (const long count : {19, 1}) {
      const Tables<double, Kokkos::LayoutRight> some({given.begin(), given.begin() + count});
      EXPECT_EQ((solve<Method::DiagonalPivoting, true>(shared, some)), Status::Ok);
      EXPECT_TRUE(same_bits(some.answers()[count - 1], tables.answers()[count - 1])) << n << ", " << count;
    }
    Kokkos::deep_copy(Kokkos::subview(tables.b, n / 2, 7), -0.5);
    EXPECT_EQ((solve<Method::DiagonalPivoting, true>(trispike::diffusion(tables.c, tables.b), tables)),
              Status::NeedsPivoting);
  }
}

TEST(InKernelForms, ATeamKeepsTheDigitsOfRingsOfMMatrices) {
  for (const long n : {3, 13, 72, 601}) {
    std::vector<gallery::DrawnSystem> drawn;
    std::vector<System> given;
    for (std::uint64_t seed = first_seed() + 100 * n; given.size() < 30; ++seed) {
      drawn.push_back(gallery::random_m_system(n, kind, seed, true));
      drawn.back().keeps_digits ? given.push_back(drawn.back().system) : drawn.pop_back();
    }
    const Tables<double> tables(given);
    const Status status =
        solve<Method::DiagonalPivoting, true>(trispike::periodic(tables.a, tables.b, tables.c), tables);
    const std::vector<gallery::Vector> x = tables.answers();
    for (std::size_t i = 0; i < x.size(); ++i) ASSERT_TRUE(keeps_promise(drawn[i], {x[i], status}, kind));
  }
}

/// The first eight rows multiply x by 1e16. The rest have small spikes, and only the last row's is negative.
TEST(InKernelForms, MonotoneRefusesARingWhoseLastRowWouldCancel) {
  constexpr long n = 11;
  System ring{
      gallery::Vector(n, -100), gallery::Vector(n, 1), gallery::Vector(n, 0), gallery::Vector(n, 1), {}};
  ring.a[8] = ring.a[9] = -1, ring.a[10] = 0.3;
  ring.f[10] = 1e20;
  const Tables<double> tables({ring});
  const auto A = trispike::periodic(tables.a, tables.b, tables.c);
  EXPECT_EQ((solve<Method::Monotone, false>(A, tables)), Status::NeedsPivoting);
}

TEST(InKernelForms, AThreadSolvesATransposedMatrix) {
  const auto given = make_batch(gallery::family("random"), {.extent = {37, 3, 1, 1}}, kind);
  const Tables<double> tables(given);
  expect_solved(solve<Method::Givens, false>(transposed(tables.matrix()), tables), tables,
                meanings(given, {Trait::Transposed}, kind));
}

TEST(InKernelForms, TheDiffusionFormKeepsHWhateverTheMethod) {
  for (const long n : {1, 2, 72, 129}) {
    const gallery::Vector twos(n, 2);
    gallery::Vector source(n, 0);
    source[n / 2] = 6.0 * n;
    const Tables<double> tables({System{twos, twos, gallery::Vector(n, 1e20), source, {}}});
    EXPECT_EQ((solve<Method::SpikeCR, true>(trispike::diffusion(tables.c, tables.b), tables)), Status::Ok);
    const gallery::Vector x = tables.answers()[0];
    for (const gallery::Number entry : x) ASSERT_NEAR(entry.real(), 3, 150 * kind.eps());
  }
}

}  // namespace in_kernel_forms
