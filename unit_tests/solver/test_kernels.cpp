// A short tour of every kernel and path in it, small enough to run under compute-sanitizer.
#include <support/forms.hpp>

namespace {

using namespace support;

TRISPIKE_ON_EVERY_TARGET(Kernels);

/// Some tiles pass the guard and some take the fallback; one value is near overflow.
void tour(const Target& target, Arrangement arrangement) {
  auto systems =
      make_batch(gallery::family("dominant with a stretch of (1, 1, 1)"), arrangement, target.kind);
  if (!arrangement.shared[1])
    systems.back() = make_batch(gallery::family("dominant"), arrangement, target.kind).back();
  systems.back().x[1] = target.kind.round(target.kind.max() / 64);
  gallery::set_solution(systems.back(), systems.back().x, target.kind);
  for (const trispike::Method method : methods_of(target)) {
    arrangement.options.method = method;
    const std::vector<Answer> answers = solve(target, arrangement, systems);
    for (std::size_t i = 0; i < systems.size(); ++i)
      ASSERT_TRUE(keeps_contract(systems[i], answers[i], target.kind)) << arrangement;
  }
}

TEST_P(Kernels, OfOneMatrixASystem) {
  for (const long n : {3, 5, 72, 300, 1000, 1100, 2500, 12345}) {
    tour(target, {.extent = {n, 19, 1, 1}, .short_off_diagonals = true});
    tour(target, {.extent = {n, 19, 1, 1}, .order = {1, 0, 2, 3}, .in_place = true});
  }
  tour(target, {.extent = {5000, 3, 1, 1}, .step = 2, .lengths = {0, 1100, 4999}});
}

TEST_P(Kernels, OfMatrixForms) {
  const Form ring{
      Trait::Periodic | Trait::Pinned, {Given::constant, Given::array, Given::functor, Given::array}, 3};
  for (const long n : {75, 2500}) {
    for (const Form& form :
         {ring, Form{Trait::Periodic}, Form{Trait::Periodic | Trait::Symmetric | Trait::Diffusion},
          Form{Trait::Symmetric | Trait::Diffusion}}) {
      for (const auto& order : {std::array{0, 1, 2, 3}, {1, 0, 2, 3}})
        EXPECT_TRUE(solves_form(target, gallery::family("dominant with a stretch of (1, 1, 1)"),
                                {.extent = {n, 19, 1, 1}, .order = order, .form = form}));
    }
  }
}

TEST_P(Kernels, OfSeveralLevels) { tour(target, {.extent = {140000, 16, 1, 1}, .order = {1, 0, 2, 3}}); }

TEST_P(Kernels, OfSeveralRightHandSides) {
  tour(target, {.extent = {32, 65535, 1, 1}, .shared = {false, true}});
  tour(target, {.extent = {8191, 259, 1, 1}, .shared = {false, true}, .in_place = true});
  tour(target, {.extent = {2203, 960, 1, 1}, .order = {1, 0, 2, 3}, .shared = {false, true}});
  tour(target, {.extent = {250, 8400, 1, 1}, .shared = {false, true}});
  tour(target,
       {.extent = {250, 8400, 1, 1}, .order = {1, 0, 2, 3}, .shared = {false, true}, .in_place = true});
}

}  // namespace
