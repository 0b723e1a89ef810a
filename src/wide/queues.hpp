// What a GPU's launches for one chunk keep in the workspace, to share out their steps.
#pragma once

#include <trispike/detail/wide/stage.hpp>

namespace trispike::detail::wide {

/// The steps that some system of a chunk needs. Bit i stands for round i. No bit is ever cleared, and each is
/// complete before the steps that depend on it, so all teams skip the same steps.
struct Agenda {
  enum Bit : unsigned char { deliver = 8, first_measure, always, repeat };
};

/// The counters and the agenda of one chunk. They lie in the workspace, and are reset before its first phase.
struct Queues {
  static constexpr int most = 64;

  struct Counters {
    Signal taken, done;
  };
  Counters of_launches[most];
  unsigned agenda;

  template <class N>
  TRISPIKE_INLINE static Queues& of(const Stage<N>& stage) {
    return *stage.template in_work<Queues>(stage.layout.queue);
  }
};

}  // namespace trispike::detail::wide
