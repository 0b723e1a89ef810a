// Views that one object alone may use.
#pragma once

#include <utility>

namespace trispike::detail {

/// Cannot be copied, and a move leaves a default State behind. Moving a View would share it instead.
template <class State>
class MoveOnly {
 public:
  MoveOnly() = default;
  MoveOnly(MoveOnly&& other) noexcept : state_(std::exchange(other.state_, {})) {}
  MoveOnly& operator=(MoveOnly&& other) noexcept {
    state_ = std::exchange(other.state_, {});
    return *this;
  }
  MoveOnly(const MoveOnly&) = delete;
  MoveOnly& operator=(const MoveOnly&) = delete;
  ~MoveOnly() = default;

  State& operator*() { return state_; }
  const State& operator*() const { return state_; }
  State* operator->() { return &state_; }
  const State* operator->() const { return &state_; }

 private:
  State state_;
};

}  // namespace trispike::detail
