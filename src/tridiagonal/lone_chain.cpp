// The two attempts of a CPU's engine at a whole chain, for one system and without its panels.
#include <trispike/detail/plan/lone_chain.hpp>

// A device compiler's pass cannot hold the SIMD vectors of the engine's headers.
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
#include <trispike/detail/lean/cpu/exchanging_chains.hpp>
#include <trispike/detail/lean/cpu/one_system.hpp>
#include <trispike/detail/lean/cpu/whole_systems.hpp>

namespace trispike::detail {
namespace {

/// What the attempts ask about a problem. These answers are constants, so no code for others is compiled.
struct PlainProblem {
  static constexpr Elimination elimination = Elimination::diagonal_pivoting;
  struct {
    static constexpr bool is_diffusion() { return false; }
  } form;
};

/// Its blocks have one row, so no row is copied.
template <class Scalar>
struct PlainChain : StoredChain<Scalar, 1> {
  explicit PlainChain(const LoneChain<Scalar>& chain)
      : StoredChain<Scalar, 1>(static_cast<int>(chain.rows), {{chain.below, chain.stride},
                                                              {chain.diagonal, chain.stride},
                                                              {chain.above, chain.stride},
                                                              {chain.f, 1},
                                                              {chain.x, 1}}) {}

  static constexpr PlainProblem problem() { return {}; }
};

/// Hands out the state of a sweep apart from the arrays of its rows, so that the state can stay in registers.
template <class State>
struct SweepAllocator {
  State& state;
  BumpAllocator& rows;

  template <class T>
  T* allocate([[maybe_unused]] Index count) const {
    if constexpr (std::is_same_v<T, State>) {
      return &state;
    } else {
      return rows.allocate<T>(count);
    }
  }
};

template <class Scalar>
[[gnu::flatten]] bool solve_in_order(PlainChain<Scalar> chain, BumpAllocator memory) {
  LineFactors<Scalar> factors{};
  LineRhs<Scalar> rhs{};
  const SweepAllocator<LineFactors<Scalar>> for_factors{factors, memory};
  const SweepAllocator<LineRhs<Scalar>> for_rhs{rhs, memory};
  const int rows = chain.tile_rows();
  EndToEnd<PlainChain<Scalar>> solver(chain, {for_factors, 1, rows, false, false}, {for_rhs, 1, rows}, false);
  // Only a ring uses the guard.
  attempt_whole_systems(solver, 1, false, {PlainProblem::elimination, rows, false});
  return rhs.wanted;
}

template <class Scalar>
[[gnu::flatten]] bool solve_with_exchanges(PlainChain<Scalar> chain, BumpAllocator memory) {
  typename ExchangeArrays<Scalar, 1>::Line line{};
  bool is_unsolved = true;
  ExchangingChains(chain, {0, 1}, SweepAllocator<decltype(line)>{line, memory}).solve(&is_unsolved);
  return !is_unsolved;
}

}  // namespace

template <class Scalar>
bool LoneChain<Scalar>::solve() const {
  if (rows > most_rows) return false;
  const DefaultFloatModes modes(*this);
  // The second attempt keeps more of a row than the first.
  alignas(SweptRow<Scalar>) char memory[most_rows * sizeof(SweptRow<Scalar>)];
  const PlainChain<Scalar> chain(*this);
  return modes.computed_here(solve_in_order(chain, BumpAllocator(memory)) ||
                             solve_with_exchanges(chain, BumpAllocator(memory)));
}

template struct LoneChain<float>;
template struct LoneChain<double>;
template struct LoneChain<Kokkos::complex<float>>;
template struct LoneChain<Kokkos::complex<double>>;

}  // namespace trispike::detail
#endif
