// The solvers under test, behind one interface that needs no Kokkos: most tests then compile once, and
// run on every execution space and scalar type.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <gallery/system.hpp>
#include <ostream>
#include <span>
#include <string>
#include <trispike/options.hpp>
#include <trispike/status.hpp>

namespace support {

using Extents = std::array<long, 4>;

/// A strided array of rank 4 inside a larger allocation.
struct Array {
  gallery::Vector memory;
  Extents extent{}, stride{};
  long offset = 0;

  /// An axis of extent 1 takes any index, as a shared diagonal does.
  gallery::Number& operator[](const Extents& index) {
    long at = offset;
    for (int axis = 0; axis < 4; ++axis) at += extent[axis] == 1 ? 0 : index[axis] * stride[axis];
    return memory[at];
  }
};

enum class Given { array, real_array, constant, functor, absent };

/// A matrix form, chosen at run time.
struct Form {
  unsigned traits = 0;  ///< Of trispike::detail::Trait
  std::array<Given, 4> given{Given::array, Given::array, Given::array, Given::absent};  ///< dl, d, du, shift
  long pinned_row = 0, pinned_system = -1;

  bool is(unsigned trait) const { return (traits & trait) != 0; }
  bool operator==(const Form&) const = default;
};

/// How a GPU's teams are to run, and what their lean stage made of the batch.
struct TeamControl {
  int patience = 256;  ///< See trispike::detail::Workspace.
  /// If the host plays the teams, this many threads take them in an order that the seed gives; 0 for the
  /// usual order.
  int threads = 0;
  unsigned seed = 0;
  long deferred = 0, refused = 0;  ///< Tiles if each has an outcome of its own, and otherwise systems
  bool has_second_pass =
      false;  ///< Whether a tile that may wait in the general stage was left to its second pass
};

/// A target writes all five allocations back, as they are after the solve.
struct Call {
  Array dl, d, du, f, x;
  bool in_place = false;
  std::vector<int> lengths;  ///< Empty unless the batch is ragged
  trispike::Options options;
  Form form{};
  gallery::Vector shifts{};  ///< By the systems' numbers
  std::array<gallery::Number, 4> constants{};
  TeamControl* teams = nullptr;
  std::vector<int> begins{};  ///< Empty if all systems start at row 0
};

/// The sizes at which a target changes what it does. They follow from its tuning.
struct Boundaries {
  std::vector<long> tile_rows;  ///< The rows of a full tile, for each kernel
  long long_tile_rows = 0;      ///< Those of a long contiguous system's tiles
  long tiles_of_one_level = 0;  ///< The most tiles that one team of the level above merges
  int head_rows = 0;            ///< A CPU takes one pass if spikes decay within this many rows.
};

struct Target {
  std::string name;
  gallery::Kind kind;
  std::vector<trispike::Status> (*solve)(Call&);
  Boundaries boundaries{};
  bool runs_team_kernels = false;
  bool plays_teams = false;  ///< Whether the host runs them

  friend std::ostream& operator<<(std::ostream& out, const Target& target) { return out << target.name; }
};

/// Plans on the default and the host execution space; and the GPU's kernels, played by host threads.
std::vector<Target> targets();

/// The fixture of a suite that runs on every target.
class OnTarget : public testing::TestWithParam<Target> {
 protected:
  const Target& target = GetParam();
  const gallery::Kind kind = target.kind;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TRISPIKE_ON_EVERY_TARGET(Suite)                                    \
  class Suite : public support::OnTarget {};                               \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(support::targets()), \
                           [](const auto& parameter) { return parameter.param.name; })
// NOLINTEND(bugprone-macro-parentheses)

inline constexpr trispike::Method all_methods[] = {trispike::Method::DiagonalPivoting,
                                                   trispike::Method::Givens, trispike::Method::SpikeCR};

/// Those of them that differ on this target. On a CPU, a plan's SpikeCR is DiagonalPivoting.
inline std::span<const trispike::Method> methods_of(const Target& target) {
  return {all_methods, target.runs_team_kernels ? 3U : 2U};
}

}  // namespace support

namespace trispike {
inline void PrintTo(Status status, std::ostream* out) { *out << to_string(status); }
}  // namespace trispike
