// Loops over the words of a front's rows on a CPU. A word is a pack with a run in each lane, or a single
// number. Neighbouring real numbers are then taken a pack at a time.
#pragma once

#include <trispike/detail/backend/simd_shuffles.hpp>
#include <trispike/detail/core/problem.hpp>
#include <trispike/detail/core/strict.hpp>

namespace trispike::detail::wide {

/// Calls function(i) for each i below `Count`, as a std::integral_constant.
template <int Count, class Function>
TRISPIKE_HOST_INLINE void unrolled(const Function& function) {
  const auto call_all = [&]<int... I>(std::integer_sequence<int, I...>) TRISPIKE_INLINE_LAMBDA {
    (function(std::integral_constant<int, I>()), ...);
  };
  call_all(std::make_integer_sequence<int, Count>());
}

template <class V>
struct OneWord {
  using Value = V;

  Index place;

  TRISPIKE_HOST_INLINE V of(const V* row) const { return row[place]; }
  TRISPIKE_HOST_INLINE V kept_of(const V* row) const {
    if constexpr (is_strict<V>) {
      return row[place];
    } else {
      return loaded_once(row[place]);
    }
  }
  TRISPIKE_HOST_INLINE void set(V* row, const V& value) const { row[place] = value; }
  TRISPIKE_HOST_INLINE static V spread(const V& factor) { return factor; }
};

template <class R>
struct PackOfWords {
  using Value = Pack<R>;

  Index place;

  TRISPIKE_HOST_INLINE Value of(const Strict<R>* row) const {
    return LaneWindow<R>::whole().load(&row[place].value);
  }
  TRISPIKE_HOST_INLINE Value kept_of(const Strict<R>* row) const { return loaded_once(of(row)); }
  TRISPIKE_HOST_INLINE void set(Strict<R>* row, const Value& value) const {
    LaneWindow<R>::whole().store(&row[place].value, value);
  }
  TRISPIKE_HOST_INLINE static Value spread(Strict<R> factor) { return Value(factor.value); }
};

/// Calls function(word) with a OneWord for each place.
template <class V, class Function>
TRISPIKE_HOST_INLINE void for_each_word(Index first, Index end, const Function& function) {
  for (; first < end; ++first) function(OneWord<V>{first});
}

/// The same, but with a PackOfWords for as many as it can. That rounds as single numbers do only with a fused
/// multiply-add.
template <class V, class Function>
TRISPIKE_HOST_INLINE void for_words(Index first, Index end, const Function& function) {
  if constexpr (is_strict<V> && RealNumber<V> && has_fused_multiply_add) {
    using R = typename Limits<V>::Precision;
    const Index packed_end = end - (std::max(end, first) - first) % pack_width<R>;
    for (Index place = first; place < packed_end; place += pack_width<R>) function(PackOfWords<R>{place});
    first = std::max(first, packed_end);
  }
  for_each_word<V>(first, end, function);
}

/// A few words would not repay the call of memset that the compiler makes of a plain loop.
template <class V>
TRISPIKE_HOST_INLINE void clear_words(V* word, int count) {
  for (V* const end = word + count; word != end; ++word) {
    *word = constant<V>(0);
    asm("" : "+r"(word));
  }
}

}  // namespace trispike::detail::wide
