// Checks on M-matrices and singular ones, for plans, in-kernel calls and ranks alike.
#pragma once

#include <gallery/m_matrices.hpp>
#include <support/batch.hpp>

namespace support {

inline testing::AssertionResult keeps_digits(const gallery::System& system, const Answer& answer,
                                             gallery::Kind kind, double column_span = 1) {
  if (testing::AssertionResult solved = is_solved(system, answer, kind); !solved) return solved;
  const double error = gallery::error_over_allowed(system, answer.x, kind, column_span);
  if (error <= 1) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "an entry has " << error << " times the allowed error";
}

inline testing::AssertionResult keeps_promise(const gallery::DrawnSystem& drawn, const Answer& answer,
                                              gallery::Kind kind) {
  return (drawn.keeps_digits ? keeps_digits(drawn.system, answer, kind, drawn.column_span)
                             : keeps_contract(drawn.system, answer, kind))
         << "; " << drawn.name;
}

/// The block [1 1; 1 1] lies across the middle of n rows, at sizes from near underflow to near overflow. The
/// other system of the batch is sound, or has a NaN or a huge f.
inline void expect_one_status_in_any_batch(const Target& target, long n) {
  const gallery::Kind kind = target.kind;
  gallery::System sound = gallery::system_of(n, kind, [](long) { return gallery::Row{-1, 3, -1}; });
  sound.f.assign(n, 1);
  std::vector others(3, sound);
  others[0].b[0] = others[1].f[0] = kind.round(NAN);
  others[2].f[0] = kind.max() / 2;
  for (const double size : {kind.min() * 16, 1.0, 1 / (kind.min() * 16)}) {
    gallery::System singular = gallery::system_of(n, kind, [&](long i) {
      return gallery::Row{i == n / 2 ? size : 0, size, i == n / 2 - 1 ? size : 0};
    });
    singular.f.assign(n, 1);
    for (const auto method : {trispike::Method::DiagonalPivoting, trispike::Method::Monotone}) {
      const Arrangement arrangement{
          .extent = {n, 2, 1, 1}, .options = {.method = method}, .order = {1, 0, 2, 3}};
      const trispike::Status status = solve(target, arrangement, {singular, sound})[0].status;
      EXPECT_NE(status, trispike::Status::Ok);
      for (const gallery::System& other : others)
        EXPECT_EQ(solve(target, arrangement, {singular, other})[0].status, status)
            << "n " << n << ", size " << size;
    }
  }
}

/// --gtest_random_seed moves a property test on to other systems.
inline std::uint64_t first_seed() { return 100000ULL * testing::GTEST_FLAG(random_seed); }

}  // namespace support
