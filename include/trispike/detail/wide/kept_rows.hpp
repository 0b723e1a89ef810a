// Keeps the factors of the diagonal way, as a front finds them. Level::kept_words() has their order.
#pragma once

#include <trispike/detail/wide/runs.hpp>

namespace trispike::detail::wide {

template <class Lanes>
class KeptRows {
  using N = typename Lanes::Number;
  using V = typename Lanes::V;

 public:
  TRISPIKE_INLINE KeptRows(const Stage<N>& stage, const Runs<Lanes>& runs, Index item)
      : stage_(stage), runs_(runs), item_(item), stairs_(stage.level().stairs) {}

  TRISPIKE_INLINE void keep_scale(int i, const RealOf<V>& scale) const {
    keep(i, stairs_.width(), from_real<V>(scale));
  }

  /// The row of unknown k, which is a step's pivot j.
  template <class Workers, class AnyFront>
  TRISPIKE_INLINE void keep_pivot_row(const Workers& workers, int k, int j, const AnyFront& front) const {
    const Slab<V> top = front.row(0), entries = front.entries(top);
    const V inverse = front.pivot_inverse();
    const int spike_word = front.spike_word();
    const Form form = stage_.form();
    const int main = stairs_.width() - 1 - form.upper_entries(j);
    workers.for_each(1 + form.upper_entries(j),
                     [&](int c) { keep(k, main + c, c == 0 ? inverse : entries[c]); });
    workers.for_each(form.pivot_spikes(),
                     [&](int s) { keep(k, stairs_.width() + 1 + s, top[spike_word + s]); });
  }

  /// Keeps the entry that the front's row r, or its border row -1 - r, has for unknown k.
  TRISPIKE_INLINE void keep_multiplier(int k, int j, int r, const V& entry) const {
    if (r < 0) return keep(k, stairs_.width() + stairs_.above - r, entry);
    const bool is_of_this_step = j + r >= stairs_.below;
    keep(k + r, is_of_this_step ? j : stairs_.rows == 1 ? stairs_.below - r : j + stairs_.rows, entry);
  }

 private:
  TRISPIKE_APART void keep(int i, int word, V value) const {
    if (i < 0 || i >= runs_.span() * stairs_.rows) return;
    const Index place = Index{i} * stage_.level().kept_words() + word;
    if (!stage_.shape().shares_factors) {
      stage_.template kept_factors<V>(item_, runs_[0])[place] = value;
      return;
    }
    runs_.for_each([&](int lane, const Run& run) {
      stage_.template kept_factors<N>(item_, run)[place] = Lanes::lane_of(value, lane);
    });
  }

  const Stage<N>& stage_;
  const Runs<Lanes>& runs_;
  Index item_;
  Stairs stairs_;
};

}  // namespace trispike::detail::wide
