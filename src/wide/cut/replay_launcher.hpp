// Takes the columns of a shared matrix down through the levels of its merged factors, and back up.
#pragma once

#include "../team_launches.hpp"
#include "merge_kernel.hpp"
#include "replay_kernel.hpp"

namespace trispike::detail::wide {

/// A wider merge's factors do not fit the scratch.
template <class N>
inline constexpr int widest_replayed = widest_merged<N> / 2;

template <class Exec, class N>
struct ReplayLauncher {
  const Exec& exec;
  const Problem<N>& problem;
  const Layout& layout;  ///< That of the factoring
  Stairs stairs;         ///< Of the matrix
  char* made;            ///< The MergedFactors of this solve
  char* lasting;         ///< The LastingFactors that stand for their upper levels, or null
  Outcome* outcomes;

  /// It takes as many columns at a time as the workspace holds.
  void solve(std::span<char> workspace) const {
    const MergedTriangles of_made = MergedFactors(layout).triangles,
                          of_lasting = LastingFactors(layout, stairs).triangles;
    const ReplayedWords words(layout);
    const Index count = problem.systems.count();
    const Index lines = std::clamp<Index>(std::ssize(workspace) / (words.count * Index{sizeof(N)}), 1, count);
    N* const memory = WorkspaceAllocator(workspace.data(), workspace.size()).allocate<N>(lines * words.count);
    for_each_item(
        label(), exec, count,
        StartReplay{reinterpret_cast<const unsigned*>(lasting != nullptr ? lasting : made), outcomes});
    for (Index first = 0; first < count; first += lines) {
      const Index live = std::min(lines, count - first);
      const auto sweep = [&](int depth, bool descends, bool ascends) {
        const bool lasts = lasting != nullptr && depth >= of_lasting.lowest_kept;
        launch({problem.f, problem.x, problem.systems, problem.matrix.pin, outcomes, first, live,
                layout.levels[depth],
                MergedFactors::first_word<N>(lasts ? lasting : made) + of_made.starts[depth],
                (lasts ? of_lasting : of_made).kept_words, memory + words.rows[depth] * live,
                memory + words.tips[depth] * live,
                depth > 0 ? memory + words.tips[depth - 1] * live : nullptr, descends, ascends});
      };
      const int top = layout.depth - 1;
      for (int depth = 0; depth <= top; ++depth) sweep(depth, true, depth == top);
      for (int depth = top - 1; depth >= 0; --depth) sweep(depth, false, true);
    }
  }

 private:
  static const std::string& label() {
    static const std::string text = "trispike::replay_wide";
    return text;
  }

  void launch(const ReplayedLevel<N>& job) const {
    with_merge_tuning<N, widest_replayed<N>>(layout.shape.stairs.reach(), [&]<MergeTuning tuning>() {
      const ReplayKernel<N, 2 * tuning.reach> kernel{job};
      launch_in_turns(label(), exec, kernel, kernel.teams_of_a_run() * job.level.runs);
    });
  }
};

}  // namespace trispike::detail::wide
