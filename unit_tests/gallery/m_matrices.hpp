// Systems whose signs matter, and systems that have no solution. Their entries are real in every scalar type.
#pragma once

#include <functional>
#include <string>

#include "families.hpp"

namespace gallery {

/// Row i is row(i), rounded; f is zero.
System system_of(long n, Kind kind, const std::function<Row(long i)>& row, bool periodic = false);

/// Conductances from 10^-spread to 10^spread between neighbours, and a leak of this much of each row to the
/// ground. The matrix is dominant by rows. Without a leak it is singular, unless `grounded` at both ends.
System network(long n, Kind kind, double spread, double leak, bool grounded, bool periodic = false);

/// Electrons across a junction, by Scharfetter and Gummel's fluxes. The matrix is dominant by columns only.
/// x is the exact solution, which spans 16 decades.
System junction(Kind kind);

/// A step of drift and diffusion in which nothing crosses the ends, so each column sums to `leak`. Between
/// cells i and i + 1 the rates are 1 + drift(i) forwards and 1 - drift(i) backwards.
System drift_diffusion(long n, Kind kind, const std::function<double(long i)>& drift, double leak);

struct SingularSystem {
  std::string name;
  System system;
  long source;  ///< A row at which a point source has no solution
};

/// Singular matrices of about n rows, exactly so or to rounding; f is zero.
std::vector<SingularSystem> singular_systems(long n, Kind kind);

/// The solution of a chain by Gaussian elimination without pivoting, in long double.
std::vector<long double> wide_solution(const System& system);

/// max |x - exact| / exact in eps, over the entries of `exact` from `least` up.
double entrywise_error(const Vector& x, const std::vector<long double>& exact, double least, Kind kind);

}  // namespace gallery
