// The two entries that join a rank's rows to those of its neighbours.
#pragma once

#include <trispike/detail/form/form.hpp>
#include <trispike/detail/reduction/message_buffer.hpp>
#include <trispike/detail/reduction/ranks.hpp>

namespace trispike::detail {

/// The couplings are read as the corners that this rank's rows would have as a ring. If a diagonal is read
/// with an offset, as in a symmetric or transposed matrix, the entry so read belongs to the neighbouring
/// rank, and is sent there.
template <class Exec, class Scalar>
class Couplings {
 public:
  Couplings() = default;
  Couplings(const Exec& exec, Index systems, bool staged)
      : buffer_(exec, 4 * systems * sizeof(Scalar), staged) {}

  std::size_t bytes() const { return buffer_.bytes(); }

  template <class AnyForm>
  Corners<Scalar> find(const Exec& exec, Ranks& ranks, const Systems& systems, const AnyForm& form) const {
    static const std::string label = "trispike::couplings";
    const bool ring = form.is_periodic(), sends_a = form.a.offset != 0, sends_c = form.c.offset != 0;
    // Unless the system is a ring, its first a and its last c are not read.
    const bool reads_a = sends_a ? ranks.has_next(ring) : ranks.has_previous(ring),
               reads_c = sends_c ? ranks.has_previous(ring) : ranks.has_next(ring);
    const Index count = ranks.systems();
    Scalar *const first_a = buffer_.template for_kernels<Scalar>(), *const last_c = first_a + count;
    const Index to_send = 2 * count;
    for_each_item(
        label, exec, systems.count(), KOKKOS_LAMBDA(Index id) {
          const Coordinates system = systems.coordinates(id);
          const Index number = system.dot(systems.number_stride);
          const SystemOffsets place = form.place_of(system, number, systems.rows);
          first_a[number] = last_c[number] = Scalar(0);
          if (reads_a) first_a[number + (sends_a ? to_send : 0)] = form.corner_a(place);
          if (reads_c) last_c[number + (sends_c ? to_send : 0)] = form.corner_c(place);
        });
    if (sends_a || sends_c) {
      buffer_.template hand_to_mpi<Scalar>(exec, 4 * count);
      auto* const messages = reinterpret_cast<Scalar*>(buffer_.for_mpi());
      if (sends_a) ranks.pass_on(messages + to_send, messages, sizeof(Scalar), 1, ring);
      if (sends_c) ranks.pass_on(messages + count + to_send, messages + count, sizeof(Scalar), -1, ring);
      buffer_.template take_from_mpi<Scalar>(exec, 2 * count);
    }
    // Both couplings of a ring of two rows meet the same unknown, and may cancel.
    if (ring && ranks.total_rows() == 2) {
      Scalar *const kept = ranks.first_row() == 0 ? last_c : first_a, *const dropped = ranks.first_row() == 0
                                                                                           ? first_a
                                                                                           : last_c;
      for_each_item(
          label, exec, count, KOKKOS_LAMBDA(Index number) {
            kept[number] += dropped[number];
            dropped[number] = Scalar(0);
          });
    }
    return {first_a, last_c, sends_a || sends_c};
  }

 private:
  MessageBuffer<Exec> buffer_;
};

}  // namespace trispike::detail
