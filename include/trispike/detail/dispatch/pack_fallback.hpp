// A pack of lines whose attempt failed goes to the engine that a GPU runs: partitions, their guard, and
// rotations.
#pragma once

#include <trispike/detail/general/pack_output.hpp>
#include <trispike/detail/general/solve_tile.hpp>
#include <trispike/detail/lean/cpu/panel_rows.hpp>

namespace trispike::detail {

/// The RowAccess of one pack of a panel. Only the `wanted` lanes are linked to the output, and stored.
template <class Scalar, EliminationSet Built>
class PackAccess {
  using Lines = PanelRows<Scalar>;
  using Mask = PackMask<RealOf<Scalar>>;

 public:
  using Number = typename Lines::V;
  static constexpr int rows = Lines::M;
  static constexpr bool general = true;

  PackAccess(Lines& lines, int pack, Mask wanted, const TileOutput<Scalar>& output)
      : lines_(lines),
        pack_(pack),
        wanted_(wanted),
        output_(output),
        form_(lines.problem().form, lines.problem().form.functors) {}

  void begin() const {
    lines_.sweep_one_pack();
    for (int lane = 0; lane < Lines::width; ++lane)
      output_.link(lane, wanted_[lane], lines_.line_of(pack_, lane));
  }
  void await() const {}

  TRISPIKE_HOST_INLINE Rows<Number, rows> matrix(PartitionId id) const {
    Rows<Number, rows> matrix;
    lines_.read_entries(pack_, id.part * rows, matrix);
    return matrix;
  }

  TRISPIKE_HOST_INLINE Column<Number, rows> column(PartitionId id) const {
    Column<Number, rows> f;
    lines_.read_rhs(pack_, id.part * rows, rows, f);
    const auto next_panel = lines_.next_panel(pack_, id.part * rows, rows);
    TRISPIKE_UNROLL
    for (int k = 0; k < rows; ++k) next_panel.prefetch(k);
    return f;
  }

  TRISPIKE_HOST_INLINE void put(PartitionId id, Mask wanted, const Column<Number, rows>& x) const {
    const int first = id.part * rows;
    lines_.write(pack_, first, std::min(rows, lines_.tile_rows() - first), wanted && wanted_, x);
  }

  void flush() const {}

  const Form<Scalar, ErasedFunctors<Scalar>, Built>& form() const { return form_; }
  const LineTerms<Number>& terms(int /*line*/) const { return lines_.facts(pack_).terms; }
  CountOf<Number> count(PartitionId id) const {
    return lines_.facts(pack_).row_counts + CountOf<Number>(-id.part * rows);
  }
  Mask opens_system(PartitionId id) const { return lines_.opens_system(pack_, id.part * rows); }

 private:
  Lines& lines_;
  int pack_;
  Mask wanted_;
  const TileOutput<Scalar>& output_;
  Form<Scalar, ErasedFunctors<Scalar>, Built> form_;
};

template <class Scalar>
class Fallback {
  using Lines = PanelRows<Scalar>;
  using V = typename Lines::V;

  template <template <class, int> class... Partitions>
  static constexpr std::size_t largest_state =
      std::max({sizeof(typename RowLeaves<Partitions, PackAccess<Scalar, EliminationSet::all>>::State)...});
  using Group = SerialGroup<largest_state<DiagonalPivoting, Givens, Diffusion>>;

 public:
  template <class Allocator>
  Fallback(Allocator& allocator, int tile_rows)
      : shape_{1, (tile_rows - 1) / Lines::M + 1},
        scratch_(allocator, shape_),
        states_(reinterpret_cast<char*>(
            allocator.template allocate<V>((shape_.parts * Group::state_bytes - 1) / sizeof(V) + 1))) {}

  /// The lines must have their facts.
  void solve(Lines& lines, int pack, MaskOf<V> wanted, Pass pass, const Level<Scalar>& level,
             const GuardOf<Scalar>& guard) const {
    if (guard.elimination == Elimination::diffusion)
      return solve_by<EliminationSet::diffusion>(lines, pack, wanted, pass, level, guard);
    solve_by<EliminationSet::pivoting>(lines, pack, wanted, pass, level, guard);
  }

 private:
  /// This is not inlined, so that its frame and the attempt's take turns on the stack.
  template <EliminationSet Built>
  [[gnu::noinline]] void solve_by(Lines& lines, int pack, MaskOf<V> wanted, Pass pass,
                                  const Level<Scalar>& level, const GuardOf<Scalar>& guard) const {
    typename TileOutput<Scalar>::Link links[Lines::width];
    const TileOutput<Scalar> output(pass, level, lines.problem().systems, links);
    PackAccess<Scalar, Built> access(lines, pack, wanted, output);
    const TileScratch<V> scratch = scratch_;
    solve_tile(Group{shape_, states_}, scratch, access, PackOutput<Scalar>(output), GuardOf<Scalar>(guard));
  }

  TileShape shape_;
  TileScratch<V> scratch_;
  char* states_;
};

}  // namespace trispike::detail
