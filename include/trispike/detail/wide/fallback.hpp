// The fallback for one run: a QR factorisation by Householder reflections, which needs no part of the matrix
// to be regular.
//
// It carries a front of equations down the run. They hold a window of 2 reach unknowns, and in an open run
// also the 2 reach unknowns around its start; at first they only say that the two are the same. Each step
// adds its rows, and eliminates as many of the window's oldest unknowns. What remains at the end is the tip.
#pragma once

#include <trispike/detail/wide/residual.hpp>

namespace trispike::detail::wide {

/// Fixed stairs are for a chain that is one run. Its front then stays in registers. A crew shares the columns
/// of the front on the way down, and the rows of a step on the way up.
template <class N, class AnyStairs, class AnyCrew>
class Fallback {
  using R = RealOf<N>;

 public:
  TRISPIKE_INLINE Fallback(const Stage<N>& stage, int round, Index item, const AnyCrew& crew)
      : stage_(stage),
        level_(stage.level),
        crew_(crew),
        round_(round),
        run_(stage.run_of(item, stage.shape.lines)),
        front_(stage, item, crew),
        triangle_(fallback_slab<AnyCrew>(stage, level_.triangles, item,
                                         level_.triangle_rows() * level_.triangle_words())) {}

  /// Goes down the run, and leaves its triangle and its tip.
  TRISPIKE_INLINE void reduce() const {
    if (!judge().is_active(run_.slot)) return;
    if constexpr (!AnyCrew::is_serial) read_ahead();
    for (int i = 0; i < carried(); ++i) {
      crew_.for_each(columns(), [&](int c) TRISPIKE_INLINE_LAMBDA {
        front(i)[c] = N(c == i ? 2 : is_open() && c == stairs_.width() + i ? -2 : 0);
      });
    }
    crew_.barrier();
    for (int step = 0; step < steps_; ++step) {
      const int first = step * stairs_.rows;
      for (int row = 0; row < stairs_.rows; ++row) add_row(step, row);
      crew_.barrier();
      for (int j = 0; j < stairs_.rows; ++j) {
        const N pivot = reflect(j);
        once([&] { triangle(first + j)[j] = pivot; });
      }
      once([&]() TRISPIKE_INLINE_LAMBDA { triangle(first)[probe_column() + 1] = choose_probe(); });
      for (int j = 0; j < stairs_.rows; ++j) {
        const Slab<N> kept = triangle(first + j).from(j + 1), own = front(j).from(j + 1);
        crew_.for_each(probe_column() - j, [&](int c) TRISPIKE_INLINE_LAMBDA { kept[c] = own[c]; });
      }
      move_front_on();
    }
    if (is_open()) store_tip();
  }

  /// Goes back up the run, given the solution of the level above. Unknown i of the run is that of the
  /// triangle's row reach + i, and takes the place of its right-hand side.
  TRISPIKE_INLINE void expand() const {
    if (!judge().is_active(run_.slot)) return;
    const Slab<N> start = front(0), probe_start = front(1);
    crew_.for_each(2 * stairs_.reach, [&](int k) TRISPIKE_INLINE_LAMBDA {
      const Slab<N> beyond = triangle(steps_ * stairs_.rows + k);
      read_seam(0, k, start[k], probe_start[k]);
      read_seam(1, k, beyond[rhs_column()], beyond[probe_column()]);
    });
    crew_.barrier();
    const R sign = is_open() ? real_part(tip_above(0)[stage_.above.rotated_tip_words() - 1]) : R(1);
    unsigned findings = 0;
    for (int first = (steps_ - 1) * stairs_.rows; first >= 0; first -= stairs_.rows) {
      // In each turn, the unknowns from `known` on are substituted, and the one before them is found.
      for (int known = stairs_.rows; known > 0; --known) {
        crew_.for_each(known, [&](int j) TRISPIKE_INLINE_LAMBDA {
          const Slab<N> own = triangle(first + j);
          const bool is_first_turn = known == stairs_.rows;
          N x = own[rhs_column()], probe = times(is_first_turn ? sign : R(1), own[probe_column()]);
          for (int k = 0; is_first_turn && k < spikes(); ++k) {
            x = mul_add(-own[stairs_.width() + k], start[k], x);
            probe = mul_add(-own[stairs_.width() + k], probe_start[k], probe);
          }
          for (int c = is_first_turn ? stairs_.width() - 1 : known; c >= known; --c) {
            x = mul_add(-own[c], triangle(first + c)[rhs_column()], x);
            probe = mul_add(-own[c], triangle(first + c)[probe_column()], probe);
          }
          if (j == known - 1) findings |= divide_by_pivot(own[j], x, probe);
          own[rhs_column()] = x;
          own[probe_column()] = probe;
        });
        crew_.barrier();
      }
    }
    report(stage_.flags + run_.slot, findings);
    store_unknowns(sign);
    crew_.for_each(2 * stairs_.reach, [&](int k) TRISPIKE_INLINE_LAMBDA {
      const int side = k / stairs_.reach, place = (k + stairs_.reach) % (2 * stairs_.reach);
      if (!stage_.touches_end(run_, side)) return;
      N* const beyond = stage_.rotated_tip(level_, stage_.step_beyond(side), run_.slot);
      read_seam(side, k, rhs_in(beyond)[place], probe_in(beyond)[place]);
    });
  }

 private:
  template <class Function>
  TRISPIKE_INLINE void once(const Function& function) const {
    crew_.for_each(1, [&](int /*first*/) TRISPIKE_INLINE_LAMBDA { function(); });
    crew_.barrier();
  }

  TRISPIKE_INLINE Judge<N> judge() const { return {stage_, round_}; }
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

  /// A row's f, and the choice that it offers for the probe.
  struct RightSides {
    N f, choice;
  };

  TRISPIKE_INLINE RightSides read_row(int step, int row, const Slab<N>& entries) const {
    if (step >= run_.steps) {
      for (int c = 0; c < stairs_.width(); ++c) entries[c] = N(c == stairs_.reach + row ? 1 : 0);
      return {N(0), N(0)};
    }
    const Index at = run_.first_step + step;
    if (!is_lowest()) {
      stage_.matrix.read_row(run_.line, at, row,
                             [&](int column, const N& entry) { entries[column] = entry; });
      return {rhs_in(own_tip(step))[row], probe_in(own_tip(step))[row]};
    }
    const ScaledRow<N> scales(stage_.matrix, stairs_, run_.line, at, row, entries);
    return {round_ > 0
                ? stage_.residual_of(run_.slot)[at * stairs_.rows + row]
                : scales.scaled(times(judge().unit(run_.slot), load_entry(stage_.f.at(run_.line, at, row)))),
            N(1)};
  }

  /// A step has too few rows for a crew. So it reads all of them first, and leaves them in the triangle.
  TRISPIKE_INLINE void read_ahead() const {
    for_each_row(crew_, steps_, stairs_.rows, [&](int step, int row) TRISPIKE_INLINE_LAMBDA {
      const Slab<N> entries = front_.own_row(), kept = triangle(step * stairs_.rows + row);
      const RightSides sides = read_row(step, row, entries);
      for (int c = 0; c < stairs_.width(); ++c) kept[c] = entries[c];
      kept[stairs_.width()] = sides.f;
      kept[stairs_.width() + 1] = sides.choice;
    });
    crew_.barrier();
  }

  /// The columns after the probe's are for the choices of the new rows.
  TRISPIKE_INLINE void add_row(int step, int row) const {
    const Slab<N> own = front(carried() + row);
    const int width = stairs_.width(), choice_column = probe_column() + 1 + (is_lowest() ? row : 0);
    if constexpr (AnyCrew::is_serial) {
      const RightSides sides = read_row(step, row, own);
      for (int c = width; c < columns(); ++c) own[c] = N(0);
      own[rhs_column()] = sides.f;
      own[choice_column] = sides.choice;
    } else {
      const Slab<N> kept = triangle(step * stairs_.rows + row);
      crew_.for_each(columns(), [&](int c) TRISPIKE_INLINE_LAMBDA {
        const int word = c < width ? c : c == rhs_column() ? width : c == choice_column ? width + 1 : -1;
        own[c] = word < 0 ? N(0) : kept[word];
      });
    }
  }

  /// Reflects the columns after j so that column j would be clear below row j, and returns what would be left
  /// of it. The reflection's vector is that column, with `head` in place of its first entry.
  TRISPIKE_INLINE N reflect(int j) const {
    const int end = carried() + stairs_.rows;
    const Slab<N> top = front(j);
    const N first = nonzero(top[j]);
    R sum = square(first);
    const R first_size = square_root(sum);
    for (int i = j + 1; i < end; ++i) sum = add_square(front(i)[j], sum);
    const R length = square_root(sum);
    const N pivot = times(-length, times(reciprocal(first_size), first)), head = first + -pivot;
    const R weight = -reciprocal(length * (length + first_size));
    // `products` has room for each of these columns.
    const auto reflect_columns = [&](int from, int count, const Slab<N>& products) TRISPIKE_INLINE_LAMBDA {
      for (int c = 0; c < count; ++c) products[c] = mul_add(conjugate(head), top[from + c], N(0));
      for (int i = j + 1; i < end; ++i)
        add_multiple(N(conjugate(front(i)[j])), front(i).from(from), products, 0, count);
      add_multiple(times(weight, head), products, top.from(from), 0, count);
      for (int i = j + 1; i < end; ++i)
        add_multiple(times(weight, front(i)[j]), products, front(i).from(from), 0, count);
    };
    if constexpr (AnyCrew::is_serial) {
      reflect_columns(j + 1, columns() - j - 1, front(stairs_.width()));
    } else {
      crew_.for_each(columns() - j - 1, [&](int k) TRISPIKE_INLINE_LAMBDA {
        N product;
        reflect_columns(j + 1 + k, 1, {&product, 1});
      });
    }
    return pivot;
  }

  /// Drops the step's first equations and unknowns.
  TRISPIKE_INLINE void move_front_on() const {
    for (int i = 0; i < carried(); ++i) {
      crew_.barrier();
      const Slab<N> to = front(i), from = front(i + stairs_.rows);
      crew_.for_each(columns(), [&](int c) TRISPIKE_INLINE_LAMBDA {
        const bool is_in_window = c < 2 * stairs_.reach, stays = c >= stairs_.width() && c <= probe_column();
        to[c] = is_in_window || stays ? from[is_in_window ? c + stairs_.rows : c] : N(0);
      });
    }
    crew_.barrier();
  }

  /// Returns what that shows of the matrix.
  TRISPIKE_INLINE static unsigned divide_by_pivot(const N& pivot, N& x, N& probe) {
    const N inverse = reciprocal(pivot);
    x = times(inverse, x);
    probe = times(inverse, probe);
    return (magnitude(pivot) < R(64 * Limits<N>::negligible) ? Finding::ZeroPivot : 0U) |
           (magnitude(probe) <= R(huge_probe<N>) ? 0U : Finding::RotatedProbeIsHuge);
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
    crew_.for_each(2 * stairs_.reach, [&](int i) TRISPIKE_INLINE_LAMBDA {
      for (int c = 0; c < 2 * stairs_.reach; ++c) {
        tip[i * 4 * stairs_.reach + c] = front(i)[stairs_.width() + c];
        tip[i * 4 * stairs_.reach + 2 * stairs_.reach + c] = front(i)[c];
      }
      rhs_in(tip)[i] = front(i)[rhs_column()];
      probe_in(tip)[i] = front(i)[probe_column()];
    });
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
    for_each_row(crew_, run_.steps, stairs_.rows, [&](int step, int row) TRISPIKE_INLINE_LAMBDA {
      const Slab<N> solved = triangle(stairs_.reach + step * stairs_.rows + row);
      if (is_lowest()) {
        N& x = stage_.candidate_of(run_.slot)[(run_.first_step + step) * stairs_.rows + row];
        x = round_ == 0 ? solved[rhs_column()] : x + solved[rhs_column()];
        return;
      }
      rhs_in(own_tip(step))[row] = solved[rhs_column()];
      probe_in(own_tip(step))[row] = solved[probe_column()];
      if (row == 0)
        own_tip(step)[level_.rotated_tip_words() - 1] =
            times(sign, triangle(step * stairs_.rows)[probe_column() + 1]);
    });
  }

  const Stage<N>& stage_;
  const Level& level_;
  const AnyCrew& crew_;
  int round_;
  Run run_;
  FrontMemory<N, AnyStairs> front_;
  Slab<N> triangle_;
  AnyStairs stairs_ = level_.stairs;
  bool is_open_ = level_.is_open, is_lowest_ = stage_.is_lowest;
  /// A closed run takes steps of the identity until its last unknowns have left the window.
  int steps_ = run_.steps + (is_open() ? 0 : stage_.matrix.reach_in_steps());
};

}  // namespace trispike::detail::wide
