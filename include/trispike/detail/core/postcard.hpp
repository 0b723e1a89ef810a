// The words in global memory by which teams talk. backend/signals.hpp reads and writes them.
#pragma once

#include <cstdint>

namespace trispike::detail {

using Signal = std::uint64_t;

/// Two words of a message, each beside one half of a stamp. A thread reads or writes eight bytes at once, so
/// a reader that finds the stamp has the words that were written with it.
struct alignas(16) Postcard {
  std::uint64_t halves[2];
};

}  // namespace trispike::detail
