// Elliptic integrals and the magnetic fields of loops and coils, on host and device. Needs Kokkos and nothing
// else of TriSpike.
#pragma once

#include <trispike/carlson.hpp>
#include <trispike/coil.hpp>
#include <trispike/complete_elliptic.hpp>
#include <trispike/current_loop.hpp>
#include <trispike/incomplete_elliptic.hpp>
