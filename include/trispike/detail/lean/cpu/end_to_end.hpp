// A CPU's first attempt at a panel: each line is eliminated from its first row to its last, without pivoting.
// A lane has a whole line to itself, so it needs none of the partitions and merges that a GPU's threads do.
#pragma once

#include <trispike/detail/algebra/diffusion_chain.hpp>
#include <trispike/detail/algebra/periodic_padding.hpp>
#include <trispike/detail/backend/simd_pack.hpp>
#include <trispike/detail/lean/cpu/block_stream.hpp>
#include <trispike/detail/lean/cpu/row_flags.hpp>
#include <trispike/detail/lean/cpu/sweep_arrays.hpp>
#include <trispike/detail/lean/cpu/tuning.hpp>

namespace trispike::detail {

static_assert(host_whole_rows <= most_rows_of_a_sweep);

/// Solves the lines of `Lines`, which is PanelRows or OneSystem, as x = g + w x_before + v x_after. If F is
/// not their own number type, they all share one matrix, whose factors are given. If the packs are columns of
/// one matrix, the first pack eliminates each block for all.
template <class Lines, class F = typename Lines::V>
class EndToEnd {
 public:
  using V = typename Lines::V;
  using R = RealOf<V>;
  static constexpr int M = Lines::M;
  static constexpr bool shares_factors = !std::is_same_v<F, V>;

  EndToEnd(Lines& lines, const FactorArrays<F, M>& factors, const RhsArrays<V, M>& rhs, bool with_spikes,
           SpikeCut cut = {})
      : lines_(lines), factors_(factors), rhs_(rhs), with_spikes_(with_spikes), cut_(cut) {}

  LineRhs<V>& rhs(int pack) const { return rhs_.lines[pack]; }
  LineFactors<F>& factors(int pack) const { return factors_.lines[matrix_of(pack)]; }

  /// Goes down the rows. If `Seen` is RowFlags, it gathers the flags of each pack's lines. It
  /// returns false soon after the guard has failed for every line. Lines that have passed it before need no
  /// `Checks`.
  template <bool Checks = true, class Seen = NoRowFlags>
  bool eliminate(bool has_corners) {
    for (int pack = 0; pack < packs_; ++pack) {
      rhs(pack).start(with_spikes_);
      if constexpr (!shares_factors) factors(pack).start(with_spikes_, rows_);
    }
    if constexpr (shares_factors) {
      replay_rows<Seen>();
      return true;
    } else {
      return sweep_runs(lines_, {0, packs_}, {0, rows_},
                        [&](auto& blocks, IndexRange run) TRISPIKE_INLINE_LAMBDA {
                          return this->template eliminate_run<Checks, Seen>(blocks, run, has_corners);
                        });
    }
  }

  /// Goes back up the rows, and stores x = g where it is wanted. This is for lines without spikes.
  void substitute_and_store() {
    go_back([&](int pack, int first, int count) TRISPIKE_INLINE_LAMBDA {
      lines_.sweep_at(pack, first, -1);
      if (!any(rhs(pack).wanted)) return;
      Column<V, M>& g = substitute_block(pack, first, count);
      lines_.write(pack, first, count, rhs(pack).wanted, g);
    });
  }

  /// Goes back up the rows, and leaves g and any spikes in scratch. It calls after_block(first) once all
  /// packs have passed a block.
  template <class AfterBlock>
  void substitute(const AfterBlock& after_block) {
    go_back([&](int pack, int first, int count) TRISPIKE_INLINE_LAMBDA {
      substitute_block(pack, first, count);
      if constexpr (!shares_factors) {
        if (with_spikes_) solve_spikes(pack, first, count);
      }
      if (pack + 1 == packs_) after_block(first);
    });
  }
  void substitute() {
    substitute([](int /*first*/) {});
  }

  /// Stores a block of x from g, the spikes and each line's ends, where it is wanted. finish(pack, x) sees
  /// it first. The caller goes down the rows (1) or up them (-1).
  template <class Finish>
  TRISPIKE_HOST_INLINE void expand_and_store(int first, int direction, const Finish& finish) {
    // The sign of a spike that has become zero depends on the other lanes. Adding zero to x hides it.
    const V zero = constant<V>(0);
    const int count = std::min(M, rows_ - first);
    for (int pack = 0; pack < packs_; ++pack) {
      lines_.sweep_at(pack, first, direction);
      const LineRhs<V>& line = rhs(pack);
      if (!any(line.wanted)) continue;
      const Column<V, M>& own = g(pack, first);
      const Column<F, M>&own_w = w(pack, first), &own_v = v(pack, first);
      Column<V, M> x;
      for_rows(count, [&](int k) TRISPIKE_INLINE_LAMBDA {
        const Spikes<V> spikes{broadcast<V>(own_w.at[k]), broadcast<V>(own_v.at[k])};
        x.at[k] = spikes(own.at[k], line.ends) + zero;
      });
      for (int k = count; k < M; ++k) x.at[k] = zero;
      finish(pack, x);
      lines_.write(pack, first, count, line.wanted, x);
    }
  }
  void expand_and_store() {
    for (int first = 0; first < rows_; first += M) expand_and_store(first, 1, [](auto&&... /*block*/) {});
  }

  // The block that holds this row.
  Column<V, M>& g(int pack, int row) const { return rhs_.y[row / M * packs_ + pack]; }
  const Column<F, M>& w(int pack, int row) const {
    return row < factors(pack).w_end ? factors_.w[factor_block(pack, row)] : zeros;
  }
  const Column<F, M>& v(int pack, int row) const {
    return row >= factors(pack).v_start ? factors_.v[factor_block(pack, row)] : zeros;
  }

  /// The tip of a pack's lines. A line with corners that ends before its tile does has its `last` there.
  typename SpikeMerge<V>::Tip tip(int pack, bool has_corners) const {
    using Tip = typename SpikeMerge<V>::Tip;
    const auto with_last = [&](int row) {
      const auto spikes = [&](int i) {
        return Spikes<V>{broadcast<V>(w(pack, i).at[i % M]), broadcast<V>(v(pack, i).at[i % M])};
      };
      return Tip{{g(pack, 0).at[0], g(pack, row).at[row % M]}, spikes(0), spikes(row)};
    };
    Tip result = with_last(rows_ - 1);
    if constexpr (!shares_factors && !std::is_same_v<MaskOf<V>, bool>) {
      using Real = typename Limits<V>::Precision;
      using OfLane = SpikeMerge<std::conditional_t<ComplexNumber<V>, Kokkos::complex<Real>, Real>>;
      for (int lane = 0; has_corners && lane < lines_.live_lanes(pack); ++lane) {
        const int rows = lines_.facts(pack).rows[lane];
        if (rows >= rows_) continue;
        set_lane<Real>(result, lane,
                       rows == 0 ? OfLane::transparent()
                                 : get_lane<typename OfLane::Tip, Real>(with_last(rows - 1), lane));
      }
      result.first.after = select(factors(pack).v.is_cut, factors(pack).far.v, result.first.after);
      result.last.before = select(factors(pack).w.is_cut, factors(pack).far.w, result.last.before);
    }
    return result;
  }

 private:
  static constexpr Column<F, M> zeros{};

  /// What further columns need of the block last eliminated.
  struct Multipliers {
    Column<V, M> inverse, lower;
  };

  /// The pack whose factors serve this one.
  int matrix_of(int pack) const { return shares_factors || matrix_packs_ == 1 ? 0 : pack; }
  /// Whether no later pack has the same matrix.
  bool is_last_column(int pack) const { return matrix_packs_ > 1 || pack + 1 == packs_; }
  int factor_block(int pack, int row) const {
    return shares_factors ? row / M : row / M * matrix_packs_ + matrix_of(pack);
  }

  template <class Step>
  TRISPIKE_HOST_INLINE void go_back(const Step& step) {
    for (int pack = 0; pack < packs_; ++pack) rhs(pack).carried = constant<V>(0);
    for (int first = (rows_ - 1) / M * M; first >= 0; first -= M) {
      for (int pack = 0; pack < packs_; ++pack) step(pack, first, std::min(M, rows_ - first));
    }
  }

  TRISPIKE_HOST_INLINE static bool is_zero(const V& spike) { return all(magnitude(spike) <= R(0)); }

  /// Calls step(k) for the first `count` rows of a block. A whole block of packs is unrolled.
  template <class Step>
  TRISPIKE_HOST_INLINE static void for_rows(int count, const Step& step) {
    if (RealNumber<V> && !std::is_same_v<MaskOf<V>, bool> && count == M) {
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k) step(k);
    } else {
      for (int k = 0; k < count; ++k) step(k);
    }
  }

  template <class Seen>
  TRISPIKE_HOST_INLINE void replay_rows() {
    Column<V, M> f{};
    Seen seen;
    for (int first = 0; first < rows_; first += M) {
      const int count = std::min(M, rows_ - first);
      for (int pack = 0; pack < packs_; ++pack) {
        lines_.sweep_at(pack, first, 1);
        lines_.read_rhs(pack, first, count, f);
        replay_block(pack, first, count, factors_.inverse[first / M], factors_.lower[first / M], f, seen);
      }
    }
  }

  template <bool Checks, class Seen, class Blocks>
  TRISPIKE_HOST_INLINE bool eliminate_run(Blocks& blocks, IndexRange run, bool has_corners) {
    const bool is_diffusion = lines_.problem().form.is_diffusion();
    Multipliers multipliers{};
    Seen seen;
    for (int first = run.from; first < run.to; first += M) {
      const int count = blocks.count(first);
      bool any_holds = !Checks || first / M % host_blocks_between_checks != 0;
      for (int pack = 0; pack < packs_; ++pack) {
        const bool has_matrix = Blocks::are_inner || matrix_of(pack) == pack;
        auto& [rows, f] = blocks.take(pack, first, has_matrix);
        if (has_matrix) {
          const bool is_padded = has_corners && any(rows.count < CountOf<V>(count));
          if (is_padded) PeriodicPadding<SpikeMerge<V>, V, M>::pad(rows);
          is_diffusion ? eliminate_diffusion_block(pack, first, count, rows, f, blocks)
                       : eliminate_block<Checks>(pack, first, count, rows, f, blocks, multipliers, seen);
          if (with_spikes_) carry_spikes(pack, first, count, rows, is_padded, multipliers.lower);
          any_holds = any_holds || any(factors(pack).guard.holds() && lines_.live(pack));
        } else {
          replay_block(pack, first, count, multipliers.inverse, multipliers.lower, f, seen);
        }
        if (with_spikes_ && first < factors(pack).w_end) cut_w(pack, first, count, multipliers.lower);
        seen.add_to(rhs(pack).flags, rows, count);
      }
      if (!any_holds) return false;
    }
    return true;
  }

  template <bool Checks, class Seen, class Blocks>
  TRISPIKE_HOST_INLINE void eliminate_block(int pack, int first, int count, const Rows<V, M>& rows,
                                            const Column<V, M>& f, Blocks& blocks, Multipliers& multipliers,
                                            Seen& seen) {
    const int block = factor_block(pack, first);
    LineFactors<V>& line = factors(pack);
    Certificate<V> guard = line.guard;
    V upper = line.upper, y = rhs(pack).carried;
    R size = rhs(pack).size;
    Column<V, M>&uppers = factors_.upper[block], &ys = g(pack, first);
    for_rows(count, [&](int k) TRISPIKE_INLINE_LAMBDA {
      const ThomasRow<V> row(rows.a[k], rows.b[k], rows.c[k], upper);
      seen.see_row(rows, k);
      seen.see_rhs(f.at[k], k);
      if constexpr (Checks) guard.see(row);
      forward_step(row.inverse, row.lower, f.at[k], y, size);
      uppers.at[k] = upper = row.upper;
      ys.at[k] = y;
      if constexpr (!Blocks::are_inner) multipliers.inverse.at[k] = row.inverse;
      multipliers.lower.at[k] = row.lower;
      keep(block, k, row);
      blocks.at_row(k);
    });
    line.upper = upper;
    rhs(pack).carried = y;
    if constexpr (Checks) {
      line.guard = guard;
      rhs(pack).size = size;
    }
  }

  /// Takes the spikes down the block last eliminated.
  TRISPIKE_HOST_INLINE void carry_spikes(int pack, int first, int count, const Rows<V, M>& rows,
                                         bool is_padded, const Column<V, M>& lower) {
    const int block = factor_block(pack, first);
    LineFactors<V>& line = factors(pack);
    if (cut_.head_rows > 0) {
      const Column<V, M>& upper = factors_.upper[block];
      FarSpikes<V> far = line.far;
      if (is_padded) {
        for (int k = 0; k < count; ++k) far.see(lower.at[k], upper.at[k], CountOf<V>(k) < rows.count);
      } else {
        for_rows(count, [&](int k) TRISPIKE_INLINE_LAMBDA { far.see(lower.at[k], upper.at[k]); });
      }
      line.far = far.after_block(line.w.is_cut);
    }
    if (first >= line.w_end) return;
    Column<V, M>& spikes = factors_.w[block];
    V spike = line.w.kept;
    for_rows(count,
             [&](int k) TRISPIKE_INLINE_LAMBDA { spikes.at[k] = spike = times(V(-lower.at[k]), spike); });
  }

  template <class Blocks>
  TRISPIKE_HOST_INLINE void eliminate_diffusion_block(int pack, int first, int count, const Rows<V, M>& rows,
                                                      const Column<V, M>& f, Blocks& blocks) {
    const int block = factor_block(pack, first);
    LineFactors<V>& line = factors(pack);
    Certificate<V> guard = line.guard;
    DiffusionChain<V> chain{line.upper, line.terms()};
    V y = rhs(pack).carried;
    R size = rhs(pack).size;
    Column<V, M>&uppers = factors_.upper[block], &ys = g(pack, first);
    for (int k = 0; k < count; ++k) {
      const ThomasRow<V> row = chain.next(rows.a[k], rows.b[k], rows.c[k], guard);
      forward_step(row.inverse, row.lower, f.at[k], y, size);
      uppers.at[k] = row.upper;
      ys.at[k] = y;
      keep(block, k, row);
      blocks.at_row(k);
    }
    chain.conclude(guard);
    line.guard = guard;
    line.upper = chain.slack;
    line.terms() = chain.terms;
    rhs(pack).carried = y;
    rhs(pack).size = size;
  }

  /// Ends a block of w on its way down, once every column has passed it.
  TRISPIKE_HOST_INLINE void cut_w(int pack, int first, int count, const Column<V, M>& lower) {
    LineFactors<V>& line = factors(pack);
    if (cut_.is_in_head(first + count)) {
      R solution = rhs(pack).at_w_cut;
      for (int k = 0; k < count; ++k) line.w.follow(solution, lower.at[k], g(pack, first).at[k]);
      rhs(pack).at_w_cut = solution;
    }
    if (!is_last_column(pack)) return;
    const Column<V, M>& spike = factors_.w[factor_block(pack, first)];
    if (first == 0) line.first_w = smaller(magnitude(spike.at[0]), R(1));
    cut_.apply(line.w, spike.at[count - 1], first + count, line.first_w);
    if (is_zero(line.w.kept)) line.w_end = first + M;
  }

  /// Only the factors of one matrix are kept.
  TRISPIKE_HOST_INLINE void keep([[maybe_unused]] int block, [[maybe_unused]] int k,
                                 [[maybe_unused]] const ThomasRow<V>& row) const {
    if constexpr (std::is_same_v<MaskOf<V>, bool>) {
      if (factors_.inverse != nullptr)
        factors_.inverse[block].at[k] = row.inverse, factors_.lower[block].at[k] = row.lower;
    }
  }

  template <class Seen>
  TRISPIKE_HOST_INLINE void replay_block(int pack, int first, int count, const Column<F, M>& inverse,
                                         const Column<F, M>& lower, const Column<V, M>& f, Seen& seen) {
    Column<V, M>& ys = g(pack, first);
    V y = rhs(pack).carried;
    R size = rhs(pack).size;
    for_rows(count, [&](int k) TRISPIKE_INLINE_LAMBDA {
      forward_step(broadcast<V>(inverse.at[k]), broadcast<V>(lower.at[k]), f.at[k], y, size);
      seen.see_rhs(f.at[k], k);
      ys.at[k] = y;
    });
    rhs(pack).carried = y;
    rhs(pack).size = size;
  }

  TRISPIKE_HOST_INLINE Column<V, M>& substitute_block(int pack, int first, int count) {
    const Column<F, M>& upper = factors_.upper[factor_block(pack, first)];
    Column<V, M>& own = g(pack, first);
    V next = rhs(pack).carried;
    for_rows(count, [&](int done) TRISPIKE_INLINE_LAMBDA {
      const int k = count - 1 - done;
      own.at[k] = next = mul_add(V(-broadcast<V>(upper.at[k])), next, own.at[k]);
    });
    rhs(pack).carried = next;
    return own;
  }

  TRISPIKE_HOST_INLINE void solve_spikes(int pack, int first, int count) {
    LineFactors<V>& line = factors(pack);
    if (first >= line.w_end && first < line.v_start) return;
    const int block = factor_block(pack, first);
    const Column<V, M>&uppers = factors_.upper[block], &forward_w = w(pack, first);
    if (cut_.is_in_head(rows_ - first)) {
      R solution = rhs(pack).at_v_cut;
      for (int k = M - 1; k >= 0; --k) line.v.follow(solution, uppers.at[k], g(pack, first).at[k]);
      rhs(pack).at_v_cut = solution;
    }
    // v takes the place of `upper`, which every column needs first.
    if (!is_last_column(pack)) return;
    Column<V, M>&own_w = factors_.w[block], &own_v = factors_.v[block];
    Spikes<V> next{line.solved_w, line.v.kept};
    R size = line.spike_size;
    for_rows(count, [&](int done) TRISPIKE_INLINE_LAMBDA {
      const int k = count - 1 - done;
      const V factor = -uppers.at[k];
      next = {mul_add(factor, next.before, forward_w.at[k]), times(factor, next.after)};
      own_w.at[k] = next.before;
      own_v.at[k] = next.after;
      size = larger(size, next.size());
    });
    cut_.apply(line.v, next.after, rows_ - first, R(1));
    if (first >= line.v_start && is_zero(line.v.kept)) line.v_start = first;
    line.solved_w = next.before;
    line.spike_size = size;
  }

  Lines& lines_;
  FactorArrays<F, M> factors_;
  RhsArrays<V, M> rhs_;
  bool with_spikes_;
  SpikeCut cut_;
  int packs_ = lines_.packs(), matrix_packs_ = lines_.matrix_packs(), rows_ = lines_.tile_rows();
};

}  // namespace trispike::detail
