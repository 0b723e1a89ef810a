// What an analysis asks of bands and blocks. Its arrays count each unknown of a block as a row.
#pragma once

#include <trispike/detail/analysis/analyst.hpp>

#include "row_kernels.hpp"

namespace trispike::detail {
namespace wide {

template <class Scalar>
struct AnalysisKernel {
  using N = StrictOf<Scalar>;
  using R = RealOf<Scalar>;
  enum class Duty { row_sums, weights, residual, correction };

  Problem<N> problem;
  AnalysisArrays<Scalar> arrays;
  Duty duty;

  KOKKOS_FUNCTION void operator()(const RowRange& range) const {
    const SystemNorms norms = arrays.norms[range.number];
    if (duty == Duty::correction && (!norms.refining || arrays.systems.status[range.number] != Status::Ok))
      return;
    const Line line = problem.matrix.line(range.start(), range.length, range.number);
    const int rows = problem.matrix.rows();
    const Start first_unknown(range.system, range.begin * rows);
    RunningMax row_sum, x_norm, error;
    for (Index step = range.first; step < range.end; step += range.step) {
      for (int row = 0; row < rows; ++row) {
        Scalar& work = *arrays.work.at(first_unknown, step * rows + row);
        R& weight = *arrays.weights.at(first_unknown, step * rows + row);
        if (duty == Duty::correction) {
          N* const x = problem.x.at(line, step, row);
          store_entry(x, step == line.pinned ? N(0) : N(load_entry(x) + N(work)));
        } else if (duty == Duty::residual) {
          error.see(find_residual(line, step, row, work, weight));
          x_norm.see(size_of(load_entry(problem.x.at(line, step, row))));
        } else {
          const R sum = step == line.pinned ? 0 : size_of_row(line, step, row, R(1 / row_sum_unit));
          if (duty == Duty::weights) weight = sum;
          row_sum.see(sum);
        }
      }
    }
    row_sum.merge_into(norms.row_sum, range);
    x_norm.merge_into(norms.x_norm, range);
    error.merge_into(norms.backward_error, range);
  }

 private:
  TRISPIKE_INLINE static Scalar plain(const N& number) {
    if constexpr (ComplexNumber<N>) {
      return {number.real().value, number.imag().value};
    } else {
      return number.value;
    }
  }
  TRISPIKE_INLINE static R size_of(const N& number) { return modulus(plain(number)); }

  TRISPIKE_INLINE R size_of_row(const Line& line, Index step, int row, R factor) const {
    R sum = 0;
    problem.matrix.read_row(problem.matrix.stairs(problem.systems.rows), line, step, row,
                            [&](int /*diagonal*/, int /*within*/, const N& entry) {
                              sum += size_of(times(RealOf<N>(factor), entry));
                            });
    return sum;
  }

  /// As measure_residual(), but the sum has twice the precision, and so W needs only one eps. Returns the
  /// row's backward error.
  TRISPIKE_INLINE R find_residual(const Line& line, Index step, int row, Scalar& residual, R& weight) const {
    constexpr R least = Limits<R>::min, eps = Limits<R>::eps;
    R size = size_of_row(line, step, row, 1);
    if (!(size <= Limits<R>::max)) size = Limits<R>::max;
    const RealOf<N> scale = smaller(scale_for(exponent_bits(size), R(0)), R(1 / least)) / 64;
    const N rhs = step == line.pinned ? N(0) : times(scale, load_entry(problem.f.at(line, step, row)));
    CarefulSum<N> sum;
    sum.add(rhs);
    R terms = size_of(rhs) + least;
    const Strided<N>& x = problem.x.array;
    for_each_term(problem, {{x.data, x.row, {x.axis[0], x.axis[1], x.axis[2]}}, problem.x.component}, line,
                  step, row, [&](const N& entry, const N& unknown) {
                    sum.add_product(-times(scale, entry), unknown);
                    terms += size_of(times(scale, entry)) * size_of(unknown);
                  });
    const Scalar scaled = plain(sum.value());
    residual = scaled / scale.value;
    weight = (modulus(scaled) + eps * terms) / weight_unit<R> / scale.value + least;
    return modulus(scaled) / terms;
  }
};

/// Clears the norms that a kernel will raise; and counts the unknowns of systems of blocks.
struct PrepareAnalysis {
  Systems systems;
  NormArrays norms;
  Index* unknowns;
  int block;
  bool for_residual;

  KOKKOS_FUNCTION void operator()(Index id) const {
    const Index number = systems.number(id);
    if (for_residual) norms[number].x_norm = norms[number].backward_error = {};
    if (!for_residual) norms[number].row_sum = {};
    if (block == 0) return;
    const RowSpan span = systems.span_of(id);
    unknowns[2 * number] = span.begin * block;
    unknowns[2 * number + 1] = (span.begin + span.length) * block;
  }
};

/// It offers what TridiagonalSubject does.
}  // namespace wide

template <class Exec, class Scalar>
struct WideSubject {
  using Duty = typename wide::AnalysisKernel<Scalar>::Duty;

  const Exec& exec;
  const AnalysisState<Exec, Scalar>& state;
  WideOperands matrix;
  const Shape& shape = state.plan.shape;
  Operand work = state.operand(state.work);
  Indexing indexing{shape, lines_of(shape, work)};
  AnalysisArrays<Scalar> arrays = arrays_by_unknowns();

  static bool is_diffusion() { return false; }

  void solve(unsigned traits, const Operand& f, const Operand& x) const {
    state.plan.enqueue(exec, Indexing(shape, lines_of(shape, x)), toggled(traits), f, x);
  }
  void sum_rows(unsigned traits, bool as_weights) const {
    run(as_weights ? Duty::weights : Duty::row_sums, traits, {}, {});
  }
  void find_residual(const Operand& f, const Operand& x) const { run(Duty::residual, 0, f, x); }
  void correct(const Operand& x) const { run(Duty::correction, 0, x, x); }

  WideOperands toggled(unsigned traits) const {
    WideOperands changed = matrix;
    changed.traits ^= traits;
    return changed;
  }

  AnalysisArrays<Scalar> arrays_by_unknowns() const {
    AnalysisArrays<Scalar> own{
        indexing.systems(bounds_of(matrix), state.plan.status.data()), indexing.rows_fastest(), state.norms(),
        indexing.strided<Scalar>(lines_of(shape, work)),
        indexing.strided<RealOf<Scalar>>(lines_of(shape, state.operand(state.weights)))};
    if (shape.block == 0) return own;
    own.systems.rows *= shape.block;
    const auto of_unknowns = [&](int place) {
      return Operand{state.unknowns.data() + place, sizeof(Index), 1, {shape.systems(), 1, 1, 1}, {2}};
    };
    own.systems.bounds = indexing.systems({of_unknowns(0), of_unknowns(1)}, nullptr).bounds;
    own.work.row = own.weights.row = 1;
    return own;
  }

  void run(Duty duty, unsigned traits, const Operand& f, const Operand& x) const {
    static const std::string label = "trispike::analyse_rows";
    const auto problem = wide_problem<Scalar>(indexing, toggled(traits), f, x, state.plan.status.data());
    if (duty != Duty::correction)
      arrays.for_each_system("trispike::clear", exec,
                             wide::PrepareAnalysis{problem.systems, arrays.norms, state.unknowns.data(),
                                                   shape.block, duty == Duty::residual});
    for_each_row_range(label, exec, problem.systems, arrays.rows_fastest,
                       wide::AnalysisKernel<Scalar>{problem, arrays, duty});
  }
};

template <class Exec, class Scalar>
void WideAnalyst<Exec, Scalar>::estimate_condition(bool one_norm) const {
  Analyst<WideSubject<Exec, Scalar>>{{exec, state, matrix}}.estimate_condition(one_norm);
}

template <class Exec, class Scalar>
void WideAnalyst<Exec, Scalar>::solve(const Operand& f, const Operand& x) const {
  Analyst<WideSubject<Exec, Scalar>>{{exec, state, matrix}}.solve(f, x);
}

template <class Exec, class Scalar>
void WideAnalyst<Exec, Scalar>::refine(const Operand& f, const Operand& x, int steps,
                                       bool with_status) const {
  Analyst<WideSubject<Exec, Scalar>>{{exec, state, matrix}}.refine(f, x, steps, with_status);
}

}  // namespace trispike::detail
