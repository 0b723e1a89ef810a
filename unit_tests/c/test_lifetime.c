// Calls before Kokkos starts and after it stops are refused. This file also proves that the header is C99.
#include <trispike/trispike.h>

#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(int line, int code, int expected, const char* words) {
  if (code == expected && strstr(trispike_last_error(), words) != NULL) return;
  printf("line %d: code %d, \"%s\"\n", line, code, trispike_last_error());
  ++failures;
}
#define EXPECT(...) expect(__LINE__, __VA_ARGS__)

int main(void) {
  const double d = 4;
  double b = 2;
  trispike_plan* plan = NULL;
  EXPECT(trispike_finalize(), TRISPIKE_OK, "");
  EXPECT(trispike_dgtsv(1, 1, NULL, &d, NULL, &b, 1), TRISPIKE_ERROR_STATE,
         "trispike_dgtsv: call trispike_initialize first");
  EXPECT(trispike_plan_create(&plan, TRISPIKE_DOUBLE, 1, 1, 0, NULL), TRISPIKE_ERROR_STATE, "first");
  EXPECT(trispike_initialize(-2), TRISPIKE_ERROR_ARGUMENT, "device is -2, but Kokkos has");
  EXPECT(trispike_initialize(1000), TRISPIKE_ERROR_ARGUMENT, "device is 1000, but Kokkos has");

  EXPECT(trispike_initialize(trispike_has_device() ? 0 : TRISPIKE_ANY_DEVICE), TRISPIKE_OK, "");
  EXPECT(trispike_initialize(TRISPIKE_ANY_DEVICE), TRISPIKE_OK, "");
  EXPECT(trispike_plan_create(&plan, TRISPIKE_DOUBLE, 1, 1, 0, NULL), TRISPIKE_OK, "");
  EXPECT(trispike_finalize(), TRISPIKE_ERROR_STATE, "destroy all plans first; there are 1");
  EXPECT(trispike_dgtsv(1, 1, NULL, &d, NULL, &b, 1), TRISPIKE_OK, "");
  EXPECT(trispike_plan_destroy(plan), TRISPIKE_OK, "");
  EXPECT(trispike_finalize(), TRISPIKE_OK, "");

  EXPECT(trispike_finalize(), TRISPIKE_OK, "");
  EXPECT(trispike_dgtsv(1, 1, NULL, &d, NULL, &b, 1), TRISPIKE_ERROR_STATE, "has been finalized");
  EXPECT(trispike_initialize(TRISPIKE_ANY_DEVICE), TRISPIKE_ERROR_STATE, "has been finalized");
  EXPECT(b == 0.5, 1, "");
  return failures;
}
