// The lean stage of a team's call, on fibers.
#include <gallery/m_matrices.hpp>
#include <gallery/scalars.hpp>
#include <support/batch.hpp>
#include <support/fiber_team.hpp>
#include <trispike/detail/in_kernel/lean_columns.hpp>

namespace {

using namespace support;
namespace detail = trispike::detail;
using trispike::Status;

/// A user's team as a GPU runs it.
struct LoopingGroup {
  static constexpr bool is_serial = false;

  const FiberTeam& team;
  detail::TileShape shape;

  void barrier(int active = INT_MAX) const { detail::barrier_among(team, active <= 32); }
  void for_each(int count, const auto& function) const {
    for (int i = team.team_rank(); i < count; i += team.team_size()) function(i);
  }
  void for_each_once(int count, const auto& function) const { for_each(count, function); }
  bool any(int count, const auto& test) const {
    bool own = false;
    for_each(count, [&](int i) { own = own || test(i); });
    return detail::team_vote(team, own);
  }
};

constexpr Status left_over = Status::NeedsPivoting;

/// Solves interleaved columns in place. A column that it leaves gets `left_over`.
template <class Scalar, int M>
std::vector<Answer> attempt(const std::vector<gallery::System>& systems, int threads, bool reversed) {
  using Tiles = detail::LeanColumnTiles<Scalar, M, false>;
  const long n = systems[0].size(), count = std::ssize(systems);
  std::vector<Scalar> a, b, c, x;
  for (long i = 0; i < n; ++i) {
    for (const gallery::System& system : systems) {
      a.push_back(i > 0 ? gallery::narrow<Scalar>(system.a[i]) : Scalar(NAN));
      b.push_back(gallery::narrow<Scalar>(system.b[i]));
      c.push_back(i + 1 < n ? gallery::narrow<Scalar>(system.c[i]) : Scalar(NAN));
      x.push_back(gallery::narrow<Scalar>(system.f[i]));
    }
  }
  const detail::Arrays<Scalar> arrays{{a.data(), count, {1}},
                                      {b.data(), count, {1}},
                                      {c.data(), count, {1}},
                                      {x.data(), count, {1}},
                                      {x.data(), count, {1}}};
  const int parts = Tiles::parts_of(n);
  const detail::TileShape shape{Tiles::widest(parts, count, true, threads, SIZE_MAX), parts};
  std::vector<typename Tiles::Piece> nodes(Tiles::Tree::pieces_for(shape));
  std::vector<Status> statuses(count, Status::InvalidArgument);
  FiberTeam::run(threads, 32, reversed, [&](const FiberTeam& team) {
    const LoopingGroup group{team, shape};
    const detail::PlainForm form;
    const detail::LeanColumns<Scalar, Tiles, 1, LoopingGroup, detail::PlainForm> lean{
        group, arrays, form, static_cast<int>(n), nodes.data(), statuses.data()};
    attempt_lean_columns(lean, 0, count, [&](long first, long some) {
      // The general stage takes the same scratch, and ends with a barrier.
      std::memset(nodes.data(), -1, nodes.size() * sizeof(nodes[0]));
      std::fill_n(statuses.begin() + first, some, left_over);
      team.team_barrier();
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

template <class Scalar, int M>
void check_gallery() {
  constexpr gallery::Kind kind = gallery::kind_of<Scalar>();
  for (const gallery::Family& family : gallery::families()) {
    for (const long n : {1, 2, 3, 9, 72, 255}) {
      SCOPED_TRACE(family.name + ", n " + std::to_string(n) + ", " + kind.name());
      std::vector systems(2, gallery::make_system(family, n, kind));
      gallery::set_solution(systems[1], gallery::random_vector(n, kind, 5), kind);
      const std::vector<Answer> answers = attempt<Scalar, M>(systems, 40, n % 2 == 0);
      for (const int column : {0, 1}) {
        if (answers[column].status == left_over && family.name != "dominant") {
          EXPECT_TRUE(same_bits(answers[column].x, systems[column].f));
        } else {
          EXPECT_TRUE(is_solved(systems[column], answers[column], kind));
          EXPECT_FALSE(n > 1 && (family.traits & gallery::singular));
        }
      }
    }
  }
}

TEST(LeanColumns, AreSolvedOrLeftUntouched) {
  check_gallery<double, 5>();
  check_gallery<Kokkos::complex<float>, 8>();
}

/// Columns 32 to 63 fill whole tiles with matrices that need pivoting.
TEST(LeanColumns, KeepTheirSignsAndBitsBesideBadOnesInAnyTeam) {
  constexpr gallery::Kind kind = gallery::kind_of<double>();
  constexpr long count = 75;
  for (const long n : {7, 73}) {
    std::vector systems(count, gallery::network(n, kind, 3, 1e-5, false));
    for (long column = 0; column < count; ++column) systems[column].f[column % n] = 1;
    const std::vector<Answer> clean = attempt<double, 8>(systems, 1, false);
    systems[9].f[n - 1] = NAN;
    systems[20].f[2] = kind.max() / 1024;
    for (long column = 32; column < 64; ++column) systems[column].b[0] = 0;
    for (const int threads : {7, 32, 96, 128}) {
      const std::vector<Answer> answers = attempt<double, 8>(systems, threads, threads % 64 != 0);
      for (long column = 0; column < count; ++column) {
        const bool is_bad = column == 9 || column == 20 || column / 32 == 1;
        ASSERT_EQ(answers[column].status, is_bad ? left_over : Status::Ok) << column;
        EXPECT_TRUE(same_bits(answers[column].x, is_bad ? systems[column].f : clean[column].x)) << column;
        EXPECT_TRUE(is_bad || is_solved(systems[column], answers[column], kind)) << column;
        EXPECT_TRUE(std::ranges::all_of(clean[column].x, [](gallery::Number x) { return x.real() >= 0; }));
      }
    }
  }
}

}  // namespace
