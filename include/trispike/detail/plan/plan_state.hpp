// A plan, for operands whose types have been checked.
#pragma once

#include <trispike/detail/arguments/checks.hpp>
#include <trispike/detail/backend/compiled_kernels.hpp>
#include <trispike/detail/backend/current_device.hpp>
#include <trispike/detail/backend/parallel_loops.hpp>
#include <trispike/detail/dispatch/engine.hpp>
#include <trispike/detail/form/compiled_functors.hpp>
#include <trispike/detail/form/from_operands.hpp>
#include <trispike/detail/plan/wide_problem.hpp>
#include <trispike/detail/views/type_checks.hpp>

// The user's file compiles solver kernels only if it passes functors to a GPU.
#ifdef TRISPIKE_HAS_DEVICE
#include <trispike/detail/dispatch/team_engine.hpp>
#endif

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <bit>
#include <memory>
#include <new>
#include <optional>

namespace trispike::detail {

template <class Exec, class Scalar, class AnyFunctors>
struct FormKernels;

enum class Statuses {
  lent,  ///< The user can get their View, and so keep it for longer than the plan.
  kept_private,
  of_one_solve  ///< They are private, and are read only after a solve of all systems.
};

template <class Exec, class Scalar>
struct PlanState {
  Shape shape;
  Kokkos::View<Status*, typename Exec::memory_space> status;
  Kokkos::View<char*, typename Exec::memory_space> workspace;
  int planned_threads = 0;
  mutable ComputedDiagonals<Exec, Scalar> computed;

  PlanState() = default;

  /// `holders` counts the MPI ranks that have rows.
  PlanState(const Exec& exec, const Shape& checked, Statuses statuses = Statuses::lent, int holders = 1)
      : shape(checked), planned_threads(host_threads(exec)) {
    const bool is_brief = statuses == Statuses::of_one_solve && (!runs_on_host<Exec> || may_skip_launch());
    if (is_brief || (statuses != Statuses::lent && runs_on_calling_thread<Exec>())) {
      allocate_without_views(exec, needed_bytes(holders));
      return;
    }
    status = zeroed_items<Status>("trispike::status", exec, shape.systems());
    if (const std::size_t bytes = needed_bytes(holders)) {
      workspace = decltype(workspace)(
          Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::workspace"), bytes);
    }
  }

  /// Checks the arguments and enqueues the solve. Error messages use `names`.
  template <class Matrix>
  void solve(const CallNames& names, const Exec& exec, const Matrix& A, const Operand& f, const Operand& x,
             const Subset& given = {}) const {
    const MatrixOperands& matrix = operands_of<Scalar>(A);
    check_solve(names, shape, matrix, f, x);
    const Subset subset = checked_subset(names, shape, given);
    if (!shape.empty() && subset.first < shape.extent[subset.axis])
      enqueue(exec, Indexing(shape, x, subset), matrix, functors_of(A), f, x);
  }

  template <WideMatrix Matrix>
  void solve(const CallNames& names, const Exec& exec, const Matrix& A, const Operand& f, const Operand& x,
             const Subset& given = {}) const {
    check_solve(names, shape, operands_of<Scalar>(A), f, x);
    const Subset subset = checked_subset(names, shape, given);
    if (shape.empty() || subset.first >= shape.extent[subset.axis]) return;
    const Operand lines = lines_of(shape, x);
    enqueue(exec, Indexing(shape, lines, subset), computed.evaluate(exec, shape, lines, A), f, x);
  }

  /// Bands that are no wider than a tridiagonal matrix go to the engine for those. This is a template so that
  /// only a call with bands or blocks needs their engine.
  template <std::same_as<WideOperands> Operands>
  void enqueue(const Exec& exec, const Indexing& indexing, const Operands& matrix, const Operand& f,
               const Operand& x) const {
    if (!matrix.has_blocks() && matrix.half_width() <= 1 && (matrix.traits & Trait::Symmetric) == 0)
      return enqueue(exec, indexing, as_tridiagonal(matrix), NoFunctors{}, f, x);
    wide::Engine<Exec, Scalar>::solve(exec, wide_problem<Scalar>(indexing, matrix, f, x, status.data()),
                                      wide_settings(), room());
  }

  /// A subset's chunks are laid out as those of the whole batch, so that they fit the workspace.
  wide::Settings wide_settings() const {
    return {shape.systems(), shape.options.reproducible, planned_threads};
  }
  std::span<char> room() const {
    return std::span(workspace.data(), workspace.size()).subspan(std::min(workspace.size(), ledger_room));
  }

  template <class AnyFunctors>
  void enqueue(const Exec& exec, const Indexing& indexing, const MatrixOperands& matrix,
               const AnyFunctors& functors, const Operand& f, const Operand& x) const {
    const Sources<Scalar> sources = make_sources<Scalar>(indexing, matrix);
    enqueue(exec, make_problem(indexing, sources, matrix.lengths, f, x, status.data()), sources, functors,
            {workspace.data(), workspace.size()});
  }

  template <class AnyFunctors>
  void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Sources<Scalar>& sources,
               const AnyFunctors& functors, const Workspace& memory) const {
    static const std::string name = "trispike::solve";
    // Kokkos's profiling tools expect calls from one thread only.
    std::optional<Kokkos::Profiling::ScopedRegion> region;
    if (Kokkos::Tools::profileLibraryLoaded() && !runs_on_calling_thread<Exec>()) region.emplace(name);
    const DefaultFloatModes modes(problem);  // Tile shapes are chosen in floating point.
    if (!shape.options.reproducible) return enqueue_numbers(exec, problem, sources, functors, memory);
    enqueue_numbers(exec, std::bit_cast<Problem<StrictOf<Scalar>>>(problem),
                    std::bit_cast<Sources<StrictOf<Scalar>>>(sources), functors, memory);
  }

  Report report(const Exec& exec) const {
    return Reporter<Exec>::summarise(exec, status.data(), static_cast<Index>(status.extent(0)));
  }

 private:
  /// Bands and blocks stay off a GPU's Ledger. If they reset it, a replayed graph would repeat its stamps.
  static constexpr std::size_t ledger_room = runs_on_host<Exec> ? 0 : 256;

  template <class Number, class AnyFunctors>
  void enqueue_numbers(const Exec& exec, const Problem<Number>& problem, const Sources<Number>& sources,
                       [[maybe_unused]] const AnyFunctors& functors, const Workspace& memory) const {
    const Elimination elimination = elimination_for(shape.options.method, sources.is_diffusion());
    if constexpr (needs_own_kernels<Exec, AnyFunctors>) {
      static_assert(!device_has_fast_math<AnyFunctors>, TRISPIKE_FAST_MATH_MESSAGE);
      FormKernels<Exec, Number, AnyFunctors>::enqueue(exec, problem, sources, functors, elimination, memory);
    } else if constexpr (runs_on_host<Exec>) {
      Engine<Exec, Number>::enqueue(exec, problem, sources, for_compiled_kernels<Exec, Scalar>(functors),
                                    elimination, memory);
    } else {
      Engine<Exec, Number>::enqueue(exec, problem, sources, {}, elimination, memory);
    }
  }

  std::size_t needed_bytes(int holders) const {
    if (!runs_on_host<Exec>) check_device_widths(shape);
    if (shape.empty()) return 0;
    const DefaultFloatModes modes(shape);
    const auto bytes_of = shape.options.reproducible ? Engine<Exec, StrictOf<Scalar>>::workspace_bytes
                                                     : Engine<Exec, Scalar>::workspace_bytes;
    const std::size_t bytes = bytes_of(shape.rows(), shape.systems(), planned_threads, holders > 1);
    if constexpr (has_wide) {
      if (shape.is_wide)
        return std::max(bytes, ledger_room + wide::Engine<Exec, Scalar>::workspace_bytes(
                                                 stairs_of(shape), shape.rows(), wide_settings(), holders));
    }
    return bytes;
  }

  /// One block for the statuses and the workspace. To free a View, Kokkos locks and fences
  /// every execution space, so the threads of a parallel region would wait for one another there. On a GPU a
  /// View also costs a copy of its label.
  void allocate_without_views(const Exec& exec, std::size_t workspace_bytes) {
    const std::size_t status_bytes = HostScratch::rounded(shape.systems() * sizeof(Status));
    own_memory_ = allocate_block(exec, status_bytes + workspace_bytes);
    status = decltype(status)(static_cast<Status*>(own_memory_.get()), shape.systems());
    workspace = decltype(workspace)(static_cast<char*>(own_memory_.get()) + status_bytes, workspace_bytes);
    // A tridiagonal solve that has rows writes all statuses.
    if (runs_on_host<Exec> || shape.empty() || shape.is_wide) fill_items(exec, status, Status::Ok);
  }

  static std::shared_ptr<void> allocate_block([[maybe_unused]] const Exec& exec, std::size_t bytes) {
    if constexpr (runs_on_host<Exec>) {
      constexpr std::align_val_t alignment{HostScratch::alignment};
      return {operator new(bytes, alignment), [](void* block) { operator delete(block, alignment); }};
    } else {
      const typename Exec::memory_space space;
      return {space.allocate(exec, "trispike::workspace", bytes),
              [=](void* block) { space.deallocate("trispike::workspace", block, bytes); }};
    }
  }

  std::shared_ptr<void> own_memory_;
};

}  // namespace trispike::detail
