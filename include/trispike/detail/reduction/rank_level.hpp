// The level above a rank's own levels, whose tiles are ranks. Each system's records go to the rank that owns
// the system, which solves for them and replies.
#pragma once

#include <trispike/detail/core/flags.hpp>
#include <trispike/detail/reduction/level_stack.hpp>
#include <trispike/detail/reduction/message_buffer.hpp>
#include <trispike/detail/reduction/raise_needs.hpp>
#include <trispike/detail/reduction/ranks.hpp>

#include <algorithm>

namespace trispike::detail {

/// What an engine gives the level of ranks.
template <class Reducer, class Exec>
concept RecordReducer = requires(const Reducer& reducer, const Exec& exec, const Systems& systems,
                                 const LevelStack& levels, typename Reducer::Record& record,
                                 typename Reducer::Reply reply, Round round, unsigned needs) {
  { Reducer::limits() } -> std::same_as<LevelLimits>;
  // Solves the levels, whose lowest records are filled in, and writes the statuses.
  reducer.solve(exec, systems, levels, round);
  // In device code: the part of a solved record that its rank needs, and how that rank takes it in.
  { Reducer::reply_of(record, needs) } -> std::same_as<typename Reducer::Reply>;
  { reply.needs } -> std::convertible_to<unsigned>;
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
        gathered_(exec, ranks.owned().count * ranks.holders() * sizeof(Record), staged),
        needs_(exec, Needs::word_count(systems) * sizeof(unsigned), true) {}

  /// This rank's records, by the systems' ids. Messages go by the systems' numbers, since ids depend on the
  /// layout, which may differ between ranks.
  Record* records() const { return records_.template for_kernels<Record>(); }
  Needs needs() const { return {needs_.template for_kernels<unsigned>()}; }
  std::size_t bytes() const { return records_.bytes() + own_.bytes() + gathered_.bytes() + needs_.bytes(); }

  /// Solves for the records, and writes the statuses of the systems that this rank owns. It returns the
  /// union of the systems' needs, which is the same on every rank. If that has Need::Rotate, all records
  /// keep their tips.
  unsigned solve(const Exec& exec, Ranks& ranks, const Systems& systems, const Reducer& reducer,
                 Round round) const {
    static const std::string label = "trispike::sort_tips";
    Record* const own_records = records();
    Record* const sent = own_.template for_kernels<Record>();
    const Reply* const replies = own_.template for_kernels<Reply>();
    const Index count = ranks.systems();
    const Needs own_needs = needs();

    // In the places that a subset leaves free, the owners solve its first system again.
    if (systems.count() < count)
      for_each_item(
          label, exec, count, KOKKOS_LAMBDA(Index number) { sent[number] = own_records[0]; });
    for_each_item(
        label, exec, systems.count(), KOKKOS_LAMBDA(Index id) {
          sent[systems.number(id)] = own_records[id];
          if (id == 0) own_needs.of_any() = 0;
        });
    own_.template hand_to_mpi<Record>(exec, count);
    ranks.to_owners(own_.for_mpi(), gathered_.for_mpi(), sizeof(Record));
    if (const auto [first, owned] = ranks.owned(); owned > 0)
      solve_owned(exec, {ranks.total_rows(), {owned, 1, 1}, {1, 0, 0}, {}, systems.status + first},
                  ranks.holders(), reducer, round);
    if (round == Round::ShiftTest) return 0;
    ranks.from_owners(own_.for_mpi(), gathered_.for_mpi(), sizeof(Reply));
    own_.template take_from_mpi<Reply>(exec, count);
    for_each_item(
        label, exec, systems.count(),
        KOKKOS_LAMBDA(Index id) { set_needs(own_needs, id, replies[systems.number(id)].needs); });
    const unsigned of_any = needs_of_any(exec);
    if (has(of_any, Need::Rotate)) return of_any;
    for_each_item(
        label, exec, systems.count(),
        KOKKOS_LAMBDA(Index id) { Reducer::accept(replies[systems.number(id)], own_records[id]); });
    return of_any;
  }

  /// Tells whether any rank has a suspect. If so, every system takes the shift test.
  bool agree_on_shift_test(const Exec& exec, Ranks& ranks, const Systems& systems) const {
    static const std::string label = "trispike::test_all";
    unsigned of_any = needs_of_any(exec);
    ranks.join_bits(&of_any, sizeof(of_any));
    if (!has(of_any, Need::ShiftTest)) return false;
    const Needs own_needs = needs();
    for_each_item(
        label, exec, systems.count(), KOKKOS_LAMBDA(Index id) { add_needs(own_needs, id, Need::ShiftTest); });
    return true;
  }

  /// This is public because nvcc requires it of a function that holds a kernel's lambda.
  void solve_owned(const Exec& exec, const Systems& owned, int holders, const Reducer& reducer,
                   Round round) const {
    static const std::string label = "trispike::sort_owned_tips";
    const Index systems = owned.count(), count = systems * holders;
    // This rank's records have been sent, and its replies arrive only after the wait below.
    const LevelStack levels({own_.template for_kernels<char>(), level_bytes_}, Reducer::limits(), systems,
                            holders);
    auto* const lowest = static_cast<Record*>(levels[0].records);
    const Record* const received = gathered_.template for_kernels<Record>();
    Reply* const replies = gathered_.template for_kernels<Reply>();
    const Needs owned_needs = levels.needs();

    gathered_.template take_from_mpi<Record>(exec, count);
    for_each_item(
        label, exec, count, KOKKOS_LAMBDA(Index i) {
          lowest[i] = received[i % holders * systems + i / holders];
          if (i < Needs::word_count(systems)) owned_needs.words[i] = Need::of(round);
        });
    reducer.solve(exec, owned, levels, round);
    for_each_item(
        label, exec, count, KOKKOS_LAMBDA(Index i) {
          replies[i % holders * systems + i / holders] =
              Reducer::reply_of(lowest[i], owned_needs.of(i / holders));
        });
    gathered_.template hand_to_mpi<Reply>(exec, count);
  }

 private:
  /// It waits for `exec`.
  unsigned needs_of_any(const Exec& exec) const {
    needs_.template hand_to_mpi<unsigned>(exec, 1);
    return *reinterpret_cast<const unsigned*>(needs_.for_mpi());
  }

  static std::size_t level_bytes(const Exec& exec, Index systems, int holders) {
    if (systems == 0) return 0;
    return LevelStack::bytes(Reducer::limits(), systems, holders) +
           LevelStack::host_scratch_bytes(Reducer::limits(), systems, holders, host_threads(exec));
  }

  std::size_t level_bytes_ = 0;
  MessageBuffer<Exec> records_, own_, gathered_, needs_;
};

}  // namespace trispike::detail
