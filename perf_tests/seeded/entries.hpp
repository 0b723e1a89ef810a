// A case's matrix as a formula, and access to its arrays from a kernel. The check of an answer uses the
// formula, so it relies neither on the library nor on how the matrix was stored.
#pragma once

#include <support/workload.hpp>

#include "workload.hpp"

namespace perf::seeded {

using Exec = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;
using Number = Kokkos::complex<double>;

/// One unknown, and its equation.
struct Place {
  Index outer, row, inner, system;
  int component;
};

KOKKOS_INLINE_FUNCTION Index offset_in(const Array& array, const Place& place) {
  return place.outer * array.stride.outer + place.row * array.stride.row + place.inner * array.stride.inner +
         place.component * array.stride.component;
}

KOKKOS_INLINE_FUNCTION Number load(const Array& array, Index offset) {
  const auto from = [&](const auto* parts) {
    return array.scalar.complex ? Number(parts[2 * offset], parts[2 * offset + 1]) : Number(parts[offset], 0);
  };
  return array.scalar.single ? from(reinterpret_cast<const float*>(array.data))
                             : from(reinterpret_cast<const double*>(array.data));
}

KOKKOS_INLINE_FUNCTION void store(const Array& array, Index offset, Number value) {
  const auto to = [&](auto* parts) {
    parts[array.scalar.complex ? 2 * offset : offset] = value.real();
    if (array.scalar.complex) parts[2 * offset + 1] = value.imag();
  };
  array.scalar.single ? to(reinterpret_cast<float*>(array.data)) : to(reinterpret_cast<double*>(array.data));
}

/// The main diagonal of the constant and functor forms, between off-diagonals of -1. It is cheap, so that a
/// functor's case times the solver.
struct Ramp {
  double first, slope;

  explicit Ramp(const Case& drawn)
      : first(drawn.values == Values::dominant ? 3.5 : 2 + drawn.s),
        slope(drawn.form == Form::functor ? (first - 2) / 1024 : 0) {}

  KOKKOS_FUNCTION double operator()(Index row, Index system) const {
    return first + slope * static_cast<int>((row + system) & 255);
  }
};

/// With U uniform on (-1, 1), and w other entries in a row:
///
///     kind      main diagonal   other entries
///     dominant  1.75 w + U/2    U
///     D(s)      w (1 + s/2)     -1
///     Poisson   w               -1
///     random    U               U
///
/// The M-matrix is V D(0.5) V, where V is diagonal with entries 2 + U, so that many rows are not dominant.
class Entries {
 public:
  explicit Entries(const Case& drawn) : drawn_(drawn), ramp_(drawn) {}

  Index unknowns() const { return drawn_.systems() * drawn_.rows * drawn_.block; }

  /// The unknowns are numbered nearly as they lie in memory.
  KOKKOS_FUNCTION Place place(Index unknown) const {
    const Index point = unknown / drawn_.block, line = point / drawn_.inner;
    const Index outer = line / drawn_.rows, inner = point % drawn_.inner;
    return {outer, line % drawn_.rows, inner, outer * drawn_.inner + inner,
            static_cast<int>(unknown % drawn_.block)};
  }

  /// A ragged system has from one row to all.
  KOKKOS_FUNCTION Index length(Index system) const {
    if (drawn_.change != Change::ragged) return drawn_.rows;
    return 1 + static_cast<Index>((1 + uniform(system, Stream::length).real()) / 2 * drawn_.rows);
  }

  KOKKOS_FUNCTION double shift(Index system) const {
    return drawn_.change == Change::shifted ? (1 + uniform(system, Stream::shift).real()) / 2 : 0;
  }

  /// The x that f is made from.
  KOKKOS_FUNCTION Number solution(const Place& at) const {
    return of_type(
        uniform((at.system * drawn_.rows + at.row) * drawn_.block + at.component, Stream::solution));
  }

  /// Calls term(entry, unknown) for each entry of the equation.
  template <class Term>
  KOKKOS_FUNCTION void for_each_term(const Place& at, const Term& term) const {
    const Index rows = length(at.system);
    for (int offset = -drawn_.below; offset <= drawn_.above; ++offset) {
      if (drawn_.change != Change::periodic && (at.row + offset < 0 || at.row + offset >= rows)) continue;
      for (int column = 0; column < drawn_.block; ++column) {
        const double added = offset == 0 && column == at.component ? shift(at.system) : 0;
        term(unshifted(at, offset, column) + added, neighbour(at, offset, column));
      }
    }
  }

  /// What the array of this diagonal holds there. The diagonals count from the lowest that is stored.
  KOKKOS_FUNCTION Number stored(const Place& at, int diagonal, int column) const {
    if (drawn_.form == Form::diffusion) return diagonal == 0 ? capacity(at) : conductance(at);
    if (drawn_.form == Form::symmetric) return unshifted(at, diagonal, 0);
    if (drawn_.change != Change::transposed && drawn_.form != Form::lapack_bands)
      return unshifted(at, diagonal - drawn_.below, column);
    const int offset = diagonal - drawn_.above;
    return unshifted(neighbour(at, offset, column), -offset, at.component);
  }

 private:
  enum class Stream { entry, solution, shift, length };

  KOKKOS_FUNCTION static Number uniform(Index index, Stream stream) {
    return perf::Workload<Exec, Number>::uniform(index, static_cast<int>(stream));
  }
  KOKKOS_FUNCTION Number of_type(Number z) const { return drawn_.scalar.complex ? z : Number(z.real()); }

  /// A U for each entry of each matrix
  KOKKOS_FUNCTION Number random_entry(const Place& at, int offset, int column) const {
    const Index row = (drawn_.shared ? 0 : at.system * drawn_.rows) + at.row;
    const Index block = row * (drawn_.below + drawn_.above + 1) + drawn_.below + offset;
    return of_type(uniform((block * drawn_.block + at.component) * drawn_.block + column, Stream::entry));
  }

  /// Rows wrap around, in a ring that is shorter than the band more than once.
  KOKKOS_FUNCTION Place neighbour(Place at, int offset, int component) const {
    at.row += offset;
    while (at.row < 0) at.row += drawn_.rows;
    while (at.row >= drawn_.rows) at.row -= drawn_.rows;
    at.component = component;
    return at;
  }

  KOKKOS_FUNCTION double conductance(const Place& at) const {
    return drawn_.values == Values::dominant ? 0.75 + random_entry(at, 1, 0).real() / 4 : 1;
  }
  KOKKOS_FUNCTION double capacity(const Place& at) const {
    return drawn_.values == Values::dominant ? 2 + random_entry(at, 0, 0).real() / 2 : drawn_.s;
  }
  KOKKOS_FUNCTION double diffusion_entry(const Place& at, int offset) const {
    const bool is_ring = drawn_.change == Change::periodic;
    const double before = is_ring || at.row > 0 ? conductance(neighbour(at, -1, 0)) : 0;
    const double after = is_ring || at.row + 1 < drawn_.rows ? conductance(at) : 0;
    return offset < 0 ? -before : offset > 0 ? -after : before + after + capacity(at);
  }

  KOKKOS_FUNCTION Number unshifted(const Place& at, int offset, int column) const {
    if (drawn_.form == Form::diffusion) return diffusion_entry(at, offset);
    if (drawn_.form == Form::constant || drawn_.form == Form::functor)
      return offset == 0 ? ramp_(at.row, at.system) : -1;

    const bool is_main = offset == 0 && column == at.component;
    const double others = (drawn_.below + drawn_.above + 1) * drawn_.block - 1;
    if (drawn_.values == Values::decaying || drawn_.values == Values::Poisson)
      return is_main ? others * (1 + drawn_.s / 2) : -1;
    if (drawn_.values == Values::m_matrix) {
      return (is_main ? 1.25 * others : -1) * (2 + random_entry(at, 0, 0).real()) *
             (2 + random_entry(neighbour(at, offset, column), 0, 0).real());
    }
    const Number u = drawn_.form == Form::symmetric && offset < 0 ? random_entry(neighbour(at, -1, 0), 1, 0)
                                                                  : random_entry(at, offset, column);
    return is_main && drawn_.values == Values::dominant ? 1.75 * others + 0.5 * u : u;
  }

  Case drawn_;
  Ramp ramp_;
};

}  // namespace perf::seeded
