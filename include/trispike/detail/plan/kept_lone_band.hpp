// What a Factorisation of one column keeps for a CPU's short cut: the factors of a real band, with exchanges
// if it needs them.
#pragma once

#include <trispike/detail/plan/lone_system.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
class KeptLoneBand {
 public:
  using Band = std::optional<wide::LoneBand<Scalar>>;

  KeptLoneBand() = default;

  /// Makes room for this matrix, if there is one.
  KeptLoneBand([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Band& band) {
    if constexpr (has_lone_bands<Exec, Scalar>) {
      if (const std::size_t needed = band ? band->bytes() : 0)
        memory_ = decltype(memory_)(
            Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::factors"), needed);
    }
  }

  /// Factors another matrix. No factors are kept if `band` is empty, or if they do not fit the memory.
  void assign([[maybe_unused]] const Band& band) {
    if constexpr (has_lone_bands<Exec, Scalar>) {
      has_factors_ = band && band->bytes() > 0 && band->bytes() <= bytes() && band->factor(memory_.data());
    }
  }

  std::size_t bytes() const { return memory_.size(); }

  /// Returns whether it has stored x.
  bool solves([[maybe_unused]] const Scalar* f, [[maybe_unused]] Scalar* x) const {
    if constexpr (has_lone_bands<Exec, Scalar>) {
      return has_factors_ && wide::LoneBand<Scalar>::solve_kept(f, x, memory_.data());
    } else {
      return false;
    }
  }

 private:
  Kokkos::View<char*, typename Exec::memory_space> memory_;
  bool has_factors_ = false;
};

}  // namespace trispike::detail
