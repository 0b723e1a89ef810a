// The lean stage for whole systems whose right-hand side is a product. The kernel holds no general stage:
// a system that it refuses gets B u in x, and is left to the engine.
#pragma once

#include <trispike/detail/dispatch/team_engine.hpp>
#include <trispike/detail/form/product_form.hpp>
#include <trispike/detail/plan/fused_product.hpp>

namespace trispike::detail {

/// A thread reads its own rows of each diagonal of B that is no constant. With more of them than this, a pass
/// of its own is faster on an H100.
inline constexpr int most_fused_arrays = 1, most_fused_arrays_of_interleaved = 3;

template <class Scalar, int M, bool Staged, class AnyForm>
struct ProductKernel {
  using Multiplied = ProductForm<Scalar, AnyForm>;
  using Lean = LeanWhole<Scalar, M, Staged, Multiplied>;

  Problem<Scalar> problem;  ///< With u in place of f
  Multiplied form;
  OutcomeLog log;
  Grid grid;
  ScratchPlan scratch_plan = plan_scratch();

  ScratchPlan plan_scratch() const {
    ScratchPlan plan;
    [[maybe_unused]] const Lean lean(plan, grid.shape, grid.threads);
    return plan;
  }

  template <class Group>
  TRISPIKE_INLINE void operator()(const Group& group, char* memory, int rank, int /*league*/) const {
    if (rank == 0 && group.rank() == 0) log.open();
    prefetch_diagonal(group, TileIndex(grid, rank));
    ScratchPlan::Allocator allocator{scratch_plan, memory};
    const Lean lean(allocator, grid.shape, grid.threads);
    const Refused refused = lean.solve(group, problem, form, TileIndex(grid, rank), log.redo.outcomes);
    const TileIndex tile(grid, prevent_hoisting(rank));
    if (unlikely_branch(refused != Refused::none)) return leave(group, tile);
    group.for_each(tile.live_lines(), [&](int line) { log.redo[tile.run(line)] = Outcome::solved; });
  }

 private:
  /// The diagonal of B is read only once u has come, and should not wait for memory a second time.
  template <class Group>
  TRISPIKE_INLINE void prefetch_diagonal(const Group& group, const TileIndex& tile) const {
    const auto& diagonal = form.multiplier[0];
    if (diagonal.array.axis[0] == 0 || diagonal.is_real) return;
    const Strided<const Scalar> array{
        static_cast<const Scalar*>(diagonal.array.data),
        diagonal.array.row,
        {diagonal.array.axis[0], diagonal.array.axis[1], diagonal.array.axis[2]}};
    const PartitionId id = partition_of(group.rank());
    const int row = id.part * M + (Staged ? 0 : id.line % M);
    if (id.line < tile.live_lines() && row < problem.systems.rows)
      prefetch_global(tile.origin(array, id.line) + row * array.row);
  }

  TRISPIKE_INLINE PartitionId partition_of(int thread) const {
    const int fast = (Staged ? grid.by_parts : grid.by_lines).divide_in_place(thread);
    return Staged ? PartitionId{thread, fast} : PartitionId{fast, thread};
  }

  /// Stores B u in the lines that were refused.
  template <class Group>
  TRISPIKE_INLINE void leave(const Group& group, const TileIndex& tile) const {
    const PartitionId id = partition_of(group.rank());
    if (id.line >= tile.live_lines() || id.part >= grid.shape.parts) return;
    const LineId run = tile.run(id.line);
    if (log.redo[run] != Outcome::refused) return;
    const RowSpan span = problem.systems.span_of(run.system);
    const auto input = form.input_of(problem.arrays.f, tile, id.line, span);
    const StridedRows<Scalar> x{tile.origin(problem.arrays.x, id.line, span.begin), problem.arrays.x.row};
    const int first = id.part * M;
    Column<Scalar, M> values;
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) values.at[k] = first + k < input.length ? input.u[first + k] : Scalar(0);
    form.multiply(input, first, values);
    TRISPIKE_UNROLL
    for (int k = 0; k < M; ++k) {
      if (first + k < input.length) x.set(first + k, values.at[k]);
    }
    if (id.part == 0) log.template note<takes_lengths<AnyForm>>(problem.systems, run, Outcome::refused);
  }
};

/// `Teams` is the TeamKernels that would solve the systems if they had a stored f. They get its tiles.
template <class Teams, class Exec, class Scalar, class AnyForm>
bool launch_product_as(const Exec& exec, Problem<Scalar> problem, const AnyForm& form,
                       Stencil<Scalar> multiplier, const Leftovers& leftovers) {
  static const std::string label = "trispike::solve_product";
  using Built = typename Teams::Built;
  Batch batch = join_axes(problem, form, multiplier[0].array.axis);
  batch.interleaved = !suits_staging(problem, batch);
  int arrays = 0;
  for (int distance = -multiplier.below; distance <= multiplier.above; ++distance)
    arrays += multiplier[distance].array.data != nullptr ? 1 : 0;
  if (arrays > (batch.interleaved ? most_fused_arrays_of_interleaved : most_fused_arrays)) return false;
  const Route route = choose_route(batch, Built::on(device_traits(exec)));
  if (route.lean.exchange != Exchange::whole || route.general_kind == KernelKind::tiny) return false;
  const auto launch = [&]<KernelKind kind>() {
    constexpr KernelTuning bounds = Built::template limits<kind>().tuning;
    const ProductKernel<Scalar, bounds.rows, kind == KernelKind::staged, AnyForm> kernel{
        problem,
        {form, multiplier},
        {{leftovers.ledger, leftovers.outcomes}, fresh_salt()},
        route.general_grid};
    launch_teams<bounds.max_threads, bounds.resident_threads>(label, exec, kernel, kernel.grid.teams);
  };
  route.general_kind == KernelKind::staged ? launch.template operator()<KernelKind::staged>()
                                           : launch.template operator()<KernelKind::direct>();
  return true;
}

/// See FusedProduct::enqueue().
template <class Exec, class Scalar>
bool launch_product(const Exec& exec, const Problem<Scalar>& problem, const Sources<Scalar>& sources,
                    const Stencil<Scalar>& multiplier, const Leftovers& leftovers) {
  using Forms = FormKernels<Exec, Scalar, ErasedFunctors<Scalar>>;
  const auto launch = [&]<class AnyForm>(const AnyForm& form) {
    return launch_product_as<TeamKernels<Exec, Scalar, AnyForm>>(exec, problem, form, multiplier, leftovers);
  };
  if (sources.is_diffusion()) return launch(typename Forms::Diffusive{sources, {}});
  if (sources.is_plain() && !problem.systems.is_ragged()) return launch(PlainForm{});
  return launch(typename Forms::Pivoting{sources, {}});
}

}  // namespace trispike::detail
