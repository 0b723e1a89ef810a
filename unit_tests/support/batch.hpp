// Lays systems out in memory, solves them, and judges the answers by the contract.
#pragma once

#include <gallery/families.hpp>

#include "target.hpp"

namespace support {

/// Where the systems of a batch lie. Every element that is not theirs holds NaN.
struct Arrangement {
  Extents extent{1, 1, 1, 1};
  trispike::Options options{};
  std::array<int, 4> order{0, 1, 2, 3};  ///< The axes, closest in memory first
  std::array<int, 4> matrix_order = order;
  long halo = 0;                 ///< Unused elements at the end of each axis
  long step = 1;                 ///< The least stride
  long offset = 0;               ///< Unused elements at the start
  std::array<bool, 4> shared{};  ///< The axes along which the matrix does not change
  bool short_off_diagonals = false;
  bool in_place = false;
  std::vector<int> lengths{};
  std::vector<int> begins{};  ///< The row at which each of those lengths starts, if not 0
  Form form{};
  gallery::Vector shifts{};
  TeamControl* teams = nullptr;

  long rows() const { return extent[options.axis]; }
  long systems() const;
  long begin_of(long system) const { return begins.empty() ? 0 : begins[system]; }
  /// The index of a system's row 0.
  Extents index_of(long system) const;
  /// The first system with the same matrix.
  long matrix_of(long system) const;
};

std::ostream& operator<<(std::ostream& out, const Arrangement& arrangement);

Arrangement random_arrangement(std::mt19937_64& random);

struct Answer {
  gallery::Vector x;
  trispike::Status status;
};

/// Systems of one family that suit the arrangement.
std::vector<gallery::System> make_batch(const gallery::Family& family, const Arrangement& arrangement,
                                        gallery::Kind kind, std::uint64_t seed = 1);

/// Also expects that nothing but the systems' x has changed.
std::vector<Answer> solve(const Target& target, const Arrangement& arrangement,
                          const std::vector<gallery::System>& systems);
/// As a ring, if the system is periodic.
Answer solve(const Target& target, const gallery::System& system,
             trispike::Method method = trispike::Method::DiagonalPivoting, bool in_place = false);

/// Either Ok and backward stable; or not Ok, with a row-scaled condition number that allows it.
testing::AssertionResult keeps_contract(const gallery::System& system, const Answer& answer,
                                        gallery::Kind kind);
/// Ok and backward stable: within 8 eps, so that a regression shows long before the contract's 30.
testing::AssertionResult is_solved(const gallery::System& system, const Answer& answer, gallery::Kind kind);

/// Solves a batch, and stops at the first system that breaks the contract.
testing::AssertionResult solves(const Target& target, const gallery::Family& family,
                                const Arrangement& arrangement, std::uint64_t seed = 1);

bool same_bits(const gallery::Vector& one, const gallery::Vector& other);

}  // namespace support
