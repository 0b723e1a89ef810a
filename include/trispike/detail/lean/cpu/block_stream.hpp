// Gives a sweep down the rows its blocks: all packs of one block, and then those of the next.
#pragma once

#include <trispike/detail/algebra/rows.hpp>
#include <trispike/detail/backend/simd_shuffles.hpp>
#include <trispike/detail/lean/cpu/panels.hpp>

namespace trispike::detail {

template <class V, int M>
struct BlockOfRows {
  Rows<V, M> rows;
  Column<V, M> f;
};

/// Reads each block when it is taken. `Lines` is PanelRows or OneSystem.
template <class Lines>
class AnyBlocks {
  using Block = BlockOfRows<typename Lines::V, Lines::M>;

 public:
  static constexpr bool are_inner = false;

  AnyBlocks(Lines& lines, int end) : lines_(lines), end_(end) {}

  TRISPIKE_HOST_INLINE int count(int first) const { return std::min(Lines::M, end_ - first); }

  /// Without `with_matrix`, the block keeps the rows of the one taken before.
  TRISPIKE_HOST_INLINE Block& take(int pack, int first, bool with_matrix = true) {
    lines_.sweep_at(pack, first, 1);
    lines_.read_rhs(pack, first, count(first), block_.f);
    if (with_matrix) lines_.read_rows(pack, first, count(first), block_.rows);
    next_panel_ = lines_.next_panel(pack, first, count(first));
    return block_;
  }

  /// The sweep calls this at each row k of a block with a matrix.
  TRISPIKE_HOST_INLINE void at_row(int k) const { next_panel_.prefetch(k); }

  /// Takes the place of take() and at_row(), for a block that the sweep leaves out.
  static void skip() {}

 private:
  Lines& lines_;
  int end_;
  Block block_{};
  decltype(lines_.next_panel(0, 0, 0)) next_panel_;
};

/// The same for the blocks that hold no end of a line.
///
/// Each row's division waits for the last row's, and a CPU does not look far enough ahead to fill those waits
/// with the moves of the next block. So the sweep reads that block itself, in four parts, between its rows.
template <class Lines>
class InnerBlocks {
  static constexpr int M = Lines::M;
  using Block = BlockOfRows<typename Lines::V, M>;

 public:
  static constexpr bool are_inner = true;

  InnerBlocks(Lines& lines, PackRange packs, IndexRange rows)
      : lines_(lines),
        packs_(packs),
        end_(rows.to),
        pack_(packs.first),
        first_(rows.from),
        next_panel_(lines.next_panel(pack_, first_, M)) {
    lines.sweep_at(pack_, first_, 1);
    read_all();
  }

  TRISPIKE_HOST_INLINE static constexpr int count(int /*first*/) { return M; }

  TRISPIKE_HOST_INLINE Block& take(int pack, int first, bool /*with_matrix*/ = true) {
    std::swap(current_, next_);
    lines_.complete_inner_block(pack, first, current_->rows, current_->f);
    return *current_;
  }

  TRISPIKE_HOST_INLINE void at_row(int k) {
    if (k % (M / 4) != 0) return;
    const int part = k / (M / 4);
    next_panel_.prefetch_block(part, M);
    if (part == 0) advance();
    if (has_next_) read(part);
  }

  [[gnu::noinline]] void skip() {
    advance();
    if (has_next_) read_all();
  }

 private:
  [[gnu::noinline]] void read_all() {
    for (int part = 0; part < 4; ++part) read(part);
  }

  TRISPIKE_HOST_INLINE void advance() {
    if (++pack_ == packs_.end) {
      pack_ = packs_.first;
      first_ += M;
      has_next_ = first_ < end_;
    }
    lines_.sweep_at(pack_, first_, 1);
  }

  TRISPIKE_HOST_INLINE void read(int part) {
    Rows<typename Lines::V, M>& rows = next_->rows;
    lines_.read_part(part, pack_, first_,
                     part == 0   ? rows.a
                     : part == 1 ? rows.b
                     : part == 2 ? rows.c
                                 : next_->f.at);
  }

  Lines& lines_;
  PackRange packs_;
  int end_, pack_, first_;
  bool has_next_ = true;
  decltype(lines_.next_panel(0, 0, 0)) next_panel_;
  Block blocks_[2];
  Block *current_ = blocks_, *next_ = blocks_ + 1;
};

/// Calls sweep(blocks, rows) for runs of rows that make up `all`, until it returns false. Returns whether it
/// never did.
template <class Lines, class Sweep>
TRISPIKE_HOST_INLINE bool sweep_runs(Lines& lines, PackRange packs, IndexRange all, const Sweep& sweep) {
  AnyBlocks<Lines> any_blocks(lines, all.to);
  if constexpr (requires { lines.inner_rows(packs, all); }) {
    const IndexRange inner = lines.inner_rows(packs, all);
    for (const IndexRange rows : {IndexRange{all.from, inner.from}, {inner.to, all.to}}) {
      if (!sweep(any_blocks, rows)) return false;
      if (rows.to == all.to) break;
      InnerBlocks<Lines> inner_blocks(lines, packs, inner);
      if (!sweep(inner_blocks, inner)) return false;
    }
    return true;
  } else {
    return sweep(any_blocks, all);
  }
}

}  // namespace trispike::detail
