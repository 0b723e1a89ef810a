#include "lettered_layout.hpp"

#include "operands.hpp"

namespace trispike::detail::c {

LetteredLayout::LetteredLayout(const char* function, int scalar, int64_t rows, int64_t systems, int flags,
                               const Widths& widths)
    : scalar_(scalar), flags_(flags), rows_(rows), systems_(systems), widths_(widths) {
  if (!is_scalar_type(scalar)) refuse(function, "scalar is ", scalar, ", which is no scalar type");
  if (rows < 0 || systems < 0 || is_too_large(rows, systems) || is_too_large(systems, rows))
    refuse(function, systems, " systems of ", rows, " rows are out of range");
  check_flags(function, "flags", flags,
              option_flags | matrix_flags | TRISPIKE_ONE_MATRIX | TRISPIKE_SHORT_OFF_DIAGONALS);
  check_half_widths(function, widths.below, widths.above);
  if (widths.block < 1 || is_too_large(widths.block, widths.block))
    refuse(function, "block is ", widths.block, ", which is out of range");
  const bool has_bands = widths.form == TRISPIKE_LAPACK_BANDED;
  if (has_bands && has(TRISPIKE_SHORT_OFF_DIAGONALS))
    refuse(function, "flags has TRISPIKE_SHORT_OFF_DIAGONALS, which bands do not take");
  const int64_t entries = has_bands ? widths.below + widths.above + 1 : widths.block * widths.block;
  if (is_too_large(rows, entries)) refuse(function, rows, " rows of ", entries, " entries are out of range");
  strides_.fill({widths.block, widths.block * rows});
  set_strides(function, TRISPIKE_DL | TRISPIKE_D | TRISPIKE_DU, entries,
              has(TRISPIKE_ONE_MATRIX) ? 0 : entries * rows);
}

void LetteredLayout::set_strides(const char* function, int arrays, int64_t row_stride,
                                 int64_t system_stride) {
  if (arrays <= 0 || arrays >= 1 << array_count)
    refuse(function, "arrays is ", arrays, ", which is no set of TRISPIKE_DL to TRISPIKE_X");
  if (row_stride < 0 || system_stride < 0 || is_too_large(rows_, row_stride) ||
      is_too_large(systems_, system_stride))
    refuse(function, "the strides (", row_stride, ", ", system_stride, ") are out of range");
  for (int which = 0; which < array_count; ++which) {
    if ((arrays >> which & 1) != 0) strides_[which] = {row_stride, system_stride};
  }
}

trispike_array LetteredLayout::array(Array which) const {
  const auto [row_stride, system_stride] = strides_[which];
  const bool is_vector = which == f || which == x;
  const bool is_short = has(TRISPIKE_SHORT_OFF_DIAGONALS) && (which == dl || which == du) && rows_ > 0;
  const int64_t rows = is_short ? rows_ - 1 : rows_,
                systems = !is_vector && system_stride == 0 ? 1 : systems_;
  const int64_t block = widths_.block;
  if (widths_.form == TRISPIKE_BLOCK_TRIDIAGONAL)
    return {nullptr,
            scalar_,
            is_vector ? 3 : 4,
            {rows, systems, block, block},
            {row_stride, system_stride, 1, block}};
  if (widths_.form == TRISPIKE_TRIDIAGONAL || is_vector)
    return {nullptr, scalar_, 2, {rows, systems}, {row_stride, system_stride}};
  const int64_t bands = widths_.unused_bands + widths_.below + widths_.above + 1;
  return {nullptr, scalar_, 3, {bands, rows, systems}, {1, row_stride, system_stride}};
}

trispike_matrix LetteredLayout::form() const {
  trispike_matrix A{};
  A.form = widths_.form;
  A.flags = flags_ & matrix_flags;
  A.below = widths_.below;
  A.above = widths_.above;
  return A;
}

trispike_options LetteredLayout::options(void* stream) const { return {0, flags_ & option_flags, stream}; }

}  // namespace trispike::detail::c
