// Copies some systems into the plain chains of chain_copy.hpp, and their solutions back. A thread takes a
// row.
#pragma once

#include <trispike/detail/backend/intrinsics.hpp>
#include <trispike/detail/wide/stage.hpp>

namespace trispike::detail::wide {

/// Some consecutive systems of a problem, and their copies.
template <class N>
struct CopiedLines {
  Problem<N> problem;
  Index longest;  ///< The copy of a longer system is the identity.
  Index first, lines;
  Stairs stairs;  ///< Of the copies
  Index steps;
  bool is_interleaved;  ///< Whether neighbouring threads take neighbouring systems
  Vector<N> entries;    ///< The first entry of each row
  Index entry_stride;
  Vector<N> f, x;
  Status* statuses;

  /// One row of a copy. A place holds one of the system's own steps, or a step of the identity.
  struct Row {
    Index slot, step;
    int within;
    Line line;
    int place, component;

    TRISPIKE_INLINE N* in(const Vector<N>& vector) const {
      return vector.at(line_of_slot(slot), step, within);
    }
  };

  TRISPIKE_INLINE Row row_at(Index item) const {
    const Index rows = steps * stairs.rows, inner = is_interleaved ? lines : rows;
    const Index slow = item / inner, fast = item - slow * inner, slot = is_interleaved ? fast : slow;
    const auto row = static_cast<int>(is_interleaved ? slow : fast);
    const int block = problem.matrix.rows();
    Line line = problem.line(first + slot);
    if (line.steps > longest) line.steps = 0;
    return {slot, row / stairs.rows, row % stairs.rows, line, row / block, row % block};
  }

  TRISPIKE_INLINE Index step_at(const Line& line, int place) const {
    if (!problem.matrix.is_ring) return place;
    return place % 2 == 0 ? place / 2 : line.steps - 1 - place / 2;
  }
};

template <class N>
struct CopyToChains : CopiedLines<N> {
  using Row = typename CopiedLines<N>::Row;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Row row = this->row_at(item);
    const Index step = this->step_at(row.line, row.place);
    const bool has_own_entries = this->entries.array.axis[0] != 0;
    if (const Outcome* const earlier = this->problem.leftovers.outcomes) {
      // The status of a copy is Ok only once that copy is solved.
      if (row.place == 0 && row.component == 0) this->statuses[row.slot] = Status::InvalidArgument;
      if (earlier[this->first + row.slot] == Outcome::solved && (row.slot > 0 || has_own_entries)) return;
    }
    const bool has_f = row.place < row.line.steps && step != row.line.pinned;
    store_entry(row.in(this->f),
                has_f ? load_entry(this->problem.f.at(row.line, step, row.component)) : N(0));
    if (row.slot == 0 || has_own_entries) copy_entries(row, step);
  }

 private:
  TRISPIKE_INLINE void copy_entries(const Row& row, Index step) const {
    const Matrix<N>& matrix = this->problem.matrix;
    const int block = matrix.rows(), reach = matrix.reach_in_steps();
    const int first_place = (static_cast<int>(row.step) * this->stairs.rows - this->stairs.below) / block;
    const bool exists = row.place < row.line.steps;
    N* out = row.in(this->entries);
    for (int place = first_place; place < first_place + this->stairs.width() / block; ++place) {
      const Index diagonal = matrix.diagonal_between(row.line, step, this->step_at(row.line, place));
      const bool is_held =
          exists && place >= 0 && place < row.line.steps && diagonal >= -reach && diagonal <= reach;
      for (int within = 0; within < block; ++within, out += this->entry_stride) {
        store_entry(out, is_held ? matrix.read_entry(row.line, step, row.component,
                                                     static_cast<int>(diagonal), within)
                                 : N(!exists && place == row.place && within == row.component ? 1 : 0));
      }
    }
  }
};

/// A system whose copy is not solved keeps its f.
template <class N>
struct DeliverFromChains : CopiedLines<N> {
  Outcome* outcomes;  ///< By the systems' ids

  KOKKOS_FUNCTION void operator()(Index item) const {
    const auto row = this->row_at(item);
    const Index id = this->first + row.slot, step = this->step_at(row.line, row.place);
    const Systems& systems = this->problem.systems;
    const bool leads = row.place == 0 && row.component == 0;
    if (this->problem.leftovers.outcomes != nullptr && this->statuses[row.slot] != Status::Ok) return;
    if (row.line.steps == 0 && systems.span_of(id).length > 0) {
      if (leads) outcomes[id] = Outcome::refused;
      return;
    }
    if (outcomes[id] != Outcome::solved) return;
    if (row.place < row.line.steps)
      store_entry(this->problem.x.at(row.line, step, row.component),
                  step == row.line.pinned ? N(0) : load_entry(row.in(this->x)));
    if (!leads) return;
    systems.status[systems.number(id)] =
        systems.span_of(id).length < 0 ? Status::InvalidArgument : Status::Ok;
  }
};

}  // namespace trispike::detail::wide
