// When a plan gives its columns to the one-matrix engine, and the memory that it keeps for that engine.
#pragma once

#include <trispike/detail/arguments/operands.hpp>
#include <trispike/detail/backend/host_threads.hpp>
#include <trispike/detail/dispatch/one_matrix_engine.hpp>

namespace trispike::detail {

/// What the one-matrix engine may be asked to do.
enum class Sharing {
  none,
  plain,     ///< It factors the matrix of a solve.
  products,  ///< As `plain`, and the right-hand side may be a product.
  kept,      ///< A Factorisation has the factors.
  certified  ///< As `kept`, for every solve. The other engines need room only for a few columns.
};

/// The one-matrix engine's own factors round differently from the other engines. So their use never depends
/// on the number of columns, except where item 9 of the contract in docs/accuracy.md allows that.
template <class Exec, class Scalar>
class OneMatrixRoom {
  using Engine = one_matrix::Engine<Exec, Scalar>;
  static constexpr bool on_host = runs_on_host<Exec>;

 public:
  OneMatrixRoom() = default;
  OneMatrixRoom(const Shape& shape, Sharing sharing) : sharing_(sharing) {
    if (sharing == Sharing::none || (sharing == Sharing::plain && on_host)) return;
    const bool may_have_product = sharing != Sharing::plain;
    for (int reach = 1; reach <= padded_reach(shape.half_width); reach *= 2) {
      const bool has_factors = takes(shape, reach, may_have_product);
      if (!has_factors && !replays(shape, reach)) continue;
      outcome_bytes_ = (shape.systems() + cache_line_bytes - 1) / cache_line_bytes * cache_line_bytes;
      if (!has_factors) continue;
      if (may_have_product) multiplier_bytes_ = Engine::multiplier_bytes(shape.rows());
      if (sharing < Sharing::kept) factor_bytes_ = Engine::factor_bytes(shape.rows(), reach, false);
    }
  }

  /// Whether there can be factors of a matrix with this padded half-width.
  static bool suits(const Shape& shape, int reach) {
    const Method method = shape.options.method;
    const bool has_enough_rows = shape.rows() > 2 * reach || (!on_host && shape.rows() == 2 && reach == 1);
    return !shape.empty() && shape.block == 0 && !shape.options.reproducible &&
           (method == Method::DiagonalPivoting || method == Method::SpikeCR) &&
           reach <= one_matrix::widest_reach<Scalar> && has_enough_rows &&
           shape.rows() <= one_matrix::most_rows(reach);
  }

  /// Whether kept factors are faster than the engines. A team takes long columns tile by tile, so there must
  /// be enough of them.
  static bool are_worth_using(const Shape& shape, int reach) {
    using namespace one_matrix;
    return on_host || reach > 1 || shape.rows() <= longest_lone_column ||
           shape.systems() >= least_columns<Scalar>(shape.rows());
  }

  bool takes(const Shape& shape, int reach, bool has_product, bool may_be_ring = true) const {
    using namespace one_matrix;
    if (sharing_ == Sharing::none || !suits(shape, reach)) return false;
    if (sharing_ >= Sharing::kept) return sharing_ == Sharing::certified || are_worth_using(shape, reach);
    if (shape.rows() <= 2 * reach) return false;
    if (on_host) return has_product && shape.rows() <= longest_host_product;
    // No replay has the bits of a periodic band, so any number of systems that share one take its factors.
    if (shape.rows() <= rows_with_fixed_bits)
      return has_product || (reach > 1 && may_be_ring && shape.systems() > 1);
    if (reach > 1) return shape.systems() >= least_long_bands;
    return shape.systems() >= least_columns<Scalar>(shape.rows()) &&
           (has_product || shape.systems() * shape.rows() >= least_replayed_rows);
  }

  /// Whether to give a shared matrix to Engine::replay(). That changes no bit, so it may depend on the batch.
  bool replays(const Shape& shape, int reach) const {
    using namespace one_matrix;
    return !on_host && (sharing_ == Sharing::plain || sharing_ == Sharing::products) && reach <= 2 &&
           suits(shape, reach) && shape.rows() <= rows_with_fixed_bits &&
           (reach == 1 ? shape.systems() * shape.rows() >= least_replayed_rows
                       : shape.systems() >= least_long_bands);
  }

  bool exists() const { return outcome_bytes_ > 0; }
  bool is_certified() const { return sharing_ == Sharing::certified; }

  /// The room is the end of a workspace.
  std::size_t bytes() const { return outcome_bytes_ + multiplier_bytes_ + factor_bytes_; }
  std::span<char> factors(std::span<char> workspace) const { return workspace.last(factor_bytes_); }
  char* multiplier(std::span<char> workspace) const {
    return workspace.last(multiplier_bytes_ + factor_bytes_).data();
  }
  Outcome* outcomes(std::span<char> workspace) const {
    return reinterpret_cast<Outcome*>(workspace.last(bytes()).data());
  }

 private:
  Sharing sharing_ = Sharing::none;
  std::size_t outcome_bytes_ = 0, multiplier_bytes_ = 0, factor_bytes_ = 0;
};

/// The factors that a stencil would have, without their memory.
template <class Scalar>
one_matrix::Factors factors_for(const Stencil<Scalar>& stencil, Index rows) {
  const DefaultFloatModes modes(stencil);
  return {nullptr, static_cast<int>(std::min<Index>(rows, INT32_MAX)),
          padded_reach(std::max(stencil.reach(), 1)), modes.computed_here(stencil.has_real_entries()),
          stencil.is_ring && stencil.reach() > 0 && rows > 2};
}

}  // namespace trispike::detail
