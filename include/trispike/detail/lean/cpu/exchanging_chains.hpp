// A CPU's second attempt at whole chains: from end to end, with exchanges of rows.
#pragma once

#include <trispike/detail/algebra/elimination.hpp>
#include <trispike/detail/algebra/exchanging_sweep.hpp>
#include <trispike/detail/algebra/rows.hpp>
#include <trispike/detail/backend/simd_pack.hpp>
#include <trispike/detail/core/workspace.hpp>
#include <trispike/detail/lean/cpu/block_stream.hpp>

namespace trispike::detail {

/// Two neighbouring unknowns, which are all that the way back up a chain carries.
template <class V>
struct UnknownPair {
  V x, after;

  bool operator==(const UnknownPair&) const = default;
};

/// The equations of a panel's lines, by block and then by pack. Row k has the equation for x[k-1].
template <class V, int M>
struct ExchangeArrays {
  struct Line {
    ExchangingSweep<V> sweep;
    UnknownPair<V> back;
    MaskOf<V> wanted;
  };
  struct Block {
    SweptRow<V> rows[M];
  };

  Line* lines;
  Block* blocks;

  template <class Allocator>
  ExchangeArrays(Allocator& allocator, int packs, int rows)
      : lines(allocator.template allocate<Line>(packs)),
        blocks(allocator.template allocate<Block>(Index{packs} * ((rows - 1) / M + 1))) {}

  static std::size_t bytes_of_a_pack(int rows) { return sizeof(Line) + ((rows - 1) / M + 1) * sizeof(Block); }
};

/// `Lines` is PanelRows or OneSystem.
template <class Lines>
class ExchangingChains {
  using V = typename Lines::V;
  using Mask = MaskOf<V>;
  static constexpr int M = Lines::M;
  using Arrays = ExchangeArrays<V, M>;

 public:
  /// It takes only these packs of the lines.
  template <class Allocator>
  ExchangingChains(Lines& lines, PackRange packs, Allocator allocator)
      : lines_(lines), packs_(packs), arrays_(allocator, packs.count(), rows_) {}

  /// Stores x in those lanes of each pack's `unsolved` that it can certify, and clears them there. Other
  /// lanes are untouched.
  void solve(Mask* unsolved) {
    start(unsolved);
    if (!eliminate(0, rows_)) return;
    for (int pack = packs_.first; pack < packs_.end; ++pack) {
      auto& line = line_of(pack);
      line.back.x = line.sweep.finish();
      line.wanted = both(line.wanted, holds(line.sweep));
      unsolved[pack] = both(unsolved[pack], !line.wanted);
    }
    substitute(0, rows_, true);
  }

  // The steps of solve(), for a caller that stops between them. A stop is a multiple of M, or the last row.

  typename Arrays::Line& line_of(int pack) const { return arrays_.lines[pack - packs_.first]; }

  void start(const Mask* wanted) {
    const V zero = constant<V>(0);
    for (int pack = packs_.first; pack < packs_.end; ++pack) line_of(pack) = {{}, {zero, zero}, wanted[pack]};
  }

  /// Returns false as soon as no line can be certified.
  bool eliminate(int from, int to) {
    return sweep_runs(lines_, packs_, {from, to}, [&](auto& blocks, IndexRange run) TRISPIKE_INLINE_LAMBDA {
      return this->eliminate_run(blocks, run);
    });
  }

  /// Goes up these rows. The signs of zeros depend on the rows that pad a ragged line. Adding zero to x hides
  /// them.
  void substitute(int from, int to, bool stores) {
    Column<V, M> out{};
    for (int first = (to - 1) / M * M; first >= from; first -= M) {
      const int count = std::min(M, to - first);
      for (int pack = packs_.first; pack < packs_.end; ++pack) {
        auto& line = line_of(pack);
        if (!any(line.wanted)) continue;
        lines_.sweep_at(pack, first, -1);
        const SweptRow<V>* const solved = block(pack, first).rows;
        V x = line.back.x, after = line.back.after;
        for (int k = count - 1; k >= 0; --k) {
          out.at[k] = x + constant<V>(0);
          solved[k].substitute(x, after);
        }
        line.back = {x, after};
        if (stores) lines_.write(pack, first, count, line.wanted, out);
      }
    }
  }

 private:
  template <class Blocks>
  TRISPIKE_HOST_INLINE bool eliminate_run(Blocks& blocks, IndexRange run) {
    for (int first = run.from; first < run.to; first += M) {
      bool any_holds = false;
      for (int pack = packs_.first; pack < packs_.end; ++pack) {
        auto& line = line_of(pack);
        if (!any(line.wanted)) {
          blocks.skip();
          continue;
        }
        const auto& [rows, f] = blocks.take(pack, first);
        ExchangingSweep<V> sweep = line.sweep;
        SweptRow<V>* const solved = block(pack, first).rows;
        for (int k = 0; k < blocks.count(first); ++k) {
          solved[k] = sweep.step(rows.a[k], rows.b[k], rows.c[k], f.at[k]);
          blocks.at_row(k);
        }
        line.sweep = sweep;
        line.wanted = both(line.wanted, holds(sweep));
        any_holds = any_holds || any(line.wanted);
      }
      if (!any_holds) return false;
    }
    return true;
  }

  typename Arrays::Block& block(int pack, int first) const {
    return arrays_.blocks[first / M * packs_.count() + pack - packs_.first];
  }

  /// Method::Monotone takes the same steps, and so gets the same bits, but refuses an exchange.
  TRISPIKE_HOST_INLINE Mask holds(const ExchangingSweep<V>& sweep) const {
    const Mask bounded = sweep.bounds().hold();
    return lines_.problem().elimination == Elimination::monotone ? both(bounded, sweep.keeps_order())
                                                                 : bounded;
  }

  Lines& lines_;
  PackRange packs_;
  int rows_ = lines_.tile_rows();
  Arrays arrays_;
};

}  // namespace trispike::detail
