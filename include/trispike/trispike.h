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
/// Include `trispike/trispike.h` and link to `TriSpike::c`. The manual's page is @ref manual_c_and_fortran,
/// and also describes the Fortran module.
///
/// A #trispike_array stands for a View, and a #trispike_matrix for a @ref matrices "matrix form". The calls
/// that take them follow the rules of @ref solving. The calls with a letter s, d, c or z, which names the
/// scalar type as in LAPACK, are short forms for a batch of rank 2.
///
/// A complex number is its real part followed by its imaginary part; on a GPU, a complex array must be
/// aligned to the size of its elements. Strides count elements, and are not negative. A solve on the host may
/// be called in an OpenMP parallel region, and then runs on the calling thread.
///
/// Start each struct as zeros, as an initialiser does. Later releases add members only at the end, and give
/// zero the meaning that the struct has without them.
///
/// @section c_codes Return codes
/// No function throws. Treat any code but #TRISPIKE_OK as a failure; trispike_last_error() gives its reason.
/// A positive code is the status of a system, and the other systems were solved all the same. A negative code
/// means that the call failed.
/// - #TRISPIKE_ERROR_ARGUMENT reports a bad size, stride, type, flag or stream; a scalar type that the
///   library was built without; or an array that is null, misaligned or, on CUDA and HIP, in the wrong
///   memory. It also reports a solution that shares an element with the matrix, with itself or with only
///   part of f.
/// - #TRISPIKE_ERROR_STATE reports a call that solves or takes a plan while Kokkos is not running.
/// @{

/// The codes that a function returns, unless it says otherwise.
enum {
  TRISPIKE_OK = 0,                ///< The call succeeded.
  TRISPIKE_NEARLY_SINGULAR = 1,   ///< The matrix is singular to working precision, but x is computed.
  TRISPIKE_OVERFLOW = 2,          ///< The input is finite, but x is not.
  TRISPIKE_NEEDS_PIVOTING = 3,    ///< #TRISPIKE_MONOTONE cannot solve stably, or a G or H is negative.
  TRISPIKE_SINGULAR = 4,          ///< A pivot is zero.
  TRISPIKE_NON_FINITE_INPUT = 5,  ///< The matrix or the right-hand side holds a NaN or an infinity.
  TRISPIKE_INVALID_ARGUMENT = 6,  ///< The system's ragged length is out of range. Its x is untouched.
  TRISPIKE_ERROR_ARGUMENT = -1,   ///< An argument is wrong. No array was written.
  TRISPIKE_ERROR_STATE = -2,      ///< The call is out of order, such as before trispike_initialize().
  TRISPIKE_ERROR_RUNTIME = -3     ///< Kokkos failed, most often to allocate memory.
};

/// The flags of a solve, to be joined with `|`.
///
/// Without any, the arrays are on the host, each system has its own matrix, `dl[0]` and `du[rows-1]` are not
/// read, and the method is diagonal pivoting. Give at most one of the three flags that name a method.
/// #trispike_matrix and #trispike_options each say which flags they take.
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
  TRISPIKE_REPRODUCIBLE = 1 << 9,         ///< x has the same bits in every batch, on every CPU and GPU.
  TRISPIKE_PINNED = 1 << 10,              ///< One unknown is held at zero, as by trispike::pinned().
  TRISPIKE_MPI_DIRECT = 1 << 11,  ///< A GPU's messages stay in its memory, which needs a GPU-aware MPI.
  TRISPIKE_MPI_STAGED = 1 << 12   ///< A GPU's messages pass through pinned host memory.
};

/// The types of an array's elements. The first four are the scalar types.
enum {
  TRISPIKE_FLOAT = 1,           ///< `float`
  TRISPIKE_DOUBLE = 2,          ///< `double`
  TRISPIKE_COMPLEX_FLOAT = 3,   ///< Two `float`
  TRISPIKE_COMPLEX_DOUBLE = 4,  ///< Two `double`
  TRISPIKE_INT32 = 5,           ///< `int32_t`
  TRISPIKE_INT64 = 6            ///< `int64_t`
};

/// The forms of a #trispike_matrix. Each names the members that it reads; its other diagonals must be absent.
enum {
  TRISPIKE_TRIDIAGONAL = 0,        ///< trispike::tridiagonal() of `dl`, `d` and `du`
  TRISPIKE_SYMMETRIC = 1,          ///< trispike::symmetric() of `d`, with `du` as e
  TRISPIKE_HERMITIAN = 2,          ///< trispike::hermitian() of `d`, with `du` as e
  TRISPIKE_DIFFUSION = 3,          ///< trispike::diffusion(), with `du` as G and `d` as H
  TRISPIKE_PENTADIAGONAL = 4,      ///< trispike::pentadiagonal() of `dll`, `dl`, `d`, `du` and `duu`
  TRISPIKE_BANDED = 5,             ///< trispike::banded() of `d`, `below` and `above`
  TRISPIKE_LAPACK_BANDED = 6,      ///< trispike::lapack_banded() of `d`, `below` and `above`
  TRISPIKE_BLOCK_TRIDIAGONAL = 7,  ///< trispike::block_tridiagonal() of `dl`, `d` and `du`
  TRISPIKE_SYMMETRIC_BANDED = 8,   ///< trispike::symmetric_banded() of `d`; `below` and `above` are equal
  TRISPIKE_HERMITIAN_BANDED = 9,   ///< trispike::hermitian_banded() of `d`; `below` and `above` are equal
  TRISPIKE_DIAGONAL = 10           ///< trispike::diagonal() of `d`
};

/// The matrix norms in which a condition number is estimated.
enum {
  TRISPIKE_NORM_ONE = 0,      ///< The largest sum of magnitudes in a column.
  TRISPIKE_NORM_INFINITY = 1  ///< The largest sum of magnitudes in a row.
};

/// The limits of the structs.
enum {
  TRISPIKE_MAX_RANK = 5  ///< The most axes of an array. Only bands and blocks need more than 4.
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

// NOLINTBEGIN(modernize-use-using): this is C

/// Describes an array, and does not own it. Element (i, j, ..) is `i * strides[0] + j * strides[1] + ..`
/// elements after `data`.
///
/// An array of rank 0 is one number in host memory, of any type, which is read during the call. An array that
/// is all zeros is absent.
typedef struct trispike_array {
  const void* data;  ///< The first element. A call writes through this pointer if the array is its result.
  int type;          ///< The type of the elements, such as #TRISPIKE_DOUBLE.
  int rank;          ///< The number of axes, from 0 to #TRISPIKE_MAX_RANK.
  int64_t extents[TRISPIKE_MAX_RANK];  ///< The number of elements along each axis.
  int64_t strides[TRISPIKE_MAX_RANK];  ///< The distance along each axis. An input may have strides of 0.
} trispike_array;

/// Describes a matrix in any @ref matrices "form" but a functor.
///
/// A diagonal or a shift is a number, or an array of the scalar type of x or of that of its real part. Its
/// extents are those that the C++ function of the form takes.
typedef struct trispike_matrix {
  int form;  ///< A form, such as #TRISPIKE_SYMMETRIC.
  /// Any of #TRISPIKE_PERIODIC, #TRISPIKE_TRANSPOSED, #TRISPIKE_CONJUGATED and #TRISPIKE_PINNED.
  int flags;
  trispike_array dl;     ///< The subdiagonal.
  trispike_array d;      ///< The main diagonal, or all bands.
  trispike_array du;     ///< The superdiagonal.
  trispike_array dll;    ///< The second subdiagonal.
  trispike_array duu;    ///< The second superdiagonal.
  int64_t below;         ///< The number of bands below the main diagonal.
  int64_t above;         ///< The number of bands above the main diagonal.
  trispike_array shift;  ///< If present, as for trispike::shifted(). It is never conjugated.
  /// If present, as for trispike::ragged(): an integer for each system, in the order of their numbers. It has
  /// rank 1; or its last index is fastest, and its elements are evenly spaced.
  trispike_array lengths;
  /// With `ends`, in place of `lengths` and laid out alike: each system has the rows from its begin up to its
  /// end.
  trispike_array begins;
  trispike_array ends;    ///< One past each system's last row.
  int64_t pinned_row;     ///< With #TRISPIKE_PINNED, the row that is held at zero.
  int64_t pinned_system;  ///< With #TRISPIKE_PINNED, the number of the system, or -1 for all.
} trispike_matrix;

/// The settings of a solve. A null pointer to them stands for zeros.
typedef struct trispike_options {
  int axis;  ///< The axis of x along which rows run. Every other index names a system.
  /// Any of #TRISPIKE_DEVICE, #TRISPIKE_REPRODUCIBLE and one method; over MPI, also one of
  /// #TRISPIKE_MPI_DIRECT and #TRISPIKE_MPI_STAGED.
  int flags;
  /// With #TRISPIKE_DEVICE, a `cudaStream_t` or `hipStream_t`, or NULL for Kokkos's own stream. Otherwise
  /// NULL. The stream must outlive any object that is made with it.
  void* stream;
} trispike_options;

/// The systems whose index along one axis of x is `first`, `first + step` and so on. The other systems keep
/// their x and their status.
typedef struct trispike_subset {
  int64_t first;  ///< The first index, which is not negative.
  int64_t step;   ///< The distance between indices, which is at least 1.
  int axis;       ///< An axis other than that of the rows, or -1 for the lowest such axis.
} trispike_subset;

/// A summary of the statuses of one solve or of several.
typedef struct trispike_report {
  int64_t failed;        ///< The number of failed systems, added up over the solves.
  int64_t first_solve;   ///< The number of solves before the first that failed, or -1 if none did.
  int64_t first_failed;  ///< The lowest number of a system that failed in that solve, or -1.
  int first_status;      ///< The status of that system, or #TRISPIKE_OK.
} trispike_report;

/// A plan owns the workspace and the statuses for one shape, and runs one solve at a time.
typedef struct trispike_plan trispike_plan;

/// A trispike::Factorisation, which owns a copy of its matrix.
typedef struct trispike_factorisation trispike_factorisation;

/// A trispike::Analysis, which estimates condition numbers and errors.
typedef struct trispike_analysis trispike_analysis;

// NOLINTEND(modernize-use-using)

/// Starts Kokkos, unless it is running already.
/// @param device  The number of the GPU to use, or #TRISPIKE_ANY_DEVICE.
/// @return #TRISPIKE_OK; #TRISPIKE_ERROR_ARGUMENT if there is no such GPU; or #TRISPIKE_ERROR_STATE if Kokkos
///   has been finalized, or would start in an OpenMP parallel region.
int trispike_initialize(int device);

/// Stops Kokkos, if trispike_initialize() started it. Kokkos cannot be started again.
/// @return #TRISPIKE_OK; or #TRISPIKE_ERROR_STATE if a plan, a factorisation or an analysis still exists, or
///   the call is in an OpenMP parallel region.
int trispike_finalize(void);

/// Tells whether the library was built for a GPU, and so accepts #TRISPIKE_DEVICE.
/// @return 1 if it was, and otherwise 0.
int trispike_has_device(void);

/// Gives the reason for the last code other than #TRISPIKE_OK on this thread.
/// @return A message, which is empty if there has been no such code. The library owns it, and it is valid
///   until the next such code on this thread.
const char* trispike_last_error(void);

/// Describes an array. It checks nothing; the call that takes the array does.
/// @param data  The first element.
/// @param type  The type of the elements, such as #TRISPIKE_DOUBLE.
/// @param rank  The number of axes, which is 0 for a number.
/// @param extents  The extent of each axis. It may be NULL for a number.
/// @param strides  The stride of each axis; or NULL for an array without gaps whose last index is fastest.
/// @return The description.
trispike_array trispike_array_of(const void* data, int type, int rank, const int64_t* extents,
                                 const int64_t* strides);

/// Solves A x = f for every system, and waits for the result.
///
/// The call allocates a workspace; to solve repeatedly, keep a plan.
/// @param A  The matrix. It is not changed.
/// @param f  The right-hand sides, with the type and the extents of x; or NULL if x holds them.
/// @param x  The solutions, of rank 1 to 4. They may be f, but must not otherwise overlap an input.
/// @param options  The settings, or NULL.
/// @param report  NULL, or a struct that receives the summary unless the code is negative.
/// @return #TRISPIKE_OK, the status of the first system that failed, or a negative @ref c_codes "code".
int trispike_solve(const trispike_matrix* A, const trispike_array* f, const trispike_array* x,
                   const trispike_options* options, trispike_report* report);

/// Computes y = A x for every system, as trispike::multiply() does, and waits for the result.
/// @param A  The matrix.
/// @param x  The vectors, with the type and the extents of y.
/// @param y  The products, of rank 1 to 4. They must not overlap an input.
/// @param options  The settings, or NULL.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_multiply(const trispike_matrix* A, const trispike_array* x, const trispike_array* y,
                      const trispike_options* options);

/// Allocates a plan for the type and the extents of x, and for any matrix that is no wider than A.
/// @param plan  Receives the plan, or NULL if the call fails. Free the plan with trispike_plan_destroy().
/// @param A  A matrix, of which only `form`, `below` and `above` are read; or NULL for tridiagonal matrices.
/// @param x  An array like the solutions. It is not read, and may have no `data`.
/// @param options  The settings of every solve, or NULL.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_plan_create_for(trispike_plan** plan, const trispike_matrix* A, const trispike_array* x,
                             const trispike_options* options);

/// Enqueues the solve of A x = f.
///
/// The call allocates nothing and does not wait, so the arrays must stay valid until the plan has been waited
/// for. The structs need not.
/// @param plan  The plan.
/// @param A, f, x  As for trispike_solve(). x has the type and the extents that the plan was made for.
/// @param subset  The systems to solve, or NULL for all.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code". It says nothing of the systems' statuses.
int trispike_plan_enqueue(trispike_plan* plan, const trispike_matrix* A, const trispike_array* f,
                          const trispike_array* x, const trispike_subset* subset);

/// Enqueues the solve of A x = B u, as trispike::product() describes it, and is
/// otherwise like trispike_plan_enqueue().
/// @param plan, A, x, subset  As for trispike_plan_enqueue().
/// @param B  The matrix of the right-hand side.
/// @param u  An array with the type and the extents of x, which does not overlap x; or NULL, if B is diagonal
///   and x holds u.
/// @return As for trispike_plan_enqueue().
int trispike_plan_enqueue_product(trispike_plan* plan, const trispike_matrix* A, const trispike_matrix* B,
                                  const trispike_array* u, const trispike_array* x,
                                  const trispike_subset* subset);

/// Waits for a plan, and reports the failures of all its solves since the last wait.
///
/// If there has been no solve since, it reports the latest one again. A system that a subset leaves out
/// counts with the status that it had.
/// @param plan  The plan.
/// @param report  NULL, or a struct that receives the summary unless the code is negative.
/// @param statuses  NULL, or an array of integers in host memory with an element for each system. It receives
///   the statuses of the latest solve in the order of the systems' numbers, with its last index fastest.
/// @return #TRISPIKE_OK, the first status that the summary names, or a negative @ref c_codes "code". It is
///   #TRISPIKE_ERROR_STATE if no solve has been enqueued.
int trispike_plan_report(trispike_plan* plan, trispike_report* report, const trispike_array* statuses);

/// Allocates a factorisation, and waits until it has stored the matrix. A singular matrix is reported
/// by each solve.
/// @param factorisation  Receives the factorisation, or NULL if the call fails. Free the
///   factorisation with trispike_factorisation_destroy().
/// @param A  The matrix. Its arrays may change afterwards.
/// @param x, options  As for trispike_plan_create_for().
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_factorisation_create(trispike_factorisation** factorisation, const trispike_matrix* A,
                                  const trispike_array* x, const trispike_options* options);

/// Stores another matrix, as trispike::Factorisation::refactor() does, and waits until it has.
/// @param factorisation  The factorisation.
/// @param A  A matrix whose copy takes no more memory than that of the first.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_factorisation_refactor(trispike_factorisation* factorisation, const trispike_matrix* A);

/// Enqueues the solve with the stored matrix, as trispike::Factorisation::solve() does.
/// @param factorisation  The factorisation.
/// @param f, x, subset  As for trispike_plan_enqueue(). Where the matrix is shared, x may have fewer systems.
/// @param flags  Zero; #TRISPIKE_TRANSPOSED; or #TRISPIKE_TRANSPOSED with #TRISPIKE_CONJUGATED.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code". It says nothing of the systems' statuses.
int trispike_factorisation_enqueue(trispike_factorisation* factorisation, const trispike_array* f,
                                   const trispike_array* x, const trispike_subset* subset, int flags);

/// Enqueues the solve for the right-hand side B u, and is otherwise like trispike_factorisation_enqueue().
/// @param factorisation, x, subset, flags  As for trispike_factorisation_enqueue(). The flags apply to the
///   stored matrix, and not to B.
/// @param B, u  As for trispike_plan_enqueue_product().
/// @return As for trispike_factorisation_enqueue().
int trispike_factorisation_enqueue_product(trispike_factorisation* factorisation, const trispike_matrix* B,
                                           const trispike_array* u, const trispike_array* x,
                                           const trispike_subset* subset, int flags);

/// Waits for a factorisation, and reports the failures of all its solves since the last wait.
/// @param factorisation  The factorisation.
/// @param report, statuses  As for trispike_plan_report().
/// @return As for trispike_plan_report().
int trispike_factorisation_report(trispike_factorisation* factorisation, trispike_report* report,
                                  const trispike_array* statuses);

/// Waits for a factorisation's work, and frees it.
/// @param factorisation  A factorisation, or NULL, in which case nothing happens.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_factorisation_destroy(trispike_factorisation* factorisation);

/// Allocates an analysis. Each of its calls waits for the result.
/// @param analysis  Receives it, or NULL if the call fails. Free it with trispike_analysis_destroy().
/// @param A, x, options  As for trispike_plan_create_for().
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_analysis_create(trispike_analysis** analysis, const trispike_matrix* A, const trispike_array* x,
                             const trispike_options* options);

/// Estimates the condition numbers, as trispike::Analysis::estimate_condition() does.
/// @param analysis  The analysis.
/// @param A  The matrix.
/// @param norm  #TRISPIKE_NORM_ONE or #TRISPIKE_NORM_INFINITY.
/// @return #TRISPIKE_OK, the status of the first system that failed, or a negative @ref c_codes "code".
int trispike_analysis_estimate_condition(trispike_analysis* analysis, const trispike_matrix* A, int norm);

/// Bounds the errors of a solution from any source, as trispike::Analysis::bound_errors() does.
/// @param analysis  The analysis.
/// @param A  The matrix.
/// @param f  The right-hand sides, which share no element with x.
/// @param x  The solutions.
/// @return #TRISPIKE_OK, the status of the first system that failed, or a negative @ref c_codes "code".
int trispike_analysis_bound_errors(trispike_analysis* analysis, const trispike_matrix* A,
                                   const trispike_array* f, const trispike_array* x);

/// Improves x and bounds its errors, as trispike::Analysis::refine() does.
/// @copydetails trispike_analysis_bound_errors
int trispike_analysis_refine(trispike_analysis* analysis, const trispike_matrix* A, const trispike_array* f,
                             const trispike_array* x);

/// Solves, refines and sets all three figures, as trispike::Analysis::solve() does.
/// @param analysis, A, f, x  As for trispike_analysis_bound_errors().
/// @param norm  #TRISPIKE_NORM_ONE or #TRISPIKE_NORM_INFINITY.
/// @return #TRISPIKE_OK, the status of the first system that failed, or a negative @ref c_codes "code".
int trispike_analysis_solve(trispike_analysis* analysis, const trispike_matrix* A, const trispike_array* f,
                            const trispike_array* x, int norm);

/// Copies an analysis's results to the host. Each array may be NULL, or has an element for each system, as
/// the statuses of trispike_plan_report() do.
/// @param analysis  The analysis.
/// @param reciprocal_condition, backward_error, forward_error  Arrays of `float` or `double` for the figures
///   of those names in trispike::Analysis.
/// @param statuses  An array of integers for the statuses of the latest call.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_analysis_results(trispike_analysis* analysis, const trispike_array* reciprocal_condition,
                              const trispike_array* backward_error, const trispike_array* forward_error,
                              const trispike_array* statuses);

/// Frees an analysis.
/// @param analysis  An analysis, or NULL, in which case nothing happens.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_analysis_destroy(trispike_analysis* analysis);

/// Solves with one matrix in `float` on the host, as LAPACK's `gtsv` does.
///
/// The call allocates a workspace and waits for the result. Unlike LAPACK, it leaves the matrix unchanged.
/// @param n  The number of rows.
/// @param nrhs  The number of right-hand sides.
/// @param dl  The n-1 entries of the subdiagonal.
/// @param d  The n entries of the main diagonal.
/// @param du  The n-1 entries of the superdiagonal.
/// @param b  The right-hand sides, column by column, which the solutions replace. They must not
///   overlap the matrix.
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
/// @param kl, ku  The number of diagonals below and above the main one.
/// @param nrhs  The number of right-hand sides.
/// @param ab  The matrix as `gbsv` takes it: row i of column j is `ab[kl + ku + i - j + j * ldab]`.
/// @param ldab  The distance between columns of ab, which is at least `2 kl + ku + 1`.
/// @param b  The right-hand sides, column by column, which the solutions replace. They must not
///   overlap the matrix.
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
/// @param stream  With #TRISPIKE_DEVICE, a `cudaStream_t` or `hipStream_t`, or NULL for Kokkos's own
///   stream. Otherwise NULL.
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

/// Allocates a plan for the enqueue functions with a letter.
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
/// @param below, above  The number of diagonals on each side of the main one.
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
/// @param block  The size of the blocks.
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
/// @param plan  A plan that was made from numbers of rows and systems.
/// @param arrays  One or more of #TRISPIKE_DL, #TRISPIKE_D, #TRISPIKE_DU, #TRISPIKE_F and #TRISPIKE_X.
/// @param row_stride  The distance between rows. With 0, all rows share an entry of an input.
/// @param system_stride  The distance between systems. With 0, all systems share an input.
/// @return #TRISPIKE_OK or a negative @ref c_codes "code".
int trispike_plan_set_strides(trispike_plan* plan, int arrays, int64_t row_stride, int64_t system_stride);

/// Enqueues the solve of A x = f in `float`.
///
/// The call allocates nothing and does not wait, so the arrays must stay valid until
/// trispike_plan_wait() returns.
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

/// Is short for trispike_plan_report(), without a summary.
/// @param plan  The plan.
/// @param statuses  NULL, or an array in host memory that receives every status of the latest solve.
/// @return As for trispike_plan_report().
int trispike_plan_wait(trispike_plan* plan, int* statuses);

/// @}

#ifdef __cplusplus
}
#endif
#endif
