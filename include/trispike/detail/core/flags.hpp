// What is known about a run of rows. Flags travel up the merge tree with the tips, and are joined there.
#pragma once

#include <trispike/detail/core/strict.hpp>
#include <trispike/status.hpp>

namespace trispike::detail {

struct Flag {
  enum : unsigned {
    /// The run is solved by an elimination that needs no guard: rotations, or that of the diffusion form. A
    /// failed guard sets this flag.
    UsesFallback = 1U << 0,
    SmallPivot = 1U << 1,
    ZeroPivot = 1U << 2,
    NonFiniteMatrix = 1U << 3,
    /// Some row's sum is above rounding. If no row's is, the constant vector is a null vector, as in the
    /// usual singular matrices (Neumann, periodic).
    NonzeroRowSum = 1U << 4,
    NeedsPivoting = 1U << 5,  ///< An elimination that has no fallback failed.
    RealRows = 1U << 6,       ///< Not all rows are padding. Only a general form sets it.
    NotDominant = 1U << 7,    ///< Some row is not known to be diagonally dominant.
    DoubtfulPivot = 1U << 8,  ///< A pivot found without rotations is so small that it may be rounding error.
    NegativeSpike = 1U << 9,  ///< Some spike is not known to be real and at least zero.
    /// Some spike is above spike_limit. That is harmless only while all terms have one sign.
    LargeSpike = 1U << 10,
    SteepSpike = 1U << 11,  ///< Some spike is so large that it proves the matrix ill-conditioned.
    HugeSpike = 1U << 12,   ///< Some spike is above the square root of the largest number.
    SpikeSize = LargeSpike | SteepSpike | HugeSpike,
    OfMatrix = (1U << 13) - 1,  ///< The mask of all flags above, which depend only on the matrix.

    NonFiniteRhs = 1U << 13,
    ScaledDown = 1U << 14,  ///< x may be near overflow, so f is multiplied by scale_down_factor.
    Overflow = 1U << 15,
    Finished = 1U << 16,     ///< The first pass stored this tile's x, to which a CPU still adds the heads.
    NegativeRhs = 1U << 17,  ///< Some run's own solution g has a negative term.
    PositiveRhs = 1U << 18,  ///< Some run's own solution g has a positive term.
    /// Some test has proved the row-scaled matrix ill-conditioned; see needs_shift_test().
    IllConditioned = 1U << 19,
    /// Not a flag, but the exponent of the largest sum of |f| over a partition of scaled rows.
    RhsSize = 0x7ff00000U,

    /// What the top level tells every tile about its whole system.
    OfSystem = NotDominant | NegativeSpike | SpikeSize | ScaledDown | NegativeRhs | PositiveRhs | RhsSize
  };
};

TRISPIKE_INLINE unsigned flag_if(bool condition, unsigned flag) { return condition ? flag : 0U; }
TRISPIKE_INLINE bool has(unsigned flags, unsigned flag) { return (flags & flag) != 0U; }

template <class Mask, class Flags>
TRISPIKE_INLINE Flags only_if(const Mask& condition, const Flags& flags) {
  return flags & flag_if(condition, ~0U);
}

/// The flags of two runs together: the union of their bits, and the larger Flag::RhsSize. That field has the
/// highest bits, so the larger word holds it.
template <class Flags>
TRISPIKE_INLINE Flags joined(const Flags& one, const Flags& other) {
  return larger(one, other) | ((one | other) & Flags(~unsigned{Flag::RhsSize}));
}

template <std::floating_point R>
TRISPIKE_INLINE unsigned rhs_size_flag(R size) {
  return exponent_bits(size);
}

/// The power of two that Flag::RhsSize stands for.
template <std::floating_point R>
TRISPIKE_INLINE R rhs_size_of(unsigned flags, R /*type*/) {
  return from_high_word<R>(flags & Flag::RhsSize);
}

template <class R>
TRISPIKE_INLINE unsigned rhs_size_flag(Strict<R> size) {
  return rhs_size_flag(size.value);
}
template <class R>
TRISPIKE_INLINE Strict<R> rhs_size_of(unsigned flags, Strict<R> type) {
  return rhs_size_of(flags, type.value);
}

/// Whether large spikes have met terms of both signs, which may cancel.
template <class Flags>
TRISPIKE_INLINE auto may_cancel(const Flags& flags) {
  return has(flags, Flag::LargeSpike) && (has(flags, Flag::NegativeSpike) ||
                                          (has(flags, Flag::NegativeRhs) && has(flags, Flag::PositiveRhs)));
}

/// Whether the matrix may be an M-matrix that is not dominant by rows. The scale of its columns alone can
/// make such a matrix ill-conditioned, and that costs x no digit. So Flag::IllConditioned does not report it,
/// but sends it to the shift test (algebra/shift_test.hpp).
template <class Flags>
TRISPIKE_INLINE auto needs_shift_test(const Flags& flags) {
  return has(flags, Flag::NotDominant) && !has(flags, Flag::NegativeSpike);
}

/// The flag to raise where `proved` says that a system with these flags is ill-conditioned: IllConditioned if
/// it must take the shift test, and otherwise SmallPivot.
template <class Mask, class Flags>
TRISPIKE_INLINE Flags ill_conditioned_if(const Mask& proved, const Flags& flags) {
  return flag_if(proved && needs_shift_test(flags), Flag::IllConditioned) |
         flag_if(proved && !needs_shift_test(flags), Flag::SmallPivot);
}

/// The worst status that these flags show.
TRISPIKE_INLINE Status worst_status(unsigned flags) {
  if (has(flags, Flag::NonFiniteMatrix | Flag::NonFiniteRhs)) return Status::NonFiniteInput;
  if (has(flags, Flag::ZeroPivot)) return Status::Singular;
  if (has(flags, Flag::NeedsPivoting)) return Status::NeedsPivoting;
  if (has(flags, Flag::Overflow)) return Status::Overflow;
  return has(flags, Flag::SmallPivot) ? Status::NearlySingular : Status::Ok;
}

/// The status of a system that is not empty, from the flags of all its rows.
TRISPIKE_INLINE Status status_of(unsigned flags) {
  constexpr unsigned signs_of_trouble = Flag::SmallPivot | Flag::ZeroPivot | Flag::NonFiniteMatrix |
                                        Flag::NeedsPivoting | Flag::NonFiniteRhs | Flag::Overflow |
                                        Flag::IllConditioned;
  if (!unlikely_branch((flags & (signs_of_trouble | Flag::NonzeroRowSum)) != Flag::NonzeroRowSum))
    return Status::Ok;
  return worst_status(flags | flag_if(!has(flags, Flag::NonzeroRowSum), Flag::SmallPivot) |
                      ill_conditioned_if(has(flags, Flag::IllConditioned), flags));
}

}  // namespace trispike::detail
