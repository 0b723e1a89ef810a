// What an analysis knows of each system, and the arrays that its kernels share.
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/rowwise/matrix_strips.hpp>

namespace trispike::detail {

/// The maximum of some non-negative doubles. Their bit patterns sort as they do, so an integer atomic finds
/// it, and the result does not depend on the order of the threads.
class RunningMax {
 public:
  /// NaN counts as infinite.
  TRISPIKE_INLINE static std::uint64_t key(double size) {
    return Kokkos::bit_cast<std::uint64_t>(size <= Limits<double>::max ? size
                                                                       : double{Limits<double>::infinity});
  }

  TRISPIKE_INLINE void see(double size) { see_key(key(size)); }
  TRISPIKE_INLINE void see_key(std::uint64_t other) { bits_ = other > bits_ ? other : bits_; }

  /// A million GPU threads may share one maximum, so each reads it first and skips a needless atomic. The
  /// maximum only grows, so a stale value does no harm.
  TRISPIKE_INLINE void merge_into(RunningMax& shared, const RowRange& range) const {
    if (range.is_whole()) return shared.see_key(bits_);
    if (bits_ > peek(&shared.bits_)) Kokkos::atomic_max(&shared.bits_, bits_);
  }

  TRISPIKE_INLINE double value() const { return Kokkos::bit_cast<double>(bits_); }
  TRISPIKE_INLINE std::uint64_t bits() const { return bits_; }

 private:
  std::uint64_t bits_ = 0;
};

/// A RunningMax for each system of a bundle.
template <class Bundle>
class LaneMaxima {
 public:
  TRISPIKE_INLINE explicit LaneMaxima(const Bundle& bundle) : bundle_(bundle) {
    bundle.for_each_lane([&](int lane, Index /*number*/) { bits_[lane] = 0; });
  }

  TRISPIKE_INLINE void see(int lane, double size) { see_key(lane, RunningMax::key(size)); }
  TRISPIKE_INLINE void see_key(int lane, std::uint64_t key) {
    bits_[lane] = key > bits_[lane] ? key : bits_[lane];
  }

  /// shared_of(number) gives the maximum of a whole system.
  template <class SharedOf>
  TRISPIKE_INLINE void merge_into(const SharedOf& shared_of) const {
    bundle_.for_each_lane([&](int lane, Index number) {
      RunningMax own;
      own.see_key(bits_[lane]);
      own.merge_into(*shared_of(number), bundle_);
    });
  }

 private:
  const Bundle& bundle_;
  std::uint64_t bits_[Bundle::most_lanes];
};

/// Row sums are stored divided by this unit, so that they cannot overflow.
inline constexpr double row_sum_unit = 8;

/// The norms of one system, and the state of its estimator and its refinement.
struct SystemNorms {
  RunningMax &row_sum, &x_norm, &backward_error;
  RunningMax& peak;  ///< The work vector's largest entry: the leading bits of its size, then its row
  Index& peak_row;
  double &estimate, &last_backward_error;
  bool &refining, &has_new_peak;
};

/// Each member of SystemNorms has an array of its own, since a kernel needs few of them, and those may be
/// more bytes than a short system has.
class NormArrays {
 public:
  TRISPIKE_INLINE static constexpr Index words_for(Index systems) { return 7 * systems + (systems + 3) / 4; }

  NormArrays(std::uint64_t* words, Index systems) : words_(words), systems_(systems) {}

  TRISPIKE_INLINE SystemNorms operator[](Index number) const {
    const auto maximum = [&](int array) -> RunningMax& { return in_array<RunningMax>(array)[number]; };
    return {maximum(0),
            maximum(1),
            maximum(2),
            maximum(3),
            in_array<Index>(4)[number],
            in_array<double>(5)[number],
            in_array<double>(6)[number],
            in_array<bool>(7)[number],
            in_array<bool>(7)[systems_ + number]};
  }

 private:
  template <class T>
  TRISPIKE_INLINE T* in_array(int array) const {
    return reinterpret_cast<T*>(words_ + array * systems_);
  }

  std::uint64_t* words_;
  Index systems_;
};

/// The arrays that all kernels of an analysis capture.
template <class Scalar>
struct AnalysisArrays {
  Systems systems;  ///< Its statuses are those of the latest solve
  bool rows_fastest;
  NormArrays norms;
  Strided<Scalar> work;
  Strided<RealOf<Scalar>> weights;

  template <class Bundle>
  TRISPIKE_INLINE void load_row_sums(const Bundle& bundle, RealOf<Scalar>* of_lanes) const {
    bundle.for_each_lane([&](int lane, Index number) {
      of_lanes[lane] = static_cast<RealOf<Scalar>>(norms[number].row_sum.value());
    });
  }

  template <class Exec, class Body>
  void for_each_bundle(const char* label, const Exec& exec, const Body& body) const {
    for_each_row_bundle(label, exec, systems, rows_fastest, body);
  }

  template <class Exec, class Body>
  void for_each_system(const char* label, const Exec& exec, const Body& body) const {
    for_each_item(label, exec, systems.count(), body);
  }
};

}  // namespace trispike::detail
