#include "operands.hpp"

#include <cstring>
#include <new>
#include <trispike/detail/core/config.hpp>
#include <trispike/detail/views/operands_of.hpp>

#include "gpu.hpp"

namespace trispike::detail::c {
namespace {

/// Sets an Operand or a WideArray from an array that has been checked. The loop has a fixed length, since a
/// compiler would otherwise call memcpy, which takes longer.
template <class Result>
void erase(const trispike_array& array, Result& result) {
  result.data = array.data;
  result.element_bytes = facts_of(array.type).bytes;
  result.rank = array.rank;
  for (int axis = 0; axis < std::ssize(result.extent); ++axis) {
    result.extent[axis] = axis < array.rank ? array.extents[axis] : 1;
    result.stride[axis] = axis < array.rank ? array.strides[axis] : 0;
  }
}

/// Rounds a number as C++ does for this precision.
template <class Real>
DiagonalOperand constant_in(const trispike_array& number) {
  const auto from = [&]<class T>(T value) {
    std::memcpy(static_cast<void*>(&value), number.data, sizeof value);
    return diagonal_operand_of<Kokkos::complex<Real>>(value);
  };
  switch (number.type) {
    case TRISPIKE_FLOAT:
      return from(float{});
    case TRISPIKE_DOUBLE:
      return from(double{});
    case TRISPIKE_COMPLEX_FLOAT:
      return from(Kokkos::complex<float>{});
    case TRISPIKE_COMPLEX_DOUBLE:
      return from(Kokkos::complex<double>{});
    case TRISPIKE_INT32:
      return from(int32_t{});
    default:
      return from(int64_t{});
  }
}

/// What a form takes as one of its parts.
struct Need {
  int least_rank = 0, most_rank = max_rank;
  bool is_real = false;
};

/// Reads the members of a trispike_matrix.
class MatrixReader {
 public:
  MatrixReader(const char* function, const trispike_matrix& A, Target target)
      : function_(function), A_(A), target_(target) {
    check_flags(function, "A.flags", A.flags, matrix_flags | TRISPIKE_PINNED);
    if (A.form != TRISPIKE_PENTADIAGONAL) {
      check_absent("dll", A.dll);
      check_absent("duu", A.duu);
    }
    if (!has_bands(A.form) && (A.below != 0 || A.above != 0))
      refuse(function, "below and above are given, but the form is not banded");
  }

  /// Fills a matrix that has no parts yet.
  void read_tridiagonal(MatrixOperands& matrix) const {
    const Need need{.is_real = A_.form == TRISPIKE_DIFFUSION};
    matrix.traits = traits();
    if (A_.form != TRISPIKE_TRIDIAGONAL) check_absent("dl", A_.dl);
    if (A_.form == TRISPIKE_DIAGONAL) {
      check_absent("du", A_.du);
      matrix.dl.kind = matrix.du.kind = SourceKind::constant;
    } else {
      A_.form == TRISPIKE_TRIDIAGONAL ? read_diagonal("dl", A_.dl, need, matrix.dl)
                                      : read_diagonal("du", A_.du, need, matrix.dl);
      read_diagonal("du", A_.du, need, matrix.du);
    }
    read_diagonal("d", A_.d, need, matrix.d);
    if (!is_absent(A_.shift)) read_diagonal("shift", A_.shift, need, matrix.shift);
    matrix.bounds = bounds();
    matrix.pin = pin();
  }

  WideOperands wide() const {
    const WideArray own_shift = is_absent(A_.shift) ? WideArray{} : part("shift", A_.shift);
    const Bounds<Operand> given = bounds();
    const Bounds<WideArray> own_bounds{.begins = wide_array_of(given.begins),
                                       .ends = wide_array_of(given.ends)};
    if (A_.form == TRISPIKE_PENTADIAGONAL) {
      return {
          WideKind::diagonals,
          2,
          2,
          {part("dll", A_.dll), part("dl", A_.dl), part("d", A_.d), part("du", A_.du), part("duu", A_.duu)},
          own_shift,
          own_bounds,
          traits(),
          pin()};
    }
    if (A_.form == TRISPIKE_BLOCK_TRIDIAGONAL) {
      constexpr Need need{3, WideArray::max_rank};
      return {WideKind::blocks,
              1,
              1,
              {{}, part("dl", A_.dl, need), part("d", A_.d, need), part("du", A_.du, need), {}},
              own_shift,
              own_bounds,
              traits(),
              pin()};
    }
    check_absent("dl", A_.dl);
    check_absent("du", A_.du);
    // LAPACK's columns are the rows of the transpose.
    const bool by_columns = A_.form == TRISPIKE_LAPACK_BANDED;
    return {WideKind::bands,
            by_columns ? A_.above : A_.below,
            by_columns ? A_.below : A_.above,
            {{}, {}, part("d", A_.d, {2, WideArray::max_rank}), {}, {}},
            own_shift,
            own_bounds,
            traits() ^ (by_columns ? Trait::Transposed : 0U),
            pin()};
  }

 private:
  bool has(int flag) const { return (A_.flags & flag) != 0; }

  Pin pin() const { return has(TRISPIKE_PINNED) ? Pin{A_.pinned_row, A_.pinned_system} : Pin{}; }

  unsigned traits() const {
    const bool is_hermitian = A_.form == TRISPIKE_HERMITIAN || A_.form == TRISPIKE_HERMITIAN_BANDED,
               is_diffusion = A_.form == TRISPIKE_DIFFUSION,
               is_symmetric = is_hermitian || is_diffusion || A_.form == TRISPIKE_SYMMETRIC ||
                              A_.form == TRISPIKE_SYMMETRIC_BANDED;
    return (is_symmetric ? Trait::Symmetric : 0U) | (is_hermitian ? Trait::Hermitian : 0U) |
           (is_diffusion ? Trait::Diffusion : 0U) | (A_.form == TRISPIKE_DIAGONAL ? Trait::Diagonal : 0U) |
           (has(TRISPIKE_PERIODIC) ? Trait::Periodic : 0U) |
           (has(TRISPIKE_TRANSPOSED) ? Trait::Transposed : 0U) |
           (has(TRISPIKE_CONJUGATED) ? Trait::Conjugated : 0U) | (has(TRISPIKE_PINNED) ? Trait::Pinned : 0U);
  }

  void check_absent(const char* name, const trispike_array& array) const {
    if (!is_absent(array)) refuse(function_, name, " is given, but the matrix's form has none");
  }

  SourceKind checked_kind(const char* name, const trispike_array& array, const Need& need) const {
    if (is_absent(array)) refuse(function_, name, " is missing");
    const TypeFacts& own = facts_of(array.type);
    const int real = facts_of(target_.scalar).part, widest = need.is_real ? real : target_.scalar;
    // A number is converted, unless that would drop an imaginary part.
    const bool suits = array.type == widest || array.type == real ||
                       (array.rank == 0 && own.bytes > 0 && (own.part == array.type || widest != real));
    if (!suits) refuse(function_, name, " holds ", own.name, ", but needs ", facts_of(widest).name);
    check_array(function_, name, array, need.least_rank, need.most_rank, target_.on_device && array.rank > 0);
    if (array.rank > 0) return array.type == target_.scalar ? SourceKind::stored : SourceKind::real;
    if (array.data == nullptr) refuse(function_, name, " is a number, but has no memory");
    return SourceKind::constant;
  }

  DiagonalOperand constant(const trispike_array& number) const {
    return facts_of(target_.scalar).part == TRISPIKE_FLOAT ? constant_in<float>(number)
                                                           : constant_in<double>(number);
  }

  void read_diagonal(const char* name, const trispike_array& array, const Need& need,
                     DiagonalOperand& diagonal) const {
    diagonal.kind = checked_kind(name, array, need);
    if (diagonal.kind == SourceKind::constant) {
      diagonal.constant = constant(array).constant;
    } else {
      erase(array, diagonal);
    }
  }

  WideArray part(const char* name, const trispike_array& array, const Need& need = {}) const {
    const SourceKind kind = checked_kind(name, array, need);
    if (kind == SourceKind::constant) {
      const auto [real, imaginary] = constant(array).constant;
      return {.kind = kind, .real = real, .imaginary = imaginary};
    }
    WideArray result;
    erase(array, result);
    result.kind = kind;
    return result;
  }

  /// Lengths are given in the order of the systems, whatever their rank.
  Bounds<Operand> bounds() const {
    if (is_absent(A_.begins) != is_absent(A_.ends) || (!is_absent(A_.ends) && !is_absent(A_.lengths)))
      refuse(function_, "a ragged matrix takes either lengths, or both begins and ends");
    return {.begins = bound("begins", A_.begins),
            .ends = is_absent(A_.ends) ? bound("lengths", A_.lengths) : bound("ends", A_.ends)};
  }

  Operand bound(const char* name, const trispike_array& given) const {
    if (is_absent(given)) return {};
    if (!is_integer_type(given.type))
      refuse(function_, name, " holds ", facts_of(given.type).name, ", but needs integers of 32 or 64 bits");
    check_array(function_, name, given, 1, max_rank, target_.on_device);
    Index size = 1, stride = 1;
    for (int axis = given.rank - 1; axis >= 0; --axis) {
      if (size == 1) stride = given.strides[axis];
      if (size > 1 && given.extents[axis] > 1 && given.strides[axis] != size * stride)
        refuse(function_, "the elements of ", name, " are not evenly spaced, in the order of the systems");
      size *= given.extents[axis];
    }
    return {given.data, facts_of(given.type).bytes, 1, {size, 1, 1, 1}, {stride}};
  }

  const char* function_;
  const trispike_matrix& A_;
  Target target_;
};

bool is_wide_form(const char* function, const trispike_matrix& A) {
  if (A.form < TRISPIKE_TRIDIAGONAL || A.form > TRISPIKE_DIAGONAL)
    refuse(function, "form is ", A.form, ", which is no form of a matrix");
  if (A.form < TRISPIKE_PENTADIAGONAL || A.form == TRISPIKE_DIAGONAL) return false;
  if (!has_wide)
    refuse(function,
           "this library was built without bands and blocks; turn the CMake option TriSpike_ENABLE_WIDE on");
  check_half_widths(function, A.below, A.above);
  if (has_halved_bands(A.form) && A.below != A.above)
    refuse(function, "below is ", A.below, " and above is ", A.above, ", but the form is symmetric");
  return true;
}

WideOperands wide_without_entries(const trispike_matrix& A, const Operand& x, int axis) {
  // An axis that x lacks is refused later.
  const Index rows = x.extent[std::clamp(axis, 0, max_rank - 1)], block = x.extent[x.rank - 1];
  if (A.form == TRISPIKE_PENTADIAGONAL) return {WideKind::diagonals, 2, 2, {}, {}, {}};
  if (A.form == TRISPIKE_BLOCK_TRIDIAGONAL) {
    const WideArray blocks{.rank = 3, .extent = {rows, block, block, 1, 1}};
    return {WideKind::blocks, 1, 1, {{}, blocks, blocks, blocks, {}}, {}, {}};
  }
  const WideArray bands{.rank = 2, .extent = {A.below + A.above + 1, rows, 1, 1, 1}};
  return {WideKind::bands, A.below, A.above, {{}, {}, bands, {}, {}}, {}, {}};
}

}  // namespace

void check_place(const char* function, const char* name, const void* data, bool on_device) {
  if (const char* fault = memory_fault(on_device, data)) refuse(function, name, " ", fault);
}

void check_half_widths(const char* function, int64_t below, int64_t above) {
  if (std::min(below, above) < 0 || std::max(below, above) > INT32_MAX / 2)
    refuse(function, "the half-widths are ", below, " and ", above, ", which are out of range");
}

void check_flags(const char* function, const char* name, int flags, int known) {
  if (flags == 0) return;
  if ((flags & ~known) != 0) refuse(function, name, " is ", flags, ", which has unknown bits");
  const auto exclude = [&](int pair, const char* reason) {
    if ((flags & pair) == pair) refuse(function, name, " has ", reason);
  };
  exclude(TRISPIKE_GIVENS | TRISPIKE_SPIKE_CR, "both TRISPIKE_GIVENS and TRISPIKE_SPIKE_CR");
  exclude(TRISPIKE_GIVENS | TRISPIKE_MONOTONE, "both TRISPIKE_GIVENS and TRISPIKE_MONOTONE");
  exclude(TRISPIKE_SPIKE_CR | TRISPIKE_MONOTONE, "both TRISPIKE_SPIKE_CR and TRISPIKE_MONOTONE");
  exclude(TRISPIKE_MPI_DIRECT | TRISPIKE_MPI_STAGED, "both TRISPIKE_MPI_DIRECT and TRISPIKE_MPI_STAGED");
  exclude(TRISPIKE_PERIODIC | TRISPIKE_SHORT_OFF_DIAGONALS,
          "TRISPIKE_PERIODIC, but TRISPIKE_SHORT_OFF_DIAGONALS have no corners");
}

Settings settings_of(const CallNames& names, const trispike_array& x, const trispike_options& options,
                     int known_flags) {
  const char* const function = names.function;
  const auto has = [&](int flag) { return (options.flags & flag) != 0; };
  check_flags(function, "options.flags", options.flags, known_flags);
  if (!is_scalar_type(x.type))
    refuse(function, names.output, " holds ", facts_of(x.type).name, ", which is no scalar type");
  if (has(TRISPIKE_DEVICE) && !has_device)
    refuse(function, "the solve is on the device, but this library was built without a GPU");
  if (!has(TRISPIKE_DEVICE) && options.stream != nullptr)
    refuse(function, "stream must be NULL, except for a solve on the device");
  const Method method = has(TRISPIKE_GIVENS)     ? Method::Givens
                        : has(TRISPIKE_SPIKE_CR) ? Method::SpikeCR
                        : has(TRISPIKE_MONOTONE) ? Method::Monotone
                                                 : Method::DiagonalPivoting;
  return {{x.type, has(TRISPIKE_DEVICE)}, {options.axis, method, has(TRISPIKE_REPRODUCIBLE)}, options.stream};
}

Operand vector_of(const char* function, const char* name, const trispike_array& array, Target target) {
  if (array.type != target.scalar)
    refuse(function, name, " holds ", facts_of(array.type).name, ", but needs ",
           facts_of(target.scalar).name);
  check_array(function, name, array, 1, max_rank, target.on_device);
  Operand result;
  erase(array, result);
  return result;
}

AnyMatrix::AnyMatrix(const char* function, const trispike_matrix& A, Target target)
    : is_wide_(is_wide_form(function, A)) {
  const MatrixReader reader(function, A, target);
  if (is_wide_) {
    new (&wide_) WideOperands(reader.wide());
  } else {
    reader.read_tridiagonal(*new (&tridiagonal_) MatrixOperands);
  }
}

AnyMatrix::AnyMatrix(const char* function, const trispike_matrix* A, const Operand& x, const Options& options)
    : is_wide_(A != nullptr && is_wide_form(function, *A)) {
  if (is_wide_) {
    new (&wide_) WideOperands(wide_without_entries(*A, x, options.axis));
  } else {
    new (&tridiagonal_) MatrixOperands();
  }
}

}  // namespace trispike::detail::c
