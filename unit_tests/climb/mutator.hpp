// Makes random systems, and changes them at random.
#pragma once

#include "configuration.hpp"
#include "random.hpp"

namespace climb {

/// The rows that evolve. In a ring they may run past the last row to the first.
struct Window {
  long first, rows;
};

/// The rows more than one away from the window are (-1/4, 1, -1/4), and this is their f.
inline constexpr double padding_f = 0x1p-30;

class Mutator {
 public:
  Mutator(const Configuration& configuration, long rows, Window window, Random& random);

  gallery::System make();

  /// `system.x` should be near the solution: most changes of the matrix keep it, and derive f from it.
  void mutate(gallery::System& system);

  /// Changes every entry by a few ulps: the growth stays, and every rounding error is drawn anew.
  void jitter(gallery::System& system);

 private:
  using Number = gallery::Number;

  long wrapped(long row) const { return (row + rows_) % rows_; }
  long any_row() { return wrapped(window_.first + random_.below(window_.rows)); }
  Window any_run();
  Number any_phase();
  Number near_one(double distance);
  double any_distance();
  double any_magnitude();

  void change_entry(Number& entry, double size_nearby);
  void change_row(gallery::System& system, long row);
  void scale_rows(gallery::System& system, Window run, Number factor) const;
  void scale_columns(gallery::System& system, Window run, Number factor) const;
  void change_once(gallery::System& system);
  void settle(gallery::System& system, bool derive_f) const;

  gallery::Kind kind_;
  bool periodic_, m_matrices_;
  long rows_;
  Window window_;
  Random& random_;
  /// The exponent of the largest change of scale. Changes that do no harm pile up, and rows that have drifted
  /// far apart no longer interact; so most climbs keep this small.
  double reach_;
};

}  // namespace climb
