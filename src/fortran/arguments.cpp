#include "arguments.hpp"

namespace trispike::detail::fortran {
namespace {

using c::has_bands;

void read_form(const char* function, Descriptor form, Descriptor below, Descriptor above, int otherwise,
               trispike_matrix& A) {
  A.form = form != nullptr ? read_int(function, "form", form) : otherwise;
  if (has_bands(A.form) && (below == nullptr || above == nullptr))
    refuse(function, "bands need below and above");
  A.below = below != nullptr ? read_integer(function, "below", below) : 0;
  A.above = above != nullptr ? read_integer(function, "above", above) : 0;
}

/// Fortran has the band, or a block's row and column, before the other indices. C has the band first, and the
/// row and the column last.
void reorder_entries(int form, trispike_array& array) {
  if (array.rank < 2) return;
  for (int64_t* values : {array.extents, array.strides}) {
    int64_t* const end = values + array.rank;
    std::rotate(has_bands(form) ? values : end - 2, end - 1, end);
  }
}

/// The axis that a dimension of x has in C.
int axis_of(const char* function, const char* name, int64_t dimension, int rank) {
  if (dimension < 1 || dimension > rank) refuse(function, name, " is ", dimension, ", but x has rank ", rank);
  return rank - static_cast<int>(dimension);
}

}  // namespace

trispike_matrix matrix_of(const char* function, const MatrixArguments& given) {
  trispike_matrix A;
  const bool has_five = given.dll != nullptr || given.duu != nullptr;
  read_form(function, given.form, given.below, given.above,
            has_five ? TRISPIKE_PENTADIAGONAL : TRISPIKE_TRIDIAGONAL, A);
  describe(function, "dl", given.dl, A.dl);
  describe(function, "d", given.d, A.d);
  describe(function, "du", given.du, A.du);
  describe(function, "dll", given.dll, A.dll);
  describe(function, "duu", given.duu, A.duu);
  describe(function, "shift", given.shift, A.shift);
  describe(function, "lengths", given.lengths, A.lengths);
  describe(function, "begins", given.begins, A.begins);
  describe(function, "ends", given.ends, A.ends);
  if (has_bands(A.form) || A.form == TRISPIKE_BLOCK_TRIDIAGONAL) {
    for (trispike_array* array : {&A.dl, &A.d, &A.du}) reorder_entries(A.form, *array);
  }
  const bool is_pinned = given.pinned_row != nullptr;
  if (!is_pinned && given.pinned_system != nullptr) refuse(function, "pinned_system needs pinned_row");
  A.flags = flag_if(function, "periodic", given.periodic, TRISPIKE_PERIODIC) |
            flag_if(function, "transposed", given.transposed, TRISPIKE_TRANSPOSED) |
            flag_if(function, "conjugated", given.conjugated, TRISPIKE_CONJUGATED) |
            (is_pinned ? TRISPIKE_PINNED : 0);
  A.pinned_row = is_pinned ? read_index(function, "pinned_row", given.pinned_row) : 0;
  A.pinned_system =
      given.pinned_system != nullptr ? read_index(function, "pinned_system", given.pinned_system) : -1;
  return A;
}

trispike_matrix form_of(const char* function, Descriptor form, Descriptor below, Descriptor above) {
  trispike_matrix A{};
  read_form(function, form, below, above, TRISPIKE_TRIDIAGONAL, A);
  if (!has_bands(A.form) && (below != nullptr || above != nullptr))
    refuse(function, "below and above are given, but the form is not banded");
  return A;
}

trispike_options options_of(const char* function, const SolveArguments& given, int form,
                            const trispike_array& x) {
  const int first_dimension = form == TRISPIKE_BLOCK_TRIDIAGONAL ? 2 : 1;
  const int64_t dim = given.dim != nullptr ? read_integer(function, "dim", given.dim) : first_dimension;
  if (dim == 1 && first_dimension == 2)
    refuse(function, "dim is 1, but that dimension of x has the components of a block");
  const int method = given.method != nullptr ? read_int(function, "method", given.method) : 0;
  if ((method & ~c::method_flags) != 0) refuse(function, "method is ", method, ", which is no method");
  return {axis_of(function, "dim", dim, x.rank),
          method | flag_if(function, "reproducible", given.reproducible, TRISPIKE_REPRODUCIBLE) |
              flag_if(function, "device", given.device, TRISPIKE_DEVICE),
          given.stream != nullptr ? *given.stream : nullptr};
}

void Selection::read(const char* function, Descriptor first, Descriptor step, Descriptor along, int rank) {
  if (first != nullptr) subset_.first = read_index(function, "first", first);
  if (step != nullptr) subset_.step = read_index(function, "step", step) + 1;
  if (along != nullptr)
    subset_.axis = axis_of(function, "along", read_integer(function, "along", along), rank);
}

}  // namespace trispike::detail::fortran
