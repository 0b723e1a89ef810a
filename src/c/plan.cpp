#include "plan.hpp"

#include <algorithm>
#include <cstdint>
#include <trispike/detail/core/config.hpp>

#include "errors.hpp"
#include "gpu.hpp"

namespace trispike::detail::c {
namespace {

static_assert(TRISPIKE_OK == static_cast<int>(Status::Ok) &&
              TRISPIKE_NEARLY_SINGULAR == static_cast<int>(Status::NearlySingular) &&
              TRISPIKE_OVERFLOW == static_cast<int>(Status::Overflow) &&
              TRISPIKE_NEEDS_PIVOTING == static_cast<int>(Status::NeedsPivoting) &&
              TRISPIKE_SINGULAR == static_cast<int>(Status::Singular) &&
              TRISPIKE_NON_FINITE_INPUT == static_cast<int>(Status::NonFiniteInput));

struct ScalarFacts {
  const char* name;
  int bytes, host_alignment, device_alignment;
};

/// A GPU's kernels read a complex number in one piece, and need it aligned to its whole size.
template <class Real>
constexpr ScalarFacts facts(const char* name, int parts) {
  const int bytes = parts * static_cast<int>(sizeof(Real));
  return {name, bytes, alignof(Real), bytes};
}

ScalarFacts facts_of(int scalar) {
  constexpr std::array all{facts<float>("TRISPIKE_FLOAT", 1), facts<double>("TRISPIKE_DOUBLE", 1),
                           facts<float>("TRISPIKE_COMPLEX_FLOAT", 2),
                           facts<double>("TRISPIKE_COMPLEX_DOUBLE", 2)};
  return all[scalar - TRISPIKE_FLOAT];
}

/// More elements than any memory holds, and few enough for sums of offsets in bytes not to overflow.
constexpr Index most_elements = Index{1} << 52;

bool is_too_large(Index count, Index stride) { return stride > most_elements / std::max<Index>(count, 1); }

void check_flags(const char* function, int flags) {
  const auto has_both = [&](int pair) { return (flags & pair) == pair; };
  if (flags < 0 || flags >= 2 * TRISPIKE_REPRODUCIBLE)
    refuse(function, "flags is ", flags, ", which has unknown bits");
  if (has_both(TRISPIKE_GIVENS | TRISPIKE_SPIKE_CR))
    refuse(function, "flags has both TRISPIKE_GIVENS and TRISPIKE_SPIKE_CR");
  if (has_both(TRISPIKE_GIVENS | TRISPIKE_MONOTONE))
    refuse(function, "flags has both TRISPIKE_GIVENS and TRISPIKE_MONOTONE");
  if (has_both(TRISPIKE_SPIKE_CR | TRISPIKE_MONOTONE))
    refuse(function, "flags has both TRISPIKE_SPIKE_CR and TRISPIKE_MONOTONE");
  if (has_both(TRISPIKE_PERIODIC | TRISPIKE_SHORT_OFF_DIAGONALS))
    refuse(function, "flags has TRISPIKE_PERIODIC, but TRISPIKE_SHORT_OFF_DIAGONALS have no corners");
}

void check_widths(const char* function, const Widths& widths, int flags) {
  if (!has_wide)
    refuse(function,
           "this library was built without bands and blocks; turn the CMake option TriSpike_ENABLE_WIDE on");
  if (std::min(widths.below, widths.above) < 0 || std::max(widths.below, widths.above) > max_half_width)
    refuse(function, "the half-widths are ", widths.below, " and ", widths.above, "; each must be from 0 to ",
           max_half_width);
  if (widths.block < 1 || widths.block > max_block)
    refuse(function, "block is ", widths.block, ", but must be from 1 to ", max_block);
  if (widths.kind == WideKind::bands && (flags & TRISPIKE_SHORT_OFF_DIAGONALS) != 0)
    refuse(function, "flags has TRISPIKE_SHORT_OFF_DIAGONALS, which bands do not take");
}

}  // namespace

Plan::Plan(const char* function, int scalar, Index rows, Index systems, int flags, void* stream,
           const std::optional<Widths>& widths)
    : widths_(widths), scalar_(scalar), flags_(flags), rows_(rows), systems_(systems) {
  if (scalar < TRISPIKE_FLOAT || scalar > TRISPIKE_COMPLEX_DOUBLE)
    refuse(function, "scalar is ", scalar, ", which is no scalar type");
  if (rows < 0 || systems < 0 || is_too_large(rows, systems) || is_too_large(systems, rows))
    refuse(function, systems, " systems of ", rows, " rows are out of range");
  check_flags(function, flags);
  if (widths) check_widths(function, *widths, flags);
  const Index block = widths ? widths->block : 1;
  const Index entries =
      widths && widths->kind == WideKind::bands ? widths->below + widths->above + 1 : block * block;
  strides_.fill({block, block * rows});
  set_strides(function, TRISPIKE_DL | TRISPIKE_D | TRISPIKE_DU, entries,
              has(TRISPIKE_ONE_MATRIX) ? 0 : entries * rows);
  const Method method = has(TRISPIKE_GIVENS)     ? Method::Givens
                        : has(TRISPIKE_SPIKE_CR) ? Method::SpikeCR
                        : has(TRISPIKE_MONOTONE) ? Method::Monotone
                                                 : Method::DiagonalPivoting;
  Shape shape{2,
              {rows, systems, 1, 1},
              {.method = method, .reproducible = has(TRISPIKE_REPRODUCIBLE)},
              has(TRISPIKE_ONE_MATRIX)};
  if (widths) {
    shape.is_wide = true;
    shape.half_width = static_cast<int>(std::max({widths->below, widths->above, Index{1}}));
    shape.block = widths->kind == WideKind::blocks ? static_cast<int>(block) : 0;
  }
  solver_ = make_solver(function, scalar, shape, has(TRISPIKE_DEVICE), stream);
}

void Plan::set_strides(const char* function, int arrays, Index row_stride, Index system_stride) {
  if (arrays <= 0 || arrays >= 1 << array_count)
    refuse(function, "arrays is ", arrays, ", which is no set of TRISPIKE_DL to TRISPIKE_X");
  if (row_stride < 0 || system_stride < 0 || is_too_large(rows_, row_stride) ||
      is_too_large(systems_, system_stride))
    refuse(function, "the strides (", row_stride, ", ", system_stride, ") are out of range");
  for (int array = 0; array < array_count; ++array) {
    if ((arrays >> array & 1) != 0) strides_[array] = {row_stride, system_stride};
  }
}

Operand Plan::operand(const CallNames& names, int array, const Pointers& pointers) const {
  const ScalarFacts scalar = facts_of(scalar_);
  const auto [row_stride, system_stride] = strides_[array];
  const int bit = 1 << array;
  const bool is_short =
      has(TRISPIKE_SHORT_OFF_DIAGONALS) && (bit == TRISPIKE_DL || bit == TRISPIKE_DU) && rows_ > 0;
  const bool is_shared = bit < TRISPIKE_F && system_stride == 0;
  const Operand result{pointers[array],
                       scalar.bytes,
                       2,
                       {is_short ? rows_ - 1 : rows_, is_shared ? 1 : systems_, 1, 1},
                       {row_stride, system_stride}};
  if (solver_->shape.empty() || result.size() == 0 || result.data == nullptr) return result;

  const char* const name = std::array{"dl", "d", "du", names.input, names.output}[array];
  const int alignment = has(TRISPIKE_DEVICE) ? scalar.device_alignment : scalar.host_alignment;
  if (reinterpret_cast<std::uintptr_t>(result.data) % alignment != 0)
    refuse(names.function, name, " is at ", result.data, ", which is not aligned to ", alignment, " bytes");
  if (const char* fault = memory_fault(has(TRISPIKE_DEVICE), result.data))
    refuse(names.function, name, " ", fault);
  return result;
}

void Plan::enqueue(const CallNames& names, int scalar, const Pointers& pointers) {
  if (scalar != scalar_) refuse(names.function, "the plan was made for ", facts_of(scalar_).name);
  const unsigned traits = (has(TRISPIKE_PERIODIC) ? Trait::Periodic : 0U) |
                          (has(TRISPIKE_TRANSPOSED) ? Trait::Transposed : 0U) |
                          (has(TRISPIKE_CONJUGATED) ? Trait::Conjugated : 0U);
  if (widths_) {
    enqueue_wide(names, *widths_, traits, pointers);
  } else {
    const auto diagonal = [&](int array) {
      return DiagonalOperand{operand(names, array, pointers), SourceKind::stored};
    };
    const MatrixOperands matrix{diagonal(0), diagonal(1), diagonal(2), {}, {}, traits, {}};
    const Operand f = operand(names, 3, pointers), x = operand(names, 4, pointers);
    check_solve(names, solver_->shape, matrix, f, x);
    if (!solver_->shape.empty()) solver_->enqueue(matrix, f, x);
  }
  has_solved_ = true;
}

void Plan::enqueue_wide(const CallNames& names, const Widths& widths, unsigned traits,
                        const Pointers& pointers) const {
  const auto with_axis = [](Operand array, Index extent, Index stride) {
    array.extent[array.rank] = extent;
    array.stride[array.rank++] = stride;
    return array;
  };
  Operand f = operand(names, 3, pointers), x = operand(names, 4, pointers);
  WideOperands matrix{widths.kind, widths.above, widths.below, {}, {}, {}, traits};
  if (widths.kind == WideKind::blocks) {
    const Index block = widths.block;
    for (int array = 0; array < 3; ++array)
      matrix.parts[1 + array] =
          wide_array_of(with_axis(with_axis(operand(names, array, pointers), block, 1), block, block));
    f = with_axis(f, block, 1);
    x = with_axis(x, block, 1);
  } else {
    // LAPACK's columns are the rows of the transpose.
    matrix.traits ^= Trait::Transposed;
    const Operand columns = operand(names, 1, pointers);
    const Index skipped = columns.data == nullptr ? 0 : widths.unused_bands * columns.element_bytes;
    matrix.parts[WideOperands::centre] = {
        static_cast<const char*>(columns.data) + skipped,
        columns.element_bytes,
        3,
        {widths.below + widths.above + 1, columns.extent[0], columns.extent[1], 1, 1},
        {1, columns.stride[0], columns.stride[1]}};
  }
  for (WideArray& part : matrix.parts) part.kind = part.rank > 0 ? SourceKind::stored : SourceKind::absent;
  check_solve(names, solver_->shape, matrix, f, x);
  if (!solver_->shape.empty()) solver_->enqueue(matrix, f, x);
}

int Plan::wait(const char* function, int* statuses) const {
  if (!has_solved_) refuse<OutOfOrder>(function, "no solve has been enqueued");
  const Report report = solver_->wait(statuses);
  if (!report.ok()) {
    last_error = std::string(function) + ": " + std::to_string(report.failed) + " of " +
                 std::to_string(systems_) + " systems failed, first system " +
                 std::to_string(report.first_failed) + ": " + to_string(report.first_status);
  }
  return static_cast<int>(report.first_status);
}

}  // namespace trispike::detail::c
