// A CPU's SIMD packs, with a run in each lane. They offer what OneLane does.
#pragma once

#include <trispike/detail/backend/simd_shuffles.hpp>
#include <trispike/detail/core/entries.hpp>
#include <trispike/detail/core/strict.hpp>
#include <trispike/detail/wide/tuning.hpp>

namespace trispike::detail::wide {

/// The address need not be valid.
TRISPIKE_HOST_INLINE void prefetch_to_second_cache(std::uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(performance-no-int-to-ptr)
}

template <class N>
struct PackLanes {
  using Number = N;
  using Scalar = PlainOf<N>;
  using R = RealOf<Scalar>;
  using V = PackOf<Scalar>;
  static constexpr int count = pack_width<R>;

  TRISPIKE_HOST_INLINE static N lane_of(const V& value, int lane) { return get_lane<N, R>(value, lane); }
  TRISPIKE_HOST_INLINE static RealOf<N> lane_of(const Pack<R>& value, int lane) requires ComplexNumber<N> {
    return value.lanes[lane];
  }
  TRISPIKE_HOST_INLINE static bool lane_of(const PackMask<R>& mask, int lane) { return mask[lane]; }
  TRISPIKE_HOST_INLINE static void set_lane(V& value, int lane, const N& number) {
    detail::set_lane<R>(value, lane, number);
  }
  TRISPIKE_HOST_INLINE static V in_all(const N& number) {
    return broadcast<V>(std::bit_cast<Scalar>(number));
  }
  TRISPIKE_HOST_INLINE static V in_all(const V& value) { return value; }

  class Offsets {
   public:
    template <class Function>
    void set(const Function& offset_of) {
      is_dense_ = is_uniform_ = true;
      for (int lane = 0; lane < count; ++lane) {
        offsets_[lane] = offset_of(lane);
        is_dense_ = is_dense_ && offsets_[lane] == offsets_[0] + lane;
        is_uniform_ = is_uniform_ && offsets_[lane] == offsets_[0];
      }
      const Index apart = offsets_[1] - offsets_[0];
      ahead_ = apart <= longest_prefetched_line ? count * apart : prefetched_entries;
    }

    Index operator[](int lane) const { return offsets_[lane]; }
    bool is_uniform() const { return is_uniform_; }

    TRISPIKE_HOST_INLINE V load(const N* numbers) const {
      const auto* const array = reinterpret_cast<const Scalar*>(numbers);
      if constexpr (RealNumber<Scalar>) {
        if (is_dense_) return LaneWindow<R>::whole().load(prefetched(array + offsets_[0]));
      }
      if (is_uniform_) return broadcast<V>(load_entry(array + offsets_[0]));
      // Consecutive calls take turns to ask for what each lane will read later.
      const auto address = reinterpret_cast<std::uintptr_t>(array);
      prefetch_to_second_cache(address +
                               (offsets_[address / sizeof(Scalar) % count] + ahead_) * sizeof(Scalar));
      return gather(array, std::make_index_sequence<count>{});
    }

    TRISPIKE_HOST_INLINE void store(N* array, const V& value) const {
      if constexpr (RealNumber<Scalar>) {
        if (is_dense_)
          return LaneWindow<R>::whole().store(prefetched(reinterpret_cast<Scalar*>(array) + offsets_[0]),
                                              value);
      }
      TRISPIKE_UNROLL
      for (int lane = 0; lane < count; ++lane) store_lane(array, value, lane);
    }

    TRISPIKE_HOST_INLINE void store_lane(N* array, const V& value, int lane) const {
      store_entry(array + offsets_[lane], lane_of(value, lane));
    }

   private:
    /// The next pack will want the vector after this one. A CPU's own prefetcher cannot follow so many
    /// rows at once.
    template <class T>
    TRISPIKE_HOST_INLINE static T* prefetched(T* vector) {
      prefetch_to_second_cache(reinterpret_cast<std::uintptr_t>(vector) + 2 * vector_bytes - 1);
      return vector;
    }

    template <std::size_t... Lane>
    TRISPIKE_HOST_INLINE V gather(const Scalar* array, std::index_sequence<Lane...> /*lanes*/) const {
      using Vector = typename Pack<R>::Vector;
      if constexpr (RealNumber<Scalar>) {
        return Vector{array[offsets_[Lane]]...};
      } else {
        return {Vector{load_entry(array + offsets_[Lane]).real()...},
                Vector{load_entry(array + offsets_[Lane]).imag()...}};
      }
    }

    Index offsets_[count], ahead_;
    bool is_dense_, is_uniform_;
  };
};

}  // namespace trispike::detail::wide
