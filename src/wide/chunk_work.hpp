// What the drivers of a CPU and of a GPU have in common.
#pragma once

#include <trispike/detail/wide/engine.hpp>
#include <trispike/detail/wide/phases.hpp>

namespace trispike::detail::wide {

/// The pentadiagonal matrix has kernels of its own.
using Pentadiagonal = FixedStairs<2, 1>;

/// Whether the attempt's x is accepted if its guard holds.
inline bool trusts_guard(Method method) { return method != Method::Givens && method != Method::Monotone; }

template <class N>
struct ChunkWork {
  const Problem<N>& problem;
  const Layout& layout;
  Chunk chunk;
  const RankShare* ranks;  ///< Or null

  Stage<N> stage(int level, bool rotated = false) const { return {problem, layout, chunk, level, rotated}; }

  void share(Shared what, int level) const {
    if (ranks == nullptr) return;
    const Stage<N> stage = this->stage(level);
    const Level& own = stage.level;
    const Index lines = layout.shape.lines, all = lines * ranks->holders;
    const auto join = [&]<class T>(Joining how, T* items, Index count) {
      ranks->join(how, {reinterpret_cast<char*>(items), count * sizeof(T)});
    };
    switch (what) {
      case Shared::tips:
        return join(Joining::gather, stage.tip(own, 0, 0), all * own.tip_words());
      case Shared::rhs:
        return join(Joining::gather, stage.rhs(own, 0, 0), all * own.stairs.rows);
      case Shared::rotated_tips:
        return join(Joining::gather, stage.rotated_tip(own, 0, 0), all * own.rotated_tip_words());
      case Shared::edges:
        return join(Joining::gather, stage.edges, all * 2 * own.stairs.reach);
      case Shared::matrix_flags:
        return join(Joining::any_bits, stage.matrix_flags, lines);
      case Shared::flags:
        return join(Joining::any_bits, stage.flags, lines);
      case Shared::norms:
        return join(Joining::largest, stage.norms, lines);
    }
  }
};

}  // namespace trispike::detail::wide
