// The result of the lean stage for some rows. That stage never pivots, scales or falls back on rotations, and
// stores x only where its certificate holds.
#pragma once

#include <cstdint>

namespace trispike::detail {

enum class Outcome : std::uint8_t {
  solved,    ///< x is stored.
  deferred,  ///< The rows are certified and have left their tip. A second lean pass stores x.
  refused,   ///< f is as it was, and the general stage takes the rows.
  hopeless   ///< Refused bands or blocks that need exchanges. A pivoting kernel may try them first.
};

}  // namespace trispike::detail
