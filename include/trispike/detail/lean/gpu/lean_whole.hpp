// The lean stage on a GPU for a tile of whole systems, which needs no other team.
#pragma once

#include <trispike/detail/core/outcome.hpp>
#include <trispike/detail/lean/gpu/lean_tile.hpp>

namespace trispike::detail {

/// How many lines of a tile are left to the general stage.
enum class Refused { none, some, all };

template <class Scalar, int M, bool Staged, class AnyForm>
class LeanWhole {
  using Parts = LeanParts<Scalar, M, Staged, AnyForm, Exchange::whole>;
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

  /// Stores x and the status of each line that is certified. Unless all are, it leaves the outcomes of the
  /// lines, by their systems' ids, and ends with a barrier.
  template <class Group>
  TRISPIKE_INLINE Refused solve(const Group& group, const Problem<Scalar>& problem, const AnyForm& form,
                                const TileIndex& tile, Outcome* outcomes) const {
    const Access access{problem, form, staged_};
    LeanTile<Parts, Group> rows(group, tile.grid(), access, nodes_);
    const bool has_roots = rows.template reduce<true>(tile);
    if (!unlikely_branch(!has_roots)) {
      const bool some_refused = group.any(group.shape.lines, [&](int line) TRISPIKE_INLINE_LAMBDA {
        const Neighbours<Scalar> neighbours = Parts::Merge::close(rows.tree.root(line), form.has_corners());
        neighbours_[line] = neighbours;
        if (line >= tile.live_lines()) return false;
        store_lean_status<takes_lengths<AnyForm>>(problem.systems, tile.run(line).system);
        return !is_certified(neighbours.before);
      });
      rows.expand(tile, tile.origin(problem.arrays.x), neighbours_, AnyCallable{});
      if (!unlikely_branch(some_refused)) return Refused::none;
    }
    group.for_each(tile.live_lines(), [&](int line) {
      outcomes[tile.run(line).system] =
          has_roots && is_certified(neighbours_[line].before) ? Outcome::solved : Outcome::refused;
    });
    group.barrier();
    return has_roots ? Refused::some : Refused::all;
  }

 private:
  Neighbours<Scalar>* neighbours_;
  Scalar* staged_;
  Piece* nodes_;
};

}  // namespace trispike::detail
