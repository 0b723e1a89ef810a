// How a CPU's attempt at an in-kernel call reads and writes a row of several columns, as one SIMD pack.
#pragma once

#include <trispike/detail/form/form.hpp>
#include <trispike/detail/views/table.hpp>

// A GPU's compiler cannot hold SIMD vectors in a kernel's body, so its host code takes a column at a time.
#if !defined(__CUDACC__) && !defined(__HIPCC__) && !defined(SYCL_LANGUAGE_VERSION)
#include <trispike/detail/backend/simd_shuffles.hpp>
#define TRISPIKE_PACKS_IN_KERNELS
#endif

namespace trispike::detail {

template <class V, class Scalar>
[[gnu::always_inline]] inline V spread(const Scalar& value) {
  if constexpr (ComplexNumber<V>) {
    return {RealOf<V>(value.real()), RealOf<V>(value.imag())};
  } else {
    return V(value);
  }
}

/// `number` is a scalar, which is its own lane 0, or a pack.
template <class V, class Scalar>
[[gnu::always_inline]] inline void put_in_lane(V& number, [[maybe_unused]] int lane, const Scalar& entry) {
  if constexpr (std::is_same_v<V, Scalar>) {
    number = entry;
  } else if constexpr (RealNumber<Scalar>) {
    number.lanes[lane] = entry;
  } else {
    number.re.lanes[lane] = entry.real();
    number.im.lanes[lane] = entry.imag();
  }
}

template <class T>
[[gnu::always_inline]] inline bool is_same_in_all_columns(const Strided<T>& array) {
  return array.axis[0] == 0 && array.axis[1] == 0;
}

template <class Mask>
[[gnu::always_inline]] inline bool is_set(const Mask& mask, [[maybe_unused]] int lane) {
  if constexpr (std::is_same_v<Mask, bool>) {
    return mask;
  } else {
    return mask[lane];
  }
}

/// A bit for each of the first `count` lanes in which the mask is not set.
template <class Mask>
[[gnu::always_inline]] inline std::uint64_t unset_lanes(const Mask& mask, int count) {
  std::uint64_t lanes = 0;
  for (int lane = 0; !all(mask) && lane < count; ++lane) lanes |= std::uint64_t{!is_set(mask, lane)} << lane;
  return lanes;
}

/// Whether the entries of a row in these columns follow one another in memory.
template <int Lanes, class T>
[[gnu::always_inline]] inline bool are_neighbours(const Strided<T>& array, Index first, int count) {
  return array.axis[0] == 1 && (Lanes == 1 || array.axis[1] == Lanes || first % Lanes + count <= Lanes);
}

/// Moves one row of `count` neighbouring columns between an array and a number V. The primary template is for
/// a scalar V, and so for one column.
template <class V, int Lanes, class T, bool Whole>
class ColumnMover {
 public:
  static constexpr int width = 1;

  ColumnMover() = default;
  [[gnu::always_inline]] ColumnMover(const Strided<T>& array, Index first, int /*count*/)
      : rows_{array.at(column_coordinates<Lanes>(first).index, 0), array.row} {}

  [[gnu::always_inline]] V load(int row) const { return load_entry(rows_.first + row * rows_.stride); }
  [[gnu::always_inline]] void store(int row, const V& value, std::uint64_t failed) const {
    if ((failed & 1) == 0) rows_.set(row, value);
  }

 private:
  StridedRows<T> rows_;
};

#ifdef TRISPIKE_PACKS_IN_KERNELS
/// The ColumnMover for a pack. Lanes beyond the columns read as anything. `Whole` says that every lane has a
/// column, and that these are neighbours in memory.
template <class V, int Lanes, class T, bool Whole>
requires(sizeof(V) > sizeof(T)) class ColumnMover<V, Lanes, T, Whole> {
  using Scalar = std::remove_const_t<T>;
  using R = RealOf<Scalar>;

 public:
  static constexpr int width = sizeof(V) / sizeof(T);

  ColumnMover() = default;
  [[gnu::always_inline]] ColumnMover(const Strided<T>& array, Index first, int count)
      : array_(&array),
        origin_(array.at(column_coordinates<Lanes>(first).index, 0)),
        row_(array.row),
        first_(first),
        count_(count),
        is_dense_(are_neighbours<Lanes>(array, first, count)) {}

  [[gnu::always_inline]] V load(int row) const {
    if constexpr (RealNumber<Scalar>) {
      if (Whole || is_dense_) [[likely]]
        return window().load(origin_ + row * row_);
    }
    return gather(*array_, first_, count_, row);
  }

  /// `failed` has a bit for each column that must be left as it is.
  [[gnu::always_inline]] void store(int row, const V& value, std::uint64_t failed) const {
    if constexpr (RealNumber<Scalar>) {
      if ((Whole || is_dense_) && failed == 0) [[likely]]
        return window().store(origin_ + row * row_, value);
    }
    scatter(*array_, first_, count_, row, value, failed);
  }

 private:
  [[gnu::always_inline]] LaneWindow<R> window() const { return LaneWindow<R>({0, Whole ? width : count_}); }

  [[gnu::noinline]] static V gather(const Strided<T>& array, Index first, int count, int row) {
    V value = constant<V>(0);
    TRISPIKE_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      const Coordinates column = column_coordinates<Lanes>(first + smaller(lane, count - 1));
      put_in_lane(value, lane, load_entry(array.at(column.index, row)));
    }
    return value;
  }

  [[gnu::noinline]] static void scatter(const Strided<T>& array, Index first, int count, int row, V value,
                                        std::uint64_t failed) {
    for (int lane = 0; lane < count; ++lane) {
      if ((failed >> lane & 1) == 0)
        store_entry(array.at(column_coordinates<Lanes>(first + lane).index, row),
                    get_lane<Scalar, R>(value, lane));
    }
  }

  const Strided<T>* array_;
  T* origin_;
  Index row_, first_;
  int count_;
  bool is_dense_;
};
#endif

/// The rows that a form makes for `count` neighbouring columns. With `Whole`, every array
/// suits that kind of ColumnMover; but in a general form, a diagonal may also be the same in all columns.
template <class V, int Lanes, class Scalar, bool Whole, class AnyForm>
class ColumnRows {
  using Input = ColumnMover<V, Lanes, const Scalar, Whole>;

 public:
  static constexpr int width = Input::width;

  ColumnRows() = default;
  [[gnu::always_inline]] ColumnRows(const Arrays<Scalar>& arrays, const AnyForm& form, int rows, Index first,
                                    int count)
      : form_(&form),
        first_(first),
        count_(count),
        rows_(rows),
        a_{{arrays.a, first, count}},
        b_{{arrays.b, first, count}},
        c_{{arrays.c, first, count}},
        f_(arrays.f, first, count) {
    if constexpr (AnyForm::general) {
      describe(a_, form.a, arrays.a), describe(b_, form.b, arrays.b), describe(c_, form.c, arrays.c);
      for (int lane = 0; form.is_shifted() && lane < width; ++lane)
        put_in_lane(shift_, lane, form.shift_of(column_coordinates<Lanes>(column_of(lane))));
      if (form.is(Trait::Pinned)) pinned_ = form.pin.row;
    }
  }

  [[gnu::always_inline]] Row<V> row(int i) const {
    if constexpr (AnyForm::general) {
      if (goes_by_lanes_ || i == pinned_ || (form_->has_corners() && (i == 0 || i + 1 == rows_)))
        return row_by_lanes(i);
    }
    const V zero = constant<V>(0), b = b_.load(i);
    return {i > 0 ? a_.load(i) : zero, AnyForm::general ? V(b + shift_) : b,
            i + 1 < rows_ ? c_.load(i) : zero};
  }

  [[gnu::always_inline]] V rhs(int i) const {
    V f = f_.load(i);
    if constexpr (AnyForm::general) {
      for (int lane = 0; i == pinned_ && lane < width; ++lane) {
        if (form_->pinned_row(column_of(lane)) == i) put_in_lane(f, lane, Scalar(0));
      }
    }
    return f;
  }

 private:
  struct Diagonal {
    Input of_columns;
    const Scalar* of_all = nullptr;  ///< Not null if all columns have the same entries
    Index step = 0;

    [[gnu::always_inline]] V load(int i) const {
      return AnyForm::general && of_all != nullptr ? spread<V>(load_entry(of_all + i * step))
                                                   : of_columns.load(i);
    }
  };

  [[gnu::always_inline]] void describe(Diagonal& diagonal, const Source<Scalar>& source,
                                       const Strided<const Scalar>& array) {
    const bool is_constant = source.kind == SourceKind::constant;
    if (source.conjugated || !(is_constant || source.is_stored())) goes_by_lanes_ = true;
    if (is_constant) diagonal.of_all = &source.constant;
    if (source.is_stored() && is_same_in_all_columns(array))
      diagonal.of_all = array.data, diagonal.step = array.row;
  }

  /// Lanes beyond the columns repeat the last.
  [[gnu::always_inline]] Index column_of(int lane) const { return first_ + smaller(lane, count_ - 1); }

  [[gnu::noinline]] Row<V> row_by_lanes(int i) const {
    const AnyForm& form = *form_;
    Row<V> rows{constant<V>(0), constant<V>(1), constant<V>(0)};
    for (int lane = 0; lane < count_; ++lane) {
      const Index column = first_ + lane;
      if (form.pinned_row(column) == i) continue;
      const Coordinates system = column_coordinates<Lanes>(column);
      const Row<Scalar> own = form.row(form.place_of(system, column, rows_), form.shift_of(system), i);
      put_in_lane(rows.a, lane, own.a), put_in_lane(rows.b, lane, own.b), put_in_lane(rows.c, lane, own.c);
    }
    return rows;
  }

  const AnyForm* form_;
  Index first_;
  int count_, rows_;
  Diagonal a_, b_, c_;
  Input f_;
  V shift_ = constant<V>(0);
  Index pinned_ = -1;
  bool goes_by_lanes_ = false;  ///< For functors, real parts and conjugates
};

}  // namespace trispike::detail
