// A GPU's nested dissection without exchanges: the lean stage of bands and blocks that are long or periodic,
// and of pentadiagonal ones. It solves the systems that it certifies, and gives every system an Outcome.
#pragma once

#include <span>
#include <trispike/detail/wide/stage.hpp>

namespace trispike::detail::wide {

/// The lengths, in rows of x, of the systems that are dissected. A ragged batch may have others.
struct Lengths {
  Index least = 1, most = 0;

  TRISPIKE_INLINE bool has(Index length) const { return length >= least && length <= most; }
};

/// The rows of a step in crews/. A ring of bands has shorter steps too, unless its length is a multiple of
/// its half-width; and no step may be shorter than that half-width.
constexpr int step_size(Stairs stairs, Index length, bool is_ring) {
  return stairs.reach() + (is_ring && stairs.rows == 1 && length % stairs.reach() != 0 ? 1 : 0);
}

struct Dissection {
  /// In leaves/, a thread merges a few narrow steps in its registers. In crews/, several threads share a
  /// step.
  enum Kernels { none, by_leaves, by_crews };

  Kernels kernels = none;
  Lengths lengths{};
  bool has_fixed_bits = false;  ///< Whether nothing that decides the bits may depend on the batch

  explicit operator bool() const { return kernels != none; }
};

/// Returns false, and launches nothing, if the device or the workspace is too small. It is defined in
/// dissection_kernels.hpp.
template <class Exec, class N>
bool dissect(const Exec& exec, const Problem<N>& problem, const Dissection& way, std::span<char> workspace,
             Outcome* outcomes);

}  // namespace trispike::detail::wide
