// Solves bands or blocks by a GPU's kernels, on concurrent threads of the host.
#pragma once

#include <trispike/detail/wide/engine.hpp>

namespace wide_test {

namespace detail = trispike::detail;
namespace wide = detail::wide;

/// Which stages come before the rounds
enum class Lean { usual, with_kept_factors, only_dissection, none };

struct Trace {
  long left = 0;        ///< The systems that no lean stage solved
  unsigned agenda = 0;  ///< The steps that the last chunk needed, if its tips were merged
  std::size_t workspace_bytes = 0;
};

/// The workspace has the size that a plan would give it, and is full of NaN at first.
template <class N>
Trace solve_on_fibers(const wide::Problem<N>& problem, const wide::Settings& settings, Lean lean,
                      const wide::RankShare* ranks = nullptr);

}  // namespace wide_test
