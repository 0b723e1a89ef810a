// The product of a narrow band and a vector, at the speed of memory. Every row sums its terms from left to
// right, so all layouts give the same bits.
#pragma once

#include <trispike/detail/core/join_axes.hpp>
#include <trispike/detail/core/stencil.hpp>

#include "stencil_kernel.hpp"

namespace trispike::detail {

/// A CPU's thread takes a patch of y, in strips of neighbours: rows of one system, or one row of several.
template <class Scalar, int Reach>
class StripProduct {
  static constexpr int width = 2 * Reach + 1;
  /// The entries of a patch, and of a strip that may need a buffer
  static constexpr int patch_entries = 32768 / sizeof(Scalar), longest = patch_entries / 8;

 public:
  StripProduct(const Stencil<Scalar>& stencil, const Strided<const Scalar>& u, const Strided<Scalar>& y,
               const Batch& batch)
      : stencil_(stencil), u_(u), y_(y), batch_(batch) {
    const bool is_interleaved = batch.interleaved;
    const Index along = is_interleaved ? batch.extent[0] : batch.rows;
    const bool needs_no_buffer = is_uniform(is_interleaved) && step_of(u, is_interleaved) == 1;
    const Index strip = std::min<Index>(along, needs_no_buffer ? patch_entries : longest);
    strips_join_ = needs_no_buffer && is_uniform(!is_interleaved) && step_of(y, is_interleaved) == 1 &&
                   strip == along && step_of(u, !is_interleaved) == along &&
                   step_of(y, !is_interleaved) == along;
    const bool keeps_address_order =
        !is_interleaved && !strips_join_ && along > loop_tuning::host_patched_rows;
    const Index strips = keeps_address_order ? 1 : std::min<Index>(patch_entries / strip, longest);
    patch_lanes_ = is_interleaved ? strip : strips;
    patch_rows_ = is_interleaved ? strips : strip;
  }

  Index count() const { return row_patches() * lane_patches() * batch_.extent[1] * batch_.extent[2]; }

  /// Neighbouring items read some of the same rows of u. The rows near an end come last, since joined strips
  /// of contiguous systems run across them.
  void operator()(Index item, Index /*share*/) const {
    const Index plane = item / (row_patches() * lane_patches());
    const Index first_row = item % row_patches() * patch_rows_,
                end_row = std::min(first_row + patch_rows_, batch_.rows);
    const Index first_lane = item / row_patches() % lane_patches() * patch_lanes_,
                lanes = std::min(patch_lanes_, batch_.extent[0] - first_lane);
    const auto system = [&](Index lane) {
      return Coordinates{{first_lane + lane, plane % batch_.extent[1], plane / batch_.extent[1]}};
    };
    const Index from = std::clamp<Index>(stencil_.below, first_row, end_row),
                to = std::clamp(batch_.rows - stencil_.above, from, end_row), rows = to - from;
    if (rows > 0 && strips_join_) {
      take(system(0), from, batch_.interleaved ? rows * lanes : (lanes - 1) * batch_.rows + rows,
           batch_.interleaved);
    } else if (batch_.interleaved) {
      for (Index row = from; row < to; ++row) take(system(0), row, lanes, true);
    } else {
      for (Index lane = 0; rows > 0 && lane < lanes; ++lane) take(system(lane), from, rows, false);
    }
    const auto take_end = [&](Index row) {
      lanes == 1 ? take_entry(system(0), row) : take(system(0), row, lanes, true);
    };
    for (Index row = first_row; row < from; ++row) take_end(row);
    for (Index row = to; row < end_row; ++row) take_end(row);
  }

 private:
  Index row_patches() const { return (batch_.rows - 1) / patch_rows_ + 1; }
  Index lane_patches() const { return (batch_.extent[0] - 1) / patch_lanes_ + 1; }

  /// A strip goes `across` the systems, or down the rows.
  static Index step_of(const auto& array, bool across) { return across ? array.axis[0] : array.row; }
  bool is_uniform(bool across) const {
    return stencil_.all([&](const auto& diagonal) { return step_of(diagonal.array, across) == 0; });
  }

  const Scalar* unknown(const Coordinates& system, Index row, int distance) const {
    return u_.at(system.index, stencil_.wrapped(row + distance, batch_.rows));
  }

  void take_entry(const Coordinates& system, Index row) const {
    Scalar sum(0);
    for (int distance = -stencil_.below; distance <= stencil_.above; ++distance) {
      if (stencil_.holds(row, distance, batch_.rows))
        sum = mul_add(stencil_.entry(system, row, distance, batch_.rows),
                      load_entry(unknown(system, row, distance)), sum);
    }
    store_entry(y_.at(system.index, row), sum);
  }

  /// Computes the products of a strip, all of whose rows hold the same diagonals.
  void take(const Coordinates& system, Index row, Index entries_of_y, bool across) const {
    const auto count = static_cast<int>(entries_of_y);
    static const Scalar zeros[patch_entries] = {};
    const bool has_one_row = is_uniform(across);
    const Index u_step = step_of(u_, across), y_step = step_of(y_, across);
    // The buffer holds real words, since an array of complex numbers would be set to zero first.
    alignas(Scalar) RealOf<Scalar> words[2 * width][longest * size_ratio<Scalar, RealOf<Scalar>>];
    const auto room = [&](int index) { return reinterpret_cast<Scalar*>(words[index]); };
    Scalar uniform[width];
    const Scalar *entries[width], *unknowns[width];
    for (int c = 0; c < width; ++c) {
      const int distance = c - Reach;
      entries[c] = unknowns[c] = zeros, uniform[c] = Scalar(0);
      if (!stencil_.holds(row, distance, batch_.rows)) continue;
      unknowns[c] = unknown(system, row, distance);
      if (u_step != 1)
        unknowns[c] =
            gathered(room(width + c), count, [&](int k) { return load_entry(unknowns[c] + k * u_step); });
      if (has_one_row) {
        uniform[c] = stencil_.entry(system, row, distance, batch_.rows);
      } else {
        entries[c] = entries_of(system, row, distance, count, across, room(c));
      }
    }
    Scalar* const out = y_.at(system.index, row);
    const auto sum_terms = [&](const auto& entry, auto step) {
      TRISPIKE_INDEPENDENT
      for (int k = 0; k < count; ++k) {
        Scalar sum(0);
        for (int c = 0; c < width; ++c) sum = mul_add(entry(c, k), load_entry(unknowns[c] + k), sum);
        store_entry(out + k * step, sum);
      }
    };
    const auto with_step = [&](const auto& entry) {
      y_step == 1 ? sum_terms(entry, std::integral_constant<Index, 1>()) : sum_terms(entry, y_step);
    };
    has_one_row ? with_step([&](int c, int /*k*/) { return uniform[c]; })
                : with_step([&](int c, int k) { return load_entry(entries[c] + k); });
  }

  template <class Value>
  static const Scalar* gathered(Scalar* room, int count, const Value& value) {
    for (int k = 0; k < count; ++k) room[k] = value(k);
    return room;
  }

  const Scalar* entries_of(const Coordinates& system, Index row, int distance, int count, bool across,
                           Scalar* room) const {
    const auto& diagonal = stencil_[distance];
    const bool is_shifted = distance == 0 && stencil_.is_shifted;
    if (const Index step = step_of(diagonal.array, across);
        !is_shifted && step != 0 && !diagonal.is_real && !diagonal.conjugated) {
      const Scalar* const first = static_cast<const Scalar*>(diagonal.array.data) +
                                  system.dot(diagonal.array.axis) +
                                  stencil_.wrapped(row + diagonal.offset, batch_.rows) * diagonal.array.row;
      return step == 1 ? first : gathered(room, count, [&](int k) { return load_entry(first + k * step); });
    }
    if (step_of(diagonal.array, across) == 0 && (!is_shifted || step_of(stencil_.shift.array, across) == 0))
      return gathered(room, count, [same = stencil_.entry(system, row, distance, batch_.rows)](int /*k*/) {
        return same;
      });
    return gathered(room, count, [&](int k) {
      Coordinates own = system;
      own.index[0] += across ? k : 0;
      return stencil_.entry(own, row + (across ? 0 : k), distance, batch_.rows);
    });
  }

  Stencil<Scalar> stencil_;
  Strided<const Scalar> u_;
  Strided<Scalar> y_;
  Batch batch_;
  Index patch_lanes_, patch_rows_;
  bool
      strips_join_;  ///< Whether a patch's strips follow one another in memory, and all have the same entries
};

template <int Reach, class Exec, class Scalar>
void multiply_by_stencil(const Exec& exec, const Systems& systems, bool rows_fastest, Stencil<Scalar> stencil,
                         Strided<const Scalar> u, Strided<Scalar> y) {
  static const std::string label = "trispike::multiply";
  if constexpr (Reach < widest_stencil) {
    if (stencil.reach() > Reach)
      return multiply_by_stencil<2 * Reach>(exec, systems, rows_fastest, stencil, u, y);
  }
  if (systems.rows == 0 || systems.count() == 0) return;
  const auto axes = [&](int distance) { return stencil[distance].array.axis; };
  Batch batch = join_axes(systems, {u.axis, y.axis, stencil.shift.array.axis, axes(-4), axes(-3), axes(-2),
                                    axes(-1), axes(0), axes(1), axes(2), axes(3), axes(4)});
  if constexpr (runs_on_host<Exec>) {
    batch.interleaved = (!rows_fastest || batch.rows < 2 * Reach + loop_tuning::host_least_stencil_rows) &&
                        batch.extent[0] >= loop_tuning::narrow_threads;
    const StripProduct<Scalar, Reach> strips(stencil, u, y, batch);
    parallel_for_shares(label, exec, strips.count(), host_threads(exec), strips);
  } else {
    batch.interleaved = !rows_fastest;
    launch_stencil_kernel<Reach>(label, exec, stencil, u, y, batch);
  }
}

}  // namespace trispike::detail
