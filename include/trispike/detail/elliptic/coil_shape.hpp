// How the pairs of an element and a point are shared among teams. It depends on the two counts alone, so it
// fixes the order of every sum.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace trispike::detail::elliptic {

/// The threads of a team on a GPU, and the elements that a team keeps in scratch at a time.
inline constexpr int coil_tile = 128;

/// Enough teams to fill a large GPU about twice.
inline constexpr std::int64_t coil_teams = 2048;

/// A team takes `width` points and one slice of the elements. Each point has `lanes` slots, and each slot
/// holds a partial sum over every lanes-th element of that slice.
struct CoilShape {
  int width;
  int lanes;
  std::int64_t blocks;  ///< Groups of `width` points
  std::int64_t slices;  ///< More than one needs a buffer and a second kernel
  std::int64_t elements_per_slice;
};

inline std::int64_t divide_up(std::int64_t x, std::int64_t y) { return (x + y - 1) / y; }

/// For points > 0.
inline CoilShape choose_coil_shape(std::int64_t elements, std::int64_t points) {
  const auto power_below = [](std::int64_t x) {
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(x)));
  };
  // Preparing an element costs about as much as using it once, so a team takes at least 8 points if there
  // are as many.
  std::int64_t width = std::clamp<std::int64_t>(power_below(points / coil_teams),
                                                std::min<std::int64_t>(power_below(points), 8), coil_tile);
  // A slot without an element would idle.
  while (width < coil_tile && coil_tile / width > elements) width *= 2;
  const std::int64_t lanes = coil_tile / width;
  // With few elements, a thread takes several points to make up for starting the team.
  if (elements <= 32 && points >= 4 * coil_tile * coil_teams) width *= 4;

  const std::int64_t blocks = divide_up(points, width);
  // A buffer takes as long to allocate as a thread does for a few hundred elements.
  const bool sliced = blocks <= coil_teams / 4 && elements > 256 * lanes;
  const std::int64_t wanted = sliced ? std::min(coil_teams / blocks, elements / (8 * lanes)) : 1;
  const std::int64_t elements_per_slice =
      coil_tile * std::max<std::int64_t>(divide_up(elements, wanted * coil_tile), 1);
  return {static_cast<int>(width), static_cast<int>(lanes), blocks,
          std::max<std::int64_t>(divide_up(elements, elements_per_slice), 1), elements_per_slice};
}

}  // namespace trispike::detail::elliptic
