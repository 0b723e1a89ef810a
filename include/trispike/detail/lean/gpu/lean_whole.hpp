// The lean stage on a GPU for a tile of whole systems, which needs no other team.
#pragma once

#include <trispike/detail/algebra/outcome.hpp>
#include <trispike/detail/lean/gpu/lean_tile.hpp>

namespace trispike::detail {

template <class Scalar, int M, bool Staged, class AnyForm>
class LeanWhole {
  using Parts = LeanParts<Scalar, M, Staged, AnyForm, false>;
  using Access = typename Parts::Access;
  using Piece = typename Parts::Tree::Piece;

 public:
  /// Takes the scratch for a team of this many threads. The tree takes the place of the staged matrix.
  template <class Allocator>
  TRISPIKE_INLINE LeanWhole(Allocator& allocator, TileShape shape, int threads)
      : neighbours_(allocator.template allocate<Neighbours<Scalar>>(shape.lines)),
        staged_(allocator.template allocate<Scalar>(Access::kept_words(threads))),
        nodes_(allocator.template allocate<Piece>(Kokkos::max(
            Parts::Tree::pieces_for(shape), Access::passing_words(threads) / size_ratio<Piece, Scalar>))) {}

  /// Stores x and the status of each line that is certified, and returns whether all are. If not, it leaves
  /// the outcomes of the lines, by their systems' ids, and ends with a barrier.
  template <class Group>
  TRISPIKE_INLINE bool solve(const Group& group, const Problem<Scalar>& problem, const AnyForm& form,
                             const TileIndex& tile, Outcome* outcomes) const {
    const Access access{problem, form, staged_};
    LeanTile<Parts, Group> rows(group, tile.grid(), access, nodes_);
    rows.reduce(tile);
    const bool some_refused = group.any(group.shape.lines, [&](int line) TRISPIKE_INLINE_LAMBDA {
      const Neighbours<Scalar> neighbours = Parts::Merge::close(rows.tree.root(line), form.has_corners());
      neighbours_[line] = neighbours;
      if (line >= tile.live_lines()) return false;
      store_lean_status<takes_lengths<AnyForm>>(problem.systems, tile.run(line).system);
      return !is_certified(neighbours.before);
    });
    const auto is_solved = [&](int line) { return is_certified(neighbours_[line].before); };
    if (!unlikely_branch(some_refused) || group.any(tile.live_lines(), is_solved))
      rows.expand(tile.origin(problem.arrays.x), neighbours_, AnyCallable{});
    if (!unlikely_branch(some_refused)) return true;
    group.for_each(tile.live_lines(), [&](int line) {
      outcomes[tile.run(line).system] = is_solved(line) ? Outcome::solved : Outcome::refused;
    });
    group.barrier();
    return false;
  }

 private:
  Neighbours<Scalar>* neighbours_;
  Scalar* staged_;
  Piece* nodes_;
};

}  // namespace trispike::detail
