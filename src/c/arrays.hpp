// What can be said of a trispike_array by itself.
#pragma once

#include <trispike/trispike.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "runtime.hpp"

namespace trispike::detail::c {

/// More elements than any memory holds, and few enough for sums of offsets in bytes not to overflow.
inline constexpr int64_t most_elements = int64_t{1} << 52;

inline bool is_too_large(int64_t count, int64_t stride) {
  int64_t product = 0;
  return stride > most_elements || __builtin_mul_overflow(count, stride, &product) || product > most_elements;
}

struct TypeFacts {
  const char* name;
  int bytes;
  int part;  ///< The type of its real part; or itself, if it is not complex
};

inline bool is_scalar_type(int type) { return type >= TRISPIKE_FLOAT && type <= TRISPIKE_COMPLEX_DOUBLE; }
inline bool is_real_type(int type) { return type == TRISPIKE_FLOAT || type == TRISPIKE_DOUBLE; }
inline bool is_integer_type(int type) { return type == TRISPIKE_INT32 || type == TRISPIKE_INT64; }

inline const TypeFacts& facts_of(int type) {
  static constexpr std::array<TypeFacts, TRISPIKE_INT64 + 1> all{
      {{"no known type", 0, 0},
       {"TRISPIKE_FLOAT", 4, TRISPIKE_FLOAT},
       {"TRISPIKE_DOUBLE", 8, TRISPIKE_DOUBLE},
       {"TRISPIKE_COMPLEX_FLOAT", 8, TRISPIKE_FLOAT},
       {"TRISPIKE_COMPLEX_DOUBLE", 16, TRISPIKE_DOUBLE},
       {"TRISPIKE_INT32", 4, TRISPIKE_INT32},
       {"TRISPIKE_INT64", 8, TRISPIKE_INT64}}};
  return all[type < 0 || type > TRISPIKE_INT64 ? 0 : type];
}

inline bool is_absent(const trispike_array& array) {
  return array.type == 0 && array.rank == 0 && array.data == nullptr;
}

/// The number of elements of an array that has been checked.
inline int64_t size_of(const trispike_array& array) {
  int64_t size = 1;
  for (int axis = 0; axis < array.rank; ++axis) size *= array.extents[axis];
  return size;
}

/// The offset of an element, which is counted with the last index fastest.
inline int64_t offset_of(const trispike_array& array, int64_t number) {
  int64_t offset = 0;
  for (int axis = array.rank - 1; axis > 0; --axis) {
    offset += number % array.extents[axis] * array.strides[axis];
    number /= array.extents[axis];
  }
  return array.rank == 0 ? 0 : offset + number * array.strides[0];
}

template <class T>
T* elements_of(const trispike_array& array) {
  return static_cast<T*>(const_cast<void*>(array.data));
}

/// An element of an array of integers in host memory, counted with the last index fastest.
inline int64_t integer_at(const trispike_array& array, int64_t number) {
  const int64_t offset = offset_of(array, number);
  return array.type == TRISPIKE_INT32 ? elements_of<int32_t>(array)[offset]
                                      : elements_of<int64_t>(array)[offset];
}

/// A GPU's kernels read a complex number in one piece, and need it aligned to its whole size.
inline int alignment_of(int type, bool on_device) {
  return facts_of(on_device ? type : facts_of(type).part).bytes;
}

inline bool is_aligned(const void* data, int alignment) {
  return (reinterpret_cast<std::uintptr_t>(data) & (alignment - 1)) == 0;
}

/// Throws unless the GPU, or else the host, can use the memory at an array's first element.
void check_place(const char* function, const char* name, const void* data, bool on_device);

/// Checks an array's rank, extents, strides and alignment. The caller checks its type first.
inline void check_array(const char* function, const char* name, const trispike_array& array, int least_rank,
                        int most_rank, bool on_device) {
  if (array.rank < least_rank || array.rank > most_rank)
    refuse(function, name, " has rank ", array.rank, ", but needs ", least_rank, " to ", most_rank);
  int64_t room = 1;
  bool is_empty = false;
  for (int axis = 0; axis < array.rank; ++axis) {
    const int64_t extent = array.extents[axis], stride = array.strides[axis];
    if (extent < 0 || is_too_large(room, extent))
      refuse(function, name, " has the extent ", extent, " along axis ", axis, ", which is out of range");
    if (stride < 0 || is_too_large(extent, stride))
      refuse(function, name, " has the stride ", stride, " along axis ", axis, ", which is out of range");
    room *= std::max<int64_t>(extent, 1);
    is_empty = is_empty || extent == 0;
  }
  if (is_empty || array.data == nullptr) return;
  if (const int alignment = alignment_of(array.type, on_device); !is_aligned(array.data, alignment))
    refuse(function, name, " is at ", array.data, ", which is not aligned to ", alignment, " bytes");
  if (has_device) check_place(function, name, array.data, on_device);
}

}  // namespace trispike::detail::c
