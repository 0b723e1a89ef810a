// Makes a Stencil of a matrix that is narrow enough, and whose rows need no more than their entries.
#pragma once

#include <optional>
#include <trispike/detail/core/stencil.hpp>
#include <trispike/detail/form/from_operands.hpp>
#include <trispike/detail/plan/wide_problem.hpp>

namespace trispike::detail {

template <class Scalar>
std::optional<Stencil<Scalar>> stencil_of(const Sources<Scalar>& sources, Index rows) {
  Stencil<Scalar> stencil;
  stencil.below = stencil.above = sources.is(Trait::Diagonal) ? 0 : 1;
  bool suits = rows > 2 * stencil.reach() && !sources.is_diffusion();
  const auto diagonal = [&](const Source<Scalar>& source) -> typename Stencil<Scalar>::Diagonal {
    suits = suits && source.kind != SourceKind::computed;
    return {source.array, source.constant, source.offset, source.kind == SourceKind::real, source.conjugated};
  };
  stencil[-1] = diagonal(sources.a), stencil[0] = diagonal(sources.b), stencil[1] = diagonal(sources.c);
  stencil.shift = diagonal(sources.shift);
  stencil.is_shifted = sources.is_shifted();
  stencil.is_ring = sources.is_periodic();
  if (sources.is(Trait::Pinned)) {
    suits = suits && sources.pin.system < 0;
    stencil.pinned_row = sources.pin.row;
  }
  return suits ? std::optional(stencil) : std::nullopt;
}

template <class N>
std::optional<Stencil<PlainOf<N>>> stencil_of(const wide::Matrix<N>& matrix, Index rows) {
  using Scalar = PlainOf<N>;
  const int reach = std::max(matrix.below, matrix.above);
  if (matrix.block > 0 || reach > widest_stencil || rows <= 2 * reach ||
      (ComplexNumber<N> && matrix.is_hermitian) || (matrix.is_pinned() && matrix.pin.system >= 0))
    return std::nullopt;
  const auto diagonal = [](const auto& part, Index start, int offset, bool conjugated) {
    typename Stencil<Scalar>::Diagonal own{part.array, std::bit_cast<Scalar>(part.constant), offset,
                                           part.is_real, conjugated};
    const Index bytes = part.is_real ? sizeof(RealOf<Scalar>) : sizeof(Scalar);
    if (own.array.data != nullptr)
      own.array.data = static_cast<const char*>(own.array.data) + (part.origin + start) * bytes;
    return own;
  };
  Stencil<Scalar> stencil;
  stencil.below = matrix.below, stencil.above = matrix.above;
  for (int distance = -matrix.below; distance <= matrix.above; ++distance) {
    const auto& part = matrix.parts[matrix.part_of(distance)];
    const int offset = matrix.is_stored_by_column(distance) ? distance : 0;
    stencil[distance] = diagonal(part, matrix.offset_of(distance, 0) - offset * part.array.row, offset,
                                 matrix.is_conjugated(distance));
  }
  stencil.shift = diagonal(matrix.shift, 0, 0, matrix.shift_conjugated);
  stencil.is_shifted = matrix.is_shifted;
  stencil.is_ring = matrix.is_ring;
  stencil.pinned_row = matrix.pin.row;
  return stencil;
}

/// The number of rows to test a stencil's half-width against. The entries of a rank's share never wrap around
/// to meet, however few rows it has, so a share counts as endless.
inline Index rows_of(const Indexing& indexing, bool is_share) {
  return is_share ? INT64_MAX : indexing.shape().rows();
}

template <class Scalar>
std::optional<Stencil<Scalar>> stencil_of(const Indexing& indexing, const MatrixOperands& matrix,
                                          bool is_share = false) {
  if (matrix.is_ragged()) return std::nullopt;
  return stencil_of(make_sources<Scalar>(indexing, matrix), rows_of(indexing, is_share));
}

template <class Scalar>
std::optional<Stencil<Scalar>> stencil_of(const Indexing& indexing, const WideOperands& matrix,
                                          bool is_share = false) {
  const auto is_computed = [](const WideArray& part) { return part.kind == SourceKind::computed; };
  if (matrix.is_ragged() || std::ranges::any_of(matrix.parts, is_computed)) return std::nullopt;
  return stencil_of(wide_problem<Scalar>(indexing, matrix, {}, {}, nullptr).matrix,
                    rows_of(indexing, is_share));
}

/// The matrix's stencil, if all systems of the shape share the matrix, whatever subset is solved. With
/// `at_any_length`, it may have too few rows for its half-width, as a ring of two rows has.
template <class Scalar, class Operands>
std::optional<Stencil<Scalar>> shared_stencil_of(const Shape& shape, const Operand& x, const Operands& matrix,
                                                 bool at_any_length = false) {
  const auto stencil = stencil_of<Scalar>(Indexing(shape, lines_of(shape, x)), matrix, at_any_length);
  return stencil && stencil->is_shared() ? stencil : std::nullopt;
}

}  // namespace trispike::detail
