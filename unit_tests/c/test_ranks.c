// A plan over ranks from C. This file also proves that the other headers are C99.
#include <trispike/trispike_elliptic.h>
#include <trispike/trispike_mpi.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(int line, int condition) {
  if (condition) return;
  printf("line %d: \"%s\"\n", line, trispike_last_error());
  ++failures;
}
#define EXPECT(condition) expect(__LINE__, condition)

int main(int argc, char** argv) {
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  EXPECT(trispike_initialize(TRISPIKE_ANY_DEVICE) == TRISPIKE_OK);

  const double off = -1, two = 2;
  double values[] = {2, 2, 2, 2};
  const int64_t rows = 4;
  const trispike_array x = trispike_array_of(values, TRISPIKE_DOUBLE, 1, &rows, NULL);
  const trispike_matrix A = {.form = TRISPIKE_SYMMETRIC,
                             .d = {.data = &two, .type = TRISPIKE_DOUBLE},
                             .du = {.data = &off, .type = TRISPIKE_DOUBLE}};
  trispike_plan* plan = NULL;
  EXPECT(trispike_mpi_plan_create(&plan, MPI_COMM_WORLD, &A, rank == 0 ? NULL : &x, NULL) ==
         TRISPIKE_ERROR_ARGUMENT);
  EXPECT(plan == NULL && strstr(trispike_last_error(), "x is NULL") != NULL);
  EXPECT(trispike_mpi_plan_create(&plan, MPI_COMM_WORLD, &A, &x, NULL) == TRISPIKE_OK);
  EXPECT(trispike_plan_enqueue(plan, rank == 0 ? NULL : &A, NULL, &x, NULL) == TRISPIKE_ERROR_ARGUMENT);
  EXPECT(trispike_plan_enqueue(plan, &A, NULL, &x, NULL) == TRISPIKE_OK);
  EXPECT(trispike_plan_report(plan, NULL, NULL) == TRISPIKE_OK);
  for (int i = 0; i < rows; ++i) {
    const int row = 4 * rank + i;
    EXPECT(fabs(values[i] - (row + 1) * (4 * ranks - row)) < 1e-12);
  }

  EXPECT(trispike_plan_destroy(plan) == TRISPIKE_OK);
  EXPECT(trispike_finalize() == TRISPIKE_OK);
  MPI_Finalize();
  return failures;
}
