// LAPACK's gtsv for any of the four scalar types.
#pragma once

#include "system.hpp"

extern "C" {
void sgtsv_(const int* n, const int* columns, void* dl, void* d, void* du, void* b, const int* ldb,
            int* info);
void dgtsv_(const int* n, const int* columns, void* dl, void* d, void* du, void* b, const int* ldb,
            int* info);
void cgtsv_(const int* n, const int* columns, void* dl, void* d, void* du, void* b, const int* ldb,
            int* info);
void zgtsv_(const int* n, const int* columns, void* dl, void* d, void* du, void* b, const int* ldb,
            int* info);
}

namespace gallery {

template <class Scalar>
auto linked_gtsv() {
  constexpr Kind kind = kind_of<Scalar>();
  return kind.complex ? (kind.single ? cgtsv_ : zgtsv_) : kind.single ? sgtsv_ : dgtsv_;
}

/// a has n rows, as b and c do. Overwrites them all, and gives LAPACK's info.
template <class Scalar>
int gtsv(int n, Scalar* a, Scalar* b, Scalar* c, Scalar* x,
         decltype(&dgtsv_) routine = linked_gtsv<Scalar>()) {
  const int columns = 1;
  int info = 0;
  if (n > 0) routine(&n, &columns, a + 1, b, c, x, &n, &info);
  return info;
}

}  // namespace gallery
