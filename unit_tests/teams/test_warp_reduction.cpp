// Cyclic reduction in a warp's registers, on fibers. It must agree with cyclic reduction in memory.
#include <gallery/scalars.hpp>
#include <support/batch.hpp>
#include <support/fiber_team.hpp>
#include <trispike/in_kernel.hpp>

namespace {

using namespace support;
namespace detail = trispike::detail;
using trispike::Status;
using Number = detail::StrictOf<double>;
using Vector = Kokkos::View<double*, Kokkos::HostSpace>;

struct FiberWarp {
  static constexpr int lanes = 32;

  const FiberTeam& team;
  std::array<Number, lanes>& passed;
  int lane = team.team_rank();

  Number from(const Number& value, int distance) const {
    passed[lane] = value;
    team.team_barrier();
    const Number taken = passed[(lane + distance + lanes) % lanes];
    team.team_barrier();
    return taken;
  }
};

Answer solve_in_registers(const gallery::System& system) {
  const int n = static_cast<int>(system.size());
  Answer answer{.x = gallery::Vector(n), .status = Status::Ok};
  std::array<Number, FiberWarp::lanes> passed{};
  FiberTeam::run(FiberWarp::lanes, FiberWarp::lanes, false, [&](const FiberTeam& team) {
    const int i = team.team_rank();
    const auto entry = [&](const gallery::Vector& entries, bool exists) {
      return Number(exists ? gallery::narrow<double>(entries[i]) : NAN);
    };
    const auto unit =
        detail::UnitRow<Number>::of(i > 0 ? entry(system.a, i < n) : Number(0), entry(system.b, i < n),
                                    i + 1 != n ? entry(system.c, i < n) : Number(0));
    auto row = unit.marked();
    Number x = unit.divide(entry(system.f, i < n));
    detail::reduce_in_warp(FiberWarp{team, passed}, n, 1, row, x);
    if (i >= n) return;
    answer.x[i] = x.value;
    answer.status = std::max(answer.status, status_of_unknown(decltype(row)::status_of(row.mark), x));
  });
  return answer;
}

Answer solve_in_memory(const gallery::System& system) {
  const auto view_of = [](const gallery::Vector& entries) {
    const Vector view("entries", entries.size());
    std::ranges::transform(entries, view.data(),
                           [](gallery::Number z) { return gallery::narrow<double>(z); });
    return view;
  };
  const auto A = trispike::tridiagonal(view_of(system.a), view_of(system.b), view_of(system.c));
  const Vector x = view_of(system.f);
  Answer answer{};
  using Policy = Kokkos::TeamPolicy<Kokkos::DefaultHostExecutionSpace>;
  Kokkos::parallel_for(Policy(1, 1), [&](const Policy::member_type& team) {
    answer.status = trispike::team_solve_overwriting<trispike::Bits::Reproducible>(team, A, x);
  });
  Kokkos::fence();
  answer.x.assign(x.data(), x.data() + x.size());
  return answer;
}

void expect_same_answer(const gallery::System& system) {
  const Answer found = solve_in_registers(system), expected = solve_in_memory(system);
  EXPECT_EQ(found.status, expected.status);
  EXPECT_TRUE(found.status != Status::Ok || same_bits(found.x, expected.x));
}

constexpr gallery::Kind kind = gallery::kind_of<double>();

TEST(WarpReduction, GivesTheBitsOfTheReductionInMemoryAtEverySize) {
  for (long n = 1; n <= FiberWarp::lanes; ++n) {
    SCOPED_TRACE(n);
    gallery::System system = gallery::make_system(gallery::family("dominant"), n, kind);
    EXPECT_TRUE(is_solved(system, solve_in_registers(system), kind));
    expect_same_answer(system);
    system.b[n / 3] = NAN;
    expect_same_answer(system);
  }
}

TEST(WarpReduction, GivesItsStatusesOnTheGallery) {
  for (const gallery::Family& family : gallery::families()) {
    for (const long n : {3, 21, 32}) {
      SCOPED_TRACE(family.name + ", n " + std::to_string(n));
      expect_same_answer(gallery::make_system(family, n, kind));
    }
  }
}

}  // namespace
