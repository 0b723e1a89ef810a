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
constexpr Tuning everywhere(KernelTuning one) { return {{one, one, one, one, one, one, one}}; }
constexpr Tuning greedy = everywhere({16, 1024, 1024, 4096, 32}), tiny = everywhere({4, 32, 32, 2048, 32}),
                 odd = everywhere({8, 100, 200, 100, 16});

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
    result.forms_ = {
        {"plain", RowKernels<Scalar, PlainForm, tuning>::on(device, architecture)},
        {"ring", RowKernels<Scalar, PlainRing, tuning>::on(device, architecture)},
        {"general", RowKernels<Scalar, Form<Scalar, Erased, EliminationSet::pivoting>, tuning>::on(
                        device, architecture)},
        {"diffusion", RowKernels<Scalar, Form<Scalar, Erased, EliminationSet::diffusion>, tuning>::on(
                          device, architecture)},
        {"functors", RowKernels<Scalar, Form<Scalar, Users, EliminationSet::pivoting>, tuning>::on(
                         device, architecture)}};
    return result;
  }

  /// Tries each form and layout, with a matrix for each system and with one for all.
  testing::AssertionResult launches(Index rows, std::array<Index, 2> extent) {
    const Index systems = extent[0] * extent[1];
    // A plan that was made from a matrix for each system may be given one for all, but has no room for its
    // factors.
    for (const auto& [shared, planned_shared] : {std::pair{false, false}, {true, false}, {true, true}}) {
      if (planned_shared && rows * systems < choice_tuning::rows_to_keep_factors) continue;
      std::size_t workspace = 0;
      for (int form = 0; form < 3; ++form)
        workspace =
            std::max(workspace, workspace_for(rows, systems, planned_shared, false, forms_[form].set));
      for (const auto& [form, set] : forms_) {
        for (const bool interleaved : {false, true}) {
          const Batch batch{
              rows, {extent[0], extent[1], 1}, shared && systems > 1 ? 0 : -1, interleaved, shared};
          if (shared && !set.shares_matrices) continue;
          if (const char* fault = worst_status(batch, set, workspace)) {
            return testing::AssertionFailure()
                   << gpu_.name << ", " << form << (interleaved ? ", interleaved, " : ", contiguous, ")
                   << extent[0] << " x " << extent[1] << (shared ? " columns of " : " systems of ") << rows
                   << " rows: " << fault;
          }
        }
      }
    }
    return testing::AssertionSuccess();
  }

  /// Every size up to 5000, and some beyond. Four neighbouring sizes have the same partitions, so they take
  /// turns at the batches: one of them gets the large batch, which has the fullest teams.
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
  const char* worst_status(const Batch& batch, const KernelSet& set, std::size_t workspace) {
    const auto [kind, grid, head_rows, finish_teams, bytes] = choose_kernel(batch, set, workspace);
    const KernelLimits& kernel = set.kernels[kind];
    chosen_[static_cast<int>(kind)] = true;
    if (const char* fault = refusal_of(kernel, grid)) return fault;
    if (Index{grid.tiles.value()} * grid.tile_rows < batch.rows) return "the tiles do not cover the rows";
    if (bytes > workspace) return "the workspace is too small";
    if (finish_teams < 1 || finish_teams > grid.teams) return "the league for the heads is out of range";
    if (head_rows > 0 && 2 * (head_rows + kernel.tuning.rows) > grid.tile_rows) return "the heads meet";
    if (!is_replay(kind)) return nullptr;
    const std::optional<Grid> factoring = factoring_grid(batch.rows, grid, set);
    if (!factoring || factoring->teams != grid.tiles.value() || factoring->tile_rows != grid.tile_rows)
      return "the replay does not match its factors";
    return refusal_of(set.kernels[KernelKind::columns], *factoring);
  }

  const char* refusal_of(const KernelLimits& kernel, const Grid& grid) const {
    if (grid.threads % 32 != 0 || grid.threads < grid.shape.partitions())
      return "the team does not match its tile";
    const KernelTuning& bounds = kernel.tuning;
    return gpu_model::refusal(gpu_, {bounds.max_threads, bounds.resident_threads / bounds.max_threads,
                                     grid.threads, kernel.plan_scratch(grid.shape).used() + scratch_padding});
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
      EXPECT_TRUE(inspector.launches_every_size(is_file ? 23 : 1));
      for (const KernelKind kind :
           {KernelKind::staged, KernelKind::direct, KernelKind::staged_replay, KernelKind::direct_replay})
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
      RowKernels<TypeParam, PlainForm, h100_tuning<sizeof(TypeParam), sizeof(RealOf<TypeParam>)>>::on(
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
  for (const Gpu& gpu : {gpu_model::v100, gpu_model::a100, gpu_model::sm_86}) {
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
