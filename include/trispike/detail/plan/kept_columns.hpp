// What a Factorisation keeps of a narrow shared matrix: its factors, and those of its transpose.
#pragma once

#include <trispike/detail/plan/one_matrix_room.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
class KeptColumns {
  using Engine = one_matrix::Engine<Exec, Scalar>;
  using Room = OneMatrixRoom<Exec, Scalar>;

 public:
  /// The matrix and its transpose
  using Pair = std::optional<std::array<Stencil<Scalar>, 2>>;

  KeptColumns() = default;

  /// Factors the pair, and waits to learn whether the factors are certified. If not, it keeps nothing.
  KeptColumns(const Exec& exec, const Shape& shape, const Pair& matrices) {
    if (!matrices) return;
    const one_matrix::Factors wanted = factors_for((*matrices)[0], shape.rows());
    if (!Room::suits(shape, wanted.reach)) return;
    memory_ = decltype(memory_)(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::factors"),
                                2 * bytes_of(wanted));
    assign(exec, shape, matrices);
    if (!Engine::are_certified(exec, factors_)) *this = {};
  }

  /// Enqueues the factoring of another pair. If its factors do not fit the memory, none are kept.
  void assign(const Exec& exec, const Shape& shape, const Pair& matrices) {
    factors_ = {};
    if (!matrices) return;
    const one_matrix::Factors wanted = factors_for((*matrices)[0], shape.rows());
    if (!Room::suits(shape, wanted.reach) || 2 * bytes_of(wanted) > memory_.size()) return;
    factors_ = wanted;
    factors_.memory = memory_.data();
    Engine::factor(exec, *matrices, factors_);
  }

  explicit operator bool() const { return factors_.memory != nullptr; }
  std::size_t bytes() const { return memory_.size(); }

  Sharing sharing_for(const Shape& shape) const {
    if (!*this) return Sharing::none;
    return Room::are_worth_using(shape, factors_.reach) ? Sharing::certified : Sharing::kept;
  }

  one_matrix::Factors factors(Transpose transpose) const {
    one_matrix::Factors own = factors_;
    if (*this && transpose != Transpose::No) own.memory += bytes_of(own);
    return own;
  }

 private:
  static std::size_t bytes_of(const one_matrix::Factors& factors) {
    return Engine::factor_bytes(factors.rows, factors.reach, factors.is_real);
  }

  one_matrix::Factors factors_;
  Kokkos::View<char*, typename Exec::memory_space> memory_;
};

}  // namespace trispike::detail
