// TriSpike for C99, on pointers and strides. Link to TriSpike::c.
//
// Row i of a system is dl[i] x[i-1] + d[i] x[i] + du[i] x[i+1] = f[i]. Strides count elements. The letters
// s, d, c and z name the scalar, as in LAPACK; a complex array on a GPU is aligned to the size of its
// elements. A solve on the host may be called in an OpenMP parallel region, and then runs on the calling
// thread. No struct crosses this interface, so later versions add only flags, codes and functions.
#ifndef TRISPIKE_TRISPIKE_H
#define TRISPIKE_TRISPIKE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// What a function returns, unless it says otherwise. Treat any code but TRISPIKE_OK as a failure.
enum {
  TRISPIKE_OK = 0,
  // Positive: the status of a system. The other systems were solved all the same.
  TRISPIKE_NEARLY_SINGULAR = 1,  ///< x is computed, but may have no correct digit.
  TRISPIKE_OVERFLOW = 2,         ///< The input is finite and x is not.
  TRISPIKE_NEEDS_PIVOTING = 3,   ///< TRISPIKE_MONOTONE cannot solve this matrix stably.
  TRISPIKE_SINGULAR = 4,
  TRISPIKE_NON_FINITE_INPUT = 5,
  // Negative: the call failed.
  TRISPIKE_ERROR_ARGUMENT = -1,  ///< Nothing was written.
  TRISPIKE_ERROR_STATE = -2,     ///< The call is out of order, such as before trispike_initialize.
  TRISPIKE_ERROR_RUNTIME = -3    ///< Kokkos failed, most often to allocate memory.
};

/// Flags, to be joined with |. Without any, the arrays are on the host and each system has its own matrix.
enum {
  TRISPIKE_DEVICE = 1 << 0,               ///< The arrays are in the GPU's memory, and the GPU solves.
  TRISPIKE_ONE_MATRIX = 1 << 1,           ///< All systems share one matrix, of contiguous diagonals.
  TRISPIKE_SHORT_OFF_DIAGONALS = 1 << 2,  ///< dl and du have one row fewer, and dl[i-1] belongs to row i.
  TRISPIKE_PERIODIC = 1 << 3,             ///< dl[0] and du[rows-1] are the corners; else they are not read.
  TRISPIKE_TRANSPOSED = 1 << 4,
  TRISPIKE_CONJUGATED = 1 << 5,
  TRISPIKE_GIVENS = 1 << 6,  ///< This method or one of the next two, in place of diagonal pivoting
  TRISPIKE_SPIKE_CR = 1 << 7,
  TRISPIKE_MONOTONE = 1 << 8
};

/// The scalar of a plan
enum { TRISPIKE_FLOAT = 1, TRISPIKE_DOUBLE = 2, TRISPIKE_COMPLEX_FLOAT = 3, TRISPIKE_COMPLEX_DOUBLE = 4 };

/// The arrays of a solve, to be joined with |
enum {
  TRISPIKE_DL = 1 << 0,
  TRISPIKE_D = 1 << 1,
  TRISPIKE_DU = 1 << 2,
  TRISPIKE_F = 1 << 3,
  TRISPIKE_X = 1 << 4
};

enum { TRISPIKE_ANY_DEVICE = -1 };

/// Starts Kokkos on the GPU of this number, or the one that Kokkos picks. If Kokkos runs, it does nothing.
int trispike_initialize(int device);
/// Stops Kokkos for good, if trispike_initialize started it. Destroy all plans first.
int trispike_finalize(void);
/// Gives 1 if the library was built for a GPU, and so takes TRISPIKE_DEVICE; else 0.
int trispike_has_device(void);
/// Gives the reason for the last code other than TRISPIKE_OK on this thread. It lasts until the next one.
const char* trispike_last_error(void);

/// LAPACK's gtsv, on the host: dl and du have n-1 rows, and b is overwritten by x. The matrix is kept.
int trispike_sgtsv(int64_t n, int64_t nrhs, const float* dl, const float* d, const float* du, float* b,
                   int64_t ldb);
int trispike_dgtsv(int64_t n, int64_t nrhs, const double* dl, const double* d, const double* du, double* b,
                   int64_t ldb);
int trispike_cgtsv(int64_t n, int64_t nrhs, const void* dl, const void* d, const void* du, void* b,
                   int64_t ldb);
int trispike_zgtsv(int64_t n, int64_t nrhs, const void* dl, const void* d, const void* du, void* b,
                   int64_t ldb);

/// Solves in place, waits, and returns the status of the first system that failed. Row i of system s is at
/// i * row_stride + s * system_stride in every array. `stream` is a cudaStream_t, or NULL.
int trispike_ssolve(int64_t rows, int64_t systems, const float* dl, const float* d, const float* du, float* x,
                    int64_t row_stride, int64_t system_stride, int flags, void* stream);
int trispike_dsolve(int64_t rows, int64_t systems, const double* dl, const double* d, const double* du,
                    double* x, int64_t row_stride, int64_t system_stride, int flags, void* stream);
int trispike_csolve(int64_t rows, int64_t systems, const void* dl, const void* d, const void* du, void* x,
                    int64_t row_stride, int64_t system_stride, int flags, void* stream);
int trispike_zsolve(int64_t rows, int64_t systems, const void* dl, const void* d, const void* du, void* x,
                    int64_t row_stride, int64_t system_stride, int flags, void* stream);

/// Owns the workspace and the statuses for one shape, and runs one solve at a time.
typedef struct trispike_plan trispike_plan;  // NOLINT(modernize-use-using): this is C

/// Sets *plan, to NULL if it fails. The stream must outlive the plan.
int trispike_plan_create(trispike_plan** plan, int scalar, int64_t rows, int64_t systems, int flags,
                         void* stream);
/// Waits for the plan's work, and frees it. NULL is allowed.
int trispike_plan_destroy(trispike_plan* plan);
/// Says where later solves find these arrays' entries. At first the strides are 1 and `rows`, but 1 and 0 for
/// TRISPIKE_ONE_MATRIX's diagonals. With a stride of 0, all rows or all systems share an input.
int trispike_plan_set_strides(trispike_plan* plan, int arrays, int64_t row_stride, int64_t system_stride);

/// Enqueues the solve of A x = f, where x may be f. It allocates nothing and does not wait, so its code says
/// nothing of the systems: trispike_plan_wait does.
int trispike_senqueue(trispike_plan* plan, const float* dl, const float* d, const float* du, const float* f,
                      float* x);
int trispike_denqueue(trispike_plan* plan, const double* dl, const double* d, const double* du,
                      const double* f, double* x);
int trispike_cenqueue(trispike_plan* plan, const void* dl, const void* d, const void* du, const void* f,
                      void* x);
int trispike_zenqueue(trispike_plan* plan, const void* dl, const void* d, const void* du, const void* f,
                      void* x);

/// Waits for the last solve, and returns the status of its first system that failed. Unless `statuses` is
/// NULL, it gets the status of every system; it is in host memory.
int trispike_plan_wait(trispike_plan* plan, int* statuses);

#ifdef __cplusplus
}
#endif
#endif
