// The reduced system over ranks, if the spikes of all systems decay within every rank.
#pragma once

#include <trispike/detail/dispatch/engine.hpp>
#include <trispike/detail/general/record.hpp>
#include <trispike/detail/reduction/message_buffer.hpp>
#include <trispike/detail/reduction/ranks.hpp>

namespace trispike::detail {

/// Solves for this rank's records by messages to its two neighbours. If some spike on some rank has not
/// decayed, it returns false on every rank, and the records are still to be solved for. `buffer` has a
/// record's room for each system.
template <class Exec, class Scalar>
bool solve_with_neighbours(const Exec& exec, Ranks& ranks, const Systems& systems, Record<Scalar>* records,
                           const MessageBuffer<Exec>& buffer, bool ring) {
  using Item = Edge<Scalar>;
  static_assert(4 * sizeof(Item) <= sizeof(Record<Scalar>));
  const Index count = ranks.systems();
  const auto edges_at = [&](void* memory) {
    auto* const start = static_cast<Item*>(memory);
    return Edges<Scalar>{
        .first = start + 2 * count, .last = start + 3 * count, .before = start, .after = start + count};
  };
  const Edges<Scalar> own = edges_at(buffer.template for_kernels<Item>()),
                      messages = edges_at(buffer.for_mpi());

  unsigned some_remain = EdgeKernels<Exec, Scalar>::find(exec, systems, records, own) ? 0 : 1;
  ranks.join_bits(&some_remain, sizeof(some_remain));
  if (some_remain != 0) return false;
  buffer.template hand_to_mpi<Item>(exec, 4 * count);
  ranks.pass_on(messages.last, messages.before, sizeof(Item), 1, ring);
  ranks.pass_on(messages.first, messages.after, sizeof(Item), -1, ring);
  buffer.template take_from_mpi<Item>(exec, 2 * count);
  EdgeKernels<Exec, Scalar>::join(exec, systems, records, own);
  return true;
}

}  // namespace trispike::detail
