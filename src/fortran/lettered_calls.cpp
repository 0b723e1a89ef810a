// The procedures of the Fortran module that take sizes and strides, as their namesakes in C do.
#include "sections.hpp"

namespace trispike::detail::fortran {
namespace {

/// Returns the code of call(arrays).
template <class Call>
int with_sections(const char* function, const Sections::Descriptors& given, const Call& call) {
  return c::while_running(function, [&] {
    Sections arrays(function, given);
    const int code = call(arrays);
    arrays.write_back();
    return code;
  });
}

// These read the argument of their name.
#define TRISPIKE_INTEGER(name) read_integer(function, #name, name)
#define TRISPIKE_INT(name) read_int(function, #name, name)

void gtsv(const char* function, int scalar, Descriptor n, Descriptor nrhs, const Sections::Descriptors& given,
          Descriptor ldb, Descriptor info) {
  check_info(function, info);
  set_info(info, with_sections(function, given, [&](Sections& arrays) {
             return c::gtsv(function, scalar, TRISPIKE_INTEGER(n), TRISPIKE_INTEGER(nrhs), arrays,
                            TRISPIKE_INTEGER(ldb));
           }));
}

void gbsv(const char* function, int scalar, Descriptor n, Descriptor kl, Descriptor ku, Descriptor nrhs,
          Descriptor ab, Descriptor ldab, Descriptor b, Descriptor ldb, Descriptor info) {
  check_info(function, info);
  set_info(info, with_sections(function, {nullptr, ab, nullptr, b, b}, [&](Sections& arrays) {
             return c::gbsv(function, scalar, TRISPIKE_INTEGER(n), TRISPIKE_INTEGER(kl), TRISPIKE_INTEGER(ku),
                            TRISPIKE_INTEGER(nrhs), arrays, TRISPIKE_INTEGER(ldab), TRISPIKE_INTEGER(ldb));
           }));
}

int solve(const char* function, int scalar, Descriptor rows, Descriptor systems,
          const Sections::Descriptors& given, Descriptor row_stride, Descriptor system_stride,
          Descriptor flags, void* stream) {
  return with_sections(function, given, [&](Sections& arrays) {
    return c::solve_lettered(function, scalar, TRISPIKE_INTEGER(rows), TRISPIKE_INTEGER(systems), arrays,
                             TRISPIKE_INTEGER(row_stride), TRISPIKE_INTEGER(system_stride),
                             TRISPIKE_INT(flags), stream);
  });
}

int enqueue(const char* function, int scalar, trispike_plan* plan, const Sections::Descriptors& given) {
  return with_sections(function, given,
                       [&](Sections& arrays) { return c::enqueue_lettered(function, scalar, plan, arrays); });
}

}  // namespace

extern "C" {

int trispike_fortran_initialize(Descriptor device) {
  const char* const function = "trispike_initialize";
  return c::guarded(function, [&] { return trispike_initialize(TRISPIKE_INT(device)); });
}

int trispike_fortran_create(trispike_plan** plan, Descriptor scalar, Descriptor rows, Descriptor systems,
                            Descriptor flags, void* stream) {
  const char* const function = "trispike_plan_create";
  *plan = nullptr;
  return c::guarded(function, [&] {
    return trispike_plan_create(plan, TRISPIKE_INT(scalar), TRISPIKE_INTEGER(rows), TRISPIKE_INTEGER(systems),
                                TRISPIKE_INT(flags), stream);
  });
}

int trispike_fortran_create_banded(trispike_plan** plan, Descriptor scalar, Descriptor rows,
                                   Descriptor systems, Descriptor below, Descriptor above, Descriptor flags,
                                   void* stream) {
  const char* const function = "trispike_plan_create_banded";
  *plan = nullptr;
  return c::guarded(function, [&] {
    return trispike_plan_create_banded(plan, TRISPIKE_INT(scalar), TRISPIKE_INTEGER(rows),
                                       TRISPIKE_INTEGER(systems), TRISPIKE_INTEGER(below),
                                       TRISPIKE_INTEGER(above), TRISPIKE_INT(flags), stream);
  });
}

int trispike_fortran_create_blocks(trispike_plan** plan, Descriptor scalar, Descriptor rows,
                                   Descriptor systems, Descriptor block, Descriptor flags, void* stream) {
  const char* const function = "trispike_plan_create_blocks";
  *plan = nullptr;
  return c::guarded(function, [&] {
    return trispike_plan_create_blocks(plan, TRISPIKE_INT(scalar), TRISPIKE_INTEGER(rows),
                                       TRISPIKE_INTEGER(systems), TRISPIKE_INTEGER(block),
                                       TRISPIKE_INT(flags), stream);
  });
}

int trispike_fortran_set_strides(trispike_plan* plan, Descriptor arrays, Descriptor row_stride,
                                 Descriptor system_stride) {
  const char* const function = "trispike_plan_set_strides";
  return c::guarded(function, [&] {
    return trispike_plan_set_strides(plan, TRISPIKE_INT(arrays), TRISPIKE_INTEGER(row_stride),
                                     TRISPIKE_INTEGER(system_stride));
  });
}

#define TRISPIKE_DEFINE(letter, scalar)                                                                   \
  void trispike_fortran_##letter##gtsv(Descriptor n, Descriptor nrhs, Descriptor dl, Descriptor d,        \
                                       Descriptor du, Descriptor b, Descriptor ldb, Descriptor info) {    \
    gtsv("trispike_" #letter "gtsv", scalar, n, nrhs, {dl, d, du, b, b}, ldb, info);                      \
  }                                                                                                       \
  void trispike_fortran_##letter##gbsv(Descriptor n, Descriptor kl, Descriptor ku, Descriptor nrhs,       \
                                       Descriptor ab, Descriptor ldab, Descriptor b, Descriptor ldb,      \
                                       Descriptor info) {                                                 \
    gbsv("trispike_" #letter "gbsv", scalar, n, kl, ku, nrhs, ab, ldab, b, ldb, info);                    \
  }                                                                                                       \
  int trispike_fortran_##letter##solve(Descriptor rows, Descriptor systems, Descriptor dl, Descriptor d,  \
                                       Descriptor du, Descriptor x, Descriptor row_stride,                \
                                       Descriptor system_stride, Descriptor flags, void* stream) {        \
    return solve("trispike_" #letter "solve", scalar, rows, systems, {dl, d, du, x, x}, row_stride,       \
                 system_stride, flags, stream);                                                           \
  }                                                                                                       \
  int trispike_fortran_##letter##enqueue(trispike_plan* plan, Descriptor dl, Descriptor d, Descriptor du, \
                                         Descriptor f, Descriptor x) {                                    \
    return enqueue("trispike_" #letter "enqueue", scalar, plan, {dl, d, du, f, x});                       \
  }

TRISPIKE_DEFINE(s, TRISPIKE_FLOAT)
TRISPIKE_DEFINE(d, TRISPIKE_DOUBLE)
TRISPIKE_DEFINE(c, TRISPIKE_COMPLEX_FLOAT)
TRISPIKE_DEFINE(z, TRISPIKE_COMPLEX_DOUBLE)

}  // extern "C"

}  // namespace trispike::detail::fortran
