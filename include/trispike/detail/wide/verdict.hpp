// The rounds that a system goes through until it has a status. Each round eliminates it once. Unless the
// elimination certifies x, the residual in doubled precision decides whether x is accepted, refined, or
// sought in the next way.
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/wide/certificate.hpp>
#include <trispike/detail/wide/stairs.hpp>
#include <trispike/options.hpp>
#include <trispike/status.hpp>

namespace trispike::detail::wide {

enum class Task {
  solve,
  refine,  ///< Solves for the residual, and adds the result to x.
  factor,  ///< Keeps the factors of the diagonal way, and solves only for the probe.
  replay   ///< Solves with the kept factors.
};

struct Round {
  Way way = Way::diagonal;
  Task task = Task::solve;
  int index = 0;
};

/// The first way has three rounds: a solve, a second solve for an f that must be scaled, and a refinement.
/// Each later way has a solve and a refinement. Givens and Monotone have only one way.
TRISPIKE_INLINE constexpr int round_count(Method method) {
  return method == Method::Givens || method == Method::Monotone ? 3 : 7;
}
TRISPIKE_INLINE constexpr Round round_at(Method method, int index) {
  const Way way = method == Method::Givens || index > 4 ? Way::rotations
                  : index > 2                           ? Way::exchanges
                                                        : Way::diagonal;
  return {way, index > 0 && index % 2 == 0 ? Task::refine : Task::solve, index};
}

/// What the elimination has found of a system.
struct Finding {
  enum : unsigned {
    Grew = 1U << 0,
    MixedSigns = 1U << 1,  ///< With Grew, the diagonal way has given up.
    Immoderate = 1U << 2,
    Doubt = 1U << 3,
    ZeroPivot = 1U << 4,
    TinyPivot = 1U << 5,  ///< Rotations have left a pivot that is no more than their rounding.
    Written = 1U << 6,    ///< x is stored, and not only a candidate.
    Refinable = 1U << 7,  ///< A kernel for whole systems will refine x itself.
    Uncertified = Grew | Immoderate | Doubt
  };
};

/// Several runs of a system may report at once.
TRISPIKE_INLINE void report(unsigned* findings, unsigned found) {
  if (found != 0 && (found & ~peek(findings)) != 0) Kokkos::atomic_or(findings, found);
}

/// Maxima over a system's scaled rows. None is negative or NaN, so they also compare as 64-bit integers.
struct Norms {
  double residual;  ///< Over its row's size
  double x, f;
  double terms, changed_terms;  ///< |A| |x| / 8, and the same of the latest correction
  double nonfinite_input;
};

struct Progress {
  static constexpr signed char finished = -1, to_deliver = -2;

  signed char round;
  signed char f_scaling;  ///< The candidate solves for f times eps^2 if this is 1, or over eps^3 if it is -1.
  bool met_zero_pivot;
};

template <class N>
TRISPIKE_INLINE RealOf<N> unit_of(const Progress& progress) {
  constexpr auto small = Limits<N>::eps * Limits<N>::eps;
  return progress.f_scaling == 0 ? 1 : progress.f_scaling > 0 ? small : 1 / (small * Limits<N>::eps);
}

TRISPIKE_INLINE bool is_certified(const Round& round, unsigned findings) {
  return round.way == Way::diagonal && round.index == 0 && (findings & Finding::Uncertified) == 0;
}
TRISPIKE_INLINE bool is_hopeless(unsigned findings) {
  constexpr unsigned both = Finding::Grew | Finding::MixedSigns;
  return (findings & both) == both;
}
/// What is kept of a factorisation's findings. It is 0 if the factors are certified.
TRISPIKE_INLINE unsigned lasting(unsigned findings) {
  return findings & (Finding::Uncertified | (is_hopeless(findings) ? Finding::MixedSigns : 0U));
}
TRISPIKE_INLINE bool has_given_up(Method method, unsigned findings) {
  return method != Method::Monotone && is_hopeless(findings);
}
TRISPIKE_INLINE bool needs_residual(Method method, const Round& round, unsigned findings) {
  return !is_certified(round, findings) && !has_given_up(method, findings);
}

/// The largest residual that needs no refinement, in eps, for rows of this many entries. The sums of a wide
/// row round more often.
TRISPIKE_INLINE double residual_to_refine(int width) { return Kokkos::max(5.0, width / 16.0); }

/// Decides what follows a round, for one system.
template <class N>
struct Verdict {
  Method method;
  Round round;
  int width;  ///< Of its rows
  unsigned findings;
  const Norms& norms;
  Progress& progress;
  Status& status;

  TRISPIKE_INLINE void reach() const {
    if (is_certified(round, findings)) return finish(Status::Ok);
    if (has_given_up(method, findings)) return try_next_way();
    if (norms.nonfinite_input > 0) return finish(Status::NonFiniteInput);
    progress.met_zero_pivot = progress.met_zero_pivot || has(Finding::ZeroPivot);
    if (round.task == Task::refine) return is_settled() ? finish(Status::Ok) : try_next_way();
    if (is_within(residual_to_refine(width)) && !is_in_doubt()) return finish(Status::Ok);
    if (progress.f_scaling == 0 && wanted_f_scaling() != 0) {
      progress.f_scaling = wanted_f_scaling();
      return go_on([](const Round& next) { return next.task == Task::solve; });
    }
    if (!is_finite() || has(Finding::ZeroPivot)) return try_next_way();
    go_on([](const Round& next) { return next.task == Task::refine; });
  }

  /// Whether the matrix may be singular. Rotations have no probe, and are always refined.
  TRISPIKE_INLINE bool is_in_doubt() const {
    return round.way == Way::rotations || has(Finding::Doubt | Finding::ZeroPivot) ||
           norms.x / doubtful_size<N> > norms.f * unit();
  }

 private:
  static constexpr double eps = Limits<N>::eps, least = Limits<N>::min, most = Limits<N>::max;

  TRISPIKE_INLINE bool has(unsigned finding) const { return (findings & finding) != 0; }
  TRISPIKE_INLINE double unit() const { return unit_of<N>(progress).value; }
  TRISPIKE_INLINE bool is_finite() const { return norms.x <= most; }

  /// The quotient is taken first, since the product may underflow.
  TRISPIKE_INLINE bool is_within(double limit) const {
    return is_finite() && norms.residual / (norms.x > least ? norms.x : least) <= limit * eps;
  }

  /// A residual in doubled precision needs room on both sides of f, and a correction needs more below.
  TRISPIKE_INLINE signed char wanted_f_scaling() const {
    if (norms.f > most * eps * eps) return 1;
    return norms.f > 0 && norms.f < least / (eps * eps * eps) ? -1 : 0;
  }

  /// Exchanges may meet a zero pivot only because the rows differ in scale. Rotations confirm it.
  TRISPIKE_INLINE bool is_singular() const { return progress.met_zero_pivot && has(Finding::TinyPivot); }

  /// The largest correction that settles a doubt, as a share of the refined x.
  ///
  /// If the matrix is singular and f has no solution, each correction is as large as the first x. So a
  /// correction must be below a quarter of that x, which is a fifth of the refined x. But other modes may be
  /// nearly null too, make up most of x, and so hide the null one. x is then so large that the rounding of A
  /// x takes half of f's digits or more. A correction that comes from x's own modes is in proportion to that
  /// rounding. Any larger one must leave x two digits. Once that rounding exceeds f, the limit falls to those
  /// two digits for every correction.
  TRISPIKE_INLINE double largest_correction() const {
    const double rounding = norms.terms * (8 * eps), f = norms.f * unit();
    if (rounding > f) return Kokkos::max(0.08 * (f / rounding), 0.01);
    return rounding > f * Kokkos::sqrt(+eps) ? Kokkos::min(Kokkos::max(8 * (rounding / f), 0.01), 0.2) : 0.2;
  }

  TRISPIKE_INLINE bool is_settled() const {
    return is_within(2 * residual_to_refine(width)) &&
           norms.changed_terms <= norms.terms * largest_correction() && !is_singular();
  }

  TRISPIKE_INLINE Status failure() const {
    if (is_singular()) return Status::Singular;
    if (method == Method::Monotone && !is_within(2 * residual_to_refine(width))) return Status::NeedsPivoting;
    return is_finite() ? Status::NearlySingular : Status::Overflow;
  }

  TRISPIKE_INLINE void try_next_way() const {
    go_on([&](const Round& next) { return next.way != round.way; });
  }
  template <class Suits>
  TRISPIKE_INLINE void go_on(const Suits& suits) const {
    for (int index = round.index + 1; index < round_count(method); ++index) {
      if (!suits(round_at(method, index))) continue;
      progress.round = static_cast<signed char>(index);
      return;
    }
    finish(failure());
  }

  TRISPIKE_INLINE void finish(Status found) const {
    const bool overflows = found == Status::Ok && progress.f_scaling > 0 && norms.x / unit() > most;
    status = !overflows ? found : method == Method::Monotone ? Status::NeedsPivoting : Status::Overflow;
    progress.round = has(Finding::Written) ? Progress::finished : Progress::to_deliver;
  }
};

}  // namespace trispike::detail::wide
