// Whole lines of wide bands or of blocks, in the diagonal way or with exchanges. The triangle goes to memory
// and comes back.
#pragma once

#include "front_checks.hpp"
#include "front_copies.hpp"
#include "front_elimination.hpp"
#include "pipeline.hpp"

namespace trispike::detail::wide {

/// With exchanges, it takes only the systems that the diagonal way has left, and reads the matrix again for
/// their residuals. A rounding bound could not replace those: for random bands it is several times the bound
/// of the contract. In single precision it also refines them, by the same elimination of their residuals; and
/// a line that the diagonal way has only doubted keeps its diagonal, and so its signs.
template <class N, FrontTuning tuning, Way way>
struct FrontKernel {
  using Shape = FrontShape<N, tuning>;
  using Scratch = typename Shape::Scratch;
  static constexpr int lines = Shape::lines, threads = Shape::threads;
  static constexpr int resident_teams = tuning.resident_teams;
  static constexpr bool is_indexed = true;

  Index slot_words() const { return batch.live_lines(lines) * line_words(); }

  WholeSystems<N> batch;
  FrontMatrix<N> matrix;
  Grid grid{};
  ScratchPlan scratch_plan{};

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    if (batch.leftovers.are_none()) return;
    for_each_team(group, grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      const int thread = group.partition.part, member = thread % Crew::threads;
      const int first_line = Shape::crews > 1 ? thread / Crew::threads * Crew::lines : 0;
      const int line = Kokkos::min(member / Shape::lanes, Crew::lines - 1);
      const int lane = Kokkos::min(member - line * Shape::lanes, int{Shape::lanes});
      const Index id = Index{team} * lines + first_line + line;
      const auto own = exchanges ? batch.left_line(id) : batch.line(id);
      const bool keeps_diagonal = refines && own.exists && batch.outcomes[id] != Outcome::hopeless;
      auto& scratch = *reinterpret_cast<Scratch*>(memory);
      N* const slot = batch.slots + rank * batch.slot_words + first_line * line_words();
      const int live = Crew::lines == 1 ? 1 : Kokkos::min(batch.live_lines(lines) - first_line, +Crew::lines);
      unsigned findings = 0;
      Line in_hand = own.line;
      for (bool is_refining = false; group.vote(in_hand.steps > 0); is_refining = true) {
        const FrontRows<N, tuning, Group> rows{
            group, matrix,         scratch[first_line + line], in_hand, line,
            lane,  keeps_diagonal, refines && is_refining};
        const unsigned found =
            Thread<Group>{
                *this, rows, {matrix, batch.f, scratch, thread}, reinterpret_cast<Piece<V>*>(slot), live}
                .solve();
        if (!refines || in_hand.steps > 0) findings = found;
        if (!refines || is_refining) break;
        if ((findings & Finding::Refinable) == 0) in_hand.steps = 0;
      }
      if (lane == 0) batch.conclude(own, findings);
    });
  }

 private:
  using Crew = typename Shape::Crew;
  using V = typename Shape::V;
  using R = RealOf<V>;
  using Row = typename Shape::Row;
  static constexpr bool exchanges = way == Way::exchanges, refines = exchanges && refines_whole_systems<N>;
  /// The most unknowns after a batch of rows that its rows of the triangle hold
  static constexpr int reach = (exchanges ? 2 : 1) * Shape::size;
  static constexpr int most_pieces = Row::pieces_to(reach + (Shape::has_blocks ? Shape::size - 1 : 0));

  TRISPIKE_INLINE int chunk_rows() const {
    return Shape::has_blocks ? matrix.stairs.rows : Shape::chunk_rows;
  }
  TRISPIKE_INLINE int chunks() const {
    return Shape::has_blocks ? batch.steps + 1 : (batch.steps + Shape::size - 1) / Shape::chunk_rows + 1;
  }
  /// The entries after the pivot, in a chunk's row of the triangle.
  TRISPIKE_INLINE int upper_entries(int index) const {
    const Stairs stairs = matrix.stairs;
    return stairs.width() - 1 - (exchanges ? 0 : stairs.below) - (Shape::has_blocks ? index : 0);
  }
  TRISPIKE_INLINE int kept_pieces() const {
    return Row::pieces_to(upper_entries(0)) - Shape::first_kept_piece;
  }

  TRISPIKE_INLINE Index line_words() const {
    return Index{chunks()} * chunk_rows() * (kept_pieces() + 1) * Shape::piece_words;
  }

  template <class Group>
  struct Thread {
    using Rows = FrontRows<N, tuning, Group>;
    using Check = std::conditional_t<refines, CarefulCheck<Rows>, RoughCheck<Rows>>;

    const FrontKernel& kernel;
    const Rows& rows;
    FrontCopies<N, tuning> copies;
    /// The crew's. It has the triangles, the candidates of a solve in place, and any residuals.
    Piece<V>* slot;
    int live;  ///< The lines that the slot has room for
    int row_pieces = prevent_hoisting(kernel.kept_pieces() * live);

    /// Returns the line's findings.
    TRISPIKE_INLINE unsigned solve() const {
      unsigned& findings = rows.scratch.findings;
      const auto f = [&] { return reinterpret_cast<const V*>(kernel.batch.f.at(rows.line, 0, 0)); };
      if (rows.lane == 0) {
        findings = 0;
        copies.describe(rows.line, rows.scratch);
        rows.scratch.f = rows.is_refining ? residual(0) : f();
      }
      sweep_down();
      if (!rows.group.vote(holds())) return findings;
      if (rows.is_refining && rows.lane == 0) rows.scratch.f = f();
      sweep_up();
      if (kernel.batch.is_in_place() && holds()) deliver();
      return findings;
    }

    TRISPIKE_INLINE bool holds() const {
      return (rows.scratch.findings & Finding::Uncertified) == 0 && rows.line.steps > 0;
    }

    /// Calls function(piece, its place in the slot, whether there is one) for this thread's share of a row of
    /// the triangle. The pieces lie in the order of the threads, without gaps.
    template <class Function>
    TRISPIKE_INLINE void for_own_pieces(Piece<V>* chunk, int index, const Function& function) const {
      const int count = Row::pieces_to(kernel.upper_entries(index)) - Shape::first_kept_piece;
      const int lane = rows.is_working() && rows.line.steps > 0 ? rows.lane : most_pieces;
      Piece<V>* const row = prevent_hoisting(chunk + static_cast<unsigned>(index * row_pieces));
      TRISPIKE_UNROLL
      for (int first = 0; first + Shape::first_kept_piece < most_pieces; first += Shape::lanes) {
        const unsigned place =
            first * live + rows.line_index * Kokkos::min(+Shape::lanes, count - first) + lane;
        function(Kokkos::min(first + Shape::first_kept_piece + rows.lane, most_pieces - 1),
                 assume_global(row + place), first + lane < count);
      }
    }
    TRISPIKE_INLINE Piece<V>* in_slot(int chunk) const {
      return prevent_hoisting(slot + Index{chunk} * (kernel.chunk_rows() * row_pieces));
    }

    /// It ends early if the diagonal way has given up every line.
    TRISPIKE_INLINE void sweep_down() const {
      FrontElimination<Rows, way> front(rows);
      bool keeps_signs = true;
      const auto eliminate = [&](int chunk, const auto& refill) TRISPIKE_INLINE_LAMBDA {
        Piece<V>* const triangle = in_slot(chunk);
        front.take(
            chunk, chunk % Shape::buffers, refill,
            [&](int index, const Row& pivot, const V& inverse, const V& probe) TRISPIKE_INLINE_LAMBDA {
              for_own_pieces(
                  triangle, index, [&](int piece, Piece<V>* place, bool exists) TRISPIKE_INLINE_LAMBDA {
                    Piece<V> kept = pivot.pieces[piece];
                    TRISPIKE_UNROLL
                    for (int k = 0; k < Shape::piece_words; ++k) {
                      const int word = piece * Shape::piece_words + k;
                      kept.words[k] = times(inverse, word == Row::probe ? probe : kept.words[k]);
                      keeps_signs =
                          both(keeps_signs, !exists || word <= Row::probe || real_part(kept.words[k]) <= 0);
                    }
                    if (exists) *place = kept;
                  });
            });
        if (exchanges || !rows.group.vote(front.has_grown())) return true;
        rows.raise((front.has_grown() ? Finding::Grew : 0U) | (keeps_signs ? 0U : Finding::MixedSigns));
        return rows.group.vote(!is_hopeless(rows.scratch.findings) && rows.line.steps > 0);
      };
      FrontCopies<N, tuning> down = copies;
      down.of_residual = rows.is_refining;
      pipeline<Shape::buffers, threads>(
          rows.group, kernel.chunks(),
          [&](int chunk) TRISPIKE_INLINE_LAMBDA { down.fetch(chunk, chunk % Shape::buffers); }, eliminate);
    }

    /// With exchanges, each chunk of the triangle is followed by the same chunk of the matrix, for the
    /// residual. All unknowns that those rows hold are known by then.
    TRISPIKE_INLINE void sweep_up() const {
      constexpr int turns_of_a_chunk = exchanges ? 2 : 1;
      const auto chunk_of = [&](int turn) { return kernel.chunks() - 1 - turn / turns_of_a_chunk; };
      for (int i = rows.lane; rows.is_working() && i < Shape::chunk_rows + reach; i += Shape::lanes)
        rows.scratch.known[i] = {};
      Check check(rows);
      bool is_sound = true;
      const auto fetch = [&](int turn) TRISPIKE_INLINE_LAMBDA {
        if (turn % turns_of_a_chunk == 1) return copies.fetch(chunk_of(turn), turn % Shape::buffers);
        Piece<V>* const triangle = in_slot(chunk_of(turn));
        TRISPIKE_UNROLL_BY_4
        for (int index = rows.early_rows(chunk_of(turn)); index < kernel.chunk_rows(); ++index) {
          Row& row = rows.scratch.chunks[turn % Shape::buffers][index];
          for_own_pieces(triangle, index,
                         [&](int piece, const Piece<V>* place, bool exists) TRISPIKE_INLINE_LAMBDA {
                           if (exists) start_copy(row.pieces + piece, place);
                         });
        }
      };
      const auto use = [&](int turn, const auto& refill) TRISPIKE_INLINE_LAMBDA {
        is_sound &= turn % turns_of_a_chunk == 1 ? measure(chunk_of(turn), turn % Shape::buffers, check)
                                                 : substitute(chunk_of(turn), turn % Shape::buffers, check);
        rows.team_barrier();
        refill();
        return true;
      };
      pipeline<Shape::buffers, threads>(rows.group, turns_of_a_chunk * kernel.chunks(), fetch, use);
      if constexpr (exchanges) {
        rows.raise(check.findings(is_sound));
      } else {
        rows.raise(is_sound ? 0U : Finding::Doubt);
      }
    }

    /// A thread takes a row of each batch of rows, and the unknowns are subtracted from the last
    /// to the first. Returns whether this thread's unknowns are within moderate_size, and the
    /// probe's within doubtful_size. A refinement solves for the correction, and leaves the refined x in
    /// place of the probe.
    TRISPIKE_INLINE bool substitute(int chunk, int buffer, Check& check) const {
      const int count = Shape::has_blocks ? kernel.chunk_rows() : int{Shape::rows_at_once}, lane = rows.lane;

      bool is_sound = true;
      make_room_for_chunk();
      TRISPIKE_NO_UNROLL
      for (int first = kernel.chunk_rows() - count; first >= 0; first -= count) {
        const int entered = chunk * kernel.chunk_rows() + first;
        const V* const row = rows.scratch.chunks[buffer][first + (lane < count ? lane : 0)].words();
        Unknown<V>* const known = rows.scratch.known + first;
        // The unknowns before the line are zero.
        const bool has_row = both(lane < count, first + lane >= rows.early_rows(chunk));
        const int last = has_row ? lane + kernel.upper_entries(lane) : 0;
        Unknown<V> own = has_row ? Unknown<V>{row[Row::rhs], row[Row::probe]} : Unknown<V>{};
        const int step = Shape::has_blocks ? chunk - 1 : entered + lane - Shape::size;
        const bool exists = lane < count && step >= 0 && step < rows.line.steps;
        V* const x = place_of_x(step, Shape::has_blocks ? lane : 0);
        const V unrefined = rows.is_refining && exists ? load_global(x) : V(0);
        const auto subtract = [&](int i, bool wanted) TRISPIKE_INLINE_LAMBDA {
          const Unknown<V> later = known[i];
          const V entry = -(wanted ? row[Row::probe - lane + i] : V(0));
          own = {mul_add(entry, later.x, own.x), mul_add(entry, later.probe, own.probe)};
        };
        TRISPIKE_UNROLL
        for (int i = reach - 1; i >= 0; --i) subtract(count + i, i <= last - count);
        TRISPIKE_UNROLL
        for (int i = Shape::rows_at_once - 1; i >= 0; --i) {
          if (rows.is_refining && lane == i) own.probe = unrefined + as_correction(own.x);
          if (both(lane == i, i < count)) known[i] = own;
          rows.barrier();
          if (i > 0) subtract(i, both(lane < i, i <= Kokkos::min(last, count - 1)));
        }
        if (lane >= count) continue;
        check.see_unknown(own.x);
        is_sound &=
            both(magnitude(own.x) <= R(moderate_size<V>), magnitude(own.probe) <= R(doubtful_size<V>));
        if (exists) store_global(x, V((rows.is_refining ? known[lane].probe : own.x) + V(0)));
      }
      return is_sound;
    }

    /// Moves the known unknowns on by a chunk.
    TRISPIKE_INLINE void make_room_for_chunk() const {
      constexpr int share = (reach - 1) / Shape::lanes + 1;
      Unknown<V>* const known = rows.scratch.known + rows.lane;
      const int end = rows.is_working() ? reach - rows.lane : 0;
      Unknown<V> moved[share]{};
      TRISPIKE_UNROLL
      for (int k = 0; k < share; ++k) {
        if (k * Shape::lanes < end) moved[k] = known[k * Shape::lanes];
      }
      rows.barrier();
      TRISPIKE_UNROLL
      for (int k = 0; k < share; ++k) {
        if (k * Shape::lanes < end) known[k * Shape::lanes + kernel.chunk_rows()] = moved[k];
      }
      rows.barrier();
    }

    TRISPIKE_INLINE V* candidate(int unknown) const {
      const Index rows_of_line = Index{kernel.chunks()} * kernel.chunk_rows();
      return reinterpret_cast<V*>(in_slot(kernel.chunks())) + rows.line_index * rows_of_line + unknown;
    }
    TRISPIKE_INLINE V* in_x(int step, int row) const {
      return reinterpret_cast<V*>(kernel.batch.x.at(rows.line, step, row));
    }
    TRISPIKE_INLINE V* place_of_x(int step, int row) const {
      return kernel.batch.is_in_place() ? candidate(step * kernel.matrix.stairs.rows + row) : in_x(step, row);
    }
    /// The slot has a piece for each candidate, and so room for the residuals after them.
    TRISPIKE_INLINE V* residual(int row) const {
      return candidate(row) + Index{live} * kernel.chunks() * kernel.chunk_rows();
    }

    TRISPIKE_INLINE void deliver() const {
      constexpr int at_once = 8;
      const int block = Shape::has_blocks ? kernel.matrix.stairs.rows : 1;
      const int end = rows.is_working() ? static_cast<int>(rows.line.steps) * block : 0;
      TRISPIKE_NO_UNROLL
      for (int first = rows.lane; first < end; first += at_once * Shape::lanes) {
        V values[at_once];
        TRISPIKE_UNROLL
        for (int k = 0; k < at_once; ++k)
          values[k] =
              first + k * Shape::lanes < end ? load_global(candidate(first + k * Shape::lanes)) : V(0);
        TRISPIKE_UNROLL
        for (int k = 0; k < at_once; ++k) {
          const int unknown = first + k * Shape::lanes;
          if (unknown < end) store_global(in_x(unknown / block, unknown % block), values[k]);
        }
      }
    }

    /// Returns false if a rough residual of this thread's rows is no number.
    TRISPIKE_INLINE bool measure(int chunk, int buffer, Check& check) const {
      bool is_finite = true;
      rows.for_own_rows(buffer, [&](Row& staged, int index) TRISPIKE_INLINE_LAMBDA {
        rows.complete(staged, chunk, index);
        Row row;
        row.copy(staged);
        if constexpr (refines) {
          static_assert(Shape::piece_words > 1);
          const V found = check.see_row(row, index);
          if (!rows.is_refining && rows.line.steps > 0)
            store_global(residual(chunk * kernel.chunk_rows() + index), found);
        } else {
          is_finite &= check.see_row(row, index);
        }
      });
      return is_finite;
    }
  };
};

}  // namespace trispike::detail::wide
