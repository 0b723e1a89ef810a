// Matrix forms. A form turns stored entries into rows: it adds shifts, corners and pins, conjugates, and
// supplies the diagonals that are not stored.
#pragma once

#include <trispike/detail/algebra/rows.hpp>
#include <trispike/detail/form/exact_sum.hpp>
#include <trispike/detail/form/functors.hpp>
#include <trispike/detail/form/sources.hpp>

namespace trispike::detail {

/// A matrix whose rows are exactly the entries of three arrays. A GPU's kernels have no register to spare, so
/// they are compiled separately for this case.
struct PlainForm {
  static constexpr bool general = false;
  static constexpr EliminationSet eliminations = EliminationSet::all;
  using Line = None;

  struct Stored {
    TRISPIKE_INLINE static constexpr bool is_stored() { return true; }
  };
  Stored a, b, c;

  TRISPIKE_INLINE static constexpr bool has_corners() { return false; }
  TRISPIKE_INLINE static constexpr bool is_diffusion() { return false; }
  static constexpr bool varies_outside_arrays() { return false; }
  static constexpr Index pinned_row(Index /*number*/) { return -1; }
};

/// The plain form of a ring of three or more rows. Its corners are read from the arrays with
/// the other entries.
struct PlainRing : PlainForm {
  static constexpr bool general = true;
  static constexpr EliminationSet eliminations = EliminationSet::pivoting;

  struct Line {
    None terms;
  };

  TRISPIKE_INLINE static constexpr bool has_corners() { return true; }

  // It adds nothing to what is read.
  TRISPIKE_INLINE static Line describe(const auto&... /*of_line*/) { return {}; }
  TRISPIKE_INLINE static void fetch(const auto&... /*of_rows*/) {}
  TRISPIKE_INLINE static void complete(const auto&... /*of_rows*/) {}
  TRISPIKE_INLINE static void at_pin(const auto&... /*of_entries*/) {}
};

/// The lean stage's form of a chain of diffusion with stored conductances, and nothing added.
template <class Scalar>
struct PlainDiffusion : PlainForm {
  static constexpr EliminationSet eliminations = EliminationSet::diffusion;

  struct Capacities {
    bool are_stored;
    Scalar constant;

    TRISPIKE_INLINE bool is_stored() const { return are_stored; }
  };
  Capacities b;

  template <int M>
  TRISPIKE_INLINE void fill_capacities(Rows<Scalar, M>& rows) const {
    if (b.are_stored) return;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) rows.b[k] = k < rows.count ? b.constant : Scalar(1);
  }
};

template <class AnyForm>
inline constexpr bool reads_corners = std::is_same_v<AnyForm, PlainRing>;

/// The lean stage gives ragged batches to the general form, so that the plain forms need not
/// look for lengths.
template <class AnyForm>
inline constexpr bool takes_lengths = AnyForm::general && !reads_corners<AnyForm>;

/// One system: where row 0 of x lies in each source, and which rows it has.
struct SystemOffsets {
  Index a, b, c;
  Index number, length, begin;
};

/// What a form adds to one line of a tile. In a ring of one row, corner_a is the sum of that row's three
/// entries and the shift. In one of two, corner_a is c[0] and corner_c is a[1], each with its corner added.
template <class V>
struct LineTerms {
  V corner_a, corner_c, shift;
  CountOf<V> pinned;  ///< The pinned row, counted from the tile's start, or -1
};

template <class Scalar>
struct LineForm {
  SystemOffsets place;
  Index first_row;
  LineTerms<Scalar> terms;
};

/// The coefficients of a x[i-1] + b x[i] + c x[i+1], with indices that wrap; or, for diffusion, G[i-1],
/// H[i] and G[i].
template <class Scalar>
struct Row {
  Scalar a, b, c;
};

template <class Scalar, class AnyFunctors = ErasedFunctors<Scalar>,
          EliminationSet Built = EliminationSet::all>
/// The general form, which handles every matrix by testing its traits at run time.
struct Form : Sources<Scalar> {
  static constexpr bool general = true;
  static constexpr EliminationSet eliminations = Built;
  using Line = LineForm<Scalar>;
  using Base = Sources<Scalar>;
  using Base::a, Base::b, Base::c, Base::shift, Base::pin, Base::corners, Base::has_corners;

  AnyFunctors functors;

  TRISPIKE_INLINE Form(const Base& sources, const AnyFunctors& held) : Base(sources), functors(held) {}

  TRISPIKE_INLINE SystemOffsets place_of(const Coordinates& system, Index number, Index length,
                                         Index begin = 0) const {
    return {
        system.dot(a.array.axis), system.dot(b.array.axis), system.dot(c.array.axis), number, length, begin};
  }

  TRISPIKE_INLINE Scalar shift_of(const Coordinates& system) const {
    return this->is_shifted() ? entry(shift, system.dot(shift.array.axis), 0, 0) : Scalar(0);
  }

  /// The pinned row of this system, counted from its begin. It is negative if there is none.
  TRISPIKE_INLINE Index pinned_row(Index number, Index begin = 0) const {
    if (!this->is(Trait::Pinned)) return -1;
    const Index system = this->is(Trait::NumbersParts) ? number >> 1 : number;
    return pin.system < 0 || pin.system == system ? pin.row - begin : -1;
  }

  /// Row i, without the pin. The corners of a ring of one or two rows are added to the entries
  /// that they meet.
  TRISPIKE_INLINE Row<Scalar> row(const SystemOffsets& place, const Scalar& own_shift, Index i) const {
    const Index n = place.length;
    const Scalar diagonal = entry(b, place.b, place.number, place.begin + i);
    Row<Scalar> row{i > 0 || has_corners() ? wrapped(a, place.a, place, i) : Scalar(0), diagonal + own_shift,
                    i + 1 < n || has_corners() ? wrapped(c, place.c, place, i) : Scalar(0)};
    if (!has_corners() || n > 2) return row;
    const Scalar sum = row.a + row.c, zero(0);
    if (n == 2) return {i == 0 ? zero : sum, row.b, i == 0 ? sum : zero};
    return {zero, this->is_diffusion() ? row.b : sum_of_four(row.a, diagonal, row.c, own_shift), zero};
  }

  /// The entries of `count` rows from `first`, none of which is a system's first or last. They lack the shift
  /// and the pin.
  template <int M>
  TRISPIKE_INLINE void inner_rows(const SystemOffsets& place, Index first, int count, Scalar (&own_a)[M],
                                  Scalar (&own_b)[M], Scalar (&own_c)[M]) const {
    entries(a, place.a, place.number, place.begin + first + a.offset, count, own_a);
    entries(b, place.b, place.number, place.begin + first, count, own_b);
    entries(c, place.c, place.number, place.begin + first + c.offset, count, own_c);
  }

  /// The same for any row of neighbouring systems on axis 0, whose numbers are `number_step` apart. They have
  /// the first system's length, which is at least 3 if they have corners.
  template <int M>
  TRISPIKE_INLINE void row_of_lanes(const SystemOffsets& place, Index number_step, Index i, int lanes,
                                    Scalar (&own_a)[M], Scalar (&own_b)[M], Scalar (&own_c)[M]) const {
    const auto fill = [&](const Source<Scalar>& source, Index start, bool is_held,
                          Scalar* out) TRISPIKE_INLINE_LAMBDA {
      const Index row = wrapped_row(source, place, i), stride = source.array.axis[0];
      if (!is_held) {
        for (int k = 0; k < lanes; ++k) out[k] = Scalar(0);
      } else if (source.is_stored() && !source.conjugated) {
        const Scalar* const stored =
            static_cast<const Scalar*>(source.array.data) + (start + row * source.array.row);
        for (int k = 0; k < lanes; ++k) out[k] = load_entry(stored + k * stride);
      } else {
        for (int k = 0; k < lanes; ++k)
          out[k] = entry(source, start + k * stride, place.number + k * number_step, row);
      }
    };
    fill(a, place.a, i > 0 || has_corners(), own_a);
    fill(b, place.b, true, own_b);
    fill(c, place.c, i + 1 < place.length || has_corners(), own_c);
  }

  TRISPIKE_INLINE Scalar corner_a(const SystemOffsets& place) const { return wrapped(a, place.a, place, 0); }
  TRISPIKE_INLINE Scalar corner_c(const SystemOffsets& place) const {
    return wrapped(c, place.c, place, place.length - 1);
  }

  /// Describes a tile's line of `rows` rows from `first_row`, in a system of this length and begin.
  TRISPIKE_INLINE Line describe(const Coordinates& system, Index number, Index length, Index first_row,
                                int rows, Index begin = 0) const {
    Line line{place_of(system, number, length, begin), first_row, {Scalar(0), Scalar(0), Scalar(0), -1}};
    if (rows <= 0) return line;
    LineTerms<Scalar>& terms = line.terms;
    terms.shift = shift_of(system);
    const Index pinned = pinned_row(number, begin) - first_row;
    if (pinned >= 0 && pinned < rows) terms.pinned = static_cast<int>(pinned);
    if (!has_corners()) return line;
    if (corners.first_a != nullptr) {
      terms.corner_a = corners.first_a[number];
      terms.corner_c = corners.last_c[number];
      return line;
    }
    if (length > 2) {
      if (first_row == 0) terms.corner_a = corner_a(line.place);
      if (first_row + rows == length) terms.corner_c = corner_c(line.place);
      return line;
    }
    for (Index i = 0; i < length; ++i) {
      const Row<Scalar> folded = row(line.place, terms.shift, i);
      if (i == 0) terms.corner_a = length == 1 ? folded.b : folded.c;
      terms.corner_c = folded.a;
    }
    return line;
  }

  /// Fills in a partition's entries of a (Which = 0), b (1) or c (2), except for corners and padding. It does
  /// nothing for a stored diagonal, which the RowAccess reads faster.
  template <int Which, int M>
  TRISPIKE_INLINE void fetch(const Line& line, int first, Scalar (&out)[M]) const {
    const Source<Scalar>& source = Which == 0 ? a : Which == 1 ? b : c;
    if (source.is_stored()) return;
    const SystemOffsets& place = line.place;
    const Index start = line.first_row + first;
    const int to = static_cast<int>(Kokkos::clamp(place.length - start - Which / 2, Index{0}, Index{M}));
    read(source,
         Which == 0   ? place.a
         : Which == 1 ? place.b
                      : place.c,
         place.number, place.begin + start + source.offset, Which == 0 && start == 0 ? 1 : 0, to, out);
  }

  template <int M>
  TRISPIKE_INLINE void fetch(const Line& line, int first, Rows<Scalar, M>& rows) const {
    fetch<0>(line, first, rows.a);
    fetch<1>(line, first, rows.b);
    fetch<2>(line, first, rows.c);
  }

  /// Turns a partition's padded entries, from row `first` of the tile, into its rows.
  template <class V, int M>
  TRISPIKE_INLINE void complete(Rows<V, M>& rows, const LineTerms<V>& terms, int first,
                                const MaskOf<V>& opens_system) const {
    if constexpr (ComplexNumber<V>) {
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k) {
        if (a.conjugated) rows.a[k] = conjugate(rows.a[k]);
        if (b.conjugated) rows.b[k] = conjugate(rows.b[k]);
        if (c.conjugated) rows.c[k] = conjugate(rows.c[k]);
      }
    }
    if (this->is_shifted()) {
      TRISPIKE_UNROLL
      for (int k = 0; k < M; ++k)
        rows.b[k] = select(CountOf<V>(k) < rows.count, V(rows.b[k] + terms.shift), rows.b[k]);
    }
    if (has_corners()) add_corners(rows, terms, opens_system);
    at_pin(rows.a, terms, first, 0);
    at_pin(rows.b, terms, first, 1);
    at_pin(rows.c, terms, first, 0);
  }

  /// Sets the entry of the pinned row, if the partition has it.
  template <class V, int M>
  TRISPIKE_INLINE void at_pin(V (&entries)[M], const LineTerms<V>& terms, int first, int value) const {
    if (this->is(Trait::Pinned)) set_entry(entries, terms.pinned + CountOf<V>(-first), value);
  }

 private:
  template <class V, int M>
  TRISPIKE_INLINE void add_corners(Rows<V, M>& rows, const LineTerms<V>& terms,
                                   const MaskOf<V>& opens_system) const {
    using Count = CountOf<V>;
    const MaskOf<V> tiny = opens_system && rows.count <= Count(2) && MaskOf<V>(corners.first_a == nullptr);
    rows.a[0] = select(opens_system && !tiny, terms.corner_a, rows.a[0]);
    if (!any(rows.count <= Count(M))) return;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k)
      rows.c[k] = select(equals(rows.count, k + 1) && !tiny, terms.corner_c, rows.c[k]);
    const MaskOf<V> two = tiny && equals(rows.count, 2);
    rows.b[0] = select(tiny && equals(rows.count, 1), terms.corner_a, rows.b[0]);
    rows.c[0] = select(two, terms.corner_a, rows.c[0]);
    rows.a[1] = select(two, terms.corner_c, rows.a[1]);
  }

  /// out[k] = entry first + k, for k in [from, to), of a source that is not stored.
  template <int M>
  TRISPIKE_INLINE void read(const Source<Scalar>& source, [[maybe_unused]] Index start, Index number,
                            Index first, int from, int to, Scalar (&out)[M]) const {
    if (source.kind == SourceKind::computed)
      return functors.fill(source.functor, number, first, from, to, out);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      if (k < from || k >= to) continue;
      out[k] = source.constant;
      if constexpr (ComplexNumber<Scalar>) {
        const auto* reals = static_cast<const RealOf<Scalar>*>(source.array.data);
        if (source.kind == SourceKind::real) out[k] = reals[start + (first + k) * source.array.row];
      }
    }
  }

  /// out[k] = entry first + k, for k below `count`, of any source.
  template <int M>
  TRISPIKE_INLINE void entries(const Source<Scalar>& source, Index start, Index number, Index first,
                               int count, Scalar (&out)[M]) const {
    if (source.is_stored()) {
      const Index stride = source.array.row;
      const Scalar* const stored = static_cast<const Scalar*>(source.array.data) + (start + first * stride);
      for (int k = 0; k < count; ++k) out[k] = load_entry(stored + k * stride);
    } else {
      read(source, start, number, first, 0, count, out);
    }
    for (int k = 0; ComplexNumber<Scalar> && source.conjugated && k < count; ++k) out[k] = conjugate(out[k]);
  }

  TRISPIKE_INLINE Scalar entry(const Source<Scalar>& source, Index start, Index number, Index i) const {
    Scalar one[1] = {};
    entries(source, start, number, i, 1, one);
    return one[0];
  }

  TRISPIKE_INLINE Scalar wrapped(const Source<Scalar>& source, Index start, const SystemOffsets& place,
                                 Index i) const {
    return entry(source, start, place.number, wrapped_row(source, place, i));
  }

  TRISPIKE_INLINE static Index wrapped_row(const Source<Scalar>& source, const SystemOffsets& place,
                                           Index i) {
    const Index at = i + source.offset;
    return place.begin + (at < 0 ? place.length - 1 : at < place.length ? at : 0);
  }
};

}  // namespace trispike::detail
