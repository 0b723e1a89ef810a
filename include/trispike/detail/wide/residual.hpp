// Judges a candidate x by its residual, for the systems that the attempt's guard has not vouched for; and
// gives every system its status.
#pragma once

#include <trispike/detail/wide/crew.hpp>

namespace trispike::detail::wide {

/// A residual above the first of these is refined, and one above the second is refused. They are in eps, of
/// rows of size 1.
inline constexpr double residual_to_refine = 3, residual_to_refuse = 12;

/// The larger of a number's parts, which unlike magnitude() cannot overflow. It is NaN if either is.
template <class N>
TRISPIKE_INLINE RealOf<N> largest_part(const N& z) {
  if constexpr (ComplexNumber<N>) {
    return check_finite(z, larger(magnitude(z.real()), magnitude(z.imag())));
  } else {
    return magnitude(z);
  }
}

/// Reads a row, and multiplies it by two powers of two that bring its size into [2, 4), whatever that was.
template <class N>
class ScaledRow {
  using R = RealOf<N>;

 public:
  template <class AnyStairs>
  TRISPIKE_INLINE ScaledRow(const Matrix<N>& matrix, const AnyStairs& stairs, const Line& line, Index step,
                            int row, const Slab<N>& entries) {
    const int width = stairs.width();
    const auto put = [&](int column, const N& entry) { entries[column] = entry; };
    if constexpr (is_fixed<AnyStairs>) {
      matrix.read_distinct(stairs, line, step, row, put);
    } else {
      matrix.read_row(line, step, row, put);
    }
    R largest(0), size(0);
    for (int column = 0; column < width; ++column) {
      check_ = check_finite(entries[column], check_);
      largest = larger(largest, largest_part(entries[column]));
    }
    lift_ = largest < R(Limits<N>::min)          ? 1 / Limits<N>::eps
            : largest > R(Limits<N>::max / 1024) ? R(0x1p-10)
                                                 : R(1);
    for (int column = 0; column < width; ++column) size = size + magnitude(times(lift_, entries[column]));
    scale_ = size > R(0) ? scale_for(exponent_bits(size), R(0)) : R(1);
    for (int column = 0; column < width; ++column) entries[column] = scaled(entries[column]);
  }

  TRISPIKE_INLINE N scaled(const N& value) const { return times(scale_, times(lift_, value)); }
  TRISPIKE_INLINE bool is_finite() const { return !saw_nonfinite(check_); }

 private:
  R lift_, scale_, check_{0};
};

/// The work on one run of the lowest level, or on one system. Fixed stairs are for a chain that is one run.
template <class N, class AnyStairs = Stairs>
class Judge {
  using R = RealOf<N>;

 public:
  TRISPIKE_INLINE Judge(const Stage<N>& stage, int round)
      : stage_(stage), stairs_(stage.level.stairs), round_(round) {}

  TRISPIKE_INLINE void clear(Index slot) const {
    stage_.flags[slot] = 0;
    stage_.norms[slot] = {};
  }

  /// The factor on a system's f and candidate.
  TRISPIKE_INLINE R unit(Index slot) const {
    return (stage_.flags[slot] & Finding::ScaledDown) != 0 ? Limits<N>::eps * Limits<N>::eps : 1;
  }

  /// Whether the fallback works on the system in this round.
  TRISPIKE_INLINE bool is_active(Index slot) const {
    return stage_.needs_residual(slot) && (round_ == 0 || !passes(slot, 0, residual_to_refine));
  }

  /// Looks for input that is not finite, or so large that x may overflow on the way.
  template <class AnyCrew>
  TRISPIKE_INLINE void survey(Index item, const AnyCrew& crew) const {
    const Run run = stage_.run_of(item, stage_.shape.lines);
    if (!stage_.needs_residual(run.slot)) return;
    unsigned findings = 0;
    for_scaled_rows(item, run, crew,
                    [&](Index step, int row, const ScaledRow<N>& scales, const Slab<N>& /*entries*/) {
                      const N f = load_entry(stage_.f.at(run.line, step, row));
                      if (!scales.is_finite() || saw_nonfinite(check_finite(f, R(0))))
                        findings |= Finding::NonFiniteInput;
                      const bool is_moderate =
                          magnitude(scales.scaled(f)) <= R(Limits<N>::max * Limits<N>::eps * Limits<N>::eps);
                      if (!is_moderate && stage_.method != Method::Monotone) findings |= Finding::ScaledDown;
                    });
    report(stage_.flags + run.slot, findings);
  }

  /// Leaves the first and last unknowns of this rank's candidate for its neighbours.
  TRISPIKE_INLINE void store_edges(Index slot) const {
    const Index rows = stage_.shape.steps * stairs_.rows;
    for (int k = 0; is_active(slot) && k < 2 * stairs_.reach; ++k)
      edges_of(stage_.chunk.holder, slot)[k] =
          stage_.candidate_of(slot)[k < stairs_.reach ? k : rows - 2 * stairs_.reach + k];
  }

  /// Stores the candidate's residual in the scaled rows, and the norms of both.
  template <class AnyCrew>
  TRISPIKE_INLINE void measure(Index item, const AnyCrew& crew) const {
    const Run run = stage_.run_of(item, stage_.shape.lines);
    if (!is_active(run.slot)) return;
    Norms own{};
    const auto raise = [](std::uint64_t& most, const R& size) {
      most = Kokkos::max(most, Kokkos::bit_cast<std::uint64_t>(Kokkos::abs(static_cast<double>(size.value))));
    };
    for_scaled_rows(
        item, run, crew, [&](Index step, int row, const ScaledRow<N>& scales, const Slab<N>& entries) {
          const Index first = step * stairs_.rows;
          N residual = scales.scaled(times(unit(run.slot), load_entry(stage_.f.at(run.line, step, row))));
          for (int column = 0; column < stairs_.width(); ++column)
            residual = mul_add(-entries[column], unknown(run, first - stairs_.reach + column), residual);
          stage_.residual_of(run.slot)[first + row] = residual;
          raise(own.residual[0], magnitude(residual));
          raise(own.x[0], largest_part(unknown(run, first + row)));
        });
    Kokkos::atomic_max(&stage_.norms[run.slot].residual[round_], own.residual[0]);
    Kokkos::atomic_max(&stage_.norms[run.slot].x[round_], own.x[0]);
  }

  /// Stores the candidate as x.
  template <class AnyCrew>
  TRISPIKE_INLINE void deliver(Index item, const AnyCrew& crew) const {
    const Run run = stage_.run_of(item, stage_.shape.lines);
    if (!stage_.needs_residual(run.slot)) return;
    const R factor = reciprocal(unit(run.slot));
    for_each_row(crew, run.steps, stairs_.rows, [&](int own_step, int row) TRISPIKE_INLINE_LAMBDA {
      const Index step = run.first_step + own_step;
      store_entry(stage_.x.at(run.line, step, row),
                  times(factor, stage_.candidate_of(run.slot)[step * stairs_.rows + row]));
    });
  }

  TRISPIKE_INLINE void conclude(Index slot) const {
    if (slot >= stage_.chunk.live) return;
    const Index number = stage_.systems.number(stage_.chunk.first + slot),
                length = stage_.systems.length(number);
    stage_.systems.status[number] = length < 0    ? Status::InvalidArgument
                                    : length == 0 ? Status::Ok
                                                  : status_of(slot);
  }

 private:
  template <class AnyCrew, class Function>
  TRISPIKE_INLINE void for_scaled_rows(Index item, const Run& run, const AnyCrew& crew,
                                       const Function& function) const {
    const FrontMemory<N, AnyStairs> memory(stage_, item, crew);
    const Slab<N> entries = memory.own_row();
    for_each_row(crew, run.steps, stairs_.rows, [&](int own_step, int row) TRISPIKE_INLINE_LAMBDA {
      const Index step = run.first_step + own_step;
      function(step, row, ScaledRow<N>(stage_.matrix, stairs_, run.line, step, row, entries), entries);
    });
  }

  TRISPIKE_INLINE N* edges_of(int holder, Index slot) const {
    return stage_.edges + (holder * stage_.shape.lines + slot) * 2 * stairs_.reach;
  }

  /// An entry of the candidate, which may lie beyond the ends of the line.
  TRISPIKE_INLINE N unknown(const Run& run, Index i) const {
    const Index rows = run.line.steps * stairs_.rows;
    if (i >= 0 && i < rows) return stage_.candidate_of(run.slot)[i];
    if (is_fixed<AnyStairs> || !(i < 0 ? stage_.matrix.open_before : stage_.matrix.open_after)) return N(0);
    const int holders = stage_.shape.holders;
    if (holders == 1) return stage_.candidate_of(run.slot)[(i % rows + rows) % rows];
    return edges_of((stage_.chunk.holder + (i < 0 ? holders - 1 : 1)) % holders,
                    run.slot)[i < 0 ? 2 * stairs_.reach + i : i - rows];
  }

  /// Scaled rows have a size of at least 2. The quotient is taken first, since the product may underflow.
  TRISPIKE_INLINE bool passes(Index slot, int round, double limit) const {
    const Norms& norms = stage_.norms[slot];
    const double x = Kokkos::max(Kokkos::bit_cast<double>(norms.x[round]), double{Limits<N>::min});
    return Kokkos::bit_cast<double>(norms.residual[round]) / x <= 2 * limit * Limits<N>::eps;
  }

  TRISPIKE_INLINE Status status_of(Index slot) const {
    const unsigned findings = stage_.findings(slot);
    const auto has = [&](unsigned finding) { return (findings & finding) != 0; };
    if (!stage_.needs_residual(slot)) return has(Finding::ProbeIsHuge) ? Status::NearlySingular : Status::Ok;
    if (has(Finding::NonFiniteInput)) return Status::NonFiniteInput;
    if (has(Finding::ZeroPivot)) return Status::Singular;
    const bool is_monotone = stage_.method == Method::Monotone;
    const int round = is_monotone || passes(slot, 0, residual_to_refine) ? 0 : 1;
    const bool is_finite =
        Kokkos::bit_cast<double>(stage_.norms[slot].x[round]) <= Limits<N>::max * unit(slot).value;
    const bool is_accurate = is_finite && passes(slot, round, residual_to_refuse);
    if (is_monotone && !is_accurate) return Status::NeedsPivoting;
    if (!is_finite) return Status::Overflow;
    const bool is_singular = has(is_monotone ? Finding::ProbeIsHuge : Finding::RotatedProbeIsHuge);
    return is_accurate && !is_singular ? Status::Ok : Status::NearlySingular;
  }

  const Stage<N>& stage_;
  AnyStairs stairs_;
  int round_;  ///< Of the fallback
};

}  // namespace trispike::detail::wide
