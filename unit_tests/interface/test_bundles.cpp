// A CPU's products and analyses take strips of one system, or bundles of several. Each must give a system
// what its form means, and the same bits in either layout.
#include <gallery/built_scalars.hpp>
#include <gallery/judge.hpp>
#include <trispike/analysis.hpp>
#include <trispike/multiply.hpp>

#include "tables.hpp"

namespace {

using namespace support;
using Exec = Kokkos::DefaultExecutionSpace;
using gallery::System;
using gallery::Vector;

struct Results {
  std::vector<Vector> products, solutions;
  Vector conditions, backward_errors, forward_errors;
};

template <class Scalar>
class Bundles : public testing::Test {
 protected:
  static constexpr gallery::Kind kind = gallery::kind_of<Scalar>();

  /// with_form(tables) gives the matrix that `form` and `shifts` describe.
  template <class WithForm>
  static void check(const std::vector<System>& given, const Form& form, const Vector& shifts,
                    const WithForm& with_form) {
    SCOPED_TRACE(testing::Message() << given.size() << " systems of " << given[0].size() << " rows, traits "
                                    << form.traits);
    const Results contiguous = results_of(Tables<Scalar, Kokkos::LayoutLeft>(given), with_form),
                  interleaved = results_of(Tables<Scalar, Kokkos::LayoutRight>(given), with_form);
    ASSERT_TRUE(same_bits(contiguous.conditions, interleaved.conditions));
    ASSERT_TRUE(same_bits(contiguous.backward_errors, interleaved.backward_errors));
    ASSERT_TRUE(same_bits(contiguous.forward_errors, interleaved.forward_errors));
    const std::vector<System> meant = meanings(given, form, kind, shifts);
    for (std::size_t number = 0; number < given.size(); ++number) {
      SCOPED_TRACE(number);
      const System& system = meant[number];
      const Vector &product = contiguous.products[number], &x = contiguous.solutions[number];
      ASSERT_TRUE(same_bits(product, interleaved.products[number]));
      ASSERT_TRUE(same_bits(x, interleaved.solutions[number]));
      const Vector& u = given[number].f;
      const double largest =
          std::abs(std::ranges::max(u, {}, [](const auto& entry) { return std::abs(entry); }));
      for (long i = 0; i < system.size(); ++i) {
        const double row_size = std::abs(system.a[i]) + std::abs(system.b[i]) + std::abs(system.c[i]);
        ASSERT_LE(std::abs(gallery::Number(row_times(system, u, i)) - product[i]),
                  3 * kind.eps() * row_size * largest)
            << "row " << i;
      }
      ASSERT_TRUE(is_solved(system, {x, trispike::Status::Ok}, kind));
      ASSERT_NEAR(contiguous.backward_errors[number].real(), gallery::componentwise_error(system, x),
                  2 * kind.eps());
      // The inverse is slow to find, and one pinned row has no relative error.
      if (number % 32 != 1 || system.size() == 1) continue;
      ASSERT_GE(contiguous.forward_errors[number].real(), gallery::true_error(system, x));
      const double ratio = contiguous.conditions[number].real() / gallery::reciprocal_condition(system);
      ASSERT_TRUE(ratio > 0.1 && ratio < 10) << ratio;
    }
  }

 private:
  static Results results_of(const auto& tables, const auto& with_form) {
    const auto A = with_form(tables);
    trispike::multiply(Exec(), A, tables.f, tables.x);
    const std::vector<Vector> products = tables.answers();
    trispike::Analysis analysis(Exec(), A, tables.x);
    EXPECT_TRUE(analysis.solve(Exec(), A, tables.f, tables.x).ok());
    return {products, tables.answers(), gallery::to_vector(analysis.reciprocal_condition()),
            gallery::to_vector(analysis.backward_error()), gallery::to_vector(analysis.forward_error())};
  }
};

using Scalars = gallery::BuiltScalars<testing::Types>;
TYPED_TEST_SUITE(Bundles, Scalars, );

TYPED_TEST(Bundles, GiveEveryFormItsMeaningAndTheSameBitsInEitherLayout) {
  for (const auto& [n, count] :
       {std::pair{1L, 40L}, {2L, 131L}, {3L, 1100L}, {12L, 9L}, {13L, 129L}, {65L, 35L}, {300L, 8L}}) {
    const auto given = make_batch(gallery::family("dominant"), {.extent = {n, count, 1, 1}}, this->kind);
    Vector shifts = gallery::random_vector(count, this->kind, n);
    for (gallery::Number& shift : shifts) shift /= 8;
    const auto shift = gallery::to_view<TypeParam>(shifts);
    const long pin = n / 2;
    this->check(given, {}, {}, [](const auto& tables) { return tables.matrix(); });
    this->check(given, {Trait::Periodic | Trait::Adjoint}, shifts, [&](const auto& tables) {
      return conjugate_transposed(shifted(periodic(tables.matrix()), shift));
    });
    this->check(given, {.traits = Trait::Periodic | Trait::Pinned, .pinned_row = pin, .pinned_system = 1}, {},
                [&](const auto& tables) { return pinned(periodic(tables.matrix()), pin, 1); });
  }
}

}  // namespace
