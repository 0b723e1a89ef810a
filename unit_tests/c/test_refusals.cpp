// A bad call from C gives a code and a message, and writes nothing.
#include <gtest/gtest.h>
#include <trispike/trispike.h>

#include <Kokkos_Core.hpp>
#include <array>
#include <thread>
#include <trispike/detail/core/config.hpp>

namespace {

class CRefusal : public testing::Test {
 protected:
  using Array = std::array<double, 8>;
  static constexpr Array untouched{7, 7, 7, 7, 7, 7, 7, 7};
  alignas(16) Array off{1, 1, 1, 1, 1, 1, 1, 1}, d{4, 4, 4, 4, 4, 4, 4, 4};
  alignas(16) Array x = untouched;
  trispike_plan* plan = nullptr;

  void SetUp() override {
    ASSERT_EQ(trispike_plan_create(&plan, TRISPIKE_DOUBLE, 4, 2, 0, nullptr), TRISPIKE_OK);
  }
  void TearDown() override { EXPECT_EQ(trispike_plan_destroy(plan), TRISPIKE_OK); }

  int solve(int64_t rows, int64_t systems, int64_t row_stride, int64_t system_stride, int flags = 0,
            void* stream = nullptr) {
    return trispike_dsolve(rows, systems, off.data(), d.data(), off.data(), x.data(), row_stride,
                           system_stride, flags, stream);
  }

  void expect(int code, const std::string& words, int expected = TRISPIKE_ERROR_ARGUMENT) const {
    const std::string message = trispike_last_error();
    EXPECT_TRUE(code == expected && message.find(words) != std::string::npos && x == untouched)
        << "wanted \"" << words << "\", but got " << code << ", \"" << message << "\"";
  }
};

TEST_F(CRefusal, OfSizesOutOfRange) {
  expect(solve(-1, 2, 1, 4), "trispike_dsolve: 2 systems of -1 rows are out of range");
  expect(solve(4, -2, 1, 4), "-2 systems of 4 rows");
  expect(solve(INT64_MAX, 2, 1, 4), "rows are out of range");
  expect(solve(0, INT64_MAX, 1, 4), "rows are out of range");
  expect(trispike_dgtsv(4, 2, off.data(), d.data(), off.data(), x.data(), 3),
         "trispike_dgtsv: ldb is 3, but n is 4");
}

TEST_F(CRefusal, OfStridesOutOfRange) {
  expect(solve(4, 2, -1, 4), "the strides (-1, 4) are out of range");
  expect(solve(4, 2, 1, -4), "the strides (1, -4)");
  expect(solve(4, 2, INT64_MAX, 1), "are out of range");
  expect(solve(4, 2, 1, INT64_MAX), "are out of range");
  for (const int arrays : {0, -1, 32}) expect(trispike_plan_set_strides(plan, arrays, 1, 4), "arrays is ");
}

TEST_F(CRefusal, OfFlagsThatAreUnknownOrDisagree) {
  expect(solve(4, 2, 1, 4, 1024), "flags is 1024, which has unknown bits");
  expect(solve(4, 2, 1, 4, -1), "flags is -1");
  expect(solve(4, 2, 1, 4, TRISPIKE_GIVENS | TRISPIKE_SPIKE_CR), "both TRISPIKE_GIVENS and");
  expect(solve(4, 2, 1, 4, TRISPIKE_GIVENS | TRISPIKE_MONOTONE), "TRISPIKE_GIVENS and TRISPIKE_MONOTONE");
  expect(solve(4, 2, 1, 4, TRISPIKE_SPIKE_CR | TRISPIKE_MONOTONE), "TRISPIKE_SPIKE_CR and TRISPIKE_MONOTONE");
  expect(solve(4, 2, 1, 4, TRISPIKE_PERIODIC | TRISPIKE_SHORT_OFF_DIAGONALS), "have no corners");
}

TEST_F(CRefusal, OfAPlaceThatCannotSolve) {
  expect(solve(4, 2, 1, 4, 0, static_cast<void*>(&plan)), "stream must be NULL");
  if (trispike_has_device() == 0) expect(solve(4, 2, 1, 4, TRISPIKE_DEVICE), "built without a GPU");
#ifdef KOKKOS_ENABLE_CUDA
  const Kokkos::View<double*, Kokkos::CudaSpace> on_gpu("on_gpu", 4);
  expect(trispike_dgtsv(4, 1, off.data(), on_gpu.data(), off.data(), x.data(), 4),
         "d is in the GPU's memory");
  int reads_pageable = 0;
  cudaDeviceGetAttribute(&reads_pageable, cudaDevAttrPageableMemoryAccess, Kokkos::device_id());
  if (reads_pageable == 0) expect(solve(4, 2, 1, 4, TRISPIKE_DEVICE), "dl is in host memory");
#endif
}

TEST_F(CRefusal, OfMissingArrays) {
  const std::array<std::string, 5> names{"dl", "d", "du", "f", "x"};
  for (int missing = 0; missing < 5; ++missing) {
    std::array arrays{off.data(), d.data(), off.data(), d.data(), x.data()};
    arrays[missing] = nullptr;
    expect(trispike_denqueue(plan, arrays[0], arrays[1], arrays[2], arrays[3], arrays[4]),
           "trispike_denqueue: " + names[missing] + " has extents (4, 2) but no memory");
  }
  expect(trispike_dgtsv(4, 1, off.data(), d.data(), off.data(), nullptr, 4), "b has extents");
}

TEST_F(CRefusal, OfOverlap) {
  expect(solve(4, 2, 1, 3), "overlaps itself");
  expect(solve(4, 2, 0, 4), "overlaps itself");
  expect(trispike_denqueue(plan, off.data(), x.data(), off.data(), d.data(), x.data()), "overlaps d ");
  ASSERT_EQ(trispike_plan_set_strides(plan, TRISPIKE_F, 2, 1), TRISPIKE_OK);
  expect(trispike_denqueue(plan, off.data(), d.data(), off.data(), x.data(), x.data()), "overlaps f ");
}

TEST_F(CRefusal, OfMisalignedComplexNumbers) {
  if (!TRISPIKE_HAS_COMPLEX_DOUBLE) GTEST_SKIP() << "complex double is not built";
  const char* const bytes = reinterpret_cast<const char*>(d.data());
  expect(trispike_zgtsv(2, 1, off.data(), bytes + 4, off.data(), x.data(), 2), "not aligned to 8 bytes");
  if (trispike_has_device() == 0 || alignof(Kokkos::complex<double>) < 16) return;
  expect(trispike_zsolve(2, 1, &off[1], d.data(), off.data(), x.data(), 1, 2, TRISPIKE_DEVICE, nullptr),
         "not aligned to 16 bytes");
}

TEST_F(CRefusal, OfAWrongScalar) {
  expect(trispike_zenqueue(plan, off.data(), d.data(), off.data(), x.data(), x.data()),
         "trispike_zenqueue: the plan was made for TRISPIKE_DOUBLE");
  for (const int scalar : {0, 5}) {
    trispike_plan* other = plan;
    expect(trispike_plan_create(&other, scalar, 4, 2, 0, nullptr), "which is no scalar type");
    EXPECT_EQ(other, nullptr);
  }
}

TEST_F(CRefusal, OfANullPlan) {
  expect(trispike_plan_create(nullptr, TRISPIKE_DOUBLE, 4, 2, 0, nullptr),
         "trispike_plan_create: plan is NULL");
  expect(trispike_plan_set_strides(nullptr, TRISPIKE_X, 1, 4), "trispike_plan_set_strides: plan is NULL");
  expect(trispike_denqueue(nullptr, off.data(), d.data(), off.data(), x.data(), x.data()), "plan is NULL");
  expect(trispike_plan_wait(nullptr, nullptr), "trispike_plan_wait: plan is NULL");
  EXPECT_EQ(trispike_plan_destroy(nullptr), TRISPIKE_OK);
}

TEST_F(CRefusal, OfAWaitForNothing) {
  expect(trispike_plan_wait(plan, nullptr), "no solve has been enqueued", TRISPIKE_ERROR_STATE);
}

TEST_F(CRefusal, OfAPlanLargerThanMemory) {
  trispike_plan* huge = nullptr;
  expect(trispike_plan_create(&huge, TRISPIKE_DOUBLE, 1, int64_t{1} << 52, 0, nullptr), "failed to allocate",
         TRISPIKE_ERROR_RUNTIME);
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST_F(CRefusal, OfStoppingInAParallelRegion) {
#pragma omp parallel num_threads(2)
  expect(trispike_finalize(), "in an OpenMP parallel region", TRISPIKE_ERROR_STATE);
}
#endif

TEST_F(CRefusal, LeavesTheMessagesOfOtherThreads) {
  const int code = solve(-1, 2, 1, 4);
  std::thread([] { EXPECT_EQ(trispike_plan_wait(nullptr, nullptr), TRISPIKE_ERROR_ARGUMENT); }).join();
  expect(code, "-1 rows");
}

}  // namespace
