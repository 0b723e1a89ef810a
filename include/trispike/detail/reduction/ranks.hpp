// Which rank holds which rows and owns which reduced systems, and every message between them.
#pragma once

#include <mpi.h>

#include <trispike/detail/arguments/checks.hpp>

#include <functional>
#include <initializer_list>
#include <vector>

namespace trispike::detail {

bool mpi_reads_device_memory();

/// A holder is a rank that has rows. Some holders are also owners: each solves the reduced systems of one
/// range of system numbers. Buffers hold items of a given size, by system number.
class Ranks {
 public:
  /// What must be the same on every rank.
  struct Term {
    const char* name;
    Index value;
  };
  struct Span {
    Index first = 0, count = 0;
  };

  Ranks(const CallNames& names, MPI_Comm communicator);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  /// Runs `step`. Throws on every rank if `step` throws on any, or if a term differs between them.
  void agree(const CallNames& names, const std::function<void()>& step,
             std::initializer_list<Term> terms = {});
  void distribute(Index rows, Index systems);

  Index first_row() const { return first_row_; }
  Index total_rows() const { return total_rows_; }
  Index systems() const { return systems_; }
  int holders() const { return holders_; }
  int place() const { return place_; }
  bool has_previous(bool ring) const { return ring || place_ > 0; }
  bool has_next(bool ring) const { return ring || place_ + 1 < holders_; }
  Span owned() const { return owned_; }
  double seconds() const { return seconds_; }

  // These are collective over the holders. `own` has an item for every system. `gathered` has the first
  // holder's items for the systems that this rank owns, then the second holder's, and so on.
  void to_owners(void* own, void* gathered, int item_bytes) { route(own, gathered, item_bytes, true); }
  void from_owners(void* own, void* gathered, int item_bytes) { route(own, gathered, item_bytes, false); }
  /// Sends to the next holder (step 1) or the previous (-1). If there is no holder to receive from,
  /// `received` stays as it is.
  void pass_on(const void* sent, void* received, int item_bytes, int step, bool ring);
  /// The array has an equal piece from each holder, of an equal number of bytes for each system.
  void gather_all(void* array, std::size_t bytes);
  /// The union of unsigned ints, and the maximum of 64-bit unsigned integers.
  void join_bits(void* array, std::size_t bytes);
  void keep_largest(void* array, std::size_t bytes);

  // These are collective over all ranks.
  bool any(bool own);
  void keep_worst(Status* statuses);

 private:
  template <class Calls>
  void timed(const Calls& calls);
  void route(void* own, void* gathered, int item_bytes, bool to_owners);
  Span span_of(int owner) const;
  int place_of(int owner) const;

  MPI_Comm all_ = MPI_COMM_NULL, of_holders_ = MPI_COMM_NULL;
  int rank_ = 0, size_ = 0;
  int place_ = 0, holders_ = 0, owners_ = 0;
  Index first_row_ = 0, total_rows_ = 0, systems_ = 0;
  Span owned_;
  std::vector<MPI_Request> requests_;
  double seconds_ = 0;
};

}  // namespace trispike::detail
