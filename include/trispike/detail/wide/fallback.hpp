// The fallback for one run: a QR factorisation by Householder reflections, which needs no part of the matrix
// to be regular.
//
// It carries a front of equations down the run. They hold a window of 2 reach unknowns, and in an open run
// also the 2 reach unknowns around its start; at first they only say that the two are the same. Each step
// adds its rows, and eliminates as many of the window's oldest unknowns. What remains at the end is the tip.
#pragma once

#include <trispike/detail/wide/one_run.hpp>
#include <trispike/detail/wide/residual.hpp>

namespace trispike::detail::wide {

template <class N>
class Fallback {
  using R = RealOf<N>;

 public:
  TRISPIKE_INLINE Fallback(const Stage<N>& stage, Index item)
      : stage_(stage),
        level_(stage.level),
        run_(stage.run_of(item, stage.shape.lines)),
        front_(slab(level_.fronts, item, level_.front_words())),
        triangle_(slab(level_.triangles, item, level_.triangle_rows() * level_.triangle_words())) {}

  /// Goes down the run, and leaves its triangle and its tip.
  TRISPIKE_INLINE void reduce() const {
    if (!Judge<N>(stage_).is_active(run_.slot)) return;
    for (int i = 0; i < carried_; ++i) {
      for (int c = 0; c < columns_; ++c)
        front(i)[c] = N(c == i ? 2 : level_.is_open && c == width_ + i ? -2 : 0);
    }
    for (int step = 0; step < steps_; ++step) {
      add_rows(step);
      for (int j = 0; j < rows_; ++j) reflect(j);
      const R sign = choose_probe();
      for (int j = 0; j < rows_; ++j) {
        const Slab<N> kept = triangle(step * rows_ + j);
        for (int c = j; c <= probe_; ++c) kept[c] = front(j)[c];
        kept[probe_ + 1] = sign;
      }
      for (int i = 0; i < carried_; ++i) {
        const Slab<N> to = front(i), from = front(i + rows_);
        for (int c = 0; c < width_; ++c) to[c] = c < 2 * reach_ ? from[c + rows_] : N(0);
        for (int c = width_; c < columns_; ++c) to[c] = c <= probe_ ? from[c] : N(0);
      }
    }
    if (level_.is_open) store_tip();
  }

  /// Goes back up the run, given the solution of the level above. Unknown i of the run is that of the
  /// triangle's row reach + i, and takes the place of its right-hand side.
  TRISPIKE_INLINE void expand() const {
    if (!Judge<N>(stage_).is_active(run_.slot)) return;
    const Slab<N> start = front(0), probe_start = front(1);
    for (int k = 0; k < 2 * reach_; ++k) {
      const Slab<N> beyond = triangle(steps_ * rows_ + k);
      read_seam(0, k, start[k], probe_start[k]);
      read_seam(1, k, beyond[rhs_], beyond[probe_]);
    }
    const R sign = level_.is_open ? real_part(tip_above(0)[stage_.above.rotated_tip_words() - 1]) : R(1);
    unsigned findings = 0;
    for (int first = (steps_ - 1) * rows_; first >= 0; first -= rows_) {
      for (int j = rows_ - 1; j >= 0; --j) {
        const Slab<N> own = triangle(first + j);
        N x = own[rhs_], probe = times(sign, own[probe_]);
        for (int k = 0; k < level_.spike_count(); ++k) {
          x = mul_add(-own[width_ + k], start[k], x);
          probe = mul_add(-own[width_ + k], probe_start[k], probe);
        }
        for (int c = width_ - 1; c > j; --c) {
          x = mul_add(-own[c], triangle(first + c)[rhs_], x);
          probe = mul_add(-own[c], triangle(first + c)[probe_], probe);
        }
        const N inverse = reciprocal(own[j]);
        own[rhs_] = times(inverse, x);
        own[probe_] = times(inverse, probe);
        if (magnitude(own[j]) < R(64 * Limits<N>::negligible)) findings |= Finding::ZeroPivot;
        if (!(magnitude(own[probe_]) <= R(huge_probe<N>))) findings |= Finding::RotatedProbeIsHuge;
      }
    }
    report(stage_.flags + run_.slot, findings);
    store_unknowns(sign);
    for (int k = 0; k < 2 * reach_; ++k) {
      const int side = k / reach_, place = (k + reach_) % (2 * reach_);
      if (!stage_.touches_end(run_, side)) continue;
      N* const beyond = stage_.rotated_tip(level_, stage_.step_beyond(side), run_.slot);
      read_seam(side, k, rhs_in(beyond)[place], probe_in(beyond)[place]);
    }
  }

 private:
  TRISPIKE_INLINE Slab<N> slab(std::size_t offset, Index item, Index words) const {
    return Slab<N>::of(stage_.chunk.work_memory + offset, item, level_.runs * stage_.shape.lines, words);
  }
  TRISPIKE_INLINE Slab<N> front(int row) const { return front_.from(row * level_.front_columns()); }
  TRISPIKE_INLINE Slab<N> triangle(int row) const {
    return triangle_.from(Index{row} * level_.triangle_words());
  }

  TRISPIKE_INLINE N* tip_above(int offset) const {
    return stage_.rotated_tip(stage_.above, stage_.step_above(run_, offset), run_.slot);
  }
  // After its rows, a tip has its probe, its f, and the sign of its probe. The solutions replace the first
  // two.
  TRISPIKE_INLINE N* probe_in(N* tip) const { return tip + 8 * reach_ * reach_; }
  TRISPIKE_INLINE N* rhs_in(N* tip) const { return probe_in(tip) + 2 * reach_; }
  TRISPIKE_INLINE N* own_tip(int step) const {
    return stage_.rotated_tip(level_, run_.first_step + step, run_.slot);
  }

  /// The columns after the probe's are the choices that the new rows offer for it.
  TRISPIKE_INLINE void add_rows(int step) const {
    for (int row = 0; row < rows_; ++row) {
      const Slab<N> own = front(carried_ + row);
      for (int c = width_; c < columns_; ++c) own[c] = N(0);
      if (step >= run_.steps || !stage_.is_lowest) {
        read_padded_row(stage_.matrix, run_, step, row,
                        [&](int column, const N& entry) { own[column] = entry; });
        if (step >= run_.steps) continue;
        own[rhs_] = rhs_in(own_tip(step))[row];
        own[probe_ + 1] = probe_in(own_tip(step))[row];
        continue;
      }
      const Index at = run_.first_step + step;
      const ScaledRow<N> scales(stage_.matrix, run_.line, at, row, own);
      own[rhs_] = stage_.round > 0 ? stage_.residual_of(run_.slot)[at * rows_ + row]
                                   : scales.scaled(times(Judge<N>(stage_).unit(run_.slot),
                                                         load_entry(stage_.f.at(run_.line, at, row))));
      own[probe_ + 1 + row] = N(1);
    }
  }

  /// Clears column j below row j. The reflection's vector is that column, with `head` in place of its first
  /// entry.
  TRISPIKE_INLINE void reflect(int j) const {
    const int end = carried_ + rows_;
    const Slab<N> top = front(j), products = front(width_);
    const N first = nonzero(top[j]);
    R sum = square(first);
    const R first_size = square_root(sum);
    for (int i = j + 1; i < end; ++i) sum = add_square(front(i)[j], sum);
    const R length = square_root(sum);
    const N pivot = times(-length, times(reciprocal(first_size), first)), head = first + -pivot;
    for (int c = j + 1; c < columns_; ++c) products[c] = mul_add(conjugate(head), top[c], N(0));
    for (int i = j + 1; i < end; ++i) add_multiple(conjugate(front(i)[j]), front(i), products, j + 1);
    const R weight = -reciprocal(length * (length + first_size));
    add_multiple(times(weight, head), products, top, j + 1);
    for (int i = j + 1; i < end; ++i) add_multiple(times(weight, front(i)[j]), products, front(i), j + 1);
    top[j] = pivot;
  }

  TRISPIKE_INLINE void add_multiple(const N factor, const Slab<N> from, const Slab<N> to, int first) const {
    for (int c = first, end = columns_; c < end; ++c) to[c] = mul_add(factor, from[c], to[c]);
  }

  /// Adds each choice to the probe, with the sign that makes it grow in the equations that are carried on.
  /// Returns the last sign.
  TRISPIKE_INLINE R choose_probe() const {
    R sign(1);
    for (int c = probe_ + 1; c < columns_; ++c) {
      N agreement(0);
      for (int i = rows_; i < carried_ + rows_; ++i)
        agreement = mul_add(conjugate(front(i)[probe_]), front(i)[c], agreement);
      sign = real_part(agreement) < R(0) ? -1 : 1;
      for (int i = 0; i < carried_ + rows_; ++i)
        front(i)[probe_] = mul_add(sign, front(i)[c], front(i)[probe_]);
    }
    return sign;
  }

  TRISPIKE_INLINE void store_tip() const {
    N* const tip = tip_above(0);
    for (int i = 0; i < 2 * reach_; ++i) {
      for (int c = 0; c < 2 * reach_; ++c) {
        tip[i * 4 * reach_ + c] = front(i)[width_ + c];
        tip[i * 4 * reach_ + 2 * reach_ + c] = front(i)[c];
      }
      rhs_in(tip)[i] = front(i)[rhs_];
      probe_in(tip)[i] = front(i)[probe_];
    }
  }

  /// Unknown k of the 2 reach around the run's start (0) or its end (1). A closed run has none, and gets
  /// zero.
  TRISPIKE_INLINE void read_seam(int side, int k, N& x, N& probe) const {
    x = probe = N(0);
    if (!level_.is_open) return;
    const int offset = k < reach_ ? side - 1 : side, place = k < reach_ ? reach_ + k : k - reach_;
    x = rhs_in(tip_above(offset))[place];
    probe = probe_in(tip_above(offset))[place];
  }

  TRISPIKE_INLINE void store_unknowns(const R& sign) const {
    for (int step = 0; step < run_.steps; ++step) {
      for (int row = 0; row < rows_; ++row) {
        const Slab<N> solved = triangle(reach_ + step * rows_ + row);
        if (stage_.is_lowest) {
          N& x = stage_.candidate_of(run_.slot)[(run_.first_step + step) * rows_ + row];
          x = stage_.round == 0 ? solved[rhs_] : x + solved[rhs_];
        } else {
          rhs_in(own_tip(step))[row] = solved[rhs_];
          probe_in(own_tip(step))[row] = solved[probe_];
        }
      }
      if (!stage_.is_lowest)
        own_tip(step)[level_.rotated_tip_words() - 1] = times(sign, triangle(step * rows_)[probe_ + 1]);
    }
  }

  const Stage<N>& stage_;
  const Level& level_;
  Run run_;
  Slab<N> front_, triangle_;
  int reach_ = level_.stairs.reach, rows_ = level_.stairs.rows, width_ = level_.stairs.width();
  int carried_ = level_.is_open ? 2 * reach_ : reach_;  ///< The equations that go on from step to step
  /// A closed run takes steps of the identity until its last unknowns have left the window.
  int steps_ = run_.steps + (level_.is_open ? 0 : stage_.matrix.reach_in_steps());
  // The columns of the front: a row's entries, the unknowns around the run's start, f, the probe, and its
  // choices
  int rhs_ = width_ + level_.spike_count(), probe_ = rhs_ + 1,
      columns_ = probe_ + 1 + (stage_.is_lowest ? rows_ : 1);
};

}  // namespace trispike::detail::wide
