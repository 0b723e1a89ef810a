/// @file
/// Includes all of TriSpike's C++ interface, except the MPI and Kokkos Kernels components.
///
/// @namespace trispike
/// Tridiagonal solvers and elliptic integrals for Kokkos.
///
/// Everything in `trispike::detail` is private, and may change.
#pragma once

#include <trispike/analysis.hpp>
#include <trispike/banded.hpp>
#include <trispike/elliptic.hpp>
#include <trispike/factorisation.hpp>
#include <trispike/failure_log.hpp>
#include <trispike/in_kernel.hpp>
#include <trispike/matrix.hpp>
#include <trispike/multiply.hpp>
#include <trispike/options.hpp>
#include <trispike/plan.hpp>
#include <trispike/solve.hpp>
#include <trispike/status.hpp>
