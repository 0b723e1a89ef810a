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

/// Implicit diffusion with a diffusivity of 1, and of 100 in one row. The matrix is dominant by columns only.
System diffusion_with_a_jump(long n, Kind kind, long row);

struct DrawnSystem {
  std::string name;
  System system;
  /// The ratio of the largest column scale to the least
  double column_span;
  /// Whether the contract promises each entry its digits. It does unless both signs may meet large spikes.
  bool keeps_digits;
};

/// A nonsingular M-matrix or its negative, and an f: the dominance, the scales of rows and columns, and the
/// shape and the signs of f all follow from the seed.
DrawnSystem random_m_system(long n, Kind kind, std::uint64_t seed, bool periodic);

/// The worst error in an entry of x, over what item 8 of the contract allows; so it is at most 1 if x passes.
/// It is infinite if f has one sign and an entry has the wrong one. Small entries count down to `column_span`
/// times 1e-280 of the largest (1e-30 in float), since those between them may be that much smaller.
double error_over_allowed(const System& system, const Vector& x, Kind kind, double column_span = 1);

struct SingularSystem {
  std::string name;
  System system;
  long source;  ///< A row at which a point source has no solution
};

/// Singular matrices of about n rows, exactly so or to rounding; f is zero.
std::vector<SingularSystem> singular_systems(long n, Kind kind);

/// The same with rows and columns scaled by small powers of two, so that neither sum to zero.
std::vector<SingularSystem> scaled_singular_systems(long n, Kind kind);

/// The solution of a chain or a ring by Gaussian elimination without pivoting, in long double.
std::vector<long double> wide_solution(const System& system);

/// max |x - exact| / exact in eps, over the entries of `exact` from `least` up.
double entrywise_error(const Vector& x, const std::vector<long double>& exact, double least, Kind kind);

}  // namespace gallery
