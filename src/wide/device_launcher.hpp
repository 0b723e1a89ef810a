// The driver that runs the phases of one chunk on a GPU. It cannot know which rounds are needed without a
// fence, so it lists them all, and gives consecutive steps of one kernel to one launch, which skips the rest.
#pragma once

#include <optional>

#include "chunk_work.hpp"
#include "cut/merge_kernel.hpp"
#include "cut/open_band_kernel.hpp"
#include "phase_kernel.hpp"
#include "queue_reset.hpp"
#include "schedule.hpp"
#include "team_launches.hpp"

namespace trispike::detail::wide {

template <class Exec, class N>
class DeviceLauncher {
 public:
  DeviceLauncher(const ChunkWork<N>& work, const Exec& exec, Task task, bool has_narrow_runs)
      : work_(work),
        layout_(work.layout),
        exec_(exec),
        steps_{.task = task},
        has_narrow_runs_(has_narrow_runs) {
    if (!layout_.shape.merges) return;
    with_merge_kernel([&]<class Merges>() {
      pool_.emplace(layout_, task == Task::factor, Merges::lines,
                    Merges::resident_teams * device_traits(exec).multiprocessors);
    });
  }

  /// Whether no system has several runs, so that one launch can do all the work of all chunks.
  bool has_lone_runs() const { return layout_.shape.queue_bytes == 0; }

  void run_lone_runs() const {
    const Index lines = layout_.shape.lines;
    launch_phases(layout_.shape.by_teams,
                  layout_.shape.by_teams ? lines : (lines - 1) / warp_team_threads + 1);
  }

  /// See Schedule::reduced_levels.
  void run_chunk(int reduced_levels) const {
    const Chunk& chunk = work_.chunk;
    const Outcome* const outcomes = takes_what_is_left() ? chunk.outcomes + chunk.first : nullptr;
    launch_in_turns<QueueReset::threads>(
        label(), exec_, QueueReset{&Queues::of(work_.stage(0, {})), outcomes, chunk.live}, 1);
    if (reduced_levels == 0) {
      work_on_chunk(*this, layout_, work_.problem.method, steps_.task);
    } else {
      const Round round{Way::diagonal, Task::factor};
      run(Phase::begin, 0, round);
      for (int level = 0; level < reduced_levels; ++level) run(Phase::reduce, level, round);
    }
    launch_steps();
  }

  // What work_on_chunk() calls

  void run(Phase phase, int level, Round round) const {
    const Kernel kernel = kernel_for(phase, level, round);
    if (kernel != kernel_ || steps_.count == Steps::most) launch_steps();
    kernel_ = kernel;
    const Stage<N> stage = work_.stage(level, round);
    if (kernel == Kernel::open_bands)
      return phase == Phase::reduce ? launch_open_bands<Phase::reduce>(stage)
                                    : launch_open_bands<Phase::expand>(stage);
    const auto byte = [](auto value) { return static_cast<unsigned char>(value); };
    const int need = need_of(phase, round);
    const bool ends_trial = phase == Phase::decide && is_trial(round);
    steps_.of[steps_.count++] = {byte(phase),       byte(ends_trial), byte(level),
                                 byte(round.index), byte(need),       tasks_of(stage, phase)};
    steps_.needs |= 1U << need;
    // The diagonal way has a second solve among its rounds, but the way with exchanges has none.
    if (ends_trial && round.way == Way::exchanges) {
      is_repeating_ = true;
      work_on_round(*this, layout_, round, true);
      is_repeating_ = false;
    }
  }

  static bool may_have_work(Phase /*phase*/, Round /*round*/) { return true; }

  void share(Shared what, int level) const {
    if (work_.ranks == nullptr) return;
    launch_steps();
    work_.share(what, level);
  }

 private:
  enum class Kernel { threads, teams, merges, open_bands };

  static const std::string& label() {
    static const std::string text = "trispike::solve_wide";
    return text;
  }

  Job<N> job() const { return {work_.problem, layout_, work_.chunk}; }

  bool takes_what_is_left() const { return steps_.task == Task::solve && work_.chunk.outcomes != nullptr; }

  /// Phases for systems suit every kernel but that for open bands. A rank's share may be shorter than a tip.
  Kernel kernel_for(Phase phase, int level, Round round) const {
    const ChunkShape& shape = layout_.shape;
    if (!shape.merges) {
      if (is_for_systems(phase))
        return steps_.count > 0 ? kernel_ : shape.by_teams ? Kernel::teams : Kernel::threads;
      const Level& own = layout_.levels[level];
      const bool by_teams =
          level == 0 ? shape.by_teams : !shape.replays && needs_teams(own, layout_.items(own));
      return by_teams ? Kernel::teams : Kernel::threads;
    }
    if (phase == Phase::deliver) return Kernel::merges;
    if (round.way == Way::rotations) return Kernel::teams;
    if (is_for_systems(phase) || level > 0) return Kernel::merges;
    if (shape.steps * shape.stairs.rows < 2 * shape.stairs.reach()) return Kernel::teams;
    return is_trial(round) && phase != Phase::measure && suits_open_band_kernel() ? Kernel::open_bands
                                                                                  : Kernel::merges;
  }

  /// Whether OpenBandKernel may take this round, on any rank; see work_and_note().
  bool is_trial(Round round) const {
    const Stairs stairs = layout_.shape.stairs;
    if (!layout_.shape.merges || is_repeating_ || round.task != Task::solve) return false;
    if (round.way == Way::exchanges) return exchanges_by_threads<N>(stairs);
    return round.way == Way::diagonal && round.index == 0 && stairs.rows == 1 &&
           stairs.reach() <= widest_whole_band<N>;
  }

  bool suits_open_band_kernel() const {
    const Matrix<N>& matrix = work_.problem.matrix;
    const bool wraps =
        (matrix.is_transposed || matrix.is_symmetric) && (matrix.open_before || matrix.open_after);
    return has_narrow_runs_ && !wraps && layout_.levels[0].is_open &&
           !matrix.entries_meet({{}, layout_.shape.steps}) &&
           has_room_for<typename BandTiles<N, widest_whole_band<N>>::Scratch>(exec_);
  }

  int need_of(Phase phase, Round round) const {
    if (is_repeating_) return Agenda::repeat;
    if (phase == Phase::begin) return Agenda::always;
    if (phase == Phase::deliver) return Agenda::deliver;
    const bool is_reported = layout_.shape.merges && round.way == Way::diagonal && work_.ranks == nullptr;
    return phase == Phase::measure && round.index == 0 && is_reported ? +Agenda::first_measure : round.index;
  }

  int tasks_of(const Stage<N>& stage, Phase phase) const {
    Index tasks = stage.level().workers;
    if (kernel_ == Kernel::merges) {
      with_merge_kernel([&]<class Merges>() {
        const int most = phase == Phase::expand ? pool_->expanding_tasks(layout_, stage.depth, Merges::lines)
                                                : merge_tasks;
        tasks = std::min<Index>(Merges::pieces_of(stage, phase), most);
      });
    } else if (is_for_systems(phase)) {
      tasks = std::min<Index>((layout_.shape.lines - 1) / warp_team_threads + 1, device_teams);
    } else if (kernel_ == Kernel::threads) {
      tasks = (tasks - 1) / warp_team_threads + 1;
    }
    return static_cast<int>(tasks);
  }

  void launch_steps() const {
    if (steps_.count == 0) return;
    int teams = 1;
    for (int index = 0; index < steps_.count; ++index) teams = std::max(teams, steps_.of[index].tasks);
    assert(steps_.launch < Queues::most);
    kernel_ == Kernel::merges ? launch_merges(teams) : launch_phases(kernel_ == Kernel::teams, teams);
    steps_ = {.task = steps_.task, .launch = steps_.launch + (steps_.count > 1 ? 1 : 0)};
  }

  /// The kernel is bounded as one team of `most_threads`, which caps its registers. A bound on the number of
  /// small teams would cap their scratch too.
  void launch_phases(bool by_teams, Index teams) const {
    constexpr int most_threads =
        std::max(resident_teams_for(resident_phase_teams) * warp_team_threads, large_team_threads);
    const auto launch = [&](auto kernel, int threads, Index front_words) {
      kernel.grid = warp_grid(teams, threads);
      kernel.scratch_plan.template allocate<QueuePlace<N>>(1);
      kernel.scratch_plan.template allocate<N>(front_words);
      launch_directly<most_threads, most_threads>(label(), exec_, kernel, kernel.grid.teams);
    };
    if (!by_teams) return launch(PhaseKernel<N, false>{job(), steps_}, warp_team_threads, 0);
    const auto front_of = [&](int level) { return layout_.levels[level].form(Way::exchanges).front_words(); };
    const Index words = std::max(front_of(0), front_of(std::min(1, layout_.depth - 1)));
    const int threads = words > warp_front_words ? large_team_threads : warp_team_threads;
    const bool fits = sizeof(QueuePlace<N>) + words * sizeof(N) <=
                      team_scratch_limit(threads, most_threads, 1, device_traits(exec_));
    launch(PhaseKernel<N, true>{job(), steps_, fits}, threads, fits ? words : 0);
  }

  template <class Function>
  void with_merge_kernel(const Function& function) const {
    with_merge_tuning<N>(layout_.shape.stairs.reach(), [&]<MergeTuning tuning>() {
      function.template operator()<MergeKernel<N, tuning>>();
    });
  }

  void launch_merges(int teams) const {
    with_merge_kernel([&]<class Merges>() {
      launch_in_turns<Merges::threads>(label(), exec_, Merges{job(), steps_, *pool_},
                                       std::min(teams, pool_->teams));
    });
  }

  template <Phase phase, int K = 2>
  void launch_open_bands(const Stage<N>& stage) const {
    if constexpr (K < widest_whole_band<N>) {
      if (layout_.shape.stairs.reach() > K) return launch_open_bands<phase, K + 1>(stage);
    }
    if constexpr (exchanges_by_threads<N>({K, K, 1})) {
      if (stage.round.way == Way::exchanges)
        return launch_runs<OpenBandKernel<N, K, Way::exchanges, phase>>(stage);
    }
    launch_runs<OpenBandKernel<N, K, Way::diagonal, phase>>(stage);
  }

  template <class Bands>
  void launch_runs(const Stage<N>& stage) const {
    const Problem<N>& problem = work_.problem;
    const Index items = layout_.items(stage.level()), teams = (items - 1) / warp_team_threads + 1;
    const WholeSystems<N> batch{.f = problem.f,
                                .x = stores_x_at_once(stage) ? problem.x : stage.by_slot(layout_.candidate),
                                .systems = problem.systems,
                                .outcomes = nullptr,
                                .leftovers = {},
                                .lines = items,
                                .steps = stage.level().last_run_steps() + Bands::extra_rows,
                                .slots = stage.template in_work<N>(layout_.pool)};
    Bands kernel{{batch, decltype(Bands::source)(problem.matrix)}, job(), stage.round.index};
    kernel.rows_fastest = !work_.chunk.is_interleaved;
    kernel.batch.slot_words = Bands::expands ? kernel.slot_words() : 0;
    launch_in_turns(label(), exec_, kernel, teams,
                    Bands::expands ? layout_.pool_bytes / (kernel.slot_words() * sizeof(N)) : teams);
  }

  ChunkWork<N> work_;
  const Layout& layout_;
  const Exec& exec_;
  mutable Steps steps_;  ///< Those that wait for their launch
  mutable Kernel kernel_ = Kernel::threads;
  mutable bool is_repeating_ = false;
  bool has_narrow_runs_;
  std::optional<MergePool> pool_;  ///< If the layout merges
};

}  // namespace trispike::detail::wide
