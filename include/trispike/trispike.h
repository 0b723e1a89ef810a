/// @file
/// TriSpike for C99, on pointers and strides.
#ifndef TRISPIKE_TRISPIKE_H
#define TRISPIKE_TRISPIKE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// @defgroup c_interface C and Fortran
/// The solver on pointers and strides, with codes in place of exceptions.
///
/// Include `trispike/trispike.h` and link to `TriSpike::c`. The manual's page is @ref manual_c_and_fortran.
///
/// Row i of a system is `dl[i] x[i-1] + d[i] x[i] + du[i] x[i+1] = f[i]`. The letters s, d, c and z name the
/// scalar type, as in LAPACK. A complex number is its real part followed by its imaginary part; on a GPU, a
/// complex array must be aligned to the size of its elements. Strides count elements, and are not negative.
///
/// A solve on the host may be called in an OpenMP parallel region, and then runs on the calling thread. No
/// struct crosses this interface, so later versions add only flags, codes and functions.
///
/// @section c_codes Return codes
/// No function throws. Treat any code but #TRISPIKE_OK as a failure; trispike_last_error() gives its reason.
/// A positive code is the status of a system, and the other systems were solved all the same. A negative code
/// means that the call failed.
/// - #TRISPIKE_ERROR_ARGUMENT reports a bad size, stride, flag or stream; a scalar type that the library was
///   built without; or an array that is null, misaligned or, on CUDA and HIP, in the wrong memory. It also
///   reports a solution that shares an element with the matrix, with itself or with only part of f.
/// - #TRISPIKE_ERROR_STATE reports a call that solves or takes a plan while Kokkos is not running.
///
/// @section fortran_module The Fortran module
/// `use trispike` and link to `TriSpike::fortran` to get the same constants and functions, with the same
/// argument names. An `int` is an `integer(c_int)`, an `int64_t` is an `integer(c_int64_t)`, and a plan or a
/// stream is a `type(c_ptr)`. The module differs from C in three ways.
/// - `trispike_dgtsv(n, nrhs, dl, d, du, b, ldb, info)` and its siblings are subroutines with LAPACK's
///   arguments. They take default integers, and set `info` to the return code. So do
///   `trispike_dgbsv(n, kl, ku, nrhs, ab, ldab, b, ldb, info)` and its siblings.
/// - `trispike_last_error` returns a Fortran string.
/// - The argument `statuses` of `trispike_plan_wait` is optional.
///
/// Pass only whole or contiguous arrays to the enqueue functions, because the compiler's copy of any other
/// section would not outlast the call.
/// @{

/// The codes that a function returns, unless it says otherwise.
enum {
  TRISPIKE_OK = 0,                ///< The call succeeded.
  TRISPIKE_NEARLY_SINGULAR = 1,   ///< The matrix is singular to working precision, but x is computed.
  TRISPIKE_OVERFLOW = 2,          ///< The input is finite, but x is not.
  TRISPIKE_NEEDS_PIVOTING = 3,    ///< #TRISPIKE_MONOTONE cannot solve this matrix stably.
  TRISPIKE_SINGULAR = 4,          ///< A pivot is zero.
  TRISPIKE_NON_FINITE_INPUT = 5,  ///< The matrix or the right-hand side holds a NaN or an infinity.
  TRISPIKE_ERROR_ARGUMENT = -1,   ///< An argument is wrong. No array was written.
  TRISPIKE_ERROR_STATE = -2,      ///< The call is out of order, such as before trispike_initialize().
  TRISPIKE_ERROR_RUNTIME = -3     ///< Kokkos failed, most often to allocate memory.
};

/// The flags of a solve, to be joined with `|`.
///
/// Without any, the arrays are on the host, each system has its own matrix, `dl[0]` and `du[rows-1]` are not
/// read, and the method is diagonal pivoting. Give at most one of the three flags that name a method.
enum {
  TRISPIKE_DEVICE = 1 << 0,               ///< The arrays are in the GPU's memory, and the GPU solves.
  TRISPIKE_ONE_MATRIX = 1 << 1,           ///< All systems share one matrix, whose diagonals are contiguous.
  TRISPIKE_SHORT_OFF_DIAGONALS = 1 << 2,  ///< dl and du have one row fewer, and `dl[i-1]` belongs to row i.
  TRISPIKE_PERIODIC = 1 << 3,             ///< `dl[0]` and `du[rows-1]` are the corners, so neither is short.
  TRISPIKE_TRANSPOSED = 1 << 4,           ///< The matrix is transposed.
  TRISPIKE_CONJUGATED = 1 << 5,           ///< The matrix is conjugated, whether or not it is transposed.
  TRISPIKE_GIVENS = 1 << 6,               ///< The method is trispike::Method::Givens.
  TRISPIKE_SPIKE_CR = 1 << 7,             ///< The method is trispike::Method::SpikeCR.
  TRISPIKE_MONOTONE = 1 << 8,             ///< The method is trispike::Method::Monotone.
  TRISPIKE_REPRODUCIBLE = 1 << 9          ///< x has the same bits in every batch, on every CPU and GPU.
};

/// The scalar types of a plan.
enum {
  TRISPIKE_FLOAT = 1,          ///< The plan is for trispike_senqueue().
  TRISPIKE_DOUBLE = 2,         ///< The plan is for trispike_denqueue().
  TRISPIKE_COMPLEX_FLOAT = 3,  ///< The plan is for trispike_cenqueue().
  TRISPIKE_COMPLEX_DOUBLE = 4  ///< The plan is for trispike_zenqueue().
};

/// The arrays of a solve, to be joined with `|` for trispike_plan_set_strides().
enum {
  TRISPIKE_DL = 1 << 0,  ///< The subdiagonal.
  TRISPIKE_D = 1 << 1,   ///< The main diagonal.
  TRISPIKE_DU = 1 << 2,  ///< The superdiagonal.
  TRISPIKE_F = 1 << 3,   ///< The right-hand sides.
  TRISPIKE_X = 1 << 4    ///< The solutions.
};

/// A special argument of trispike_initialize().
enum {
  TRISPIKE_ANY_DEVICE = -1  ///< The thread's current GPU if it has chosen one; otherwise Kokkos picks.
};

/// Starts Kokkos, unless it is running already.
/// @param device  The number of the GPU to use, or #TRISPIKE_ANY_DEVICE.
/// @return #TRISPIKE_OK; #TRISPIKE_ERROR_ARGUMENT if there is no such GPU; or #TRISPIKE_ERROR_STATE if Kokkos
///   has been finalized, or would start in an OpenMP parallel region.
int trispike_initialize(int device);

/// Stops Kokkos, if trispike_initialize() started it. Kokkos cannot be started again.
/// @return #TRISPIKE_OK; or #TRISPIKE_ERROR_STATE if a plan still exists, or the call is in an OpenMP
///   parallel region.
int trispike_finalize(void);

/// Tells whether the library was built for a GPU, and so accepts #TRISPIKE_DEVICE.
/// @return 1 if it was, and otherwise 0.
int trispike_has_device(void);

/// Gives the reason for the last code other than #TRISPIKE_OK on this thread.
/// @return A message, which is empty if there has been no such code. The library owns it, and it is valid
///   until the next such code on this thread.
const char* trispike_last_error(void);

/// Solves with one matrix in `float` on the host, as LAPACK's `gtsv` does.
///
/// The call allocates a workspace and waits for the result. Unlike LAPACK, it leaves the matrix unchanged.
/// @param n  The number of rows.
/// @param nrhs  The number of right-hand sides.
/// @param dl  The n-1 entries of the subdiagonal.
/// @param d  The n entries of the main diagonal.
/// @param du  The n-1 entries of the superdiagonal.
/// @param b  The right-hand sides, column by column, which the solutions replace. They must not overlap the
///   matrix.
/// @param ldb  The distance between columns of b, which is at least n.
/// @return #TRISPIKE_OK, the status of the first system that failed, or a negative @ref c_codes "code".
int trispike_sgtsv(int64_t n, int64_t nrhs, const float* dl, const float* d, const float* du, float* b,
                   int64_t ldb);

/// Solves with one matrix in `double` on the host, as LAPACK's `gtsv` does.
/// @copydetails trispike_sgtsv
int trispike_dgtsv(int64_t n, int64_t nrhs, const double* dl, const double* d, const double* du, double* b,
                   int64_t ldb);

/// Solves with one matrix in complex `float` on the host, as LAPACK's `gtsv` does.
/// @copydetails trispike_sgtsv
int trispike_cgtsv(int64_t n, int64_t nrhs, const void* dl, const void* d, const void* du, void* b,
                   int64_t ldb);

/// Solves with one matrix in complex `double` on the host, as LAPACK's `gtsv` does.
/// @copydetails trispike_sgtsv
int trispike_zgtsv(int64_t n, int64_t nrhs, const void* dl, const void* d, const void* du, void* b,
                   int64_t ldb);

/// Solves with one banded matrix in `float` on the host, as LAPACK's `gbsv` does.
///
/// The call allocates a workspace and waits for the result. Unlike LAPACK, it leaves the matrix unchanged,
/// and has no pivots to return.
/// @param n  The number of rows.
/// @param kl, ku  The number of diagonals below and above the main one, from 0 to 16.
/// @param nrhs  The number of right-hand sides.
/// @param ab  The matrix as `gbsv` takes it: row i of column j is `ab[kl + ku + i - j + j * ldab]`.
/// @param ldab  The distance between columns of ab, which is at least `2 kl + ku + 1`.
/// @param b  The right-hand sides, column by column, which the solutions replace. They must not overlap the
/// matrix.
/// @param ldb  The distance between columns of b, which is at least n.
/// @return #TRISPIKE_OK, the status of the first system that failed, or a negative @ref c_codes "code".
int trispike_sgbsv(int64_t n, int64_t kl, int64_t ku, int64_t nrhs, const float* ab, int64_t ldab, float* b,
                   int64_t ldb);

/// Solves with one banded matrix in `double` on the host, as LAPACK's `gbsv` does.
/// @copydetails trispike_sgbsv
int trispike_dgbsv(int64_t n, int64_t kl, int64_t ku, int64_t nrhs, const double* ab, int64_t ldab, double* b,
                   int64_t ldb);

/// Solves with one banded matrix in complex `float` on the host, as LAPACK's `gbsv` does.
/// @copydetails trispike_sgbsv
int trispike_cgbsv(int64_t n, int64_t kl, int64_t ku, int64_t nrhs, const void* ab, int64_t ldab, void* b,
                   int64_t ldb);

/// Solves with one banded matrix in complex `double` on the host, as LAPACK's `gbsv` does.
/// @copydetails trispike_sgbsv
int trispike_zgbsv(int64_t n, int64_t kl, int64_t ku, int64_t nrhs, const void* ab, int64_t ldab, void* b,
                   int64_t ldb);

/// Solves a batch in `float` in place, and waits for the result.
///
/// Row i of system s is at `i * row_stride + s * system_stride` in every array, except that the diagonals of
/// #TRISPIKE_ONE_MATRIX are contiguous. The call allocates a workspace; to solve repeatedly, keep a plan.
/// @param rows  The number of rows in each system.
/// @param systems  The number of systems.
/// @param dl, d, du  The subdiagonal, the main diagonal and the superdiagonal. They are not changed.
/// @param x  The right-hand sides, which the solutions replace. They must not overlap the matrix.
/// @param row_stride  The distance between rows.
/// @param system_stride  The distance between systems.
/// @param flags  Zero, or flags such as #TRISPIKE_DEVICE joined with `|`.
/// @param stream  With #TRISPIKE_DEVICE, a `cudaStream_t` or `hipStream_t`, or NULL for Kokkos's own stream.
/// Otherwise NULL.
/// @return #TRISPIKE_OK, the status of the first system that failed, or a negative @ref c_codes "code".
int trispike_ssolve(int64_t rows, int64_t systems, const float* dl, const float* d, const float* du, float* x,
                    int64_t row_stride, int64_t system_stride, int flags, void* stream);

/// Solves a batch in `double` in place, and waits for the result.
/// @copydetails trispike_ssolve
int trispike_dsolve(int64_t rows, int64_t systems, const double* dl, const double* d, const double* du,
                    double* x, int64_t row_stride, int64_t system_stride, int flags, void* stream);

/// Solves a batch in complex `float` in place, and waits for the result.
/// @copydetails trispike_ssolve
int trispike_csolve(int64_t rows, int64_t systems, const void* dl, const void* d, const void* du, void* x,
                    int64_t row_stride, int64_t system_stride, int flags, void* stream);

/// Solves a batch in complex `double` in place, and waits for the result.
/// @copydetails trispike_ssolve
int trispike_zsolve(int64_t rows, int64_t systems, const void* dl, const void* d, const void* du, void* x,
                    int64_t row_stride, int64_t system_stride, int flags, void* stream);

/// A plan owns the workspace and the statuses for one shape, and runs one solve at a time.
typedef struct trispike_plan trispike_plan;  // NOLINT(modernize-use-using): this is C

/// Allocates a plan.
/// @param plan  Receives the plan, or NULL if the call fails. Free the plan with trispike_plan_destroy().
/// @param scalar  The scalar type, such as #TRISPIKE_DOUBLE.
/// @param rows  The number of rows in each system.
/// @param systems  The number of systems.
/// @param flags  Zero, or flags such as #TRISPIKE_DEVICE joined with `|`.
/// @param stream  As for trispike_ssolve(). It must outlive the plan.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_plan_create(trispike_plan** plan, int scalar, int64_t rows, int64_t systems, int flags,
                         void* stream);

/// Allocates a plan for banded matrices.
///
/// The enqueue functions then take the bands as `d`, and ignore `dl` and `du`. The bands are in LAPACK's
/// storage: row i of column j of system s is at `above + i - j + j * row_stride + s * system_stride`. Those
/// two strides are those of #TRISPIKE_D, and start as `below + above + 1` and `rows` times that.
/// @param plan, scalar, rows, systems  As for trispike_plan_create().
/// @param below, above  The number of diagonals on each side of the main one, from 0 to 16.
/// @param flags, stream  As for trispike_plan_create(), but without #TRISPIKE_SHORT_OFF_DIAGONALS.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_plan_create_banded(trispike_plan** plan, int scalar, int64_t rows, int64_t systems,
                                int64_t below, int64_t above, int flags, void* stream);

/// Allocates a plan for block-tridiagonal matrices.
///
/// The enqueue functions then take arrays of blocks as `dl`, `d` and `du`. A block is contiguous, column by
/// column, and so are the components of a row of f and x. Strides are between block rows, and start as those
/// of contiguous arrays.
/// @param plan, scalar, systems  As for trispike_plan_create().
/// @param rows  The number of block rows in each system.
/// @param block  The size of the blocks, from 1 to 32.
/// @param flags, stream  As for trispike_plan_create().
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_plan_create_blocks(trispike_plan** plan, int scalar, int64_t rows, int64_t systems,
                                int64_t block, int flags, void* stream);

/// Waits for a plan's work, and frees the plan.
/// @param plan  A plan, or NULL, in which case nothing happens.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_plan_destroy(trispike_plan* plan);

/// Sets where later solves find the entries of some arrays.
///
/// Row i of system s is at `i * row_stride + s * system_stride`. At first the strides are 1 and `rows`,
/// except that they are 1 and 0 for the diagonals of #TRISPIKE_ONE_MATRIX.
/// @param plan  The plan.
/// @param arrays  One or more of #TRISPIKE_DL, #TRISPIKE_D, #TRISPIKE_DU, #TRISPIKE_F and #TRISPIKE_X.
/// @param row_stride  The distance between rows. With 0, all rows share an entry of an input.
/// @param system_stride  The distance between systems. With 0, all systems share an input.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_plan_set_strides(trispike_plan* plan, int arrays, int64_t row_stride, int64_t system_stride);

/// Enqueues the solve of A x = f in `float`.
///
/// The call allocates nothing and does not wait, so the arrays must stay valid until trispike_plan_wait()
/// returns.
/// @param plan  A plan that was made for this scalar type.
/// @param dl, d, du  The subdiagonal, the main diagonal and the superdiagonal. They are not changed.
/// @param f  The right-hand sides.
/// @param x  The solutions. They may be f with the same strides, but must not otherwise overlap an input.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code". The code says nothing of the systems' statuses,
///   which trispike_plan_wait() gives.
int trispike_senqueue(trispike_plan* plan, const float* dl, const float* d, const float* du, const float* f,
                      float* x);

/// Enqueues the solve of A x = f in `double`.
/// @copydetails trispike_senqueue
int trispike_denqueue(trispike_plan* plan, const double* dl, const double* d, const double* du,
                      const double* f, double* x);

/// Enqueues the solve of A x = f in complex `float`.
/// @copydetails trispike_senqueue
int trispike_cenqueue(trispike_plan* plan, const void* dl, const void* d, const void* du, const void* f,
                      void* x);

/// Enqueues the solve of A x = f in complex `double`.
/// @copydetails trispike_senqueue
int trispike_zenqueue(trispike_plan* plan, const void* dl, const void* d, const void* du, const void* f,
                      void* x);

/// Waits for a plan's last solve, and gives its statuses.
/// @param plan  The plan.
/// @param statuses  NULL, or an array in host memory that receives the code of every system.
/// @return #TRISPIKE_OK, the status of the first system that failed, or a negative @ref c_codes "code". It is
///   #TRISPIKE_ERROR_STATE if no solve has been enqueued.
int trispike_plan_wait(trispike_plan* plan, int* statuses);

/// @}

#ifdef __cplusplus
}
#endif
#endif
