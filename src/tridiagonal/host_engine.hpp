// The CPU's kernels for one scalar type, TRISPIKE_SCALAR. The build compiles this file once for each.
#pragma once

// The compiler's host and device passes must both see this header. Otherwise the file would enlist a
// FirstLaunch copy to symbols that its device code lacks.
#include <trispike/detail/backend/first_launch.hpp>

// A device compiler's pass would instantiate the shared algebra for SIMD vectors, which it cannot hold.
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
#include <trispike/detail/dispatch/cpu_engine.hpp>

#include "engine_members.hpp"

TRISPIKE_FOR_HOST_SPACES(TRISPIKE_INSTANTIATE)
#endif
