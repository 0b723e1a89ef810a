// The two passes of the attempt at lines that are tiles of longer systems. They give the levels above the
// same tips and flags as the fallback does, so one system may have tiles of both kinds.
#pragma once

#include <trispike/detail/algebra/solution_checks.hpp>
#include <trispike/detail/general/tile_output.hpp>
#include <trispike/detail/lean/cpu/end_to_end.hpp>
#include <trispike/detail/lean/cpu/panel_rows.hpp>

namespace trispike::detail {

/// What the first pass leaves of each tile besides its record. The heads of its two spikes follow it.
struct alignas(16) TileNote {
  bool passed_guard;
  bool heads_suffice;       ///< Set in the second pass, once the neighbours are known
  int w_rows, v_rows;       ///< The rows of the heads, if the tile is Flag::Finished
  double w_reach, v_reach;  ///< See CarriedSpike
};

/// The workspace of a tile's note and heads.
template <class Scalar>
constexpr std::size_t note_bytes(int head_rows) {
  return sizeof(TileNote) + 2 * head_rows * sizeof(Scalar);
}

template <class Scalar>
class TilePasses {
  using Lines = PanelRows<Scalar>;
  using V = typename Lines::V;
  using R = RealOf<V>;
  using Real = RealOf<Scalar>;
  using Mask = MaskOf<V>;
  using Flags = FlagsOf<V>;
  static constexpr int M = Lines::M;

 public:
  /// `notes` has note_bytes() for each record of the level.
  TilePasses(Lines& lines, EndToEnd<Lines>& solver, const Level<Scalar>& level, char* notes,
             const GuardOf<Scalar>& guard)
      : lines_(lines), solver_(solver), level_(level), notes_(notes), guard_(guard) {}

  /// Stores the tips of the lines that pass the guard, and leaves those lanes in each pack's `wanted`. If a
  /// line's spikes decay within the heads, this stores its g as x too. Returns whether the solver's arrays
  /// can save finish() an elimination.
  bool reduce() {
    const bool eliminated = solver_.template eliminate<true, RowFlags<V, M>>(has_corners_);
    if (eliminated) solver_.substitute();
    for (int pack = 0; pack < lines_.packs(); ++pack) {
      LineRhs<V>& line = solver_.rhs(pack);
      const LineFactors<V>& factors = solver_.factors(pack);
      if (eliminated) {
        line.wanted = factors.guard.holds() && factors.spikes_hold() &&
                      line.size <= R(Limits<V>::max * scale_down_factor<V>) &&
                      !has(line.flags, Flag::ScaledDown);
        const R head(grid_.head_rows);
        line.flags = line.flags |
                     flag_if(line.wanted && factors.w.rows <= head && factors.v.rows <= head, Flag::Finished);
      }
      store_records(pack);
    }
    if (eliminated && grid_.head_rows > 0) store_finished_lines();
    return eliminated && is_worth_keeping();
  }

  /// Stores x for the lines that passed the guard, and leaves those lanes in each pack's `wanted`. The solver
  /// must cut no spike. With `is_kept`, its arrays are as reduce() left them.
  void finish(bool is_kept) {
    bool any_remains = false;
    for_each_line([&](int /*pack*/, int /*lane*/, LineId line) {
      TileNote& note = note_of(line);
      note.heads_suffice = has(level_[line].flags, Flag::Finished) && are_within_reach(line);
      any_remains = any_remains || (note.passed_guard && !note.heads_suffice);
      if (note.heads_suffice && !grid_.interleaved) add_heads(line);
    });
    if (any_remains) expand(is_kept);
    if (grid_.interleaved && grid_.head_rows > 0) add_interleaved_heads();
    for (int pack = 0; pack < lines_.packs(); ++pack) solver_.rhs(pack).wanted = Mask(false);
    for_each_line([&](int pack, int lane, LineId line) {
      solver_.rhs(pack).wanted.lanes[lane] = note_of(line).passed_guard ? -1 : 0;
    });
  }

 private:
  template <class Function>
  void for_each_line(const Function& function) const {
    for (int pack = 0; pack < lines_.packs(); ++pack) {
      for (int lane = 0; lane < lines_.live_lanes(pack); ++lane)
        function(pack, lane, lines_.line_of(pack, lane));
    }
  }

  TileNote& note_of(LineId line) const {
    return *reinterpret_cast<TileNote*>(notes_ + level_.index(line) * note_bytes<Scalar>(grid_.head_rows));
  }
  Scalar* heads_of(LineId line) const { return reinterpret_cast<Scalar*>(&note_of(line) + 1); }

  void add_faults(LineId line, unsigned faults) const {
    typename TileOutput<Scalar>::Link link;
    const TileOutput<Scalar> output(Pass::Finish, level_, systems_, &link);
    output.link(0, true, line);
    output.add_faults(0, faults);
  }

  /// Whether the terms that a finished tile has dropped are too small to change any entry of its x.
  bool are_within_reach(LineId line) const {
    Record<Scalar>& record = level_[line];
    const double unit = has(record.flags, Flag::ScaledDown) ? scale_down_factor<Scalar> : 1;
    return magnitude(record.ends().before) <= unit * note_of(line).w_reach &&
           magnitude(record.ends().after) <= unit * note_of(line).v_reach;
  }

  void store_records(int pack) const {
    const LineRhs<V>& own = solver_.rhs(pack);
    const LineFactors<V>& factors = solver_.factors(pack);
    const Tip<V> tip = any(own.wanted) ? SpikeMerge<V>::general(solver_.tip(pack, has_corners_)) : Tip<V>{};
    const R w_reach = factors.w.reach(own.at_w_cut), v_reach = factors.v.reach(own.at_v_cut);
    for (int lane = 0; lane < lines_.live_lanes(pack); ++lane) {
      const LineId line = lines_.line_of(pack, lane);
      note_of(line) = {own.wanted[lane],
                       false,
                       static_cast<int>(factors.w.rows.lanes[lane]),
                       static_cast<int>(factors.v.rows.lanes[lane]),
                       w_reach.lanes[lane],
                       v_reach.lanes[lane]};
      level_[line] = {get_lane<Tip<Scalar>, Real>(tip, lane),
                      {},
                      own.wanted[lane] ? own.flags[lane] : 0U,
                      static_cast<std::int16_t>(std::min(lines_.facts(pack).rows[lane], grid_.tile_rows))};
    }
  }

  Mask finished_lanes(int pack) const { return has(solver_.rhs(pack).flags, Flag::Finished); }

  /// Some line must need its spikes in full, and none may have had them cut.
  bool is_worth_keeping() const {
    bool any_remains = false;
    for (int pack = 0; pack < lines_.packs(); ++pack) {
      const Mask passed = solver_.rhs(pack).wanted && lines_.live(pack);
      if (any(passed && (solver_.factors(pack).w.is_cut || solver_.factors(pack).v.is_cut))) return false;
      any_remains = any_remains || any(passed && !finished_lanes(pack));
    }
    return any_remains;
  }

  void store_finished_lines() const {
    bool any_finished = false, all_finished = true;
    for (int pack = 0; pack < lines_.packs(); ++pack) {
      any_finished = any_finished || any(finished_lanes(pack));
      all_finished = all_finished && all(finished_lanes(pack));
    }
    if (!any_finished) return;
    for (int first = 0; first < grid_.tile_rows; first += M) {
      if (all_finished && lines_.can_write_columns(first)) {
        lines_.sweep_at(0, first, 1);
        lines_.write_columns(first, &solver_.g(0, first));
        continue;
      }
      for (int pack = 0; pack < lines_.packs(); ++pack) {
        lines_.sweep_at(pack, first, 1);
        if (any(finished_lanes(pack)))
          lines_.write(pack, first, M, finished_lanes(pack), solver_.g(pack, first));
      }
    }
    for (int pack = 0; pack < lines_.packs(); ++pack) store_heads(pack);
  }

  void store_heads(int pack) const {
    const Mask finished = finished_lanes(pack);
    const LineFactors<V>& factors = solver_.factors(pack);
    for (int done = 0; any(finished && R(done) < factors.w.rows); done += M)
      store_head(pack, done, solver_.w(pack, done));
    for (int left = M; any(finished && R(left) <= factors.v.rows); left += M)
      store_head(pack, 2 * grid_.head_rows - left, solver_.v(pack, grid_.tile_rows - left));
  }

  LaneRows<Scalar> heads_at(int pack, int place) const {
    Scalar* const first = heads_of(lines_.line_of(pack, 0));
    return {first + place, lines_.live_lanes(pack) > 1 ? heads_of(lines_.line_of(pack, 1)) - first : 0, 1};
  }

  void store_head(int pack, int place, const Column<V, M>& spike) const {
    heads_at(pack, place).write(SameRows{{0, M}, lines_.live_lanes(pack)}, M, spike.at, {});
  }

  /// x += spike * neighbour. If the system is scaled down, so is the neighbour. Adding zero hides the sign of
  /// a zero spike.
  void add_heads(LineId line) const {
    Record<Scalar>& record = level_[line];
    const TileNote& note = note_of(line);
    const Strided<Scalar>& array = lines_.problem().arrays.x;
    const StridedRows<Scalar> x{array.at(grid_.coordinates(line.system).index,
                                         systems_.begin_of(line.system) + Index{line.tile} * grid_.tile_rows),
                                array.row};
    const Real unit = has(record.flags, Flag::ScaledDown) ? scale_down_factor<Scalar> : 1,
               inverse_unit = 1 / unit;
    BitsOf<Real> overflows = 0;  // As wide as an entry, so that the loop is vectorised
    const auto add = [&](int from, int to, const Scalar* spike, Scalar neighbour) {
      const auto add_to = [&](const StridedRows<Scalar>& rows) TRISPIKE_INLINE_LAMBDA {
        for (int row = from, end = std::min<int>(to, record.rows); row < end; ++row) {
          const Scalar value =
              times(inverse_unit, mul_add(spike[row - from], neighbour, times(unit, rows[row]) + Scalar(0)));
          rows.set(row, value);
          overflows |= magnitude(times(Real(0.5), value)) <= Limits<Scalar>::max ? 0 : 1;
        }
      };
      x.stride == 1 ? add_to({x.first, 1}) : add_to(x);
    };
    add(0, note.w_rows, heads_of(line), record.ends().before);
    add(grid_.tile_rows - note.v_rows, grid_.tile_rows, heads_of(line) + 2 * grid_.head_rows - note.v_rows,
        record.ends().after);
    if (overflows != 0) add_faults(line, Flag::Overflow);
  }

  /// The same operations on a panel of interleaved lines, a block of all packs at a time.
  void add_interleaved_heads() const {
    for (int pack = 0; pack < lines_.packs(); ++pack) solver_.factors(pack).start(true, grid_.tile_rows);
    for_each_line([&](int pack, int lane, LineId line) {
      if (!note_of(line).heads_suffice) return;
      solver_.factors(pack).w.rows.lanes[lane] = static_cast<Real>(note_of(line).w_rows);
      solver_.factors(pack).v.rows.lanes[lane] = static_cast<Real>(note_of(line).v_rows);
    });
    load_ends();
    for (int done = 0; done < grid_.head_rows; done += M) {
      for (int pack = 0; pack < lines_.packs(); ++pack) {
        const Ends<V>& ends = solver_.rhs(pack).ends;
        add_block(pack, done, done, R(done) < solver_.factors(pack).w.rows, ends.before);
        add_block(pack, grid_.tile_rows - done - M, 2 * grid_.head_rows - done - M,
                  R(done) < solver_.factors(pack).v.rows, ends.after);
      }
    }
  }

  void add_block(int pack, int first, int place, const Mask& wanted, const V& neighbour) const {
    if (!any(wanted)) return;
    Column<V, M> spike, x;
    heads_at(pack, place).read(SameRows{{0, M}, lines_.live_lanes(pack)}, M, spike.at, {});
    lines_.read_x(pack, first, x);
    const R unit = unit_of(pack), inverse_unit = select(unit < R(1), R(1 / scale_down_factor<V>), R(1));
    const R rows = lines_.facts(pack).row_counts + R(-first);
    Mask overflows(false);
    for (int k = 0; k < M; ++k) {
      x.at[k] =
          times(inverse_unit, mul_add(spike.at[k], neighbour, V(times(unit, x.at[k]) + constant<V>(0))));
      overflows = overflows || (R(k) < rows && !(magnitude(times(R(0.5), x.at[k])) <= R(Limits<V>::max)));
    }
    lines_.write(pack, first, M, wanted, x);
    for (int lane = 0; any(wanted && overflows) && lane < lines_.live_lanes(pack); ++lane) {
      if (wanted[lane] && overflows[lane]) add_faults(lines_.line_of(pack, lane), Flag::Overflow);
    }
  }

  /// Gives each pack what the levels above have found of its lines.
  void load_ends() const {
    for (int pack = 0; pack < lines_.packs(); ++pack)
      solver_.rhs(pack).flags = Flags(0), solver_.rhs(pack).ends = {};
    for_each_line([&](int pack, int lane, LineId line) {
      solver_.rhs(pack).flags.lanes[lane] = level_[line].flags;
      set_lane<Real>(solver_.rhs(pack).ends, lane, level_[line].ends());
    });
  }

  /// Stores x where the heads do not suffice. Unless they are kept, this finds g again, with the same bits as
  /// in the first pass, and the spikes in full.
  void expand(bool is_kept) {
    if (!is_kept) solver_.template eliminate<false>(has_corners_);
    load_ends();
    for (int pack = 0; pack < lines_.packs(); ++pack) solver_.rhs(pack).wanted = Mask(false);
    bool is_ordinary = true;
    for_each_line([&](int pack, int lane, LineId line) {
      if (!note_of(line).passed_guard || note_of(line).heads_suffice) return;
      solver_.rhs(pack).wanted.lanes[lane] = -1;
      is_ordinary = is_ordinary && !has(level_[line].flags, Flag::Finished | Flag::ScaledDown);
    });
    const auto expand_block = [&](int first, int direction) TRISPIKE_INLINE_LAMBDA {
      if (!is_ordinary) restore_and_scale_g(first);
      solver_.expand_and_store(first, direction, [&](int pack, Column<V, M>& x) TRISPIKE_INLINE_LAMBDA {
        const LineRhs<V>& own = solver_.rhs(pack);
        if (!is_ordinary) {
          const R inverse_unit = reciprocal(unit_of(pack));
          for (V& entry : x.at) entry = times(inverse_unit, entry);
        }
        const Flags faults = only_if(own.wanted, size_flags<M>(size_of(x), own.flags, guard_));
        for (int lane = 0; any(has(faults, ~0U)) && lane < lines_.live_lanes(pack); ++lane)
          add_faults(lines_.line_of(pack, lane), faults[lane]);
      });
    };
    if (!is_kept)
      return solver_.substitute([&](int first) TRISPIKE_INLINE_LAMBDA { expand_block(first, -1); });
    for (int first = 0; first < grid_.tile_rows; first += M) expand_block(first, 1);
  }

  /// A finished tile has stored its g as x, and in place that has overwritten f. The g of a system that is
  /// scaled down must be so too.
  [[gnu::noinline]] void restore_and_scale_g(int first) const {
    for (int pack = 0; pack < lines_.packs(); ++pack) {
      Column<V, M>& g = solver_.g(pack, first);
      if (const Mask finished = solver_.rhs(pack).wanted && finished_lanes(pack); any(finished)) {
        Column<V, M> stored;
        lines_.read_x(pack, first, stored);
        for (int k = 0; k < M; ++k) g.at[k] = select(finished, stored.at[k], g.at[k]);
      }
      const R unit = unit_of(pack);
      for (int k = 0; any(unit < R(1)) && k < std::min(M, grid_.tile_rows - first); ++k)
        g.at[k] = times(unit, g.at[k]);
    }
  }

  R unit_of(int pack) const {
    return select(has(solver_.rhs(pack).flags, Flag::ScaledDown), R(scale_down_factor<V>), R(1));
  }

  Lines& lines_;
  EndToEnd<Lines>& solver_;
  const Level<Scalar>& level_;
  char* notes_;
  const GuardOf<Scalar>& guard_;
  const PanelGrid& grid_ = lines_.problem().grid;
  const Systems& systems_ = lines_.problem().systems;
  bool has_corners_ = lines_.problem().form.has_corners();
};

}  // namespace trispike::detail
