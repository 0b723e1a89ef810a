// Memory that both kernels and MPI use.
#pragma once

#include <trispike/detail/launch/items.hpp>

namespace trispike::detail {

/// If it is staged, a GPU's memory has a pinned twin on the host, and MPI sees only that.
template <class Exec>
class Mailbox {
 public:
  using Memory = Kokkos::View<char*, typename Exec::memory_space>;

  Mailbox() = default;
  Mailbox(const Exec& exec, std::size_t bytes, bool staged)
      : memory_(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::mailbox"), bytes),
        twin_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "trispike::pinned_mailbox"),
              staged && !runs_on_host<Exec> ? bytes : 0) {}

  template <class T>
  T* for_kernels() const {
    return reinterpret_cast<T*>(memory_.data());
  }
  char* for_mpi() const { return has_twin() ? twin_.data() : memory_.data(); }
  std::size_t bytes() const { return memory_.size() + twin_.size(); }

  /// Waits until MPI can read this many items.
  template <class T>
  void hand_to_mpi(const Exec& exec, Index count) const {
    if (has_twin()) Kokkos::deep_copy(exec, first<T>(twin_, count), first<T>(memory_, count));
    exec.fence("trispike::hand_to_mpi");
  }

  template <class T>
  void take_from_mpi(const Exec& exec, Index count) const {
    if (has_twin()) Kokkos::deep_copy(exec, first<T>(memory_, count), first<T>(twin_, count));
  }

 private:
  bool has_twin() const { return twin_.extent(0) > 0; }

  template <class T, class View>
  static auto first(const View& view, Index count) {
    return Kokkos::subview(view, std::pair<std::size_t, std::size_t>(0, count * sizeof(T)));
  }

  Memory memory_;
  Kokkos::View<char*, Kokkos::SharedHostPinnedSpace> twin_;
};

}  // namespace trispike::detail
