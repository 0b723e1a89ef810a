// A matrix that a kernel knows only by its kept factors.
#pragma once

#include <trispike/detail/form/form.hpp>

namespace trispike::detail {

/// The form of a replay kernel, which reads kept factors and never the matrix. It keeps only what the
/// original form does to f and x.
struct FactoredForm {
  static constexpr bool general = true;
  static constexpr EliminationSet eliminations = EliminationSet::all;

  struct Line {
    int terms;  ///< The pinned row, counted from the tile's start, or -1
  };
  struct Unread {
    TRISPIKE_INLINE static constexpr bool is_stored() { return false; }
  };
  Unread a, b, c;
  bool corners, diffusion;
  Index pinned;  ///< A row, or -1

  template <class AnyForm>
  explicit FactoredForm(const AnyForm& form)
      : corners(form.has_corners()), diffusion(form.is_diffusion()), pinned(form.pinned_row(0)) {}

  TRISPIKE_INLINE bool has_corners() const { return corners; }
  TRISPIKE_INLINE bool is_diffusion() const { return diffusion; }

  TRISPIKE_INLINE Line describe(const Coordinates& /*system*/, Index /*number*/, Index /*length*/,
                                Index first_row, int rows) const {
    return {pinned >= first_row && pinned < first_row + rows ? static_cast<int>(pinned - first_row) : -1};
  }

  template <class V, int M>
  TRISPIKE_INLINE void at_pin(V (&entries)[M], const int& pinned_in_tile, int first, int value) const {
    if (pinned >= 0) set_entry(entries, pinned_in_tile - first, value);
  }
};

template <class AnyForm>
inline constexpr bool is_factored = std::is_same_v<AnyForm, FactoredForm>;

}  // namespace trispike::detail
