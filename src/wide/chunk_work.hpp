// What the drivers of a CPU and of a GPU have in common.
#pragma once

#include <trispike/detail/wide/engine.hpp>
#include <trispike/detail/wide/phases.hpp>

namespace trispike::detail::wide {

template <class N>
struct ChunkWork {
  const Problem<N>& problem;
  const Layout& layout;
  Chunk chunk;
  const RankShare* ranks;  ///< Or null

  Stage<N> stage(int level, Round round) const { return {problem, layout, chunk, level, round}; }

  void share(Shared what, int level) const {
    if (ranks == nullptr) return;
    const Stage<N> stage = this->stage(level, {});
    const Index lines = layout.shape.lines, all = lines * ranks->holders;
    const auto join = [&]<class T>(Joining how, T* items, Index count) {
      ranks->join(how, {reinterpret_cast<char*>(items), count * sizeof(T)});
    };
    switch (what) {
      case Shared::tips:
        return join(Joining::gather, stage.tip(stage.level(), 0, 0), all * layout.tip_words(stage.level()));
      case Shared::edges:
        return join(Joining::gather, edges_of(stage, 0, 0), all * 2 * layout.shape.stairs.reach());
      case Shared::findings:
        return join(Joining::any_bits, &stage.findings(0), lines);
      case Shared::norms:
        return join(Joining::largest, &stage.norms(0), lines);
    }
  }
};

}  // namespace trispike::detail::wide
