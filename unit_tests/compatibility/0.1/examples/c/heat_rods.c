// Implicit steps of the heat equation in many rods, each with its own conductivity, from C.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <trispike/trispike.h>

enum { cells = 200, rods = 50, steps = 20 };

static void check(int code) {
  if (code == TRISPIKE_OK) return;
  fprintf(stderr, "%s\n", trispike_last_error());
  exit(1);
}

int main(void) {
  static double off[rods], d[rods], u[cells][rods];
  const double angle = acos(-1.0) / (cells + 1);
  for (int rod = 0; rod < rods; ++rod) {
    off[rod] = -(1.0 + rod);
    d[rod] = 1 - 2 * off[rod];
    for (int cell = 0; cell < cells; ++cell) u[cell][rod] = sin((cell + 1) * angle);
  }

  check(trispike_initialize(TRISPIKE_ANY_DEVICE));
  trispike_plan* plan;
  check(trispike_plan_create(&plan, TRISPIKE_DOUBLE, cells, rods, 0, NULL));
  // The rods are interleaved, and all rows of a rod share its coefficients.
  check(trispike_plan_set_strides(plan, TRISPIKE_F | TRISPIKE_X, rods, 1));
  check(trispike_plan_set_strides(plan, TRISPIKE_DL | TRISPIKE_D | TRISPIKE_DU, 0, 1));
  for (int step = 0; step < steps; ++step) {
    check(trispike_denqueue(plan, off, d, off, &u[0][0], &u[0][0]));
    check(trispike_plan_wait(plan, NULL));
  }
  check(trispike_plan_destroy(plan));
  check(trispike_finalize());

  // The sine is an eigenvector, so each step divides it by its eigenvalue.
  double error = 0;
  for (int rod = 0; rod < rods; ++rod) {
    const double decay = pow(d[rod] + 2 * off[rod] * cos(angle), -steps);
    for (int cell = 0; cell < cells; ++cell)
      error = fmax(error, fabs(u[cell][rod] - decay * sin((cell + 1) * angle)));
  }
  printf("largest error after %d steps: %.1e\n", steps, error);
  return error < 1e-11 ? 0 : 1;
}
