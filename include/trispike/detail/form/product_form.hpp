// A form whose right-hand side is a product B u. The lean stage reads u in place of f, and multiplies it in
// registers. Each row sums its terms from left to right, so it gets the bits of multiply().
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/core/stencil.hpp>
#include <trispike/detail/core/tile_index.hpp>
#include <trispike/detail/form/form.hpp>

namespace trispike::detail {

/// B has no pin or shift. It is diagonal if the batch is ragged, or if u is x.
template <class Scalar, class AnyForm>
struct ProductForm : AnyForm {
  Stencil<Scalar> multiplier;

  /// The rows of one system, and where its u starts.
  struct Input {
    Coordinates system;
    Index begin;
    int length;
    StridedRows<const Scalar> u;
  };

  TRISPIKE_INLINE static Input input_of(const Strided<const Scalar>& u, const TileIndex& tile, int line,
                                        RowSpan span) {
    return {tile.coordinates(line),
            span.begin,
            static_cast<int>(span.length),
            {tile.origin(u, line, span.begin), u.row}};
  }

  /// Turns the entries of u from row `first` on into those of B u. Beyond the system they are zero.
  template <int M>
  TRISPIKE_INLINE void multiply(const Input& input, int first, Column<Scalar, M>& values) const {
    const int count = input.length - first;
    if (count <= 0) return;
    // Each unknown is read before any is used. A bit tells whether it exists.
    Scalar unknowns[reach + M + reach];
    const int begin = multiplier.is_ring ? 0 : Kokkos::max(reach - first, 0),
              end = reach + Kokkos::min(count + (multiplier.is_ring ? multiplier.above : 0), M + reach);
    const unsigned existing = (1U << end) - (1U << begin);
    TRISPIKE_UNROLL
    for (int k = -reach; k < M + reach; ++k) {
      const bool is_held = k >= 0 && k < M;
      unknowns[reach + k] = is_held ? values.at[k & (M - 1)] : Scalar(0);
    }
    const auto read = [&](int k) TRISPIKE_INLINE_LAMBDA {
      if ((existing >> (reach + k)) % 2 != 0)
        unknowns[reach + k] = load_global(input.u.first + wrapped(first + k, input.length) * input.u.stride);
    };
    TRISPIKE_UNROLL
    for (int k = 0; k < reach; ++k) {
      if (k < multiplier.below) read(-1 - k);
      if (k < multiplier.above) read(M + k);
    }
    if (unlikely_branch(multiplier.is_ring && count < M)) {
      TRISPIKE_UNROLL
      for (int k = 1; k < M; ++k) {
        if (k >= count) read(k);
      }
    }

    values = {};
    TRISPIKE_UNROLL
    for (int distance = -reach; distance <= reach; ++distance) {
      if (distance < -multiplier.below || distance > multiplier.above) continue;
      const unsigned terms = existing >> (reach + distance) & ((1U << Kokkos::min(count, M)) - 1);
      const Column<Scalar, M> entries = entries_of<M>(input, first, distance, terms);
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k) {
        if ((terms >> k) % 2 != 0)
          values.at[k] = mul_add(entries.at[k], unknowns[reach + k + distance], values.at[k]);
      }
    }
  }

 private:
  static constexpr int reach = widest_stencil;

  TRISPIKE_INLINE static int wrapped(int row, int length) {
    return row < 0 ? row + length : row < length ? row : row - length;
  }

  /// One diagonal of B, in the rows whose bits are set. Only the main one may differ between systems.
  template <int M>
  TRISPIKE_INLINE Column<Scalar, M> entries_of(const Input& input, int first, int distance,
                                               unsigned wanted) const {
    const auto& diagonal = multiplier[distance];
    Column<Scalar, M> entries;
    const auto read = [&]<class T>(const T* data) TRISPIKE_INLINE_LAMBDA {
      const T* const start = distance == 0 ? data + diagonal.place_of(input.system, input.begin) : data;
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k) {
        const int row = distance == 0 ? first + k : wrapped(first + k + diagonal.offset, input.length);
        const T* const entry = prevent_hoisting(start + row * diagonal.array.row);
        entries.at[k] = (wanted >> k) % 2 != 0 ? load_global(entry) : T(0);
      }
    };
    if (diagonal.array.data == nullptr) {
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k) entries.at[k] = diagonal.constant;
    } else if (ComplexNumber<Scalar> && diagonal.is_real) {
      read(static_cast<const RealOf<Scalar>*>(diagonal.array.data));
    } else {
      read(static_cast<const Scalar*>(diagonal.array.data));
    }
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k)
      entries.at[k] = diagonal.conjugated ? conjugate(entries.at[k]) : entries.at[k];
    return entries;
  }
};

}  // namespace trispike::detail
