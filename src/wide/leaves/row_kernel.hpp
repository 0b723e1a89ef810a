// The kernel whose leaves are the matrix's rows.
#pragma once

#include "step_reader.hpp"
#include "tile.hpp"

namespace trispike::detail::wide::leaves {

/// A first pass keeps no seams, and a second one no bounds. So each has a kernel of its own, with fewer
/// registers.
template <class N, LeafTuning tuning, Pass pass>
struct RowKernel {
  static constexpr int K = tuning.size, S = tuning.steps, resident_teams = tuning.resident_teams;
  static constexpr bool often_idles = true;
  using Tree = ElementTree<N, tuning>;
  using Scratch = typename Tree::Scratch;
  using Source = SteppedMatrix<N, K, tuning.has_blocks>;
  static constexpr int leaf_rows = S * Source::step_rows;

  DissectedSystems<N> batch;
  Level<N, K> level;
  Source matrix;
  int lookahead;  ///< A team prefetches the tile that comes this many later.
  Grid grid{};
  ScratchPlan scratch_plan{};

  /// A team takes one tile. A loop over several would cost registers, which this kernel lacks.
  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int /*league*/) const {
    // The second pass runs backwards, to find the first pass's last tiles still in the cache.
    const auto tile_at = [&](int place) TRISPIKE_INLINE_LAMBDA {
      return Tile<N, tuning, Group>(group, memory, batch, level,
                                    prevent_hoisting(pass == Pass::Finish ? grid.teams - 1 - place : place));
    };
    const auto tile = tile_at(rank);
    if (!tile.open([&](Index system) TRISPIKE_INLINE_LAMBDA { return may_hold(system); }))
      return tile.connect(pass);
    OwnLeaf leaf{};
    if constexpr (tuning.is_staged) stage(group, tile);
    if (tile.has_leaf()) tile.tree.node(tile.id).element = reduce(tile, leaf);
    if (rank < grid.teams - lookahead) prefetch(tile_at(rank + lookahead));
    tile.solve(pass);
    if constexpr (pass != Pass::Reduce) store(group, tile_at(rank), leaf);
  }

 private:
  using OwnLeaf = Leaf<N, K, tuning.has_blocks, S>;
  using Reader = StepReader<N, K, tuning.has_blocks>;

  template <class AnyTile>
  TRISPIKE_INLINE Line line_of(const AnyTile& tile) const {
    return batch.dissected(tile.first_id + prevent_hoisting(tile.id.line));
  }

  TRISPIKE_INLINE bool may_hold(Index system) const {
    if (pass == Pass::Finish) return batch.outcomes[system] == Outcome::solved;
    const Line line = batch.dissected(system);
    if (line.steps == 0) return false;
    const Reader reader(matrix, batch.f, line, sampled_leaf * leaf_rows);
    bool is_wild = false;
    TRISPIKE_UNROLL
    for (int step = 0; step < sampled_steps; ++step)
      is_wild |= OwnLeaf::is_wild(OwnLeaf::scaled(reader.completed(step, reader.template read<false>(step))));
    return !is_wild;
  }

  template <class AnyTile>
  TRISPIKE_INLINE Element<N, K> reduce(const AnyTile& tile, OwnLeaf& leaf) const {
    const Reader reader(matrix, batch.f, line_of(tile), tile.leaf() * leaf_rows);
    Step<N, K> steps[S + 1];
    const auto read = [&](int step) TRISPIKE_INLINE_LAMBDA {
      if constexpr (tuning.is_staged) {
        if (step < S) steps[step] = reader.template read_staged<S>(step, tile.tree.node(tile.id).staged);
      } else {
        if (step < S) steps[step] = reader.template read<false>(step);
        if (step == S) steps[step] = reader.template read<true>(step);
      }
    };
    if constexpr (tuning.is_staged) {
      reader.template stage_corners<S>(tile.tree.node(tile.id).staged);
      steps[S] = reader.template read<true>(S);
    }
    TRISPIKE_UNROLL
    for (int step = 0; step < tuning.steps_ahead; ++step) read(step);
    Element<N, K> element = leaf.reduce(
        [&](int step) TRISPIKE_INLINE_LAMBDA {
          read(step + tuning.steps_ahead);
          return reader.completed(step, steps[step]);
        },
        [&](int step) { return reader.has(step); }, [](int /*step*/) { return nullptr; });
    if (pass == Pass::Finish) element.forget_bounds();
    return element;
  }

  /// As many threads as a leaf has rows copy their leaves together, with neighbouring threads on neighbouring
  /// rows. What a chain lacks becomes zero.
  template <class Group, class AnyTile>
  TRISPIKE_INLINE void stage(const Group& group, const AnyTile& tile) const {
    const int lane = tile.id.part % leaf_rows, first_leaf = tile.id.part - lane;
    if (tile.id.line < level.shape.lines && first_leaf < tile.tree.scratch.leaves[tile.id.line]) {
      const Line line = line_of(tile);
      const Index first = (tile.leaf() - lane) * leaf_rows + lane;
      const auto left = static_cast<int>(Kokkos::min(line.steps - first, Index{1} << 20));
      N* targets[leaf_rows];
      TRISPIKE_UNROLL
      for (int leaf = 0; leaf < leaf_rows; ++leaf)
        targets[leaf] = tile.tree.node({tile.id.line, first_leaf + leaf}).staged + lane;
      TRISPIKE_UNROLL
      for (int d = 0; d <= 2 * K + 1; ++d) {
        const bool is_f = d > 2 * K;
        const Diagonal<N>& diagonal = matrix.at[is_f ? 0 : d];
        const Strided<const N>& array = is_f ? batch.f.array : diagonal.array;
        const int distance = is_f ? 0 : d - K;
        const auto exists = [&](int leaf) {
          return both(leaf * leaf_rows + Kokkos::max(distance, 0) < left, leaf > 0 || first + distance >= 0);
        };
        if (!is_f && array.data == nullptr) {
          TRISPIKE_UNROLL
          for (int leaf = 0; leaf < leaf_rows; ++leaf)
            targets[leaf][d * leaf_rows] = exists(leaf) ? diagonal.constant : N(0);
          continue;
        }
        const N* source = array.at(line.at, first);
        TRISPIKE_UNROLL
        for (int leaf = 0; leaf < leaf_rows;
             ++leaf, source = prevent_hoisting(source + leaf_rows * array.row))
          start_copy_or_clear(targets[leaf] + d * leaf_rows, source, exists(leaf));
      }
    }
    finish_copies();
    group.barrier(compiled_traits.warp_threads);
  }

  /// Asks L2 for one row of a leaf. The threads of interleaved lines take different rows.
  template <class AnyTile>
  TRISPIKE_INLINE void prefetch(const AnyTile& tile) const {
    if (!can_prefetch || tile.id.line >= level.shape.lines || batch.systems.is_ragged()) return;
    const Line line = line_of(tile);
    const Index row = tile.leaf() * leaf_rows + (level.is_interleaved ? tile.id.line % leaf_rows : 0);
    if (row >= line.steps) return;
    prefetch_global(batch.f.at(line, row, 0));
    TRISPIKE_UNROLL
    for (const Diagonal<N>& diagonal : matrix.at) {
      if (diagonal.array.data != nullptr) prefetch_global(diagonal.array.at(line.at, row));
    }
  }

  /// Contiguous unknowns pass through scratch, so that neighbouring threads store neighbouring ones.
  template <class Group, class AnyTile>
  TRISPIKE_INLINE void store(const Group& group, const AnyTile& tile, const OwnLeaf& leaf) const {
    typename Tree::Parcel parcel{};
    if (tile.has_leaf()) {
      TRISPIKE_UNROLL
      for (int c = 0; c < K; ++c) parcel.x[0][c] = tile.tree.first_step(tile.id)[c];
      leaf.solve(parcel.x, tile.tree.first_step({tile.id.line, tile.id.part + 1}));
      const Line line = line_of(tile);
      const Index first = tile.leaf() * leaf_rows;
      parcel.destination = batch.x.at(line, first, 0);
      parcel.count =
          static_cast<int>(Kokkos::min(line.steps - first, Index{leaf_rows})) * K / Source::step_rows;
    }
    const auto deliver = [&](const typename Tree::Parcel& from, int k) TRISPIKE_INLINE_LAMBDA {
      const Vector<N>& x = batch.x;
      const Index offset = tuning.has_blocks ? k / K * x.array.row + k % K * x.component : k * x.array.row;
      if (k < from.count) store_global(from.destination + offset, N(from.x[k / K][k % K] + N(0)));
    };
    if (!tuning.is_staged && level.is_interleaved) {
      TRISPIKE_UNROLL
      for (int k = 0; k < S * K; ++k) deliver(parcel, k);
      return;
    }
    const int thread = group.rank();
    tile.tree.scratch.nodes[thread].solved.parcel = parcel;
    group.barrier();
    TRISPIKE_UNROLL
    for (int turn = 0; turn < S * K; ++turn) {
      const auto item = static_cast<unsigned>(turn * tuning.threads + thread);
      deliver(tile.tree.scratch.nodes[item / (S * K)].solved.parcel, static_cast<int>(item % (S * K)));
    }
  }
};

}  // namespace trispike::detail::wide::leaves
