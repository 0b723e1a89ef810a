// What the lean stage made of some rows. It holds no pivoting, rescaling or fallback, and writes x only
// where its certificate holds.
#pragma once

#include <cstdint>

namespace trispike::detail {

enum class Outcome : std::uint8_t {
  solved,    ///< x is stored.
  deferred,  ///< The rows are certified and have left their tip. A second lean pass stores x.
  refused,   ///< f is as it was, and the general stage takes the rows.
  hopeless   ///< The same for bands or blocks that need exchanges. A kernel that makes those may come first.
};

}  // namespace trispike::detail
