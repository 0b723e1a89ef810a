// Asks for memory ahead of its use, in the order of addresses. A pack reads more short streams at once than a
// CPU's own prefetcher follows.
#pragma once

#include <trispike/detail/core/problem.hpp>

namespace trispike::detail {

class Prefetcher {
 public:
  static constexpr int line_bytes = 64;

  /// It asks for nothing.
  Prefetcher() = default;

  /// It asks for `runs` runs of `run_bytes`, whose starts are `run_step` bytes apart. They need not be valid
  /// memory.
  Prefetcher(const void* first, Index runs, Index run_bytes, Index run_step)
      : next_(reinterpret_cast<std::uintptr_t>(first)),
        runs_(runs),
        run_bytes_(run_bytes),
        run_step_(run_step) {
    if (run_step <= run_bytes + line_bytes) {
      run_bytes_ += (runs - 1) * run_step;
      runs_ = 1;
    }
    run_end_ = next_ + run_bytes_;
  }

  /// Asks for the next so many cache lines, into the second level of cache.
  [[gnu::always_inline]] void advance(int lines) {
    if (runs_ <= 0) return;
    for (int line = 0; line < lines; ++line)
      __builtin_prefetch(reinterpret_cast<const void*>(next_ + line * line_bytes), 0,
                         2);  // NOLINT(performance-no-int-to-ptr)
    next_ += lines * line_bytes;
    if (next_ < run_end_) return;
    __builtin_prefetch(reinterpret_cast<const void*>(run_end_ - 1), 0,
                       2);  // NOLINT(performance-no-int-to-ptr)
    --runs_;
    run_end_ += run_step_;
    next_ = run_end_ - run_bytes_;
  }

 private:
  std::uintptr_t next_ = 0, run_end_ = 0;
  Index runs_ = 0, run_bytes_ = 0, run_step_ = 0;
};

}  // namespace trispike::detail
