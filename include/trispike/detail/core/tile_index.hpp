// Which rows of which systems a team works on.
#pragma once

#include <trispike/detail/core/tile_grid.hpp>

#include <Kokkos_Core.hpp>

namespace trispike::detail {

/// The position of a team's tile in the batch.
class TileIndex {
 public:
  TRISPIKE_INLINE TileIndex(const Grid& grid, int team) : grid_(grid) {
    const int group = grid.bundle.divide_in_place(team);
    tile_ = grid.tiles.divide_in_place(team);
    index_[0] = Index{grid.bundles.divide_in_place(team) * grid.bundle.value() + group} * grid.shape.lines;
    index_[1] = grid.across_axis_1.divide_in_place(team);
    index_[2] = team;
  }

  /// The team that works on tile number `tile` of the same systems as the team `other`.
  TRISPIKE_INLINE static int team_of(const Grid& grid, int other, int tile) {
    return other + (tile - TileIndex(grid, other).tile()) * grid.bundle.value();
  }

  TRISPIKE_INLINE const Grid& grid() const { return grid_; }
  TRISPIKE_INLINE int tile() const { return tile_; }
  TRISPIKE_INLINE Index first_row() const { return Index{tile_} * grid_.tile_rows; }

  /// How many rows of a system of this length lie in the tile. If the system continues past the tile, the
  /// result is one more than the tile's rows.
  TRISPIKE_INLINE int rows_of(Index length) const {
    return static_cast<int>(Kokkos::clamp(length - first_row(), Index{0}, Index{grid_.tile_rows} + 1));
  }

  /// How many of the tile's lines belong to a system. In the last team of an axis the others are unused.
  TRISPIKE_INLINE int live_lines() const {
    return static_cast<int>(Kokkos::min(Index{grid_.shape.lines}, grid_.extent[0] - index_[0]));
  }

  TRISPIKE_INLINE Coordinates coordinates(int line) const {
    return {{index_[0] + line, index_[1], index_[2]}};
  }

  TRISPIKE_INLINE LineId run(int line) const {
    return {index_[0] + line + grid_.extent[0] * (index_[1] + grid_.extent[1] * index_[2]), tile_};
  }

  /// What the matrix's form adds to a line whose system has this length and begin.
  template <class Form>
  TRISPIKE_INLINE typename Form::Line describe([[maybe_unused]] const Form& form,
                                               [[maybe_unused]] const Systems& systems,
                                               [[maybe_unused]] int line, [[maybe_unused]] Index length,
                                               [[maybe_unused]] Index begin = 0) const {
    if constexpr (Form::general) {
      // The grid's axes may have been joined, and the form's are not.
      const Coordinates system = systems.coordinates(run(line).system);
      return form.describe(system, system.dot(systems.number_stride), length, first_row(), rows_of(length),
                           begin);
    } else {
      return {};
    }
  }

  /// The tile's first row in a line, whose system has this begin.
  template <class T>
  TRISPIKE_INLINE T* origin(const Strided<T>& array, int line = 0, Index begin = 0) const {
    return array.at(index_, begin + first_row()) + line * array.axis[0];
  }

 private:
  const Grid& grid_;
  Index index_[system_axes];
  int tile_ = 0;
};

}  // namespace trispike::detail
