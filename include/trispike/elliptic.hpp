/// @file
/// Includes the elliptic integrals and the magnetic fields of loops and coils.
#pragma once

#include <trispike/carlson.hpp>
#include <trispike/coil.hpp>
#include <trispike/complete_elliptic.hpp>
#include <trispike/current_loop.hpp>
#include <trispike/incomplete_elliptic.hpp>
#include <trispike/winding.hpp>
#include <trispike/wire.hpp>

/// @defgroup elliptic Elliptic integrals and coil fields
/// Special functions and magnetic fields, on the host and in kernels.
///
/// These functions need Kokkos and no compiled part of TriSpike. The manual's pages are @ref manual_elliptic
/// and @ref manual_coils.
///
/// @section scalar_calls Calls on numbers
/// An argument is a `float`, a `double` or an integer. The result is `float` if every argument is `float`,
/// and otherwise `double`; error bounds are in the eps of that type. These calls run on the host and in
/// kernels, and never throw. The result is NaN outside the domain, and infinite where an integral diverges. A
/// call does not compile under `-ffast-math`.
///
/// @section elementwise Calls on Views
/// Each function on numbers, except those with the suffix `f` for `float` and those of @ref wires "one
/// segment or arc", has an overload that takes an execution space instance first and Views for its results
/// last. The overload enqueues one kernel, and does not wait for it.
///
/// All Views of a call have the same rank and extents, may have any layouts, and must be accessible from the
/// execution space. Any input may instead be a number, which stands for every element. The results hold
/// `float` or `double`. The call works in `float` only if every input and result is `float`.
///
/// A result may be one of the inputs, but must not otherwise share an element with an input or with another
/// result. The call throws `std::invalid_argument`, before it writes anything, if extents differ or if it
/// finds such an overlap.
