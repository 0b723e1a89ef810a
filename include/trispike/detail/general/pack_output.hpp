// The output of a tile whose one line is a pack. Each lane of the pack is a line of a plain output.
#pragma once

#include <trispike/detail/backend/simd_pack.hpp>
#include <trispike/detail/general/tile_output.hpp>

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
  Round round() const { return plain_.round(); }

  Mask live(int /*line*/) const {
    return mask_of([&](int i) { return plain_.live(i); });
  }
  Mask is_suspect(int /*line*/) const {
    return mask_of([&](int i) { return plain_.is_suspect(i); });
  }

  Flags first_pass_flags(int /*line*/) const {
    Flags flags(0);
    if (pass() != Pass::Finish) return flags;
    for (int i = 0; i < width; ++i) flags.lanes[i] = plain_.first_pass_flags(i);
    return flags;
  }

  void load_ends(int /*line*/, Ends<V>& ends) const {
    for (int i = 0; i < width; ++i) {
      Ends<Scalar> own;
      plain_.load_ends(i, own);
      set_lane<R>(ends, i, own);
    }
  }

  void store_tip(int /*line*/, Mask owned, const Tip<V>& tip, Flags flags) const {
    for (int i = 0; i < width; ++i) plain_.store_tip(i, owned[i], get_lane<Tip<Scalar>, R>(tip, i), flags[i]);
  }

  void store_status(int /*line*/, Mask owned, Flags flags) const {
    for (int i = 0; i < width; ++i) plain_.store_status(i, owned[i], flags[i]);
  }

  void add_faults(int /*line*/, Flags faults) const {
    for (int i = 0; i < width; ++i) plain_.add_faults(i, faults[i]);
  }

 private:
  template <class Test>
  static Mask mask_of(const Test& test) {
    Mask mask(false);
    for (int i = 0; i < width; ++i) mask.lanes[i] = test(i) ? -1 : 0;
    return mask;
  }

  const TileOutput<Scalar>& plain_;
};

}  // namespace trispike::detail
