#include "routes.hpp"

#include "copied/chain_copy.hpp"
#include "device_tuning.hpp"
#include "largest_that.hpp"

namespace trispike::detail::wide {
namespace {

bool is_plain_chain(const MatrixShape& matrix) {
  return !matrix.is_ring && matrix.holders == 1 && matrix.has_plain_entries;
}

/// The largest reach at which a CPU cuts a long chain. Runs gain more from more lanes than groups do. Where
/// packs round differently, every system takes them, and an uncut one would need the memory of all lanes.
int widest_cut(const Stairs& stairs, const Machine& machine) {
  if (!machine.packs_round_alike) return stairs.reach();
  const bool goes_in_groups = machine.grouped_pool_bytes != nullptr && stairs.rows == 1;
  return goes_in_groups ? std::max(widest_unrolled_band, machine.pack_lanes / 2) : widest_cut_reach;
}

bool has_whole_kernels(const Stairs& stairs, const Machine& machine) {
  return stairs.reach() <= (stairs.rows == 1 ? machine.widest_front : machine.largest_front_block);
}

int longest_fixed_steps(const Stairs& stairs) {
  return stairs.rows == 1 ? fixed_band_rows : fixed_block_steps;
}

bool can_merge(const MatrixShape& matrix, const Machine& machine) {
  return matrix.stairs.reach() <= machine.widest_merged &&
         (matrix.steps >= least_merged_steps(matrix, machine) || matrix.holders > 1);
}

/// Rough microseconds on an H100. They count a band as symmetric, so that it takes the route that its
/// workspace was planned for.
class Times {
 public:
  Times(MatrixShape matrix, Index systems, const Machine& machine)
      : matrix_(matrix), systems_(systems), machine_(machine) {
    matrix_.stairs = matrix.stairs.symmetric();
  }

  /// Cutting takes a time for its levels, and more for each row.
  double of_cutting() const {
    const double cut_row = is_narrow() ? 4.5e-5 * reach() : merged_row();
    return (levels() + cut_row * rows() * static_cast<double>(systems_)) * weight() *
           (can_merge(matrix_, machine_) ? 1 : slowness_of_phases);
  }

  /// The kernels for whole systems take as long for one line as for many, until they fill the device.
  double of_one_whole_line() const { return whole_row() * rows() * weight(); }
  double of_whole_lines() const { return std::max(of_one_whole_line(), of_passes(4)); }

  double of_copies(const Settings& settings) const {
    const ChainCopy copy(matrix_);
    const Index lines = copy.lines_within(device_budget(matrix_, systems_, settings, machine_), systems_,
                                          machine_.number_bytes);
    if (lines == 0) return std::numeric_limits<double>::infinity();
    const Times turn(copy.shape(), lines, machine_);
    const Index turns = (systems_ - 1) / lines + 1;
    return static_cast<double>(turns) * (turn.of_one_whole_line() + turn.of_passes(copy.is_shared ? 3 : 5));
  }

  double of_leaves() const { return 25 * reach() + of_passes(1.5 * reach()); }

  /// The systems of a shared matrix are further columns of one elimination.
  double of_crews() const {
    const auto systems = static_cast<double>(systems_);
    const double of_matrix = 1.6e-4 + 3e-6 * reach() * reach(), of_column = 1e-5 * reach();
    return (60 + 14 * reach() +
            rows() * (matrix_.is_shared ? of_matrix + of_column * systems : of_matrix * systems)) *
           weight();
  }

  double of_factoring() const { return (levels() + merged_row() * rows()) * weight(); }

  /// A team has a thread for each column.
  double of_replay() const {
    const Index columns = ((systems_ - 1) / warp_team_threads + 1) * warp_team_threads;
    return (80 + 16 * reach() + 4e-6 * (reach() + 4) * rows() * static_cast<double>(columns)) * weight();
  }

 private:
  double reach() const { return matrix_.stairs.reach(); }
  double rows() const { return static_cast<double>(matrix_.steps * matrix_.stairs.rows); }
  bool is_narrow() const { return has_narrow_runs(matrix_, machine_.widest_narrow); }
  /// Complex double takes about twice as long.
  double weight() const { return machine_.number_bytes > 8 ? 2 : 1; }
  /// Blocks of 2 count as a band.
  double whole_row() const {
    if (matrix_.stairs.rows > 2) return 1 / reach() + 0.17 + 0.013 * reach();
    return is_narrow() ? 0.35 : 0.2 + 0.02 * reach();
  }
  double levels() const { return 80 + (20 + 1.2 * reach()) * reach(); }
  double merged_row() const {
    const bool is_split = splits_rows(matrix_.stairs.reach(), machine_.number_bytes);
    return (is_split ? 2.4e-5 : 1.3e-5) * (reach() + 3) * (reach() + 3);
  }
  /// Of reading the matrices and f this many times
  double of_passes(double passes) const {
    return passes * static_cast<double>(data_bytes(matrix_, systems_, machine_)) / 2.8e6;
  }

  MatrixShape matrix_;
  Index systems_;
  const Machine& machine_;
};

bool is_faster_cut(const MatrixShape& matrix, Index systems, const Machine& machine) {
  if (matrix.steps > longest_whole_line || !can_merge(matrix, machine))
    return matrix.steps > longest_whole_line;
  const Times times(matrix, systems, machine);
  return times.of_cutting() < times.of_one_whole_line();
}

/// For a system with fixed bits, whose route must suit both one system and a typical batch: what the one
/// loses, the other must gain. A chain is as fast as a plain one that stays whole.
bool is_worth_copying(const MatrixShape& matrix, const Machine& machine) {
  if (!has_whole_kernels(ChainCopy(matrix).stairs, machine)) return false;
  if (!matrix.is_ring || !can_merge(matrix, machine)) return true;
  if (has_narrow_runs(matrix, machine.widest_narrow))
    return matrix.steps <= longest_folded_narrow_ring * matrix.stairs.reach();
  const auto share_of_time = [&](Index systems) {
    const Times times(matrix, systems, machine);
    return times.of_copies({systems, false, 0}) / times.of_cutting();
  };
  const auto typical = static_cast<Index>(typical_batch_bytes / data_bytes(matrix, 1, machine)) + 1;
  return share_of_time(typical) * share_of_time(1) < 1;
}

bool stays_in_whole_kernels(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  return tries_whole_kernels(matrix, settings, machine) && has_whole_kernels(matrix.stairs, machine);
}

bool suits_leaves(const MatrixShape& matrix, const Machine& machine) {
  const Stairs stairs = matrix.stairs;
  const bool has_whole_steps =
      stairs.rows > 1 || !matrix.is_ring || matrix.is_ragged || matrix.steps % stairs.reach() == 0;
  return machine.has_leaves && matrix.has_plain_entries && has_whole_steps &&
         stairs.reach() <= (stairs.rows > 1 ? largest_leaf_block : widest_leaf);
}

/// For systems with fixed bits. It is for the kinds in which it is the fastest for one system and for a
/// batch.
Dissection dissection_of_short(const MatrixShape& matrix, const Machine& machine) {
  const int reach = matrix.stairs.reach();
  const bool has_blocks = matrix.stairs.rows > 1;
  const Index longest = longest_fixed_steps(matrix.stairs);
  if (suits_leaves(matrix, machine) && reach <= (matrix.is_ring ? 3 : 2)) {
    const Lengths of_bands{shortest_dissected_band, matrix.is_ring ? longest : longest_dissected_chain};
    return {Dissection::by_leaves, has_blocks ? Lengths{fewest_dissected_blocks, longest} : of_bands, true};
  }
  if (matrix.is_ring && has_blocks && reach > largest_leaf_block)
    return {Dissection::by_crews, {fewest_dissected_blocks, longest}, true};
  if (matrix.is_ring || has_whole_kernels(matrix.stairs, machine)) return {};
  return {Dissection::by_crews, {1, longest}, true};
}

Dissection dissection_of_long(const MatrixShape& matrix, Index systems, const Machine& machine) {
  const Stairs stairs = matrix.stairs;
  const bool is_band_ring = matrix.is_ring && stairs.rows == 1;
  const bool is_much_shared = matrix.is_shared && systems >= least_shared_by_crews;
  const bool takes_leaves = suits_leaves(matrix, machine) && !is_much_shared;
  // Narrow real bands have faster kernels than crews even if they do not suit leaves. The short steps of a
  // ring must not outnumber its steps.
  const int size = step_size(stairs, matrix.steps, matrix.is_ring);
  const bool suits_crews =
      (is_much_shared || !machine.has_leaves || !has_narrow_runs(matrix, machine.widest_narrow)) &&
      !(is_band_ring && (matrix.is_ragged || (size > stairs.reach() && matrix.steps < size * size)));
  if (!takes_leaves && !suits_crews) return {};
  const Times times(matrix, systems, machine);
  if (is_plain_chain(matrix) && has_whole_kernels(stairs, machine) && matrix.steps <= longest_whole_line &&
      (takes_leaves ? times.of_leaves() : times.of_crews()) >
          (is_much_shared ? times.of_whole_lines() : times.of_one_whole_line()))
    return {};
  return {takes_leaves ? Dissection::by_leaves : Dissection::by_crews,
          {stairs.rows > 1 ? fewest_dissected_blocks : shortest_dissected_band, matrix.steps}};
}

/// Whether any kernel but that of the phases can eliminate each column.
bool has_other_kernels(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  return stays_in_whole_kernels(matrix, settings, machine) || tries_copies(matrix, settings, machine) ||
         can_merge(matrix, machine);
}

/// Whether a GPU's solve of long systems from the phases' factors of a shared matrix takes less than this
/// share of the time without them.
bool is_faster_factored(const MatrixShape& matrix, const Settings& settings, const Machine& machine,
                        bool must_factor, double share) {
  const Times times(matrix, settings.planned_systems, machine);
  const double unfactored = stays_in_whole_kernels(matrix, settings, machine) ? times.of_whole_lines()
                            : tries_copies(matrix, settings, machine)         ? times.of_copies(settings)
                                                                              : times.of_cutting();
  return (times.of_replay() + (must_factor ? times.of_factoring() : 0)) * slowness_of_phases <
         share * unfactored;
}

}  // namespace

std::size_t data_bytes(const MatrixShape& matrix, Index systems, const Machine& machine) {
  const Stairs stairs = matrix.stairs;
  return systems * matrix.steps * stairs.rows * (stairs.width() + Index{1}) * machine.number_bytes;
}

std::size_t device_budget(const MatrixShape& matrix, Index systems, const Settings& settings,
                          const Machine& machine) {
  if (settings.expects_few) return data_bytes(matrix, std::min<Index>(systems, warp_team_threads), machine);
  const std::size_t data = data_bytes(matrix, systems, machine);
  return std::clamp(data + data / 8, least_device_bytes, most_device_bytes);
}

bool has_fixed_bits(const MatrixShape& matrix) { return matrix.steps <= longest_fixed_steps(matrix.stairs); }

bool is_short_chain(const MatrixShape& matrix) {
  return !matrix.is_ring && matrix.holders == 1 && has_fixed_bits(matrix);
}

bool may_fit_runs(const Settings& settings, const Machine& machine) {
  return machine.is_gpu() && !settings.reproducible && !settings.takes_few_leftovers();
}

bool is_whole(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  const Index unknowns = matrix.steps * matrix.stairs.rows;
  if (is_short(matrix.stairs, matrix.steps) || settings.takes_few_leftovers()) return true;
  if (settings.reproducible || unknowns > longest_run) return false;
  if (machine.is_gpu())
    return matrix.steps <= longest_whole_line &&
           settings.planned_systems * matrix.stairs.rows >= busy_threads;
  const bool is_chain = !matrix.is_ring && matrix.holders == 1;
  return unknowns <= host_whole_unknowns ||
         (is_chain && matrix.stairs.reach() > widest_cut(matrix.stairs, machine));
}

Dissection dissection_of(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  const int reach = matrix.stairs.reach();
  if (!may_fit_runs(settings, machine) || settings.takes_leftovers || matrix.holders > 1 || reach < 2 ||
      reach > widest_crew)
    return {};
  const Dissection way = has_fixed_bits(matrix)
                             ? dissection_of_short(matrix, machine)
                             : dissection_of_long(matrix, settings.planned_systems, machine);
  const bool has_any =
      way.lengths.has(matrix.steps) || (matrix.is_ragged && matrix.steps >= way.lengths.least);
  return has_any ? way : Dissection{};
}

bool tries_whole_kernels(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  if (!is_plain_chain(matrix) || matrix.stairs.reach() < 2) return false;
  if (!may_fit_runs(settings, machine)) return is_whole(matrix, settings, machine);
  return has_fixed_bits(matrix) || !is_faster_cut(matrix, settings.planned_systems, machine);
}

Index longest_copied_steps(const MatrixShape& matrix, const Machine& machine) {
  if (!has_fixed_bits(matrix)) return matrix.steps;
  const MatrixShape any{.stairs = matrix.stairs.symmetric(),
                        .steps = 0,
                        .is_ring = matrix.is_ring,
                        .has_plain_entries = matrix.has_plain_entries};
  const auto is_copied = [&](Index steps) { return is_worth_copying(any.with_steps(steps), machine); };
  return std::min(largest_that(is_copied, longest_fixed_steps(matrix.stairs), 0), matrix.steps);
}

bool tries_copies(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  if (!may_fit_runs(settings, machine) || settings.takes_leftovers || matrix.holders > 1 ||
      is_plain_chain(matrix))
    return false;
  if (has_fixed_bits(matrix))
    return longest_copied_steps(matrix, machine) >= (matrix.is_ragged ? 1 : matrix.steps);
  if (matrix.steps > longest_whole_line || !has_whole_kernels(ChainCopy(matrix).stairs, machine) ||
      has_narrow_runs(matrix, machine.widest_narrow))
    return false;
  const Times times(matrix, settings.planned_systems, machine);
  return times.of_copies(settings) < times.of_cutting();
}

Index least_merged_steps(const MatrixShape& matrix, const Machine& machine) {
  const bool is_left = is_short_chain(matrix) && has_whole_kernels(matrix.stairs, machine);
  const int rows = std::max(2 * matrix.stairs.reach(), is_left ? least_merged_leftover_rows : 0);
  return (rows - 1) / matrix.stairs.rows + 1;
}

/// A chain that is short, or a plain or ragged one of many, stays whole.
bool merges_tips(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  if (!may_fit_runs(settings, machine) || !can_merge(matrix, machine)) return false;
  if (is_short_chain(matrix)) return !has_whole_kernels(matrix.stairs, machine);
  if (matrix.is_ring || !has_whole_kernels(matrix.stairs, machine) ||
      !(matrix.is_ragged || is_plain_chain(matrix)))
    return true;
  const Index systems = settings.planned_systems;
  return systems * matrix.stairs.rows < busy_threads || is_faster_cut(matrix, systems, machine);
}

/// The phases have unrolled code for pentadiagonal matrices.
bool merges_leftovers(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  return may_fit_runs(settings, machine) && can_merge(matrix, machine) && matrix.stairs != Stairs{2, 2, 1} &&
         (stays_in_whole_kernels(matrix, settings, machine) || tries_copies(matrix, settings, machine));
}

bool has_narrow_runs(const MatrixShape& matrix, int widest_narrow) {
  const int reach = matrix.stairs.reach();
  return matrix.stairs.rows == 1 && reach >= 2 && reach <= widest_narrow && matrix.has_plain_entries &&
         (!matrix.is_ragged || (matrix.is_ring && has_fixed_bits(matrix)));
}

bool has_merged_factors(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  const int block = matrix.stairs.rows, reach = matrix.stairs.reach();
  if (!has_fixed_bits(matrix) || (!matrix.is_ring && block > 1 && block <= largest_unmerged_block))
    return false;
  return machine.is_gpu() && !settings.reproducible && matrix.is_shared && reach <= machine.widest_replayed &&
         matrix.steps * block >= 2 * reach;
}

bool outruns_kept_factors(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  if (!matrix.is_shared || !machine.is_gpu()) return false;
  const bool are_merged = has_merged_factors(matrix, settings, machine);
  if (!may_fit_runs(settings, machine)) return are_merged;
  if (dissection_of(matrix, settings, machine)) return !are_merged;
  // The bits of a short system must not depend on its batch.
  if (has_fixed_bits(matrix))
    return !are_merged && !stays_in_whole_kernels(matrix, settings, machine) &&
           has_other_kernels(matrix, settings, machine);
  return !is_faster_factored(matrix, settings, machine, false, 1);
}

bool factors_once(const MatrixShape& matrix, const Settings& settings, const Machine& machine) {
  if (!matrix.is_shared || settings.takes_leftovers || dissection_of(matrix, settings, machine)) return false;
  if (!machine.is_gpu()) return settings.planned_systems > 2 * machine.pack_lanes;
  if (settings.reproducible) return settings.planned_systems > warp_team_threads;
  // Factors round unlike the other kernels, and the bits of a short system must not depend on its batch.
  if (has_fixed_bits(matrix))
    return !has_other_kernels(matrix, settings, machine) && settings.planned_systems > warp_team_threads;
  return is_faster_factored(matrix, settings, machine, true, worthwhile_share);
}

}  // namespace trispike::detail::wide
