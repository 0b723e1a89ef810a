/// @file
/// The constant that turns the fields, fluxes and inductances of this library into SI units of B.
#pragma once

namespace trispike {

/// The permeability of vacuum in H/m, by CODATA 2022. In vacuum, B = mu_0 H.
/// @ingroup elliptic
inline constexpr double mu_0 = 1.25663706127e-6;

}  // namespace trispike
