// A plan over ranks, for operands whose types have been checked.
#pragma once

#include <trispike/detail/mpi/agreement.hpp>
#include <trispike/detail/mpi/couplings.hpp>
#include <trispike/detail/mpi/halo_product.hpp>
#include <trispike/detail/mpi/neighbour_exchange.hpp>
#include <trispike/detail/mpi/tip_reducer.hpp>
#include <trispike/detail/mpi/wide_share.hpp>
#include <trispike/detail/reduction/rank_level.hpp>

namespace trispike::detail {

template <class Scalar, class Matrix>
auto distributed_operands_of(const Matrix& A) {
  static_assert(!has_bounds<Matrix>, "trispike::mpi: a batch over ranks cannot be ragged");
  return operands_of<Scalar>(A);
}

/// Gives each of the systems the status at its number in `source`, or Status::Ok if there is no source.
template <class Exec>
void copy_statuses(const Exec& exec, const Systems& systems, const Status* source) {
  static const std::string label = "trispike::statuses";
  for_each_item(
      label, exec, systems.count(), KOKKOS_LAMBDA(Index id) {
        const Index number = systems.number(id);
        systems.status[number] = source != nullptr ? source[number] : Status::Ok;
      });
}

template <class Exec, class Scalar>
class DistributedPlanState {
 public:
  template <class Operands>
  DistributedPlanState(const CallNames& names, const Exec& exec, MPI_Comm communicator,
                       const Operands& matrix, const Operand& x, const Options& options, bool staged)
      : ranks_(names, communicator), halos_(staged) {
    const Shape shape = agreed_shape(ranks_, names, matrix, x, is_complex<Scalar>, options);
    ranks_.distribute(shape.rows(), shape.systems());
    ranks_.agree(names, [&] {
      local_ = {exec, shape, Statuses::lent, ranks_.holders()};
      host_status_ = Kokkos::create_mirror_view(Kokkos::WithoutInitializing, local_.status);
      TeamScratch<Exec>::reserve(exec);
      if (shape.empty() || ranks_.holders() == 1) return;
      if (shape.is_wide) {
        wide_ = {exec, shape, ranks_.holders(), staged};
        return;
      }
      subset_status_ = zeroed_items<Status>("trispike::status", exec, shape.systems());
      couplings_ = {exec, shape.systems(), staged};
      neighbours_ = {exec, shape.systems(), staged};
      level_ = {exec, ranks_, shape.systems(), staged};
    });
  }

  template <class Matrix>
  void solve(const CallNames& names, const Exec& exec, const Matrix& A, const Operand& f, const Operand& x,
             const Subset& given = {}) {
    const auto matrix = distributed_operands_of<Scalar>(A);
    if constexpr (WideMatrix<Matrix>) {
      agree_on_solve(ranks_, names, local_.shape, matrix, f, x, given);
      const Subset subset = checked_subset(names, local_.shape, given);
      solve_and_report(exec, subset, [&] { solve_wide_share(exec, A, f, x, subset); });
    } else {
      solve(names, exec, matrix, functors_of(A), f, x, given);
    }
  }

  template <class Matrix, class Multiplier>
  void solve(const CallNames& names, const Exec& exec, const Matrix& A, const Product<Multiplier>& f,
             const Operand& x, const Subset& given = {}) {
    const Shape& shape = local_.shape;
    halos_.agree(names, exec, ranks_, shape, f, x);
    agree_on_solve(ranks_, names, shape, distributed_operands_of<Scalar>(A), x, x, given);
    const Subset subset = checked_subset(names, shape, given);
    if (!shape.empty() && subset.first < shape.extent[subset.axis])
      halos_.multiply(exec, ranks_, Indexing(shape, x, subset), f, x);
    solve(names, exec, A, x, x, given);
  }

  template <class AnyFunctors>
  void solve(const CallNames& names, const Exec& exec, const MatrixOperands& matrix,
             const AnyFunctors& functors, const Operand& f, const Operand& x, const Subset& given = {}) {
    agree_on_solve(ranks_, names, local_.shape, matrix, f, x, given);
    const Subset subset = checked_subset(names, local_.shape, given);
    solve_and_report(exec, subset, [&] {
      solve_share(exec, with_local_pin(matrix, ranks_.first_row(), local_.shape.rows()), functors, f, x,
                  subset);
    });
  }

  const auto& status() const { return local_.status; }
  Report report() const { return report_; }
  const Ranks& ranks() const { return ranks_; }
  Ranks& ranks() { return ranks_; }
  std::size_t workspace_bytes() const {
    return local_.workspace.size() + couplings_.bytes() + neighbours_.bytes() + level_.bytes() +
           wide_.bytes() + halos_.bytes();
  }

 private:
  template <class SolveShare>
  void solve_and_report(const Exec& exec, const Subset& subset, const SolveShare& solve_own_rows) {
    const Shape& shape = local_.shape;
    if (shape.systems() == 0 || subset.first >= shape.extent[subset.axis]) return;
    // A rank writes only the statuses that it owns, or that it finds to be bad.
    if (!report_.ok()) {
      Operand systems{nullptr, 0, shape.rank, shape.extent};
      systems.extent[shape.options.axis] = 1;  // A rank without rows has statuses too.
      const Indexing indexing(shape, systems, subset);
      copy_statuses(exec, indexing.systems({}, local_.status.data()), nullptr);
    }
    if (!shape.empty()) solve_own_rows();
    report_ = local_.report(exec);
    if (!ranks_.any(!report_.ok())) return;
    Kokkos::deep_copy(exec, host_status_, local_.status);
    exec.fence("trispike::statuses");
    ranks_.keep_worst(host_status_.data());
    Kokkos::deep_copy(exec, local_.status, host_status_);
    report_ = local_.report(exec);
  }

  template <class Matrix>
  void solve_wide_share(const Exec& exec, const Matrix& A, const Operand& f, const Operand& x,
                        const Subset& subset) {
    const Operand lines = lines_of(local_.shape, x);
    const WideOperands matrix = local_.computed.evaluate(exec, local_.shape, lines, A, ranks_.holders() > 1);
    if (ranks_.holders() == 1)
      return local_.enqueue(exec, Indexing(local_.shape, lines, subset), matrix, f, x);
    wide_.solve(exec, ranks_, local_, matrix, f, x, subset);
  }

  template <class AnyFunctors>
  void solve_share(const Exec& exec, const MatrixOperands& matrix, const AnyFunctors& functors,
                   const Operand& f, const Operand& x, const Subset& subset) {
    const Indexing indexing(local_.shape, x, subset);
    if (ranks_.holders() == 1) return local_.enqueue(exec, indexing, matrix, functors, f, x);

    Sources<Scalar> sources = make_sources<Scalar>(indexing, matrix);
    Problem<Scalar> problem = make_problem(indexing, sources, {}, f, x, local_.status.data());
    const Systems selected = problem.systems;
    // An owner writes a status for every place in its messages, and those of a subset have gaps.
    const bool is_subset = selected.count() < ranks_.systems();
    if (is_subset) {
      fill_items(exec, subset_status_, Status::Ok);
      problem.systems.status = subset_status_.data();
    }
    const TipReducer<Exec, Scalar> reducer{
        {sources.is_periodic(), elimination_for(local_.shape.options.method, sources.is_diffusion())},
        local_.shape.options.reproducible};
    sources.corners =
        couplings_.find(exec, ranks_, problem.systems, Form<Scalar, AnyFunctors>(sources, functors));
    sources.traits |= Trait::RankShare;
    // All ranks must agree on this, though some may rotate and others not.
    const bool tries_edges = !reducer.reproducible && !sources.is_diffusion();
    SolvedByEdges solved = SolvedByEdges::none;
    unsigned needs = 0;
    const auto exchange = [&](Round round) {
      if (round == Round::First && tries_edges)
        solved = neighbours_.exchange(exec, ranks_, problem.systems, level_.records(), sources.is_periodic());
      if (solved != SolvedByEdges::all) needs = level_.solve(exec, ranks_, problem.systems, reducer, round);
      if (solved != SolvedByEdges::none && round != Round::ShiftTest && !has(needs, Need::Rotate))
        neighbours_.join(exec, problem.systems, level_.records());
    };
    const auto takes = [&](Round round) {
      if (round == Round::Rotate) return has(needs, Need::Rotate);
      return has(needs, Need::MayBeSuspect) && level_.agree_on_shift_test(exec, ranks_, problem.systems);
    };
    local_.enqueue(exec, problem, sources, functors,
                   {local_.workspace.data(), local_.workspace.size(), level_.records(), std::cref(exchange),
                    level_.needs(), std::cref(takes)});
    if (is_subset) copy_statuses(exec, selected, subset_status_.data());
  }

  Ranks ranks_;
  HaloProduct<Exec, Scalar> halos_;
  PlanState<Exec, Scalar> local_;
  typename decltype(local_.status)::host_mirror_type host_status_;
  decltype(local_.status) subset_status_;
  Couplings<Exec, Scalar> couplings_;
  NeighbourExchange<Exec, Scalar> neighbours_;
  RankLevel<Exec, TipReducer<Exec, Scalar>> level_;
  WideShare<Exec, Scalar> wide_;
  Report report_;
};

}  // namespace trispike::detail
