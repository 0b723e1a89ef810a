// The level above a rank's own levels, whose tiles are ranks. Each system's records go to the rank that owns
// the system, which solves for them and replies.
#pragma once

#include <trispike/detail/reduction/level_stack.hpp>
#include <trispike/detail/reduction/message_buffer.hpp>
#include <trispike/detail/reduction/ranks.hpp>

#include <algorithm>

namespace trispike::detail {

/// What an engine gives the level of ranks.
template <class Reducer, class Exec>
concept RecordReducer = requires(const Reducer& reducer, const Exec& exec, const Systems& systems,
                                 const LevelStack& levels, typename Reducer::Record& record,
                                 typename Reducer::Reply reply) {
  { Reducer::limits() } -> std::same_as<LevelLimits>;
  // Solves the levels, whose lowest records are filled in, and writes the statuses.
  reducer.solve(exec, systems, levels);
  // In device code: the part of a solved record that its rank needs, and how that rank takes it in.
  { Reducer::reply_of(record) } -> std::same_as<typename Reducer::Reply>;
  Reducer::accept(reply, record);
  // Replies travel in the buffers of the records.
  requires sizeof(reply) <= sizeof(record);
};

template <class Exec, RecordReducer<Exec> Reducer>
class RankLevel {
 public:
  using Record = typename Reducer::Record;
  using Reply = typename Reducer::Reply;

  RankLevel() = default;
  RankLevel(const Exec& exec, const Ranks& ranks, Index systems, bool staged)
      : level_bytes_(level_bytes(exec, ranks.owned().count, ranks.holders())),
        records_(exec, systems * sizeof(Record), false),
        own_(exec, std::max<std::size_t>(systems * sizeof(Record), level_bytes_), staged),
        gathered_(exec, ranks.owned().count * ranks.holders() * sizeof(Record), staged) {}

  /// This rank's records, by the systems' ids. Messages go by the systems' numbers, since ids depend on the
  /// layout, which may differ between ranks.
  Record* records() const { return records_.template for_kernels<Record>(); }
  /// Room for a record of each system, which is free outside solve().
  const MessageBuffer<Exec>& spare_buffer() const { return own_; }
  std::size_t bytes() const { return records_.bytes() + own_.bytes() + gathered_.bytes(); }

  /// Solves for the records, and writes the statuses of the systems that this rank owns.
  void solve(const Exec& exec, Ranks& ranks, const Systems& systems, const Reducer& reducer) const {
    static const std::string label = "trispike::sort_tips";
    Record* const own_records = records();
    Record* const sent = own_.template for_kernels<Record>();
    const Reply* const replies = own_.template for_kernels<Reply>();
    const Index count = ranks.systems();

    // In the places that a subset leaves free, the owners solve its first system again.
    if (systems.count() < count)
      for_each_item(
          label, exec, count, KOKKOS_LAMBDA(Index number) { sent[number] = own_records[0]; });
    for_each_item(
        label, exec, systems.count(),
        KOKKOS_LAMBDA(Index id) { sent[systems.number(id)] = own_records[id]; });
    own_.template hand_to_mpi<Record>(exec, count);
    ranks.to_owners(own_.for_mpi(), gathered_.for_mpi(), sizeof(Record));
    if (const auto [first, owned] = ranks.owned(); owned > 0)
      solve_owned(exec, {ranks.total_rows(), {owned, 1, 1}, {1, 0, 0}, {}, systems.status + first},
                  ranks.holders(), reducer);
    ranks.from_owners(own_.for_mpi(), gathered_.for_mpi(), sizeof(Reply));
    own_.template take_from_mpi<Reply>(exec, count);
    for_each_item(
        label, exec, systems.count(),
        KOKKOS_LAMBDA(Index id) { Reducer::accept(replies[systems.number(id)], own_records[id]); });
  }

  /// This is public because nvcc requires it of a function that holds a kernel's lambda.
  void solve_owned(const Exec& exec, const Systems& owned, int holders, const Reducer& reducer) const {
    static const std::string label = "trispike::sort_owned_tips";
    const Index systems = owned.count(), count = systems * holders;
    // This rank's records have been sent, and its replies arrive only after the wait below.
    const LevelStack levels({own_.template for_kernels<char>(), level_bytes_}, Reducer::limits(), systems,
                            holders);
    auto* const lowest = static_cast<Record*>(levels[0].records);
    const Record* const received = gathered_.template for_kernels<Record>();
    Reply* const replies = gathered_.template for_kernels<Reply>();

    gathered_.template take_from_mpi<Record>(exec, count);
    for_each_item(
        label, exec, count,
        KOKKOS_LAMBDA(Index i) { lowest[i] = received[i % holders * systems + i / holders]; });
    reducer.solve(exec, owned, levels);
    for_each_item(
        label, exec, count, KOKKOS_LAMBDA(Index i) {
          replies[i % holders * systems + i / holders] = Reducer::reply_of(lowest[i]);
        });
    gathered_.template hand_to_mpi<Reply>(exec, count);
  }

 private:
  static std::size_t level_bytes(const Exec& exec, Index systems, int holders) {
    if (systems == 0) return 0;
    return LevelStack::bytes(Reducer::limits(), systems, holders) +
           LevelStack::host_scratch_bytes(Reducer::limits(), systems, holders, host_threads(exec));
  }

  std::size_t level_bytes_ = 0;
  MessageBuffer<Exec> records_, own_, gathered_;
};

}  // namespace trispike::detail
