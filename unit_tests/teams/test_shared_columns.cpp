// A GPU team's attempt at columns that share a matrix, on fibers.
#include <gallery/m_matrices.hpp>
#include <gallery/scalars.hpp>
#include <support/batch.hpp>
#include <support/fiber_team.hpp>
#include <trispike/detail/backend/thread_group.hpp>
#include <trispike/detail/in_kernel/shared_columns.hpp>

namespace {

using namespace support;
using trispike::Status;

/// What the attempt uses of a user's team.
struct LoopingGroup {
  const FiberTeam& team;

  void barrier() const { team.team_barrier(); }
  void for_each(int count, const auto& function) const {
    for (int i = team.team_rank(); i < count; i += team.team_size()) function(i);
  }
  bool any(int count, const auto& test) const {
    bool own = false;
    for_each(count, [&](int i) { own = own || test(i); });
    return trispike::detail::team_vote(team, own);
  }
};

constexpr Status left_over = Status::NeedsPivoting;

/// Solves the first system's matrix in place for the f of each. A column that it leaves gets `left_over`.
template <class Scalar>
std::vector<Answer> attempt(const std::vector<gallery::System>& systems, int threads, bool reversed) {
  const long n = systems[0].size(), count = std::ssize(systems);
  std::vector<Scalar> a, b, c, x, scratch(n, Scalar(NAN));
  for (long i = 0; i < n; ++i) {
    a.push_back(i > 0 ? gallery::narrow<Scalar>(systems[0].a[i]) : Scalar(NAN));
    b.push_back(gallery::narrow<Scalar>(systems[0].b[i]));
    c.push_back(i + 1 < n ? gallery::narrow<Scalar>(systems[0].c[i]) : Scalar(NAN));
    for (const gallery::System& system : systems) x.push_back(gallery::narrow<Scalar>(system.f[i]));
  }
  const trispike::detail::Arrays<Scalar> arrays{{a.data(), 1, {}},
                                                {b.data(), 1, {}},
                                                {c.data(), 1, {}},
                                                {x.data(), count, {1}},
                                                {x.data(), count, {1}}};
  std::vector<Status> statuses(count, Status::InvalidArgument);
  FiberTeam::run(threads, 32, reversed, [&](const FiberTeam& team) {
    trispike::detail::attempt_shared_columns<1>(LoopingGroup{team}, arrays, n, count, scratch.data(),
                                                statuses.data(), [&](long first, long some) {
                                                  std::fill_n(statuses.begin() + first, some, left_over);
                                                  return left_over;
                                                });
  });
  std::vector<Answer> answers(count);
  for (long column = 0; column < count; ++column) {
    answers[column].status = statuses[column];
    for (long i = 0; i < n; ++i) answers[column].x.push_back(gallery::widen(x[i * count + column]));
  }
  return answers;
}

template <class Scalar>
void check_gallery() {
  constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  for (const gallery::Family& family : gallery::families()) {
    for (const long n : {2, 3, 9, 72, 255}) {
      SCOPED_TRACE(family.name + ", n " + std::to_string(n) + ", " + kind.name());
      std::vector systems(2, gallery::make_system(family, n, kind));
      gallery::set_solution(systems[1], gallery::random_vector(n, kind, 5), kind);
      const std::vector<Answer> answers = attempt<Scalar>(systems, 3, n % 2 == 0);
      for (const int column : {0, 1}) {
        if (answers[column].status == left_over && family.name != "dominant") {
          EXPECT_TRUE(same_bits(answers[column].x, systems[column].f));
        } else {
          EXPECT_TRUE(is_solved(systems[column], answers[column], kind));
          EXPECT_FALSE(family.traits & gallery::singular);
        }
      }
    }
  }
}

TEST(SharedColumns, AreSolvedOrLeftUntouched) {
  check_gallery<double>();
  check_gallery<Kokkos::complex<float>>();
}

TEST(SharedColumns, KeepTheirSignsAndBitsBesideBadOnesInAnyTeam) {
  constexpr gallery::Kind kind = gallery::kind_of<double>();
  constexpr long n = 73, count = 300;
  std::vector systems(count, gallery::network(n, kind, 3, 1e-5, false));
  for (long column = 0; column < count; ++column) systems[column].f[column % n] = 1;
  const std::vector<Answer> clean = attempt<double>(systems, 1, false);
  systems[9].f[n - 1] = NAN;
  systems[20].f[2] = kind.max() / 1024;
  for (const int threads : {7, 128}) {
    const std::vector<Answer> answers = attempt<double>(systems, threads, threads == 7);
    for (long column = 0; column < count; ++column) {
      const bool is_bad = column == 9 || column == 20;
      ASSERT_EQ(answers[column].status, is_bad ? left_over : Status::Ok) << column;
      EXPECT_TRUE(same_bits(answers[column].x, is_bad ? systems[column].f : clean[column].x)) << column;
      EXPECT_TRUE(is_bad || is_solved(systems[column], answers[column], kind)) << column;
      EXPECT_TRUE(std::ranges::all_of(clean[column].x, [](gallery::Number x) { return x.real() >= 0; }));
    }
  }
}

}  // namespace
