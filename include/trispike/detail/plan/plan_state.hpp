// A plan, for operands whose types have been checked.
#pragma once

#include <trispike/detail/arguments/checks.hpp>
#include <trispike/detail/backend/compiled_kernels.hpp>
#include <trispike/detail/backend/current_device.hpp>
#include <trispike/detail/backend/parallel_loops.hpp>
#include <trispike/detail/dispatch/engine.hpp>
#include <trispike/detail/form/compiled_functors.hpp>
#include <trispike/detail/form/from_operands.hpp>
#include <trispike/detail/plan/fused_product.hpp>
#include <trispike/detail/plan/lone_system.hpp>
#include <trispike/detail/plan/one_matrix_room.hpp>
#include <trispike/detail/plan/product.hpp>
#include <trispike/detail/plan/real_parts.hpp>
#include <trispike/detail/plan/replays.hpp>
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
  of_one_solve  ///< The statuses are private, and are read only after a solve of all systems.
};

template <class Exec, class Scalar>
struct PlanState {
  Shape shape;
  Kokkos::View<Status*, typename Exec::memory_space> status;
  Kokkos::View<char*, typename Exec::memory_space> workspace;
  int planned_threads = 0;
  OneMatrixRoom<Exec, Scalar> shared;
  mutable ComputedDiagonals<Exec, Scalar> computed;

  PlanState() = default;

  /// `holders` counts the MPI ranks that have rows.
  PlanState(const Exec& exec, const Shape& checked, Statuses statuses = Statuses::lent, int holders = 1,
            Sharing sharing = Sharing::none)
      : shape(checked),
        planned_threads(host_threads(exec)),
        shared(shape, sharing),
        is_used_once_(statuses == Statuses::of_one_solve),
        lone_bytes_(sharing == Sharing::products && !is_used_once_ ? lone_band_bytes<Exec, Scalar>(shape)
                                                                   : 0) {
    const bool is_brief = statuses == Statuses::of_one_solve && (!runs_on_host<Exec> || may_skip_launch());
    if (is_brief || (statuses != Statuses::lent && runs_on_calling_thread<Exec>())) {
      allocate_without_views(exec, needed_bytes(holders));
    } else {
      status = zeroed_items<Status>("trispike::status", exec, shape.systems());
      if (const std::size_t bytes = needed_bytes(holders)) {
        workspace = decltype(workspace)(
            Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "trispike::workspace"), bytes);
      }
    }
    if (const std::span<char> factors = shared.factors(all()); !factors.empty() && !is_used_once_)
      fill_items(exec, decltype(workspace)(factors.data(), cache_line_bytes), 0);
  }

  /// Checks the arguments and enqueues the solve. Error messages use `names`. `f` is an Operand or a Product.
  template <class Matrix, class Rhs>
  void solve(const CallNames& names, const Exec& exec, const Matrix& A, const Rhs& f, const Operand& x,
             const Subset& given = {}) const {
    const auto& matrix = operands_of<Scalar>(A);
    const bool is_whole_shape =
        x.rank == shape.rank && x.extent == shape.extent && shape.block == 0 && takes_all(given);
    // trispike::solve() has already tried the short cut, so a plan that is used once skips it.
    if (const PlannedRoom planned{shape.half_width, of_engines()};
        is_whole_shape && !is_used_once_ &&
        solves_lone_system<Exec, Scalar>(matrix, f, x, shape.options, &planned)) {
      *status.data() = Status::Ok;
      return;
    }
    check_solve(names, shape, matrix, operand_or(f, x), x);
    const auto& rhs = checked_rhs<Scalar>(names, f, x, shape, bounds_of(matrix));
    const Subset subset = checked_subset(names, shape, given);
    if (shape.empty() || subset.first >= shape.extent[subset.axis]) return;
    const Indexing indexing(shape, shape.block > 0 ? lines_of(shape, x) : x, subset);
    const auto by_engine = [&](const Operand& stored, const Leftovers& leftovers) {
      if constexpr (WideMatrix<Matrix>) {
        enqueue(exec, indexing, computed.evaluate(exec, shape, lines_of(shape, x), A), stored, x, leftovers);
      } else {
        enqueue(exec, indexing, matrix, functors_of(A), stored, x, leftovers);
      }
    };
    if (const auto factors = factor_for(exec, matrix, x, is_product<Rhs>))
      return enqueue_columns(exec, indexing, subset, *factors, false, rhs, x, by_engine);
    if constexpr (!runs_on_host<Exec> && is_product<Rhs> && !WideMatrix<Matrix>) {
      const Region region;
      if (shared.exists() &&
          fuse_product<Scalar>(exec, indexing, matrix, rhs, x, status.data(), room_for_leftovers()))
        return by_engine(x, room_for_leftovers());
    }
    const Operand& stored = stored_rhs(exec, rhs, x, subset);
    if constexpr (!runs_on_host<Exec>) {
      if (shared.exists() && shared.replays(shape, WideMatrix<Matrix> ? 2 : 1)) {
        const Region region;
        if (replay<Scalar>(exec, indexing, matrix, stored, x, status.data(), room_for_leftovers()))
          return by_engine(stored, room_for_leftovers());
      }
    }
    by_engine(stored, {});
  }

  /// Takes the columns through these factors, and then calls by_engine(f, leftovers) for what may be left.
  template <class Rhs, class ByEngine>
  void enqueue_columns(const Exec& exec, const Indexing& indexing, const Subset& subset,
                       const one_matrix::Factors& factors, bool conjugated, const Rhs& rhs, const Operand& x,
                       const ByEngine& by_engine) const {
    const Leftovers leftovers = room_for_leftovers();
    const auto take = [&](const Operand& input, const Stencil<Scalar>* multiplier) {
      const Region region;
      if (one_matrix::Engine<Exec, Scalar>::solve(
              exec, factors, {multiplier, shared.multiplier(all())},
              {indexing.strided<const Scalar>(input), indexing.strided<Scalar>(x),
               indexing.systems({}, status.data()), conjugated, leftovers},
              of_engines()))
        by_engine(multiplier != nullptr ? x : input, leftovers);
    };
    if constexpr (!std::is_same_v<Rhs, Operand>) {
      if (const auto multiplier = rhs.fused_with(indexing, factors.is_real))
        return take(rhs.input(), &*multiplier);
    }
    take(stored_rhs(exec, rhs, x, subset), nullptr);
  }

  /// Bands that are no wider than a tridiagonal matrix go to the tridiagonal engine, unless they have
  /// symmetric storage. This is a template, so that only a call with bands or blocks needs the wide engine.
  template <std::same_as<WideOperands> Operands>
  void enqueue(const Exec& exec, const Indexing& indexing, const Operands& matrix, const Operand& f,
               const Operand& x, const Leftovers& leftovers = {}) const {
    if (!matrix.has_blocks() && matrix.half_width() <= 1 && (matrix.traits & Trait::Symmetric) == 0)
      return enqueue(exec, indexing, as_tridiagonal(matrix), NoFunctors{}, f, x, leftovers);
    enqueue_wide(exec, wide_problem<Scalar>(indexing, matrix, f, x, status.data()), nullptr, leftovers);
  }

  template <class N>
  void enqueue_wide(const Exec& exec, wide::Problem<N> problem, char* kept,
                    const Leftovers& leftovers) const {
    problem.leftovers = pass_on(leftovers, problem.systems);
    wide::Engine<Exec, Scalar>::solve(exec, problem, wide_settings(static_cast<bool>(leftovers)), room(),
                                      kept);
  }

  /// A subset's chunks are laid out as those of the whole batch, so that they fit the workspace.
  wide::Settings wide_settings(bool has_leftovers = false) const {
    const bool takes_leftovers = has_leftovers && !runs_on_host<Exec>;
    return {shape.systems(), shape.options.reproducible, planned_threads, takes_leftovers,
            takes_leftovers && shared.is_certified()};
  }
  std::span<char> room() const { return of_engines().subspan(std::min(of_engines().size(), ledger_room)); }

  template <class AnyFunctors>
  void enqueue(const Exec& exec, const Indexing& indexing, const MatrixOperands& matrix,
               const AnyFunctors& functors, const Operand& f, const Operand& x,
               const Leftovers& leftovers = {}) const {
    if constexpr (has_real_parts<Scalar>) {
      if (has_real_modes(indexing.shape(), matrix)) {
        assert(!leftovers);
        const Region region;
        return RealParts<Exec, Scalar>::enqueue(exec, indexing, matrix, f, x, status.data(), of_engines());
      }
    }
    const Sources<Scalar> sources = make_sources<Scalar>(indexing, matrix);
    Problem<Scalar> problem = make_problem(indexing, sources, matrix.bounds, f, x, status.data());
    const Workspace memory{.memory = workspace.data(),
                           .bytes = of_engines().size(),
                           .leftovers = pass_on(leftovers, problem.systems)};
    enqueue(exec, problem, sources, functors, memory);
  }

  template <class AnyFunctors>
  void enqueue(const Exec& exec, const Problem<Scalar>& problem, const Sources<Scalar>& sources,
               const AnyFunctors& functors, const Workspace& memory) const {
    const Region region;
    const DefaultFloatModes modes(problem);  // Tile shapes are chosen in floating point.
    if (!shape.options.reproducible) return enqueue_numbers(exec, problem, sources, functors, memory);
    enqueue_numbers(exec, std::bit_cast<Problem<StrictOf<Scalar>>>(problem),
                    std::bit_cast<Sources<StrictOf<Scalar>>>(sources), functors, memory);
  }

  /// Takes one column through these factors on a CPU. Returns whether it has stored x.
  bool solves_column(const one_matrix::Factors& factors, const Scalar* f, Scalar* x) const {
    return one_matrix::Engine<Exec, Scalar>::solve_column(factors, f, x, of_engines());
  }

  Report report(const Exec& exec) const {
    return Reporter<Exec>::summarise(exec, status.data(), static_cast<Index>(status.extent(0)));
  }

 private:
  /// Bands and blocks stay off a GPU's Ledger. If they reset it, a replayed graph would repeat its stamps.
  static constexpr std::size_t ledger_room = runs_on_host<Exec> ? 0 : 256;

  /// Kokkos's profiling tools expect calls from one thread only.
  struct Region {
    std::optional<Kokkos::Profiling::ScopedRegion> scoped;

    Region() {
      static const std::string name = "trispike::solve";
      if (Kokkos::Tools::profileLibraryLoaded() && !runs_on_calling_thread<Exec>()) scoped.emplace(name);
    }
  };

  std::span<char> all() const { return {workspace.data(), workspace.size()}; }
  std::span<char> of_engines() const { return all().first(workspace.size() - shared.bytes()); }

  Leftovers room_for_leftovers() const {
    return {shared.outcomes(all()), runs_on_host<Exec> ? nullptr : reinterpret_cast<Ledger*>(all().data())};
  }

  /// Returns the Leftovers to give an engine. A CPU's engines take none: instead, the bounds of `systems` are
  /// set so that the columns that are already solved have no rows.
  static Leftovers pass_on(const Leftovers& leftovers, Systems& systems) {
    if (!runs_on_host<Exec>) return leftovers;
    if (leftovers) systems.skip_solved(leftovers.outcomes, systems.number_stride);
    return {};
  }

  /// Enqueues the factorisation of the matrix, if the one-matrix engine is to take this solve.
  template <class Operands>
  std::optional<one_matrix::Factors> factor_for(const Exec& exec, const Operands& matrix, const Operand& x,
                                                bool has_product) const {
    if (!shared.exists() || !(shared.takes(shape, 1, has_product) || shared.takes(shape, 2, has_product)))
      return std::nullopt;
    const auto stencil = shared_stencil_of<Scalar>(shape, x, matrix);
    if (!stencil) return std::nullopt;
    one_matrix::Factors factors = factors_for(*stencil, shape.rows());
    if (factors.reach > padded_reach(shape.half_width) ||
        !shared.takes(shape, factors.reach, has_product, factors.is_ring))
      return std::nullopt;
    factors.memory = shared.factors(all()).data();
    factors.is_unwritten = is_used_once_;
    one_matrix::Engine<Exec, Scalar>::factor(exec, {&*stencil, 1}, factors);
    return factors;
  }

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
    const auto wide_bytes = [&]([[maybe_unused]] bool has_leftovers) -> std::size_t {
      if constexpr (has_wide) {
        if (shape.is_wide)
          return ledger_room + wide::Engine<Exec, Scalar>::workspace_bytes(
                                   stairs_of(shape), shape.rows(), wide_settings(has_leftovers), holders);
      }
      return 0;
    };
    const std::size_t bytes =
        shared.is_certified()
            ? 0
            : std::max({bytes_of(shape.rows(), shape.systems(), planned_threads, holders > 1),
                        wide_bytes(false), lone_bytes_, holders > 1 ? 0 : bytes_for_modes()});
    if (!shared.exists()) return bytes;
    const std::size_t most = std::max(
        {bytes, wide_bytes(true),
         Engine<Exec, Scalar>::leftover_bytes(shape.rows(), shape.systems(), planned_threads),
         one_matrix::Engine<Exec, Scalar>::scratch_bytes(shape.rows(), shape.systems(), planned_threads)});
    return (most + cache_line_bytes - 1) / cache_line_bytes * cache_line_bytes + shared.bytes();
  }

  std::size_t bytes_for_modes() const {
    if constexpr (has_real_parts<Scalar>) {
      if (may_have_modes(shape)) return RealParts<Exec, Scalar>::workspace_bytes(shape, planned_threads);
    }
    return 0;
  }

  /// Allocates one block for the statuses and the workspace. To free a View, Kokkos locks and fences every
  /// execution space, so the threads of a parallel region would wait for one another there. On a GPU a View
  /// also costs a copy of its label.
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

  bool is_used_once_ = false;
  std::size_t lone_bytes_ = 0;
  std::shared_ptr<void> own_memory_;
};

}  // namespace trispike::detail
