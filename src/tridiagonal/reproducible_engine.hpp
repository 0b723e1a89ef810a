// The kernels of Options::reproducible for one scalar type, TRISPIKE_SCALAR. The build compiles this file
// once for each.
#pragma once

#include <trispike/detail/dispatch/reproducible_engine.hpp>

#include "engine_members.hpp"

namespace trispike::detail {

#define TRISPIKE_INSTANTIATE_STRICT(Exec) template struct Engine<Exec, StrictOf<TRISPIKE_SCALAR>>;
TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE_STRICT)
TRISPIKE_FOR_HOST_SPACES(TRISPIKE_INSTANTIATE_STRICT)

}  // namespace trispike::detail
