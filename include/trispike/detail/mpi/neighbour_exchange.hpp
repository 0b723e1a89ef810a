// The reduced system over ranks, where spikes decay within every rank.
#pragma once

#include <trispike/detail/dispatch/engine.hpp>
#include <trispike/detail/general/record.hpp>
#include <trispike/detail/reduction/message_buffer.hpp>
#include <trispike/detail/reduction/ranks.hpp>

namespace trispike::detail {

/// The systems of a batch that their edges solve. Every rank gets the same answer.
enum class SolvedByEdges { all, some, none };

template <class Exec, class Scalar>
class NeighbourExchange {
  using Item = Edge<Scalar>;

 public:
  NeighbourExchange() = default;
  NeighbourExchange(const Exec& exec, Index systems, bool staged)
      : systems_(systems),
        edges_(exec, 4 * systems * sizeof(Item), staged),
        objections_(exec, systems * sizeof(unsigned), staged) {}

  std::size_t bytes() const { return edges_.bytes() + objections_.bytes(); }

  /// Exchanges edges with the two neighbours, and agrees with all ranks on the systems that the edges solve.
  /// The records stay as they are.
  SolvedByEdges exchange(const Exec& exec, Ranks& ranks, const Systems& systems, Record<Scalar>* records,
                         bool ring) const {
    EdgeKernels<Exec, Scalar>::find(exec, systems, records, for_kernels());
    edges_.template hand_to_mpi<Item>(exec, 4 * systems_);
    const Edges<Scalar> messages = edges_at(edges_.for_mpi());
    ranks.pass_on(messages.last, messages.before, sizeof(Item), 1, ring);
    ranks.pass_on(messages.first, messages.after, sizeof(Item), -1, ring);
    edges_.template take_from_mpi<Item>(exec, 2 * systems_);

    const Index objections = EdgeKernels<Exec, Scalar>::object(exec, systems, records, for_kernels());
    constexpr unsigned to_some = 1, to_all = 2;
    unsigned objects = flag_if(objections > 0, to_some) | flag_if(objections == systems.count(), to_all);
    ranks.join_bits(&objects, sizeof(objects));
    if (objects == 0) return SolvedByEdges::all;
    if (has(objects, to_all)) return SolvedByEdges::none;
    objections_.template hand_to_mpi<unsigned>(exec, systems_);
    ranks.join_bits(objections_.for_mpi(), systems_ * sizeof(unsigned));
    objections_.template take_from_mpi<unsigned>(exec, systems_);
    return SolvedByEdges::some;
  }

  /// Writes the ends into the records of the systems that the edges solve.
  void join(const Exec& exec, const Systems& systems, Record<Scalar>* records) const {
    EdgeKernels<Exec, Scalar>::join(exec, systems, records, for_kernels());
  }

 private:
  Edges<Scalar> edges_at(void* memory) const {
    auto* const start = static_cast<Item*>(memory);
    return {.first = start + 2 * systems_,
            .last = start + 3 * systems_,
            .before = start,
            .after = start + systems_,
            .objections = objections_.template for_kernels<unsigned>()};
  }
  Edges<Scalar> for_kernels() const { return edges_at(edges_.template for_kernels<Item>()); }

  Index systems_ = 0;
  MessageBuffer<Exec> edges_, objections_;
};

}  // namespace trispike::detail
