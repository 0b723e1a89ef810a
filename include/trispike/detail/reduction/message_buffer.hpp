// Memory that both kernels and MPI use.
#pragma once

#include <trispike/detail/backend/parallel_loops.hpp>

namespace trispike::detail {

/// If the buffer is staged, its GPU memory has a copy in pinned host memory, and MPI sees only that copy.
template <class Exec>
class MessageBuffer {
 public:
  using Memory = Kokkos::View<char*, typename Exec::memory_space>;

  MessageBuffer() = default;
  MessageBuffer(const Exec& exec, std::size_t bytes, bool staged)
      : memory_(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::mailbox"), bytes),
        pinned_copy_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "trispike::pinned_mailbox"),
                     staged && !runs_on_host<Exec> ? bytes : 0) {}

  template <class T>
  T* for_kernels() const {
    return reinterpret_cast<T*>(memory_.data());
  }
  char* for_mpi() const { return is_staged() ? pinned_copy_.data() : memory_.data(); }
  std::size_t bytes() const { return memory_.size() + pinned_copy_.size(); }

  /// Waits until MPI can read this many items.
  template <class T>
  void hand_to_mpi(const Exec& exec, Index count) const {
    if (is_staged()) Kokkos::deep_copy(exec, first<T>(pinned_copy_, count), first<T>(memory_, count));
    exec.fence("trispike::hand_to_mpi");
  }

  template <class T>
  void take_from_mpi(const Exec& exec, Index count) const {
    if (is_staged()) Kokkos::deep_copy(exec, first<T>(memory_, count), first<T>(pinned_copy_, count));
  }

 private:
  bool is_staged() const { return pinned_copy_.extent(0) > 0; }

  template <class T, class View>
  static auto first(const View& view, Index count) {
    return Kokkos::subview(view, std::pair<std::size_t, std::size_t>(0, count * sizeof(T)));
  }

  Memory memory_;
  Kokkos::View<char*, Kokkos::SharedHostPinnedSpace> pinned_copy_;
};

}  // namespace trispike::detail
