// What is known of each line of one pack, where the lines may differ in more than their entries.
#pragma once

#include <trispike/detail/lean/cpu/host_problem.hpp>

namespace trispike::detail {

template <class Scalar>
struct PackFacts {
  using R = RealOf<Scalar>;
  using V = PackOf<Scalar>;
  static constexpr int width = pack_width<R>;

  Pack<R> row_counts;  ///< The same as `rows`
  PackMask<R> opens_system;
  LineTerms<V> terms;
  /// The rows from the tile's start to the system's end, or one more than the tile has if it goes on past
  /// that.
  int rows[width];
  int least_rows, most_rows;  ///< Of the live lanes
  Index begins[width];
  bool begins_differ;             ///< Of the live lanes
  LineForm<Scalar> forms[width];  ///< Only for diagonals that are fetched, and without their terms

  /// line_of(lane) gives the LineId of each lane.
  template <class LineOf>
  [[gnu::noinline]] void describe(const HostProblem<Scalar>& problem, int live, const LineOf& line_of) {
    const Systems& systems = problem.systems;
    const Form<Scalar>& form = problem.form;
    const int tile_rows = problem.grid.tile_rows;
    terms = {constant<V>(0), constant<V>(0), constant<V>(0), Pack<R>(-1)};
    begins_differ = false;
    const LineId first = line_of(0);
    const bool are_tiles = problem.grid.lane_axis == tile_axis;
    const bool has_terms = form.is_shifted() || form.has_corners() || form.is(Trait::Pinned),
               fetches = is_fetched(form.a) || is_fetched(form.b) || is_fetched(form.c);
    const auto rows_in_tile = [&](Index length, Index first_row) {
      return static_cast<int>(std::clamp<Index>(length - first_row, 0, tile_rows + 1));
    };

    Index first_row = problem.grid.first_row(first.tile);
    const int usual_rows = rows_in_tile(systems.rows, first_row);
    for (int lane = 0; lane < width; ++lane) rows[lane] = lane < live ? usual_rows : 0;
    std::fill_n(begins, width, 0);
    least_rows = most_rows = usual_rows;
    row_counts = select(lane_numbers<R>() < Pack<R>(live), Pack<R>(usual_rows), Pack<R>(0));
    opens_system = PackMask<R>(first.tile == 0);
    if (!are_tiles && !has_terms && !fetches && !systems.is_ragged()) return;

    if (are_tiles) opens_system = opens_system && lane_numbers<R>() < Pack<R>(1);
    least_rows = tile_rows + 1;
    most_rows = 0;
    Coordinates system = systems.coordinates(first.system);
    for (int lane = 0; lane < live; ++lane) {
      const auto [begin, length] = systems.span(system);
      const int own_rows = rows_in_tile(length, first_row);
      begins[lane] = begin;
      begins_differ = begins_differ || begin != begins[0];
      rows[lane] = own_rows;
      least_rows = std::min(least_rows, own_rows);
      most_rows = std::max(most_rows, own_rows);
      row_counts.lanes[lane] = static_cast<R>(own_rows);
      const Index number = system.dot(systems.number_stride);
      if (fetches) {
        forms[lane].place = form.place_of(system, number, length, begin);
        forms[lane].first_row = first_row;
      }
      if (has_terms) {
        const LineTerms<Scalar> own = form.describe(system, number, length, first_row, own_rows, begin).terms;
        set_lane<R>(terms.corner_a, lane, own.corner_a);
        set_lane<R>(terms.corner_c, lane, own.corner_c);
        set_lane<R>(terms.shift, lane, own.shift);
        terms.pinned.lanes[lane] = static_cast<R>(own.pinned);
      }
      if (are_tiles) {
        first_row += problem.grid.first_row(1);
      } else if (problem.grid.lane_axis != 0 || ++system.index[0] == systems.extent[0]) {
        system = systems.coordinates(line_of(lane + 1).system);
      }
    }
  }

 private:
  /// Whether each lane has entries of its own that are not stored as its numbers.
  static bool is_fetched(const Source<Scalar>& source) {
    return !source.is_stored() && source.kind != SourceKind::constant;
  }
};

}  // namespace trispike::detail
