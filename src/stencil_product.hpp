// The product of a narrow band and a vector, at the speed of memory. Every row sums its terms from left to
// right, so all layouts give the same bits.
#pragma once

#include <trispike/detail/core/join_axes.hpp>
#include <trispike/detail/core/stencil.hpp>

#include "stencil_kernel.hpp"

namespace trispike::detail {

/// A CPU's thread takes a strip of neighbours in y: rows of one system, or one row of several.
template <class Scalar, int Reach>
struct StripProduct {
  static constexpr int width = 2 * Reach + 1, longest = 4096 / sizeof(Scalar);

  Stencil<Scalar> stencil;
  Strided<const Scalar> u;
  Strided<Scalar> y;
  Batch batch;

  Index along() const { return batch.interleaved ? batch.extent[0] : batch.rows; }
  Index strips() const { return (along() - 1) / longest + 1; }
  Index across() const { return batch.interleaved ? batch.rows : batch.extent[0]; }
  Index count() const { return strips() * across() * batch.extent[1] * batch.extent[2]; }

  /// Neighbouring items read mostly the same rows of u.
  void operator()(Index item, Index /*share*/) const {
    const Index inner = batch.interleaved ? across() : strips(), plane = item / (strips() * across());
    const Index slow = item / inner - plane * (strips() * across() / inner), fast = item % inner;
    const Index first = (batch.interleaved ? slow : fast) * longest, end = std::min(first + longest, along());
    const Coordinates system{
        {batch.interleaved ? first : slow, plane % batch.extent[1], plane / batch.extent[1]}};
    if (batch.interleaved) return take(system, fast, static_cast<int>(end - first));
    const Index from = std::clamp<Index>(stencil.below, first, end),
                to = std::clamp(batch.rows - stencil.above, from, end);
    for (Index row = first; row < from; ++row) take_row(system, row);
    if (from < to) take(system, from, static_cast<int>(to - from));
    for (Index row = to; row < end; ++row) take_row(system, row);
  }

 private:
  Index step_of(const auto& array) const { return batch.interleaved ? array.axis[0] : array.row; }
  const Scalar* unknown(const Coordinates& system, Index row, int distance) const {
    return u.at(system.index, stencil.wrapped(row + distance, batch.rows));
  }

  void take_row(const Coordinates& system, Index row) const {
    Scalar sum(0);
    for (int distance = -stencil.below; distance <= stencil.above; ++distance) {
      if (stencil.holds(row, distance, batch.rows))
        sum = mul_add(stencil.entry(system, row, distance, batch.rows),
                      load_entry(unknown(system, row, distance)), sum);
    }
    store_entry(y.at(system.index, row), sum);
  }

  /// Computes `count` products of a strip, all of whose rows hold the same diagonals.
  void take(const Coordinates& system, Index row, int count) const {
    static const Scalar zeros[longest] = {};
    const bool is_uniform = stencil.all([&](const auto& diagonal) { return step_of(diagonal.array) == 0; });
    // The buffer holds real words, since an array of complex numbers would be set to zero first.
    alignas(Scalar) RealOf<Scalar> words[2 * width][longest * size_ratio<Scalar, RealOf<Scalar>>];
    const auto room = [&](int index) { return reinterpret_cast<Scalar*>(words[index]); };
    Scalar uniform[width];
    const Scalar *entries[width], *unknowns[width];
    for (int c = 0; c < width; ++c) {
      const int distance = c - Reach;
      entries[c] = unknowns[c] = zeros, uniform[c] = Scalar(0);
      if (!stencil.holds(row, distance, batch.rows)) continue;
      unknowns[c] = unknown(system, row, distance);
      if (step_of(u) != 1)
        unknowns[c] =
            gathered(room(width + c), count, [&](int k) { return load_entry(unknowns[c] + k * step_of(u)); });
      if (is_uniform) {
        uniform[c] = stencil.entry(system, row, distance, batch.rows);
      } else {
        entries[c] = entries_of(system, row, distance, count, room(c));
      }
    }
    Scalar* const out = y.at(system.index, row);
    const auto sum_terms = [&](const auto& entry, auto step) {
      TRISPIKE_INDEPENDENT
      for (int k = 0; k < count; ++k) {
        Scalar sum(0);
        for (int c = 0; c < width; ++c) sum = mul_add(entry(c, k), load_entry(unknowns[c] + k), sum);
        store_entry(out + k * step, sum);
      }
    };
    const auto with_step = [&](const auto& entry) {
      step_of(y) == 1 ? sum_terms(entry, std::integral_constant<Index, 1>()) : sum_terms(entry, step_of(y));
    };
    is_uniform ? with_step([&](int c, int /*k*/) { return uniform[c]; })
               : with_step([&](int c, int k) { return load_entry(entries[c] + k); });
  }

  template <class Value>
  static const Scalar* gathered(Scalar* room, int count, const Value& value) {
    for (int k = 0; k < count; ++k) room[k] = value(k);
    return room;
  }

  const Scalar* entries_of(const Coordinates& system, Index row, int distance, int count,
                           Scalar* room) const {
    const auto& diagonal = stencil[distance];
    const bool is_shifted = distance == 0 && stencil.is_shifted;
    if (const Index step = step_of(diagonal.array);
        !is_shifted && step != 0 && !diagonal.is_real && !diagonal.conjugated) {
      const Scalar* const first = static_cast<const Scalar*>(diagonal.array.data) +
                                  system.dot(diagonal.array.axis) +
                                  stencil.wrapped(row + diagonal.offset, batch.rows) * diagonal.array.row;
      return step == 1 ? first : gathered(room, count, [&](int k) { return load_entry(first + k * step); });
    }
    if (step_of(diagonal.array) == 0 && (!is_shifted || step_of(stencil.shift.array) == 0))
      return gathered(room, count,
                      [same = stencil.entry(system, row, distance, batch.rows)](int /*k*/) { return same; });
    return gathered(room, count, [&](int k) {
      Coordinates own = system;
      own.index[0] += batch.interleaved ? k : 0;
      return stencil.entry(own, row + (batch.interleaved ? 0 : k), distance, batch.rows);
    });
  }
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
    batch.interleaved = (!rows_fastest || batch.rows <= loop_tuning::host_bundled_rows) &&
                        batch.extent[0] >= loop_tuning::narrow_threads;
    const StripProduct<Scalar, Reach> strips{stencil, u, y, batch};
    parallel_for_shares(label, exec, strips.count(), host_threads(exec), strips);
  } else {
    batch.interleaved = !rows_fastest;
    launch_stencil_kernel<Reach>(label, exec, stencil, u, y, batch);
  }
}

}  // namespace trispike::detail
