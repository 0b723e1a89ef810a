// The outlet of a tile whose lines are packs: lane i of line l is line l W + i of a plain outlet.
#pragma once

#include <trispike/detail/backend/simd_pack.hpp>
#include <trispike/detail/tridiagonal/tile/tile_output.hpp>

namespace trispike::detail {

template <class Scalar>
class PackOutput {
  using R = RealOf<Scalar>;
  using V = PackOf<Scalar>;
  using Mask = PackMask<R>;
  using Flags = PackFlags<R>;
  static constexpr int width = pack_width<R>;

 public:
  explicit PackOutput(const TileOutput<Scalar>& plain) : plain_(plain) {}

  Pass pass() const { return plain_.pass(); }
  int head_rows() const { return plain_.head_rows(); }
  KeptFactors factors() const { return plain_.factors(); }

  Flags first_pass_flags(int line) const {
    Flags flags(0);
    if (pass() != Pass::Finish) return flags;
    for (int i = 0; i < width; ++i) flags.lanes[i] = plain_.first_pass_flags(line * width + i);
    return flags;
  }

  void load_ends(int line, Ends<V>& ends) const {
    for (int i = 0; i < width; ++i) {
      Ends<Scalar> own;
      plain_.load_ends(line * width + i, own);
      set_lane<R>(ends, i, own);
    }
  }

  void store_tip(int line, Mask owned, const Tip<V>& tip, Flags flags) const {
    for (int i = 0; i < width; ++i)
      plain_.store_tip(line * width + i, owned[i], get_lane<Tip<Scalar>, R>(tip, i), flags[i]);
  }

  void store_status(int line, Mask owned, Flags flags) const {
    for (int i = 0; i < width; ++i) plain_.store_status(line * width + i, owned[i], flags[i]);
  }

  void store_outcome(int line, Mask solved) const {
    for (int i = 0; i < width; ++i) plain_.store_outcome(line * width + i, solved[i]);
  }

  template <int M>
  void store_head(int line, Mask owned, int part, const Column<V, M>& spike) const {
    for (int i = 0; i < width; ++i)
      plain_.store_head(line * width + i, owned[i], part, get_lane<Column<Scalar, M>, R>(spike, i));
  }

  void mark_finished(int line, Mask finished) const {
    for (int i = 0; i < width; ++i) plain_.mark_finished(line * width + i, finished[i]);
  }

  void add_faults(int line, Flags faults, bool of_matrix = false) const {
    for (int i = 0; i < width; ++i) plain_.add_faults(line * width + i, faults[i], of_matrix);
  }

 private:
  const TileOutput<Scalar>& plain_;
};

}  // namespace trispike::detail
