// Who works on one run: a thread alone, or a team. Each number is computed by one thread, in one order, so a
// team gives the bits that a thread gives alone.
#pragma once

#include <trispike/detail/wide/slab.hpp>

namespace trispike::detail::wide {

/// Calls function(i) from `first` up to `end`. The loop is unrolled if its bounds are those of a fixed form.
template <class Known, class Function>
TRISPIKE_INLINE void repeat(int first, int end, const Function& function) {
  if constexpr (Known::is_fixed) {
#ifndef __clang__  // Clang unrolls these loops by itself, and warns where it is told to and cannot.
    TRISPIKE_UNROLL
#endif
    for (int i = first; i < end; ++i) function(i);
  } else {
    for (int i = first; i < end; ++i) function(i);
  }
}

/// Calls function(index), where the index is below `count`. A fixed form gets it as a constant, since
/// registers cannot be indexed.
template <class Known, class Function>
TRISPIKE_INLINE void at_index(int index, [[maybe_unused]] int count, const Function& function) {
  if constexpr (Known::is_fixed) {
    repeat<Known>(0, count, [&](int i) TRISPIKE_INLINE_LAMBDA {
      if (i == index) function(i);
    });
  } else {
    function(index);
  }
}

struct Alone {
  static constexpr bool is_serial = true;

  Index index;  ///< Of its share of the workspace

  template <class Function>
  TRISPIKE_INLINE static void for_each(int count, const Function& function) {
    for (int i = 0; i < count; ++i) function(i);
  }
  TRISPIKE_INLINE static void barrier() {}

  /// This thread's slab, which is one of `count`.
  template <class V>
  TRISPIKE_INLINE Slab<V> slab(char* memory, Index count, Index words) const {
    return Slab<V>::of(memory, index, count, words);
  }
  template <class V>
  TRISPIKE_INLINE Slab<V> front(char* memory, Index count, Index words) const {
    return slab<V>(memory, count, words);
  }
};

/// `Team` has for_each() and barrier(). Its slabs are contiguous, since its threads read neighbouring words.
template <class Team>
struct Together {
  static constexpr bool is_serial = false;

  const Team& team;
  Index index;
  char* scratch;  ///< Room for the front, or null

  template <class Function>
  TRISPIKE_INLINE void for_each(int count, const Function& function) const {
    team.for_each(count, function);
  }
  TRISPIKE_INLINE void barrier() const { team.barrier(); }

  template <class V>
  TRISPIKE_INLINE Slab<V> slab(char* memory, Index /*count*/, Index words) const {
    return {reinterpret_cast<V*>(memory) + index * words, 1};
  }
  template <class V>
  TRISPIKE_INLINE Slab<V> front(char* memory, Index count, Index words) const {
    return scratch != nullptr ? Slab<V>{reinterpret_cast<V*>(scratch), 1} : slab<V>(memory, count, words);
  }
};

/// Calls function(i) once for each i below `count`, in some thread of the workers.
template <class Known, class Workers, class Function>
TRISPIKE_INLINE void share_out([[maybe_unused]] const Workers& workers, int count, const Function& function) {
  if constexpr (Workers::is_serial) {
    repeat<Known>(0, count, function);
  } else {
    workers.for_each(count, function);
  }
}

/// Calls function(step, row) once for every row of some steps, in some thread of the workers.
template <class Known, class Workers, class Function>
TRISPIKE_INLINE void for_each_row([[maybe_unused]] const Workers& workers, int steps, int rows,
                                  const Function& function) {
  if constexpr (Workers::is_serial) {
    for (int step = 0; step < steps; ++step)
      repeat<Known>(0, rows, [&](int row) TRISPIKE_INLINE_LAMBDA { function(step, row); });
  } else {
    workers.for_each(steps * rows, [&](int i) TRISPIKE_INLINE_LAMBDA { function(i / rows, i % rows); });
  }
}

}  // namespace trispike::detail::wide
