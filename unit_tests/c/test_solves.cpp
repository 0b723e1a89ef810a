// The C functions pass every flag, stride and status between the caller and the solver.
#include <gtest/gtest.h>
#include <trispike/trispike.h>

#include <gallery/views.hpp>
#include <random>
#include <thread>
#include <trispike/detail/core/config.hpp>

namespace {

using gallery::Number;
using gallery::Vector;
using Device = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;

/// Dominant systems with a known x, laid out as trispike_?solve reads them. The gaps of f hold 7.
struct Batch {
  int64_t rows, systems, row_stride, system_stride;
  int flags;
  Vector dl{}, d{}, du{}, f{}, x{};

  Batch filled(bool complex) {
    std::mt19937 generator(1);
    std::uniform_real_distribution<double> uniform(-1, 1);
    const auto draw = [&] { return Number(uniform(generator), complex ? uniform(generator) : 0); };
    const std::size_t size = rows * row_stride + systems * system_stride;
    for (Vector* diagonal : {&dl, &d, &du}) {
      for (std::size_t i = 0; i < size; ++i) diagonal->push_back(draw() + Number(diagonal == &d ? 5 : 0));
    }
    f = x = Vector(size, 7);
    for (int64_t system = 0; system < systems; ++system) {
      for (int64_t row = 0; row < rows; ++row) x[at(row, system)] = draw(), f[at(row, system)] = 0;
      for (int64_t row = 0; row < rows; ++row) add_row(row, system);
    }
    return *this;
  }

  bool has(int flag) const { return (flags & flag) != 0; }
  int64_t at(int64_t row, int64_t system) const { return row * row_stride + system * system_stride; }

  void add_row(int64_t row, int64_t system) {
    const auto add = [&](const Vector& diagonal, int64_t place, int64_t column) {
      if (!has(TRISPIKE_PERIODIC) && (column < 0 || column == rows)) return;
      const Number entry = diagonal[has(TRISPIKE_ONE_MATRIX) ? place : at(place, system)];
      int64_t to = at(row, system), from = at((column + rows) % rows, system);
      if (has(TRISPIKE_TRANSPOSED)) std::swap(to, from);
      f[to] += (has(TRISPIKE_CONJUGATED) ? std::conj(entry) : entry) * x[from];
    };
    add(dl, has(TRISPIKE_SHORT_OFF_DIAGONALS) ? row - 1 : row, row - 1);
    add(d, row, row);
    add(du, row, row + 1);
  }
};

template <class Scalar, class Space>
struct Arrays {
  Kokkos::View<Scalar*, typename Space::memory_space> dl, d, du, f;

  explicit Arrays(const Batch& batch)
      : dl(gallery::to_view<Scalar, Space>(batch.dl)),
        d(gallery::to_view<Scalar, Space>(batch.d)),
        du(gallery::to_view<Scalar, Space>(batch.du)),
        f(gallery::to_view<Scalar, Space>(batch.f)) {}
};

void expect_near(const Vector& x, const Vector& exact, double tolerance) {
  for (std::size_t i = 0; i < x.size(); ++i) ASSERT_LE(std::abs(x[i] - exact[i]), tolerance) << "at " << i;
}

template <class Scalar, class Gtsv, class Solve, class Enqueue>
void check_all_calls(int scalar, Gtsv gtsv, Solve solve, Enqueue enqueue) {
  const bool complex = scalar >= TRISPIKE_COMPLEX_FLOAT;
  const double tolerance = scalar == TRISPIKE_FLOAT || scalar == TRISPIKE_COMPLEX_FLOAT ? 1e-5 : 1e-14;
  const Batch lapack =
      Batch{37, 3, 1, 40, TRISPIKE_ONE_MATRIX | TRISPIKE_SHORT_OFF_DIAGONALS}.filled(complex);
  const Arrays<Scalar, Host> on_host(lapack);
  ASSERT_EQ(gtsv(37, 3, on_host.dl.data(), on_host.d.data(), on_host.du.data(), on_host.f.data(), 40),
            TRISPIKE_OK);
  expect_near(gallery::to_vector(on_host.f), lapack.x, tolerance);

  const int place = trispike_has_device() * TRISPIKE_DEVICE;
  for (int flags = 0; flags <= 255; flags += 2) {
    Batch batch = flags % 3 == 0 ? Batch{1100, 3, 4, 1, flags} : Batch{37, 3, 1, 40, flags};
    if (batch.has(TRISPIKE_GIVENS) && batch.has(TRISPIKE_SPIKE_CR)) continue;
    if (batch.has(TRISPIKE_PERIODIC) && batch.has(TRISPIKE_SHORT_OFF_DIAGONALS)) continue;
    SCOPED_TRACE(flags);
    const Arrays<Scalar, Device> arrays(batch.filled(complex));
    const auto& [dl, d, du, f] = arrays;
    const auto x = gallery::to_view<Scalar>(Vector(f.size(), 7));
    trispike_plan* plan = nullptr;
    ASSERT_EQ(trispike_plan_create(&plan, scalar, batch.rows, 3, flags | place, nullptr), TRISPIKE_OK);
    const int strided = batch.has(TRISPIKE_ONE_MATRIX) ? TRISPIKE_F | TRISPIKE_X : 2 * TRISPIKE_X - 1;
    EXPECT_EQ(trispike_plan_set_strides(plan, strided, batch.row_stride, batch.system_stride), TRISPIKE_OK);
    EXPECT_EQ(enqueue(plan, dl.data(), d.data(), du.data(), f.data(), x.data()), TRISPIKE_OK);
    EXPECT_EQ(trispike_plan_wait(plan, nullptr), TRISPIKE_OK);
    EXPECT_EQ(trispike_plan_destroy(plan), TRISPIKE_OK);
    expect_near(gallery::to_vector(x), batch.x, tolerance);

    EXPECT_EQ(solve(batch.rows, 3, dl.data(), d.data(), du.data(), f.data(), batch.row_stride,
                    batch.system_stride, flags | place, nullptr),
              TRISPIKE_OK);
    expect_near(gallery::to_vector(f), batch.x, tolerance);
  }
}

TEST(CSolve, TakesEveryScalarAndEverySetOfFlags) {
  if (TRISPIKE_HAS_FLOAT)
    check_all_calls<float>(TRISPIKE_FLOAT, trispike_sgtsv, trispike_ssolve, trispike_senqueue);
  check_all_calls<double>(TRISPIKE_DOUBLE, trispike_dgtsv, trispike_dsolve, trispike_denqueue);
  if (TRISPIKE_HAS_COMPLEX_FLOAT)
    check_all_calls<Kokkos::complex<float>>(TRISPIKE_COMPLEX_FLOAT, trispike_cgtsv, trispike_csolve,
                                            trispike_cenqueue);
  if (TRISPIKE_HAS_COMPLEX_DOUBLE)
    check_all_calls<Kokkos::complex<double>>(TRISPIKE_COMPLEX_DOUBLE, trispike_zgtsv, trispike_zsolve,
                                             trispike_zenqueue);
}

TEST(CSolve, MonotoneSolvesPoisson) {
  constexpr int n = 100;
  const std::vector<double> off(n, -1), d(n, 2);
  std::vector<double> x(n, 2);
  ASSERT_EQ(
      trispike_dsolve(n, 1, off.data(), d.data(), off.data(), x.data(), 1, n, TRISPIKE_MONOTONE, nullptr),
      TRISPIKE_OK);
  for (int i = 0; i < n; ++i) EXPECT_NEAR(x[i], (i + 1) * (n - i), 1e-9);
}

TEST(CSolve, MonotoneKeepsSmallEntriesAndRefusesToPivot) {
  constexpr int n = 600;
  const std::vector<double> lower(n, -0.25), d(n, 1), upper(n, -0.75), zero(n);
  std::vector<double> x(n);
  x[0] = 0.25;
  const auto solve = [&](const std::vector<double>& diagonal) {
    return trispike_dsolve(n, 1, lower.data(), diagonal.data(), upper.data(), x.data(), 1, n,
                           TRISPIKE_MONOTONE, nullptr);
  };
  ASSERT_EQ(solve(d), TRISPIKE_OK);
  EXPECT_NEAR(x[499] / std::pow(3.0, -500), 1, 1e-13);
  EXPECT_EQ(solve(zero), TRISPIKE_NEEDS_PIVOTING);
}

TEST(CSolve, GivesEachSystemsStatusAndTakesStridesOfZero) {
  const auto off = gallery::to_view<double>({0}), d = gallery::to_view<double>({2, 0, NAN, 1e-300});
  const auto f = gallery::to_view<double>({1e300}), x = gallery::to_view<double>(Vector(4 * 20));
  trispike_plan* plan = nullptr;
  ASSERT_EQ(
      trispike_plan_create(&plan, TRISPIKE_DOUBLE, 20, 4, trispike_has_device() * TRISPIKE_DEVICE, nullptr),
      TRISPIKE_OK);
  EXPECT_EQ(trispike_plan_set_strides(plan, TRISPIKE_DL | TRISPIKE_DU | TRISPIKE_F, 0, 0), TRISPIKE_OK);
  EXPECT_EQ(trispike_plan_set_strides(plan, TRISPIKE_D, 0, 1), TRISPIKE_OK);
  EXPECT_EQ(trispike_denqueue(plan, off.data(), d.data(), off.data(), f.data(), x.data()), TRISPIKE_OK);
  std::vector<int> statuses(4, -1);
  EXPECT_EQ(trispike_plan_wait(plan, statuses.data()), TRISPIKE_SINGULAR);
  EXPECT_EQ(statuses,
            (std::vector<int>{TRISPIKE_OK, TRISPIKE_SINGULAR, TRISPIKE_NON_FINITE_INPUT, TRISPIKE_OVERFLOW}));
  EXPECT_STREQ(trispike_last_error(), "trispike_plan_wait: 3 of 4 systems failed, first system 1: singular");
  EXPECT_EQ(gallery::to_vector(x)[19], Number(1e300 / 2));
  EXPECT_EQ(trispike_plan_destroy(plan), TRISPIKE_OK);
}

TEST(CSolve, ReportsAFailureThatLaterSolvesOverwrote) {
  const auto zero = gallery::to_view<double>({0, 0}), one = gallery::to_view<double>({1, 1}),
             x = gallery::to_view<double>({0, 0});
  trispike_plan* plan = nullptr;
  ASSERT_EQ(
      trispike_plan_create(&plan, TRISPIKE_DOUBLE, 2, 1, trispike_has_device() * TRISPIKE_DEVICE, nullptr),
      TRISPIKE_OK);
  for (const bool first_fails : {true, false}) {
    for (const double* d : {first_fails ? zero.data() : one.data(), one.data(), one.data()})
      EXPECT_EQ(trispike_denqueue(plan, zero.data(), d, zero.data(), one.data(), x.data()), TRISPIKE_OK);
    EXPECT_EQ(trispike_plan_wait(plan, nullptr), first_fails ? TRISPIKE_SINGULAR : TRISPIKE_OK);
  }
  EXPECT_EQ(trispike_plan_destroy(plan), TRISPIKE_OK);
}

TEST(CSolve, OfNothingSucceedsWithoutArrays) {
  EXPECT_EQ(trispike_dgtsv(0, 3, nullptr, nullptr, nullptr, nullptr, 1), TRISPIKE_OK);
  EXPECT_EQ(trispike_dsolve(3, 0, nullptr, nullptr, nullptr, nullptr, 1, 3, 0, nullptr), TRISPIKE_OK);
}

TEST(CSolve, LeavesAKokkosThatItDidNotStart) {
  EXPECT_EQ(trispike_initialize(TRISPIKE_ANY_DEVICE), TRISPIKE_OK);
  EXPECT_EQ(trispike_finalize(), TRISPIKE_OK);
  EXPECT_TRUE(Kokkos::is_initialized());
}

void solve_often(const Batch& batch) {
  const auto real = [](const Vector& values) {
    std::vector<double> parts;
    for (const Number value : values) parts.push_back(static_cast<double>(value.real()));
    return parts;
  };
  const std::vector<double> dl = real(batch.dl), d = real(batch.d), du = real(batch.du);
  for (int repeat = 0; repeat < 20; ++repeat) {
    std::vector<double> x = real(batch.f);
    ASSERT_EQ(trispike_dsolve(batch.rows, 1, dl.data(), d.data(), du.data(), x.data(), 1, 0, 0, nullptr),
              TRISPIKE_OK);
    expect_near(Vector(x.begin(), x.end()), batch.x, 1e-14);
  }
}

TEST(CSolve, MayBeCalledFromSeveralThreads) {
  const Batch batch = Batch{3000, 1, 1, 0, 0}.filled(false);
  std::thread other(solve_often, batch);
  solve_often(batch);
  other.join();
}

#ifdef KOKKOS_ENABLE_CUDA
// A capture takes only what is enqueued on its stream, and fails if anything allocates or waits.
TEST(CSolve, IsEnqueuedOnTheCallersStream) {
  const Batch batch = Batch{50000, 2, 1, 50000, 0}.filled(false);
  const Arrays<double, Device> arrays(batch);
  const auto& [dl, d, du, x] = arrays;
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  trispike_plan* plan = nullptr;
  ASSERT_EQ(trispike_plan_create(&plan, TRISPIKE_DOUBLE, 50000, 2, TRISPIKE_DEVICE, stream), TRISPIKE_OK);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t launchable = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  EXPECT_EQ(trispike_denqueue(plan, dl.data(), d.data(), du.data(), x.data(), x.data()), TRISPIKE_OK);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  expect_near(gallery::to_vector(x), batch.f, 1e-14);
  ASSERT_EQ(cudaGraphInstantiate(&launchable, graph, 0), cudaSuccess);
  ASSERT_EQ(cudaGraphLaunch(launchable, stream), cudaSuccess);
  EXPECT_EQ(trispike_plan_wait(plan, nullptr), TRISPIKE_OK);
  expect_near(gallery::to_vector(x), batch.x, 1e-14);
  EXPECT_EQ(trispike_plan_destroy(plan), TRISPIKE_OK);
  cudaGraphExecDestroy(launchable);
  cudaGraphDestroy(graph);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

int allocations = 0;

TEST(CSolve, FollowsTheCallersStreamWithOneAllocation) {
  const Batch batch = Batch{50000, 2, 1, 50000, 0}.filled(false);
  const Arrays<double, Device> arrays(batch);
  const auto x = gallery::to_view<double>(Vector(arrays.f.size()));
  for (const bool is_warm : {false, true}) {
    cudaStream_t stream = nullptr;
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    cudaMemcpyAsync(x.data(), arrays.f.data(), x.size() * sizeof(double), cudaMemcpyDeviceToDevice, stream);
    allocations = 0;
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char*, const void*, uint64_t) { ++allocations; });
    EXPECT_EQ(trispike_dsolve(50000, 2, arrays.dl.data(), arrays.d.data(), arrays.du.data(), x.data(), 1,
                              50000, TRISPIKE_DEVICE, stream),
              TRISPIKE_OK);
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
    EXPECT_TRUE(!is_warm || allocations <= 1) << allocations;
    expect_near(gallery::to_vector(x), batch.x, 1e-14);
    EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  }
}
#endif

}  // namespace
