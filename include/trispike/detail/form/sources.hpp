// Where each diagonal of the matrix that is solved comes from. Transposition and symmetry are resolved here,
// into the choice of an array and an offset into it.
#pragma once

#include <trispike/detail/algebra/elimination.hpp>
#include <trispike/detail/core/arithmetic.hpp>
#include <trispike/detail/core/matrix_kinds.hpp>
#include <trispike/detail/form/problem.hpp>

namespace trispike::detail {

template <class Scalar>
struct Source {
  SourceKind kind = SourceKind::absent;
  Strided<const void> array{};  ///< By the systems' ids
  Scalar constant{};
  int offset = 0;  ///< Row i reads entry i + offset, which for a corner wraps around
  int functor = 0;
  bool conjugated = false;

  TRISPIKE_INLINE bool is_stored() const { return kind == SourceKind::stored; }

  /// Whether it differs between systems in a way that Arrays does not show.
  bool varies_outside_arrays() const { return kind == SourceKind::computed || (!is_stored() && varies()); }
  bool varies() const { return array.axis[0] != 0 || array.axis[1] != 0 || array.axis[2] != 0; }

  /// The array that a kernel reads. A diagonal that is not stored is never read, but its addresses are still
  /// computed, so it borrows f's pointer.
  TRISPIKE_INLINE Strided<const Scalar> rows_or(const Strided<const Scalar>& f) const {
    if (!is_stored()) return {f.data, 1, {}};
    return {static_cast<const Scalar*>(array.data) + offset * array.row,
            array.row,
            {array.axis[0], array.axis[1], array.axis[2]}};
  }
};

/// For rows that are one rank's share of longer systems: a of the first row and c of the last, by the
/// systems' numbers. The share is padded and reduced as a ring is, but its two ends are never joined.
template <class Scalar>
struct Corners {
  const Scalar *first_a = nullptr, *last_c = nullptr;
  bool from_neighbours = false;
};

template <class Scalar>
struct Sources {
  Source<Scalar> a, b, c, shift;
  unsigned traits;
  Pin pin;
  Corners<Scalar> corners;

  /// From the user's own dl, d and du. A short dl has the offset -1.
  TRISPIKE_INLINE Sources(const Source<Scalar>& dl, const Source<Scalar>& d, const Source<Scalar>& du,
                          const Source<Scalar>& given_shift, unsigned given_traits, Pin given_pin)
      : a(dl), b(d), c(du), shift(given_shift), traits(given_traits), pin(given_pin) {
    b.functor = 1;
    c.functor = 2;
    if (is(Trait::Symmetric)) a.offset = -1;
    const bool conjugated = ComplexNumber<Scalar> && is(Trait::Conjugated);
    a.conjugated = b.conjugated = conjugated;
    c.conjugated = conjugated != (ComplexNumber<Scalar> && is(Trait::Hermitian));
    shift.conjugated = is(Trait::ShiftConjugated);
    if (is(Trait::Transposed)) {
      Kokkos::kokkos_swap(a, c);
      --a.offset;
      ++c.offset;
    }
  }

  TRISPIKE_INLINE bool is(unsigned trait) const { return (traits & trait) != 0; }
  TRISPIKE_INLINE bool is_periodic() const { return is(Trait::Periodic); }
  /// Whether the first row has an a, and the last a c: in a ring, or in a rank's share of longer systems.
  TRISPIKE_INLINE bool has_corners() const { return is(Trait::Periodic | Trait::RankShare); }
  TRISPIKE_INLINE bool is_diffusion() const { return is(Trait::Diffusion); }
  TRISPIKE_INLINE bool is_shifted() const { return shift.kind != SourceKind::absent; }

  /// Whether the matrix is exactly the entries of the three arrays, and so suits PlainForm.
  bool is_plain() const {
    return a.is_stored() && b.is_stored() && c.is_stored() && !a.conjugated && !c.conjugated &&
           !is_shifted() && !has_corners() && !is(Trait::Diffusion | Trait::Pinned);
  }

  /// The same for PlainRing, which needs the corners to be a of the first row and c of the last.
  bool is_plain_ring() const {
    Sources open = *this;
    open.traits &= ~Trait::Periodic;
    return is_periodic() && open.is_plain() && a.offset == 0 && c.offset == 0;
  }

  /// The same for PlainDiffusion.
  bool is_plain_diffusion() const {
    return is_diffusion() && a.is_stored() && c.is_stored() &&
           (b.is_stored() || b.kind == SourceKind::constant) && !is_shifted() && !has_corners() &&
           !is(Trait::Pinned);
  }

  /// Whether systems that share their Arrays may yet have different matrices.
  bool varies_outside_arrays() const {
    return a.varies_outside_arrays() || b.varies_outside_arrays() || c.varies_outside_arrays() ||
           shift.varies() || corners.from_neighbours || (is(Trait::Pinned) && pin.system >= 0);
  }

  TRISPIKE_INLINE Arrays<Scalar> arrays(const Strided<const Scalar>& f, const Strided<Scalar>& x) const {
    return {a.rows_or(f), b.rows_or(f), c.rows_or(f), f, x};
  }
};

}  // namespace trispike::detail
