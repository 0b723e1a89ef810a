// Everything that is drawn for one case. The entries of its matrix and of f follow from these alone.
#pragma once

#include <cstdint>
#include <gallery/system.hpp>
#include <string>

namespace perf::seeded {

using Index = std::int64_t;

enum class Size { small, medium, large };
enum class Interface { solve, Plan, Factorisation, multiply, Analysis, c_solve, c_plan };
/// The kind of matrix, which Entries defines. `decaying` is D(s).
enum class Values { dominant, decaying, Poisson, random, m_matrix };
/// How the matrix is given to the library.
enum class Form { plain, symmetric, constant, diffusion, functor, bands, lapack_bands, blocks };
/// The function that is then applied to it.
enum class Change { none, periodic, transposed, shifted, ragged };

constexpr bool is_wide(Form form) {
  return form == Form::bands || form == Form::lapack_bands || form == Form::blocks;
}

/// Whether the pair is ever drawn. Each pair is a type of its own, and so takes time to compile.
constexpr bool takes(Form form, Change change) {
  switch (change) {
    case Change::none:
      return true;
    case Change::periodic:
      return form != Form::functor;
    case Change::transposed:
      return form == Form::plain || form == Form::bands;
    case Change::shifted:
      return form == Form::plain || form == Form::symmetric || form == Form::constant;
    default:
      return form == Form::plain;
  }
}

struct Case {
  int number = 0;
  Size size = Size::small;
  Interface interface = Interface::Plan;
  gallery::Kind scalar{};
  Values values = Values::dominant;
  double s = 0;  ///< Of D(s)
  Form form = Form::plain;
  Change change = Change::none;
  int below = 1, above = 1, block = 1;
  bool shared = false;  ///< Whether all systems have one matrix
  bool in_place = false;
  /// x is outer by rows by inner, the last fastest. So systems are contiguous if inner is 1, interleaved if
  /// outer is 1, and otherwise along the middle axis of a grid.
  Index outer = 1, rows = 0, inner = 1;
  Index halo = 0;  ///< The unused entries at each end of the rows, and of inner unless it is 1

  Index systems() const { return outer * inner; }
  bool is_from_c() const { return interface == Interface::c_solve || interface == Interface::c_plan; }
  /// Whether the condition number is below 10,000 at every size
  bool is_well_conditioned() const { return values != Values::Poisson && values != Values::random; }
  /// The arrays that hold the matrix, each with an entry or a block for every row
  int stored_diagonals() const;
  /// The diffusion form is real whatever x is.
  gallery::Kind matrix_scalar() const { return {scalar.single, scalar.complex && form != Form::diffusion}; }
  /// It matches itself as a regular expression.
  std::string name() const;
};

}  // namespace perf::seeded
