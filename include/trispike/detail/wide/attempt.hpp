// The first attempt at a run: elimination without pivoting, as in SPIKE. It gives the run's unknowns as
// x = g + spikes * (the neighbours' unknowns). The factors and spikes depend on the matrix alone, and so
// serve any number of right-hand sides.
#pragma once

#include <trispike/detail/wide/crew.hpp>

namespace trispike::detail::wide {

/// The most that eliminating one unknown may subtract from a scaled row, whose size is in [2, 4). In dominant
/// rows it is below 2, or below 4 as magnitude() measures complex numbers; the slack is for rounding.
template <class V>
inline constexpr double growth_limit = ComplexNumber<V> ? 3 : 2.125;

/// The bound on the sum of an unknown's spikes. In dominant rows it is at most 1.
inline constexpr double spike_limit = 2;

/// `Runs` is OneRun or RunPack, and `AnyStairs` is Stairs or FixedStairs. The rows of a run are counted from
/// 0. The `reach` rows before and after it stand for its neighbours' unknowns, whose factors are those of the
/// identity.
template <class Runs, class AnyStairs>
class Attempt {
  using N = typename Runs::Number;
  using V = typename Runs::V;
  using R = RealOf<V>;

 public:
  /// `lines` is the number of the chunk's systems, or of their matrices, whichever the work is for.
  TRISPIKE_INLINE Attempt(const Stage<N>& stage, Index pack, Index lines)
      : stage_(stage), level_(stage.level), stairs_(level_.stairs), runs_(stage, pack, lines) {
    const auto packs = [&](Index of_lines) { return (level_.runs * of_lines - 1) / Runs::lanes + 1; };
    const Index matrix_packs = packs(stage.shape.matrix_lines);
    const Index matrix_pack = lines == stage.shape.matrix_lines ? pack : runs_.run(0).index;
    const auto slab = [&](char* memory, Index index, Index count, int words) {
      return Slab<V>::of(memory, index, count, level_.stored_rows() * words).from(stairs_.reach * words);
    };
    factors_ =
        slab(stage.chunk.matrix_memory + level_.factors, matrix_pack, matrix_packs, level_.factor_words());
    spikes_ =
        slab(stage.chunk.matrix_memory + level_.spikes, matrix_pack, matrix_packs, level_.spike_words());
    values_ = slab(stage.chunk.work_memory + level_.values, pack, packs(stage.shape.lines), 1);
  }

  /// Finds the factors and the spikes, checks them, and leaves the matrix's side of the tip.
  template <class AnyCrew>
  TRISPIKE_INLINE void factor(const AnyCrew& crew) {
    eliminate(crew);
    substitute_spikes(crew);
    crew.barrier();
    crew.for_each(1, [&](int /*first*/) TRISPIKE_INLINE_LAMBDA { check_factors(); });
  }

  /// Whether the factors of every lane have failed their guard, so that the fallback will give all of x.
  TRISPIKE_INLINE bool is_in_vain() const {
    bool all = stage_.method != Method::Monotone;
    for (int lane = 0; lane < runs_.live_lanes(); ++lane)
      all = all && (stage_.matrix_findings(runs_.run(lane).slot) & Finding::Unstable) != 0;
    return all;
  }

  /// Finds g, and leaves the right-hand side of the tip.
  TRISPIKE_INLINE void sweep() {
    const int reach = stairs_.reach, rows = level_.run_rows();
    for (int k = 0; k < reach; ++k) values_[-1 - k] = values_[rows + k] = constant<V>(0);
    runs_.prepare_rhs();
    for (int step = 0, i = 0; i < rows; ++step) {
      for (int row = 0; row < stairs_.rows; ++row, ++i) {
        const Slab<V> own = factors_of(i);
        values_[i] =
            solved_down(own, row, values_.from(i), 1, times(scale_in(own), runs_.read_rhs(step, row)));
      }
    }
    R size(0);
    for_rows_upward([&](int i, int row) TRISPIKE_INLINE_LAMBDA {
      const V g = solved_up(factors_of(i), row, values_.from(i), 1, values_[i]);
      values_[i] = g;
      size = size + magnitude(g);
    });
    // This leaves room for the spikes of every level. A NaN fails too.
    const MaskOf<V> moderate = size <= R(Limits<V>::max * Limits<V>::eps);
    for (int lane = 0; lane < runs_.live_lanes(); ++lane) {
      const Run& run = runs_.run(lane);
      report(stage_.flags + run.slot, Runs::lane_of(moderate, lane) ? 0U : Finding::Unstable);
      for (int k = 0; level_.is_open && k < 2 * reach; ++k)
        stage_.rhs(stage_.above, stage_.step_above(run), run.slot)[k] =
            Runs::lane_of(values_[tip_row(run, k)], lane);
    }
  }

  /// Stores x, given the solution of the level above. Under Method::Monotone x is only a candidate.
  TRISPIKE_INLINE void expand() {
    const int reach = stairs_.reach, spikes = level_.spike_count();
    // The neighbours' unknowns take the rows that stand for them.
    const auto place_of = [&](int k) { return k < reach ? k - reach : level_.run_rows() + k - reach; };
    for (int k = 0; k < spikes; ++k) {
      values_[place_of(k)] = Runs::from_lanes([&](int lane) {
        const Run& run = runs_.run(lane);
        return stage_.rhs(stage_.above, stage_.step_above(run, k < reach ? -1 : 1),
                          run.slot)[(k + reach) % (2 * reach)];
      });
    }
    for (int lane = 0; !stage_.is_lowest && lane < runs_.live_lanes(); ++lane) {
      const Run& run = runs_.run(lane);
      for (int k = 0; k < 2 * reach; ++k) {
        if (stage_.touches_end(run, k / reach))
          stage_.rhs(level_, stage_.step_beyond(k / reach), run.slot)[(k + reach) % (2 * reach)] =
              Runs::lane_of(values_[place_of(k)], lane);
      }
    }
    const bool is_candidate = stage_.is_lowest && stage_.method == Method::Monotone;
    runs_.prepare_x([&](int lane) {
      const Index slot = runs_.run(lane).slot;
      return !stage_.is_lowest || (slot < stage_.chunk.live && !stage_.needs_residual(slot));
    });
    for (int step = 0, i = 0; step < level_.run_steps; ++step) {
      for (int row = 0; row < stairs_.rows; ++row, ++i) {
        V x = values_[i];
        const Slab<V> own = spikes_of(i);
        for (int k = 0; k < spikes; ++k) x = mul_add(own[1 + k], values_[place_of(k)], x);
        // A GPU's kernels for whole systems pad their rows, which changes only the signs of zeros.
        x = x + constant<V>(0);
        is_candidate ? store_candidate(step, i, x) : runs_.write(step, row, x);
      }
    }
  }

 private:
  /// A row's multipliers, the inverse of its pivot, the rest of it divided by that pivot, and its scale.
  TRISPIKE_INLINE Slab<V> factors_of(int i) const { return factors_.from(Index{i} * (stairs_.width() + 1)); }
  TRISPIKE_INLINE R scale_in(const Slab<V>& factors) const { return real_part(factors[stairs_.width()]); }
  /// A row's probe, its spikes of the unknowns before the run and after it, and upper_size().
  TRISPIKE_INLINE Slab<V> spikes_of(int i) const { return spikes_.from(Index{i} * level_.spike_words()); }

  /// The sum of a row's factors after its pivot.
  TRISPIKE_INLINE V& upper_size(int i) const { return spikes_of(i)[1 + level_.spike_count()]; }

  /// The row of a run that is unknown k of its tip. In a short run it may stand for a neighbour's unknown.
  TRISPIKE_INLINE int tip_row(const Run& run, int k) const {
    return k < stairs_.reach ? k : run.steps * stairs_.rows - 2 * stairs_.reach + k;
  }

  template <class Function>
  TRISPIKE_INLINE void for_rows_upward(const Function& function) const {
    for (int i = level_.run_rows() - 1; i >= 0;) {
      for (int row = stairs_.rows - 1; row >= 0; --row, --i) function(i, row);
    }
  }

  /// Subtracts from `sum` what the first `count` unknowns of a row contribute. `column` starts at the row's
  /// own entry of a vector, whose entries are `stride` apart.
  TRISPIKE_INLINE V less_earlier(const Slab<V>& factors, int row, int count, const Slab<V>& column,
                                 int stride, V sum) const {
    for (int c = 0; c < count; ++c)
      sum = mul_add(V(-factors[c]), column[(c - stairs_.reach - row) * stride], sum);
    return sum;
  }
  TRISPIKE_INLINE V solved_down(const Slab<V>& factors, int row, const Slab<V>& column, int stride,
                                const V& rhs) const {
    const int own = stairs_.reach + row;
    return times(factors[own], less_earlier(factors, row, own, column, stride, rhs));
  }
  TRISPIKE_INLINE V solved_up(const Slab<V>& factors, int row, const Slab<V>& column, int stride,
                              V sum) const {
    const int own = stairs_.reach + row;
    for (int c = stairs_.width() - 1; c > own; --c)
      sum = mul_add(V(-factors[c]), column[(c - own) * stride], sum);
    return sum;
  }

  /// Subnormal numbers are slow, and a spike is negligible long before it is one.
  TRISPIKE_INLINE V unless_negligible(const V& spike) const {
    const R least(stage_.method == Method::Monotone ? Limits<V>::min : Limits<V>::negligible);
    return select(magnitude(spike) < least, constant<V>(0), spike);
  }

  /// Goes down the rows. A crew shares those of a step, and then the spikes. The most that one elimination
  /// subtracted from a row is left in the first step's upper_size().
  template <class AnyCrew>
  TRISPIKE_INLINE void eliminate(const AnyCrew& crew) {
    const int reach = stairs_.reach, rows = stairs_.rows, words = level_.spike_words();
    crew.for_each(reach, [&](int k) TRISPIKE_INLINE_LAMBDA {
      for (int c = 0; c <= stairs_.width(); ++c) factors_of(k - reach)[c] = constant<V>(0);
      for (int c = 0; c < words; ++c)
        spikes_of(k - reach)[c] = constant<V>(c == 1 + k && level_.is_open ? 1 : 0);
    });
    crew.barrier();
    runs_.prepare_rows();
    const R steps = runs_.step_counts();
    R growth(0);
    for (int step = 0, first = 0; step < level_.run_steps; ++step, first += rows) {
      // A thread alone finishes each row before the next. A crew makes one row a pivot row in each turn.
      for (int turn = 0; turn < (AnyCrew::is_serial ? 1 : rows); ++turn) {
        crew.for_each(rows, [&](int row) TRISPIKE_INLINE_LAMBDA {
          if (row < turn) return;
          if (turn == 0) read_scaled(step, first, row);
          const int end = reach + (AnyCrew::is_serial ? row : turn);
          int c = turn == 0 ? 0 : end - 1;
          if constexpr (Runs::lanes > 1 && !is_fixed<AnyStairs>) {
            if (reach == rows) c = subtract_in_fours(first, row, growth);
          }
          for (; c < end; ++c) growth = larger(growth, subtract(first, row, c));
          if (end == reach + row) divide_by_pivot(first, row);
        });
        crew.barrier();
      }
      crew.for_each(1 + (level_.is_open ? reach : 0), [&](int k) TRISPIKE_INLINE_LAMBDA {
        if (k == 0)
          return stage_.is_lowest ? choose_probe(first, R(step) < steps) : choose_probe_of_tip(step, first);
        for (int row = 0; row < rows; ++row) {
          const Slab<V> spike = spikes_of(first + row).from(k);
          spike[0] =
              unless_negligible(solved_down(factors_of(first + row), row, spike, words, constant<V>(0)));
        }
      });
    }
    crew.for_each(rows, [&](int row) TRISPIKE_INLINE_LAMBDA { upper_size(row) = from_real<V>(growth); });
    crew.barrier();
  }

  /// Scales a row so that its size is in [2, 4). A row that is zero, or too small or large for that, turns to
  /// NaN.
  TRISPIKE_INLINE void read_scaled(int step, int first, int row) {
    const int width = stairs_.width();
    const Slab<V> entries = factors_of(first + row);
    runs_.read_row(stairs_, step, row, entries);
    R size(0);
    for (int c = 0; c < width; ++c) size = size + magnitude(entries[c]);
    const R scale = scale_for(exponent_bits(size), R(0));
    for (int c = 0; c < width; ++c) entries[c] = times(scale, entries[c]);
    entries[width] = from_real<V>(scale);
  }

  /// Eliminates a row's unknown c, and returns the size of what that subtracts.
  TRISPIKE_INLINE R subtract(int first, int row, int c) const {
    const int reach = stairs_.reach;
    // The row of that unknown, and its place in its own step
    const int pivot_row = first - reach + c;
    const int place = stairs_.rows == 1 ? 0 : c < reach ? stairs_.rows - reach + c : c - reach;
    const Slab<V> entries = factors_of(first + row).from(c);
    const V multiplier = -entries[0];
    add_multiple(multiplier, factors_of(pivot_row).from(reach + place), entries, 1,
                 stairs_.width() - reach - place);
    return magnitude(multiplier) * real_part(upper_size(pivot_row));
  }

  /// The same for most unknowns of a row of blocks, with a quarter of the reads and writes of that row.
  /// Returns the first that is left.
  TRISPIKE_INLINE int subtract_in_fours(int first, int row, R& growth) const {
    const int reach = stairs_.reach;
    const Slab<V> entries = factors_of(first + row);
    int c = 0;
    while (c + 4 <= reach + row) {
      // Pivot rows of different steps end in different columns.
      if (c < reach && c + 4 > reach) {
        growth = larger(growth, subtract(first, row, c++));
        continue;
      }
      V multipliers[4];
      Slab<V> pivot_rows[4];
      const auto reduced = [&](int column, int count) TRISPIKE_INLINE_LAMBDA {
        V entry = entries[column];
        for (int k = 0; k < count; ++k) entry = mul_add(multipliers[k], pivot_rows[k][column], entry);
        return entries[column] = entry;
      };
      TRISPIKE_UNROLL
      for (int k = 0; k < 4; ++k) {
        pivot_rows[k] = factors_of(first - reach + c + k).from(c < reach ? reach : 0);
        multipliers[k] = -reduced(c + k, k);
        growth = larger(growth, magnitude(multipliers[k]) * real_part(upper_size(first - reach + c + k)));
      }
      for (int column = c + 4, end = (c < reach ? 2 : 3) * reach; column < end; ++column) reduced(column, 4);
      c += 4;
    }
    return c;
  }

  TRISPIKE_INLINE void divide_by_pivot(int first, int row) const {
    const int own = stairs_.reach + row;
    const Slab<V> entries = factors_of(first + row);
    const V inverse = reciprocal(entries[own]);
    entries[own] = inverse;
    R size(0);
    for (int c = own + 1; c < stairs_.width(); ++c) {
      entries[c] = times(inverse, entries[c]);
      size = size + magnitude(entries[c]);
    }
    upper_size(first + row) = from_real<V>(size);
  }

  /// The probe is a second right-hand side, of entries 1 or -1. Each takes the sign that adds to what the
  /// earlier rows contribute, so that the solution is huge if the matrix is nearly singular.
  TRISPIKE_INLINE void choose_probe(int first, const MaskOf<V>& in_run) const {
    for (int row = 0; row < stairs_.rows; ++row) {
      const Slab<V> own = factors_of(first + row), probe = spikes_of(first + row);
      const V earlier =
          less_earlier(own, row, stairs_.reach + row, probe, level_.spike_words(), constant<V>(0));
      const R entry = with_sign_of(select(in_run, R(1), R(0)), real_part(earlier));
      probe[0] = times(own[stairs_.reach + row], V(from_real<V>(entry) + earlier));
    }
  }

  /// The probe of a tip is given, but for one sign of the whole.
  TRISPIKE_INLINE void choose_probe_of_tip(int step, int first) const {
    R agreement(0);
    for (int row = 0; row < stairs_.rows; ++row) {
      const Slab<V> own = factors_of(first + row), probe = spikes_of(first + row);
      probe[0] = times(scale_in(own), Runs::from_lanes([&](int lane) {
                         const Run& run = runs_.run(lane);
                         if (step >= run.steps) return N(0);
                         return stage_.tip(level_, run.first_step + step,
                                           run.slot)[stairs_.rows * stairs_.width() + row];
                       }));
      const V earlier = less_earlier(own, row, stairs_.reach, probe, level_.spike_words(), constant<V>(0));
      agreement = real_part(mul_add(conjugate(earlier), probe[0], from_real<V>(agreement)));
    }
    for (int row = 0; row < stairs_.rows; ++row) {
      const Slab<V> probe = spikes_of(first + row);
      probe[0] = solved_down(factors_of(first + row), row, probe, level_.spike_words(),
                             times(with_sign_of(R(1), agreement), probe[0]));
    }
  }

  /// Goes back up the rows for the probe and the spikes, which a crew shares.
  template <class AnyCrew>
  TRISPIKE_INLINE void substitute_spikes(const AnyCrew& crew) const {
    const int reach = stairs_.reach, words = level_.spike_words();
    const R rows = runs_.step_counts() * R(stairs_.rows);
    // Runs may differ in length, so each lane finds its own rows for the unknowns after it.
    const auto start_of = [&](int i, int k) {
      return select(equals(rows, i - (k - 1 - reach)), constant<V>(1), constant<V>(0));
    };
    crew.for_each(words - 1, [&](int k) TRISPIKE_INLINE_LAMBDA {
      for (int i = level_.run_rows(); i < level_.run_rows() + reach; ++i)
        spikes_of(i)[k] = k > reach ? start_of(i, k) : constant<V>(0);
    });
    for_rows_upward([&](int i, int row) TRISPIKE_INLINE_LAMBDA {
      crew.for_each(words - 1, [&](int k) TRISPIKE_INLINE_LAMBDA {
        const Slab<V> spike = spikes_of(i).from(k);
        const V solved = solved_up(factors_of(i), row, spike, words, k > reach ? start_of(i, k) : spike[0]);
        spike[0] = k == 0 ? solved : unless_negligible(solved);
      });
    });
  }

  TRISPIKE_INLINE void check_factors() const {
    R growth(0), probe_size(0), spike_size(0), check(0);
    for (int row = 0; row < stairs_.rows; ++row) growth = larger(growth, real_part(upper_size(row)));
    for (int i = 0; i < level_.run_rows(); ++i) {
      const Slab<V> spikes = spikes_of(i);
      R size(0);
      for (int k = 0; k < level_.spike_count(); ++k) size = size + magnitude(spikes[1 + k]);
      probe_size = larger(probe_size, magnitude(spikes[0]));
      spike_size = larger(spike_size, size);
      check = check_finite(size, check_finite(spikes[0], check));
    }
    probe_size = probe_size + check;
    // g = x - spikes * ends, so the true solution is at least the probe's g over 1 + spikes.
    const MaskOf<V> stable =
        growth <= R(growth_limit<V>) && spike_size <= R(spike_limit) && probe_size <= R(Limits<V>::max);
    const MaskOf<V> huge = probe_size > mul_add(spike_size, R(huge_probe<V>), R(huge_probe<V>));
    for (int lane = 0; lane < runs_.live_lanes(); ++lane) {
      const Run& run = runs_.run(lane);
      report(stage_.matrix_flags + run.slot, !Runs::lane_of(stable, lane) ? Finding::Unstable
                                             : Runs::lane_of(huge, lane)  ? Finding::ProbeIsHuge
                                                                          : 0U);
      if (level_.is_open) store_tip(run, lane);
    }
  }

  /// Row k of the tip is: unknown k - spikes * (the neighbours' unknowns) = its g.
  TRISPIKE_INLINE void store_tip(const Run& run, int lane) const {
    const int reach = stairs_.reach, width = 4 * reach;
    N* const tip = stage_.tip(stage_.above, stage_.step_above(run), run.slot);
    for (int k = 0; k < 2 * reach; ++k) {
      const Slab<V> spikes = spikes_of(tip_row(run, k));
      N* const row = tip + k * width;
      for (int c = 0; c < 2 * reach; ++c) {
        row[reach + c] = N(c == k ? 1 : 0);
        row[c < reach ? c : 2 * reach + c] = -Runs::lane_of(spikes[1 + c], lane);
      }
      tip[2 * reach * width + k] = Runs::lane_of(spikes[0], lane);
    }
  }

  TRISPIKE_INLINE void store_candidate(int step, int i, const V& x) const {
    for (int lane = 0; lane < runs_.live_lanes(); ++lane) {
      const Run& run = runs_.run(lane);
      if (step < run.steps)
        stage_.candidate_of(run.slot)[run.first_step * stairs_.rows + i] = Runs::lane_of(x, lane);
    }
  }

  const Stage<N>& stage_;
  const Level& level_;
  AnyStairs stairs_;
  Runs runs_;
  Slab<V> factors_, spikes_, values_;
};

}  // namespace trispike::detail::wide
