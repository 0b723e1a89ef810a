// Views that one object alone may use.
#pragma once

#include <utility>

namespace trispike::detail {

/// Cannot be copied, and a move leaves a default State behind. Moving a View would share it instead.
template <class State>
class Unique {
 public:
  Unique() = default;
  Unique(Unique&& other) noexcept : state_(std::exchange(other.state_, {})) {}
  Unique& operator=(Unique&& other) noexcept {
    state_ = std::exchange(other.state_, {});
    return *this;
  }
  Unique(const Unique&) = delete;
  Unique& operator=(const Unique&) = delete;
  ~Unique() = default;

  State& operator*() { return state_; }
  const State& operator*() const { return state_; }
  State* operator->() { return &state_; }
  const State* operator->() const { return &state_; }

 private:
  State state_;
};

}  // namespace trispike::detail
