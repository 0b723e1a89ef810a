// Solves rings, and matrices whose entries are not plain, by the kernels for whole systems. It copies as many
// systems at a time as the workspace holds.
#pragma once

#include "../whole/solver.hpp"
#include "chain_copy.hpp"
#include "copy_kernels.hpp"

namespace trispike::detail::wide {

template <class Exec, class N>
struct CopySolver {
  const Exec& exec;
  const Problem<N>& problem;
  Index longest;  ///< Longer systems are refused.
  std::span<char> workspace;
  Outcome* outcomes;

  /// Returns false, and has then written no x, if no kernel takes the copies or the workspace is too small.
  bool solve() const {
    static const std::string label = "trispike::copy_chains";
    const ChainCopy copy(shape_of(problem).with_steps(longest));
    const Index count = problem.systems.count(),
                lines = copy.lines_within(workspace.size(), count, sizeof(N));
    if (lines == 0) return false;
    WorkspaceAllocator allocator(workspace.data(), workspace.size());
    CopiedLines<N> copied = lay_out(allocator, copy, lines);
    const std::span<char> rest = workspace.subspan(allocator.used());
    const Layout layout(
        {.stairs = copy.stairs, .steps = copy.steps, .is_ring = false, .number_bytes = sizeof(N)});
    for (; copied.first < count; copied.first += lines) {
      copied.lines = std::min(lines, count - copied.first);
      for_each_item(label, exec, copied.lines * copy.rows(), CopyToChains<N>{copied});
      const Problem<N> chains = problem_of(copied);
      // A later turn has no more lines than the first, so only the first can fail.
      if (!WholeSolver<Exec, N>{exec, chains, layout, rest, nullptr, outcomes + copied.first, false}.solve())
        return false;
      for_each_item(label, exec, copied.lines * copy.rows(), DeliverFromChains<N>{copied, outcomes});
    }
    return true;
  }

 private:
  /// Neighbouring threads write neighbours: systems if x has those together, and otherwise rows.
  CopiedLines<N> lay_out(WorkspaceAllocator& allocator, const ChainCopy& copy, Index lines) const {
    struct alignas(ChainCopy::alignment) Aligned {};
    const auto bytes = [&](std::size_t size) {
      return allocator.allocate<Aligned>(static_cast<Index>((size - 1) / sizeof(Aligned) + 1));
    };
    const auto numbers = [&](Index size) { return reinterpret_cast<N*>(bytes(size * sizeof(N))); };
    const bool is_interleaved = !has_rows_fastest(problem.x, problem.systems);
    const Index block = copy.stairs.rows, width = copy.stairs.width();
    const auto vector = [&]() -> Vector<N> {
      const Index apart = is_interleaved ? lines : 1;
      return {{numbers(lines * copy.rows()), block * apart, {is_interleaved ? 1 : copy.rows(), 0, 0}}, apart};
    };
    const Index matrices = copy.is_shared ? 1 : lines, apart = is_interleaved ? matrices : 1;
    const bool by_diagonals = block == 1 && !is_interleaved;
    const Index step = by_diagonals ? 1 : block * width * apart;
    const Index system = copy.is_shared ? 0 : is_interleaved ? 1 : copy.steps * step;
    return {problem,
            longest,
            0,
            lines,
            copy.stairs,
            copy.steps,
            is_interleaved,
            {{numbers(copy.entries(lines)), step, {system, 0, 0}}, apart},
            by_diagonals ? matrices * copy.steps : block * apart,
            vector(),
            vector(),
            reinterpret_cast<Status*>(bytes(lines * sizeof(Status)))};
  }

  Problem<N> problem_of(const CopiedLines<N>& copied) const {
    const Strided<N>&entries = copied.entries.array, &f = copied.f.array;
    auto matrix = Matrix<N>::of_rows(copied.stairs, {entries.data, entries.row, {entries.axis[0], 0, 0}},
                                     copied.entry_stride);
    matrix.parts[Matrix<N>::centre].component = copied.entries.component;
    return {matrix,         {{f.data, f.row, {f.axis[0], 0, 0}}, copied.f.component},
            copied.x,       {copied.steps, {copied.lines, 1, 1}, {1, 0, 0}, {}, copied.statuses},
            problem.method, {problem.leftovers ? outcomes + copied.first : nullptr}};
  }
};

}  // namespace trispike::detail::wide
