// The state behind a plan. Copies of the plan share it, as copies of a View share their memory.
#pragma once

#include <trispike/detail/core/compiler.hpp>

#include <Kokkos_Macros.hpp>
#include <atomic>
#include <utility>

namespace trispike::detail {

/// Unlike a shared_ptr, it can be copied and destroyed in device code, which then leaves the state alone. So
/// a kernel can capture an object that holds one. Without a state of its own, it shows a default State.
template <class State>
class SharedState {
 public:
  SharedState() = default;
  template <class... Arguments>
  explicit SharedState(std::in_place_t /*tag*/, Arguments&&... arguments)
      : owned_(new Owned{State(std::forward<Arguments>(arguments)...)}) {}

  TRISPIKE_INLINE SharedState(const SharedState& other) : owned_(other.owned_) {
    KOKKOS_IF_ON_HOST((if (owned_ != nullptr)++ owned_->owners;))
  }
  TRISPIKE_INLINE SharedState(SharedState&& other) noexcept : owned_(other.owned_) { other.owned_ = nullptr; }
  TRISPIKE_INLINE SharedState& operator=(SharedState other) noexcept {
    Owned* const previous = owned_;
    owned_ = other.owned_;
    other.owned_ = previous;
    return *this;
  }
  TRISPIKE_INLINE ~SharedState() { KOKKOS_IF_ON_HOST((release();)) }

  explicit operator bool() const { return owned_ != nullptr; }
  State& operator*() const { return *operator->(); }
  State* operator->() const { return owned_ != nullptr ? &owned_->state : empty(); }

 private:
  struct Owned {
    State state;
    std::atomic<long> owners = 1;
  };

  /// If GCC inlines this, it warns that a second owner uses the freed state.
  [[gnu::noinline]] void release() {
    if (owned_ != nullptr && --owned_->owners == 0) delete owned_;
  }

  static State* empty() {
    if constexpr (std::is_default_constructible_v<State>) {
      static State none;
      return &none;
    } else {
      return nullptr;
    }
  }

  Owned* owned_ = nullptr;
};

}  // namespace trispike::detail
