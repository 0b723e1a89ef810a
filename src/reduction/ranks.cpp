#include <trispike/detail/reduction/ranks.hpp>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace trispike::detail {
namespace {

/// If each owner had fewer systems, a further message would cost more than the work that it shares out.
constexpr Index least_owned_systems = 32;

/// Counting whole items keeps a message's count below 2^31.
class ItemType {
 public:
  explicit ItemType(int bytes) {
    MPI_Type_contiguous(bytes, MPI_BYTE, &type_);
    MPI_Type_commit(&type_);
  }
  ItemType(const ItemType&) = delete;
  ItemType& operator=(const ItemType&) = delete;
  ~ItemType() { MPI_Type_free(&type_); }

  operator MPI_Datatype() const { return type_; }

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

bool mpi_is_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

struct Failure {
  bool of_arguments = false;
  std::string message;

  /// Throws the failure of rank `rank` on every rank.
  [[noreturn]] void spread(int rank, MPI_Comm communicator) {
    int header[] = {of_arguments, static_cast<int>(message.size())};
    MPI_Bcast(header, 2, MPI_INT, rank, communicator);
    message.resize(header[1]);
    MPI_Bcast(message.data(), header[1], MPI_CHAR, rank, communicator);
    message += " (on rank " + std::to_string(rank) + ")";
    if (header[0] != 0) throw std::invalid_argument(message);
    throw std::runtime_error(message);
  }
};

}  // namespace

// MPICH's MPIX_Query_cuda_support fails an assertion in some builds of version 3.4, so it is
// asked another way.
bool mpi_reads_device_memory() {
  [[maybe_unused]] int supported = 0;
  if (!mpi_is_running()) return false;
#if defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_GPU_SUPPORT_CUDA)
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported);
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_GPU_SUPPORT_HIP)
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &supported);
#elif defined(KOKKOS_ENABLE_SYCL) && defined(MPIX_GPU_SUPPORT_ZE)
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_ZE, &supported);
#elif defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT)
  supported = MPIX_Query_cuda_support();
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_ROCM_AWARE_SUPPORT)
  supported = MPIX_Query_rocm_support();
#endif
  return supported != 0;
}

Ranks::Ranks(const CallNames& names, MPI_Comm communicator) {
  const std::string function = names.function;
  if (!mpi_is_running()) throw std::invalid_argument(function + ": MPI is not initialised, or is finalised");
  if (communicator == MPI_COMM_NULL)
    throw std::invalid_argument(function + ": the communicator is MPI_COMM_NULL");
  int between_groups = 0;
  MPI_Comm_test_inter(communicator, &between_groups);
  if (between_groups != 0)
    throw std::invalid_argument(function + ": the communicator is an inter-communicator");
  if (MPI_Comm_dup(communicator, &all_) != MPI_SUCCESS)
    throw std::runtime_error(function + ": MPI_Comm_dup failed");
  // Whatever the user's handler is, a lost message must not pass for an answer.
  MPI_Comm_set_errhandler(all_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(all_, &rank_);
  MPI_Comm_size(all_, &size_);
}

Ranks::~Ranks() {
  for (MPI_Comm* own : {&of_holders_, &all_}) {
    if (*own != MPI_COMM_NULL && mpi_is_running()) MPI_Comm_free(own);
  }
}

template <class Calls>
void Ranks::timed(const Calls& calls) {
  const double start = MPI_Wtime();
  calls();
  seconds_ += MPI_Wtime() - start;
}

void Ranks::agree(const CallNames& names, const std::function<void()>& step,
                  std::initializer_list<Term> terms) {
  // The maxima give the lowest rank that failed, and the greatest and least value of each term.
  std::vector<Index> most{0};
  Failure failure;
  try {
    step();
  } catch (const std::exception& error) {
    failure = {dynamic_cast<const std::invalid_argument*>(&error) != nullptr, error.what()};
    most[0] = size_ - rank_;
  }
  for (const Term& term : terms) most.insert(most.end(), {term.value, ~term.value});
  timed([&] {
    MPI_Allreduce(MPI_IN_PLACE, most.data(), static_cast<int>(most.size()), MPI_INT64_T, MPI_MAX, all_);
  });
  if (most[0] > 0) failure.spread(size_ - static_cast<int>(most[0]), all_);
  for (const Index* range = most.data() + 1; const Term& term : terms) {
    if (range[0] != ~range[1]) {
      throw std::invalid_argument(std::string(names.function) + ": " + term.name +
                                  " must be the same on every rank, but is " + std::to_string(~range[1]) +
                                  " on one and " + std::to_string(range[0]) + " on another");
    }
    range += 2;
  }
}

void Ranks::distribute(Index rows, Index systems) {
  std::vector<Index> all_rows(size_);
  timed([&] {
    MPI_Allgather(&rows, 1, MPI_INT64_T, all_rows.data(), 1, MPI_INT64_T, all_);
    MPI_Comm_split(all_, rows > 0 ? 0 : MPI_UNDEFINED, rank_, &of_holders_);
  });
  first_row_ = std::reduce(all_rows.begin(), all_rows.begin() + rank_);
  total_rows_ = std::reduce(all_rows.begin(), all_rows.end());
  holders_ = size_ - static_cast<int>(std::count(all_rows.begin(), all_rows.end(), 0));
  systems_ = systems;
  if (rows == 0) return;
  MPI_Comm_rank(of_holders_, &place_);
  owners_ = static_cast<int>(std::clamp<Index>(systems / least_owned_systems, 1, holders_));
  for (int owner = 0; owner < owners_; ++owner) {
    if (place_of(owner) == place_) owned_ = span_of(owner);
  }
  requests_.reserve(holders_ + owners_);
}

Ranks::Span Ranks::span_of(int owner) const {
  const Index first = systems_ * owner / owners_;
  return {first, systems_ * (owner + 1) / owners_ - first};
}

/// An owner's place among the ranks that have rows. Owners lie far apart, so that few share a node's link.
int Ranks::place_of(int owner) const { return static_cast<int>(Index{owner} * holders_ / owners_); }

void Ranks::route(void* own, void* gathered, int item_bytes, bool to_owners) {
  const ItemType item(item_bytes);
  const auto post = [&](bool sends, void* buffer, Span span, int place) {
    char* start = static_cast<char*>(buffer) + span.first * item_bytes;
    const int count = static_cast<int>(span.count);
    MPI_Request* request = &requests_.emplace_back();
    sends ? MPI_Isend(start, count, item, place, 0, of_holders_, request)
          : MPI_Irecv(start, count, item, place, 0, of_holders_, request);
  };
  timed([&] {
    if (owners_ == 1) {
      const int count = static_cast<int>(systems_);
      to_owners ? MPI_Gather(own, count, item, gathered, count, item, 0, of_holders_)
                : MPI_Scatter(gathered, count, item, own, count, item, 0, of_holders_);
      return;
    }
    // Each rank starts with a different partner, so that they do not all call on the same one at once.
    requests_.clear();
    for (int turn = 0; turn < holders_ && owned_.count > 0; ++turn) {
      const int place = (place_ + turn) % holders_;
      post(!to_owners, gathered, {place * owned_.count, owned_.count}, place);
    }
    for (int turn = 0; turn < owners_; ++turn) {
      const int owner = (place_ + turn) % owners_;
      post(to_owners, own, span_of(owner), place_of(owner));
    }
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  });
}

void Ranks::pass_on(const void* sent, void* received, int item_bytes, int step, bool ring) {
  const auto neighbour = [&](int place) {
    return ring || (place >= 0 && place < holders_) ? (place + holders_) % holders_ : MPI_PROC_NULL;
  };
  const ItemType item(item_bytes);
  const int count = static_cast<int>(systems_), tag = 1;
  timed([&] {
    MPI_Sendrecv(sent, count, item, neighbour(place_ + step), tag, received, count, item,
                 neighbour(place_ - step), tag, of_holders_, MPI_STATUS_IGNORE);
  });
}

void Ranks::gather_all(void* array, std::size_t bytes) {
  const ItemType item(static_cast<int>(bytes / holders_ / systems_));
  timed([&] {
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, array, static_cast<int>(systems_), item, of_holders_);
  });
}

void Ranks::join_bits(void* array, std::size_t bytes) {
  timed([&] {
    MPI_Allreduce(MPI_IN_PLACE, array, static_cast<int>(bytes / sizeof(unsigned)), MPI_UNSIGNED, MPI_BOR,
                  of_holders_);
  });
}

void Ranks::keep_largest(void* array, std::size_t bytes) {
  timed([&] {
    MPI_Allreduce(MPI_IN_PLACE, array, static_cast<int>(bytes / sizeof(std::uint64_t)), MPI_UINT64_T, MPI_MAX,
                  of_holders_);
  });
}

bool Ranks::any(bool own) {
  timed([&] { MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_C_BOOL, MPI_LOR, all_); });
  return own;
}

void Ranks::keep_worst(Status* statuses) {
  timed([&] { MPI_Allreduce(MPI_IN_PLACE, statuses, static_cast<int>(systems_), MPI_INT, MPI_MAX, all_); });
}

}  // namespace trispike::detail
