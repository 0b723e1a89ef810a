// What an analysis knows of each system, and the arrays that its kernels share.
#pragma once

#include <trispike/detail/rowwise/matrix_rows.hpp>

namespace trispike::detail {

/// The greatest of some sizes. Their bits are in their order, and a maximum is the same whoever comes first.
class Greatest {
 public:
  /// NaN counts as infinite.
  TRISPIKE_INLINE static std::uint64_t key(double size) {
    return Kokkos::bit_cast<std::uint64_t>(size <= Limits<double>::max ? size
                                                                       : double{Limits<double>::infinity});
  }

  TRISPIKE_INLINE void see(double size) { see_key(key(size)); }
  TRISPIKE_INLINE void see_key(std::uint64_t other) { bits_ = other > bits_ ? other : bits_; }

  /// A million GPU threads may share one maximum, so they look before they queue for it. It only grows, so a
  /// stale value does no harm; Kokkos's atomic_load would queue too, as it is a compare-and-swap.
  TRISPIKE_INLINE void merge_into(Greatest& shared) const {
    KOKKOS_IF_ON_DEVICE((if (bits_ <= static_cast<volatile std::uint64_t&>(shared.bits_)) return;))
    Kokkos::atomic_max(&shared.bits_, bits_);
  }

  TRISPIKE_INLINE double value() const { return Kokkos::bit_cast<double>(bits_); }
  TRISPIKE_INLINE std::uint64_t bits() const { return bits_; }

 private:
  std::uint64_t bits_ = 0;
};

/// Row sums are kept in this unit, so that they cannot overflow.
inline constexpr double row_sum_unit = 8;

struct Tally {
  Greatest row_sum, x_norm, backward_error;
  Greatest peak;  ///< Of the estimator's vector: the leading bits of a size, and then its row
  Index peak_row;
  double estimate;
  double last_backward_error;
  bool refining;
};

template <class Scalar>
struct Bench {
  Systems systems;  ///< Its statuses are those of the latest solve
  bool rows_fastest;
  Tally* tallies;
  Strided<Scalar> work;
  Strided<RealOf<Scalar>> weights;

  template <class Exec, class Body>
  void each_stretch(const char* label, const Exec& exec, const Body& body) const {
    for_each_row_range(label, exec, systems, rows_fastest, body);
  }

  template <class Exec, class Body>
  void each_system(const char* label, const Exec& exec, const Body& body) const {
    for_each_item(label, exec, systems.count(), body);
  }
};

}  // namespace trispike::detail
