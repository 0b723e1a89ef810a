// What the manual's C snippets take for granted.
#pragma once

#include <stdio.h>
#include <trispike/trispike.h>

extern int64_t n, kl, ku, nrhs, ldab, ldb, systems, row_stride, system_stride;
extern double *ab, *dl, *d, *du, *b, *f, *x;
extern int* statuses;
extern void* stream;
