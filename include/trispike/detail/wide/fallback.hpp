// The fallback for one run: a QR factorisation by Householder reflections, which needs no part of the matrix
// to be regular.
//
// It carries a front of equations down the run. They hold a window of 2 reach unknowns, and in an open run
// also the 2 reach unknowns around its start; at first they only say that the two are the same. Each step
// adds its rows, and eliminates as many of the window's oldest unknowns. What remains at the end is the tip.
#pragma once

#include <trispike/detail/wide/residual.hpp>

namespace trispike::detail::wide {

/// Fixed stairs are for a chain that is one run. Its front then stays in registers.
template <class N, class AnyStairs = Stairs>
class Fallback {
  using R = RealOf<N>;

 public:
  TRISPIKE_INLINE Fallback(const Stage<N>& stage, Index item)
      : stage_(stage),
        level_(stage.level),
        run_(stage.run_of(item, stage.shape.lines)),
        front_(stage, item),
        triangle_(Slab<N>::of(stage.chunk.work_memory + level_.triangles, item,
                              level_.runs * stage.shape.lines,
                              level_.triangle_rows() * level_.triangle_words())) {}

  /// Goes down the run, and leaves its triangle and its tip.
  TRISPIKE_INLINE void reduce() const {
    if (!Judge<N>(stage_).is_active(run_.slot)) return;
    for (int i = 0; i < carried(); ++i) {
      for (int c = 0; c < columns(); ++c)
        front(i)[c] = N(c == i ? 2 : is_open() && c == stairs_.width() + i ? -2 : 0);
    }
    for (int step = 0; step < steps_; ++step) {
      add_rows(step);
      for (int j = 0; j < stairs_.rows; ++j) reflect(j);
      const R sign = choose_probe();
      for (int j = 0; j < stairs_.rows; ++j) {
        const Slab<N> kept = triangle(step * stairs_.rows + j);
        for (int c = j; c <= probe_column(); ++c) kept[c] = front(j)[c];
        kept[probe_column() + 1] = sign;
      }
      for (int i = 0; i < carried(); ++i) {
        const Slab<N> to = front(i), from = front(i + stairs_.rows);
        for (int c = 0; c < stairs_.width(); ++c)
          to[c] = c < 2 * stairs_.reach ? from[c + stairs_.rows] : N(0);
        for (int c = stairs_.width(); c < columns(); ++c) to[c] = c <= probe_column() ? from[c] : N(0);
      }
    }
    if (is_open()) store_tip();
  }

  /// Goes back up the run, given the solution of the level above. Unknown i of the run is that of the
  /// triangle's row reach + i, and takes the place of its right-hand side.
  TRISPIKE_INLINE void expand() const {
    if (!Judge<N>(stage_).is_active(run_.slot)) return;
    const Slab<N> start = front(0), probe_start = front(1);
    for (int k = 0; k < 2 * stairs_.reach; ++k) {
      const Slab<N> beyond = triangle(steps_ * stairs_.rows + k);
      read_seam(0, k, start[k], probe_start[k]);
      read_seam(1, k, beyond[rhs_column()], beyond[probe_column()]);
    }
    const R sign = is_open() ? real_part(tip_above(0)[stage_.above.rotated_tip_words() - 1]) : R(1);
    unsigned findings = 0;
    for (int first = (steps_ - 1) * stairs_.rows; first >= 0; first -= stairs_.rows) {
      for (int j = stairs_.rows - 1; j >= 0; --j) {
        const Slab<N> own = triangle(first + j);
        N x = own[rhs_column()], probe = times(sign, own[probe_column()]);
        for (int k = 0; k < spikes(); ++k) {
          x = mul_add(-own[stairs_.width() + k], start[k], x);
          probe = mul_add(-own[stairs_.width() + k], probe_start[k], probe);
        }
        for (int c = stairs_.width() - 1; c > j; --c) {
          x = mul_add(-own[c], triangle(first + c)[rhs_column()], x);
          probe = mul_add(-own[c], triangle(first + c)[probe_column()], probe);
        }
        const N inverse = reciprocal(own[j]);
        own[rhs_column()] = times(inverse, x);
        own[probe_column()] = times(inverse, probe);
        if (magnitude(own[j]) < R(64 * Limits<N>::negligible)) findings |= Finding::ZeroPivot;
        if (!(magnitude(own[probe_column()]) <= R(huge_probe<N>))) findings |= Finding::RotatedProbeIsHuge;
      }
    }
    report(stage_.flags + run_.slot, findings);
    store_unknowns(sign);
    for (int k = 0; k < 2 * stairs_.reach; ++k) {
      const int side = k / stairs_.reach, place = (k + stairs_.reach) % (2 * stairs_.reach);
      if (!stage_.touches_end(run_, side)) continue;
      N* const beyond = stage_.rotated_tip(level_, stage_.step_beyond(side), run_.slot);
      read_seam(side, k, rhs_in(beyond)[place], probe_in(beyond)[place]);
    }
  }

 private:
  TRISPIKE_INLINE bool is_open() const { return !is_fixed<AnyStairs> && is_open_; }
  TRISPIKE_INLINE bool is_lowest() const { return is_fixed<AnyStairs> || is_lowest_; }
  TRISPIKE_INLINE int spikes() const { return is_open() ? 2 * stairs_.reach : 0; }
  /// The equations that go on from step to step.
  TRISPIKE_INLINE int carried() const { return is_open() ? 2 * stairs_.reach : stairs_.reach; }

  // The columns of the front: a row's entries, the unknowns around the run's start, f, the probe, and its
  // choices
  TRISPIKE_INLINE int rhs_column() const { return stairs_.width() + spikes(); }
  TRISPIKE_INLINE int probe_column() const { return rhs_column() + 1; }
  TRISPIKE_INLINE int columns() const { return probe_column() + 1 + (is_lowest() ? stairs_.rows : 1); }

  TRISPIKE_INLINE Slab<N> front(int row) const { return front_.from(row * columns()); }
  TRISPIKE_INLINE Slab<N> triangle(int row) const {
    return triangle_.from(Index{row} * (probe_column() + 2));
  }

  TRISPIKE_INLINE N* tip_above(int offset) const {
    return stage_.rotated_tip(stage_.above, stage_.step_above(run_, offset), run_.slot);
  }
  // After its rows, a tip has its probe, its f, and the sign of its probe. The solutions replace the first
  // two.
  TRISPIKE_INLINE N* probe_in(N* tip) const { return tip + 8 * stairs_.reach * stairs_.reach; }
  TRISPIKE_INLINE N* rhs_in(N* tip) const { return probe_in(tip) + 2 * stairs_.reach; }
  TRISPIKE_INLINE N* own_tip(int step) const {
    return stage_.rotated_tip(level_, run_.first_step + step, run_.slot);
  }

  /// The columns after the probe's are the choices that the new rows offer for it.
  TRISPIKE_INLINE void add_rows(int step) const {
    for (int row = 0; row < stairs_.rows; ++row) {
      const Slab<N> own = front(carried() + row);
      for (int c = stairs_.width(); c < columns(); ++c) own[c] = N(0);
      if (step >= run_.steps) {
        for (int c = 0; c < stairs_.width(); ++c) own[c] = N(c == stairs_.reach + row ? 1 : 0);
        continue;
      }
      if (!is_lowest()) {
        stage_.matrix.read_row(run_.line, run_.first_step + step, row,
                               [&](int column, const N& entry) { own[column] = entry; });
        own[rhs_column()] = rhs_in(own_tip(step))[row];
        own[probe_column() + 1] = probe_in(own_tip(step))[row];
        continue;
      }
      const Index at = run_.first_step + step;
      const ScaledRow<N> scales(stage_.matrix, stairs_, run_.line, at, row, own);
      own[rhs_column()] = stage_.round > 0
                              ? stage_.residual_of(run_.slot)[at * stairs_.rows + row]
                              : scales.scaled(times(Judge<N>(stage_).unit(run_.slot),
                                                    load_entry(stage_.f.at(run_.line, at, row))));
      own[probe_column() + 1 + row] = N(1);
    }
  }

  /// Clears column j below row j. The reflection's vector is that column, with `head` in place of its first
  /// entry.
  TRISPIKE_INLINE void reflect(int j) const {
    const int end = carried() + stairs_.rows;
    const Slab<N> top = front(j), products = front(stairs_.width());
    const N first = nonzero(top[j]);
    R sum = square(first);
    const R first_size = square_root(sum);
    for (int i = j + 1; i < end; ++i) sum = add_square(front(i)[j], sum);
    const R length = square_root(sum);
    const N pivot = times(-length, times(reciprocal(first_size), first)), head = first + -pivot;
    for (int c = j + 1; c < columns(); ++c) products[c] = mul_add(conjugate(head), top[c], N(0));
    for (int i = j + 1; i < end; ++i) add_multiple(conjugate(front(i)[j]), front(i), products, j + 1);
    const R weight = -reciprocal(length * (length + first_size));
    add_multiple(times(weight, head), products, top, j + 1);
    for (int i = j + 1; i < end; ++i) add_multiple(times(weight, front(i)[j]), products, front(i), j + 1);
    top[j] = pivot;
  }

  TRISPIKE_INLINE void add_multiple(const N factor, const Slab<N> from, const Slab<N> to, int first) const {
    for (int c = first, end = columns(); c < end; ++c) to[c] = mul_add(factor, from[c], to[c]);
  }

  /// Adds each choice to the probe, with the sign that makes it grow in the equations that are carried on.
  /// Returns the last sign.
  TRISPIKE_INLINE R choose_probe() const {
    R sign(1);
    for (int c = probe_column() + 1; c < columns(); ++c) {
      N agreement(0);
      for (int i = stairs_.rows; i < carried() + stairs_.rows; ++i)
        agreement = mul_add(conjugate(front(i)[probe_column()]), front(i)[c], agreement);
      sign = real_part(agreement) < R(0) ? -1 : 1;
      for (int i = 0; i < carried() + stairs_.rows; ++i)
        front(i)[probe_column()] = mul_add(sign, front(i)[c], front(i)[probe_column()]);
    }
    return sign;
  }

  TRISPIKE_INLINE void store_tip() const {
    N* const tip = tip_above(0);
    for (int i = 0; i < 2 * stairs_.reach; ++i) {
      for (int c = 0; c < 2 * stairs_.reach; ++c) {
        tip[i * 4 * stairs_.reach + c] = front(i)[stairs_.width() + c];
        tip[i * 4 * stairs_.reach + 2 * stairs_.reach + c] = front(i)[c];
      }
      rhs_in(tip)[i] = front(i)[rhs_column()];
      probe_in(tip)[i] = front(i)[probe_column()];
    }
  }

  /// Unknown k of the 2 reach around the run's start (0) or its end (1). A closed run has none, and gets
  /// zero.
  TRISPIKE_INLINE void read_seam(int side, int k, N& x, N& probe) const {
    x = probe = N(0);
    if (!is_open()) return;
    const int offset = k < stairs_.reach ? side - 1 : side,
              place = k < stairs_.reach ? stairs_.reach + k : k - stairs_.reach;
    x = rhs_in(tip_above(offset))[place];
    probe = probe_in(tip_above(offset))[place];
  }

  TRISPIKE_INLINE void store_unknowns(const R& sign) const {
    for (int step = 0; step < run_.steps; ++step) {
      for (int row = 0; row < stairs_.rows; ++row) {
        const Slab<N> solved = triangle(stairs_.reach + step * stairs_.rows + row);
        if (is_lowest()) {
          N& x = stage_.candidate_of(run_.slot)[(run_.first_step + step) * stairs_.rows + row];
          x = stage_.round == 0 ? solved[rhs_column()] : x + solved[rhs_column()];
        } else {
          rhs_in(own_tip(step))[row] = solved[rhs_column()];
          probe_in(own_tip(step))[row] = solved[probe_column()];
        }
      }
      if (!is_lowest())
        own_tip(step)[level_.rotated_tip_words() - 1] =
            times(sign, triangle(step * stairs_.rows)[probe_column() + 1]);
    }
  }

  const Stage<N>& stage_;
  const Level& level_;
  Run run_;
  FrontMemory<N, AnyStairs> front_;
  Slab<N> triangle_;
  AnyStairs stairs_ = level_.stairs;
  bool is_open_ = level_.is_open, is_lowest_ = stage_.is_lowest;
  /// A closed run takes steps of the identity until its last unknowns have left the window.
  int steps_ = run_.steps + (is_open() ? 0 : stage_.matrix.reach_in_steps());
};

}  // namespace trispike::detail::wide
