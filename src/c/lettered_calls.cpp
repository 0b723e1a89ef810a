// The functions of trispike.h that take pointers, sizes and strides. They describe their arrays, and go on as
// the other functions do.
#include "lettered_calls.hpp"

namespace trispike::detail::c {
namespace {

class Pointers final : public Locator {
 public:
  Pointers(const void* dl, const void* d, const void* du, const void* f, const void* x)
      : pointers_{dl, d, du, f, x} {}

  const void* locate(LetteredLayout::Array which, const char* /*name*/, const trispike_array& /*wanted*/,
                     bool /*on_device*/) override {
    return pointers_[which];
  }

 private:
  std::array<const void*, LetteredLayout::array_count> pointers_;
};

trispike_array located(const LetteredLayout& layout, Locator& arrays, LetteredLayout::Array which,
                       const char* name) {
  trispike_array array = layout.array(which);
  // The caller need not have the last row of du, unless it is read.
  const bool has_unread_row = which == LetteredLayout::du && array.extents[0] > 0 &&
                              !layout.has(TRISPIKE_PERIODIC | TRISPIKE_SHORT_OFF_DIAGONALS);
  array.extents[0] -= has_unread_row ? 1 : 0;
  array.data = arrays.locate(which, name, array, layout.has(TRISPIKE_DEVICE));
  array.extents[0] += has_unread_row ? 1 : 0;
  return array;
}

trispike_matrix matrix_of(const LetteredLayout& layout, Locator& arrays) {
  trispike_matrix A = layout.form();
  const bool has_bands = A.form == TRISPIKE_LAPACK_BANDED;
  A.d = located(layout, arrays, LetteredLayout::d, has_bands ? "bands" : "d");
  if (has_bands) {
    const int64_t unused = layout.widths().unused_bands;
    A.d.extents[0] -= unused;
    if (A.d.data != nullptr) A.d.data = elements_of<char>(A.d) + unused * facts_of(A.d.type).bytes;
  } else {
    A.dl = located(layout, arrays, LetteredLayout::dl, "dl");
    A.du = located(layout, arrays, LetteredLayout::du, "du");
  }
  return A;
}

int solve_in_place(const CallNames& names, const LetteredLayout& layout, Locator& arrays,
                   void* stream = nullptr) {
  const trispike_matrix A = matrix_of(layout, arrays);
  const trispike_array x = located(layout, arrays, LetteredLayout::x, names.output);
  return solve_once(names, A, nullptr, x, layout.options(stream), nullptr).code(names.function);
}

LetteredLayout& layout_of(const char* function, trispike_plan* plan) {
  std::optional<LetteredLayout>& layout = dereferenced(function, "plan", plan).layout;
  if (!layout) refuse(function, "the plan was made for an array; solve with trispike_plan_enqueue");
  return *layout;
}

int create_lettered(const char* function, trispike_plan** handle, int scalar, int64_t rows, int64_t systems,
                    int flags, void* stream, const Widths& widths) {
  return create(function, "plan", handle, [&] {
    const LetteredLayout layout(function, scalar, rows, systems, flags, widths);
    const trispike_matrix A = layout.form();
    std::unique_ptr<trispike_plan> plan =
        make_plan(function, &A, layout.array(LetteredLayout::x), layout.options(stream));
    plan->layout = layout;
    return plan;
  });
}

/// Returns whether the short cut has solved a call of gtsv.
bool solves_lone_gtsv(const char* function, int scalar, int64_t n, int64_t nrhs, const void* dl,
                      const void* d, const void* du, const void* b, int64_t ldb) {
  if (nrhs != 1 || n < 2 || ldb < n || ldb > most_elements) return false;
  const LoneLine x = aligned_line(b, n, scalar);
  return solves_lone_once(
      function, scalar,
      {aligned_line(dl, n - 1, scalar), aligned_line(d, n, scalar), aligned_line(du, n - 1, scalar), {x, x}});
}

/// Returns the code of call(arrays).
template <class Call>
int with_pointers(const char* function, Pointers arrays, const Call& call) {
  return while_running(function, [&] { return call(function, arrays); });
}

}  // namespace

int gtsv(const char* function, int scalar, int64_t n, int64_t nrhs, Locator& arrays, int64_t ldb) {
  if (ldb < n) refuse(function, "ldb is ", ldb, ", but n is ", n);
  LetteredLayout layout(function, scalar, n, nrhs, TRISPIKE_ONE_MATRIX | TRISPIKE_SHORT_OFF_DIAGONALS);
  layout.set_strides(function, TRISPIKE_X, 1, ldb);
  return solve_in_place({function, "b", "b"}, layout, arrays);
}

int gbsv(const char* function, int scalar, int64_t n, int64_t kl, int64_t ku, int64_t nrhs, Locator& arrays,
         int64_t ldab, int64_t ldb) {
  if (ldb < n) refuse(function, "ldb is ", ldb, ", but n is ", n);
  LetteredLayout layout(function, scalar, n, nrhs, TRISPIKE_ONE_MATRIX, {TRISPIKE_LAPACK_BANDED, kl, ku, kl});
  if (ldab < 2 * kl + ku + 1) refuse(function, "ldab is ", ldab, ", but kl is ", kl, " and ku is ", ku);
  layout.set_strides(function, TRISPIKE_D, ldab, 0);
  layout.set_strides(function, TRISPIKE_X, 1, ldb);
  return solve_in_place({function, "b", "b"}, layout, arrays);
}

int solve_lettered(const char* function, int scalar, int64_t rows, int64_t systems, Locator& arrays,
                   int64_t row_stride, int64_t system_stride, int flags, void* stream) {
  LetteredLayout layout(function, scalar, rows, systems, flags);
  const int diagonals = layout.has(TRISPIKE_ONE_MATRIX) ? 0 : TRISPIKE_DL | TRISPIKE_D | TRISPIKE_DU;
  layout.set_strides(function, diagonals | TRISPIKE_X, row_stride, system_stride);
  return solve_in_place({function, "x", "x"}, layout, arrays, stream);
}

int enqueue_lettered(const char* function, int scalar, trispike_plan* plan, Locator& arrays) {
  const LetteredLayout& layout = layout_of(function, plan);
  if (scalar != layout.scalar()) refuse(function, "the plan was made for ", facts_of(layout.scalar()).name);
  const trispike_matrix A = matrix_of(layout, arrays);
  const trispike_array f = located(layout, arrays, LetteredLayout::f, "f");
  plan->enqueue({function}, A, &f, located(layout, arrays, LetteredLayout::x, "x"), nullptr);
  return TRISPIKE_OK;
}

}  // namespace trispike::detail::c

using namespace trispike::detail::c;

int trispike_plan_create(trispike_plan** plan, int scalar, int64_t rows, int64_t systems, int flags,
                         void* stream) {
  return create_lettered(__func__, plan, scalar, rows, systems, flags, stream, {});
}

int trispike_plan_create_banded(trispike_plan** plan, int scalar, int64_t rows, int64_t systems,
                                int64_t below, int64_t above, int flags, void* stream) {
  return create_lettered(__func__, plan, scalar, rows, systems, flags, stream,
                         {TRISPIKE_LAPACK_BANDED, below, above});
}

int trispike_plan_create_blocks(trispike_plan** plan, int scalar, int64_t rows, int64_t systems,
                                int64_t block, int flags, void* stream) {
  return create_lettered(__func__, plan, scalar, rows, systems, flags, stream,
                         {.form = TRISPIKE_BLOCK_TRIDIAGONAL, .block = block});
}

int trispike_plan_set_strides(trispike_plan* plan, int arrays, int64_t row_stride, int64_t system_stride) {
  const char* const function = __func__;
  return while_running(function, [&] {
    layout_of(function, plan).set_strides(function, arrays, row_stride, system_stride);
    return TRISPIKE_OK;
  });
}

int trispike_plan_wait(trispike_plan* plan, int* statuses) {
  const char* const function = __func__;
  return while_running(function, [&] {
    const auto systems = static_cast<int64_t>(dereferenced(function, "plan", plan).statuses().size());
    const trispike_array array{statuses, TRISPIKE_INT32, 1, {systems}, {1}};
    return plan->wait(function, statuses != nullptr ? &array : nullptr).code(function);
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TRISPIKE_DEFINE(letter, T, scalar)                                                                \
  int trispike_##letter##gtsv(int64_t n, int64_t nrhs, const T* dl, const T* d, const T* du, T* b,        \
                              int64_t ldb) {                                                              \
    return with_pointers(__func__, {dl, d, du, b, b}, [&](const char* function, Locator& arrays) {        \
      if (solves_lone_gtsv(function, scalar, n, nrhs, dl, d, du, b, ldb)) return int{TRISPIKE_OK};        \
      return gtsv(function, scalar, n, nrhs, arrays, ldb);                                                \
    });                                                                                                   \
  }                                                                                                       \
  int trispike_##letter##gbsv(int64_t n, int64_t kl, int64_t ku, int64_t nrhs, const T* ab, int64_t ldab, \
                              T* b, int64_t ldb) {                                                        \
    return with_pointers(__func__, {nullptr, ab, nullptr, b, b},                                          \
                         [&](const char* function, Locator& arrays) {                                     \
                           return gbsv(function, scalar, n, kl, ku, nrhs, arrays, ldab, ldb);             \
                         });                                                                              \
  }                                                                                                       \
  int trispike_##letter##solve(int64_t rows, int64_t systems, const T* dl, const T* d, const T* du, T* x, \
                               int64_t row_stride, int64_t system_stride, int flags, void* stream) {      \
    return with_pointers(__func__, {dl, d, du, x, x}, [&](const char* function, Locator& arrays) {        \
      return solve_lettered(function, scalar, rows, systems, arrays, row_stride, system_stride, flags,    \
                            stream);                                                                      \
    });                                                                                                   \
  }                                                                                                       \
  int trispike_##letter##enqueue(trispike_plan* plan, const T* dl, const T* d, const T* du, const T* f,   \
                                 T* x) {                                                                  \
    return with_pointers(__func__, {dl, d, du, f, x}, [&](const char* function, Locator& arrays) {        \
      return enqueue_lettered(function, scalar, plan, arrays);                                            \
    });                                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

TRISPIKE_DEFINE(s, float, TRISPIKE_FLOAT)
TRISPIKE_DEFINE(d, double, TRISPIKE_DOUBLE)
TRISPIKE_DEFINE(c, void, TRISPIKE_COMPLEX_FLOAT)
TRISPIKE_DEFINE(z, void, TRISPIKE_COMPLEX_DOUBLE)
