// The elementwise functions of trispike_elliptic.h. Each compiles only a loop over one row, since the kernels
// of C++ would be compiled for every rank and every mixture of numbers and arrays.
#include <trispike/trispike_elliptic.h>

#include <trispike/detail/backend/host_threads.hpp>
#include <trispike/detail/elliptic/carlson_functions.hpp>
#include <trispike/detail/elliptic/functions.hpp>
#include <trispike/detail/elliptic/incomplete_functions.hpp>
#include <trispike/detail/elliptic/loop_functions.hpp>
#include <trispike/detail/elliptic/winding_functions.hpp>

#include <numeric>
#include <span>

#include "real_arrays.hpp"

namespace trispike::detail::c {
namespace {

constexpr int most_arguments = 8;

/// A row of each argument, the inputs first.
template <class Real>
struct Rows {
  std::array<Real*, most_arguments> data;
  std::array<Index, most_arguments> stride;
};

template <class Function, class Real, int inputs, int results>
void evaluate_row(const Rows<Real>& given, Index count) {
  const Rows<Real> rows = given;  // The compiler then knows that no store changes it.
  for (Index i = 0; i < count; ++i) {
    Real values[Function::slots];
    for (int k = 0; k < inputs; ++k) values[k] = rows.data[k][i * rows.stride[k]];
    Function::apply(values);
    for (int k = 0; k < results; ++k) rows.data[inputs + k][i * rows.stride[inputs + k]] = values[k];
  }
}

std::string extents_text(const Operand& array) {
  std::ostringstream text;
  text << (array.rank == 0 ? "(" : "") << extents(array);
  return text.str();
}

/// The checked arguments of one call.
template <class Real>
class Elementwise {
 public:
  Elementwise(const char* function, std::span<const NamedArray> inputs, std::span<const NamedArray> results) {
    for (const NamedArray& input : inputs) arguments_[count_++].read(function, input, false);
    const int first_result = count_;
    for (const NamedArray& result : results) arguments_[count_++].read(function, result, true);
    for (int result = first_result; result < count_; ++result) {
      for (int other = 0; other < result; ++other)
        check_pair(function, arguments_[other], arguments_[result], other < first_result);
    }
    choose_axes(arguments_[first_result].operand);
  }

  void run(const char* label, void (*row)(const Rows<Real>&, Index)) const {
    const Kokkos::DefaultHostExecutionSpace exec;
    const Index size = extent_[0] * extent_[1] * extent_[2] * extent_[3];
    const int shares = static_cast<int>(std::min<Index>(size, host_threads(exec)));
    if (shares == 0) return;
    parallel_for_shares(label, exec, shares, shares, [&](Index share, Index /*thread*/) {
      for (Index first = size * share / shares, end = size * (share + 1) / shares; first < end;) {
        const Index count = std::min(end - first, extent_[0] - first % extent_[0]);
        row(rows_at(first), count);
        first += count;
      }
    });
    if constexpr (!host_launches_are_synchronous) exec.fence(label);
  }

 private:
  static void check_pair(const char* function, const RealArray<Real>& other, const RealArray<Real>& result,
                         bool is_input) {
    const Operand &a = other.operand, &b = result.operand;
    if (is_input && a.rank == 0) return;
    if (a.rank != b.rank || a.extent != b.extent)
      refuse(function, other.name, " has extents ", extents_text(a), ", but ", result.name, " has ",
             extents_text(b));
    if (!(is_input && same_elements(a, b)) && share_memory(a, b))
      refuse(function, other.name, " overlaps ", result.name);
  }

  /// Orders the axes as the leader has them in memory, and joins those that no argument has a gap between.
  void choose_axes(const Operand& leader) {
    std::array<int, max_rank> order{};
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int axis) { return leader.stride[axis]; });
    int rank = 0;
    for (const int axis : order) {
      if (leader.extent[axis] == 1) continue;
      bool joins = rank > 0;
      for (int k = 0; joins && k < count_; ++k)
        joins = arguments_[k].operand.stride[axis] == stride_[rank - 1][k] * extent_[rank - 1];
      if (!joins) {
        for (int k = 0; k < count_; ++k) stride_[rank][k] = arguments_[k].operand.stride[axis];
        ++rank;
      }
      extent_[rank - 1] *= leader.extent[axis];
    }
  }

  Rows<Real> rows_at(Index position) const {
    Rows<Real> rows{{}, stride_[0]};
    for (int k = 0; k < count_; ++k) rows.data[k] = arguments_[k].data();
    for (int axis = 0; position > 0; position /= extent_[axis++]) {
      for (int k = 0; k < count_; ++k) rows.data[k] += position % extent_[axis] * stride_[axis][k];
    }
    return rows;
  }

  std::array<RealArray<Real>, most_arguments> arguments_;
  int count_ = 0;
  std::array<Index, max_rank> extent_{1, 1, 1, 1};  ///< The fastest axis first
  std::array<std::array<Index, most_arguments>, max_rank> stride_{};
};

/// A function's loops over a row. The loop is null for a precision that the library lacks.
using RowFunctions = std::tuple<void (*)(const Rows<float>&, Index), void (*)(const Rows<double>&, Index)>;

int evaluate_by_rows(const char* function, std::span<const NamedArray> inputs,
                     std::span<const NamedArray> results, const RowFunctions& rows) {
  return in_precision_of(function, results[0], [&]<class Real>(Real) {
    Elementwise<Real>(function, inputs, results)
        .run(function, std::get<void (*)(const Rows<Real>&, Index)>(rows));
  });
}

template <class Function, int inputs, int results>
int evaluate(const char* function, const NamedArray (&given_inputs)[inputs],
             const NamedArray (&given_results)[results]) {
  static_assert(inputs + results <= most_arguments && std::max(inputs, results) == Function::slots);
  RowFunctions rows;
  if constexpr (has_precision<float>) std::get<0>(rows) = evaluate_row<Function, float, inputs, results>;
  if constexpr (has_precision<double>) std::get<1>(rows) = evaluate_row<Function, double, inputs, results>;
  return evaluate_by_rows(function, given_inputs, given_results, rows);
}

}  // namespace
}  // namespace trispike::detail::c

using trispike::detail::c::evaluate;
using namespace trispike::detail::elliptic;
using Array = const trispike_array*;

int trispike_comp_ellint_1(Array k, Array result) {
  return evaluate<FirstKind<Given::Modulus>>(__func__, {TRISPIKE_NAMED(k)}, {TRISPIKE_NAMED(result)});
}

int trispike_comp_ellint_2(Array k, Array result) {
  return evaluate<SecondKind<Given::Modulus>>(__func__, {TRISPIKE_NAMED(k)}, {TRISPIKE_NAMED(result)});
}

int trispike_comp_ellint_12(Array k, Array first_kind, Array second_kind) {
  return evaluate<FirstAndSecondKind<Given::Modulus>>(
      __func__, {TRISPIKE_NAMED(k)}, {TRISPIKE_NAMED(first_kind), TRISPIKE_NAMED(second_kind)});
}

int trispike_comp_ellint_3(Array k, Array nu, Array result) {
  return evaluate<ThirdKind<Given::Modulus>>(__func__, {TRISPIKE_NAMED(k), TRISPIKE_NAMED(nu)},
                                             {TRISPIKE_NAMED(result)});
}

int trispike_comp_ellint_1_kc(Array kc, Array result) {
  return evaluate<FirstKind<Given::Complement>>(__func__, {TRISPIKE_NAMED(kc)}, {TRISPIKE_NAMED(result)});
}

int trispike_comp_ellint_2_kc(Array kc, Array result) {
  return evaluate<SecondKind<Given::Complement>>(__func__, {TRISPIKE_NAMED(kc)}, {TRISPIKE_NAMED(result)});
}

int trispike_comp_ellint_12_kc(Array kc, Array first_kind, Array second_kind) {
  return evaluate<FirstAndSecondKind<Given::Complement>>(
      __func__, {TRISPIKE_NAMED(kc)}, {TRISPIKE_NAMED(first_kind), TRISPIKE_NAMED(second_kind)});
}

int trispike_comp_ellint_3_kc(Array kc, Array nu, Array result) {
  return evaluate<ThirdKind<Given::Complement>>(__func__, {TRISPIKE_NAMED(kc), TRISPIKE_NAMED(nu)},
                                                {TRISPIKE_NAMED(result)});
}

int trispike_comp_ellint_1_m(Array m, Array result) {
  return evaluate<FirstKindOfParameter>(__func__, {TRISPIKE_NAMED(m)}, {TRISPIKE_NAMED(result)});
}

int trispike_comp_ellint_2_m(Array m, Array result) {
  return evaluate<SecondKindOfParameter>(__func__, {TRISPIKE_NAMED(m)}, {TRISPIKE_NAMED(result)});
}

int trispike_comp_ellint_12_m(Array m, Array first_kind, Array second_kind) {
  return evaluate<BothKindsOfParameter>(__func__, {TRISPIKE_NAMED(m)},
                                        {TRISPIKE_NAMED(first_kind), TRISPIKE_NAMED(second_kind)});
}

int trispike_comp_ellint_1_derivative(Array k, Array result) {
  return evaluate<FirstKindDerivative>(__func__, {TRISPIKE_NAMED(k)}, {TRISPIKE_NAMED(result)});
}

int trispike_comp_ellint_2_derivative(Array k, Array result) {
  return evaluate<SecondKindDerivative>(__func__, {TRISPIKE_NAMED(k)}, {TRISPIKE_NAMED(result)});
}

int trispike_cel(Array kc, Array p, Array a, Array b, Array result) {
  return evaluate<GeneralIntegral>(
      __func__, {TRISPIKE_NAMED(kc), TRISPIKE_NAMED(p), TRISPIKE_NAMED(a), TRISPIKE_NAMED(b)},
      {TRISPIKE_NAMED(result)});
}

int trispike_ellint_1(Array k, Array phi, Array result) {
  return evaluate<IncompleteFirstKind<OfModulus>>(__func__, {TRISPIKE_NAMED(k), TRISPIKE_NAMED(phi)},
                                                  {TRISPIKE_NAMED(result)});
}

int trispike_ellint_2(Array k, Array phi, Array result) {
  return evaluate<IncompleteSecondKind<OfModulus>>(__func__, {TRISPIKE_NAMED(k), TRISPIKE_NAMED(phi)},
                                                   {TRISPIKE_NAMED(result)});
}

int trispike_ellint_3(Array k, Array nu, Array phi, Array result) {
  return evaluate<IncompleteThirdKind<OfModulus>>(
      __func__, {TRISPIKE_NAMED(k), TRISPIKE_NAMED(nu), TRISPIKE_NAMED(phi)}, {TRISPIKE_NAMED(result)});
}

int trispike_ellint_1_m(Array m, Array phi, Array result) {
  return evaluate<IncompleteFirstKind<OfParameter>>(__func__, {TRISPIKE_NAMED(m), TRISPIKE_NAMED(phi)},
                                                    {TRISPIKE_NAMED(result)});
}

int trispike_ellint_2_m(Array m, Array phi, Array result) {
  return evaluate<IncompleteSecondKind<OfParameter>>(__func__, {TRISPIKE_NAMED(m), TRISPIKE_NAMED(phi)},
                                                     {TRISPIKE_NAMED(result)});
}

int trispike_ellint_3_m(Array m, Array nu, Array phi, Array result) {
  return evaluate<IncompleteThirdKind<OfParameter>>(
      __func__, {TRISPIKE_NAMED(m), TRISPIKE_NAMED(nu), TRISPIKE_NAMED(phi)}, {TRISPIKE_NAMED(result)});
}

int trispike_ellint_rf(Array x, Array y, Array z, Array result) {
  return evaluate<CarlsonRF>(__func__, {TRISPIKE_NAMED(x), TRISPIKE_NAMED(y), TRISPIKE_NAMED(z)},
                             {TRISPIKE_NAMED(result)});
}

int trispike_ellint_rd(Array x, Array y, Array z, Array result) {
  return evaluate<CarlsonRD>(__func__, {TRISPIKE_NAMED(x), TRISPIKE_NAMED(y), TRISPIKE_NAMED(z)},
                             {TRISPIKE_NAMED(result)});
}

int trispike_ellint_rj(Array x, Array y, Array z, Array p, Array result) {
  return evaluate<CarlsonRJ>(__func__,
                             {TRISPIKE_NAMED(x), TRISPIKE_NAMED(y), TRISPIKE_NAMED(z), TRISPIKE_NAMED(p)},
                             {TRISPIKE_NAMED(result)});
}

int trispike_ellint_rc(Array x, Array y, Array result) {
  return evaluate<CarlsonRC>(__func__, {TRISPIKE_NAMED(x), TRISPIKE_NAMED(y)}, {TRISPIKE_NAMED(result)});
}

int trispike_current_loop_field(Array radius, Array current, Array r, Array z, Array radial, Array axial) {
  return evaluate<FieldOfLoop>(
      __func__, {TRISPIKE_NAMED(radius), TRISPIKE_NAMED(current), TRISPIKE_NAMED(r), TRISPIKE_NAMED(z)},
      {TRISPIKE_NAMED(radial), TRISPIKE_NAMED(axial)});
}

int trispike_current_loop_field_gradient(Array radius, Array current, Array r, Array z, Array radial_dr,
                                         Array radial_dz, Array axial_dr, Array axial_dz) {
  return evaluate<GradientOfLoop>(
      __func__, {TRISPIKE_NAMED(radius), TRISPIKE_NAMED(current), TRISPIKE_NAMED(r), TRISPIKE_NAMED(z)},
      {TRISPIKE_NAMED(radial_dr), TRISPIKE_NAMED(radial_dz), TRISPIKE_NAMED(axial_dr),
       TRISPIKE_NAMED(axial_dz)});
}

int trispike_current_loop_flux(Array radius, Array current, Array r, Array z, Array result) {
  return evaluate<FluxOfLoop>(
      __func__, {TRISPIKE_NAMED(radius), TRISPIKE_NAMED(current), TRISPIKE_NAMED(r), TRISPIKE_NAMED(z)},
      {TRISPIKE_NAMED(result)});
}

int trispike_current_loop_vector_potential(Array radius, Array current, Array r, Array z, Array result) {
  return evaluate<PotentialOfLoop>(
      __func__, {TRISPIKE_NAMED(radius), TRISPIKE_NAMED(current), TRISPIKE_NAMED(r), TRISPIKE_NAMED(z)},
      {TRISPIKE_NAMED(result)});
}

int trispike_coaxial_loops_inductance(Array first_radius, Array second_radius, Array z, Array result) {
  return evaluate<MutualInductance>(
      __func__, {TRISPIKE_NAMED(first_radius), TRISPIKE_NAMED(second_radius), TRISPIKE_NAMED(z)},
      {TRISPIKE_NAMED(result)});
}

int trispike_coaxial_loops_force(Array first_radius, Array first_current, Array second_radius,
                                 Array second_current, Array z, Array result) {
  return evaluate<CoaxialForce>(
      __func__,
      {TRISPIKE_NAMED(first_radius), TRISPIKE_NAMED(first_current), TRISPIKE_NAMED(second_radius),
       TRISPIKE_NAMED(second_current), TRISPIKE_NAMED(z)},
      {TRISPIKE_NAMED(result)});
}

int trispike_solenoid_field(Array radius, Array length, Array current, Array r, Array z, Array radial,
                            Array axial) {
  return evaluate<FieldOfSolenoid>(__func__,
                                   {TRISPIKE_NAMED(radius), TRISPIKE_NAMED(length), TRISPIKE_NAMED(current),
                                    TRISPIKE_NAMED(r), TRISPIKE_NAMED(z)},
                                   {TRISPIKE_NAMED(radial), TRISPIKE_NAMED(axial)});
}

int trispike_thick_coil_field(Array inner_radius, Array outer_radius, Array length, Array current, Array r,
                              Array z, Array radial, Array axial) {
  return evaluate<FieldOfThickCoil>(
      __func__,
      {TRISPIKE_NAMED(inner_radius), TRISPIKE_NAMED(outer_radius), TRISPIKE_NAMED(length),
       TRISPIKE_NAMED(current), TRISPIKE_NAMED(r), TRISPIKE_NAMED(z)},
      {TRISPIKE_NAMED(radial), TRISPIKE_NAMED(axial)});
}

int trispike_current_loop_inductance(Array radius, Array wire_radius, Array result) {
  return evaluate<InductanceOfLoop>(__func__, {TRISPIKE_NAMED(radius), TRISPIKE_NAMED(wire_radius)},
                                    {TRISPIKE_NAMED(result)});
}

int trispike_solenoid_inductance(Array radius, Array length, Array turns, Array result) {
  return evaluate<InductanceOfSolenoid>(
      __func__, {TRISPIKE_NAMED(radius), TRISPIKE_NAMED(length), TRISPIKE_NAMED(turns)},
      {TRISPIKE_NAMED(result)});
}

int trispike_thick_coil_inductance(Array inner_radius, Array outer_radius, Array length, Array turns,
                                   Array result) {
  return evaluate<InductanceOfThickCoil>(__func__,
                                         {TRISPIKE_NAMED(inner_radius), TRISPIKE_NAMED(outer_radius),
                                          TRISPIKE_NAMED(length), TRISPIKE_NAMED(turns)},
                                         {TRISPIKE_NAMED(result)});
}
