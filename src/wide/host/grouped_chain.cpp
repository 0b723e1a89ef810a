#include "grouped_chain.hpp"

// A device compiler's pass cannot hold SIMD vectors.
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
#include <memory>
#include <trispike/detail/wide/round_vectors.hpp>

#include "../host_tuning.hpp"
#include "../lone/elimination.hpp"
#include "grouped_residual.hpp"

namespace trispike::detail::wide {
namespace {

bool suits_groups(const Stairs& stairs, Way way) {
  const int reach = stairs.reach();
  if (stairs.rows > 1 || way == Way::rotations) return false;
  return way == Way::diagonal ? reach > widest_unrolled_band && reach <= widest_grouped_band
                              : reach >= narrowest_grouped_exchanges && reach <= widest_grouped_exchanges;
}

/// The rows of U, in `reach` numbers each. A group's packs overlap those of the next groups, whose rows have
/// their entries in other lanes there.
template <class R>
struct OverlappedUpper {
  using Group = lone::Groups<R>;

  int reach;
  Pack<R>* packs;

  Pack<R>* from(int group, int column) const {
    return packs + (Index{group} * reach + (column - group * Group::width));
  }

  /// Asks for the memory that a row adds.
  TRISPIKE_HOST_INLINE void prefetch(int row) const {
    const std::size_t bytes = reach * sizeof(R);
    for (std::size_t byte = 0; byte < bytes; byte += 64)
      prefetch_to_second_cache(reinterpret_cast<std::uintptr_t>(packs) + row * bytes + byte);
  }

  /// The groups must come in their order.
  TRISPIKE_HOST_INLINE void store(int group, const Pack<R>* given) const {
    Pack<R>* const own = from(group, group * Group::width);
    for (int c = 1; c < Group::width; ++c) own[c] = select(Group::rows(0) < Pack<R>(c), given[c], own[c]);
    for (int c = Group::width, end = c + reach; c < end; ++c) own[c] = loaded_once(given[c]);
  }
};

template <class R>
struct Arrays {
  lone::Elimination<R> elimination;
  Strict<R>* lines;  ///< For GroupedRows
  lone::GroupedVector<R> x;
  OverlappedUpper<R> upper;

  template <class Allocator>
  Arrays(Allocator& allocator, const Stairs& stairs, int rows, Way way)
      : elimination(allocator, rows, stairs.below, stairs.above, false),
        lines(allocator.template allocate<Strict<R>>(Index{pack_width<R>} * stairs.width())),
        x{allocator.template allocate<Pack<R>>(lone::Groups<R>::count(rows))},
        upper{elimination.reach_above(way),
              allocator.template allocate<Pack<R>>(
                  Index{lone::Groups<R>::count(rows)} * elimination.reach_above(way) + pack_width<R>)} {}

  static std::size_t bytes(const Stairs& stairs, int rows, Way way) {
    ByteCounter counter;
    Arrays(counter, stairs, rows, way);
    return counter.used();
  }
};

/// Does for one chain what a RunSolver does. It is also the owner that lone::Elimination::solve() asks for.
template <class R>
class ChainSolver {
  using N = Strict<R>;
  using Lanes = OneLane<N>;
  using V = Pack<R>;
  using Group = lone::Groups<R>;

 public:
  ChainSolver(const Stage<N>& stage, const Runs<Lanes>& runs, const Arrays<R>& arrays)
      : stage_(stage),
        runs_(runs),
        arrays_(arrays),
        matrix_(stage.problem.matrix, stage.level().stairs, runs) {}

  /// Returns whether it has reported the findings, and stored x or a candidate if there is one.
  bool solve() const {
    load_rhs();
    const unsigned found = stage_.round.way == Way::diagonal
                               ? arrays_.elimination.template solve<Way::diagonal>(*this, arrays_.x)
                               : arrays_.elimination.template solve<Way::exchanges>(*this, arrays_.x);
    if ((found & (Finding::ZeroPivot | Finding::Immoderate)) != 0) return false;
    stage_.findings(runs_[0].slot) |= found;
    if (is_hopeless(found)) return true;
    stage_.round.task == Task::refine ? add_correction(stage_, runs_, *this)
                                      : store_unknowns<true>(stage_, runs_, *this);
    return true;
  }

  /// As in a RunSolver, no zero is negative.
  template <class Function>
  void for_each_unknown(const Function& function) const {
    for (int row = 0, rows = runs_.span(); row < rows; ++row) function(row, 0, N(arrays_.x.at(row)) + N(0));
  }

  void load(int group, V* packs) const { matrix_.read_columns(group, arrays_.lines, packs); }
  void keep_scale(int /*group*/, const RowScale<V>& /*scale*/) const {}
  /// Prefetches that came all at once would hold up the elimination.
  TRISPIKE_HOST_INLINE void keep_pivot(int k, const lone::Pivot<R>& /*pivot*/) const {
    arrays_.upper.prefetch(k + prefetched_entries / 2);
    matrix_.prefetch(k + lead_);
  }
  TRISPIKE_HOST_INLINE void keep_rows(const lone::GroupedBand<R>& band, int group) const {
    arrays_.upper.store(group, band.from(group, group * Group::width));
  }
  OverlappedUpper<R> upper() const { return arrays_.upper; }

 private:
  void load_rhs() const {
    const VectorRows<Lanes> rhs = rhs_rows(stage_, runs_);
    const N unit = rhs_unit(stage_, runs_);
    const int rows = runs_.span();
    arrays_.x[Group::of(rows - 1)] = V(0);
    for (int row = 0; row < rows; ++row)
      set_lane<R>(arrays_.x[Group::of(row)], Group::lane_of(row), times(unit, rhs.read(row, 0)));
  }

  const Stage<N>& stage_;
  const Runs<Lanes>& runs_;
  Arrays<R> arrays_;
  GroupedRows<R> matrix_;
  int lead_ = 2 * stage_.level().stairs.below + prefetched_entries;
};

}  // namespace

template <class R>
std::size_t GroupedChain<R>::pool_bytes(Stairs stairs, Index steps) {
  std::size_t most = 0;
  for (const Way way : {Way::diagonal, Way::exchanges}) {
    if (suits_groups(stairs, way))
      most = std::max(most, Arrays<R>::bytes(stairs, static_cast<int>(steps), way) + alignof(Pack<R>));
  }
  return most;
}

template <class R>
bool GroupedChain<R>::solves(const Stage<Strict<R>>& stage, Index item) {
  const Round round = stage.round;
  const Stairs stairs = stage.level().stairs;
  const bool suits_round =
      round.task == Task::solve || (round.task == Task::refine && round.way == Way::exchanges);
  // Packs round as single numbers do only with a fused multiply-add. The diagonal way would scale a residual
  // twice.
  if (!has_fused_multiply_add || stage.layout.depth > 1 || !suits_groups(stairs, round.way) ||
      stage.problem.method == Method::Monotone || !suits_round)
    return false;
  const Runs<OneLane<Strict<R>>> runs(stage, item, Wanted::in_round);
  if (runs.is_empty()) return true;
  void* memory = stage.chunk.work + stage.layout.pool;
  std::size_t room = stage.layout.pool_bytes;
  if (std::align(alignof(Pack<R>), Arrays<R>::bytes(stairs, runs.span(), round.way), memory, room) == nullptr)
    return false;
  BumpAllocator allocator(static_cast<char*>(memory));
  return ChainSolver<R>(stage, runs, {allocator, stairs, runs.span(), round.way}).solve();
}

template <class R>
bool GroupedChain<R>::measures(const Stairs& stairs) {
  return has_fused_multiply_add && stairs.rows == 1 && stairs.reach() <= widest_grouped_residual;
}

template <class R>
void GroupedChain<R>::measure(const Stage<Strict<R>>& stage, Index share, Index shares) {
  const Runs<OneLane<Strict<R>>> runs(stage, 0, Wanted::measured);
  if (!runs.is_empty()) GroupedResidual<R>(stage, runs).measure(share, shares);
}

template struct GroupedChain<float>;
template struct GroupedChain<double>;

}  // namespace trispike::detail::wide
#endif
