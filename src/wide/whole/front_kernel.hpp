// Whole lines of wide bands or of blocks, in the diagonal way or with exchanges. The triangle goes to memory
// and comes back.
#pragma once

#include "front_elimination.hpp"
#include "pipeline.hpp"

namespace trispike::detail::wide {

/// With exchanges, it takes only the systems that the diagonal way has given up.
template <class N, FrontTuning tuning, Way way>
struct FrontKernel {
  using Shape = FrontShape<N, tuning>;
  using Scratch = typename Shape::Scratch;
  static constexpr int lines = Shape::lines, threads = Shape::threads, resident_teams = 1;
  static constexpr bool is_indexed = true;

  Index slot_words() const {
    return Index{chunks()} * chunk_rows() * batch.live_lines(lines) * (kept_pieces() + 1) *
           Shape::piece_words;
  }

  WholeSystems<N> batch;
  FrontMatrix<N> matrix;
  Grid grid{};
  ScratchPlan scratch_plan{};

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int league) const {
    if (batch.leftovers.are_none()) return;
    for_each_team(group, grid, rank, league, [&](int team) TRISPIKE_INLINE_LAMBDA {
      const int thread = group.partition.part, line = Kokkos::min(thread / Shape::lanes, lines - 1);
      const Index id = Index{team} * lines + line;
      const auto own = exchanges ? batch.hopeless_line(id) : batch.line(id);
      const int lane = Kokkos::min(thread - line * Shape::lanes, int{Shape::lanes});
      const FrontRows<N, tuning, Group> rows{
          group, matrix, *reinterpret_cast<Scratch*>(memory), own.line, thread, line, lane};
      unsigned findings = 0;
      if (group.vote(own.line.steps > 0))
        findings = Thread<Group>{*this, rows,
                                 reinterpret_cast<Piece<V>*>(batch.slots + rank * batch.slot_words) + line}
                       .solve();
      if (lane == 0) batch.conclude(own, findings);
    });
  }

 private:
  using V = typename Shape::V;
  using R = RealOf<V>;
  using Row = typename Shape::Row;
  static constexpr bool exchanges = way == Way::exchanges;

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

  template <class Group>
  struct Thread {
    const FrontKernel& kernel;
    const FrontRows<N, tuning, Group>& rows;
    Piece<V>* slot;  ///< It has the triangle, and then the candidate of a solve in place.

    /// Returns the line's findings.
    TRISPIKE_INLINE unsigned solve() const {
      unsigned& findings = rows.own().findings;
      if (rows.lane == 0) findings = 0;
      rows.describe(kernel.batch.f);
      sweep_down();
      if (!rows.group.vote(holds())) return findings;
      sweep_up();
      if (kernel.batch.is_in_place() && holds()) deliver();
      return findings;
    }

    TRISPIKE_INLINE bool holds() const {
      return (rows.own().findings & Finding::Uncertified) == 0 && rows.line.steps > 0;
    }
    TRISPIKE_INLINE void raise(unsigned findings) const {
      if (rows.is_working() && findings != 0) or_in_scratch(&rows.own().findings, findings);
      rows.barrier();
    }

    /// Calls function(piece, its place in the slot) for this thread's share of a row of the triangle.
    template <class Function>
    TRISPIKE_INLINE void for_own_pieces(int chunk, int index, const Function& function) const {
      const int stride = kernel.batch.live_lines(lines), end = Row::pieces_to(kernel.upper_entries(index));
      Piece<V>* const row =
          slot + Index{chunk * kernel.chunk_rows() + index} * (kernel.kept_pieces() * stride);
      TRISPIKE_UNROLL
      for (int first = 0; first + Shape::first_kept_piece < Row::used_pieces; first += Shape::lanes) {
        const int kept = first + rows.lane, piece = kept + Shape::first_kept_piece;
        if (both(both(piece < end, rows.is_working()), rows.line.steps > 0))
          function(piece, assume_global(row + kept * stride));
      }
    }

    /// It ends early if the diagonal way has given up every line.
    TRISPIKE_INLINE void sweep_down() const {
      FrontElimination<FrontRows<N, tuning, Group>, way> front(rows);
      bool keeps_signs = true;
      const auto eliminate = [&](int chunk, const auto& refill) TRISPIKE_INLINE_LAMBDA {
        front.take(chunk, chunk % Shape::buffers, refill,
                   [&](int index, const Row& pivot, const V& inverse, const V& probe) TRISPIKE_INLINE_LAMBDA {
                     for_own_pieces(chunk, index, [&](int piece, Piece<V>* place) TRISPIKE_INLINE_LAMBDA {
                       Piece<V> kept = pivot.pieces[piece];
                       TRISPIKE_UNROLL
                       for (int k = 0; k < Shape::piece_words; ++k) {
                         const int word = piece * Shape::piece_words + k;
                         kept.words[k] = times(inverse, word == Row::probe ? probe : kept.words[k]);
                         keeps_signs = both(keeps_signs, word <= Row::probe || real_part(kept.words[k]) <= 0);
                       }
                       *place = kept;
                     });
                   });
        if (exchanges || !rows.group.vote(front.has_grown())) return true;
        raise((front.has_grown() ? Finding::Grew : 0U) | (keeps_signs ? 0U : Finding::MixedSigns));
        return rows.group.vote(!is_hopeless(rows.own().findings) && rows.line.steps > 0);
      };
      pipeline<Shape::buffers, threads>(
          rows.group, kernel.chunks(),
          [&](int chunk) TRISPIKE_INLINE_LAMBDA { rows.fetch(chunk, chunk % Shape::buffers); }, eliminate);
    }

    /// With exchanges, each chunk of the triangle is followed by the same chunk of the matrix, for the
    /// residual. All unknowns that those rows hold are known by then.
    TRISPIKE_INLINE void sweep_up() const {
      constexpr int turns_of_a_chunk = exchanges ? 2 : 1;
      const auto chunk_of = [&](int turn) { return kernel.chunks() - 1 - turn / turns_of_a_chunk; };
      for (int i = rows.lane; rows.is_working() && i < Shape::ring; i += Shape::lanes)
        rows.own().known[i] = {};
      RoughNorms<V> norms{};
      bool is_sound = true;
      const auto fetch = [&](int turn) TRISPIKE_INLINE_LAMBDA {
        if (turn % turns_of_a_chunk == 1) return rows.fetch(chunk_of(turn), turn % Shape::buffers);
        TRISPIKE_UNROLL_BY_4
        for (int index = 0; index < kernel.chunk_rows(); ++index) {
          Row& row = rows.own().chunks[turn % Shape::buffers][index];
          for_own_pieces(chunk_of(turn), index, [&](int piece, const Piece<V>* place) TRISPIKE_INLINE_LAMBDA {
            start_copy(row.pieces + piece, place);
          });
        }
      };
      const auto use = [&](int turn, const auto& refill) TRISPIKE_INLINE_LAMBDA {
        is_sound &= turn % turns_of_a_chunk == 1 ? measure(chunk_of(turn), turn % Shape::buffers, norms)
                                                 : substitute(chunk_of(turn), turn % Shape::buffers, norms);
        rows.barrier();
        refill();
        return true;
      };
      pipeline<Shape::buffers, threads>(rows.group, turns_of_a_chunk * kernel.chunks(), fetch, use);
      if constexpr (exchanges) is_sound &= is_accepted(norms);
      raise(is_sound ? 0U : Finding::Doubt);
    }

    /// A thread takes a row of each batch of rows, and the unknowns are subtracted from the last
    /// to the first. Returns whether this thread's unknowns are within moderate_size, and the
    /// probe's within doubtful_size.
    TRISPIKE_INLINE bool substitute(int chunk, int buffer, RoughNorms<V>& norms) const {
      const int count = Shape::has_blocks ? kernel.chunk_rows() : int{Shape::rows_at_once}, lane = rows.lane;
      const int entries = lane < count ? kernel.upper_entries(lane) : 0;
      bool is_sound = true;
      TRISPIKE_NO_UNROLL
      for (int first = kernel.chunk_rows() - count; first >= 0; first -= count) {
        const int entered = chunk * kernel.chunk_rows() + first;
        const V* const row = rows.own().chunks[buffer][first + (lane < count ? lane : 0)].words();
        const auto known = [&](int i) -> Unknown<V>& {
          return rows.own().known[(entered + i) & (Shape::ring - 1)];
        };
        Unknown<V> own{row[Row::rhs], row[Row::probe]};
        const auto subtract = [&](int i) TRISPIKE_INLINE_LAMBDA {
          if (i <= lane || i - lane > entries) return;
          const Unknown<V> later = known(i);
          const V entry = -row[Row::probe + i - lane];
          own = {mul_add(entry, later.x, own.x), mul_add(entry, later.probe, own.probe)};
        };
        TRISPIKE_UNROLL_BY_4
        for (int i = count - 1 + kernel.upper_entries(count - 1); i >= count; --i) subtract(i);
#ifdef __CUDA_ARCH__  // HIP's compiler does not unroll a loop that has a barrier.
        TRISPIKE_UNROLL_BY_4
#endif
        for (int i = count - 1; i >= 0; --i) {
          if (lane == i) known(i) = own;
          rows.barrier();
          subtract(i);
        }
        if (lane >= count) continue;
        norms.x = larger(norms.x, magnitude(own.x));
        is_sound &=
            both(magnitude(own.x) <= R(moderate_size<V>), magnitude(own.probe) <= R(doubtful_size<V>));
        store(Shape::has_blocks ? chunk - 1 : entered + lane - Shape::size, Shape::has_blocks ? lane : 0,
              own.x);
      }
      return is_sound;
    }

    TRISPIKE_INLINE V* candidate(int unknown) const {
      const int stride = kernel.batch.live_lines(lines);
      const Index rows_of_line = Index{kernel.chunks()} * kernel.chunk_rows();
      return reinterpret_cast<V*>(slot - rows.line_index + rows_of_line * kernel.kept_pieces() * stride) +
             rows.line_index * rows_of_line + unknown;
    }
    TRISPIKE_INLINE V* in_x(int step, int row) const {
      return reinterpret_cast<V*>(kernel.batch.x.at(rows.line, step, row));
    }
    TRISPIKE_INLINE void store(int step, int row, const V& x) const {
      if (step < 0 || step >= rows.line.steps) return;
      store_global(
          kernel.batch.is_in_place() ? candidate(step * kernel.matrix.stairs.rows + row) : in_x(step, row),
          V(x + V(0)));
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

    /// Returns whether the residuals of this thread's rows are numbers.
    TRISPIKE_INLINE bool measure(int chunk, int buffer, RoughNorms<V>& norms) const {
      bool is_finite = true;
      rows.for_own_rows(buffer, [&](Row& row, int index) TRISPIKE_INLINE_LAMBDA {
        const R size = rows.complete(row, chunk, index);
        const int first = chunk * kernel.chunk_rows() + (Shape::has_blocks ? 0 : index);
        is_finite &= norms.template see<Shape::columns>(
            [&](int column) { return row[Row::word_of(column)]; },
            [&](int column) { return rows.own().known[(first + column) & (Shape::ring - 1)].x; },
            row[Row::rhs], size);
      });
      return is_finite;
    }

    TRISPIKE_INLINE bool is_accepted(RoughNorms<V> norms) const {
      if (rows.is_working()) rows.own().norms[rows.lane] = norms;
      rows.barrier();
      TRISPIKE_NO_UNROLL
      for (const auto& other : rows.own().norms) norms.join(other);
      return norms.are_accepted(kernel.matrix.stairs.width());
    }
  };
};

}  // namespace trispike::detail::wide
