// What the lean stage made of some rows. It holds no pivoting, rescaling or fallback, and writes x only
// where its certificate holds.
#pragma once

#include <cstdint>

namespace trispike::detail {

enum class Outcome : std::uint8_t {
  solved,    ///< x is stored.
  deferred,  ///< The rows are certified and have left their tip. A second lean pass stores x.
  refused    ///< Nothing is stored, and the general stage takes the rows.
};

}  // namespace trispike::detail
