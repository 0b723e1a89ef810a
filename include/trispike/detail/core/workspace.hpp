// Hands out consecutive arrays of one block of memory. Code that lays arrays out is written once, for any
// of these allocators: a ByteCounter first finds the size that it needs.
#pragma once

#include <trispike/detail/core/compiler.hpp>

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace trispike::detail {

/// Counts the bytes that some arrays would take, and hands out null pointers.
class ByteCounter {
 public:
  template <class T>
  TRISPIKE_INLINE constexpr T* allocate(std::int64_t count) {
    reserve(count * sizeof(T), alignof(T));
    return nullptr;
  }
  /// Reserves this many bytes, and returns their offset in the block.
  TRISPIKE_INLINE constexpr std::size_t reserve(std::size_t bytes, std::size_t alignment) {
    const std::size_t start = (used_ + alignment - 1) / alignment * alignment;
    used_ = start + bytes;
    return start;
  }
  TRISPIKE_INLINE constexpr std::size_t used() const { return used_; }

 private:
  std::size_t used_ = 0;
};

/// Allocates without a bounds check, for device code, which cannot throw. The caller compares used() with the
/// size of the block.
class BumpAllocator {
 public:
  TRISPIKE_INLINE explicit BumpAllocator(char* memory) : memory_(memory) {}

  template <class T>
  TRISPIKE_INLINE T* allocate(std::int64_t count) {
    return reinterpret_cast<T*>(memory_ + counter_.reserve(count * sizeof(T), alignof(T)));
  }
  TRISPIKE_INLINE std::size_t used() const { return counter_.used(); }

 private:
  char* memory_;
  ByteCounter counter_;
};

/// For a plan's workspace. It throws std::length_error rather than hand out memory beyond the block.
class WorkspaceAllocator {
 public:
  WorkspaceAllocator(char* memory, std::size_t bytes) : memory_(memory), bytes_(bytes) {}

  template <class T>
  T* allocate(std::int64_t count) {
    const std::size_t start = counter_.reserve(count * sizeof(T), alignof(T));
    if (count > 0 && counter_.used() > bytes_)
      throw std::length_error("trispike: internal error: the workspace is too small");
    return count > 0 ? reinterpret_cast<T*>(memory_ + start) : nullptr;
  }
  std::size_t used() const { return counter_.used(); }

 private:
  char* memory_;
  std::size_t bytes_;
  ByteCounter counter_;
};

/// Records where a kernel's arrays start in team scratch. The offsets are computed on the host and passed as
/// arguments of the kernel, so they cost its threads no registers.
class ScratchPlan {
 public:
  template <class T>
  TRISPIKE_INLINE T* allocate(std::int64_t count) {
    assert(arrays_ < max_arrays);
    start_[arrays_++] = static_cast<int>(counter_.reserve(count * sizeof(T), alignof(T)));
    return nullptr;
  }
  std::size_t used() const { return counter_.used(); }

  /// Hands out the planned arrays, which must be asked for in the same order.
  struct Allocator {
    const ScratchPlan& plan;
    char* memory;
    int next = 0;

    template <class T>
    TRISPIKE_INLINE T* allocate([[maybe_unused]] std::int64_t count) {
      assert(next < plan.arrays_ && plan.start_[next] + count * sizeof(T) <= plan.counter_.used());
      return reinterpret_cast<T*>(memory + plan.start_[next++]);
    }
  };

 private:
  static constexpr int max_arrays = 8;

  ByteCounter counter_;
  int start_[max_arrays] = {};
  int arrays_ = 0;
};

/// Memory that is cut into equal slots, one for each thread.
struct HostScratch {
  /// The widest SIMD vector, and a cache line
  static constexpr std::size_t alignment = 64;

  char* memory = nullptr;
  std::size_t bytes = 0;

  TRISPIKE_INLINE static constexpr std::size_t rounded(std::size_t size) {
    return (size + alignment - 1) / alignment * alignment;
  }

  /// The memory that remains after the first `used` bytes.
  HostScratch after(std::size_t used) const {
    return rounded(used) < bytes ? HostScratch{memory + rounded(used), bytes - rounded(used)} : HostScratch{};
  }

  /// How many of these threads get a slot.
  int slots(std::size_t slot_bytes, int threads) const {
    return static_cast<int>(std::min<std::size_t>(threads, bytes / slot_bytes));
  }
};

}  // namespace trispike::detail
