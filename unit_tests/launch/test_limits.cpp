// The schedule of every size, judged against the limits of GPUs that need not be present.
#include <gtest/gtest.h>

#include <trispike/detail/dispatch/team_engine.hpp>

#include "gpu_model.hpp"

namespace {

using namespace trispike::detail;
using gpu_model::Gpu;

/// The device, and the compute capability that the kernels were compiled for.
struct Platform {
  Gpu gpu;
  int capability = gpu.capability;

  DeviceTraits device() const {
    return {gpu.threads, gpu.blocks, gpu.shared_bytes, gpu_model::block_shared_bytes, gpu.multiprocessors};
  }
};

constexpr Platform platforms[] = {{gpu_model::v100},     {gpu_model::t4},   {gpu_model::a100},
                                  {gpu_model::sm_86},    {gpu_model::h100}, {gpu_model::b200},
                                  {gpu_model::sm_86, 80}};

// Tuning files may ask for anything: far too much, far too little, or sizes that are not whole warps.
constexpr Tuning everywhere(KernelTuning one) { return {{one, one, one, one, one}}; }
constexpr Tuning
    greedy = everywhere({16, 1024, 1024, 4096}),
    tiny = everywhere({4, 32, 32, 2048}), odd = everywhere({8, 100, 200, 100}),
    mixed{{{8, 64, 96, 512}, {8, 128, 128, 512}, {4, 64, 128, 512}, {16, 128, 256, 256}, {4, 32, 32, 1024}}};

template <class Scalar>
struct UsersFunctor {
  KOKKOS_FUNCTION Scalar operator()(std::int64_t /*row*/, std::int64_t /*system*/) const { return 1; }
};

struct NamedSet {
  const char* form;
  KernelSet set;
};

/// The kernels of one scalar type and tuning on one GPU, and the first thing wrong with their launches.
class Inspector {
 public:
  /// The first three forms are those by which TeamEngine sizes the workspace of all.
  template <class Scalar, const Tuning& tuning>
  static Inspector of(const Gpu& gpu, const DeviceTraits& device, const DeviceTraits& architecture) {
    using Erased = ErasedFunctors<Scalar>;
    using Users = Functors<UsersFunctor<Scalar>, UsersFunctor<Scalar>, UsersFunctor<Scalar>>;
    Inspector result;
    result.gpu_ = gpu;
    using Pivoting = Form<Scalar, Erased, EliminationSet::pivoting>;
    using Diffusive = Form<Scalar, Erased, EliminationSet::diffusion>;
    using Computed = Form<Scalar, Users, EliminationSet::pivoting>;
    result.forms_ = {{"plain", Kernels<Scalar, PlainForm, PlainForm, tuning>::on(device, architecture)},
                     {"ring", Kernels<Scalar, PlainRing, Pivoting, tuning>::on(device, architecture)},
                     {"diffusion", Kernels<Scalar, Diffusive, Diffusive, tuning>::on(device, architecture)},
                     {"general", Kernels<Scalar, Pivoting, Pivoting, tuning>::on(device, architecture)},
                     {"functors", Kernels<Scalar, Computed, Computed, tuning>::on(device, architecture)}};
    return result;
  }

  /// Tries each form and layout, as whole systems and as a rank's share.
  testing::AssertionResult launches(Index rows, std::array<Index, 2> extent) {
    for (const bool is_share : {false, true}) {
      std::size_t workspace = 0;
      for (int form = 0; form < 3; ++form)
        workspace =
            std::max(workspace, workspace_for(rows, extent[0] * extent[1], is_share, forms_[form].set));
      for (const auto& [form, set] : forms_) {
        for (const bool interleaved : {false, true}) {
          if (const char* fault = first_fault({rows, {extent[0], extent[1], 1}, interleaved, false, is_share},
                                              set, workspace)) {
            return testing::AssertionFailure()
                   << gpu_.name << ", " << form << (interleaved ? ", interleaved, " : ", contiguous, ")
                   << extent[0] << " x " << extent[1] << (is_share ? " shares of " : " systems of ") << rows
                   << " rows: " << fault;
          }
        }
      }
    }
    return testing::AssertionSuccess();
  }

  /// Sizes up to 5000, and some beyond. Four neighbouring sizes have the same partitions, so they take turns
  /// at the batches: one of them gets the large batch, which has the fullest teams.
  testing::AssertionResult launches_every_size(int step = 1) {
    constexpr std::array<Index, 2> large{30000, 1};
    constexpr std::array<Index, 2> others[] = {{1, 1}, {3, 700}, {37, 1}, {2, 1}, {7, 1}, {1001, 1}, {12, 5}};
    for (Index rows = 1; rows <= 5000; rows += step) {
      if (auto result = launches(rows, rows % 4 == 0 ? large : others[rows % 7]); !result) return result;
    }
    for (Index rows = 1; rows < (Index{1} << 30); rows += rows / 3 + 1) {
      if (auto result = launches(rows, {(Index{1} << 30) / rows, 1}); !result) return result;
    }
    return testing::AssertionSuccess();
  }

  bool has_chosen(KernelKind kind) const { return chosen_[static_cast<int>(kind)]; }

 private:
  const char* first_fault(const Batch& batch, const KernelSet& set, std::size_t workspace) {
    const Route route = choose_route(batch, set, workspace);
    const Grid &lean = route.lean.grid, &general = route.general_grid;
    chosen_[static_cast<int>(route.lean_kind)] = chosen_[static_cast<int>(route.general_kind)] = true;
    for (const Grid* grid : {&lean, &general}) {
      if (Index{grid->tiles.value()} * grid->tile_rows < batch.rows) return "the tiles do not cover the rows";
    }
    if (route.lean.exchange == Exchange::tails && lean.tile_rows != general.tile_rows)
      return "the stages' tiles differ";
    if (const char* fault =
            refusal_of(set.kernels[route.lean_kind], lean, set.lean_scratch(route.lean_kind, route.lean)))
      return fault;

    const KernelLimits& kernel = set.kernels[route.general_kind];
    std::size_t scratch = kernel.plan_scratch(general.shape).used();
    const LevelLimits limits = batch.is_share ? set.levels : levels_within(route, set);
    for (int tips = general.tiles.value(); !batch.is_share && tips > 1;) {
      const Grid level = cut_records(batch.count(), tips, limits.kernel);
      if (level.threads > general.threads) return "a level needs more threads than its team has";
      scratch = std::max(
          scratch, limits.kernel.plan_scratch(level.shape).used() + queue_place_bytes + queued_level_bytes);
      tips = level.tiles.value();
    }
    if (const char* fault = refusal_of(kernel, general, scratch)) return fault;

    ByteCounter counter;
    const LeanMemory memory(counter, route.lean.exchange, batch.count(), lean.tiles.value(),
                            kernel.scalar_bytes);
    const auto level_bytes = [&](const LevelLimits& own, std::size_t side_bytes) {
      return LevelStack::bytes(own, batch.count(), general.tiles.value(), side_bytes);
    };
    const std::size_t with_levels = memory.bytes_before_levels +
                                    std::max(level_bytes(limits, batch.is_share ? 0 : seam_bytes(route, set)),
                                             level_bytes(set.levels, 0));
    return std::max(counter.used(), with_levels) > workspace ? "the workspace is too small" : nullptr;
  }

  const char* refusal_of(const KernelLimits& kernel, const Grid& grid, std::size_t scratch) const {
    if (grid.threads % 32 != 0 || grid.threads < grid.shape.partitions())
      return "the team does not match its tile";
    const KernelTuning& bounds = kernel.tuning;
    return gpu_model::refusal(gpu_, {bounds.max_threads, bounds.resident_threads / bounds.max_threads,
                                     grid.threads, scratch + scratch_padding});
  }

  Gpu gpu_{};
  std::vector<NamedSet> forms_;
  std::array<bool, kernel_kinds> chosen_{};
};

template <class Scalar>
class Launches : public testing::Test {
 protected:
  /// A tuning file is valid on the architecture that it is compiled for; the library's tunings on its
  /// relatives too.
  template <const Tuning& tuning>
  static void expect_valid(bool is_file = false) {
    for (const Platform& platform : platforms) {
      if (is_file && platform.capability != platform.gpu.capability) continue;
      Inspector inspector = Inspector::of<Scalar, tuning>(platform.gpu, platform.device(),
                                                          traits_of_architecture(platform.capability));
      EXPECT_TRUE(inspector.launches_every_size(is_file ? 47 : 1));
      for (const KernelKind kind :
           {KernelKind::staged, KernelKind::direct, KernelKind::lean_staged, KernelKind::lean_direct})
        EXPECT_TRUE(inspector.has_chosen(kind)) << platform.gpu.name << ", kind " << static_cast<int>(kind);
    }
  }
};

using Scalars = testing::Types<float, double, Kokkos::complex<float>, Kokkos::complex<double>>;
TYPED_TEST_SUITE(Launches, Scalars, );

TYPED_TEST(Launches, AreValidWithTheDefaultTuning) {
  this->template expect_valid<default_tuning<sizeof(TypeParam), sizeof(RealOf<TypeParam>)>>();
}

TYPED_TEST(Launches, AreValidWithTheTuningOfTheH100) {
  this->template expect_valid<h100_tuning<sizeof(TypeParam), sizeof(RealOf<TypeParam>)>>();
}

TYPED_TEST(Launches, AreValidWithAnyTuningFile) {
  this->template expect_valid<greedy>(true);
  this->template expect_valid<tiny>(true);
  this->template expect_valid<odd>(true);
  this->template expect_valid<mixed>(true);
}

TYPED_TEST(Launches, OfTheReducedSystemAreValid) {
  constexpr int threads = merge_threads<TypeParam>;
  const auto plan_scratch = RecordKernel<TypeParam, GivensMerge<TypeParam>>::plan_scratch;
  // The second kernel needs three times the scratch, so that its largest team does not fit.
  const auto tripled = [](TileShape shape) {
    return RecordKernel<TypeParam, GivensMerge<TypeParam>>::plan_scratch({shape.lines, 3 * shape.parts});
  };
  for (const auto scratch : {plan_scratch, +tripled}) {
    const KernelLimits limits{
        {merge_tips<TypeParam>, 32, threads, threads}, sizeof(TypeParam), scratch, compiled_traits};
    for (int tips = 2; tips <= 5000; ++tips) {
      for (const Index systems : {1, 5, 30000}) {
        const Grid grid = cut_records(systems, tips, limits);
        for (const Platform& platform : platforms) {
          ASSERT_STREQ(gpu_model::refusal(platform.gpu, {threads, 1, grid.threads,
                                                         scratch(grid.shape).used() + scratch_padding}),
                       nullptr)
              << platform.gpu.name << ", " << systems << " systems of " << tips << " tips";
        }
      }
    }
  }
}

TYPED_TEST(Launches, OnTheH100KeepTheBoundsThatWereTuned) {
  constexpr const Tuning& tuning = h100_tuning<sizeof(TypeParam), sizeof(RealOf<TypeParam>)>;
  const KernelSet set =
      Kernels<TypeParam, PlainForm, PlainForm, h100_tuning<sizeof(TypeParam), sizeof(RealOf<TypeParam>)>>::on(
          Platform{gpu_model::h100}.device(), traits_of_architecture(90));
  for (int kind = 0; kind < kernel_kinds; ++kind) {
    EXPECT_EQ(set.kernels.entries[kind].tuning.max_threads, tuning.entries[kind].max_threads);
    EXPECT_EQ(set.kernels.entries[kind].tuning.resident_threads, tuning.entries[kind].resident_threads);
  }
}

TEST(GpuModel, CountsEveryByteOfATeam) {
  // Of 49152 bytes, Kokkos takes 16 + 8 * 514.
  EXPECT_STREQ(gpu_model::refusal(gpu_model::h100, {512, 1, 512, 45024}), nullptr);
  EXPECT_STREQ(gpu_model::refusal(gpu_model::h100, {512, 1, 512, 45025}), "the team is too large");
}

TEST(GpuModel, RefusesWhatAnH100Refused) {
  // Three interleaved lines of 1220 rows in the general form, under a limit that forgot the static bytes.
  EXPECT_STREQ(gpu_model::refusal(gpu_model::h100, {512, 1, 480, 45296}), "the team is too large");
}

TEST(GpuModel, RefusesBoundsThatAT4CannotHold) {
  EXPECT_STREQ(gpu_model::refusal(gpu_model::a100, {1024, 2, 32, 0}), nullptr);
  EXPECT_STREQ(gpu_model::refusal(gpu_model::t4, {1024, 2, 32, 0}),
               "the launch bounds are beyond the architecture");
}

TEST(GpuModel, RefusesAScheduleThatIgnoresTheMultiprocessor) {
  constexpr DeviceTraits boundless{2048, 32, 1 << 30};
  const auto doubles = [&](const Gpu& gpu) {
    return Inspector::of<double, default_tuning<8, 8>>(gpu, boundless, boundless);
  };
  EXPECT_FALSE(doubles(gpu_model::t4).launches_every_size());
  for (const Gpu& gpu : {gpu_model::v100, gpu_model::sm_86}) {
    Inspector complexes =
        Inspector::of<Kokkos::complex<double>, default_tuning<16, 8>>(gpu, boundless, boundless);
    EXPECT_FALSE(complexes.launches_every_size()) << gpu.name;
  }
}

TEST(DeviceTraits, OfThisDeviceAreAtLeastThoseOfTheLeastArchitecture) {
  const DeviceTraits device = device_traits(Kokkos::DefaultExecutionSpace()),
                     least = traits_of_architecture(0);
  EXPECT_GE(device.threads, least.threads);
  EXPECT_GE(device.teams, least.teams);
  EXPECT_GE(device.shared_bytes, least.shared_bytes);
  EXPECT_EQ(device.team_bytes, portable_team_bytes);
  EXPECT_GE(device.multiprocessors, 1);
}

}  // namespace
