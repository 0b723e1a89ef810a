// Finds the norms and the residual of wide/residual.hpp for one whole system of real bands, with neighbouring
// rows in the lanes of packs.
#pragma once

#include <array>
#include <trispike/detail/wide/residual.hpp>

#include "../host_tuning.hpp"
#include "grouped_rows.hpp"

namespace trispike::detail::wide {

template <class R>
class GroupedResidual {
  using N = Strict<R>;
  using Lanes = OneLane<N>;
  using V = Pack<R>;
  using Group = lone::Groups<R>;
  static constexpr int width = Group::width, most_entries = 2 * widest_grouped_residual + 1;

 public:
  GroupedResidual(const Stage<N>& stage, const Runs<Lanes>& runs)
      : stage_(stage),
        runs_(runs),
        stairs_(stage.level().stairs),
        rows_(runs.span()),
        matrix_(stage.problem.matrix, stairs_, runs),
        f_(runs, stage.problem.f, false),
        change_(runs, stage.by_slot(stage.layout.change), true),
        unit_(units_of(stage, runs).value) {}

  /// Takes one of some equal shares of the rows.
  void measure(Index share, Index shares) const {
    const Index groups = Group::count(rows_);
    RowNorms<V> norms;
    for (Index group = groups * share / shares; group < groups * (share + 1) / shares; ++group) {
      const bool is_inner = group * width >= stairs_.below && (group + 1) * width + stairs_.above <= rows_;
      is_inner ? measure_group<true>(static_cast<int>(group), norms)
               : measure_group<false>(static_cast<int>(group), norms);
    }
    for (int lane = 0; lane < width; ++lane)
      norms.template report<PackLanes<N>>(lane, stage_.norms(runs_[0].slot), false);
  }

 private:
  template <bool IsInner>
  TRISPIKE_HOST_INLINE void measure_group(int group, RowNorms<V>& norms) const {
    const int first = group * width, count = IsInner ? width : std::min(width, rows_ - first);
    const bool is_refined = stage_.round.task == Task::refine;
    V f(0), entries[most_entries];
    N lines[width * most_entries];
    for (int lane = 0; lane < count; ++lane) {
      set_lane<R>(f, lane, f_.read(first + lane, 0));
      matrix_.prefetch(first + lane + prefetched_entries);
    }
    matrix_.read_diagonals(group, lines, entries);
    const auto pack_of = [&](std::size_t vector, int c) TRISPIKE_INLINE_LAMBDA {
      // A vector of the workspace is contiguous, since the chunk has one system.
      const R* const numbers = stage_.template in_work<const R>(vector);
      const int row = first - stairs_.below + c;
      return IsInner ? LaneWindow<R>::whole().load(numbers + row) : lone::pack_from(numbers, row, rows_);
    };
    const auto unknown = [&](int c) TRISPIKE_INLINE_LAMBDA {
      return std::array{!IsInner && stage_.shape().is_ring ? wrapped_candidate(first - stairs_.below + c)
                                                           : pack_of(stage_.layout.candidate, c),
                        is_refined ? pack_of(stage_.layout.change, c) : V(0)};
    };
    const V residual = norms.template see<AnyForm>({entries, 1}, stairs_.width(), stairs_.below, unknown, f,
                                                   unit_, stage_.round);
    for (int lane = 0; !is_refined && lane < count; ++lane)
      change_.write(first + lane, 0, residual.lanes[lane]);
  }

  V wrapped_candidate(int first) const {
    V pack;
    for (int lane = 0; lane < width; ++lane)
      set_lane<R>(pack, lane, candidate_entry(stage_, runs_[0].slot, runs_[0].line, first + lane));
    return pack;
  }

  const Stage<N>& stage_;
  const Runs<Lanes>& runs_;
  Stairs stairs_;
  int rows_;
  GroupedRows<R> matrix_;
  VectorRows<Lanes> f_, change_;
  V unit_;
};

}  // namespace trispike::detail::wide
