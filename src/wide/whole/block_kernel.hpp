// Whole lines of blocks, with a thread for each row of a block. A thread keeps its row in registers, and the
// others read it from scratch once it is a pivot row.
#pragma once

#include "block_copies.hpp"
#include "kept_steps.hpp"
#include "pipeline.hpp"

namespace trispike::detail::wide {

/// Smaller blocks are padded to M x M by the identity.
template <class N, BlockTuning tuning>
struct BlockKernel {
  static constexpr int M = tuning.size, resident_teams = tuning.resident_teams;
  /// A crew is a warp with its lines.
  static constexpr int crew_lines = warp_team_threads / M;
  static constexpr int lines = tuning.crews * crew_lines, threads = tuning.crews * warp_team_threads;
  using LineScratch = BlockScratch<N, tuning>;
  using Scratch = Kokkos::Array<LineScratch, lines>;

  Index slot_words() const {
    return Index{batch.steps} * pieces() * batch.live_lines(lines) * Piece<N>::size;
  }

  WholeSystems<N> batch;
  Diagonals<N, 1> matrix;
  int block;
  KeptMemory kept;  ///< If it has memory, the kernel leaves the factors there, and solves nothing.
  Grid grid{};
  ScratchPlan scratch_plan{};

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    for_each_team(group, grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      constexpr bool has_crews = tuning.crews > 1;
      const int thread = group.partition.part, lane = has_crews ? thread % warp_team_threads : thread;
      const int line =
          (has_crews ? thread / warp_team_threads * crew_lines : 0) + Kokkos::min(lane / M, crew_lines - 1);
      const int row = lane < crew_lines * M ? lane % M : M;
      const Index first = Index{team} * lines;
      const auto own = batch.line(first + line);
      auto& scratch = *reinterpret_cast<Scratch*>(memory);
      // In a team of several crews, neighbouring threads copy for neighbouring lines.
      const int served = has_crews ? thread % lines : line;
      const BlockCopies<N, tuning> copies{matrix,
                                          batch.f,
                                          block,
                                          !is_factoring(),
                                          scratch[served],
                                          has_crews ? batch.line(first + served).line : own.line,
                                          has_crews ? thread / lines : row};
      auto* const slot = reinterpret_cast<Piece<N>*>(batch.slots + rank * batch.slot_words);
      Thread<Group>{*this, group, copies, scratch[line], own, line, row, slot}.solve();
    });
  }

 private:
  using R = RealOf<N>;
  using Pair = typename LineScratch::Pair;
  static constexpr int column_words = LineScratch::column_words;

  /// Of the pivot rows of one step
  TRISPIKE_INLINE int pieces() const {
    return (LineScratch::row_start(tuning.smallest == M ? M : block) - 1) / Piece<N>::size + 1;
  }
  TRISPIKE_INLINE bool is_factoring() const { return M <= largest_replayed_block && kept.memory != nullptr; }

  template <class Group>
  struct Thread {
    const BlockKernel& kernel;
    const Group& group;
    const BlockCopies<N, tuning>& copies;
    LineScratch& scratch;
    const typename WholeSystems<N>::Own& own;
    int line_index;  ///< Within its team
    int row;         ///< A thread that only fills up its crew has row M, and only watches.
    Piece<N>* slot;

    TRISPIKE_INLINE void solve() const {
      if (!group.vote(own.line.steps > 0)) return conclude(0);
      if (is_working()) {
        for (int k = row; k < LineScratch::step_pieces; k += M) scratch.down.pivot_rows[k] = {};
        scratch.upper_sizes[row] = 0;
        scratch.known[row] = {};
      }
      if (row == 0) scratch.findings = 0;
      const bool may_be_doubtful = sweep_down();
      const bool sweeps_twice = group.vote(may_be_doubtful && kernel.batch.is_in_place() && !is_factoring());
      for (bool writes = !sweeps_twice;; writes = true) {
        const bool holds = lasting(scratch.findings) == 0;
        if (!group.vote(holds && own.line.steps > 0)) break;
        sweep_up(holds, writes && !is_factoring());
        if (writes) break;
      }
      conclude(lasting(scratch.findings));
    }

    TRISPIKE_INLINE void conclude(unsigned findings) const {
      if (row != 0) return;
      if (!is_factoring()) return kernel.batch.conclude(own, findings);
      if (own.exists) *kernel.kept.template of<N>(own.id).findings = findings;
    }

    TRISPIKE_INLINE void barrier() const { group.barrier(warp_team_threads); }
    TRISPIKE_INLINE bool is_working() const { return crew_lines * M == warp_team_threads || row < M; }
    TRISPIKE_INLINE bool is_factoring() const { return kernel.is_factoring(); }
    TRISPIKE_INLINE bool is_used(int c) const { return LineScratch::is_used(c, kernel.block); }
    TRISPIKE_INLINE bool has_row(int step) const { return row < kernel.block && step < own.line.steps; }
    TRISPIKE_INLINE void raise(unsigned findings) const {
      if (is_working() && findings != 0) or_in_scratch(&scratch.findings, findings);
    }

    /// Calls function(piece of scratch, piece of the slot) for this thread's share of a step's pivot rows.
    /// The pieces lie in the order of the threads, without gaps.
    template <class Function>
    TRISPIKE_INLINE void for_own_pieces(int step, Piece<N>* pivot_rows, const Function& function) const {
      // The registers have no room to keep the offsets of the pieces.
      const int live = prevent_hoisting(kernel.batch.live_lines(lines));
      const int pieces = tuning.smallest == M ? kernel.pieces() : prevent_hoisting(kernel.pieces());
      Piece<N>* const of_step = slot + Index{step} * (pieces * live) + prevent_hoisting(row);
      const int line = prevent_hoisting(line_index);
      if (!is_working() || !own.exists) return;
      TRISPIKE_UNROLL
      for (int first = 0; first < LineScratch::row_pieces; first += M) {
        if (first + row < pieces)
          function(pivot_rows + first + row,
                   of_step + (first * live + line * Kokkos::min(+M, pieces - first)));
      }
    }

    struct Checks {
      unsigned findings = 0;
      bool may_be_doubtful = false;
    };

    struct Row {
      N entries[3 * M];
      Unknown<N> y;
      R scale, probe_entry;
    };

    /// A thread that only watches gets the first row, without the entry that another thread changes here.
    TRISPIKE_INLINE Row read_scaled(int step, N* staged, const N& shift) const {
      N* const first = staged + (is_working() ? row : 0);
      if (is_working()) {
        N& diagonal = first[(M + row) * column_words];
        diagonal = diagonal + (has_row(step) ? shift : N(1));
      }
      Row read;
      R size(0);
      TRISPIKE_UNROLL
      for (int c = 0; c < 3 * M; ++c) {
        const N entry = is_working() || c != M ? first[c * column_words] : N(1);
        read.entries[c] = kernel.matrix.conjugated ? conjugate(entry) : entry;
        size = size + magnitude(entry);
      }
      read.scale = scale_for(exponent_bits(size), R(0));
      TRISPIKE_UNROLL
      for (int c = 0; c < 3 * M; ++c) read.entries[c] = times(read.scale, read.entries[c]);
      read.y = {times(read.scale, first[3 * M * column_words]), N(0)};
      read.probe_entry = has_row(step) ? probe_size(step * kernel.block + row) : 0;
      return read;
    }

    /// Returns whether this thread's rows leave the probe in doubt. It ends early if every line is hopeless.
    TRISPIKE_INLINE bool sweep_down() const {
      N shift = kernel.matrix.shift_of(own.line);
      if (kernel.matrix.conjugated) shift = conjugate(shift);
      Checks checks;
      bool has_hopeless_line = false;
      const auto eliminate = [&](int step, const auto& refill) TRISPIKE_INLINE_LAMBDA {
        Row own_row = read_scaled(step, scratch.down.staged[step % tuning.stages], shift);
        group.barrier(threads);
        refill();
        R growth(0);
        TRISPIKE_UNROLL
        for (int c = 0; c < M; ++c) {
          growth = mul_add(magnitude(own_row.entries[c]), scratch.upper_sizes[c], growth);
          subtract(own_row, 0, c, true);
        }
        if (is_factoring()) keep_factors<0, 1>(step, own_row);
        barrier();
        eliminate_own_step(own_row);
        if (is_factoring()) keep_factors<1, 3>(step, own_row);
        for_own_pieces(step, scratch.down.pivot_rows,
                       [](const Piece<N>* from, Piece<N>* to) { *to = *from; });
        measure_own_step(own_row, growth, checks);
        if (step % steps_between_votes != 1 && !has_hopeless_line) return true;
        raise(checks.findings);
        barrier();
        has_hopeless_line = has_hopeless_line || group.vote(is_hopeless(scratch.findings));
        return !has_hopeless_line || group.vote(!is_hopeless(scratch.findings) && own.exists);
      };
      pipeline<tuning.stages, threads>(
          group, kernel.batch.steps, [&](int step) TRISPIKE_INLINE_LAMBDA { copies.fetch(step); }, eliminate);
      raise(checks.findings);
      barrier();
      return checks.may_be_doubtful && is_working() && lasting(scratch.findings) == 0;
    }

    /// Eliminates unknown c of the step whose columns start at `first`, by its pivot row.
    TRISPIKE_INLINE void subtract(Row& from, int first, int c, bool wanted) const {
      const Pair* const pivot = LineScratch::row_in(scratch.down.pivot_rows, c);
      N* const entries = from.entries + first;
      const N multiplier = wanted ? N(-entries[c]) : N(0);
      TRISPIKE_UNROLL
      for (int pair = 0; pair < M; ++pair) {
        if (pair < LineScratch::first_pair(c)) continue;
        const Pair later = pivot[pair];
        if (2 * pair > c) entries[2 * pair] = mul_add(multiplier, later.words[0], entries[2 * pair]);
        entries[2 * pair + 1] = mul_add(multiplier, later.words[1], entries[2 * pair + 1]);
      }
      const Pair y = pivot[M];
      from.y = {mul_add(multiplier, y.words[0], from.y.x), mul_add(multiplier, y.words[1], from.y.probe)};
    }

    TRISPIKE_INLINE void eliminate_own_step(Row& own_row) const {
      TRISPIKE_UNROLL
      for (int c = 0; c < M; ++c) {
        if (!is_used(c)) continue;
        N* const entries = own_row.entries + M;
        // Outside the branch, the division overlaps the subtraction before it.
        const bool gives = prevent_hoisting(row) == c;
        const N inverse = reciprocal(gives ? entries[c] : N(1));
        entries[c] = gives ? inverse : entries[c];
        // Otherwise nvcc may index the entries by `row`, and move them out of the registers.
        if (prevent_hoisting(row - c) == 0) {
          Pair* const pivot = LineScratch::row_in(scratch.down.pivot_rows, c);

          TRISPIKE_UNROLL
          for (int pair = 0; pair < M; ++pair) {
            if (pair < LineScratch::first_pair(c)) continue;
            if (2 * pair > c) entries[2 * pair] = times(inverse, entries[2 * pair]);
            entries[2 * pair + 1] = times(inverse, entries[2 * pair + 1]);
            pivot[pair] = {{entries[2 * pair], entries[2 * pair + 1]}};
          }
          Unknown<N>& y = own_row.y;
          y = {times(inverse, y.x), times(inverse, with_probe_entry(y.probe, own_row.probe_entry))};
          pivot[M] = {{y.x, y.probe}};
        }
        barrier();
        if (c + 1 < M) subtract(own_row, M, c, c < row);
      }
    }

    TRISPIKE_INLINE void measure_own_step(const Row& own_row, R growth, Checks& checks) const {
      const N* const entries = own_row.entries + M;
      R size(0);
      bool keeps_signs = true;
      TRISPIKE_UNROLL
      for (int c = 1; c < 2 * M; ++c) {
        if (c < M && c <= row) continue;
        size = size + magnitude(entries[c]);
        keeps_signs = both(keeps_signs, real_part(entries[c]) <= R(0));
      }
      if (row < kernel.block) scratch.upper_sizes[row] = size;
      barrier();
      TRISPIKE_UNROLL
      for (int c = 0; c + 1 < M; ++c) {
        if (c < row) growth = mul_add(magnitude(entries[c]), scratch.upper_sizes[c], growth);
      }
      checks.findings |= (growth <= R(growth_limit) ? 0U : Finding::Grew) |
                         (keeps_signs ? 0U : Finding::MixedSigns) |
                         (magnitude(own_row.y.x) <= R(moderate_size<N>) ? 0U : Finding::Immoderate);
      checks.may_be_doubtful = checks.may_be_doubtful || !is_beyond_doubt(own_row.y.probe, size);
    }

    /// Stores some diagonals of the row's factors, as a front does. The scale goes with the first.
    template <int First, int End>
    TRISPIKE_INLINE void keep_factors(int step, const Row& own_row) const {
      const int size = kernel.block;
      if (!own.exists || row >= size) return;
      const Slab<N> words =
          kernel.kept.template of<N>(own.id).factors.from((step * size + row) * (3 * size + 1));
      TRISPIKE_UNROLL
      for (int c = First * M; c < End * M; ++c) {
        if (is_used(c % M)) words[c / M * size + c % M] = own_row.entries[c];
      }
      if (First == 0) words[3 * size] = from_real<N>(own_row.scale);
    }

    TRISPIKE_INLINE void sweep_up(bool holds, bool writes) const {
      constexpr int stages = LineScratch::upward_stages;
      const int last = kernel.batch.steps - 1;
      bool is_below_doubt = true;
      const auto fetch_rows = [&](int turn) TRISPIKE_INLINE_LAMBDA {
        for_own_pieces(last - turn, scratch.kept_rows[turn % stages],
                       [](Piece<N>* to, const Piece<N>* from) { start_copy(to, from); });
      };
      const auto substitute = [&](int turn, const auto& refill) TRISPIKE_INLINE_LAMBDA {
        refill();
        const int step = last - turn;
        const Unknown<N> unknown = substitute_step(scratch.kept_rows[turn % stages]);
        if (!holds || !has_row(step)) return true;
        if (writes) store_entry(kernel.batch.x.at(own.line, step, row), N(unknown.x + N(0)));
        is_below_doubt = both(is_below_doubt, magnitude(unknown.probe) <= R(doubtful_size<N>));
        return true;
      };
      pipeline<stages - 1>(group, kernel.batch.steps, fetch_rows, substitute);
      raise(is_below_doubt ? 0U : Finding::Doubt);
      barrier();
    }

    /// Returns this thread's unknown of a step, and leaves all unknowns of the step in `scratch.known`, in
    /// place of the next step's.
    TRISPIKE_INLINE Unknown<N> substitute_step(Piece<N>* pivot_rows) const {
      const Pair* const pairs = LineScratch::row_in(pivot_rows, row < kernel.block ? row : 0);
      Pair own_row[M + 1];
      TRISPIKE_UNROLL
      for (int pair = 0; pair <= M; ++pair) own_row[pair] = pairs[pair];
      Unknown<N> unknown{own_row[M].words[0], own_row[M].words[1]};
      const auto subtract_known = [&](int column, bool wanted) TRISPIKE_INLINE_LAMBDA {
        const Unknown<N> known = scratch.known[column % M];
        const N multiplier = wanted ? N(-own_row[column / 2].words[column % 2]) : N(0);
        unknown = {mul_add(multiplier, known.x, unknown.x), mul_add(multiplier, known.probe, unknown.probe)};
      };
      TRISPIKE_UNROLL
      for (int c = 2 * M - 1; c >= M; --c) subtract_known(c, true);
      barrier();
      TRISPIKE_UNROLL
      for (int c = M - 1; c >= 0; --c) {
        if (!is_used(c)) continue;
        if (row == c) scratch.known[c] = unknown;
        barrier();
        if (c > 0) subtract_known(c, c > row);
      }
      return unknown;
    }
  };
};

}  // namespace trispike::detail::wide
