// One rank's part in a solve of bands or blocks. Every rank gathers all tips, and solves for them itself.
#pragma once

#include <trispike/detail/plan/plan_state.hpp>
#include <trispike/detail/reduction/message_buffer.hpp>
#include <trispike/detail/reduction/ranks.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
class WideShare {
  using N = StrictOf<Scalar>;

 public:
  WideShare() = default;
  WideShare(const Exec& exec, const Shape& shape, int holders, bool staged) {
    const Index reach = stairs_of(shape).reach();
    edge_rows_ = {exec, 4 * shape.systems() * reach * stairs_of(shape).width() * sizeof(N), staged};
    // The tips of all ranks are the longest message.
    if (staged && !runs_on_host<Exec>)
      staged_ = decltype(staged_)(Kokkos::view_alloc(Kokkos::WithoutInitializing, "trispike::pinned_mailbox"),
                                  holders * shape.systems() * 2 * reach * (4 * reach + 3) * sizeof(N));
  }

  std::size_t bytes() const { return edge_rows_.bytes() + staged_.size(); }

  /// Solves this rank's share. This rank and at least one other must have rows.
  void solve(const Exec& exec, Ranks& ranks, const PlanState<Exec, Scalar>& plan, const WideOperands& matrix,
             const Operand& f, const Operand& x, const Subset& subset) {
    // Tips are exchanged by the systems' ids, so all ranks count the ids as if the last index were fastest.
    Operand order = lines_of(plan.shape, x);
    for (int axis = 0; axis < max_rank; ++axis)
      order.stride[axis] = axis == plan.shape.options.axis ? max_rank + 1 : max_rank - axis;
    auto problem =
        wide_problem<Scalar>(Indexing(plan.shape, order, subset), matrix, f, x, plan.status.data());
    const bool is_ring = std::exchange(problem.matrix.is_ring, false);
    problem.matrix.open_before = ranks.has_previous(is_ring);
    problem.matrix.open_after = ranks.has_next(is_ring);
    if (problem.matrix.is_pinned()) problem.matrix.pin.row -= ranks.first_row();
    if (problem.matrix.is_transposed || problem.matrix.is_symmetric)
      fetch_rows_beyond(exec, ranks, problem, is_ring);
    const wide::RankShare share{
        ranks.place(), ranks.holders(), is_ring,
        [&](wide::Joining how, std::span<char> array) { join(exec, ranks, how, array); }};
    wide::Engine<Exec, Scalar>::solve(exec, problem, plan.wide_settings(), plan.room(), nullptr, &share);
  }

 private:
  /// A transposed or symmetric matrix has entries that the neighbouring ranks store. So each rank passes its
  /// first and last rows on.
  void fetch_rows_beyond(const Exec& exec, Ranks& ranks, wide::Problem<N>& problem, bool is_ring) const {
    wide::Problem<N> edge = problem;
    edge.matrix.transpose();
    edge.matrix.is_shifted = edge.matrix.conjugated = edge.matrix.is_hermitian = false;
    edge.systems.rows = edge.matrix.reach_in_steps();
    const wide::Stairs stairs = problem.matrix.stairs(problem.systems.rows);
    const Index step = Index{stairs.rows} * stairs.width(), item = edge.systems.rows * step;
    const Index piece = item * ranks.systems(), *const extent = edge.systems.extent;
    // The pieces are this rank's first and last rows, and then the rows before and after those.
    const auto rows_in = [&]<class T>(T* memory, int index) {
      return Strided<T>{memory + index * piece, step, {item, item * extent[0], item * extent[0] * extent[1]}};
    };
    N* const memory = edge_rows_.template for_kernels<N>();
    for (int side = 0; side < 2; ++side) {
      edge.matrix.open_before = side == 0 && problem.matrix.open_before && !problem.matrix.is_symmetric;
      edge.matrix.open_after = side == 1 && problem.matrix.open_after;
      wide::Engine<Exec, Scalar>::copy(exec, edge, stairs, false, rows_in(memory, side), 1);
      for (auto& part : edge.matrix.parts)
        part.origin += (problem.systems.rows - edge.systems.rows) * part.array.row;
      problem.matrix.beyond[side] = rows_in(static_cast<const N*>(memory), 2 + side);
    }
    edge_rows_.template hand_to_mpi<N>(exec, 2 * piece);
    auto* const messages = reinterpret_cast<N*>(edge_rows_.for_mpi());
    ranks.pass_on(messages + piece, messages + 2 * piece, static_cast<int>(item * sizeof(N)), 1, is_ring);
    ranks.pass_on(messages, messages + 3 * piece, static_cast<int>(item * sizeof(N)), -1, is_ring);
    edge_rows_.template take_from_mpi<N>(exec, 4 * piece);
  }

  void join(const Exec& exec, Ranks& ranks, wide::Joining how, std::span<char> array) const {
    const bool is_staged = staged_.is_allocated();
    const Kokkos::View<char*, typename Exec::memory_space> own(array.data(), array.size());
    const decltype(staged_) copy(staged_.data(), is_staged ? array.size() : 0);
    char* const message = is_staged ? copy.data() : own.data();
    if (is_staged) Kokkos::deep_copy(exec, copy, own);
    exec.fence("trispike::hand_to_mpi");
    if (how == wide::Joining::gather) ranks.gather_all(message, array.size());
    if (how == wide::Joining::any_bits) ranks.join_bits(message, array.size());
    if (how == wide::Joining::largest) ranks.keep_largest(message, array.size());
    if (is_staged) Kokkos::deep_copy(exec, own, copy);
  }

  MessageBuffer<Exec> edge_rows_;
  Kokkos::View<char*, Kokkos::SharedHostPinnedSpace> staged_;
};

}  // namespace trispike::detail
