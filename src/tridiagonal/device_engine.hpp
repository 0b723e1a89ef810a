// The GPU's kernels for one scalar type, TRISPIKE_SCALAR. The build compiles this file once for each.
#pragma once

#include <trispike/detail/dispatch/team_engine.hpp>

#include "engine_members.hpp"

TRISPIKE_FOR_DEVICE_SPACE(TRISPIKE_INSTANTIATE)
