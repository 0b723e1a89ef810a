// The top level of the merge tree, whose tiles are ranks: tips go to their systems' owners, and ends come
// back.
#pragma once

#include <trispike/detail/launch/levels.hpp>
#include <trispike/detail/mpi/mailbox.hpp>
#include <trispike/detail/mpi/ranks.hpp>

namespace trispike::detail {

template <class Exec, class Scalar>
class RankLevel {
 public:
  struct Reply {
    Ends<Scalar> ends, probe_ends;
    unsigned flags;
  };

  RankLevel() = default;
  RankLevel(const Exec& exec, const Ranks& ranks, Index systems, bool staged)
      : tips_(exec, systems * sizeof(Record<Scalar>), false),
        levels_(exec,
                ranks.owned().count > 0 ? Levels<Scalar>::bytes(ranks.owned().count, ranks.holders(), 0) +
                                              host_reduction_bytes<Scalar>(
                                                  ranks.owned().count, ranks.holders(), host_threads(exec))
                                        : 0,
                false),
        own_(exec, systems * sizeof(Record<Scalar>), staged),
        gathered_(exec, ranks.owned().count * ranks.holders() * sizeof(Record<Scalar>), staged) {}

  /// This rank's, by the systems' ids. Messages go by their numbers, since each rank has its own layout.
  Record<Scalar>* tips() const { return tips_.template for_kernels<Record<Scalar>>(); }
  std::size_t bytes() const { return tips_.bytes() + levels_.bytes() + own_.bytes() + gathered_.bytes(); }

  /// Turns the tips into ends, and writes the statuses of the systems that this rank owns.
  void solve(const Exec& exec, Ranks& ranks, const Systems& systems, Reduction reduction) const {
    static const std::string label = "trispike::sort_tips";
    Record<Scalar>*const own_tips = tips(), *const sent = own_.template for_kernels<Record<Scalar>>();
    const Reply* const replies = own_.template for_kernels<Reply>();
    const Index count = systems.count();

    for_each_item(
        label, exec, count, KOKKOS_LAMBDA(Index id) { sent[systems.number(id)] = own_tips[id]; });
    own_.template hand_to_mpi<Record<Scalar>>(exec, count);
    ranks.to_owners(own_.for_mpi(), gathered_.for_mpi(), sizeof(Record<Scalar>));
    if (const auto [first, owned] = ranks.owned(); owned > 0)
      solve_owned(exec, {ranks.total_rows(), {owned, 1, 1}, {1, 0, 0}, {}, systems.status + first},
                  ranks.holders(), reduction);
    ranks.from_owners(own_.for_mpi(), gathered_.for_mpi(), sizeof(Reply));
    own_.template take_from_mpi<Reply>(exec, count);
    for_each_item(
        label, exec, count, KOKKOS_LAMBDA(Index id) {
          const Reply& reply = replies[systems.number(id)];
          own_tips[id].ends() = reply.ends;
          own_tips[id].probe_ends() = reply.probe_ends;
          own_tips[id].flags = reply.flags;
        });
  }

  /// Public, as nvcc wants of a function that holds a kernel.
  void solve_owned(const Exec& exec, const Systems& owned, int holders, Reduction reduction) const {
    static const std::string label = "trispike::sort_owned_tips";
    const Index systems = owned.count(), count = systems * holders;
    const Levels<Scalar> levels({levels_.template for_kernels<char>(), levels_.bytes()}, systems, holders, 0);
    Record<Scalar>*const records = levels.lowest().records, *const received =
                                                                gathered_
                                                                    .template for_kernels<Record<Scalar>>();
    Reply* const replies = gathered_.template for_kernels<Reply>();

    gathered_.template take_from_mpi<Record<Scalar>>(exec, count);
    for_each_item(
        label, exec, count,
        KOKKOS_LAMBDA(Index i) { records[i] = received[i % holders * systems + i / holders]; });
    Engine<Exec, Scalar>::solve_levels(exec, owned, levels, reduction);
    for_each_item(
        label, exec, count, KOKKOS_LAMBDA(Index i) {
          replies[i % holders * systems + i / holders] = {records[i].ends(), records[i].probe_ends(),
                                                          records[i].flags};
        });
    gathered_.template hand_to_mpi<Reply>(exec, count);
  }

 private:
  Mailbox<Exec> tips_, levels_, own_, gathered_;
};

}  // namespace trispike::detail
