#include "forms.hpp"

namespace support {
namespace {

using gallery::Number;
using gallery::System;
using gallery::Vector;

bool is_pinned(const Form& form, long number, long n) {
  return form.is(Trait::Pinned) && form.pinned_row >= 0 && form.pinned_row < n &&
         (form.pinned_system < 0 || form.pinned_system == number);
}

/// The form as one system sees it, which counts rows from its begin.
Form form_of(const Arrangement& arrangement, long number) {
  Form form = arrangement.form;
  form.pinned_row -= arrangement.begin_of(number);
  return form;
}

/// Changes entries to what the form can hold.
void suit(Vector& entries, Given given, Number constant, const Form& form, gallery::Kind kind) {
  for (Number& entry : entries) {
    if (given == Given::constant) entry = constant;
    if (given == Given::real_array) entry = entry.real();
    if (form.is(Trait::Diffusion)) entry = kind.round(std::abs(entry));
  }
}

}  // namespace

System meaning_of(const System& given, const Form& form, Number shift, long number, gallery::Kind kind) {
  const long n = given.size();
  const bool ring = form.is(Trait::Periodic);
  const auto conjugate_if = [&](unsigned trait, Number z) { return form.is(trait) ? std::conj(z) : z; };
  const auto before = [&](long i) { return (i + n - 1) % n; };
  System system{Vector(n), Vector(n), Vector(n), {}, {}, ring && n > 2};
  for (long i = 0; i < n; ++i) {
    // The two entries that couple row i and the one before it
    Number lower = form.is(Trait::Symmetric) ? given.c[before(i)] : given.a[i];
    Number upper = conjugate_if(Trait::Hermitian, given.c[before(i)]);
    if (form.is(Trait::Transposed)) std::swap(lower, upper);
    if (i == 0 && !ring) continue;
    system.a[i] = conjugate_if(Trait::Conjugated, lower);
    system.c[before(i)] = conjugate_if(Trait::Conjugated, upper);
  }
  for (long i = 0; i < n; ++i) {
    Number &a = system.a[i], &b = system.b[i], &c = system.c[i];
    const Number unshifted = conjugate_if(Trait::Conjugated, given.b[i]);
    const Number own_shift = conjugate_if(Trait::ShiftConjugated, shift);
    b = kind.round(unshifted + own_shift);
    if (form.is(Trait::Diffusion)) {
      if (n == 1) a = c = 0;
      b += a + c;
      a = -a;
      c = -c;
    }
    using Wide = std::complex<long double>;
    if (ring && n == 1) b = Number(Wide(a) + Wide(c) + Wide(unshifted) + Wide(own_shift));
    if (ring && n == 2) a = c = a + c;
  }
  if (is_pinned(form, number, n)) {
    system.a[form.pinned_row] = system.c[form.pinned_row] = 0;
    system.b[form.pinned_row] = 1;
  }
  return system;
}

Form random_form(std::mt19937_64& random, const Arrangement& arrangement) {
  const auto below = [&](long end) { return static_cast<long>(random() % end); };
  constexpr unsigned shapes[] = {0, 0, Trait::Symmetric, Trait::Symmetric | Trait::Hermitian,
                                 Trait::Symmetric | Trait::Diffusion};
  Form form{shapes[below(5)]};
  for (const unsigned trait : {Trait::Periodic, Trait::Transposed, Trait::Conjugated, Trait::ShiftConjugated})
    form.traits |= below(2) * trait;
  for (int i = 0; i < 3; ++i) form.given[i] = below(2) == 0 ? Given::array : static_cast<Given>(below(4));
  if (below(3) == 0) form.given[3] = static_cast<Given>(below(3));
  if (arrangement.rows() > 0 && below(4) == 0) {
    form.traits |= Trait::Pinned;
    form.pinned_row = below(arrangement.rows());
    form.pinned_system = below(2) == 0 ? -1 : below(arrangement.systems());
  }
  return form;
}

testing::AssertionResult solves_form(const Target& target, const gallery::Family& family,
                                     Arrangement arrangement, std::uint64_t seed) {
  const gallery::Kind kind = target.kind;
  std::vector<System> given = make_batch(family, arrangement, kind, seed), meant;
  const System constants = gallery::make_system(family, 3, kind, seed);
  arrangement.shifts = gallery::random_vector(arrangement.systems(), kind, seed);
  suit(arrangement.shifts, arrangement.form.given[3], 0.25, arrangement.form, kind);
  for (long number = 0; number < arrangement.systems(); ++number) {
    const Form form = form_of(arrangement, number);
    System& own = given[number];
    suit(own.a, form.given[0], constants.a[1], form, kind);
    suit(own.b, form.given[1], constants.b[1], form, kind);
    suit(own.c, form.given[2], constants.c[1], form, kind);
    meant.push_back(
        meaning_of(own, form, form.given[3] == Given::absent ? 0 : arrangement.shifts[number], number, kind));
    const bool pinned = is_pinned(form, number, own.size());
    if (pinned) own.x[form.pinned_row] = 0;
    gallery::set_solution(meant.back(), own.x, kind);
    own.f = meant.back().f;
    if (pinned) own.f[form.pinned_row] = kind.round(NAN);
  }
  const std::vector<Answer> answers = solve(target, arrangement, given);
  for (long number = 0; number < arrangement.systems(); ++number) {
    const Form form = form_of(arrangement, number);
    testing::AssertionResult result = keeps_contract(meant[number], answers[number], kind);
    if (result && is_pinned(form, number, meant[number].size()) &&
        answers[number].x[form.pinned_row] != 0.0 && answers[number].status == trispike::Status::Ok) {
      result = testing::AssertionFailure() << "the pinned unknown is not zero";
    }
    if (!result) return result << "; system " << number << " of " << family.name << ", " << arrangement;
  }
  return testing::AssertionSuccess();
}

}  // namespace support
