// Whole bands on a CPU, in two sweeps where the phases make six. A panel is a few chunks, each of which is
// one SIMD pack. If its systems are neighbours in memory, all its packs take each row together, and so read
// whole cache lines.
#pragma once

#include <optional>
#include <trispike/detail/wide/run_pack.hpp>

#include "band_elimination.hpp"

namespace trispike::detail::wide {

template <class N, int K>
class BandPanel {
  using V = typename RunPack<N>::V;
  using R = RealOf<V>;
  using Elimination = BandElimination<V, K>;

 public:
  /// The stage's chunk is the whole panel. It returns a bit for each pack that it has left as it was, since
  /// some system of that is not plainly Ok.
  static unsigned solve(const Stage<N>& stage, char* memory) {
    const int packs = static_cast<int>((stage.chunk.live - 1) / RunPack<N>::lanes + 1);
    const int together = stage.x.array.row > stage.x.array.axis[0] ? packs : 1;
    unsigned left = 0;
    for (int first = 0; first < packs; first += together)
      left |= BandPanel(stage, first, together, memory).solve() << first;
    return left;
  }

 private:
  struct Kept {
    V y, upper[K];
  };
  struct Pack {
    Pack(const Stage<N>& stage, int index) : runs(stage, index, stage.chunk.live) {}

    RunPack<N> runs;
    Elimination elimination{};
    R size{0};
    V later[K] = {};

    bool holds() const {
      return all(elimination.is_stable() && elimination.is_surely_regular() && size <= R(moderate_size<V>));
    }
  };

  BandPanel(const Stage<N>& stage, int first, int count, char* memory)
      : stage_(stage), count_(count), rows_(stage.level.run_steps), kept_(reinterpret_cast<Kept*>(memory)) {
    for (int pack = 0; pack < count; ++pack) {
      RunPack<N>& runs = packs_[pack].emplace(stage, first + pack).runs;
      runs.prepare_rows();
      runs.prepare_rhs();
    }
  }

  unsigned solve() {
    for (int first = 0; first < rows_ && left_ != (1U << count_) - 1; first += rows_between_looks) {
      const int end = std::min(first + rows_between_looks, rows_);
      for_turns(first, end, [&](int pack, int from, int to) { sweep_down(pack, from, to); });
      for (int pack = 0; pack < count_; ++pack) left_ |= at(pack).holds() ? 0U : 1U << pack;
    }
    for (int pack = 0; pack < count_; ++pack) at(pack).runs.prepare_x([](int /*lane*/) { return true; });
    for_turns(0, rows_, [&](int pack, int from, int to) { sweep_up(pack, rows_ - to, rows_ - from); });
    for (int pack = 0; pack < count_; ++pack) {
      if (!is_left(pack)) conclude(at(pack).runs);
    }
    return left_;
  }

  Pack& at(int pack) { return *packs_[pack]; }  // NOLINT(bugprone-unchecked-optional-access)
  bool is_left(int pack) const { return (left_ >> pack) % 2 != 0; }

  /// Calls function(pack, from, to) for a few rows of each pack in turn.
  template <class Function>
  void for_turns(int first, int end, const Function& function) const {
    const int turn = count_ > 1 ? rows_of_a_turn : end - first;
    for (; first < end; first += turn) {
      for (int pack = 0; pack < count_; ++pack) {
        if (!is_left(pack)) function(pack, first, std::min(first + turn, end));
      }
    }
  }

  [[gnu::noinline]] void sweep_down(int pack, int first, int end) {
    Pack& own = at(pack);
    Elimination elimination = own.elimination;
    R size = own.size;
    Kept* kept = kept_ + pack * rows_ + first;
    own.runs.template for_band_rows<K>(
        first, end, [&](V(&entries)[2 * K + 1], const V& f) TRISPIKE_INLINE_LAMBDA {
          const auto row = elimination.down(entries, f, [](const V& earlier) TRISPIKE_INLINE_LAMBDA {
            return from_real<V>(with_sign_of(R(1), real_part(earlier))) + earlier;
          });
          size = size + magnitude(row.y);
          kept->y = row.y;
          for (int k = 0; k < K; ++k) kept->upper[k] = row.upper[k];
          ++kept;
        });
    own.elimination = elimination;
    own.size = size;
  }

  void sweep_up(int pack, int first, int end) {
    Pack& own = at(pack);
    V later[K];
    for (int k = 0; k < K; ++k) later[k] = own.later[k];
    for (int i = end - 1; i >= first; --i) {
      const Kept& kept = kept_[pack * rows_ + i];
      push_front(later, Elimination::up(kept.y, kept.upper, later));
      own.runs.write(i, 0, later[0] + constant<V>(0));
    }
    for (int k = 0; k < K; ++k) own.later[k] = later[k];
  }

  void conclude(const RunPack<N>& runs) const {
    const Systems& systems = stage_.systems;
    for (int lane = 0; lane < runs.live_lanes(); ++lane) {
      const Index number = runs.run(lane).line.at.dot(systems.number_stride);
      systems.status[number] = systems.length(number) < 0 ? Status::InvalidArgument : Status::Ok;
    }
  }

  const Stage<N>& stage_;
  int count_, rows_;
  Kept* kept_;
  unsigned left_ = 0;
  std::optional<Pack> packs_[panel_packs];
};

}  // namespace trispike::detail::wide
